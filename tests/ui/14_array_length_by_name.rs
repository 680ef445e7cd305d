// An array's length reaches the format file as a name, or an array is declared as a scalar.

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[view]
    const TASK_COMM_LEN: usize = 16;

    #[event]
    fn demo_task(comm: &[c_char; TASK_COMM_LEN]) {}
    //+ __array(char, comm, 16)
    //- TASK_COMM_LEN
}
