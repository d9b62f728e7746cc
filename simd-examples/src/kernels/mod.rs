//! One module for each theme.

pub mod audio;
pub mod llama;
pub mod maps;
pub mod math;
pub mod nests;
pub mod pixels;
pub mod quantised;
pub mod reductions;
pub mod search;
pub mod structs;
pub mod thumbnail;
pub mod types;

use super::vectorize;
