//! The user's source files: their functions, and copies of them.

mod cfg;
mod helpers;
mod mirror;
mod scan;

use std::ops::Range;

pub use cfg::{Configuration, operands};
pub use helpers::Helpers;
pub use mirror::{Edits, Mirror};
use proc_macro2::{Ident, TokenStream};
pub use scan::takes_impl_trait;
pub use simd_compiler::source::words;
use syn::{GenericParam, Generics};

use crate::model::Extent;

/// A file that the crate's build read.
pub struct File {
    /// As rustc names it.
    pub path: String,
    pub text: String,
    pub functions: Vec<Function>,
    /// The bytes of each `#[vectorize]` and `#[scalar]`.
    pub our_attributes: Vec<Range<usize>>,
    /// Whether a macro's tokens hold a `#[vectorize]`, which the report cannot see into.
    pub hides_attribute: bool,
    /// The two names of each `use old as new`.
    pub renames: Vec<(Ident, Ident)>,
}

/// A function that the configuration keeps.
pub struct Function {
    /// With its type or trait, if it is a method.
    pub name: String,
    /// Without `#[vectorize]`.
    pub item: syn::ItemFn,
    /// The arguments of `#[vectorize]`, if it has one.
    pub arguments: Option<TokenStream>,
    /// With its attributes.
    pub bytes: Range<usize>,
    /// Where it starts after them.
    pub signature: usize,
    pub is_lanewise: bool,
    /// Whether it is compiled only for tests.
    pub is_in_tests: bool,
    pub owner: Option<Owner>,
}

/// The `impl` or the trait of a method.
#[derive(Clone)]
pub struct Owner {
    pub name: String,
    pub start: usize,
    pub generics: Generics,
    /// `<Type>` or `<Type as Trait>`. A trait has none.
    pub path: Option<TokenStream>,
}

impl Function {
    /// Its type and const parameters, after its owner's.
    pub fn parameters(&self) -> impl Iterator<Item = &GenericParam> {
        let all = self.owner.iter().map(|owner| &owner.generics).chain([&self.item.sig.generics]);
        all.flat_map(|generics| &generics.params)
            .filter(|it| !matches!(it, GenericParam::Lifetime(_)))
    }

    /// The bytes of each call of a function, method or macro within these.
    pub fn calls(&self, within: &Range<usize>) -> Vec<Range<usize>> {
        let mut calls = scan::calls(&self.item.block);
        calls.retain(|call| within.start <= call.start && call.end <= within.end);
        calls
    }

    /// Whether its attributes or its name say that it seldom runs.
    pub fn is_cold(&self) -> bool {
        self.item.attrs.iter().any(|attribute| attribute.path().is_ident("cold"))
            || self.owner.is_some()
                && ["new", "default", "fmt"].iter().any(|it| self.item.sig.ident == it)
    }

    pub fn is_generic(&self) -> bool {
        self.parameters().next().is_some()
            || self.item.sig.inputs.iter().any(takes_impl_trait)
            || self.owner.as_ref().is_some_and(|owner| owner.path.is_none())
    }
}

impl File {
    /// `None` unless it is a Rust module.
    pub fn read(path: &str, configuration: &Configuration) -> Option<Self> {
        let text = std::fs::read_to_string(path).ok().filter(|_| path.ends_with(".rs"))?;
        // The parser would skip these two, and count its positions from after them.
        let mut text = text.trim_start_matches('\u{FEFF}').to_owned();
        if text.starts_with("#!") && !text.starts_with("#![") {
            text.replace_range(..2, "//");
        }
        scan::file(path, text, configuration)
    }

    pub fn extent(&self, bytes: &Range<usize>) -> Extent {
        let [(line, column), (end_line, end_column)] =
            [bytes.start, bytes.end].map(|offset| self.position(offset));
        Extent { line, column, end_line, end_column }
    }

    fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        (before.matches('\n').count() + 1, before[self.line_start(offset)..].chars().count() + 1)
    }

    /// Whether the loop in these bytes is a chain of iterator methods.
    pub fn is_chain(&self, bytes: &Range<usize>) -> bool {
        self.text[..bytes.end].ends_with(')')
    }

    /// The whole lines that these bytes are on.
    pub fn lines(&self, bytes: &Range<usize>) -> String {
        let end =
            self.text[bytes.end..].find('\n').map_or(self.text.len(), |rest| bytes.end + rest);
        self.text[self.line_start(bytes.start)..end].replace('\r', "")
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }
}
