//! Integer values as polynomials, which shows the addresses that are affine.
//!
//! Arithmetic is modulo 2⁶⁴, and an atom is a value extended by its own signedness. A polynomial
//! agrees with a narrower value in that value's bits. So it equals the value wherever it lies in
//! the type's range, which a [`Limit`] can demand.

use std::collections::BTreeMap;

use super::Draft;
use crate::ir::{Binary, Compare, LoopId, Op, Ty, Unary, Value};

/// A value that would have more terms is an atom.
const MAX_TERMS: usize = 32;

/// Coefficients by sorted product of atoms. None is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Vec<Value>, i64>);

/// `first + step * iteration + Σ inner[l] * round of l`, all of whose parts are invariant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Affine {
    pub first: Polynomial,
    pub step: Polynomial,
    pub inner: BTreeMap<LoopId, Polynomial>,
}

/// The kernel may run only the iterations in which `0 <= value < length`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    pub value: Affine,
    pub length: Value,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Expansion {
    polynomial: Polynomial,
    /// Narrow values within it that must not wrap.
    assumes: Vec<(Polynomial, Ty)>,
}

impl Polynomial {
    pub fn constant(value: i64) -> Self {
        Self::default().plus_term(Vec::new(), value)
    }

    pub fn atom(value: Value) -> Self {
        Self::default().plus_term(vec![value], 1)
    }

    fn plus_term(mut self, atoms: Vec<Value>, coefficient: i64) -> Self {
        let sum = self.0.remove(&atoms).unwrap_or(0).wrapping_add(coefficient);
        if sum != 0 {
            self.0.insert(atoms, sum);
        }
        self
    }

    /// `self + other * factor`.
    pub fn plus(&self, other: &Self, factor: i64) -> Self {
        let terms = other.0.iter();
        terms.fold(self.clone(), |sum, (atoms, c)| {
            sum.plus_term(atoms.clone(), c.wrapping_mul(factor))
        })
    }

    /// Its quotient, if the divisor divides every coefficient.
    pub fn divided_by(&self, divisor: i64) -> Option<Self> {
        let term = |(atoms, &coefficient): (&Vec<Value>, &i64)| {
            (coefficient.checked_rem(divisor)? == 0).then(|| (atoms.clone(), coefficient / divisor))
        };
        self.0.iter().map(term).collect::<Option<_>>().map(Self)
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut atoms = [left.as_slice(), right].concat();
                atoms.sort();
                product = product.plus_term(atoms, a.wrapping_mul(*b));
            }
        }
        product
    }

    /// The term with no atom.
    pub fn offset(&self) -> i64 {
        self.0.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn coefficient(&self, atoms: &[Value]) -> i64 {
        self.0.get(atoms).copied().unwrap_or(0)
    }

    /// The atoms and the coefficient of a term of the highest degree.
    pub fn leading(&self) -> Option<(&[Value], i64)> {
        self.0
            .iter()
            .max_by_key(|(atoms, _)| atoms.len())
            .map(|(atoms, &factor)| (&atoms[..], factor))
    }

    pub fn with_offset(&self, offset: i64) -> Self {
        self.clone().plus_term(Vec::new(), offset.wrapping_sub(self.offset()))
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.offset())
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every term but the offset is a multiple of `factor`.
    pub fn is_aligned_to(&self, factor: i64) -> bool {
        self.0.iter().all(|(atoms, coefficient)| atoms.is_empty() || coefficient % factor == 0)
    }

    pub fn atoms(&self) -> impl Iterator<Item = Value> {
        self.0.keys().flatten().copied()
    }
}

impl Affine {
    pub fn with_offset(&self, offset: i64) -> Self {
        Self { first: self.first.with_offset(offset), ..self.clone() }
    }

    /// Whether nothing is subtracted, so that it leaves its bounds only at the far end.
    pub fn only_grows(&self) -> bool {
        self.first.0.values().chain(self.step.0.values()).all(|&coefficient| coefficient >= 0)
    }

    pub fn is_invariant(&self) -> bool {
        self.step.is_zero() && self.inner.is_empty()
    }
}

impl Draft {
    fn expand(&mut self, value: Value) -> Expansion {
        // Operands go first, from a list: a chain of sums can be deeper than the stack.
        let mut pending = vec![value];
        while let Some(&next) = pending.last() {
            let mut missing = self.terms_of(next);
            missing.retain(|operand| !self.polynomials.contains_key(operand));
            if missing.is_empty() {
                let expansion = self.combine(next).filter(|it| it.polynomial.0.len() <= MAX_TERMS);
                let atom = || Expansion { polynomial: Polynomial::atom(next), assumes: Vec::new() };
                self.polynomials.insert(next, expansion.unwrap_or_else(atom));
                pending.pop();
            }
            pending.extend(missing);
        }
        self.polynomials[&value].clone()
    }

    fn terms_of(&self, value: Value) -> Vec<Value> {
        match self.graph[value].op {
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl, a, b) => vec![a, b],
            Op::Binary(Binary::Div | Binary::Shr, a, _) if self.graph.ty(a).is_integer() => vec![a],
            Op::Unary(Unary::Neg, a) => vec![a],
            Op::Cast(a) if self.graph.ty(a).is_integer() => vec![a],
            _ => Vec::new(),
        }
    }

    fn combine(&mut self, value: Value) -> Option<Expansion> {
        let (ty, operands) = (self.graph.ty(value), self.terms_of(value));
        let parts: Vec<Expansion> =
            operands.iter().map(|it| self.polynomials[it].clone()).collect();
        let mut assumes = Vec::new();
        parts
            .iter()
            .flat_map(|part| &part.assumes)
            .for_each(|it| _ = super::intern(&mut assumes, it.clone()));
        let zero = Polynomial::default();
        let part = |index: usize| parts.get(index).map(|part| &part.polynomial);
        let polynomial = match self.graph[value].op {
            // Either extension agrees with the value, and this one keeps `x - 1` small.
            Op::Const(bits) => Polynomial::constant(ty.signed().integer_value(bits) as i64),
            Op::Binary(Binary::Add, ..) => part(0)?.plus(part(1)?, 1),
            Op::Binary(Binary::Sub, ..) => part(0)?.plus(part(1)?, -1),
            Op::Binary(Binary::Mul, ..) => part(0)?.times(part(1)?),
            Op::Binary(Binary::Shl, _, by) => {
                zero.plus(part(0)?, 1i64.wrapping_shl(self.graph.constant(by)? as u32))
            }
            Op::Binary(op @ (Binary::Div | Binary::Shr), _, by) if !ty.is_signed() => {
                let by = self.graph.constant(by)?;
                let divisor =
                    if op == Binary::Shr { 1i64.checked_shl(by as u32)? } else { by as i64 };
                assumes.push((part(0)?.clone(), ty));
                self.quotient(part(0)?, divisor)?
            }
            Op::Unary(Unary::Neg, _) => zero.plus(part(0)?, -1),
            Op::Cast(from) => {
                let (narrow, inner) = (self.graph.ty(from), part(0)?.clone());
                if narrow.bits() < ty.bits() && inner != Polynomial::atom(from) {
                    if self.is_invariant(from) {
                        return None;
                    }
                    assumes.push((inner.clone(), narrow));
                }
                inner
            }
            _ => return None,
        };
        let is_small =
            polynomial.0.keys().all(|atoms| atoms.len() <= MAX_TERMS) && assumes.len() <= MAX_TERMS;
        is_small.then_some(Expansion { polynomial, assumes })
    }

    /// `dividend / divisor`, if it moves in constant steps that the divisor divides, and does not wrap.
    fn quotient(&mut self, dividend: &Polynomial, divisor: i64) -> Option<Polynomial> {
        let affine =
            self.separate(dividend).filter(|affine| !affine.is_invariant() && divisor > 0)?;
        let mut quotient = Polynomial::default();
        for (atoms, coefficient) in dividend.plus(&affine.first, -1).0 {
            if atoms.len() > 1 || coefficient % divisor != 0 {
                return None;
            }
            quotient = quotient.plus_term(atoms, coefficient / divisor);
        }
        let (first, divisor) = (self.evaluate(&affine.first), self.size(divisor as u64));
        let first = self.graph.binary(Binary::Div, first, divisor);
        Some(quotient.plus(&self.polynomial(first)?, 1))
    }

    /// An integer as a polynomial that agrees with it in all of its bits, whatever the inputs.
    pub fn polynomial(&mut self, value: Value) -> Option<Polynomial> {
        let expansion = self.expand(value);
        expansion.assumes.is_empty().then_some(expansion.polynomial)
    }

    fn separate(&mut self, polynomial: &Polynomial) -> Option<Affine> {
        let mut affine = Affine::default();
        for (atoms, &coefficient) in &polynomial.0 {
            let (fixed, moving): (Vec<_>, Vec<_>) =
                atoms.iter().partition(|&&atom| self.is_invariant(atom));
            let part = match moving.iter().map(|&atom| &self.graph[atom].op).collect::<Vec<_>>()[..]
            {
                [] => &mut affine.first,
                [Op::Iteration] => &mut affine.step,
                [Op::LoopCounter(id)] if self.trips.contains_key(id) => {
                    affine.inner.entry(*id).or_default()
                }
                _ => return None,
            };
            *part = std::mem::take(part).plus_term(fixed, coefficient);
        }
        Some(affine)
    }

    /// An integer as an affine function, and the limits within which the two agree.
    pub fn affine(&mut self, value: Value) -> Option<(Affine, Vec<Limit>)> {
        let Expansion { polynomial, assumes } = self.expand(value);
        let mut limits = Vec::new();
        for (narrow, ty) in assumes {
            let value =
                self.separate(&narrow.plus(&Polynomial::constant(ty.min_value() as i64), -1))?;
            limits.push(Limit { value, length: self.size(1 << ty.bits().min(63)) });
        }
        Some((self.separate(&polynomial)?, limits))
    }

    /// The limits within which a comparison of an affine value with an invariant is `truth`.
    pub fn limits_for(&mut self, condition: Value, truth: bool) -> Option<Vec<Limit>> {
        let Op::Compare(op, a, b) = self.graph[condition].op else { return None };
        if matches!(op, Compare::Eq | Compare::Ne) {
            let is_apart = truth == (op == Compare::Ne) && self.graph.ty(a).is_integer();
            return is_apart.then(|| self.limits_before_meeting(a, b))?;
        }
        let ty = Some(self.graph.ty(a)).filter(|ty| ty.is_integer())?;
        let (lesser, greater) = if truth { (a, b) } else { (b, a) };
        let gap = i64::from((op == Compare::Lt) == truth);
        let is_upper_bound = self.is_invariant(greater);
        let (moving, bound) = if is_upper_bound { (lesser, greater) } else { (greater, lesser) };
        let is_vacuous = ty == Ty::U64 && gap == 0 && self.graph.constant(lesser) == Some(0);
        if !self.is_invariant(bound) || is_vacuous {
            return self.limits_between(lesser, greater, gap).filter(|_| ty == Ty::U64);
        }
        let (mut value, mut limits) = self.affine(moving)?;
        let bound = self.graph.cast(bound, Ty::U64);
        let bound = self.polynomial(bound)?;
        let constant = |value: i128| Polynomial::constant(value as i64);
        // A span of all 2⁶⁴ values wraps to none, which only leaves the loop scalar.
        let (least, end) = match is_upper_bound {
            true => (constant(ty.min_value()), bound.plus(&Polynomial::constant(1 - gap), 1)),
            false => (bound.plus(&Polynomial::constant(gap), 1), constant(ty.max_value() + 1)),
        };
        value.first = value.first.plus(&least, -1);
        let length = end.plus(&least, -1);
        if length.is_zero() {
            return None;
        }
        limits.push(Limit { value, length: self.evaluate(&length) });
        Some(limits)
    }

    /// The limits within which a value that counts in steps of one has not yet met an invariant.
    fn limits_before_meeting(&mut self, a: Value, b: Value) -> Option<Vec<Limit>> {
        let (moving, bound) = if self.is_invariant(b) { (a, b) } else { (b, a) };
        let (position, _) = self.affine(moving).filter(|_| self.is_invariant(bound))?;
        let (low, high) = match position.step.as_constant()? {
            1 if self.graph.constant(bound).is_none() => (moving, bound),
            -1 => (bound, moving),
            // No unsigned value steps over zero.
            ..=-2 if self.graph.constant(bound) == Some(0) && !self.graph.ty(a).is_signed() => {
                (bound, moving)
            }
            _ => return None,
        };
        let is_before = self.graph.compare(Compare::Lt, low, high);
        self.limits_for(is_before, true)
    }

    /// Limits within which `lesser + gap <= greater`, where both may move. If one side and the
    /// room between them are small, nothing wraps.
    fn limits_between(&mut self, lesser: Value, greater: Value, gap: i64) -> Option<Vec<Limit>> {
        let room = self.graph.binary(Binary::Sub, greater, lesser);
        let ((low, mut limits), (mut room, more)) = (self.affine(lesser)?, self.affine(room)?);
        room.first = room.first.plus(&Polynomial::constant(gap), -1);
        let length = self.size(1 << 62);
        limits.extend(more.into_iter().chain([low, room].map(|value| Limit { value, length })));
        Some(limits)
    }

    /// A polynomial as a `u64` value.
    pub fn evaluate(&mut self, polynomial: &Polynomial) -> Value {
        let mut sum = self.size(0);
        for (atoms, &coefficient) in polynomial.0.iter().rev() {
            let mut term = self.size(coefficient as u64);
            for &atom in atoms {
                let atom = self.graph.cast(atom, Ty::U64);
                term = self.graph.binary(Binary::Mul, atom, term);
            }
            sum = self.graph.binary(Binary::Add, sum, term);
        }
        sum
    }
}
