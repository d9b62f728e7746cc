//! LLVM's disassembler and its models of cores.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tool;
use crate::trace::Trace;
use crate::writeback::without_writeback;

/// The text of each encoding in some traces.
pub struct Listing(HashMap<u32, String>);

impl Listing {
    pub fn of(traces: &[Trace]) -> Result<Self> {
        let blocks: BTreeSet<_> = traces.iter().flat_map(|trace| &trace.0).collect();
        let words: BTreeSet<u32> = blocks.iter().flat_map(|block| block.iter().copied()).collect();
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        let mut mc = Command::new("llvm-mc-22");
        mc.args(["--disassemble", "-triple=aarch64", "-mattr=+all"]);
        let text =
            tool::output_for(&mut mc, &String::from_iter(bytes.map(|it| format!("{it}\n"))))?;
        let lines = text.lines().map(|line| line.split("//").next().unwrap_or(line).trim());
        let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()));
        ensure!(lines.len() == words.len(), "llvm-mc-22 does not know every instruction");
        Ok(Self(words.into_iter().zip(lines.iter().map(|line| line.replace('\t', " "))).collect()))
    }

    pub fn text(&self, word: u32) -> &str {
        &self.0[&word]
    }

    /// The cycles that a trace takes, with every load a hit and every branch predicted.
    pub fn cycles(&self, trace: &Trace, model: &str, cache: &Path) -> Result<f64> {
        let mut sample = Vec::new();
        for run in trace.sample() {
            sample.extend(run.into_iter().map(|word| self.text(word)));
            // A prefix cannot do without its instruction.
            sample.pop_if(|last| last.starts_with("movprfx"));
        }
        let source = Vec::from_iter(sample.iter().map(|text| without_writeback(text))).join("\n");
        let mut mca = Command::new("llvm-mca-22");
        mca.args(["-mtriple=aarch64", &format!("-mcpu={model}"), "-iterations=1"]);
        // What a call does is in the trace.
        mca.args(["-call-latency=1", "-all-views=0", "-summary-view"]);

        let mut hasher = DefaultHasher::new();
        (format!("{mca:?}"), &source).hash(&mut hasher);
        let saved = cache.join(format!("{:016x}", hasher.finish()));
        if !saved.exists() {
            std::fs::create_dir_all(cache)?;
            std::fs::write(&saved, tool::output_for(&mut mca, &source)?)?;
        }
        let report = std::fs::read_to_string(saved)?;
        let cycles = report.lines().find_map(|line| line.strip_prefix("Total Cycles:"));
        let cycles: f64 = cycles.context("llvm-mca-22 gave no total")?.trim().parse()?;
        Ok(cycles * trace.instructions() as f64 / sample.len() as f64)
    }
}
