//! What [`optimise`](crate::passes::optimise) makes of each idiom, and of its near misses.

use super::notation::parse;
use crate::ir::{Binary, Op, Store};
use crate::passes::{Term, Weighted, optimise};

fn check(table: &str) {
    super::check_table(table, Clone::clone);
}

#[test]
fn narrow_lanes() {
    check(
        "
        u8(shr(add(mul(u32(a_u8), 77), mul(u32(b_u8), 150)), 8)) => u8(shr(add(mul(u16(a_u8), 77), mul(u16(b_u8), 150)), 8))
        u8(shr(add(mul(u32(a_u8), 200), mul(u32(b_u8), 150)), 8)) => u8(shr(add(mul(u16(a_u8), 200), mul(u16(b_u8), 150)), 8))
        u8(add(mul(u64(a_u8), u64(b_u8)), p_u64)) => add(mul(a_u8, b_u8), u8(p_u64))
        i8(sub(i32(and(a_u8, 15)), 8)) => sub(i8(and(a_u8, 15)), 8)
        f32(add(u64(iteration), 1)) => f32(add(iteration, 1))
        u8(rounding_shr(u64(a_u16), 8)) => u8(rounding_shr(a_u16, 8))
        u8(shr(shl(u32(a_u8), 3), 4)) => u8(shr(shl(u16(a_u8), 3), 4))
        u32(abs(i32(a_i8))) => u32(u8(abs(a_i8)))
        add(and(a_u32, 255), and(b_u32, 255)) => same
        u8(add(a_u32, b_u32)) => same
        shl(u32(a_u8), and(u32(b_u8), 15)) => shl(u32(a_u8), u32(and(b_u8, 15)))
    ",
    );
}

#[test]
fn blends() {
    check(
        "
        u8(div(add(mul(u32(a_u8), u32(c_u8)), mul(u32(b_u8), sub(255, u32(c_u8)))), 255)) => u8(div(add(mul(u16(a_u8), u16(c_u8)), mul(u16(b_u8), u16(sub(255, c_u8)))), 255))
        u8(div(add(mul(u32(a_u8), u32(c_u8)), mul(u32(b_u8), sub(254, u32(c_u8)))), 255)) => u8(div(add(u32(mul(u16(a_u8), u16(c_u8))), mul(u32(b_u8), sub(254, u32(c_u8)))), 255))
        u8(div(add(mul(u32(a_u8), u32(c_u8)), mul(u32(b_u8), sub(255, u32(b_u8)))), 255)) => u8(div(add(u32(mul(u16(a_u8), u16(c_u8))), u32(mul(u16(b_u8), u16(sub(255, b_u8))))), 255))
    ",
    );
}

#[test]
fn wide_invariants() {
    check(
        "
        lt(u64(and(a_u8, 15)), p_u64) => u8(lt(and(a_u8, 15), u8(min(p_u64, 255))))
        lt(u64(a_u8), p_u64) => u8(or(lt(a_u8, u8(min(p_u64, 255))), lt(255, p_u64)))
        le(p_i32, i32(a_i8)) => u8(and(le(i8(min(max(p_i32, -128), 127)), a_i8), not(lt(127, p_i32))))
        eq(i64(a_u16), p_i64) => u8(and(and(eq(a_u16, u16(min(max(p_i64, 0), 65535))), not(lt(65535, p_i64))), not(lt(p_i64, 0))))
        ne(i64(a_u16), p_i64) => u8(or(or(ne(a_u16, u16(min(max(p_i64, 0), 65535))), lt(65535, p_i64)), lt(p_i64, 0)))
        u8(min(u64(a_u8), p_u64)) => min(a_u8, saturate_u8(p_u64))
        u8(min(i32(a_u8), p_i32)) => same
    ",
    );
}

#[test]
fn table_indices() {
    check(
        "
        table(select(lt(u64(a_u8), 256), u64(a_u8), 0)) => table(u32(a_u8))
        table(select(lt(u64(a_u16), 256), u64(a_u16), 0)) => table(u32(select(lt(a_u16, 256), a_u16, 0)))
        table(sub(a_u64, mul(div(a_u64, 200), 200))) => table(u32(sub(a_u64, mul(div(a_u64, 200), 200))))
        lt(u64(a_i32), u64(b_u16)) => u8(lt(u32(a_i32), u32(b_u16)))
        lt(u64(a_i32), u64(b_u32)) => u8(lt(u64(a_i32), u64(b_u32)))
        lt(u64(a_f32), u64(p_u16)) => u8(lt(u32(a_f32), u32(p_u16)))
        le(u64(a_f32), u64(p_u32)) => u8(le(u64(a_f32), u64(p_u32)))
        table(min(u64(a_f32), 255)) => table(min(u32(a_f32), 255))
    ",
    );
}

#[test]
fn minimum_and_maximum() {
    check(
        "
        select(lt(a_i16, b_i16), a_i16, b_i16) => min(a_i16, b_i16)
        select(not(le(a_u8, b_u8)), u32(a_u8), u32(b_u8)) => u32(max(a_u8, b_u8))
        select(lt(a_i32, 1), 0, a_i32) => max(a_i32, 0)
        select(lt(a_i32, 2), 0, a_i32) => same
        select(lt(a_u32, p_u32), u8(a_u32), u8(p_u32)) => u8(min(a_u32, p_u32))
        select(lt(a_f32, b_f32), a_f32, b_f32) => same
    ",
    );
}

#[test]
fn distances() {
    check(
        "
        select(lt(a_i32, 0), sub(0, a_i32), a_i32) => abs(a_i32)
        u8(abs(sub(i32(a_u8), i32(b_u8)))) => abs_diff(a_u8, b_u8)
        select(lt(b_u8, a_u8), u32(sub(a_u8, b_u8)), u32(sub(b_u8, a_u8))) => u32(abs_diff(b_u8, a_u8))
        select(lt(a_i8, b_i8), sub(i32(b_i8), i32(a_i8)), sub(i32(a_i8), i32(b_i8))) => i32(u8(abs_diff(a_i8, b_i8)))
        sub(max(a_u16, b_u16), min(b_u16, a_u16)) => abs_diff(a_u16, b_u16)
        or(saturating_sub(a_u8, b_u8), saturating_sub(b_u8, a_u8)) => abs_diff(a_u8, b_u8)
        abs(sub(a_i8, b_i8)) => same
        select(lt(a_u8, b_u8), sub(a_u8, b_u8), sub(b_u8, a_u8)) => same
    ",
    );
}

#[test]
fn saturating_casts() {
    check(
        "
        u8(min(max(a_i32, 0), 255)) => saturate_u8(a_i32)
        u16(min(65535, a_u32)) => saturate_u16(a_u32)
        i8(select(lt(a_i16, -128), -128, select(lt(127, a_i16), 127, a_i16))) => saturate_i8(a_i16)
        select(le(256, a_i32), 255, select(lt(a_i32, 0), 0, u8(a_i32))) => saturate_u8(a_i32)
        i8(max(min(a_i32, 127), -127)) => max(saturate_i8(a_i32), -127)
        u8(min(max(a_i32, i32(p_u8)), i32(q_u8))) => min(max(saturate_u8(a_i32), p_u8), q_u8)
        u8(min(a_i32, 255)) => same
        u8(min(a_u32, 256)) => same
    ",
    );
}

#[test]
fn saturating_arithmetic() {
    check(
        "
        u8(min(add(u32(a_u8), u32(b_u8)), 255)) => saturating_add(a_u8, b_u8)
        u8(max(sub(i32(a_u8), i32(p_u8)), 0)) => saturating_sub(a_u8, p_u8)
        i16(min(max(sub(i32(a_i16), i32(b_i16)), -32768), 32767)) => saturating_sub(a_i16, b_i16)
        select(lt(b_u32, a_u32), sub(a_u32, b_u32), 0) => saturating_sub(a_u32, b_u32)
        select(lt(add(a_u8, b_u8), a_u8), 255, add(a_u8, b_u8)) => saturating_add(a_u8, b_u8)
        sub(max(a_u8, b_u8), b_u8) => saturating_sub(a_u8, b_u8)
        u8(min(max(add(i32(a_u8), i32(b_i8)), 0), 255)) => saturate_u8(add(i16(a_u8), i16(b_i8)))
        select(eq(add(a_u8, b_u8), saturating_add(a_u8, b_u8)), add(a_u8, b_u8), 255) => saturating_add(a_u8, b_u8)
        saturate_u8(add(rounding_shr(mul(i64(a_i32), i64(p_i32)), 31), i64(q_u8))) => saturate_u8(saturating_add(saturate_i16(rounding_shr(mul(i64(a_i32), i64(p_i32)), 31)), i16(q_u8)))
        saturate_i8(sub(shr(a_i32, 3), i32(b_u8))) => saturate_i8(saturating_sub(saturate_i16(shr(a_i32, 3)), i16(b_u8)))
        saturate_i8(add(a_i32, i32(p_i8))) => same
        select(eq(add(a_u8, b_u8), saturating_add(a_u8, b_u8)), add(a_u8, b_u8), 0) => same
        select(le(add(a_u8, b_u8), a_u8), 255, add(a_u8, b_u8)) => same
        select(lt(b_i32, a_i32), sub(a_i32, b_i32), 0) => same
    ",
    );
}

#[test]
fn rounding_shifts() {
    check(
        "
        u16(min(shr(add(u64(a_u32), 128), 8), 65535)) => saturate_u16(rounding_shr(a_u32, 8))
        u16(min(shr(saturating_add(a_u32, 128), 8), 65535)) => saturate_u16(rounding_shr(a_u32, 8))
        u8(shr(add(add(128, mul(u32(a_u8), 77)), mul(u32(b_u8), 150)), 8)) => u8(rounding_shr(add(mul(u16(a_u8), 77), mul(u16(b_u8), 150)), 8))
        add(shr(a_i32, 4), and(shr(a_i32, 3), 1)) => rounding_shr(a_i32, 4)
        add(shr(a_u8, 1), u8(ne(and(a_u8, 1), 0))) => rounding_shr(a_u8, 1)
        shr(add(shr(a_u32, 7), 1), 1) => rounding_shr(a_u32, 8)
        u16(min(shr(add(a_u32, 128), 8), 65535)) => saturate_u16(shr(add(a_u32, 128), 8))
        u16(min(shr(saturating_add(a_u32, 65536), 17), 65535)) => u16(shr(saturating_add(a_u32, 65536), 17))
        u16(shr(add(u32(a_u16), 127), 8)) => same
    ",
    );
}

#[test]
fn averages() {
    check(
        "
        u8(div(add(add(u32(a_u8), u32(b_u8)), 1), 2)) => rounding_average(a_u8, b_u8)
        i16(shr(add(add(i32(a_i16), 1), i32(b_i16)), 1)) => rounding_average(a_i16, b_i16)
        sub(or(a_u32, b_u32), shr(xor(a_u32, b_u32), 1)) => rounding_average(a_u32, b_u32)
        u8(shr(add(u16(a_u8), u16(b_u8)), 1)) => add(and(a_u8, b_u8), shr(xor(a_u8, b_u8), 1))
        shr(add(add(a_u8, b_u8), 1), 1) => same
    ",
    );
}

#[test]
fn high_products() {
    check(
        "
        i16(shr(mul(i32(a_i16), i32(b_i16)), 16)) => mul_high(a_i16, b_i16)
        u32(shr(mul(u64(a_u32), u64(p_u32)), 35)) => shr(mul_high(a_u32, p_u32), 3)
        u16(shr(mul(u32(a_u16), 200), 8)) => mul_high(a_u16, 51200)
        i16(shr(mul(i32(a_i16), i32(b_i16)), 15)) => same
        i16(shr(mul(i32(a_i16), i32(b_u16)), 16)) => same
    ",
    );
}

#[test]
fn clamped_floats() {
    check(
        "
        u8(min(max(a_f32, 0.0), 255.0)) => u8(a_f32)
        u8(round(select(lt(255.0, a_f32), 255.0, a_f32))) => u8(round(a_f32))
        i8(select(lt(round(a_f32), -127.0), -127.0, round(a_f32))) => max(i8(round(a_f32)), -127)
        u8(min(max(i32(a_f32), 0), 255)) => u8(a_f32)
        u8(floor(a_f32)) => u8(a_f32)
        u8(min(a_f32, 255.0)) => same
        i8(max(a_f32, -128.0)) => same
        i8(floor(a_f32)) => same
        div(a_f32, 4.0) => mul(a_f32, 0.25)
        div(a_f32, 3.0) => same
    ",
    );
}

#[test]
fn remainders() {
    check(
        "
        sub(a_u32, mul(div(a_u32, 8), 8)) => and(a_u32, 7)
        sub(a_i32, mul(div(a_i32, 8), 8)) => same
    ",
    );
}

#[test]
fn small_float_scales() {
    check(
        "
        sum mul(mul(decode_e4m3(a_u8), 0.25), mul(0.5, decode_e5m2(b_u8))) => sum mul(mul(decode_e4m3(a_u8), decode_e5m2(b_u8)), 0.125)
        sum div(mul(decode_e4m3(a_u8), decode_e4m3(b_u8)), 16.0) => sum mul(mul(decode_e4m3(a_u8), decode_e4m3(b_u8)), 0.0625)
        sum mul(mul(decode_e4m3(a_u8), 0.3), decode_e4m3(b_u8)) => same
        sum mul(mul(decode_bf16(a_u16), 0.25), decode_bf16(b_u16)) => same
    ",
    );
}

#[test]
fn helpers() {
    check(
        "
        narrow_i32_to_u8(a_i32) => saturate_u8(a_i32)
        round_narrow_u32_to_u16(a_u32, 8) => saturate_u16(rounding_shr(a_u32, 8))
        round_narrow_u32_to_u8(a_u32, 0) => saturate_u8(a_u32)
        round_narrow_u32_to_u8(a_u32, 32) => u8(shr(a_u32, 31))
        round_narrow_i32_to_i8(a_i32, 32) => 0
        rounding_average_u8(a_u8, b_u8) => rounding_average(a_u8, b_u8)
        mul_high_i16(a_i16, b_i16) => mul_high(a_i16, b_i16)
    ",
    );
}

#[test]
fn terms_of_sums() {
    for (text, expected) in [
        ("mul(i32(a_i8), i32(b_i8))", "i8 * i8"),
        ("i64(mul(i16(a_u8), i16(b_i8)))", "u8 * i8"),
        ("mul(u64(a_u8), u64(b_u8))", "u8 * u8"),
        ("mul(i32(a_u8), i32(b_u8))", "u8 * u8"),
        ("mul(i64(a_i16), i64(b_i16))", "i16 * i16"),
        ("mul(i32(a_i16), i32(b_u8))", "i16 * i16"),
        ("mul(sub(i32(a_u8), 128), sub(i32(b_u8), 128))", "i8 * i8"),
        ("mul(sub(i32(a_u8), i32(p_u8)), i32(b_i8))", "u8 * i8, some of i8"),
        (
            "mul(add(i32(a_u8), p_i32), add(q_i32, i32(b_u8)))",
            "u8 * u8, some of u8, some of u8, some of one",
        ),
        ("mul(sub(i32(a_i8), 3), sub(i32(a_i8), 3))", "u8 * u8"),
        ("mul(sub(i32(a_i8), p_i32), sub(i32(a_i8), p_i32))", "i8 * i8, some of i8, some of one"),
        (
            "sub(mul(i32(a_i16), i32(b_i16)), mul(i32(c_i16), i32(d_i16)))",
            "i16 * i16, -1 of i16 * i16",
        ),
        ("mul(mul(i32(a_i8), i32(b_i8)), p_i32)", "some of i8 * i8"),
        ("i64(mul(sub(i32(a_u8), p_i32), i32(b_i8)))", "i32"),
        ("mul(u32(and(a_u8, 15)), u32(shr(b_u8, 4)))", "u8 * u8"),
        (
            "add(mul(i32(and(a_u8, 15)), i32(b_i8)), mul(i32(shr(a_u8, 4)), i32(c_i8)))",
            "i8 * i8, i8 * i8",
        ),
        ("select(lt(c_u8, 9), mul(i32(a_i8), i32(b_i8)), 0)", "i8 * i8"),
        ("mul(sub(i32(a_i8), i32(b_i8)), sub(i32(a_i8), i32(b_i8)))", "u8 * u8"),
        ("u64(abs(sub(i16(a_u8), i16(b_u8))))", "|u8 - u8|"),
        ("abs(sub(i32(a_i8), i32(b_i8)))", "|i8 - i8|"),
        ("u64(select(eq(a_u8, p_u8), 1, 0))", "count"),
        ("mul(u64(lt(a_u8, 9)), u64(b_u8))", "u8"),
        ("add(u64(a_u8), u64(b_u8))", "u16"),
        ("i32(mul(a_i8, b_i8))", "i8"),
        ("i32(mul(u16(a_i8), u16(b_i8)))", "u16"),
        ("i32(abs_diff(a_i8, b_i8))", "i8"),
        ("mul(i32(a_i8), b_i32)", "wide"),
    ] {
        let kernel = parse(&format!("sum {text}"));
        super::oracle::assert_passes_keep_meaning(&kernel, 0, 300);
        let kernel = optimise(&kernel);
        let ty = |value| kernel.graph.ty(value);
        let describe = |&input| {
            let Weighted { term, constant, factor } = Weighted::of(&kernel.graph, input);
            let term = match term.map(|term| Term::of(&kernel.graph, term)) {
                Some(Some(Term::Count(_))) => "count".into(),
                Some(Some(Term::Product(a, b))) => format!("{} * {}", ty(a), ty(b)),
                Some(Some(Term::AbsDiff(a, b))) => format!("|{} - {}|", ty(a), ty(b)),
                Some(Some(Term::Narrow(a))) => ty(a).to_string(),
                Some(None) => "wide".into(),
                None => "one".into(),
            };
            match (constant, factor) {
                (1, None) => term,
                (_, None) => format!("{constant} of {term}"),
                _ => format!("some of {term}"),
            }
        };
        let terms: Vec<_> = kernel.reductions[0].inputs.iter().map(describe).collect();
        assert_eq!(terms.join(", "), expected, "{text}\n{kernel}");
    }
}

#[test]
fn conditions_that_are_decided_go() {
    let mut kernel = parse("select(lt(255, u64(a_u8)), a_u8, select(lt(b_f32, c_f32), d_u8, 0))");
    let graph = &mut kernel.graph;
    let conditions = graph.values().filter(|&value| matches!(graph[value].op, Op::Compare(..)));
    let [never, unknown] = conditions.collect::<Vec<_>>()[..] else { panic!() };
    let opposite = graph.unary(crate::ir::Unary::Not, unknown);
    let always = graph.binary(Binary::Or, unknown, opposite);
    kernel.exit = Some(never);
    kernel.stores =
        [always, never, unknown].map(|mask| Store { mask: Some(mask), ..kernel.stores[0] }).into();

    let kernel = optimise(&kernel);
    assert_eq!(kernel.exit, None);
    assert_eq!(
        kernel.stores.iter().map(|store| store.mask.is_some()).collect::<Vec<_>>(),
        [false, true]
    );
}
