//! Quantised arithmetic that has instructions of its own, and spellings that only look like it.

use super::memory::Role;
use super::state::Reduce;
use super::text::bare;
use super::{Generator, Ty};

const NARROW: [Ty; 6] = [Ty::U8, Ty::I8, Ty::U8, Ty::I8, Ty::I16, Ty::U16];

/// The pairs of types that `simd_core::scalar` narrows between.
#[rustfmt::skip]
const NARROWINGS: [(Ty, Ty); 12] = {
    use Ty::*;
    [
        (I16, I8), (I16, U8), (U16, U8), (I32, I8), (I32, U8), (U32, U8),
        (I32, I16), (I32, U16), (U32, U16), (U64, U16), (I64, I32), (U64, U32),
    ]
};

impl Generator {
    /// A body that is one idiom and little else, so that the plan is the idiom's own.
    pub(super) fn idiom_statement(&mut self) -> String {
        let statements = self.several(1..=2, 15, |this| {
            choose! { this;
                5 => {
                    let ty = this.pick(&[Ty::U8, Ty::U16, Ty::I8, Ty::I16, Ty::U32, Ty::I32]);
                    let places = this.new_places(ty, Role::Output);
                    let store = |to: &String| format!("{} = {};", bare(to), bare(&this.idiom(ty)));
                    places.iter().map(store).collect::<Vec<_>>().join("\n")
                },
                4 => this.widening_sum(),
                2 => this.small_float_sum(),
            }
        });
        statements.join("\n")
    }

    /// An expression of an integer type.
    pub(super) fn idiom(&mut self, ty: Ty) -> String {
        let widens = ty.bits() < 64;
        self.part(|this| {
            choose! { this;
                6 if widens => {
                    let wide = this.wider(ty);
                    let value = this.operand(wide);
                    this.saturate(&value, wide, ty)
                },
                6 if widens => {
                    let wide = this.wider(ty);
                    let value = this.rounding_shift(wide);
                    choose! { this;
                        4 => this.saturate(&value, wide, ty),
                        1 => format!("({value} as {ty})"),
                    }
                },
                2 => this.rounding_shift(ty),
                8 if widens => this.widened_arithmetic(ty),
                3 if ty.bits() <= 16 => this.quantise(ty),
                3 if NARROWINGS.iter().any(|&(_, to)| to == ty) => this.library_call(ty),
            }
        })
    }

    fn operand(&mut self, ty: Ty) -> String {
        let depth = u32::from(self.chance(10));
        if depth == 0 && self.body.can_load() {
            self.place(ty, Role::Input)
        } else {
            self.expression(ty, depth)
        }
    }

    fn widened(&mut self, narrow: Ty, wide: Ty) -> String {
        let value = self.operand(narrow);
        self.convert(&value, narrow, wide)
    }

    fn wider(&mut self, ty: Ty) -> Ty {
        let bits = (ty.bits() << self.pick(&[1, 2, 1, 2, 3])).min(64);
        Ty::integer(bits, ty.is_signed() != self.chance(25))
    }

    /// Usually `value`, and now and then a neighbour that spoils the idiom.
    fn nearly(&mut self, value: i128, ty: Ty) -> i128 {
        let moved = value + self.pick(&[0, 0, 0, 0, 0, 0, 0, 0, -1, 1]);
        moved.clamp(*ty.range().start(), *ty.range().end())
    }

    fn saturate(&mut self, value: &str, wide: Ty, ty: Ty) -> String {
        let (low, high) =
            (self.nearly(*ty.range().start(), wide), self.nearly(*ty.range().end(), wide));
        let clamped = choose! { self;
            4 => format!("{value}.clamp({low}, {high})"),
            4 if !wide.is_signed() => format!("{value}.min({high})"),
            1 => format!("{value}.min({high})"),
            2 => format!("{value}.max({low}).min({high})"),
            1 => format!("{value}.min({ty}::MAX as {wide}).max({low})"),
            2 => {
                let v = self.name("v");
                let rest = format!("if {v} < {low} {{ {low} }} else {{ {v} }}");
                format!("({{ let {v} = {value}; if {v} > {high} {{ {high} }} else {rest} }})")
            },
        };
        format!("({clamped} as {ty})")
    }

    fn rounding_shift(&mut self, ty: Ty) -> String {
        let shift = self.between(1..=ty.bits() as usize - 2);
        let half = self.nearly(1 << (shift - 1), ty);
        let x = self.operand(ty);
        choose! { self;
            3 => format!("(({x} + {half}) >> {shift})"),
            1 => format!("({x}.wrapping_add({half}) >> {shift})"),
            2 => format!("({x}.saturating_add({half}) >> {shift})"),
            2 => format!("(({x} >> {shift}) + (({x} >> {}) & 1))", shift - 1),
            1 => format!("((({x} >> {}) + 1) >> 1)", shift - 1),
            4 if ty.bits() < 64 => {
                let wide = Ty::integer(ty.bits() * 2, ty.is_signed());
                format!("((({x} as {wide} + {half}) >> {shift}) as {ty})")
            },
        }
    }

    /// Arithmetic in a wider type, whose result comes back to `ty`.
    fn widened_arithmetic(&mut self, ty: Ty) -> String {
        let wide = self.wider(ty);
        let [a, b] = [(); 2].map(|()| self.widened(ty, wide));
        let bits = self.nearly(ty.bits().into(), wide);
        let one = self.nearly(1, wide);
        let value = choose! { self;
            3 => format!("(({a} + {b} + {one}) >> 1)"),
            1 => format!("(({a} + {b} + {one}) / 2)"),
            3 => format!("(({a} * {b}) >> {bits})"),
            1 => format!("(({a} * {b} + {}) >> {})", 1i128 << (bits - 2), bits - 1),
            2 => return self.saturate(&format!("({a} + {b})"), wide, ty),
            2 => return self.saturate(&format!("({a} - {b})"), wide, ty),
            1 => return self.saturate(&format!("({a} * {b})"), wide, ty),
            1 => format!("({a}.max({b}) - {a}.min({b}))"),
            1 if wide.is_signed() => format!("({a} - {b}).abs()"),
            2 => {
                let alpha = self.widened(Ty::U8, wide);
                format!("(({a} * {alpha} + {b} * (255 - {alpha}) + 127) / 255)")
            },
            3 => {
                let c = self.widened(ty, wide);
                let [p, q, r] = [(); 3].map(|()| self.pick(&[1, 2, 29, 77, 150, 255, 256]));
                format!("(({a} * {p} + {b} * {q} + {c} * {r} + 128) >> {})", self.pick(&[8, 2, 9]))
            },
        };
        format!("({value} as {ty})")
    }

    fn library_call(&mut self, ty: Ty) -> String {
        let sources = NARROWINGS.iter().filter(|&&(_, to)| to == ty).map(|&(from, _)| from);
        let wide = self.pick(&sources.collect::<Vec<_>>());
        let (template, operand) = choose! { self;
            2 => (format!("narrow_$ty_to_{ty}($bare)"), wide),
            3 => (format!("round_narrow_$ty_to_{ty}($bare, $shift)"), wide),
            1 => (format!("round_narrow_$ty_to_{ty}($bare, $u32)"), wide),
            1 if ty.bits() >= 16 => ("mul_high_$ty($bare, $bare)".into(), ty),
            1 if matches!(ty, Ty::U8 | Ty::U16 | Ty::I16) =>
                ("rounding_average_$ty($bare, $bare)".into(), ty),
        };
        format!("simd_core::scalar::{}", self.fill(&template, operand, 0))
    }

    fn quantise(&mut self, ty: Ty) -> String {
        let x = self.operand(Ty::F32);
        let scaled = self.fill(&format!("({x} * $invariant)"), Ty::F32, 0);
        let rounded = scaled + self.pick(&[".round()", ".round_ties_even()", ".floor()", ""]);
        let (low, high) =
            (self.nearly(*ty.range().start(), Ty::I32), self.nearly(*ty.range().end(), Ty::I32));
        choose! { self;
            2 => format!("({rounded} as {ty})"),
            2 => format!("({rounded}.clamp({low}.0, {high}.0) as {ty})"),
            1 => format!("({rounded}.max({low}.0).min({high}.0) as {ty})"),
            2 => self.saturate(&format!("({rounded} as i32)"), Ty::I32, ty),
        }
    }

    fn widening_sum(&mut self) -> String {
        let narrow = self.pick(&NARROW);
        let other = if self.chance(35) { self.pick(&NARROW) } else { narrow };
        let ty = self.pick(&[
            Ty::I32,
            Ty::U32,
            Ty::I32,
            Ty::U32,
            Ty::I64,
            Ty::U64,
            Ty::Usize,
            Ty::I16,
            Ty::U16,
        ]);
        // The product of two narrow values may or may not fit this.
        let middle =
            if self.chance(25) { self.pick(&[Ty::I16, Ty::U16, Ty::I32, Ty::U32]) } else { ty };
        let term = choose! { self;
            16 => {
                let (a, b) = (self.widened(narrow, middle), self.widened(other, middle));
                choose! { self;
                    8 => format!("({a} * {b})"),
                    2 => a,
                    2 if middle.is_signed() => format!("({a} - {b}).abs()"),
                    2 => format!("({a} - {b}).pow(2)"),
                    1 => format!("(({a} - 8) * {b})"),
                    1 => format!("(({a} & 15) * {b})"),
                    2 => self.fill(&format!("(({a} - $invariant) * ({b} - $digits))"), middle, 0),
                    1 => self.fill(&format!("({a} * {b} * $invariant + $digits)"), middle, 0),
                }
            },
            2 => self.fill(&format!("($x.abs_diff($y) as {middle})"), narrow, 0),
            2 => self.fill(&format!("(($x == $invariant) as {middle})"), narrow, 0),
        };
        let term = self.convert(&term, middle, ty);
        let total = self.new_accumulator(ty, Reduce::Add);
        let update = format!("{total} = {};", self.combine(&total, &term, ty, Reduce::Add));
        if self.chance(15) {
            format!("if {} > 5 {{\n{update}\n}}", self.operand(narrow))
        } else {
            update
        }
    }

    fn small_float_sum(&mut self) -> String {
        let first = self.pick(&Ty::SMALL_FLOATS);
        let second = if self.chance(30) { self.pick(&Ty::SMALL_FLOATS) } else { first };
        let role = if self.strict { Role::Input } else { Role::Exact };
        let [a, b] = [first, second].map(|ty| {
            let place = self.place(ty, role);
            self.convert(&place, ty, Ty::F32)
        });
        let scale = self.pick(&["", "", " * 0.25", " * 0.0625", " * 2.0", " * 0.75"]);
        let total = self.new_accumulator(Ty::F32, Reduce::Add);
        choose! { self;
            4 => format!("{total} += {a} * {b}{scale};"),
            1 if !self.strict => format!("{total} = {a}.mul_add({b}, {total});"),
        }
    }
}
