//! The crate's structs, enums and aliases as types.

use std::rc::Rc;

use quote::ToTokens;
use simd_source::{ItemId, Kind as ItemKind, Namespace};

use super::Resolver;
use crate::front::attributes::has_attribute;
use crate::front::items::{
    Definition, Field, Member, Origin, Reader, Record, Shape, identifier, is_library,
};
use crate::front::{Length, Scalar, Type, TypeId};
use crate::ir::Ty;

const DERIVES: [&str; 6] = ["Clone", "Copy", "Default", "Ord", "PartialEq", "PartialOrd"];

impl<'a> Resolver<'a> {
    /// The arguments in angle brackets, without lifetimes. `None` if one holds a reference, which
    /// our types leave out.
    pub(super) fn generic_arguments(
        &mut self,
        list: &'a syn::PathArguments,
    ) -> Option<Vec<TypeId>> {
        let syn::PathArguments::AngleBracketed(list) = list else { return Some(Vec::new()) };
        self.angle_bracketed(list)
    }

    pub(super) fn angle_bracketed(
        &mut self,
        list: &'a syn::AngleBracketedGenericArguments,
    ) -> Option<Vec<TypeId>> {
        let (pointers, mut all) = (self.pointers, Vec::new());
        for argument in &list.args {
            let length = match argument {
                syn::GenericArgument::Const(length) => Some(self.length(length)),
                syn::GenericArgument::Type(syn::Type::Path(name))
                    if name
                        .path
                        .get_ident()
                        .is_none_or(|it| Scalar::named(&it.to_string()).is_none())
                        && self.constant_parameter(&name.path).is_none() =>
                {
                    self.named_length(&name.path)
                }
                _ => None,
            };
            match (length, argument) {
                (Some(length), _) => {
                    let element = self.types.fresh();
                    all.push(self.types.add(Type::Sequence(element, length)));
                }
                (_, syn::GenericArgument::Type(ty)) => all.push(self.written(ty).0),
                _ => {}
            }
        }
        (pointers == self.pointers).then_some(all)
    }

    /// A generic argument that parses as a type, but names a constant.
    pub(super) fn named_length(&mut self, name: &syn::Path) -> Option<Length> {
        let (reader, origin) = self.origin()?;
        let is_own =
            |generics: &syn::Generics| generics.const_params().any(|it| name.is_ident(&it.ident));
        let around = origin.owner.filter(|_| self.is_own()).and_then(|id| self.generics_of(id));
        if self.is_own() && around.into_iter().chain(self.function.generics).any(is_own) {
            return Some(Length::Named(name.to_token_stream()));
        }
        self.value_of(name).and_then(|it| u64::try_from(it).ok()).map(Length::Fixed).or_else(|| {
            let simd_source::Target::Item(id, _) = self.find(name, Namespace::Values)?.target
            else {
                return None;
            };
            let path = reader
                .path_to(id, Namespace::Values)
                .filter(|_| reader.source()[id].kind == ItemKind::Constant)?;
            Some(Length::Named(quote::quote!({ #path })))
        })
    }

    /// The type that an item declares. Arguments that are left out are inferred, or have defaults.
    pub(super) fn declared_type(
        &mut self,
        id: ItemId,
        mut arguments: Vec<TypeId>,
    ) -> Option<TypeId> {
        let (source, generics) = (self.function.reader?.source(), self.generics_of(id)?);
        let mut origin = Origin::at(source[id].scope);
        let defaults = generics.params.iter().filter_map(|parameter| match parameter {
            syn::GenericParam::Lifetime(_) => None,
            syn::GenericParam::Type(it) => Some(it.default.as_ref()),
            syn::GenericParam::Const(_) => Some(None),
        });
        let is_inferred = std::mem::take(&mut self.is_in_expression) && arguments.is_empty();
        for default in defaults.skip(arguments.len()).map_while(|it| it).filter(|_| !is_inferred) {
            let home = Rc::new(origin.clone());
            arguments.push(
                self.nested(|this| Some(this.at_home(home, |this| this.written(default).0)))?,
            );
        }
        let arguments = self.bind(&mut origin, generics, &arguments);
        if let syn::Item::Type(alias) = self.parsed(id)? {
            return self.nested(|this| {
                Some(this.at_home(Rc::new(origin), |this| this.written(&alias.ty).0))
            });
        }
        if !self.function.definitions.contains_key(&id) {
            let definition = self.definition(id).map(Rc::new);
            self.function.definitions.insert(id, definition);
        }
        let definition = self.function.definitions[&id].clone()?;
        Some(self.types.add(Type::Record(Rc::new(Record { definition, arguments, fields: None }))))
    }

    pub fn maybe_uninit(&mut self, value: TypeId) -> Option<TypeId> {
        let id = self.function.reader?.library_item(&["MaybeUninit".to_owned()])?;
        self.declared_type(id, vec![value])
    }

    /// `None` for a type whose fields are not certain, or whose `Deref` this reading does not follow.
    fn definition(&mut self, id: ItemId) -> Option<Definition> {
        let reader = self.function.reader?;
        let (source, item) = (reader.source(), &reader.source()[id]);
        let has = |name: &str| item.representations().iter().any(|it| it.starts_with(name));
        let has_deref = self.may_implement(id, "Deref");
        let is_seen = !has_deref || (self.derefs_to_slice(id) && reader.meet_deref());
        let shape = match self.parsed(id).filter(|_| is_seen)? {
            syn::Item::Struct(declared) => {
                let member = |(name, field): (syn::Member, &syn::Field)| {
                    let is_visible = is_visible(reader, id, &field.vis);
                    let getter = (!is_visible).then(|| self.getter(id, &name)).flatten();
                    (!is_conditional(&field.attrs)).then_some(Member { name, is_visible, getter })
                };
                Shape::Struct(
                    declared
                        .fields
                        .members()
                        .zip(&declared.fields)
                        .map(member)
                        .collect::<Option<_>>()?,
                )
            }
            syn::Item::Enum(declared) => self.enumeration(id, declared).unwrap_or(Shape::Variants),
            _ => return None,
        };
        let alignment = item
            .representations()
            .iter()
            .find_map(|it| it.strip_prefix("align(")?.trim_end_matches(')').parse().ok());
        let parameters = self
            .generics_of(id)?
            .params
            .iter()
            .filter(|it| !matches!(it, syn::GenericParam::Lifetime(_)));
        // A last field that may be unsized stays last.
        let has_twins = !simd_source::words(source.text(id)).any(|it| it == "Sized")
            && !source.build().has_random_layout;
        let twin = match (self.parsed(id)?, &shape) {
            (syn::Item::Struct(declared), Shape::Struct(members))
                if has_twins
                    && item.representations().is_empty()
                    && members.iter().any(|it| !it.is_visible) =>
            {
                reader.twin_fields(id, declared)
            }
            _ => None,
        };
        Some(Definition {
            item: Some(id),
            name: item.name.clone(),
            path: reader.path_to(id, Namespace::Types),
            parameters: parameters.map(|it| matches!(it, syn::GenericParam::Const(_))).collect(),
            shape,
            derives: DERIVES.into_iter().filter(|name| item.derives(name)).collect(),
            is_ordered: has("C"),
            is_complete: true,
            has_deref,
            is_packed: has("packed"),
            alignment: alignment.unwrap_or(1),
            has_twins,
            twin,
            has_drop: self.may_implement(id, "Drop"),
            may_be_uninit: is_library(source, id) && item.name == "MaybeUninit",
        })
    }

    fn enumeration(&mut self, id: ItemId, declared: &'a syn::ItemEnum) -> Option<Shape> {
        let item = &self.function.reader?.source()[id];
        let written = item
            .representations()
            .iter()
            .find_map(|it| if it == "C" { Some(Scalar::I32) } else { Scalar::named(it) });
        let (mut variants, mut default, mut next) = (Vec::new(), None, 0);
        for variant in &declared.variants {
            if let Some((_, value)) = &variant.discriminant {
                let ty = written.unwrap_or(Scalar::Isize);
                next = self.at_home(Rc::new(Origin::at(item.scope)), |this| {
                    this.evaluate(value, Some(ty))
                })?;
            }
            if !matches!(variant.fields, syn::Fields::Unit) || is_conditional(&variant.attrs) {
                return None;
            }
            default = default.or(has_attribute(&variant.attrs, "default").then_some(next));
            variants.push((variant.ident.clone(), next));
            next += 1;
        }
        let holds_all =
            |ty: &Ty| variants.iter().all(|it| (ty.min_value()..=ty.max_value()).contains(&it.1));
        let least =
            [Ty::U8, Ty::I8, Ty::U16, Ty::I16, Ty::U32, Ty::I32].into_iter().find(holds_all);
        let tag = written.or(least.map(Scalar::Primitive)).filter(|_| variants.len() > 1)?;
        Some(Shape::Enum { tag, variants, default })
    }

    /// An inherent method that the loop may call, and whose whole body gives this field.
    fn getter(&mut self, id: ItemId, member: &syn::Member) -> Option<(syn::Ident, bool)> {
        let opened = self.function.reader?.open();
        let (source, field) = (&opened.source, format!("self.{}", member.to_token_stream()));
        let is_inherent = |it: &&ItemId| {
            source[**it].scope == source[id].scope
                && !simd_source::words(source.header(**it)).any(|word| word == "for")
                && simd_source::words(
                    source
                        .header(**it)
                        .rsplit('>')
                        .next()
                        .filter(|it| !it.trim().is_empty())
                        .unwrap_or(source.header(**it)),
                )
                .any(|word| word == source[id].name)
        };
        let methods = source.impls_with(&source[id].name).iter().filter(is_inherent);
        methods.flat_map(|&it| &source[it].members).find_map(|&method| {
            let (body, header) =
                (source.body(method)?.trim(), source.header(method).replace(' ', ""));
            let is_reference = header.contains(")->&");
            let is_callable = source.is_visible(method, opened.location.scope)
                && source[method].is_as_written()
                && header.contains(&format!("fn{}(&self)", source[method].name))
                && !header.contains("unsafe");
            opened.lookup.rely_on(&source[method].name);
            (is_callable && body.trim_start_matches('&') == field)
                .then(|| (identifier(&source[method].name), is_reference))
        })
    }

    /// Reads the types of a struct's fields, if that has not happened yet.
    pub fn read_fields(&mut self, ty: TypeId) -> Option<()> {
        let record = self.types.record(ty).filter(|it| it.fields.is_none())?.clone();
        let id = record.definition.item?;
        let syn::Item::Struct(declared) = self.parsed(id)? else { return None };
        let mut origin = Origin::at(self.function.reader?.source()[id].scope);
        self.bind(&mut origin, &declared.generics, &record.arguments);
        origin.bindings.push(("Self".to_owned(), ty));
        let fields = self.at_home(Rc::new(origin), |this| {
            let field = |field: &'a syn::Field| {
                let pointers = this.pointers;
                let ty = this.written(&field.ty).0;
                Field { ty, is_inline: pointers == this.pointers }
            };
            declared.fields.iter().map(field).collect()
        });
        self.types.replace(ty, Type::Record(Rc::new(Record { fields: Some(fields), ..record })));
        Some(())
    }
}

fn is_conditional(attributes: &[syn::Attribute]) -> bool {
    crate::front::attributes::may_have_attribute(attributes, "cfg")
}

fn is_visible(reader: &Reader, id: ItemId, visibility: &syn::Visibility) -> bool {
    let limit = match visibility {
        syn::Visibility::Public(_) => Some(String::new()),
        syn::Visibility::Restricted(limit) => Some(super::spelling(&limit.path)),
        syn::Visibility::Inherited => None,
    };
    reader.source().is_field_visible(id, limit.as_deref(), reader.open().location.scope)
}
