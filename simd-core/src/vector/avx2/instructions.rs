//! One macro for each instruction. Registers are all of type `R`, and come in Intel's order.
//!
//! A release build gets the intrinsic, which LLVM can fold into its neighbours. Without
//! optimisation an intrinsic is a nest of calls that is slower than the scalar loop, so a build
//! with debug assertions gets the bare instruction.

/// `bare!(mnemonic, "operands" (inputs))`. The result is operand 0. Float instructions set the
/// exception flags of MXCSR, so none claims `preserves_flags`.
macro_rules! bare {
    ($name:ident, $operands:literal ($($inputs:tt)*)) => {{
        let result: R;
        core::arch::asm!(
            concat!(stringify!($name), " ", $operands),
            lateout(ymm_reg) result,
            $($inputs)*,
            options(pure, nomem, nostack),
        );
        result
    }};
}

/// As `bare!`, and then the intrinsic.
#[cfg(debug_assertions)]
macro_rules! instruction {
    ($name:ident, $operands:literal $inputs:tt, $intrinsic:expr) => {
        bare!($name, $operands $inputs)
    };
}

#[cfg(not(debug_assertions))]
macro_rules! instruction {
    ($name:ident, $operands:literal $inputs:tt, $intrinsic:expr) => {{
        use core::arch::x86_64 as x86;
        let result: R = $intrinsic;
        result
    }};
}

/// The shapes that instructions have. An immediate follows a semicolon.
macro_rules! form {
    (plain $name:ident $f:ident: $a:expr) => {
        instruction!($name, "{}, {}" (in(ymm_reg) $a), raw!(x86::$f, ($a)))
    };
    (plain $name:ident $f:ident: $a:expr; $n:tt) => {
        instruction!($name, "{}, {}, {}" (in(ymm_reg) $a, const $n), raw!(x86::$f::<$n>, ($a)))
    };
    (plain $name:ident $f:ident: $a:expr, $b:expr) => {
        instruction!($name, "{}, {}, {}" (in(ymm_reg) $a, in(ymm_reg) $b), raw!(x86::$f, ($a, $b)))
    };
    (plain $name:ident $f:ident: $a:expr, $b:expr; $n:tt) => {
        instruction!($name, "{}, {}, {}, {}" (in(ymm_reg) $a, in(ymm_reg) $b, const $n),
            raw!(x86::$f::<$n>, ($a, $b)))
    };
    (plain $name:ident $f:ident: $a:expr, $b:expr, $c:expr) => {
        instruction!($name, "{}, {}, {}, {}" (in(ymm_reg) $a, in(ymm_reg) $b, in(ymm_reg) $c),
            raw!(x86::$f, ($a, $b, $c)))
    };
    (from_block $name:ident $f:ident: $a:expr) => {
        instruction!($name, "{}, {:x}" (in(ymm_reg) $a), raw!(x86::$f, (x86::_mm256_castsi256_si128($a))))
    };
    (to_block $name:ident $f:ident: $a:expr) => {
        instruction!($name, "{:x}, {}" (in(ymm_reg) $a), x86::_mm256_zextsi128_si256(raw!(x86::$f, ($a))))
    };
    (to_block $name:ident $f:ident: $a:expr; $n:tt) => {
        instruction!($name, "{:x}, {}, {}" (in(ymm_reg) $a, const $n),
            x86::_mm256_zextsi128_si256(raw!(x86::$f::<$n>, ($a))))
    };
    (shift $name:ident $f:ident: $a:expr, $amount:expr) => {
        instruction!($name, "{}, {}, {:x}" (in(ymm_reg) $a, in(xmm_reg) $amount as u64),
            x86::$f($a, x86::_mm_cvtsi32_si128($amount as i32)))
    };
    (broadcast $name:ident $f:ident: $word:expr) => {
        instruction!($name, "{}, {:x}" (in(xmm_reg) $word), x86::$f($word as _))
    };
}

macro_rules! instructions {
    ($dollar:tt $($form:ident { $($name:ident $intrinsic:ident,)* })*) => {$($(
        macro_rules! $name {
            ($dollar($dollar operands:tt)*) => {
                form!($form $name $intrinsic: $dollar($dollar operands)*)
            };
        }
    )*)*};
}

instructions! { $
    plain {
        vpaddb _mm256_add_epi8, vpaddw _mm256_add_epi16, vpaddd _mm256_add_epi32,
        vpaddq _mm256_add_epi64, vpsubb _mm256_sub_epi8, vpsubw _mm256_sub_epi16,
        vpsubd _mm256_sub_epi32, vpsubq _mm256_sub_epi64, vpcmpeqb _mm256_cmpeq_epi8,
        vpcmpeqw _mm256_cmpeq_epi16, vpcmpeqd _mm256_cmpeq_epi32, vpcmpeqq _mm256_cmpeq_epi64,
        vpcmpgtb _mm256_cmpgt_epi8, vpcmpgtw _mm256_cmpgt_epi16, vpcmpgtd _mm256_cmpgt_epi32,
        vpcmpgtq _mm256_cmpgt_epi64, vpabsb _mm256_abs_epi8, vpabsw _mm256_abs_epi16,
        vpabsd _mm256_abs_epi32, vpminsb _mm256_min_epi8, vpminsw _mm256_min_epi16,
        vpminsd _mm256_min_epi32, vpminub _mm256_min_epu8, vpminuw _mm256_min_epu16,
        vpminud _mm256_min_epu32, vpmaxsb _mm256_max_epi8, vpmaxsw _mm256_max_epi16,
        vpmaxsd _mm256_max_epi32, vpmaxub _mm256_max_epu8, vpmaxuw _mm256_max_epu16,
        vpmaxud _mm256_max_epu32, vaddps _mm256_add_ps, vaddpd _mm256_add_pd, vsubps _mm256_sub_ps,
        vsubpd _mm256_sub_pd, vmulps _mm256_mul_ps, vmulpd _mm256_mul_pd, vdivps _mm256_div_ps,
        vdivpd _mm256_div_pd, vminps _mm256_min_ps, vminpd _mm256_min_pd, vmaxps _mm256_max_ps,
        vmaxpd _mm256_max_pd, vsqrtps _mm256_sqrt_ps, vsqrtpd _mm256_sqrt_pd, vcmpps _mm256_cmp_ps,
        vcmppd _mm256_cmp_pd, vroundps _mm256_round_ps, vroundpd _mm256_round_pd,
        vblendvps _mm256_blendv_ps, vblendvpd _mm256_blendv_pd, vpaddsb _mm256_adds_epi8,
        vpaddsw _mm256_adds_epi16, vpaddusb _mm256_adds_epu8, vpaddusw _mm256_adds_epu16,
        vpsubsb _mm256_subs_epi8, vpsubsw _mm256_subs_epi16, vpsubusb _mm256_subs_epu8,
        vpsubusw _mm256_subs_epu16, vpunpcklbw _mm256_unpacklo_epi8,
        vpunpcklwd _mm256_unpacklo_epi16, vpunpckldq _mm256_unpacklo_epi32,
        vpunpcklqdq _mm256_unpacklo_epi64, vpunpckhbw _mm256_unpackhi_epi8,
        vpunpckhwd _mm256_unpackhi_epi16, vpunpckhdq _mm256_unpackhi_epi32,
        vpunpckhqdq _mm256_unpackhi_epi64, vpand _mm256_and_si256, vpandn _mm256_andnot_si256,
        vpor _mm256_or_si256, vpxor _mm256_xor_si256, vpmullw _mm256_mullo_epi16,
        vpmulld _mm256_mullo_epi32, vpmuludq _mm256_mul_epu32,
        vpmulhw _mm256_mulhi_epi16, vpmulhuw _mm256_mulhi_epu16, vpmulhrsw _mm256_mulhrs_epi16,
        vpmaddwd _mm256_madd_epi16, vpmaddubsw _mm256_maddubs_epi16, vpsadbw _mm256_sad_epu8,
        vpavgb _mm256_avg_epu8, vpavgw _mm256_avg_epu16, vpsllvd _mm256_sllv_epi32,
        vpsllvq _mm256_sllv_epi64, vpsrlvd _mm256_srlv_epi32, vpsrlvq _mm256_srlv_epi64,
        vpsravd _mm256_srav_epi32, vpacksswb _mm256_packs_epi16, vpackssdw _mm256_packs_epi32,
        vpackuswb _mm256_packus_epi16, vpackusdw _mm256_packus_epi32, vpblendvb _mm256_blendv_epi8,
        vpblendw _mm256_blend_epi16, vpblendd _mm256_blend_epi32, vpshufb _mm256_shuffle_epi8,
        vshufps _mm256_shuffle_ps, vpalignr _mm256_alignr_epi8, vpermq _mm256_permute4x64_epi64,
        vperm2i128 _mm256_permute2x128_si256, vcvtdq2ps _mm256_cvtepi32_ps,
        vcvttps2dq _mm256_cvttps_epi32,
    }
    from_block {
        vpmovsxbw _mm256_cvtepi8_epi16, vpmovsxbd _mm256_cvtepi8_epi32,
        vpmovsxbq _mm256_cvtepi8_epi64, vpmovsxwd _mm256_cvtepi16_epi32,
        vpmovsxwq _mm256_cvtepi16_epi64, vpmovsxdq _mm256_cvtepi32_epi64,
        vpmovzxbw _mm256_cvtepu8_epi16, vpmovzxbd _mm256_cvtepu8_epi32,
        vpmovzxbq _mm256_cvtepu8_epi64, vpmovzxwd _mm256_cvtepu16_epi32,
        vpmovzxwq _mm256_cvtepu16_epi64, vpmovzxdq _mm256_cvtepu32_epi64, vcvtps2pd _mm256_cvtps_pd,
        vcvtph2ps _mm256_cvtph_ps,
    }
    to_block {
        vcvtpd2ps _mm256_cvtpd_ps, vcvtps2ph _mm256_cvtps_ph,
    }
    shift {
        vpsllw _mm256_sll_epi16, vpslld _mm256_sll_epi32, vpsllq _mm256_sll_epi64,
        vpsrlw _mm256_srl_epi16, vpsrld _mm256_srl_epi32, vpsrlq _mm256_srl_epi64,
        vpsraw _mm256_sra_epi16, vpsrad _mm256_sra_epi32,
    }
    broadcast {
        vpbroadcastb _mm256_set1_epi8, vpbroadcastw _mm256_set1_epi16,
        vpbroadcastd _mm256_set1_epi32, vpbroadcastq _mm256_set1_epi64x,
    }
}

/// The lanes of the second operand, at the indices in the first.
macro_rules! vpermd {
    ($indices:expr, $a:expr) => {
        instruction!(vpermd, "{}, {}, {}" (in(ymm_reg) $indices, in(ymm_reg) $a),
            x86::_mm256_permutevar8x32_epi32($a, $indices))
    };
}

/// LLVM splits the intrinsic up. Where it hoists a factor's part from the loop, it does not find
/// the instruction again and multiplies all 64 bits.
macro_rules! vpmuldq {
    ($a:expr, $b:expr) => {
        bare!(vpmuldq, "{}, {}, {}" (in(ymm_reg) $a, in(ymm_reg) $b))
    };
}

/// `a * b + c`. The instruction changes an operand, so it has no form above.
macro_rules! fused {
    ($name:ident $intrinsic:ident: $a:expr, $b:expr, $c:expr) => {
        if cfg!(debug_assertions) {
            let mut sum: R = $c;
            core::arch::asm!(
                concat!(stringify!($name), " {}, {}, {}"),
                inout(ymm_reg) sum,
                in(ymm_reg) $a,
                in(ymm_reg) $b,
                options(pure, nomem, nostack),
            );
            sum
        } else {
            raw!(core::arch::x86_64::$intrinsic, ($a, $b, $c))
        }
    };
}

/// Runs the instruction that a table gives for the lane type.
macro_rules! by_kind {
    ($lane:ty, $operands:tt: $($($kind:ident)|+ => $name:ident),+ $(,)?) => {
        by_kind!($lane, $operands: $($($kind)|+ => $name),+; else unsupported())
    };
    ($lane:ty, $operands:tt: $($($kind:ident)|+ => $name:ident),+; else $other:expr) => {
        match <$lane>::KIND {
            $($($kind)|+ => $name!$operands,)+
            _ => $other,
        }
    };
}

/// The low bits of a constant in every lane.
macro_rules! lanes {
    ($lane:ty, $word:expr) => {
        const { crate::vector::avx2::repeated(repeated_word::<$lane>($word)) }
    };
}
