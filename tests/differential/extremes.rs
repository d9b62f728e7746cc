//! Offsets near the ends of `usize`, and slices too long for 32-bit indices and counters.

use simd_harness::differential;

/// Lanes count an index that is also a value in 31 bits, so the scalar loop does this.
#[differential]
#[check(iterations = 0)]
fn range_near_the_largest_index(x: &mut [u32], #[with(usize::MAX - n)] base: usize) {
    for i in base..usize::MAX {
        x[i - base] = i as u32;
    }
}

#[differential]
fn inclusive_range_to_the_largest_index(#[with(usize::MAX - n)] base: usize) -> usize {
    (base..=usize::MAX).fold(0, |bits, i| bits ^ i.wrapping_mul(i))
}

#[differential]
#[check(panics)]
fn huge_offset(
    x: &[f32],
    y: &mut [f32],
    #[with(if n % 2 == 1 { 0 } else { rng.pick(&[usize::MAX, usize::MAX - n, 1 << 62, 1 << 63, 1 << 32]) })]
    offset: usize,
) {
    for i in 0..y.len() {
        y[i] = x[i + offset];
    }
}

#[differential]
fn offset_that_wraps_around(
    #[len(n + 1)] x: &[u16],
    #[len(n + 1)] y: &mut [u16],
    #[with(usize::MAX)] back: usize,
) {
    for i in 1..y.len() {
        y[i] = x[i.wrapping_add(back)];
    }
}

#[differential]
#[check(panics)]
fn huge_stride(
    #[len(2 * n)] x: &[u32],
    y: &mut [u32],
    #[with(if n % 2 == 1 { 2 } else { rng.pick(&[0, usize::MAX, 1 << 62, 1 << 63, (1 << 63) + 1, 1 << 32]) })]
    stride: usize,
) {
    for i in 0..y.len() {
        y[i] = x[i * stride];
    }
}

#[differential]
#[check(panics)]
fn huge_count(x: &mut [u8], #[with(rng.pick(&[usize::MAX, 1 << 63, 1 << 32]))] count: usize) {
    for i in 0..count {
        x[i] = 1;
    }
}

#[differential]
fn huge_skip_and_take(
    x: &[u8],
    #[with(if n % 2 == 1 { 0 } else { usize::MAX })] skipped: usize,
) -> u32 {
    x.iter().skip(skipped).take(usize::MAX).map(|&v| u32::from(v)).sum()
}

#[differential]
#[check(panics)]
fn gather_index_with_high_bits(
    #[len(4)] table: &[f32],
    #[with(if rng.rare() { rng.pick(&[1 << 32, 1 << 62, usize::MAX]) } else { 3 })] at: &[usize],
    out: &mut [f32],
) {
    for (o, &i) in out.iter_mut().zip(at) {
        *o = table[i];
    }
}

#[differential]
#[check(iterations = n.min(256))]
fn narrow_index_wraps(table: &[u8; 256], out: &mut [u8], start: u8) {
    for (i, o) in out.iter_mut().enumerate() {
        *o = table[(i as u8).wrapping_add(start) as usize];
    }
}

/// Untouched pages of zeros take no memory.
#[cfg(target_pointer_width = "64")]
mod beyond_32_bits {
    use simd_core::vectorize;
    use simd_harness::Guarded;

    use crate::on_each_target;

    const MARK: usize = (1 << 32) + 77;

    fn marked() -> Guarded {
        let mut memory = Guarded::new(MARK + 1000);
        memory.bytes()[MARK] = 9;
        memory
    }

    #[test]
    fn gathers_take_the_whole_index() {
        #[vectorize]
        fn gather(table: &[u8], wide: &[usize], narrow: &[u32]) -> u32 {
            let mut sum = 0;
            for (&i, &j) in wide.iter().zip(narrow) {
                sum += u32::from(table[i]) + u32::from(table[j as usize]);
            }
            sum
        }

        let mut memory = marked();
        let table = memory.bytes();
        table[u32::MAX as usize] = 1;
        // Gathers take 31 bits, so the scalar loop must do these.
        assert_eq!(gather(table, &[MARK; 300], &[u32::MAX; 300]), 3000);
    }

    #[test]
    #[cfg_attr(
        any(debug_assertions, target_arch = "aarch64"),
        ignore = "slow unless native and optimised"
    )]
    fn indices_and_counts_are_whole() {
        #[vectorize]
        fn survey(x: &[u8]) -> (usize, Option<usize>, usize) {
            let (mut at, mut most) = (0, 0);
            for (i, &v) in x.iter().enumerate() {
                if v > most {
                    (at, most) = (i, v);
                }
            }
            (x.iter().filter(|&&v| v == 0).count(), x.iter().position(|&v| v != 0), at)
        }

        let mut memory = marked();
        let x = memory.bytes();
        on_each_target(|target| assert_eq!(survey(x), (x.len() - 1, Some(MARK), MARK), "{target}"));
    }
}

#[differential]
fn argmax_against_the_best_element(#[with(rng.small())] x: &[f32]) -> usize {
    let mut best = 0;
    for (i, &v) in x.iter().enumerate() {
        if v > x[best] {
            best = i;
        }
    }
    best
}

#[differential]
fn least_or_else_greatest(x: &[i16], mut low: i16, mut high: i16) -> (i16, i16) {
    for &v in x {
        if v < low {
            low = v;
        } else if v > high {
            high = v;
        }
    }
    (low, high)
}

#[differential]
fn greatest_by_a_path(x: &[f32]) -> Option<f32> {
    x.iter().copied().max_by(f32::total_cmp)
}

#[differential]
fn flags_beside_the_best(x: &[i32], mut best: i32) -> (i32, usize, bool, bool) {
    let (mut at, mut is_found, mut is_first) = (0, false, true);
    for (i, &v) in x.iter().enumerate() {
        if v > best {
            (best, at, is_found, is_first) = (v, i, true, false);
        }
    }
    (best, at, is_found, is_first)
}

#[differential]
fn flags_beside_a_guarded_best(x: &[i32], keep: &[u8], mut best: i32) -> (i32, usize, bool, bool) {
    let (mut at, mut is_found, mut is_first) = (0, false, true);
    for (i, (&v, &keep)) in x.iter().zip(keep).enumerate() {
        if keep > 100 {
            let half = v >> 1;
            if half > best {
                (best, at, is_found, is_first) = (half, i, true, false);
            }
        }
    }
    (best, at, is_found, is_first)
}

#[differential]
fn a_flag_that_is_set_and_cleared(x: &[u8], mut is_open: bool) -> bool {
    for &byte in x {
        if byte < 8 {
            is_open = true;
        } else if byte > 247 {
            is_open = false;
        }
    }
    is_open
}
