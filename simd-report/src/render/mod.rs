//! The formats that people read.

mod html;
mod overview;
pub mod profile;
mod table;
mod text;
mod words;

pub use html::html;
pub use overview::Detail;
pub use text::text;
