//! The rest of the standard library: terminals, `Option`s, orderings and methods of slices.

use std::cmp::Ordering;

use simd_harness::differential;

#[differential]
#[check(iterations = 2 * n)]
fn from_the_back(
    #[with(u8::from(rng.rare()))] x: &[u8],
    #[len(n + 3)] y: &[u8],
) -> (Option<usize>, Option<(usize, u8)>) {
    let pairs = x.iter().zip(y).map(|(a, b)| a & b).enumerate().rfind(|&(_, v)| v != 0);
    (x.iter().rposition(|&v| v != 0), pairs)
}

#[differential]
#[check(iterations = 3 * n)]
fn until_a_failure(
    #[with(if rng.rare() { 255 } else { rng.range(0..200) })] x: &mut [u8],
) -> (Option<u8>, Option<u32>, Result<(), ()>) {
    (
        x.iter().find_map(|v| v.checked_sub(250)),
        x.iter().try_fold(3, |sum, &v| if v == 255 { None } else { Some(sum + u32::from(v)) }),
        x.iter_mut().try_for_each(|v| {
            *v = v.checked_add(1).ok_or(())?;
            Ok(())
        }),
    )
}

#[differential]
#[check(panics)]
fn iterators_that_advance(
    #[len(2 * n + n % 2)] x: &[i16],
    #[len(n - n % 7 / 6)] out: &mut [i16],
) -> [usize; 2] {
    let (mut from, mut to) = (x.iter(), out.iter_mut());
    while let (Some(a), Some(b)) = (from.next(), from.next()) {
        *to.next().unwrap() = a ^ b;
    }
    [from.len(), to.len()]
}

#[differential]
fn nearest(x: &[[i16; 2]], #[len(1 + n % 20)] centres: &[[i16; 2]]) -> Vec<u8> {
    let nearest = |p: &[i16; 2]| {
        let distance = |c: &[i16; 2]| p[0].abs_diff(c[0]).max(p[1].abs_diff(c[1]));
        centres.iter().enumerate().min_by_key(|(_, c)| distance(c)).unwrap().0 as u8
    };
    x.iter().map(nearest).collect()
}

#[differential]
#[check(any_zero)]
fn items_kept_within(x: &[[f32; 4]], out: &mut [[f32; 4]]) {
    for (y, p) in out.iter_mut().zip(x) {
        *y = [
            p.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).unwrap().0 as f32,
            p.iter().copied().filter(|v| *v > 1.0).reduce(f32::min).unwrap_or(7.0),
            p.iter().position(|v| *v < 0.0).map_or(-1.0, |at| at as f32),
            *p.iter().rfind(|v| v.is_finite()).unwrap_or(&2.0),
        ];
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn slices_compared(
    #[with(rng.range(0..2))] text: &[u8],
    #[len(1 + n % 4)]
    #[with(1)]
    word: &[u8],
) -> [usize; 2] {
    [
        text.windows(word.len()).filter(|window| *window == word).count(),
        (0..text.len()).filter(|&i| text[i..].starts_with(&[1, 0, 1])).count(),
    ]
}

#[differential]
fn median_of_nine(#[len(n + 8)] x: &[u8], out: &mut [[u8; 9]]) {
    for (y, window) in out.iter_mut().zip(x.windows(9)) {
        let mut near: [u8; 9] = window.try_into().unwrap();
        near.sort_unstable();
        *y = near;
    }
}

#[differential]
fn rearranged(#[len(4 * n)] a: &mut [u16], #[len(4 * n)] b: &mut [u16]) {
    for (p, q) in a.chunks_exact_mut(4).zip(b.chunks_exact_mut(4)) {
        p.rotate_right(1);
        q.copy_within(..3, 1);
        p.swap_with_slice(q);
    }
}

#[differential]
fn orderings(a: &[f32], b: &[f32], out: &mut [i8]) {
    for ((x, y), z) in a.iter().zip(b).zip(out) {
        *z = match x.partial_cmp(y) {
            Some(Ordering::Less) => (*z).cmp(&3) as i8,
            Some(order) if order.is_gt() => 5,
            Some(_) => 6,
            None => 7,
        };
    }
}

#[differential]
fn flags_and_options(a: &[i32], b: &[u32]) -> Vec<[i32; 4]> {
    let all = |(&x, &y): (&i32, &u32)| {
        let (product, overflows) = x.overflowing_mul(y as i32);
        let shifted = x.checked_shl(y & 63).or_else(|| x.checked_abs()).and_then(i32::checked_neg);
        let sizes = (y >> 2).next_power_of_two() ^ (y >> 2).next_multiple_of(7) ^ y.isqrt();
        [
            product ^ i32::from(overflows),
            shifted.unwrap_or_else(|| x | 1),
            sizes as i32,
            Default::default(),
        ]
    };
    a.iter().zip(b).map(all).collect()
}

#[differential]
#[check(iterations = 2 * n)]
fn letters(text: &mut [u8]) -> Vec<f32> {
    for byte in text.iter_mut() {
        if cfg!(not(any())) && matches!(*byte as char, 'a'..='m' | 'é') {
            byte.make_ascii_uppercase();
        }
    }
    text.iter().map(Clone::clone).map(Into::into).collect()
}
