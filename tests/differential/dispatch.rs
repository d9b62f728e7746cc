//! Detection, and which variant runs.

use simd_core::Target;
use simd_harness::vector_bytes;

/// The scripts name what each emulated CPU must offer. Of a real one, only the baseline is known.
#[test]
fn the_cpu_offers_exactly_the_expected_targets() {
    assert_eq!(Target::available().next(), Some(Target::Scalar));
    assert_eq!(Target::Neon.is_available(), cfg!(target_arch = "aarch64"));

    let names = Target::available().skip(1).map(|target| target.to_string());
    let lengths = [Target::Sve, Target::Sme]
        .into_iter()
        .filter(|target| target.is_available())
        .map(|target| format!("{target}={}", 8 * vector_bytes(target)));
    if let Ok(expected) = std::env::var("SIMD_EXPECTED_CPU") {
        assert_eq!(names.chain(lengths).collect::<Vec<_>>().join(","), expected);
    }
}
