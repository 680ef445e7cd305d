// SPDX-License-Identifier: MIT OR Apache-2.0

//! Capture folders.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Machine;

/// A `format` file with the usual common header. A field is its declaration, offset, size and
/// whether it is signed.
pub fn format_file(name: &str, id: u16, fields: &[(&str, usize, usize, bool)]) -> String {
    let common = [
        ("unsigned short common_type", 0, 2, false),
        ("unsigned char common_flags", 2, 1, false),
        ("unsigned char common_preempt_count", 3, 1, false),
        ("int common_pid", 4, 4, true),
    ];
    let mut text = format!("name: {name}\nID: {id}\nformat:\n");
    for group in [&common, fields] {
        for &(field, offset, size, signed) in group {
            let signed = u8::from(signed);
            let place = format!("offset:{offset};\tsize:{size};\tsigned:{signed};");
            writeln!(text, "\tfield:{field};\t{place}").unwrap();
        }
        text.push('\n');
    }
    text + "print fmt: \"\"\n"
}

/// A folder being filled to look like tracefs. Its methods panic on I/O errors.
pub struct Folder(PathBuf);

impl Folder {
    /// Starts with `machine`'s `header_page`.
    pub fn new(root: &Path, machine: Machine) -> Self {
        let folder = Self(root.to_owned());
        folder.file("events/header_page", machine.header_page());
        folder
    }

    /// Writes any file, and gives its full path.
    pub fn file(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes the `format` file of `SYSTEM/EVENT`.
    pub fn event(&self, event: &str, format: impl AsRef<[u8]>) -> PathBuf {
        self.file(&format!("events/{event}/format"), format)
    }

    /// Writes one CPU's pages.
    pub fn cpu(&self, cpu: u32, pages: impl AsRef<[u8]>) -> PathBuf {
        self.file(&format!("per_cpu/cpu{cpu}/trace_pipe_raw"), pages)
    }
}
