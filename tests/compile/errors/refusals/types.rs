use simd_core::vectorize;

macro_rules! declare {
    ($name:ident, $unread:pat) => {
        pub struct $name {
            weights: Vec<f32>,
            bias: f32,
        }
    };
}

declare!(Model, _);

impl Model {
    #[vectorize]
    pub fn only_fields(&mut self) {
        for i in 0..self.weights.len() {
            self.weights[i] += self.bias;
        }
    }
}

#[vectorize]
pub fn generic<T: Unit + std::ops::AddAssign>(x: &mut [T], k: T) {
    for v in x {
        *v += k;
    }
}

pub type Sample = i16;

#[vectorize(types(Sample = [u8, u16]))]
pub fn alias(x: &mut [Sample]) {
    for v in x {
        *v >>= 1;
    }
}

#[vectorize]
pub fn too_wide(x: &[u64]) -> u128 {
    x.iter().map(|&v| v as u128).sum()
}

/// No number has it, so none is implied.
pub trait Unit: Copy {}
impl Unit for std::time::Duration {}

fn main() {}
