//! Checks that a kernel keeps the rules of the IR.

use super::{Binary, Kernel, LoopId, Node, Op, ParamId, Scopes, Stride, Ty, Unary, Value};

/// A broken rule of the IR, which is a fault in the compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed(String);

impl std::fmt::Display for Malformed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "malformed kernel: {}", self.0)
    }
}

impl std::error::Error for Malformed {}

fn require(holds: bool, fault: &str) -> Result<(), Malformed> {
    if holds { Ok(()) } else { Err(Malformed(fault.into())) }
}

impl Kernel {
    /// Panics if the kernel is malformed, in this crate's tests and with its `verify` feature.
    /// Users' builds do not pay for the check.
    pub fn check_after(&self, stage: &str) {
        if cfg!(any(test, feature = "verify"))
            && let Err(fault) = verify(self)
        {
            panic!("after {stage}: {fault}\n{self}");
        }
    }
}

/// Checks the types, references and scopes of a kernel's live values.
pub fn verify(kernel: &Kernel) -> Result<(), Malformed> {
    verify_signature(kernel)?;
    let graph = &kernel.graph;
    let count = graph.values().len();
    require(kernel.roots().iter().all(|root| root.index() < count), "a root is not in the graph")?;
    for value in graph.values() {
        let op = &graph[value].op;
        require(op.operands().iter().all(|&a| a < value), "an operand follows its user")?;
        if let Op::Load(stream, _) = op {
            require(stream.0 < kernel.signature.streams.len(), "a load has no stream")?;
        }
    }
    let scopes = Scopes::new(kernel);
    for value in kernel.live_values() {
        if !is_well_formed(kernel, &scopes, value) {
            let typed = |operand| format!("{operand}: {}", graph.ty(operand));
            return Err(Malformed(format!("{} = {}", typed(value), graph.describe(value, typed))));
        }
    }
    verify_effects(kernel, &scopes)
}

fn has_param(kernel: &Kernel, param: ParamId, ty: Ty) -> bool {
    kernel.signature.params.get(param.0) == Some(&ty)
}

fn verify_signature(kernel: &Kernel) -> Result<(), Malformed> {
    for stream in &kernel.signature.streams {
        require(stream.element != Ty::Bool, "a stream holds `bool`")?;
        let mut strides: Vec<ParamId> = stream.inner_strides.iter().map(|s| s.1).collect();
        if let Stride::Dynamic(param) = stream.stride {
            strides.push(param);
        }
        require(strides.iter().all(|&s| has_param(kernel, s, Ty::I64)), "a stride is not `i64`")?;
    }
    require(kernel.window.is_none_or(|w| has_param(kernel, w, Ty::U64)), "the window is not `u64`")
}

fn is_well_formed(kernel: &Kernel, scopes: &Scopes, value: Value) -> bool {
    let (graph, signature) = (&kernel.graph, &kernel.signature);
    let Node { ref op, ty } = graph[value];
    let all_alike = || op.operands().iter().all(|&operand| graph.ty(operand) == ty);
    let carried_ty = |node: Value, slot: usize| match &graph[node].op {
        Op::Loop(inner) => inner.carried.get(slot).map(|carried| graph.ty(carried.start)),
        _ => None,
    };
    let loop_after = |id: LoopId| scopes.loop_node(id).filter(|&node| node > value);
    match *op {
        Op::Const(bits) => bits <= ty.mask(),
        Op::Param(param) => has_param(kernel, param, ty),
        Op::Iteration => ty == Ty::U32,
        Op::Load(stream, offset) => signature.streams[stream.0].element == ty && offset >= 0,
        Op::Piece(ref piece) => {
            signature.streams.get(piece.stream.0).is_some_and(|stream| !stream.writable)
                && piece.offsets.iter().all(|at| piece.readable.contains(at))
        }
        Op::Pattern(_) => ty == Ty::U8,
        Op::Across(_) => all_alike() && ty == Ty::I32,
        Op::Gather(table, index) => {
            signature.tables.get(table.0).is_some_and(|&element| match graph.ty(index) {
                Ty::U32 if matches!(ty, Ty::U32 | Ty::U64) && ty.bits() > element.bits() => true,
                Ty::U32 | Ty::U64 => ty == element,
                _ => false,
            })
        }
        Op::Previous { first, .. } => {
            all_alike() && kernel.graph.is_known_before(first) && scopes.inner_loop(value).is_none()
        }
        Op::Earlier(index) => kernel.recurrences.get(index).is_some_and(|it| {
            let is_start = |&first: &Value| graph.ty(first) == ty && graph.is_known_before(first);
            graph.ty(it.next) == ty && !it.firsts.is_empty() && it.firsts.iter().all(is_start)
        }),
        Op::Bit(_, first) => ty == Ty::Bool && has_param(kernel, first, Ty::U64),
        Op::PlacedBit(bit, first) => {
            graph.ty(bit) == Ty::Bool && ty.bits() >= 32 && has_param(kernel, first, Ty::U64)
        }
        Op::Scan(ref scan) => scan.is_well_formed(graph, ty) && scopes.inner_loop(value).is_none(),
        Op::Unary(op, _) => all_alike() && unary_accepts(op, ty),
        Op::Binary(Binary::RoundingShr, _, amount) => {
            let amounts = 1..i128::from(ty.bits());
            all_alike() && graph.integer_constant(amount).is_some_and(|n| amounts.contains(&n))
        }
        Op::Binary(op, ..) => all_alike() && binary_accepts(op, ty),
        Op::Compare(_, a, b) => {
            ty == Ty::Bool && graph.ty(a) == graph.ty(b) && graph.ty(a) != Ty::Bool
        }
        Op::MulAdd(..) => all_alike() && ty.is_float(),
        Op::Select(condition, a, b) => {
            graph.ty(condition) == Ty::Bool && graph.ty(a) == ty && graph.ty(b) == ty
        }
        Op::Cast(a) => ty.is_integer() || ty.is_float() && graph.ty(a) != Ty::Bool,
        Op::CastOrMin(a) => graph.ty(a) == Ty::F32 && ty == Ty::I32,
        Op::SaturatingCast(a) => {
            ty.is_integer() && graph.ty(a).is_integer() && ty.bits() < graph.ty(a).bits()
        }
        Op::Bitcast(a) => graph.ty(a).bits() == ty.bits(),
        Op::Decode(format, a) => graph.ty(a) == format.storage() && ty == Ty::F32,
        Op::Encode(format, a) => graph.ty(a) == Ty::F32 && ty == format.storage(),
        Op::Math(function, ref arguments) => {
            all_alike() && ty.is_float() && arguments.len() == function.arity()
        }
        Op::Loop(ref inner) => {
            ty == Ty::Bool
                && (inner.trips.is_some() || inner.proceed.is_some())
                && inner.trips.is_none_or(|trips| has_param(kernel, trips, Ty::U64))
                && inner.proceed.is_none_or(|proceed| graph.ty(proceed) == Ty::Bool)
                && inner.carried.iter().all(|carried| {
                    graph.ty(carried.start) == graph.ty(carried.next)
                        && scopes.inner_loop(carried.start) != Some(inner.id)
                })
        }
        Op::LoopCounter(id) => ty == Ty::U32 && loop_after(id).is_some(),
        Op::LoopCarried(id, slot) => loop_after(id).and_then(|l| carried_ty(l, slot)) == Some(ty),
        Op::LoopResult(node, slot) => carried_ty(node, slot) == Some(ty),
    }
}

fn unary_accepts(op: Unary, ty: Ty) -> bool {
    use Unary::*;
    match op {
        Neg => ty != Ty::Bool,
        Not => !ty.is_float(),
        Abs => ty.is_signed() || ty.is_float(),
        Sqrt | Floor | Ceil | Trunc | Round | RoundEven => ty.is_float(),
        CountOnes | LeadingZeros => ty.is_integer(),
        SwapBytes => ty.is_integer() && ty.bits() > 8,
    }
}

fn binary_accepts(op: Binary, ty: Ty) -> bool {
    use Binary::*;
    match op {
        Add | Sub | Mul | Div | Min | Max => ty != Ty::Bool,
        And | Or | Xor => !ty.is_float(),
        CopySign => ty.is_float(),
        Shl | Shr | SaturatingAdd | SaturatingSub | AbsDiff | MulHigh | RoundingAverage
        | RoundingShr => ty.is_integer(),
    }
}

fn verify_effects(kernel: &Kernel, scopes: &Scopes) -> Result<(), Malformed> {
    let ty = |value| kernel.graph.ty(value);
    let is_mask = |mask: Option<Value>| mask.is_none_or(|mask| ty(mask) == Ty::Bool);
    let outside_loops = kernel.roots().iter().all(|&root| scopes.inner_loop(root).is_none());
    require(outside_loops, "a value escapes its inner loop")?;
    require(is_mask(kernel.exit), "the exit is not a `bool`")?;
    for scatter in &kernel.scatters {
        let fits = kernel.signature.tables.get(scatter.table.0) == Some(&ty(scatter.value))
            && scatter.op.is_none_or(|op| op.accepts(ty(scatter.value)));
        require(fits && ty(scatter.index) == Ty::U32, "a scatter does not fit its table")?;
        require(is_mask(scatter.mask), "a scatter's mask is not a `bool`")?;
    }
    require(kernel.appends.iter().all(|it| it.mask.is_some()), "an append has no mask")?;
    for store in kernel.stores.iter().chain(&kernel.appends) {
        let fits = kernel.signature.streams.get(store.stream.0).is_some_and(|stream| {
            stream.writable
                && stream.element == ty(store.value)
                && stream.stride != Stride::Constant(0)
        });
        require(fits && store.offset >= 0, "a store does not fit its stream")?;
        require(is_mask(store.mask), "a store's mask is not a `bool`")?;
    }
    for reduction in &kernel.reductions {
        let total = ty(reduction.start);
        let accepted = reduction.op.accepts(total);
        let alike = reduction.inputs.iter().all(|&input| ty(input) == total);
        require(accepted && alike, "a reduction's types do not fit")?;
        require(
            kernel.graph.is_known_before(reduction.start),
            "a reduction starts from a lane's value",
        )?;
    }
    for pick in &kernel.picks {
        require(is_mask(pick.mask), "a pick's mask is not a `bool`")?;
        if let Some(contest) = pick.contest {
            let key = ty(contest.key);
            require(key != Ty::Bool && key == ty(contest.start), "a contest's types do not fit")?;
            require(
                kernel.graph.is_known_before(contest.start),
                "a contest starts from a lane's value",
            )?;
        }
    }
    Ok(())
}
