//! The `#[lanewise]` functions that a crate's loops may call.
//!
//! The macro has rustc resolve their paths. The report goes by the last name of a path.

use std::collections::BTreeSet;
use std::fs;

use syn::ItemFn;

use super::{Configuration, File, words};

pub struct Helpers {
    /// Each under every name that it has, with the path of its file.
    all: Vec<(String, ItemFn)>,
}

impl Helpers {
    /// `outside` are the paths of the dependencies' files.
    pub fn new(files: &[File], outside: &[String], configuration: &Configuration) -> Self {
        let may_have_one =
            |path: &&String| fs::read_to_string(path).is_ok_and(|text| text.contains("lanewise"));
        let outside = outside.iter().filter(may_have_one);
        let outside: Vec<File> =
            outside.filter_map(|path| File::read(path, configuration)).collect();
        let mut all = Vec::new();
        for file in files.iter().chain(&outside) {
            let helpers = file.functions.iter().filter(|function| function.is_lanewise);
            all.extend(helpers.map(|function| (file.path.clone(), function.item.clone())));
        }
        for (old, new) in files.iter().chain(&outside).flat_map(|file| &file.renames) {
            let mut renamed = all.clone();
            renamed.retain(|(_, item)| item.sig.ident == *old && old != new);
            renamed.iter_mut().for_each(|(_, item)| item.sig.ident = new.clone());
            all.extend(renamed);
        }
        Self { all }
    }

    /// The file's own come first, and so win.
    pub fn seen_from(&self, file: &File) -> Vec<ItemFn> {
        let mut all = Vec::from_iter(&self.all);
        all.sort_by_key(|(path, _)| *path != file.path);
        all.into_iter().map(|(_, item)| item.clone()).collect()
    }

    /// The names that the file uses and that stand for more than one body.
    pub fn ambiguous_in(&self, file: &File) -> BTreeSet<String> {
        let items = || self.all.iter().map(|(_, item)| item);
        let has_twin = |item: &&ItemFn| {
            items().any(|other| other.sig.ident == item.sig.ident && other.block != item.block)
        };
        let names = items().filter(has_twin).map(|item| item.sig.ident.to_string());
        names.filter(|name| words(&file.text).any(|word| word == name)).collect()
    }
}
