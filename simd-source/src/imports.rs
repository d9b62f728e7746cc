//! The leaves of a `use`.

use std::ops::Range;

use crate::ScopeId;
use crate::cfg::split;
use crate::lexer::{Class, Token, tokens};

/// The first segment of a path that begins with `::`.
pub const GLOBAL: &str = "";

#[derive(Debug)]
pub struct Import {
    /// A glob has none.
    pub name: Option<String>,
    pub path: Vec<String>,
    pub visible_in: ScopeId,
}

/// Those of a `use` or an `extern crate` in these bytes.
pub fn imports(text: &str, bytes: Range<usize>, visible_in: ScopeId) -> Vec<Import> {
    let (all, mut found) = (tokens(text, bytes), Vec::new());
    let mut leaf = |name, path| found.push(Import { name, path, visible_in });
    match &all[..] {
        [first, _, name, .., alias, _] | [first, _, name @ alias, _] if first.text == "extern" => {
            let path =
                if name.text == "self" { vec!["crate"] } else { vec![GLOBAL, GLOBAL, name.name()] };
            leaf(Some(alias.name().to_owned()), path.into_iter().map(str::to_owned).collect());
        }
        [_, tree @ .., _] => walk(text, tree, Vec::new(), &mut leaf),
        _ => {}
    }
    found
}

fn walk(
    text: &str,
    tree: &[Token],
    mut path: Vec<String>,
    leaf: &mut impl FnMut(Option<String>, Vec<String>),
) {
    for (index, token) in tree.iter().enumerate() {
        match (token.class, token.text) {
            (_, ":") if path.is_empty() => path.push(GLOBAL.to_owned()),
            (_, "*") => return leaf(None, path),
            (_, "as") => return leaf(tree.get(index + 1).map(|it| it.name().to_owned()), path),
            (_, "self") if !path.is_empty() => {}
            (Class::Word, _) => path.push(token.name().to_owned()),
            (Class::Group(_), _) => {
                let list = tokens(text, token.inside());
                return split(&list).for_each(|tree| walk(text, tree, path.clone(), leaf));
            }
            _ => {}
        }
    }
    if let Some(name) = path.last().cloned() {
        leaf(Some(name), path);
    }
}
