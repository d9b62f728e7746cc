type Sample = i16;

#[test]
fn an_alias_and_a_helper_in_a_test() {
    fn half(sample: Sample) -> Sample {
        sample / 2
    }

    #[simd_core::vectorize]
    fn halve(samples: &mut [Sample]) {
        samples.iter_mut().for_each(|sample| *sample = half(*sample));
    }

    let mut samples = [-7; 99];
    halve(&mut samples);
    assert_eq!(samples, [-3; 99]);
}
