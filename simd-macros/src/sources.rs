//! Which crate is being compiled, and where in it a function is.

use std::env;

use proc_macro::{Ident, TokenStream, TokenTree};
use simd_compiler::Sources;
use simd_compiler::source::{Build, Position};

/// About how many of a function's names are used to find it, those of its signature first. The ones
/// that a macro was given are elsewhere than the macro's own.
const MAX_POSITIONS: usize = 16;

pub fn sources(function: TokenStream) -> Sources {
    let (mut pending, mut names) = (vec![function], Vec::new());
    while let Some(tokens) = pending.pop().filter(|_| names.len() < MAX_POSITIONS) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => pending.insert(0, group.stream()),
                TokenTree::Ident(name) => names.push(name),
                _ => {}
            }
        }
    }
    let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let build = Build::from_arguments(arguments)
        .map(|build| build.with_variables(|name| std::env::var(name).ok()));
    let (build, positions) = match build.clone().and_then(|build| doctest(build, &names)) {
        Some(doctest) => (Some(doctest), Vec::new()),
        None => (build, names.iter().filter_map(position).collect()),
    };
    Sources { build, positions, has_complex: cfg!(feature = "num-complex") }
}

/// rustdoc says how far a doctest's lines are from those of its file.
fn doctest(build: Build, names: &[Ident]) -> Option<Build> {
    let offset: isize = env::var("UNSTABLE_RUSTDOC_TEST_LINE").ok()?.parse().ok()?;
    let name = names.iter().skip_while(|name| name.to_string() != "fn").nth(1)?;
    let Position { file, line, .. } = position(name).filter(|_| build.root.as_os_str() == "-")?;
    Some(build.of_doctest(&file, line.checked_add_signed(offset)?, &name.to_string()))
}

fn position(name: &Ident) -> Option<Position> {
    let span = name.span();
    Some(Position { file: span.local_file()?, line: span.line(), column: span.column() })
}
