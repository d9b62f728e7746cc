//! Stands between cargo and rustc.

use std::fs;
use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::cargo::{file_stamp, succeeded};
use crate::rustc::{self, Invocation};
use crate::{digest, profile};

const ROLE_VARIABLE: &str = "CARGO_VECTORIZE_ROLE";
/// Changes whenever the wrapper would build something else.
const STAMP_VARIABLE: &str = "CARGO_VECTORIZE_STAMP";
/// A digest of each variable that cargo was given. Those are not recorded: they may be secret.
const INHERITED_VARIABLE: &str = "CARGO_VECTORIZE_INHERITED";
/// What the note that holds a call of rustc starts with.
const RECORD: &str = "cargo vectorize records ";

#[derive(Deserialize, Serialize)]
pub enum Role {
    /// Builds as asked, and reports how each selected crate is compiled.
    Record { selection: u64 },
    /// Builds the members with probes.
    Profile(profile::Setup),
    /// Builds our own copy of simd-core, so that it links with and without LTO.
    Library,
}

pub fn install(cargo: &mut Command, role: Role) -> Result<()> {
    let program = std::env::current_exe()?;
    let hook = if let Role::Library = role { "RUSTC_WRAPPER" } else { "RUSTC_WORKSPACE_WRAPPER" };
    let role = serde_json::to_string(&role)?;
    let inherited = Vec::from_iter(rustc::variables().map(digest));
    cargo.env(INHERITED_VARIABLE, serde_json::to_string(&inherited)?);
    cargo.env(STAMP_VARIABLE, digest((&role, file_stamp(&program))).to_string());
    cargo.env(hook, program).env(ROLE_VARIABLE, role);
    Ok(())
}

/// `None` unless cargo has started this process in place of rustc.
pub fn run() -> Option<Result<()>> {
    let is_command = std::env::args_os().nth(1).is_none_or(|first| first == "vectorize");
    std::env::var(ROLE_VARIABLE).ok().filter(|_| !is_command).map(|role| wrap(&role))
}

fn wrap(role: &str) -> Result<()> {
    // Cargo adds colour to a pipe only through rustc, but strips it again where it is unwanted.
    anstream::ColorChoice::Always.write_global();
    let inherited: Vec<u64> = serde_json::from_str(&std::env::var(INHERITED_VARIABLE)?)?;
    let invocation = Invocation::of_process(|variable| match variable.0.as_str() {
        ROLE_VARIABLE | INHERITED_VARIABLE | STAMP_VARIABLE | "CARGO_MAKEFLAGS" => false,
        "CARGO_MANIFEST_DIR" | "OUT_DIR" => true,
        name => name.starts_with("CARGO_PKG_") || !inherited.contains(&digest(variable)),
    })?;
    let Some(dependency_file) = invocation.dependency_file() else {
        return compile(invocation.unchanged());
    };
    match serde_json::from_str(role)? {
        Role::Library if invocation.is_optimised() => {
            return compile(invocation.with(["-Cembed-bitcode=yes".into()]).unchanged());
        }
        Role::Record { .. } if invocation.is_optimised() && !invocation.runs_in_build() => {
            let is_selected = std::env::var_os("CARGO_PRIMARY_PACKAGE").is_some();
            compile(invocation.build(is_selected))?;
            if is_selected {
                record(&invocation)?;
            }
        }
        Role::Profile(setup) if setup.covers(&invocation) => setup.compile(&invocation)?,
        _ => return compile(invocation.unchanged()),
    }
    // This tells cargo that the crate depends on the variable, as rustc does for `env!`.
    let mut file = fs::OpenOptions::new().append(true).open(dependency_file)?;
    Ok(writeln!(file, "\n# env-dep:{STAMP_VARIABLE}={}", std::env::var(STAMP_VARIABLE)?)?)
}

pub fn compile(mut rustc: Command) -> Result<()> {
    succeeded(rustc.status().context("cannot start rustc")?)
}

/// As a note of rustc's, which cargo repeats in later builds while the crate is fresh.
fn record(invocation: &Invocation) -> Result<()> {
    let message = format!("{RECORD}{}", serde_json::to_string(invocation)?);
    let note = serde_json::json!({
        "message": message, "level": "note", "spans": [], "children": [], "rendered": "",
    });
    Ok(writeln!(std::io::stderr(), "{note}")?)
}

pub fn recorded(message: &str) -> Option<Invocation> {
    serde_json::from_str(message.strip_prefix(RECORD)?).ok()
}
