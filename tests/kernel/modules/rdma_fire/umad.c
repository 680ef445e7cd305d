// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_mad.h>
#include <rdma/ib_user_mad.h>

#include "fire.h"

/* The real ones are private to user_mad.c. These have the members that the events read. */
struct ib_umad_port {
	struct ib_device *ib_dev;
	u32 port_num;
};

struct ib_umad_file {
	struct ib_umad_port *port;
};

#define CREATE_TRACE_POINTS
#include <trace/events/ib_umad.h>

static struct {
	struct ib_device device;
	struct ib_umad_port port;
	struct ib_umad_file file;
	struct ib_user_mad_hdr user_header;
	struct ib_mad_hdr header;
} in;

void fire_umad(int round)
{
	fill(in, round);
	in.port.ib_dev = &in.device;
	in.file.port = &in.port;
	if (round % 4 == 3) {
		/* An IPv4 address as RoCE maps it. */
		memset(in.user_header.gid, 0, 10);
		memset(in.user_header.gid + 10, 0xff, 2);
	}

	trace_ib_umad_write(&in.file, &in.user_header, &in.header);
	trace_ib_umad_read_recv(&in.file, &in.user_header, &in.header);
	trace_ib_umad_read_send(&in.file, &in.user_header, &in.header);
}
