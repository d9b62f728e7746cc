//! The function that has the attribute, and the `call` that gives it records.

use super::Writer;
use super::modules::Placed;
use super::records::Shape;
use crate::scene::NATIVE_TARGET;

impl Writer {
    pub(super) fn add_function(&mut self) {
        let (shape, module) = (self.part(Self::record), self.any_module());
        let (ty, body) = (self.spelling(&shape, module), self.part(|it| it.body(&shape, module)));
        let name = self.name("run");
        let function = format!(
            "#[simd_core::vectorize({NATIVE_TARGET})]\n\
             pub fn {name}(ours: &mut [{ty}], theirs: &[{ty}], out: &mut [i32], k: i32) -> impl ::core::fmt::Debug + use<> {{\n\
             let _ = (&ours, &theirs, &out, k);\n{body}\n}}"
        );
        // A function that returns `impl Trait` is expanded in another way.
        let function = match self.choices.chance(20) || body.contains("collect") {
            true => function,
            false => function.replace("impl ::core::fmt::Debug + use<>", "i32"),
        };
        self.add(module, function);
        let (value, path) = (self.value(&shape, "v", 0), self.absolute(module));
        self.add(
            0,
            format!(
                "pub fn call(a: &[i32], b: &[i32], out: &mut [i32], k: i32) {{\n\
             let make = |&v: &i32| {value};\n\
             let mut ours: Vec<_> = a.iter().map(make).collect();\n\
             let theirs: Vec<_> = b.iter().map(make).collect();\n\
             simd_fuzz_runner::scene::note(&{path}::{name}(&mut ours, &theirs, out, k));\n\
             simd_fuzz_runner::scene::note(&ours);\n}}"
            ),
        );
    }

    fn body(&mut self, shape: &Shape, module: usize) -> String {
        let is_indexed = self.choices.chance(40);
        let [ours, theirs, out] =
            if is_indexed { ["ours[i]", "theirs[i]", "out[i]"] } else { ["(*p)", "(*q)", "*o"] };
        let (x, own) = (self.read(shape, theirs, module), self.read(shape, ours, module));
        let start = format!("let x = {x} + k;\nlet x = {};", self.stepped("x", module));
        let is_plain = shape.is_plain();
        let effect = choose! { self;
            2 => format!("{out} = x ^ {own};"),
            4 => self.write(shape, ours, module),
            2 => format!("if x > {own} {{\n{}\n}}", self.write(shape, ours, module)),
            1 => format!("total += x * {own};"),
            3 if is_plain => {
                self.label("a whole record");
                format!("{ours} = {};", self.value(shape, "x", module))
            },
            1 if is_plain => {
                self.label("a copy");
                format!("if x & 1 == 0 {{\n{ours} = {theirs};\n}}")
            },
            1 if is_plain => {
                self.label("a changed copy");
                format!("let mut copy = {theirs};\n{}\n{ours} = copy;", self.write(shape, "copy", module))
            },
            1 if is_plain && matches!(shape, Shape::Struct(..)) => {
                self.label("a derived comparison");
                format!("{out} = x + ({ours} {} {theirs}) as i32;", self.choices.pick(&["==", "!=", "<", ">="]))
            },
            1 if is_plain => {
                self.label("collected records");
                let (x, value) = (self.read(shape, "q", module), self.value(shape, "x", module));
                return format!("theirs.iter().map(|q| {{\nlet x = {x};\n{value}\n}}).collect::<Vec<_>>()");
            },
        };
        let head = if is_indexed {
            "for i in 0..out.len().min(ours.len()).min(theirs.len())"
        } else {
            "for ((p, q), o) in ours.iter_mut().zip(theirs).zip(out)"
        };
        format!("let mut total = 0;\n{head} {{\n{start}\n{effect}\n}}\ntotal")
    }

    /// An `i32` from a leaf of a record, which a helper may fetch.
    fn read(&mut self, shape: &Shape, record: &str, module: usize) -> String {
        let (path, _) = self.choices.pick(&shape.leaves());
        choose! { self;
            4 => format!("({record}{path} as i32)"),
            1 if matches!(shape, Shape::Struct(..)) => {
                self.label("a record's method");
                let (home, name) = (self.any_module(), self.name("method"));
                let (ty, value) = (self.spelling(shape, home), self.stepped(&format!("(self{path} as i32)"), home));
                self.salted(home, &format!("impl {ty} {{\npub fn {name}(&self) -> i32 {{ {value} + SALT }}\n}}"));
                format!("{record}.{name}()")
            },
            1 if matches!(shape, Shape::Struct(..)) => {
                let Shape::Struct(item, ..) = shape else { unreachable!("it was just matched") };
                self.label("a pattern");
                if !shape.is_plain() {
                    self.refusable("a pattern on a record that is not all numbers");
                }
                let end = path[1..].find(['.', '[']).map_or(path.len(), |at| at + 1);
                let (ty, field, rest) = (self.reach(item, module), &path[1..end], &path[end..]);
                format!("({{ let {ty} {{ {field}: part, .. }} = {}; part{rest} as i32 }})", if record == "q" { "*q" } else { record })
            },
        }
    }

    /// Statements that store what depends on `x` in some leaves of a record.
    fn write(&mut self, shape: &Shape, record: &str, module: usize) -> String {
        let store = |this: &mut Self, record: &str, module| {
            let (path, leaf) = this.choices.pick(&shape.leaves());
            format!("{record}{path} = {};", this.value(&leaf, "x", module))
        };
        choose! { self;
            3 => store(self, record, module),
            2 => [(); 3].map(|()| store(self, record, module)).join("\n"),
            1 => {
                self.label("a helper that writes");
                let (home, name) = (self.any_module(), self.name("set"));
                let (ty, body) = (self.spelling(shape, home), store(self, "record", home));
                self.salted(home, &format!("pub fn {name}(record: &mut {ty}, x: i32) {{\nlet x = x * SALT;\n{body}\n}}"));
                let path = self.reach(&Placed { module: home, name }, module);
                format!("{path}(&mut {record}, x);")
            },
        }
    }
}
