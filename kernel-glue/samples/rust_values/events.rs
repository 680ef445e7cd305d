// SPDX-License-Identifier: GPL-2.0

//! An event for every kind of value that is safe to pass.

#[tp_macros::trace_system]
pub mod sample {
    #[repr(i8)]
    pub enum Power {
        Lost = -1,
        Off,
        On,
    }

    #[event]
    pub fn sample_numbers(
        small: i8,
        large: u64,
        size: usize,
        ready: bool,
        port: Be16,
        power: Power,
    ) {
    }

    #[event("name={name} path={path} owner={owner}")]
    pub fn sample_texts(#[max(8)] name: &CStr, #[max(8)] path: &str, owner: Option<&CStr>) {}

    #[event("{message}")]
    pub fn sample_message(#[max(24)] message: fmt::Arguments) {}

    #[event("key={key} lanes={lanes} data={data:x} words={words:x}")]
    pub fn sample_arrays(
        key: &[u8; 4],
        lanes: &[u16; 2],
        #[max(4)] data: &[u8],
        #[max(2)] words: Option<&[u32]>,
    ) {
    }

    #[event]
    pub fn sample_addresses(v4: Ipv4Addr, v6: Ipv6Addr, mac: MacAddr, peer: &SockAddr) {}

    #[event]
    pub fn sample_outcomes(limit: Option<u32>, read: Result<usize>, status: Result, cause: Error) {}

    #[event]
    pub fn sample_cpus(online: &CpuMask) {}

    #[event]
    pub fn sample_slots(#[max(64)] slots: &Bitmask) {}

    /// It has more values than a tracepoint has arguments.
    #[event]
    pub fn sample_wide(
        a: u8,
        b: u64,
        c: u16,
        d: &str,
        e: Option<i32>,
        f: Power,
        g: bool,
        h: &str,
        i: u32,
        j: &CStr,
        k: i64,
    ) {
    }

    #[event]
    #[when(id != 0)]
    pub fn sample_conditional(id: u32) {}

    #[tracepoint]
    pub fn sample_hook(id: u32) {}
}
