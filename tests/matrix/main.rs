//! The matrix kernels, called directly, against scalar sums.

mod case;
mod heap;
mod number;
#[cfg(target_arch = "aarch64")]
mod streaming;

use std::thread;

use case::{Case, Layout, Output, Types, Values};
use number::{Described, same};
use simd_core::__private::matrix::{self, Bf16, E4M3, E5M2, F16, Factor, Matrix, Mode, Shape};
use simd_core::Target::{self, *};
use simd_core::with_target;
use simd_harness::{Flavour, Rng, assert_instructions, vector_bytes};

/// An optimised build has the time for more.
const CASES: u64 = if cfg!(debug_assertions) { 6 } else { 40 };

/// The targets with a tile of their own, for each kind of elements.
const BYTES: &[Target] = &[Neon, Dotprod, I8mm, Sve, Sme, Sme2, Avx2, Avx512, Avx512Vnni];
const INTEGERS: &[Target] = &[Neon, Avx2, Avx512];
const SINGLES: &[Target] = &[Neon, Sve, Sme, Sme2, Avx2, Avx512];
const DOUBLES: &[Target] = &[Neon, Sve, Avx2, Avx512];
const FP8: &[Target] = &[Neon, Sve, Fp8, Sme, Sme2, Avx2, Avx512];

macro_rules! element_types {
    ($($name:ident: $a:ty, $b:ty => $c:ty, $targets:ident;)*) => {$(
        #[test]
        fn $name() {
            check_types(Types::of::<$a, $b, $c>(), $targets);
        }
    )*};
}

// Products are also transposed, so a mixed pair covers both of its orders.
element_types! {
    i8_by_i8: i8, i8 => i32, BYTES;
    u8_by_u8: u8, u8 => i32, BYTES;
    u8_by_i8: u8, i8 => i32, BYTES;
    i8_by_u8: i8, u8 => i32, BYTES;
    i16_by_i16: i16, i16 => i32, INTEGERS;
    u16_by_i32: u16, i32 => i32, INTEGERS;
    f32_by_f32: f32, f32 => f32, SINGLES;
    f16_by_bf16: F16, Bf16 => f32, SINGLES;
    f32_by_i8: f32, i8 => f32, SINGLES;
    f64_by_f32: f64, f32 => f64, DOUBLES;
    e4m3_by_e5m2: E4M3, E5M2 => f32, FP8;
    e5m2_by_e4m3: E5M2, E4M3 => f32, FP8;
}

fn available(targets: &[Target]) -> impl Iterator<Item = Target> {
    targets.iter().copied().filter(|target| target.is_available())
}

fn check_types(types: Types, targets: &[Target]) {
    types.check(Scalar, &Case::new(3, 5, 7));
    for target in available(targets) {
        assert_eq!(types.check(target, &Case::new(7, 9, 5)), [target]);
        let lanes = vector_bytes(target) / types.numbers[2].size;
        for seed in 0..CASES {
            let mut rng = Rng::new(seed << 8 | target as u64, Flavour::Random, 0);
            let side = around(&mut rng, &[4, 6, 8, 12, 16, lanes, 2 * lanes, 3 * lanes, 4 * lanes]);
            let rows = match target {
                Sme | Sme2 if side < 20 => around(&mut rng, &[lanes, 2 * lanes]),
                _ => around(&mut rng, &[6, 6, 8, 10, 12, 18]),
            };
            let depth = around(&mut rng, &[1, 4, 8, 16, 18, 32]);
            types.check(target, &vary(&mut rng, rows, side, depth));

            let (few, many) = (rng.range(0..=4), around(&mut rng, &[1, 4, 8, 12, 32, 64, 72]));
            let (m, n) = rng.pick(&[(few, many), (many, few)]);
            let depth =
                around(&mut rng, &[4, 8, 16, 32, 44, if many < 20 { 4 * lanes } else { 1 }]);
            types.check(target, &vary(&mut rng, m, n, depth));
        }
    }
}

/// One of the sizes, or one off it.
fn around(rng: &mut Rng, sizes: &[usize]) -> usize {
    rng.pick(sizes) + rng.range(0..3) - 1
}

fn vary(rng: &mut Rng, m: usize, n: usize, k: usize) -> Case {
    use Layout::*;
    let layouts =
        [Rows, Rows, Columns, Columns, RowsUpwards, ColumnsWithGaps, Scattered, RepeatedRow];
    Case {
        shape: Shape { m, n, k },
        layouts: [rng.pick(&layouts), rng.pick(&layouts), rng.pick(&layouts[..7])],
        values: rng.pick(&[
            Values::Ordinary,
            Values::Ordinary,
            Values::NegativeZeros,
            Values::NonFinite,
        ]),
        output: rng.pick(&[Output::Overwrite, Output::Accumulate, Output::Blocks]),
        seed: rng.bits(),
    }
}

#[test]
fn a_target_without_a_tile_runs_that_of_one_it_implies() {
    let case = Case::new(7, 9, 5);
    for (types, steps_down) in [
        (Types::of::<i8, i8, i32>(), [(Target::Bf16, Neon), (Sve2, Sve), (Fp8, Sve)]),
        (Types::of::<f32, f32, f32>(), [(I8mm, Neon), (Target::Bf16, Neon), (Fp8, Sve)]),
        (Types::of::<f64, f32, f64>(), [(Dotprod, Neon), (Sme2, Neon), (Sve2, Sve)]),
    ] {
        for (target, tile) in steps_down.into_iter().filter(|(target, _)| target.is_available()) {
            assert_eq!(types.check(target, &case), [tile]);
        }
    }
}

#[test]
fn sums_of_negative_zeros_keep_their_sign() {
    for (types, targets) in
        [(Types::of::<f32, f32, f32>(), SINGLES), (Types::of::<E4M3, E5M2, f32>(), FP8)]
    {
        for target in available(targets) {
            for case in [Case::new(7, 9, 5), Case::new(1, 9, 19), Case::new(1, 5, 19).by_columns()]
            {
                for output in [Output::Overwrite, Output::Accumulate] {
                    types.check(target, &Case { values: Values::NegativeZeros, output, ..case });
                }
            }
        }
    }
}

/// The negated operand is copied in pieces, along either of its directions.
#[test]
fn negated_products_of_several_pieces() {
    for (m, n, k, by_rows) in [(50, 51, 47, true), (51, 50, 47, false), (2, 3, 1500, false)] {
        let a: Vec<i8> = (0..m * k).map(|i| (i % 7) as i8 - 3).collect();
        let b: Vec<f32> = (0..k * n).map(|i| (i % 5) as f32 - 2.0).collect();
        let [down, across] = if by_rows { [k, 1] } else { [1, m] };
        let term = |i, j, p: usize| f32::from(a[i * down + p * across]) * b[p * n + j];
        let sum = |at: usize| (0..k).fold(-0.0_f32, |sum, p| sum - term(at / n, at % n, p));
        let expected: Vec<u32> = (0..m * n).map(|at| sum(at).to_bits()).collect();
        for target in available(INTEGERS) {
            let mut c = vec![1.0_f32; m * n];
            let (left, right) = (
                Matrix::new(a.as_ptr(), down as _, across as _),
                Matrix::new(b.as_ptr(), n as _, 1),
            );
            let (shape, output) = (Shape { m, n, k }, Matrix::new(c.as_mut_ptr(), n as _, 1));
            // SAFETY: the CPU runs the target, and the three have this shape.
            heap::without(|| unsafe {
                matrix::multiply_negated(target, shape, left, right, output, Mode::Overwrite(-0.0));
            });
            assert!(c.iter().map(|sum| sum.to_bits()).eq(expected.iter().copied()), "{shape:?}");
        }
    }
}

/// Every width of a strip of sums, with every size of the last group of rows.
#[test]
fn scaled_rows_of_every_width() {
    for types in [Types::of::<i8, u8, i32>(), Types::of::<F16, Bf16, f32>()] {
        for target in available(&[Neon, Dotprod, I8mm, Avx2]) {
            for (n, k) in [(8, 1), (9, 6), (16, 3), (17, 4), (31, 5), (45, 2), (64, 7), (101, 66)] {
                types.check(target, &Case::new(2, n, k));
            }
        }
    }
}

#[test]
fn deep_and_wide_products_are_cut_into_blocks() {
    let (floats, bytes) = (Types::of::<f32, f32, f32>(), Types::of::<u8, i8, i32>());
    for target in available(SINGLES) {
        floats.check(target, &Case::new(5, 9, 515));
    }
    for target in available(BYTES) {
        bytes.check(target, &Case::new(5, 5, 2053).by_columns());
    }
    for target in available(INTEGERS) {
        floats.check(
            target,
            &Case {
                layouts: [Layout::Columns, Layout::Rows, Layout::Rows],
                ..Case::new(101, 5, 83)
            },
        );
        // Strided vectors are copied in pieces, and the last one is short.
        floats.check(target, &Case::new(5, 4, 4097));
        floats.check(target, &Case { output: Output::Blocks, ..Case::new(2, 2051, 1) });
    }
}

/// Without a heap, blocks are so small that these shapes have several in each direction.
#[test]
fn the_stack_is_enough() {
    let cases = [
        Case::new(7, 70, 150).by_columns(),
        Case { output: Output::Blocks, ..Case::new(67, 35, 2) },
        Case { layouts: [Layout::Scattered; 3], output: Output::Blocks, ..Case::new(65, 35, 2) },
    ];
    for (types, targets) in
        [(Types::of::<F16, Bf16, f32>(), SINGLES), (Types::of::<u8, i8, i32>(), BYTES)]
    {
        for target in available(targets) {
            for case in &cases {
                with_target(target, || {
                    types.check_within(target, case, &mut |product| heap::without(product))
                });
            }
        }
    }
}

#[test]
fn a_small_thread_stack_is_enough() {
    let case =
        Case { layouts: [Layout::Scattered; 3], output: Output::Blocks, ..Case::new(9, 17, 9) };
    let run = move || {
        for target in Target::available() {
            Types::of::<E4M3, E5M2, f32>().check(target, &case);
            Types::of::<u8, i8, i32>().check(target, &case);
        }
    };
    let bytes = if cfg!(debug_assertions) { 64 << 10 } else { 32 << 10 };
    thread::Builder::new().stack_size(bytes).spawn(run).unwrap().join().unwrap();
}

/// Operands that are one element, repeated, can have any shape. The first block ends the product.
#[test]
fn scratch_memory_is_bounded() {
    let one = Matrix::new(&1_i8, 0, 0);
    for target in available(INTEGERS) {
        let shape = Shape { m: usize::MAX, n: usize::MAX, k: 1 };
        let largest = heap::largest_request(|| {
            // SAFETY: the CPU runs the target, and every element is `one`.
            let product = || unsafe {
                matrix::multiply_blocks::<i8, i8, i32>(
                    matrix::multiply,
                    target,
                    shape,
                    one,
                    one,
                    &mut |block| {
                        std::panic::resume_unwind(Box::new(block.sums.iter().all(|&sum| sum == 1)))
                    },
                )
            };
            let payload = std::panic::catch_unwind(product).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&true));
        });
        assert!((128 << 10..=257 << 10).contains(&largest), "{largest}");
    }
}

#[test]
fn small_and_vector_products_do_not_allocate() {
    let types = Types::of::<f32, f32, f32>();
    for target in available(INTEGERS) {
        for case in
            [Case::new(5, 64, 64), Case::new(1, 3000, 3), Case::new(1, 5, 3000).by_columns()]
        {
            types.check_within(target, &case, &mut |product| {
                assert_eq!(heap::largest_request(product), 0)
            });
        }
    }
}

/// Checks the products of all values of `A` that `left` gives with all values of `B`.
fn check_every_product<A: Factor<f32> + Described, B: Factor<f32> + Described>(
    targets: &[Target],
    left: &[A],
    right: &[B],
) {
    fn values<T: Described>(elements: &[T]) -> Vec<f64> {
        // SAFETY: each is an element.
        elements
            .iter()
            .map(|element| unsafe { (T::NUMBER.read)((&raw const *element).cast()) })
            .collect()
    }
    let (shape, rows, columns) =
        (Shape { m: left.len(), n: right.len(), k: 1 }, values(left), values(right));
    for target in available(targets) {
        let mut products = vec![0.0_f32; shape.m * shape.n];
        let (a, b) = (Matrix::new(left.as_ptr(), 1, 0), Matrix::new(right.as_ptr(), 0, 1));
        let c = Matrix::new(products.as_mut_ptr(), shape.n as isize, 1);
        // SAFETY: the CPU runs the target, and the three have this shape.
        unsafe { matrix::multiply(target, shape, a, b, c, Mode::Overwrite(-0.0)) };
        for (products, a) in products.chunks(shape.n).zip(&rows) {
            for (&product, b) in products.iter().zip(&columns) {
                assert!(same(product.into(), a * b), "{target}: {a} × {b} is not {product}");
            }
        }
    }
}

#[test]
fn every_small_float_is_decoded() {
    let targets = [Scalar, Neon, Avx2];
    let (e4m3, e5m2): (Vec<_>, Vec<_>) = (0..=u8::MAX).map(|bits| (E4M3(bits), E5M2(bits))).unzip();
    let (f16, bf16): (Vec<_>, Vec<_>) = (0..=u16::MAX).map(|bits| (F16(bits), Bf16(bits))).unzip();
    check_every_product(&targets, &[F16(0x3C00)], &f16);
    check_every_product(&targets, &[F16(0x3C00)], &bf16);
    check_every_product(&targets, &[E4M3(0x38)], &e5m2);
    check_every_product(&targets, &[E5M2(0x3C)], &e4m3);
    check_every_product(&[Fp8], &e4m3, &e5m2);
}

#[test]
#[ignore = "needs QEMU"]
fn each_kernel_executes_its_instruction() {
    let tile = Case::new(7, 9, 8);
    let (dots, rows) = (Case::new(1, 5, 16).by_columns(), Case::new(1, 16, 5));
    let signed = Types::of::<i8, i8, i32>();
    let unsigned = Types::of::<u8, u8, i32>();
    let (mixed, swapped) = (Types::of::<u8, i8, i32>(), Types::of::<i8, u8, i32>());
    let (floats, fp8) = (Types::of::<f32, f32, f32>(), Types::of::<E4M3, E5M2, f32>());
    let fmlall = ["fmlallbb z", "fmlallbt z", "fmlalltb z", "fmlalltt z"];
    let table: [(_, _, &[_], &[_]); _] = [
        (Neon, tile, &[signed, floats], &["smlal v", "fmla v"]),
        (Dotprod, tile, &[signed, unsigned], &["sdot v", "udot v"]),
        (Dotprod, dots, &[signed, unsigned], &["sdot v", "udot v"]),
        (Dotprod, rows, &[signed, unsigned], &["sdot v", "udot v"]),
        (I8mm, tile, &[signed, unsigned, mixed], &["smmla v", "ummla v", "usmmla v"]),
        (I8mm, dots, &[swapped], &["usdot v"]),
        (I8mm, rows, &[swapped], &["usdot v"]),
        (Sve, tile, &[signed, unsigned, floats], &["sdot z", "udot z", "fmla z"]),
        (Sve, dots, &[signed, unsigned], &["sdot z", "udot z"]),
        (Fp8, tile, &[fp8], &fmlall),
        (Fp8, dots, &[fp8], &fmlall),
        (
            Sme,
            tile,
            &[signed, unsigned, mixed, swapped, floats],
            &["smopa", "umopa", "usmopa", "sumopa", "fmopa"],
        ),
        (Sme2, tile, &[floats], &["fmopa", "ld1b { z0.b, z1.b }, pn8"]),
    ];
    for (target, case, types, executes) in table {
        let avoids: &[_] = if target == Sme { &["ptrue pn"] } else { &[] };
        assert_instructions(target, executes, avoids, || {
            for types in types {
                assert_eq!(types.check(target, &case), [target]);
            }
        });
    }
}
