//! Loops within loops, and loops that depend on an earlier iteration.

use super::vectorize;
use crate::case::Case;
use crate::shapes::shapes;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    shapes!(cases, [u8 i16 i32 i64 f32 f64], (T, out, a, b, n, m), {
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
        nest echo {
            for i in m..n + m {
                out[i] = out[i - m] + a[i];
            }
        }
    });
    shapes!(cases, [u8 i16 i32 f32], (T, out, a, b, n, m), {
        nest column_sums {
            for column in 0..m {
                let mut total = 0 as T;
                for row in 0..n {
                    total += a[row * m + column];
                }
                out[column] = total;
            }
        }
        nest transpose {
            for row in 0..n {
                for column in 0..m {
                    out[column * n + row] = a[row * m + column];
                }
            }
        }
        nest outer_product {
            for (row, &a) in out[..n * m].chunks_exact_mut(m).zip(a) {
                for (out, &b) in row.iter_mut().zip(b) {
                    *out = a * b;
                }
            }
        }
        nest row_dots {
            for (out, row) in out[..n].iter_mut().zip(a.chunks_exact(m)) {
                *out = row.iter().zip(b).map(|(&a, &b)| a * b).sum();
            }
        }
        nest row_maxima {
            for (out, row) in out[..n].iter_mut().zip(a.chunks_exact(m)) {
                *out = row.iter().fold(0 as T, |most: T, &a| most.max(a));
            }
        }
        nest block_total -> T {
            let mut total = 0 as T;
            for row in 0..n {
                for column in 0..m {
                    total += a[row * 65 + column] * b[row * 65 + column];
                }
            }
            total
        }
        nest add_blocks {
            for row in 0..n {
                for column in 0..m {
                    out[row * 65 + column] = a[row * 65 + column] + b[row * m + column];
                }
            }
        }
        nest resample {
            for i in 0..n {
                let (from, weights) = (i * 3 / 2, &b[i % 4 * m..][..m]);
                out[i] = a[from..from + m].iter().zip(weights).map(|(&a, &b)| a * b).sum();
            }
        }
        nest predict {
            for i in m..n + m {
                let past = &out[i - m..i];
                let guess: T = past.iter().zip(b).map(|(&a, &b)| a * b).sum();
                out[i] = guess.min(a[i]);
            }
        }
        nest overlap_add {
            for i in 0..n {
                for tap in 0..m {
                    out[i + tap] += a[i] * b[tap];
                }
            }
        }
        nest accumulate_rows {
            for row in a[..n * m].chunks_exact(m) {
                for (out, &a) in out.iter_mut().zip(row) {
                    *out += a;
                }
            }
        }
        nest triangle {
            for row in 0..n {
                for column in 0..row % (m + 1) {
                    out[row * m + column] = a[column] + b[row];
                }
            }
        }
        nest nearest_row -> usize {
            let (mut least, mut at) = (f32::MAX, 0);
            for (index, row) in a[..n * m].chunks_exact(m).enumerate() {
                let distance: f32 = row.iter().zip(b).map(|(&a, &b)| (a as f32 - b as f32).abs()).sum();
                if distance < least {
                    (least, at) = (distance, index);
                }
            }
            at
        }
        nest matching_rows -> usize {
            let mut found = 0;
            for row in a[..n * m].chunks_exact(m) {
                found += usize::from(row.iter().zip(b).all(|(a, b)| a == b));
            }
            found
        }
    });
    shapes!(cases, [u8 i16 f32], (T, out, a, b, n, m), {
        whole six_taps {
            for i in 0..n {
                let (from, weights) = (i * 3 / 2, &b[i % 4 * 6..][..6]);
                let mut total = 0 as T;
                for tap in 0..6 {
                    total += a[from + tap] * weights[tap];
                }
                out[i] = total;
            }
        }
    });
    cases
}
