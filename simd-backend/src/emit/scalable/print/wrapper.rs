//! The Rust function around the assembly.
//!
//! Only integers and pointers enter and leave the block, as streaming mode requires.

use super::assembly::{Assembly, register};
use super::frame::Frame;
use crate::emit::scalable::machine::{Class, FRAME, Op, Place, Placed};
use crate::ir::{Signature, Ty};
use crate::vector::Program;

struct Argument {
    name: String,
    ty: String,
    /// An expression of its value as a pointer or a 64-bit integer.
    word: String,
}

fn arguments(signature: &Signature) -> Vec<Argument> {
    let unchanged = |name: String, ty: String| Argument { word: name.clone(), name, ty };
    let mut arguments = vec![unchanged("count".into(), "usize".into())];
    for (index, stream) in signature.streams.iter().enumerate() {
        let mutability = if stream.writable { "mut" } else { "const" };
        let ty = format!("*{mutability} {}", stream.element);
        arguments.push(unchanged(format!("stream{index}"), ty));
    }
    for (index, element) in signature.tables.iter().enumerate() {
        arguments.push(unchanged(format!("table{index}"), format!("*const {element}")));
    }
    for (index, ty) in signature.params.iter().enumerate() {
        let name = format!("param{index}");
        let bits = if ty.is_float() { ".to_bits()" } else { "" };
        let widening = if ty.bits() < 64 { " as u64" } else { "" };
        arguments.push(Argument {
            word: format!("{name}{bits}{widening}"),
            name,
            ty: ty.to_string(),
        });
    }
    arguments
}

/// An expression of the `ty` in the low bits of the `u64` called `word`.
fn from_word(word: &str, ty: Ty) -> String {
    match ty {
        Ty::Bool => format!("{word} as u8 != 0"),
        Ty::U64 => word.into(),
        Ty::F32 => format!("f32::from_bits({word} as u32)"),
        Ty::F64 => format!("f64::from_bits({word})"),
        _ => format!("{word} as {ty}"),
    }
}

fn operands_of(code: &[Placed], op: Op) -> Vec<Place> {
    let mut places = Vec::new();
    for placed in code.iter().filter(|placed| placed.inst.op == op) {
        placed.inst.operands.iter().for_each(|operand| operand.each(&mut |at| places.push(at)));
    }
    places
}

/// The statements of the function's `unsafe` block. They leave the results in `result0` and on.
fn statements(program: &Program, arguments: &[Argument], code: &[Placed]) -> Vec<String> {
    let frame = Frame::of(code);
    let Assembly { lines, mut written, .. } = Assembly::new(code, &frame, program.target);
    let (mut before, mut operands, mut after) = (Vec::new(), Vec::new(), Vec::new());
    if frame.bytes() > 0 {
        let (length, below) = (frame.bytes().div_ceil(16), frame.bytes_below() / 8);
        before.push(format!(
            "let mut frame = ::core::mem::MaybeUninit::<[u128; {length}]>::uninit();"
        ));
        before.push(format!("let words = frame.as_mut_ptr().cast::<u64>().add({below});"));
        operands.push(format!("in(\"x{FRAME}\") words"));
    }
    for (Argument { word, .. }, place) in arguments.iter().zip(operands_of(code, Op::Enter)) {
        match place {
            Place::Register(_, number) => operands.push(format!("in(\"x{number}\") {word}")),
            Place::Slot(_, slot) => {
                before.push(format!("::core::ptr::write(words.add({slot}).cast(), {word});"));
            }
        }
    }
    for (index, place) in operands_of(code, Op::Exit).into_iter().enumerate() {
        match place {
            Place::Register(_, number) => {
                written[Class::X as usize].remove(&number);
                before.push(format!("let result{index}: u64;"));
                operands.push(format!("lateout(\"x{number}\") result{index}"));
            }
            Place::Slot(_, slot) => {
                after.push(format!("let result{index} = words.add({slot}).read();"));
            }
        }
    }

    // Entering and leaving streaming mode zeroes every vector and predicate.
    let streams = program.target.is_streaming();
    let classes = [Class::X, Class::Z, Class::P];
    for &class in if streams { &classes[..1] } else { &classes[..] } {
        let clobber = |&number| format!("lateout(\"{}\") _", register(class, number));
        let clobbers: Vec<String> = written[class as usize].iter().map(clobber).collect();
        operands.extend(clobbers.chunks(4).map(|line| line.join(", ")));
    }
    if streams {
        operands.push("clobber_abi(\"C\")".into());
        // It also sets every exception flag.
        before.push("let status: u64;".into());
        before.push(
            r#"::core::arch::asm!("mrs {}, fpsr", out(reg) status, options(nomem, nostack));"#
                .into(),
        );
        after.push(
            r#"::core::arch::asm!("msr fpsr, {}", in(reg) status, options(nomem, nostack));"#
                .into(),
        );
    }
    let writes = frame.bytes() > 0 || code.iter().any(|placed| placed.inst.op.is_store());
    operands.push(format!("options(raw, nostack{})", if writes { "" } else { ", readonly" }));

    before.push("::core::arch::asm!(".into());
    before.extend(lines.iter().map(|line| format!("    \"{line}\",")));
    before.extend(operands.iter().map(|operand| format!("    {operand},")));
    before.push(");".into());
    before.extend(after);
    before
}

/// The `run` function.
pub fn function(program: &Program, code: &[Placed]) -> String {
    let arguments = arguments(&program.signature);
    let (mut types, mut values) = ("usize,".to_owned(), "result0 as usize,".to_owned());
    for (index, &(_, ty)) in (1..).zip(&program.results) {
        types += &format!(" {ty},");
        values += &format!(" {},", from_word(&format!("result{index}"), ty));
    }
    let parameters: Vec<String> =
        arguments.iter().map(|a| format!("{}: {}", a.name, a.ty)).collect();
    format!(
        "#[inline]
#[target_feature(enable = \"{features}\")]
pub unsafe fn run({parameters}) -> ({types}) {{
    // SAFETY: The caller vouches for the target and for the memory of `count` iterations.
    unsafe {{
        {statements}
        ({values})
    }}
}}
",
        features = program.target.enabled_features(),
        parameters = parameters.join(", "),
        statements = statements(program, &arguments, code).join("\n        "),
    )
}
