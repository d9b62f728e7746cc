//! The cargo command that the user wants measured.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};

use super::{Setup, probe};
use crate::cargo::{Workspace, succeeded};
use crate::cli::Profile;
use crate::wrapper::{self, Role};

pub struct Workload<'a> {
    options: &'a Profile,
    subcommand: &'static str,
    arguments: &'a [OsString],
    /// What has come on standard input, which each run is given again.
    input: Arc<Mutex<Vec<u8>>>,
    has_run: bool,
}

impl<'a> Workload<'a> {
    pub fn new(options: &'a Profile) -> Result<Self> {
        let words = options.workload.strip_prefix(&["cargo".into()]).unwrap_or(&options.workload);
        let (first, arguments) = words.split_first().context("name a cargo command after `--`")?;
        let subcommand = match &*first.to_string_lossy() {
            "run" | "r" => "run",
            "test" | "t" => "test",
            "bench" => "bench",
            other => bail!(
                "the workload must be `run`, `test` or `bench`, as in `-- run --release`, and not `{other}`"
            ),
        };
        let workload =
            Self { options, subcommand, arguments, input: Arc::default(), has_run: false };
        ensure!(
            workload.value("--target-dir").is_none(),
            "a profile is built apart, in `vectorize` within the target directory; set CARGO_TARGET_DIR to move that"
        );
        Ok(workload)
    }

    /// Those that cargo reads itself.
    fn cargo_arguments(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().filter_map(|it| it.to_str()).take_while(|&it| it != "--")
    }

    fn value(&self, option: &str) -> Option<&str> {
        let joined =
            self.cargo_arguments().find_map(|it| it.strip_prefix(option)?.strip_prefix('='));
        joined.or_else(|| self.cargo_arguments().skip_while(|&it| it != option).nth(1))
    }

    /// Whether a switch is given, perhaps among other letters as in `-rq`.
    fn has(&self, long: &str, short: char) -> bool {
        let is_short = |it: &str| {
            it.contains(short)
                && it.strip_prefix('-').is_some_and(|it| it.chars().all(|c| "qrv".contains(c)))
        };
        self.cargo_arguments().any(|it| it == long || is_short(it))
    }

    pub fn manifest(&self) -> Option<PathBuf> {
        self.value("--manifest-path").map(PathBuf::from).or(self.options.manifest_path.clone())
    }

    pub fn target(&self) -> Option<String> {
        self.value("--target").map(str::to_owned)
    }

    pub fn is_offline(&self) -> bool {
        self.cargo_arguments().any(|it| it == "--offline" || it == "--frozen")
    }

    pub fn is_optimised(&self) -> bool {
        match self.value("--profile") {
            Some(name) => name != "dev" && name != "test",
            None => self.subcommand == "bench" || self.has("--release", 'r'),
        }
    }

    /// The output of the first run goes to standard error. That of another shows only if it fails.
    pub fn run(
        &mut self,
        workspace: &Workspace,
        setup: &Setup,
        kind: char,
        records: &Path,
    ) -> Result<()> {
        let mut console = self.options.console.clone();
        console.quiet &= !self.has("--quiet", 'q') && !self.has("--verbose", 'v');
        console.color =
            if self.value("--color").is_some() { clap::ColorChoice::Auto } else { console.color };
        let mut command = workspace.cargo(self.subcommand, &console);
        if let (Some(path), None) = (&self.options.manifest_path, self.value("--manifest-path")) {
            command.arg("--manifest-path").arg(path);
        }
        command
            .args(self.arguments)
            .env(probe::RUN_VARIABLE, format!("{kind}{}", records.display()));
        // rustdoc links the doctests, and has no wrapper.
        let flags = std::env::var("RUSTDOCFLAGS").unwrap_or_default();
        let flags = flags.split_whitespace().map(str::to_owned).chain(setup.search_arguments());
        command.env("CARGO_ENCODED_RUSTDOCFLAGS", Vec::from_iter(flags).join("\x1f"));
        wrapper::install(&mut command, Role::Profile(setup.clone()))?;

        let (is_first, mut log) =
            (!std::mem::replace(&mut self.has_run, true), tempfile::tempfile()?);
        match is_first {
            true => command.stdout(io::stderr()),
            false => command.stdout(log.try_clone()?).stderr(log.try_clone()?),
        };
        if !io::stdin().is_terminal() {
            command.stdin(Stdio::piped());
        }
        let mut cargo = command.spawn().context("cannot start cargo")?;
        if let Some(pipe) = cargo.stdin.take() {
            let input = self.input.clone();
            // It may wait for ever on input that the workload does not want.
            std::thread::spawn(move || feed(pipe, &input, is_first));
        }
        let status = cargo.wait()?;
        if !status.success() {
            log.rewind()?;
            io::copy(&mut log, &mut io::stderr())?;
        }
        succeeded(status)
    }
}

fn feed(mut pipe: impl Write, kept: &Mutex<Vec<u8>>, is_first: bool) -> io::Result<()> {
    let kept = || kept.lock().expect("nothing panics with the lock");
    if !is_first {
        let all = kept().clone();
        return pipe.write_all(&all);
    }
    let mut buffer = [0; 1 << 16];
    while let length @ 1.. = io::stdin().read(&mut buffer)? {
        kept().extend(&buffer[..length]);
        pipe.write_all(&buffer[..length])?;
    }
    Ok(())
}
