//! NEON's products for block sums.

use super::{Neon, R};

impl Neon {
    with_features! { "neon,dotprod"
        /// Adds to each lane the products of its signed bytes in `a` and those of one lane of `b`.
        #[doc(hidden)]
        pub fn dot_with_word<const WORD: u32>(total: R, a: R, b: R) -> R {
            match WORD {
                0 => instruction!("sdot {d:v}.4s, {a:v}.16b, {b:v}.4b[0]", d = total, a = a, b = b),
                1 => instruction!("sdot {d:v}.4s, {a:v}.16b, {b:v}.4b[1]", d = total, a = a, b = b),
                2 => instruction!("sdot {d:v}.4s, {a:v}.16b, {b:v}.4b[2]", d = total, a = a, b = b),
                _ => instruction!("sdot {d:v}.4s, {a:v}.16b, {b:v}.4b[3]", d = total, a = a, b = b),
            }
        }
    }

    with_features! { "neon,dotprod,i8mm"
        /// Adds to lane `2i + j` the products of the signed bytes in half `i` of `a` and half `j` of `b`.
        #[doc(hidden)]
        pub fn dot_halves(total: R, a: R, b: R) -> R {
            instruction!("smmla {d:v}.4s, {a:v}.16b, {b:v}.16b", d = total, a = a, b = b)
        }
    }
}
