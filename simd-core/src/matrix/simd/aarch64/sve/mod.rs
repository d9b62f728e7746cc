//! SVE's kernels, for any vector length, and those of FP8, which extends it.

macro_rules! fill {
    ($from:literal; $($sum:literal)*) => { concat!($("mov z", $sum, ".d, ", $from, "\n"),*) };
}

/// Sets FPMR from x14. No caller expects it to be preserved.
macro_rules! set_fp8_mode {
    () => {
        ".arch_extension sve2\n.arch_extension fp8fma\nmsr S3_3_C4_C4_2, x14\n"
    };
}

mod dots;
mod tile;

pub(super) use dots::{ByteDots, Fp8Dots};
pub(super) use tile::{byte_tile, float_tile, floats_pay, fp8_tile};

use crate::matrix::element::Element;

/// The value of FPMR for an instruction whose first source is from `b`, and whose second from `a`.
const fn fp8_mode<A: Element, B: Element>() -> u64 {
    is!(B => E4M3) as u64 | (is!(A => E4M3) as u64) << 3
}
