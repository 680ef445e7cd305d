// A big-endian value goes into a plain integer, or is swapped twice.

#[tp_macros::trace_system]
pub mod refused {
    #[event]
    fn demo_cast(port: Be16) { Entry { port: port as u16 } } //~ byte_order

    #[event]
    fn demo_sum(port: Be16, base: u16) { Entry { port: base + port } } //~ byte_order

    #[event("{}", port.swap_bytes())] //~ byte_order
    fn demo_twice(port: Be16) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event]
    fn demo_kept(port: Be16) { Entry { port, host: port.get(), bytes: port.raw() } }
    //+ __field_struct(__be16, port)
    //+ __entry->host = be16_to_cpu(port);
    //+ __entry->bytes = (__force u16)port;
}
