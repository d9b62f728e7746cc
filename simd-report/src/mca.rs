//! Cycles per element, as llvm-mca models them.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use simd_compiler::target::{Arch, Target};

use crate::assembly::Body;
use crate::model::Width;
use crate::writeback::without_writeback;

/// Enough that filling the pipeline does not count.
const PASSES: u32 = 500;

/// The SVE cores whose vectors are longer than 128 bits, with their length in units of 128 bits.
const LONG_VECTORS: [(&str, u32); 3] = [("neoverse-v1", 2), ("fujitsu-monaka", 2), ("a64fx", 4)];

/// The newest llvm-mca on the path. Distributions install it under its version's name, and an old
/// one knows few CPUs.
pub fn find() -> Option<String> {
    let versioned = (16..=40).rev().map(|version| format!("llvm-mca-{version}"));
    let mut names = versioned.chain(["llvm-mca".to_owned()]);
    names.find(|name| Command::new(name).arg("--version").output().is_ok())
}

/// llvm-mca takes the name of any Apple core, and models the A7 of 2013 for all of them.
pub fn is_only_named(cpu: &str) -> bool {
    cpu.starts_with("apple-") && cpu != "apple-a7"
}

pub struct Model<'a> {
    pub program: &'a str,
    pub arch: Arch,
    pub cpu: &'a str,
}

impl Model<'_> {
    /// Fails if llvm-mca does not know the CPU.
    pub fn check(&self) -> Result<()> {
        let cycles = self.cycles(&["nop".to_owned()])?;
        let Self { program, cpu, .. } = self;
        ensure!(
            cycles.is_some(),
            "{program} has no model of `{cpu}` for {}; `--target` selects another architecture",
            self.triple()
        );
        Ok(())
    }

    /// Whether the CPU has the target's instructions.
    pub fn runs(&self, target: Target) -> Result<bool> {
        let instruction = match target {
            Target::Neon => "add v0.4s, v0.4s, v0.4s",
            Target::Dotprod => "sdot v0.4s, v0.16b, v0.16b",
            Target::I8mm => "smmla v0.4s, v0.16b, v0.16b",
            Target::Bf16 => "bfdot v0.4s, v0.8h, v0.8h",
            // Streaming mode has neither of these two, so a CPU with SME alone lacks them.
            Target::Sve => "setffr",
            Target::Sve2 => "histcnt z0.s, p0/z, z0.s, z0.s",
            Target::Fp8 => "fmlalb v0.8h, v0.16b, v0.16b",
            Target::Sme => "rdsvl x0, #1",
            Target::Sme2 => "ptrue pn8.b",
            Target::Avx2 | Target::Avx512 | Target::Avx512Vnni => return self.has_features(target),
        };
        let complaints = self.run(&[instruction.to_owned()])?.stderr;
        Ok(!String::from_utf8_lossy(&complaints).contains("instruction requires"))
    }

    /// The assembler for x86 takes any instruction for any CPU, so this asks rustc.
    fn has_features(&self, target: Target) -> Result<bool> {
        let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args(["--print=cfg", "--target=x86_64-unknown-linux-gnu"])
            .arg(format!("-Ctarget-cpu={}", self.cpu))
            .output()
            .context("cannot start rustc")?;
        let options = String::from_utf8_lossy(&output.stdout);
        let mut features = target.stable_features().split(',');
        Ok(features.all(|feature| options.contains(&format!("target_feature={feature:?}"))))
    }

    /// `None` if the CPU lacks one of the instructions. llvm-mca runs each instruction once a pass,
    /// so it cannot model a call or a choice either.
    pub fn cycles_per_element(&self, body: &Body, elements: Width) -> Result<Option<f64>> {
        if body.has_call || body.has_choice || is_only_named(self.cpu) {
            return Ok(None);
        }
        let long = LONG_VECTORS.iter().find(|&&(cpu, _)| cpu == self.cpu && elements.scalable);
        let elements = elements.count * long.map_or(1, |&(_, vscale)| vscale);
        let instructions = Vec::from_iter(body.instructions.iter().map(|it| without_writeback(it)));
        Ok(self.cycles(&instructions)?.map(|cycles| cycles / f64::from(PASSES * elements)))
    }

    fn triple(&self) -> &'static str {
        match self.arch {
            Arch::Aarch64 => "aarch64",
            Arch::X86_64 => "x86_64",
        }
    }

    fn run(&self, instructions: &[String]) -> Result<Output> {
        let mut mca = Command::new(self.program)
            .args([format!("-mtriple={}", self.triple()), format!("-mcpu={}", self.cpu)])
            .args([&format!("-iterations={PASSES}"), "-instruction-info=0", "-resource-pressure=0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", self.program))?;
        // If it quits without reading, its output says so.
        let _ = mca.stdin.take().map(|mut input| writeln!(input, "{}", instructions.join("\n")));
        Ok(mca.wait_with_output()?)
    }

    fn cycles(&self, instructions: &[String]) -> Result<Option<f64>> {
        let output = self.run(instructions)?;
        let complaints = String::from_utf8_lossy(&output.stderr);
        let is_sound = !complaints.contains("error") && !complaints.contains("not a recognized");
        let report = String::from_utf8_lossy(&output.stdout);
        let total = report.lines().find_map(|line| line.strip_prefix("Total Cycles:"));
        Ok(total.and_then(|total| total.trim().parse().ok()).filter(|_| is_sound))
    }
}
