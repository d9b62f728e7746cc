//! Kernels over `pulp`, as an expert writes them: several accumulators, and no scalar remainder.

use std::iter::zip;

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd, as_arrays};

/// Defines functions that detect the CPU, and then run their body with `simd` of the type `S`.
macro_rules! dispatched {
    ($(fn $name:ident<$S:ident>($simd:ident, $($argument:ident: $ty:ty),*) -> $result:ty $body:block)*) => {$(
        pub fn $name($($argument: $ty),*) -> $result {
            struct Call<T>(T);
            impl WithSimd for Call<($($ty,)*)> {
                type Output = $result;

                #[inline(always)]
                fn with_simd<$S: Simd>(self, $simd: $S) -> $result {
                    let ($($argument,)*) = self.0;
                    $body
                }
            }
            Arch::new().dispatch(Call(($($argument,)*)))
        }
    )*};
}

/// `N` sums over two slices, each in `WAYS` accumulators. `add` must ignore pairs of zeros.
#[inline(always)]
fn sums<S: Simd, const N: usize, const WAYS: usize>(
    simd: S,
    a: &[f32],
    b: &[f32],
    add: impl Fn([S::f32s; N], S::f32s, S::f32s) -> [S::f32s; N],
) -> [f32; N] {
    let ((a, a_tail), (b, b_tail)) = (S::as_simd_f32s(a), S::as_simd_f32s(&b[..a.len()]));
    let ((a_groups, a), (b_groups, b)) = (as_arrays::<WAYS, _>(a), as_arrays::<WAYS, _>(b));
    let mut ways = [[simd.splat_f32s(0.0); N]; WAYS];
    for (a, b) in zip(a_groups, b_groups) {
        for way in 0..WAYS {
            ways[way] = add(ways[way], a[way], b[way]);
        }
    }
    for (&a, &b) in zip(a, b) {
        ways[0] = add(ways[0], a, b);
    }
    if !a_tail.is_empty() {
        ways[1] = add(ways[1], simd.partial_load_f32s(a_tail), simd.partial_load_f32s(b_tail));
    }
    let mut totals = [0.0; N];
    for (index, total) in totals.iter_mut().enumerate() {
        let sum = |a, b| simd.add_f32s(a, b);
        *total =
            simd.reduce_sum_f32s(tree::<_, WAYS>(std::array::from_fn(|way| ways[way][index]), sum));
    }
    totals
}

/// Combines a power of two of values in pairs.
#[inline(always)]
fn tree<T: Copy, const N: usize>(mut values: [T; N], combine: impl Fn(T, T) -> T) -> T {
    for level in (0..N.ilog2()).rev() {
        for index in 0..1 << level {
            values[index] = combine(values[index], values[index + (1 << level)]);
        }
    }
    values[0]
}

/// `out = f(out, a, b)`
#[inline(always)]
fn update<S: Simd>(
    simd: S,
    out: &mut [f32],
    a: &[f32],
    b: &[f32],
    f: impl Fn(S::f32s, S::f32s, S::f32s) -> S::f32s,
) {
    let ((a, a_tail), (b, b_tail)) =
        (S::as_simd_f32s(&a[..out.len()]), S::as_simd_f32s(&b[..out.len()]));
    let (out, tail) = S::as_mut_simd_f32s(out);
    for (out, (&a, &b)) in zip(out, zip(a, b)) {
        *out = f(*out, a, b);
    }
    if !tail.is_empty() {
        let (a, b) = (simd.partial_load_f32s(a_tail), simd.partial_load_f32s(b_tail));
        simd.partial_store_f32s(tail, f(simd.partial_load_f32s(tail), a, b));
    }
}

/// The sum of `add` over the values, and of `scalar` over those that fill no vector.
#[inline(always)]
fn sum_f64<S: Simd>(
    simd: S,
    values: &[f64],
    add: impl Fn(S::f64s, S::f64s) -> S::f64s,
    scalar: impl Fn(f64) -> f64,
) -> f64 {
    let (vectors, tail) = S::as_simd_f64s(values);
    let (groups, vectors) = as_arrays::<8, _>(vectors);
    let mut ways = [simd.splat_f64s(0.0); 8];
    for group in groups {
        for way in 0..8 {
            ways[way] = add(ways[way], group[way]);
        }
    }
    for &vector in vectors {
        ways[0] = add(ways[0], vector);
    }
    let total = simd.reduce_sum_f64s(tree(ways, |a, b| simd.add_f64s(a, b)));
    total + tail.iter().map(|&x| scalar(x)).sum::<f64>()
}

#[inline(always)]
fn greatest<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let (vectors, tail) = S::as_simd_f32s(values);
    let (groups, vectors) = as_arrays::<8, _>(vectors);
    let mut ways = [simd.splat_f32s(f32::NEG_INFINITY); 8];
    for group in groups {
        for way in 0..8 {
            ways[way] = simd.max_f32s(group[way], ways[way]);
        }
    }
    for &vector in vectors {
        ways[0] = simd.max_f32s(vector, ways[0]);
    }
    let greatest = simd.reduce_max_f32s(tree(ways, |a, b| simd.max_f32s(a, b)));
    tail.iter().fold(greatest, |greatest, &x| if x > greatest { x } else { greatest })
}

/// Fills `out` with `f(start)`, which gives `WAYS` vectors; or with `scalar(index)` if it is short.
#[inline(always)]
fn fill<T: pulp::bytemuck::Pod, V: pulp::bytemuck::Pod, const WAYS: usize>(
    out: &mut [T],
    f: impl Fn(usize) -> [V; WAYS],
    scalar: impl Fn(usize) -> T,
) {
    let step = size_of::<[V; WAYS]>() / size_of::<T>();
    let Some(last) = out.len().checked_sub(step) else {
        return out.iter_mut().enumerate().for_each(|(index, out)| *out = scalar(index));
    };
    for start in (0..out.len()).step_by(step) {
        let start = start.min(last);
        out[start..start + step].copy_from_slice(cast_slice(&f(start)));
    }
}

#[inline(always)]
fn vectors<S: Simd, const WAYS: usize>(values: &[f32], start: usize) -> [S::f32s; WAYS] {
    as_arrays(S::as_simd_f32s(&values[start..start + WAYS * S::F32_LANES]).0).0[0]
}

dispatched! {
    fn add<S>(simd, a: &[f32], b: &[f32], out: &mut [f32]) -> () {
        update(simd, out, a, b, |_, a, b| simd.add_f32s(a, b));
    }

    fn axpy<S>(simd, alpha: f32, x: &[f32], y: &mut [f32]) -> () {
        update(simd, y, x, x, |y, x, _| simd.mul_add_e_f32s(simd.splat_f32s(alpha), x, y));
    }

    fn relu<S>(simd, values: &mut [f32]) -> () {
        let (zero, (vectors, tail)) = (simd.splat_f32s(0.0), S::as_mut_simd_f32s(values));
        for x in vectors {
            *x = simd.max_f32s(*x, zero);
        }
        if !tail.is_empty() {
            simd.partial_store_f32s(tail, simd.max_f32s(simd.partial_load_f32s(tail), zero));
        }
    }

    fn dot<S>(simd, a: &[f32], b: &[f32]) -> f32 {
        sums::<S, 1, 4>(simd, a, b, |[sum], a, b| [simd.mul_add_e_f32s(a, b, sum)])[0]
    }

    fn maximum<S>(simd, values: &[f32]) -> f32 {
        greatest(simd, values)
    }

    fn mean_and_variance<S>(simd, values: &[f64]) -> (f64, f64) {
        let count = values.len() as f64;
        let mean = sum_f64(simd, values, |sum, x| simd.add_f64s(sum, x), |x| x) / count;
        let add_square = |sum, x| {
            let distance = simd.sub_f64s(x, simd.splat_f64s(mean));
            simd.mul_add_e_f64s(distance, distance, sum)
        };
        (mean, sum_f64(simd, values, add_square, |x| (x - mean).powi(2)) / count)
    }

    fn l2_distance<S>(simd, a: &[f32], b: &[f32]) -> f32 {
        let [sum] = sums::<S, 1, 4>(simd, a, b, |[sum], a, b| {
            let distance = simd.sub_f32s(a, b);
            [simd.mul_add_e_f32s(distance, distance, sum)]
        });
        sum.sqrt()
    }

    fn cosine_distance<S>(simd, a: &[f32], b: &[f32]) -> f32 {
        let fma = |a, b, sum| simd.mul_add_e_f32s(a, b, sum);
        let [ab, aa, bb] = sums::<S, 3, 4>(simd, a, b, |[ab, aa, bb], a, b| {
            [fma(a, b, ab), fma(a, a, aa), fma(b, b, bb)]
        });
        1.0 - ab / (aa * bb).sqrt()
    }

    fn rms_norm<S>(simd, x: &[f32], weights: &[f32], out: &mut [f32]) -> () {
        let [sum] = sums::<S, 1, 8>(simd, x, x, |[sum], x, _| [simd.mul_add_e_f32s(x, x, sum)]);
        let scale = simd.splat_f32s((sum / x.len() as f32 + 1e-5).sqrt().recip());
        update(simd, out, x, weights, |_, x, w| simd.mul_f32s(simd.mul_f32s(x, scale), w));
    }

    // Finds the block with the greatest maximum, and then searches only that.
    fn argmax<S>(simd, values: &[f32]) -> usize {
        const BLOCK: usize = 256;
        let (mut best, mut start) = (f32::NEG_INFINITY, 0);
        for (index, block) in values.chunks(BLOCK).enumerate() {
            let greatest = greatest(simd, block);
            if greatest > best {
                (best, start) = (greatest, index * BLOCK);
            }
        }
        for &vector in S::as_simd_f32s(&values[start..]).0 {
            if simd.first_true_m32s(simd.equal_f32s(vector, simd.splat_f32s(best))) < S::F32_LANES {
                break;
            }
            start += S::F32_LANES;
        }
        values[start..].iter().position(|&x| x == best).map_or(0, |index| start + index)
    }

    // Fused, unlike the example.
    fn complex_multiply<S>(simd, spectrum: &mut [[f32; 2]], response: &[[f32; 2]]) -> () {
        let (response, response_tail) = S::as_simd_c32s(cast_slice(&response[..spectrum.len()]));
        let (spectrum, tail) = S::as_mut_simd_c32s(cast_slice_mut(spectrum));
        for (bin, &factor) in zip(spectrum, response) {
            *bin = simd.mul_e_c32s(*bin, factor);
        }
        if !tail.is_empty() {
            let (bins, factors) = (simd.partial_load_c32s(tail), simd.partial_load_c32s(response_tail));
            simd.partial_store_c32s(tail, simd.mul_e_c32s(bins, factors));
        }
    }

    fn fir<S>(simd, signal: &[f32], taps: &[f32], out: &mut [f32]) -> () {
        let filter = |start: usize| {
            let mut sums = [simd.splat_f32s(0.0); 8];
            for (&tap, window) in zip(taps, signal[start..].windows(8 * S::F32_LANES)) {
                for (sum, x) in zip(&mut sums, vectors::<S, 8>(window, 0)) {
                    *sum = simd.mul_add_e_f32s(x, simd.splat_f32s(tap), *sum);
                }
            }
            sums
        };
        fill(out, filter, |index| zip(taps, &signal[index..]).map(|(tap, x)| tap * x).sum());
    }

    // Not fused, like the example.
    fn horner<S>(simd, coefficients: &[f32], points: &[f32], out: &mut [f32]) -> () {
        let evaluate = |start| {
            let (mut values, points) = ([simd.splat_f32s(0.0); 6], vectors::<S, 6>(points, start));
            for &coefficient in coefficients {
                for (value, x) in zip(&mut values, points) {
                    *value = simd.add_f32s(simd.mul_f32s(*value, x), simd.splat_f32s(coefficient));
                }
            }
            values
        };
        fill(out, evaluate, |index| coefficients.iter().fold(0.0, |y, c| y * points[index] + c));
    }

    // Not fused either. Three vectors at once hide the latency.
    fn mandelbrot<S>(simd, imaginary: f32, limit: u32, row: &mut [u32]) -> () {
        let (step, splat) = (3.0 / row.len() as f32, |x| simd.splat_f32s(x));
        let lanes = vectors::<S, 3>(&std::array::from_fn::<_, 48, _>(|lane| lane as f32), 0);
        for (index, times) in row.chunks_mut(3 * S::F32_LANES).enumerate() {
            let first = splat((index * 3 * S::F32_LANES) as f32);
            let position = |lanes| {
                simd.sub_f32s(simd.mul_f32s(simd.add_f32s(lanes, first), splat(step)), splat(2.0))
            };
            let real = [position(lanes[0]), position(lanes[1]), position(lanes[2])];
            let (mut x, mut y) = ([splat(0.0); 3], [splat(0.0); 3]);
            let mut counts = [simd.splat_u32s(0); 3];
            for _ in 0..limit {
                let mut any = simd.splat_u32s(0);
                for way in 0..3 {
                    let (xx, yy) = (simd.mul_f32s(x[way], x[way]), simd.mul_f32s(y[way], y[way]));
                    let inside = simd.less_than_or_equal_f32s(simd.add_f32s(xx, yy), splat(4.0));
                    let inside = simd.select_u32s(inside, simd.splat_u32s(!0), simd.splat_u32s(0));
                    counts[way] = simd.sub_u32s(counts[way], inside);
                    any = simd.or_u32s(any, inside);
                    let cross = simd.mul_f32s(simd.add_f32s(x[way], x[way]), y[way]);
                    y[way] = simd.add_f32s(cross, splat(imaginary));
                    x[way] = simd.add_f32s(simd.sub_f32s(xx, yy), real[way]);
                }
                if cast_slice::<_, u32>(&[any]).iter().fold(0, |a, b| a | b) == 0 {
                    break;
                }
            }
            times.copy_from_slice(&cast_slice(&counts)[..times.len()]);
        }
    }
}
