//! Walks a crate's modules from its root, as rustc does.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use crate::attributes::Attributes;
use crate::imports::imports;
use crate::item::{File, ROOT, Scope};
use crate::macros::is_transparent;
use crate::outline::{Entry, outline};
use crate::rules::Written;
use crate::{Build, Crate, Item, ItemId, Kind, ScopeId, words};

/// Modules and blocks that nest more deeply are not read. It also ends a file that includes itself.
const MAX_DEPTH: usize = 48;

/// The name under which the premises of glob imports and of macros' calls stand.
pub const ANY_NAME: &str = "*";

/// Those on which it depends whether there is unread code that may hold any `impl`, or any macro.
pub const ANY_MEMBER: &str = "impl";
pub const ANY_MACRO: &str = "macro_rules!";

/// Where the items being read are.
#[derive(Clone)]
struct Place<'t> {
    file: usize,
    text: &'t str,
    scope: ScopeId,
    owner: Option<ItemId>,
    /// Where the files of its modules are.
    directory: PathBuf,
    /// What a `#[path]` is relative to.
    path_base: PathBuf,
    depth: usize,
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|it| it.modified()).ok()
}

/// The text of each file that a `mod name;` among these words may lead to.
fn modules_in(text: &str, directory: &Path, depth: usize) -> String {
    let names = words(text).zip(words(text).skip(1)).filter(|it| it.0 == "mod").map(|it| it.1);
    let read = |name: &str| {
        let folder = directory.join(name);
        let own = fs::read_to_string(folder.with_extension("rs"))
            .or_else(|_| fs::read_to_string(folder.join("mod.rs")))
            .ok()?;
        Some(format!("{own}\n{}", modules_in(&own, &folder, depth + 1)))
    };
    if depth > MAX_DEPTH || !text.contains("mod") {
        String::new()
    } else {
        names.filter_map(read).collect()
    }
}

impl Crate {
    /// The crate, which is read again only if one of its files has changed since the last call.
    pub fn shared(build: &Build, library: &str) -> Arc<Self> {
        static LAST: Mutex<Option<Arc<Crate>>> = Mutex::new(None);
        let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = |known: &Self| {
            let mut files = known.files.iter().filter(|it| it.path != Path::new(""));
            known.build == *build && files.all(|it| it.modified == modified(&it.path))
        };
        last.take_if(|known| !is_current(known));
        last.get_or_insert_with(|| Arc::new(Self::load(build, library))).clone()
    }

    /// Reads a crate. A module whose file cannot be read may hold anything. The items of `library`
    /// stand in for those of other crates, and no path leads to them.
    pub fn load(build: &Build, library: &str) -> Self {
        let mut this = Self { build: build.clone(), ..Self::empty(library) };
        match build.text.clone() {
            Some(text) => this.module_text(ROOT, &build.root, text, None, 0),
            None => this.module_file(ROOT, &build.root, None, 0),
        }
        this.expand_macros();
        this
    }

    /// A crate of which nothing is known.
    pub fn empty(library: &str) -> Self {
        let mut this = Self::default();
        let root = this.scope(None, Some(String::new()));
        let scope = this.scope(Some(root), Some(String::new()));
        this.module_text(scope, Path::new(""), library.to_owned(), None, 0);
        this
    }

    fn scope(&mut self, parent: Option<ScopeId>, name: Option<String>) -> ScopeId {
        let may_be_rewritten = parent.is_some_and(|it| self.scopes[it.0].may_be_rewritten);
        let premises = parent.map(|it| self.scopes[it.0].premises.clone()).unwrap_or_default();
        self.scopes.push(Scope { parent, name, may_be_rewritten, premises, ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    /// `folder` holds the module's own modules, unless they stand beside its file.
    fn module_file(&mut self, scope: ScopeId, path: &Path, folder: Option<&str>, depth: usize) {
        match fs::read_to_string(path) {
            Ok(text) => self.module_text(scope, path, text, folder, depth),
            Err(_) => self.scopes[scope.0].is_unknown = true,
        }
    }

    fn module_text(
        &mut self,
        scope: ScopeId,
        path: &Path,
        mut text: String,
        folder: Option<&str>,
        depth: usize,
    ) {
        if text.starts_with('\u{FEFF}') {
            text.remove(0);
        }
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = self.files.iter().position(|it| it.path == canonical).unwrap_or_else(|| {
            let (modified, text) = (modified(path), text.clone());
            self.files.push(File { path: canonical, modified, text, ..File::default() });
            self.files.len() - 1
        });
        self.files[file].scopes.push(scope);
        let has_shebang = text.starts_with("#!") && !text.starts_with("#![");
        let start = text.find('\n').filter(|_| has_shebang).unwrap_or(0);
        let path_base = path.parent().unwrap_or(path).to_owned();
        let directory = path_base.join(folder.unwrap_or_default());
        let place = Place { file, text: &text, scope, owner: None, directory, path_base, depth };
        self.entries(&place, start..text.len());
    }

    fn entries(&mut self, place: &Place, bytes: Range<usize>) {
        let (found, mut own) = (outline(place.text, bytes), Attributes::default());
        own.read(place.text, &found.inner_attributes, &self.build.configuration);
        self.note_premises(ANY_NAME, &own);
        if let Some(module) = self.scopes[place.scope.0].declaration {
            self.items[module.0].attributes.names.append(&mut own.names);
        }
        self.scopes[place.scope.0].premises.append(&mut own.premises);
        if place.depth > MAX_DEPTH {
            self.scopes[place.scope.0].is_unknown = true;
        } else if !own.is_excluded {
            found.entries.into_iter().for_each(|entry| self.entry(place, entry));
        }
    }

    fn note_premises(&mut self, name: &str, attributes: &Attributes) {
        if !attributes.premises.is_empty() {
            self.premises.entry(name.to_owned()).or_default().extend(attributes.premises.clone());
        }
    }

    fn entry(&mut self, place: &Place, entry: Entry) {
        let (text, scope) = (place.text, place.scope);
        let premises = self.scopes[scope.0].premises.clone();
        let mut attributes = Attributes { premises, ..Attributes::default() };
        attributes.read(text, &entry.attributes, &self.build.configuration);
        let visible_in = self.visible_in(scope, entry.visibility);
        if matches!(entry.kind, Kind::Use | Kind::ExternCrate) {
            for import in imports(text, entry.bytes, visible_in) {
                self.note_premises(import.name.as_deref().unwrap_or(ANY_NAME), &attributes);
                if let (Some(old), Some(new)) = (import.path.last(), &import.name)
                    && old != new
                {
                    self.renamed.entry(old.clone()).or_default().push(new.clone());
                    self.originals.entry(new.clone()).or_default().push(old.clone());
                }
                self.scopes[scope.0].imports.extend((!attributes.is_excluded).then_some(import));
            }
            return;
        }
        match (entry.kind, &entry.body) {
            _ if attributes.premises.is_empty() => {}
            (Kind::Impl, Some(body)) => {
                for member in outline(text, body.clone()).entries {
                    self.note_premises(member.name, &attributes);
                }
            }
            (Kind::MacroCall, Some(body)) => {
                words(&text[body.clone()]).for_each(|word| self.note_premises(word, &attributes));
            }
            _ => self.note_premises(entry.name, &attributes),
        }
        if attributes.is_excluded {
            let is_unread = match entry.kind {
                Kind::Impl => text[entry.bytes].contains('!'),
                kind => matches!(kind, Kind::MacroCall | Kind::Module),
            };
            if is_unread {
                self.note_premises(ANY_MEMBER, &attributes);
            }
            if attributes.names.iter().any(|it| it == "macro_use") {
                self.note_premises(ANY_MACRO, &attributes);
            }
            return;
        }
        let id = ItemId(self.items.len());
        attributes.may_rewrite |= self.scopes[scope.0].may_be_rewritten;
        attributes.may_rewrite |= place.owner.is_some_and(|it| !self[it].is_as_written());
        match place.owner {
            Some(owner) => self.items[owner.0].members.push(id),
            None => self.scopes[scope.0].items.push(id),
        }
        if place.owner.is_none() && (attributes.may_rewrite || entry.kind == Kind::MacroCall) {
            self.scopes[scope.0].writers.push(id);
        }
        let is_statement = self.scopes[scope.0].name.is_none() && is_transparent(entry.name);
        if matches!(entry.kind, Kind::MacroCall | Kind::MacroDefinition) && !is_statement {
            self.macros.push(id);
        }
        self.by_name.entry(entry.name.to_owned()).or_default().push(id);
        self.items.push(Item {
            kind: entry.kind,
            name: entry.name.to_owned(),
            scope,
            owner: place.owner,
            members: Vec::new(),
            is_expanded: false,
            attributes,
            visible_in,
            inner: None,
            file: place.file,
            whole: entry.whole,
            bytes: entry.bytes,
            body: entry.body,
            modules: String::new(),
        });
        self.contents(&Place { depth: place.depth + 1, ..place.clone() }, id);
    }

    fn contents(&mut self, place: &Place, id: ItemId) {
        match (self[id].kind, self[id].body.clone()) {
            (Kind::Module, body) => self.module(place, id, body),
            (kind @ (Kind::Impl | Kind::Trait), Some(body)) => {
                let header = &place.text[self[id].bytes.start..body.start];
                for word in words(header).filter(|_| kind == Kind::Impl) {
                    let impls = self.impls.entry(word.to_owned()).or_default();
                    impls.extend((impls.last() != Some(&id)).then_some(id));
                }
                self.entries(&Place { owner: Some(id), ..place.clone() }, body);
            }
            (Kind::MacroCall, Some(body)) if self[id].name == "include" => {
                self.include(place, id, &place.text[body]);
            }
            (Kind::MacroCall, Some(body)) => {
                self.items[id.0].modules =
                    modules_in(&place.text[body], &place.directory, place.depth);
            }
            // A block matters if it holds a function that has our attribute, or an `impl`.
            (Kind::Function | Kind::Block | Kind::Constant | Kind::Static, Some(body))
                if self[id].has_attribute("vectorize")
                    || place.text[body.clone()].contains('#')
                    || place.text[body.clone()].contains("impl") =>
            {
                let scope = self.scope(Some(place.scope), None);
                self.items[id.0].inner = Some(scope);
                self.entries(&Place { scope, owner: None, ..place.clone() }, body);
            }
            _ => {}
        }
    }

    /// The items of a text stand in place of the call that writes it.
    pub(crate) fn read_expansion(&mut self, call: ItemId, written: &Written) {
        let (&Item { scope, owner, file, .. }, text) = (&self[call], written.text.as_str());
        let shared_names = &written.shared_names | &self.files[file].shared_names;
        self.files.push(File { text: text.to_owned(), shared_names, ..File::default() });
        self.items[call.0].is_expanded = true;
        self.scopes[scope.0].writers.retain(|&it| it != call);
        let (file, depth) = (self.files.len() - 1, self.outwards(scope).count());
        let (directory, path_base) = Default::default();
        self.entries(
            &Place { file, text, scope, owner, directory, path_base, depth },
            0..text.len(),
        );
    }

    /// The items of a file stand in place of the call, if literals and cargo's variables name it.
    fn include(&mut self, place: &Place, call: ItemId, argument: &str) {
        let name = self.build.path_named(argument);
        let path = name.zip(self.files[place.file].path.parent()).map(|(name, it)| it.join(name));
        let is_plain = self[call].attributes.premises == self.scopes[place.scope.0].premises;
        if let Some(path) = path.filter(|path| is_plain && path.is_file()) {
            self.scopes[place.scope.0].writers.retain(|&it| it != call);
            self.module_file(place.scope, &path, None, place.depth);
        }
    }

    fn module(&mut self, place: &Place, id: ItemId, body: Option<Range<usize>>) {
        let (name, path) = (self[id].name.clone(), self[id].attributes.path.clone());
        let scope = self.scope(Some(place.scope), Some(name.clone()));
        self.items[id.0].inner = Some(scope);
        self.scopes[scope.0].declaration = Some(id);
        self.scopes[scope.0].may_be_rewritten = !self[id].is_as_written();
        self.scopes[scope.0].premises = self[id].attributes.premises.clone();
        let path = path.map(|path| place.path_base.join(path));
        let flat = place.directory.join(format!("{name}.rs"));
        match (body, path) {
            (Some(body), path) => {
                let directory = path.unwrap_or_else(|| place.directory.join(name));
                let path_base = directory.clone();
                self.entries(&Place { scope, directory, path_base, ..place.clone() }, body);
            }
            (None, Some(path)) => self.module_file(scope, &path, None, place.depth),
            _ if flat.is_file() => self.module_file(scope, &flat, Some(&name), place.depth),
            _ => {
                let path = place.directory.join(name).join("mod.rs");
                self.module_file(scope, &path, None, place.depth);
            }
        }
    }
}
