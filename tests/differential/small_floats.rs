//! `f16`, `bf16` and FP8 give what their crates give, on every bit pattern.

use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};
use simd_core::__private::trace;
use simd_core::{Target, vectorize, with_target};
use simd_harness::differential;

/// Runs `check` on each of these targets that the CPU has, and proves that its own variant ran.
fn on_targets(targets: &[Target], check: impl Fn()) {
    for target in Target::available().filter(|target| targets.contains(target)) {
        let ((), runs) = trace(|| with_target(target, &check));
        assert!(runs.iter().any(|run| run.iterations > 0), "{target} ran no vector code");
        assert!(runs.iter().all(|run| run.variant == target), "{target} ran another variant");
    }
}

fn is_same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

macro_rules! conversions {
    ($($name:ident: $float:ident in $bits:ident,)*) => {$(
        #[test]
        fn $name() {
            #[vectorize(neon, sve, avx2)]
            fn decode(out: &mut [f32], values: &[$float]) {
                for (y, x) in out.iter_mut().zip(values) {
                    *y = x.to_f32();
                }
            }

            #[vectorize(neon, sve, avx2)]
            fn encode(out: &mut [$float], values: &[f32]) {
                for (y, &x) in out.iter_mut().zip(values) {
                    *y = $float::from_f32(x);
                }
            }

            let codes: Vec<_> = (0..=$bits::MAX).map($float::from_bits).collect();
            let exact: Vec<_> = codes.iter().map(|x| x.to_f32()).collect();
            let mut floats = exact.clone();
            // Every tie, and for one in five the floats beside it, which round apart.
            for (index, pair) in exact.windows(2).enumerate() {
                let tie = pair[0].midpoint(pair[1]);
                floats.push(tie);
                if index % 5 == 0 || $bits::BITS == 8 {
                    floats.extend([tie.next_down(), tie.next_up(), pair[0] * 1.2]);
                }
            }
            floats.splice(..0, [f32::MAX, f32::NEG_INFINITY, f32::from_bits(0xff80_0001), 1e-45]);
            let rounded: Vec<_> = floats.iter().map(|&x| $float::from_f32(x).to_bits()).collect();

            on_targets(&[Target::Neon, Target::Sve, Target::Avx2], || {
                let mut decoded = vec![0.0; codes.len()];
                decode(&mut decoded, &codes);
                let fault = decoded.iter().zip(&exact).position(|(&a, &b)| a.to_bits() != b.to_bits());
                assert_eq!(fault, None, "decoding these bits");
                let mut encoded = vec![$float::ZERO; floats.len()];
                encode(&mut encoded, &floats);
                let fault = encoded.iter().zip(&rounded).position(|(a, &b)| a.to_bits() != b);
                assert_eq!(fault.map(|index| floats[index]), None, "encoding this");
            });
        }
    )*};
}

conversions! {
    every_f16_converts: f16 in u16,
    every_bf16_converts: bf16 in u16,
    every_e4m3_converts: F8E4M3 in u8,
    every_e5m2_converts: F8E5M2 in u8,
}

macro_rules! products {
    ($($name:ident: $left:ident * $right:ident,)*) => {$(
        /// A sum shows a product only if no other term hides it, so each has a sum of its own.
        #[test]
        fn $name() {
            #[vectorize(neon, sve, fp8, avx2)]
            fn dot(a: &[$left], b: &[$right]) -> f32 {
                a.iter().zip(b).map(|(x, y)| x.to_f32() * y.to_f32()).sum()
            }

            #[vectorize(neon, sve, avx2)]
            fn multiply(out: &mut [f32], a: &[$left], b: &[$right]) {
                for i in 0..out.len() {
                    out[i] = a[i].to_f32() * b[i].to_f32();
                }
            }

            let pairs = || (0..=u16::MAX).map(u16::to_le_bytes);
            let a: Vec<_> = pairs().map(|[x, _]| $left::from_bits(x)).collect();
            let b: Vec<_> = pairs().map(|[_, y]| $right::from_bits(y)).collect();
            let (lefts, rights): (Vec<_>, Vec<_>) =
                (0..256).map(|code| (a[code].to_f32(), b[code << 8].to_f32())).unzip();
            let exact = |pair: usize| lefts[pair & 255] * rights[pair >> 8];

            on_targets(&[Target::Neon, Target::Sve, Target::Avx2], || {
                let mut out = vec![0.0; a.len()];
                multiply(&mut out, &a, &b);
                assert_eq!((0..out.len()).find(|&pair| !is_same(out[pair], exact(pair))), None);
            });
            on_targets(&[Target::Fp8], || {
                for pair in 0..a.len() {
                    let (mut x, mut y) = ([$left::ZERO; 4], [$right::ZERO; 4]);
                    (x[pair % 4], y[pair % 4]) = (a[pair], b[pair]);
                    assert!(is_same(dot(&x, &y), exact(pair) + 0.0), "pair {pair:04x}");
                }
            });
        }
    )*};
}

products! {
    every_e4m3_times_every_e4m3: F8E4M3 * F8E4M3,
    every_e4m3_times_every_e5m2: F8E4M3 * F8E5M2,
    every_e5m2_times_every_e4m3: F8E5M2 * F8E4M3,
    every_e5m2_times_every_e5m2: F8E5M2 * F8E5M2,
}

#[differential(neon, sve, fp8, avx2)]
#[check(small, variants(fp8), executes(fp8 = "fmlallbb z", fp8 = "fmlallbt z"))]
#[check(executes(fp8 = "fmlalltb z", fp8 = "fmlalltt z"), avoids(fp8 = "fmul z"))]
fn scaled_fp8_dot(a: &[F8E4M3], b: &[F8E5M2]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += 0.125 * a[i].to_f32() * b[i].to_f32();
    }
    sum
}

/// FMLALL scales only by powers of two.
#[differential(neon, sve, fp8, avx2)]
#[check(small, avoids(fp8 = "fmlall"))]
fn fp8_dot_with_another_scale(a: &[F8E4M3], b: &[F8E4M3]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x.to_f32() * 3.0 * y.to_f32()).sum()
}

#[differential(neon, bf16, sve, avx2)]
#[check(
    small,
    variants(bf16),
    executes(bf16 = "bfmlalb v", bf16 = "bfmlalt v"),
    avoids(bf16 = "bfdot")
)]
fn bf16_dot(a: &[bf16], b: &[bf16]) -> f32 {
    a.iter().zip(b).map(|(&x, &y)| f32::from(x) * f32::from(y)).sum()
}

/// Each product is rounded to `bf16` before it is added.
#[differential(neon, bf16, sve, avx2)]
#[check(small, avoids(bf16 = "bfmlal"))]
fn rounded_bf16_products(a: &[bf16], b: &[bf16]) -> f32 {
    a.iter().zip(b).map(|(&x, &y)| (x * y).to_f32()).sum()
}

#[differential(neon, sve, avx2)]
#[check(small)]
fn f16_dot(a: &[f16], b: &[f16]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x.to_f32() * y.to_f32()).sum()
}

#[differential(neon, sve, avx2)]
fn half_arithmetic(a: &mut [f16], b: &mut [bf16], scale: f16, offset: bf16) {
    for (x, y) in a.iter_mut().zip(b) {
        *x = if *x < scale { *x * scale } else { *x - scale };
        *y = if *y >= offset { *y + offset } else { *y / offset };
    }
}

/// `half` makes a signalling NaN quiet, and Arm's maximum skips only quiet ones.
#[differential(neon, sve, avx2)]
#[check(any_zero)]
fn greatest_bf16(values: &[bf16]) -> f32 {
    values.iter().map(|x| x.to_f32()).fold(f32::NEG_INFINITY, f32::max)
}

#[differential]
fn e5m2_as_its_crate_orders_it(a: &mut [F8E5M2], b: &[F8E5M2], flags: &mut [[bool; 4]]) {
    for i in 0..a.len() {
        flags[i] = [a[i] < b[i], a[i] >= b[i], a[i] != b[i], a[i].is_nan()];
        a[i] = -a[i];
    }
}

#[differential]
fn clamps_and_signs(a: &mut [f16], b: &[f16]) {
    for (x, sign) in a.iter_mut().zip(b) {
        *x = x.clamp(f16::NEG_ONE, f16::PI).copysign(*sign);
    }
}

/// `float8` decodes every NaN to one positive NaN, which E5M2 encodes as a byte that `is_nan` denies.
#[test]
fn fp8_nans_are_those_of_their_crate() {
    #[vectorize(neon, sve, avx2)]
    fn observe(a: &[F8E4M3], b: &[F8E5M2], one: F8E5M2, scale: f32) -> (Vec<[u8; 4]>, [usize; 3]) {
        let mut bytes = vec![[0; 4]; a.len()];
        for i in 0..a.len() {
            let sign = 1.0f32.copysign(a[i].to_f32()) as u8;
            let converted = F8E5M2::from_f32(a[i].to_f32()).to_bits();
            bytes[i] = [sign, converted, (-a[i]).to_bits(), (-b[i]).to_bits()];
        }
        let above = b.iter().filter(|&&x| x * one > one).count();
        let nans = b.iter().filter(|x| F8E5M2::from_f32(x.to_f32() * scale).is_nan()).count();
        let negative = b.iter().filter(|x| x.to_f32().is_sign_negative()).count();
        (bytes, [above, nans, negative])
    }

    let codes = || (0..=u8::MAX).cycle().take(1024);
    let (a, b): (Vec<_>, Vec<_>) =
        codes().map(|code| (F8E4M3::from_bits(code), F8E5M2::from_bits(code))).unzip();
    let run = || observe(&a, &b, F8E5M2::ONE, 1.0);
    let expected = with_target(Target::Scalar, run);
    on_targets(&[Target::Neon, Target::Sve, Target::Avx2], || assert_eq!(run(), expected));
}
