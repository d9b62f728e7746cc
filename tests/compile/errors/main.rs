//! What the user reads when a function is refused or is wrong.

use simd_compile_tests::{compile, host};

/// `TRYBUILD=overwrite` rewrites the expected messages.
#[test]
fn refusals() {
    trybuild::TestCases::new().compile_fail("errors/refusals/*.rs");
}

/// How many errors rustc gives for a function with this body. The wording changes with its version.
fn count_errors(attribute: &str, body: &str) -> usize {
    let source = format!("{attribute} pub fn f(x: &mut [f32]) {{ {body} }}");
    let arguments = ["--crate-type=lib", "--emit=metadata", "-Dwarnings", "--error-format=short"];
    let errors = compile(&host(), &source, &arguments).expect_err(body);
    errors.lines().filter(|line| line.starts_with("case.rs")).count()
}

#[test]
fn a_mistake_of_the_users_own_is_reported_once() {
    let mistakes = [
        "let unused = 1; for v in x { *v += 1.0; }",
        "let _: u8 = 1.5; for v in x { *v += 1.0; }",
        "missing(); for v in x { *v += 1.0; }",
        "for v in x { *v += missing; }",
        "let sum = 0.0; for v in x.iter() { sum += *v; } x[0] = sum;",
        "for v in x.iter() { *v = 1.0; }",
    ];
    for body in mistakes {
        assert_eq!(count_errors("#[vectorize]", body), count_errors("", body), "{body}");
    }
}

/// The kernel's own borrow is what proves its slices disjoint.
#[test]
fn a_conflicting_borrow_is_reported_once_more_for_all_targets() {
    let body = "let first = &x[0]; for i in 0..x.len() { x[i] += 1.0; } println!(\"{first}\");";
    assert_eq!(count_errors("#[vectorize]", body), count_errors("", body) + 1);
}

#[test]
fn a_check_builds_no_kernel_and_finds_the_same_errors() {
    let body = "let first = &x[0]; for i in 0..x.len() { x[i] += 1.0; } println!(\"{first}\");";
    let source = format!("#[vectorize] pub fn f(x: &mut [f32]) {{ {body} }}");
    let errors = |emit| compile(&host(), &source, &["--crate-type=lib", emit]).unwrap_err();
    assert_eq!(errors("--emit=dep-info,metadata"), errors("--emit=link"));

    let has_kernel = |emit: &str| {
        let mut host = simd_compiler::Environment::default();
        let arguments = ["lib.rs", emit].map(String::from);
        host.sources.build = simd_compiler::source::Build::from_arguments(arguments);
        let item = quote::quote!(
            fn f(x: &mut [f32]) {
                x.iter_mut().for_each(|v| *v += 1.0);
            }
        );
        let expansion = simd_compiler::vectorize(quote::quote!(), item, &host);
        expansion.into_tokens().to_string().contains("__kernel0")
    };
    assert!(has_kernel("--emit=dep-info,metadata,link") && !has_kernel("--emit=dep-info,metadata"));
}

#[test]
fn an_editor_sees_mistakes_in_the_attribute_but_no_refusals() {
    let host = simd_compiler::Environment { is_in_editor: true, ..Default::default() };
    let errors = |arguments: &str| {
        let item = "fn f(x: &mut [i32]) { for v in x { *v = v.unseen(); } }";
        let [arguments, item] = [arguments, item].map(|text| text.parse().unwrap());
        simd_compiler::vectorize(arguments, item, &host).errors.len()
    };
    assert_eq!([errors(""), errors("neno")], [0, 1]);
}
