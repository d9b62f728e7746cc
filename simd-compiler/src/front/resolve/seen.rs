//! What the names of types and values mean in the rest of the crate.

use std::rc::Rc;

use quote::{ToTokens, quote};
use simd_source::{Kind as ItemKind, Namespace, Resolution, Target};
use syn::ext::IdentExt;

use super::{Meaning, Resolver};
use crate::front::guess::Guess;
use crate::front::items::{Home, Mention, Origin, Reader, Shape, Trait, identifier, is_library};
use crate::front::library::{Item, Method};
use crate::front::refusal::{Reason, Refusal, refusal};
use crate::front::tree::{Kind, Order, TypeNames};
use crate::front::{Candidate, Scalar, Type, TypeId};

/// What a helper names, where the source does not show it.
const UNSEEN: &str = "a name that a macro or another crate may declare";

/// The constants that the standard library gives to numbers.
const STANDARD_CONSTANTS: [&str; 8] =
    ["BITS", "EPSILON", "INFINITY", "MAX", "MIN", "MIN_POSITIVE", "NAN", "NEG_INFINITY"];

pub fn segments(path: &syn::Path) -> Vec<String> {
    let root = path.leading_colon.iter().map(|_| String::new());
    root.chain(path.segments.iter().map(|it| it.ident.unraw().to_string())).collect()
}

/// Whether a path outside the crate starts at the prelude, or at a crate that the macro knows.
pub(super) fn is_standard(path: &[String]) -> bool {
    let roots = ["std", "core", "alloc", "half", "float8", "simd_core"];
    path.len() == 1 || roots.contains(&path[0].as_str()) || Scalar::named(&path[0]).is_some()
}

impl<'a> Resolver<'a> {
    pub(super) fn is_own(&self) -> bool {
        matches!(self.home, Home::Own)
    }

    pub(super) fn is_in_crate(&self) -> bool {
        matches!(self.home, Home::Crate(_))
    }

    /// The reader and the current code's origin, unless the crate is not to be read for it.
    pub fn origin(&mut self) -> Option<(&'a Reader, Rc<Origin>)> {
        let reader = self.function.reader?;
        match &self.home {
            Home::Crate(origin) => Some((reader, origin.clone())),
            Home::Lanewise(_) => None,
            Home::Own => Some((reader, self.own_origin(reader))),
        }
    }

    /// What a path names outside the function.
    pub(super) fn find(&mut self, path: &syn::Path, space: Namespace) -> Option<Resolution> {
        let first = &path.segments.first()?.ident;
        let is_imported = self.imports.iter().any(|it| it.name.as_ref() == Some(first));
        let is_item =
            |it: &super::Name| it.ident == *first && !matches!(it.meaning, Meaning::Variable(_));
        let local_items = self.names.iter().filter(|it| is_item(it)).count();
        if self.is_own() && !is_imported && local_items == 1 && self.outermost.contains(first) {
            let opened = self.function.reader?.open();
            return opened.lookup.resolve(opened.location.body?, &segments(path), space);
        }
        let (reader, origin) = self.origin().filter(|_| local_items <= usize::from(is_imported))?;
        let (lookup, written) = (&reader.open().lookup, segments(&self.unimported(path)?));
        if origin.opaque.contains(&written[0])
            || origin.bindings.iter().any(|it| it.0 == written[0])
        {
            return None;
        }
        let written = match written[0].as_str() {
            "$crate" if reader.open().location.writer.is_some() => {
                [&["crate".into()], &written[1..]].concat()
            }
            _ => written,
        };
        if is_imported {
            return lookup.resolve_import(origin.scope, &written, space);
        }
        let mut is_certain = true;
        for glob in self.imports.iter().rev().filter(|it| it.name.is_none()) {
            let whole = [segments(&self.unimported(&glob.path)?), written.clone()].concat();
            match lookup.resolve_import(origin.scope, &whole, space) {
                Some(Resolution { target: Target::Foreign(_), .. }) | None => is_certain = false,
                Some(Resolution { target: Target::Item(id, rest), .. })
                    if rest.len() == written.len()
                        && !reader.source().has_variant(id, &written[0]) => {}
                Some(found) => {
                    return Some(Resolution {
                        is_certain: is_certain && found.is_certain,
                        ..found
                    });
                }
            }
        }
        let found = lookup.resolve(origin.scope, &written, space)?;
        Some(Resolution { is_certain: is_certain && found.is_certain, ..found })
    }

    /// As [`Resolver::find`], with the stand-ins for other crates' types. In a helper nothing
    /// confirms a name, so it must be certain.
    pub(super) fn find_target(&mut self, path: &syn::Path, space: Namespace) -> Option<Resolution> {
        let (mut found, reader) = (self.find(path, space)?, self.function.reader?);
        if let Target::Foreign(whole) = &found.target {
            let stand_in =
                |length| Some((reader.library_item(&whole[..length])?, whole[length..].to_vec()));
            match (whole.len().saturating_sub(1).max(1)..=whole.len()).find_map(stand_in) {
                Some((id, rest)) => found.target = Target::Item(id, rest),
                None => return Some(found),
            }
        }
        (found.is_certain || self.is_own()).then_some(found)
    }

    fn bound_type(&mut self, name: &syn::Ident) -> Option<TypeId> {
        if self.is_own() && name != "Self" {
            return None;
        }
        let origin = self.origin()?.1;
        origin.bindings.iter().rev().find(|it| name == &it.0).map(|it| it.1)
    }

    /// The array whose length is a helper's constant parameter.
    pub(super) fn constant_parameter(&mut self, path: &syn::Path) -> Option<TypeId> {
        self.bound_type(path.get_ident().filter(|it| *it != "Self")?)
    }

    /// A type that the crate declares, a generic parameter of a helper, or `Self`.
    pub(super) fn seen_type(
        &mut self,
        path: &'a syn::Path,
        names: &mut TypeNames<'a>,
    ) -> Option<TypeId> {
        if let Some(bound) = self.bound_type(&path.segments.first()?.ident) {
            return match path.segments.get(1) {
                None => Some(bound),
                Some(member) => {
                    let name = member.ident.to_string();
                    self.associated_type(bound, &name).or_else(|| self.projection(bound, &name))
                }
            };
        }
        let Target::Item(id, rest) = self.find_target(path, Namespace::Types)?.target else {
            return None;
        };
        let arguments =
            self.generic_arguments(&path.segments.last()?.arguments).filter(|_| rest.is_empty())?;
        let ty = self.declared_type(id, arguments)?;
        if let (Type::Scalar(scalar), true) = (&self.types[ty], self.is_own()) {
            names.push((path, *scalar));
        }
        Some(ty)
    }

    /// Refuses a name in `types(…)` that the crate declares to be none of its candidates.
    pub(super) fn check_candidates(&mut self, listed: &'a [Candidate]) -> Option<Refusal> {
        listed.iter().filter(|it| !it.is_parameter).find_map(|Candidate { name, types, .. }| {
            let is_local = self.function.items.iter().any(|it| name.is_ident(&it.0));
            let ty = (!is_local).then(|| self.seen_type(name, &mut Vec::new()))??;
            let actual = self.types.lane(ty).filter(|it| !types.contains(it))?;
            Some(refusal(name, Reason::UnlistedAlias(super::spelling(name), actual)))
        })
    }

    /// The name by which the standard library knows a type that a helper names.
    pub(super) fn standard_name(&mut self, path: &syn::Path) -> Option<String> {
        match self.find(path, Namespace::Types)?.target {
            Target::Foreign(mut whole) if is_standard(&whole) => whole.pop(),
            _ => None,
        }
    }

    /// How the loop can name a type of another crate's.
    pub(super) fn foreign_path(&mut self, path: &syn::Path) -> Option<syn::Path> {
        let Target::Foreign(whole) = self.find(path, Namespace::Types)?.target else { return None };
        if self.is_own() {
            return Some(path.clone());
        }
        let arguments = &path.segments.last()?.arguments;
        let is_lane = |name: &syn::Ident| {
            Scalar::named(&name.to_string()).is_some_and(|it| it.small().is_none())
        };
        let names = whole.iter().map(|it| identifier(it));
        (whole.len() > 1 && super::identifiers(arguments.to_token_stream()).iter().all(is_lane))
            .then(|| syn::parse_quote!(#(::#names)* #arguments))
    }

    pub fn find_trait(&mut self, path: &syn::Path) -> Trait {
        match self.find(path, Namespace::Types).map(|it| it.target) {
            Some(Target::Item(id, rest)) if rest.is_empty() => Trait::Crate(id),
            Some(Target::Foreign(whole)) if is_standard(&whole) || whole[0].starts_with("num") => {
                Trait::Standard(whole[whole.len() - 1].clone())
            }
            _ => Trait::Foreign,
        }
    }

    /// The type that the first `length` segments of a path in an expression or a pattern name. rustc
    /// confirms it for the node at `position`.
    pub(super) fn owner_type(
        &mut self,
        path: &'a syn::Path,
        length: usize,
        position: Order,
    ) -> Option<TypeId> {
        let reader = self.function.reader?;
        let mut written = syn::Path {
            segments: path.segments.iter().take(length).cloned().collect(),
            ..path.clone()
        };
        let syn::Type::Path(kept) = reader.keep_type(&written)? else { return None };
        self.is_in_expression = true;
        let ty = self.named_type(&kept.path, &mut Vec::new());
        self.is_in_expression = false;
        let is_seen =
            matches!(self.types[ty], Type::Record(_) | Type::Scalar(_) | Type::Candidate(_));
        if !self.is_own()
            || written.is_ident("Self")
            || matches!(self.types[ty], Type::Candidate(_))
        {
            return (is_seen || self.bound_type(&path.segments[0].ident).is_some()).then_some(ty);
        }
        if let Some(Target::Item(id, _)) =
            self.find_target(&written, Namespace::Types).map(|it| it.target)
            && written.segments.last()?.arguments.is_none()
            && let blanks @ [_, ..] = &self
                .generics_of(id)?
                .params
                .iter()
                .filter(|it| !matches!(it, syn::GenericParam::Lifetime(_)))
                .map(|_| quote!(_))
                .collect::<Vec<_>>()[..]
        {
            written = syn::parse_quote!(#written<#(#blanks),*>);
        }
        self.function.witnesses.insert(position, Guess::Type(reader.keep_type(written)?, ty));
        is_seen.then_some(ty)
    }

    /// The struct that a literal or a pattern names.
    pub(super) fn struct_type(&mut self, path: &'a syn::Path, position: Order) -> Option<TypeId> {
        if let Some(ty) = self.owner_type(path, path.segments.len(), position) {
            return self
                .types
                .record(ty)
                .filter(|it| matches!(it.definition.shape, Shape::Struct(_)))
                .map(|_| ty);
        }
        // Another crate's struct, unless it looks like an enum's variant. Its use shows which.
        let is_variant = path
            .segments
            .iter()
            .rev()
            .skip(1)
            .any(|it| it.ident.to_string().starts_with(char::is_uppercase));
        self.function.witnesses.remove(&position);
        self.foreign_path(path).filter(|_| !is_variant && self.is_own()).map(|_| self.types.fresh())
    }

    /// What a path that is no local name is, if the crate's source has a say in it.
    pub(super) fn seen_path(&mut self, path: &'a syn::ExprPath) -> Option<Kind<'a>> {
        let position = Order(self.position.0 - 1);
        let is_library_path = match Item::at(path) {
            None => false,
            // One of the crate's traits may give a number this function.
            Some(Item::Method(scalar, name)) if Method::of(scalar, &name).is_none() => {
                !self.function.reader.is_some_and(|it| it.source().has_trait_member(&name))
            }
            Some(_) => path.qself.is_some() || path.path.segments.len() > 1,
        };
        if self.function.reader.is_none()
            || matches!(self.home, Home::Lanewise(_))
            || (self.is_own() && is_library_path)
        {
            return None;
        }
        if let Some(kind) = self
            .numeric_path(path)
            .or_else(|| self.is_in_crate().then(|| self.standard_path(path))?)
        {
            return Some(kind);
        }
        let Some(mention) = self.mention(path, position) else {
            return self.is_in_crate().then(|| Kind::Unsupported(UNSEEN, Vec::new()));
        };
        let is_function = matches!(mention, Mention::Item(id, _) if self.function.reader?.source()[id].kind == ItemKind::Function);
        self.function.mentions.insert(position, mention);
        Some(if self.is_own() && !is_function { Kind::Path(path) } else { Kind::Item })
    }

    fn mention(&mut self, path: &'a syn::ExprPath, position: Order) -> Option<Mention> {
        let (reader, count, last) =
            (self.function.reader?, path.path.segments.len(), path.path.segments.last()?);
        let (name, arguments) =
            (last.ident.unraw().to_string(), self.generic_arguments(&last.arguments)?);
        let prefix = syn::Path {
            segments: path.path.segments.iter().take(count - 1).cloned().collect(),
            ..path.path.clone()
        };
        if let Some(qself) = &path.qself {
            let of = (qself.position > 0).then(|| self.find_trait(&prefix));
            return Some(Mention::Associated {
                owner: self.written(&qself.ty).0,
                of,
                name,
                arguments,
            });
        }
        if let Some(length) = self.constant_parameter(&path.path) {
            return Some(Mention::Length(length));
        }
        if path.path.is_ident("Self") {
            return Some(Mention::Constructor(self.owner_type(&path.path, 1, position)?));
        }
        match self.find_target(&path.path, Namespace::Values) {
            Some(Resolution { target: Target::Item(id, rest), is_certain }) if rest.is_empty() => {
                let source = reader.source();
                if source[id].kind == ItemKind::Struct
                    || (is_library(source, id) && source[id].kind != ItemKind::Function)
                {
                    return Some(Mention::Constructor(
                        self.owner_type(&path.path, count, position)?,
                    ));
                }
                if self.is_own() && source[id].kind == ItemKind::Function {
                    // No turbofish can say what an `impl Trait` parameter is.
                    let can_be_named =
                        !simd_source::words(source.header(id)).any(|it| it == "impl");
                    match reader
                        .path_to(id, Namespace::Values)
                        .filter(|_| can_be_named)
                        .and_then(|it| reader.keep_path(it))
                    {
                        Some(meant) => {
                            _ = self
                                .function
                                .witnesses
                                .insert(position, Guess::Item(path, meant, Vec::new()))
                        }
                        None if is_certain => {}
                        None => return None,
                    }
                }
                Some(Mention::Item(id, arguments))
            }
            // A variant that is imported by itself.
            Some(Resolution { target: Target::Item(id, mut rest), is_certain: true })
                if count == 1 =>
            {
                Some(Mention::Associated {
                    owner: self.declared_type(id, Vec::new())?,
                    of: None,
                    name: rest.pop()?,
                    arguments,
                })
            }
            _ if count == 1 => None,
            _ => {
                if let Some(owner) = self.owner_type(&path.path, count - 1, position) {
                    return Some(Mention::Associated { owner, of: None, name, arguments });
                }
                self.function.witnesses.remove(&position);
                let of = match self.find_trait(&prefix) {
                    Trait::Crate(id) if reader.source()[id].kind == ItemKind::Trait => {
                        Trait::Crate(id)
                    }
                    Trait::Standard(name) if name == "Default" || name == "From" => {
                        Trait::Standard(name)
                    }
                    _ => return None,
                };
                Some(Mention::Associated {
                    owner: self.types.fresh(),
                    of: Some(of),
                    name,
                    arguments,
                })
            }
        }
    }

    /// A helper's name for something of the standard library's, spelt so that it means the same at
    /// the loop.
    fn standard_path(&mut self, path: &'a syn::ExprPath) -> Option<Kind<'a>> {
        let (reader, count, last) =
            (self.function.reader?, path.path.segments.len(), path.path.segments.last()?);
        let name = last.ident.to_string();
        let owner = match &path.qself {
            Some(qself) => (qself.position == 0).then(|| self.written(&qself.ty).0),
            None if count > 1 => self.owner_type(&path.path, count - 1, self.position),
            None => None,
        };
        let tokens = if let Some(&Type::Scalar(scalar)) = owner.map(|it| &self.types[it]) {
            let first = &path.path.segments[0].ident;
            let is_parameter =
                self.bound_type(first).is_some() && self.origin()?.1.generic_text.is_some();
            let is_declared = reader.source().has_trait_member(&name);
            let is_inherent =
                STANDARD_CONSTANTS.contains(&name.as_str()) || Method::of(scalar, &name).is_some();
            let is_unknown = is_parameter && self.origin()?.1.has_unknown_bounds;
            if name == "default" || is_unknown || (is_declared && (is_parameter || !is_inherent)) {
                return None;
            }
            let (owner, name) = (identifier(scalar.name()), &last.ident);
            if scalar.small().is_some() {
                quote!(__simd::#owner::#name)
            } else {
                quote!(::core::primitive::#owner::#name)
            }
        } else {
            let Target::Foreign(whole) = self.find_target(&path.path, Namespace::Values)?.target
            else {
                return None;
            };
            let is_ours = !(whole[0] == "Default" || whole[0] == "From") && path.qself.is_none();
            let is_bare =
                matches!(whole[0].as_str(), "Some" | "None" | "Ok" | "Err" | "Ord" | "size_of");
            let is_function = whole.len() > 1 && (is_standard(&whole) || whole[0] == "num_traits");
            let (root, names) =
                ((!is_bare).then(|| quote!(::)), whole.iter().map(|it| identifier(it)));
            let arguments = &last.arguments;
            (is_ours && (is_bare || is_function)).then(|| quote!(#root #(#names)::* #arguments))?
        };
        Some(Kind::Path(reader.keep_path(tokens)?))
    }

    /// Whether a lone name in a helper's pattern may be a constant or a variant. `None` if the source
    /// does not show it.
    pub(super) fn is_seen_constant(&mut self, name: &syn::Ident) -> Option<bool> {
        let source = self.function.reader?.source();
        Some(match self.find(&name.clone().into(), Namespace::Values)?.target {
            Target::Item(id, _) => source[id].kind != ItemKind::Function,
            Target::Foreign(path) => {
                path.len() > 1 && name.to_string().starts_with(char::is_uppercase)
            }
            Target::Module(_) => false,
        })
    }

    /// Whether a helper's call of a macro may be of one that the crate defines or imports.
    pub(super) fn is_own_macro(&mut self, call: &syn::Macro) -> bool {
        let Some((reader, _)) = self.is_in_crate().then(|| self.origin()).flatten() else {
            return false;
        };
        let (source, name) = (reader.source(), call.path.to_token_stream().to_string());
        source.named(&name).iter().any(|&id| source[id].kind == ItemKind::MacroDefinition)
            || !matches!(self.find(&call.path, Namespace::Values), Some(Resolution { target: Target::Foreign(path), .. }) if is_standard(&path))
    }
}
