//! What the report says. Serialised, it is the JSON format.

use serde::{Deserialize, Serialize};

#[derive(Serialize)]
pub struct Report {
    pub version: u32,
    /// The CPU that cycles are modelled on.
    pub cpu: Option<String>,
    /// Those that gain most come first.
    pub functions: Vec<Function>,
    pub loops: Vec<Loop>,
}

impl Report {
    /// It grows when a field is removed or changes its meaning.
    pub const VERSION: u32 = 1;
}

/// A function that has loops.
#[derive(Deserialize, Serialize)]
pub struct Function {
    pub package: String,
    pub function: String,
    pub file: String,
    /// From after its attributes.
    #[serde(flatten)]
    pub extent: Extent,
    pub annotated: bool,
    pub verdict: Advice,
    pub reason: String,
    /// The modelled speed-up of the loops that the macro takes.
    pub gain: Option<f64>,
    /// What to add, if it has none and would take one.
    pub attribute: Option<String>,
    /// The lines of the loops that need `#[scalar]` beside that.
    pub scalar_lines: Vec<usize>,
    /// Whether rustc has compiled it with the attribute.
    pub confirmed: bool,
}

/// What to do about a function, the most urgent first.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    Add,
    Keep,
    Measure,
    Remove,
    /// It looks like vector work, and the macro takes none of its loops.
    Blocked,
    /// Its kernels would never pay.
    Skip,
    Cold,
    NotVectorWork,
}

impl Function {
    pub fn holds(&self, entry: &Loop) -> bool {
        let (own, other) = (self.extent, entry.extent);
        (&self.file, &self.function) == (&entry.file, &entry.function)
            && ((own.line, own.column)..(own.end_line, own.end_column))
                .contains(&(other.line, other.column))
    }
}

/// One loop in the source.
#[derive(Deserialize, Serialize)]
pub struct Loop {
    pub package: String,
    /// With its type or trait, if it is a method.
    pub function: String,
    /// Relative to the workspace.
    pub file: String,
    #[serde(flatten)]
    pub extent: Extent,
    /// The whole lines that the loop is on.
    pub source: String,
    /// Whether the function has the attribute. If not, the rest says what the attribute would do.
    pub annotated: bool,
    /// The line of a loop around it whose vector code covers the whole nest, and is tried first.
    pub fallback_of: Option<usize>,
    pub refusal: Option<Refusal>,
    /// The refusal, and what else would stop the loop once that is mended.
    pub blockers: Vec<Refusal>,
    /// One for each choice of types and of invariant conditions. The rest describes the first.
    pub kernels: usize,
    /// What is checked at run time before vector code starts.
    pub guards: Vec<String>,
    /// Those of the architecture being built come first, the best of them at the front.
    pub variants: Vec<Variant>,
    /// With the features of the best variant.
    pub llvm: Verdict,
}

/// A stretch of a file. Lines and columns count from 1, columns in characters, and the end is excluded.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Extent {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

/// Why the macro does not take a loop.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Refusal {
    pub reason: String,
    /// What to write instead.
    pub help: Option<String>,
    /// The tokens at fault, if they are in the loop.
    pub at: Option<Extent>,
}

impl Refusal {
    pub fn new(message: &str, at: Option<Extent>) -> Self {
        let (reason, help) = message.split_once("\nhelp: ").unzip();
        Self { reason: reason.unwrap_or(message).to_owned(), help: help.map(str::to_owned), at }
    }
}

/// The macro's code for one target.
#[derive(Default, Deserialize, Serialize)]
pub struct Variant {
    pub target: String,
    /// The target whose instructions this loop uses in the function's variant for `target`.
    pub instructions: String,
    /// Whether the modelled CPU has the target, if one is modelled.
    pub runs_on_cpu: Option<bool>,
    /// Absent for a matrix product.
    pub lanes: Option<Width>,
    pub unroll: Option<u32>,
    pub tail: Option<String>,
    pub reductions: Vec<String>,
    /// Whether it reorders a float sum or product, which LLVM may not.
    pub reorders: bool,
    pub idioms: Vec<String>,
    pub warnings: Vec<String>,
    /// By rising inner counts. Empty for a matrix product.
    #[serde(default)]
    pub pays_from: Vec<BreakEven>,
    /// Whether the user's loop is faster at every count, so that it runs unless the target is forced.
    #[serde(default)]
    pub never_pays: bool,
    /// The loop's count, if the source shows it. `lanes` and `unroll` are those that run at it.
    pub count: Option<u64>,
    /// The modelled speed-up over the user's loop.
    pub gain: Option<f64>,
    pub hot_loop: Option<HotLoop>,
    /// With this target's features. Absent for another architecture's target.
    pub llvm: Option<Verdict>,
}

/// The least count at which a kernel runs, if any, from some count of its inner loops on.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct BreakEven {
    pub inner_count: u64,
    pub count: Option<u64>,
}

/// A number of elements.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Width {
    pub count: u32,
    /// Whether `count` is for each 128 bits of the vector length.
    pub scalable: bool,
}

/// What LLVM does with the scalar source.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Verdict {
    /// Whose features LLVM had.
    pub target: String,
    /// Absent where the remarks do not settle it.
    pub vectorized: Option<bool>,
    pub width: Option<Width>,
    pub interleave: Option<u32>,
    /// Whether the hot loop calls a function. LLVM counts a loop that calls `expf` for each lane as vectorised.
    pub calls: bool,
    /// Why it is not vectorised, why that is unknown, or what the instructions show.
    pub reason: Option<String>,
    /// Whether the instructions settled it, and not the remarks. There is then no width.
    pub from_assembly: bool,
    /// LLVM's own words.
    pub remarks: Vec<String>,
    pub hot_loop: Option<HotLoop>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct HotLoop {
    /// The iterations of the source loop that one pass covers.
    pub elements: Option<Width>,
    pub cycles_per_element: Option<f64>,
    /// Only with `--asm`.
    pub instructions: Vec<String>,
}

impl Width {
    pub const ONE: Self = Self { count: 1, scalable: false };

    pub fn times(self, factor: u32) -> Self {
        Self { count: self.count * factor, ..self }
    }
}

impl std::fmt::Display for Width {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.count, if self.scalable { "×vscale" } else { "" })
    }
}
