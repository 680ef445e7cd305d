// SPDX-License-Identifier: MIT OR Apache-2.0
//! Running the command, and comparing output with files that are checked in.

use std::path::Path;
use std::process::Command;

use tp_lab::{read, write};
use tpgen::{Definitions, Error, Linux, Source};

/// What a run of `tpgen` gave.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn command(folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tpgen"));
    command.current_dir(folder).env_clear();
    command
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    Run {
        status: output.status.code().expect("no signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Runs `tpgen` in `folder`, with arguments that are split at spaces.
pub fn tpgen(folder: impl AsRef<Path>, arguments: &str) -> Run {
    finish(command(&folder).args(arguments.split(' ')))
}

impl Run {
    /// Standard output, of a run that succeeded in silence.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.status, &*self.stderr), (0, ""), "{}", self.stdout);
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, status: i32, cause: &str) -> Run {
        assert!(
            self.status == status && self.stderr.contains(cause),
            "{self:#?}"
        );
        self
    }
}

pub fn check(name: &str, text: &str) -> Result<Definitions, Error> {
    Definitions::from_sources([Source::new(name, text)], Linux::NEWEST)
}

/// The headers of definitions that draw no diagnostic.
#[track_caller]
pub fn headers(name: &str, text: &str) -> String {
    let definitions = check(name, text).unwrap();
    assert!(
        definitions.warnings.is_empty(),
        "{}",
        definitions.warnings[0]
    );
    let headers = tpgen::generate::headers(&definitions);
    assert!(!headers.is_empty(), "{name} defines nothing");
    headers.into_iter().map(|header| header.text).collect()
}

/// With `TPGEN_BLESS=1` the file is written instead.
#[track_caller]
pub fn assert_golden(path: &Path, text: &str) {
    if std::env::var_os("TPGEN_BLESS").is_some() {
        write(path, text);
    }
    let expected = read(path);
    let diff = similar::TextDiff::from_lines(&*expected, text);
    assert!(
        expected == text,
        "{path:?} differs; TPGEN_BLESS=1 rewrites it\n{}",
        diff.unified_diff()
    );
}
