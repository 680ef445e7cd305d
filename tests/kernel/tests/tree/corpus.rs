// SPDX-License-Identifier: MIT OR Apache-2.0
//! How much of the kernel's own headers imports.

use std::panic::catch_unwind;

use rayon::prelude::*;
use tp_lab::{Kernel, Tree};

use crate::round_trip::{round_trip, Original};

/// From the plainest to those with the most raw C.
const SAMPLE: &str = "alarmtimer block cgroup devlink filemap gpio i2c io_uring iommu module napi \
    oom power printk regulator rpm sched signal thp xdp";

fn sample(tree: &Tree) -> Vec<Original> {
    SAMPLE
        .split(' ')
        .map(|name| Original::named(tree, name))
        .collect()
}

/// The shares of the headers that import, and of their events that need no raw C.
fn survey(title: &str, tree: &Tree, originals: Vec<Original>) -> (f64, f64) {
    let counts = |original| {
        round_trip(tree, original)
            .map(|trip| (trip.prototypes.len(), trip.raw_events, trip.findings))
    };
    let outcomes: Vec<_> = originals
        .par_iter()
        .map(|original| catch_unwind(|| counts(original)))
        .collect();
    let (mut imported, mut events, mut raw, mut wrong) = (0, 0, 0, 0);
    for outcome in outcomes {
        match outcome {
            Ok(Ok((all, with_raw, findings))) => {
                print!("{findings}");
                imported += 1;
                events += all;
                raw += with_raw;
            }
            Ok(Err(reason)) => print!("{reason}"),
            Err(_) => wrong += 1,
        }
    }
    let (total, plain) = (originals.len(), events - raw);
    println!(
        "{title}: {imported} of {total} headers; {plain} of their {events} events need no raw C"
    );
    assert_eq!(wrong, 0, "headers were imported wrongly");
    (imported as f64 / total as f64, plain as f64 / events as f64)
}

#[test]
fn a_sample_of_20_headers() {
    let tree = Kernel::debian_6_12().tree;
    let (headers, events) = survey("the sample", &tree, sample(&tree));
    assert!(headers == 1.0 && events >= 0.8);
}

#[cfg(feature = "full")]
mod full {
    use super::*;

    fn standalone(tree: &Tree) -> Vec<Original> {
        let files = std::fs::read_dir(tree.source().join("include/trace/events")).unwrap();
        let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        paths
            .into_par_iter()
            .map(|path| Original { path, within: None })
            .filter(|original| original.stands_alone(tree))
            .collect()
    }

    #[test]
    fn every_standalone_header_of_linux_6_12() {
        let tree = Kernel::debian_6_12().tree;
        let originals = standalone(&tree);
        assert!(originals.len() >= 80, "{}", originals.len());
        let (headers, events) = survey("Linux 6.12", &tree, originals);
        assert!(headers >= 0.95 && events >= 0.8);
    }

    #[test]
    fn the_sample_of_linux_7_3() {
        let tree = Tree::prepared("7.3");
        let mut originals = sample(&tree);
        originals.retain(|original| original.stands_alone(&tree));
        assert!(originals.len() >= 15, "{}", originals.len());
        assert_eq!(survey("the sample of Linux 7.3", &tree, originals).0, 1.0);
    }

    #[test]
    fn private_headers_of_linux_7_3() {
        let tree = Tree::prepared("7.3");
        let originals = PRIVATE.map(|(header, within)| Original {
            path: tree.source().join(header),
            within,
        });
        assert_eq!(survey("private headers", &tree, originals.into()).0, 1.0);
    }

    const PRIVATE: [(&str, Option<&str>); 11] = [
        (
            "drivers/android/binder/rust_binder_events.h",
            Some("drivers/android/binder/rust_binder_events.c"),
        ),
        ("drivers/base/trace.h", Some("drivers/base/trace.c")),
        (
            "drivers/dma-buf/sync_trace.h",
            Some("drivers/dma-buf/sw_sync.c"),
        ),
        (
            "drivers/gpu/drm/drm_trace.h",
            Some("drivers/gpu/drm/drm_trace_points.c"),
        ),
        (
            "drivers/infiniband/core/cm_trace.h",
            Some("drivers/infiniband/core/cm_trace.c"),
        ),
        (
            "drivers/infiniband/core/cma_trace.h",
            Some("drivers/infiniband/core/cma_trace.c"),
        ),
        (
            "drivers/platform/chrome/cros_ec_trace.h",
            Some("drivers/platform/chrome/cros_ec_trace.c"),
        ),
        (
            "drivers/usb/chipidea/trace.h",
            Some("drivers/usb/chipidea/trace.c"),
        ),
        ("drivers/usb/dwc3/trace.h", Some("drivers/usb/dwc3/trace.c")),
        ("drivers/usb/gadget/udc/trace.h", None),
        (
            "drivers/usb/musb/musb_trace.h",
            Some("drivers/usb/musb/musb_trace.c"),
        ),
    ];
}
