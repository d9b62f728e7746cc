//! The instructions of block sums.

use std::collections::BTreeMap;

use super::{Name, Printer, list};
use crate::ir::{LoopId, StreamId, Ty};
use crate::vector::{BLOCK_BYTES, Inst, Lanes, PieceInst, Place, Stmt};

const LINE_BYTES: i64 = 64;

impl Printer<'_> {
    fn blocks(&self) -> usize {
        self.lanes(Ty::U8) as usize / BLOCK_BYTES
    }

    /// Lanes across short rows read memory in an order that no hardware foresees. So each round
    /// fetches its share of the next step's rows, which usually lie end to end. Gives that code.
    pub(super) fn start_prefetches(&mut self, id: LoopId, body: &[Stmt]) -> String {
        // For each stream, the rows of a step and the bytes of each that a round reads.
        let mut extents = BTreeMap::<StreamId, (u32, i64)>::new();
        for stmt in body {
            if let Stmt::Let(_, Inst::Piece(PieceInst::Load { stream, size, places })) = *stmt {
                let (row, first) = PieceInst::place(places, self.blocks() - 1);
                let (rows, bytes) = extents.entry(stream).or_default();
                (*rows, *bytes) = ((row.0 + 1).max(*rows), (first + size as i64).max(*bytes));
            }
        }
        let mut round = String::new();
        for (stream, (rows, bytes)) in extents.into_iter().filter(|it| it.1.0 > 2) {
            let strides = &self.program.signature.streams[stream.0].inner_strides;
            let Some(&(_, stride)) = strides.iter().find(|it| it.0 == id) else { continue };
            let (name, next) = (Name(stream), self.distance(stream, rows, 0));
            self.line(format_args!("let mut {name}_next = {name}.wrapping_offset({next});"));
            // A block's scale lies beside what this stream reads.
            for line in 0..=i64::from(rows) * bytes.min(8 * LINE_BYTES) / LINE_BYTES {
                round += &format!(
                    "prefetch({name}_next.cast::<u8>().wrapping_add({}));\n",
                    line * LINE_BYTES
                );
            }
            round += &format!(
                "{name}_next = {name}_next.wrapping_offset(({} as isize).wrapping_mul({rows}));",
                Name(stride)
            );
        }
        round
    }

    pub(super) fn piece(&self, inst: PieceInst) -> String {
        match inst {
            PieceInst::Load { stream, size, places: places @ [first, second] } => {
                let pointer = |block| {
                    let (Lanes(iteration), byte) = PieceInst::place(places, block);
                    self.pointer(stream, Place { iteration, byte })
                };
                match size {
                    _ if first == second => format!("_V::load_repeated::<{size}>({})", pointer(0)),
                    BLOCK_BYTES if second == (first.0, first.1 + size as i64) => {
                        format!("_V::load({}, 0)", pointer(0))
                    }
                    _ => format!(
                        "_V::load_each::<{size}>([{}])",
                        list((0..self.blocks()).map(pointer))
                    ),
                }
            }
            PieceInst::DotWithWord { total, rows, words, word } => {
                format!(
                    "_V::dot_with_word::<{word}>({}, {}, {})",
                    Name(total),
                    Name(rows),
                    Name(words)
                )
            }
            PieceInst::DotHalves(total, a, b) => {
                format!("_V::dot_halves({}, {}, {})", Name(total), Name(a), Name(b))
            }
        }
    }
}
