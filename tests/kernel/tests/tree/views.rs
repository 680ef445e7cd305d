// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen views`.

use tp_lab::{read, repository, scratch, write, Kernel, Tree};

use crate::against;

const BEFORE: &str = r#"// Mine, with  odd   spacing.
#[tp_macros::trace_system(include = ["linux/dma-direction.h", "linux/fs.h"])]
mod demo {
    #[view]
    struct dentry {
        d_flags: c_uint, // mine
    }

    #[view(prefix = "DMA_")]
    enum dma_data_direction { TO_DEVICE = 1 }

    #[event]
    fn demo_open(dentry: &dentry, direction: dma_data_direction, gfp: gfp_t, hint: rw_hint) {
        Entry { ino: dentry.d_inode.map_or(0, |inode| inode.i_ino), fs: dentry.d_sb.s_id.as_cstr(), direction, gfp, hint, max: NAME_MAX }
    }
}
"#;

const MEMBERS: &str = "        d_inode: Option<&inode>,
        d_sb: &super_block,
";

const ITEMS: &str = "
    #[view(bitwise)]
    type gfp_t = u32;

    #[view]
    const NAME_MAX: c_int = 255;

    #[view]
    #[repr(u8)]
    enum rw_hint {}

    #[view]
    struct inode {
        i_ino: c_ulong,
    }

    #[view]
    struct super_block {
        s_id: [c_char; 32],
    }
";

#[test]
fn only_what_the_events_read_is_added() {
    let (tree, folder) = (Kernel::debian_6_12().tree, scratch("views"));
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    write(folder.join("demo.rs"), as_saved(BEFORE));
    assert!(against(&tree, &folder, "views demo.rs --dry-run")
        .stdout
        .contains("+    struct inode {"));
    assert_eq!(read(folder.join("demo.rs")), as_saved(BEFORE));

    let run = against(&tree, &folder, "views demo.rs");
    let after = BEFORE
        .replace("// mine\n", &format!("// mine\n{MEMBERS}"))
        .replace("= 1 }\n", &format!("= 1 }}\n{ITEMS}"));
    assert_eq!(read(folder.join("demo.rs")), as_saved(&after), "{run:#?}");
    assert_eq!(against(&tree, &folder, "views demo.rs").stdout, "");
    assert_eq!(
        against(&tree, &folder, "verify demo.rs --own-config-only").status,
        0
    );

    write(folder.join("demo.rs"), after.replace("i_ino)", "i_inode)"));
    let run = against(&tree, &folder, "views demo.rs");
    assert!(
        run.status == 1 && run.stderr.contains("no member `i_inode`"),
        "{run:#?}"
    );
}

#[test]
fn the_views_of_a_driver_s_private_types_come_back() {
    let (shipped, folder) = (
        read(repository().join("events/src/rdma/ib_umad.rs")),
        scratch("views-private"),
    );
    let (start, end) = (
        shipped.find("    #[view]").unwrap(),
        shipped
            .find("    #[view]\n    struct ib_user_mad_hdr")
            .unwrap(),
    );
    write(
        folder.join("ib_umad.rs"),
        [&shipped[..start], &shipped[end..]].concat(),
    );
    let run = against(&Tree::prepared("7.3"), &folder, "views ib_umad.rs");
    assert!(
        run.status == 0
            && read(folder.join("ib_umad.rs"))
                .contains("struct ib_umad_file {\n        port: &ib_umad_port,\n    }"),
        "{run:#?}"
    );
}
