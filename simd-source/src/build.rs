//! Which crate is being compiled, and how.

use std::path::{Path, PathBuf};

use crate::Configuration;

/// One run of the compiler.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Build {
    /// The crate's first file.
    pub root: PathBuf,
    /// Its text, if that is not what the file holds.
    pub text: Option<String>,
    /// What `#[cfg]` tests.
    pub configuration: Configuration,
    /// Whether imports start at the crate's root, as in the 2015 edition.
    pub has_absolute_imports: bool,
    /// Whether fields are laid out at random, so that two like structs may differ.
    pub has_random_layout: bool,
    /// Whether it is one of `cargo check`, which makes no machine code.
    pub is_check: bool,
    /// Those of cargo's variables that name a directory, as `env!` gives them.
    pub directories: Vec<(String, String)>,
}

impl Build {
    /// From the command line of rustc or rustdoc. `None` unless it names a file to compile, or `-`.
    pub fn from_arguments(arguments: impl IntoIterator<Item = String>) -> Option<Self> {
        let expanded = |argument: String| match argument.strip_prefix('@') {
            Some(file) => Vec::from_iter(
                std::fs::read_to_string(file).unwrap_or_default().lines().map(str::to_owned),
            ),
            None => vec![argument],
        };
        let all: Vec<String> = arguments.into_iter().flat_map(expanded).collect();
        let root =
            all.iter().find(|it| *it == "-" || (!it.starts_with('-') && it.ends_with(".rs")))?;
        let mut options = Vec::from_iter(values(&all, "--cfg").map(str::to_owned));
        options.extend(all.iter().any(|it| it == "--test").then(|| "test".to_owned()));
        options.extend(target_options(values(&all, "--target").last()));
        let setting = |name| values(&all, "-C").filter_map(move |it| it.strip_prefix(name));
        let is_optimised = all.iter().any(|it| it == "-O")
            || setting("opt-level=").last().is_some_and(|level| level != "0");
        let has_assertions = setting("debug-assertions")
            .last()
            .map_or(!is_optimised, |it| !matches!(it, "=off" | "=no" | "=n" | "=false"));
        options.extend(has_assertions.then(|| "debug_assertions".to_owned()));
        let features = setting("target-feature=").flat_map(|list| list.split(','));
        let features = features.filter_map(|feature| feature.strip_prefix('+'));
        let is_native = values(&all, "--target").next().is_none();
        let features = features.chain(own_features().filter(|_| is_native));
        options.extend(features.map(|feature| format!("target_feature={feature:?}")));
        Some(Self {
            root: root.into(),
            text: None,
            configuration: Configuration::guessed(options),
            has_absolute_imports: values(&all, "--edition").last().is_none_or(|it| it == "2015"),
            has_random_layout: values(&all, "-Z").any(|it| it.starts_with("randomize-layout")),
            is_check: values(&all, "--emit").eq(["dep-info,metadata"]),
            directories: Vec::new(),
        })
    }

    /// The same build, with the variables that rustc was given.
    pub fn with_variables(self, variable: impl Fn(&str) -> Option<String>) -> Self {
        let pair = |name: &str| Some((name.to_owned(), variable(name)?));
        let directories = ["CARGO_MANIFEST_DIR", "OUT_DIR"].into_iter().filter_map(pair).collect();
        Self { directories, ..self }
    }

    /// The value of a literal without escapes, of `env!`, or of a `concat!` of those.
    pub(crate) fn path_named(&self, expression: &str) -> Option<String> {
        fn call<'t>(text: &'t str, name: &str) -> Option<&'t str> {
            let rest = text.trim().strip_prefix(name)?.trim_start().strip_prefix('!')?;
            Some(
                rest.trim_start()
                    .strip_prefix('(')?
                    .strip_suffix(')')?
                    .trim()
                    .trim_end_matches(','),
            )
        }
        fn literal(text: &str) -> Option<&str> {
            text.trim().strip_prefix('"')?.strip_suffix('"').filter(|it| !it.contains(['"', '\\']))
        }
        let part = |text: &str| match call(text, "env") {
            Some(name) => {
                Some(self.directories.iter().find(|it| Some(&*it.0) == literal(name))?.1.clone())
            }
            None => literal(text).map(str::to_owned),
        };
        match call(expression, "concat") {
            Some(parts) => parts.split(',').map(part).collect(),
            None => part(expression),
        }
    }

    /// The same build, of the doctest that has a function of this name at this line of a file.
    pub fn of_doctest(self, file: &Path, line: usize, function: &str) -> Self {
        let documentation = std::fs::read_to_string(file).unwrap_or_default();
        Self { text: crate::doctest::program(&documentation, line, function), ..self }
    }
}

/// The values of an option, which may follow it at once, after a `=` or as the next argument.
fn values<'a>(all: &'a [String], option: &'a str) -> impl Iterator<Item = &'a str> {
    all.iter().enumerate().filter_map(move |(index, it)| match it.strip_prefix(option)? {
        "" => all.get(index + 1).map(String::as_str),
        rest if option.starts_with("--") => rest.strip_prefix('='),
        rest => Some(rest),
    })
}

/// The target features of this code. Without `--target`, cargo builds a macro with the flags of its user.
fn own_features<'f>() -> impl Iterator<Item = &'f str> {
    macro_rules! tested {
        ($($name:literal)*) => { [$(($name, cfg!(target_feature = $name))),*] };
    }
    let all = tested!(
        "avx" "avx2" "avx512bw" "avx512f" "bmi1" "bmi2" "dotprod" "f16c" "fma" "fp16" "i8mm" "lzcnt"
        "popcnt" "rdm" "sse3" "sse4.1" "sse4.2" "ssse3"
    );
    all.into_iter().filter(|it| it.1).map(|it| it.0)
}

/// A guess at the options that a target sets.
fn target_options(triple: Option<&str>) -> Vec<String> {
    use std::env::consts::{ARCH, OS};
    let arch = triple.and_then(|triple| triple.split('-').next()).unwrap_or(ARCH);
    let os = triple.map_or(OS, |triple| {
        let known = ["android", "linux", "windows", "darwin", "ios"];
        known.into_iter().find(|os| triple.contains(os)).unwrap_or("unknown")
    });
    let (os, family) = match os {
        "darwin" => ("macos", "unix"),
        "windows" | "unknown" => (os, os),
        _ => (os, "unix"),
    };
    let (width, features): (_, &[&str]) = match arch {
        "x86_64" => ("64", &["sse", "sse2"]),
        "aarch64" => ("64", &["neon"]),
        _ => ("32", &[]),
    };
    let on_host = [
        ("gnu", cfg!(target_env = "gnu")),
        ("musl", cfg!(target_env = "musl")),
        ("msvc", cfg!(target_env = "msvc")),
    ];
    let is_meant = |&(name, on_host): &(&str, bool)| triple.map_or(on_host, |it| it.contains(name));
    let environment = on_host.into_iter().find(is_meant).map_or("", |it| it.0);
    let vendor = match os {
        "macos" | "ios" => "apple",
        "windows" => "pc",
        _ => "unknown",
    };
    let pairs = [
        ("target_env", environment),
        ("target_vendor", vendor),
        ("target_has_atomic", "8"),
        ("target_has_atomic", "16"),
        ("target_has_atomic", "32"),
        ("target_arch", arch),
        ("target_os", os),
        ("target_family", family),
        ("target_endian", "little"),
        ("target_pointer_width", width),
        ("target_has_atomic", "ptr"),
        ("target_has_atomic", width),
        ("panic", "unwind"),
    ];
    let pairs = pairs.into_iter().chain(features.iter().map(|&it| ("target_feature", it)));
    pairs.map(|(key, value)| format!("{key}={value:?}")).chain([family.to_owned()]).collect()
}
