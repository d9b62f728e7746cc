//! Prints a program for a fixed-width target as Rust over `simd-core`'s register operations.
//!
//! In the text, `_V` is the instruction set and `_T` the target, which may add instructions to it.
//! Every variable's name starts with an underscore, so that none can draw a warning.

mod bits;
mod control;
mod facts;
mod lanes;
mod memory;
mod pieces;
mod placing;
mod stages;

use std::fmt::{self, Display, Write};

use self::facts::{Facts, Order};
use crate::ir::{ParamId, StreamId, Ty};
use crate::vector::{Program, Reg, RegTy, StageKind};

/// The items of a module that defines `run`, the program's function.
pub fn function(program: &Program) -> String {
    let mut printer = Printer::new(program);
    printer.header();
    printer.load_tables();
    printer.block(&program.setup);
    printer.open_buffers();
    printer.stages();
    printer.close_buffers();
    printer.block(&program.finish);
    printer.results();
    printer.text
}

struct Printer<'a> {
    program: &'a Program,
    /// An entry for each register.
    facts: Vec<Facts<'a>>,
    /// The kind of the stage that is being printed.
    stage: StageKind,
    /// Whether its loop counts down in `_whole`.
    is_counted: bool,
    /// The order in which it puts records into lanes.
    records: Order,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program) -> Self {
        Self {
            program,
            facts: facts::gather(program),
            stage: StageKind::Whole,
            is_counted: false,
            records: Order::Natural,
            text: String::new(),
        }
    }

    fn header(&mut self) {
        let Program { target, signature, results, .. } = self.program;
        let isa = target.lineage().filter(|it| it.register_bits() == target.register_bits()).last();
        let isa = isa.expect("a lineage starts with its own target");
        self.line("use simd_core::__private::vector::*;");
        self.line(format_args!("type _V = {isa:?};\ntype _T = {target:?};"));
        self.line("#[inline]");
        self.line(format_args!("#[target_feature(enable = \"{}\")]", target.enabled_features()));

        let streams = signature.streams.iter().enumerate().map(|(id, stream)| {
            let kind = if stream.writable { "mut" } else { "const" };
            format!(", {}: *{kind} {}", Name(StreamId(id)), stream.element)
        });
        let tables = signature.tables.iter().enumerate();
        let params = signature.params.iter().enumerate();
        let arguments: String = streams
            .chain(tables.map(|(id, ty)| format!(", _t{id}: *const {ty}")))
            .chain(params.map(|(id, ty)| format!(", {}: {ty}", Name(ParamId(id)))))
            .collect();
        let types = list(results.iter().map(|(_, ty)| ty));
        self.line(format_args!(
            "pub unsafe fn run(count: usize{arguments}) -> (usize, {types}) {{"
        ));
        self.line(if self.program.statements().is_empty() { "{" } else { "unsafe {" });
        self.line("let mut _done: usize = 0;");
    }

    fn results(&mut self) {
        let values = list(self.program.results.iter().map(|&(reg, ty)| match ty {
            Ty::Bool => format!("_V::first::<u8>({}) != 0", Name(reg)),
            _ => format!("_V::first::<{ty}>({})", Name(reg)),
        }));
        self.line(format_args!("(_done, {values})\n}} }}"));
    }

    fn line(&mut self, text: impl Display) {
        writeln!(self.text, "{text}").expect("a string takes any text");
    }

    fn define(&mut self, reg: Reg, value: impl Display) {
        let mutable = if self.facts[reg.0].role.is_assigned { "mut " } else { "" };
        self.line(format_args!("let {mutable}{} = {value};", Name(reg)));
        self.update_scalar("let mut ", reg);
    }

    /// The total of an ordered fold also lives in a scalar, so that no shuffle delays its chain.
    fn update_scalar(&mut self, declaration: &str, reg: Reg) {
        if self.facts[reg.0].is_folded {
            let (name, ty) = (Name(reg), self.ty(reg));
            self.line(format_args!("{declaration}{name}_0 = _V::first::<{ty}>({name});"));
        }
    }

    /// The type of a register's lanes. A mask's lanes are 0 or −1.
    fn ty(&self, reg: Reg) -> Ty {
        match self.program.registers[reg.0] {
            RegTy::Vector(ty) => ty,
            RegTy::Mask(bits) => Ty::integer(true, bits),
        }
    }

    /// How many lanes of this type fill a register.
    fn lanes(&self, ty: Ty) -> u32 {
        self.program.target.register_bits() / ty.bits()
    }
}

/// The items with commas between them.
fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Displays the variable that holds a register, a stream's position or a parameter.
#[derive(Clone, Copy)]
struct Name<T>(T);

macro_rules! names {
    ($($id:ty => $prefix:literal),*) => {$(
        impl Display for Name<$id> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0.0)
            }
        }
    )*};
}

names!(Reg => "_v", StreamId => "_s", ParamId => "_p");
