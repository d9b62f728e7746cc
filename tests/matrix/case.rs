//! One product, laid out against guard pages and compared with a scalar sum.

use simd_core::__private::matrix::{self, Factor, Matrix, Mode, Shape, Sum};
use simd_core::__private::trace;
use simd_core::{Target, with_target};
use simd_harness::{Flavour, Guarded, Rng};

use crate::number::{Described, Number, same};

/// How an operand lies in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Rows,
    Columns,
    /// With gaps between the rows, and the first one last.
    RowsUpwards,
    ColumnsWithGaps,
    /// Backwards and with gaps, in both directions.
    Scattered,
    /// Every row is the same memory. Not for outputs.
    RepeatedRow,
}

/// The values of a float product. All give sums that are exact, and so the same in any order.
#[derive(Clone, Copy, Debug)]
pub enum Values {
    /// For integers, all of their range.
    Ordinary,
    /// Every term is −0.0. For integers, only their limits.
    NegativeZeros,
    /// A few are infinite or NaN.
    NonFinite,
}

#[derive(Clone, Copy, Debug)]
pub enum Output {
    Overwrite,
    Accumulate,
    Blocks,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub shape: Shape,
    /// Of `a`, `b` and `c`.
    pub layouts: [Layout; 3],
    pub values: Values,
    pub output: Output,
    pub seed: u64,
}

impl Case {
    pub fn new(m: usize, n: usize, k: usize) -> Self {
        let (shape, layouts) = (Shape { m, n, k }, [Layout::Rows; 3]);
        Self { shape, layouts, values: Values::Ordinary, output: Output::Overwrite, seed: 1 }
    }

    /// The same with `b` transposed, as the weights of a linear layer are.
    pub fn by_columns(self) -> Self {
        Self { layouts: [Layout::Rows, Layout::Columns, Layout::Rows], ..self }
    }
}

/// A matrix that begins or ends at a guard page.
pub struct Stored {
    memory: Guarded,
    number: Number,
    start: *mut u8,
    strides: [isize; 2],
}

impl Stored {
    fn new(number: Number, [rows, columns]: [usize; 2], layout: Layout, at_end: bool) -> Self {
        let (height, width) = (rows.max(1) as isize, columns.max(1) as isize);
        let strides = match layout {
            Layout::Rows => [width, 1],
            Layout::Columns => [1, height],
            Layout::RowsUpwards => [-width - 3, 1],
            Layout::ColumnsWithGaps => [1, height + 5],
            Layout::Scattered => [-2 * width - 1, -2],
            Layout::RepeatedRow => [0, 1],
        };
        let reach = [strides[0] * (height - 1), strides[1] * (width - 1)];
        let before = -(reach[0].min(0) + reach[1].min(0)) as usize;
        let length = if rows * columns == 0 { 0 } else { 1 + reach[0].abs() + reach[1].abs() };
        let bytes = length as usize * number.size;
        let mut memory = Guarded::new(bytes);
        let all = memory.bytes();
        all.fill(Self::UNUSED);
        let first = if at_end { all.len() - bytes } else { 0 };
        let start = all.as_mut_ptr().wrapping_add(first + before * number.size);
        Self { memory, number, start, strides }
    }

    /// Makes a NaN of every float type.
    const UNUSED: u8 = 0xFF;

    fn at(&self, i: usize, j: usize) -> *mut u8 {
        let offset = i as isize * self.strides[0] + j as isize * self.strides[1];
        self.start.wrapping_offset(offset * self.number.size as isize)
    }

    /// Sets every element, and returns what they hold, row after row.
    fn fill(&self, [rows, columns]: [usize; 2], mut value: impl FnMut() -> f64) -> Vec<f64> {
        let store = |index| {
            let place = self.at(index / columns, index % columns);
            // SAFETY: the element is in the matrix.
            unsafe { (self.number.write)(place, value()) }
        };
        (0..rows * columns).for_each(store);
        // SAFETY: likewise.
        let load = |index| unsafe { (self.number.read)(self.at(index / columns, index % columns)) };
        (0..rows * columns).map(load).collect()
    }

    fn matrix<T>(&self) -> Matrix<T> {
        Matrix::new(self.start.cast(), self.strides[0], self.strides[1])
    }
}

/// The types of a product, and the code under test.
#[derive(Clone, Copy)]
pub struct Types {
    pub numbers: [Number; 3],
    multiply: unsafe fn(Target, &Case, [&Stored; 3], f64),
}

impl Types {
    pub fn of<A, B, C>() -> Self
    where
        A: Factor<C> + Described,
        B: Factor<C> + Described,
        C: Sum + Described,
    {
        Self { numbers: [A::NUMBER, B::NUMBER, C::NUMBER], multiply: multiply::<A, B, C> }
    }

    /// Checks the product with `target` forced, and returns the variants that ran.
    pub fn check(&self, target: Target, case: &Case) -> Vec<Target> {
        with_target(target, || self.check_within(target, case, &mut |product| product()))
    }

    /// Has `around` run the product alone.
    pub fn check_within(
        &self,
        target: Target,
        case: &Case,
        around: &mut dyn FnMut(&mut dyn FnMut()),
    ) -> Vec<Target> {
        let (Shape { m, n, k }, sum) = (case.shape, self.numbers[2]);
        let mut rng = Rng::new(case.seed, Flavour::Random, 0);
        let sizes = [[m, k], [k, n], [m, n]];
        let [a, b, mut c] =
            [0, 1, 2].map(|i| Stored::new(self.numbers[i], sizes[i], case.layouts[i], rng.any()));
        let [left, right, before] = [(0, &a), (1, &b), (2, &c)].map(|(i, stored)| {
            stored.fill(sizes[i], || sample(&mut rng, stored.number, sum, case, i))
        });
        let start = sample(&mut rng, sum, sum, case, 2);

        // SAFETY: the CPU runs the target, and the matrices have the case's shape.
        let mut product = || unsafe { (self.multiply)(target, case, [&a, &b, &c], start) };
        let ((), runs) = trace(|| around(&mut product));

        let names = self.numbers.map(|number| number.name);
        for (index, &before) in before.iter().enumerate() {
            let (i, j) = (index / n, index % n);
            let start = if let Output::Overwrite = case.output { start } else { before };
            let expected = reference(sum, start, &left[i * k..][..k], &right, j, n);
            // SAFETY: the element is in the matrix.
            let found = unsafe { (sum.read)(c.at(i, j)) };
            assert!(
                same(found, expected),
                "{target} {names:?} {case:?}: ({i}, {j}) is {found}, not {expected}"
            );
            // SAFETY: likewise.
            unsafe { c.at(i, j).write_bytes(Stored::UNUSED, sum.size) };
        }
        let memory = c.memory.bytes();
        assert!(
            *memory == vec![Stored::UNUSED; memory.len()],
            "{target} {names:?} {case:?}: stray write"
        );
        if target != Target::Scalar {
            assert_eq!(runs.iter().map(|run| run.iterations).sum::<usize>(), m * n * k);
        }
        runs.iter().map(|run| run.variant).collect()
    }
}

/// A value for operand 0 or 1, or for the output, 2.
fn sample(rng: &mut Rng, number: Number, sum: Number, case: &Case, operand: usize) -> f64 {
    let bits = rng.bits();
    let small = (bits % 9) as f64 - 4.0;
    match (number.limits, case.values) {
        (Some((least, most)), Values::NegativeZeros) if sum.limits.is_some() => {
            (if bits & 3 == 0 { most } else { least }) as f64
        }
        (_, Values::NegativeZeros) => [-0.0, small.abs(), -0.0][operand],
        (Some((least, most)), _) => {
            // Wider integers would make a float sum round.
            let (least, most) =
                if sum.limits.is_some() { (least, most) } else { (least.max(-128), most.min(255)) };
            (least + (bits % (most - least + 1) as u64) as i64) as f64
        }
        (None, Values::NonFinite) if (bits >> 8).is_multiple_of(3 * case.shape.k as u64 + 3) => {
            let value = rng.pick(&[f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]);
            // `float8` would saturate an infinity to a number that makes the sum round.
            if number.size == 1 { f64::NAN } else { value }
        }
        (None, _) => small / 2.0,
    }
}

fn reference(sum: Number, start: f64, row: &[f64], b: &[f64], column: usize, n: usize) -> f64 {
    // An iterator would take most of an emulated debug run.
    let (mut float, mut integer, mut term) = (start, start as i32, 0);
    while term < row.len() {
        let (a, b) = (row[term], b[term * n + column]);
        float += a * b;
        integer = integer.wrapping_add((a as i32).wrapping_mul(b as i32));
        term += 1;
    }
    if sum.limits.is_some() { integer.into() } else { float }
}

unsafe fn multiply<A: Factor<C>, B: Factor<C>, C: Sum + Described>(
    target: Target,
    case: &Case,
    [a, b, c]: [&Stored; 3],
    start: f64,
) {
    let (shape, a, b) = (case.shape, a.matrix::<A>(), b.matrix::<B>());
    let mut first = C::IDENTITY;
    // SAFETY: the caller's promise.
    unsafe {
        (C::NUMBER.write)((&raw mut first).cast(), start);
        match case.output {
            Output::Overwrite => {
                matrix::multiply(target, shape, a, b, c.matrix(), Mode::Overwrite(first))
            }
            Output::Accumulate => {
                matrix::multiply(target, shape, a, b, c.matrix::<C>(), Mode::Accumulate)
            }
            Output::Blocks => matrix::multiply_blocks::<A, B, C>(
                matrix::multiply,
                target,
                shape,
                a,
                b,
                &mut |block| {
                    assert_eq!(block.sums.len(), block.rows.len() * block.columns.len());
                    for (i, sums) in block.rows.zip(block.sums.chunks(block.columns.len())) {
                        for (j, &sum) in block.columns.clone().zip(sums) {
                            let output = c.at(i, j).cast::<C>();
                            *output = (*output).plus(sum);
                        }
                    }
                },
            ),
        }
    }
}
