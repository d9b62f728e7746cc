//! The kinds of function that take the attribute, and the items that a loop may name.

use simd_harness::differential;

#[differential]
#[check(small, iterations = 3 * n)]
mod methods_and_fields {
    struct Layer {
        weights: Vec<f32>,
        gain: f32,
        energy: f32,
    }

    impl Layer {
        const BIAS: f32 = 0.5;

        #[vectorize]
        fn new(weights: &[f32]) -> Self {
            let weights: Vec<f32> = weights.iter().map(|w| w + Self::BIAS).collect();
            Self { weights, gain: 2.0, energy: 0.0 }
        }

        #[vectorize]
        fn apply(&self, x: &mut [f32]) {
            for i in 0..x.len() {
                x[i] = self.gain * x[i] * self.weights[i];
            }
        }

        #[vectorize]
        fn learn(&mut self, x: &[f32]) {
            for (w, x) in self.weights.iter_mut().zip(x) {
                *w -= self.gain * x;
                self.energy += x.abs();
            }
        }
    }

    fn call(weights: &[f32], x: &mut [f32]) -> (Vec<f32>, f32) {
        let mut layer = Layer::new(weights);
        layer.apply(x);
        layer.learn(x);
        (layer.weights, layer.energy)
    }
}

#[differential]
#[check(iterations = 3 * n)]
mod traits {
    trait Signal {
        fn samples(&self) -> &[i16];
        fn floor(&self) -> i16;
        fn mute(self) -> Self;

        #[vectorize]
        fn loud_samples(&self) -> usize {
            let samples: &[i16] = self.samples();
            let floor = self.floor();
            samples.iter().filter(|&&s| s > floor).count()
        }
    }

    struct Clip<'a>(&'a mut [i16], i16);

    impl Signal for Clip<'_> {
        fn samples(&self) -> &[i16] {
            self.0
        }

        fn floor(&self) -> i16 {
            self.1
        }

        #[vectorize]
        fn mute(self) -> Self {
            for s in self.0.iter_mut() {
                *s >>= 1i16;
                *s &= 0x7ffi16;
            }
            self
        }
    }

    impl std::ops::BitXorAssign<&[i16]> for Clip<'_> {
        #[vectorize]
        fn bitxor_assign(&mut self, other: &[i16]) {
            self.0.iter_mut().zip(other).for_each(|(a, &b)| *a ^= b);
        }
    }

    fn call(x: &mut [i16], y: &[i16], floor: i16) -> usize {
        let mut clip = Clip(x, floor);
        clip ^= y;
        clip.mute().loud_samples()
    }
}

#[differential]
mod constants_and_statics {
    const SCALE: f32 = 1.0 / 3.0;
    const SHIFT: u32 = 3;
    static LEVELS: [f32; 4] = [0.0, 0.1, 0.5, 1.0];

    mod limits {
        pub const TOP: f32 = 0.25;
    }

    #[vectorize]
    fn call(codes: &[u8], out: &mut [f32]) {
        for (o, &code) in out.iter_mut().zip(codes) {
            *o = LEVELS[(code >> SHIFT) as usize & 3] * SCALE - limits::TOP;
        }
    }
}

#[differential]
mod lifetimes_and_const_generics {
    #[vectorize]
    fn tail_after_zero<'a, 'b: 'a, const MASK: u8>(x: &'b [u8]) -> &'a [u8] {
        for i in 0..x.len() {
            if x[i] & MASK == 0 {
                return &x[i + 1..];
            }
        }
        &[]
    }

    fn call(#[with(if rng.rare() { 16 } else { 1 })] x: &[u8]) -> usize {
        tail_after_zero::<15>(x).len()
    }
}

#[differential]
#[check(iterations = 192)]
mod array_of_generic_length {
    #[vectorize]
    fn add<const N: usize>(a: &[i32; N], b: &[i32; N]) -> [i32; N] {
        let mut out = [0; N];
        for i in 0..N {
            out[i] = a[i].wrapping_add(b[i]);
        }
        out
    }

    fn call(a: &[i32; 192], b: &[i32; 3]) -> ([i32; 192], [i32; 3]) {
        (add(a, a), add(b, b))
    }
}

#[differential]
mod impl_trait {
    #[vectorize]
    fn spread(x: impl AsRef<[u16]>, mut report: impl FnMut(u16)) -> impl Iterator<Item = u16> {
        let x: &[u16] = x.as_ref();
        let top = x.iter().copied().max().unwrap_or(0);
        report(top);
        (0..top).take(3)
    }

    fn call(x: &[u16]) -> (Vec<u16>, u16) {
        let mut reported = 0;
        let first = spread(x, |top| reported = top).collect();
        (first, reported)
    }
}

#[differential]
mod question_mark_converts_errors {
    #[vectorize]
    fn call(x: &mut [u32], #[with(if n % 4 == 0 { 300 } else { 3 })] k: u32) -> Result<u8, i64> {
        let k = u8::try_from(k).map_err(|_| -1i32)?;
        for v in x {
            *v ^= k as u32;
        }
        Ok(k)
    }
}

#[differential]
mod patterns_as_parameters {
    #[vectorize]
    fn affine(x: &mut [f32], (scale, shift): (f32, f32), _: u8, &[floor]: &[f32; 1]) {
        for v in x {
            *v = if *v > floor { *v * scale + shift } else { floor };
        }
    }

    fn call(x: &mut [f32], line: (f32, f32), floor: f32) {
        affine(x, line, 0, &[floor]);
    }
}

#[differential]
mod unsafe_and_extern_functions {
    /// # Safety
    ///
    /// `start` points to `len` floats.
    #[vectorize]
    unsafe extern "C" fn negate(start: *mut f32, len: usize) {
        // SAFETY: the caller promises it.
        let x: &mut [f32] = unsafe { std::slice::from_raw_parts_mut(start, len) };
        for v in x {
            *v = -*v;
        }
    }

    fn call(x: &mut [f32]) {
        // SAFETY: both come from one slice.
        unsafe { negate(x.as_mut_ptr(), x.len()) }
    }
}

/// A function has one copy of each of its statics, and drops its arguments once and in order.
#[differential]
mod items_and_drops {
    use std::cell::RefCell;

    struct Noisy<'a>(u8, &'a RefCell<Vec<u8>>);

    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }

    #[vectorize]
    fn work(_first: Noisy, x: &mut [u8], _: Noisy, third: Noisy) -> usize {
        static ONE: u8 = 1;
        let _local = Noisy(4, third.1);
        for v in x {
            *v |= 2;
        }
        (&raw const ONE).addr()
    }

    fn call(x: &mut [u8]) -> (Vec<u8>, bool) {
        let log = RefCell::new(Vec::new());
        let mut run = || work(Noisy(1, &log), x, Noisy(2, &log), Noisy(3, &log));
        let same = simd_core::with_target(simd_core::Target::Scalar, &mut run) == run();
        (log.into_inner(), same)
    }
}

#[differential]
#[check(panics)]
mod track_caller {
    #[track_caller]
    #[vectorize]
    fn checked(x: &mut [u8]) {
        assert!(x.len() != 3);
        for v in x {
            *v |= 2;
        }
    }

    fn call(x: &mut [u8]) {
        checked(x);
    }
}

#[differential]
mod recursion {
    #[vectorize]
    fn call(x: &[u32]) -> u32 {
        if x.len() > 300 {
            let (left, right) = x.split_at(256);
            return call(right).rotate_left(1) ^ call(left);
        }
        x.iter().fold(0, |a, b| a ^ b)
    }
}

#[differential]
#[check(small, iterations = 2 * n)]
mod generic_parameter {
    #[vectorize(types(T = [f32, i64]))]
    fn dot<T>(a: &[T], b: &[T]) -> T
    where
        T: Copy + Default + std::ops::AddAssign + std::ops::Mul<Output = T>,
    {
        let mut sum = T::default();
        for (&x, &y) in a.iter().zip(b) {
            sum += x * y;
        }
        sum
    }

    /// `i32` is not listed, and is the size of `f32`.
    fn call(a: &[f32], b: &[i64], c: &[i32]) -> (f32, i64, i32) {
        (dot(a, a), dot(b, b), dot(c, c))
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod generic_impl_and_two_parameters {
    struct Buffer<'a, T>(&'a [T]);

    impl<T: Copy> Buffer<'_, T> {
        #[vectorize(types(T = [u8, i16], U = [i32, f32]))]
        fn widen<U: From<T>>(&self, out: &mut [U]) {
            let from: &[T] = self.0;
            for (o, &v) in out.iter_mut().zip(from) {
                *o = U::from(v);
            }
        }
    }

    fn call(a: &[u8], b: &[i16], x: &mut [f32], y: &mut [i32]) {
        Buffer(a).widen(x);
        Buffer(b).widen(y);
    }
}

#[differential]
mod alias {
    type Sample = i16;

    #[vectorize(types(Sample = [u16, i16]))]
    fn call(x: &mut [Sample]) {
        for v in x {
            *v >>= 2;
        }
    }
}

macro_rules! elementwise {
    ($name:ident, $ty:ty, |$a:ident, $b:ident| $value:expr, $operator:tt) => {
        #[differential]
        fn $name(out: &mut [$ty], x: &[$ty]) {
            for i in 0..out.len() {
                let ($a, $b) = (out[i], x[i]);
                out[i] $operator $value * 2 as $ty;
            }
        }
    };
}

elementwise!(fragments_keep_their_precedence, f32, |a, b| a + b, -=);
elementwise!(fragments_keep_their_hygiene, f64, |i, x| i - x, =);

#[differential]
mod types_from_generics_and_no_types_at_all {
    struct Format {
        shift: u8,
    }

    #[simd_core::vectorize(types(T = [i32]))]
    fn round<T: PartialEq, const BITS: u32>(
        x: &[T],
        wanted: &T,
        mut out: impl AsMut<[i32]>,
        format: &Format,
    ) {
        for (o, v) in out.as_mut().iter_mut().zip(x) {
            *o = i32::from(*v == *wanted) + (1 << (format.shift - 1)) + (1 << (BITS + 1));
        }
    }

    pub fn run(x: &[i32], out: &mut [i32]) {
        round::<i32, 9>(x, &1, out, &Format { shift: 4 });
    }
}
