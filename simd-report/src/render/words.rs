//! The phrases that the text and the page share.

use simd_compiler::target::Target;

use super::table::Table;
use crate::model::{Advice, HotLoop, Loop, Variant, Verdict};

pub fn loop_table(loops: &[&Loop]) -> Table {
    Table::new(
        ["function", "place", "target", "ours", "LLVM", "gain"],
        loops.iter().map(|it| it.row()),
    )
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl std::fmt::Display for Advice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Add => "add",
            Self::Keep => "keep",
            Self::Measure => "measure",
            Self::Remove => "remove",
            Self::Blocked => "blocked",
            Self::Skip => "skip",
            Self::Cold => "cold",
            Self::NotVectorWork => "not vector work",
        })
    }
}

impl Loop {
    /// The variants of the architecture being built, each with LLVM's verdict.
    pub fn comparisons(&self) -> impl Iterator<Item = (&Variant, &Verdict)> {
        self.variants.iter().filter_map(|variant| Some((variant, variant.llvm.as_ref()?)))
    }

    /// The best variant that the modelled CPU runs, or else the best of all.
    pub fn best(&self) -> Option<&Variant> {
        let variants = self.comparisons().map(|(variant, _)| variant);
        let is_wider = |variant: &Variant| {
            Target::ALL.iter().any(|it| it.name() == variant.target && it.narrower().is_some())
        };
        variants.min_by_key(|it| {
            (it.runs_on_cpu == Some(false), it.runs_on_cpu.is_some() != is_wider(it))
        })
    }

    /// LLVM's side: its fastest code with any of the targets' features, where that is modelled.
    pub fn rival(&self) -> &Verdict {
        let runnable = self.comparisons().filter(|(it, _)| it.runs_on_cpu != Some(false));
        let modelled = runnable.filter_map(|(_, it)| Some((it, cycles(it.hot_loop.as_ref())?)));
        let fastest = modelled.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(verdict, _)| verdict);
        fastest.or_else(|| self.best()?.llvm.as_ref()).unwrap_or(&self.llvm)
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.extent.line)
    }

    pub fn headline(&self) -> &'static str {
        match (self.annotated, self.best()) {
            _ if self.refusal.is_some() => "would be refused",
            _ if self.kernels == 0 => "only counts, and needs no vector code",
            (_, None) => "has no variant for this architecture",
            (_, Some(best)) if best.never_pays => "has a kernel that never pays",
            (true, _) => "is vectorised",
            (false, _) => "would be vectorised",
        }
    }

    /// What holds for all variants, each with a word to stand before it.
    pub fn footnotes(&self) -> Vec<(&'static str, String)> {
        let others = self.variants.iter().filter(|variant| variant.llvm.is_none());
        let others: Vec<&str> = others.map(|variant| variant.target.as_str()).collect();
        let kernels = format!(
            "this is the first of {} kernels, one for each choice of types or of conditions",
            self.kernels
        );
        let nest = self.fallback_of.unwrap_or_default();
        let fallback =
            format!("this code runs only where that for the nest at line {nest} does not");
        let notes = [
            (self.fallback_of.is_some(), "note", fallback),
            (!self.guards.is_empty(), "guards", self.guards.join(", ")),
            (self.kernels > 1, "note", kernels),
            (
                self.annotated && !others.is_empty(),
                "note",
                format!("`--target` shows the variants for {}", others.join(", ")),
            ),
        ];
        notes
            .into_iter()
            .filter_map(|(applies, name, text)| applies.then_some((name, text)))
            .collect()
    }

    /// Its line of the summary table.
    fn row(&self) -> [String; 6] {
        let ours = match self.best() {
            Some(variant) => with_cycles(variant.shape(), variant.hot_loop.as_ref()),
            None if self.refusal.is_some() => "refused".to_owned(),
            None => "scalar".to_owned(),
        };
        let rival = self.rival();
        let llvm = with_cycles(rival.shape(), rival.hot_loop.as_ref());
        let target = self.best().map_or(&rival.target, |best| &best.target);
        [self.function.clone(), self.place(), target.clone(), ours, llvm, self.gain()]
    }

    fn gain(&self) -> String {
        match (self.best(), self.fallback_of) {
            (Some(_), Some(line)) => format!("see line {line}"),
            (Some(best), None) if best.never_pays => "never pays".to_owned(),
            (Some(Variant { gain: Some(gain), .. }), None) => format!("{gain:.1}×"),
            _ => "-".to_owned(),
        }
    }
}

impl Variant {
    fn shape(&self) -> String {
        match self.lanes.zip(self.unroll) {
            Some((lanes, unroll)) => format!("{lanes} × {unroll}"),
            None => "tiles".to_owned(),
        }
    }

    fn threshold(&self) -> String {
        let least = self.pays_from.iter().filter_map(|step| step.count).min();
        match (least, self.pays_from.len()) {
            _ if self.never_pays => "never pays, so your own loop runs".to_owned(),
            _ if self.count.is_some() => format!("its count is {}", self.count.unwrap_or_default()),
            (Some(count @ 2..), 1) => format!("runs from {count} iterations"),
            (Some(count), 2..) => format!("runs from {count} iterations at best, by inner count"),
            _ => String::new(),
        }
    }

    pub fn description(&self) -> String {
        let lanes = self.lanes.map(|lanes| format!("{lanes} lanes"));
        let unroll =
            self.unroll.filter(|&unroll| unroll > 1).map(|unroll| format!("unrolled {unroll}×"));
        let step = self.lanes.zip(self.unroll).map(|(lanes, unroll)| lanes.times(unroll));
        let is_exact = step
            .zip(self.count)
            .is_some_and(|(step, count)| !step.scalable && count % u64::from(step.count) == 0);
        let tail = self.tail.as_ref().filter(|_| !is_exact).map(|tail| format!("{tail} tail"));
        let borrowed = self.lanes.is_none() || self.instructions != self.target;
        let kind = if self.lanes.is_some() { "code" } else { "tiles" };
        let code = borrowed.then(|| format!("{} {kind}", self.instructions));
        let shape: Vec<String> = [code, lanes, unroll, tail].into_iter().flatten().collect();
        let groups = [
            shape.join(", "),
            self.reductions.join(", "),
            self.idioms.join(", "),
            self.threshold(),
        ];
        let groups: Vec<String> = groups.into_iter().filter(|group| !group.is_empty()).collect();
        with_cycles(groups.join("; "), self.hot_loop.as_ref())
    }
}

impl Verdict {
    fn shape(&self) -> String {
        match (self.width.zip(self.interleave), self.vectorized) {
            (Some((width, interleave)), _) => format!("{width} × {interleave}"),
            (None, Some(true)) => "vector".to_owned(),
            (None, Some(false)) => "scalar".to_owned(),
            (None, None) => "unknown".to_owned(),
        }
    }

    pub fn description(&self) -> String {
        let reason = self.reason.as_deref().unwrap_or_default();
        let text = match (self.width.zip(self.interleave), self.vectorized) {
            (Some((width, count)), _) => {
                let calls = if self.calls { ", but with a call for each lane" } else { "" };
                format!("vectorised, {width} lanes, interleaved {count}×{calls}")
            }
            (None, Some(true)) => format!("vectorised: {reason}"),
            (None, Some(false)) => format!("not vectorised: {reason}"),
            (None, None) => format!("unknown: {reason}"),
        };
        with_cycles(text, self.hot_loop.as_ref())
    }
}

pub fn cycles(hot_loop: Option<&HotLoop>) -> Option<f64> {
    hot_loop?.cycles_per_element
}

fn with_cycles(text: String, hot_loop: Option<&HotLoop>) -> String {
    match cycles(hot_loop) {
        Some(cycles) => format!("{text} ({cycles:.3} c/e)"),
        None => text,
    }
}

/// Explains the summary table.
pub fn legend(cpu: Option<&str>) -> String {
    let shapes =
        "Shapes are lanes × vectors per step. LLVM had the target's features throughout the crate.";
    match cpu {
        Some(cpu) => {
            format!(
                "{shapes}\nc/e is cycles per element, modelled by llvm-mca for {cpu}. LLVM's is its best with any target."
            )
        }
        None => shapes.to_owned(),
    }
}
