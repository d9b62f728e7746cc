//! Before the 2024 edition, each doctest is compiled by itself.
//!
//! ```
//! struct Point { x: f32, y: f32 }
//! # fn square(v: f32) -> f32 { v * v }
//!
//! #[simd_core::vectorize]
//! fn lift(points: &mut [Point]) {
//!     for point in points { point.y = square(point.x); }
//! }
//!
//! let mut points = Vec::from_iter((0..99).map(|_| Point { x: 3.0, y: 0.0 }));
//! lift(&mut points);
//! assert_eq!(points[50].y, 9.0);
//! ```

mod colour;

pub use colour::Grey;

macro_rules! passes {
    ($($name:ident)*) => {$(
        #[simd_core::vectorize]
        pub fn $name(pixels: &mut [Grey]) {
            for pixel in pixels {
                *pixel = pixel.lighter();
            }
        }
    )*};
}

passes!(lighten lighten_again);
