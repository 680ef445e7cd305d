// A pointer is stored, and followed when the record is printed.

#[tp_macros::trace_system]
pub mod refused {
    #[view]
    struct inode { i_size: i64 }

    #[event("size={}", inode.i_size)] //~ outside_record
    fn demo_stored(inode: &inode) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[view]
    struct inode { i_size: i64 }

    #[event("size={size} {name} {peer}")]
    fn demo_copied(inode: &inode, name: &CStr, peer: &SockAddr) {
        Entry { size: inode.i_size, name, peer }
    }
    //+ __assign_str(name);
    //+ memcpy(__entry->peer, peer, sizeof(__entry->peer));
}
