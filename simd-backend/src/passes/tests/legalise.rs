//! What each target gets in place of the operations that it lacks.

use super::notation::{FORMATS, parse};
use super::oracle::{Rng, arguments, assert_passes_keep_meaning, assert_same_on};
use crate::ir::Ty;
use crate::passes::legalise;
use crate::target::Target;

fn check(target: Target, table: &str) {
    super::check_table(table, |kernel| legalise(kernel, target));
}

/// Runs an expression of `a` on these values of it.
fn check_values(text: &str, values: impl IntoIterator<Item = u64>) {
    let (kernel, values) = (parse(text), Vec::from_iter(values));
    let mut input = arguments(&kernel, values.len(), |_| 0);
    let size = kernel.signature.streams[0].element.bytes() as usize;
    input.streams[0].bytes =
        values.iter().flat_map(|v| v.to_le_bytes().into_iter().take(size)).collect();
    assert_same_on(&kernel, &[input]);
}

#[test]
fn neon() {
    check(
        Target::Neon,
        "
        u8(div(mul(u32(a_u8), u32(b_u8)), 255)) => u8(shr(add(add(mul(u16(a_u8), u16(b_u8)), shr(mul(u16(a_u8), u16(b_u8)), 8)), 1), 8))
        u8(round(a_f32)) => saturate_u8(u32(round(a_f32)))
        f32(a_u8) => f32(i32(a_u8))
        saturate_i8(a_u16) => saturate_i8(i16(min(a_u16, 127)))
        select(lt(a_f32, 6.0), a_f32, 6.0) => min(a_f32, 6.0)
        select(lt(6.0, a_f32), 6.0, a_f32) => same
        select(lt(0.0, a_f32), a_f32, 0.0) => same
    ",
    );
}

#[test]
fn sve() {
    check(
        Target::Sve,
        "
        round_narrow_u32_to_u16(a_u32, 8) => u16(min(sub(shr(a_u32, 7), shr(a_u32, 8)), 65535))
        mul(a_u32, 8) => shl(a_u32, 3)
    ",
    );
    check(Target::Sve2, "saturate_u16(rounding_shr(a_u32, 8)) => same");
}

#[test]
fn avx2() {
    check(
        Target::Avx2,
        "
        u8(div(mul(u32(a_u8), u32(b_u8)), 255)) => saturate_u8(i16(shr(mul_high(mul(u16(a_u8), u16(b_u8)), 32897), 7)))
        div(a_u32, 10) => shr(mul_high(a_u32, 3435973837), 3)
        div(a_u16, 14) => shr(mul_high(shr(a_u16, 1), 18725), 1)
        u8(round(a_f32)) => saturate_u8(i32_or_min(select(lt(255.0, add(a_f32, 0.49999997)), 255.0, add(a_f32, 0.49999997))))
        i32(min(max(a_f32, -9.0), 9.0)) => i32_or_min(select(lt(select(lt(-9.0, a_f32), a_f32, -9.0), 9.0), select(lt(-9.0, a_f32), a_f32, -9.0), 9.0))
        saturate_i16(shr(mul(i64(a_i32), i64(b_i32)), 31)) => saturate_i16(i32(shr(u64(min(mul(i64(a_i32), i64(b_i32)), 4611686018427387903)), 31)))
        saturate_u32(shr(a_i64, 32)) => u32(i64(shr(u64(max(a_i64, 0)), 32)))
        f64(a_i32) => sub(bitcast_f64(add(i64(a_i32), 4843621399236968448)), 6755399441055744.0)
        rounding_shr(a_u16, 4) => rounding_average(shr(a_u16, 3), 0)
        max(a_f32, 1.0) => select(lt(1.0, a_f32), a_f32, 1.0)
        max(a_f32, b_f32) => same
    ",
    );
}

#[test]
fn products_of_small_floats_stay_for_their_instructions() {
    check(Target::Bf16, "sum mul(decode_bf16(a_u16), decode_bf16(b_u16)) => same");
    check(Target::Fp8, "sum mul(mul(decode_e4m3(a_u8), decode_e5m2(b_u8)), 0.125) => same");
    check(
        Target::Neon,
        "
        mul(decode_bf16(a_u16), decode_bf16(b_u16)) => mul(bitcast_f32(shl(u32(a_u16), 16)), bitcast_f32(shl(u32(b_u16), 16)))
        sum mul(decode_e5m2(a_u8), decode_e5m2(b_u8)) => sum mul(decode_f16(shl(u16(a_u8), 8)), decode_f16(shl(u16(b_u8), 8)))
    ",
    );
}

#[test]
fn every_cast() {
    for from in &Ty::ALL[1..] {
        for to in &Ty::ALL[1..] {
            assert_passes_keep_meaning(&parse(&format!("{to}(a_{from})")), 0, 600);
        }
    }
    // Through `f64` alone, these would round twice.
    check_values("f32(a_u64)", [(1 << 60) + (1 << 36) + 1, (1 << 53) + (1 << 29) + 1]);
    check_values(
        "f32(a_i64)",
        [-(1i64 << 60) - (1 << 36) - 1, (1 << 53) + (1 << 29) + 1].map(|x| x as u64),
    );
}

#[test]
fn division_by_constants() {
    let rng = &mut Rng::new(1);
    for ty in Ty::ALL.into_iter().filter(|ty| ty.is_integer()) {
        let random = (0..16).map(|_| ty.integer_value(rng.sample(ty, &[])));
        for divisor in
            [3, 7, 14, 15, 100, -5, ty.min_value(), ty.max_value()].into_iter().chain(random)
        {
            let divisor = ty.integer_value(ty.integer_bits(divisor));
            if divisor != 0 && divisor != -1 {
                // The error of a reciprocal is worst around the last multiples.
                let ends = [ty.min_value(), 0, divisor, ty.max_value()];
                let multiples = ends.map(|end| end / divisor * divisor);
                let near = ends.into_iter().chain(multiples).flat_map(|x| x - 2..=x + 2);
                check_values(&format!("div(a_{ty}, {divisor})"), near.map(|x| ty.integer_bits(x)));
            }
        }
    }
    check_values("div(min(a_u16, 65025), 255)", (0..=255).flat_map(|n| [n * 255, n * 255 + 254]));
}

#[test]
fn division_in_floats() {
    for ty in ["u8", "i8", "u16", "i16", "u32", "i32", "u64"] {
        for b in ["b", "p"] {
            let quotient = format!("div(a_{ty}, {b}_{ty})");
            let text = format!("select(le(min(add({b}_{ty}, 1), 2), 1), 0, {quotient})");
            (0..4).for_each(|seed| assert_passes_keep_meaning(&parse(&text), seed, 120));
        }
    }
}

#[test]
fn small_floats() {
    for format in FORMATS {
        let (name, ty) = (format!("{format:?}").to_lowercase(), format.storage());
        let codes = || (0..=ty.mask()).step_by(if ty == Ty::U8 { 1 } else { 63 });
        check_values(&format!("decode_{name}(a_{ty})"), codes());
        let near_codes_and_ties = codes().flat_map(|code| {
            let [low, high] = [code, (code + 1) & ty.mask()].map(|code| format.decode(code as u16));
            [low, low.midpoint(high)].map(|x| [x.next_down(), x, x.next_up()]).concat()
        });
        let specials = [0x7f80_0001, 0xffa0_0000, 0x7fff_ffff, 0x7f80_0000, 0xff7f_ffff];
        let values = near_codes_and_ties.map(|x| x.to_bits().into()).chain(specials);
        check_values(&format!("encode_{name}(a_f32)"), values);
    }
}
