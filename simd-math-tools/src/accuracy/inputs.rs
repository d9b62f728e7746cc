//! Inputs that are likely to show an error.

use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};

use super::Function;
use crate::Precision;
use crate::wide::scale;

/// Where a function does its work.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    /// Within a distance of a centre.
    Around(f64, f64),
    /// From underflow to overflow.
    Exponent,
    /// Any size, and near the multiples of π/2.
    Angle,
    /// Within ±1, and often near zero or an end.
    Sine,
    /// A base, and an exponent that takes it anywhere from underflow to overflow.
    Power,
    /// Two numbers of similar size.
    Plane,
    /// A number and a base, both near 1.
    Base,
}

impl Function {
    /// Seeded inputs: a quarter from all bit patterns, and the rest from the function's own domain.
    pub fn sample(&self, format: Precision, seed: u64, count: usize) -> Vec<[f64; 2]> {
        let mut random = Random { format, source: fastrand::Rng::with_seed(seed) };
        let draw =
            |i| if i % 4 == 0 { [random.any(), random.any()] } else { random.of(self.domain) };
        (0..count).map(draw).map(|pair| pair.map(|v| format.round(v))).collect()
    }

    /// Special values, the thresholds of the algorithms, and the floats beside them.
    pub fn special_inputs(&self, format: Precision) -> Vec<[f64; 2]> {
        let (top, digits) = (format.max_exponent(), format.digits());
        let least = scale(1.0, 2 - top - digits);
        let greatest = scale(2.0 - scale(1.0, 1 - digits), top);
        let mut values = vec![0.0, least, scale(1.0, 1 - top), 0.5, 1.0, 2.0, 3.0, greatest];
        values.extend([f64::INFINITY, f64::NAN, scale(1.0, digits) - 1.0, scale(1.0, digits)]);
        values.extend([1.0 - scale(1.0, -digits), 1.0 + scale(1.0, 1 - digits)]);
        if self.is_unary() {
            let range = [top + 2, top + 1, top - 1, top + digits - 2, top + digits].map(f64::from);
            let edges = [0.5625, 1e-20, 4.0, 6.0, 20.0, 40.0, SQRT_2, SQRT_2 / 2.0, LN_2 / 2.0];
            let angles = [FRAC_PI_2 / 2.0, FRAC_PI_2, scale(1.0, 18), scale(1.0, 45)];
            let points =
                range.into_iter().chain(range.map(|n| n * LN_2)).chain(edges).chain(angles);
            let beside = |x: f64| [-1.0, 0.0, 1.0].map(|step| x + step * scale(x, 1 - digits));
            values.extend(points.flat_map(beside).map(|x| format.round(x)));
            // Of all floats, these lie nearest to a multiple of π/2.
            values.push(format.choose([scale(16367173.0, 72), scale(6381956970095103.0, 797)]));
        }
        let signed: Vec<f64> = values.iter().flat_map(|&v| [v, -v]).collect();
        let seconds = if self.is_unary() { &[0.0][..] } else { &signed };
        signed.iter().flat_map(|&x| seconds.iter().map(move |&y| [x, y])).collect()
    }
}

struct Random {
    format: Precision,
    source: fastrand::Rng,
}

impl Random {
    fn any(&mut self) -> f64 {
        let bits = self.source.u64(..);
        self.format.choose([f32::from_bits(bits as u32).into(), f64::from_bits(bits)])
    }

    /// Within `distance` of zero, with all of its bits random.
    fn uniform(&mut self, distance: f64) -> f64 {
        self.source.i64(..) as f64 * scale(distance, -63)
    }

    /// As `uniform`, but often much nearer to zero.
    fn clustered(&mut self, distance: f64) -> f64 {
        let octaves = [0, 4, 12, self.format.digits()][self.source.usize(..4)];
        scale(self.uniform(distance), -self.source.i32(0..=octaves))
    }

    fn of(&mut self, domain: Domain) -> [f64; 2] {
        let octaves = f64::from(self.format.max_exponent() + self.format.digits() + 2);
        match domain {
            Domain::Around(centre, distance) => [centre + self.clustered(distance), 0.0],
            Domain::Exponent => [self.clustered(octaves), 0.0],
            Domain::Angle => {
                let size = scale(1.0, self.source.i32(0..self.format.digits()));
                let angle = self.uniform(size);
                [if self.source.bool() { angle } else { angle.round() * FRAC_PI_2 }, 0.0]
            }
            Domain::Sine => {
                let near_zero = self.clustered(1.0);
                [if self.source.bool() { near_zero } else { near_zero.signum() - near_zero }, 0.0]
            }
            Domain::Power => {
                let base =
                    if self.source.u8(..4) == 0 { self.any() } else { 1.0 + self.clustered(2.0) };
                let power = self.uniform(octaves) / base.abs().log2();
                [base, if base < 0.0 { power.round() } else { power }]
            }
            Domain::Base => [(); 2].map(|()| 1.0 + self.clustered(1.0)),
            Domain::Plane => {
                let x = self.any();
                let y = x * self.clustered(1.0);
                if self.source.bool() { [x, y] } else { [y, x] }
            }
        }
    }
}
