//! Nests that are matrix products. `tests/matrix` covers the kernels, and these the way to them.
#![allow(clippy::needless_range_loop, reason = "as users write them")]

use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};
use simd_harness::differential;

/// Any size up to `most` in short cases, and one that needs several tiles in long ones.
fn size(n: usize, most: usize) -> usize {
    if n < 60 { n * (most - 4) % (most + 1) } else { most - n % 2 }
}

fn rows(n: usize) -> usize {
    size(n, 10)
}

fn columns(n: usize) -> usize {
    size(n, 18)
}

fn depth(n: usize) -> usize {
    size(n, 12)
}

fn shape(n: usize) -> [usize; 3] {
    [rows(n), columns(n), depth(n)]
}

fn work(n: usize) -> usize {
    rows(n) * columns(n) * depth(n)
}

/// The length of a matrix whose rows are `gap` elements apart, with no gap after the last.
fn span(rows: usize, columns: usize, gap: usize) -> usize {
    (rows * (columns + gap)).saturating_sub(gap)
}

/// `length`, or one less in those short cases where it is this operand's turn.
fn short(n: usize, turn: usize, length: usize) -> usize {
    length.saturating_sub(usize::from(n < 60 && n % 4 == turn))
}

#[differential]
#[check(product, small, variants(neon, sve, sme, sme2, avx2), executes(sve = "fmla z", sme = "fmopa"), iterations = work(n))]
fn local_sum(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for p in 0..k {
                sum += a[i * k + p] * b[p * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn depth_in_the_middle(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for p in 0..k {
            let scale = a[i * k + p];
            for j in 0..n {
                c[i * n + j] += scale * b[p * n + j];
            }
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn depth_outermost_all_transposed(
    #[len(rows(n) * depth(n))] a: &[f64],
    #[len(depth(n) * columns(n))] b: &[f64],
    #[len(rows(n) * columns(n))] c: &mut [f64],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for p in 0..k {
        for j in 0..n {
            for i in 0..m {
                c[j * m + i] += b[j * k + p] * a[p * m + i];
            }
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn cleared_rows(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        let row = &mut c[i * n..(i + 1) * n];
        row.fill(0.0);
        for p in 0..k {
            for (out, &y) in row.iter_mut().zip(&b[p * n..(p + 1) * n]) {
                *out += a[i * k + p] * y;
            }
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn row_strides(
    #[len(span(rows(n), depth(n), 1))] a: &[f32],
    #[len(span(depth(n), columns(n), 2))] b: &[f32],
    #[len(span(rows(n), columns(n), 3))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    let (a_stride, b_stride, c_stride) = (k + 1, n + 2, n + 3);
    for i in 0..m {
        for j in 0..n {
            for p in 0..k {
                c[i * c_stride + j] += a[i * a_stride + p] * b[p * b_stride + j];
            }
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn chunks_and_zips(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [_, n, k] = shape;
    if n == 0 || k == 0 {
        return;
    }
    for (out, row) in c.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
        for (out, column) in out.iter_mut().zip(b.chunks_exact(k)) {
            *out = row.iter().zip(column).map(|(x, y)| x * y).sum();
        }
    }
}

#[differential]
#[check(product, small, any_zero, iterations = work(n))]
fn bias_and_relu(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
    #[len(columns(n))] bias: &[f32],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = bias[j];
            for p in 0..k {
                sum += a[i * k + p] * b[j * k + p];
            }
            c[i * n + j] = sum.max(0.0);
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn alpha_and_beta(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
    alpha: f32,
    beta: f32,
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for p in 0..k {
                sum += a[i * k + p] * b[p * n + j];
            }
            c[i * n + j] = alpha * sum + beta * c[i * n + j];
        }
    }
}

#[differential]
#[check(product, variants(neon, dotprod, i8mm, sve, sme, sme2, avx2), executes(dotprod = "sdot v", i8mm = "smmla", sve = "sdot z", sme2 = "smopa"), iterations = work(n))]
fn signed_bytes(
    #[len(rows(n) * depth(n))] a: &[i8],
    #[len(depth(n) * columns(n))] b: &[i8],
    #[len(rows(n) * columns(n))] c: &mut [i32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0;
            for p in 0..k {
                sum += a[i * k + p] as i32 * b[p * n + j] as i32;
            }
            c[i * n + j] = sum;
        }
    }
}

#[differential]
#[check(product, executes(i8mm = "ummla"), iterations = work(n))]
fn unsigned_bytes(
    #[len(rows(n) * depth(n))] a: &[u8],
    #[len(depth(n) * columns(n))] b: &[u8],
    #[len(rows(n) * columns(n))] c: &mut [u32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for p in 0..k {
            for j in 0..n {
                c[i * n + j] =
                    c[i * n + j].wrapping_add(u32::from(a[i * k + p]) * u32::from(b[p * n + j]));
            }
        }
    }
}

#[differential]
#[check(product, executes(i8mm = "usmmla"), iterations = work(n))]
fn requantised(
    #[len(rows(n) * depth(n))] a: &[u8],
    #[len(depth(n) * columns(n))] b: &[i8],
    #[len(rows(n) * columns(n))] c: &mut [i8],
    #[with(shape(n))] shape: [usize; 3],
    #[len(columns(n))] bias: &[i16],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = i32::from(bias[j]);
            for p in 0..k {
                sum += i32::from(a[i * k + p]) * i32::from(b[j * k + p]);
            }
            c[i * n + j] = ((sum + 128) >> 8).clamp(-128, 127) as i8;
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn halves(
    #[len(rows(n) * depth(n))] a: &[f16],
    #[len(depth(n) * columns(n))] b: &[bf16],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            c[i * n + j] = (0..k).map(|p| a[i * k + p].to_f32() * f32::from(b[p * n + j])).sum();
        }
    }
}

#[differential]
#[check(product, small, variants(neon, sve, fp8, avx2), executes(fp8 = "fmlalltt"), iterations = work(n))]
fn eight_bit_floats(
    #[len(rows(n) * depth(n))] a: &[F8E4M3],
    #[len(depth(n) * columns(n))] b: &[F8E5M2],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            for p in 0..k {
                c[i * n + j] += a[i * k + p].to_f32() * b[p * n + j].to_f32();
            }
        }
    }
}

#[differential]
#[check(product, small, executes(fp8 = "fmlalltt"), iterations = work(n))]
fn scaled_rows_of_eight_bit_floats(
    #[len(columns(n) * depth(n))] w: &[F8E4M3],
    #[len(columns(n))] w_scales: &[f32],
    #[len(rows(n) * depth(n))] x: &[F8E4M3],
    #[len(rows(n))] x_scales: &[f32],
    #[len(rows(n) * columns(n))] out: &mut [f32],
) {
    let rows = w_scales.len();
    let depth = w.len() / rows.max(1);
    for token in 0..x_scales.len() {
        for row in 0..rows {
            let mut sum = 0.0;
            for i in 0..depth {
                sum += w[row * depth + i].to_f32() * x[token * depth + i].to_f32();
            }
            out[token * rows + row] = sum * w_scales[row] * x_scales[token];
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn batches(
    #[len(2 * rows(n) * depth(n))] a: &[f32],
    #[len(2 * depth(n) * columns(n))] b: &[f32],
    #[len(2 * rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for batch in 0..2 {
        for i in 0..m {
            for j in 0..n {
                for p in 0..k {
                    c[(batch * m + i) * n + j] +=
                        a[(batch * m + i) * k + p] * b[(batch * k + p) * n + j];
                }
            }
        }
    }
}

#[differential]
#[check(product, iterations = columns(n) * depth(n))]
fn linear_layer(
    #[len(depth(n))] a: &[i8],
    #[len(depth(n) * columns(n))] b: &[i8],
    #[len(columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
    scale: f32,
) {
    let [_, _, k] = shape;
    if k == 0 {
        return;
    }
    for (out, weights) in c.iter_mut().zip(b.chunks_exact(k)) {
        let sum: i32 = weights.iter().zip(a).map(|(&w, &x)| w as i32 * x as i32).sum();
        *out = sum as f32 * scale;
    }
}

#[differential]
#[check(product, small, iterations = columns(n) * depth(n))]
fn weighted_rows(
    #[len(depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f16],
    #[len(columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [_, n, k] = shape;
    for p in 0..k {
        for j in 0..n {
            c[j] += a[p] * b[p * n + j].to_f32();
        }
    }
}

/// The panic comes after the same writes.
#[differential]
#[check(product, small, panics, iterations = work(n))]
fn short_operands(
    #[len(short(n, 1, rows(n) * depth(n)))] a: &[f32],
    #[len(short(n, 2, depth(n) * columns(n)))] b: &[f32],
    #[len(short(n, 3, rows(n) * columns(n)))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            for p in 0..k {
                c[i * n + j] += a[i * k + p] * b[p * n + j];
            }
        }
    }
}

#[differential]
#[check(product, small, panics, iterations = work(n))]
fn short_bias(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
    #[len(short(n, 1, rows(n)))] bias: &[f32],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for p in 0..k {
                sum += a[i * k + p] * b[p * n + j];
            }
            c[i * n + j] = sum + bias[i];
        }
    }
}

// Near misses, which a tile would get wrong.

#[differential]
#[check(small, iterations = 0)]
fn overlapping_output_rows(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    let stride = n / 2;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for p in 0..k {
                sum += a[i * k + p] * b[p * n + j];
            }
            c[i * stride + j] = sum;
        }
    }
}

#[differential]
#[check(small, iterations = 0)]
fn triangular(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for p in 0..k.min(i) {
                sum += a[i * k + p] * b[j * k + p];
            }
            c[i * n + j] = sum;
        }
    }
}

#[differential]
#[check(iterations = 0)]
fn products_that_wrap_early(
    #[len(rows(n) * depth(n))] a: &[i8],
    #[len(depth(n) * columns(n))] b: &[i8],
    #[len(rows(n) * columns(n))] c: &mut [i32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0;
            for p in 0..k {
                sum += a[i * k + p].wrapping_mul(b[j * k + p]) as i32;
            }
            c[i * n + j] = sum;
        }
    }
}

#[differential]
#[check(iterations = 0)]
fn products_that_round_early(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f64],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for p in 0..k.min(1) {
                sum += f64::from(a[i * k + p] * b[j * k + p]);
            }
            c[i * n + j] = sum;
        }
    }
}

#[differential]
#[check(iterations = 0)]
fn output_is_an_operand(
    #[len(rows(n) * depth(n))] a: &[i32],
    #[len(depth(n) * columns(n))] b: &[i32],
    #[len(rows(n) * columns(n))] c: &mut [i32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    let k = k.min(n);
    for i in 0..m {
        for j in 0..n {
            let mut sum = a.len() as i32;
            for p in 0..k {
                sum = sum.wrapping_add(c[i * n + p].wrapping_mul(b[j * k + p]));
            }
            c[i * n + j] = sum;
        }
    }
}

#[differential]
#[check(small, iterations = 0)]
fn sum_that_is_never_reset(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    let mut sum = 0.0;
    for i in 0..m {
        for j in 0..n {
            for p in 0..k {
                sum += a[i * k + p] * b[j * k + p];
            }
            c[i * n + j] = sum;
        }
    }
}

#[differential(strict)]
#[check(iterations = 0)]
fn strict_sums(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(depth(n) * columns(n))] b: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for p in 0..k {
            for j in 0..n {
                c[i * n + j] += a[i * k + p] * b[p * n + j];
            }
        }
    }
}

#[differential]
#[check(product, small, iterations = work(n))]
fn open_ended_rows_and_a_bias_that_may_be_absent(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(columns(n) * depth(n))] b: &[f32],
    #[len(columns(n) * (n % 2))] bias: &[f32],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let ([m, n, k], bias) = (shape, (!bias.is_empty()).then_some(bias));
    let bias: Option<&[f32]> = bias;
    for i in 0..m {
        let (x, out) = (&a[i * k..][..k], &mut c[i * n..]);
        for j in 0..n {
            out[j] = x.iter().zip(&b[j * k..][..k]).map(|(x, w)| x * w).sum();
            if let Some(bias) = bias {
                out[j] += bias[j];
            }
        }
    }
}

#[differential]
#[check(product, iterations = work(n))]
fn narrow_products_that_are_subtracted(
    #[len(rows(n) * depth(n))] a: &[i8],
    #[len(columns(n) * depth(n))] b: &[i8],
    #[len(rows(n) * columns(n))] c: &mut [i32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            for p in 0..k {
                c[i * n + j] -= (a[i * k + p] as i16 * b[j * k + p] as i16) as i32;
            }
        }
    }
}

#[differential]
#[check(iterations = 0)]
fn narrow_products_that_wrap(
    #[len(rows(n) * depth(n))] a: &[u8],
    #[len(columns(n) * depth(n))] b: &[u8],
    #[len(rows(n) * columns(n))] c: &mut [i32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let term = |p: usize| (a[i * k + p] as i16).wrapping_mul(b[j * k + p] as i16) as i32;
            c[i * n + j] = (0..k).map(term).sum();
        }
    }
}

/// Terms that cancel or are zeros of either sign, after a start that is one too.
macro_rules! signs_of_zero {
    ($($name:ident($iterations:ident $(, $check:ident)?): $left:ty, $right:ty, |$c:ident, $x:ident, $y:ident| $step:expr, $end:expr;)*) => {$(
        #[differential]
        #[check(small, iterations = $iterations(n) $(, $check)?)]
        fn $name(
            #[len(rows(n) * depth(n))] #[with(rng.pick(&[0.0, -0.0, 0.0, 1.0]) as _)] a: &[$left],
            #[len(depth(n) * columns(n))] #[with(rng.pick(&[-1.0, -1.0, 1.0]) as _)] b: &[$right],
            #[len(rows(n) * columns(n))] #[with(rng.pick(&[-0.0, -0.0, 0.0]))] c: &mut [f32],
            #[with(shape(n))] shape: [usize; 3],
        ) {
            let [m, n, k] = shape;
            for i in 0..m {
                for j in 0..n {
                    let mut $c = c[i * n + j];
                    for p in 0..k {
                        let ($x, $y) = (a[i * k + p], b[p * n + j]);
                        $step;
                    }
                    c[i * n + j] = $end;
                }
            }
        }
    )*};
}

signs_of_zero! {
    subtracted_products(work, product): f32, f32, |c, x, y| c -= x * y, c;
    subtracted_and_scaled(work, product): i8, f32, |c, x, y| c -= x as f32 * y, c * 2.0;
    integer_products_as_floats(work, product): i8, i8, |c, x, y| c += (x as i32 * y as i32) as f32, c;
    subtracted_integer_products(rows): i8, i8, |c, x, y| c -= (x as i32 * y as i32) as f32, c;
}

#[differential]
#[check(product, small, variants(neon, avx2), iterations = work(n))]
fn squared_distances(
    #[len(rows(n) * depth(n))] a: &[f32],
    #[len(columns(n) * depth(n))] b: &[f16],
    #[len(rows(n) * columns(n))] c: &mut [f32],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for i in 0..m {
        for j in 0..n {
            let (p, q) = (&a[i * k..][..k], &b[j * k..][..k]);
            c[i * n + j] =
                p.iter().zip(q).map(|(x, y)| (x - y.to_f32()).powi(2)).sum::<f32>().sqrt();
        }
    }
}

/// Into every second element, so that no direction of the output is contiguous.
#[differential]
#[check(product, small, variants(neon, avx2), iterations = work(n))]
fn absolute_distances(
    #[len(rows(n) * depth(n))] a: &[f64],
    #[len(columns(n) * depth(n))] b: &[f64],
    #[len(2 * rows(n) * columns(n))] c: &mut [f64],
    #[with(shape(n))] shape: [usize; 3],
) {
    let [m, n, k] = shape;
    for j in 0..n {
        for i in 0..m {
            for p in 0..k {
                c[2 * (i * n + j)] += (b[p * n + j] - a[i * k + p]).abs();
            }
        }
    }
}
