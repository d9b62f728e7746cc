//! Messages in cargo's style.

use std::io::{ErrorKind, Write};

use annotate_snippets::renderer::AnsiColor;

pub fn status(verb: &str, message: &str) {
    let green = AnsiColor::BrightGreen.on_default().bold();
    anstream::eprintln!("{green}{verb:>12}{green:#} {message}");
}

pub fn warn(message: &str) {
    let yellow = AnsiColor::Yellow.on_default().bold();
    anstream::eprintln!("{yellow}warning{yellow:#}: {message}");
}

pub fn error(message: &str) {
    let red = AnsiColor::BrightRed.on_default().bold();
    anstream::eprintln!("{red}error{red:#}: {message}");
}

/// Writes to standard output, whose reader may stop early.
pub fn print(text: &str) -> anyhow::Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
