//! The functions within larger loops, against the platform's, whose own error adds 1 ULP.

use simd_harness::differential;

#[differential]
#[check(ulps = 3)]
fn sine_and_cosine_of_one_angle(angles: &[f32], sines: &mut [f32], cosines: &mut [f32]) {
    for i in 0..angles.len() {
        (sines[i], cosines[i]) = angles[i].sin_cos();
    }
}

#[differential]
#[check(ulps = 5)]
fn sine_and_tangent_of_one_angle(angles: &[f32], sines: &mut [f32], tangents: &mut [f32]) {
    for i in 0..angles.len() {
        (sines[i], tangents[i]) = (angles[i].sin(), angles[i].tan());
    }
}

#[differential]
#[check(ulps = 3)]
fn both_widths(a: &[f32], b: &[f64], narrow: &mut [f32], wide: &mut [f64]) {
    for i in 0..a.len() {
        narrow[i] = a[i].cos();
        wide[i] = b[i].sin();
    }
}

#[differential]
#[check(tolerance = 1e-5)]
fn sines_in_an_inner_loop(times: &[f32], #[len(3)] tones: &[f32], out: &mut [f32]) {
    for i in 0..out.len() {
        let mut loudest = 0.0_f32;
        for tone in tones {
            loudest = loudest.max((times[i] * tone).sin() + 2.0);
        }
        out[i] = loudest;
    }
}

#[differential]
#[check(ulps = 2)]
fn under_a_condition_and_before_an_exit(
    #[with(if rng.rare() { f32::NAN } else { rng.small() })] values: &[f32],
    out: &mut [f32],
) {
    for (y, &x) in out.iter_mut().zip(values) {
        if x.is_nan() {
            break;
        }
        if x > 0.0 {
            *y = x.ln();
        }
    }
}

#[differential]
#[check(small, tolerance = 1e-12)]
fn in_a_sum(values: &[f64]) -> f64 {
    values.iter().map(|x| x.exp()).sum()
}

#[differential]
#[check(ulps = 3)]
fn constant_exponents(values: &[f32], out: &mut [[f32; 4]]) {
    for (y, x) in out.iter_mut().zip(values) {
        *y = [x.powf(2.0), x.powf(3.0), x.powf(-1.0), x.powf(0.5)];
    }
}

#[differential]
#[check(ulps = 3)]
fn other_constant_arguments(values: &[f64], out: &mut [[f64; 4]]) {
    for (y, &x) in out.iter_mut().zip(values) {
        *y = [x.powf(1.0), x.powf(-5.0), 2.0_f64.powf(x), 10.0_f64.powf(x)];
    }
}
