//! The two float formats.

/// A float format. The tools hold the values of both as `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

impl Precision {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Single, Self::Double];

    pub(crate) fn choose<T>(self, [single, double]: [T; 2]) -> T {
        if self == Self::Single { single } else { double }
    }

    pub(crate) fn bits(self) -> u32 {
        self.choose([32, 64])
    }

    /// The length of the significand, with its leading bit.
    pub(crate) fn digits(self) -> i32 {
        self.choose([24, 53])
    }

    pub(crate) fn max_exponent(self) -> i32 {
        self.choose([127, 1023])
    }

    pub(crate) fn round(self, value: f64) -> f64 {
        self.choose([value as f32 as f64, value])
    }

    /// The shortest decimal that reads back as `value`.
    pub(crate) fn literal(self, value: f64) -> String {
        self.choose([format!("{:e}", value as f32), format!("{value:e}")])
    }
}

impl std::fmt::Display for Precision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.choose(["f32", "f64"]))
    }
}
