//! Input at and past each of the macro's limits must be answered, without overflowing its stack.

use simd_compiler::{Environment, Reason};

/// rustc and rust-analyzer run a macro on a stack of 8 MiB, and use a little of it themselves.
const STACK_BYTES: usize = 7 << 20;

/// The first refusal of a function with this body.
fn refusal(arguments: &'static str, body: String) -> Option<Reason> {
    let expand = move || {
        let item = format!("fn f<T, U>(x: &mut [u32], k: u32) {{ {body} }}");
        let [arguments, item] = [arguments, &item].map(|text| text.parse().unwrap());
        let expansion = simd_compiler::vectorize(arguments, item, &Environment::default());
        expansion
            .errors
            .first()
            .map(|error| error.reason().expect("the input is well formed").clone())
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(expand).unwrap().join().unwrap()
}

fn in_loop(statements: String) -> String {
    format!("for o in x {{ let mut v = *o; {statements}; *o = v; }}")
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

fn numbered(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// Each row is a test: a size that is accepted, sizes that are refused, and the function's body.
macro_rules! limits {
    ($($name:ident: $accepted:literal, $refused:expr, |$size:ident| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            let answer = |$size: usize| refusal("", $body);
            assert_eq!(answer($accepted), None);
            for size in $refused {
                let refusal = answer(size).expect("it is past a limit");
                assert!(matches!(refusal, Reason::PastLimit(_)), "{refusal:?}");
            }
        }
    )*};
}

limits! {
    parentheses: 62, [63, 2000], |n| in_loop(format!("v = {}", nested("(k ^ ", "v", " * 3)", n)));
    blocks: 62, [63], |n| in_loop(nested("if v > k { v ^= v >> 1; ", "", "}", n));
    outer_loops: 62, [63], |n| nested("for _ in 0..k { ", "for o in &mut *x { *o += 1 }", "}", n);
    sum: 590, [610, 1020, 5000], |n| in_loop(format!("v = v{}", " + k".repeat(n)));
    sum_of_blocks: 590, [610, 30_000], |n| in_loop(format!("v = v{}", " + { k }".repeat(n)));
    methods: 590, [610], |n| in_loop(format!("v = v{}", ".rotate_left(1)".repeat(n)));
    sum_of_sums: 1, [2, 60], |n| in_loop(format!("v = {}", nested("(", "v", &(" + k".repeat(500) + ")"), n)));
    casts: 590, [610, 1020], |n| in_loop(format!("v = v{}", " as u32".repeat(n)));
    prefixes: 63, [64], |n| in_loop(format!("v = {}v", "!".repeat(n)));
    closures: 55, [65, 670], |n| format!("let _ = {}0; {}", "move || ".repeat(n), in_loop("".into()));
    assignments: 590, [610, 1010], |n| format!("{}(); {}", "_ = ".repeat(n), in_loop("".into()));
    compound_assignments: 590, [610, 670], |n| format!("{}k; {}", "k += ".repeat(n), in_loop("".into()));
    returns: 120, [130, 2000], |n| format!("if k == 0 {{ {} }} {}", "return ".repeat(n), in_loop("".into()));
    scrutinees: 110, [130, 400], |n| format!("{}; {}", nested("match ", "k", " { _ => k }", n), in_loop("".into()));
    conditions: 100, [130, 500], |n| format!("{}; {}", nested("if ", "true", " { true } else { false }", n), in_loop("".into()));
    borrows: 110, [130, 1000], |n| format!("let _ = {}0; {}", "&mut ".repeat(n), in_loop("".into()));
    function_types: 100, [130, 500], |n| format!("let _: {}u8; {}", "fn() -> ".repeat(n), in_loop("".into()));
    references: 63, [64], |n| format!("let _: {}u8; {}", "&".repeat(n), in_loop("".into()));
    generics: 60, [70, 700], |n| format!("let _: {}; {}", nested("A<", "u8", " >", n), in_loop("".into()));
    else_if: 280, [300, 10_000], |n| in_loop(numbered(n, |i| format!("if v == {i} {{ v = k }} else ")) + "{}");
    arms: 590, [610, 10_000], |n| in_loop(format!("v = match v {{ {} _ => k }}", numbered(n, |i| format!("{i} => {},", i * i % 97))));
    statements: 4900, [5100, 20_000], |n| in_loop("v ^= v >> 1;".repeat(n));
    branches: 2400, [4000], |n| in_loop("if v > k { v ^= v >> 1 }".repeat(n));
    unrolling: 3, [4, 8], |n| in_loop(nested("for _ in 0..16 {", "v ^= v >> 1", "}", n));
    inner_loops: 4, [5, 60], |n| in_loop(nested("for _ in 0..k {", "v ^= v >> 1", "}", n));
    calls: 15, [16], |n| numbered(n, |i| format!("fn h{}(v: u32) -> u32 {{ h{i}(v) + 1 }}", i + 1))
        + "fn h0(v: u32) -> u32 { v }" + &in_loop(format!("v = h{n}(v)"));
    doubling_calls: 5, [15], |n| numbered(n, |i| format!("fn h{}(v: u32) -> u32 {{ h{i}(h{i}(h{i}(v))) }}", i + 1))
        + "fn h0(v: u32) -> u32 { v }" + &in_loop(format!("v = h{n}(v)"));
}

#[test]
fn type_combinations() {
    let body = || in_loop("v += 1".into());
    let most = "types(T = [u8, u16, u32, u64], U = [i8, i16, i32, i64, f32, f64, u8, u16])";
    assert_eq!(refusal(most, body()), None);
    let more = "types(T = [u8, u16, u32, u64, f32], U = [i8, i16, i32, i64, f32, f64, u8])";
    assert!(matches!(refusal(more, body()), Some(Reason::PastLimit(_))));
}
