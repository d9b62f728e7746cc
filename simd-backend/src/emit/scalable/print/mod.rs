//! From allocated instructions to text.

mod assembly;
mod frame;
mod wrapper;

pub use wrapper::function;
