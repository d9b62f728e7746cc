//! How a variable holds its value, as far as its declaration shows. Our types leave that out.

use syn::{Expr, Type};

use super::Scalar;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Holder {
    #[default]
    Unknown,
    /// It is a number, or an array.
    Inline,
    /// It owns memory, so it cannot be copied.
    Owner,
    /// It is a lock's or a cell's guard, whose fields are reached through `Deref`.
    Guard,
}

impl Holder {
    pub fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Group(group) => Self::of_type(&group.elem),
            Type::Array(_) => Self::Inline,
            Type::Reference(reference) if Self::of_type(&reference.elem) == Self::Guard => {
                Self::Guard
            }
            Type::Path(path) => match path.path.segments.last().map(|it| it.ident.to_string()) {
                Some(name) if Scalar::named(&name).is_some() => Self::Inline,
                Some(name) if name == "Vec" || name == "String" => Self::Owner,
                Some(name) if GUARDS.contains(&name.as_str()) => Self::Guard,
                _ => Self::Unknown,
            },
            _ => Self::Unknown,
        }
    }

    pub fn of_value(value: &Expr) -> Self {
        match value {
            Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
                Self::of_value(expr)
            }
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(_) | syn::Lit::Float(_), .. })
            | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), .. })
            | Expr::Array(_)
            | Expr::Binary(_)
            | Expr::Repeat(_) => Self::Inline,
            Expr::Cast(cast) => Self::of_type(&cast.ty),
            Expr::Macro(call) if call.mac.path.is_ident("vec") => Self::Owner,
            Expr::Call(call) => match &*call.func {
                Expr::Path(path) if path.path.segments[0].ident == "Vec" => {
                    let last = path.path.segments.last().map(|it| it.ident.to_string());
                    match last.as_deref() {
                        Some("new" | "with_capacity" | "from" | "from_iter") => Self::Owner,
                        _ => Self::Unknown,
                    }
                }
                _ => Self::Unknown,
            },
            Expr::Try(attempt) => Self::of_locked(&attempt.expr),
            Expr::MethodCall(call) => match call.method.to_string().as_str() {
                "to_vec" | "collect" => Self::Owner,
                "borrow_mut" => Self::Guard,
                "unwrap" | "expect" => Self::of_locked(&call.receiver),
                _ => Self::of_locked(value),
            },
            _ => Self::Unknown,
        }
    }

    fn of_locked(value: &Expr) -> Self {
        let locks = |call: &syn::ExprMethodCall| {
            call.args.is_empty() && LOCKS.iter().any(|name| call.method == name)
        };
        if matches!(value, Expr::MethodCall(call) if locks(call)) {
            Self::Guard
        } else {
            Self::Unknown
        }
    }
}

const GUARDS: [&str; 3] = ["MutexGuard", "RefMut", "RwLockWriteGuard"];
const LOCKS: [&str; 5] = ["lock", "try_borrow_mut", "try_lock", "try_write", "write"];
