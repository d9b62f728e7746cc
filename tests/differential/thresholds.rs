//! Where nothing forces it, a kernel runs only if it is likely to pay.

use half::f16;
use simd_core::__private::trace;
use simd_core::{Target, vectorize};
use simd_harness::differential;

/// Whether a kernel runs by itself. It is `None` on a CPU where none could, or where all must.
fn runs(call: impl FnOnce()) -> Option<bool> {
    let is_free = Target::available().count() > 1 && std::env::var_os("SIMD_TARGET").is_none();
    let ((), kernels) = trace(call);
    is_free.then(|| kernels.iter().any(|run| run.iterations > 0))
}

#[test]
fn a_bound_from_the_arguments_never_holds_a_long_loop_back() {
    #[vectorize]
    fn grown(values: &mut Vec<f32>) -> f32 {
        values.resize(500, 1.0);
        values.iter().sum()
    }

    #[vectorize]
    fn raised(values: &[f32], mut count: usize) -> f32 {
        count += 400;
        values[..count].iter().sum()
    }

    #[vectorize]
    fn hidden(values: &[f32], count: usize) -> f32 {
        let count = count * 200 + 1;
        values[..count].iter().sum()
    }

    #[vectorize]
    fn signed(first: i32, last: i32) -> f32 {
        (first..last).map(|i| i as f32).sum()
    }

    #[vectorize]
    fn rows(sums: &mut [f32], values: &[f32], width: usize) {
        for (sum, row) in sums.iter_mut().zip(values.chunks_exact(width)) {
            *sum = row.iter().sum();
        }
    }

    let ones = [1.0; 500];
    assert_ne!(runs(|| assert_eq!(grown(&mut Vec::new()), 500.0)), Some(false));
    assert_ne!(runs(|| assert_eq!(raised(&ones, 1), 401.0)), Some(false));
    assert_ne!(runs(|| assert_eq!(hidden(&ones, 2), 401.0)), Some(false));
    assert_ne!(runs(|| assert_eq!(signed(-400, 1), -80200.0)), Some(false));
    assert_ne!(runs(|| rows(&mut [0.0], &ones, 500)), Some(false));
    assert_ne!(runs(|| rows(&mut [0.0], &ones, 2)), Some(true));
}

#[test]
fn a_short_row_does_not_wait_for_the_store_before_it() {
    #[vectorize]
    fn predict(samples: &mut [f32], weights: &[f32]) {
        for i in weights.len()..samples.len() {
            let past = &samples[i - weights.len()..i];
            samples[i] = past.iter().zip(weights).map(|(a, b)| a * b).sum();
        }
    }

    let mut samples = [0.0; 600];
    assert_ne!(runs(|| predict(&mut samples, &[1.0; 12])), Some(true));
    assert_ne!(runs(|| predict(&mut samples, &[1.0; 512])), Some(false));
}

#[differential]
#[check(small)]
fn halves_between_loops(
    #[len(4 * n)] values: &[f32],
    #[len(4)] scales: &[f16],
    #[with(n)] width: usize,
) -> [f32; 4] {
    let mut totals = [0.0; 4];
    #[scalar]
    for (total, scale) in totals.iter_mut().zip(scales) {
        *total = scale.to_f32();
    }
    totals[0] = scales[1].to_f32() * values[..width].iter().sum::<f32>();
    totals
}

#[test]
fn every_half_converts_as_its_crate_has_it() {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Block(u8, f16);

    #[vectorize]
    fn convert(block: Block, changing: &mut f16, counts: &mut [u8]) -> [f32; 3] {
        let (shared, first) = (&{ block.1 }, changing.to_f32());
        *changing = f16::ONE;
        counts.iter_mut().for_each(|count| *count ^= 1);
        [first, shared.to_f32(), block.1.to_f32()]
    }

    crate::on_each_target(|_| {
        for half in (0..=u16::MAX).map(f16::from_bits) {
            let counts = &mut [0; 64][..if half == f16::ONE { 64 } else { 0 }];
            let singles = convert(Block(0, half), &mut { half }, counts);
            assert_eq!(singles.map(f32::to_bits), [half.to_f32().to_bits(); 3]);
        }
    });
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_checks_of_narrow_positions_count_against_the_scalar_loop() {
    #[vectorize]
    fn weighted(pixels: &[u8], weights: &[f32], table: &[f32; 256], start: u32) -> [f32; 3] {
        let (mut r, mut g, mut b) = (0.0, 0.0, 0.0);
        for x in 0..weights.len() as u32 {
            r += weights[x as usize] * table[pixels[(start + 4 * x) as usize] as usize];
            g += weights[x as usize] * table[pixels[(start + 4 * x + 1) as usize] as usize];
            b += weights[x as usize] * table[pixels[(start + 4 * x + 2) as usize] as usize];
        }
        [r, g, b]
    }

    let call = || assert_eq!(weighted(&[7; 2004], &[1.0; 500], &[2.0; 256], 4), [1000.0; 3]);
    assert_ne!(runs(call), Some(false));
}
