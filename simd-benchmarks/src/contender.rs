//! Who takes part.

use std::fmt;

/// One way to do a kernel's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contender {
    /// The source under `#[vectorize]`.
    Ours,
    /// The same on a CPU with AVX-512, as if it had only AVX2.
    Narrower,
    /// The source with no attribute.
    Plain,
    /// The source under `#[multiversion]`.
    Multiversion,
    /// Hand-written code in the crate of this name, or over it.
    Peer(&'static str),
    /// No kernel: a copy or a read of as many bytes as the kernel moves.
    Bandwidth,
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ours => "vectorize",
            Self::Narrower => "our AVX2",
            Self::Plain => "plain Rust",
            Self::Multiversion => "multiversion",
            Self::Peer(name) => name,
            Self::Bandwidth => "bandwidth",
        })
    }
}
