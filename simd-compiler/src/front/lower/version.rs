//! How a loop is to be read for one of its kernels, and what that kernel takes for granted.

use crate::front::draft::Input;
use crate::ir::Value;

#[derive(Clone)]
pub struct Version {
    pub axes: Axes,
    /// Whether the user's loop can run an iteration itself and then try the kernel again.
    pub may_retry: bool,
    /// Invariant conditions that are taken to have these truths.
    pub truths: Vec<(Value, bool)>,
    /// Variables and steps that are taken to be `unit`.
    pub units: Vec<Input>,
    /// It is 1, unless they are lags or channels.
    pub unit: i128,
    /// What else is taken to be `unit`.
    pub guessing: Guessing,
    /// Whether a `while` loop within leaves the iteration to the user's loop after many rounds.
    pub cuts_loops_short: bool,
    /// Whether Rust code measures the structs of other crates.
    pub measures_layouts: bool,
}

impl Default for Version {
    fn default() -> Self {
        Self {
            axes: Axes::Outermost,
            may_retry: false,
            truths: Vec::new(),
            units: Vec::new(),
            unit: 1,
            guessing: Guessing::Nothing,
            cuts_loops_short: false,
            measures_layouts: false,
        }
    }
}

/// Which loops become axes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axes {
    /// Those within it unroll, or stay in the body.
    Outermost,
    /// Those within it too, where they can.
    Inner,
    /// All of them, with none across the lanes, as in a matrix product.
    All,
}

/// Which unknown numbers are taken to be [`Version::unit`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guessing {
    Nothing,
    /// The function's const parameter. Only the kernel that fits an instance is left in it.
    Parameter,
    /// That, the sizes of chunks and the counts of inner loops.
    Counts,
}
