//! Tests the user's word that a function does what `as` does.

use core::fmt::Debug;

use super::{Lane, is_same_type, retype};

/// A lane, with the values at which conversions differ.
pub trait Edges: Lane + PartialEq + Debug + 'static {
    /// Those values.
    const EDGES: &[Self];
}

macro_rules! edges {
    ($($($lane:ty)*: $values:expr;)*) => {$($(
        impl Edges for $lane {
            const EDGES: &[Self] = &$values;
        }
    )*)*};
}

edges! {
    bool: [false, true];
    i8 i16 i32 i64 isize u8 u16 u32 u64 usize:
        [0, 1, 100, !0, !1, Self::MIN, Self::MAX, Self::MAX / 2, Self::MAX / 2 + 1, Self::MAX / 3];
    f32 f64: [0.0, 0.1, 0.5, 1.5, 2.75, -1.0, -2.75, 256.5, 7e4, 5e9, Self::MIN, Self::MAX, Self::INFINITY, Self::NAN];
}

/// Gives `true`. `From` and `To` are the user's names for two types, which may be `A` and `B`.
///
/// # Panics
///
/// If they are, and the two conversions differ.
#[track_caller]
pub fn check_cast<From, To, A: Edges, B: Edges>(
    name: &str,
    theirs: impl Fn(From) -> To,
    ours: impl Fn(A) -> B,
) -> bool {
    if is_same_type::<From, A>() && is_same_type::<To, B>() {
        for value in A::EDGES {
            let given: B = retype::<To, B, B>(&theirs(retype::<A, From, A>(value)));
            let meant = ours(*value);
            let is_nan = |value: B| value.ne(&{ value });
            assert!(
                given == meant || (is_nan(given) && is_nan(meant)),
                "`casts(…)` lists `{name}`, but it turns {value:?} into {given:?}, and `as` into {meant:?}"
            );
        }
    }
    true
}
