//! Expands what a target has no good instruction for.
//!
//! Afterwards, on every target:
//!
//! - a cast is between integers, from `bool`, between floats, or between a float and an integer
//!   of one width;
//! - only `f16` is decoded or encoded, except in the sums that [`SmallFloatProduct`] describes;
//! - an integer division has 64 bits, or at least 32 on a scalable target;
//! - no saturating cast is from unsigned to signed.
//!
//! Scalable targets have no bitmaps. Plain SVE also has no rounding shift, rounding average or saturating cast.

mod bitmaps;
mod conversions;
mod division;
mod floats;
mod integers;
mod small_floats;
mod x86_conversions;

use super::rewriter::{Rewriter, Rule};
use super::{SmallFloatProduct, idioms};
use crate::ir::{Binary, Kernel, Op, Reduce, Ty, Value};
use crate::target::{Capability, InstructionSet, Target};

/// The target's own rules, and then those that all share.
macro_rules! rules {
    ($($rule:expr),* $(,)?) => {
        &[
            idioms::decided_by_range,
            idioms::constant_to_the_right,
            $($rule,)*
            conversions::to_float,
            conversions::to_integer,
            integers::multiply_by_shift,
            integers::saturate_to_signed,
            small_floats::decode,
            small_floats::encode,
            small_floats::skip_quieting,
            idioms::gather_scales,
        ]
    };
}

const NEON: &[Rule] = rules![
    division::by_all_ones,
    division::by_constant,
    division::through_floats::<false>,
    floats::select_to_min_max,
];

const SVE: &[Rule] = rules![
    division::by_constant,
    division::without_instruction,
    floats::select_to_min_max,
    integers::rounding_shift,
    integers::rounding_average,
    integers::saturate_by_clamp,
];

const SVE2: &[Rule] =
    rules![division::by_constant, division::without_instruction, floats::select_to_min_max];

const AVX2: &[Rule] = rules![
    division::by_constant,
    division::through_floats::<true>,
    floats::min_max_to_select,
    floats::round,
    integers::rounding_shift_by_average,
    integers::rounding_shift,
    integers::wide_or_signed_average,
    integers::cut_sign,
    integers::pack,
    integers::cheaper_signedness,
    x86_conversions::from_f32,
    x86_conversions::from_f64,
    x86_conversions::to_f64,
];

/// All but the rules for `f64`, which come last.
const AVX512: &[Rule] = AVX2.split_at(AVX2.len() - 2).0;

/// The same kernel in operations that `target` does well. It has no [`Op::Math`].
pub fn legalise(kernel: &Kernel, target: Target) -> Kernel {
    let mut r = Rewriter::new(kernel.clone());
    let products = set_products_aside(&mut r.kernel, target);
    if target.is_scalable() && kernel.has_bitmaps() {
        bitmaps::stores_as_scatters(&mut r);
        r.apply(&[bitmaps::by_shifts]);
    }
    if small_floats::shows_nans(kernel) {
        r.apply(&[small_floats::decode_with_one_nan]);
    }
    r.apply(match target.row().instruction_set {
        InstructionSet::Neon => NEON,
        InstructionSet::Sve if target.has(Capability::FixedPoint) => SVE2,
        InstructionSet::Sve => SVE,
        InstructionSet::Avx if target.has(Capability::WideConvert) => AVX512,
        InstructionSet::Avx => AVX2,
    });
    restore_products(&mut r, products);
    r.kernel.check_after("legalising");
    r.finish()
}

/// For each reduction, and each of its inputs, the product that the target sums from raw bits.
type Products = Vec<Vec<Option<SmallFloatProduct>>>;

/// Replaces each such input by the raw bits of its two factors, which hides its decoding from
/// the rules.
fn set_products_aside(kernel: &mut Kernel, target: Target) -> Products {
    let mut products = Products::new();
    for reduction in &mut kernel.reductions {
        let may_fuse = reduction.op == Reduce::Add && !reduction.ordered;
        let mut found = Vec::new();
        for input in std::mem::take(&mut reduction.inputs) {
            let product = SmallFloatProduct::of(&kernel.graph, input, target).filter(|_| may_fuse);
            match product {
                Some(product) => reduction.inputs.extend(product.factors.map(|factor| factor.1)),
                None => reduction.inputs.push(input),
            }
            found.push(product);
        }
        products.push(found);
    }
    products
}

fn restore_products(r: &mut Rewriter, products: Products) {
    r.set_rules(&[]);
    for (index, products) in products.into_iter().enumerate() {
        let is_sum = r.kernel.reductions[index].op == Reduce::Add;
        let mut parts = std::mem::take(&mut r.kernel.reductions[index].inputs).into_iter();
        let mut next = || -> Value { parts.next().expect("rules keep the number of inputs") };
        for product in products {
            let input = match product {
                Some(SmallFloatProduct { factors, downscale }) => {
                    let [a, b] =
                        factors.map(|(format, _)| r.add(Op::Decode(format, next()), Ty::F32));
                    let product = r.binary(Binary::Mul, a, b);
                    let scale = 1.0 / (1u128 << downscale) as f64;
                    if downscale == 0 { product } else { r.binary(Binary::Mul, product, scale) }
                }
                None if is_sum => small_floats::before_quieting(r, next()),
                None => next(),
            };
            r.kernel.reductions[index].inputs.push(input);
        }
    }
}
