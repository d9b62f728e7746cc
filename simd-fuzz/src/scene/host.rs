//! The function that holds the loop, and the module around it.

use super::draft::Draft;
use super::{FOREIGN_TARGETS, NATIVE_TARGET};
use crate::generate::text;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Host {
    #[default]
    Free,
    Unsafe,
    Generic,
    ReturnsImplTrait,
    /// Its receiver logs its drop.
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
        let extra = self.parameters.iter().map(|(parameter, value)| (&**parameter, &**value));
        let (parameters, arguments): (Vec<_>, Vec<_>) = common.chain(extra).unzip();
        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));

        let (mut definition, callee) = self.definition(&parameters, &body);
        if !self.fragments.is_empty() {
            let (matchers, values): (Vec<_>, Vec<_>) = self.fragments.iter().cloned().unzip();
            definition =
                macro_call("write_f", &matchers.join(", "), &definition, &values.join(", "));
        }
        let mut call = format!("{callee}({arguments})");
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

    /// The function with what holds it, and the path to call it by.
    fn definition(&self, parameters: &str, body: &str) -> (String, &'static str) {
        let targets = if self.is_foreign { FOREIGN_TARGETS } else { NATIVE_TARGET };
        let others = self.lists.attributes.join("\n");
        let attributes = format!("#[simd_core::vectorize({targets})]\n{others}");
        let function = |start: &str, result: &str| {
            format!("{attributes}\n{start}{parameters}) -> {result} {{\n{body}\n}}")
        };
        let method = function("fn f(&self, ", "$T");
        match self.host {
            Host::Unsafe => (function("unsafe fn f(", "$T"), "f"),
            Host::Generic => (function("fn f<'l, U: 'l, const C: usize>(", "$T"), "f::<(), 2>"),
            Host::ReturnsImplTrait => (function("fn f(", "impl ::std::fmt::Debug"), "f"),
            Host::Method(start) => {
                let method = function(start, "$T");
                (
                    format!("struct Host(Loud);\nimpl Host {{\n{method}\n}}"),
                    "Host(Loud(\"self\")).f",
                )
            }
            Host::DefaultMethod => {
                (format!("trait Host {{\n{method}\n}}\nimpl Host for () {{}}"), "().f")
            }
            Host::TrackedByTrait => {
                let types = self.parameter_types(parameters);
                let declaration = format!("#[track_caller]\nfn f(&self, {types}) -> $T;");
                (
                    format!("trait Host {{\n{declaration}\n}}\nimpl Host for () {{\n{method}\n}}"),
                    "().f",
                )
            }
            Host::PassedToMacro if self.fragments.is_empty() => {
                let function = format!("\nfn f({parameters}) -> $T {{\n{body}\n}}\n");
                (macro_call("mark", "$f:item", &format!("{attributes}\n$f"), &function), "f")
            }
            Host::BodyPassedToMacro if self.fragments.is_empty() => {
                let function = format!("{attributes}\nfn f($($p)*) -> $T $body");
                let arguments = format!("({parameters}) {{\n{body}\n}}");
                (macro_call("sign", "($($p:tt)*) $body:block", &function, &arguments), "f")
            }
            _ => (function("fn f(", "$T"), "f"),
        }
    }

    /// A method without a body takes no patterns.
    fn parameter_types(&self, parameters: &str) -> String {
        let types = parameters.split(", ").filter_map(|parameter| parameter.split_once(": "));
        types.map(|(_, ty)| format!("_: {ty}")).collect::<Vec<_>>().join(", ")
    }
}

fn macro_call(name: &str, matcher: &str, expansion: &str, arguments: &str) -> String {
    format!(
        "macro_rules! {name} {{\n({matcher}) => {{\n{expansion}\n}};\n}}\n{name}! {{\n{arguments}\n}}"
    )
}
