//! The memory that the loops work on.

const PAGE: usize = 4096;

/// An output and two inputs of one type.
pub struct Operands<T: 'static> {
    pub out: &'static mut [T],
    pub a: &'static [T],
    pub b: &'static [T],
}

impl<T> Operands<T> {
    fn new(set: usize, length: usize, mut element: impl FnMut() -> T) -> Self {
        // Buffers that are a multiple of a page apart would make loads wait for unrelated stores.
        // Like an allocator's, they are aligned to 16 bytes only.
        let mut buffer = |offset: usize| {
            let all =
                Vec::from_iter((0..length + 2 * PAGE / size_of::<T>()).map(|_| element())).leak();
            let bytes = all.as_ptr().addr().wrapping_neg() % PAGE + offset;
            &mut all[bytes / size_of::<T>()..][..length]
        };
        Self { out: buffer(16 + set * 320), a: buffer(2064), b: buffer(2576) }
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
    pub fn seeded(set: usize, length: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        Self {
            u8: Operands::new(set, length, || random.u8(1..=100)),
            i16: Operands::new(set, length, || random.i16(1..=100)),
            i32: Operands::new(set, length, || random.i32(1..=100)),
            u32: Operands::new(set, length, || random.u32(1..=100)),
            i64: Operands::new(set, length, || random.i64(1..=100)),
            f32: Operands::new(set, length, || 1.0 + random.f32()),
            f64: Operands::new(set, length, || 1.0 + random.f64()),
        }
    }
}
