//! Single loops over neighbouring elements.

use super::vectorize;
use crate::case::Case;
use crate::shapes::shapes;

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
    shapes!(cases, [u8 i16 i32 f32], (T, out, a, b, n, m), {
        cut clamp_in_place {
            for out in out {
                *out = (*out).clamp(3 as T, 90 as T);
            }
        }
        cut copy {
            for i in 0..out.len() {
                out[i] = a[i];
            }
        }
        cut fill {
            for out in out {
                *out = 7 as T;
            }
        }
        cut all_positive -> bool {
            a.iter().all(|&a| a > 0 as T)
        }
        cut differences {
            for (out, pair) in out.iter_mut().zip(a.windows(2)) {
                *out = pair[1] - pair[0];
            }
        }
        cut ramp {
            for (i, out) in out.iter_mut().enumerate() {
                *out = i as T;
            }
        }
        cut through_floats {
            for (out, &a) in out.iter_mut().zip(a) {
                *out = (a as f32 * 0.7 + 0.5) as T;
            }
        }
        cut collect -> Vec<T> {
            a.iter().map(|&a| a + a).collect()
        }
        cut two_passes {
            let mut most = 1 as T;
            for &a in a {
                most = most.max(a);
            }
            for (out, &a) in out.iter_mut().zip(a) {
                *out = most - a;
            }
        }
        whole counted_while {
            let mut i = 0;
            while i < n {
                out[i] = a[i] + b[i + 3];
                i += 1;
            }
        }
        whole shift_down {
            for i in 0..n {
                out[i] = out[i + 1];
            }
        }
        whole last_match -> usize {
            let mut last = 0;
            for i in 0..n {
                if a[i] == b[i] {
                    last = i;
                }
            }
            last
        }
    });
    shapes!(cases, [u8 i16 i32 u32 i64], (T, out, a, b, n, m), {
        cut average {
            for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                *out = ((a as i64 + b as i64 + 1) >> 1) as T;
            }
        }
        cut saturate {
            for (out, &a) in out.iter_mut().zip(a) {
                *out = a.saturating_add(b[0]);
            }
        }
        cut bit_count -> u32 {
            a.iter().zip(b).map(|(&a, &b)| (a ^ b).count_ones()).sum()
        }
        cut by_seven {
            for (out, &a) in out.iter_mut().zip(a) {
                *out = a / 7 + a % 10;
            }
        }
        cut backwards_in_place {
            for (out, &a) in out.iter_mut().zip(a).rev() {
                *out = (*out ^ a) >> 1;
            }
        }
        cut count_steps -> usize {
            a.windows(2).filter(|pair| pair[0] < pair[1]).count()
        }
    });
    cases
}
