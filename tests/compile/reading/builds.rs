//! Code that builds without the attribute builds with it.

cases! {
    Right:

    packed_fields: "{ let mut h = Header { tag: 0, gain: 3, total: 1 }; f(x, &mut h); h.total }"
    "#[repr(C, packed)] struct Header { tag: u8, gain: i32, total: i32 }
    #[vectorize] fn f(x: &mut [i32], h: &mut Header) { for v in x { *v *= h.gain; h.total += *v; } }"

    mutable_statics: "f(x)"
    "static mut GAIN: i32 = 3;
    static mut TABLE: [i32; 4] = [4, 5, 6, 7];
    #[vectorize] fn f(x: &mut [i32]) { for v in x { *v = unsafe { GAIN * TABLE[*v as usize & 3] }; } }"

    field_of_a_constant: "{ let mut s = Stats { sum: 0 }; f(x, &mut s); s.sum }"
    "struct Stats { sum: i32 }
    const ONE: Stats = Stats { sum: 3 };
    #[vectorize] fn f(x: &[i32], s: &mut Stats) { for v in x { s.sum += v * ONE.sum; } }"

    label_from_a_macro: "f(x)"
    "macro_rules! write_f { ($out:lifetime) => { #[vectorize] fn f(x: &mut [i32]) { $out: for v in x { if *v > 70 { break $out } *v = 0; } } } }
    write_f!('out);"

    forbidden_lints: "strict::f(x, Some(3))"
    "mod strict {
        #![forbid(unreachable_code, unused_variables, unreachable_patterns, unused_mut, unsafe_code)]
        use super::*;
        #[vectorize] pub fn f(x: &mut [i32], k: Option<i32>) -> Option<usize> {
            let pairs = x.chunks_exact_mut(2);
            for p in pairs { if let Some(k) = k { p[0] = std::cmp::max(p[1], k); } }
            x.iter().position(|&v| v == 70)
        }
    }"

    lint_allowed_within_the_loop: "f(x)"
    "#[deprecated] const OLD: i32 = 2;
    #[deny(deprecated)] #[vectorize] fn f(x: &mut [i32]) { for v in x { #[allow(deprecated)] let k = OLD; *v *= k; } }"

    chain_over_a_temporary: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> i32 { let least = *x.iter().map(|v| v * 3).collect::<Vec<_>>().iter().min().unwrap(); least }"

    size_of_a_chunk_from_its_slice: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { for p in x.chunks_exact_mut(x.len() / 100) { p[0] += 1; } }"

    attribute_from_another_crate: "f(x)"
    "mod facade { pub use simd_core as simd; }
    #[lanewise(crate = crate::facade::simd)] fn twice(v: i32) -> i32 { v * 2 }
    #[vectorize(crate = crate::facade::simd)] fn f(x: &mut [i32]) { for v in x { *v = twice(*v); } }"

    iterator_used_after_a_search: "f(x.iter())"
    "#[vectorize] fn f(mut it: std::slice::Iter<i32>) -> (bool, bool, usize) { (it.any(|&v| v == 5), it.all(|&v| v < 100), it.len()) }"

    range_used_after_a_search: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> (Option<usize>, Option<usize>) { let mut r = 0..x.len(); let a = r.find(|&i| x[i] == 50); (a, r.next()) }"

    search_through_a_reference: "f(&mut x.iter())"
    "#[vectorize] fn f(it: &mut std::slice::Iter<i32>) -> (Option<usize>, usize) { (it.position(|&v| v == 5), it.len()) }"

    maximum_after_a_closure_that_owns_a_table: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> Option<i32> { let t: Vec<i32> = vec![1, 2, 3, 4]; x.iter().map(move |v| t[(v & 3) as usize]).max() }"

    edge_after_a_closure_that_owns_a_table: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> Vec<i32> { let t: Vec<i32> = vec![1, 2, 3, 4]; let mut o = vec![0i32; 300]; for (i, k) in (0..300usize).map(move |i| (i, t[i & 3])) { o[i] = x[i.saturating_sub(1)] + k; } o }"

    packed_array_of_bytes: "f(x, &Packed { tag: 1, all: [2; 300] })"
    "#[repr(C, packed)] struct Packed { tag: u16, all: [u8; 300] }
    #[vectorize] fn f(x: &mut [i32], p: &Packed) { for i in 0..300 { x[i] += p.all[i] as i32; } }"

    matrix_product_in_a_chain: "f(&y.to_vec(), y, 100, 1)"
    "#[vectorize] fn f(x: &[f32], y: &mut [f32], n: usize, from: usize) {
        y[..n].iter_mut().enumerate().skip(from).for_each(|(i, y)| { let mut s = 0 as f32; for j in 0..from { s += x[j * n + i] * x[j]; } *y = s; });
    }"
}
