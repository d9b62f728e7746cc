//! Operations that change the lane type.

use simd_core::__private::vector::Conversion;
use simd_core::vector::{Lane, Portable, Simd, Vector};

use crate::inputs::{Inputs, raw, typed};

/// Checks an operation on slices that starts at the first two operands and the results.
macro_rules! check {
    ($inputs:ident, |$simd:ident, $a:ident, $b:pat_param, $to:ident| $vector:expr, $value:expr) => {
        let expected = $inputs.expect(|$a, $b, _| $value);
        each_back_end!($simd => $inputs.check($simd, stringify!($value), &expected,
            &|$simd, [$a, $b, _], $to| $vector));
    };
}

fn load_pair<S: Simd, T: Lane>(simd: S, from: &[T]) -> [Vector<T, S>; 2] {
    [simd.load(from), simd.load(&from[Vector::<T, S>::LANES..])]
}

fn store_pair<S: Simd, T: Lane>([low, high]: [Vector<T, S>; 2], to: &mut [T]) {
    low.store(to);
    high.store(&mut to[Vector::<T, S>::LANES..]);
}

macro_rules! casts {
    ($ty:ident, $($to:ty),*) => {
        let inputs = Inputs::<$ty>::new();
        $(check!(inputs, |simd, a, _, to| simd.load(a).cast::<$to>().store(to), a as $to);)*
    };
}

macro_rules! widths {
    ($ty:ident, $wide:ty) => {
        let (narrow, wide) = (Inputs::<$ty>::new(), Inputs::<$wide>::new());
        check!(narrow, |simd, a, _, to| store_pair(simd.load(a).widen(), to), a as $wide);
        check!(
            wide,
            |simd, a, _, to| Vector::<$ty, _>::narrow(load_pair(simd, a)).store(to),
            a as $ty
        );
    };
}

macro_rules! products {
    ($ty:ident, $wide:ty) => {
        let inputs = Inputs::<$ty>::new();
        check!(
            inputs,
            |simd, a, b, to| store_pair(simd.load(a).widening_mul(simd.load(b)), to),
            a as $wide * b as $wide
        );
    };
}

macro_rules! saturation {
    ($ty:ident, $($to:ty),*) => {
        let inputs = Inputs::<$ty>::new();
        $(check!(
            inputs,
            |simd, a, _, to| Vector::saturating_narrow(load_pair(simd, a)).store(to),
            (a as i128).clamp(<$to>::MIN.into(), <$to>::MAX.into()) as $to
        );)*
    };
}

fn extend<S: Simd, T: Lane, W: Lane>(simd: S, from: &[T], to: &mut [W]) {
    for at in (0..Vector::<T, S>::LANES).step_by(Vector::<W, S>::LANES) {
        let leading = raw(simd.load_partial(&from[at..], T::default()));
        // SAFETY: the token proves the features.
        typed(simd, unsafe { S::Isa::extend::<T, W>(leading) }).store(&mut to[at..]);
    }
}

macro_rules! extension {
    ($ty:ident, $($to:ty),*) => {
        let inputs = Inputs::<$ty>::new();
        $(check!(inputs, |simd, a, _, to| extend(simd, a, to), a as $to);)*
    };
}

tests!(casts: f32(i32, u32) f64(i64, u64) i32(f32, u32) u32(f32) i64(f64) u64(f64));
tests!(widths: i8(i16) i16(i32) i32(i64) u8(u16) u16(u32) u32(u64) f32(f64));
tests!(products: i8(i16) i16(i32) i32(i64) u8(u16) u16(u32) u32(u64));
tests!(saturation: i16(i8, u8) i32(i16, u16) i64(i32, u32) u16(i8, u8) u32(i16, u16) u64(i32, u32));
tests!(extension: i8(u16, i32, u64) u8(u16, i32, u64) i16(u32, i64) u16(u32, i64) i32(u64) u32(i64));

#[cfg(feature = "half")]
#[test]
fn f16_matches_the_half_crate() {
    use half::f16;

    let halves = Inputs::<u16>::new();
    check!(
        halves,
        |simd, a, _, to| store_pair(simd.load(a).decode_f16(), to),
        f16::from_bits(a).to_f32_const()
    );

    // Each `f16`, and the floats around the tie between it and the next.
    let near = halves.0[0].iter().zip([0, 0xfff, 0x1000, 0x1001, 0x1000].iter().cycle());
    let near = near.map(|(&a, rest)| f32::from_bits(f16::from_bits(a).to_f32().to_bits() | rest));
    let values: Vec<f32> = near.chain(Inputs::new().0[0].iter().copied()).collect();
    let singles = Inputs([values.clone(), values.clone(), values]);
    check!(
        singles,
        |simd, a, _, to| {
            let bits = Vector::encode_f16(load_pair(simd, a));
            (bits & simd.splat(0x7fff))
                .gt(simd.splat(0x7c00))
                .select(simd.splat(!0), bits)
                .store(to)
        },
        if a.is_nan() { !0 } else { f16::from_f32_const(a).to_bits() }
    );
}

/// The operations that work on each of AVX2's blocks by itself.
#[cfg(target_arch = "x86_64")]
mod blocks {
    use simd_core::vector::Avx2;

    use super::*;
    use crate::inputs::Raw;

    /// Undoes the order in which blocks widen.
    fn store_sorted<T: Lane>(simd: Avx2, pair: [Raw<Avx2>; 2], to: &mut [T]) {
        store_pair(pair.map(|register| typed(simd, register)), to);
        let (second, third) = to[16 / T::BYTES..48 / T::BYTES].split_at_mut(16 / T::BYTES);
        second.swap_with_slice(third);
    }

    macro_rules! widening {
        ($ty:ident, $wide:ty) => {
            let Some(simd) = Avx2::new() else { return };
            let inputs = Inputs::<$ty>::new();
            let values = inputs.expect(|a, _, _| a as $wide);
            let products = inputs.expect(|a, b, _| a as $wide * b as $wide);
            // SAFETY: the token proves the features.
            inputs.check(simd, "widen", &values, &|simd, [a, ..], to| unsafe {
                let a = raw(simd.load(a));
                let low = Avx2::widen_blocks::<$ty, false>(a);
                store_sorted(simd, [low, Avx2::widen_blocks::<$ty, true>(a)], to);
            });
            // SAFETY: the token proves the features.
            inputs.check(simd, "widening_mul", &products, &|simd, [a, b, _], to| unsafe {
                let (a, b) = (raw(simd.load(a)), raw(simd.load(b)));
                let low = Avx2::widening_mul_blocks::<$ty, false>(a, b);
                store_sorted(simd, [low, Avx2::widening_mul_blocks::<$ty, true>(a, b)], to);
            });
        };
    }

    macro_rules! narrowing_twice {
        ($ty:ident, $half:ty, $quarter:ty) => {
            let Some(simd) = Avx2::new() else { return };
            let inputs = Inputs::<$ty>::new();
            let expected = inputs.expect(|a, _, _| a as $quarter);
            // SAFETY: the token proves the features.
            inputs.check(simd, "narrow", &expected, &|simd, [a, ..], to| unsafe {
                let [low, high] = [a, &a[64 / size_of::<$ty>()..]].map(|a| {
                    let [low, high] = load_pair(simd, a).map(raw);
                    Avx2::narrow_blocks::<$ty>(low, high)
                });
                typed(simd, Avx2::sort_eighths(Avx2::narrow_blocks::<$half>(low, high))).store(to);
            });
        };
    }

    tests!(widening: i8(i16) i16(i32) i32(i64) u8(u16) u16(u32) u32(u64));
    tests!(narrowing_twice: u32(u16, u8) u64(u32, u16));
}

/// The operations that only NEON has.
#[cfg(target_arch = "aarch64")]
mod neon {
    use simd_core::vector::Neon;

    use super::*;

    macro_rules! shifted_narrowing {
        ($ty:ident, $half:ty) => {
            let (simd, inputs) = (Neon::new().unwrap(), Inputs::<$ty>::new());
            let plain = inputs.expect(|a, _, _| (a >> 3) as $half);
            let rounded = inputs.expect(|a, _, _| ((a as i128 + 128) >> 8) as $half);
            let ops =
                [Neon::shift_and_narrow::<$ty, false, 3>, Neon::shift_and_narrow::<$ty, true, 8>];
            for (op, expected) in ops.into_iter().zip([plain, rounded]) {
                inputs.check(simd, "shift_and_narrow", &expected, &|simd, [a, ..], to| {
                    let [low, high] = load_pair(simd, a).map(raw);
                    // SAFETY: the token proves the features.
                    typed(simd, unsafe { op(low, high) }).store(to);
                });
            }
        };
    }

    macro_rules! limits {
        ($ty:ident) => {
            let (simd, inputs) = (Neon::new().unwrap(), Inputs::<$ty>::new());
            let upper = inputs.expect(|a, _, _| if 1.5 < a { 1.5 } else { a });
            let lower = inputs.expect(|a, _, _| if a < 1.5 { 1.5 } else { a });
            let ops = [Neon::min_or_nan::<$ty>, Neon::max_or_nan::<$ty>];
            for (op, expected) in ops.into_iter().zip([upper, lower]) {
                inputs.check(simd, "limit", &expected, &|simd, [a, ..], to| {
                    let (limit, a) = (raw(simd.splat::<$ty>(1.5)), raw(simd.load(a)));
                    // SAFETY: the token proves the features.
                    typed(simd, unsafe { op(limit, a) }).store(to);
                });
            }
        };
    }

    tests!(shifted_narrowing: i16(u8) u16(u8) i32(i16) u64(u32));
    tests!(limits: f32 f64);
}
