//! Structs, tuples and enums with fields of any types, in any representation.

use super::Writer;
use super::modules::Placed;

const DERIVES: &str = "#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]";

const NUMBERS: [&str; 11] =
    ["i32", "u8", "f32", "i16", "u16", "i8", "u32", "i64", "u64", "f64", "usize"];

/// Types that no lane holds, each with a value.
const OPAQUE: [(&str, &str); 6] = [
    ("::core::cell::Cell<u16>", "::core::cell::Cell::new(7)"),
    ("::core::sync::atomic::AtomicU32", "::core::sync::atomic::AtomicU32::new(7)"),
    ("Option<u8>", "None"),
    ("char", "'x'"),
    ("String", "String::new()"),
    ("&'static i32", "&7"),
];

#[derive(Clone)]
pub enum Shape {
    Number(&'static str),
    Bool,
    Enum(Placed),
    Array(Box<Shape>, usize),
    Tuple(Vec<Shape>),
    /// With the name of each field, and its argument if it is generic.
    Struct(Placed, Vec<(String, Shape)>, Option<&'static str>),
    Opaque(&'static str, &'static str),
}

impl Shape {
    fn parts(&self) -> Vec<(String, &Self)> {
        match self {
            Self::Array(element, length) => {
                (0..*length).map(|at| (format!("[{at}]"), &**element)).collect()
            }
            Self::Tuple(parts) => {
                parts.iter().enumerate().map(|(at, it)| (format!(".{at}"), it)).collect()
            }
            Self::Struct(_, fields, _) => {
                fields.iter().map(|(name, it)| (format!(".{name}"), it)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Each number, `bool` and enum within, after what leads to it.
    pub fn leaves(&self) -> Vec<(String, Self)> {
        if matches!(self, Self::Number(_) | Self::Bool | Self::Enum(_)) {
            return vec![(String::new(), self.clone())];
        }
        let within = |(start, part): (String, &Self)| {
            part.leaves().into_iter().map(move |(rest, leaf)| (format!("{start}{rest}"), leaf))
        };
        self.parts().into_iter().flat_map(within).collect()
    }

    pub fn is_plain(&self) -> bool {
        !matches!(self, Self::Opaque(..)) && self.parts().iter().all(|it| it.1.is_plain())
    }
}

impl Writer {
    /// The type of a slice's elements.
    pub(super) fn record(&mut self) -> Shape {
        choose! { self;
            8 => self.structure(0),
            1 => self.tuple(0),
        }
    }

    fn number(&mut self) -> Shape {
        Shape::Number(self.choices.pick(&NUMBERS))
    }

    fn field(&mut self, depth: usize) -> Shape {
        self.part(|this| {
            choose! { this;
                14 => this.number(),
                2 => Shape::Bool,
                2 => this.enumeration(),
                2 => Shape::Array(Box::new(this.number()), 1 + this.choices.below(4)),
                1 if depth == 0 => this.tuple(1),
                2 if depth == 0 => this.structure(1),
            }
        })
    }

    fn tuple(&mut self, depth: usize) -> Shape {
        self.label("a tuple");
        Shape::Tuple((0..2 + self.choices.below(2)).map(|_| self.field(depth)).collect())
    }

    fn enumeration(&mut self) -> Shape {
        self.label("an enum");
        let (module, name) = (self.any_module(), self.name("Kind"));
        let (repr, variants) = self.choices.pick(&[
            ("", "A, B, C"),
            ("", "A = -2, B = 5, C"),
            ("", "A = 300, B = 1, C"),
            ("#[repr(u8)]", "A = 200, B = 255, C = 0"),
            ("#[repr(i16)]", "B = -1, A, C"),
            ("#[repr(C)]", "C, B, A"),
        ]);
        self.add(module, format!("{DERIVES}\n{repr}\npub enum {name} {{ {variants} }}"));
        Shape::Enum(Placed { module, name })
    }

    fn structure(&mut self, depth: usize) -> Shape {
        let (module, name) = (self.any_module(), self.name("Record"));
        let count = 1 + self.choices.below(if depth == 0 { 5 } else { 3 });
        let mut shapes = Vec::from_iter((0..count).map(|_| self.field(depth)));
        if depth == 0 && self.choices.chance(20) {
            self.label("a field that no lane holds");
            let (ty, value) = self.choices.pick(&OPAQUE);
            shapes.insert(self.choices.below(count + 1), Shape::Opaque(ty, value));
        }
        let argument = match shapes[0] {
            Shape::Number(ty) if self.choices.chance(25) => Some(ty),
            _ => None,
        };
        let is_named = !self.choices.chance(25);
        let names = (0..).map(|at| if is_named { format!("f{at}") } else { at.to_string() });
        let fields = Vec::from_iter(names.zip(shapes));
        let mut lines = Vec::new();
        for (at, (name, shape)) in fields.iter().enumerate() {
            let ty = if at == 0 && argument.is_some() {
                "T".to_owned()
            } else {
                self.spelling(shape, module)
            };
            lines.push(if is_named { format!("pub {name}: {ty}") } else { format!("pub {ty}") });
        }
        let is_plain = fields.iter().all(|it| it.1.is_plain());
        let repr = choose! { self;
            12 => "",
            8 => "#[repr(C)]",
            1 if depth == 0 => "#[repr(align(16))]",
            1 if depth == 0 => "#[repr(C, align(8))]",
            1 if is_plain && depth == 0 && argument.is_none() => {
                self.refusable("a packed struct");
                self.choices.pick(&["#[repr(C, packed)]", "#[repr(packed(2))]"])
            },
        };
        let (derives, generics) =
            (if is_plain { DERIVES } else { "#[derive(Debug)]" }, argument.map_or("", |_| "<T>"));
        let text = |lines: &[String], repr: &str| {
            let (open, close) = if is_named { (" { ", " }") } else { ("(", ");") };
            format!(
                "{derives}\n{repr}\npub struct {name}{generics}{open}{}{close}",
                lines.join(", ")
            )
        };
        let reversed = Vec::from_iter(lines.iter().rev().cloned());
        self.declare(module, &text(&lines, repr), &text(&reversed, "#[repr(C)]"));
        Shape::Struct(Placed { module, name }, fields, argument)
    }

    /// A type, as a module writes it.
    pub(super) fn spelling(&mut self, shape: &Shape, from: usize) -> String {
        match shape {
            Shape::Number(ty) | Shape::Opaque(ty, _) => (*ty).to_owned(),
            Shape::Bool => "bool".to_owned(),
            Shape::Enum(item) | Shape::Struct(item, _, None) => self.reach(item, from),
            Shape::Struct(item, _, Some(argument)) => {
                format!("{}<{argument}>", self.reach(item, from))
            }
            Shape::Array(element, length) => {
                format!("[{}; {length}]", self.spelling(element, from))
            }
            Shape::Tuple(parts) => {
                format!(
                    "({})",
                    Vec::from_iter(parts.iter().map(|it| self.spelling(it, from))).join(", ")
                )
            }
        }
    }

    /// A value that depends on the `i32` that `seed` names, in another way for each leaf.
    pub(super) fn value(&mut self, shape: &Shape, seed: &str, from: usize) -> String {
        let parts =
            Vec::from_iter(shape.parts().into_iter().map(|it| self.value(it.1, seed, from)));
        self.names += 1;
        let number = format!("({seed} + {})", self.names % 23);
        match shape {
            Shape::Number(ty) => format!("{number} as {ty}"),
            Shape::Bool => format!("{number} & 2 == 0"),
            Shape::Enum(item) => {
                let path = self.reach(item, from);
                format!("match {number} & 3 {{ 0 => {path}::A, 1 => {path}::B, _ => {path}::C }}")
            }
            Shape::Array(..) => format!("[{}]", parts.join(", ")),
            Shape::Tuple(_) => format!("({})", parts.join(", ")),
            Shape::Struct(item, fields, _) if fields[0].0 == "0" => {
                format!("{}({})", self.reach(item, from), parts.join(", "))
            }
            Shape::Struct(item, fields, _) => {
                let fields =
                    fields.iter().zip(parts).map(|((name, _), value)| format!("{name}: {value}"));
                format!("{} {{ {} }}", self.reach(item, from), Vec::from_iter(fields).join(", "))
            }
            Shape::Opaque(_, value) => (*value).to_owned(),
        }
    }
}
