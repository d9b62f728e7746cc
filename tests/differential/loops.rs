//! The forms of `for` and `while`, and the code around them.

use simd_harness::differential;

#[differential(neon, sve, i8mm, avx2)]
#[check(small)]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[differential]
fn range_with_a_start(#[len(n + 3)] x: &mut [i32], #[with(rng.range(0..4))] from: usize) {
    for i in from..x.len() {
        x[i] ^= 0x55;
    }
}

#[differential]
fn inclusive_range(#[len(n + 1)] x: &[u16], #[len(n + 1)] y: &mut [u16], #[with(n)] last: usize) {
    for i in 1..=last {
        y[i] = x[i] >> 3;
    }
}

#[differential]
fn range_of_u32(out: &mut [u32], seed: u32) {
    for i in 0..out.len() as u32 {
        out[i as usize] = i.wrapping_mul(2_654_435_761) ^ seed;
    }
}

#[differential]
fn signed_range(#[with(n as i32 / 2)] radius: i32) -> i64 {
    let mut moment = 0i64;
    for d in -radius..=radius {
        moment += (d * d + d) as i64;
    }
    moment
}

#[differential]
#[check(iterations = 256)]
fn range_to_the_end_of_its_type(table: &mut [u8; 256], key: u8) {
    for byte in 0..=u8::MAX {
        table[byte as usize] = byte ^ key;
    }
}

#[differential]
fn bare_slice(values: &[u64]) -> u64 {
    let mut bits = 0;
    for value in values {
        bits ^= value;
    }
    bits
}

#[differential]
fn bare_mutable_slice(values: &mut [f64], offset: f64) {
    for v in values {
        *v -= offset;
    }
}

#[differential]
fn zip_with_reference_patterns(y: &mut [f32], x: &[f32], alpha: f32) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y += alpha * x;
    }
}

#[differential]
fn zip_of_references(out: &mut [f32], a: &[f32], b: &[f32]) {
    for ((o, a), b) in out.iter_mut().zip(a.iter()).zip(b.iter()) {
        *o = a * b - a;
    }
}

#[differential]
fn zip_nested_to_the_right(out: &mut [u8], a: &[u8], b: &[u8]) {
    for (o, (&a, b)) in out.iter_mut().zip(a.iter().zip(b.iter().copied())) {
        *o = a & !b;
    }
}

#[differential]
fn zip_as_a_function(a: &mut [i16], b: &mut [i16]) {
    for (a, b) in std::iter::zip(a, b) {
        (*a, *b) = (*b, *a);
    }
}

#[differential]
fn zip_with_an_open_range(out: &mut [u32]) {
    for (o, k) in out.iter_mut().zip(10u32..) {
        *o = k * 3;
    }
}

#[differential]
fn pair_without_a_pattern(out: &mut [i32], x: &[i32]) {
    for pair in out.iter_mut().zip(x) {
        *pair.0 = pair.1.wrapping_neg();
    }
}

#[differential]
fn enumerate(window: &mut [f32], step: f32) {
    for (i, w) in window.iter_mut().enumerate() {
        *w *= i as f32 * step;
    }
}

#[differential]
fn enumerate_and_index(x: &[f64], y: &mut [f64], z: &[f64]) {
    for (i, (&x, y)) in x.iter().zip(y.iter_mut()).enumerate() {
        *y = x / z[i];
    }
}

#[differential]
fn mutable_binding(x: &[i32], y: &mut [i32]) {
    for (mut v, y) in x.iter().copied().zip(y) {
        v >>= 1;
        v |= 1;
        *y = v;
    }
}

#[differential]
#[check(iterations = 200)]
fn arrays(a: &[f32; 200], b: [f32; 200]) -> [f32; 200] {
    let mut out = [0.0; 200];
    for i in 0..200 {
        out[i] = a[i] + b[i];
    }
    out
}

#[differential]
#[check(iterations = 128)]
fn array_by_value(a: [u32; 128]) -> u32 {
    let mut all = !0;
    for x in a {
        all &= x | 0xf0f0;
    }
    all
}

#[differential]
fn vectors(a: &Vec<f32>, b: &mut Vec<f32>) -> Vec<f32> {
    let mut out = vec![0.0; a.len()];
    for i in 0..a.len() {
        out[i] = a[i] - b[i];
        b[i] = a[i];
    }
    out
}

#[differential]
#[check(iterations = 2 * n)]
fn borrowed_vector(mut v: Vec<i32>) -> (i32, Vec<i32>) {
    let mut least = i32::MAX;
    for &x in &v {
        least = least.min(x);
    }
    for x in &mut v {
        *x = x.wrapping_sub(least);
    }
    (least, v)
}

#[differential]
fn boxed_slice(x: &[u8]) -> Vec<u8> {
    let mut copy: Box<[u8]> = x.into();
    for byte in copy.iter_mut() {
        *byte = !*byte;
    }
    copy.into_vec()
}

#[differential]
fn counted_while(x: &mut [f32]) -> usize {
    let n = x.len();
    let mut i = 0;
    while i < n {
        x[i] = x[i] * 0.5 + 1.0;
        i += 1;
    }
    i
}

#[differential]
#[check(iterations = n / 2)]
fn counted_while_in_twos(x: &[i16], #[len(n / 2)] y: &mut [i16]) -> usize {
    let mut i = 0;
    while i + 1 < x.len() {
        y[i / 2] = x[i].wrapping_add(x[i + 1]);
        i += 2;
    }
    i
}

#[differential]
#[check(small, iterations = 3 * n)]
fn code_around_several_loops(x: &mut [f32]) -> Option<f32> {
    let first = *x.first()?;
    let mut peak = first.abs();
    for v in x.iter() {
        peak = peak.max(v.abs());
    }
    let label = format!("{peak:.1}");
    let scale = if label.len() > 3 { 1.0 } else { 4.0 };
    for v in x.iter_mut() {
        *v *= scale;
    }
    let mut energy = 0.0;
    for i in 0..x.len() {
        energy += x[i] * x[i];
    }
    Some(energy.sqrt() + peak)
}

#[differential]
fn scalar_statement(x: &mut [u32]) {
    #[scalar]
    for i in 1..x.len() {
        x[i] = x[i].wrapping_add(x[i - 1]);
    }
    for v in x {
        *v >>= 2;
    }
}

#[differential]
fn loops_in_match_arms(x: &mut [i32], #[with(rng.range(0..3))] mode: u8) {
    match mode {
        0 => x.iter_mut().for_each(|v| *v = 0),
        1 => {
            for v in x {
                *v = (*v).max(0);
            }
        }
        _ => {
            for v in x {
                *v = v.wrapping_abs();
            }
        }
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn custom_iterator_outside(x: &mut [u32]) {
    let masks = std::iter::successors(Some(0xff_u32), |mask| (*mask < 0x100).then(|| mask << 12));
    for mask in masks {
        for v in x.iter_mut() {
            *v ^= mask;
        }
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn endless_loop_outside(x: &mut [u16]) -> u32 {
    let mut rounds = 0;
    loop {
        for v in x.iter_mut() {
            *v /= 2;
        }
        rounds += 1;
        if rounds == 2 {
            break rounds;
        }
    }
}

#[differential]
fn bounds_are_evaluated_once(x: &mut [i32], calls: &mut u8) {
    let mut limit = |len: usize| {
        *calls = calls.wrapping_add(1);
        len
    };
    for i in 0..limit(x.len()) {
        x[i] |= 1;
    }
}

#[differential]
fn shadowing_in_the_body(x: &[u8], out: &mut [f32], scale: f32) {
    for (x, out) in x.iter().zip(out) {
        let x = *x as f32;
        let scale = {
            let x = x + 1.0;
            scale / x
        };
        let (x, bias): (f32, f32) = (x * scale, 0.25);
        let result;
        result = x + bias;
        *out = result;
    }
}

/// Past sixteen kernels, the code around each is a closure.
#[differential]
fn many_loops(a: &mut [u32], b: &[u32]) -> u32 {
    let mut total = 0u32;
    a.iter_mut().for_each(|x| *x ^= total >> 1);
    total ^= a.iter().zip(b).fold(1, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 2);
    total ^= a.iter().zip(b).fold(2, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 3);
    total ^= a.iter().zip(b).fold(3, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 4);
    total ^= a.iter().zip(b).fold(4, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 5);
    total ^= a.iter().zip(b).fold(5, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 6);
    total ^= a.iter().zip(b).fold(6, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 7);
    total ^= a.iter().zip(b).fold(7, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 8);
    total ^= a.iter().zip(b).fold(8, |all, (x, y)| all ^ (x & y));
    a.iter_mut().for_each(|x| *x ^= total >> 9);
    total ^= a.iter().zip(b).fold(9, |all, (x, y)| all ^ (x & y));
    total
}
