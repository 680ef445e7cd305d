/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMA_FIRE_H
#define RDMA_FIRE_H

#include <linux/types.h>

/* More than any of the enums has values, so each round can stand for one. */
#define ROUNDS 24

/* Sets every byte: all clear in round 0, all set in round 1, and seeded noise after that. */
void fill_bytes(void *object, size_t size, int round);
#define fill(object, round) fill_bytes(&(object), sizeof(object), round)

int any_int(int round);

/* 0, 1, 2... past the end of every enum, and last the values that test a sign. */
int enum_value(int round);

void fire_mad(int round);
void fire_umad(int round);
void fire_cma(int round);
void fire_verbs(int round);

/* The only address that the events print, which differs from one load to the next. */
const void *agent_address(void);

#endif
