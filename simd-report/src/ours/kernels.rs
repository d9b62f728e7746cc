//! Compiles the macro's kernels, to show their instructions.

use std::path::Path;

use anyhow::Result;
use simd_compiler::target::Target;

use super::Planned;
use crate::assembly::Listing;
use crate::rustc::{self, Invocation};

/// The assembly of some plans' kernels, each compiled by itself.
pub struct Kernels {
    count: usize,
    assembly: String,
}

impl Kernels {
    /// `core` is the crate's name for simd-core.
    pub fn compile(
        plans: &[&Planned],
        target: Target,
        core: &str,
        invocation: &Invocation,
        scratch: &Path,
    ) -> Result<Self> {
        let module = |(number, plan): (usize, &&Planned)| {
            let source = plan.source()?;
            let keep = "pub fn address() -> *const () { run as _ }";
            Some(format!("pub mod kernel{number}_ {{ {source}\n#[inline(never)] {keep} }}\n"))
        };
        let modules: String = plans.iter().enumerate().filter_map(module).collect();
        let root = scratch.join("kernels.rs");
        std::fs::write(&root, format!("#![no_std]\nextern crate {core} as simd_core;\n{modules}"))?;
        let mut command = invocation.sibling(&root);
        // One pass of the hot loop must be one step of the plan.
        command.arg("-Cllvm-args=-unroll-runtime=false -unroll-allow-partial=false");
        let assembly = rustc::assemble(&mut command, target, scratch)?.assembly;
        Ok(Self { count: plans.len(), assembly })
    }

    pub fn hot_loops(&self) -> Vec<Option<Vec<String>>> {
        let listing = Listing::parse(&self.assembly);
        let hot_loop = |number| {
            let module = format!("kernel{number}_");
            listing.hot_loop(|body| body[0].function.contains(&module))
        };
        (0..self.count).map(hot_loop).collect()
    }
}
