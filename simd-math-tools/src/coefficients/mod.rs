//! The generator of the constants that the elementary functions use.

mod fit;
mod polynomials;

use std::path::{Path, PathBuf};

use num_bigint::BigInt;

use crate::Precision;
use crate::wide::{LN_2, LN_10, Wide, pi, scale};
use polynomials::Polynomial;

const HEADER: &str = "\
//! Written by `cargo run -p simd-math-tools --bin coefficients`; change the generator instead.
//!
//! Polynomials start with their lowest power. Their errors are relative, in units of 2⁻²⁴ for `f32`
//! and 2⁻⁵³ for `f64`, and leave out the rounding of the evaluation.
";

/// Zero bits before those of 1/2π, so that the smallest huge argument finds its window.
const TURN_PADDING: u32 = 8;

/// Each generated file of the workspace, and its text.
pub fn files() -> [(PathBuf, String); 2] {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    [
        (workspace.join("simd-backend/src/math/coefficients.rs"), vector_file()),
        (workspace.join("simd-core/src/erf/coefficients.rs"), scalar_file()),
    ]
}

fn vector_file() -> String {
    let mut text = format!(
        "{HEADER}#![expect(clippy::approx_constant, reason = \"each table holds its leading part\")]\n\n\
         use super::lane::Table;\n"
    );
    let fixed = |value: Wide| pi::from_float(value.high) + pi::from_float(value.low);
    for (name, meaning, value, count) in [
        ("LN_2", "ln 2", fixed(*LN_2), 2),
        ("LOG2_E", "log₂ e", fixed(Wide::ONE / *LN_2), 2),
        ("LOG10_E", "log₁₀ e", fixed(Wide::ONE / *LN_10), 2),
        ("LOG10_2", "log₁₀ 2", fixed(*LN_2 / *LN_10), 2),
        ("TWO_THIRDS", "⅔", fixed(Wide::new(2.0) / 3.0), 2),
        ("HALF_PI", "π/2", &*pi::FIXED / 2, 3),
    ] {
        let rows = Precision::ALL.map(|format| literals(&parts(&value, count, format), format));
        text += &table(&format!("{meaning}, as a sum."), name, "Table", rows);
    }
    for polynomial in &polynomials::ALL {
        let [(single, single_error), (double, double_error)] =
            Precision::ALL.map(|format| derive(polynomial, format));
        let doc =
            format!("{}, within {single_error:.4} and {double_error:.4}.", polynomial.formula);
        text += &table(&doc, polynomial.name, "Table", [single, double]);
    }
    text += &format!(
        "\n/// The number of zero bits at the start of [`TURNS_PER_RADIAN`].\n\
         pub const TURN_PADDING: u32 = {TURN_PADDING};\n"
    );
    let doc = "The binary fraction 1/2π, in words as wide as the float.";
    text + &table(doc, "TURNS_PER_RADIAN", "Table<u32, u64>", Precision::ALL.map(turn_words))
}

fn scalar_file() -> String {
    let item = |polynomial: &Polynomial| {
        let (row, error) = derive(polynomial, Precision::Double);
        let Polynomial { name, formula, .. } = polynomial;
        let row = wrap(&row, "    ");
        format!("\n/// {formula}, within {error:.4}.\npub const {name}: &[f64] = &[\n{row}];\n")
    };
    let items = [polynomials::EXP2, polynomials::ERF_NEAR, polynomials::ERF_FAR].map(|p| item(&p));
    format!(
        "{HEADER}#![expect(clippy::approx_constant, reason = \"2ʳ starts with ln 2\")]\n{}",
        items.concat()
    )
}

/// A polynomial's coefficients as literals, and its error.
fn derive(polynomial: &Polynomial, format: Precision) -> (Vec<String>, f64) {
    let (interval, terms) = (format.choose(polynomial.intervals), format.choose(polynomial.terms));
    let fit = fit::fit(polynomial.goal, interval, terms, format);
    (literals(&fit.coefficients, format), scale(fit.error, format.digits()))
}

/// Floats of which each is the rounding of what the earlier ones leave of `value`.
fn parts(value: &BigInt, count: usize, format: Precision) -> Vec<f64> {
    let mut rest = value.clone();
    let next = || {
        let part = format.round(pi::to_float(&rest));
        rest -= pi::from_float(part);
        part
    };
    std::iter::repeat_with(next).take(count).collect()
}

/// Enough words for a window of four at the greatest exponent.
fn turn_words(format: Precision) -> Vec<String> {
    let (width, count) = (format.bits(), format.choose([7, 19]));
    let bits = (pi::from_float(0.5) << (count * width - TURN_PADDING)) / &*pi::FIXED;
    let word = |i| (&bits >> (i * width)) % (BigInt::from(1) << width);
    (0..count).rev().map(|i| format!("0x{:01$x}", word(i), width as usize / 4)).collect()
}

fn literals(values: &[f64], format: Precision) -> Vec<String> {
    values.iter().map(|&value| format.literal(value)).collect()
}

fn table(doc: &str, name: &str, ty: &str, rows: [Vec<String>; 2]) -> String {
    let [single, double] = rows.map(|row| match row.len() {
        ..=3 => row.join(", "),
        _ => format!("\n{}    ", wrap(&row, "        ")),
    });
    let fields = format!("    f32: &[{single}],\n    f64: &[{double}],\n");
    format!("\n/// {doc}\npub const {name}: {ty} = Table {{\n{fields}}};\n")
}

fn wrap(row: &[String], indent: &str) -> String {
    let widest = row.iter().map(String::len).max().unwrap_or(0);
    let line = |items: &[String]| format!("{indent}{},\n", items.join(", "));
    row.chunks((100 - indent.len()) / (widest + 2)).map(line).collect()
}
