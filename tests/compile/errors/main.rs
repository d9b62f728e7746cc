//! What the user reads when a function is refused or is wrong.

mod guesses;

use simd_compile_tests::{compile, host};

/// `TRYBUILD=overwrite` rewrites the expected messages.
#[test]
fn refusals() {
    trybuild::TestCases::new().compile_fail("errors/refusals/*.rs");
}

/// The wording is rustc's and changes with its version, so only the count is checked.
#[test]
fn a_mistake_of_the_users_own_is_reported_once() {
    let mistakes = [
        "let unused = 1; for v in x { *v += 1.0; }",
        "let _: u8 = 1.5; for v in x { *v += 1.0; }",
        "missing(); for v in x { *v += 1.0; }",
        "for v in x { *v += missing; }",
        "let sum = 0.0; for v in x.iter() { sum += *v; } x[0] = sum;",
        "for v in x.iter() { *v = 1.0; }",
        "let first = &x[0]; for i in 0..x.len() { x[i] += 1.0; } println!(\"{first}\");",
    ];
    for body in mistakes {
        let errors = |attribute: &str| {
            let source = format!("{attribute} pub fn f(x: &mut [f32]) {{ {body} }}");
            let arguments =
                ["--crate-type=lib", "--emit=metadata", "-Dwarnings", "--error-format=short"];
            compile(&host(), &source, &arguments).expect_err(body)
        };
        let (plain, vectorised) = (errors(""), errors("#[vectorize]"));
        let count =
            |errors: &str| errors.lines().filter(|line| line.starts_with("case.rs")).count();
        assert_eq!(count(&vectorised), count(&plain), "{body}\n{vectorised}");
    }
}
