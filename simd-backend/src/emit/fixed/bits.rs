//! Bitmaps.

use super::{Name, Printer, lanes};
use crate::ir::{Bitmap, Reduce, TableId, Ty};
use crate::vector::{BitRange, Reg};

impl Printer<'_> {
    /// The position of a range's first bit.
    fn position(&self, BitRange { first, from, .. }: BitRange) -> String {
        let start = if self.is_counted { "(_done - _whole)" } else { "_at" };
        format!("{}.wrapping_add(({start} + {}) as u64)", Name(first), from.0)
    }

    pub(super) fn load_bits(&self, bitmap: Bitmap, range: BitRange) -> String {
        let (position, count) = (self.position(range), range.count);
        let word = match bitmap {
            Bitmap::Table(table) => {
                format!("load_bits::<{count}>(_t{}.cast(), {position})", table.0)
            }
            Bitmap::Word(word) => format!("{}.rotate_right({position} as u32) as u32", Name(word)),
        };
        format!("_V::splat({word})")
    }

    pub(super) fn pack_bits(&self, ty: Ty, range: BitRange, mask: Reg) -> String {
        let (mask, position) = (Name(mask), self.position(range));
        let word = format!("(_V::lane_bits::<u8>({mask}) as {ty}).rotate_left({position} as u32)");
        format!("{{ let mut _word = _V::words(0); _V::set_lane(&mut _word, 0, {word}); _word }}")
    }

    pub(super) fn store_bits(&mut self, table: TableId, op: Reduce, range: BitRange, mask: Reg) {
        let (count, op, position) = (range.count, lanes::operator(op), self.position(range));
        let (table, bits) = (table.0, format!("_V::lane_bits::<u8>({})", Name(mask)));
        self.line(format_args!(
            "change_bits::<{count}, {op}>(_t{table}.cast_mut().cast(), {position}, {bits});"
        ));
    }
}
