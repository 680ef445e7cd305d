// Padding holds old buffer contents. It is cleared on request, and fields keep their order.

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event(zero_padding)]
    fn demo_holes(small: u8, large: u64) {}
    //+ memset((void *)__entry + offsetofend(typeof(*__entry), small),
    //+ TP_printk("small=%u large=%llu"
}
