//! Expands a `macro_rules!`, from text to text. Where rustc might read a call otherwise, it gives nothing.

mod fragments;
mod matcher;
mod template;
mod trees;

use std::collections::BTreeSet;

use matcher::Matcher;
use template::Template;
pub use trees::Written;
use trees::{trees, variables};

/// rustc's reading of a call is not known.
struct Unsure;

struct Rule {
    matcher: Matcher,
    template: Template,
    variables: BTreeSet<String>,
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
                variables: variables(template),
            })
        };
        trees(text).chunks(4).map(rule).collect::<Option<_>>().map(Self)
    }

    /// What a call writes, in at most `room` bytes. Text has no hygiene, so the rule and the input may
    /// share only the names of items.
    pub fn expand(
        &self,
        input: &str,
        room: usize,
        is_item: impl Fn(&str) -> bool,
    ) -> Option<Written> {
        // A doc comment is an attribute to rustc, which may decide between rules.
        if self.0.len() > 1 && ["///", "//!", "/**", "/*!"].iter().any(|it| input.contains(it)) {
            return None;
        }
        let all = trees(input);
        for rule in &self.0 {
            let Some(captures) = rule.matcher.captures(input, &all).ok()? else { continue };
            let given = captures.texts().flat_map(variables);
            let mut shared = given.filter(|name| rule.variables.contains(name));
            let text =
                shared.all(|name| is_item(&name)).then(|| rule.template.fill(&captures, room));
            return text?.map(Written::new);
        }
        None
    }
}
