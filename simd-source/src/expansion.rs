//! Puts the items that the crate's own macros write beside the others.
//!
//! A call that cannot be followed stays what any other crate's is: something that may write whatever its
//! words allow.

use std::collections::{HashMap, HashSet};

use crate::imports::Import;
use crate::load::ANY_MACRO;
use crate::macros::called_macros;
use crate::rules::{Rules, Written};
use crate::{Crate, Item, ItemId, Kind, ScopeId};

/// How much all calls may write together, and how many are followed.
const MAX_WRITTEN_BYTES: usize = 500_000;
const MAX_CALLS: usize = 2_000;

/// rustc's own limit on calls within calls.
const MAX_RECURSION: usize = 128;

#[derive(Default)]
struct Expander {
    rules: HashMap<ItemId, Option<Rules>>,
    /// All of the crate's imports that have a name.
    imports: HashMap<String, Vec<Vec<String>>>,
    /// The texts that may declare a macro.
    makers: Vec<String>,
    /// By name, in the order of the source.
    definitions: HashMap<String, Vec<ItemId>>,
    has_local_inner_macros: bool,
    calls: usize,
    written_bytes: usize,
}

impl Crate {
    pub(crate) fn expand_macros(&mut self) {
        let mut expander = Expander::default();
        for Import { name, path, .. } in self.scopes.iter().flat_map(|it| &it.imports) {
            name.iter()
                .for_each(|it| expander.imports.entry(it.clone()).or_default().push(path.clone()));
        }
        let texts = self.macros.iter().flat_map(|&id| [self.body(id), Some(&self[id].modules)]);
        expander.makers =
            texts.flatten().filter(|it| it.contains("macro_rules")).map(Into::into).collect();
        for &id in self.macros.iter().filter(|&&id| self[id].kind == Kind::MacroDefinition) {
            let attributes =
                &self.files[self[id].file].text[self[id].whole.start..self[id].bytes.start];
            expander.has_local_inner_macros |= attributes.contains("local_inner_macros");
            expander.definitions.entry(self[id].name.clone()).or_default().push(id);
        }
        for call in self.macros.clone() {
            let input = self.body(call).unwrap_or_default().to_owned();
            expander.expand(self, call, &input, call, 0);
        }
        if expander.calls > 0 {
            self.common_premises = self.premises.remove(ANY_MACRO).unwrap_or_default();
        }
        self.note_calls_in_code();
        let is_open = |id: &ItemId| self[*id].kind == Kind::MacroCall && !self[*id].is_expanded;
        let open = self.macros.iter().copied().filter(is_open);
        self.macros = self.macros_from(open.collect());
        self.known = Default::default();
    }

    /// An `impl` counts everywhere, even if a call in a function's body writes it.
    fn note_calls_in_code(&mut self) {
        let implements =
            |id: &&ItemId| self[**id].kind == Kind::MacroDefinition && self.may_write(**id, "impl");
        let definitions = self.macros.iter().filter(implements);
        let names: HashSet<_> =
            definitions.flat_map(|&id| self.imported_as(&self[id].name)).collect();
        let has_call = |&id: &ItemId| {
            use Kind::{Impl, MacroCall, MacroDefinition, Module, Trait};
            !matches!(self[id].kind, Impl | MacroCall | MacroDefinition | Module | Trait)
                && called_macros(self.text(id)).any(|name| names.contains(name))
        };
        let all = (0..self.items.len()).map(ItemId).filter(|_| !names.is_empty());
        for id in Vec::from_iter(all.filter(has_call)) {
            // It stands in no scope, and all of the item is its input.
            let (name, body) = (String::new(), Some(self[id].bytes.clone()));
            self.macros.push(ItemId(self.items.len()));
            self.items.push(Item {
                kind: Kind::MacroCall,
                name,
                owner: None,
                body,
                ..self[id].clone()
            });
        }
    }
}

impl Expander {
    /// `root` is the call that stands in a file, and leads to this one.
    fn expand(
        &mut self,
        source: &mut Crate,
        call: ItemId,
        input: &str,
        root: ItemId,
        depth: usize,
    ) {
        let Some(written) = self.written(source, call, input, root) else { return };
        (self.calls, self.written_bytes) =
            (self.calls + 1, self.written_bytes + written.text.len());
        let (known, file) = (source.macros.len(), source.files.len());
        source.read_expansion(call, &written);
        for index in known..source.macros.len() {
            let inner = source.macros[index];
            let inside = source[inner].body.clone().filter(|_| source[inner].file == file);
            if let Some(inside) = inside.filter(|_| depth < MAX_RECURSION) {
                self.expand(source, inner, written.input(inside), root, depth + 1);
            }
        }
    }

    fn written(
        &mut self,
        source: &Crate,
        call: ItemId,
        input: &str,
        root: ItemId,
    ) -> Option<Written> {
        let (item, scope) = (&source[call], &source.scopes[source[call].scope.0]);
        let has_own_premises = |id: ItemId| source[id].attributes.premises != scope.premises;
        let mut premises = source.premises.get(&item.name).into_iter().flatten();
        let is_plain = item.kind == Kind::MacroCall
            && self.calls < MAX_CALLS
            && item.is_as_written()
            && scope.name.is_some()
            && !item.owner.into_iter().chain([call]).any(has_own_premises)
            && premises.all(|it| scope.premises.contains(it));
        let definition = is_plain.then(|| self.definition(source, call, root))??;
        let rules =
            self.rules.entry(definition).or_insert_with(|| Rules::parse(source.body(definition)?));
        let room = MAX_WRITTEN_BYTES.checked_sub(self.written_bytes)?;
        let written = rules.as_ref()?.expand(input, room)?;
        // Either would bring macros that the calls before this one were taken not to mean.
        let has_file = written.text.split("mod").skip(1).any(|rest| {
            let is_name = |c: char| c.is_alphanumeric() || c.is_whitespace() || "_#".contains(c);
            rest.starts_with(char::is_whitespace)
                && rest.trim_start_matches(is_name).starts_with(';')
        });
        (!has_file && !written.text.contains("macro_rules")).then_some(written)
    }

    /// The latest macro of the call's name that reaches it, or else the only one that a path can name.
    fn definition(&self, source: &Crate, call: ItemId, root: ItemId) -> Option<ItemId> {
        let (name, scope) = (&source[call].name, source[call].scope);
        let all = self.definitions.get(name)?;
        let may_make_it = |text: &String| {
            let made =
                text.split("macro_rules").skip(1).map(|it| it.trim_start_matches([' ', '!']));
            made.into_iter().any(|rest| rest.starts_with('$') || rest.starts_with(name))
        };
        let path = source.text(call).split('!').next()?;
        let start = path.split_once("::").map(|it| it.0.trim());
        // Such a macro's own calls go by path.
        let is_bare =
            start.is_none() && (call == root || all.len() == 1 || !self.has_local_inner_macros);
        let in_text = all.iter().rfind(|&&id| is_bare && id < root && source.reaches(id, scope));
        let id = *in_text.or_else(|| {
            all.first().filter(|&&id| all.len() == 1 && self.is_path_to(source, id, start, scope))
        })?;
        (source[id].is_as_written() && !self.makers.iter().any(may_make_it)).then_some(id)
    }

    /// Whether a call whose path has this `start`, or else an import in its scope, leads to the macro.
    fn is_path_to(&self, source: &Crate, id: ItemId, start: Option<&str>, scope: ScopeId) -> bool {
        let name = &source[id].name;
        let is_inward = |first: &str| matches!(first, "crate" | "self" | "super");
        let imports = self.imports.get(name).map_or(&[][..], Vec::as_slice);
        let is_own = |path: &Vec<String>| {
            path.last() == Some(name) && (path.len() == 1 || is_inward(&path[0]))
        };
        let has_path =
            source[id].has_attribute("macro_export") || imports.iter().any(|it| it.len() == 1);
        let is_imported =
            || source.scopes[scope.0].imports.iter().any(|it| it.name.as_ref() == Some(name));
        has_path && imports.iter().all(is_own) && start.map_or_else(is_imported, is_inward)
    }
}
