//! Rules that find what the user's arithmetic means. They work in the user's own types, and leave
//! the choice of lanes to narrowing.

mod abs_diff;
mod algebra;
mod casts;
mod float_clamp;
mod min_max;
mod mul_high;
mod rounding;
mod saturate;
mod scales;
mod selects;

pub(super) use algebra::{constant_to_the_right, decided_by_range};
pub(super) use scales::gather_scales;

use super::rewriter::Rule;

/// The first rule that matches a node wins.
pub(super) const RULES: &[Rule] = &[
    algebra::decided_by_range,
    algebra::constant_to_the_right,
    algebra::integer,
    algebra::division,
    algebra::float,
    casts::chain,
    casts::from_float,
    casts::signed_index,
    selects::negated_comparison,
    selects::tidy,
    min_max::from_select,
    min_max::from_threshold,
    min_max::nested,
    abs_diff::from_select,
    abs_diff::from_arithmetic,
    saturate::from_clamp,
    saturate::cast,
    saturate::difference,
    saturate::from_select,
    saturate::from_checked,
    selects::common_operation,
    rounding::shift,
    rounding::from_bits,
    rounding::average,
    mul_high::from_shift,
    float_clamp::under_cast,
    scales::gather_scales,
];

/// What tidies the casts that narrowing puts between lane types.
pub(super) const CAST_RULES: &[Rule] = &[casts::chain, saturate::cast];
