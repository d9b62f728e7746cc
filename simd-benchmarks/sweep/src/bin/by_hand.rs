//! Times the example that uses the vector traits beside the same algorithm in intrinsics.
//!
//! Run it with `cargo run --release -p simd-sweep --bin by-hand`, on x86-64.

#[cfg(target_arch = "x86_64")]
#[path = "../../../../simd-examples/src/utf8.rs"]
mod utf8;

#[cfg(target_arch = "x86_64")]
mod intrinsics {
    use std::arch::x86_64::*;

    use crate::utf8::{TABLES, padded_window};

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn faults(window: *const u8) -> __m256i {
        // SAFETY: the caller vouches for 35 bytes, and a table has 16.
        let ([fourth, third, before, own], tables) = unsafe {
            (
                [0, 1, 2, 3].map(|at| _mm256_loadu_si256(window.add(at).cast())),
                TABLES.map(|it| _mm256_broadcastsi128_si256(_mm_loadu_si128(it.as_ptr().cast()))),
            )
        };
        let look_up = |table, indices| {
            _mm256_shuffle_epi8(table, _mm256_and_si256(indices, _mm256_set1_epi8(15)))
        };
        let first = look_up(tables[0], _mm256_srli_epi16(before, 4));
        let pairs = _mm256_and_si256(first, look_up(tables[1], before));
        let pairs = _mm256_and_si256(pairs, look_up(tables[2], _mm256_srli_epi16(own, 4)));
        let is_third = _mm256_subs_epu8(third, _mm256_set1_epi8(0x60));
        let is_later = _mm256_or_si256(is_third, _mm256_subs_epu8(fourth, _mm256_set1_epi8(0x70)));
        _mm256_xor_si256(pairs, _mm256_and_si256(is_later, _mm256_set1_epi8(i8::MIN)))
    }

    #[target_feature(enable = "avx2")]
    fn with_avx2(text: &[u8]) -> bool {
        // SAFETY: each window has 35 bytes.
        unsafe {
            let (mut found, mut at) = (faults(padded_window(text, 0).as_ptr()), text.len().min(32));
            while at + 32 <= text.len() {
                found = _mm256_or_si256(found, faults(text.as_ptr().add(at - 3)));
                at += 32;
            }
            found = _mm256_or_si256(found, faults(padded_window(text, at).as_ptr()));
            _mm256_testz_si256(found, found) != 0
        }
    }

    pub fn is_valid(text: &[u8]) -> bool {
        assert!(is_x86_feature_detected!("avx2"));
        // SAFETY: the CPU has AVX2.
        unsafe { with_avx2(text) }
    }
}

#[cfg(target_arch = "x86_64")]
fn main() {
    use std::hint::black_box;

    let contenders: [fn(&[u8]) -> bool; 3] =
        [utf8::is_valid, intrinsics::is_valid, |text| str::from_utf8(text).is_ok()];
    println!("| Bytes | Ours | Over intrinsics | Over `from_utf8` |\n|--:|--:|--:|--:|");
    for bytes in [256, 4096, 65536] {
        let (text, calls) = ("naïve 文字 🦀".repeat(bytes / 16), (1 << 19) / bytes);
        let (text, mut best) = (&text[..text.floor_char_boundary(bytes)], [f64::MAX; 3]);
        for _ in 0..300 {
            for (best, is_valid) in best.iter_mut().zip(black_box(contenders)) {
                let start = std::time::Instant::now();
                (0..calls).for_each(|_| assert!(is_valid(black_box(text.as_bytes()))));
                *best = best.min(start.elapsed().as_secs_f64() * 1e9 / calls as f64);
            }
        }
        let [ours, intrinsics, standard] = best;
        println!(
            "| {bytes} | {ours:.0} ns | {:.2}× | {:.1}× |",
            intrinsics / ours,
            standard / ours
        );
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn main() {
    panic!("the intrinsics are those of x86-64");
}
