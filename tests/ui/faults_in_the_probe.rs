// The probe could fault, or the kernel lacks what it needs.

#[tp_macros::trace_system]
pub mod refused {
    #[view]
    struct device {
        #[cfg(CONFIG_NUMA)]
        numa_node: c_int,
    }

    #[event]
    fn demo_divide(total: u32, count: u32) { Entry { mean: total / count } } //~ arithmetic

    #[event]
    fn demo_config(dev: &device) { Entry { node: dev.numa_node } } //~ unavailable

    #[event("{peer}")] //~ kernel_only_format
    fn demo_peer(peer: &DynSockAddr) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[view]
    struct device {
        #[cfg(CONFIG_NUMA)]
        numa_node: c_int,
    }

    #[event]
    fn demo_sound(total: u64, dev: &device, peer: &DynSockAddr) {
        Entry {
            mean: total / 10,
            #[cfg(CONFIG_NUMA)]
            node: dev.numa_node,
            peer: SockAddr::truncate(peer),
        }
    }
    //+ div64_u64(total, 10)
}
