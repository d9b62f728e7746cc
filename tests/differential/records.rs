//! Records of many fields, stores to some of their fields, and tables of records.

use simd_harness::differential;

/// Each field goes to another place, and changes by its own amount.
macro_rules! rotations {
    ($($name:ident: [$ty:ident; $size:literal] [$($field:literal)*] $(, $target:ident = $instruction:literal)*;)*) => {$(
        #[differential(neon, sve, avx2)]
        $(#[check(executes($target = $instruction))])*
        #[allow(clippy::identity_op, reason = "the first field is 0")]
        fn $name(out: &mut [[$ty; $size]], records: &[[$ty; $size]]) {
            for (new, old) in out.iter_mut().zip(records) {
                $(new[$field] = old[($field + 1) % $size] ^ $field;)*
            }
        }
    )*};
}

rotations! {
    five_bytes: [u8; 5] [0 1 2 3 4];
    six_halves: [i16; 6] [0 1 2 3 4 5];
    seven_doublewords: [u64; 7] [0 1 2 3 4 5 6];
    eight_words: [u32; 8] [0 1 2 3 4 5 6 7], sve = "uzp2 z", sve = "zip2 z", sve = "zip2 p";
    twelve_bytes: [i8; 12] [0 1 2 3 4 5 6 7 8 9 10 11];
    sixteen_halves: [u16; 16] [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15];
}

#[differential(neon, sve, avx2)]
#[check(small)]
fn some_fields_of_six(#[len(6 * n)] vertices: &[f32], #[len(8 * n)] flags: &[u8]) -> (f32, u32) {
    let (mut light, mut count) = (0.0, 0);
    for (vertex, flags) in vertices.chunks_exact(6).zip(flags.chunks_exact(8)) {
        light += vertex[3] * vertex[5];
        count += u32::from(flags[6] > flags[1]);
    }
    (light, count)
}

/// The last record may end before its last field.
#[differential(neon, sve, avx2)]
#[check(panics)]
fn a_column(
    out: &mut [i32],
    #[len((8 * n).saturating_sub(n % 8))] rows: &[i32],
    #[with(if n < 60 { n % 7 } else { 0 })] column: usize,
) {
    for i in 0..out.len() {
        out[i] = rows[8 * i + column];
    }
}

#[differential(neon, sve, avx2)]
#[check(executes(neon = "st4", sve = "st4b"))]
fn two_fields_of_four(#[len(4 * n)] pixels: &mut [u8]) {
    for p in pixels.chunks_exact_mut(4) {
        p[0] = p[0].wrapping_add(p[1]);
        p[2] = p[2].wrapping_add(p[1]);
    }
}

#[differential(neon, sve, avx2)]
#[check(iterations = n / 2, executes(neon = "st2", sve = "st2w"))]
fn every_second_element(xs: &mut [f32], add: &[f32]) {
    for k in (1..xs.len()).step_by(2) {
        xs[k] = xs[k - 1] + add[k];
    }
}

#[differential(neon, sve, avx2)]
#[check(iterations = 2 * n)]
fn fields_that_are_only_written(pixels: &mut [[u8; 4]], points: &mut [[f32; 3]], xs: &[f32]) {
    pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    for (point, &x) in points.iter_mut().zip(xs) {
        (point[0], point[2]) = (x, -x);
    }
}

#[differential(neon, sve, avx2)]
#[check(iterations = n / 3)]
fn every_third_backwards(xs: &mut [i16], value: i16) {
    xs.iter_mut().rev().step_by(3).for_each(|x| *x ^= value);
}

#[differential(neon, sve, avx2)]
#[check(iterations = 3 * n)]
fn some_fields_of_many(a: &mut [[u8; 6]], b: &mut [[u16; 8]], c: &mut [[f32; 5]], x: &[u8]) {
    for i in 0..x.len() {
        a[i][4] = x[i];
    }
    for i in 0..x.len() {
        (b[i][1], b[i][6]) = (b[i][2], x[i].into());
    }
    for i in 0..x.len() {
        (c[i][0], c[i][3], c[i][4]) = (1.0, x[i].into(), c[i][1]);
    }
}

/// A blend of either record would undo the store to the other.
#[differential(neon, sve, avx2)]
#[check(iterations = 2 * n)]
fn stores_that_share_records(
    #[len(4 * n + 8)] a: &mut [u8],
    x: &[u8],
    #[with(n % 3 + 1)] at: usize,
) {
    for i in 0..x.len() {
        a[4 * i] = x[i];
        a[4 * i + 5] = !x[i];
    }
    for i in 0..x.len() {
        a[4 * i + 2] ^= x[i];
        if x[i] > at as u8 {
            a[4 * i + 3] = 7;
        }
    }
}

#[differential(neon, sve, avx2)]
fn whole_records_under_a_condition(records: &mut [[i32; 8]], keys: &[i32]) {
    for (record, &key) in records.iter_mut().zip(keys) {
        if key > 0 {
            *record = [key, 1, 2, 3, 4, 5, 6, !key];
        }
    }
}

#[differential(neon, sve, avx2)]
#[check(iterations = n / 2)]
fn records_up_to_a_marker(records: &mut [[u8; 8]], #[with((i == n * 3 / 4) as u8)] marks: &[u8]) {
    for (record, &mark) in records.iter_mut().zip(marks) {
        if mark != 0 {
            break;
        }
        record[5] = record[0] ^ record[7];
    }
}

#[differential(neon, sve, avx2)]
#[check(executes(sve = "ld1w"), avoids(sve = "st4b"))]
fn a_palette_of_words(codes: &[u8], palette: &[[u8; 4]; 256], #[len(4 * n)] out: &mut [u8]) {
    for (pixel, &code) in out.chunks_exact_mut(4).zip(codes) {
        pixel.copy_from_slice(&palette[code as usize]);
    }
}

/// The word of the last entry starts before it.
#[differential(neon, sve, avx2)]
#[check(executes(sve = "ld1w"))]
fn a_palette_of_triples(
    #[with(rng.range(0..5))] codes: &[u8],
    #[len(5)] palette: &[[u8; 3]],
    out: &mut [[u8; 3]],
) {
    for (pixel, &code) in out.iter_mut().zip(codes) {
        *pixel = palette[code as usize];
    }
}

/// The table may be shorter than a word, or end within a record.
#[differential(neon, sve, avx2)]
#[check(panics)]
fn a_flat_table(
    #[with(rng.range(0..if n < 30 { 1 } else { 4 }))] codes: &[u16],
    #[len(if n < 30 { n % 5 } else if n < 60 { 10 + n % 3 } else { 12 })] table: &[i16],
    out: &mut [i32],
) {
    for (y, &code) in out.iter_mut().zip(codes) {
        let at = 3 * code as usize;
        *y = table[at] as i32 - table[at + 1] as i32;
        if *y > 0 {
            *y += table[at + 2] as i32;
        }
    }
}

#[differential(neon, sve, avx2)]
#[check(executes(sve = "ld1d"))]
fn a_table_of_lines(
    #[with(rng.range(0..9))] pieces: &[usize],
    #[len(9)] lines: &[[f32; 2]],
    xs: &mut [f32],
) {
    for (x, &piece) in xs.iter_mut().zip(pieces) {
        *x = *x * lines[piece][0] + lines[piece][1];
    }
}

#[differential(neon, sve, avx2)]
#[check(panics)]
fn signed_indices(
    #[with(if n < 60 && i == n / 2 { rng.pick(&[i32::MIN, -1, 7]) } else { rng.range(0..7) })]
    at: &[i32],
    #[len(7)] table: &[f32],
    out: &mut [f32],
) {
    for (y, &at) in out.iter_mut().zip(at) {
        *y = table[at as usize];
    }
}
