//! Iterations that meet in one slice.

use simd_harness::differential;

#[differential]
fn read_after_the_store(run: &mut [f32], gain: &[f32], mix: &mut [f32]) {
    for k in 1..run.len() {
        run[k] = gain[k] * 2.0;
        mix[k] = run[k - 1] + gain[k];
    }
}

#[differential]
#[check(panics)]
fn read_before_a_conditional_store(
    run: &mut [i16],
    gain: &[i16],
    #[len(n - n / 9)] mix: &mut [i16],
) {
    for (k, &gain) in gain.iter().enumerate().skip(3) {
        mix[k] = run[k - 1] ^ run[k - 3];
        if gain > 0 {
            run[k] = gain;
        }
    }
}

#[differential]
fn overwritten_store(#[len(n + 2)] dst: &mut [f32], src: &[f32]) {
    for k in 0..src.len() {
        dst[k] = src[k] + 1.0;
        dst[k + 2] = src[k] * 3.0;
        if src[k] > 0.0 {
            dst[k + 1] = src[k];
        }
    }
}

#[differential]
fn overwritten_in_place(#[len(n + 1)] x: &mut [u32], #[with(n)] count: usize) {
    for k in (0..count).rev() {
        let old = x[k];
        x[k] = old ^ 1;
        x[k + 1] = old >> 1;
    }
}

#[differential]
fn beside_a_recurrence(level: &mut [f32], dst: &mut [f32], src: &[f32]) {
    for k in 1..dst.len() {
        dst[k] += src[k] * src[k];
        level[k] = level[k - 1] * 0.5 + dst[k];
    }
}

#[differential(strict)]
fn envelope_beside_a_map(x: &[f64], magnitude: &mut [f64], mut level: f64) -> f64 {
    for (&v, out) in x.iter().zip(magnitude) {
        *out = v.abs().sqrt();
        level += if *out > level { 0.5 } else { 0.125 } * (*out - level);
    }
    level
}

// The iterations within a lag share a register, for which SVE has no variant of its own.
#[differential]
#[check(variants(neon, avx2))]
fn lag_of_four(echo: &mut [f32], src: &[f32]) {
    for k in 4..echo.len() {
        echo[k] = echo[k - 4] + src[k];
    }
}

#[differential]
#[check(variants(neon, avx2))]
fn feedback_of_three_channels(x: &mut [u8]) {
    for k in 3..x.len() {
        x[k] = x[k].wrapping_add(x[k - 3] >> 1);
    }
}

#[differential]
#[check(iterations = 0)]
fn butterflies(b: &mut [i32; 16]) {
    for i in 0..4 {
        let (p, q) = (b[i], b[i + 4]);
        b[i] = p.wrapping_add(q);
        b[i + 4] = p.wrapping_sub(q);
    }
}

#[differential]
fn a_read_and_a_write_that_cross(x: &mut [i32], bias: &[i32]) {
    let n = x.len();
    for i in 0..n {
        x[i] = x[n - 1 - i].wrapping_add(bias[i]);
    }
}

#[differential]
fn one_element_is_read_throughout(x: &mut [f32], #[with(rng.range(0..n.max(1)))] pivot: usize) {
    let mut i = 0;
    while i < x.len() {
        x[i] += x[pivot];
        i += 1;
    }
}
