//! Expands a `macro_rules!`, from text to text. Where rustc might read a call otherwise, it gives nothing.

mod fragments;
mod matcher;
mod template;
mod trees;

use std::collections::BTreeSet;

use matcher::Matcher;
use template::Template;
pub use trees::Written;
use trees::{MAX_NESTING, names, trees, with_doc_attributes};

/// rustc's reading of a call is not known.
struct Unsure;

struct Rule {
    matcher: Matcher,
    template: Template,
    names: BTreeSet<String>,
}

pub struct Rules(Vec<Rule>);

impl Rules {
    pub fn parse(text: &str) -> Option<Self> {
        let rule = |parts: &[crate::lexer::Token]| {
            let [matcher, _, template, ..] = parts else { return None };
            let (matcher, template) = (matcher.group()?, template.group()?);
            Some(Rule {
                matcher: Matcher::parse(matcher, 0)?,
                template: Template::parse(template, 0)?,
                names: names(template),
            })
        };
        trees(text).chunks(4).map(rule).collect::<Option<_>>().map(Self)
    }

    /// What a call writes, in at most `room` bytes.
    pub fn expand(&self, input: &str, room: usize) -> Option<Written> {
        let input = &with_doc_attributes(input, MAX_NESTING)?;
        let all = trees(input);
        for rule in &self.0 {
            let Some(captures) = rule.matcher.captures(input, &all).ok()? else { continue };
            let shared = captures.texts().flat_map(names).filter(|it| rule.names.contains(it));
            return Some(Written::new(rule.template.fill(&captures, room)?, shared.collect()));
        }
        None
    }
}
