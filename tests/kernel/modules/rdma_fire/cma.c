// SPDX-License-Identifier: GPL-2.0
#include <linux/version.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#include "cma_priv.h"
#include "fire.h"

#define CREATE_TRACE_POINTS
#include "cma_trace.h"

static struct {
	struct rdma_id_private id;
	struct ib_device device;
	struct ib_pd pd;
	struct ib_qp_init_attr attributes;
	struct rdma_cm_event event;
} in;

/* The port and the address stay as they were filled. */
static void set_family(struct sockaddr_storage *address, int choice)
{
	static const sa_family_t families[] = { AF_UNSPEC, AF_INET, AF_INET6, AF_INET6, AF_IB };
	struct sockaddr_in6 *ipv6 = (struct sockaddr_in6 *)address;

	choice %= ARRAY_SIZE(families);
	address->ss_family = families[choice];
	/* A run of zeros, which prints as "::". */
	if (choice == 3)
		memset(&ipv6->sin6_addr.s6_addr[4], 0, 8);
}

static void set_name(struct ib_device *device, int round)
{
	if (round == 0) {
		device->name[0] = '\0';
	} else if (round == 1) {
		memset(device->name, 'x', sizeof(device->name) - 1);
		device->name[sizeof(device->name) - 1] = '\0';
	} else {
		snprintf(device->name, sizeof(device->name), "mlx5_%d", round);
	}
}

void fire_cma(int round)
{
	fill(in, round);
	set_family(&in.id.id.route.addr.src_addr, round);
	set_family(&in.id.id.route.addr.dst_addr, round / 5);
	set_name(&in.device, round);
	in.id.id.qp_type = enum_value(round);
	in.event.event = enum_value(round);

	trace_cm_send_rtu(&in.id);
	trace_cm_send_rej(&in.id);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
	trace_cm_prepare_mra(&in.id);
#else
	trace_cm_send_mra(&in.id);
#endif
	trace_cm_send_sidr_req(&in.id);
	trace_cm_send_sidr_rep(&in.id);
	trace_cm_disconnect(&in.id);
	trace_cm_sent_drep(&in.id);
	trace_cm_sent_dreq(&in.id);
	trace_cm_id_destroy(&in.id);
	trace_cm_id_attach(&in.id, &in.device);
	trace_cm_send_req(&in.id);
	trace_cm_send_rep(&in.id);
	trace_cm_qp_destroy(&in.id);
	trace_cm_qp_create(&in.id, &in.pd, &in.attributes, 0);
	trace_cm_qp_create(&in.id, &in.pd, &in.attributes, any_int(round));
	trace_cm_req_handler(&in.id, enum_value(round));
	trace_cm_event_handler(&in.id, &in.event);
	trace_cm_event_done(&in.id, &in.event, any_int(round));
	trace_cm_add_one(&in.device);
	trace_cm_remove_one(&in.device);
}
