//! What the report says. Serialised, it is the JSON format.

use serde::{Deserialize, Serialize};

#[derive(Serialize)]
pub struct Report {
    pub version: u32,
    /// The CPU that cycles are modelled on.
    pub cpu: Option<String>,
    pub loops: Vec<Loop>,
}

impl Report {
    /// It grows when a field is removed or changes its meaning.
    pub const VERSION: u32 = 1;
}

/// One loop in the source.
#[derive(Deserialize, Serialize)]
pub struct Loop {
    pub package: String,
    /// With its type or trait, if it is a method.
    pub function: String,
    /// Relative to the workspace.
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The whole lines that the loop is on.
    pub source: String,
    /// Whether the function has the attribute. If not, the rest says what the attribute would do.
    pub annotated: bool,
    /// Why the macro does not take the loop.
    pub refusal: Option<String>,
    /// What is checked at run time before vector code starts.
    pub guards: Vec<String>,
    /// Those of the architecture being built come first, the best of them at the front.
    pub variants: Vec<Variant>,
    /// With the features of the best variant.
    pub llvm: Verdict,
}

/// The macro's code for one target.
#[derive(Default, Deserialize, Serialize)]
pub struct Variant {
    pub target: String,
    /// Absent for a matrix product.
    pub lanes: Option<Width>,
    pub unroll: Option<u32>,
    pub tail: Option<String>,
    pub reductions: Vec<String>,
    pub idioms: Vec<String>,
    pub warnings: Vec<String>,
    pub hot_loop: Option<HotLoop>,
    /// With this target's features. Absent for another architecture's target.
    pub llvm: Option<Verdict>,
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
    /// Why it is not vectorised, or why that is unknown.
    pub reason: Option<String>,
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
