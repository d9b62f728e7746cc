//! A copy of the crate's sources in which the loops are LLVM's alone.
//!
//! The attribute is blanked, and each reported function is kept apart from its callers, so that its
//! loops are compiled once and for any arguments.

use std::fs;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, GenericParam, Meta};

use super::cfg::operands;
use super::{File, Function};
use crate::llvm::Location;

/// What debug information calls an edited file, before its number.
const ALIAS: &str = "vectorize-report-source-";

pub struct Mirror {
    directory: PathBuf,
    edited: Vec<Edited>,
}

struct Edited {
    path: PathBuf,
    text: String,
    /// Each original offset at which text was inserted, with the length of that text.
    insertions: Vec<(usize, usize)>,
}

impl Mirror {
    /// Copies the files as they are.
    pub fn new(directory: PathBuf, paths: &[String]) -> Result<Self> {
        let mirror = Self { directory, edited: Vec::new() };
        for path in paths.iter().filter(|path| Path::new(path).is_file()) {
            let copy = mirror.path(path)?;
            fs::create_dir_all(copy.parent().context("a file is in a directory")?)?;
            // Unlike `fs::copy`, this leaves the copy of a read-only file writable.
            fs::write(&copy, fs::read(path)?)?;
        }
        Ok(mirror)
    }

    /// Where a file's copy is. Relative paths between files still hold.
    pub fn path(&self, original: &str) -> Result<PathBuf> {
        let absolute = std::env::current_dir()?.join(original);
        let is_step =
            |part: &Component| matches!(part, Component::Normal(_) | Component::ParentDir);
        Ok(self.directory.join(absolute.components().filter(is_step).collect::<PathBuf>()))
    }

    /// Rewrites a file's copy, and gives the number that [`Location`]s know it by.
    pub fn edit(&mut self, file: &File, reported: &[&Function]) -> Result<usize> {
        let number = self.edited.len();
        let mut text = file.text.clone();
        let attributes = reported.iter().flat_map(|function| &function.item.attrs);
        let inlines = attributes.filter(|attribute| attribute.path().is_ident("inline"));
        for bytes in inlines.map(|a| a.span().byte_range()).chain(file.our_attributes.clone()) {
            let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
            text.replace_range(
                bytes.clone(),
                &file.text[bytes].bytes().map(blank).collect::<String>(),
            );
        }
        let mut insertions = Vec::new();
        for function in reported.iter().rev() {
            let prefix =
                keep_apart(function, &format!("vectorize_report_{number}_{}", function.start));
            text.insert_str(function.start, &prefix);
            insertions.push((function.start, prefix.len()));
        }
        let path = self.path(&file.path)?;
        fs::write(&path, &text)?;
        self.edited.push(Edited { path, text, insertions });
        Ok(number)
    }

    /// Gives the edited files plain names, which no tool needs to escape.
    pub fn rustc_arguments(&self) -> impl Iterator<Item = String> {
        let files = self.edited.iter().enumerate();
        files.map(|(number, file)| {
            format!("--remap-path-prefix={}={ALIAS}{number}", file.path.display())
        })
    }

    /// The number of the edited file that debug information names in this text.
    pub fn file_number(text: &str) -> Option<usize> {
        let (_, rest) = text.rsplit_once(ALIAS)?;
        rest.trim_end_matches(|c: char| !c.is_ascii_digit()).parse().ok()
    }

    /// Where bytes of an original file are in its copy.
    pub fn locations(&self, file: usize, bytes: &Range<usize>) -> Range<Location> {
        let Edited { text, insertions, .. } = &self.edited[file];
        let locate = |original: usize| {
            let earlier = insertions.iter().filter(|&&(offset, _)| offset < original);
            let before = &text[..original + earlier.map(|(_, length)| length).sum::<usize>()];
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            Location {
                file,
                line: before.matches('\n').count() + 1,
                column: before.len() - line_start + 1,
            }
        };
        locate(bytes.start)..locate(bytes.end)
    }
}

/// What goes before a function so that it is compiled by itself, even if nothing calls it.
fn keep_apart(function: &Function, symbol: &str) -> String {
    let export = format!("#[unsafe(export_name = \"{symbol}\")]");
    let attributes =
        function.item.attrs.iter().map(|attribute| attribute.meta.to_token_stream().to_string());
    let has_symbol = attributes
        .into_iter()
        .any(|text| text.contains("no_mangle") || text.contains("export_name"));
    let root = match first_instance(function) {
        Some(instance) => format!("{export} fn {symbol}() -> *const () {{ {instance} as _ }}"),
        None if function.is_generic || has_symbol => String::new(),
        None => export,
    };
    format!("{root} #[inline(never)] ")
}

/// A generic function with the first candidates of `types(…)`, if they cover its parameters.
fn first_instance(function: &Function) -> Option<String> {
    let arguments =
        function.arguments.as_ref().filter(|_| function.is_generic && !function.is_method)?;
    let options = operands(&syn::parse_quote!(vectorize(#arguments)));
    let Meta::List(types) = options.iter().find(|option| option.path().is_ident("types"))? else {
        return None;
    };
    let candidates = operands(types);
    let first_candidate = |parameter: &GenericParam| {
        let GenericParam::Type(parameter) = parameter else { return None };
        let list = candidates.iter().find(|list| list.path().is_ident(&parameter.ident))?;
        let Expr::Array(list) = &list.require_name_value().ok()?.value else { return None };
        Some(list.elems.first()?.to_token_stream().to_string())
    };
    let sig = &function.item.sig;
    let parameters = sig.generics.params.iter().filter(|p| !matches!(p, GenericParam::Lifetime(_)));
    let types = parameters.map(first_candidate).collect::<Option<Vec<_>>>()?;
    let has_hidden_parameter = sig.inputs.iter().any(super::scan::takes_impl_trait);
    (!has_hidden_parameter).then(|| format!("{}::<{}>", sig.ident, types.join(", ")))
}
