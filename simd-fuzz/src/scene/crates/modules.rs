//! Where items stand, what stands beside them under the same name, and how other modules reach them.

use super::Writer;
use crate::generate::text;
use crate::subject::{FILE, OWN_MODULE};

const LINTS: &str = "#![allow(non_local_definitions, unused)]\n#![allow(non_camel_case_types, non_upper_case_globals)]";

/// Each holds wherever scenes run.
pub const PREDICATES: [&str; 6] = [
    "all()",
    "not(test)",
    "any(unix, windows)",
    "not(feature = \"absent\")",
    "all(target_endian = \"little\", target_pointer_width = \"64\")",
    "any(target_env = \"gnu\", target_env = \"musl\", target_env = \"msvc\", target_env = \"\")",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Storage {
    Inline,
    #[default]
    Flat,
    Folder,
    /// `#[path]` names its file, and another file stands where it would be.
    Elsewhere,
    /// `cfg_attr` chooses one of two files.
    Chosen,
}

#[derive(Default)]
pub struct Module {
    name: String,
    parent: Option<usize>,
    storage: Storage,
    items: Vec<String>,
    /// Items of the same names, for the file that is not compiled.
    decoys: Vec<String>,
}

/// An item that other modules can name.
#[derive(Clone)]
pub struct Placed {
    pub module: usize,
    pub name: String,
}

impl Writer {
    pub(super) fn add_modules(&mut self) {
        self.modules.push(Module { name: OWN_MODULE.to_owned(), ..Module::default() });
        for _ in 0..=self.choices.below(4) {
            let (parent, name) = (Some(self.any_module()), self.name("part"));
            use Storage::*;
            let storage = self.choices.pick(&[Inline, Flat, Folder, Elsewhere, Chosen]);
            self.modules.push(Module { name, parent, storage, ..Module::default() });
        }
    }

    pub(super) fn any_module(&mut self) -> usize {
        self.choices.below(self.modules.len())
    }

    pub(super) fn add(&mut self, module: usize, item: impl Into<String>) {
        self.modules[module].items.push(item.into());
    }

    /// Adds an item, and perhaps a decoy: one of the same name that gives other values.
    pub(super) fn declare(&mut self, module: usize, item: &str, decoy: &str) {
        self.modules[module].decoys.push(decoy.to_owned());
        let other = self.name("other");
        let hidden =
            format!("mod {other} {{\nuse super::*;\n{decoy}\n}}\npub use self::{other}::*;");
        // A relative path would lead elsewhere in that module.
        let can_hide =
            !(item.starts_with("impl") || decoy.contains("super::") || decoy.contains("self::"));
        let text = choose! { self;
            12 => item.to_owned(),
            4 => {
                self.label("twins under cfg");
                let holds = PREDICATES[self.choices.weighted(&[4, 4, 4, 4, 4, 1])];
                let mut twins = [format!("#[cfg({holds})]\n{item}"), format!("#[cfg(not({holds}))]\n{decoy}")];
                twins.rotate_left(self.choices.below(2));
                twins.join("\n")
            },
            4 if can_hide => {
                self.label("an item that hides a glob's");
                format!("{hidden}\n{item}")
            },
            2 if !item.starts_with("impl") => {
                self.label("a namesake in a block");
                format!("fn {other}() {{\n#[allow(unused)]\n{decoy}\n}}\n{item}")
            },
            2 if item.starts_with("impl") => {
                self.label("an impl in a block");
                format!("const _: () = {{\n{item}\n}};")
            },
            3 => {
                let hidden = if can_hide { &hidden } else { "" };
                format!("{hidden}\n{}", self.written_by_macro(&other, item, decoy))
            },
            1 if module == 0 => {
                self.label("an included file");
                self.files.push((format!("{OWN_MODULE}/{other}.in"), item.to_owned()));
                format!("include!(\"{OWN_MODULE}/{other}.in\");")
            },
        };
        self.add(module, text);
    }

    fn ancestry(&self, module: usize) -> Vec<usize> {
        let mut all =
            Vec::from_iter(std::iter::successors(Some(module), |&it| self.modules[it].parent));
        all.reverse();
        all
    }

    fn path(&mut self, module: usize, from: usize) -> String {
        let (to, from) = (self.ancestry(module), self.ancestry(from));
        let shared = to.iter().zip(&from).take_while(|(a, b)| a == b).count();
        let (start, rest) = match (self.choices.chance(50), from.len() - shared) {
            (true, _) => (vec!["crate"], &to[..]),
            (_, 0) => (vec!["self"], &to[shared..]),
            (_, steps) => (vec!["super"; steps], &to[shared..]),
        };
        Vec::from_iter(start.into_iter().chain(rest.iter().map(|&it| &*self.modules[it].name)))
            .join("::")
    }

    /// A path by which a module names an item, after any imports that it needs.
    pub(super) fn reach(&mut self, item: &Placed, from: usize) -> String {
        let Placed { module, name } = item;
        if *module == from {
            return name.clone();
        }
        let path = self.path(*module, from);
        let (lower, upper) =
            (self.name("via"), name.replacen('x', &format!("x{}x", self.names), 1));
        choose! { self;
            2 => format!("{path}::{name}"),
            2 => {
                self.label("a renamed import");
                self.add(from, format!("use {path}::{{{name} as {upper}}};"));
                upper
            },
            1 => {
                self.add(from, format!("use {} as {lower};", self.absolute(*module)));
                format!("{lower}::{name}")
            },
            3 => {
                self.label("a glob");
                self.add(from, format!("use {path}::*;"));
                name.clone()
            },
            3 => {
                self.label("a re-export");
                let between = self.any_module();
                let (path, what) = (self.absolute(*module), self.choices.pick(&[name.as_str(), "*"]));
                self.add(between, format!("pub mod {lower} {{\npub(crate) use {path}::{what};\n}}"));
                let path = self.path(between, from);
                choose! { self;
                    1 => format!("{path}::{lower}::{name}"),
                    1 => {
                        self.add(from, format!("use {path}::{lower}::*;"));
                        name.clone()
                    },
                }
            },
        }
    }

    pub(super) fn absolute(&self, module: usize) -> String {
        self.ancestry(module)
            .into_iter()
            .fold("crate".to_owned(), |path, it| format!("{path}::{}", self.modules[it].name))
    }

    /// All the files, the scene's own first.
    pub(super) fn text(&mut self) -> String {
        let own = self.contents(0, OWN_MODULE, "");
        let files = self.files.iter().map(|(path, text)| format!("{FILE}{path}\n{text}\n"));
        text::indent(&format!("{LINTS}\n{own}\n{}", String::from_iter(files)))
    }

    /// `folder` holds the module's own modules, and a `#[path]` starts at `base`.
    fn contents(&mut self, module: usize, folder: &str, base: &str) -> String {
        let mut lines = self.modules[module].items.clone();
        for child in module + 1..self.modules.len() {
            if self.modules[child].parent == Some(module) {
                lines.push(self.declaration(child, folder, base));
            }
        }
        lines.join("\n")
    }

    fn declaration(&mut self, module: usize, folder: &str, base: &str) -> String {
        let Module { name, storage, decoys, .. } = &self.modules[module];
        let (name, decoys) = (name.clone(), decoys.join("\n"));
        let own = format!("{folder}/{name}");
        let relative = own.strip_prefix(base).unwrap_or(&own).trim_start_matches('/');
        let moved = |file: &str| format!("path = \"{relative}_moved/{file}.rs\"");
        let (file, folder, base, attributes) = match *storage {
            Storage::Inline => {
                return format!("pub mod {name} {{\n{}\n}}", self.contents(module, &own, &own));
            }
            Storage::Flat => (format!("{own}.rs"), own.clone(), folder.to_owned(), String::new()),
            Storage::Folder => (format!("{own}/mod.rs"), own.clone(), own.clone(), String::new()),
            storage => {
                self.label("#[path]");
                let attributes = if storage == Storage::Elsewhere {
                    self.files.push((format!("{own}.rs"), decoys));
                    format!("#[{}]", moved("used"))
                } else {
                    self.files.push((format!("{own}_moved/unused.rs"), decoys));
                    format!(
                        "#[cfg_attr(test, {})]\n#[cfg_attr(not(test), {})]",
                        moved("unused"),
                        moved("used")
                    )
                };
                let folder = format!("{own}_moved");
                (format!("{folder}/used.rs"), folder.clone(), folder, attributes)
            }
        };
        let text = self.contents(module, &folder, &base);
        self.files.push((file, text));
        format!("{attributes}\npub mod {name};")
    }
}
