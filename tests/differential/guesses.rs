//! Names of the user's own that the macro might take for others, and that must work.
//!
//! Where a wrong guess is a compile error instead, the case is among those of `tests/compile`.

use simd_harness::differential;

#[differential]
fn local_function_named_max(x: &mut [i32]) {
    fn max(a: i32, b: i32) -> i32 {
        a ^ b
    }

    for v in x {
        *v = max(*v, 3);
    }
}

#[differential]
fn variables_named_like_types_and_methods(len: &[f32], iter: &mut [f32], f32: f32, min: f32) {
    for usize in 0..len.len() {
        iter[usize] = len[usize] * f32 + min;
    }
}

#[differential]
fn variables_named_like_generated_ones(
    count: &[u32],
    run: &mut [u32],
    done: u32,
    start: u32,
) -> u32 {
    let mut result = 0;
    for (index, kernel) in run.iter_mut().enumerate() {
        let simd = count[index] ^ done;
        *kernel = simd | start;
        result ^= simd;
    }
    result
}

#[differential]
#[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, unused_macros)]
mod shadowed_prelude {
    struct Option;
    struct Some;
    struct None;
    struct Ok;
    struct Vec;
    struct Target;
    trait Iterator {}
    mod core {}
    mod std {}
    const count: u8 = 0;
    const n0: u8 = 0;

    macro_rules! assert {
        () => {};
    }

    #[vectorize]
    fn call(x: &mut [f32], y: &[u8]) -> u32 {
        let mut total = 0;
        for (v, &w) in x.iter_mut().zip(y) {
            *v = v.abs();
            total += w as u32;
        }
        total
    }
}

/// An inherent method wins over a trait's.
#[differential]
mod trait_method_that_loses {
    #[allow(dead_code)]
    trait Odd: Sized {
        fn abs(self) -> Self {
            self
        }
    }
    impl Odd for f32 {}

    #[vectorize]
    fn call(x: &mut [f32]) {
        for i in 0..x.len() {
            x[i] = x[i].abs();
        }
    }
}

/// `len` is only a bound, so whatever it means is right.
#[differential]
mod own_len {
    struct Half<'a> {
        data: &'a mut [u8],
    }

    impl Half<'_> {
        fn len(&self) -> usize {
            self.data.len() / 2
        }

        #[vectorize]
        fn fill(&mut self, value: u8) {
            for i in 0..self.len() {
                self.data[i] = value;
            }
        }
    }

    fn call(#[len(2 * n)] data: &mut [u8], value: u8) {
        Half { data }.fill(value);
    }
}

#[differential]
mod alias_that_is_not_as_listed {
    type Sample = u16;

    #[vectorize(types(Sample = [i16]))]
    fn halve(x: &mut [Sample], y: &mut [u8]) {
        for v in x {
            *v >>= 1;
        }
        for v in y {
            *v >>= 1;
        }
    }

    fn call(x: &mut [u16], y: &mut [u8]) {
        halve(x, y);
    }
}

/// A name in a pattern compares if it is a constant, whatever its case.
#[differential]
#[allow(non_upper_case_globals)]
mod lower_case_constant_in_a_pattern {
    #[vectorize]
    fn call(x: &mut [u8]) {
        const three: u8 = 3;
        for v in x {
            *v = match *v {
                three => 0,
                _ => 1,
            };
        }
    }
}

#[differential]
mod constant_of_a_helper {
    const FACTOR: i32 = 7;

    #[simd_core::vectorize]
    pub fn scale(x: &mut [i32]) {
        fn scaled(v: i32) -> i32 {
            const FACTOR: i32 = 1 << 4;
            v.wrapping_mul(FACTOR)
        }

        for v in x {
            *v = scaled(*v) ^ FACTOR;
        }
    }
}

#[test]
fn fields_of_one_name_behind_a_deref() {
    struct Inner {
        gain: i32,
        total: i32,
    }

    struct Outer {
        gain: i32,
        inner: Inner,
    }

    impl std::ops::Deref for Outer {
        type Target = Inner;

        fn deref(&self) -> &Inner {
            &self.inner
        }
    }

    #[simd_core::vectorize]
    fn run(x: &mut [i32], y: &mut [i32], mut outer: Outer) -> i32 {
        for v in x {
            *v *= (*outer).gain;
        }
        for v in y {
            outer.inner.total += 1i32;
            *v = outer.total;
        }
        outer.gain
    }

    let (mut x, mut y) = ([1; 99], [0; 99]);
    run(&mut x, &mut y, Outer { gain: 2, inner: Inner { gain: 3, total: 0 } });
    assert_eq!((x, y), ([3; 99], std::array::from_fn(|i| i as i32 + 1)));
}
