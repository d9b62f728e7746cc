//! From several registers to one with narrower lanes, shifting and saturating on the way.

use super::builder::lanes;
use super::{Selector, by_sign};
use crate::emit::scalable::machine::{Op, Operand, Size, Var};
use crate::ir::{Binary, Ty};
use crate::target::Capability;
use crate::vector::{Inst, Reg};

use Op::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Clamp {
    Signed,
    Unsigned,
    SignedToUnsigned,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shift {
    None,
    Truncating(u32),
    Rounding(u32),
}

impl Shift {
    fn immediate(self) -> Option<Operand> {
        match self {
            Self::None => None,
            Self::Truncating(amount) | Self::Rounding(amount) => {
                Some(Operand::Integer(amount.into()))
            }
        }
    }
}

/// What happens to each lane.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Narrowing {
    from: Size,
    to: Size,
    shift: Shift,
    clamp: Option<Clamp>,
}

impl Narrowing {
    /// SVE2's instructions into the even and into the odd lanes.
    fn bottom_and_top(self) -> Option<[Op; 2]> {
        let (truncating, saturating) = match self.shift {
            Shift::None => (None, [[Sqxtnb, Sqxtnt], [Uqxtnb, Uqxtnt], [Sqxtunb, Sqxtunt]]),
            Shift::Truncating(_) => (
                Some([Shrnb, Shrnt]),
                [[Sqshrnb, Sqshrnt], [Uqshrnb, Uqshrnt], [Sqshrunb, Sqshrunt]],
            ),
            Shift::Rounding(_) => (
                Some([Rshrnb, Rshrnt]),
                [[Sqrshrnb, Sqrshrnt], [Uqrshrnb, Uqrshrnt], [Sqrshrunb, Sqrshrunt]],
            ),
        };
        self.clamp.map(|clamp| saturating[clamp as usize]).or(truncating)
    }

    /// SME2's instructions that concatenate and that interleave their sources.
    fn multivector(self) -> Option<[Op; 2]> {
        let ops = match self.shift {
            Shift::None => [[Sqcvt, Sqcvtn], [Uqcvt, Uqcvtn], [Sqcvtu, Sqcvtun]],
            Shift::Rounding(_) => [[Sqrshr, Sqrshrn], [Uqrshr, Uqrshrn], [Sqrshru, Sqrshrun]],
            Shift::Truncating(_) => return None,
        };
        let exists =
            matches!((self.from, self.to), (Size::S, Size::H | Size::B) | (Size::D, Size::H));
        self.clamp.filter(|_| exists).map(|clamp| ops[clamp as usize])
    }
}

/// The instructions' way of saturating, if they have one for these types.
fn clamp(from: Ty, to: Ty) -> Option<Clamp> {
    match (from.is_signed(), to.is_signed()) {
        (true, true) => Some(Clamp::Signed),
        (false, false) => Some(Clamp::Unsigned),
        (true, false) => Some(Clamp::SignedToUnsigned),
        (false, true) => None,
    }
}

impl Selector<'_> {
    /// The shift that all of the sources end in, if `accept` takes it, and the registers before it.
    fn peel_shift(&self, sources: &[Reg], accept: impl Fn(Shift) -> bool) -> (Shift, Vec<Var>) {
        let shifted = |&source: &Reg| match *self.fusable(source)? {
            Inst::ShiftBy(Binary::Shr, a, amount) => Some((Shift::Truncating(amount), self.var(a))),
            Inst::ShiftBy(Binary::RoundingShr, a, amount) => {
                Some((Shift::Rounding(amount), self.var(a)))
            }
            _ => None,
        };
        match sources.iter().map(shifted).collect::<Option<(Vec<Shift>, Vec<Var>)>>() {
            Some((shifts, vars)) if shifts.iter().all(|&s| s == shifts[0] && accept(s)) => {
                (shifts[0], vars)
            }
            _ => (Shift::None, sources.iter().map(|&source| self.var(source)).collect()),
        }
    }

    /// A narrowing to half the width as SVE2 does it.
    fn halving(&self, to: Ty, sources: [Reg; 2], saturates: bool) -> Option<(Narrowing, Vec<Var>)> {
        let clamp = if saturates { Some(clamp(self.ty(sources[0]), to)?) } else { None };
        let (shift, vars) = self.peel_shift(&sources, |shift| match shift {
            Shift::Truncating(amount) | Shift::Rounding(amount) => amount <= to.bits(),
            Shift::None => true,
        });
        let narrowing =
            Narrowing { from: self.size(sources[0]), to: Size::of(to.bits()), shift, clamp };
        self.has_sve2().then_some((narrowing, vars))
    }

    /// A saturating narrowing of two or four registers that is one instruction of SME2.
    fn multivector(&self, to: Ty, [a, b]: [Reg; 2]) -> Option<(Narrowing, Vec<Var>)> {
        let sources = match (self.fusable(a), self.fusable(b)) {
            // The first saturation must keep every value that the second does.
            (Some(&Inst::SaturatingNarrow(w, x)), Some(&Inst::SaturatingNarrow(y, z)))
                if self.ty(a).is_signed() || !to.is_signed() =>
            {
                vec![w, x, y, z]
            }
            _ => vec![a, b],
        };
        let from = self.ty(sources[0]);
        let most = if sources.len() == 4 { from.bits() } else { to.bits() };
        let (shift, vars) =
            self.peel_shift(&sources, |shift| matches!(shift, Shift::Rounding(n) if n <= most));
        let (clamp, from) = (clamp(from, to), Size::of(from.bits()));
        let narrowing = Narrowing { from, to: Size::of(to.bits()), shift, clamp };
        let is_alike = sources.iter().all(|&source| self.ty(source) == self.ty(sources[0]));
        let exists =
            self.program.target.has(Capability::MultiVector) && narrowing.multivector().is_some();
        (is_alike && exists).then_some((narrowing, vars))
    }

    fn emit_multivector(
        &mut self,
        how: Narrowing,
        sources: &[Var],
        interleaves: bool,
    ) -> Option<Var> {
        let op = how.multivector()?[usize::from(interleaves)];
        let mut operands = vec![Operand::AlignedList(self.asm.list(sources), how.from)];
        operands.extend(how.shift.immediate());
        Some(self.asm.vector(op, how.to, operands))
    }

    fn emit_halving(&mut self, how: Narrowing, [a, b]: [Var; 2], interleaves: bool) -> Option<Var> {
        let [bottom, top] = how.bottom_and_top()?;
        let operands =
            |var| [lanes(var, how.from)].into_iter().chain(how.shift.immediate()).collect();
        let even = self.asm.vector(bottom, how.to, operands(a));
        if interleaves {
            return Some(self.asm.onto(top, how.to, even, operands(b)));
        }
        let second = self.asm.vector(bottom, how.to, operands(b));
        Some(self.asm.plain(Uzp1, how.to, &[even, second]))
    }

    /// Of integers or masks.
    pub(super) fn narrow(&mut self, to: Ty, sources: [Reg; 2], saturates: bool) -> Var {
        let sources = sources.map(|reg| if saturates { reg } else { self.before_sign_change(reg) });
        let (from, size) = (self.ty(sources[0]), Size::of(to.bits()));
        let interleaves = self.is_interleaved(size.wider());
        if saturates && let Some((how, mut vars)) = self.multivector(to, sources) {
            if interleaves && vars.len() == 4 {
                // The first pair holds the even lanes, and so lanes 0 and 2 of each four.
                vars.swap(1, 2);
            }
            if interleaves == self.is_interleaved(how.from)
                && let Some(var) = self.emit_multivector(how, &vars, interleaves)
            {
                return var;
            }
        }
        let upper_half = Shift::Truncating(to.bits());
        if !saturates
            && let (Shift::Truncating(_), vars) = self.peel_shift(&sources, |s| s == upper_half)
        {
            return self.asm.plain(if interleaves { Trn2 } else { Uzp2 }, size, &vars);
        }
        if let Some((how, vars)) = self.halving(to, sources, saturates)
            && let Some(var) = self.emit_halving(how, [vars[0], vars[1]], interleaves)
        {
            return var;
        }
        let vars = sources.map(|source| match saturates {
            true => self.clamped(self.var(source), from, to),
            false => self.var(source),
        });
        self.asm.plain(if interleaves { Trn1 } else { Uzp1 }, size, &vars)
    }

    fn clamped(&mut self, mut var: Var, from: Ty, to: Ty) -> Var {
        let size = Size::of(from.bits());
        if from.is_signed() {
            var = self.apply_constant(Smax, size, var, from.integer_bits(to.min_value()), true);
        }
        let greatest = from.integer_bits(to.max_value());
        self.apply_constant(by_sign(from, Smin, Umin), size, var, greatest, true)
    }

    /// The registers of whole records, if narrowing the fields can interleave them as well.
    pub(super) fn narrow_into_records(&mut self, fields: &[Reg]) -> Option<Vec<Var>> {
        let to = self.ty(fields[0]);
        let describe = |field: Reg, is_multivector: bool| {
            let (sources, saturates) = match *self.fusable(field)? {
                Inst::SaturatingNarrow(a, b) => ([a, b], true),
                Inst::Narrow(a, b) if to.is_integer() && !is_multivector => ([a, b], false),
                _ => return None,
            };
            let to = self.ty(field);
            if is_multivector {
                self.multivector(to, sources)
            } else {
                self.halving(to, sources, saturates)
            }
        };
        let (is_multivector, how, planes) =
            [true, false].into_iter().find_map(|is_multivector| {
                let described = fields.iter().map(|&field| describe(field, is_multivector));
                let (hows, planes): (Vec<Narrowing>, Vec<Vec<Var>>) =
                    described.collect::<Option<_>>()?;
                let fits =
                    hows.iter().all(|&how| how == hows[0]) && planes[0].len() == fields.len();
                (fits && !self.is_interleaved(hows[0].from))
                    .then(|| (is_multivector, hows[0], planes))
            })?;
        let weave = |part: usize| {
            let vars: Vec<Var> = planes.iter().map(|plane| plane[part]).collect();
            if is_multivector {
                return self.emit_multivector(how, &vars, true);
            }
            let woven = self.emit_halving(how, [vars[0], vars[1]], true);
            woven.or_else(|| Some(self.asm.plain(Trn1, how.to, &vars)))
        };
        (0..fields.len()).map(weave).collect()
    }

    /// Of `f64`, or to the bits of `f16`.
    pub(super) fn narrow_float(&mut self, a: Reg, b: Reg) -> Var {
        let (from, to) = (self.size(a), self.size(a).narrower());
        let even = self.asm.unary(Fcvt, to, from, self.var(a));
        if self.is_interleaved(from) {
            let guard = self.asm.merging(None);
            return self.asm.onto(Fcvtnt, to, even, vec![guard, lanes(self.var(b), from)]);
        }
        let second = self.asm.unary(Fcvt, to, from, self.var(b));
        self.asm.plain(Uzp1, to, &[even, second])
    }
}
