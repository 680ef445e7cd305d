// Printing reads something that is not in the record.

#[tp_macros::trace_system]
pub mod refused {
    /// # Safety
    /// It reads a word.
    unsafe extern "C" { safe static jiffies: c_ulong; }

    #[event("{id} at {jiffies}")] //~ outside_record
    fn demo_variable(id: u32) {}

    #[event("{id} of {total}")] //~ outside_record
    fn demo_parameter(id: u32, total: u32) { Entry { id } }
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    /// # Safety
    /// It reads a word.
    unsafe extern "C" { safe static jiffies: c_ulong; }

    #[event("{id} at {now}")]
    fn demo_recorded(id: u32) { Entry { id, now: jiffies } }
    //+ __entry->now = jiffies;
}
