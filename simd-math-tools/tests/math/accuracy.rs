//! Each function by itself.

use simd_core::__private::observe;
use simd_core::{Target, with_target};
use simd_math_tools::Precision;
use simd_math_tools::accuracy::{Cases, FUNCTIONS, Function};

fn each_function() -> impl Iterator<Item = (&'static Function, Precision)> {
    FUNCTIONS.iter().flat_map(|function| Precision::ALL.map(|format| (function, format)))
}

fn named(name: &str) -> &'static Function {
    FUNCTIONS.iter().find(|function| function.name == name).unwrap()
}

/// The vector variants that the CPU runs, each once.
fn variants(function: &Function, format: Precision) -> Vec<Target> {
    let run = || function.run(format, &[[1.0; 2]; 64]);
    let has_own = |&target: &Target| with_target(target, || observe(run)).1 == Some(target);
    let variants: Vec<Target> = Target::available().skip(1).filter(has_own).collect();
    for target in [Target::Neon, Target::Sve, Target::Avx2] {
        assert_eq!(variants.contains(&target), target.is_available(), "{}", function.name);
    }
    variants
}

#[test]
fn special_values_and_a_sample_keep_the_bounds() {
    for (function, format) in each_function() {
        let inputs = [function.special_inputs(format), function.sample(format, 1, 400)].concat();
        let cases = Cases::new(function, format, inputs);
        let own_scalar = (function.name == "erf").then_some(Target::Scalar);
        for target in variants(function, format).into_iter().chain(own_scalar) {
            let worst = cases.measure(target);
            assert!(
                worst.error <= function.bound,
                "{} {format} {target}: {worst:?}",
                function.name
            );
        }
    }
}

#[test]
fn a_result_depends_on_neither_position_nor_neighbours() {
    let bits = |results: &[f64]| -> Vec<Option<u64>> {
        results.iter().map(|result| (!result.is_nan()).then_some(result.to_bits())).collect()
    };
    for (function, format) in each_function() {
        let inputs = function.sample(format, 2, 300);
        for target in variants(function, format) {
            let run = |inputs| bits(&with_target(target, || function.run(format, inputs)));
            let whole = run(&inputs);
            for (start, length) in (0..=17).chain([31, 32, 33, 63, 65, 129, 257]).enumerate() {
                let part = start..start + length;
                let context = format_args!("{} {format} {target} {part:?}", function.name);
                assert_eq!(run(&inputs[part.clone()]), whole[part.clone()], "{context}");
            }
        }
    }
}

#[test]
fn round_results_are_exact() {
    let ten_to = |n: i32| 10_u64.pow(n as u32) as f64;
    let two_to = |n: i32| simd_math_tools::scale(1.0, n);
    let cases: [(&str, Vec<_>); 12] = [
        ("exp2", (-149..128).map(|n| ([n.into(), 0.0], two_to(n))).collect()),
        ("log2", (-149..128).map(|n| ([two_to(n), 0.0], n.into())).collect()),
        ("log10", (0..=10).map(|n| ([ten_to(n), 0.0], n.into())).collect()),
        ("powf", (0..=10).map(|n| ([10.0, n.into()], ten_to(n))).collect()),
        ("powf", (-50..50).map(|n| ([n.into(), 3.0], (n * n * n).into())).collect()),
        ("cbrt", (-255..256).map(|n| ([(n * n * n).into(), 0.0], n.into())).collect()),
        ("cbrt", (-49..43).map(|n| ([two_to(3 * n), 0.0], two_to(n))).collect()),
        ("cosh", vec![([0.0, 0.0], 1.0), ([-1e-10, 0.0], 1.0)]),
        ("acos", vec![([1.0, 0.0], 0.0)]),
        ("hypot", vec![([3.0, 4.0], 5.0), ([-5.0, 12.0], 13.0)]),
        ("tanh", vec![([20.0, 0.0], 1.0), ([-1e30, 0.0], -1.0)]),
        ("erf", vec![([6.0, 0.0], 1.0), ([-1e30, 0.0], -1.0)]),
    ];
    for (name, pairs) in cases {
        let (inputs, expected): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        for format in Precision::ALL {
            for target in variants(named(name), format) {
                let results = with_target(target, || named(name).run(format, &inputs));
                assert_eq!(results, expected, "{name} {format} {target}");
            }
        }
    }
}

#[test]
fn right_angles_are_the_constants_of_std() {
    let constants = [std::f32::consts::FRAC_PI_2.into(), std::f64::consts::FRAC_PI_2];
    let cases =
        [("asin", 1.0, 1.0), ("acos", 0.0, 1.0), ("acos", -1.0, 2.0), ("atan", f64::INFINITY, 1.0)];
    for (name, x, count) in cases {
        for (format, right_angle) in Precision::ALL.into_iter().zip(constants) {
            for target in variants(named(name), format) {
                let results = with_target(target, || named(name).run(format, &[[x, 0.0]]));
                assert_eq!(results, [count * right_angle], "{name} {format} {target}");
            }
        }
    }
}
