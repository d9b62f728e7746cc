//! Loops within loops. Matrices are stored row by row.

use float8::F8E4M3;
use half::bf16;

use super::vectorize;

/// `c = a b`, where `a` is `m` by `k` and `b` is `k` by `n`.
#[vectorize]
pub fn matmul(a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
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

/// `c = a bᵀ` of signed bytes, where `a` is `m` by `k` and `b` is `n` by `k`.
#[vectorize]
pub fn matmul_i8(a: &[i8], b: &[i8], c: &mut [i32], n: usize, k: usize) {
    for (a_row, c_row) in a.chunks_exact(k).zip(c.chunks_exact_mut(n)) {
        for (b_row, out) in b.chunks_exact(k).zip(c_row) {
            *out = a_row.iter().zip(b_row).map(|(&x, &y)| x as i32 * y as i32).sum();
        }
    }
}

/// `c += a b` of brain floats, with the shapes of [`matmul`].
#[vectorize]
pub fn matmul_bf16(a: &[bf16], b: &[bf16], c: &mut [f32], m: usize, n: usize, k: usize) {
    for i in 0..m {
        for p in 0..k {
            for j in 0..n {
                c[i * n + j] += a[i * k + p].to_f32() * b[p * n + j].to_f32();
            }
        }
    }
}

/// `c += a b` of 8-bit floats, with the shapes of [`matmul`].
#[vectorize]
pub fn matmul_fp8(a: &[F8E4M3], b: &[F8E4M3], c: &mut [f32], m: usize, n: usize, k: usize) {
    for i in 0..m {
        for j in 0..n {
            for p in 0..k {
                c[i * n + j] += a[i * k + p].to_f32() * b[p * n + j].to_f32();
            }
        }
    }
}

/// A dense layer: `out = max(weights x + bias, 0)`.
#[vectorize]
pub fn dense_relu(weights: &[f32], bias: &[f32], x: &[f32], out: &mut [f32]) {
    for ((y, row), &bias) in out.iter_mut().zip(weights.chunks_exact(x.len())).zip(bias) {
        let mut sum = bias;
        for (w, v) in row.iter().zip(x) {
            sum += w * v;
        }
        *y = sum.max(0.0);
    }
}

/// Slides a square kernel over an image. The output is `size - 1` narrower and shorter.
#[vectorize]
pub fn convolve(image: &[f32], width: usize, kernel: &[f32], size: usize, out: &mut [f32]) {
    let out_width = width - size + 1;
    for y in 0..out.len() / out_width {
        for x in 0..out_width {
            let mut sum = 0.0;
            for ky in 0..size {
                for kx in 0..size {
                    sum += image[(y + ky) * width + x + kx] * kernel[ky * size + kx];
                }
            }
            out[y * out_width + x] = sum;
        }
    }
}

/// The sum of each column.
#[vectorize]
pub fn column_sums(matrix: &[f32], rows: usize, sums: &mut [f32]) {
    let columns = sums.len();
    for column in 0..columns {
        let mut sum = 0.0;
        for row in 0..rows {
            sum += matrix[row * columns + column];
        }
        sums[column] = sum;
    }
}

/// A polynomial, highest power first, at each point.
#[vectorize]
pub fn horner(coefficients: &[f32], points: &[f32], out: &mut [f32]) {
    for (y, &x) in out.iter_mut().zip(points) {
        let mut value = 0.0;
        for &coefficient in coefficients {
            value = value * x + coefficient;
        }
        *y = value;
    }
}

/// The escape times along a row of the Mandelbrot set, from −2 to 1.
#[vectorize]
pub fn mandelbrot(imaginary: f32, limit: u32, row: &mut [u32]) {
    let step = 3.0 / row.len() as f32;
    for (i, time) in row.iter_mut().enumerate() {
        let real = i as f32 * step - 2.0;
        let (mut x, mut y, mut count) = (0.0, 0.0, 0);
        while count < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + real, 2.0 * x * y + imaginary);
            count += 1;
        }
        *time = count;
    }
}
