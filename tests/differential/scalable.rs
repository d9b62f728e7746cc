//! The instructions of `sve`, `sve2`, `fp8` and `sme2`, each reached from scalar source, and the
//! near misses that must go without them.

use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};
use simd_core::scalar;
use simd_harness::differential;

#[differential(sve, sme2)]
#[check(variants(sve), iterations = 3 * n)]
#[check(executes(sve = "sdot z", sve = "udot z"), avoids(sve = "usdot", sme2 = "smstart"))]
fn dot_products_of_bytes(a: &[i8], b: &[i8], c: &[u8], d: &[u8]) -> (i32, u32, i32) {
    let signed = a.iter().zip(b).map(|(&x, &y)| x as i32 * y as i32).sum();
    let unsigned = c.iter().zip(d).map(|(&x, &y)| u32::from(x) * u32::from(y)).sum();
    let mixed = a.iter().zip(c).map(|(&x, &y)| x as i32 * y as i32).sum();
    (signed, unsigned, mixed)
}

#[differential(sve2)]
#[check(variants(sve2), executes(sve2 = "mul z"))]
fn a_product_that_wraps_is_no_dot_product(a: &[u16], b: &[u16]) -> u32 {
    let mut sum = 0u32;
    for (&x, &y) in a.iter().zip(b) {
        sum = sum.wrapping_add(scalar::rounding_average_u16(x.wrapping_mul(y), x) as u32);
    }
    sum
}

#[differential(sve2)]
#[check(variants(sve2), iterations = 2 * n)]
#[check(executes(sve2 = "umullb z", sve2 = "umlalt z", sve2 = "uqrshrnb z", sve2 = "uqrshrnt z"))]
#[check(executes(sve2 = "uqxtnb z", sve2 = "uqxtnt z"))]
fn unsigned_bottoms_and_tops(a: &[u8], b: &[u8], mixed: &mut [u8], product: &mut [u8]) {
    for i in 0..mixed.len() {
        mixed[i] = scalar::round_narrow_u16_to_u8(a[i] as u16 * 77 + b[i] as u16 * 150, 7);
    }
    for i in 0..product.len() {
        product[i] = (a[i] as u16 * b[i] as u16).min(255) as u8;
    }
}

#[differential(sve2)]
#[check(variants(sve2), iterations = 3 * n)]
#[check(executes(sve2 = "smullt z", sve2 = "sqrshrnt z", sve2 = "sqshrunt z", sve2 = "sqxtnt z"))]
fn signed_bottoms_and_tops(
    a: &[i16],
    b: &[i16],
    q14: &mut [i16],
    level: &mut [u16],
    c: &mut [i16],
) {
    for i in 0..q14.len() {
        q14[i] = ((a[i] as i32 * b[i] as i32 + (1 << 13)) >> 14).clamp(-32768, 32767) as i16;
    }
    for i in 0..level.len() {
        level[i] = ((a[i] as i32 * b[i] as i32) >> 9).clamp(0, 65535) as u16;
    }
    for i in 0..c.len() {
        c[i] = (a[i] as i32 - b[i] as i32 + c[i] as i32).clamp(-32768, 32767) as i16;
    }
}

#[differential(sve2)]
#[check(variants(sve2), executes(sve2 = "urhadd z"))]
fn rounding_average(a: &[u8], b: &[u8], out: &mut [u8]) {
    for i in 0..out.len() {
        out[i] = ((a[i] as u16 + b[i] as u16 + 1) >> 1) as u8;
    }
}

#[differential(sve2, sme2)]
#[check(variants(sve2, sme2), iterations = 2 * n)]
#[check(executes(sme2 = "uqcvt z", sme2 = "uqrshr z", sve2 = "uqxtnb z", sve2 = "uqrshrnb z"))]
fn two_registers(x: &[u32], clamped: &mut [u16], rounded: &mut [u16]) {
    for (y, &x) in clamped.iter_mut().zip(x) {
        *y = x.min(65535) as u16;
    }
    for (y, &x) in rounded.iter_mut().zip(x) {
        *y = ((u64::from(x) + 128) >> 8).min(65535) as u16;
    }
}

/// With no narrowing of two registers in the function, these are the forms with four.
#[differential(sve2, sme2)]
#[check(variants(sve2, sme2), iterations = 2 * n, executes(sme2 = "uqcvt z", sme2 = "uqrshr z"))]
#[check(avoids(sme2 = "uzp1", sme2 = "uqxtn"))]
fn four_registers_to_bytes(x: &[u32], clamped: &mut [u8], rounded: &mut [u8]) {
    for (y, &x) in clamped.iter_mut().zip(x) {
        *y = if x > 255 { 255 } else { x as u8 };
    }
    for (y, &x) in rounded.iter_mut().zip(x) {
        *y = scalar::round_narrow_u32_to_u8(x, 20);
    }
}

#[differential(sme2)]
#[check(variants(sme2), iterations = 2 * n, executes(sme2 = "uqcvt z", sme2 = "uqrshr z"))]
#[check(avoids(sme2 = "uzp1", sme2 = "uqxtn"))]
fn four_registers_to_halfwords(x: &[u64], clamped: &mut [u16], rounded: &mut [u16]) {
    for (y, &x) in clamped.iter_mut().zip(x) {
        *y = x.min(65535) as u16;
    }
    for (y, &x) in rounded.iter_mut().zip(x) {
        *y = scalar::round_narrow_u64_to_u16(x, 40);
    }
}

#[differential(sve2, sme2)]
#[check(variants(sve2, sme2), iterations = 4 * n)]
#[check(executes(sme2 = "sqcvt z", sme2 = "sqcvtu z", sme2 = "sqrshr z", sme2 = "sqrshru z"))]
fn signed_registers(x: &[i32], a: &mut [i16], b: &mut [u8], c: &mut [i8], d: &mut [u16]) {
    for i in 0..x.len() {
        a[i] = x[i].clamp(-32768, 32767) as i16;
    }
    for i in 0..x.len() {
        b[i] = x[i].clamp(0, 255) as u8;
    }
    for i in 0..x.len() {
        c[i] = scalar::round_narrow_i32_to_i8(x[i], 12);
    }
    for i in 0..x.len() {
        d[i] = scalar::round_narrow_i32_to_u16(x[i], 16);
    }
}

#[differential(sve2, sme2)]
#[check(variants(sve2, sme2), iterations = 2 * n)]
#[check(executes(sme2 = "uqcvtn z", sme2 = "uqrshrn z", sve2 = "uqxtnt z", sve2 = "uqrshrnt z"))]
fn two_planes(left: &[u32], right: &[u32], clamped: &mut [[u16; 2]], rounded: &mut [[u16; 2]]) {
    for i in 0..left.len() {
        clamped[i][0] = left[i].min(65535) as u16;
        clamped[i][1] = right[i].min(65535) as u16;
    }
    for i in 0..left.len() {
        rounded[i][0] = scalar::round_narrow_u32_to_u16(left[i], 9);
        rounded[i][1] = scalar::round_narrow_u32_to_u16(right[i], 9);
    }
}

#[differential(sme2)]
#[check(variants(sme2), iterations = 2 * n, executes(sme2 = "uqcvtn z", sme2 = "uqrshrn z"))]
fn four_planes(r: &[u32], g: &[u32], b: &[u32], a: &[u32], x: &mut [[u8; 4]], y: &mut [[u8; 4]]) {
    for i in 0..r.len() {
        x[i][0] = r[i].min(255) as u8;
        x[i][1] = g[i].min(255) as u8;
        x[i][2] = b[i].min(255) as u8;
        x[i][3] = a[i].min(255) as u8;
    }
    for i in 0..r.len() {
        y[i][0] = scalar::round_narrow_u32_to_u8(r[i], 8);
        y[i][1] = scalar::round_narrow_u32_to_u8(g[i], 8);
        y[i][2] = scalar::round_narrow_u32_to_u8(b[i], 8);
        y[i][3] = scalar::round_narrow_u32_to_u8(a[i], 8);
    }
}

#[differential(sme2)]
#[check(variants(sme2), avoids(sme2 = "uqrshrn z"))]
fn planes_with_unequal_shifts(left: &[u32], right: &[u32], out: &mut [[u16; 2]]) {
    for i in 0..left.len() {
        out[i][0] = scalar::round_narrow_u32_to_u16(left[i], 9);
        out[i][1] = scalar::round_narrow_u32_to_u16(right[i], 8);
    }
}

#[differential(sve2, sme2)]
#[check(variants(sve2, sme2), avoids(sve2 = "uqrshr", sme2 = "uqrshr"))]
fn a_rounding_sum_that_wraps(x: &[u32], out: &mut [u16]) {
    for (y, &x) in out.iter_mut().zip(x) {
        *y = (x.wrapping_add(128) >> 8).min(65535) as u16;
    }
}

#[differential(sme2)]
#[check(variants(neon), avoids(sme2 = "smstart"))]
fn a_clamp_that_is_one_off(x: &[u32], out: &mut [u16]) {
    for (y, &x) in out.iter_mut().zip(x) {
        *y = x.min(65536) as u16;
    }
}

#[differential(sve, sme2, strict)]
#[check(variants(sve), executes(sve = "fadda"), avoids(sme2 = "smstart"))]
fn an_ordered_sum(x: &[f32], start: f32, wide: &[u32], out: &mut [u16]) -> f32 {
    let mut sum = start;
    for i in 0..x.len() {
        sum += x[i];
        out[i] = wide[i].min(65535) as u16;
    }
    sum
}

#[differential(sme2)]
#[check(variants(neon), avoids(sme2 = "smstart"))]
fn a_search_stays_out_of_streaming_mode(#[with(rng.range(9..99_999))] x: &[u32], y: &mut [u16]) {
    for (y, &x) in y.iter_mut().zip(x) {
        if x == 7 {
            break;
        }
        *y = x.min(65535) as u16;
    }
}

#[differential(sme2)]
#[check(small, variants(sme2), executes(sme2 = "uqcvt z", sme2 = "usdot z", sme2 = "bfmlalt z"))]
fn sums_beside_a_narrow(a: &[i8], b: &[u8], c: &[bf16], x: &[u32], y: &mut [u16]) -> (i32, f32) {
    let (mut mixed, mut squares) = (0, 0.0);
    for i in 0..a.len() {
        mixed += a[i] as i32 * b[i] as i32;
        squares += c[i].to_f32() * c[i].to_f32();
        y[i] = x[i].min(65535) as u16;
    }
    (mixed, squares)
}

#[test]
#[cfg(target_arch = "aarch64")]
fn the_float_flags_survive_streaming_mode() {
    use simd_core::{__private::trace, Target, with_target};

    #[simd_core::vectorize(sme2)]
    fn narrow(x: &[u32], y: &mut [u16]) {
        y.iter_mut().zip(x).for_each(|(y, &x)| *y = x.min(65535) as u16);
    }

    for target in Target::available().filter(|&target| target == Target::Sme2) {
        for flags in [0, 0b10] {
            let run = || with_target(target, || narrow(&[70_000; 99], &mut [0; 99]));
            let (after, kernels) = trace(|| simd_harness::float_flags_after(flags, run));
            assert_eq!((after, kernels[0].variant), (flags, target));
        }
    }
}

#[differential(sve, sme2)]
#[check(variants(sve), avoids(sme2 = "smstart"))]
fn a_gather_stays_out_of_streaming_mode(#[len(256)] table: &[u32], codes: &[u8], out: &mut [u32]) {
    for (y, &code) in out.iter_mut().zip(codes) {
        *y = table[code as usize];
    }
}

#[differential(sve, sve2)]
#[check(small, variants(sve, sve2), iterations = 2 * n)]
#[check(executes(sve2 = "fmlalb z", sve2 = "fmlalt z"), avoids(sve2 = "bfmlal"))]
fn dot_products_of_halves(a: &[f16], b: &[f16], c: &[bf16], d: &[bf16]) -> (f32, f32) {
    let half = a.iter().zip(b).map(|(x, y)| x.to_f32() * y.to_f32()).sum();
    let brain = c.iter().zip(d).map(|(x, y)| x.to_f32() * y.to_f32()).sum();
    (half, brain)
}

#[differential(sve2, fp8)]
#[check(small, variants(fp8), iterations = 2 * n, avoids(fp8 = "fcvt z"))]
#[check(executes(fp8 = "fmlallbb", fp8 = "fmlallbt", fp8 = "fmlalltb", fp8 = "fmlalltt"))]
fn dot_products_of_fp8(a: &[F8E4M3], b: &[F8E4M3], c: &[F8E5M2]) -> (f32, f32, f32) {
    let plain = a.iter().zip(b).map(|(x, y)| x.to_f32() * y.to_f32()).sum();
    let (mut mixed, mut scaled) = (0.0, 0.0);
    for i in 0..a.len() {
        mixed += a[i].to_f32() * c[i].to_f32();
        scaled += c[i].to_f32() * b[i].to_f32() * 0.125;
    }
    (plain, mixed, scaled)
}

#[differential(sve2, fp8)]
#[check(variants(sve), avoids(fp8 = "fmlall"))]
fn fp8_products_that_are_stored(a: &[F8E4M3], b: &[F8E5M2], out: &mut [f32]) {
    for i in 0..out.len() {
        out[i] = a[i].to_f32() * b[i].to_f32();
    }
}

/// Sums the product of each pair of bytes alone, at a position that goes through the lanes.
macro_rules! every_product {
    ($($name:ident: $left:ident $right:ident $scale:literal,)*) => {$(
        #[test]
        fn $name() {
            #[simd_core::vectorize(fp8)]
            fn dot(a: &[$left], b: &[$right]) -> f32 {
                a.iter().zip(b).map(|(x, y)| x.to_f32() * y.to_f32() * $scale).sum()
            }

            let target = simd_core::Target::Fp8;
            // The CPUs that must have the target are checked for it elsewhere.
            if !simd_core::Target::available().any(|available| available == target) {
                return;
            }
            let lefts = (0..=255).map(|bits| $left::from_bits(bits).to_f32()).collect::<Vec<_>>();
            let rights = (0..=255).map(|bits| $right::from_bits(bits).to_f32()).collect::<Vec<_>>();
            let all_pairs = || {
                for (x, y) in (0..256).flat_map(|x| (0..256).map(move |y| (x, y))) {
                    let (mut a, mut b) = ([$left::ZERO; 17], [$right::ZERO; 17]);
                    (a[(x + y) % 17], b[(x + y) % 17]) =
                        ($left::from_bits(x as u8), $right::from_bits(y as u8));
                    let (sum, expected) = (dot(&a, &b), lefts[x] * rights[y] * $scale);
                    assert!(sum == expected || sum.is_nan() && expected.is_nan(), "{x:#x} {y:#x}");
                }
            };
            let ((), runs) = simd_core::__private::trace(|| simd_core::with_target(target, all_pairs));
            assert_eq!(runs.iter().filter(|run| run.variant == target && run.iterations == 17).count(), 1 << 16);
        }
    )*};
}

every_product! {
    every_e4m3_by_e4m3: F8E4M3 F8E4M3 1.0,
    every_e4m3_by_e5m2: F8E4M3 F8E5M2 0.5,
    every_e5m2_by_e4m3: F8E5M2 F8E4M3 1.0,
    every_e5m2_by_e5m2: F8E5M2 F8E5M2 0.0009765625,
}
