//! The elementary functions, on every target of the CPU.

mod accuracy;
mod coefficients;
mod loops;
