//! Running other programs.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// What the command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().with_context(|| cannot_start(command))?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed\n{complaints}");
    Ok(String::from_utf8(output.stdout)?)
}

/// As [`output`], with a file of this text as the last argument.
pub fn output_for(command: &mut Command, text: &str) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    output(command.arg(file.path()))
}

pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}; scripts/arm-env provides it", command.get_program().display())
}
