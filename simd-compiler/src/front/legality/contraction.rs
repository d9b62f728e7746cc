//! Nests that are matrix products, recognised from their accesses.
//!
//! Lowered whole, such a nest has one store. The loops that move it are the product's rows and
//! columns, whatever their order, and the loop that does not is a sum of products within its value.

use std::collections::{BTreeSet, HashMap};

use super::Context;
use super::arguments::{self, Arguments, Layout, Reach};
use crate::front::draft::{
    Address, AddressId, Affine, Array, Draft, Elements, Input, Polynomial, Step, intern,
};
use crate::front::lower::{Axes, Findings, Lowering, Slot, Version};
use crate::front::tree::{Expr, Function};
use crate::front::{Candidates, Scalar};
use crate::ir::{
    Binary, Carried, Compare, Graph, Kernel, LoopId, MAX_RECORD, Op, SmallFloat, Store, StreamId,
    Ty, Unary, Value,
};
use crate::target::Target;

pub struct Contraction<'t, 'a> {
    pub context: Context<'t, 'a>,
    pub findings: Findings<'t, 'a>,
    /// Every access of the nest.
    pub accesses: Vec<(Array, Reach)>,
    pub limits: Vec<(Reach, Value)>,
    /// The rows, the columns and the terms.
    pub shape: [Value; 3],
    pub left: Operand,
    pub right: Operand,
    pub output: Operand,
    /// The type of the sums.
    pub sum: Ty,
    pub pairing: Pairing,
    pub finish: Finish,
}

impl Contraction<'_, '_> {
    /// Whether the right operand's columns are neighbours in memory.
    pub fn has_dense_rows(&self) -> bool {
        self.context.draft.graph.constant(self.right.strides[1]) == Some(1)
    }
}

/// What a pair of elements adds to their sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    Product,
    NegatedProduct,
    /// Of floats only.
    Distance {
        is_squared: bool,
    },
}

pub struct Operand {
    pub array: Array,
    pub element: Scalar,
    pub first: Value,
    /// From row to row, and from column to column.
    pub strides: [Value; 2],
}

/// What becomes of the sums.
pub enum Finish {
    /// They start from the output's elements, and are stored there.
    Accumulate,
    /// They start from this invariant, and are stored.
    Overwrite(Value),
    /// A kernel runs along each row of them, as [`Array::Output`].
    Epilogue { kernel: Box<Kernel>, arguments: Arguments, row: Option<LoopId>, column: LoopId },
}

/// The targets that have a tile of their own for a product, best first.
pub type Tiles = &'static [Target];

impl Contraction<'_, '_> {
    pub fn tiles(&self) -> Tiles {
        use Target::*;
        let both = |test: fn(Scalar) -> bool| test(self.left.element) && test(self.right.element);
        match self.sum {
            _ if matches!(self.pairing, Pairing::Distance { .. }) => &[Neon, Avx512, Avx2],
            Ty::F64 => &[Sve, Neon, Avx512, Avx2],
            Ty::F32
                if both(|it| matches!(it, Scalar::Small(SmallFloat::E4M3 | SmallFloat::E5M2))) =>
            {
                &[Sme2, Sme, Fp8, Sve, Neon, Avx512, Avx2]
            }
            Ty::F32 => &[Sme2, Sme, Sve, Neon, Avx512, Avx2],
            _ if both(|it| it.lane().bits() == 8) => {
                &[Sme2, Sme, I8mm, Sve, Dotprod, Neon, Avx512Vnni, Avx512, Avx2]
            }
            _ => &[Neon, Avx512, Avx2],
        }
    }
}

/// `start ± Σ pairing(left, right)`, over the rounds of `terms`.
struct Sum {
    result: Value,
    start: Value,
    /// `Add` or `Sub`.
    sign: Binary,
    /// Whether a term is a product of integers that becomes a float, and so is never −0.
    has_unsigned_zeros: bool,
    pairing: Pairing,
    terms: LoopId,
    factors: [AddressId; 2],
}

/// The nest as a product: one, or one for each truth of the conditions that decide which slices
/// it uses.
pub fn contractions<'t, 'a>(
    function: &'t Function<'a>,
    candidates: Candidates<'t>,
    nest: &'t Expr<'a>,
    is_strict: bool,
) -> Vec<Contraction<'t, 'a>> {
    switched(
        &mut Lowering::new(
            function,
            candidates,
            nest.extent.start,
            Version { axes: Axes::All, ..Version::default() },
        ),
        nest,
        is_strict,
    )
}

fn switched<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    nest: &'t Expr<'a>,
    is_strict: bool,
) -> Vec<Contraction<'t, 'a>> {
    let Some(whole) = contraction(lowering, nest, is_strict) else { return Vec::new() };
    let halves = super::versions::split(lowering, |lowering| switched(lowering, nest, is_strict));
    if halves.is_empty() { vec![whole] } else { halves }
}

fn contraction<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    nest: &'t Expr<'a>,
    is_strict: bool,
) -> Option<Contraction<'t, 'a>> {
    lowering.nest(nest).ok()?;
    let (output, value) = only_store(lowering)?;
    let (draft, findings) = (&mut lowering.draft, &lowering.findings);
    let mut sum = find_sum(draft, value)?;
    let sum_type = draft.graph.ty(sum.result);
    if is_strict && (sum_type.is_float() || findings.math.is_some()) {
        return None;
    }
    let pairing =
        if keep_sign_of_zero(draft, &mut sum)? { Pairing::NegatedProduct } else { sum.pairing };
    let moves = |draft: &Draft, address: AddressId, id: LoopId| {
        draft.addresses[address.0].position.inner.contains_key(&id)
    };
    let is_unit = |id: &LoopId| {
        draft.addresses[output.0].position.inner.get(id).and_then(Polynomial::as_constant)
            == Some(1)
    };
    let (row, column) = match findings.axes[..] {
        [only] if !matches!(pairing, Pairing::Distance { .. }) => (None, only),
        [first, second] if is_unit(&first) => (Some(second), first),
        [first, second] => (Some(first), second),
        _ => return None,
    };
    let [mut left, mut right] = sum.factors;
    if moves(draft, left, column) {
        (left, right) = (right, left);
    }
    let parts = [
        (left, [row, Some(sum.terms)]),
        (right, [Some(sum.terms), Some(column)]),
        (output, [row, Some(column)]),
    ];
    let [left, right, output_operand] =
        parts.map(|(address, loops)| operand(draft, address, loops));
    let (left, right, output_operand) = (left?, right?, output_operand?);
    let rows = row.map_or(draft.size(1), |row| draft.trips[&row]);
    let shape = [rows, draft.trips[&column], draft.trips[&sum.terms]];
    if is_sliding_window(draft, &right)
        || left.array == output_operand.array
        || right.array == output_operand.array
    {
        return None;
    }
    let mut accesses = Vec::new();
    for access in &findings.accesses {
        let Address { array, position } = draft.addresses[access.address.0].clone();
        intern(&mut accesses, (array, Reach::of(draft, &position, 0)));
    }
    let limits = findings
        .limits
        .iter()
        .map(|limit| (Reach::of(draft, &limit.value, 0), limit.length))
        .collect();
    let finish = match value == sum.result && sum.sign == Binary::Add {
        true if sum.start == draft.load(output) => Finish::Accumulate,
        true if draft.is_invariant(sum.start) => Finish::Overwrite(sum.start),
        _ => epilogue(draft, &sum, (output, value), row, column)?,
    };
    let (context, findings) = (Context::of(lowering), lowering.findings.clone());
    Some(Contraction {
        context,
        findings,
        accesses,
        limits,
        shape,
        left,
        right,
        output: output_operand,
        sum: sum_type,
        pairing,
        finish,
    })
}

/// Restates a float sum so that the tiles give it the scalar loop's sign of zero: −0 only if the
/// start and all that is added to it are. Tells whether they must negate the products.
fn keep_sign_of_zero(draft: &mut Draft, sum: &mut Sum) -> Option<bool> {
    let ty = draft.graph.ty(sum.result);
    if sum.has_unsigned_zeros {
        let (terms, none) = (draft.trips[&sum.terms], draft.size(0));
        let graph = &mut draft.graph;
        let is_empty = graph.compare(Compare::Eq, terms, none);
        let [negative, positive] = [-0.0, 0.0].map(|zero| graph.float(ty, zero));
        let zero = graph.select(is_empty, negative, positive);
        sum.start = graph.binary(Binary::Add, sum.start, zero);
        return (sum.sign == Binary::Add).then_some(false);
    }
    Some(ty.is_float() && std::mem::replace(&mut sum.sign, Binary::Add) == Binary::Sub)
}

/// The address and the value of the nest's one effect. Nothing else touches that array, so the
/// nest's loops may run in any order.
fn only_store(lowering: &mut Lowering) -> Option<(AddressId, Value)> {
    let stored = lowering
        .state
        .keys()
        .filter_map(|slot| if let Slot::Memory(address) = slot { Some(*address) } else { None });
    let [output] = stored.collect::<Vec<_>>()[..] else { return None };
    let (value, mask) =
        (lowering.last_value(Slot::Memory(output))?, lowering.last_value(Slot::Stored(output))?);
    let (draft, findings) = (&lowering.draft, &lowering.findings);
    let array = draft.addresses[output.0].array;
    let is_cell_of_output = |cell: &crate::front::draft::HostId| matches!(draft.hosts[cell.0].step, Step::Cell(id, _) if Array::Host(id) == array);
    let is_alone = findings
        .accesses
        .iter()
        .all(|it| it.address == output || draft.addresses[it.address.0].array != array)
        && !findings.cells.iter().any(is_cell_of_output)
        && findings.aliases.iter().all(|alias| alias.0 != array);
    let is_plain = findings.exits.is_empty()
        && findings.writes.is_empty()
        && findings.gathers.is_empty()
        && !findings.has_unbounded_loop;
    (is_alone && is_plain && draft.graph.constant(mask) == Some(1)).then_some((output, value))
}

fn find_sum(draft: &Draft, value: Value) -> Option<Sum> {
    let graph = &draft.graph;
    let mut results = draft
        .beneath([value], |_| false)
        .into_iter()
        .filter(|&part| matches!(graph[part].op, Op::LoopResult(..)));
    let (Some(result), None) = (results.next(), results.next()) else { return None };
    let Op::LoopResult(node, number) = graph[result].op else { return None };
    let Op::Loop(inner) = &graph[node].op else { return None };
    let Carried { start, next } = inner.carried[number];
    let is_total = |value: Value| graph[value].op == Op::LoopCarried(inner.id, number);
    let (sign, term) = match graph[next].op {
        Op::MulAdd(.., total) if is_total(total) => (Binary::Add, next),
        Op::Binary(sign @ (Binary::Add | Binary::Sub), total, term) if is_total(total) => {
            (sign, term)
        }
        Op::Binary(Binary::Add, term, total) if is_total(total) => (Binary::Add, term),
        _ => return None,
    };
    let product = if let Op::Cast(narrow) = graph[term].op { narrow } else { term };
    let (pairing, [a, b]) = pairing(graph, product)?;
    if pairing != Pairing::Product && (sign == Binary::Sub || !graph.ty(product).is_float()) {
        return None;
    }
    let [left, right] = [a, b].map(|factor| widened_load(draft, factor, graph.ty(next)));
    let factors = [left?, right?];
    // A product in a narrower type must not wrap there.
    let lanes =
        factors.map(|address| draft.elements[&draft.addresses[address.0].array].scalar.lane());
    let narrow = graph.ty(product);
    let fits = || {
        let ends = |ty: Ty| [ty.min_value(), ty.max_value()];
        let mut corners = ends(lanes[0]).into_iter().flat_map(|a| ends(lanes[1]).map(|b| a * b));
        corners.all(|corner| (narrow.min_value()..=narrow.max_value()).contains(&corner))
    };
    let is_exact = match graph[product].op {
        Op::MulAdd(..) => product == next,
        _ => {
            product == term
                || (narrow.is_integer() && lanes.iter().all(|ty| ty.bits() < 32) && fits())
        }
    };
    (is_exact && inner.proceed.is_none() && inner.trips.is_some()).then_some(Sum {
        result,
        start,
        sign,
        has_unsigned_zeros: narrow.is_integer() && graph.ty(next).is_float(),
        pairing,
        terms: inner.id,
        factors,
    })
}

/// What a term makes of which two values.
fn pairing(graph: &Graph, term: Value) -> Option<(Pairing, [Value; 2])> {
    let distance = |difference: Value, is_squared| match graph[difference].op {
        Op::Binary(Binary::Sub, a, b) => Some((Pairing::Distance { is_squared }, [a, b])),
        _ => None,
    };
    let signed =
        |value: Value| if let Op::Unary(Unary::Abs, a) = graph[value].op { a } else { value };
    match graph[term].op {
        Op::Binary(Binary::Mul, a, b) | Op::MulAdd(a, b, _) => {
            distance(signed(a), true).filter(|_| a == b).or(Some((Pairing::Product, [a, b])))
        }
        Op::Unary(Unary::Abs, a) => distance(a, false),
        _ => None,
    }
}

/// The address of a factor that is an element, converted exactly, of a type that the tiles take.
fn widened_load(draft: &Draft, mut factor: Value, sum: Ty) -> Option<AddressId> {
    let graph = &draft.graph;
    let mut through = Vec::new();
    while let Op::Cast(inner) | Op::Decode(_, inner) = graph[factor].op {
        through.push(factor);
        factor = inner;
    }
    let Op::Load(address, _) = graph[factor].op else { return None };
    let element = draft.elements[&draft.addresses[address.0].array].scalar;
    let ty = element.lane();
    let is_exact = |&step: &Value| {
        let to = graph.ty(step);
        to == sum
            || (ty.is_integer()
                && to.is_integer()
                && to.min_value() <= ty.min_value()
                && to.max_value() >= ty.max_value())
    };
    let is_taken = match (sum, element) {
        (Ty::F32, Scalar::Small(format)) => {
            matches!(through[..], [decode] if matches!(graph[decode].op, Op::Decode(own, _) if own == format))
        }
        (Ty::F32, _) => matches!(ty, Ty::F32 | Ty::I8 | Ty::U8 | Ty::I16),
        (Ty::F64, _) => ty.is_float(),
        (Ty::I32 | Ty::U32, _) => element.is_integer() && ty.bits() <= 32,
        _ => false,
    };
    let decodes = through.iter().any(|&step| matches!(graph[step].op, Op::Decode(..)));
    (is_taken && through.iter().all(is_exact) && decodes == element.small().is_some())
        .then_some(AddressId(address.0))
}

/// The matrix at an address that exactly these loops move.
fn operand(draft: &mut Draft, address: AddressId, loops: [Option<LoopId>; 2]) -> Option<Operand> {
    let Address { array, position } = draft.addresses[address.0].clone();
    if position.inner.keys().copied().collect::<BTreeSet<_>>()
        != loops.into_iter().flatten().collect()
    {
        return None;
    }
    let strides = loops
        .map(|id| draft.evaluate(&id.map(|id| position.inner[&id].clone()).unwrap_or_default()));
    Some(Operand {
        array,
        element: draft.elements[&array].scalar,
        first: draft.evaluate(&position.first),
        strides,
    })
}

/// A filter's input is a matrix only in name, and lanes across the outputs serve it better.
fn is_sliding_window(draft: &Draft, operand: &Operand) -> bool {
    let is_short = |stride| {
        draft
            .graph
            .constant(stride)
            .is_some_and(|it| (it as i64).unsigned_abs() <= MAX_RECORD as u64)
    };
    operand.strides.into_iter().all(is_short)
}

fn epilogue(
    draft: &mut Draft,
    sum: &Sum,
    (output, value): (AddressId, Value),
    row: Option<LoopId>,
    column: LoopId,
) -> Option<Finish> {
    let (ty, array) = (draft.graph.ty(sum.result), draft.addresses[output.0].array);
    let elements = Elements { scalar: Scalar::Primitive(ty), depth: 0, ..draft.elements[&array] };
    draft.elements.insert(Array::Output, elements);
    let position = Affine { step: Polynomial::constant(1), ..Affine::default() };
    let sums = AddressId(intern(&mut draft.addresses, Address { array: Array::Output, position }));
    let products = draft.load(sums);
    let total = draft.graph.binary(sum.sign, sum.start, products);
    let value = draft.substitute(&[value], &HashMap::from([(sum.result, total)]))[0];
    let round = |draft: &mut Draft, id: LoopId| {
        let (first, iteration) = (draft.input(Input::Round(id), Ty::U64), draft.iteration());
        (id == column || Some(id) == row).then(|| {
            if id == column { draft.graph.binary(Binary::Add, first, iteration) } else { first }
        })
    };
    let along_row = |draft: &mut Draft, address: AddressId| {
        let Address { array, position } = draft.addresses[address.0].clone();
        let mut offset = draft.evaluate(&position.first);
        for (&id, stride) in &position.inner {
            let (stride, round) = (draft.evaluate(stride), round(draft, id)?);
            offset = draft.stepped(offset, stride, round);
        }
        let position = draft.affine(offset)?.0;
        Some(AddressId(intern(&mut draft.addresses, Address { array, position })))
    };
    let mut replacements = HashMap::new();
    for part in draft.beneath([value], |_| false) {
        let new = match draft.graph[part].op {
            Op::Load(address, _) if address.0 != sums.0 => {
                Op::Load(StreamId(along_row(draft, AddressId(address.0))?.0), 0)
            }
            Op::LoopCounter(id) => Op::Cast(round(draft, id)?),
            _ => continue,
        };
        replacements.insert(part, draft.graph.add(new, draft.graph.ty(part)));
    }
    let value = draft.substitute(&[value], &replacements)[0];
    let value =
        draft.graph.cast(value, crate::front::draft::stored_as(draft.elements[&array].scalar));
    let store =
        Store { stream: StreamId(along_row(draft, output)?.0), offset: 0, value, mask: None };
    let mut kernel = Kernel { stores: vec![store], runs_to_end: true, ..Kernel::default() };
    let arguments = arguments::finish(
        draft,
        &mut kernel,
        &Layout { written: &BTreeSet::from([array]), dense: &[] },
    );
    Some(Finish::Epilogue { kernel: Box::new(kernel), arguments, row, column })
}
