//! A kernel, its sizes and its contenders.

use std::fmt;

use crate::arguments::Traffic;
use crate::contender::Contender;

/// How much work one call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// So many elements; or, for a kernel with a [`Shape::Sides`], the length of a side.
    Count(usize),
    /// As many elements as move 256 KiB.
    L2,
    /// As many elements as move 256 MiB.
    Memory,
}

impl Size {
    /// Where the cost of a call shows.
    pub const SHORT: [Self; 4] =
        [Self::Count(7), Self::Count(8), Self::Count(31), Self::Count(100)];
    /// The size of the headline figures.
    pub const L1: Self = Self::Count(2048);
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::L2 => f.write_str("L2"),
            Self::Memory => f.write_str("memory"),
        }
    }
}

/// Which sizes suit a kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It makes one light pass over its elements, and runs at every size.
    Streaming,
    /// It makes several passes, allocates or computes much, so memory's bandwidth is no yardstick.
    Cached,
    /// It works on matrices, or is a whole program.
    Sides(&'static [usize]),
}

/// Given the index of a contender and a number, calls it so often on each set of arguments.
pub type Workload = Box<dyn FnMut(usize, u32)>;

/// What one call on fresh arguments did.
pub struct Effect {
    pub values: Vec<f64>,
    pub traffic: Traffic,
}

/// One row of the tables.
pub struct Kernel {
    /// The name of the function in `simd-examples`.
    pub name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) contenders: Vec<Contender>,
    /// Takes a count and a number of sets.
    pub(crate) workload: fn(usize, u32) -> Workload,
    /// Takes a count and the index of a contender.
    pub(crate) effect: fn(usize, usize) -> Effect,
}

impl Kernel {
    /// The sizes to time it at. An unoptimised build gets through only the small ones.
    pub fn sizes(&self) -> Vec<Size> {
        let cached = Size::SHORT.into_iter().chain([Size::L1]);
        match self.shape {
            Shape::Sides(sides) if cfg!(debug_assertions) => vec![Size::Count(sides[0])],
            Shape::Sides(sides) => sides.iter().copied().map(Size::Count).collect(),
            _ if cfg!(debug_assertions) => vec![Size::Count(31), Size::L1],
            Shape::Cached => cached.chain([Size::L2]).collect(),
            Shape::Streaming => cached.chain([Size::L2, Size::Memory]).collect(),
        }
    }

    /// The count that a size stands for, and about how many bytes a call then moves.
    pub(crate) fn scale(&self, size: Size) -> (usize, Traffic) {
        const PROBE: usize = 4096;
        let bytes = match size {
            Size::Count(count) => return (count, Traffic::default()),
            Size::L2 => 256 << 10,
            Size::Memory => 256 << 20,
        };
        let Traffic { read, written } = (self.effect)(PROBE, 0).traffic;
        let probes = bytes / (read + written).min(bytes);
        (probes * PROBE, Traffic { read: read * probes, written: written * probes })
    }

    /// Panics unless every contender computes what ours does, apart from rounding.
    pub fn assert_agreement(&self) {
        let count = match self.shape {
            Shape::Sides(sides) => sides[0],
            Shape::Streaming | Shape::Cached => 599,
        };
        // The transformer's activations can round to the next of their 255 steps.
        let tolerance = if self.name == "transformer" { 0.05 } else { 1e-3 };
        let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * a.abs().max(1.0);
        let ours = (self.effect)(count, 0).values;
        for (index, contender) in self.contenders.iter().enumerate() {
            let theirs = (self.effect)(count, index).values;
            let agrees = ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_close);
            assert!(agrees, "{contender} computes another {}", self.name);
        }
    }
}

/// `kernel!(shape, name(argument = value, …), peer, …)`, where the values may use `$data` and `$n`.
///
/// Every contender is called through a pointer, from the same loop and on the same buffers.
macro_rules! kernel {
    ($data:ident, $n:ident, $shape:expr,
     $name:ident($($argument:ident = $value:expr),*) $(, $peer:ident)*) => {{
        use std::hint::black_box;
        use $crate::arguments::{Argument, Observe, Traffic};
        use $crate::builds::{multiversion, ours, plain};
        use $crate::contender::Contender as Who;
        use $crate::inputs::Inputs;
        use $crate::kernel::{Effect, Kernel};

        macro_rules! functions {
            () => {[ours::$name, plain::$name, multiversion::$name, $($crate::peers::$peer::$name),*]};
        }
        #[allow(unused_variables, reason = "some arguments need no random data")]
        Kernel {
            name: stringify!($name),
            shape: $shape,
            contenders: vec![Who::Ours, Who::Plain, Who::Multiversion, $(Who::Peer(stringify!($peer))),*],
            workload: |$n, sets| {
                let $data = &mut Inputs::seeded();
                let mut arguments: Vec<_> = (0..sets).map(|_| ($($value,)*)).collect();
                Box::new(move |contender: usize, passes| {
                    let function = black_box(functions!()[contender]);
                    for _ in 0..passes {
                        for ($($argument,)*) in &mut arguments {
                            black_box(function($($argument.pass()),*));
                        }
                    }
                })
            },
            effect: |$n, contender| {
                let $data = &mut Inputs::seeded();
                let ($(mut $argument,)*) = ($($value,)*);
                let result = functions!()[contender]($($argument.pass()),*);
                let mut values = Vec::new();
                Observe::observe(&result, &mut values);
                $(Argument::observe(&$argument, &mut values);)*
                let returned = Traffic { read: 0, written: result.allocated() };
                Effect { values, traffic: returned $(+ $argument.traffic())* }
            },
        }
    }};
}

pub(crate) use kernel;
