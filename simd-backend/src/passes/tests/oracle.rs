//! Runs a kernel before and after the passes, on values near the edges of its types and constants.

use crate::ir::*;
use crate::passes::{SmallFloatProduct, legalise, optimise};
use crate::target::Target;

/// One target for each set of rules.
const TARGETS: [Target; 5] = [Target::Neon, Target::Bf16, Target::Sve, Target::Fp8, Target::Avx2];

/// How many sets of parameters a kernel meets.
const ROUNDS: usize = 6;

const TABLE_LENGTH: u32 = 256;

pub struct Rng(fastrand::Rng);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.0.u64(..bound)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    /// The bits of a value of any magnitude, often next to a power of two or to a landmark.
    pub fn sample(&mut self, ty: Ty, landmarks: &[f64]) -> u64 {
        let centre = match self.below(6) {
            0 => return self.bits() & ty.mask(),
            1 => (self.bits() >> (63 - self.below(ty.bits().into()))) as f64,
            2 if !landmarks.is_empty() => self.pick(landmarks),
            3 => self.pick(&[0.0, 1.0, 128.0, 256.0, 32768.0, 65536.0, f64::NAN, f64::INFINITY]),
            _ => (1u128 << self.below(u64::from(ty.bits()) + 1)) as f64,
        };
        let (centre, step) = (centre * self.pick(&[1.0, 1.0, -1.0]), self.pick(&[-1, 0, 0, 1]));
        if !ty.is_float() {
            return ty.integer_bits((centre as i128).saturating_add(step.into()));
        }
        let near = ty.float_bits(centre + self.pick(&[-0.0, -0.0, 0.5, -0.5, 0.3]));
        near.wrapping_add_signed(step) & ty.mask()
    }
}

pub fn assert_passes_keep_meaning(kernel: &Kernel, seed: u64, iterations: usize) {
    let graph = &kernel.graph;
    let number = |v| graph.float_constant(v).or(graph.integer_constant(v).map(|n| n as f64));
    let landmarks: Vec<f64> = graph.values().filter_map(number).collect();
    let rng = &mut Rng::new(seed);
    let count = iterations / ROUNDS;
    let inputs = (0..ROUNDS).map(|_| arguments(kernel, count, |ty| rng.sample(ty, &landmarks)));
    assert_same_on(kernel, &inputs.collect::<Vec<_>>());
}

/// Arguments whose elements and parameters come from `sample`.
pub fn arguments(kernel: &Kernel, count: usize, mut sample: impl FnMut(Ty) -> u64) -> Arguments {
    let signature = &kernel.signature;
    let params = signature.params.iter().map(|&ty| sample(ty)).collect();
    let buffer = |stream: &Stream| {
        let size = stream.element.bytes() as usize;
        let elements = (0..count).map(|_| sample(stream.element).to_le_bytes());
        Buffer {
            bytes: elements.flat_map(|bytes| bytes.into_iter().take(size)).collect(),
            origin: 0,
        }
    };
    let streams = signature.streams.iter().map(buffer).collect();
    let table = (0..TABLE_LENGTH).flat_map(|index| (!index).to_le_bytes()).collect();
    Arguments { count, streams, tables: vec![table], params }
}

pub fn assert_same_on(kernel: &Kernel, inputs: &[Arguments]) {
    let expected: Vec<_> = inputs.iter().map(|input| observe(kernel, input)).collect();
    let mut checked = Vec::new();
    let mut check = |stage: &str, changed: &Kernel| {
        let text = changed.to_string();
        if checked.contains(&text) {
            return;
        }
        for (input, expected) in inputs.iter().zip(&expected) {
            let actual = observe(changed, input);
            if let Some((want, got)) = expected.iter().zip(&actual).find(|(a, b)| a != b) {
                let params = &input.params;
                panic!(
                    "{stage}: {got:x?}, not {want:x?}, with {params:x?}\n{kernel}became\n{text}"
                );
            }
        }
        checked.push(text);
    };
    let optimised = optimise(kernel);
    check("optimised", &optimised);
    for target in TARGETS {
        let legal = legalise(&optimised, target);
        assert_legal(&legal, target);
        check(target.name(), &legal);
    }
}

/// The elements of each iteration, and then the results. All NaNs are alike.
fn observe(kernel: &Kernel, input: &Arguments) -> Vec<Vec<u64>> {
    let mut arguments = input.clone();
    let outcome = interpret(kernel, &mut arguments);
    let plain =
        |ty: Ty, bits| if ty.is_float() && ty.float_value(bits).is_nan() { !0 } else { bits };
    let row = |index: usize| {
        let streams = kernel.signature.streams.iter().zip(&arguments.streams);
        streams
            .map(|(stream, buffer)| plain(stream.element, buffer.element(stream.element, index)))
            .collect()
    };
    let results = kernel.result_types().into_iter().zip(outcome.results);
    let results = results.map(|(ty, bits)| plain(ty, bits)).collect();
    (0..input.count).map(row).chain([vec![outcome.iterations as u64], results]).collect()
}

/// Checks what the documentation of [`legalise`] promises.
fn assert_legal(kernel: &Kernel, target: Target) {
    let graph = &kernel.graph;
    let inputs = || kernel.reductions.iter().flat_map(|sum| &sum.inputs);
    let has_products = inputs().any(|&input| SmallFloatProduct::of(graph, input, target).is_some());
    for value in kernel.live_values() {
        let Node { ref op, ty } = graph[value];
        let is_legal = match *op {
            Op::Cast(a) => {
                graph.ty(a).is_float() == ty.is_float() || graph.ty(a).bits() == ty.bits()
            }
            Op::CastOrMin(_) => target == Target::Avx2,
            Op::Decode(format, _) => format == SmallFloat::F16 || has_products,
            Op::Encode(format, _) => format == SmallFloat::F16,
            Op::Binary(Binary::Div, ..) if ty.is_integer() => {
                ty.bits() >= if target.is_scalable() { 32 } else { 64 }
            }
            Op::Binary(Binary::RoundingShr | Binary::RoundingAverage, ..) => target != Target::Sve,
            Op::SaturatingCast(a) => {
                target != Target::Sve && (graph.ty(a).is_signed() || !ty.is_signed())
            }
            _ => true,
        };
        assert!(is_legal, "{value} is not legal on {target}:\n{kernel}");
    }
}
