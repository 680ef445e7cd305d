// SPDX-License-Identifier: GPL-2.0
#include "mad_priv.h"
#include "fire.h"

#define CREATE_TRACE_POINTS
#include <trace/events/ib_mad.h>

static struct {
	struct ib_device device;
	struct ib_qp qp;
	struct ib_mad_port_private port;
	struct ib_mad_qp_info qp_info;
	struct ib_mad_reg_req request;
	struct ib_mad_agent_private agent;
	struct ib_mad_send_wr_private wr;
	struct ib_mad_hdr header;
	struct ib_wc wc;
	struct ib_smp smp;
	struct opa_smp opa_smp;
	/* A second set, so that reading through the wrong pointer shows. */
	struct ib_device agent_device;
	struct ib_qp agent_qp;
	struct ib_mad_qp_info agent_qp_info;
	u32 dlid;
	u8 sl;
} in;

/* The header declares this, and the RDMA core's version asks the device. */
static void create_mad_addr_info(struct ib_mad_send_wr_private *wr, struct ib_mad_qp_info *qp_info,
				 struct trace_event_raw_ib_mad_send_template *entry)
{
	WARN_ON(wr != &in.wr || qp_info != &in.qp_info);
	entry->dlid = in.dlid;
	entry->sl = in.sl;
	entry->rqkey = wr->send_wr.remote_qkey;
	entry->rqpn = wr->send_wr.remote_qpn;
}

const void *agent_address(void)
{
	return &in.agent;
}

void fire_mad(int round)
{
	fill(in, round);
	in.port.device = &in.device;
	in.qp_info.port_priv = &in.port;
	in.qp_info.qp = &in.qp;
	in.agent_qp_info.qp = &in.agent_qp;
	in.agent.qp_info = &in.agent_qp_info;
	in.agent.agent.device = &in.agent_device;
	in.agent.reg_req = round % 3 == 2 ? NULL : &in.request;
	in.wr.mad_agent_priv = &in.agent;
	in.wr.send_buf.mad = &in.header;

	trace_ib_mad_error_handler(&in.wr, &in.qp_info);
	trace_ib_mad_ib_send_mad(&in.wr, &in.qp_info);
	trace_ib_mad_send_done_resend(&in.wr, &in.qp_info);
	trace_ib_mad_send_done_handler(&in.wr, &in.wc);
	trace_ib_mad_recv_done_handler(&in.qp_info, &in.wc, &in.header);
	trace_ib_mad_recv_done_agent(&in.agent);
	trace_ib_mad_send_done_agent(&in.agent);
	trace_ib_mad_create_agent(&in.agent);
	trace_ib_mad_unregister_agent(&in.agent);
	trace_ib_mad_handle_opa_smi(&in.opa_smp);
	trace_ib_mad_handle_out_opa_smi(&in.opa_smp);
	trace_ib_mad_handle_ib_smi(&in.smp);
	trace_ib_mad_handle_out_ib_smi(&in.smp);
}
