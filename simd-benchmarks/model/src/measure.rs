//! The figures of every case on one core.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Result, ensure};

use crate::cores::{Core, Features};
use crate::guest::{Builder, Case, Guest};
use crate::llvm::Listing;
use crate::trace::{self, Block, Trace};

/// Whose code runs.
#[derive(Clone, PartialEq, Eq)]
pub enum Code {
    /// Ours, with dispatch left to itself.
    Dispatched,
    /// One of our variants, through `SIMD_TARGET`.
    Variant(String),
    Llvm(Features),
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dispatched => f.pad("dispatched"),
            Self::Variant(name) => f.pad(name),
            Self::Llvm(features) => features.fmt(f),
        }
    }
}

/// Per element.
#[derive(Clone, Copy)]
pub struct Figures {
    pub instructions: f64,
    pub cycles: Option<f64>,
}

pub struct Row {
    pub case: Case,
    pub figures: Vec<(Code, Figures)>,
}

impl Row {
    pub fn get(&self, code: &Code) -> Option<Figures> {
        self.figures.iter().find(|(own, _)| own == code).map(|&(_, figures)| figures)
    }

    pub fn our_cycles(&self) -> Option<f64> {
        self.get(&Code::Dispatched)?.cycles
    }

    /// The fewest cycles of any code that `is_wanted`.
    pub fn best_cycles(&self, is_wanted: impl Fn(&Code) -> bool) -> Option<f64> {
        let wanted = self.figures.iter().filter(|(code, _)| is_wanted(code));
        wanted.filter_map(|(_, figures)| figures.cycles).reduce(f64::min)
    }

    pub fn llvm_cycles(&self) -> Option<f64> {
        self.best_cycles(|code| matches!(code, Code::Llvm(_)))
    }

    pub fn speed_up(&self) -> Option<f64> {
        Some(self.llvm_cycles()? / self.our_cycles()?)
    }
}

pub struct Table {
    pub core: Core,
    pub rows: Vec<Row>,
}

impl Table {
    /// The geometric mean over the examples or over the other loops. Matrix products would drown
    /// out the rest.
    pub fn mean_speed_up(&self, of_examples: bool) -> Option<f64> {
        let rows = self
            .rows
            .iter()
            .filter(|row| row.case.is_example == of_examples && !row.case.is_matrix_product());
        let logarithms = Vec::from_iter(rows.filter_map(Row::speed_up).map(f64::ln));
        let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
        (!logarithms.is_empty()).then(|| mean.exp())
    }
}

pub fn on(core: Core, builder: &Builder, prints_code: bool) -> Result<Table> {
    eprintln!("building and checking the variants for {core}");
    let ours = builder.build(None)?;
    let mut cases = builder.survey(&ours, core)?;
    if core == Core::Max {
        let is_new = |variant: &String| variant == "fp8" || variant.starts_with("sme");
        cases.retain(|case| case.variants.iter().any(is_new));
    }
    let mut codes = vec![Code::Dispatched];
    for variant in cases.iter().flat_map(|case| &case.variants).cloned().map(Code::Variant) {
        if !codes.contains(&variant) {
            codes.push(variant);
        }
    }
    codes.extend(core.rivals().iter().copied().map(Code::Llvm));

    let mut rows = Vec::from_iter(cases.into_iter().map(|case| Row { case, figures: Vec::new() }));
    for code in codes {
        eprintln!("measuring {code} on {core}");
        let rival = match code {
            Code::Llvm(features) => Some(builder.build(Some(features))?),
            _ => None,
        };
        let mut rows = Vec::from_iter(rows.iter_mut().filter(|row| match &code {
            Code::Dispatched => true,
            Code::Variant(name) => row.case.variants.contains(name),
            Code::Llvm(_) => !row.case.is_huge(),
        }));
        let traces = record(rival.as_ref().unwrap_or(&ours), core, &code, &rows)?;
        let listing = Listing::of(&traces)?;
        for (row, trace) in rows.iter_mut().zip(&traces) {
            if prints_code {
                println!("==== {}, {code}, {core}", row.case.name);
                print_blocks(trace, &listing);
            }
            let elements = f64::from(row.case.elements);
            let cycles = core.model().map(|model| listing.cycles(trace, model, &builder.folder));
            let cycles = cycles.transpose()?.map(|cycles| cycles / elements);
            let instructions = trace.instructions() as f64 / elements;
            row.figures.push((code.clone(), Figures { instructions, cycles }));
        }
    }
    Ok(Table { core, rows })
}

fn record(guest: &Guest, core: Core, code: &Code, rows: &[&mut Row]) -> Result<Vec<Trace>> {
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let mut qemu = guest.command(core);
    qemu.args(rows.iter().map(|row| &row.case.name));
    if let Code::Variant(name) = code {
        qemu.env("SIMD_TARGET", name);
    }
    let traces = trace::record(&mut qemu)?;
    ensure!(traces.len() == rows.len(), "QEMU's log lacks the guest's markers");
    Ok(traces)
}

/// Each block once, in the order in which they first ran.
pub fn print_blocks(trace: &Trace, listing: &Listing) {
    let mut counts = HashMap::<&Block, u32>::new();
    trace.0.iter().for_each(|block| *counts.entry(block).or_default() += 1);
    for block in &trace.0 {
        if let Some(count) = counts.remove(block) {
            block.iter().for_each(|&word| println!("{count:>8}  {}", listing.text(word)));
        }
    }
}
