//! The checked-in coefficients come from the generator.

#[test]
fn the_checked_in_files_are_the_generators_output() {
    for (path, text) in simd_math_tools::coefficients::files() {
        let checked_in = std::fs::read_to_string(&path).unwrap();
        assert!(checked_in.lines().eq(text.lines()), "{} is out of date", path.display());
    }
}
