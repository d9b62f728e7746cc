//! The values of the crate's integer constants and tables.

use std::rc::Rc;

use simd_source::{ItemId, Kind as ItemKind, Namespace, Target, words};
use syn::{BinOp, Expr, UnOp};

use super::{Meaning, Resolver};
use crate::front::items::Origin;
use crate::front::library::Item;
use crate::front::limits::MAX_KNOWN_ELEMENTS;
use crate::front::{Length, Scalar, Type, TypeId};

fn wrapped(value: i128, ty: Scalar) -> i128 {
    let (least, span) = (ty.lane().min_value(), 1 << ty.lane().bits());
    (value - least).rem_euclid(span) + least
}

impl<'a> Resolver<'a> {
    /// An integer expression of this type. Overflow is an error there, so only shifts and `!` need it.
    pub(super) fn evaluate(&mut self, expr: &Expr, ty: Option<Scalar>) -> Option<i128> {
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.evaluate(expr, ty)
            }
            Expr::Block(block) => match &block.block.stmts[..] {
                [syn::Stmt::Expr(only, None)] => self.evaluate(only, ty),
                _ => None,
            },
            Expr::Lit(literal) => match &literal.lit {
                syn::Lit::Int(int) if !int.suffix().starts_with('f') => int
                    .base10_parse::<u64>()
                    .ok()
                    .map(|it| ty.map_or(it.into(), |ty| wrapped(it.into(), ty))),
                syn::Lit::Byte(byte) => Some(byte.value().into()),
                _ => None,
            },
            Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => Some(wrapped(-self.evaluate(&unary.expr, ty)?, ty?)),
                UnOp::Not(_) => Some(wrapped(!self.evaluate(&unary.expr, ty)?, ty?)),
                _ => None,
            },
            Expr::Cast(cast) => {
                let to = self.function.reader?.keep_type(&cast.ty).map(|ty| self.written(ty).0)?;
                Some(wrapped(self.evaluate(&cast.expr, None)?, self.integer(to)?))
            }
            Expr::Binary(binary) => self.binary_value(binary, ty),
            Expr::Path(path) if path.qself.is_none() => match Item::at(path) {
                Some(Item::Constant(_, value)) if self.standard_name(&path.path).is_some() => value,
                _ => self.value_of(&path.path),
            },
            _ => None,
        }
    }

    /// The literal of a `const` in the function itself.
    fn local_value(&self, path: &syn::Path) -> Option<i128> {
        let name = path.get_ident().filter(|_| self.is_own())?;
        let &Meaning::Constant(index) = self.lookup(name, false)? else { return None };
        self.function.constants[index].integer_literal().map(i128::from)
    }

    fn binary_value(&mut self, binary: &syn::ExprBinary, ty: Option<Scalar>) -> Option<i128> {
        let is_shift = matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_));
        let (a, b) = (
            self.evaluate(&binary.left, ty)?,
            self.evaluate(&binary.right, ty.filter(|_| !is_shift))?,
        );
        let amount = u32::try_from(b).ok().filter(|&bits| bits < 64);
        let value = match binary.op {
            BinOp::Add(_) => a + b,
            BinOp::Sub(_) => a - b,
            BinOp::Mul(_) => a.checked_mul(b)?,
            BinOp::Div(_) => a.checked_div(b)?,
            BinOp::Rem(_) => a.checked_rem(b)?,
            BinOp::BitAnd(_) => a & b,
            BinOp::BitOr(_) => a | b,
            BinOp::BitXor(_) => a ^ b,
            BinOp::Shl(_) => wrapped(a << amount?, ty?),
            BinOp::Shr(_) => a >> amount?,
            _ => return None,
        };
        (value.unsigned_abs() <= u64::MAX.into()).then_some(value)
    }

    fn integer(&self, ty: TypeId) -> Option<Scalar> {
        self.types.lane(ty).filter(|it| it.is_integer())
    }

    /// That of a constant, an inherent constant or a helper's constant parameter.
    pub(super) fn value_of(&mut self, path: &syn::Path) -> Option<i128> {
        if let Some(array) = self.constant_parameter(path) {
            let Type::Sequence(_, Length::Fixed(length)) = self.types[array] else { return None };
            return Some(length.into());
        }
        if let Some(value) = self.local_value(path) {
            return Some(value);
        }
        let (reader, origin) = self.origin()?;
        let (source, name) = (reader.source(), path.segments.last()?.ident.to_string());
        let id = if path.segments.len() == 2 && path.segments[0].ident == "Self" {
            // A type's own constant comes before a trait's.
            let is_inherent = |it: ItemId| {
                source[it].kind == ItemKind::Impl && !words(source.header(it)).any(|it| it == "for")
            };
            let has_rival =
                source.named(&name).iter().filter_map(|&it| source[it].owner).any(is_inherent);
            let is_first =
                |&it: &ItemId| is_inherent(it) || (source[it].kind == ItemKind::Impl && !has_rival);
            source.member(origin.owner.filter(is_first)?, &name)?
        } else {
            match self.find_target(path, Namespace::Values)?.target {
                Target::Item(id, rest) if rest.is_empty() => id,
                Target::Item(id, _) => {
                    let is_inherent = |it: &&ItemId| {
                        source.header(**it).split_whitespace().eq(["impl", &source[id].name])
                            && source[**it].scope == source[id].scope
                    };
                    source
                        .impls_with(&source[id].name)
                        .iter()
                        .filter(is_inherent)
                        .find_map(|&it| source.member(it, &name))?
                }
                _ => return None,
            }
        };
        reader.open().lookup.rely_on(&name);
        let owner = source[id].owner.and_then(|it| self.owner(it));
        let signature = self.nested(|this| this.signature(id, owner.as_ref()))?;
        self.integer(signature.result).filter(|_| source[id].kind == ItemKind::Constant)?;
        Some(self.values(id, signature.origin, signature.result)?[0])
    }

    /// All the integers of a constant or an immutable static of this type.
    pub fn values(&mut self, id: ItemId, origin: Rc<Origin>, ty: TypeId) -> Option<Rc<[i128]>> {
        let (reader, mut element) = (self.function.reader?, ty);
        while let Type::Sequence(inner, _) = self.types[element] {
            element = inner;
        }
        let (scalar, is_generic) = (self.integer(element)?, origin.generic_text.is_some());
        if let Some(known) = self.function.values.get(&id).filter(|_| !is_generic) {
            return known.clone();
        }
        let is_mutable = reader.source().header(id).split_whitespace().nth(1) == Some("mut");
        let value = reader.value(id).filter(|_| !is_mutable && reader.source()[id].is_as_written());
        let values = self
            .nested(|this| this.at_home(origin, |this| this.elements(value?, scalar)))
            .map(Rc::from);
        self.function.values.insert(id, values.clone());
        values
    }

    fn elements(&mut self, expr: &Expr, ty: Scalar) -> Option<Vec<i128>> {
        let all = match expr {
            Expr::Reference(reference) => self.elements(&reference.expr, ty)?,
            Expr::Array(array) => array
                .elems
                .iter()
                .map(|it| self.elements(it, ty))
                .collect::<Option<Vec<_>>>()?
                .concat(),
            _ => vec![self.evaluate(expr, Some(ty))?],
        };
        (1..=MAX_KNOWN_ELEMENTS).contains(&all.len()).then_some(all)
    }
}
