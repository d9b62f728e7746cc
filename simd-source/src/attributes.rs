//! What an item's attributes do to it. One that is not known here could do anything.

use std::ops::Range;

use crate::Configuration;
use crate::cfg::split;
use crate::lexer::{Class, Token, tokens};

/// They change nothing that an item declares or computes.
const INERT: &[&str] = &[
    "allow",
    "automatically_derived",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "ignore",
    "inline",
    "lanewise",
    "link_section",
    "macro_export",
    "macro_use",
    "must_use",
    "no_mangle",
    "non_exhaustive",
    "should_panic",
    "target_feature",
    "track_caller",
    "unsafe",
    "used",
    "vectorize",
    "warn",
];

const STANDARD_DERIVES: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// An item's attributes, once each `cfg_attr` is resolved.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub is_excluded: bool,
    /// Predicates that are only guessed to hold.
    pub premises: Vec<String>,
    /// The last name of each attribute.
    pub names: Vec<String>,
    /// The last name of each trait.
    pub derives: Vec<String>,
    /// The operands of `repr`, without spaces.
    pub representations: Vec<String>,
    pub path: Option<String>,
    /// Whether one of them may be a macro that rewrites the item.
    pub may_rewrite: bool,
}

impl Attributes {
    pub fn read(&mut self, text: &str, all: &[Range<usize>], configuration: &Configuration) {
        for bytes in all {
            self.apply(text, &tokens(text, bytes.clone()), configuration);
        }
    }

    fn apply(&mut self, text: &str, attribute: &[Token], configuration: &Configuration) {
        let path = attribute.iter().take_while(|it| it.class == Class::Word || it.text == ":");
        let (Some(name), Some(last)) = (path.last(), attribute.last()) else { return };
        let list = if last.class == Class::Group(b'(') { last.inside() } else { 0..0 };
        let list = tokens(text, list);
        let mut operands = split(&list);
        match name.text {
            "cfg" | "cfg_attr" => {
                let Some(predicate) = operands.next() else { return };
                let bytes = predicate[0].bytes.start..predicate[predicate.len() - 1].bytes.end;
                let holds = self.test(&text[bytes], configuration);
                self.is_excluded |= !holds && name.text == "cfg";
                operands.filter(|_| holds).for_each(|it| self.apply(text, it, configuration));
            }
            "test" | "bench" => self.is_excluded |= !configuration.holds("test"),
            "derive" => self.derives.extend(operands.map(|it| it[it.len() - 1].text.to_owned())),
            "repr" => self.representations.extend(operands.map(|operand| {
                operand.iter().flat_map(|it| it.text.split_whitespace()).collect::<String>()
            })),
            "path" => self.path = Some(last.text.trim_matches('"').to_owned()),
            name => {
                let is_for_a_tool =
                    matches!(attribute[0].text, "clippy" | "rustfmt" | "diagnostic");
                // After another crate's `derive`, it is one that the derive macro reads, such as `serde`.
                let is_helper =
                    self.derives.iter().any(|it| !STANDARD_DERIVES.contains(&it.as_str()));
                self.may_rewrite |= !is_for_a_tool && !is_helper && !INERT.contains(&name);
                self.names.push(name.to_owned());
            }
        }
    }

    fn test(&mut self, predicate: &str, configuration: &Configuration) -> bool {
        let (holds, premise) = configuration.test(predicate);
        self.premises.extend(premise);
        holds
    }
}
