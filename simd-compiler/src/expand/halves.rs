//! Makes each `f16::to_f32` of a variant's scalar code one instruction.

use quote::quote;

use super::checks;
use super::render::Edits;
use crate::front::Type;
use crate::front::guess::{Method, Owner};
use crate::front::site::is_site;
use crate::front::tree::{Expr, Function, Kind, Syntax};
use crate::ir::SmallFloat;

const NAME: &str = "to_f32";

/// Leaves out closures and nested functions, which do not know the variant.
pub fn convert_in_hardware(function: &Function, edits: &mut Edits) {
    let mut pending = function.callables[0].body.children();
    while let Some(expr) = pending.pop() {
        if !matches!(expr.kind, Kind::Unsupported(..)) && !replace(expr, function, edits) {
            pending.extend(expr.children());
        }
    }
}

fn replace(expr: &Expr, function: &Function, edits: &mut Edits) -> bool {
    let (Some(call), Syntax::Expr(syntax)) = (expr.method(), expr.syntax) else { return false };
    let is_half = matches!(function.types[call.receiver.ty], Type::Scalar(it) if it.small() == Some(SmallFloat::F16));
    // Any loop in the receiver has yet to be replaced.
    let is_open =
        |part: &Expr| is_site(part, function) || matches!(part.kind, Kind::Unsupported(..));
    if !is_half
        || call.name != NAME
        || !call.arguments.is_empty()
        || function.any_reached(&call.receiver, &is_open)
    {
        return false;
    }
    let receiver = edits.operand(&call.syntax.receiver);
    // A variable may be a mutable reference, which must not move, and a field may be packed.
    let value = match call.receiver.kind {
        Kind::Variable(_) => quote!(&#receiver),
        _ => quote!(&(#receiver,).0),
    };
    let method = Method { name: NAME.into(), arity: 0, owner: Owner::Value };
    let is_standard = checks::is_standard_on(&method, &quote!(__simd::Half));
    let original = super::chain::with_operands(call.syntax, &quote!((*__half)), &quote!());
    // Dispatch has found the target on this CPU.
    let variant = quote!(unsafe { __simd::Variant::new(__target) });
    edits.replace(
        syntax,
        quote!(__simd::half_to_f32(#variant, #is_standard, #value, |__half| #original)),
    );
    true
}
