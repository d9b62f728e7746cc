//! What the crate declares that would make generated code fail to build, in rustc's words and not
//! in ours.

use quote::ToTokens;
use simd_source::{Crate, ItemId, Kind, Namespace, Target, words};

use super::Type;
use super::guess::{Callee, Guess, Owner};
use super::items::Opened;
use super::tree::Function;
use super::types::TypeId;

/// How a method takes `self`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Value,
    Shared,
    Mutable,
}

pub fn receiver(source: &Crate, method: ItemId) -> Option<Receiver> {
    let header = (source[method].kind == Kind::Function).then(|| source.header(method))?;
    let function: syn::ImplItemFn = syn::parse_str(&format!("{header} {{}}")).ok()?;
    receiver_in(&function.sig)
}

fn receiver_in(signature: &syn::Signature) -> Option<Receiver> {
    Some(match &*signature.receiver()?.ty {
        syn::Type::Reference(it) if it.mutability.is_some() => Receiver::Mutable,
        syn::Type::Reference(_) => Receiver::Shared,
        _ => Receiver::Value,
    })
}

impl Function<'_> {
    /// Whether the crate has a namesake with which the check of this guess would be ambiguous. The
    /// user's loop then runs.
    pub fn has_rival(&self, guess: &Guess) -> bool {
        match guess {
            Guess::Method(method, _) if method.owner == Owner::Borrowed => {
                self.has_trait_method(&method.name, |it| it == Receiver::Value)
            }
            Guess::Operator { callee: Callee::Method(call), .. } => {
                self.has_trait_method(&call.method.to_string(), |_| true)
            }
            Guess::Macro(name) if self.declared_macros.contains(&name) => true,
            Guess::Macro(name) if self.items.iter().any(|it| it.0 == *name) => true,
            Guess::Macro(name) => self.reader.is_some_and(|reader| {
                let Opened { source, location, .. } = reader.open();
                source.named(&name.to_string()).iter().any(|&id| {
                    source[id].kind == Kind::MacroDefinition
                        && source.is_visible(id, location.scope)
                })
            }),
            _ => false,
        }
    }

    /// Whether a trait in scope may have a method that comes before one of a `Vec`'s that grow it.
    pub fn hides_growth(&self, name: &str) -> bool {
        self.has_trait_method(name, |it| it == Receiver::Shared)
    }

    /// Whether a trait in scope may give such a method to a type of the standard library's.
    fn has_trait_method(&self, name: &str, test: impl Fn(Receiver) -> bool) -> bool {
        let is_it = |it: &&syn::Signature| it.ident == name && receiver_in(it).is_some_and(&test);
        if self.declared_methods.iter().any(is_it) {
            return true;
        }
        let Some(reader) = self.reader else { return false };
        let Opened { source, lookup, location } = reader.open();
        let is_declared = |name: &str| {
            source
                .named(name)
                .iter()
                .any(|&id| matches!(source[id].kind, Kind::Struct | Kind::Enum))
        };
        let is_for_others = |&id: &ItemId| {
            let mut ty = words(source.header(id)).skip_while(|&word| word != "for").skip(1);
            ty.next().is_some_and(|first| !is_declared(first))
        };
        let may_apply = |owner: ItemId| {
            let own = &source[owner].name;
            let may_be_local =
                self.imported.iter().any(|it| it.as_ref().is_none_or(|it| it == own));
            source[owner].kind == Kind::Trait
                && (may_be_local || lookup.is_in_scope(owner, location.scope))
                && (source.impls_with(own).iter().any(is_for_others) || source.macros_mention(own))
        };
        source.named(name).iter().any(|&id| {
            source[id].owner.is_some_and(may_apply) && receiver(source, id).is_some_and(&test)
        })
    }

    /// Whether this is a struct of the crate's that has no such field of its own.
    pub fn lacks_field(&self, ty: TypeId, member: &syn::Member) -> bool {
        let (Type::Unknown(hints), Some(reader)) = (&self.types[ty], self.reader) else {
            return false;
        };
        let path = hints.name.as_deref().and_then(|name| name.split('<').next());
        let Some(name) = path.and_then(|path| path.rsplit("::").next()) else { return false };
        let Opened { source, lookup, location } = reader.open();
        let segments = Vec::from_iter(path.unwrap_or(name).split("::").map(str::to_owned));
        let all =
            match lookup.resolve(location.scope, &segments, Namespace::Types).map(|it| it.target) {
                Some(Target::Item(id, _)) => vec![id],
                _ => source.named(name).to_vec(),
            };
        let member = member.to_token_stream().to_string();
        !all.is_empty()
            && all.iter().all(|&id| match reader.item(id) {
                Some(syn::Item::Struct(declared)) => {
                    declared.fields.members().all(|it| it.to_token_stream().to_string() != member)
                }
                _ => false,
            })
    }
}
