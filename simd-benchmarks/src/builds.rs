//! The examples' source, built in three ways.

/// The kernels of one build, in one namespace. Those that take a type of their own build get a
/// function whose signature is the same in every build.
macro_rules! namespace {
    ($build:ident) => {
        pub use kernels::{
            audio::*, maps::relu as dispatch, maps::*, math::*, nests::*, pixels::*,
        };
        pub use kernels::{quantised::*, reductions::*, search::*};

        pub fn decode_blocks(blocks: &super::Blocks, weights: &mut [f32]) {
            kernels::quantised::decode_blocks(&blocks.$build, weights);
        }

        pub fn thumbnail(rgb: &[u8], width: usize, size: usize) -> Vec<u8> {
            kernels::thumbnail::thumbnail(rgb, width, size).samples
        }

        pub fn transformer(tokens: &[f32]) -> Vec<f32> {
            use kernels::transformer::{Block, Cache, Shape};
            const SHAPE: Shape = Shape { heads: 4, head_size: super::TOKEN / 4, hidden: 768 };
            static BLOCK: std::sync::LazyLock<Block> =
                std::sync::LazyLock::new(|| Block::seeded(SHAPE, 1));

            let mut tokens = tokens.to_vec();
            BLOCK.forward(&mut tokens, &mut Cache::default());
            tokens
        }
    };
}

/// Values in each token of the transformer.
pub const TOKEN: usize = 256;

pub mod ours {
    pub use simd_examples::kernels;
    namespace!(ours);
}

#[path = "../../simd-examples/src"]
#[allow(dead_code, reason = "not every example is timed")]
pub mod plain {
    pub mod kernels;
    use simd_benchmark_attributes::{plain as lanewise, plain as vectorize};
    namespace!(plain);
}

#[path = "../../simd-examples/src"]
#[allow(dead_code, reason = "not every example is timed")]
#[allow(clippy::duplicate_mod, reason = "the same source under another attribute")]
pub mod multiversion {
    pub mod kernels;
    use simd_benchmark_attributes::{inlined as lanewise, multiversioned as vectorize};
    namespace!(multiversion);
}

/// The same quantised blocks, in the type of each build.
pub struct Blocks {
    pub ours: Vec<ours::Block>,
    pub plain: Vec<plain::Block>,
    pub multiversion: Vec<multiversion::Block>,
}
