// SPDX-License-Identifier: MIT OR Apache-2.0
// Copyright The tpgen authors

//! One use of everything in the language, over types that every kernel has.

/// A tour of the language.
#[tp_macros::trace_system(include = ["linux/dma-direction.h", "linux/fs.h", "linux/sched.h"])]
pub mod tour {
    #[view]
    type dev_t = u32;

    #[view(bitwise)]
    type gfp_t = c_uint;

    #[view]
    const TASK_COMM_LEN: usize = 16;

    #[view]
    struct super_block {
        s_dev: dev_t,
        s_id: [c_char; 32],
    }

    #[view]
    struct inode {
        i_sb: &super_block,
        i_size: i64,
        #[at(i_data.nrpages)]
        pages: c_ulong,
    }

    #[view]
    struct task_struct {
        comm: [c_char; TASK_COMM_LEN],
        #[bits(1)]
        in_iowait: bool,
        #[cfg(CONFIG_NUMA_BALANCING)]
        numa_preferred_nid: c_int,
    }

    #[view(prefix = "DMA_")]
    enum dma_data_direction {
        BIDIRECTIONAL,
        #[label("out")]
        TO_DEVICE,
        #[label("in")]
        FROM_DEVICE,
    }

    #[view(defines, prefix = "S_")]
    #[flags]
    enum inode_flags {
        SYNC = 1 << 0,
        NOATIME = 1 << 1,
    }

    /// How far a request has come.
    #[repr(i8)]
    pub enum Stage {
        Failed = -1,
        /// Not yet started.
        Queued,
        Done,
    }

    /// # Safety
    /// These read a word or count users: none sleeps or locks in a probe.
    unsafe extern "C" {
        safe static current: &task_struct;
        safe fn MAJOR(dev: dev_t) -> c_uint;
        #[prototype]
        fn tour_register() -> c_int;
        #[prototype]
        fn tour_unregister();
    }

    /// A file was opened, or failed to.
    #[event("{fs} major={major} size={size} pages={pages} err={err}")]
    #[callbacks(tour_register, tour_unregister)]
    fn tour_open(inode: Result<&inode>) {
        let (size, err) = match inode {
            Ok(inode) => (inode.i_size, 0),
            Err(error) => (-1, error),
        };
        Entry {
            size,
            pages: inode.map_or(0, |inode| inode.pages),
            err,
            major: inode.map_or(0, |inode| MAJOR(inode.i_sb.s_dev)),
            fs: inode.map_or("none", |inode| inode.i_sb.s_id.as_cstr()),
        }
    }

    #[class(
        compact,
        zero_padding,
        "{stage} {direction} tag={tag:#06x} {flags} gfp={gfp:#x}"
    )]
    #[events(
        /// A request was queued.
        tour_queue,
        tour_finish("tag {tag} {}", if stage == Stage::Failed { "failed" } else { "done" }),
        #[when(tag.get() != 0)]
        #[cfg(CONFIG_SMP)]
        tour_migrate,
    )]
    fn tour_request(
        stage: Stage,
        direction: dma_data_direction,
        tag: Be16,
        flags: inode_flags,
        gfp: gfp_t,
    ) {
    }

    #[event("{comm} iowait={iowait} node={node} 100% at {caller:#}")]
    #[when(len > 0)]
    fn tour_task(len: c_int, caller: FnPtr) {
        Entry {
            caller,
            comm: current.comm,
            iowait: current.in_iowait,
            #[cfg(CONFIG_NUMA_BALANCING)]
            node: current.numa_preferred_nid,
        }
    }

    #[event("{v4} {v6} {mac} {peer} head={head} payload={payload:x}")]
    fn tour_packet(
        v4: Ipv4Addr,
        v6: Ipv6Addr,
        mac: MacAddr,
        peer: &SockAddr,
        #[max(64)] payload: &[u8],
    ) {
        Entry {
            v4,
            v6,
            mac,
            peer,
            head: payload.to_array::<4>(),
            payload,
        }
    }

    #[event]
    fn tour_affinity(cpus: &CpuMask, limit: Option<u32>) {}

    #[event]
    fn tour_lanes(#[max(128)] lanes: &Bitmask) {}

    #[event("{device}: {message}")]
    #[since("6.0")]
    fn tour_message(device: Option<&CStr>, message: &VaFormat) {}

    /// A hook for a module's own probe.
    #[tracepoint]
    fn tour_hook(inode: &inode) {}
}
