//! Literals get the types that rustc gives them, and ranges end where they do.

cases! {
    Right:

    literal_in_a_block_under_a_cast: "f(x)"
    "#[vectorize] fn f(x: &[i32]) -> u64 { let mut s = 0u64; for &v in x { s ^= v as u64 & { !0 >> 1 } as u64 & { 5_000_000_000 } as u64; } s }"

    float_in_a_block_under_a_cast: "f(y)"
    "#[vectorize] fn f(y: &mut [f32]) { for v in y { *v += { 1.00000005960464477539062501 } as f32; } }"

    literal_typed_by_a_width: "f(x)"
    r#"#[vectorize] fn f(x: &mut [i32]) { for v in x { let wide = !0 >> 1; assert!(*v < 999, "{:wide$}", 0); *v = (wide > 1 << 30) as i32; } }"#

    open_range_that_wraps: "f(x)"
    "#[vectorize] fn f(x: &mut [i32]) { for (v, n) in x.iter_mut().zip(200u8..) { *v = n as i32; } }"

    open_range_that_wraps_as_an_index: "f(&x.to_vec(), x)"
    "#[vectorize] fn f(from: &[i32], x: &mut [i32]) { for (n, v) in (9u8..).step_by(3).zip(x) { *v = from[n as usize]; } }"
}

cases! {
    RightOrRefused:

    literal_typed_by_a_message: "f(x)"
    r#"fn wide(_: u64) -> u8 { 0 }
    #[vectorize] fn f(x: &mut [i32]) { for v in x { let all = !0; assert!(*v < 999, "{}", wide(all)); *v = (all > 0) as i32; } }"#
}
