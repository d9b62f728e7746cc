//! Derives the coefficients of the elementary functions, and measures their errors.

pub mod accuracy;
pub mod coefficients;
mod precision;
mod wide;

pub use precision::Precision;
pub use wide::scale;
