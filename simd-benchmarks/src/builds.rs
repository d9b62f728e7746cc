//! The examples' source, built in three ways.

/// The kernels of one build, in one namespace. Those that take a type of their own build get a
/// function whose signature is the same in every build.
macro_rules! namespace {
    ($build:ident) => {
        pub use kernels::structs::{mix_track, normalise};
        pub use kernels::{
            audio::*, maps::relu as dispatch, maps::*, math::*, nests::*, pixels::*,
        };
        pub use kernels::{quantised::*, reductions::*, search::*};

        #[path = "../../simd-benchmarks/model/guest/src/others.rs"]
        #[allow(dead_code, reason = "twenty of them are timed")]
        #[allow(clippy::duplicate_mod, reason = "the same source under another attribute")]
        mod others;
        pub use others::*;

        use super::{structs, structs_mut};

        pub fn multiply_structs(spectrum: &mut [[f32; 2]], response: &[[f32; 2]]) {
            // SAFETY: `Complex` is two `f32`s, in order.
            unsafe { kernels::structs::multiply_structs(structs_mut(spectrum), structs(response)) }
        }

        pub fn blend_structs(source: &[[u8; 4]], background: &mut [[u8; 4]]) {
            // SAFETY: `Rgba` is four bytes, in order.
            unsafe { kernels::structs::blend_structs(structs(source), structs_mut(background)) }
        }

        pub fn normalise_structs(directions: &mut [[f32; 3]]) {
            // SAFETY: `Vec3` is three `f32`s, in order.
            unsafe { kernels::structs::normalise_structs(structs_mut(directions)) }
        }

        pub fn mix_structs(track: &[i16], gain: i16, bus: &mut [i16]) {
            let gain = kernels::types::Q15::from_bits(gain);
            // SAFETY: `Q15` is an `i16`.
            unsafe { kernels::structs::mix_structs(structs(track), gain, structs_mut(bus)) }
        }

        pub fn decode_blocks(blocks: &super::Blocks, weights: &mut [f32]) {
            kernels::quantised::decode_blocks(&blocks.$build, weights);
        }

        pub fn thumbnail(rgb: &[u8], width: usize, size: usize) -> Vec<u8> {
            kernels::thumbnail::thumbnail(rgb, width, size).samples
        }

        pub fn transformer(tokens: &[f32]) -> Vec<f32> {
            use kernels::llama::{Cache, Model, OneThread, Q8, Shape};
            const SHAPE: Shape = Shape {
                vocabulary: 1,
                layers: 1,
                width: super::TOKEN,
                hidden: 768,
                heads: 4,
                key_heads: 4,
                head_size: super::TOKEN / 4,
                rope_base: 1e4,
                epsilon: 1e-5,
                is_tied: true,
            };
            static MODEL: std::sync::LazyLock<Model<Q8>> =
                std::sync::LazyLock::new(|| Model::seeded(SHAPE, OneThread, 1));

            let mut tokens = tokens.to_vec();
            MODEL.transform(&mut tokens, &mut Cache::default());
            tokens
        }
    };
}

/// The same bytes as a build's own structs, so that all builds share one buffer.
///
/// # Safety
///
/// The two types have one layout, and any value of either is one of the other.
unsafe fn structs<T, S>(numbers: &[T]) -> &[S] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(numbers.as_ptr().cast(), numbers.len()) }
}

/// # Safety
///
/// As for [`structs`].
unsafe fn structs_mut<T, S>(numbers: &mut [T]) -> &mut [S] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(numbers.as_mut_ptr().cast(), numbers.len()) }
}

/// Values in each token of the transformer.
pub const TOKEN: usize = 256;

#[path = "../../simd-examples/src"]
pub mod ours {
    use simd_core::vectorize;
    pub use simd_examples::kernels;
    namespace!(ours);
}

#[path = "../../simd-examples/src"]
#[allow(dead_code, unused_imports, reason = "not every example is timed")]
pub mod plain {
    pub mod kernels;
    use simd_benchmark_attributes::plain as vectorize;
    namespace!(plain);
}

#[path = "../../simd-examples/src"]
#[allow(dead_code, unused_imports, reason = "not every example is timed")]
#[allow(clippy::duplicate_mod, reason = "the same source under another attribute")]
pub mod multiversion {
    pub mod kernels;
    use simd_benchmark_attributes::multiversioned as vectorize;
    namespace!(multiversion);
}

/// The same quantised blocks, in the type of each build.
pub struct Blocks {
    pub ours: Vec<ours::Block>,
    pub plain: Vec<plain::Block>,
    pub multiversion: Vec<multiversion::Block>,
}
