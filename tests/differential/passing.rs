//! Loops that stay as they are beside a vectorised one. `errors/refusals/alone.rs` has each without it.

use std::collections::BTreeSet;

use simd_harness::differential;

fn odd_ones(x: &[u8]) -> impl Iterator<Item = u8> {
    x.iter().copied().filter(|v| v % 2 == 1)
}

fn hash(row: &[u8]) -> u8 {
    let mut hash = 0u8;
    for &v in row {
        hash = hash.rotate_left(1) ^ v;
    }
    hash
}

#[differential]
fn beside_a_kernel(x: &mut [u8]) -> (Vec<u8>, usize, usize, Option<u8>, Vec<Vec<u8>>) {
    for v in x.iter_mut() {
        *v = v.wrapping_mul(3);
    }
    let mut kept = x.to_vec();
    kept.retain(|v| v.to_string().len() == 2);
    let distinct = x.iter().copied().collect::<BTreeSet<u8>>();
    let pieces: Vec<&[u8]> = x.chunks(7).collect();
    let mut runs = Vec::new();
    for piece in &pieces {
        runs.push(vec![hash(piece); piece.len()]);
    }
    for run in &mut runs {
        run.copy_within(1.., 0);
    }
    (kept, distinct.len(), pieces.len(), odd_ones(x).max(), runs)
}
