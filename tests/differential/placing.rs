//! Writes and reads whose positions depend on the data.

use simd_harness::differential;

macro_rules! compactions {
    ($($name:ident: $ty:ident,)*) => {$(
        #[differential]
        #[check(executes(sve = "compact z"))]
        fn $name(src: &[$ty], kept: &mut [$ty], limit: $ty) -> usize {
            let mut len = 0;
            for k in 0..src.len() {
                if src[k] > limit {
                    kept[len] = src[k];
                    len += 1;
                }
            }
            len
        }
    )*};
}

compactions! { keep_u8: u8, keep_i16: i16, keep_f32: f32, keep_u64: u64, }

#[differential]
#[check(panics, iterations = n / 3)]
fn into_too_little_room(x: &[u8], #[len(n * 4 / 9)] out: &mut [u8], seen: &mut [u8]) -> u32 {
    let mut len = 0u32;
    for (&v, seen) in x.iter().zip(seen) {
        *seen = v;
        if v & 1 == 0 {
            out[len as usize] = v >> 1;
            len += 1;
        }
    }
    len
}

#[differential]
fn selection_vector(x: &[f64], rows: &mut [u32]) -> usize {
    let mut count = 0;
    for (i, &v) in x.iter().enumerate() {
        rows[count] = i as u32;
        count += (v < 1.0) as usize;
    }
    count
}

#[differential]
fn without_a_branch_until_a_marker(
    #[with(if rng.rare() { 0 } else { rng.range(1..200) })] x: &[u8],
    out: &mut [u8],
) -> usize {
    let mut count = 0;
    for &v in x {
        if v == 0 {
            break;
        }
        out[count] = v;
        count += usize::from(v > 100);
    }
    count
}

#[differential]
fn in_place(x: &mut [i32]) -> usize {
    let (mut read, mut write) = (0, 0);
    while read < x.len() {
        let v = x[read];
        if v & 3 != 0 {
            x[write] = v >> 2;
            write += 1;
        }
        read += 1;
    }
    write
}

#[differential]
#[check(iterations = 0)]
fn in_place_from_ahead(
    #[len(n + 9)] x: &mut [i32],
    #[with(rng.range(0..9))] mut write: usize,
) -> usize {
    for i in 0..x.len() - 9 {
        if x[i] > 0 {
            x[write] = x[i] - 1;
            write += 1;
        }
    }
    write
}

#[differential]
fn escapes(x: &[u8], #[len(2 * n)] out: &mut [u8]) -> usize {
    let mut len = 0;
    for &byte in x {
        if byte < 32 {
            out[len] = b'\\';
            len += 1;
        }
        out[len] = byte;
        len += 1;
    }
    len
}

#[differential]
fn filter_and_collect(x: &[u32]) -> Vec<u32> {
    x.iter().copied().filter(|v| v & 1 == 0).collect()
}

#[differential]
fn filter_map_and_extend(x: &[i16]) -> Vec<[f32; 2]> {
    let mut out = vec![[7.0; 2]; 3];
    out.extend(x.iter().filter_map(|&v| (v > 0).then_some([v as f32, 1.0])));
    out
}

#[differential]
fn take_while_on_an_endless_range(#[with(n as u32)] end: u32) -> Vec<u32> {
    (0..u32::MAX).take_while(|&i| i < end).map(|i| i ^ 5).collect()
}

#[differential]
fn partition(x: &[i32]) -> (Vec<i32>, Vec<usize>, Vec<bool>) {
    let (mut values, mut rows, mut signs) = (Vec::new(), Vec::new(), Vec::new());
    for (i, &v) in x.iter().enumerate() {
        if v > 2 {
            values.push(v);
        } else if v < -2 {
            values.push(!v);
        } else {
            rows.push(i);
        }
        signs.push(v < 0);
    }
    (values, rows, signs)
}

#[differential]
fn two_pushes(x: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(5);
    for &v in x {
        bytes.push(v as u8);
        bytes.push((v >> 8) as u8);
    }
    bytes
}

#[differential]
fn extensions_by_a_few(x: &[u16], #[len(4 * n)] rgba: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (mut bytes, mut rgb) = (Vec::new(), vec![7]);
    for v in x {
        bytes.extend(v.to_be_bytes());
    }
    for pixel in rgba.chunks_exact(4) {
        rgb.extend_from_slice(&pixel[..3]);
    }
    (bytes, rgb)
}

#[differential]
fn position_as_the_error(
    #[with(if rng.rare() { 250 } else { rng.range(0..250) })] x: &mut [u8],
) -> Result<(), usize> {
    for i in 0..x.len() {
        x[i] = x[i].checked_add(6).ok_or(2 * i + 1)?;
    }
    Ok(())
}

#[differential]
mod pushes_before_a_panic {
    #[vectorize]
    fn keep(x: &[i32], out: &mut Vec<i32>) {
        for &v in x {
            if v & 1 == 0 {
                out.push(1000 / (v + 1000));
            }
        }
    }

    fn run(
        #[with(if rng.rare() { -1000 } else { rng.range(0..99) })] x: &[i32],
    ) -> (Vec<i32>, bool) {
        let mut out = Vec::new();
        let panicked =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| keep(x, &mut out))).is_err();
        (out, panicked)
    }
}

#[differential]
fn retain(x: &[i16], limit: i16) -> (Vec<i16>, usize) {
    let (mut kept, mut calls) = (x.to_vec(), 0usize);
    kept.retain(|&v| {
        calls += 1;
        v > limit
    });
    (kept, calls)
}

#[differential]
mod retain_until_a_panic {
    #[vectorize]
    fn keep(x: &mut Vec<u32>) {
        x.retain(|v| 1000 / v > 20);
    }

    fn run(#[with(if rng.rare() { 0 } else { rng.range(1..99) })] x: &[u32]) -> (Vec<u32>, bool) {
        let mut kept = x.to_vec();
        let panicked =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| keep(&mut kept))).is_err();
        (kept, panicked)
    }
}

#[differential]
fn beside_a_retain_that_stays_scalar(x: &[u8]) -> Vec<u8> {
    let mut kept: Vec<u8> = x.iter().map(|v| v >> 1).collect();
    kept.retain(|v| v.to_string().len() == 2);
    kept
}

#[test]
fn a_filter_reserves_no_room_for_what_it_drops() {
    #[simd_core::vectorize]
    fn rare(x: &[u32]) -> (Vec<u32>, Vec<u32>) {
        let kept = x.iter().copied().filter(|v| v % 1024 == 0).collect();
        (kept, x.iter().copied().take_while(|&v| v < 100).collect())
    }
    let x = Vec::from_iter(0..100_000);
    crate::on_each_target(|_| {
        let (kept, first) = rare(&x);
        assert_eq!((kept.len(), first.len()), (98, 100));
        assert!(kept.capacity().max(first.capacity()) < 1024);
    });
}

#[differential]
#[check(panics)]
fn expansion(slots: &mut [f32], #[len(n - n / 5)] queue: &[f32]) -> usize {
    let mut next = 0;
    for k in 0..slots.len() {
        if slots[k] != 1.0 {
            slots[k] = queue[next];
            next += 1;
        }
    }
    next
}

#[differential]
#[check(panics)]
fn scatter(
    #[len(40)] dst: &mut [f32],
    #[with(if rng.rare() { 40 } else { rng.range(0..40) })] place: &[u32],
    src: &[f32],
) {
    for k in 0..src.len() {
        dst[place[k] as usize] = src[k] * 2.0;
    }
}

#[differential(strict)]
fn weighted_histogram(x: &[f32], weight: &[f64], #[len(9)] bins: &mut [f64]) {
    for (&v, &w) in x.iter().zip(weight) {
        bins[((v * 0.5 + 4.0) as usize).min(8)] += w;
    }
}

#[differential]
fn two_updates_of_one_table(
    x: &[u8],
    #[len(16)] table: &mut [u8],
    #[len(16)] greatest: &mut [i16],
) {
    for &v in x {
        let (low, high) = (v as usize & 15, v as usize >> 4);
        table[low] = table[low].saturating_add(3);
        if v & 1 == 0 {
            table[high] = v;
        }
        if v as i16 > greatest[low] {
            greatest[low] = v as i16;
        }
    }
}

#[differential]
fn counts_within_range(x: &[i32], #[len(7)] counts: &mut [u32], #[len(7)] peaks: &mut [f32]) {
    for &v in x {
        if let Some(count) = counts.get_mut(v as usize) {
            *count = count.wrapping_add(1);
        }
        let peak = &mut peaks[v as usize % 4];
        if v as f32 > *peak {
            *peak = v as f32;
        }
    }
}

#[differential]
#[check(panics)]
fn bins_that_are_not_clamped(
    #[with(if rng.rare() { rng.any() } else { rng.between(-3.0, 11.9) })] x: &[f64],
    #[len(12)] counts: &mut [u16],
) {
    x.iter().for_each(|&v| counts[v as usize] = counts[v as usize].wrapping_add(1));
}

#[differential]
fn an_update_that_folds_away(bins: &[u8], #[len(256)] counts: &mut [u32]) -> u32 {
    let mut residue = 1u32;
    for &bin in bins {
        counts[usize::from(bin)] += u32::from(bin) >> 8;
        residue = (residue + (u32::from(bin) >> 8)) % 251;
    }
    residue
}
