//! Validating UTF-8 with vectors by hand, by the method of Keiser and Lemire.
//!
//! Nearly every fault shows in three nibbles: both of one byte, and the high one of the next. A
//! table for each gives the faults that its nibble allows, and one that all three allow is real.

use core::ops::RangeInclusive;

use simd_core::vector::{Simd, Vector, dispatch};

const fn nibbles(range: RangeInclusive<u32>) -> u16 {
    (u16::MAX << *range.start()) & (u16::MAX >> (15 - *range.end()))
}

const ANY: u16 = u16::MAX;
const CONTINUATION: u16 = nibbles(0x8..=0xb);

/// For each fault, the sets of the three nibbles.
const FAULTS: [[u16; 3]; 8] = [
    // A character ends early, or goes on after ASCII.
    [nibbles(0xc..=0xf), ANY, !CONTINUATION],
    [nibbles(0x0..=0x7), ANY, CONTINUATION],
    // It has a shorter form, is a surrogate, or is past U+10FFFF.
    [nibbles(0xc..=0xc), nibbles(0x0..=0x1), CONTINUATION],
    [nibbles(0xe..=0xe), nibbles(0x0..=0x0), nibbles(0x8..=0x9)],
    [nibbles(0xe..=0xe), nibbles(0xd..=0xd), nibbles(0xa..=0xb)],
    [nibbles(0xf..=0xf), !nibbles(0x1..=0x4), nibbles(0x8..=0x8)],
    [nibbles(0xf..=0xf), nibbles(0x4..=0xf), nibbles(0x9..=0xb)],
    // Two continuations, which are right only as a third or fourth byte.
    [CONTINUATION, ANY, CONTINUATION],
];

/// For each of the three nibbles, one bit for each fault that its value allows.
pub const TABLES: [[u8; 16]; 3] = {
    let (mut tables, mut at) = ([[0; 16]; 3], 0);
    while at < 3 * 16 * 8 {
        let (table, nibble, fault) = (at / 128, at / 8 % 16, at % 8);
        tables[table][nibble] |= ((FAULTS[fault][table] >> nibble & 1) as u8) << fault;
        at += 1;
    }
    tables
};

/// Nonzero lanes where a byte, from the fourth of `window` on, is wrong after the three before it.
#[inline(always)]
fn faults<S: Simd>(simd: S, window: &[u8]) -> Vector<u8, S> {
    let (before, own) = (simd.load(&window[2..]), simd.load(&window[3..]));
    let pairs = simd.look_up(&TABLES[0], before >> 4)
        & simd.look_up(&TABLES[1], before)
        & simd.look_up(&TABLES[2], own >> 4);
    let is_third = simd.load(&window[1..]).saturating_sub(simd.splat(0xe0 - 0x80));
    let is_fourth = simd.load(window).saturating_sub(simd.splat(0xf0 - 0x80));
    pairs ^ ((is_third | is_fourth) & simd.splat(0x80))
}

/// Up to a vector's bytes from `at` on, after the three before them. Zeros lie around the text.
#[inline(never)]
pub fn padded_window(text: &[u8], at: usize) -> [u8; 67] {
    let (mut window, first) = ([0; 67], at.saturating_sub(3));
    let part = &text[first..text.len().min(at + 64)];
    window[3 + first - at..][..part.len()].copy_from_slice(part);
    window
}

#[inline(always)]
fn is_valid_with<S: Simd>(simd: S, text: &[u8]) -> bool {
    let lanes = Vector::<u8, S>::LANES;
    let (mut found, mut at) = (faults(simd, &padded_window(text, 0)), lanes.min(text.len()));
    let mut rest = &text[at.saturating_sub(3)..];
    while rest.len() >= lanes + 3 {
        found |= faults(simd, rest);
        (rest, at) = (&rest[lanes..], at + lanes);
    }
    found |= faults(simd, &padded_window(text, at));
    !found.ne(simd.splat(0)).any()
}

/// Whether the bytes are UTF-8.
pub fn is_valid(text: &[u8]) -> bool {
    dispatch!(|simd| is_valid_with(simd, text))
}
