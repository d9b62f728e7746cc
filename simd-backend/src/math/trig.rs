//! Sine, cosine and tangent: `|x| = n π/2 + r`, and `n mod 4` chooses among ±sin r and ±cos r, or
//! between tan r and −1 / tan r.

use std::f64::consts::FRAC_2_PI;

use super::coefficients::{COS, HALF_PI, SIN, TAN, TURN_PADDING, TURNS_PER_RADIAN};
use super::lane::Lane;
use crate::ir::{Binary, LoopId};

pub fn sin(x: Lane, id: LoopId) -> Lane {
    let [quadrant, r] = reduce(x.abs(), id);
    sine(quadrant, r).flip_sign(x.sign_bit())
}

pub fn cos(x: Lane, id: LoopId) -> Lane {
    let [quadrant, r] = reduce(x.abs(), id);
    sine(quadrant + 1, r)
}

pub fn tan(x: Lane, id: LoopId) -> Lane {
    let [quadrant, r] = reduce(x.abs(), id);
    let square = r * r;
    let tan = (r * square).mul_add(square.polynomial(&TAN), r);
    tan.unless(is_odd(quadrant), x.constant(-1.0) / tan).flip_sign(x.sign_bit())
}

/// `sin(quadrant π/2 + r)`
fn sine<'g>(quadrant: Lane<'g>, r: Lane<'g>) -> Lane<'g> {
    let square = r * r;
    let sin = (r * square).mul_add(square.polynomial(&SIN), r);
    let cos = square.mul_add(square.polynomial(&COS), 1.0);
    sin.unless(is_odd(quadrant), cos).flip_sign((quadrant << (r.width() - 2)).sign_bit())
}

fn is_odd(quadrant: Lane) -> Lane {
    (quadrant << (quadrant.width() - 1)).signed().lt(0)
}

/// An integer that ends in the two bits of `n`, and `r`.
fn reduce(a: Lane, id: LoopId) -> [Lane; 2] {
    let shifted = a.mul_add(FRAC_2_PI, a.shifter(0));
    let n = shifted - a.shifter(0);
    let r = a.parts::<3>(&HALF_PI).into_iter().fold(a, |r, part| n.mul_add(-part, r));
    // Up to here, three parts of π/2 suffice even for the floats nearest to its multiples.
    let limit = (1_u64 << a.by_width(18, 45)) as f64;
    a.rarely_above(limit, id, [shifted.bits(), r], reduce_huge)
}

/// Payne and Hanek's reduction. `a` is an integer times a power of two, and so only a window of the
/// bits of 1/2π matters: those before it give whole turns, and those after it too little.
fn reduce_huge(a: Lane) -> [Lane; 2] {
    let (width, digits) = (a.width(), a.fraction_bits());
    let integer = (a.bits() & ((1 << digits) - 1)) | (1 << digits);
    let [first, second, third] =
        window((a.bits() >> digits) - (a.bias() + digits - i128::from(TURN_PADDING)));

    // The fraction of a turn, in two words. The low one is read as signed.
    let partial = integer * second;
    let low = partial + integer.binary(Binary::MulHigh, third);
    let high = integer * first + integer.binary(Binary::MulHigh, second) + (low >> (width - 1));
    let high = high.unless(low.lt(partial), high + 1);

    let quadrant = (high + (1 << (width - 3))) >> (width - 2);
    let rest = (high - (quadrant << (width - 2))).signed();
    let (upper, lower) = ((rest & !0xfff).convert(), (rest & 0xfff).convert());
    let word = 1.0 / (1_u128 << width) as f64;
    let head = upper + lower;
    let tail = low.signed().convert().mul_add(word, (upper - head) + lower);
    let [unit, unit_low] = a.parts(&HALF_PI).map(|part| part * 4.0 * word);
    let r = head.mul_add(unit, head.mul_add(unit_low, tail * unit));
    [quadrant, r.only_if(a.lt(f64::INFINITY), f64::NAN)]
}

/// The three words of [`TURNS_PER_RADIAN`] that start at this bit, from a barrel shifter.
fn window(start: Lane) -> [Lane; 3] {
    let width = start.width();
    let single = TURNS_PER_RADIAN.f32.iter().map(|&word| word.into()).collect();
    let table: Vec<u64> = start.by_width(single, TURNS_PER_RADIAN.f64.to_vec());
    let mut words: Vec<Lane> = table.iter().map(|&word| start.constant(i128::from(word))).collect();
    while words.len() > 4 {
        let skip = (words.len() - 3) / 2;
        let stays = (start & (skip as i128 * width)).eq(0);
        words = words.iter().zip(&words[skip..]).map(|(&a, &b)| a.only_if(stays, b)).collect();
    }
    let shift = start & (width - 1);
    // In two steps, because a shift by the whole width is not defined.
    std::array::from_fn(|i| (words[i] << shift) | (words[i + 1] >> 1 >> (shift ^ (width - 1))))
}
