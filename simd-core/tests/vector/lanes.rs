//! Operations that keep the lane type.

use simd_core::__private::vector::Arithmetic;
use simd_core::vector::{Lane, Mask, Portable, Simd, Vector};

use crate::inputs::{Inputs, Random, raw, typed};

/// Checks rows of `vector expression => scalar expression`, both in terms of the three operands.
macro_rules! check {
    ($inputs:ident, $simd:ident, |$a:ident, $b:ident, $c:ident|
        $($vector:expr => $scalar:expr,)*) => {$(
        #[allow(unused_variables, reason = "most operations take fewer operands")]
        {
            let expected = $inputs.expect(|$a, $b, $c| $scalar);
            each_back_end!($simd => check($simd, &$inputs, stringify!($vector), &expected,
                |$simd, $a, $b, $c| $vector));
        }
    )*};
}

type Ternary<S, T> = fn(S, Vector<T, S>, Vector<T, S>, Vector<T, S>) -> Vector<T, S>;

fn check<S: Simd, T: Lane>(
    simd: S,
    inputs: &Inputs<T>,
    name: &str,
    expected: &[T],
    op: Ternary<S, T>,
) {
    inputs.check(simd, name, expected, &|simd, [a, b, c], to| {
        op(simd, simd.load(a), simd.load(b), simd.load(c)).store(to);
    });
}

/// One where the mask is set, and zero elsewhere.
fn flag<S: Simd, T: Lane + From<bool>>(simd: S, mask: Mask<T, S>) -> Vector<T, S> {
    mask.select(simd.splat(true.into()), simd.splat(false.into()))
}

/// Wraps operations that only generated code has.
macro_rules! hidden {
    ($($name:ident)*) => {$(
        fn $name<S: Simd, T: Lane>(simd: S, a: Vector<T, S>, b: Vector<T, S>) -> Vector<T, S> {
            // SAFETY: the token proves the features.
            typed(simd, unsafe { S::Isa::$name::<T>(raw(a), raw(b)) })
        }
    )*};
}

hidden!(div lesser greater);

macro_rules! comparisons {
    ($inputs:ident) => {
        check!($inputs, simd, |a, b, c|
            flag(simd, a.eq(b)) => (a == b).into(),
            flag(simd, a.ne(b)) => (a != b).into(),
            flag(simd, a.gt(b)) => (a > b).into(),
            flag(simd, a.ge(b)) => (a >= b).into(),
            a.lt(b).select(c, a) => if a < b { c } else { a },
        );
    };
}

macro_rules! integers {
    ($ty:ident) => {
        let inputs = Inputs::<$ty>::new();
        comparisons!(inputs);
        check!(inputs, simd, |a, b, c|
            a + b => a.wrapping_add(b),
            a - b => a.wrapping_sub(b),
            a.mul_add(b, c) => a.wrapping_mul(b).wrapping_add(c),
            !(a & b) ^ (a | c) => !(a & b) ^ (a | c),
            a << b => a.wrapping_shl(b as u32),
            a >> b => a.wrapping_shr(b as u32),
            a.min(b) => a.min(b),
            a.max(b) => a.max(b),
            a.saturating_add(b) => a.saturating_add(b),
            a.saturating_sub(b) => a.saturating_sub(b),
            a.abs_diff(b).cast() => a.abs_diff(b) as $ty,
            a.mul_high(b) => ((a as i128).wrapping_mul(b as i128) >> $ty::BITS) as $ty,
            a.rounding_average(b) => ((a as i128 + b as i128 + 1) >> 1) as $ty,
            a.count_ones() => a.count_ones() as $ty,
            a.leading_zeros() => a.leading_zeros() as $ty,
            (b.eq(simd.splat(0)) | a.eq(simd.splat($ty::MIN)) & b.eq(simd.splat(!0)))
                .select(simd.splat(0), div(simd, a, b)) => a.checked_div(b).unwrap_or(0),
        );
    };
}

macro_rules! signed {
    ($ty:ident) => {
        let inputs = Inputs::<$ty>::new();
        check!(inputs, simd, |a, b, c| -a => a.wrapping_neg(), a.abs() => a.wrapping_abs(),);
    };
}

macro_rules! floats {
    ($ty:ident) => {
        let inputs = Inputs::<$ty>::new();
        comparisons!(inputs);
        check!(inputs, simd, |a, b, c|
            a + b => a + b,
            a - b => a - b,
            a * b => a * b,
            a / b => a / b,
            -a => -a,
            a.abs() => a.abs(),
            a.mul_add(b, c) => a.mul_add(b, c),
            a.mul_add(b, -(a * b)) => a.mul_add(b, -(a * b)),
            a.sqrt() => a.sqrt(),
            a.floor() => a.floor(),
            a.ceil() => a.ceil(),
            a.trunc() => a.trunc(),
            a.round() => a.round(),
            a.round_ties_even() => a.round_ties_even(),
            a.copysign(b) => a.copysign(b),
            lesser(simd, a, b) => if a < b { a } else { b },
            greater(simd, a, b) => if a > b { a } else { b },
        );
        // A signalling NaN wins on Arm, as in scalar code. Adding zero hides which zero won a tie.
        let mut inputs = inputs;
        if cfg!(target_arch = "aarch64") {
            inputs.0.iter_mut().flatten().filter(|a| a.is_nan()).for_each(|a| *a = $ty::NAN);
        }
        check!(inputs, simd, |a, b, c|
            a.min(b) + simd.splat(0.0) => 0.0 + if a < b || b.is_nan() { a } else { b },
            a.max(b) + simd.splat(0.0) => 0.0 + if a > b || b.is_nan() { a } else { b },
        );
    };
}

/// Every amount, on every top byte, seeded values and the limits.
macro_rules! shifts {
    ($ty:ident) => {
        let mut values = Random::new(1).lanes::<$ty>(124);
        values.extend((0..=255).map(|byte: u8| (byte as $ty).rotate_right(8)));
        values.extend([$ty::MIN, $ty::MAX, 1, !0]);
        let inputs = Inputs([values.clone(), values.clone(), values.clone()]);
        for by in 0..=$ty::BITS {
            let exact = |a: $ty| (2 * a as i128 + (1 << (by % $ty::BITS))) >> (by % $ty::BITS + 1);
            let left: Vec<_> = values.iter().map(|a| a.wrapping_shl(by)).collect();
            let right: Vec<_> = values.iter().map(|a| a.wrapping_shr(by)).collect();
            let rounded: Vec<_> = values.iter().map(|&a| exact(a) as $ty).collect();
            each_back_end!(simd => {
                inputs.check(simd, "<<", &left, &|s, [a, ..], to| (s.load(a) << by).store(to));
                inputs.check(simd, ">>", &right, &|s, [a, ..], to| (s.load(a) >> by).store(to));
                inputs.check(simd, "rounding_shr", &rounded, &|simd, [a, ..], to| {
                    simd.load(a).rounding_shr(by).store(to);
                });
            });
        }
    };
}

tests!(integers: i8 i16 i32 i64 u8 u16 u32 u64);
tests!(shifts: i8 i16 i32 i64 u8 u16 u32 u64);
tests!(signed: i8 i16 i32 i64);
tests!(floats: f32 f64);
