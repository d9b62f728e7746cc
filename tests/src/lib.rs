//! The harness of the differential tests.

pub mod cpu;
