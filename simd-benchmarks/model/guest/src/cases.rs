//! The calls that are measured. Searches find nothing, so they read all of their input.

use crate::case::{Case, cases};
use crate::data::{any, each};
use crate::examples::{
    audio, maps, math, nests, pixels, quantised, reductions, search, structs, types,
};
use crate::others;

const N: usize = 2048;

fn positive() -> &'static [f32] {
    each(N, |i| (i * 37 % N + 1) as f32 / N as f32)
}

fn text() -> &'static str {
    "Four score and seven years ago, ".repeat(N / 32).leak()
}

pub const EXAMPLES: &[Option<Case>] = cases! {
    add / N: maps::add(a = any(1, N), b = any(2, N), out = any(3, N));
    axpy / N: maps::axpy(alpha = 0.3, x = any(1, N), y = any(2, N));
    relu / N: maps::relu(x = any(1, N));
    fill_gaps / N: maps::fill_gaps(x = each(N, |i| 1.0 / (i % 16) as f64), filler = 0.0);
    delta_encode / N: maps::delta_encode(x = any(1, N), out = any(2, N));
    lowercase / N: maps::lowercase(text = text().as_bytes());
    look_up / N: maps::look_up(table = any(1, 256), x = each(N, |i| i as u32 % 251), out = any(2, N));

    dot / N: reductions::dot(a = any(1, N), b = any(2, N));
    maximum / N: reductions::maximum(x = any(1, N));
    total / N: reductions::total(x = any(1, N));
    mean_and_variance / N: reductions::mean_and_variance(x = any(1, N));
    l2_distance / N: reductions::l2_distance(a = any(1, N), b = any(2, N));
    cosine_distance / N: reductions::cosine_distance(a = any(1, N), b = any(2, N));
    hamming_distance / N: reductions::hamming_distance(a = any(1, N), b = any(2, N));
    rms_norm / N: reductions::rms_norm(x = any(1, N), weights = any(2, N), out = any(3, N));

    find_byte / N: search::find_byte(text = text().as_bytes(), needle = b'!');
    count_byte / N: search::count_byte(text = text().as_bytes(), needle = b' ');
    needs_escapes / N: search::needs_escapes(text = text());
    common_prefix / N: search::common_prefix(a = any(1, N), b = any(1, N));
    first_descent / N: search::first_descent(keys = each(N, |i| i as u32));
    argmax / N: search::argmax(x = any(1, N));

    rgb_to_grey / N: pixels::rgb_to_grey(rgb = any(1, 3 * N), grey = any(2, N));
    brighten / N: pixels::brighten(x = any(1, N), amount = 40);
    alpha_blend / N: pixels::alpha_blend(source = any(1, N), background = any(2, N));
    blur_row / N: pixels::blur_row(row = any(1, N + 2), out = any(2, N));
    blur_across / N: pixels::blur_across(a = any(1, N), b = any(2, N), c = any(3, N), out = any(4, N));
    resize / N: pixels::resize(source = any(1, 6 * 200), from = 200, out = any(2, N), to = 256);
    block_sad / 1024: pixels::block_sad(a = any(1, N), b = any(2, N), stride = 64, size = 32);

    mid_side / N: audio::mid_side(stereo = any(1, 2 * N), mid = any(2, N), side = any(3, N));
    complex_multiply / N: audio::complex_multiply(spectrum = any(1, N), response = any(2, N));
    to_pcm / N: audio::to_pcm(x = any(1, N), out = any(2, N));
    fir / (16 * 512): audio::fir(x = any(1, 512 + 15), taps = any(2, 16), out = any(3, 512));
    limiter / N: audio::Limiter::process(it = &audio::Limiter { gain: 0.7, ceiling: 1.0 }, x = any(1, N));

    multiply_structs / N: structs::multiply_structs(spectrum = any(1, N), response = any(2, N));
    blend_structs / N: structs::blend_structs(source = any(1, N), background = any(2, N));
    normalise / N: structs::normalise(directions = any(1, N));
    normalise_structs / N: structs::normalise_structs(directions = any(1, N));
    mix_track / N: structs::mix_track(track = any(1, N), gain = 9000, bus = any(2, N));
    mix_structs / N: structs::mix_structs(track = any(1, N), gain = types::Q15::from_bits(9000), bus = any(2, N));

    dot_i8 / N: quantised::dot_i8(a = any(1, N), b = any(2, N));
    dot_u8_i8 / N: quantised::dot_u8_i8(a = any(1, N), b = any(2, N));
    dot_f16 / N: quantised::dot_f16(a = any(1, N), b = any(2, N));
    dot_bf16 / N: quantised::dot_bf16(a = any(1, N), b = any(2, N));
    dot_fp8 / N: quantised::dot_fp8(a = any(1, N), b = any(2, N));
    to_f16 / N: quantised::to_f16(x = any(1, N), out = any(2, N));
    quantise / N: quantised::quantise(x = any(1, N), out = any(2, N));
    requantise / N: quantised::requantise(x = any(1, N), by = 1234, zero = -3, out = any(2, N));
    narrow / N: quantised::narrow(x = any(1, N), out = any(2, N));
    decode_blocks / N: quantised::decode_blocks(blocks = any(1, N / 32), out = any(2, N));

    exp / N: math::exp(x = any(1, N), out = any(2, N));
    ln / N: math::ln(x = positive(), out = any(2, N));
    tanh / N: math::tanh(x = any(1, N), out = any(2, N));
    softmax / N: math::softmax(x = any(1, N));
    gelu / N: math::gelu(x = any(1, N), out = any(2, N));
    srgb_to_linear / N: math::srgb_to_linear(x = positive(), out = any(2, N));
    to_polar / N: math::to_polar(x = any(1, N), out = any(2, N));
    entropy / N: math::entropy(x = each(N, |i| (i + 1) as f64 / N as f64));

    dense_relu / (32 * 256):
        nests::dense_relu(w = any(1, 32 * 256), bias = any(2, 32), x = any(3, 256), out = any(4, 32));
    convolve / (9 * 1024):
        nests::convolve(x = any(1, 6 * 258), width = 258, k = any(2, 9), size = 3, out = any(3, 1024));
    column_sums / (32 * 256): nests::column_sums(x = any(1, 32 * 256), rows = 32, sums = any(2, 256));
    horner / (8 * 1024): nests::horner(coefficients = any(1, 8), x = any(2, 1024), out = any(3, 1024));
    mandelbrot / 512: nests::mandelbrot(imaginary = 0.6, limit = 32, row = any(1, 512));

    matmul / (64 * 64 * 64):
        nests::matmul(a = any(1, 4096), b = any(2, 4096), c = any(3, 4096), m = 64, n = 64, k = 64);
    matmul_i8 / (64 * 64 * 64):
        nests::matmul_i8(a = any(1, 4096), b = any(2, 4096), c = any(3, 4096), n = 64, k = 64);
    matmul_bf16 / (64 * 64 * 64):
        nests::matmul_bf16(a = any(1, 4096), b = any(2, 4096), c = any(3, 4096), m = 64, n = 64, k = 64);
    matmul_fp8 / (32 * 32 * 32):
        nests::matmul_fp8(a = any(1, 1024), b = any(2, 1024), c = any(3, 1024), m = 32, n = 32, k = 32);
    matmul_256 / (1 << 24):
        nests::matmul(a = any(1, 65536), b = any(2, 65536), c = any(3, 65536), m = 256, n = 256, k = 256);
    matmul_i8_256 / (1 << 24):
        nests::matmul_i8(a = any(1, 65536), b = any(2, 65536), c = any(3, 65536), n = 256, k = 256);
};

pub const OTHERS: &[Option<Case>] = cases! {
    silu_gate / N: others::silu_gate(g = any(1, N), u = any(2, N));
    leaky_relu / N: others::leaky_relu(x = any(1, N), slope = 0.1);
    dequantise / N: others::dequantise(x = any(1, N), zero = 100, scale = 0.5, out = any(4, N));
    to_bytes / N: others::to_bytes(x = any(1, N), out = any(2, N));
    dot_q8 / N: others::dot_q8(w = any(1, N), scales = any(2, N), x = any(3, N));
    axpy_f16 / N: others::axpy_f16(by = 0.5, x = any(2, N), out = any(3, N));
    to_bf16 / N: others::to_bf16(x = any(1, N), out = any(2, N));
    adam / N: others::adam(w = any(1, N), g = any(2, N), m = any(3, N), v = any(4, N));
    l2_bytes / N: others::l2_bytes(a = any(1, N), b = any(2, N));
    manhattan / N: others::manhattan(a = any(1, N), b = any(2, N));
    jaccard / N: others::jaccard(a = any(1, N), b = any(2, N));
    dot_f32_bytes / N: others::dot_f32_bytes(a = any(1, N), b = any(2, N));
    code_distance / N: others::code_distance(table = any(1, 16 * N), codes = any(2, N));
    extremes / N: others::extremes(x = any(1, N));
    count_above / N: others::count_above(x = any(1, N), threshold = 0.5);
    energy / N: others::energy(x = any(1, N));
    gain_q15 / N: others::gain_q15(x = any(1, N), gain = 20_000);
    downmix / N: others::downmix(stereo = any(1, 2 * N), mono = any(2, N));
    add_residual / N: others::add_residual(x = any(1, N), residual = any(2, N));
    half_pel / N: others::half_pel(row = any(1, N + 5), out = any(2, N));
    paeth / N: others::paeth(row = any(1, N), above = any(2, N), out = any(3, N));
    yuv_to_rgb / N: others::yuv_to_rgb(y = any(1, N), u = any(2, N), v = any(3, N), rgb = any(4, N));
    premultiply / N: others::premultiply(x = any(1, N));
    swap_red_and_blue / N: others::swap_red_and_blue(x = any(1, 4 * N));
    sobel / N: others::sobel(a = any(1, N + 2), b = any(2, N + 2), c = any(3, N + 2), out = any(4, N));
    halve / N: others::halve(a = any(1, 2 * N), b = any(2, 2 * N), out = any(3, N));
    apply_curve / N: others::apply_curve(x = any(1, N), curve = &any(2, 1)[0]);
    colour_key / N: others::colour_key(source = any(1, N), screen = any(2, N));
    mirror / N: others::mirror(row = any(1, N), out = any(2, N));
    to_hex / N: others::to_hex(x = any(1, N), out = any(2, N));
    weighted_checksum / N: others::weighted_checksum(x = any(1, N));
    prefix_sum / N: others::prefix_sum(x = any(1, N));
    keep_even / N: others::keep_even(x = any(1, N), out = any(2, N));
    polynomial_hash / N: others::polynomial_hash(text = any(1, N));
    adler32 / N: others::adler32(data = any(1, N));
    pack_bits / N: others::pack_bits(x = any(1, N), bits = any(2, N / 8));
    masked_sum / N: others::masked_sum(x = any(1, N), valid = any(2, N / 8));
    histogram / N: others::histogram(x = any(1, N), counts = any(2, 64));
    hash_keys / N: others::hash_keys(x = any(1, N));
    hash_wide_keys / N: others::hash_wide_keys(x = any(1, N));
};
