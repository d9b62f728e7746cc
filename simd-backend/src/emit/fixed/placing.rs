//! Appends and scatters.
//!
//! Packing a register's lanes writes past the last of them. So appends go to a buffer on the stack,
//! and from there exactly to their stream.

use std::collections::BTreeMap;

use super::{Name, Printer, list};
use crate::ir::{Reduce, Scatter, StreamId, Ty};
use crate::target::Capability;
use crate::vector::{Access, Extent, Reg, Stmt};

/// A buffer is emptied once it holds more than this.
const BUFFER_BYTES: u32 = 2048;

impl Printer<'_> {
    /// The offset of each stream that takes appends.
    fn appended(&self) -> BTreeMap<StreamId, i64> {
        let streams = self.program.statements().into_iter().filter_map(|stmt| match stmt {
            Stmt::Append(access, _) => Some((access.stream, access.offset)),
            _ => None,
        });
        streams.collect()
    }

    fn element(&self, stream: StreamId) -> Ty {
        self.program.signature.streams[stream.0].element
    }

    pub(super) fn open_buffers(&mut self) {
        let step = self.program.stages.iter().map(|stage| stage.step.0).max().unwrap_or(0);
        for (stream, offset) in self.appended() {
            let (ty, name) = (self.element(stream), Name(stream));
            let room = BUFFER_BYTES / ty.bytes() + step + self.lanes(ty);
            self.line(format_args!(
                "let mut {name}_room = ::core::mem::MaybeUninit::<[{ty}; {room}]>::uninit();\n\
                 let mut {name}_out = Appender::new({name}_room.as_mut_ptr().cast(), {name}.wrapping_offset({offset}));"
            ));
        }
    }

    pub(super) fn close_buffers(&mut self) {
        for stream in self.appended().into_keys() {
            self.line(format_args!("{}_out.flush();", Name(stream)));
        }
    }

    pub(super) fn append(&mut self, access: &Access, value: Reg) {
        let Extent::Masked(mask) = access.extent else { unreachable!("an append has a mask") };
        let name = Name(access.stream);
        if self.program.target.has(Capability::MaskRegisters) && self.ty(value).bits() >= 32 {
            let (mask, value) = (Name(mask), Name(value));
            return self.line(format_args!(
                "{name}_out.advance(_V::pack_exactly({name}_out.end(), {mask}, {value}));"
            ));
        }
        if access.first.0 == 0 {
            let most = BUFFER_BYTES / self.element(access.stream).bytes();
            self.line(format_args!("{name}_out.keep_within({most});"));
        }
        self.line(format_args!("{name}_out.append::<_V>({}, {});", Name(mask), Name(value)));
    }

    pub(super) fn scatter(&mut self, writes: &[Scatter<Reg>]) {
        let (table, index_ty) = (writes[0].table.0, self.ty(writes[0].index));
        let (element, count) = (self.program.signature.tables[table], self.lanes(index_ty));
        let is_alike = writes.iter().all(|write| write.mask == writes[0].mask);
        let is_whole = is_alike && writes[0].mask.is_none();
        let (mut body, mut masks) = (String::new(), Vec::new());
        self.line("{");
        for (number, write) in writes.iter().enumerate() {
            let index = self.scalars(&format!("_indices{number}"), write.index, is_whole);
            let value = self.scalars(&format!("_values{number}"), write.value, is_whole);
            let mask =
                write.mask.map(|mask| format!("_V::lane_bits::<{index_ty}>({})", Name(mask)));
            let mask = mask.unwrap_or(format!("{}u64", u64::MAX >> (64 - count)));
            self.line(format_args!("let _mask{number} = {mask};"));
            masks.push(format!("_mask{number}"));
            if !is_alike {
                body += &format!("if _mask{number} >> _lane & 1 != 0 ");
            }
            let new = write.op.map_or("_new".into(), |op| combined(op, element));
            body += &format!(
                "{{\nlet _to = _t{table}.cast_mut().add({index} as usize);\n\
                 let _new = {value} as {element};\n*_to = {new};\n}}\n"
            );
        }
        self.line(match is_whole {
            true => {
                format!("let mut _lane = 0;\nwhile _lane < {count} {{\n{body}_lane += 1;\n}}\n}}")
            }
            false => format!(
                "let mut _rest = {};\nwhile _rest != 0 {{\n\
                 let _lane = _rest.trailing_zeros() as usize;\n{body}_rest &= _rest - 1;\n}}\n}}",
                masks.join(" | ")
            ),
        });
    }

    /// Defines `name`, and gives the expression for a register's `_lane`. Where all are needed, they
    /// are read `early`: some cores let no load pass a store whose address is still unknown.
    fn scalars(&mut self, name: &str, reg: Reg, early: bool) -> String {
        let (ty, source) = (self.ty(reg), Name(reg));
        if self.facts[reg.0].role.is_uniform {
            return format!("_V::first::<{ty}>({source})");
        }
        self.line(format_args!("let mut {name} = {source};\nin_memory(&mut {name});"));
        if !early {
            return format!("_V::lane::<{ty}>(&{name}, _lane)");
        }
        let lanes = (0..self.lanes(ty)).map(|lane| format!("_V::lane::<{ty}>(&{name}, {lane})"));
        self.line(format_args!("let {name} = [{}];", list(lanes)));
        format!("{name}[_lane]")
    }
}

/// `*_to ∘ _new`, of scalars.
fn combined(op: Reduce, ty: Ty) -> String {
    let (symbol, method) = match op {
        Reduce::Add if ty.is_float() => ("+", ""),
        Reduce::Mul if ty.is_float() => ("*", ""),
        Reduce::And => ("&", ""),
        Reduce::Or => ("|", ""),
        Reduce::Xor => ("^", ""),
        Reduce::Add => ("", "wrapping_add"),
        Reduce::Mul => ("", "wrapping_mul"),
        Reduce::SaturatingAdd => ("", "saturating_add"),
        Reduce::Min => ("", "min"),
        Reduce::Max => ("", "max"),
        Reduce::Least => return "if _new < *_to { _new } else { *_to }".into(),
        Reduce::Greatest => return "if _new > *_to { _new } else { *_to }".into(),
    };
    if method.is_empty() { format!("*_to {symbol} _new") } else { format!("(*_to).{method}(_new)") }
}
