//! Patterns of the crate's enums whose variants hold data.

use std::rc::Rc;

use simd_source::{Namespace, Target};

use super::Resolver;
use crate::front::TypeId;
use crate::front::items::{Origin, Shape};
use crate::front::tree::{Pat, PatKind};

impl<'a> Resolver<'a> {
    /// `None` unless the path names such a variant.
    pub(super) fn variant_pattern(
        &mut self,
        path: &'a syn::Path,
        parts: Vec<(syn::Member, &'a syn::Pat)>,
        syntax: &'a dyn quote::ToTokens,
    ) -> Option<Pat<'a>> {
        let (ty, name) = self.variant_named(path)?;
        let record = self
            .types
            .record(ty)
            .filter(|it| matches!(it.definition.shape, Shape::Variants))?
            .clone();
        let syn::Item::Enum(declared) = self.parsed(record.definition.item?)? else { return None };
        let variant = declared.variants.iter().find(|it| it.ident == name)?;
        let mut origin = Origin::at(self.function.reader?.source()[record.definition.item?].scope);
        self.bind(&mut origin, &declared.generics, &record.arguments);
        origin.bindings.push(("Self".to_owned(), ty));
        let (origin, mut fields) = (Rc::new(origin), Vec::new());
        for (member, part) in parts {
            let (_, field) =
                variant.fields.members().zip(&variant.fields).find(|it| it.0 == member)?;
            fields.push((
                member,
                part,
                self.at_home(origin.clone(), |this| this.written(&field.ty).0),
            ));
        }
        let mut read = |(member, part, ty)| {
            let part = self.pattern(part);
            self.types.unify(part.ty, ty);
            (member, part)
        };
        let (members, parts) = fields.into_iter().map(&mut read).unzip();
        Some(Pat { kind: PatKind::Variant(&variant.ident, members, parts), ty, syntax })
    }

    fn variant_named(&mut self, path: &'a syn::Path) -> Option<(TypeId, String)> {
        let (count, name) = (path.segments.len(), path.segments.last()?.ident.to_string());
        if count > 1 {
            let ty = self.owner_type(path, count - 1, self.position);
            self.function.witnesses.remove(&self.position);
            return Some((ty?, name));
        }
        let is_standard = matches!(name.as_str(), "Some" | "None" | "Ok" | "Err");
        let Target::Item(id, mut rest) =
            (!is_standard).then(|| self.find_target(path, Namespace::Types))??.target
        else {
            return None;
        };
        let name = rest.pop()?;
        Some((self.declared_type(id, Vec::new())?, name))
    }
}
