//! Every test that runs vector code. `scripts/test-arm` repeats them on each emulated CPU.

mod dispatch;
mod harness;
