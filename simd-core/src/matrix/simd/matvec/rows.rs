//! Sums of the rows of `b`, each scaled by an element of a vector.

use core::mem::MaybeUninit;

use super::{Lanewise, REUSED_BYTES};
use crate::matrix::element::Element;
use crate::matrix::simd::arch::{self, Vector};
use crate::matrix::simd::fixed::{store, store_clipped};
use crate::matrix::simd::lanes::{
    self, Instruction, NO_REGISTERS, SEGMENT, interleave, read, splat, write,
};
use crate::matrix::{FEW, Factor, Matrix, Mode, Product, Shape, Sum, pieces};

/// The most rows that are read side by side and added up in registers.
const MOST_ROWS: usize = 64;

/// A way to add scaled rows to registers of sums.
pub trait AddRows<C> {
    /// What both operands are converted to.
    type Lane: Element;
    /// The rows that it takes at once.
    const GROUP: usize;

    /// Takes a scale for each of a group of rows, which are `W` registers of sums long.
    unsafe fn add<B: Element, const W: usize>(
        sums: &mut [Vector; W],
        scales: *const Self::Lane,
        rows: &[*const B; 4],
    );

    /// Puts finished sums in the order of their columns.
    #[inline(always)]
    unsafe fn finish<const W: usize>(_sums: &mut [Vector; W]) {}
}

/// For an instruction that adds adjacent products into each sum: rows are interleaved to suit.
impl<I: Instruction<Left = Vector, Right = Vector>, L: Element, C: Sum> AddRows<C>
    for Lanewise<I, L>
{
    type Lane = L;
    const GROUP: usize = size_of::<C>() / size_of::<L>();

    #[inline(always)]
    unsafe fn add<B: Element, const W: usize>(
        sums: &mut [Vector; W],
        scales: *const L,
        rows: &[*const B; 4],
    ) {
        let group = <Self as AddRows<C>>::GROUP;
        // SAFETY: the caller's promise. A group of scales is as large as a sum.
        unsafe {
            let (scales, mut registers) = (splat(read::<C>(scales)), NO_REGISTERS);
            repeat!(load, W / group, {
                repeat!(i, group, {
                    registers[i] = arch::load::<B, L>(rows[i].add(load * lanes::count::<L>()));
                });
                interleave(&mut registers, group, size_of::<L>());
                repeat!(i, group, {
                    let sums = &mut sums[load * group + i];
                    *sums = I::multiply_add(*sums, scales, registers[i]);
                });
            });
        }
    }

    #[inline(always)]
    unsafe fn finish<const W: usize>(sums: &mut [Vector; W]) {
        let (group, before) = (<Self as AddRows<C>>::GROUP, *sums);
        let per_load = group * size_of::<Vector>() / SEGMENT;
        if group > 1 {
            repeat!(index, size_of_val(sums) / SEGMENT, {
                let (load, piece) = (index / per_load, index % per_load);
                // SAFETY: this is a segment of `sums`.
                unsafe {
                    let segment =
                        arch::segment(before[load * group + piece % group], piece / group);
                    write(sums.as_mut_ptr().byte_add(index * SEGMENT), segment);
                }
            });
        }
    }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,f16c"))]
pub(super) unsafe fn multiply<R: AddRows<C>, A: Factor<C>, B: Factor<C>, C: Sum>(
    product: &Product<A, B, C>,
) {
    let Product { shape: Shape { m, n, k }, a, b, c, mut mode } = *product;
    let (lanes, least) = (lanes::count::<C>(), lanes::count::<R::Lane>());
    let band = (REUSED_BYTES >> (n * size_of::<B>()).ilog2()).clamp(4 * R::GROUP.max(2), MOST_ROWS);
    let mut scales = [[const { MaybeUninit::<R::Lane>::uninit() }; MOST_ROWS]; FEW];
    for terms in pieces(k, band) {
        let depth = terms.len();
        for (i, scales) in scales[..m].iter_mut().enumerate() {
            repeat!(j, depth, {
                // SAFETY: the indices are within the shape. On a little-endian CPU, a narrower
                // integer is the first bytes of the widened element.
                scales[j].write(unsafe { read(&(*a.at(i, terms.start + j)).widen()) });
            });
            // Only integers come in groups, so zeros can fill up the last one.
            repeat!(j, depth.next_multiple_of(R::GROUP) - depth, {
                scales[depth + j] = MaybeUninit::zeroed();
            });
        }
        let mut done = 0;
        while done < n {
            // Eight registers hide the latency of a multiply-add.
            let width = match n - done {
                left if left >= 8 * lanes => 8 * lanes,
                left if left > least && n >= 4 * lanes => 4 * lanes,
                _ => least,
            };
            let count = (n - done).min(width);
            // The last registers move left to end with the row, and redo some columns.
            let rows = b.offset(terms.start, done + count - width);
            repeat!(i, m, {
                let band = Band {
                    scales: scales[i].as_ptr().cast(),
                    rows,
                    depth,
                    output: c.at(i, done),
                    count,
                    mode,
                };
                // SAFETY: the columns read end at `done + count`, and those written start at `done`.
                unsafe {
                    if width == 8 * lanes {
                        band.add::<R, 8>();
                    } else if const { size_of::<R::Lane>() == 1 } || width == 4 * lanes {
                        band.add::<R, 4>();
                    } else if const { size_of::<R::Lane>() == 2 } {
                        band.add::<R, 2>();
                    } else {
                        band.add::<R, 1>();
                    }
                }
            });
            done += count;
        }
        mode = Mode::Accumulate;
    }
}

/// Some rows of `b`, from one column on, and where their sums go.
struct Band<L, B, C> {
    scales: *const L,
    rows: Matrix<B>,
    depth: usize,
    output: *mut C,
    /// How many of the last sums to write.
    count: usize,
    mode: Mode<C>,
}

impl<L, B: Element, C: Sum> Band<L, B, C> {
    #[inline(always)]
    unsafe fn add<R: AddRows<C, Lane = L>, const W: usize>(&self) {
        let &Self { scales, rows, depth, output, count, mode } = self;
        let lanes = lanes::count::<C>();
        // SAFETY: the rows are `W` registers of sums long, and those past the last repeat it.
        unsafe {
            let (mut sums, mut group) = ([splat(mode.start()); W], [rows.start.cast_const(); 4]);
            repeat!(step, depth.div_ceil(R::GROUP), {
                let first = step * R::GROUP;
                repeat!(i, R::GROUP, {
                    group[i] = rows.at(if i == 0 { first } else { (first + i).min(depth - 1) }, 0);
                });
                R::add(&mut sums, scales.add(first), &group);
            });
            R::finish(&mut sums);
            if count < W * lanes {
                let copy = sums;
                let sums = (&raw const copy).cast::<C>().add(W * lanes - count);
                return store_clipped(mode, sums, 0, output, 0, 1, count);
            }
            repeat!(w, W, {
                store(mode, output.add(w * lanes), sums[w]);
            });
        }
    }
}
