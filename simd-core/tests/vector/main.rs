//! Every vector operation, for every lane type and back end, against scalar Rust.

/// Runs the body for a portable token whose lane counts are not powers of two, and for the token
/// of each instruction set that this CPU has.
macro_rules! each_back_end {
    ($simd:ident => $body:expr) => {{
        each_token!($simd => $body; portable: Portable::<24>; "x86_64": Avx2; "x86_64": Avx512; "aarch64": Neon);
    }};
}

/// As `each_back_end`, and also for the extensions that this CPU has.
macro_rules! each_extension {
    ($simd:ident => $body:expr) => {{
        each_back_end!($simd => $body);
        each_token!($simd => $body; "aarch64": Dotprod; "aarch64": I8mm; "aarch64": Bf16; "x86_64": Avx512Vnni);
    }};
}

macro_rules! each_token {
    ($simd:ident => $body:expr $(; $arch:literal: $token:ident)*) => {$(
        #[cfg(target_arch = $arch)]
        match simd_core::vector::$token::new() {
            Some($simd) => $body,
            None => assert!(!simd_core::Target::$token.is_available()),
        }
    )*};
    ($simd:ident => $body:expr; portable: $token:expr; $($others:tt)*) => {
        let $simd = $token;
        $body;
        each_token!($simd => $body; $($others)*);
    };
}

/// One test for each lane type, in a module named after the macro that holds the test's body.
macro_rules! tests {
    ($body:ident: $($ty:ident $(($($more:ty),*))?)*) => {
        mod $body {
            use super::*;
            $(#[test]
            fn $ty() {
                $body!($ty $($(, $more)*)?);
            })*
        }
    };
}

mod conversions;
mod dispatch;
mod inputs;
mod lanes;
mod masks;
mod memory;
mod moves;
mod sums;
