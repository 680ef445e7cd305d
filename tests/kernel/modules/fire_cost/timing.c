// SPDX-License-Identifier: GPL-2.0
/* Reading the parameter "times" gives the nanoseconds that each Rust function takes for 1000 calls. */
#include <linux/ktime.h>
#include <linux/module.h>

#define CREATE_TRACE_POINTS
#define CREATE_RUST_TRACE_POINTS
#include "by_hand.h"

typedef void site(u32 value);
site tpgen_job_state, hand_job_state, tpgen_map, hand_map, tpgen_fw_message, hand_fw_message;

static int get_times(char *text, const struct kernel_param *param)
{
	site *const sites[] = { tpgen_job_state, hand_job_state, tpgen_map, hand_map,
				tpgen_fw_message, hand_fw_message };
	int len = 0;

	for (int i = 0; i < ARRAY_SIZE(sites); i++) {
		guard(irqsave)();
		u64 start = ktime_get_ns();

		for (u32 value = 0; value < 1000; value++)
			sites[i](value);
		len += sysfs_emit_at(text, len, "%llu\n", ktime_get_ns() - start);
	}
	return len;
}

static const struct kernel_param_ops times_ops = { .get = get_times };
module_param_cb(times, &times_ops, NULL, 0400);

MODULE_DESCRIPTION("Times generated and hand-written Rust tracepoints");
MODULE_LICENSE("GPL");
