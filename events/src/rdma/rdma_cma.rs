// SPDX-License-Identifier: GPL-2.0-only

/// The RDMA connection manager.
#[tp_macros::trace_system(
    path = "drivers/infiniband/core/cma_trace.h",
    include_path = ".",
    within = "drivers/infiniband/core/cma_trace.c",
    include = ["rdma/ib_cm.h", "rdma/rdma_cm.h"]
)]
pub mod rdma_cma {
    #[view]
    struct rdma_id_private {
        #[at(id.route.addr.src_addr)]
        src: SockAddr,
        #[at(id.route.addr.dst_addr)]
        dst: SockAddr,
        #[at(id.qp_type)]
        qp_type: ib_qp_type,
        #[at(res.id)]
        cm_id: u32,
        qp_num: u32,
        tos: u8,
    }

    #[view]
    struct ib_device {
        #[nul_terminated]
        name: [c_char; 64],
    }

    #[view]
    struct ib_pd {
        #[at(res.id)]
        id: u32,
    }

    #[view]
    struct ib_qp_init_attr {
        #[at(cap.max_send_wr)]
        max_send_wr: u32,
        #[at(cap.max_recv_wr)]
        max_recv_wr: u32,
    }

    #[view]
    struct rdma_cm_event {
        event: rdma_cm_event_type,
        status: c_int,
    }

    #[view(prefix = "IB_QPT_")]
    #[repr(usize)]
    enum ib_qp_type {
        SMI,
        GSI,
        RC,
        UC,
        UD,
        RAW_IPV6,
        RAW_ETHERTYPE,
        RAW_PACKET = 8,
        XRC_INI,
        XRC_TGT,
    }

    #[view(prefix = "IB_CM_")]
    #[repr(usize)]
    enum ib_cm_event_type {
        REQ_ERROR,
        REQ_RECEIVED,
        REP_ERROR,
        REP_RECEIVED,
        RTU_RECEIVED,
        USER_ESTABLISHED,
        DREQ_ERROR,
        DREQ_RECEIVED,
        DREP_RECEIVED,
        TIMEWAIT_EXIT,
        MRA_RECEIVED,
        REJ_RECEIVED,
        LAP_ERROR,
        LAP_RECEIVED,
        APR_RECEIVED,
        SIDR_REQ_ERROR,
        SIDR_REQ_RECEIVED,
        SIDR_REP_RECEIVED,
    }

    #[view(prefix = "RDMA_CM_EVENT_")]
    #[repr(usize)]
    enum rdma_cm_event_type {
        ADDR_RESOLVED,
        ADDR_ERROR,
        ROUTE_RESOLVED,
        ROUTE_ERROR,
        CONNECT_REQUEST,
        CONNECT_RESPONSE,
        CONNECT_ERROR,
        UNREACHABLE,
        REJECTED,
        ESTABLISHED,
        DISCONNECTED,
        DEVICE_REMOVAL,
        MULTICAST_JOIN,
        MULTICAST_ERROR,
        ADDR_CHANGE,
        TIMEWAIT_EXIT,
    }

    #[class("cm.id={cm_id} src={srcaddr} dst={dstaddr} tos={tos}")]
    #[events(
        /// A ready-to-use message is about to go out.
        cm_send_rtu,
        /// A reject message is about to go out.
        cm_send_rej,
        /// The peer is about to be asked for more time.
        #[before("6.16")] cm_send_mra,
        /// The peer will be asked for more time if it repeats its message.
        #[since("6.16")] cm_prepare_mra,
        /// A service ID resolution request is about to go out.
        cm_send_sidr_req,
        /// A service ID resolution reply is about to go out.
        cm_send_sidr_rep,
        /// The consumer asked to disconnect.
        cm_disconnect,
        /// A disconnect reply went out.
        cm_sent_drep,
        /// A disconnect request went out.
        cm_sent_dreq,
        /// An ID is being destroyed.
        cm_id_destroy,
    )]
    fn cma_fsm_class(id_priv: &rdma_id_private) {
        Entry {
            cm_id: id_priv.cm_id,
            tos: id_priv.tos as u32,
            srcaddr: id_priv.src,
            dstaddr: id_priv.dst,
        }
    }

    /// An ID was bound to a device.
    #[event("cm.id={cm_id} src={srcaddr} dst={dstaddr} device={devname}")]
    fn cm_id_attach(id_priv: &rdma_id_private, device: &ib_device) {
        Entry {
            cm_id: id_priv.cm_id,
            srcaddr: id_priv.src,
            dstaddr: id_priv.dst,
            devname: device.name,
        }
    }

    #[class("cm.id={cm_id} src={srcaddr} dst={dstaddr} tos={tos} qp_num={qp_num}")]
    #[events(
        /// A connection request is about to go out.
        cm_send_req,
        /// A connection reply is about to go out.
        cm_send_rep,
        /// An ID's QP is being destroyed.
        cm_qp_destroy,
    )]
    fn cma_qp_class(id_priv: &rdma_id_private) {
        Entry {
            cm_id: id_priv.cm_id,
            tos: id_priv.tos as u32,
            qp_num: id_priv.qp_num,
            srcaddr: id_priv.src,
            dstaddr: id_priv.dst,
        }
    }

    /// rdma_create_qp() is returning. After an error, qp_num and qp_type are 0.
    #[event(
        "cm.id={cm_id} src={srcaddr} dst={dstaddr} tos={tos} pd.id={pd_id} qp_type={qp_type} \
         send_wr={send_wr} recv_wr={recv_wr} qp_num={qp_num} rc={rc}"
    )]
    fn cm_qp_create(id_priv: &rdma_id_private, pd: &ib_pd, attr: &ib_qp_init_attr, rc: c_int) {
        let (qp_num, qp_type) = match rc {
            0 => (id_priv.qp_num, id_priv.qp_type),
            _ => (0, ib_qp_type::from_raw(0)),
        };
        Entry {
            cm_id: id_priv.cm_id,
            pd_id: pd.id,
            tos: id_priv.tos as u32,
            qp_num,
            send_wr: attr.max_send_wr,
            recv_wr: attr.max_recv_wr,
            rc,
            qp_type,
            srcaddr: id_priv.src,
            dstaddr: id_priv.dst,
        }
    }

    /// A request reached a listening ID.
    #[event("cm.id={cm_id} src={srcaddr} dst={dstaddr} tos={tos} {event} ({})", event.raw())]
    fn cm_req_handler(id_priv: &rdma_id_private, event: c_int) {
        Entry {
            cm_id: id_priv.cm_id,
            tos: id_priv.tos as u32,
            event: ib_cm_event_type::from_raw(event as usize),
            srcaddr: id_priv.src,
            dstaddr: id_priv.dst,
        }
    }

    /// The consumer's handler is about to be given an event.
    #[event("cm.id={cm_id} src={srcaddr} dst={dstaddr} tos={tos} {event} ({}/{status})",
        event.raw())]
    fn cm_event_handler(id_priv: &rdma_id_private, event: &rdma_cm_event) {
        Entry {
            cm_id: id_priv.cm_id,
            tos: id_priv.tos as u32,
            event: event.event,
            status: event.status,
            srcaddr: id_priv.src,
            dstaddr: id_priv.dst,
        }
    }

    /// The consumer's handler returned.
    #[event(
        "cm.id={cm_id} src={srcaddr} dst={dstaddr} tos={tos} {event} consumer returns {result}"
    )]
    fn cm_event_done(id_priv: &rdma_id_private, event: &rdma_cm_event, result: c_int) {
        Entry {
            cm_id: id_priv.cm_id,
            tos: id_priv.tos as u32,
            event: event.event,
            result,
            srcaddr: id_priv.src,
            dstaddr: id_priv.dst,
        }
    }

    #[class("device name={name}")]
    #[events(
        /// The connection manager took on a device.
        cm_add_one,
        /// The connection manager is letting go of a device.
        cm_remove_one,
    )]
    fn cma_client_class(device: &ib_device) {
        Entry { name: device.name }
    }
}
