// SPDX-License-Identifier: MIT OR Apache-2.0
//! The record types of the 47 events.

/// Calls `$function::<R>($argument)` for each record type `R` of Linux 7.3.
#[macro_export]
macro_rules! for_each_rdma_record {
    ($function:ident($argument:expr)) => {
        $crate::for_each_rdma_record!($function, $argument,
            ib_mad: IbMadErrorHandler IbMadIbSendMad IbMadSendDoneResend IbMadSendDoneHandler
                IbMadRecvDoneHandler IbMadRecvDoneAgent IbMadSendDoneAgent IbMadCreateAgent
                IbMadUnregisterAgent IbMadHandleOpaSmi IbMadHandleOutOpaSmi IbMadHandleIbSmi
                IbMadHandleOutIbSmi,
            ib_umad: IbUmadWrite IbUmadReadRecv IbUmadReadSend,
            rdma_cma: CmAddOne CmDisconnect CmEventDone CmEventHandler CmIdAttach CmIdDestroy
                CmPrepareMra CmQpCreate CmQpDestroy CmRemoveOne CmReqHandler CmSendRej CmSendRep
                CmSendReq CmSendRtu CmSendSidrRep CmSendSidrReq CmSentDrep CmSentDreq,
            rdma_core: CqAlloc CqAllocError CqDrainComplete CqFree CqModify CqPoll CqProcess
                CqReschedule CqSchedule MrAlloc MrDereg MrIntegAlloc
        )
    };
    ($function:ident, $argument:expr, $($system:ident: $($record:ident)*),*) => {{
        $($($function::<tp_events::$system::$record>($argument);)*)*
    }};
}
