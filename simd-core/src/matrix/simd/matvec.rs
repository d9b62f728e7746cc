//! Products of a few vectors, the rows of `a`, with a matrix `b`.
//!
//! Each element of `b` is used too few times to repay packing, so it is converted in registers.

use core::marker::PhantomData;

use super::arch::{self, Vector};
use super::fixed::store;
use super::lanes::{self, Instruction, read, splat};
use crate::Target;
use crate::matrix::element::Element;
use crate::matrix::{FEW, Factor, Matrix, Mode, Product, Shape, Sum, pieces, with_scratch};

/// The most of strided vectors that is copied at once.
const GATHER_BYTES: usize = 64 << 10;

/// The rows of `b` that are read side by side and added up in registers.
const BAND: usize = 16;

/// The registers of sums that hide the latency of a multiply-add.
const ACCUMULATORS: usize = 8;

/// The dot products of one vector with four others.
pub(super) trait FourDots<A, B, C> {
    const LEAST_DEPTH: usize;

    unsafe fn run(x: *const A, others: [*const B; 4], depth: usize) -> [C; 4];
}

/// A kernel for a `b` whose columns are contiguous.
pub(super) struct Dots<A, B, C> {
    pub variant: Target,
    pub least_depth: usize,
    pub run: unsafe fn(&Product<A, B, C>),
}

impl<A: Factor<C>, B: Factor<C>, C: Sum> Dots<A, B, C> {
    #[inline(always)]
    pub fn new<D: FourDots<A, B, C>>(variant: Target) -> Self {
        Self { variant, least_depth: D::LEAST_DEPTH, run: dots::<D, A, B, C> }
    }
}

unsafe fn dots<D: FourDots<A, B, C>, A: Copy, B: Copy, C: Sum>(product: &Product<A, B, C>) {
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
    for columns in pieces(n, 4) {
        // Columns past the last repeat it.
        let column = |i: usize| b.at(0, (columns.start + i).min(n - 1)).cast_const();
        let others = [column(0), column(1), column(2), column(3)];
        for i in 0..m {
            // SAFETY: the indices are within the shape, and both operands have contiguous terms.
            unsafe {
                let totals = D::run(a.at(i, 0), others, k);
                let mut output = c.at(i, columns.start);
                for (j, total) in totals.into_iter().enumerate() {
                    if j < columns.len() {
                        mode.store(output, mode.start().plus(total));
                        output = output.wrapping_offset(c.column_stride);
                    }
                }
            }
        }
    }
}

/// Dot products by an instruction that multiplies registers of `L`, lane by lane.
pub(super) struct Lanewise<I, L>(PhantomData<(I, L)>);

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
                    for i in 0..4 {
                        odd[i] = arch::select(fresh, odd[i], before[i]);
                    }
                }
            }
            for i in 0..4 {
                even[i] = arch::add::<C>(even[i], odd[i]);
            }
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
        for i in 0..4 {
            // SAFETY: the caller has a register's worth of terms there.
            sums[i] = unsafe { I::multiply_add(sums[i], x, arch::load::<B, L>(others[i].add(at))) };
        }
    }
}

/// For a `b` and a `c` whose rows are contiguous, and at least a register long.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,f16c"))]
pub(super) unsafe fn add_scaled_rows<A: Factor<C>, B: Factor<C>, C: Sum>(
    &Product { shape: Shape { m, n, k }, a, b, c, mut mode }: &Product<A, B, C>,
) {
    let lanes = lanes::count::<C>();
    let mut scales = [[C::IDENTITY; BAND]; FEW];
    for terms in pieces(k, BAND) {
        for (i, scales) in scales[..m].iter_mut().enumerate() {
            for (scale, term) in scales.iter_mut().zip(terms.clone()) {
                // SAFETY: the indices are within the shape.
                *scale = unsafe { (*a.at(i, term)).widen() };
            }
        }
        let mut done = 0;
        while done < n {
            let count = if n - done >= ACCUMULATORS * lanes {
                ACCUMULATORS * lanes
            } else {
                lanes.min(n - done)
            };
            // The last register moves left to end with the row, and redoes some columns.
            let redone = lanes.saturating_sub(count);
            let rows = b.offset(terms.start, done - redone);
            for (i, scales) in scales[..m].iter().enumerate() {
                let (scales, output) = (&scales[..terms.len()], c.at(i, done));
                // SAFETY: the columns read end at `done + count`, and those written start at `done`.
                unsafe {
                    if count > lanes {
                        let sums = scaled_sums::<A, B, C, ACCUMULATORS>(mode.start(), scales, rows);
                        for (w, sums) in sums.into_iter().enumerate() {
                            store(mode, output.add(w * lanes), sums);
                        }
                        continue;
                    }
                    let [sums] = scaled_sums::<A, B, C, 1>(mode.start(), scales, rows);
                    if count == lanes {
                        store(mode, output, sums);
                        continue;
                    }
                    for j in 0..count {
                        mode.store(
                            output.add(j),
                            read((&raw const sums).cast::<C>().add(redone + j)),
                        );
                    }
                }
            }
            done += count;
        }
        mode = Mode::Accumulate;
    }
}

/// The first `W` registers of each row, times the row's scale, added up. Scales come from an `A`.
#[inline(always)]
unsafe fn scaled_sums<A: Element, B: Element, C: Sum, const W: usize>(
    start: C,
    scales: &[C],
    rows: Matrix<B>,
) -> [Vector; W] {
    // SAFETY: the caller has a row of that length for each scale.
    unsafe {
        let (mut sums, mut row) = ([splat(start); W], rows.start);
        for &scale in scales {
            arch::add_scaled::<A, B, C, W>(&mut sums, scale, row);
            row = row.wrapping_offset(rows.row_stride);
        }
        sums
    }
}
