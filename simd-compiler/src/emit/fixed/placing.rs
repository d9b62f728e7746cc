//! Appends and scatters.
//!
//! Packing a register's lanes writes past the last of them. So appends go to a buffer on the stack,
//! and from there exactly to their stream.

use std::collections::BTreeMap;

use super::{Name, Printer};
use crate::ir::{Reduce, Scatter, StreamId, Ty};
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
        if access.first.0 == 0 {
            let most = BUFFER_BYTES / self.element(access.stream).bytes();
            self.line(format_args!("{name}_out.keep_within({most});"));
        }
        self.line(format_args!("{name}_out.append::<_V>({}, {});", Name(mask), Name(value)));
    }

    pub(super) fn scatter(&mut self, writes: &[Scatter<Reg>]) {
        let (table, index_ty) = (writes[0].table.0, self.ty(writes[0].index));
        let element = self.program.signature.tables[table];
        let (mut body, mut masks) = (String::new(), Vec::new());
        let is_alike = writes.iter().all(|write| write.mask == writes[0].mask);
        self.line("{");
        for (number, write) in writes.iter().enumerate() {
            let (indices, values) = (format!("_indices{number}"), format!("_values{number}"));
            let (index, value, ty) = (Name(write.index), Name(write.value), self.ty(write.value));
            self.line(format_args!("let mut {indices} = {index};\nin_memory(&mut {indices});"));
            self.line(format_args!("let mut {values} = {value};"));
            if !self.facts[write.value.0].role.is_uniform {
                self.line(format_args!("in_memory(&mut {values});"));
            }
            let all = u64::MAX >> (64 - self.lanes(index_ty));
            let mask =
                write.mask.map(|mask| format!("_V::lane_bits::<{index_ty}>({})", Name(mask)));
            self.line(format_args!("let _mask{number} = {};", mask.unwrap_or(format!("{all}u64"))));
            masks.push(format!("_mask{number}"));
            let test = if is_alike {
                String::new()
            } else {
                format!("if _mask{number} >> _lane & 1 != 0")
            };
            let lane = if self.facts[write.value.0].role.is_uniform { "0" } else { "_lane" };
            body += &format!(
                "{test} {{\nlet _to = _t{table}.cast_mut().add(_V::lane::<{index_ty}>(&{indices}, _lane) as usize);\n\
                 let _new = _V::lane::<{ty}>(&{values}, {lane}) as {element};\n*_to = {};\n}}\n",
                write.op.map_or("_new".into(), |op| combined(op, element))
            );
        }
        if is_alike && writes[0].mask.is_none() {
            let count = self.lanes(index_ty);
            self.line(format_args!(
                "let mut _lane = 0;\nwhile _lane < {count} {{\n{body}_lane += 1;\n}}"
            ));
        } else {
            self.line(format_args!(
                "let mut _rest = {};\nwhile _rest != 0 {{\nlet _lane = _rest.trailing_zeros() as usize;\n{body}_rest &= _rest - 1;\n}}",
                masks.join(" | ")
            ));
        }
        self.line("}");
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
