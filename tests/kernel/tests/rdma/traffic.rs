// SPDX-License-Identifier: MIT OR Apache-2.0
//! The RDMA core, compiled from generated headers, beside the modules that the kernel came with.

use std::collections::BTreeSet;

use tp_lab::rdma::{with_soft_roce, Core, Headers, SYSTEMS};
use tp_lab::{records, Guest, Kernel, Record, Results};

use crate::formats::{formats, layout_differences};

crate::on_each! {
    linux_6_12: Kernel::debian_6_12(),
    linux_7_3: Kernel::rust()
    => [generated_core_traces_as_stock_does]
}

/// The events that the workload fires, and `cm_send_mra` or `cm_prepare_mra` with them.
const REACHED: &str = "
    cm_add_one cm_disconnect cm_event_done cm_event_handler cm_id_attach cm_id_destroy
    cm_remove_one cm_req_handler cm_send_rep cm_send_req cm_send_rtu cm_send_sidr_rep
    cm_send_sidr_req cm_sent_drep cm_sent_dreq cq_alloc cq_free cq_poll cq_process cq_schedule
    ib_mad_create_agent ib_mad_ib_send_mad ib_mad_recv_done_agent ib_mad_recv_done_handler
    ib_mad_send_done_agent ib_mad_send_done_handler ib_mad_unregister_agent
    ib_umad_read_recv ib_umad_read_send ib_umad_write mr_dereg";

/// Those of them whose text does not depend on timing or on a port that the kernel picks.
const REPEATABLE: [&str; 9] = [
    "cm_add_one",
    "cm_remove_one",
    "cq_alloc",
    "cq_free",
    "ib_mad_create_agent",
    "ib_mad_unregister_agent",
    "ib_umad_read_recv",
    "ib_umad_read_send",
    "ib_umad_write",
];

fn generated_core_traces_as_stock_does(kernel: &Kernel) {
    let linux = kernel.tree.linux();
    let script = format!(
        ". /soft_roce.sh
        start_tracing {SYSTEMS}
        rdma_workload
        save_capture capture {SYSTEMS}"
    );
    let guest = || with_soft_roce(Guest::new(kernel));
    let stock = guest().run_cached("rdma-traffic", &script);
    let core = Core::build(&kernel.tree, &Headers::generated(&kernel.tree));
    let generated = core.modules().iter().fold(guest(), Guest::module);
    let generated = generated.run(&format!("rdma-traffic-{linux}"), &script);

    let differences = layout_differences(&stock.path("capture"), &generated.path("capture"));
    assert!(differences.is_empty(), "{differences:#?}");

    let (stock_records, generated_records) = (trace(&stock), trace(&generated));
    for records in [&stock_records, &generated_records] {
        let fired: BTreeSet<_> = records.iter().map(|record| &*record.event).collect();
        let missing = REACHED.split_whitespace().filter(|e| !fired.contains(e));
        assert_eq!(missing.collect::<Vec<_>>(), [""; 0], "fired: {fired:?}");
        assert!(fired.iter().any(|event| event.ends_with("_mra")));
    }
    assert_eq!(repeatable(generated_records), repeatable(stock_records));

    // Only the stock headers swap bytes with a builtin, so this shows whose modules each guest ran.
    let builtins = |results: &Results| {
        let formats = formats(&results.path("capture"));
        formats.values().filter(|f| f.contains("__builtin")).count()
    };
    assert_eq!((builtins(&stock), builtins(&generated)), (12, 0));
}

fn trace(results: &Results) -> Vec<Record> {
    records(&results.read("capture/trace"))
}

fn repeatable(mut records: Vec<Record>) -> Vec<Record> {
    records.retain(|record| REPEATABLE.contains(&&*record.event));
    records.sort();
    records
}
