// SPDX-License-Identifier: GPL-2.0
/*
 * Fires every RDMA event with the same inputs on each run, when `fire` is written.
 * It defines the events itself, so the RDMA core must not be loaded beside it.
 */
#include <linux/limits.h>
#include <linux/module.h>

#include "fire.h"

static u32 noise;

void fill_bytes(void *object, size_t size, int round)
{
	u8 *byte = object;

	while (size--) {
		noise = noise * 1664525 + 1013904223;
		*byte++ = round == 0 ? 0 : round == 1 ? 0xff : noise >> 24;
	}
}

int any_int(int round)
{
	int value;

	fill(value, round);
	return value;
}

int enum_value(int round)
{
	static const int edges[] = { 255, INT_MAX, INT_MIN, -1 };
	int edge = round - (ROUNDS - (int)ARRAY_SIZE(edges));

	return edge < 0 ? round : edges[edge];
}

static int fire(const char *text, const struct kernel_param *param)
{
	int round;

	noise = 1;
	for (round = 0; round < ROUNDS; round++) {
		fire_mad(round);
		fire_umad(round);
		fire_cma(round);
		fire_verbs(round);
	}
	return 0;
}
module_param_call(fire, fire, NULL, NULL, 0200);

static int show_agent(char *text, const struct kernel_param *param)
{
	return sprintf(text, "%px\n", agent_address());
}
module_param_call(agent, NULL, show_agent, NULL, 0400);

MODULE_DESCRIPTION("Fires the RDMA events with fixed inputs");
MODULE_LICENSE("GPL");
