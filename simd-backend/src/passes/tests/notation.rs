//! Kernels written as one expression, with the printer's names for operations.
//!
//! `a_u8` to `d_u8` are loads, `p_u8` and `q_u8` are parameters, and `table(i)` gathers. A number
//! takes the type of the operand beside it. The value is stored, or with `sum` before it, summed.

use crate::ir::*;
use crate::passes::Helper;

pub const UNARY: [Unary; 12] = {
    use Unary::*;
    [Neg, Not, Abs, Sqrt, Floor, Ceil, Trunc, Round, RoundEven, CountOnes, LeadingZeros, SwapBytes]
};
pub const BINARY: [Binary; 18] = {
    use Binary::*;
    [
        Add,
        Sub,
        Mul,
        Div,
        And,
        Or,
        Xor,
        Shl,
        Shr,
        Min,
        Max,
        CopySign,
        SaturatingAdd,
        SaturatingSub,
        AbsDiff,
        MulHigh,
        RoundingAverage,
        RoundingShr,
    ]
};
pub const COMPARE: [Compare; 4] = [Compare::Eq, Compare::Ne, Compare::Lt, Compare::Le];
pub const FORMATS: [SmallFloat; 4] =
    [SmallFloat::F16, SmallFloat::Bf16, SmallFloat::E4M3, SmallFloat::E5M2];

pub fn add_stream(kernel: &mut Kernel, element: Ty, writable: bool) -> StreamId {
    let stream = Stream {
        element,
        stride: Stride::Constant(1),
        inner_strides: vec![],
        writable,
        gaps: crate::ir::Gaps::Unknown,
    };
    kernel.signature.streams.push(stream);
    StreamId(kernel.signature.streams.len() - 1)
}

pub fn add_store(kernel: &mut Kernel, mut value: Value, mask: Option<Value>) {
    if kernel.graph.ty(value) == Ty::Bool {
        value = kernel.graph.cast(value, Ty::U8);
    }
    let stream = add_stream(kernel, kernel.graph.ty(value), true);
    kernel.stores.push(Store { stream, offset: 0, value, mask });
}

pub fn add_sum(kernel: &mut Kernel, input: Value) {
    let start = kernel.graph.add(Op::Const(0), kernel.graph.ty(input));
    kernel.reductions.push(Reduction {
        op: Reduce::Add,
        start,
        inputs: vec![input],
        ordered: false,
    });
}

pub fn parse(text: &str) -> Kernel {
    let mut kernel = Kernel::default();
    (0..4).for_each(|_| _ = add_stream(&mut kernel, Ty::U8, false));
    kernel.signature.params = vec![Ty::U8; 2];
    kernel.signature.tables = vec![Ty::U32];
    let value = expression(&mut kernel, text.trim_start_matches("sum "));
    if text.starts_with("sum ") {
        add_sum(&mut kernel, value);
    } else {
        add_store(&mut kernel, value, None);
    }
    kernel
}

fn expression(kernel: &mut Kernel, text: &str) -> Value {
    let Some((name, rest)) = text.split_once('(') else { return leaf(kernel, text) };
    let mut depth = 0;
    let is_separator = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    let texts: Vec<_> = rest[..rest.len() - 1].split(is_separator).map(str::trim).collect();
    let is_number = |text: &str| text.parse::<f64>().is_ok();
    let values: Vec<_> =
        texts.iter().map(|t| (!is_number(t)).then(|| expression(kernel, t))).collect();
    let graph = &mut kernel.graph;
    let helper = Helper::lookup(name);
    let beside = values.iter().flatten().map(|&value| graph.ty(value)).find(|&ty| ty != Ty::Bool);
    let ty = beside.filter(|_| helper.is_none()).unwrap_or(Ty::U32);
    let mut number = |text: &str| match text.parse() {
        Ok(integer) => graph.integer(ty, integer),
        Err(_) => graph.float(ty, text.parse().unwrap()),
    };
    let operands: Vec<_> = values
        .iter()
        .zip(texts)
        .map(|(value, text)| value.unwrap_or_else(|| number(text)))
        .collect();
    match helper {
        Some(helper) => helper.build(graph, &operands),
        None => operation(graph, name, &operands).unwrap_or_else(|| panic!("what is {name}?")),
    }
}

fn named<T: std::fmt::Debug>(items: impl IntoIterator<Item = T>, name: &str) -> Option<T> {
    items.into_iter().find(|item| format!("{item:?}").to_lowercase() == name.replace('_', ""))
}

fn leaf(kernel: &mut Kernel, text: &str) -> Value {
    let Some((name, ty)) = text.split_once('_') else {
        assert_eq!(text, "iteration");
        return kernel.graph.add(Op::Iteration, Ty::U32);
    };
    let ty = named(Ty::ALL, ty).expect("a type");
    let op = if let Some(index) = "abcd".find(name) {
        kernel.signature.streams[index].element = ty;
        Op::Load(StreamId(index), 0)
    } else {
        let index = "pq".find(name).expect("a parameter");
        kernel.signature.params[index] = ty;
        Op::Param(ParamId(index))
    };
    kernel.graph.add(op, ty)
}

fn operation(graph: &mut Graph, name: &str, operands: &[Value]) -> Option<Value> {
    Some(match (operands, name.split_once('_').unwrap_or((name, ""))) {
        (&[c, a, b], ("select", _)) => graph.select(c, a, b),
        (&[a], ("table", _)) => graph.add(Op::Gather(TableId(0), a), Ty::U32),
        (&[a], ("saturate", ty)) => graph.add(Op::SaturatingCast(a), named(Ty::ALL, ty)?),
        (&[a], ("decode", format)) => graph.add(Op::Decode(named(FORMATS, format)?, a), Ty::F32),
        (&[a], ("encode", format)) => {
            let format = named(FORMATS, format)?;
            graph.add(Op::Encode(format, a), format.storage())
        }
        (&[a], _) => match named(UNARY, name) {
            Some(op) => graph.unary(op, a),
            None => graph.cast(a, named(Ty::ALL, name)?),
        },
        (&[a, b], _) => match named(BINARY, name) {
            Some(op) => graph.binary(op, a, b),
            None => graph.compare(named(COMPARE, name)?, a, b),
        },
        _ => return None,
    })
}

/// The inverse of [`parse`]. The inputs of a sum are joined by ` + `.
pub fn print(kernel: &Kernel) -> String {
    let show = |&value: &Value| show(&kernel.graph, value);
    match kernel.reductions.first() {
        Some(sum) => format!("sum {}", sum.inputs.iter().map(show).collect::<Vec<_>>().join(" + ")),
        None => show(&kernel.stores[0].value),
    }
}

fn show(graph: &Graph, value: Value) -> String {
    let Node { ref op, ty } = graph[value];
    match *op {
        Op::Load(StreamId(index), _) => format!("{}_{ty}", &"abcd"[index..=index]),
        Op::Param(ParamId(index)) => format!("{}_{ty}", &"pq"[index..=index]),
        Op::Gather(_, index) => format!("table({})", show(graph, index)),
        _ => graph.describe(value, |operand| show(graph, operand)),
    }
}
