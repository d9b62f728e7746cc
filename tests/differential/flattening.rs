//! Adapters that make no item of some items, or several.

use simd_harness::differential;

#[differential]
fn filter_map_sum(x: &[i32], y: &[i32]) -> i64 {
    x.iter().zip(y).filter_map(|(a, b)| a.checked_add(*b)).map(i64::from).sum()
}

#[differential]
fn filter_map_max(x: &[u16]) -> Option<usize> {
    x.iter().enumerate().filter_map(|(i, &v)| if v % 3 == 0 { Some(i) } else { None }).max()
}

#[differential]
#[check(iterations = 2 * n)]
#[allow(clippy::map_flatten)]
fn options_flattened(x: &[i16]) -> (usize, u8) {
    let count = x.iter().flat_map(|&v| u8::try_from(v)).count();
    (count, x.iter().map(|&v| u8::try_from(v).ok()).flatten().fold(0, |all, v| all ^ v))
}

#[differential]
fn map_while(#[with(if rng.rare() { 0 } else { rng.range(1..99) })] x: &[u32]) -> u32 {
    x.iter().map_while(|v| v.checked_sub(1)).sum()
}

#[differential]
fn deinterleave(l: &mut [f32], r: &mut [f32], #[len((2 * n).saturating_sub(1))] mixed: &[f32]) {
    for (to, from) in l.iter_mut().zip(r).flat_map(|(x, y)| [x, y]).zip(mixed) {
        *to = *from;
    }
}

#[differential]
fn bytes_collected(x: &[u16]) -> Vec<u8> {
    x.iter().flat_map(|v| v.to_be_bytes()).collect()
}

#[differential]
fn alpha_added(#[len(3 * n + 1)] rgb: &[u8]) -> Vec<u8> {
    let mut out = vec![7];
    out.extend(rgb.chunks_exact(3).flat_map(|p| [p[0], p[1], p[2], 255]));
    out
}

#[differential]
#[check(iterations = 3 * n)]
fn alpha_dropped(#[len(4 * n)] rgba: &[u8]) -> [Vec<u8>; 3] {
    [
        rgba.chunks_exact(4).flat_map(|p| p.iter().take(3).copied()).collect(),
        rgba.chunks_exact(4).flat_map(|p| &p[1..4]).copied().collect(),
        rgba.chunks_exact(4)
            .flat_map(|p| {
                let alpha = p[3];
                p[..3].iter().map(move |c| c & alpha)
            })
            .collect(),
    ]
}

#[differential]
fn numbered_and_cut(x: &[u8], #[len(3 * n)] out: &mut [u32], #[with(3 * n - n % 3)] most: usize) {
    for (i, (y, v)) in out.iter_mut().zip(x.iter().flat_map(|&v| [v; 3])).take(most).enumerate() {
        if v == 0 {
            continue;
        }
        *y = i as u32 ^ u32::from(v);
    }
}

#[differential]
#[check(iterations = n / 3)]
fn unlike_periods(a: &[u8], b: &[u8]) -> u32 {
    a.iter()
        .flat_map(|&v| [v, v / 2])
        .zip(b.iter().flat_map(|&v| [v, 1, !v]))
        .map(|(p, q)| u32::from(p ^ q))
        .sum()
}

#[differential]
fn position_among_nibbles(
    #[with(if rng.rare() { 0x1f } else { rng.range(0..15) })] x: &[u8],
) -> Option<usize> {
    x.iter().flat_map(|v| [v >> 4, v & 15]).position(|nibble| nibble == 15)
}

#[differential]
fn a_copy_is_taken_before_the_writes(x: &mut [[i16; 2]]) {
    for (value, place) in x.iter_mut().flat_map(|[a, b]| [(*b, &mut *a)]) {
        *place = value;
    }
}

#[differential]
#[check(iterations = 9 * n)]
fn rows_flattened(rows: &mut [[u8; 3]], #[len(3 * n + 2)] other: &[u8]) -> Option<u8> {
    for (v, w) in rows.iter_mut().flatten().skip(1).zip(other) {
        *v ^= w;
    }
    for (v, w) in rows.iter_mut().flatten().rev().zip(other) {
        *v = v.wrapping_add(*w);
    }
    rows.iter().flatten().copied().max()
}

#[differential]
#[check(iterations = 2 * n)]
fn chunks_flattened(#[len(2 * n + 1)] x: &[i8]) -> (Vec<i8>, Vec<i8>) {
    (
        x.chunks_exact(2).rev().flatten().copied().collect(),
        x.chunks_exact(2).flat_map(|p| p.iter().rev()).copied().collect(),
    )
}

#[differential]
fn flattened_within(x: &[[[u8; 2]; 2]]) -> Vec<u32> {
    x.iter()
        .map(|block| {
            block
                .iter()
                .flatten()
                .zip([1, 3].iter().cycle())
                .map(|(&v, k)| u32::from(v) * k)
                .sum::<u32>()
        })
        .collect()
}

#[differential]
fn masked(payload: &mut [u8], key: [u8; 4]) {
    for (byte, k) in payload.iter_mut().zip(key.iter().cycle()) {
        *byte ^= k;
    }
}

#[differential]
#[check(iterations = 9 * n)]
fn long_cycles(
    #[len(9 * n)] x: &[u64],
    #[len(1 + n % 7 * 150)] key: &[u64],
    #[with(rng.range(0..2000))] ahead: usize,
) -> Vec<u64> {
    x.iter()
        .zip(key.iter().copied().cycle().skip(ahead))
        .enumerate()
        .map(|(i, (v, k))| v ^ k ^ i as u64)
        .collect()
}

#[differential]
#[check(iterations = 0)]
fn empty_cycle(x: &[u32], #[len(0)] key: &[u32]) -> u32 {
    key.iter().cycle().zip(x).fold(1, |all, (k, v)| all ^ k ^ v)
}

#[differential]
#[check(iterations = 5 * n)]
fn cycle_cut_short(#[len(3)] gains: &[i64], #[with(5 * n)] count: usize) -> i64 {
    gains.iter().cycle().take(count).map(|g| g >> 20).sum()
}

#[differential]
#[check(small, iterations = 12 * n)]
fn rows_of_any_length(x: &[f32], #[with(3)] height: usize) -> (Vec<Vec<f32>>, f32, usize, Vec<u8>) {
    let mut rows = vec![x.to_vec(); height];
    for v in rows.iter_mut().flatten() {
        *v += 1.0;
    }
    let energy = rows.iter().flat_map(|row| row.iter()).map(|v| v * v).sum::<f32>().sqrt();
    let large = rows.iter().flatten().filter(|v| **v > 2.0).count();
    let width = x.len();
    let pattern =
        (0..height).flat_map(|y| (0..width).map(move |column| (column ^ y) as u8)).collect();
    (rows, energy, large, pattern)
}
