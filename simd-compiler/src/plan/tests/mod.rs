//! Programs are interpreted beside their kernels, on every target and at several vector lengths.

mod oracle;
mod random;
