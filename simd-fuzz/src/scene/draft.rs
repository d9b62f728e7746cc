//! The parts of a scene, and the ways for a twist to add to them.
//!
//! Twists write templates. `$T` is the element type and `$3` is 3 as a literal of it. `~` is the
//! twist's number, which keeps its names apart from those of the others.

use super::host::Host;
use super::loops::{Sink, Spelling};
use super::{Edition, Element};
use crate::choices::Choices;
use crate::verdict::Leeway;

#[derive(Default)]
pub struct Draft {
    pub choices: Choices,
    pub element: Element,
    pub edition: Edition,
    pub spelling: Spelling,
    pub sink: Sink,
    pub host: Host,
    pub twists: Vec<&'static str>,
    pub leeway: Leeway,
    pub lists: Lists,
    pub slots: Slots,
    /// The parameters after `k`, with their arguments.
    pub parameters: Vec<(String, String)>,
    /// If there are any, a macro writes the function: its matchers, with their arguments.
    pub fragments: Vec<(String, String)>,
    /// The function's generic parameters, with their arguments.
    pub generics: Vec<(String, String)>,
    /// Whether the chain's closure takes what it uses by value.
    pub moves: bool,
    /// Whether a chain is the function's last expression, where nothing else must follow it.
    pub ends_in_chain: bool,
    /// Whether the attribute names only the targets of another architecture.
    pub is_foreign: bool,
    /// How many twists have begun.
    pub number: usize,
}

/// What every twist may add to, in the order of the text.
#[derive(Default)]
pub struct Lists {
    pub items: Vec<String>,
    /// Those of `#[vectorize]`, after the targets.
    pub options: Vec<String>,
    pub attributes: Vec<String>,
    /// The function's first statements. A kept chain is made after them.
    pub early: Vec<String>,
    /// The statements, and the starts of scopes, between those and the loop.
    pub middle: Vec<String>,
    /// The statements of an iteration. They may read and shadow its value, `x`.
    pub body: Vec<String>,
    /// Adapters for a chain of elements.
    pub adapters: Vec<String>,
    /// What follows the loop, last first.
    pub closing: Vec<String>,
}

/// What one twist may replace.
#[derive(Default)]
pub struct Slots {
    /// In place of `a`.
    pub input: Option<String>,
    /// In place of `out`.
    pub output: Option<String>,
    /// An iterator of elements, in place of the input's.
    pub source: Option<String>,
    /// In place of `i` as the input's index.
    pub index: Option<String>,
    /// The end of the indices.
    pub bound: Option<String>,
    /// In place of the variable that holds a loop's result.
    pub accumulator: Option<String>,
    /// What stands before `for` or `while`.
    pub label: Option<String>,
    /// What `collect` makes, or `extend` adds to.
    pub collection: Option<String>,
    /// A function that turns each value into the item to collect.
    pub record: Option<String>,
    /// The method call that ends a chain which sums.
    pub sum: Option<String>,
    /// An expression with `CHAIN` in it, in place of the chain.
    pub around_chain: Option<String>,
    /// The function's last expression, in place of `k`.
    pub tail: Option<String>,
}

impl Draft {
    pub fn new(choices: Choices) -> Self {
        Self { choices, ..Self::default() }
    }

    /// Makes a part that the shrinker can simplify alone.
    pub fn part(&mut self, make: impl FnOnce(&mut Self)) {
        self.choices.open(std::any::type_name_of_val(&make));
        make(self);
        self.choices.close();
    }

    pub fn pick(&mut self, options: &[&'static str]) -> &'static str {
        self.choices.pick(options)
    }

    pub fn is_integer(&self) -> bool {
        self.element != Element::F32
    }

    pub fn fill(&self, template: &str) -> String {
        let text = template.replace('~', &self.number.to_string());
        let text = text.replace("$T", self.element.name());
        let mut pieces = text.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            filled.extend(match &piece[..piece.len() - rest.len()] {
                "" => ["$", "", rest],
                digits => [digits, if self.is_integer() { "" } else { ".0" }, rest],
            });
        }
        filled
    }

    /// Names a twist that must build.
    pub fn accepted(&mut self, name: &'static str) -> &mut Self {
        self.twists.push(name);
        self
    }

    /// Names a twist that the macro may refuse.
    pub fn refusable(&mut self, name: &'static str) -> &mut Self {
        self.leeway = self.leeway.max(Leeway::Refusal);
        self.accepted(name)
    }

    /// Names a twist that gives a standard name another meaning.
    pub fn deceptive(&mut self, name: &'static str) -> &mut Self {
        self.leeway = Leeway::Rejection;
        self.accepted(name)
    }

    fn add(&mut self, list: fn(&mut Lists) -> &mut Vec<String>, template: &str) -> &mut Self {
        let text = self.fill(template);
        list(&mut self.lists).push(text);
        self
    }

    pub fn set(&mut self, slot: fn(&mut Slots) -> &mut Option<String>, text: &str) -> &mut Self {
        *slot(&mut self.slots) = Some(self.fill(text));
        self
    }

    pub fn item(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.items, template)
    }

    pub fn attribute(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.attributes, template)
    }

    pub fn option(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.options, template)
    }

    pub fn early(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.early, template)
    }

    pub fn middle(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.middle, template)
    }

    pub fn inner(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.body, template)
    }

    pub fn adapter(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.adapters, template)
    }

    pub fn late(&mut self, template: &str) -> &mut Self {
        self.add(|lists| &mut lists.closing, template)
    }

    /// Puts the loop in a scope.
    pub fn enclose(&mut self, start: &str, end: &str) -> &mut Self {
        self.middle(start).late(end)
    }

    /// Gives the iteration's value, `x`, a new one.
    pub fn step(&mut self, value: &str) -> &mut Self {
        self.inner(&format!("let x = {value};"))
    }

    /// A step in which these statements change a variable, `y~`.
    pub fn with_variable(&mut self, statements: &str) -> &mut Self {
        self.inner(&format!("let mut y~ = x;\n{{\n{statements}\n}}")).step("y~")
    }

    pub fn parameter(&mut self, declaration: &str, argument: &str) -> &mut Self {
        self.parameters.push((self.fill(declaration), self.fill(argument)));
        self
    }

    pub fn generic(&mut self, declaration: &str, argument: &str) -> &mut Self {
        self.generics.push((self.fill(declaration), self.fill(argument)));
        self
    }

    pub fn fragment(&mut self, matcher: &str, argument: &str) -> &mut Self {
        self.fragments.push((self.fill(matcher), self.fill(argument)));
        self
    }
}
