// SPDX-License-Identifier: MIT OR Apache-2.0

//! Network addresses. `core::net` prints some IPv6 addresses differently from the kernel.

use core::net::SocketAddr;
use core::ops::Range;

use super::{hex, unsigned, Machine, Pad, Radix, Sink};
use crate::{Ipv6Addr, SockAddr};

/// `%pM`.
#[inline]
pub fn mac(out: &mut impl Sink, address: [u8; 6]) {
    hex(out, &address, ":");
}

/// `%pI4`.
#[inline]
pub fn ipv4(out: &mut impl Sink, address: [u8; 4]) {
    for (index, part) in address.into_iter().enumerate() {
        if index > 0 {
            out.put(b".");
        }
        unsigned(out, part.into(), Radix::Decimal, Pad::None);
    }
}

/// `%pI6c`.
pub fn ipv6(out: &mut impl Sink, address: [u8; 16]) {
    let all = Ipv6Addr::from(address).segments();
    let mapped = all[..6] == [0, 0, 0, 0, 0, 0xffff];
    let isatap = all[4] | 0x0200 == 0x0200 && all[5] == 0x5efe;
    let groups = if mapped || isatap {
        &all[..6]
    } else {
        &all[..]
    };
    let elided = longest_zero_run(groups);
    for (index, &group) in groups.iter().enumerate() {
        if elided.contains(&index) {
            if index == elided.start {
                out.put(b"::");
            }
            continue;
        }
        if index != 0 && index != elided.end {
            out.put(b":");
        }
        unsigned(out, group.into(), Radix::LowerHex, Pad::None);
    }
    if mapped || isatap {
        let [.., a, b, c, d] = address;
        out.put(b":");
        ipv4(out, [a, b, c, d]);
    }
}

/// The first longest run of two or more zero groups, or an empty range.
fn longest_zero_run(groups: &[u16]) -> Range<usize> {
    let mut longest = 0..0;
    let mut start = 0;
    for (index, &group) in groups.iter().enumerate() {
        if group != 0 {
            start = index + 1;
        } else if index + 1 - start > longest.len().max(1) {
            longest = start..index + 1;
        }
    }
    longest
}

/// `%pISpc`.
pub fn sockaddr(out: &mut impl Sink, address: SockAddr, machine: Machine) {
    let Some(address) = address.decode(machine) else {
        return out.put(b"(einval)");
    };
    match address {
        SocketAddr::V4(v4) => ipv4(out, v4.ip().octets()),
        SocketAddr::V6(v6) => {
            out.put(b"[");
            ipv6(out, v6.ip().octets());
            out.put(b"]");
        }
    }
    out.put(b":");
    unsigned(out, address.port().into(), Radix::Decimal, Pad::None);
}
