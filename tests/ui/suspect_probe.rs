// What an author vouches for is held to the rules of a hand-written probe.

#[tp_macros::trace_system]
pub mod warned {
    #[view]
    struct inode { i_generation: u32 }

    /// # Safety
    /// Each call has been thought about, though not enough.
    unsafe extern "C" {
        safe fn msleep(time: u32);
        safe fn memcpy(to: &mut [u8; 6], from: *const c_void, len: usize);
    }

    #[event]
    fn demo_sleeps(id: u32) { msleep(id); Entry { id } } //~ suspect_probe

    #[event]
    fn demo_follows(p: *const c_void) { //~ suspect_probe
        Entry { known: !p.is_null(), id: unsafe { &*p.cast::<inode>() }.i_generation }
    }

    #[event]
    fn demo_overruns(p: *const c_void) { //~ suspect_probe
        Entry { mac: unsafe { filled::<[u8; 6]>(|out| memcpy(out, p, 8)) } }
    }

    #[event]
    fn demo_fills_in_part(p: *const c_void) { //~ suspect_probe
        Entry { mac: unsafe { filled::<[u8; 6]>(|out| memcpy(out, p, 4)) } }
    }
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[view]
    struct inode { i_generation: u32 }

    #[event]
    fn demo_tests(p: *const c_void) {
        Entry { id: if p.is_null() { 0 } else { unsafe { &*p.cast::<inode>() }.i_generation } }
    }

    #[allow(suspect_probe)]
    #[event]
    fn demo_knows(p: *const c_void) {
        Entry { known: !p.is_null(), id: unsafe { &*p.cast::<inode>() }.i_generation }
    }
}
