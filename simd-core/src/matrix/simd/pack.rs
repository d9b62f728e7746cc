//! Copies an operand into the order and the format in which a tile reads it.
//!
//! A *lane* is a row of `a` or a column of `b`. In one *step* a tile consumes a *group* of
//! consecutive terms from each lane, which sit together in one *unit*. A *panel* holds the lanes of
//! one tile, step after step. With three lanes and groups of two:
//!
//! ```text
//! a0 a1 a2 a3
//! b0 b1 b2 b3   ->   a0 a1  b0 b1  c0 c1  |  a2 a3  b2 b3  c2 c3
//! c0 c1 c2 c3
//! ```

use core::ops::Range;

use super::arch::{self, Vector};
use super::lanes::{self, NO_REGISTERS, SEGMENT, interleave, read, write};
use crate::matrix::element::Element;
use crate::matrix::{Factor, Matrix, Sum, pieces};

/// The shape of a panel.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The lanes that a tile uses.
    pub lanes: usize,
    /// The lanes that are stored, so that a step is whole segments. The others hold any number.
    pub width: usize,
    /// The terms in a unit.
    pub group: usize,
    /// The bytes in a unit.
    pub unit: usize,
    /// The byte that fills up the last group.
    pub padding: u8,
    /// Whether packed bytes have their top bit flipped.
    pub flips_sign: bool,
}

impl Layout {
    #[inline(always)]
    pub fn step_bytes(&self) -> usize {
        self.width * self.unit
    }
}

/// A part of an operand. The matrix has a row for each lane, and starts at the part.
pub(super) struct Part<E> {
    pub matrix: Matrix<E>,
    pub lanes: usize,
    /// The lanes up to the end of the whole operand.
    pub readable_lanes: usize,
    pub depth: usize,
}

/// How to pack one operand for one tile.
pub(super) struct Packer<E> {
    pub layout: Layout,
    /// Whether packing changes the elements, and not only their order.
    pub converts: bool,
    /// Writes the part's panels one after the other.
    pub run: unsafe fn(&Layout, &Part<E>, *mut u8),
}

impl<E: Element> Packer<E> {
    /// Packs as `P`, which is `E`, the sum's type, or an integer that holds every `E`.
    #[inline(always)]
    pub fn new<P: Element, C: Sum, const GROUP: usize>(lanes: usize, width: usize) -> Self
    where
        E: Factor<C>,
    {
        let unit = GROUP * size_of::<P>();
        Self {
            layout: Layout { lanes, width, group: GROUP, unit, padding: 0, flips_sign: false },
            converts: size_of::<E>() != size_of::<P>(),
            run: pack::<E, P, C, GROUP>,
        }
    }
}

/// The terms that are packed into all panels before the next ones, when lanes are adjacent in
/// memory. That reads the operand along a few rows, which prefetchers follow, not down its columns.
const BAND: usize = 32;

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,f16c"))]
unsafe fn pack<E: Factor<C>, P: Element, C: Sum, const GROUP: usize>(
    layout: &Layout,
    part: &Part<E>,
    output: *mut u8,
) {
    let panel_bytes = part.depth.div_ceil(GROUP) * layout.step_bytes();
    let Matrix { row_stride, column_stride, .. } = part.matrix;
    for band in pieces(part.depth, if column_stride == 1 { part.depth } else { BAND }) {
        let grouped = band.len() - band.len() % GROUP;
        for (index, lanes) in pieces(part.lanes, layout.lanes).enumerate() {
            let offset = index * panel_bytes + band.start / GROUP * layout.step_bytes();
            let panel = Panel::<E, P, GROUP> {
                source: part.matrix.offset(lanes.start, band.start),
                output: output.wrapping_add(offset).cast(),
                lanes: lanes.len(),
                layout: *layout,
            };
            let readable = part.readable_lanes - lanes.start;
            // SAFETY: the panel lies within the part and the output, and each way of packing is
            // given the contiguous elements that it needs.
            unsafe {
                let done = if column_stride == 1 && grouped >= lanes::count::<P>() {
                    panel.transpose(grouped);
                    grouped
                } else if row_stride == 1 && readable >= lanes::count::<P>() {
                    panel.interleave(grouped, readable);
                    grouped
                } else {
                    0
                };
                if done < band.len() {
                    panel.copy_elements::<C>(done..band.len());
                }
            }
        }
    }
}

struct Panel<E, P, const GROUP: usize> {
    source: Matrix<E>,
    output: *mut P,
    /// The lanes that exist.
    lanes: usize,
    layout: Layout,
}

impl<E: Element, P: Element, const GROUP: usize> Panel<E, P, GROUP> {
    const UNIT: usize = GROUP * size_of::<P>();
    const UNITS_PER_SEGMENT: usize = SEGMENT / Self::UNIT;
    const SEGMENTS: usize = size_of::<Vector>() / SEGMENT;

    #[inline(always)]
    fn unit(&self, lane: usize, step: usize) -> *mut P {
        self.output.wrapping_add((step * self.layout.width + lane) * GROUP)
    }

    #[inline(always)]
    unsafe fn load(&self, from: *const E) -> Vector {
        // SAFETY: the caller has a register's worth of elements there.
        unsafe {
            let packed = arch::load::<E, P>(from);
            if const { size_of::<P>() == 1 } {
                let flip = if self.layout.flips_sign { 0x80_u8 } else { 0 };
                arch::xor(packed, read(&[flip; lanes::count::<u8>()]))
            } else {
                packed
            }
        }
    }

    /// For contiguous terms: whole groups of them, and at least a register's worth.
    #[inline(always)]
    unsafe fn transpose(&self, depth: usize) {
        let (ways, terms) = (Self::UNITS_PER_SEGMENT, lanes::count::<P>());
        for first in pieces(self.layout.width, ways).map(|lanes| lanes.start) {
            let mut rows = [self.source.start; 8];
            repeat!(i, ways, {
                rows[i] = self.source.at((first + i).min(self.lanes - 1), 0);
            });
            for term in pieces(depth, terms).map(|piece| piece.end - terms) {
                // SAFETY: lanes past the last repeat it, and the last load overlaps the one before,
                // so all stay within the source. The steps written are those of the terms read.
                unsafe {
                    let mut registers = NO_REGISTERS;
                    repeat!(i, ways, {
                        registers[i] = self.load(rows[i].add(term));
                    });
                    interleave(&mut registers, ways, Self::UNIT);
                    repeat!(piece, ways * Self::SEGMENTS, {
                        let segment = arch::segment(registers[piece % ways], piece / ways);
                        write(self.unit(first, term / GROUP + piece), segment);
                    });
                }
            }
        }
    }

    /// For adjacent lanes, of which at least a register's worth are `readable`, and whole groups.
    #[inline(always)]
    unsafe fn interleave(&self, depth: usize, readable: usize) {
        let (width, at_once) = (self.layout.width, lanes::count::<P>());
        // SAFETY: the last load of a row overlaps the one before, so all stay within the readable
        // lanes. It then starts a whole register before the panel's end, so its pieces fit.
        unsafe {
            if readable < width {
                self.pad(0..depth / GROUP);
            }
            for lanes in pieces(width.min(readable), at_once) {
                let first = if lanes.len() < at_once {
                    lanes.end.saturating_sub(at_once)
                } else {
                    lanes.start
                };
                let segments = (width - first) / Self::UNITS_PER_SEGMENT;
                for step in 0..depth / GROUP {
                    let mut registers = NO_REGISTERS;
                    repeat!(i, GROUP, {
                        registers[i] = self.load(self.source.at(0, step * GROUP + i).add(first));
                    });
                    let output = self.unit(first, step);
                    if GROUP == 1 {
                        write(output, registers[0]);
                        continue;
                    }
                    interleave(&mut registers, GROUP, size_of::<P>());
                    repeat!(piece, GROUP * Self::SEGMENTS, {
                        if piece < segments {
                            let segment = arch::segment(registers[piece % GROUP], piece / GROUP);
                            write(output.byte_add(piece * SEGMENT), segment);
                        }
                    });
                }
            }
        }
    }

    /// For any strides, from the start of a group.
    #[inline(never)]
    unsafe fn copy_elements<C: Sum>(&self, terms: Range<usize>)
    where
        E: Factor<C>,
    {
        // SAFETY: the caller has these terms. On a little-endian CPU, a narrower integer is the
        // first bytes of the widened element.
        unsafe {
            self.pad(terms.start / GROUP..terms.end.div_ceil(GROUP));
            for term in terms {
                let output = self.unit(0, term / GROUP).add(term % GROUP);
                repeat!(lane, self.lanes, {
                    let (from, to) = (self.source.at(lane, term), output.add(lane * GROUP));
                    if const { size_of::<P>() == 1 } {
                        write(to, read::<u8>(from) ^ u8::from(self.layout.flips_sign) << 7);
                    } else {
                        write(to, read::<P>(&(*from).widen()));
                    }
                });
            }
        }
    }

    #[inline(always)]
    unsafe fn pad(&self, steps: Range<usize>) {
        let bytes = steps.len() * self.layout.step_bytes();
        // SAFETY: the caller's steps are in the panel.
        unsafe { self.unit(0, steps.start).cast::<u8>().write_bytes(self.layout.padding, bytes) }
    }
}
