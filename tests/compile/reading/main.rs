//! Programs that a macro could misread, each beside itself without the attributes.

use std::process::Command;

use simd_compile_tests::{compile, host, output_of};

/// What may become of a program with the attributes.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// It builds, and does the same on every target.
    Right,
    /// Or the macro refuses it in its own words.
    RightOrRefused,
    /// Or rustc rejects a wrong guess.
    RightOrRejected,
}

/// The spellings that the programs use.
const ATTRIBUTES: [&str; 6] = [
    "#[vectorize]",
    "#[vectorize(types(T = [i32]))]",
    "#[vectorize(crate = crate::facade::simd)]",
    "#[lanewise]",
    "#[lanewise(crate = crate::facade::simd)]",
    "#[simd_core::lanewise]",
];

/// Logs effects, and the message and place of a panic.
const PRELUDE: &str = r#"
    thread_local!(static LOG: ::std::cell::RefCell<String> = Default::default());
    fn note(what: impl ::std::fmt::Debug) { LOG.with(|log| *log.borrow_mut() += &format!("{:?} ", what)) }
    struct Loud(&'static str);
    impl Drop for Loud { fn drop(&mut self) { note(("drop", self.0)) } }
    impl Clone for Loud { fn clone(&self) -> Self { note(("clone", self.0)); Loud(self.0) } }
"#;

/// `items` has a `#[vectorize]`, and `call` uses it with `x: &mut [i32]` and `y: &mut [f32]`.
/// A comment in `items` may name an edition.
#[track_caller]
fn check(expected: Expected, items: &str, call: &str) {
    let source = format!(
        "{items}
        {PRELUDE}
        fn main() {{
            ::std::panic::set_hook(Box::new(|panic| note((panic.payload_as_str(), panic.location()))));
            for target in simd_core::Target::available() {{
                let x: &mut [i32] = &mut (-150..150).collect::<::std::vec::Vec<_>>();
                let y: &mut [::std::primitive::f32] = &mut [-1.5; 300];
                let run = ::std::panic::AssertUnwindSafe(|| simd_core::with_target(target, || note({call})));
                let _ = ::std::panic::catch_unwind(run);
                println!(\"{{}} {{}} {{:?}} {{:?}}\", target, LOG.take(), x, y);
            }}
        }}"
    );
    let edition = items.split_once("// edition ").map_or("2024", |(_, rest)| &rest[..4]);
    let run = |source: &str| {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("program");
        let (edition, output) = (format!("--edition={edition}"), program.to_str().unwrap());
        compile(
            &host(),
            source,
            &["-Copt-level=0", "-Coverflow-checks=off", &edition, "-o", output],
        )?;
        Ok::<_, String>(output_of(&mut Command::new(program)).expect("a run to the end"))
    };
    let blank =
        |source: String, attribute: &str| source.replace(attribute, &" ".repeat(attribute.len()));
    let plain = ATTRIBUTES.into_iter().fold(source.clone(), blank);
    let plain = run(&plain).unwrap_or_else(|errors| panic!("{errors}"));
    match run(&source) {
        Ok(vectorised) => assert_eq!(vectorised, plain),
        Err(errors) => {
            let is_ours = errors.contains("`#[scalar]`") && !errors.contains("error[E03");
            let is_allowed = expected == Expected::RightOrRejected
                || (expected == Expected::RightOrRefused && is_ours);
            assert!(is_allowed && !errors.contains("panicked"), "{errors}");
        }
    }
}

macro_rules! cases {
    ($expected:ident: $($name:ident: $call:literal $items:literal)*) => {$(
        #[test]
        fn $name() {
            crate::check(crate::Expected::$expected, $items, $call);
        }
    )*};
}

mod builds;
mod captures;
mod declarations;
mod effects;
mod helpers;
mod members;
mod methods;
mod names;
mod planted;
mod shadows;
mod spellings;
mod values;
