//! Each of these loops passes through beside one that is vectorised.

use std::collections::BTreeSet;

use simd_core::vectorize;

fn odd_ones(x: &[u8]) -> impl Iterator<Item = u8> {
    x.iter().copied().filter(|v| v % 2 == 1)
}

#[vectorize]
pub fn retained(x: &mut Vec<u8>) {
    x.retain(|v| v.to_string().len() == 2);
}

#[vectorize]
pub fn foreign_chain(x: &[u8]) -> Option<u8> {
    odd_ones(x).max()
}

#[vectorize]
pub fn into_a_set(x: &[u8]) -> usize {
    x.iter().copied().collect::<BTreeSet<u8>>().len()
}

#[vectorize]
pub fn of_slices(x: &[u8]) -> Vec<&[u8]> {
    x.chunks(7).collect()
}

#[vectorize]
pub fn long_calls(x: &[u8], runs: &mut Vec<Vec<u8>>) {
    for &v in x {
        runs.push(vec![v; x.len()]);
    }
}

#[vectorize]
pub fn whole_slices(rows: &mut [Vec<u8>], x: &[u8]) {
    for row in rows {
        row.copy_from_slice(x);
    }
}

fn main() {}
