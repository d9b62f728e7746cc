//! Every `as` between lane types, and `From`.

use simd_harness::differential;

macro_rules! cast_tests {
    ($($name:ident: $from:ty,)*) => {$(
        #[differential]
        fn $name(
            from: &[$from],
            a: &mut [u8], b: &mut [i8], c: &mut [u16], d: &mut [i16], e: &mut [u32], f: &mut [i32],
            g: &mut [u64], h: &mut [i64], j: &mut [usize], k: &mut [f32], l: &mut [f64],
        ) {
            for (i, &x) in from.iter().enumerate() {
                (a[i], b[i], c[i], d[i]) = (x as u8, x as i8, x as u16, x as i16);
                (e[i], f[i], g[i], h[i]) = (x as u32, x as i32, x as u64, x as i64);
                (j[i], k[i], l[i]) = (x as usize, x as f32, x as f64);
            }
        }
    )*};
}

cast_tests! {
    from_u8: u8, from_u16: u16, from_u32: u32, from_u64: u64, from_usize: usize,
    from_i8: i8, from_i16: i16, from_i32: i32, from_i64: i64, from_f32: f32, from_f64: f64,
}

#[differential]
fn from_bool(
    from: &[bool],
    a: &mut [i8],
    b: &mut [u16],
    c: &mut [i32],
    d: &mut [u64],
    e: &mut [f32],
) {
    for (i, &x) in from.iter().enumerate() {
        a[i] = x as i8;
        b[i] = x as u16;
        c[i] = i32::from(x);
        d[i] = x as u64;
        e[i] = f32::from(x);
    }
}

#[differential]
fn from_and_into(a: &[u8], b: &[i16], c: &[f32], out: &mut [f64]) {
    for i in 0..out.len() {
        let wide: i32 = b[i].into();
        out[i] = f64::from(i32::from(a[i]) - wide) * f64::from(c[i]);
    }
}

#[differential]
fn inferred_cast(x: &[i64], out: &mut [u16]) {
    for (o, &x) in out.iter_mut().zip(x) {
        *o = x as _;
    }
}

#[differential]
fn casts_in_a_row(x: &[i32], out: &mut [i64]) {
    for (o, &x) in out.iter_mut().zip(x) {
        *o = x as i8 as u32 as i64 + x as u8 as i16 as i64 + x as f32 as i64;
    }
}

/// Rounding to `f64` first would send these ties the wrong way.
#[differential]
fn wide_integers_round_once(
    #[with((1 << 60) + (1 << 36) + rng.range(-1..=1i64))] x: &[i64],
    out: &mut [f32],
) {
    for (o, &x) in out.iter_mut().zip(x) {
        *o = x as f32;
    }
}

#[differential]
fn quantise(x: &[f32], out: &mut [i8], scale: f32) {
    for (o, x) in out.iter_mut().zip(x) {
        *o = (x * scale).round().clamp(-127.0, 127.0) as i8;
    }
}
