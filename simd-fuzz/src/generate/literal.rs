//! Constants.

use super::{Generator, Ty};

#[rustfmt::skip]
const FLOATS: [f64; 16] = [
    1.0, 0.0, 2.0, 0.5, -1.0, -0.0, 0.1, 3.0, -1.5, 0.25, 127.0, 255.0, -128.0, 1e-3, 65535.0, 3e9,
];

impl Generator {
    /// A constant whose type is plain from its own text.
    pub(super) fn literal(&mut self, ty: Ty) -> String {
        let names: &[&str] = match ty {
            Ty::Bool => return self.chance(50).to_string(),
            _ if ty.is_small_float() => return format!("{ty}::from_f32({:?})", self.pick(&FLOATS)),
            _ if ty.is_float() => &["MAX", "MIN", "INFINITY", "NEG_INFINITY", "EPSILON", "NAN"],
            _ => &["MAX", "MIN"],
        };
        if self.chance(8) {
            return format!("{ty}::{}", self.pick(names));
        }
        let digits = self.digits(ty);
        if digits.starts_with('-') { format!("({digits}{ty})") } else { format!("{digits}{ty}") }
    }

    /// A number without a suffix.
    pub(super) fn digits(&mut self, ty: Ty) -> String {
        if ty.is_float() {
            format!("{:?}", self.pick(&FLOATS))
        } else {
            self.integer(ty).to_string()
        }
    }

    pub(super) fn integer(&mut self, ty: Ty) -> i128 {
        let value = choose! { self;
            5 => self.pick(&[1, 0, 2, 3, 4, 5, 7, 10, 100]),
            4 => (1 << self.between(1..=ty.bits() as usize)) - self.between(0..=1) as i128,
            1 => -self.pick(&[1, 2, 7, 128]),
            1 => self.choices.bits().into(),
        };
        let least = *ty.range().start();
        least + (value - least).rem_euclid(1 << ty.bits())
    }

    /// An integer that no division by it can panic on.
    pub(super) fn divisor(&mut self, ty: Ty) -> i128 {
        match self.integer(ty) {
            0 | -1 => 3,
            divisor => divisor,
        }
    }

    /// Two numbers, the lesser first.
    pub(super) fn bounds(&mut self, ty: Ty) -> [String; 2] {
        if ty.is_float() {
            let mut bounds = [self.pick(&FLOATS), self.pick(&FLOATS)];
            bounds.sort_by(f64::total_cmp);
            bounds.map(|bound| format!("{bound:?}"))
        } else {
            let mut bounds = [self.integer(ty), self.integer(ty)];
            bounds.sort();
            bounds.map(|bound| bound.to_string())
        }
    }

    /// A pattern of integers and ranges.
    pub(super) fn pattern(&mut self, ty: Ty) -> String {
        let alternatives = self.several(1..=3, 25, |this| {
            choose! { this;
                2 => this.digits(ty),
                3 => this.bounds(ty).join("..="),
                1 => format!("{}..", this.digits(ty)),
                1 if ty == Ty::U8 => this.pick(&["b'a'..=b'z'", "b' '", "b'0'..=b'9'"]).to_owned(),
            }
        });
        alternatives.join(" | ")
    }
}
