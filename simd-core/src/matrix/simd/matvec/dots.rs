//! Dot products of the vectors with four columns at a time.

use super::{Lanewise, REUSED_BYTES};
use crate::matrix::element::Element;
use crate::matrix::simd::arch::{self, Vector};
use crate::matrix::simd::lanes::{self, Instruction, read, splat, write};
use crate::matrix::{Matrix, Mode, Product, Shape, Sum, pieces, with_scratch};

/// The most of strided vectors that is copied at once.
const GATHER_BYTES: usize = 64 << 10;

/// The dot products of one vector with four others.
pub trait FourDots<A, B, C> {
    const LEAST_DEPTH: usize;

    unsafe fn run(x: *const A, others: [*const B; 4], depth: usize) -> [C; 4];
}

pub(super) unsafe fn multiply<D: FourDots<A, B, C>, A: Copy, B: Copy, C: Sum>(
    product: &Product<A, B, C>,
) {
    let Product { shape: shape @ Shape { m, k, .. }, a, b, .. } = *product;
    if a.column_stride == 1 {
        // SAFETY: the caller's promise.
        return unsafe { contiguous_dots::<D, A, B, C>(product) };
    }
    let term_bytes = m * size_of::<A>();
    with_scratch(k.saturating_mul(term_bytes).min(GATHER_BYTES), &mut |scratch, bytes| {
        let (room, mut done) = (bytes / term_bytes, 0);
        while done < k {
            // The last piece must be deep enough too.
            let depth =
                if k - done <= room { k - done } else { room.min(k - done - D::LEAST_DEPTH) };
            let copy = Matrix::new(scratch.cast::<A>(), depth as isize, 1);
            let mode = if done == 0 { product.mode } else { Mode::Accumulate };
            let (shape, b) = (Shape { k: depth, ..shape }, b.offset(done, 0));
            // SAFETY: these terms are within the shape, and their copy fits the scratch memory.
            unsafe {
                for i in 0..m {
                    (0..depth).for_each(|term| *copy.at(i, term) = *a.at(i, done + term));
                }
                contiguous_dots::<D, A, B, C>(&Product { shape, a: copy, b, mode, ..*product });
            }
            done += depth;
        }
    });
}

#[inline(never)]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,f16c"))]
unsafe fn contiguous_dots<D: FourDots<A, B, C>, A: Copy, B: Copy, C: Sum>(
    &Product { shape: Shape { m, n, k }, a, b, c, mode }: &Product<A, B, C>,
) {
    let reused = if m == 1 { n } else { 4 * (REUSED_BYTES / 4 / size_of::<B>() / k).max(1) };
    for block in pieces(n, reused) {
        for i in 0..m {
            let (x, mut first) = (a.at(i, 0), b.at(0, block.start).cast_const());
            let mut offsets = [0, 1, 2, 3].map(|j| b.column_stride.wrapping_mul(j));
            for columns in pieces(block.len(), 4) {
                let (count, output) = (columns.len(), c.at(i, block.start + columns.start));
                if count < 4 {
                    // Columns past the last repeat the first.
                    offsets = [0, 1, 2, 3].map(|j| if j < count { offsets[j] } else { 0 });
                }
                // SAFETY: the columns are within the shape, and both operands have contiguous
                // terms.
                unsafe {
                    let [_, second, third, fourth] = offsets;
                    let others =
                        [first, first.offset(second), first.offset(third), first.offset(fourth)];
                    let totals = D::run(x, others, k);
                    if count == 4 && c.column_stride == 1 {
                        let before = if let Mode::Overwrite(start) = mode {
                            [start; 4]
                        } else {
                            read(output)
                        };
                        write(output, [0, 1, 2, 3].map(|j| before[j].plus(totals[j])));
                    } else {
                        for (j, &total) in totals[..count].iter().enumerate() {
                            mode.store(
                                output.offset(j as isize * c.column_stride),
                                mode.start().plus(total),
                            );
                        }
                    }
                }
                first = first.wrapping_offset(b.column_stride.wrapping_mul(4));
            }
        }
    }
}

impl<I, L, A, B, C> FourDots<A, B, C> for Lanewise<I, L>
where
    I: Instruction<Left = Vector, Right = Vector>,
    L: Element,
    A: Element,
    B: Element,
    C: Sum,
{
    const LEAST_DEPTH: usize = lanes::count::<L>();

    #[inline(always)]
    unsafe fn run(x: *const A, others: [*const B; 4], depth: usize) -> [C; 4] {
        let lanes = lanes::count::<L>();
        // SAFETY: every load ends at or before `depth`, which is at least a register's worth.
        unsafe {
            let (mut even, mut odd) = ([splat(C::IDENTITY); 4], [splat(C::IDENTITY); 4]);
            let mut done = 0;
            while done + 2 * lanes <= depth {
                Self::step(&mut even, arch::load::<A, L>(x.add(done)), &others, done);
                Self::step(
                    &mut odd,
                    arch::load::<A, L>(x.add(done + lanes)),
                    &others,
                    done + lanes,
                );
                done += 2 * lanes;
            }
            if done + lanes <= depth {
                Self::step(&mut even, arch::load::<A, L>(x.add(done)), &others, done);
                done += lanes;
            }
            if done < depth {
                // The last load overlaps the one before. Zeros drop the terms that it repeats, but
                // not from floats, where they would turn an infinity into NaN.
                let (last, before) = (depth - lanes, odd);
                let fresh = lanes::mask_of_last((depth - done) * size_of::<L>());
                let x = arch::select(fresh, arch::load::<A, L>(x.add(last)), splat(0));
                Self::step(&mut odd, x, &others, last);
                if is!(C => F32 | F64) {
                    repeat!(i, 4, {
                        odd[i] = arch::select(fresh, odd[i], before[i]);
                    });
                }
            }
            repeat!(i, 4, {
                even[i] = arch::add::<C>(even[i], odd[i]);
            });
            lanes::totals(even)
        }
    }
}

impl<I: Instruction<Left = Vector, Right = Vector>, L: Element> Lanewise<I, L> {
    #[inline(always)]
    unsafe fn step<B: Element>(
        sums: &mut [Vector; 4],
        x: Vector,
        others: &[*const B; 4],
        at: usize,
    ) {
        repeat!(i, 4, {
            // SAFETY: the caller has a register's worth of terms there.
            sums[i] = unsafe { I::multiply_add(sums[i], x, arch::load::<B, L>(others[i].add(at))) };
        });
    }
}
