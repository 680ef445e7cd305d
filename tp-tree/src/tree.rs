// SPDX-License-Identifier: MIT OR Apache-2.0
//! A configured kernel tree, and running Kbuild in it.

use std::fs;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tp_codegen::layout::Target;
use tp_codegen::Linux;

use crate::llvm::Llvm;
use crate::Error;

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
    pub(crate) config: String,
    pub(crate) make_args: Vec<String>,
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
            None => build.join(included.unwrap_or(".")),
        };
        let linux =
            Linux::of_makefile(&fs::read_to_string(source.join("Makefile")).unwrap_or_default());
        let linux = linux
            .ok_or_else(|| missing("is not a kernel tree, an O= folder or a headers package"))?;
        let config = fs::read_to_string(build.join(".config")).map_err(|_| {
            missing("is not configured; run `make O=../build defconfig` in it, and name ../build")
        })?;
        let mut tree = Tree {
            build,
            source,
            linux,
            config,
            make_args: Vec::new(),
        };
        tree.make_args = tree.own_make_args()?;
        Ok(tree)
    }

    fn own_make_args(&self) -> Result<Vec<String>, Error> {
        let title = self
            .config
            .lines()
            .find_map(|line| line.strip_prefix("# Linux/")?.split(' ').next());
        let mut args = Vec::from_iter(title.map(|arch| format!("ARCH={arch}")));
        let compiler = self
            .option("CC_VERSION_TEXT")
            .and_then(|text| text.trim_matches('"').split(' ').next());
        match compiler.and_then(|name| name.strip_suffix("gcc")) {
            _ if self.has("LD_IS_LLD") && self.has("CC_IS_CLANG") => {
                args.extend(Llvm::find()?.make_args(self.linux, self.target()))
            }
            _ if self.has("CC_IS_CLANG") => {
                args.push(format!("CC={}", Llvm::find()?.tool("clang")))
            }
            Some(prefix) if std::env::var_os("CROSS_COMPILE").is_none() => {
                args.push(format!("CROSS_COMPILE={prefix}"))
            }
            _ => {}
        }
        Ok(args)
    }

    fn option(&self, name: &str) -> Option<&str> {
        self.config.lines().find_map(|line| {
            line.strip_prefix("CONFIG_")?
                .strip_prefix(name)?
                .strip_prefix('=')
        })
    }

    /// Whether `CONFIG_<name>` is `y` or `m`.
    pub fn has(&self, name: &str) -> bool {
        matches!(self.option(name), Some("y" | "m"))
    }

    /// Its architecture, if that is one that records are laid out for.
    pub fn target(&self) -> Option<Target> {
        let targets = [
            (self.has("X86_64"), Target::X86_64),
            (self.has("X86_32"), Target::I386),
            (self.has("ARM"), Target::Arm),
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

/// Whether it succeeded, and all that it printed, in order.
pub(crate) fn run(command: &mut Command) -> Result<(bool, String), Error> {
    let mut run = || {
        let mut log = tempfile::tempfile()?;
        let status = command
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?)
            .status()?;
        let mut bytes = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut bytes))?;
        Ok((
            status.success(),
            String::from_utf8_lossy(&bytes).into_owned(),
        ))
    };
    run().map_err(|cause: std::io::Error| match cause.kind() {
        std::io::ErrorKind::NotFound => Error::Missing(format!(
            "install {}",
            command.get_program().to_string_lossy()
        )),
        _ => Error::Io(command.get_program().into(), cause),
    })
}

pub(crate) fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<(), Error> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, text))
        .map_err(Error::io(path))
}
