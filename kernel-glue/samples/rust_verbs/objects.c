// SPDX-License-Identifier: GPL-2.0
/* Stand-ins for what a driver would get from the RDMA core. */
#include <rdma/ib_verbs.h>

extern struct ib_cq sample_cq;
extern const struct ib_pd sample_pd;
extern const struct ib_mr sample_mr;

struct ib_cq sample_cq = { .res.id = 11 };
const struct ib_pd sample_pd = { .res.id = 22 };
const struct ib_mr sample_mr = { .res.id = 33 };
