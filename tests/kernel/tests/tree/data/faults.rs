// SPDX-License-Identifier: GPL-2.0
// Faults that only a tree shows.
#[tp_macros::trace_system(path = "drivers/char/faults.h", include_path = ".")]
mod faults {
    #[event]
    fn faults_raw(port: Be16) {
        Entry {
            port: filled::<u16>(),
            ..unsafe { c!("{ int unused; unused = 1; }\n__entry->port=port;") }
        }
    }

    #[event(unsafe { c!(r#""%u", be32_to_cpu(__entry->address)"#) })]
    #[allow(unprinted_field)]
    fn faults_builtin(address: Be32) {}
}

#[tp_macros::trace_system]
mod cma {
    #[event]
    fn sched_switch(id: u32) {}
}
