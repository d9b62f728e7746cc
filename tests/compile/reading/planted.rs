//! Memory safety does not rest on how the macro reads a function.
//!
//! Each test shows the macro one type, and then gives rustc the expansion with another in the user's
//! own tokens. The macro's reading is then wrong in just that way.

use simd_compile_tests::{compile, host};

/// `read` and `real` take the place of `T` in the signature, and must be printed as tokens are.
#[track_caller]
fn assert_rejected(function: &str, read: &str, real: &str) {
    let item = function.replace('T', read).parse().unwrap();
    let expansion = simd_compiler::vectorize(quote::quote!(), item, &Default::default());
    assert!(expansion.errors.is_empty());
    let text = expansion.into_tokens().to_string();
    let (signature, body) = text.split_once('{').unwrap();
    assert!(signature.contains(read), "{signature}");
    let build = |ty| {
        let output = signature.split_once("->").map_or("-> ()", |(_, it)| it).trim();
        let body = body.replace(output, &output.replace(read, ty));
        let source = format!("{} {{ {body}", signature.replace(read, ty));
        compile(&host(), &source, &["--crate-type=lib", "--emit=metadata"])
    };
    build(read).unwrap_or_else(|errors| panic!("{errors}"));
    let plain = function.replace('T', real);
    compile(&host(), &plain, &["--crate-type=lib", "--emit=metadata"])
        .unwrap_or_else(|errors| panic!("{errors}"));
    let errors = build(real).expect_err("the misreading is rejected");
    assert!(errors.contains("error[E0308]") || errors.contains("`#[vectorize]` took"), "{errors}");
}

#[test]
fn a_wrong_item_size() {
    let function =
        "pub fn f(x: &[T]) -> Vec<T> { x.iter().map(|item| item.map(|v| v + 1)).collect() }";
    assert_rejected(function, "[u64 ; 2]", "[u64 ; 4]");
}

#[test]
fn a_wrong_record_length() {
    assert_rejected(
        "pub fn f(x: &mut [T]) { for record in x { record[1] = record[0]; } }",
        "[u8 ; 4]",
        "[u8 ; 3]",
    );
}

#[test]
fn a_wrong_element_type() {
    assert_rejected("pub fn f(x: &mut [T]) { for i in 0..x.len() { x[i] += 1; } }", "u64", "u8");
}

#[test]
fn a_wrong_element_type_in_a_table() {
    let function =
        "pub fn f(x: &mut [u8], table: &[T]) { for v in x { *v = table[*v as usize] as u8; } }";
    assert_rejected(function, "u32", "u16");
}
