//! Where variables get their values, and what that suggests about a loop's speed.
//!
//! These are hints. They choose between two correct ways to run a loop, so rustc need not confirm them.

use std::collections::{BTreeSet, HashMap};

use super::chain::{Adapter, Source, Terminal};
use super::site::{Site, is_site};
use super::tree::{Block, Expr, Function, Kind, Operator, Pat, PatKind, Statement, VariableId};
use super::{Length, Type, spelling};

/// How many variables and operators a hint looks through.
const MAX_DEPTH: u32 = 8;

/// An upper bound on a count, which is known when the function is entered.
#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    Constant(u64),
    /// The value or the length of a parameter, be it a generic one.
    Parameter(syn::Ident),
    Sum(Box<[Self; 2]>),
    Product(Box<[Self; 2]>),
    Least(Box<[Self; 2]>),
}

impl Bound {
    pub fn parameters(&self) -> Vec<&syn::Ident> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Parameter(name) => vec![name],
            Self::Sum(parts) | Self::Product(parts) | Self::Least(parts) => {
                parts.iter().flat_map(Self::parameters).collect()
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Origin<'t, 'a> {
    Parameter,
    Value(&'t Expr<'a>),
    /// A pattern took it out of this value.
    Part(&'t Expr<'a>),
    /// It counts through this range.
    Counter(&'t Expr<'a>),
    /// It is a chunk or a window of this size.
    Piece(&'t Expr<'a>),
}

pub struct Origins<'t, 'a> {
    function: &'t Function<'a>,
    generics: Vec<syn::Ident>,
    origins: HashMap<VariableId, Origin<'t, 'a>>,
}

fn variable(pat: &Pat) -> Option<VariableId> {
    match &pat.kind {
        &PatKind::Bind(id, None) => Some(id),
        PatKind::Typed(inner, _) => variable(inner),
        _ => None,
    }
}

fn least(a: Option<Bound>, b: Option<Bound>) -> Option<Bound> {
    match (a, b) {
        (Some(a), Some(b)) if a != b => Some(Bound::Least([a, b].into())),
        (a, b) => a.or(b),
    }
}

impl<'t, 'a> Origins<'t, 'a> {
    /// `generics` are the function's const parameters.
    pub fn new(function: &'t Function<'a>, generics: Vec<syn::Ident>) -> Self {
        let parameters = function.callables[0].parameters.iter().filter_map(variable);
        let origins = parameters.map(|id| (id, Origin::Parameter)).collect();
        let mut all = Self { function, generics, origins };
        function.callables.iter().for_each(|callable| all.read_block(&callable.body));
        all
    }

    fn read_block(&mut self, block: &'t Block<'a>) {
        self.read_lets(block);
        let mut pending = block.children();
        while let Some(expr) = pending.pop() {
            pending.extend(expr.children());
            if let Kind::Block(block)
            | Kind::If(_, block, _)
            | Kind::For(.., block)
            | Kind::While(_, block) = &expr.kind
            {
                self.read_lets(block);
            }
            let (chain, pat) = match (&expr.kind, Terminal::named(expr)) {
                (Kind::For(pat, chain, _), _) => (&**chain, Some(pat)),
                (_, Some((Terminal::ForEach(body), chain))) => (chain, self.parameter_of(body)),
                (Kind::Method(call), _) if call.name == "map" => {
                    (&call.receiver, call.arguments.first().and_then(|it| self.parameter_of(it)))
                }
                _ => continue,
            };
            if let (Ok(source), Some(pat)) = (Source::read(chain, &self.function.types), pat) {
                self.read_item(pat, &source);
            }
        }
    }

    /// Of a closure that has no other caller.
    fn parameter_of(&self, closure: &Expr) -> Option<&'t Pat<'a>> {
        let Kind::Callable(id) = closure.kind else { return None };
        let callable = &self.function.callables[id.0];
        callable.parameters.first().filter(|_| callable.declaration.is_none())
    }

    fn read_lets(&mut self, block: &'t Block<'a>) {
        for statement in &block.statements {
            if let Statement::Let { pat, value: Some(value), .. } = statement {
                self.read_let(pat, value);
            }
        }
    }

    fn read_let(&mut self, pat: &Pat, value: &'t Expr<'a>) {
        match (&pat.kind, &value.kind) {
            (PatKind::Tuple(pats), Kind::Tuple(values)) => {
                pats.iter().zip(values).for_each(|(pat, value)| self.read_let(pat, value));
            }
            (PatKind::Tuple(pats), _) => {
                let parts = pats.iter().filter_map(variable);
                self.origins.extend(parts.map(|id| (id, Origin::Part(value))));
            }
            _ => self.origins.extend(variable(pat).map(|id| (id, Origin::Value(value)))),
        }
    }

    fn read_item(&mut self, pat: &Pat, source: &Source<'t, 'a>) {
        let pair = if let PatKind::Tuple(parts) = &pat.kind { &parts[..] } else { &[] };
        match (source, pair) {
            (Source::Zip(left, right, _), [first, second]) => {
                self.read_item(first, left);
                self.read_item(second, right);
            }
            (Source::Adapted { inner, adapter: Adapter::Enumerate, .. }, [_, item]) => {
                self.read_item(item, inner);
            }
            (Source::Adapted { adapter: Adapter::Enumerate, .. }, _) => {}
            (Source::Adapted { inner, adapter, .. }, _) if adapter.is_positional() => {
                self.read_item(pat, inner);
            }
            (Source::Counter(range), _) => {
                self.origins.extend(variable(pat).map(|id| (id, Origin::Counter(range))));
            }
            (Source::Pieces { size, .. }, _) => {
                self.origins.extend(variable(pat).map(|id| (id, Origin::Piece(size))));
            }
            _ => {}
        }
    }

    /// The most iterations of a loop.
    pub fn trips(&self, site: &Site) -> Option<Bound> {
        match (&site.source, &site.expr.kind) {
            (Some(source), _) => self.items(source),
            (_, Kind::While(Some(condition), _)) => match &condition.kind {
                Kind::Binary(Operator::Lt | Operator::Le, counter, end)
                    if self.is_natural(counter) =>
                {
                    self.size(end, MAX_DEPTH)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// A variable's own value, if it is a parameter.
    pub fn parameter(&self, id: VariableId) -> Option<Bound> {
        let variable = &self.function.variables[id.0];
        let is_parameter = matches!(self.origins.get(&id)?, Origin::Parameter);
        (is_parameter && !variable.is_mutable).then(|| Bound::Parameter(variable.name.clone()))
    }

    fn items(&self, source: &Source) -> Option<Bound> {
        match source {
            Source::Counter(range) => self.span(range, MAX_DEPTH),
            Source::Elements { sequence, .. } | Source::Pieces { sequence, .. } => {
                self.size(sequence, MAX_DEPTH)
            }
            Source::Zip(left, right, _) => least(self.items(left), self.items(right)),
            Source::Adapted { inner, adapter: Adapter::Take(count), .. } => {
                least(self.items(inner), self.size(count, MAX_DEPTH))
            }
            Source::Adapted { inner, adapter, .. } if adapter.is_positional() => self.items(inner),
            Source::Adapted {
                inner,
                adapter: Adapter::Map(_) | Adapter::Filter(_) | Adapter::Copied,
                ..
            } => self.items(inner),
            _ => None,
        }
    }

    /// How many integers a range holds.
    fn span(&self, range: &Expr, depth: u32) -> Option<Bound> {
        let Kind::Range { start, end: Some(end), is_inclusive } = &range.kind else { return None };
        let is = |a: &Expr, b: &Expr| spelling(a) == spelling(b);
        let span = match (start.as_deref(), &end.kind) {
            (Some(start), Kind::Binary(Operator::Add, a, b)) if is(start, a) => b,
            (Some(start), Kind::Binary(Operator::Add, a, b)) if is(start, b) => a,
            (Some(Expr { kind: Kind::Binary(Operator::Sub, a, b), .. }), _) if is(a, end) => b,
            (Some(start), _) if !self.is_natural(start) => return None,
            _ => end,
        };
        let span = self.size(span, depth)?;
        Some(if *is_inclusive { Bound::Sum([span, Bound::Constant(1)].into()) } else { span })
    }

    fn is_natural(&self, number: &Expr) -> bool {
        number.integer_literal().is_some()
            || matches!(self.function.types[number.ty], Type::Scalar(super::Scalar::Usize))
    }

    /// An integer's value, or a sequence's length.
    fn size(&self, expr: &Expr, depth: u32) -> Option<Bound> {
        if let Type::Sequence(_, Length::Fixed(length)) = self.function.types[expr.ty] {
            return Some(Bound::Constant(length));
        }
        if let Some(constant) = self.function.constant(expr) {
            return Some(Bound::Constant(constant));
        }
        let depth = depth.checked_sub(1)?;
        let size = |expr| self.size(expr, depth);
        match &expr.kind {
            Kind::Variable(id) if !self.function.variables[id.0].is_mutable => {
                match *self.origins.get(id)? {
                    Origin::Parameter => self.parameter(*id),
                    Origin::Value(value) | Origin::Piece(value) => size(value),
                    Origin::Counter(Expr { kind: Kind::Range { end: Some(end), .. }, .. }) => {
                        size(end)
                    }
                    _ => None,
                }
            }
            Kind::Path(path) => self
                .generics
                .iter()
                .find(|it| path.path.is_ident(*it))
                .cloned()
                .map(Bound::Parameter),
            Kind::Borrow(inner) | Kind::Deref(inner) => size(inner),
            Kind::Cast(inner, _) if !matches!(inner.kind, Kind::Binary(..)) => size(inner),
            Kind::Index(whole, range) if matches!(range.kind, Kind::Range { .. }) => {
                self.span(range, depth).or_else(|| size(whole))
            }
            Kind::Binary(Operator::Add, a, b) => Some(Bound::Sum([size(a)?, size(b)?].into())),
            Kind::Binary(Operator::Mul, a, b) => Some(Bound::Product([size(a)?, size(b)?].into())),
            Kind::Binary(Operator::Sub | Operator::Div, a, b) if self.is_natural(b) => size(a),
            Kind::Binary(Operator::Rem, _, b) => size(b),
            Kind::Method(call) => match (call.name.as_str(), &call.arguments[..]) {
                ("len", []) => size(&call.receiver),
                ("min", [other]) => least(size(&call.receiver), size(other)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The slices to whose single elements a loop stores, outside the loops within it.
    pub fn stored_singly(&self, site: &Expr) -> BTreeSet<String> {
        let (mut pending, mut stored) = (site.children(), BTreeSet::new());
        while let Some(expr) = pending.pop() {
            if let Kind::Assign(_, place, _) = &expr.kind
                && matches!(place.kind, Kind::Index(..))
            {
                stored.extend(self.owner(place, MAX_DEPTH));
            }
            if !is_site(expr, self.function) {
                pending.extend(expr.children());
            }
        }
        stored
    }

    /// Whether a loop names a part of one of these slices.
    pub fn uses_any(&self, site: &Expr, slices: &BTreeSet<String>) -> bool {
        let is_used = |part: &Expr| {
            matches!(self.function.types[part.ty], Type::Sequence(..))
                && self.owner(part, MAX_DEPTH).is_some_and(|owner| slices.contains(&owner))
        };
        !slices.is_empty() && self.function.any_reached(site, &is_used)
    }

    /// The variable or the field that holds a part of a slice.
    fn owner(&self, part: &Expr, depth: u32) -> Option<String> {
        let owner = |whole| self.owner(whole, depth.checked_sub(1)?);
        match &part.kind {
            Kind::Index(whole, _) | Kind::Borrow(whole) | Kind::Deref(whole) => owner(whole),
            Kind::Method(call) => owner(&call.receiver),
            Kind::Variable(id) => match self.origins.get(id) {
                Some(Origin::Value(value) | Origin::Part(value)) => {
                    owner(value).or_else(|| Some(spelling(part)))
                }
                _ => Some(spelling(part)),
            },
            Kind::Field(..) => Some(spelling(part)),
            _ => None,
        }
    }
}
