//! Refuses to edit what could not be undone, by the rules of `cargo fix`.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::cli::Fix;

pub fn check(root: &Path, options: &Fix) -> Result<()> {
    if options.allow_no_vcs {
        return Ok(());
    }
    let output = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(root).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let status = output(
        "git",
        &["--no-optional-locks", "status", "--porcelain", "--untracked-files=normal"],
    );
    let Some(status) = status.filter(|_| output("git", &["check-ignore", "Cargo.toml"]).is_none())
    else {
        ensure!(
            output("hg", &["root"]).is_some(),
            "no VCS found for this package, and `cargo vectorize fix` edits its files; \
             to go on anyway, pass `--allow-no-vcs`"
        );
        return Ok(());
    };
    let describe = |line: &str| {
        let (state, file) = line.split_at_checked(3)?;
        let is_staged = state.ends_with("  ");
        let is_allowed = options.allow_dirty || is_staged && options.allow_staged;
        (!is_allowed)
            .then(|| format!("  * {file} ({})\n", if is_staged { "staged" } else { "dirty" }))
    };
    let files: String = status.lines().filter_map(describe).collect();
    if !files.is_empty() {
        bail!(
            "the working directory has uncommitted changes, and `cargo vectorize fix` edits its files; \
             pass `--allow-dirty`, or commit these:\n\n{files}"
        );
    }
    Ok(())
}
