//! Loops of many shapes, each for several types.
//!
//! Each gets an output and two inputs, cut to `n` elements unless it indexes them itself.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy, reason = "the spelling is the point")]
#![allow(clippy::unnecessary_cast, reason = "it is needed for other types")]

use std::hint::black_box;

use super::vectorize;
use crate::case::Case;

macro_rules! shapes {
    (
        $cases:ident, [$($ty:ident)*], $signature:tt, $shapes:tt
    ) => {
        $(shapes!(@type $cases, $ty, $signature, $shapes);)*
    };
    (
        @type $cases:ident, $ty:ident, ($alias:ident, $out:ident, $a:ident, $b:ident, $n:ident, $m:ident),
        { $($kind:ident $name:ident $(-> $result:ty)? { $($body:tt)* })* }
    ) => {$({
        type $alias = $ty;

        #[vectorize(types($alias = [$ty]))]
        #[allow(unused_variables)]
        fn $name($out: &mut [$alias], $a: &[$alias], $b: &[$alias], $n: usize, $m: usize) $(-> $result)? {
            $($body)*
        }

        $cases.push(Case {
            name: concat!(stringify!($name), "_", stringify!($ty)),
            is_nest: shapes!(@is_nest $kind),
            run: |all, size| {
                let (all, end) = (&mut all.$ty, shapes!(@end $kind, size.count));
                let (out, a, b) = (&mut all.out[end], &all.a[end], &all.b[end]);
                _ = black_box(&$name(out, a, b, size.count, size.inner));
            },
        });
    })*};
    (@is_nest nest) => { true };
    (@is_nest $other:ident) => { false };
    (@end cut, $count:expr) => { ..$count };
    (@end $other:ident, $count:expr) => { .. };
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    shapes!(cases, [u8 i16 i32 i64 f32 f64], (T, out, a, b, n, m), {
        cut add {
            for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                *out = a + b;
            }
        }
        whole multiply_add {
            for i in 0..n {
                out[i] += a[i] * b[i];
            }
        }
        cut dot -> T {
            a.iter().zip(b).map(|(&a, &b)| a * b).sum()
        }
        cut count_above -> usize {
            a.iter().filter(|&&a| a > b[0]).count()
        }
        cut find -> Option<usize> {
            a.iter().position(|&a| a == 0 as T)
        }
        cut argmax -> usize {
            let (mut best, mut at) = (0 as T, 0);
            for (i, &a) in a.iter().enumerate() {
                if a > best {
                    best = a;
                    at = i;
                }
            }
            at
        }
        whole store_if {
            for i in 0..n {
                if a[i] > b[i] {
                    out[i] = a[i];
                }
            }
        }
        whole reverse {
            for i in 0..n {
                out[i] = a[n - 1 - i];
            }
        }
        whole stencil {
            for i in 0..n {
                out[i] = a[i] + a[i + 1] + a[i + 2];
            }
        }
        whole divide {
            for i in 0..n {
                out[i] = a[i] / b[i];
            }
        }
        whole load_pairs {
            for i in 0..n {
                out[i] = a[2 * i] + a[2 * i + 1];
            }
        }
        whole store_triples {
            for i in 0..n {
                out[3 * i] = a[i];
                out[3 * i + 1] = b[i];
                out[3 * i + 2] = a[i] + b[i];
            }
        }
        whole load_sevenths {
            for i in 0..n {
                out[i] = a[7 * i] + b[i];
            }
        }
        whole store_sevenths {
            for i in 0..n {
                out[7 * i] = a[i] * b[i];
            }
        }
        nest row_sums {
            for row in 0..n {
                let mut total = 0 as T;
                for column in 0..m {
                    total += a[row * m + column];
                }
                out[row] = total;
            }
        }
        nest add_to_rows {
            for row in 0..n {
                for column in 0..m {
                    out[row * m + column] += b[column];
                }
            }
        }
        nest filter {
            for i in 0..n {
                let mut total = 0 as T;
                for tap in 0..m {
                    total += a[i + tap] * b[tap];
                }
                out[i] = total;
            }
        }
    });
    shapes!(cases, [u8 i32 i64], (T, out, a, b, n, m), {
        cut maximum -> Option<T> {
            a.iter().copied().max()
        }
        cut widening_sum -> i64 {
            a.iter().map(|&a| a as i64).sum()
        }
        whole look_up {
            for i in 0..n {
                out[i] = b[a[i] as usize];
            }
        }
        cut hash {
            for (out, &a) in out.iter_mut().zip(a) {
                let mixed = (a ^ (a >> 3)).wrapping_mul(109);
                *out = mixed ^ (mixed >> 5);
            }
        }
        nest echo {
            for i in m..n + m {
                out[i] = out[i - m] + a[i];
            }
        }
    });
    shapes!(cases, [f32 f64], (T, out, a, b, n, m), {
        cut exponential {
            for (out, &a) in out.iter_mut().zip(a) {
                *out = a.exp();
            }
        }
        cut minimum -> T {
            a.iter().fold(9.0, |least: T, &a| least.min(a))
        }
        cut hypotenuse {
            for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                *out = (a * a + b * b).sqrt();
            }
        }
    });
    cases
}
