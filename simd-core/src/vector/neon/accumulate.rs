//! The widening sums of NEON and of its extensions.

use super::{Neon, R};
use crate::vector::isa::element::*;
use crate::vector::isa::{Accumulate, Arithmetic, Registers, composed};
use crate::vector::{Bf16, Dotprod, I8mm};

/// Adds to `total` what `$dot` adds to the 32-bit lanes of `$sums`.
macro_rules! through_32_bits {
    ($total:ident, |$sums:ident| $dot:expr) => {
        if const { A::BITS == 32 } {
            let $sums = $total;
            $dot
        } else {
            let $sums = Neon::words(0);
            Neon::add_lanes::<i32, A>($total, $dot)
        }
    };
}

impl Accumulate for Neon {
    type Isa = Self;
}

impl Accumulate for Dotprod {
    type Isa = Neon;

    with_features! { "neon,dotprod"
        fn add_lanes<T: Element, A: Element>(total: R, a: R) -> R {
            if const { T::BITS == 8 && A::BITS >= 32 } {
                Self::add_products::<T, T, A>(total, a, Neon::constant::<T>(1))
            } else {
                Neon::add_lanes::<T, A>(total, a)
            }
        }

        fn add_products<T: Element, U: Element, A: Element>(total: R, a: R, b: R) -> R {
            if const { T::BITS != 8 || A::BITS < 32 } {
                return composed::add_products::<Neon, T, U, A>(total, a, b);
            }
            through_32_bits!(total, |sums| dot::<T, U>(sums, a, b))
        }
    }
}

impl Accumulate for I8mm {
    type Isa = Neon;

    with_features! { "neon,dotprod,i8mm"
        fn add_lanes<T: Element, A: Element>(total: R, a: R) -> R {
            Dotprod::add_lanes::<T, A>(total, a)
        }

        fn add_products<T: Element, U: Element, A: Element>(total: R, a: R, b: R) -> R {
            if const { T::BITS != 8 || A::BITS < 32 || T::KIND == U::KIND } {
                return Dotprod::add_products::<T, U, A>(total, a, b);
            }
            let (a, b) = if U::SIGNED { (a, b) } else { (b, a) };
            through_32_bits!(total, |sums| {
                instruction!("usdot {d:v}.4s, {a:v}.16b, {b:v}.16b", d = sums, a = a, b = b)
            })
        }
    }
}

impl Accumulate for Bf16 {
    type Isa = Neon;

    with_features! { "neon,bf16"
        fn add_bf16_products<const ODD: bool>(total: R, a: R, b: R) -> R {
            if ODD {
                instruction!(float "bfmlalt {d:v}.4s, {a:v}.8h, {b:v}.8h", d = total, a = a, b = b)
            } else {
                instruction!(float "bfmlalb {d:v}.4s, {a:v}.8h, {b:v}.8h", d = total, a = a, b = b)
            }
        }
    }
}

with_features! { "neon,dotprod"
    /// Adds four neighbouring products of bytes to each 32-bit lane.
    fn dot<T: Element, U: Element>(sums: R, a: R, b: R) -> R {
        if const { T::SIGNED && U::SIGNED } {
            instruction!("sdot {d:v}.4s, {a:v}.16b, {b:v}.16b", d = sums, a = a, b = b)
        } else if const { !T::SIGNED && !U::SIGNED } {
            instruction!("udot {d:v}.4s, {a:v}.16b, {b:v}.16b", d = sums, a = a, b = b)
        } else {
            // For an unsigned `a`, `a * b` is `(a - 128) * b - (-128 * b)`.
            let (a, b) = if U::SIGNED { (a, b) } else { (b, a) };
            let top_bit = Neon::constant::<u8>(0x80);
            let correction = dot::<i8, i8>(Neon::words(0), top_bit, b);
            Neon::sub::<i32>(dot::<i8, i8>(sums, Neon::xor(a, top_bit), b), correction)
        }
    }
}
