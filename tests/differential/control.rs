//! Conditions, exits, panics, and values that pass from one iteration to the next.

use simd_harness::differential;

#[differential]
fn if_as_a_value(x: &[f32], y: &mut [f32], slope: f32) {
    for i in 0..x.len() {
        y[i] = if x[i] > 6.0 {
            6.0
        } else if x[i] >= 0.0 {
            x[i]
        } else {
            slope * x[i]
        };
    }
}

#[differential]
fn ifs_around_stores(x: &[i32], bytes: &mut [u8], doubles: &mut [f64]) {
    for i in 0..x.len() {
        if x[i] < 0 {
            bytes[i] = 1;
        } else if x[i] & 1 == 1 {
            doubles[i] = x[i] as f64;
            if x[i] > 4 {
                bytes[i] = 2;
            }
        }
    }
}

#[differential]
fn invariant_condition(
    x: &mut [f32],
    #[len(if n % 2 == 1 { n } else { 0 })] bias: &[f32],
    relu: bool,
) {
    for i in 0..x.len() {
        let mut v = x[i];
        if !bias.is_empty() {
            v += bias[i];
        }
        if relu && v < 0.0 {
            v = 0.0;
        }
        x[i] = v;
    }
}

#[differential]
fn short_circuit_guards(a: &[i32], b: &[u8], #[len(5)] table: &[u8]) -> usize {
    let mut count = 0;
    for (&a, &b) in a.iter().zip(b) {
        if (b == 0 || a % b as i32 == 0) && (b as usize) < table.len() && table[b as usize] > 2 {
            count += 1;
        }
    }
    count
}

#[differential]
fn continues(x: &mut [f32], mask: &[u8]) -> u32 {
    let mut changed = 0;
    for (v, &m) in x.iter_mut().zip(mask) {
        if m == 0 {
            continue;
        }
        *v += 1.0;
        if m > 4 {
            continue;
        }
        changed += 1;
    }
    changed
}

#[differential]
fn break_between_stores(
    #[with(if rng.rare() { 0 } else { rng.range(1..=255) })] x: &[u8],
    before: &mut [u8],
    after: &mut [u32],
) -> u32 {
    let mut sum = 0;
    for i in 0..x.len() {
        before[i] = x[i];
        if x[i] == 0 {
            break;
        }
        sum += x[i] as u32;
        after[i] = 1;
    }
    sum
}

#[differential]
fn two_returns(
    #[with(if rng.rare() { rng.pick(&[-100, 100]) } else { rng.small() })] x: &[i16],
) -> Result<i32, usize> {
    let mut sum = 0;
    for (i, &v) in x.iter().enumerate() {
        if v < -50 {
            return Err(i);
        } else if v > 50 {
            return Ok(-sum);
        }
        sum += i32::from(v);
    }
    Ok(sum)
}

#[differential]
fn exit_runs_any_code(#[with(u32::from(rng.rare()))] x: &[u32], log: &mut Vec<u8>) {
    for (i, v) in x.iter().enumerate() {
        if *v != 0 {
            log.extend(format!("stopped at {i}").bytes());
            break;
        }
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn labelled_exits(
    #[len(2 * n)]
    #[with(if rng.rare() { rng.range(1..3) } else { 0 })]
    grid: &[u8],
    #[with(n)] width: usize,
) -> u32 {
    let mut clean = 0;
    'rows: for y in 0..2 {
        for x in 0..width {
            if grid[y * width + x] == 1 {
                continue 'rows;
            }
            if grid[y * width + x] == 2 {
                break 'rows;
            }
        }
        clean += 1;
    }
    clean
}

#[differential]
fn while_with_a_second_condition(
    #[with(if rng.rare() { b'x' } else { b' ' })] text: &[u8],
) -> usize {
    let mut i = 0;
    while i < text.len() && text[i] == b' ' {
        i += 1;
    }
    i
}

#[differential]
fn match_on_ranges(#[with(rng.range(0..=255))] text: &[u8], digits: &mut [u8]) {
    for (&c, digit) in text.iter().zip(digits) {
        *digit = match c {
            b'0'..=b'9' => c - b'0',
            letter @ (b'a'..=b'f' | b'A'..=b'F') => (letter | 32) - b'a' + 10,
            128.. => 254,
            other if other % 2 == 0 => 253,
            _ => 255,
        };
    }
}

#[differential]
fn match_around_stores(x: &[i32], y: &mut [i32]) {
    const SPECIAL: i32 = 3;
    for i in 0..x.len() {
        match x[i] {
            i32::MIN..0 => y[i] = -1,
            0 | 1 => continue,
            SPECIAL => {}
            v => y[i] ^= v,
        }
    }
}

#[differential]
fn matches(text: &str) -> usize {
    text.bytes().filter(|b| matches!(b, b'a' | b'e' | b'0'..=b'9')).count()
}

#[differential]
#[check(panics)]
fn assert(#[with(if rng.rare() { -1.0 } else { 4.0 })] x: &[f32], y: &mut [f32]) {
    for i in 0..x.len() {
        y[i] = 0.0;
        assert!(x[i] >= 0.0, "element {i} is {}", x[i]);
        y[i] = x[i].sqrt();
    }
}

#[differential]
#[check(panics)]
fn other_panicking_macros(#[with(if rng.rare() { rng.range(0..3) } else { 9 })] x: &mut [u8]) {
    for v in x {
        assert_ne!(*v, 0);
        debug_assert!(*v != 1);
        if *v == 2 {
            panic!("two");
        }
        *v += 1;
    }
}

#[differential]
#[check(panics)]
fn zero_divisor_and_overflow(
    #[with(rng.pick(&[i32::MIN, 77]))] a: &mut [i32],
    #[with(if rng.rare() { rng.pick(&[0, -1]) } else { 5 })] b: &[i32],
) {
    for (a, b) in a.iter_mut().zip(b) {
        *a /= b;
    }
}

#[differential]
#[check(panics)]
fn invariant_zero_divisor(x: &mut [u16], #[with(if n % 4 == 0 { 0 } else { 3 })] d: u16) {
    for x in x {
        *x += 1;
        *x %= d;
    }
}

#[differential]
#[check(panics)]
fn clamp_with_crossed_bounds(
    x: &mut [f32],
    #[with(if rng.rare() { rng.pick(&[2.0, f32::NAN]) } else { -1.0 })] low: &[f32],
) {
    for (x, &low) in x.iter_mut().zip(low) {
        *x = x.clamp(low, 1.0);
    }
}

#[differential]
#[check(panics)]
fn second_store_is_out_of_range(x: &[u8], first: &mut [u8], #[len(n - n / 8)] second: &mut [u8]) {
    for i in 0..x.len() {
        first[i] = x[i];
        second[i] = x[i];
    }
}

#[differential]
fn previous_element(x: &[i16], out: &mut [i16], mut prev: i16) -> i16 {
    for i in 0..x.len() {
        out[i] = x[i].wrapping_sub(prev);
        prev = x[i];
    }
    prev
}

#[differential]
fn two_previous_values_in_place(x: &mut [f32]) -> (f32, f32) {
    let (mut x1, mut x2) = (0.0, 0.0);
    for v in x.iter_mut() {
        let x0 = *v * 0.5;
        *v = x0 - 2.0 * x1 + x2;
        x2 = x1;
        x1 = x0;
    }
    (x1, x2)
}

#[differential]
fn previous_condition(text: &str) -> u32 {
    let mut words = 0;
    let mut in_word = false;
    for b in text.bytes() {
        let letter = b > b' ';
        if letter && !in_word {
            words += 1;
        }
        in_word = letter;
    }
    words
}

#[differential]
fn last_values(x: &[f32], #[with(rng.rare())] marks: &[bool]) -> (f32, usize, f32) {
    let (mut last, mut marked_at, mut marked) = (-1.0, usize::MAX, 0.0);
    for i in 0..x.len() {
        last = x[i] + 1.0;
        if marks[i] {
            marked_at = i;
            marked = x[i];
        }
    }
    (last, marked_at, marked)
}

#[differential]
fn induction_variables(#[len(2 * n)] x: &[u8], out: &mut [u32], step: u32) -> (usize, u32) {
    let mut at = 0;
    let mut phase = 5u32;
    for o in out {
        phase = phase.wrapping_add(step);
        *o = phase ^ x[at] as u32;
        at += 2;
    }
    (at, phase)
}

#[differential]
fn narrow_counter_wraps(out: &mut [u16]) -> u8 {
    let mut counter = 250u8;
    for o in out.iter_mut() {
        *o = counter.into();
        counter = counter.wrapping_sub(3);
    }
    counter
}

#[differential]
#[check(iterations = 4 * n)]
mod invariant_enum {
    #[derive(Clone, Copy)]
    enum Activation {
        Identity,
        Relu,
        Leaky { slope: f32 },
        Clip(f32, f32),
    }

    #[vectorize]
    fn activate(x: &mut [f32], activation: &Activation) {
        for v in x {
            *v = match *activation {
                Activation::Identity => *v,
                Activation::Relu => {
                    if *v > 0.0 {
                        *v
                    } else {
                        0.0
                    }
                }
                Activation::Leaky { slope } => {
                    if *v > 0.0 {
                        *v
                    } else {
                        *v * slope
                    }
                }
                Activation::Clip(low, high) => v.clamp(low, high),
            };
        }
    }

    fn call(a: &mut [f32], b: &mut [f32], c: &mut [f32], d: &mut [f32]) {
        activate(a, &Activation::Identity);
        activate(b, &Activation::Relu);
        activate(c, &Activation::Leaky { slope: 0.25 });
        activate(d, &Activation::Clip(-1.0, 2.0));
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod invariant_options {
    #[vectorize]
    fn affine(x: &mut [f32], gain: Option<f32>, bias: Option<&[f32]>) {
        for i in 0..x.len() {
            x[i] *= gain.unwrap_or(0.5);
            if let Some(bias) = bias {
                x[i] += bias[i];
            }
        }
    }

    fn call(a: &mut [f32], b: &mut [f32], gain: f32, bias: &[f32]) {
        affine(a, Some(gain), None);
        affine(b, None, Some(bias));
    }
}

#[differential]
#[check(iterations = n / 4)]
fn results_of_helpers(
    out: &mut [u8],
    #[with(if n < 60 && rng.rare() { rng.any() } else { rng.range(48..58) })] text: &[u16],
) -> Result<(), u16> {
    fn digit(byte: u8) -> Result<u8, u16> {
        if byte.is_ascii_digit() { Ok(byte - b'0') } else { Err(u16::from(byte) + 1) }
    }

    for (o, &unit) in out.iter_mut().zip(text) {
        *o = digit(u8::try_from(unit).map_err(|_| unit)?)?;
    }
    Ok(())
}

#[differential]
#[check(iterations = 2 * n)]
fn options_from_truths(x: &mut [i32], text: &[u8], name: bool) -> usize {
    let (name, gain): (&str, Result<i32, ()>) =
        if name { ("double", Ok(3)) } else { ("", Err(())) };
    for v in x {
        let half = (*v > 0).then(|| *v / 2);
        let big = half.is_some_and(|it| it > 9).then_some(7).unwrap_or_default();
        *v = if let Ok(gain) = gain { gain ^ big } else { half.unwrap_or(i32::default()) };
        *v ^= match name {
            "double" => 2,
            _ => 1,
        };
    }
    text.iter().filter(|byte| b" \t\n".contains(byte)).count()
}

#[differential]
#[check(iterations = 2 * n)]
fn counts_until_it_meets_the_end(x: &mut [u32], #[with(rng.range(-9..9))] step: i32) {
    let mut i = 0;
    while i != x.len() {
        x[i] ^= (100.0 * 0.9f32.powi(step)) as u32 ^ 3u32.wrapping_pow(step as u32);
        i += 1;
    }
    while i != 0 {
        i -= 1;
        x[i] = x[i].rotate_left(3);
    }
}
