// An enum's C name starts with the system's, which can give a tag that a struct has.

#[tp_macros::trace_system]
pub mod refused {
    enum Command { Start }

    #[view]
    struct refused_command { id: u32 } //~ duplicate_name

    #[event]
    fn demo_sent(command: Command) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    enum Kind { Start }

    #[view]
    struct accepted_command { id: u32 }

    #[event]
    fn demo_queued(command: &accepted_command, kind: Kind) { Entry { id: command.id, kind } }
    //+ enum accepted_kind {
}
