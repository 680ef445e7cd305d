// perf's wrappers outside a class, or on a value that perf cannot take.

#[tp_macros::trace_system]
pub mod refused {
    #[view]
    struct task_struct { pid: c_int }

    #[event]
    fn demo_alone(#[perf(count)] delay: u64) {} //~ arguments

    #[class]
    #[events(demo_woken)]
    fn demo_const(#[perf(task)] task: &task_struct) { Entry { pid: task.pid } } //~ arguments

    #[class]
    #[events(demo_named)]
    fn demo_text(#[perf(count)] name: &CStr) {} //~ arguments
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[view]
    struct task_struct { pid: c_int }

    #[class]
    #[events(demo_wait)]
    fn demo_stat(#[perf(task)] task: &mut task_struct, #[perf(count)] delay: u64) {
        Entry { pid: task.pid, delay }
    }
    //+ TP_ARGS(__perf_task(task), __perf_count(delay)),
    //+ TP_ARGS(task, delay)
}
