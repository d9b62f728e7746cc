//! The values that inputs hold.

use fastrand::Rng;
use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};

/// What a generated function needs of an input's values.
#[derive(Clone, Copy)]
pub enum Data {
    /// Nothing.
    Any,
    /// Whole numbers from −8 to 8, whose sums are exact in any order. A few are not finite.
    Exact,
    /// Indices into a slice of this length. A few are out of its range.
    Below(usize),
}

/// How the values of one input vary.
#[derive(Clone, Copy)]
pub enum Style {
    /// Edge cases, small values and random ones.
    Mixed,
    /// Random values, with no infinity or NaN to swallow a sum.
    Random,
    /// Small values, with many ties.
    Small,
    /// One value and a few outliers, so that exits come late and sums reach their extremes.
    Calm,
}

/// A type that inputs are made of.
///
/// # Safety
///
/// The low bytes of whatever `Format::draw` gives for `FORMAT` must be a value of the type.
pub unsafe trait Element: Copy {
    #[doc(hidden)]
    const FORMAT: Format;
}

/// An [`Element`] as a value, so that batches need not compile the code that fills buffers.
#[derive(Clone, Copy)]
pub struct Format {
    pub(crate) bytes: usize,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Bool,
    Integer,
    Float { encode: fn(f64) -> u64, decode: fn(u64) -> f64 },
}

macro_rules! elements {
    ($($($ty:ty),+ => $kind:expr;)*) => {$($(
        // SAFETY: Any bits are a number, and a `Kind::Bool` is drawn as 0 or 1.
        unsafe impl Element for $ty {
            const FORMAT: Format = Format { bytes: size_of::<$ty>(), kind: $kind };
        }
    )+)*};
}

macro_rules! small_float {
    ($ty:ty) => {
        Kind::Float {
            encode: |x| <$ty>::from_f32(x as f32).to_bits().into(),
            decode: |bits| <$ty>::from_bits(bits as _).to_f32().into(),
        }
    };
}

elements! {
    bool => Kind::Bool;
    u8, i8, u16, i16, u32, i32, u64, i64, usize => Kind::Integer;
    f32 => Kind::Float {
        encode: |x| (x as f32).to_bits().into(),
        decode: |bits| f32::from_bits(bits as u32).into(),
    };
    f64 => Kind::Float { encode: f64::to_bits, decode: f64::from_bits };
    f16 => small_float!(f16);
    bf16 => small_float!(bf16);
    F8E4M3 => small_float!(F8E4M3);
    F8E5M2 => small_float!(F8E5M2);
}

#[rustfmt::skip]
const FLOAT_EDGES: [f64; 22] = [
    0.0, 0.5, 1.0, 1.5, 2.5, 0.49999997, 0.499_999_999_999_999_94, 127.5, 255.5, 256.0, 65519.0,
    65536.0, 8_388_609.0, 2_147_483_648.0, 3e9, 1e19, 3.4e38, 1e-7, 1e-40, 1e-310,
    f64::INFINITY, f64::NAN,
];

impl Format {
    /// Fills `bytes` with elements. Outliers favour the value that `needle` seeds.
    pub(crate) fn fill(self, bytes: &mut [u8], data: Data, style: Style, needle: u64, seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let count = bytes.len() / self.bytes;
        let usual = self.draw(data, style, rng);
        let outliers = rng.usize(..3);
        for element in bytes.chunks_exact_mut(self.bytes) {
            let bits = if rng.usize(..count) < outliers {
                self.outlier(data, needle, rng)
            } else if let Style::Calm = style {
                usual
            } else {
                self.draw(data, style, rng)
            };
            element.copy_from_slice(&bits.to_le_bytes()[..self.bytes]);
        }
    }

    pub(crate) fn draw(self, data: Data, style: Style, rng: &mut Rng) -> u64 {
        let style = match style {
            Style::Mixed | Style::Calm => match rng.u8(..3) {
                0 => Style::Small,
                1 => Style::Random,
                _ => Style::Mixed,
            },
            style => style,
        };
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        match (self.kind, data, style) {
            (Kind::Bool, ..) => rng.u64(..2),
            (_, Data::Below(length), _) => rng.usize(..length.max(1)) as u64,
            (Kind::Integer, _, Style::Small) => rng.i64(-2..=8) as u64,
            (Kind::Integer, _, Style::Random) => rng.u64(..),
            (Kind::Integer, ..) => {
                let bits = self.bytes as u32 * 8;
                let powers = [0, bits / 4, bits / 2 - 1, bits / 2, bits - 1, rng.u32(..bits)];
                let power = (1u64 << powers[rng.usize(..powers.len())]).wrapping_sub(rng.u64(..2));
                if rng.bool() { power } else { !power }
            }
            (Kind::Float { encode, .. }, Data::Exact, _)
            | (Kind::Float { encode, .. }, _, Style::Small) => {
                encode(sign * f64::from(rng.u8(..9)))
            }
            (Kind::Float { encode, .. }, _, Style::Random) => {
                encode(sign * rng.f64() * f64::from(1u32 << rng.u32(..10)))
            }
            (Kind::Float { encode, decode }, ..) => {
                let any = rng.u64(..);
                // Rust's own `min` and `max` treat a signalling NaN differently on each platform.
                if rng.bool() && !decode(any).is_nan() {
                    any
                } else {
                    encode(sign * FLOAT_EDGES[rng.usize(..FLOAT_EDGES.len())])
                }
            }
        }
    }

    pub(crate) fn outlier(self, data: Data, needle: u64, rng: &mut Rng) -> u64 {
        match (self.kind, data) {
            (Kind::Integer, Data::Below(length)) if rng.u8(..4) == 0 => {
                [length as u64, u64::MAX, 1 << 31, 1 << 32][rng.usize(..4)]
            }
            (Kind::Float { encode, .. }, Data::Exact) if rng.u8(..4) == 0 => {
                // FP8 saturates an infinity to a large number, so it only gets NaNs.
                let infinite = self.bytes > 1 && rng.bool();
                encode(if infinite { f64::INFINITY } else { f64::NAN })
            }
            _ if rng.bool() => self.draw(data, Style::Mixed, &mut Rng::with_seed(needle)),
            _ => self.draw(data, Style::Mixed, rng),
        }
    }

    /// Whether two elements are the same, counting all NaNs as one.
    pub(crate) fn same(self, a: &[u8], b: &[u8]) -> bool {
        let is_nan =
            |bytes| matches!(self.kind, Kind::Float { decode, .. } if decode(bits(bytes)).is_nan());
        a == b || is_nan(a) && is_nan(b)
    }

    pub(crate) fn show(self, element: &[u8]) -> String {
        match self.kind {
            Kind::Float { decode, .. } => format!("{:?}", decode(bits(element))),
            _ => format!("{:#x}", bits(element)),
        }
    }
}

fn bits(element: &[u8]) -> u64 {
    element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
