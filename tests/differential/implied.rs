//! Generic types without `types(…)`, whose numbers the macro infers from bounds and `impl`s.

use std::iter::Sum;
use std::num::Wrapping;
use std::ops::{Add, Mul};

use num_traits::AsPrimitive;
use simd_harness::differential;

#[differential]
#[check(small, iterations = 2 * n)]
mod operators {
    #[vectorize]
    fn axpy<T: Copy + Add<Output = T> + Mul<Output = T>>(a: T, x: &[T], y: &mut [T]) {
        for (y, &x) in y.iter_mut().zip(x) {
            *y = a * x + *y;
        }
    }

    fn run(x: &[f32], y: &mut [f32], p: &[i32], q: &mut [i32]) -> Vec<Wrapping<u8>> {
        axpy(0.5, x, y);
        axpy(3, p, q);
        // This is none of the numbers, so it takes the loop as written.
        let bytes = Vec::from_iter(p.iter().map(|&v| Wrapping(v as u8)));
        let mut sums = bytes.clone();
        axpy(Wrapping(200), &bytes, &mut sums);
        sums
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod order_alone {
    #[vectorize]
    fn count_above<T: PartialOrd>(x: &[T], limit: T) -> usize {
        x.iter().filter(|v| **v > limit).count()
    }

    fn run(x: &[f32], limit: f32, bytes: &[u8]) -> [usize; 3] {
        let names = Vec::from_iter(bytes.iter().map(u8::to_string));
        [count_above(x, limit), count_above(bytes, 9), count_above(&names, "5".into())]
    }
}

#[differential]
mod copy_alone {
    #[vectorize]
    fn reverse<T: Copy>(from: &[T], to: &mut [T]) {
        for (to, from) in to.iter_mut().zip(from.iter().rev()) {
            *to = *from;
        }
    }

    fn run(x: &[u32], y: &mut [u32], p: &[[u8; 4]], q: &mut [[u8; 4]]) {
        reverse(x, y);
        reverse(p, q);
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod conversions {
    #[vectorize]
    fn widen<T: Copy + Into<f64>>(x: &[T], out: &mut [f64]) {
        for (y, &v) in out.iter_mut().zip(x) {
            *y = v.into() * 0.5;
        }
    }

    #[vectorize]
    fn count_positive<T: AsPrimitive<i16>>(x: &[T]) -> usize {
        x.iter().filter(|v| v.as_() > 0).count()
    }

    fn run(x: &[u16], out: &mut [f64]) -> usize {
        widen(x, out);
        count_positive(x)
    }
}

#[differential]
#[check(small, any_zero, iterations = 2 * n)]
mod sums {
    #[vectorize]
    fn of_clones<T: Clone + Sum>(x: &[T]) -> T {
        x.iter().cloned().sum()
    }

    #[vectorize]
    fn of_references<T: for<'a> Sum<&'a T>>(x: &[T]) -> T {
        x.iter().sum()
    }

    #[derive(Clone)]
    struct Digits(Vec<i32>);

    impl Sum for Digits {
        fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
            Self(all.flat_map(|it| it.0).collect())
        }
    }

    fn run(x: &[f32], y: &[i32]) -> (f32, i32, Vec<i32>) {
        let digits = Vec::from_iter(y.iter().map(|&v| Digits(vec![v])));
        (of_clones(x), of_references(y), of_clones(&digits).0)
    }
}

trait Format {
    type Sample: Copy + Ord;
}

struct Narrow;
struct Wide;

impl Format for Narrow {
    type Sample = i8;
}

impl Format for Wide {
    type Sample = i16;
}

#[differential]
#[check(iterations = 2 * n)]
mod associated_types {
    use crate::implied::Format;

    #[vectorize]
    fn limit<F: Format>(x: &mut [F::Sample], most: F::Sample) {
        for v in x {
            *v = (*v).min(most);
        }
    }

    fn run(x: &mut [i8], y: &mut [i16], most: i8) {
        limit::<Narrow>(x, most);
        limit::<Wide>(y, most.into());
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod own_type {
    trait Peak: Copy + PartialOrd {
        #[vectorize]
        fn count_below(self, x: &[Self]) -> usize {
            x.iter().filter(|&&v| v < self).count()
        }
    }

    impl Peak for i16 {}

    trait Halve: Sized {
        fn halve(x: &mut [Self]);
    }

    macro_rules! halving {
        ($($ty:ty),*) => {$(
            impl Halve for $ty {
                #[vectorize]
                fn halve(x: &mut [Self]) {
                    for v in x {
                        *v >>= 1;
                    }
                }
            }
        )*};
    }
    halving!(i16, u16);

    fn run(x: &mut [i16], limit: i16) -> usize {
        u16::halve(&mut []);
        i16::halve(x);
        limit.count_below(x)
    }
}

trait FromSample<S> {
    fn from_sample(sample: S) -> Self;
}

impl FromSample<u8> for f32 {
    fn from_sample(sample: u8) -> f32 {
        f32::from(sample) / 128.0 - 1.0
    }
}

impl FromSample<i16> for i32 {
    fn from_sample(sample: i16) -> i32 {
        i32::from(sample) << 16
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod related_parameters {
    use crate::implied::FromSample;

    #[vectorize]
    fn convert<S: Copy, T: FromSample<S>>(from: &[S], to: &mut [T]) {
        for (to, &from) in to.iter_mut().zip(from) {
            *to = T::from_sample(from);
        }
    }

    fn run(x: &[u8], y: &mut [f32], p: &[i16], q: &mut [i32]) {
        convert(x, y);
        convert(p, q);
    }
}

trait Frame {
    fn samples(&self) -> &[u16];
}

impl Frame for &[u16] {
    fn samples(&self) -> &[u16] {
        self
    }
}

#[differential]
mod slice_from_a_bound {
    use crate::implied::Frame;

    #[vectorize]
    fn peak<F: Frame>(frame: &F) -> Option<u16> {
        let samples = frame.samples();
        samples.iter().map(|v| v >> 1).max()
    }

    fn run(x: &[u16]) -> Option<u16> {
        peak(&x)
    }
}
