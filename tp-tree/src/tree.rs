// SPDX-License-Identifier: MIT OR Apache-2.0
//! A configured kernel tree, and running Kbuild in it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tp_codegen::layout::Target;
use tp_codegen::Linux;

use crate::llvm::Llvm;
use crate::{gcc, Error};

/// Steps after the compiler, which need tools of their own and say nothing of a header.
const SKIPPED_STEPS: [&str; 4] = [
    "CONFIG_OBJTOOL=",
    "CONFIG_STACK_VALIDATION=",
    "CONFIG_DEBUG_INFO=",
    "CONFIG_DEBUG_INFO_BTF=",
];

/// A source tree configured in place, an `O=` folder, or a distribution's headers package.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tree {
    /// The folder with `.config`.
    pub build: PathBuf,
    /// The folder with `include/trace`.
    pub source: PathBuf,
    /// Its release.
    pub linux: Linux,
    pub(crate) config: Config,
    pub(crate) make_args: Vec<String>,
    /// Whether `source` stands in for the folder that it was configured from.
    pub(crate) has_other_source: bool,
}

/// A `.config`. That of `allmodconfig` has too many lines to search for each option.
#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub text: Arc<str>,
    options: Arc<HashMap<String, String>>,
}

impl Config {
    pub fn new(text: String) -> Config {
        let lines = text.lines();
        let options = lines.filter_map(|line| line.strip_prefix("CONFIG_")?.split_once('='));
        Config {
            options: Arc::new(
                options
                    .map(|(name, value)| (name.into(), value.into()))
                    .collect(),
            ),
            text: text.into(),
        }
    }
}

impl Tree {
    /// Reads the tree's configuration, which says what it is built for and with.
    pub fn open(folder: &Path) -> Result<Tree, Error> {
        let build = folder.canonicalize().map_err(Error::io(folder))?;
        let missing = |what: &str| Error::Missing(format!("{} {what}", folder.display()));
        let makefile = fs::read_to_string(build.join("Makefile")).unwrap_or_default();
        let included = makefile
            .lines()
            .find_map(|line| line.strip_prefix("include ")?.strip_suffix("/Makefile"));
        let source = match Linux::of_makefile(&makefile) {
            Some(_) => build.clone(),
            None => {
                let source = build.join(included.unwrap_or("."));
                source.canonicalize().unwrap_or(source)
            }
        };
        let linux =
            Linux::of_makefile(&fs::read_to_string(source.join("Makefile")).unwrap_or_default());
        let linux = linux
            .ok_or_else(|| missing("is not a kernel tree, an O= folder or a headers package"))?;
        // The headers of `make bindeb-pkg` have only the second.
        let config = [".config", "include/config/auto.conf"]
            .into_iter()
            .find_map(|name| fs::read_to_string(build.join(name)).ok());
        let config = config.ok_or_else(|| {
            missing("is not configured; run `make O=../build defconfig` in it, and name ../build")
        })?;
        let mut tree = Tree {
            build,
            source,
            linux,
            config: Config::new(config),
            make_args: Vec::new(),
            has_other_source: false,
        };
        let Some(target) = tree.target() else {
            let served = Target::ALL.map(Target::name).join(", ");
            let bits = if tree.has("64BIT") { 64 } else { 32 };
            let order = if tree.has("CPU_BIG_ENDIAN") {
                "big-endian "
            } else {
                ""
            };
            let arch = tree.arch().unwrap_or("hardware");
            return Err(missing(&format!(
                "is for {order}{bits}-bit {arch}, and tpgen serves {served}"
            )));
        };
        tree.make_args = tree.own_make_args(target)?;
        Ok(tree)
    }

    /// Kbuild's `ARCH`.
    fn arch(&self) -> Option<&str> {
        let mut lines = self.config.text.lines();
        lines.find_map(|line| line.strip_prefix("# Linux/")?.split(' ').next())
    }

    /// Its folder in `arch`.
    pub(crate) fn source_arch(&self) -> &'static str {
        match self.target() {
            Some(Target::Arm) => "arm",
            Some(Target::Arm64) => "arm64",
            Some(Target::Riscv64) => "riscv",
            Some(Target::Ppc64le | Target::Ppc64) => "powerpc",
            Some(Target::S390x) => "s390",
            Some(Target::X86_64 | Target::I386) | None => "x86",
        }
    }

    pub(crate) fn is_for_another_arch(&self, file: &Path) -> bool {
        let below = file.strip_prefix(self.source.join("arch"));
        below.is_ok_and(|below| !below.starts_with(self.source_arch()))
    }

    /// The same tree, with the files of `folder` in the place of its source. It is internal to tpgen.
    #[doc(hidden)]
    pub fn with_source(&self, folder: &Path) -> Tree {
        Tree {
            source: folder.into(),
            has_other_source: self.has_other_source || folder != self.source,
            ..self.clone()
        }
    }

    fn own_make_args(&self, target: Target) -> Result<Vec<String>, Error> {
        let mut args = Vec::from_iter(self.arch().map(|arch| format!("ARCH={arch}")));
        if !self.has("CC_IS_CLANG") {
            args.extend(self.gcc_make_args(target));
            return Ok(args);
        }
        let version = self
            .option("CLANG_VERSION")
            .and_then(|number| number.parse::<u32>().ok());
        let llvm = Llvm::find(version.map(|number| number / 10_000))?;
        match self.has("LD_IS_LLD") {
            true => args.extend(llvm.make_args(self.linux, Some(target))),
            false => args.extend([
                format!("CC={}", llvm.tool("clang")),
                gcc::cross_compile(target),
            ]),
        }
        Ok(args)
    }

    /// For the gcc that configured it, or else any gcc for `target`.
    pub(crate) fn gcc_make_args(&self, target: Target) -> Vec<String> {
        let text = self
            .option("CC_VERSION_TEXT")
            .filter(|_| !self.has("CC_IS_CLANG"));
        let name = text.and_then(|text| text.trim_matches('"').split(' ').next());
        gcc::make_args(name.unwrap_or("gcc"), target)
    }

    /// Fails with the remedy if the compiler that it is built with is not installed.
    pub(crate) fn require_compiler(&self) -> Result<(), Error> {
        let mut compilers = self
            .make_args
            .iter()
            .filter_map(|arg| arg.strip_prefix("CC="));
        match compilers.find(|name| which::which(name).is_err()) {
            Some(name) => Err(Error::Missing(format!(
                "install {name}, or set CROSS_COMPILE"
            ))),
            None => Ok(()),
        }
    }

    /// False for a headers package, some of which have every Kconfig and Makefile.
    pub(crate) fn has_whole_source(&self) -> bool {
        self.source.join("kernel/trace/trace_events.c").exists()
    }

    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.config.options.get(name).map(String::as_str)
    }

    /// Whether `CONFIG_<name>` is `y` or `m`.
    pub fn has(&self, name: &str) -> bool {
        matches!(self.option(name), Some("y" | "m"))
    }

    /// Its architecture, if that is one that records are laid out for.
    pub fn target(&self) -> Option<Target> {
        let has_odd_order = self.has("CPU_BIG_ENDIAN") && !self.has("PPC") && !self.has("S390");
        if self.has("UML") || has_odd_order {
            return None;
        }
        let targets = [
            (self.has("X86_64"), Target::X86_64),
            (self.has("X86_32"), Target::I386),
            (self.has("ARM") && self.has("AEABI"), Target::Arm),
            (self.has("ARM64"), Target::Arm64),
            (self.has("RISCV") && self.has("64BIT"), Target::Riscv64),
            (
                self.has("PPC64") && self.has("CPU_LITTLE_ENDIAN"),
                Target::Ppc64le,
            ),
            (self.has("PPC64"), Target::Ppc64),
            (self.has("S390"), Target::S390x),
        ];
        targets
            .into_iter()
            .find_map(|(is_it, target)| is_it.then_some(target))
    }

    /// Whether `make prepare` has run, so that files compile against it.
    pub(crate) fn is_prepared(&self) -> bool {
        self.build.join("include/generated/asm-offsets.h").exists()
    }

    pub(crate) fn make(&self, folder: &Path) -> Command {
        let mut make = Command::new("make");
        make.arg("-C").arg(folder).arg("--no-print-directory");
        make.args(&self.make_args)
            .args(SKIPPED_STEPS)
            .env("LC_ALL", "C");
        for inherited in ["MAKEFLAGS", "KBUILD_OUTPUT", "KCONFIG_CONFIG", "LLVM", "V"] {
            make.env_remove(inherited);
        }
        make
    }
}

pub(crate) fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<(), Error> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, text))
        .map_err(Error::io(path))
}
