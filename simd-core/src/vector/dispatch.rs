//! Running a generic kernel on the best token.

/// Runs a closure on the best token that this CPU has, with that token's features enabled.
///
/// The closure is compiled once for each token, so it can call functions that are generic over
/// [`Simd`](crate::vector::Simd). Mark those `#[inline(always)]`. The choice costs one load, and
/// obeys `with_target` and `SIMD_TARGET` as the attribute's does. Where no token is left, it is
/// `Portable<16>`.
///
/// ```
/// use simd_core::vector::{Simd, dispatch};
///
/// let values = [3, 1, 4];
/// assert_eq!(dispatch!(|simd| simd.load_partial(&values, 0).reduce_max()), 4);
/// ```
///
/// A list of tokens, best first, takes the place of the usual ones, which are all but `Bf16`.
/// Those of other architectures are passed over.
///
/// ```
/// # use simd_core::vector::{Simd, dispatch};
/// assert_eq!(dispatch!([Bf16, Neon, Avx2], |simd| simd.splat(7u8).reduce_min()), 7);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __dispatch {
    (|$simd:pat_param| $body:expr $(,)?) => {
        $crate::__token!(usual, |$simd| $body)
    };
    ([$($token:ident),* $(,)?], |$simd:pat_param| $body:expr $(,)?) => {
        match $crate::__private::choose(&[$($crate::Target::$token),*]) {
            $($crate::Target::$token => $crate::__token!($token, |$simd| $body),)*
            _ => $crate::__dispatch!(@run $crate::vector::Portable::<16>, |$simd| $body),
        }
    };
    (@chosen $token:ident, $($closure:tt)*) => {{
        // SAFETY: dispatch chooses only targets that the CPU has.
        let token = unsafe { $crate::vector::$token::new_unchecked() };
        $crate::__dispatch!(@run token, $($closure)*)
    }};
    (@run $token:expr, |$simd:pat_param| $body:expr) => {
        $crate::vector::Simd::run($token, #[inline(always)] || {
            let $simd = $token;
            $body
        })
    };
}

// The tokens of each architecture. Dispatch never chooses those of another.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __token {
    (usual, $($closure:tt)*) => { $crate::__dispatch!([Avx512Vnni, Avx512, Avx2], $($closure)*) };
    (Avx2, $($closure:tt)*) => { $crate::__dispatch!(@chosen Avx2, $($closure)*) };
    (Avx512, $($closure:tt)*) => { $crate::__dispatch!(@chosen Avx512, $($closure)*) };
    (Avx512Vnni, $($closure:tt)*) => { $crate::__dispatch!(@chosen Avx512Vnni, $($closure)*) };
    (Neon, $($closure:tt)*) => { ::core::unreachable!() };
    (Dotprod, $($closure:tt)*) => { ::core::unreachable!() };
    (I8mm, $($closure:tt)*) => { ::core::unreachable!() };
    (Bf16, $($closure:tt)*) => { ::core::unreachable!() };
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __token {
    (usual, $($closure:tt)*) => { $crate::__dispatch!([I8mm, Dotprod, Neon], $($closure)*) };
    (Neon, $($closure:tt)*) => { $crate::__dispatch!(@chosen Neon, $($closure)*) };
    (Dotprod, $($closure:tt)*) => { $crate::__dispatch!(@chosen Dotprod, $($closure)*) };
    (I8mm, $($closure:tt)*) => { $crate::__dispatch!(@chosen I8mm, $($closure)*) };
    (Bf16, $($closure:tt)*) => { $crate::__dispatch!(@chosen Bf16, $($closure)*) };
    (Avx2, $($closure:tt)*) => { ::core::unreachable!() };
    (Avx512, $($closure:tt)*) => { ::core::unreachable!() };
    (Avx512Vnni, $($closure:tt)*) => { ::core::unreachable!() };
}

#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __token {
    (usual, $($closure:tt)*) => { $crate::__dispatch!([], $($closure)*) };
    ($absent:ident, $($closure:tt)*) => { ::core::unreachable!() };
}
