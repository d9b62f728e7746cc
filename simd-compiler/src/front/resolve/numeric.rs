//! The calls of `num-traits` that only the types in scope show to be that crate's.

use quote::{format_ident, quote};
use simd_source::{ItemId, Namespace, Target, words};

use super::Resolver;
use crate::front::items::Reader;
use crate::front::library::numeric::{self, Cast};
use crate::front::named::last_name;
use crate::front::tree::{Expr, Kind, Syntax};
use crate::front::{Scalar, Type, TypeId};

const TWO_TRAITS: &str = "a name that both `num-traits` and a generic `impl` may give";

impl<'a> Resolver<'a> {
    /// The number that `T` stands for in a helper's `T::name`, if only `num-traits` or the standard
    /// library can give it that name.
    fn numeric_parameter(&mut self, path: &syn::ExprPath) -> Option<TypeId> {
        let (reader, origin) =
            self.origin().filter(|_| self.is_in_crate() && path.qself.is_none())?;
        let [owner, _] = Vec::from_iter(&path.path.segments)[..] else { return None };
        let ty = origin.bindings.iter().rfind(|it| owner.ident == it.0 && it.0 != "Self")?.1;
        let (source, name) = (reader.source(), last_name(path));
        let is_own = origin.bounds.iter().any(|&of| source.member(of, &name).is_some())
            || source.macros_mention(&name);
        let is_number = matches!(self.types[ty], Type::Scalar(_) | Type::Candidate(_));
        (is_number && !is_own && origin.has_numeric_bounds && !origin.has_unknown_bounds)
            .then_some(ty)
    }

    /// Whether a helper has one of these traits of `num-traits` in scope, or a bound from that crate.
    pub fn sees_numeric(&mut self, traits: &[&str]) -> bool {
        let Some((reader, origin)) = self.origin() else { return false };
        let is_imported = |name: &&str| {
            let path = [name.to_string()];
            let found = reader.open().lookup.resolve(origin.scope, &path, Namespace::Types);
            matches!(found.map(|it| it.target), Some(Target::Foreign(whole)) if whole.len() > 1 && whole[0].starts_with("num"))
        };
        origin.has_numeric_bounds || traits.iter().any(is_imported)
    }

    /// A helper's `T::zero` and its kin.
    pub(super) fn numeric_path(&mut self, path: &syn::ExprPath) -> Option<Kind<'a>> {
        let name = &path.path.segments.last()?.ident;
        let of = format_ident!("{}", numeric::traits_with(&name.to_string()).first()?);
        let ty = self.numeric_parameter(path)?;
        if self.function.reader?.source().has_generic_impl_with(&name.to_string()) {
            return Some(Kind::Unsupported(TWO_TRAITS, Vec::new()));
        }
        let path = self.function.reader?.keep_path(quote!(#of::#name))?;
        self.function.numeric_owners.insert(path, ty);
        Some(Kind::Path(path))
    }

    /// The receiver of a method such as `unwrap`, and how it converts a number if it does.
    pub(super) fn unwrapped(&mut self, call: &'a syn::ExprMethodCall) -> (Expr<'a>, Option<Cast>) {
        let is_inert = |it| matches!(it, &syn::Expr::Lit(_) | syn::Expr::Path(_));
        let declares_it = |it: &Reader| it.source().has_trait_member(&call.method.to_string());
        let is_unwrapped = numeric::IS_ON
            && ["unwrap", "expect", "unwrap_or"].iter().any(|it| call.method == it)
            && call.args.iter().all(is_inert)
            && !(self.is_in_crate() && self.function.reader.is_some_and(declares_it));
        match &*call.receiver {
            syn::Expr::Call(inner) if is_unwrapped && inner.args.len() == 1 => {
                if let syn::Expr::Path(path) = &*inner.func
                    && let Some((owner, cast)) = self.cast_by(path)
                {
                    let convert = |this: &mut Self| Kind::Convert(this.child(&inner.args[0]), path);
                    let receiver = self.node(Syntax::Expr(&call.receiver), convert);
                    self.types.unify(receiver.ty, owner);
                    return (receiver, Some(cast));
                }
            }
            syn::Expr::MethodCall(inner) if is_unwrapped && inner.args.is_empty() => {
                let name = inner.method.to_string();
                let to = name
                    .strip_prefix("to_")
                    .and_then(Scalar::named)
                    .filter(|it| it.is_float() || it.is_integer());
                let origin = to.and_then(|_| self.origin());
                let is_theirs = origin.is_some_and(|(reader, origin)| {
                    let source = reader.source();
                    // A method of one of the crate's types that has nothing to unwrap is no rival.
                    let is_apart = |&id: &ItemId| {
                        !words(source.header(id)).any(|it| it == "Option" || it == "Result")
                    };
                    !source.has_trait_member(&name)
                        && source.named(&name).iter().all(is_apart)
                        && (self.is_own()
                            || !origin.has_unknown_bounds && self.sees_numeric(&["ToPrimitive"]))
                });
                return (self.expr(&call.receiver), to.filter(|_| is_theirs).map(Cast::To));
            }
            _ => {}
        }
        (self.expr(&call.receiver), None)
    }

    /// What a function such as `T::from_f32` gives, and how.
    fn cast_by(&mut self, path: &syn::ExprPath) -> Option<(TypeId, Cast)> {
        let (owner, name) = (crate::front::named::owner_name(path)?, last_name(path));
        let cast = match name.strip_prefix("from")? {
            "" => Cast::FromAny,
            rest => Cast::From(
                Scalar::named(rest.strip_prefix('_')?).filter(|it| it.small().is_none())?,
            ),
        };
        let ty = match self.candidates.iter().position(|it| *it == owner) {
            Some(index) => self.types.add(Type::Candidate(index)),
            None if self.is_own() && owner.ends_with("NumCast") => self.types.fresh(),
            None => self.numeric_parameter(path)?,
        };
        let is_own = |(reader, _): (&Reader, _)| reader.source().has_trait_member(&name);
        let is_theirs = cast == Cast::FromAny || !self.origin().is_some_and(is_own);
        (is_theirs && !self.function.options.casts.contains(&name)).then_some((ty, cast))
    }
}
