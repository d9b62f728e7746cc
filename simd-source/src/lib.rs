//! Finds the items of a crate in its source files, and what its paths name.
//!
//! All of the macro's reading of files happens here. It builds no syntax tree: it cuts a
//! file into items, so that the few which a loop needs can be parsed. Whatever it cannot be sure of,
//! it does not answer.
//!
//! This crate serves `simd-compiler` and the report, and has no stable interface.
#![forbid(unsafe_code)]

mod attributes;
mod build;
mod cfg;
mod doctest;
mod expansion;
mod imports;
mod index;
mod item;
mod lexer;
mod load;
mod locate;
mod macros;
mod memo;
mod names;
mod outline;
mod rules;
#[cfg(test)]
mod tests;

pub use build::Build;
pub use cfg::Configuration;
pub use item::{Crate, Item, ItemId, Kind, ScopeId, has_trait_arguments, is_blanket};
pub use lexer::words;
pub use locate::{Location, Position};
pub use names::{Lookup, Namespace, Resolution, Target};
