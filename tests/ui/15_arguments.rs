// More than 12 arguments, or a struct or an array by value.

#[tp_macros::trace_system]
pub mod refused {
    #[view]
    struct timespec64 { tv_sec: i64 }

    #[event]
    fn demo_many(a: &str, b: &str, c: &str, d: &str, e: &str, f: &str, g: u8) {} //~ arguments

    #[event]
    fn demo_struct(time: timespec64) { Entry { seconds: time.tv_sec } } //~ arguments

    #[event]
    fn demo_array(key: [u8; 16]) {} //~ arguments
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[view]
    struct timespec64 { tv_sec: i64 }

    #[event]
    pub fn demo_many(a: &str, b: &str, c: &str, d: &str, e: &str, f: &str, g: u8) {}
    //+ TP_PROTO(const struct trace_demo_many_args *args),

    #[event]
    fn demo_pointers(time: &timespec64, key: &[u8; 16]) { Entry { seconds: time.tv_sec, key } }
}
