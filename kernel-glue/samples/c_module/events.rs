// SPDX-License-Identifier: GPL-2.0

//! Only tpgen reads this file, so the module builds in a kernel with no Rust.

#[tp_macros::trace_system(path = "sample_c_trace.h", include = ["linux/module.h"])]
pub mod sample_c {
    #[view]
    struct module {
        #[nul_terminated]
        name: [c_char; 56],
    }

    /// # Safety
    /// They run when the event is switched, and not in a probe.
    unsafe extern "C" {
        #[prototype]
        fn sample_c_register() -> c_int;
        #[prototype]
        fn sample_c_unregister();
    }

    /// The module has something to say.
    #[event("{name}: {message} from {caller}")]
    #[callbacks(sample_c_register, sample_c_unregister)]
    fn sample_c_log(owner: &module, caller: FnPtr, message: &VaFormat) {
        Entry {
            caller,
            name: owner.name,
            message,
        }
    }
}
