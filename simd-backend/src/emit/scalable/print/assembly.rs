//! The lines of the `asm!` block.

use std::collections::BTreeSet;

use super::frame::{Frame, PREDICATES_PER_VECTOR};
use crate::emit::scalable::machine::{
    Class, FRAME, Inst, Label, Offset, Op, Operand, Place, Placed, SCRATCH, Size, View,
};
use crate::target::Target;

/// How many of its own lengths a vector or a predicate may lie below the base of LDR and STR.
const REACH: usize = 256;

/// How many vector lengths one ADDVL can subtract.
const ADDVL_REACH: usize = 32;

pub struct Assembly<'a> {
    pub lines: Vec<String>,
    /// The registers that the lines write, for each class.
    pub written: [BTreeSet<usize>; 3],
    frame: &'a Frame,
    labels_placed: Vec<Label>,
}

fn suffix(size: Size) -> char {
    ['b', 'h', 's', 'd'][size as usize]
}

pub fn register(class: Class, number: usize) -> String {
    format!("{}{number}", ['x', 'z', 'p'][class as usize])
}

fn view(place: Place, view: View) -> String {
    let Place::Register(class, number) = place else {
        unreachable!("only copies, arguments and results name slots")
    };
    let name = register(class, number);
    match view {
        View::Whole => name,
        View::Word => format!("w{number}"),
        View::Lanes(size) => format!("{name}.{}", suffix(size)),
        View::FirstLane(size) => format!("{name}.{}[0]", suffix(size)),
        View::Scalar(size) => format!("{}{number}", suffix(size)),
        View::Zeroing => name + "/z",
        View::Merging | View::AllTrue => name + "/m",
    }
}

fn address(base: Place, offset: Offset<Place>) -> String {
    let offset = match offset {
        Offset::Registers(0) => String::new(),
        Offset::Registers(count) => format!(", #{count}, mul vl"),
        Offset::Index(index, Size::B) => format!(", {}", view(index, View::Whole)),
        Offset::Index(index, size) => {
            format!(", {}, lsl #{}", view(index, View::Whole), size as u8)
        }
        Offset::Words(index, size) => {
            let scale = if size == Size::B { String::new() } else { format!(" #{}", size as u8) };
            format!(", {}, sxtw{scale}", view(index, View::Lanes(Size::S)))
        }
        Offset::Doublewords(index, size) => {
            let scale = if size == Size::B { "".into() } else { format!(", lsl #{}", size as u8) };
            format!(", {}{scale}", view(index, View::Lanes(Size::D)))
        }
    };
    format!("[{}{offset}]", view(base, View::Whole))
}

impl<'a> Assembly<'a> {
    pub fn new(code: &[Placed], frame: &'a Frame, target: Target) -> Self {
        let mut assembly =
            Self { lines: Vec::new(), written: Default::default(), frame, labels_placed: vec![] };
        let extensions = target.row().assembler_extensions;
        assembly.lines.extend(extensions.iter().map(|name| format!(".arch_extension {name}")));
        assembly.lines.extend(target.is_streaming().then(|| "smstart sm".into()));
        let branches = code.iter().filter(|placed| placed.inst.op == Op::Branch);
        let destinations: Vec<_> = branches.map(|placed| placed.inst.label()).collect();
        for (index, Placed { inst, .. }) in code.iter().enumerate() {
            if inst.op != Op::Label || destinations.contains(&inst.label()) {
                assembly.inst(inst, code.get(index + 1).map(|next| &next.inst));
            }
        }
        if target.is_streaming() {
            assembly.lines.push("smstop sm".into());
        }
        assembly
    }

    fn inst(&mut self, inst: &Inst<Place>, next: Option<&Inst<Place>>) {
        match (inst.op, &inst.operands[..]) {
            (Op::Enter | Op::Exit, _) => return,
            (_, [Operand::Reg(to, _), Operand::Reg(from, _)]) if inst.op == Op::Copy => {
                if to == from {
                    return;
                }
                self.copy(*to, *from, next);
            }
            (Op::Label, [Operand::Label(label)]) => {
                self.labels_placed.push(*label);
                self.lines.push(format!("{}:", label.0));
            }
            (Op::Branch, [label, condition @ ..]) => {
                let condition = condition.first().map(|c| format!(".{}", self.operand(inst, c)));
                let label = self.operand(inst, label);
                self.lines.push(format!("b{} {label}", condition.unwrap_or_default()));
            }
            (Op::Mov, [Operand::Reg(to, View::Whole), Operand::Integer(value)]) => {
                self.constant(&view(*to, View::Whole), *value);
            }
            (op, operands) => {
                let operands: Vec<String> =
                    operands.iter().map(|o| self.operand(inst, o)).collect();
                self.lines.push(format!("{} {}", op.name().to_lowercase(), operands.join(", ")));
            }
        }
        inst.each_result(|place| {
            if let Place::Register(class, number) = place {
                self.written[class as usize].insert(number);
            }
        });
    }

    fn operand(&self, inst: &Inst<Place>, operand: &Operand<Place>) -> String {
        match *operand {
            Operand::Reg(place, how) | Operand::Guard(place, how) => view(place, how),
            Operand::Counter(place, how) => view(place, how).replace('p', "pn"),
            Operand::List(ref list, size) | Operand::AlignedList(ref list, size) => {
                let names: Vec<String> = list.iter().map(|&z| view(z, View::Lanes(size))).collect();
                format!("{{ {} }}", names.join(", "))
            }
            Operand::Again => self.operand(inst, &inst.operands[0]),
            Operand::Address(base, offset) => address(base, offset),
            Operand::Integer(value) => format!("#{value}"),
            Operand::Bits(bits) => format!("#{bits:#x}"),
            Operand::Float(bits) => format!("#{:?}", f64::from_bits(bits)),
            Operand::ShiftLeft(amount) => format!("lsl #{amount}"),
            Operand::Times(factor) => format!("all, mul #{factor}"),
            Operand::OneLane => "vl1".into(),
            Operand::Fpmr => "S3_3_C4_C4_2".into(),
            Operand::If(condition) => format!("{condition:?}").to_lowercase(),
            Operand::Label(label) => {
                format!(
                    "{}{}",
                    label.0,
                    if self.labels_placed.contains(&label) { 'b' } else { 'f' }
                )
            }
        }
    }

    fn constant(&mut self, to: &str, value: i64) {
        if (-0x1_0000..0x1_0000).contains(&value) {
            return self.lines.push(format!("mov {to}, #{value}"));
        }
        let chunks = (0..64).step_by(16).map(|shift| ((value >> shift) as u16, shift));
        for (index, (chunk, shift)) in chunks.filter(|&(chunk, _)| chunk != 0).enumerate() {
            let mnemonic = if index == 0 { "movz" } else { "movk" };
            self.lines.push(format!("{mnemonic} {to}, #{chunk:#x}, lsl #{shift}"));
        }
    }

    fn copy(&mut self, to: Place, from: Place, next: Option<&Inst<Place>>) {
        let both = |how| format!("{}, {}", view(to, how), view(from, how));
        let line = match (to, from) {
            (Place::Slot(class, slot), _) => {
                format!("str {}, {}", view(from, View::Whole), self.slot(class, slot))
            }
            (_, Place::Slot(class, slot)) => {
                format!("ldr {}, {}", view(to, View::Whole), self.slot(class, slot))
            }
            (Place::Register(Class::X, _), _) => format!("mov {}", both(View::Whole)),
            (Place::Register(Class::P, _), _) => format!("mov {}", both(View::Lanes(Size::B))),
            _ if next.is_some_and(|next| is_prefixed_by(next, to)) => {
                format!("movprfx {}", both(View::Whole))
            }
            _ => format!("mov {}", both(View::Lanes(Size::D))),
        };
        self.lines.push(line);
    }

    /// The address of a slot, after any lines that it takes to reach it.
    fn slot(&mut self, class: Class, slot: usize) -> String {
        let (mut depth, per_vector) = match class {
            Class::X => return format!("[x{FRAME}, #{}]", 8 * slot),
            Class::Z => (self.frame.depth(slot + 1), 1),
            Class::P => (slot + 1, PREDICATES_PER_VECTOR),
        };
        let mut base = FRAME;
        while depth > REACH {
            self.lines.push(format!("addvl x{SCRATCH}, x{base}, #-{ADDVL_REACH}"));
            self.written[Class::X as usize].insert(SCRATCH);
            base = SCRATCH;
            depth -= ADDVL_REACH * per_vector;
        }
        format!("[x{base}, #-{depth}, mul vl]")
    }
}

/// Whether a copy into `to` may be the MOVPRFX of `inst`, which must then read it only once.
fn is_prefixed_by(inst: &Inst<Place>, to: Place) -> bool {
    let mut reads = 0;
    inst.each_source(|place| reads += usize::from(place == to));
    inst.tied == Some(to) && reads == 1 && inst.op.takes_prefix()
}
