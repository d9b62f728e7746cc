//! One test for each kernel.

use half::f16;
use simd_examples::kernels::types::{Complex, Q15, Rgba, Vec3};
use simd_examples::kernels::{
    audio, maps, math, nests, pixels, quantised, reductions, search, structs,
};
use simd_harness::{Flavour, Rng, Sample};

use crate::assert_agrees;

/// More than two vectors of bytes at any length, and a remainder.
const N: usize = 599;

/// Values whose products and sums are exact, in any order.
fn small<T: Sample>(seed: u64, length: usize) -> Vec<T> {
    Rng::new(seed, Flavour::Small, length).any()
}

fn random<T: Sample>(seed: u64, length: usize) -> Vec<T> {
    Rng::new(seed, Flavour::Random, length).any()
}

fn between(low: f64, high: f64) -> Vec<f32> {
    let mut rng = Rng::new(1, Flavour::Random, N);
    (0..N).map(|_| rng.between(low, high) as f32).collect()
}

fn text(end: &str) -> String {
    "Four score and seven years ago, ".repeat(N / 32) + end
}

/// A buffer of small values, after `kernel` has written to it.
fn output<T: Sample, R>(length: usize, kernel: impl FnOnce(&mut [T]) -> R) -> (Vec<T>, R) {
    let mut buffer = small(0, length);
    let result = kernel(&mut buffer);
    (buffer, result)
}

/// What a kernel leaves in a buffer of structs, which are made from numbers and taken apart again.
fn through<T: Sample, S>(
    make: fn(T) -> S,
    parts: fn(S) -> T,
    kernel: fn(&mut [S], &[S]),
) -> Vec<T> {
    let [mut buffer, input] =
        [0, 1].map(|seed| Vec::from_iter(random(seed, N).into_iter().map(make)));
    kernel(&mut buffer, &input);
    buffer.into_iter().map(parts).collect()
}

fn blocks() -> Vec<quantised::Block> {
    let block = |(scale, nibbles)| quantised::Block { scale, nibbles };
    small::<f16>(1, 19).into_iter().zip(random(2, 19)).map(block).collect()
}

macro_rules! tests {
    ($tolerance:literal: $($name:ident: $example:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_agrees($tolerance, || $example);
        }
    )*};
}

tests! { 0.0:
    add: output(N, |out| maps::add(&random(1, N), &random(2, N), out));
    axpy: output(N, |y| maps::axpy(0.3, &random(1, N), y));
    relu: output(N, |x| { x.copy_from_slice(&between(-1.0, 1.0)); maps::relu(x) });
    fill_gaps: output(N, |x| {
        (x[7], x[N - 1]) = (f64::NAN, f64::INFINITY);
        maps::fill_gaps(x, 9.0)
    });
    delta_encode: output(N, |out| maps::delta_encode(&random(1, N), out));
    lowercase: maps::lowercase(&random(1, N));
    look_up: output(N, |out| maps::look_up(&random(1, 9), &small(2, N), out));

    dot: reductions::dot(&small(1, N), &small(2, N));
    maximum: reductions::maximum(&random(1, N));
    total: reductions::total(&random(1, N));
    l2_distance: reductions::l2_distance(&small(1, N), &small(2, N));
    cosine_distance: reductions::cosine_distance(&small(1, N), &small(2, N));
    hamming_distance: reductions::hamming_distance(&random(1, N), &random(2, N));
    rms_norm: output(N, |out| reductions::rms_norm(&small(1, N), &small(2, N), out));

    find_byte: [b'!', b'?'].map(|needle| search::find_byte(text("!.!").as_bytes(), needle));
    count_byte: search::count_byte(&small(1, N), 3);
    needs_escapes: ["é", "\n", "\\"].map(|end| search::needs_escapes(&text(end)));
    common_prefix: search::common_prefix(text("cat").as_bytes(), text("cut").as_bytes());
    first_descent: search::first_descent(&(0..N as u32).map(|i| i % 550).collect::<Vec<_>>());
    argmax: [small(1, N), random(1, N)].map(|values| search::argmax(&values));

    rgb_to_grey: output(N, |grey| pixels::rgb_to_grey(&random(1, 3 * N), grey));
    brighten: output(N, |samples| pixels::brighten(samples, 250));
    multiply_structs: through(|[re, im]: [f32; 2]| Complex { re, im }, |it| [it.re, it.im], structs::multiply_structs);
    blend_structs: through(|[r, g, b, a]: [u8; 4]| Rgba { r, g, b, a }, |it| [it.r, it.g, it.b, it.a], |to, from| structs::blend_structs(from, to));
    normalise_structs: through(|[x, y, z]: [f32; 3]| Vec3 { x, y, z }, |it| [it.x, it.y, it.z], |to, _| structs::normalise_structs(to));
    mix_structs: through(Q15::from_bits, Q15::to_bits, |to, from| structs::mix_structs(from, Q15::from_bits(-32768), to));
    normalise: output(N, structs::normalise);
    mix_track: output(N, |bus| structs::mix_track(&random(1, N), 20_000, bus));
    alpha_blend: output(N, |background| pixels::alpha_blend(&random(1, N), background));
    blur_row: output(N, |out| pixels::blur_row(&random(1, N + 2), out));
    blur_across: output(N, |out| {
        pixels::blur_across(&random(1, N), &random(2, N), &random(3, N), out)
    });
    resize: output(5 * 97, |out| pixels::resize(&random(1, 3 * 70), 70, out, 97));
    block_sad: [16, 35].map(|size| pixels::block_sad(&random(1, 1400), &random(2, 1400), 40, size));

    mid_side: output(N, |mid| output(N, |side| audio::mid_side(&random(1, 2 * N), mid, side)));
    complex_multiply: output(N, |spectrum| audio::complex_multiply(spectrum, &random(1, N)));
    to_pcm: output(N, |pcm| audio::to_pcm(&between(-1.1, 1.1), pcm));
    fir: output(N, |out| audio::fir(&small(1, N + 6), &small(2, 7), out));
    limiter: output(N, |samples| audio::Limiter { gain: 0.3, ceiling: 1.0 }.process(samples));

    dot_i8: quantised::dot_i8(&random(1, N), &random(2, N));
    dot_u8_i8: quantised::dot_u8_i8(&random(1, N), &random(2, N));
    dot_f16: quantised::dot_f16(&small(1, N), &small(2, N));
    dot_bf16: quantised::dot_bf16(&small(1, N), &small(2, N));
    dot_fp8: quantised::dot_fp8(&small(1, N), &small(2, N));
    to_f16: output(N, |out| quantised::to_f16(&random(1, N), out));
    quantise: output(N, |out| quantised::quantise(&between(-3.0, 2.0), out));
    requantise: output(N, |out| quantised::requantise(&random(1, N), 12_345_678, -3, out));
    narrow: output(N, |out| quantised::narrow(&random(1, N), out));
    decode_blocks: output(19 * 32, |out| quantised::decode_blocks(&blocks(), out));

    matmul: output(9 * 35, |c| nests::matmul(&small(1, 9 * 19), &small(2, 19 * 35), c, 9, 35, 19));
    matmul_i8: output(9 * 35, |c| {
        nests::matmul_i8(&random(1, 9 * 19), &random(2, 35 * 19), c, 35, 19)
    });
    matmul_bf16: output(9 * 35, |c| {
        nests::matmul_bf16(&small(1, 9 * 19), &small(2, 19 * 35), c, 9, 35, 19)
    });
    matmul_fp8: output(9 * 35, |c| {
        nests::matmul_fp8(&small(1, 9 * 19), &small(2, 19 * 35), c, 9, 35, 19)
    });
    column_sums: output(67, |sums| nests::column_sums(&small(1, 9 * 67), 9, sums));
    convolve: output(4 * 67, |out| nests::convolve(&small(1, 6 * 69), 69, &small(2, 9), 3, out));
    mandelbrot: output(N, |row| nests::mandelbrot(0.6, 20, row));
}

tests! { 1e-5:
    mean_and_variance: reductions::mean_and_variance(&small(1, N));
    dense_relu: output(35, |out| {
        nests::dense_relu(&small(1, 35 * 67), &small(2, 35), &small(3, 67), out)
    });
    horner: output(N, |out| nests::horner(&small(1, 6), &between(-1.0, 1.0), out));

    exp: output(N, |out| math::exp(&between(-20.0, 20.0), out));
    ln: output(N, |out| math::ln(&between(0.0, 20.0), out));
    tanh: output(N, |out| math::tanh(&between(-4.0, 4.0), out));
    softmax: output(N, |scores| {
        math::softmax(scores);
        scores.iter_mut().for_each(|p| *p *= 1e3)
    });
    gelu: output(N, |out| math::gelu(&between(-4.0, 4.0), out));
    srgb_to_linear: output(N, |out| math::srgb_to_linear(&between(0.0, 1.0), out));
    to_polar: output(N, |out| math::to_polar(&small(1, N), out));
    entropy: math::entropy(&small(1, N));
}
