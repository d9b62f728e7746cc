//! Which token `dispatch!` chooses.

use simd_core::vector::dispatch;
use simd_core::{Target, with_target};

#[test]
fn a_target_gets_its_own_token_or_the_best_that_it_implies() {
    for target in Target::available() {
        let expected = match target {
            Target::Scalar => "Portable".into(),
            Target::Bf16 | Target::Sve | Target::Sve2 | Target::Fp8 => "Neon".into(),
            Target::Sme | Target::Sme2 => "I8mm".into(),
            own => format!("{own:?}"),
        };
        assert_eq!(with_target(target, || dispatch!(|simd| format!("{simd:?}"))), expected);
    }
}

#[test]
fn a_list_gives_its_first_token_that_the_cpu_has() {
    let best = [Target::Bf16, Target::Avx2, Target::Neon].into_iter().find(|it| it.is_available());
    let expected = best.map_or("Portable".into(), |best| format!("{best:?}"));
    let moved = String::new();
    assert_eq!(dispatch!([Bf16, Avx2, Neon], |simd| moved + &format!("{simd:?}")), expected);
}
