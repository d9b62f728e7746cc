//! Fields, aliases, constants and helpers that the macro reads from the rest of the crate.

use simd_harness::differential;

use crate::domain::number::{Number, activation, butterfly, dot, largest};
use crate::domain::{self, *};

#[differential]
fn aliases_and_free_functions(out: &mut [Sample], wide: &[i32]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = clip(x >> 3);
    }
}

#[differential]
fn a_function_by_its_name(words: &[u32]) -> Vec<u8> {
    words.iter().copied().map(domain::low_byte).collect()
}

#[differential]
fn a_private_table(out: &mut [u16], bytes: &[u8]) {
    for i in 0..out.len() {
        out[i] = square(bytes[i]);
    }
}

/// Both loops unroll, and each index is known.
#[differential]
fn the_values_of_constants(out: &mut [[u8; 4]], blocks: &[[u8; BLOCK]]) {
    for (out, block) in out.iter_mut().zip(blocks) {
        for k in 0..REVERSED.len() {
            out[k] = block[REVERSED[k] as usize] ^ block[BLOCK / 2 + k];
        }
    }
}

#[differential]
fn a_static(values: &mut [f32]) {
    for value in values {
        *value *= GAINS[1];
    }
}

#[differential]
fn generic_helpers(floats: &mut [f32], #[with(rng.range(-999..999))] integers: &mut [i32]) {
    for (float, integer) in floats.iter_mut().zip(integers) {
        (*float, *integer) = (activation(*float), activation(*integer));
    }
}

#[differential]
fn a_numbers_own_method_comes_first(values: &mut [f32]) {
    for value in values {
        *value = (*value).abs() + value.rectified() * Number::abs(*value);
    }
}

#[differential]
mod a_trait_method_of_a_parameter {
    use crate::domain::number::Number;

    #[vectorize(types(T = [f32, i32]))]
    fn apply<T: Number>(values: &mut [T]) {
        for value in values {
            *value = value.abs().rectified();
        }
    }

    fn both(floats: &mut [f32], integers: &mut [i32]) {
        apply(floats);
        apply(integers);
    }
}

#[differential]
fn a_helper_that_writes(#[len(2 * n)] values: &mut [i32]) {
    for pair in 0..values.len() / 2 {
        butterfly(values, 2 * pair);
    }
}

#[differential]
fn a_constant_parameter(out: &mut [u8], triples: &[[u8; 3]]) {
    for (y, triple) in out.iter_mut().zip(triples) {
        *y = largest(triple);
    }
}

#[differential]
#[check(small, any_zero)]
fn a_helper_with_a_loop(out: &mut [f32], #[len(3 * n)] rows: &[f32], #[len(3)] weights: &[f32]) {
    for (y, row) in out.iter_mut().zip(rows.chunks_exact(3)) {
        *y = dot(row, weights);
    }
}

#[differential]
mod private_fields_through_getters {
    use crate::domain::Plane;

    #[vectorize]
    fn second_row(plane: &Plane, out: &mut [u8]) {
        for x in 0..plane.width() {
            out[x] = plane.at(x, 1) / 2;
        }
    }

    fn run(#[len(2 * n)] bytes: &[u8], out: &mut [u8]) -> usize {
        let plane = Plane::new(bytes, out.len());
        second_row(&plane, out);
        plane.bytes().len()
    }
}

pub struct Quantiser {
    step: i16,
    before: Vec<u8>,
    steps_taken: u32,
}

impl Quantiser {
    fn offset(&self, at: usize) -> i32 {
        self.before[at].into()
    }

    fn note(&mut self, value: i32) {
        self.steps_taken += u32::from(value != 0);
    }

    #[simd_core::vectorize]
    fn scale(&mut self, values: &mut [i32]) {
        for (at, value) in values.iter_mut().enumerate() {
            *value = value.wrapping_mul(i32::from(self.step)) ^ self.offset(at);
            self.note(*value);
        }
    }
}

#[test]
fn the_fields_and_methods_of_self() {
    fn run(case: &simd_harness::Case, is_plain: bool) {
        let before = case.slice::<u8>("before", case.n(), &mut |rng, _| rng.any()).to_vec();
        let mut quantiser = Quantiser { step: case.rng().any(), before, steps_taken: 0 };
        let values = case.slice::<i32>("values", case.n(), &mut |rng, _| rng.any());
        if is_plain {
            for (value, &before) in values.iter_mut().zip(&quantiser.before) {
                *value = value.wrapping_mul(quantiser.step.into()) ^ i32::from(before);
                quantiser.steps_taken += u32::from(*value != 0);
            }
        } else {
            quantiser.scale(values);
        }
        case.returned(&quantiser.steps_taken);
    }
    simd_harness::Check::new(|case| run(case, true), |case| run(case, false)).run();
}

#[simd_core::vectorize]
fn with_items_of_its_own(values: &mut [i32]) {
    struct Span(i32, i32);

    impl Span {
        fn width(&self) -> i32 {
            self.1.wrapping_sub(self.0)
        }
    }

    fn larger<T: PartialOrd>(a: T, b: T) -> T {
        if a > b { a } else { b }
    }

    assert!(values.len() < 1000);
    for value in values {
        *value = larger(Span(3, *value).width(), larger(5u8, 4).into());
    }
}

#[test]
fn a_functions_own_struct_and_generic_helper() {
    crate::on_each_target(|_| {
        let mut values = Vec::from_iter(0..600);
        with_items_of_its_own(&mut values);
        assert_eq!(values, Vec::from_iter((0..600).map(|value| 5.max(value - 3))));
    });
}

#[simd_core::vectorize]
fn vectorised_dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

#[differential]
#[check(small, any_zero, product, iterations = 40 * n)]
fn rows_that_call_a_vectorised_dot(
    out: &mut [f32],
    #[len(40 * n)] matrix: &[f32],
    #[len(40)] x: &[f32],
) {
    for (row, y) in out.iter_mut().enumerate() {
        *y = vectorised_dot(&matrix[row * x.len()..][..x.len()], x);
    }
}

#[differential]
fn private_numbers_and_an_enum_with_data(values: &mut [f32], gain: f32, kind: u8) -> usize {
    let layer = Layer::new(gain, kind);
    for value in values {
        *value = layer.apply(*value);
    }
    layer.name.len()
}
