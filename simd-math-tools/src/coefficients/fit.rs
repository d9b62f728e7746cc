//! Minimax polynomials with float coefficients.
//!
//! Lawson's method solves least-squares problems on a grid, each time stressing the points that
//! came out worst, and so tends to the least maximum error. The last solution is found lowest
//! power first, with each coefficient rounded at once, so that the higher ones make up for it.

use crate::Precision;
use crate::wide::{PI, Wide};

const ROUNDS: usize = 12;
const POINTS_PER_TERM: usize = 8;

/// What a polynomial should give at one point.
pub struct Goal {
    pub value: Wide,
    /// The relative error of the final result for each unit of error in the polynomial.
    pub weight: f64,
}

pub struct Fit {
    /// Lowest power first.
    pub coefficients: Vec<f64>,
    /// The greatest weighted error on the grid.
    pub error: f64,
}

struct Point {
    x: Wide,
    goal: Goal,
    stress: f64,
}

impl Point {
    fn error(&self, coefficients: &[Wide]) -> f64 {
        let value = coefficients.iter().rfold(Wide::default(), |sum, &c| sum * self.x + c);
        ((value - self.goal.value).high * self.goal.weight).abs()
    }
}

pub fn fit(goal: fn(Wide) -> Goal, [from, to]: [f64; 2], terms: usize, format: Precision) -> Fit {
    let count = terms * POINTS_PER_TERM;
    let chebyshev_point = |i: usize| {
        let angle = *PI * (i as f64 + 0.5) / count as f64;
        let x = Wide::new((angle.cos().high * (to - from) + to + from) / 2.0);
        Point { x, goal: goal(x), stress: 1.0 }
    };
    let mut points: Vec<Point> = (0..count).map(chebyshev_point).collect();
    let worst = |points: &[Point], coefficients: &[Wide]| {
        points.iter().map(|point| point.error(coefficients)).fold(0.0, f64::max)
    };
    for _ in 0..ROUNDS {
        let coefficients = least_squares(&points, terms, |c| c);
        let error = worst(&points, &coefficients);
        // The floor keeps in play the points where rounding will move the error.
        for point in &mut points {
            point.stress = (point.stress * point.error(&coefficients) / error).max(1e-4);
        }
    }
    let rounded = least_squares(&points, terms, |c| format.round(c.high).into());
    Fit { error: worst(&points, &rounded), coefficients: rounded.iter().map(|c| c.high).collect() }
}

/// By modified Gram–Schmidt, highest power first, and then back substitution.
fn least_squares(points: &[Point], terms: usize, round: impl Fn(Wide) -> Wide) -> Vec<Wide> {
    let times = |a: &[Wide], of: fn(&Point) -> Wide| -> Vec<Wide> {
        a.iter().zip(points).map(|(&a, point)| a * of(point)).collect()
    };
    let dot =
        |a: &[Wide], b: &[Wide]| a.iter().zip(b).fold(Wide::default(), |sum, (&a, &b)| sum + a * b);
    let weights: Vec<Wide> =
        points.iter().map(|point| Wide::new(point.goal.weight * point.stress.sqrt())).collect();
    let mut columns = vec![times(&weights, |point| point.goal.value), weights];
    while columns.len() <= terms {
        columns.push(times(&columns[columns.len() - 1], |point| point.x));
    }

    // For each power, how much of its direction the goal and each lower power hold.
    let mut shares: Vec<Vec<Wide>> = Vec::new();
    while columns.len() > 1 {
        let direction = columns.remove(columns.len() - 1);
        let norm = dot(&direction, &direction);
        let project_out = |column: &mut Vec<Wide>| {
            let share = dot(column, &direction) / norm;
            column.iter_mut().zip(&direction).for_each(|(c, &d)| *c = *c - d * share);
            share
        };
        shares.push(columns.iter_mut().map(project_out).collect());
    }

    let mut coefficients: Vec<Wide> = Vec::new();
    for shares in shares.iter().rev() {
        coefficients.push(round(shares[0] - dot(&shares[1..], &coefficients)));
    }
    coefficients
}
