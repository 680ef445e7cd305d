// SPDX-License-Identifier: MIT OR Apache-2.0

//! Network addresses in a record.

use core::fmt;
use core::net::{SocketAddr, SocketAddrV4, SocketAddrV6};

pub use core::net::Ipv6Addr;

use crate::print::{self, Machine, Print, Sink};

const AF_INET: u16 = 2;
const AF_INET6: u16 = 10;

/// An Ethernet address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct MacAddr(pub [u8; 6]);

/// The first 28 bytes of a `struct sockaddr`: enough for IPv4 and IPv6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct SockAddr(pub [u8; 28]);

impl SockAddr {
    /// The start of `bytes`, with zeros where they run out.
    #[inline]
    pub fn from_prefix(bytes: &[u8]) -> Self {
        SockAddr(core::array::from_fn(|at| {
            bytes.get(at).copied().unwrap_or(0)
        }))
    }

    /// The address and port, unless the family is unset or is not IP.
    #[inline]
    pub fn to_socket_addr(self) -> Option<SocketAddr> {
        self.decode(Machine::HOST)
    }

    #[inline]
    pub(crate) fn decode(self, machine: Machine) -> Option<SocketAddr> {
        let port = u16::from_be_bytes(self.bytes_at(2));
        match machine.read(&self.0[..2]) as u16 {
            AF_INET => Some(SocketAddrV4::new(self.bytes_at::<4>(4).into(), port).into()),
            AF_INET6 => {
                let flow = machine.read(&self.0[4..8]) as u32;
                let scope = machine.read(&self.0[24..]) as u32;
                Some(SocketAddrV6::new(self.bytes_at::<16>(8).into(), port, flow, scope).into())
            }
            _ => None,
        }
    }

    #[inline]
    fn bytes_at<const N: usize>(self, offset: usize) -> [u8; N] {
        core::array::from_fn(|at| self.0[offset + at])
    }
}

impl From<SocketAddr> for SockAddr {
    #[inline]
    fn from(address: SocketAddr) -> Self {
        let mut bytes = [0; 28];
        bytes[2..4].copy_from_slice(&address.port().to_be_bytes());
        match address {
            SocketAddr::V4(v4) => {
                bytes[..2].copy_from_slice(&AF_INET.to_ne_bytes());
                bytes[4..8].copy_from_slice(&v4.ip().octets());
            }
            SocketAddr::V6(v6) => {
                bytes[..2].copy_from_slice(&AF_INET6.to_ne_bytes());
                bytes[4..8].copy_from_slice(&v6.flowinfo().to_ne_bytes());
                bytes[8..24].copy_from_slice(&v6.ip().octets());
                bytes[24..].copy_from_slice(&v6.scope_id().to_ne_bytes());
            }
        }
        SockAddr(bytes)
    }
}

impl Print for MacAddr {
    fn print(&self, out: &mut impl Sink) {
        print::mac(out, self.0);
    }
}

impl Print for SockAddr {
    fn print(&self, out: &mut impl Sink) {
        print::sockaddr(out, *self, Machine::HOST);
    }
}

impl fmt::Display for MacAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::display(self, f)
    }
}

impl fmt::Display for SockAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::display(self, f)
    }
}
