//! The text form of a kernel, for snapshots and debugging.

use std::fmt::{self, Display, Formatter};

use super::{Graph, Kernel, Node, Op, Recurrence, Rule, Ty, Value};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.index())
    }
}

/// An operation's name, in lower case with underscores.
fn snake_case(name: impl fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{name:?}").chars() {
        if letter.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push('_');
        }
        text.push(letter);
    }
    text.to_lowercase()
}

impl Graph {
    /// The text of one node, given that of its operands.
    pub fn describe(&self, value: Value, mut operand: impl FnMut(Value) -> String) -> String {
        let Node { ref op, ty } = self[value];
        let name = match op {
            Op::Const(bits) if ty == Ty::Bool => return (*bits != 0).to_string(),
            Op::Const(bits) if ty == Ty::F32 => {
                return format!("{:?}", f32::from_bits(*bits as u32));
            }
            Op::Const(bits) if ty == Ty::F64 => return format!("{:?}", f64::from_bits(*bits)),
            Op::Const(bits) => return ty.integer_value(*bits).to_string(),
            Op::Param(param) => return format!("p{}", param.0),
            Op::Iteration => return "iteration".into(),
            Op::Load(stream, offset) => return format!("s{}[{offset}]", stream.0),
            Op::Gather(table, index) => return format!("t{}[{}]", table.0, operand(*index)),
            Op::Bit(bitmap, first) => return format!("bit of {bitmap:?} from p{}", first.0),
            Op::Piece(piece) => return format!("bytes {:?} of s{}", piece.offsets, piece.stream.0),
            Op::Pattern(bytes) => return format!("{bytes:?}"),
            Op::Across(_) => "across".into(),
            Op::PlacedBit(..) => "placed_bit".into(),
            Op::LoopCounter(id) => return format!("loop{}.counter", id.0),
            Op::LoopCarried(id, slot) => return format!("loop{}.{slot}", id.0),
            Op::LoopResult(inner, slot) => return format!("{}.{slot}", operand(*inner)),
            Op::Loop(inner) => {
                let mut text = format!("loop{}", inner.id.0);
                text.extend(inner.trips.map(|trips| format!(" times p{}", trips.0)));
                text.extend(inner.proceed.map(|proceed| format!(" while {}", operand(proceed))));
                for carried in &inner.carried {
                    text +=
                        &format!(" ({} then {})", operand(carried.start), operand(carried.next));
                }
                return text;
            }
            Op::Earlier(index) => return format!("earlier{index}"),
            Op::Previous { .. } => "previous".into(),
            Op::Scan(scan) => match scan.rule {
                Rule::Associative { op, .. } => format!("scan_{}", snake_case(op)),
                Rule::Serial { .. } => "recurrence".into(),
            },
            Op::Unary(op, _) => snake_case(op),
            Op::Binary(op, ..) => snake_case(op),
            Op::Compare(op, ..) => snake_case(op),
            Op::Math(function, _) => snake_case(function),
            Op::MulAdd(..) => "mul_add".into(),
            Op::Select(..) => "select".into(),
            Op::Cast(_) => ty.name().into(),
            Op::CastOrMin(_) => "i32_or_min".into(),
            Op::SaturatingCast(_) => format!("saturate_{ty}"),
            Op::Bitcast(_) => format!("bitcast_{ty}"),
            Op::Decode(format, _) => format!("decode_{}", snake_case(format)),
            Op::Encode(format, _) => format!("encode_{}", snake_case(format)),
        };
        let operands: Vec<String> = op.operands().into_iter().map(operand).collect();
        format!("{name}({})", operands.join(", "))
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let graph = &self.graph;
        let name = |value: Value| match graph.constant(value) {
            Some(_) => graph.describe(value, |_| String::new()),
            None => value.to_string(),
        };
        let list =
            |values: &[Value]| values.iter().map(|&v| name(v)).collect::<Vec<_>>().join(", ");
        let guard =
            |mask: Option<Value>| mask.map_or(String::new(), |m| format!(" if {}", name(m)));
        for value in self.live_values().into_iter().filter(|&v| graph.constant(v).is_none()) {
            writeln!(f, "{value}: {} = {}", graph.ty(value), graph.describe(value, name))?;
        }
        if self.exit.is_some() {
            writeln!(f, "exit{}", guard(self.exit))?;
        }
        for store in &self.stores {
            let (stream, value) = (store.stream.0, name(store.value));
            writeln!(f, "s{stream}[{}] = {value}{}", store.offset, guard(store.mask))?;
        }
        for (index, Recurrence { firsts, next }) in self.recurrences.iter().enumerate() {
            writeln!(f, "earlier{index} = {} then {}", list(firsts), name(*next))?;
        }
        for append in &self.appends {
            let (stream, value) = (append.stream.0, name(append.value));
            writeln!(f, "append {value} to s{stream}[{}]{}", append.offset, guard(append.mask))?;
        }
        for store in &self.bit_stores {
            let (op, changes) = (snake_case(store.op), name(store.changes));
            writeln!(f, "bit of t{} from p{} {op}= {changes}", store.table.0, store.first.0)?;
        }
        for scatter in &self.scatters {
            let (op, index) = (scatter.op.map(snake_case).unwrap_or_default(), name(scatter.index));
            let (table, value) = (scatter.table.0, name(scatter.value));
            writeln!(f, "t{table}[{index}] {op}= {value}{}", guard(scatter.mask))?;
        }
        for reduction in &self.reductions {
            let order = if reduction.ordered { " in order" } else { "" };
            let (op, start) = (snake_case(reduction.op), name(reduction.start));
            writeln!(f, "reduce {op}{order} from {start}: {}", list(&reduction.inputs))?;
        }
        for &value in &self.finals {
            writeln!(f, "final {}", name(value))?;
        }
        for pick in &self.picks {
            write!(f, "pick ({}){}", list(&pick.payloads), guard(pick.mask))?;
            if let Some(contest) = pick.contest {
                let order = if contest.greater_wins { ">" } else { "<" };
                let tie = if contest.tie_wins { "=" } else { "" };
                write!(
                    f,
                    " by {} {order}{tie} best from {}",
                    name(contest.key),
                    name(contest.start)
                )?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
