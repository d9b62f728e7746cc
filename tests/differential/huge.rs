//! Lengths and offsets that do not fit in 32 bits.

use simd_core::vectorize;
use simd_harness::differential;

use crate::on_each_target;

#[differential]
#[check(panics, iterations = 2 * n)]
fn offsets_near_the_end_of_usize(
    out: &mut [u32],
    x: &[u32],
    #[with(if n < 60 { usize::MAX - n % 20 } else { 0 })] offset: usize,
    #[with(usize::MAX - n)] first: usize,
) {
    for (o, i) in out.iter_mut().zip(first..=usize::MAX) {
        *o = (i >> 20) as u32 ^ i as u32;
    }
    for i in 0..out.len() {
        out[i] ^= x[i.wrapping_add(offset)];
    }
}

#[test]
#[ignore = "reads 4 GiB of zero pages, which only a release build does quickly"]
fn a_slice_of_over_four_gibibytes() {
    #[vectorize]
    fn survey(bytes: &[u8]) -> (Option<usize>, usize, usize) {
        let mut last = 0;
        for (i, &byte) in bytes.iter().enumerate() {
            if byte != 0 {
                last = i;
            }
        }
        (
            bytes.iter().position(|&byte| byte == 7),
            bytes.iter().filter(|&&byte| byte == 0).count(),
            last,
        )
    }

    let (mut bytes, at) = (vec![0; (1 << 32) + 1000], (1 << 32) + 500);
    bytes[at] = 7;
    on_each_target(|_| assert_eq!(survey(&bytes), (Some(at), bytes.len() - 1, at)));
}
