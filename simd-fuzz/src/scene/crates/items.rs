//! Constants, helpers and operators. Each makes an `i32` of another, and may use those before it.

use super::Writer;
use super::modules::{PREDICATES, Placed};

/// An expression of `VALUE`, in which `ITEM` is a path to the item.
#[derive(Clone)]
pub struct Step {
    item: Placed,
    template: String,
    /// A trait that must be in scope.
    needs: Option<Placed>,
}

const OPERATORS: [(&str, &str, &str); 4] =
    [("Add", "add", "+"), ("Sub", "sub", "-"), ("Mul", "mul", "*"), ("BitXor", "bitxor", "^")];

impl Writer {
    /// A value after one of the steps so far, as a module writes it.
    pub(super) fn stepped(&mut self, value: &str, from: usize) -> String {
        if self.steps.is_empty() {
            return value.to_owned();
        }
        let index = self.steps.len() - 1 - self.choices.below(self.steps.len());
        let Step { item, template, needs } = self.steps[index].clone();
        if let Some(Placed { module, name }) = needs.filter(|it| it.module != from) {
            self.add(from, format!("use {}::{name} as _;", self.absolute(module)));
        }
        template.replace("ITEM", &self.reach(&item, from)).replace("VALUE", value)
    }

    /// Declares an item, whose decoy has another number for `SALT`.
    pub(super) fn salted(&mut self, module: usize, template: &str) {
        let salt = 2 + self.choices.below(7);
        let [item, decoy] = [salt, salt + 9].map(|it| template.replace("SALT", &it.to_string()));
        self.declare(module, &item, &decoy);
    }

    pub(super) fn add_step(&mut self) {
        let (module, name) = (self.any_module(), self.name("item"));
        let (item, mut needs) = (Placed { module, name: name.clone() }, None);
        let template = choose! { self;
            3 => {
                let inner = self.stepped("v", module);
                let qualifiers = self.choices.pick(&["pub", "#[inline]\npub(crate)"]);
                self.salted(module, &format!("{qualifiers} fn {name}(v: i32) -> i32 {{ {inner} * SALT + 1 }}"));
                "ITEM(VALUE)".to_owned()
            },
            3 => self.constant(&item).to_owned(),
            1 => self.conditional_helper(&item).to_owned(),
            1 => self.helper_with_a_table(&item).to_owned(),
            1 => {
                self.label("an alias");
                let [own, decoy] = self.choices.pick(&[["u8", "i8"], ["i16", "u8"], ["i8", "i64"]]);
                self.declare(module, &format!("pub type {name} = {own};"), &format!("pub type {name} = {decoy};"));
                "((VALUE * 9) as ITEM as i32)".to_owned()
            },
            2 => {
                self.label("a generic helper");
                let (signature, body, template) = self.choices.pick(&[
                    ("<T: Copy + ::core::ops::Mul<Output = T> + From<u8>>(v: T) -> T", "v * T::from(SALT)", "ITEM(VALUE)"),
                    ("<const N: usize>(v: [i32; N]) -> i32", "v[N - 1] * SALT", "ITEM([3, VALUE])"),
                    ("<const N: i32>(v: i32) -> i32", "v * SALT + N", "ITEM::<4>(VALUE)"),
                    ("(v: i32, step: impl Fn(i32) -> i32) -> i32", "step(v * SALT)", "ITEM(VALUE, |w| w ^ 5)"),
                ]);
                self.salted(module, &format!("pub fn {name}{signature} {{ {body} }}"));
                template.to_owned()
            },
            1 => {
                self.refusable("a helper from a macro's fragments");
                let (rule, input) = self.choices.pick(&[
                    ("($k:expr) => { pub fn NAME(v: i32) -> i32 { v * $k } }", "1 + 2"),
                    ("($k:literal) => { pub fn NAME(v: i32) -> i32 { v -$k } }", "-3"),
                    ("($($t:ty, $k:tt);*) => { pub fn NAME(v: i32) -> i32 { 0 $(+ ((v as $t as i32) $k 3))* } }", "u8, <<; i8, ^"),
                    ("($v:ident) => { pub fn NAME($v: i32) -> i32 { let v = 5; $v * v } }", "v"),
                ]);
                let (rule, maker) = (rule.replace("NAME", &name), self.name("other"));
                self.add(module, format!("macro_rules! {maker} {{\n{rule};\n}}\n{maker}!({input});"));
                "ITEM(VALUE)".to_owned()
            },
            2 => {
                self.label("a trait's method");
                let (method, home) = (self.name("method"), self.any_module());
                let (receiver, value) = self.choices.pick(&[("self", "self"), ("&self", "*self")]);
                let signature = format!("fn {method}({receiver}) -> i32");
                self.add(module, format!("pub trait {name}: Sized {{\n{signature} {{ 77 }}\n}}"));
                let path = self.reach(&item, home);
                self.salted(home, &format!("impl {path} for i32 {{\n{signature} {{ {value} * SALT }}\n}}"));
                if path != name && !path.ends_with(&format!("::{name}")) {
                    self.refusable("an impl of a renamed trait");
                }
                needs = Some(item.clone());
                format!("(VALUE as i32).{method}()")
            },
            4 => self.newtype(&item, &mut needs),
        };
        self.steps.push(Step { item, template, needs });
    }

    fn constant(&mut self, Placed { module, name }: &Placed) -> &'static str {
        self.label("a constant");
        let (declaration, template) = self.choices.pick(&[
            ("const NAME: i32 = SALT;", "(VALUE * ITEM)"),
            ("const NAME: u8 = !(SALT << 3) / 3;", "(VALUE + ITEM as i32)"),
            ("const NAME: i8 = (SALT * 40u32) as i8 >> 1;", "(VALUE ^ ITEM as i32)"),
            ("const NAME: f32 = SALT.0 / 4.0;", "((VALUE as f32 * ITEM) as i32)"),
            ("static NAME: i32 = -SALT;", "(VALUE - ITEM)"),
            ("const NAME: [i16; 4] = [1, SALT, -SALT, 7];", "(ITEM[(VALUE & 3) as usize] as i32)"),
            ("static NAME: [[u8; 2]; 2] = [[1, 2], [SALT, 4]];", "(VALUE + ITEM[1][0] as i32)"),
        ]);
        self.salted(*module, &format!("pub {}", declaration.replace("NAME", name)));
        template
    }

    fn conditional_helper(&mut self, Placed { module, name }: &Placed) -> &'static str {
        self.label("conditional code in a helper");
        let body = self.choices.pick(&[
            "#[cfg(HOLDS)]\nlet v = v * SALT;\n#[cfg(not(HOLDS))]\nlet v = v + 50;\nv",
            "match v & 3 {\n#[cfg(not(HOLDS))]\n0 => 50,\n#[cfg(HOLDS)]\n1 => SALT,\n_ => v,\n}",
            "#[cfg(HOLDS)]\n{\nv * SALT\n}\n#[cfg(not(HOLDS))]\n{\nv + 50\n}",
        ]);
        let body = body.replace("HOLDS", self.choices.pick(&PREDICATES));
        self.salted(*module, &format!("pub fn {name}(v: i32) -> i32 {{\n{body}\n}}"));
        "ITEM(VALUE)"
    }

    /// Its module has another table of the same name.
    fn helper_with_a_table(&mut self, Placed { module, name }: &Placed) -> &'static str {
        self.label("a helper's own table");
        let (table, keyword) = (self.name("TABLE"), self.choices.pick(&["const", "static"]));
        let length = self.choices.pick(&[4, 32]);
        let values: String = (1..length).map(|at| format!(", {}", at * 7 % 23)).collect();
        let declaration = format!("{keyword} {table}: [i16; {length}]");
        self.add(*module, format!("{declaration} = [50; {length}];"));
        let element = format!("{table}[v as usize % {length}] as i32");
        let body = format!("{declaration} = [SALT{values}];\n{element}");
        self.salted(*module, &format!("pub fn {name}(v: i32) -> i32 {{\n{body}\n}}"));
        "ITEM(VALUE)"
    }

    fn newtype(&mut self, item: &Placed, needs: &mut Option<Placed>) -> String {
        self.add(
            item.module,
            format!("#[derive(Clone, Copy)]\npub struct {}(pub i32);", item.name),
        );
        let home = self.any_module();
        let (ty, inner) = (self.reach(item, home), self.stepped("self.0", home));
        choose! { self;
            2 => {
                self.label("an operator");
                let (name, method, sign) = self.choices.pick(&OPERATORS);
                let mut add = |other: &str, salt: &str| {
                    let body = format!("fn {method}(self, other: {other}) -> Self {{ Self({inner} * SALT - other.0 * {salt}) }}");
                    self.salted(home, &format!("impl ::core::ops::{name}<{other}> for {ty} {{\ntype Output = Self;\n{body}\n}}"));
                };
                add(&ty, "2");
                add(&format!("&{ty}"), "5");
                format!("(ITEM(VALUE) {sign} {}ITEM(3)).0", self.choices.pick(&["", "&"]))
            },
            1 => {
                self.label("a conversion");
                self.salted(home, &format!("impl From<{ty}> for i32 {{\nfn from(v: {ty}) -> i32 {{ v.0 * SALT }}\n}}"));
                "i32::from(ITEM(VALUE))".to_owned()
            },
            1 => {
                self.label("an associated constant");
                self.salted(home, &format!("impl {ty} {{\npub const STEP: i32 = SALT;\n}}"));
                "(VALUE * ITEM::STEP)".to_owned()
            },
            1 => {
                self.label("a method's constant parameter");
                let method = self.name("method");
                self.salted(home, &format!("impl {ty} {{\npub fn {method}<const N: u8, const M: usize>(self) -> i32 {{ self.0 * N as i32 + M as i32 * SALT }}\n}}"));
                format!("ITEM(VALUE).{method}::<3, 5>()")
            },
            3 => {
                let method = self.name("method");
                let [own, rival] = [(); 2].map(|()| self.choices.pick(&["self", "&self"]));
                let has_rival = self.choices.chance(50);
                let is_private = has_rival && self.choices.chance(15);
                let visibility = if is_private { "" } else { "pub " };
                self.salted(home, &format!("impl {ty} {{\n{visibility}fn {method}({own}) -> i32 {{ {inner} * SALT }}\n}}"));
                if has_rival {
                    self.label("a trait's method beside a type's own");
                    if own != rival || is_private {
                        self.refusable("a trait's method that may come first");
                    }
                    let (name, signature) = (self.name("Rival"), format!("fn {method}({rival}) -> i32"));
                    self.add(home, format!("pub trait {name} {{\n{signature};\n}}\nimpl {name} for {ty} {{\n{signature} {{ self.0 - 50 }}\n}}"));
                    *needs = Some(Placed { module: home, name });
                }
                format!("ITEM(VALUE).{method}()")
            },
        }
    }
}
