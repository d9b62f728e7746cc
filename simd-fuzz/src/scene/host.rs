//! The function that holds the loop, and the module around it.

use super::draft::Draft;
use super::{FOREIGN_TARGETS, NATIVE_TARGET};
use crate::generate::text;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Host {
    #[default]
    Free,
    Unsafe,
    /// It has these words before `fn`.
    Qualified(&'static str),
    ReturnsImplTrait,
    /// A method with this receiver, which logs its drop.
    Method(&'static str),
    DefaultMethod,
    /// The trait's declaration of the method has `#[track_caller]`.
    TrackedByTrait,
    /// A macro adds the attribute to a function that it is given.
    PassedToMacro,
    /// A macro writes the signature, and is given the body.
    BodyPassedToMacro,
}

const PARAMETERS: [(&str, &str); 4] =
    [("a: &[$T]", "a"), ("b: &[$T]", "b"), ("out: &mut [$T]", "out"), ("k: $T", "k")];

impl Draft {
    pub fn module(&mut self) -> String {
        let body = self.function_body();
        let is_used = |name| body.split(|c: char| !c.is_alphanumeric()).any(|word| word == name);
        let common = PARAMETERS.into_iter().filter(|&(_, name)| is_used(name));
        let common = common.map(|(parameter, name)| (parameter.to_owned(), name.to_owned()));
        let parameters: Vec<_> = common.chain(self.parameters.iter().cloned()).collect();

        let (mut definition, receiver) = self.definition(&parameters, &body);
        if !self.fragments.is_empty() {
            let (matchers, arguments) = lists(&self.fragments);
            definition = macro_call("write_f", &matchers, &definition, &arguments);
        }
        let generics = angled("::", &lists(&self.generics).1);
        let mut call = format!("{receiver}f{generics}({})", lists(&parameters).1);
        if self.host == Host::Unsafe {
            call = format!("unsafe {{ {call} }}");
        }
        let items = self.lists.items.join("\n");
        let common = PARAMETERS.map(|(parameter, _)| parameter).join(", ");
        let module = format!(
            "use simd_fuzz_runner::scene::*;\n{items}\n{definition}\n\
             pub fn call({common}) {{\nnote(&{call});\n}}"
        );
        text::indent(&self.fill(&module))
    }

    /// The function with what holds it, and what a call has before its name.
    fn definition(&self, parameters: &[(String, String)], body: &str) -> (String, &'static str) {
        let targets = if self.is_foreign { FOREIGN_TARGETS } else { NATIVE_TARGET };
        let options: String = self.lists.options.iter().map(|text| format!(", {text}")).collect();
        let others = self.lists.attributes.join("\n");
        let attributes = format!("#[simd_core::vectorize({targets}{options})]\n{others}");
        let name = format!("fn f{}", angled("", &lists(&self.generics).0));
        let list = lists(parameters).0;
        let function = |qualifiers: &str, receiver: &str, result: &str| {
            format!("{attributes}\n{qualifiers}{name}({receiver}{list}) -> {result} {{\n{body}\n}}")
        };
        let method = function("", "&self, ", "$T");
        match self.host {
            Host::Unsafe => (function("unsafe ", "", "$T"), ""),
            Host::Qualified(words) => (function(words, "", "$T"), ""),
            Host::ReturnsImplTrait => (function("", "", "impl ::std::fmt::Debug"), ""),
            Host::Method(receiver) => {
                let method = function("", receiver, "$T");
                let definition = format!("struct Host(Loud);\nimpl Host {{\n{method}\n}}");
                (definition, "Box::new(Host(Loud(\"self\"))).")
            }
            Host::DefaultMethod => {
                (format!("trait Host {{\n{method}\n}}\nimpl Host for () {{}}"), "().")
            }
            Host::TrackedByTrait => {
                // A method without a body takes no patterns.
                let types = parameters.iter().filter_map(|(text, _)| text.split_once(": "));
                let unnamed: String = types.map(|(_, ty)| format!(", _: {ty}")).collect();
                let declaration = format!("#[track_caller]\n{name}(&self{unnamed}) -> $T;");
                let implementation = format!("impl Host for () {{\n{method}\n}}");
                (format!("trait Host {{\n{declaration}\n}}\n{implementation}"), "().")
            }
            Host::PassedToMacro if self.fragments.is_empty() => {
                let function = format!("{name}({list}) -> $T {{\n{body}\n}}");
                (macro_call("mark", "$f:item", &format!("{attributes}\n$f"), &function), "")
            }
            Host::BodyPassedToMacro if self.fragments.is_empty() => {
                let function = format!("{attributes}\n{name}($($p)*) -> $T $body");
                let arguments = format!("({list}) {{\n{body}\n}}");
                (macro_call("sign", "($($p:tt)*) $body:block", &function, &arguments), "")
            }
            _ => (function("", "", "$T"), ""),
        }
    }
}

/// The declarations and the arguments, each with commas between them.
fn lists(pairs: &[(String, String)]) -> (String, String) {
    let (declarations, arguments): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
    (declarations.join(", "), arguments.join(", "))
}

fn angled(prefix: &str, list: &str) -> String {
    if list.is_empty() { String::new() } else { format!("{prefix}<{list}>") }
}

fn macro_call(name: &str, matcher: &str, expansion: &str, arguments: &str) -> String {
    let definition = format!("macro_rules! {name} {{\n({matcher}) => {{\n{expansion}\n}};\n}}");
    format!("{definition}\n{name}! {{\n{arguments}\n}}")
}
