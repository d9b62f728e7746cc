//! Every kernel that is timed, with its arguments for a size of `n` and its peers.

use float8::F8E4M3;
use half::{bf16, f16};

use crate::arguments::Input;
use crate::builds::TOKEN;
use crate::inputs::{in_place, output, text};
use crate::kernel::Shape::{Cached, Sides, Streaming};
use crate::kernel::{Kernel, kernel};

macro_rules! suite {
    (|$data:ident, $n:ident| $($shape:expr => { $($name:ident $arguments:tt $($peer:ident)*;)* })*) => {
        vec![$($(kernel!($data, $n, $shape, $name $arguments $(, $peer)*),)*)*]
    };
}

/// The searches find nothing, so that they read all of their input.
pub fn kernels() -> Vec<Kernel> {
    suite! { |data, n|
        Streaming => {
            add(a = data.floats(n), b = data.floats(n), out = output(n)) pulp;
            axpy(alpha = 0.5f32, x = data.floats(n), y = in_place(data.floats(n))) pulp;
            relu(values = in_place(data.floats(n))) pulp;
            fill_gaps(readings = in_place(data.doubles(n)), filler = 0.0f64);
            delta_encode(values = data.integers(n), deltas = output(n));
            look_up(table = data.floats(256), codes = data.with(n, |rng| rng.u32(..256)), out = output(n));

            dot(a = data.floats(n), b = data.floats(n)) pulp simsimd;
            maximum(values = data.floats(n)) pulp;
            total(values = data.integers(n));
            l2_distance(a = data.floats(n), b = data.floats(n)) pulp simsimd;
            cosine_distance(a = data.floats(n), b = data.floats(n)) pulp simsimd;
            hamming_distance(a = data.bytes(n), b = data.bytes(n)) simsimd;

            find_byte(haystack = data.letters(n), needle = b'!') memchr;
            count_byte(haystack = data.letters(n), needle = b'e') memchr bytecount;
            needs_escapes(text = text(n));
            common_prefix(a = Input::repeat(&[7u8; 256], n), b = Input::repeat(&[7u8; 256], n));
            first_descent(keys = Input::repeat(&[7u32; 256], n));
            argmax(values = data.floats(n)) pulp;

            rgb_to_grey(rgb = data.bytes(3 * n), grey = output(n));
            brighten(samples = in_place(data.bytes(n)), amount = 3u8);
            alpha_blend(source = data.pixels(n), background = in_place(data.pixels(n)));
            blur_row(row = data.bytes(n + 2), out = output(n));
            blur_across(above = data.bytes(n), row = data.bytes(n), below = data.bytes(n), out = output(n));

            mid_side(stereo = data.floats(2 * n), mid = output(n), side = output(n));
            complex_multiply(spectrum = in_place(data.phases(n)), response = data.phases(n)) pulp;
            to_pcm(samples = data.floats(n), pcm = output(n));

            dot_i8(a = data.signed_bytes(n), b = data.signed_bytes(n)) simsimd;
            dot_u8_i8(a = data.bytes(n), b = data.signed_bytes(n));
            dot_f16(a = data.converted(n, f16::from_f32), b = data.converted(n, f16::from_f32)) simsimd;
            dot_bf16(a = data.converted(n, bf16::from_f32), b = data.converted(n, bf16::from_f32)) simsimd;
            dot_fp8(a = data.converted(n, F8E4M3::from_f32), b = data.converted(n, F8E4M3::from_f32));
            to_f16(values = data.floats(n), out = output(n));
            requantise(sums = data.integers(n), multiplier = 5_000_000i32, zero = -3i8, out = output(n));
            narrow(values = data.with(n, |rng| rng.u32(..1 << 25)), out = output(n));
            decode_blocks(blocks = data.blocks(n.div_ceil(32)), weights = output(n.next_multiple_of(32)));
        }
        Cached => {
            multiply_structs(spectrum = in_place(data.phases(n)), response = data.phases(n));
            blend_structs(source = data.pixels(n), background = in_place(data.pixels(n)));
            normalise(directions = in_place(data.with(n, |rng| [rng.f32(), 1.0, rng.f32()])));
            normalise_structs(directions = in_place(data.with(n, |rng| [rng.f32(), 1.0, rng.f32()])));
            mix_track(track = data.with(n, |rng| rng.i16(..)), gain = 9000i16, bus = in_place(data.with(n, |rng| rng.i16(..))));
            mix_structs(track = data.with(n, |rng| rng.i16(..)), gain = 9000i16, bus = in_place(data.with(n, |rng| rng.i16(..))));

            lowercase(text = data.letters(n));
            mean_and_variance(values = data.doubles(n)) pulp;
            rms_norm(x = data.floats(n), weights = data.floats(n), out = output(n)) pulp;
            quantise(values = data.floats(n), out = output(n));

            exp(values = data.between(n, -20.0, 20.0), out = output(n));
            ln(values = data.between(n, 0.01, 100.0), out = output(n));
            tanh(values = data.between(n, -4.0, 4.0), out = output(n));
            softmax(scores = in_place(data.between(n, -8.0, 8.0)));
            gelu(values = data.between(n, -4.0, 4.0), out = output(n));
            srgb_to_linear(samples = data.between(n, 0.0, 1.0), out = output(n));
            to_polar(numbers = data.phases(n), out = output(n));
            entropy(probabilities = data.doubles(n));

            resize(source = data.bytes(3 * n), source_width = 3 * n / 2, out = output(n), width = n);
            fir(signal = data.floats(n + 15), taps = data.floats(16), out = output(n)) pulp;
            convolve(image = data.floats(3 * (n + 2)), width = n + 2, kernel = data.floats(9), size = 3usize, out = output(n));
            column_sums(matrix = data.floats(9 * n), rows = 9usize, sums = output(n));
            horner(coefficients = data.floats(8), points = data.floats(n), out = output(n)) pulp;
            mandelbrot(imaginary = 0.3f32, limit = 64u32, row = output(n)) pulp;
        }
        // Loops that are not among the examples, and that no x86 code was tuned for.
        Cached => {
            leaky_relu(values = in_place(data.floats(n)), slope = -1.0f32);
            dequantise(codes = data.bytes(n), zero = 128u8, scale = 0.5f32, out = output(n));
            to_bytes(values = data.between(n, 0.0, 1.0), out = output(n));
            l2_bytes(a = data.bytes(n), b = data.bytes(n));
            manhattan(a = data.floats(n), b = data.floats(n));
            dot_f32_bytes(query = data.floats(n), codes = data.bytes(n));
            count_above(scores = data.floats(n), threshold = 0.5f32);
            energy(samples = data.with(n, |rng| rng.i16(..)));
            gain_q15(samples = in_place(data.with(n, |rng| rng.i16(..))), gain = 30_000i16);
            downmix(stereo = data.with(2 * n, |rng| rng.i16(..)), mono = output(n));
            add_residual(pixels = in_place(data.bytes(n)), residual = data.with(n, |rng| rng.i16(-99..99)));
            half_pel(row = data.bytes(n + 5), out = output(n));
            paeth(row = data.bytes(n), above = data.bytes(n), out = output(n));
            yuv_to_rgb(y = data.bytes(n), u = data.bytes(n), v = data.bytes(n), rgb = output(n));
            premultiply(pixels = in_place(data.pixels(n)));
            sobel(above = data.bytes(n + 2), row = data.bytes(n + 2), below = data.bytes(n + 2), out = output(n));
            colour_key(source = data.with(n, |rng| rng.u32(..)), screen = in_place(data.with(n, |rng| rng.u32(..))));
            to_hex(bytes = data.bytes(n), text = output(n));
            hash_keys(keys = in_place(data.with(n, |rng| rng.u32(..))));
            keep_even(x = data.with(n, |rng| rng.u32(..)), out = output(n));
        }
        Sides(&[4, 64, 256, 1024]) => {
            matmul(a = data.floats(n * n), b = data.floats(n * n), c = output(n * n), m = n, columns = n, k = n) matrixmultiply gemm;
        }
        Sides(&[4, 64, 256]) => {
            matmul_i8(a = data.signed_bytes(n * n), b = data.signed_bytes(n * n), c = output(n * n), columns = n, k = n);
            matmul_bf16(a = data.converted(n * n, bf16::from_f32), b = data.converted(n * n, bf16::from_f32), c = output(n * n), m = n, columns = n, k = n);
            matmul_fp8(a = data.converted(n * n, F8E4M3::from_f32), b = data.converted(n * n, F8E4M3::from_f32), c = output(n * n), m = n, columns = n, k = n);
            dense_relu(weights = data.floats(n * n), bias = data.floats(n), x = data.floats(n), out = output(n));
        }
        Sides(&[8, 16, 64]) => {
            block_sad(a = data.bytes(80 * n), b = data.bytes(80 * n), stride = 80usize, size = n);
        }
        Sides(&[512]) => {
            thumbnail(rgb = data.bytes(3 * n * n), width = n, size = n / 4);
        }
        Sides(&[1, 64]) => {
            transformer(tokens = data.floats(n * TOKEN));
        }
        // With no elements, what remains is the call, the dispatch and the guards.
        Sides(&[0]) => {
            dispatch(values = in_place(data.floats(n)));
        }
    }
}

#[test]
fn contenders_agree() {
    kernels().iter().for_each(Kernel::assert_agreement);
}
