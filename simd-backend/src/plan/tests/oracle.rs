//! Compares a kernel's programs with the kernel.

use crate::ir::{Arguments, Buffer, Kernel, Stride, Ty, interpret};
use crate::passes::{legalise, optimise};
use crate::plan::{Planned, has_own_code, plan};
use crate::target::Target;
use crate::vector::StageKind;
use crate::vector::interpret::run;

/// Every gather's index is below this.
pub const TABLE_LENGTH: usize = 16;
/// No offset, and no distance that inner loops move a stream, is beyond this.
const MARGIN: usize = 64;

pub struct Rng(fastrand::Rng);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }

    pub fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Floats repeat often, so that contests have ties. Integers are often at their limits.
    pub fn sample(&mut self, ty: Ty) -> u64 {
        match self.below(8) {
            0 if ty.is_float() => ty.float_bits(self.pick(&[f64::NAN, f64::INFINITY, -0.0, 3e9])),
            _ if ty.is_float() => ty.float_bits(self.below(41) as f64 / 4.0 - 5.0),
            0..3 => ty.integer_bits(self.pick(&[0, ty.min_value(), ty.max_value()])),
            _ => self.bits() & ty.mask(),
        }
    }

    /// Now and then they are all the same, which is what overflows narrow accumulators.
    fn elements(&mut self, ty: Ty, count: usize) -> Vec<u8> {
        let same = self.one_in(4).then(|| self.sample(ty));
        let elements = (0..count).map(|_| same.unwrap_or_else(|| self.sample(ty)).to_le_bytes());
        elements.flat_map(|bytes| bytes.into_iter().take(ty.bytes() as usize)).collect()
    }
}

/// Parameters that are strides, trips or the window are `i64`s and `u64`s, so those are small.
fn arguments(kernel: &Kernel, count: usize, rng: &mut Rng) -> Arguments {
    let signature = &kernel.signature;
    let params = signature.params.iter().map(|&ty| match ty {
        Ty::I64 => rng.pick(&[-5i64, 1, 5]) as u64,
        Ty::U64 => rng.below(4) as u64,
        _ => rng.sample(ty),
    });
    let mut params: Vec<u64> = params.collect();
    signature.table_lengths.iter().for_each(|(_, length)| params[length.0] = TABLE_LENGTH as u64);
    if let Some(window) = kernel.window {
        params[window.0] = rng.pick(&[1, 5, 20, 1000]);
    }
    let streams = signature.streams.iter().map(|stream| {
        let stride = match stream.stride {
            Stride::Constant(stride) => stride,
            Stride::Dynamic(param) => params[param.0] as i64,
        };
        let span = count * stride.unsigned_abs() as usize;
        let origin = MARGIN + rng.below(8) + if stride < 0 { span } else { 0 };
        Buffer { bytes: rng.elements(stream.element, span + 2 * MARGIN), origin }
    });
    let streams = streams.collect();
    let tables = signature.tables.iter().map(|&ty| rng.elements(ty, TABLE_LENGTH)).collect();
    Arguments { count, streams, tables, params }
}

/// Checks the program of each target that has its own.
pub fn check(kernel: &Kernel, rng: &mut Rng) {
    let optimised = crate::math::expand(&optimise(kernel));
    for target in Target::ALL.into_iter().filter(|&target| has_own_code(&optimised, target)) {
        let kernel = legalise(&optimised, target);
        let plan = plan(&kernel, target, u32::MAX);
        let scale = if target.is_scalable() { rng.pick(&[1, 1, 2, 3, 16]) } else { 1 };
        let step = plan.program.main_stage().step.0 as usize * scale;
        let long = match plan.program.stages[0].kind {
            StageKind::Aligning(alignment) => alignment.least_count as usize,
            _ => step,
        };
        for count in [rng.below(20), long + rng.below(step.min(150) * 3 / 2 + 1)] {
            let arguments = arguments(&kernel, count, rng);
            let compare = || compare(&kernel, &plan, &arguments, scale);
            if std::panic::catch_unwind(compare).is_err() {
                panic!("{target} × {scale}, {count} iterations of\n{kernel}as\n{}", plan.program);
            }
        }
    }
}

fn compare(
    kernel: &Kernel,
    Planned { program, summary }: &Planned,
    arguments: &Arguments,
    scale: usize,
) {
    let mut after = arguments.clone();
    let outcome = run(program, &mut after, scale);

    let mut expected_after = arguments.clone();
    let mut expected = interpret(kernel, &mut expected_after);
    let left = expected.iterations.checked_sub(outcome.iterations).expect("it passed the exit");
    let is_scalable = program.target.is_scalable();
    if kernel.window.is_none() || kernel.runs_to_end && !is_scalable {
        let slack = if kernel.runs_to_end { 1 } else { summary.least_count };
        assert!((left as u64) < slack, "it left {left} iterations");
    }
    if left > 0 {
        expected_after = Arguments { count: outcome.iterations, ..arguments.clone() };
        expected = interpret(kernel, &mut expected_after);
    }
    assert!(
        after.streams == expected_after.streams && after.tables == expected_after.tables,
        "the stores differ"
    );
    if outcome.iterations > 0 {
        assert_eq!(comparable(kernel, outcome.results), comparable(kernel, expected.results));
    }
}

/// Results without what is unspecified: NaNs' bits, the zero that an extremum prefers, and the
/// payloads of a pick that nobody won.
fn comparable(kernel: &Kernel, mut results: Vec<u64>) -> Vec<u64> {
    use crate::ir::Reduce::{Add, Mul};
    for (reduction, bits) in kernel.reductions.iter().zip(&mut results) {
        let ty = kernel.graph.ty(reduction.start);
        match ty.float_value(*bits) {
            _ if !ty.is_float() => {}
            0.0 if !matches!(reduction.op, Add | Mul) => *bits = 0,
            total if total.is_nan() => *bits = u64::MAX,
            _ => {}
        }
    }
    let mut at = kernel.reductions.len() + kernel.finals.len();
    for pick in &kernel.picks {
        if results[at] == u32::MAX.into() {
            results[at + 1..][..pick.payloads.len()].fill(0);
        }
        at += 1 + pick.payloads.len();
    }
    results
}
