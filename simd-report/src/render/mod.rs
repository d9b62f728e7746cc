//! The formats that people read.

mod html;
mod text;
mod words;

pub use html::html;
pub use text::text;
