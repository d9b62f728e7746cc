use std::mem::MaybeUninit;

use simd_core::vectorize;

#[vectorize]
fn copies_slots(to: &mut [MaybeUninit<u8>], from: &[MaybeUninit<u8>]) {
    for (a, b) in to.iter_mut().zip(from) {
        *a = *b;
    }
}

#[vectorize]
fn spreads_a_slot(to: &mut [MaybeUninit<u8>], slot: MaybeUninit<u8>) {
    for a in to {
        *a = slot;
    }
}

#[vectorize]
fn swaps_slots(x: &mut [MaybeUninit<u8>], y: &mut [MaybeUninit<u8>]) {
    for (a, b) in x.iter_mut().zip(y) {
        std::mem::swap(a, b);
    }
}

#[vectorize]
fn writes_one_slot(x: &[u8], last: &mut MaybeUninit<u8>) {
    for &v in x {
        last.write(v);
    }
}

#[vectorize]
fn steps_through_a_borrowed_iterator(x: &mut [u8]) -> usize {
    let mut rest = x.iter_mut();
    for v in rest.by_ref().step_by(2) {
        *v = 0;
    }
    rest.len()
}

#[vectorize]
fn sums_a_borrowed_iterator(x: &[u8]) -> usize {
    let mut rest = x.iter();
    let sum: u8 = rest.by_ref().take(100).sum();
    usize::from(sum) + rest.len()
}

fn main() {}
