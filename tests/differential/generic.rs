//! Code that is written for other crates: `num-traits`, and a stand-in for rayon.

use num_traits::real::Real;
use num_traits::{AsPrimitive, Float, FloatConst, One, PrimInt, SaturatingAdd, Signed, Zero};
use simd_core::__private::trace;
use simd_core::{Target, vectorize, with_target};
use simd_harness::differential;

#[differential]
#[check(any_zero, iterations = 2 * n)]
mod floats {
    #[vectorize(types(T = [f32, f64]))]
    fn shape<T: Float + FloatConst>(x: &mut [T]) -> T {
        for (i, v) in x.iter_mut().enumerate() {
            let root = v.abs().sqrt().mul_add(T::PI(), T::from(i).unwrap());
            let half = T::from(0.5).expect("a float");
            *v = if v.is_nan() || v.is_zero() {
                T::epsilon()
            } else {
                Float::floor(root) * half + T::one()
            };
        }
        x.iter().copied().fold(T::neg_infinity(), T::max)
    }

    fn run(x: &mut [f64]) -> f64 {
        shape(x)
    }
}

#[differential]
#[check(small)]
mod other_traits_with_the_same_names {
    #[vectorize(types(A = [f32], B = [f32, i16]))]
    fn total<A: Real, B: Copy + Signed + AsPrimitive<A>>(a: &[A], b: &[B]) -> A
    where
        A: 'static,
    {
        let mut sum = A::zero();
        for (p, q) in a.iter().zip(b) {
            sum = sum + p.abs().max(One::one()) * q.abs().as_();
        }
        sum
    }

    fn run(a: &[f32], b: &[i16]) -> f32 {
        total(a, b)
    }
}

#[differential]
mod integers {
    #[vectorize(types(T = [u8, i32]))]
    fn mix<T: PrimInt + SaturatingAdd>(x: &mut [T]) -> u32 {
        let mut ones = 0;
        for v in x {
            ones += v.count_ones();
            *v = SaturatingAdd::saturating_add(&v.rotate_left(3), &T::max(*v, Zero::zero()))
                .min(T::max_value() >> 1);
        }
        ones
    }

    fn run(x: &mut [i32]) -> u32 {
        mix(x)
    }
}

/// Runs each item on a thread of its own, and gives the variants that ran there.
struct Threads<I>(I);

trait Parallel<T> {
    fn par_chunks(&self, size: usize) -> Threads<std::slice::Chunks<'_, T>>;
    fn par_chunks_mut(&mut self, size: usize) -> Threads<std::slice::ChunksMut<'_, T>>;
}

impl<T> Parallel<T> for [T] {
    fn par_chunks(&self, size: usize) -> Threads<std::slice::Chunks<'_, T>> {
        Threads(self.chunks(size))
    }

    fn par_chunks_mut(&mut self, size: usize) -> Threads<std::slice::ChunksMut<'_, T>> {
        Threads(self.chunks_mut(size))
    }
}

impl<I: Iterator<Item: Send>> Threads<I> {
    fn zip<J: Iterator>(self, other: Threads<J>) -> Threads<std::iter::Zip<I, J>> {
        Threads(self.0.zip(other.0))
    }

    fn enumerate(self) -> Threads<std::iter::Enumerate<I>> {
        Threads(self.0.enumerate())
    }

    fn for_each(self, work: impl Fn(I::Item) + Sync) -> Vec<Target> {
        let run = |item| {
            std::thread::scope(|scope| scope.spawn(|| trace(|| work(item)).1).join().unwrap())
        };
        self.0.flat_map(run).filter(|run| run.iterations > 0).map(|run| run.variant).collect()
    }
}

#[test]
fn the_choice_reaches_other_threads() {
    #[vectorize(neon, sve, avx2)]
    fn shade(out: &mut [u16], image: &[u8]) -> Vec<Target> {
        out.par_chunks_mut(200).zip(image.par_chunks(200)).enumerate().for_each(
            |(y, (to, from))| {
                for (p, &q) in to.iter_mut().zip(from) {
                    *p = q as u16 + y as u16;
                }
            },
        )
    }

    let targets = [Target::Scalar, Target::Neon, Target::Sve, Target::Avx2];
    for target in targets.into_iter().filter(|target| target.is_available()) {
        let mut out = [0; 400];
        let variants = with_target(target, || shade(&mut out, &[7; 400]));
        assert_eq!(variants, vec![target; if target == Target::Scalar { 0 } else { 2 }]);
        assert_eq!(out[..], [[7; 200], [8; 200]].concat());
    }
}
