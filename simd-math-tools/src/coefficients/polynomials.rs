//! What each polynomial approximates. Pairs are for `f32` and `f64`.

use super::fit::Goal;
use crate::wide::{LN_2, Wide};

pub struct Polynomial {
    pub name: &'static str,
    pub formula: &'static str,
    pub intervals: [[f64; 2]; 2],
    pub terms: [usize; 2],
    pub goal: fn(Wide) -> Goal,
}

/// The goal of `P` in `exact = known + factor * P`.
fn tail(exact: Wide, known: Wide, factor: Wide) -> Goal {
    Goal { value: (exact - known) / factor, weight: (factor / exact).high }
}

/// The goal of `P` in `function(x) = x + x³ P(x²)`.
fn odd_tail(function: fn(Wide) -> Wide, square: Wide) -> Goal {
    let x = square.sqrt();
    tail(function(x), x, x * square)
}

pub const EXP: Polynomial = Polynomial {
    name: "EXP",
    formula: "eʳ = 1 + r + r² P(r)",
    intervals: [[-0.3467, 0.3467]; 2],
    terms: [5, 10],
    goal: |r| tail(r.exp(), r + 1.0, r * r),
};

pub const EXP2: Polynomial = Polynomial {
    name: "EXP2",
    formula: "2ʳ = 1 + r P(r)",
    intervals: [[-0.5, 0.5]; 2],
    terms: [6, 11],
    goal: |r| tail((r * *LN_2).exp(), Wide::ONE, r),
};

pub const EXP_M1: Polynomial = Polynomial {
    name: "EXP_M1",
    formula: "eʳ − 1 = r + r² P(r)",
    intervals: EXP.intervals,
    terms: [5, 10],
    goal: |r| tail(r.exp_m1(), r, r * r),
};

pub const LN: Polynomial = Polynomial {
    name: "LN",
    formula: "ln(1 + f) = f + f² P(f)",
    intervals: [[-0.2929, 0.4143]; 2],
    // Even numbers, so that an infinite `f` gives +∞.
    terms: [10, 20],
    goal: |f| tail(f.ln_1p(), f, f * f),
};

pub const ATANH: Polynomial = Polynomial {
    name: "ATANH",
    formula: "2 atanh s = 2s + ⅔ s³ + s⁵ P(s²)",
    intervals: [[0.0, 0.02944]; 2],
    terms: [3, 7],
    goal: |square| {
        let s = square.sqrt();
        tail(s.atanh() * 2.0, (s + s * square / 3.0) * 2.0, s * square * square)
    },
};

pub const SIN: Polynomial = Polynomial {
    name: "SIN",
    formula: "sin r = r + r³ P(r²)",
    // Beyond (π/4)², because the quadrant of a large argument is found a little inexactly.
    intervals: [[0.0, 0.634], [0.0, 0.621]],
    terms: [3, 6],
    goal: |square| odd_tail(Wide::sin, square),
};

pub const COS: Polynomial = Polynomial {
    name: "COS",
    formula: "cos r = 1 + r² P(r²)",
    intervals: SIN.intervals,
    terms: [4, 7],
    goal: |square| tail(square.sqrt().cos(), Wide::ONE, square),
};

pub const TAN: Polynomial = Polynomial {
    name: "TAN",
    formula: "tan r = r + r³ P(r²)",
    intervals: SIN.intervals,
    terms: [7, 14],
    goal: |square| odd_tail(|r| r.sin() / r.cos(), square),
};

pub const SINH: Polynomial = Polynomial {
    name: "SINH",
    formula: "sinh r = r + r³ P(r²)",
    intervals: [[0.0, 0.3467 * 0.3467]; 2],
    terms: [3, 5],
    goal: |square| odd_tail(Wide::sinh, square),
};

pub const COSH: Polynomial = Polynomial {
    name: "COSH",
    formula: "cosh r = 1 + r² P(r²)",
    intervals: SINH.intervals,
    terms: [3, 5],
    goal: |square| tail(square.sqrt().cosh(), Wide::ONE, square),
};

pub const TANH: Polynomial = Polynomial {
    name: "TANH",
    formula: "tanh x = x + x³ P(x²)",
    intervals: [[0.0, 0.5625 * 0.5625]; 2],
    terms: [4, 10],
    goal: |square| odd_tail(Wide::tanh, square),
};

pub const ASIN: Polynomial = Polynomial {
    name: "ASIN",
    formula: "asin z = z + z³ P(z²)",
    intervals: [[0.0, 0.25]; 2],
    terms: [5, 12],
    goal: |square| odd_tail(Wide::asin, square),
};

pub const ATAN: Polynomial = Polynomial {
    name: "ATAN",
    formula: "atan z = z + z³ P(z²)",
    intervals: [[0.0, 1.0]; 2],
    terms: [8, 19],
    goal: |square| odd_tail(Wide::atan, square),
};

pub const ERF_NEAR: Polynomial = Polynomial {
    name: "ERF_NEAR",
    formula: "erf x = x + x P(x²)",
    intervals: [[0.0, 1.0]; 2],
    terms: [7, 12],
    goal: |square| tail(square.sqrt().erf(), square.sqrt(), square.sqrt()),
};

pub const ERF_FAR: Polynomial = Polynomial {
    name: "ERF_FAR",
    formula: "erf(1 + t) = 1 − 2^P(t)",
    intervals: [[0.0, 3.0], [0.0, 5.0]],
    terms: [7, 18],
    goal: |t| {
        let complement = Wide::ONE - (t + 1.0).erf();
        Goal { value: complement.ln() / *LN_2, weight: (complement * *LN_2).high }
    },
};

pub const CBRT: Polynomial = Polynomial {
    name: "CBRT",
    formula: "(1 − e)^(−⅔) = 1 + e P(e)",
    intervals: [[-0.104, 0.104]; 2],
    // Even numbers, so that an infinite argument keeps its sign.
    terms: [6, 12],
    goal: |e| tail(((-e).ln_1p() / -1.5).exp(), Wide::ONE, e),
};

pub const ALL: [Polynomial; 16] = [
    EXP, EXP2, EXP_M1, LN, ATANH, SIN, COS, TAN, SINH, COSH, TANH, ASIN, ATAN, ERF_NEAR, ERF_FAR,
    CBRT,
];
