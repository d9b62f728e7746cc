//! The attributes that `simd-core` re-exports.
