//! Reductions and widening sums.

use simd_core::__private::vector::{ADD, Arithmetic, MUL};
use simd_core::vector::{Float, Integer, Lane, Portable, Simd, Vector};

use crate::inputs::{Inputs, Random, raw, same};

macro_rules! integer_reductions {
    ($ty:ident) => {
        let mut random = Random::new(3);
        each_back_end!(simd => for _ in 0..50 {
            let a = simd.load(&random.lanes::<$ty>(64));
            let fold = |a: &[$ty], op: fn($ty, $ty) -> $ty| a.iter().copied().reduce(op).unwrap();
            let odd = a | simd.splat(1);
            assert_eq!(a.reduce_add(), fold(a.as_slice(), $ty::wrapping_add));
            assert_eq!(odd.reduce_mul(), fold(odd.as_slice(), $ty::wrapping_mul));
            assert_eq!(a.reduce_min(), fold(a.as_slice(), Ord::min));
            assert_eq!(a.reduce_max(), fold(a.as_slice(), Ord::max));
            assert_eq!(a.reduce_xor(), fold(a.as_slice(), |a, b| a ^ b));
            let bits = simd.splat(1) << a;
            assert_eq!(bits.reduce_or(), fold(bits.as_slice(), |a, b| a | b));
            assert_eq!((!bits).reduce_and(), !bits.reduce_or());
        });
    };
}

macro_rules! float_reductions {
    ($ty:ident) => {
        each_back_end!(simd => {
            let a = simd.vector_from_fn(|lane| (lane % 8) as $ty - 2.5);
            assert_eq!(a.reduce_add(), a.as_slice().iter().sum());
            assert_eq!(a.reduce_mul(), a.as_slice().iter().product());
            assert!(simd.splat::<$ty>(-0.0).reduce_add().is_sign_negative());
            assert!(simd.splat($ty::NAN).reduce_min().is_nan());
            for lane in 0..a.as_slice().len() {
                let mut a = a;
                a.as_mut_slice()[lane] = $ty::NAN;
                let lanes = || a.as_slice().iter().copied();
                assert_eq!(Some(a.reduce_min()), lanes().reduce($ty::min));
                assert_eq!(Some(a.reduce_max()), lanes().reduce($ty::max));
            }
            check_order(simd, |n| 1.0 / n as $ty);
        });
    };
}

fn check_order<S: Simd, T: Float>(simd: S, value: fn(usize) -> T) {
    let inputs = [3, 4].map(|first| raw(simd.vector_from_fn(|lane| value(first + 2 * lane))));
    let values = || (3..3 + 2 * Vector::<T, S>::LANES).map(value);
    let start = value(7);
    // SAFETY: the token proves the features.
    let (sum, product) = unsafe {
        let sum = S::Isa::fold_in_order::<T, ADD, 2>(start, inputs);
        (sum, S::Isa::fold_in_order::<T, MUL, 2>(start, inputs))
    };
    assert!(same(sum, values().fold(start, |a, b| a + b)));
    assert!(same(product, values().fold(start, |a, b| a * b)));
}

tests!(integer_reductions: i8 i16 i32 i64 u8 u16 u32 u64);
tests!(float_reductions: f32 f64);

type Adder<S, T, U, A> = fn(Vector<A, S>, Vector<T, S>, Vector<U, S>) -> Vector<A, S>;

/// Checks the total after each vector of the inputs, and after vectors of equal extreme lanes.
fn check_total<S: Simd, T: Lane, U: Lane, A: Integer>(
    simd: S,
    inputs: &Inputs<T>,
    add: Adder<S, T, U, A>,
    term: fn(u64, u64) -> u64,
) {
    let lanes = Vector::<T, S>::LANES;
    let shares =
        add(simd.splat(A::default()), simd.splat(T::from_word(2)), simd.splat(U::from_word(1)));
    let share = A::from_word(term(2, 1) * u64::from(A::BITS / T::BITS));
    assert!(shares.eq(simd.splat(share)).all(), "{simd:?}: the lanes have unequal shares");

    let extremes =
        [T::ONES, T::TOP_BIT, T::TOP_BIT - 1].map(|word| vec![T::from_word(word); lanes]);
    let extremes = extremes.iter().flat_map(|a| extremes.iter().map(move |b| (&a[..], &b[..])));
    let (mut total, mut expected) = (simd.splat(A::default()), 0u64);
    for (a, b) in inputs.0[0].chunks(lanes).zip(inputs.0[1].chunks(lanes)).chain(extremes) {
        let (a, b) = (simd.load(a), simd.load(b).bitcast::<U>());
        total = add(total, a, b);
        for (a, b) in a.as_slice().iter().zip(b.as_slice()) {
            expected = expected.wrapping_add(term(a.to_word(), b.to_word()));
        }
        assert_eq!(total.reduce_add(), A::from_word(expected), "{simd:?}: {a:?} and {b:?}");
    }
}

macro_rules! widening {
    ($ty:ident, $other:ty, $($total:ty),*) => {
        let (inputs, product) = (Inputs::<$ty>::new(), u64::wrapping_mul);
        each_extension!(simd => {$(
            check_total::<_, _, $ty, $total>(simd, &inputs, |t, a, _| t.add_lanes(a), |a, _| a);
            check_total::<_, _, $ty, $total>(simd, &inputs, Vector::add_products, product);
            check_total::<_, _, $other, $total>(simd, &inputs, Vector::add_products, product);
        )*});
    };
}

macro_rules! distances {
    ($ty:ident) => {
        let inputs = Inputs::new();
        each_extension!(simd => {
            check_total::<_, _, _, $ty>(simd, &inputs, Vector::add_abs_diffs, u64::abs_diff);
        });
    };
}

tests!(widening: i8(u8, i16, i32, i64) u8(i8, u16, i32, u64) i16(u16, i32, i64) u16(i16, u32, u64)
    i32(u32, i64) u32(i32, u64));
tests!(distances: u16 u32 u64);

/// One product at a time, so that the order of the sum cannot matter.
#[cfg(feature = "half")]
#[test]
fn small_float_products_are_fused() {
    use half::{bf16, f16};

    let [a, b, c] = Inputs::<u16>::new().0;
    each_extension!(simd => for case in (0..a.len()).step_by(a.len().div_ceil(500)) {
        let lanes = simd.splat(0u16).as_slice().len();
        let only = |bits| simd.vector_from_fn(|lane| if lane == case % lanes { bits } else { 0 });
        let (a, b, start) = (a[case], b[case], f16::from_bits(c[case] & 0xbfff).to_f32() + 0.0);
        let agrees = |total: &[f32], a: f32, b: f32| {
            let changed: Vec<_> = total.iter().filter(|&&lane| lane != start).collect();
            let (found, expected) = (**changed.first().unwrap_or(&&start), a.mul_add(b, start));
            changed.len() <= 1 && same(found + 0.0, expected + 0.0)
        };
        let total = simd.splat(start).add_f16_products(only(a), only(b));
        assert!(agrees(total.as_slice(), f16::from_bits(a).into(), f16::from_bits(b).into()));
        let total = simd.splat(start).add_bf16_products(only(a), only(b));
        assert!(agrees(total.as_slice(), bf16::from_bits(a).into(), bf16::from_bits(b).into()));
    });
}
