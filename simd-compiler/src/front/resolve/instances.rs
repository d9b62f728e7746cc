//! The crate's functions and `impl`s, each read anew for the types that it is used with.

use std::rc::Rc;

use simd_source::{ItemId, Kind as ItemKind, ScopeId};

use super::Resolver;
use super::written::first_type_argument;
use crate::front::items::{Home, Origin, Reader, Trait, is_library};
use crate::front::library::numeric;
use crate::front::tree::{CallableId, CallableKind};
use crate::front::{Hints, Length, Type, TypeId};

/// How far supertraits are followed.
pub const MAX_SUPERTRAITS: usize = 16;

/// An `impl` or a trait, with fresh types for its parameters.
#[derive(Clone)]
pub struct Owner {
    pub origin: Rc<Origin>,
    pub self_type: TypeId,
    pub implements: Option<Trait>,
    /// Whether it is for references to its type.
    pub is_for_references: bool,
    /// Or for a `Box` of it, or another such pointer.
    pub is_for_boxes: bool,
}

/// What a function takes and gives.
pub struct Signature {
    pub origin: Rc<Origin>,
    /// Its own generic parameters, without the lifetimes.
    pub generics: Vec<TypeId>,
    pub parameters: Vec<TypeId>,
    pub references: Vec<bool>,
    pub result: TypeId,
    pub has_receiver: bool,
}

pub(super) fn is_reference(mut ty: &syn::Type) -> bool {
    while let syn::Type::Paren(syn::TypeParen { elem, .. })
    | syn::Type::Group(syn::TypeGroup { elem, .. }) = ty
    {
        ty = elem;
    }
    matches!(ty, syn::Type::Reference(_))
}

fn parameter_name(parameter: &syn::GenericParam) -> Option<String> {
    match parameter {
        syn::GenericParam::Type(it) => Some(it.ident.to_string()),
        syn::GenericParam::Const(it) => Some(it.ident.to_string()),
        syn::GenericParam::Lifetime(_) => None,
    }
}

/// Each bound, with the name of the parameter that it is on.
pub fn bounds(generics: &syn::Generics) -> impl Iterator<Item = (String, &syn::Path)> {
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let clauses = clauses.filter_map(|predicate| match predicate {
        syn::WherePredicate::Type(it) => Some((super::spelling(&it.bounded_ty), &it.bounds)),
        _ => None,
    });
    let all = generics.type_params().map(|it| (it.ident.to_string(), &it.bounds)).chain(clauses);
    all.flat_map(|(name, bounds)| traits(bounds).map(move |path| (name.clone(), path)))
}

pub fn traits<'b>(
    bounds: impl IntoIterator<Item = &'b syn::TypeParamBound>,
) -> impl Iterator<Item = &'b syn::Path> {
    bounds.into_iter().filter_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    })
}

impl Origin {
    pub fn at(scope: ScopeId) -> Self {
        let (bindings, opaque, bounds) = Default::default();
        Self {
            scope,
            owner: None,
            bindings,
            opaque,
            bounds,
            has_unknown_bounds: false,
            has_numeric_bounds: false,
            generic_text: None,
        }
    }
}

impl<'a> Resolver<'a> {
    /// Reads something with another item's names.
    pub(super) fn at_home<R>(
        &mut self,
        origin: Rc<Origin>,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let home = std::mem::replace(&mut self.home, Home::Crate(origin));
        let names = (std::mem::take(&mut self.names), std::mem::take(&mut self.imports));
        let types = (std::mem::take(&mut self.unseen), std::mem::take(&mut self.candidates));
        let result = read(self);
        (self.home, (self.names, self.imports), (self.unseen, self.candidates)) =
            (home, names, types);
        result
    }

    pub(super) fn parsed(&mut self, id: ItemId) -> Option<&'a syn::Item> {
        let reader = self.function.reader?;
        *self.function.parsed.entry(id).or_insert_with(|| reader.item(id))
    }

    pub(super) fn generics_of(&mut self, id: ItemId) -> Option<&'a syn::Generics> {
        match self.parsed(id)? {
            syn::Item::Enum(syn::ItemEnum { generics, .. })
            | syn::Item::Impl(syn::ItemImpl { generics, .. })
            | syn::Item::Struct(syn::ItemStruct { generics, .. })
            | syn::Item::Trait(syn::ItemTrait { generics, .. })
            | syn::Item::Type(syn::ItemType { generics, .. }) => Some(generics),
            _ => None,
        }
    }

    /// That of the function itself, whose `Self` and bounds are in the `impl` around it.
    pub(super) fn own_origin(&mut self, reader: &'a Reader) -> Rc<Origin> {
        if let Some(origin) = &self.function.origin {
            return origin.clone();
        }
        let location = reader.open().location;
        let header = location.owner.map_or_else(|| reader.written_impl(), |id| self.parsed(id));
        let around = match header {
            Some(syn::Item::Impl(it)) => Some(&it.generics),
            Some(syn::Item::Trait(it)) => Some(&it.generics),
            _ => None,
        };
        let generics = Vec::from_iter(around.into_iter().chain(self.function.generics));
        let opaque = generics.iter().flat_map(|it| &it.params).filter_map(parameter_name).collect();
        let mut origin = Origin { owner: location.owner, opaque, ..Origin::at(location.scope) };
        self.function.origin = Some(Rc::new(origin.clone()));
        let locals = (std::mem::take(&mut self.names), std::mem::take(&mut self.imports));
        let mut paths = Vec::from_iter(generics.iter().flat_map(|it| bounds(it)).map(|it| it.1));
        if let Some(syn::Item::Impl(header)) = header {
            origin.bindings.push(("Self".to_owned(), self.written(&header.self_ty).0));
            paths.extend(header.trait_.iter().map(|it| &it.1));
        }
        self.note_bounds(&mut origin, paths, 0);
        (self.names, self.imports) = locals;
        self.function.origin.insert(Rc::new(origin)).clone()
    }

    /// Adds traits, which are named here, and those that they extend.
    fn note_bounds(&mut self, origin: &mut Origin, paths: Vec<&'a syn::Path>, depth: usize) {
        for path in paths {
            match self.find_trait(path) {
                Trait::Crate(id) => self.note_trait(origin, id, depth),
                Trait::Standard(name) => origin.has_numeric_bounds |= numeric::is_trait(&name),
                Trait::Foreign => origin.has_unknown_bounds = true,
            }
        }
    }

    fn note_trait(&mut self, origin: &mut Origin, id: ItemId, depth: usize) {
        let (Some(syn::Item::Trait(item)), Some(reader)) = (self.parsed(id), self.function.reader)
        else {
            origin.has_unknown_bounds = true;
            return;
        };
        if !origin.bounds.contains(&id) && depth < MAX_SUPERTRAITS {
            origin.bounds.push(id);
            let home = Rc::new(Origin::at(reader.source()[id].scope));
            self.at_home(home, |this| {
                this.note_bounds(origin, traits(&item.supertraits).collect(), depth + 1)
            });
        }
    }

    /// Adds generic parameters to an origin. Those that `given` lacks get fresh types.
    pub(super) fn bind(
        &mut self,
        origin: &mut Origin,
        generics: &'a syn::Generics,
        given: &[TypeId],
    ) -> Vec<TypeId> {
        let parameters = generics.params.iter().filter_map(|it| Some((parameter_name(it)?, it)));
        let mut own = Vec::new();
        for (index, (name, parameter)) in parameters.enumerate() {
            let ty = given.get(index).copied().unwrap_or_else(|| self.types.fresh());
            if let syn::GenericParam::Const(constant) = parameter {
                let element =
                    self.at_home(Rc::new(origin.clone()), |this| this.written(&constant.ty).0);
                self.types.require(ty, Type::Sequence(element, Length::Assumed));
            }
            origin.bindings.push((name, ty));
            own.push(ty);
        }
        own
    }

    /// As [`Resolver::bind`], with what the bounds say.
    fn bind_bounded(&mut self, origin: &mut Origin, generics: &'a syn::Generics) -> Vec<TypeId> {
        let own = self.bind(origin, generics, &[]);
        self.at_home(Rc::new(origin.clone()), |this| {
            this.note_bounds(origin, bounds(generics).map(|it| it.1).collect(), 0);
            for (name, bound) in bounds(generics) {
                let parameter = origin.bindings.iter().rfind(|it| it.0 == name);
                if let (Some(parameter), Some(function)) = (parameter, this.function_bound(bound)) {
                    this.types.require(parameter.1, function);
                }
            }
        });
        own
    }

    /// An `impl`, or a trait for some type.
    pub fn owner(&mut self, id: ItemId) -> Option<Owner> {
        let source = self.function.reader?.source();
        let mut origin = Origin { owner: Some(id), ..Origin::at(source[id].scope) };
        let generics = self.generics_of(id)?;
        let is_generic = !self.bind_bounded(&mut origin, generics).is_empty();
        let mut is_for_boxes = false;
        let (self_type, implements, is_for_references) = match self.parsed(id)? {
            syn::Item::Impl(header) => self.at_home(Rc::new(origin.clone()), |this| {
                let implements = header.trait_.as_ref().map(|it| this.find_trait(&it.1));
                let (before, is_reference) = (this.pointers, is_reference(&header.self_ty));
                let self_type = this.written(&header.self_ty).0;
                is_for_boxes = this.pointers > before + usize::from(is_reference);
                (self_type, implements, is_reference)
            }),
            _ => (self.types.fresh(), Some(Trait::Crate(id)), false),
        };
        if let Some(Trait::Crate(id)) = implements {
            self.note_trait(&mut origin, id, 0);
        }
        origin.bindings.push(("Self".to_owned(), self_type));
        let has_bounds = is_generic || source[id].kind == ItemKind::Trait;
        origin.generic_text = (has_bounds && !is_library(source, id)).then(String::new);
        Some(Owner {
            origin: Rc::new(origin),
            self_type,
            implements,
            is_for_references,
            is_for_boxes,
        })
    }

    /// That of a function, or of a constant as a function that gives its value.
    pub fn signature(&mut self, id: ItemId, owner: Option<&Owner>) -> Option<Signature> {
        let reader = self.function.reader?;
        let item = (*self
            .function
            .signatures
            .entry(id)
            .or_insert_with(|| Some(reader.function(id, false)?.0)))?;
        let mut origin =
            owner.map_or_else(|| Origin::at(reader.source()[id].scope), |it| (*it.origin).clone());
        let generics = self.bind_bounded(&mut origin, &item.sig.generics);
        let types = Vec::from_iter(item.sig.inputs.iter().map(|input| match input {
            syn::FnArg::Typed(typed) => &*typed.ty,
            syn::FnArg::Receiver(receiver) => &*receiver.ty,
        }));
        let mut is_generic = !generics.is_empty() || origin.generic_text.is_some();
        for mut ty in types.iter().copied() {
            while let syn::Type::Reference(reference) = ty {
                ty = &reference.elem;
            }
            if let syn::Type::ImplTrait(ty) = ty {
                is_generic = true;
                self.at_home(Rc::new(origin.clone()), |this| {
                    this.note_bounds(&mut origin, traits(&ty.bounds).collect(), 0)
                });
            }
        }
        origin.generic_text = is_generic.then(|| reader.source().text(id).to_owned());
        let origin = Rc::new(origin);
        let (parameters, result) = self.at_home(origin.clone(), |this| {
            let result = match &item.sig.output {
                syn::ReturnType::Type(_, ty) => {
                    let whole = this.written(ty).0;
                    this.iterator(ty, whole).unwrap_or(whole)
                }
                syn::ReturnType::Default => this.types.fresh(),
            };
            (types.iter().map(|ty| this.written(ty).0).collect(), result)
        });
        let is_for_references = owner.is_some_and(|it| it.is_for_references);
        let is_self =
            |ty: &syn::Type| matches!(ty, syn::Type::Path(it) if it.path.is_ident("Self"));
        let references =
            types.iter().map(|ty| is_reference(ty) || (is_for_references && is_self(ty))).collect();
        let has_receiver = item.sig.receiver().is_some();
        Some(Signature { origin, generics, parameters, references, result, has_receiver })
    }

    /// A result that is an iterator of which only the items are known. They give types to the loops within.
    fn iterator(&mut self, ty: &'a syn::Type, whole: TypeId) -> Option<TypeId> {
        let item = match ty {
            syn::Type::ImplTrait(opaque) => {
                let is_it = |it: &&syn::PathSegment| it.ident.to_string().ends_with("Iterator");
                let last =
                    traits(&opaque.bounds).filter_map(|it| it.segments.last()).find(is_it)?;
                self.written(first_type_argument(&last.arguments)?).0
            }
            syn::Type::Path(name) if !name.path.is_ident("Self") => {
                match self.types.record(whole).and_then(|it| it.definition.item) {
                    Some(id) if self.is_seen_to_implement(id, "Iterator") => {
                        // One that gives numbers may be read as a struct of them.
                        let item = self.associated_type(whole, "Item")?;
                        self.types.lane(item).is_none().then_some(item)?
                    }
                    Some(_) => return None,
                    None => {
                        let standard = self.standard_name(&name.path)?;
                        (standard.contains("Chunks") || standard == "Windows").then_some(())?;
                        let element = first_type_argument(&name.path.segments.last()?.arguments)?;
                        let element = self.written(element).0;
                        self.types.add(Type::Sequence(element, Length::Dynamic))
                    }
                }
            }
            _ => return None,
        };
        Some(self.types.add(Type::Iterator(item)))
    }

    /// Reads the body of a function or the value of a constant.
    pub fn instance(&mut self, id: ItemId, signature: &Signature) -> Option<CallableId> {
        let (item, macros) = self.function.reader?.function(id, true)?;
        if item.sig.asyncness.is_some() || !super::items::is_as_written(item) {
            return None;
        }
        let (callable, outer) =
            (self.reserve_callable(), std::mem::replace(&mut self.macros, macros));
        self.at_home(signature.origin.clone(), |this| {
            this.function(callable, item, CallableKind::Function)
        });
        self.macros = outer;
        let is_vectorised = self.function.reader?.source()[id].has_attribute("vectorize");
        let read = Rc::get_mut(&mut self.function.callables[callable.0])?;
        (read.references, read.is_vectorised) = (signature.references.clone(), is_vectorised);
        self.too_deep.take().is_none().then_some(callable)
    }

    /// `Self::Output` and its like, where one `impl` for the type has such a member.
    pub(super) fn associated_type(&mut self, of: TypeId, name: &str) -> Option<TypeId> {
        let (reader, origin) = self.origin()?;
        let source = reader.source();
        let is_self = origin.bindings.iter().any(|it| it.0 == "Self" && it.1 == of);
        let own = origin.owner.filter(|&it| is_self && source[it].kind == ItemKind::Impl);
        let (alias, home) = match own.and_then(|it| source.member(it, name)) {
            Some(alias) => (alias, origin),
            None => {
                let impls =
                    source.named(name).iter().filter_map(|&it| Some((it, source[it].owner?)));
                let impls =
                    impls.filter(|it| source[it.1].kind == ItemKind::Impl && name != "Output");
                let mut fitting =
                    Vec::from_iter(impls.filter_map(|(it, owner)| Some((it, self.owner(owner)?))));
                fitting.retain(|it| {
                    self.types.fits(&[(it.1.self_type, of)]).is_some_and(|it| it.is_empty())
                });
                let [(alias, owner)] = &fitting[..] else { return None };
                if matches!(self.types[of], Type::Unknown(_)) {
                    return None;
                }
                self.types.unify(owner.self_type, of);
                (*alias, owner.origin.clone())
            }
        };
        let syn::Item::Type(alias) = self.parsed(alias)? else { return None };
        self.nested(|this| Some(this.at_home(home, |this| this.written(&alias.ty).0)))
    }

    /// An associated type of one of the function's own generic types, under the name that it has there.
    pub(super) fn projection(&mut self, of: TypeId, name: &str) -> Option<TypeId> {
        let name = format!("{}::{name}", self.function.generic_name(&self.types, of)?);
        let unknown = |name| Type::Unknown(Hints { escapes: true, name, ..Hints::default() });
        let index = self.function.options.candidates.iter().position(|it| *it == name);
        Some(self.types.add(index.map_or_else(|| unknown(Some(name)), Type::Candidate)))
    }

    /// Reads a definition that may lead to itself, which rustc will report.
    pub(super) fn nested<R>(&mut self, read: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        self.definitions += 1;
        let result =
            (self.definitions <= crate::front::limits::MAX_RECORD_DEPTH).then(|| read(self));
        self.definitions -= 1;
        result.flatten()
    }
}
