//! Single loops over records, or with a stride.

use super::vectorize;
use crate::case::Case;
use crate::shapes::shapes;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    shapes!(cases, [u8 i16 i32 i64 f32 f64], (T, out, a, b, n, m), {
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
    });
    shapes!(cases, [u8 i16 f32 f64], (T, out, a, b, n, m), {
        whole swap_fields {
            for pixel in out[..3 * n].chunks_exact_mut(3) {
                (pixel[0], pixel[2]) = (pixel[2], pixel[0]);
            }
        }
        whole drop_fourth {
            for (to, from) in out[..3 * n].chunks_exact_mut(3).zip(a.chunks_exact(4)) {
                to[0] = from[0];
                to[1] = from[1];
                to[2] = from[2];
            }
        }
        whole set_fourth {
            for pixel in out[..4 * n].chunks_exact_mut(4) {
                pixel[3] = 9 as T;
            }
        }
        whole interleave {
            for i in 0..n {
                out[2 * i] = a[i];
                out[2 * i + 1] = b[i];
            }
        }
        whole butterflies {
            for pair in out[..2 * n].chunks_exact_mut(2) {
                (pair[0], pair[1]) = (pair[0].max(pair[1]), pair[0].min(pair[1]));
            }
        }
        whole sum_fives {
            for (out, five) in out[..n].iter_mut().zip(a.chunks_exact(5)) {
                *out = five.iter().sum();
            }
        }
        whole dot_eights {
            for (out, eight) in out[..n].iter_mut().zip(a.chunks_exact(8)) {
                let mut total = 0 as T;
                for i in 0..8 {
                    total += eight[i] * b[i];
                }
                *out = total;
            }
        }
        whole transform_points {
            for (to, from) in out[..3 * n].chunks_exact_mut(3).zip(a.chunks_exact(3)) {
                for row in 0..3 {
                    to[row] = b[row] * from[0] + b[row + 3] * from[1] + b[row + 6] * from[2];
                }
            }
        }
        whole look_up_triples {
            for (to, &index) in out[..3 * n].chunks_exact_mut(3).zip(a) {
                let at = 3 * index as usize;
                to[0] = b[at];
                to[1] = b[at + 1];
                to[2] = b[at + 2];
            }
        }
        nest load_column {
            for i in 0..n {
                out[i] = a[i * m];
            }
        }
        nest scale_column {
            for i in 0..n {
                out[i * m] = a[i] * b[0];
            }
        }
    });
    cases
}
