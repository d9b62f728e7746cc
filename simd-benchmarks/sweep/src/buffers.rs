//! The memory that the loops work on.

/// Elements in each buffer.
const LENGTH: usize = 1 << 16;

/// An output and two inputs of one type.
pub struct Operands<T> {
    pub out: Vec<T>,
    pub a: Vec<T>,
    pub b: Vec<T>,
}

impl<T> Operands<T> {
    fn new(mut element: impl FnMut() -> T) -> Self {
        // Buffers that are a multiple of a page apart would make loads wait for unrelated stores.
        let mut buffer =
            |skew: usize| (0..LENGTH + skew / size_of::<T>()).map(|_| element()).collect();
        Self { out: buffer(1344), a: buffer(1344), b: buffer(1344) }
    }
}

/// Integers are from 1 to 100, and floats from 1 to 2, so that no loop reaches a subnormal.
pub struct Buffers {
    pub u8: Operands<u8>,
    pub i16: Operands<i16>,
    pub i32: Operands<i32>,
    pub u32: Operands<u32>,
    pub i64: Operands<i64>,
    pub f32: Operands<f32>,
    pub f64: Operands<f64>,
}

impl Buffers {
    pub fn seeded() -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        Self {
            u8: Operands::new(|| random.u8(1..=100)),
            i16: Operands::new(|| random.i16(1..=100)),
            i32: Operands::new(|| random.i32(1..=100)),
            u32: Operands::new(|| random.u32(1..=100)),
            i64: Operands::new(|| random.i64(1..=100)),
            f32: Operands::new(|| 1.0 + random.f32()),
            f64: Operands::new(|| 1.0 + random.f64()),
        }
    }
}
