//! The rules of streaming mode.

use std::arch::asm;

use simd_core::Target::{Neon, Sme, Sme2};
use simd_harness::{float_flags_after, vector_bytes};

use crate::available;
use crate::case::{Case, Types};

/// Whether streaming mode (bit 0) and ZA (bit 1) are on, and the pending lazy save.
fn state() -> (u64, usize) {
    let (modes, pending);
    // SAFETY: only tests that found SME call this.
    unsafe {
        asm!(
            ".arch_extension sme",
            "mrs {}, SVCR",
            "mrs {}, TPIDR2_EL0",
            out(reg) modes,
            out(reg) pending,
        );
    }
    (modes, pending)
}

#[test]
fn a_dormant_za_is_saved() {
    for target in available(&[Sme, Sme2]) {
        let side = vector_bytes(target);
        let contents: Vec<u8> = (0..side * side).map(|i| (i % 251) as u8 + 1).collect();
        for slices in [side, 3, 0] {
            let mut saved = vec![0_u8; side * side];
            let lazy_save = [saved.as_mut_ptr().expose_provenance(), slices];
            let ran = Types::of::<f32, f32, f32>().check_within(
                target,
                &Case::new(7, 9, 5),
                &mut |product| {
                    // SAFETY: the CPU has SME, and this leaves ZA dormant as AAPCS64 describes.
                    unsafe {
                        asm!(
                            ".arch_extension sme",
                            "smstart za",
                            "2:",
                            "ldr za[w12, 0], [{from}]",
                            "add {from}, {from}, {side}",
                            "add x12, x12, #1",
                            "cmp x12, {side}",
                            "b.lo 2b",
                            "msr TPIDR2_EL0, {lazy_save}",
                            from = inout(reg) contents.as_ptr() => _,
                            side = in(reg) side,
                            lazy_save = in(reg) &lazy_save,
                            inout("x12") 0_usize => _,
                        );
                    }
                    simd_core::with_target(target, product);
                    assert_eq!(state(), (0, 0));
                },
            );
            assert_eq!(ran, [target]);
            let (written, rest) = saved.split_at(slices * side);
            assert!(written == &contents[..slices * side] && rest.iter().all(|&byte| byte == 0));
        }
    }
}

#[test]
fn only_large_products_enter_streaming_mode() {
    for target in available(&[Sme, Sme2]) {
        for (case, variant) in [(Case::new(16, 16, 16), Neon), (Case::new(48, 48, 48), target)] {
            let ran =
                Types::of::<f32, f32, f32>().check_within(target, &case, &mut |product| product());
            assert_eq!((ran, state()), (vec![variant], (0, 0)));
        }
    }
}

#[test]
fn the_float_flags_survive() {
    for target in available(&[Sme, Sme2]) {
        for flags in [0, 0b10] {
            let mut keeps_flags = |product: &mut dyn FnMut()| {
                assert_eq!(
                    float_flags_after(flags, || simd_core::with_target(target, product)),
                    flags
                );
            };
            let (types, case) = (Types::of::<i8, i8, i32>(), Case::new(70, 9, 5));
            assert_eq!(types.check_within(target, &case, &mut keeps_flags), [target]);
        }
    }
}
