use std::fs;
use std::sync::Arc;

use super::*;

fn load(files: &[(&str, &str)], arguments: &[&str]) -> (tempfile::TempDir, Arc<Crate>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let root = folder.path().join(files[0].0).display().to_string();
    let arguments = [root.as_str()].into_iter().chain(arguments.iter().copied()).map(str::to_owned);
    let source = Arc::new(Crate::load(&Build::from_arguments(arguments).unwrap(), ""));
    (folder, source)
}

/// The body of the function that a path names beside `fn here`, or the foreign path.
fn meaning(source: &Arc<Crate>, path: &str) -> Option<String> {
    let path = Vec::from_iter(path.split("::").map(str::to_owned));
    let scope = source[source.named("here")[0]].scope;
    Some(match Lookup::new(source.clone()).resolve(scope, &path, Namespace::Values)?.target {
        Target::Item(id, _) => source.body(id)?.trim().to_owned(),
        Target::Foreign(path) => path.join("::"),
        Target::Module(_) => return None,
    })
}

#[track_caller]
fn check(text: &str, path: &str, expected: Option<&str>) {
    let (_folder, source) =
        load(&[("lib.rs", text)], &["--edition=2024", "--cfg", "feature=\"on\""]);
    assert_eq!(meaning(&source, path).as_deref(), expected);
}

#[test]
fn brackets_in_strings_and_comments_do_not_count() {
    let text = r####"
        fn a<'x>(_: &'x u8) -> A<{ 1 }> { ('}', '\'', '"', b'{', "\"}", r#"}"\"#, 'é') /* } /* } */ } */ } // }
        const B: bool = 1 < 2; fn f() { 1 } fn here() {}"####;
    check(text, "f", Some("1"));
}

#[test]
fn items_come_before_imports_by_glob() {
    let others = "mod a { pub fn f() { 1 } fn g() { 2 } } mod b { pub use crate::a::{self as c, f as g}; } fn here() {}";
    check(&format!("{others} use a::*;"), "f", Some("1"));
    check(&format!("{others} use a::*; fn f() {{ 3 }}"), "f", Some("3"));
    check(&format!("{others} use a::*; use b::*;"), "g", Some("1"));
    check(others, "b::c::f", Some("1"));
    check("use std::cmp::{max, min as least}; fn here() {}", "least", Some("std::cmp::min"));
}

#[test]
fn globs_may_lead_in_circles() {
    check("mod a { pub use crate::*; } pub use a::*; fn here() {}", "f", Some("f"));
}

#[test]
fn a_macro_may_hide_a_glob() {
    let others = "mod a { pub fn f() { 1 } } use a::*; fn here() {}";
    check(
        &format!("{others} macro_rules! m {{ ($p:pat) => {{ fn f() {{}} }} }} m!(_);"),
        "f",
        None,
    );
    check(
        &format!(
            "{others} macro_rules! m {{ ($n:ident, $p:pat) => {{ fn $n() {{}} }} }} m!(f, _);"
        ),
        "f",
        None,
    );
    check(
        &format!(
            "{others} macro_rules! m {{ ($n:ident, $p:pat) => {{ fn $n() {{}} }} }} m!(g, _);"
        ),
        "f",
        Some("1"),
    );
    check(&format!("{others} include!(\"more.rs\");"), "f", None);
    check("#[rewrite] fn f() { 1 } fn here() {}", "f", None);
}

#[test]
fn a_block_comes_before_its_module() {
    check(
        "fn f() { 1 } fn main() { if true { fn f() { 2 } #[inline] fn here() {} } }",
        "f",
        Some("2"),
    );
}

#[test]
fn only_what_is_configured_counts() {
    let twins = |predicate| {
        format!(
            "#[cfg({predicate})] fn f() {{ 1 }} #[cfg(not({predicate}))] fn f() {{ 2 }} fn here() {{}}"
        )
    };
    check(&twins("feature = \"on\""), "f", Some("1"));
    check(&twins("any(test, feature = \"off\")"), "f", Some("2"));
    let (_folder, source) = load(&[("lib.rs", &twins("target_feature = \"fma\""))], &[]);
    let lookup = Lookup::new(source.clone());
    lookup.resolve(item::ROOT, &["f".to_owned()], Namespace::Values).unwrap();
    assert_eq!(lookup.premises(), ["not(target_feature = \"fma\")"]);
}

#[test]
fn files_are_found_as_rustc_finds_them() {
    let files = [
        (
            "lib.rs",
            "mod a; #[cfg(test)] mod off; #[cfg_attr(all(), path = \"x/y.rs\")] mod e; fn here() {}",
        ),
        ("a.rs", "\u{FEFF}pub mod b; pub mod c { pub mod d; } #[path = \"z.rs\"] pub mod z;"),
        ("a/b/mod.rs", "pub fn f() { 1 }"),
        ("a/c/d.rs", "pub fn f() { 2 }"),
        ("z.rs", "pub fn f() { 3 }"),
        ("x/y.rs", "pub mod g;"),
        ("x/g.rs", "pub fn f() { 4 }"),
        ("off.rs", ""),
    ];
    let (_folder, source) = load(&files, &["--edition", "2021"]);
    let found =
        ["a::b::f", "a::c::d::f", "a::z::f", "e::g::f"].map(|it| meaning(&source, it).unwrap());
    assert_eq!(found, ["1", "2", "3", "4"]);
    assert_eq!(source.files().count(), files.len() - 1);
}

#[test]
fn a_private_module_is_reached_through_its_export() {
    let text = "mod a { mod b { pub struct S; pub struct T; } pub use self::b::S; } fn here() {}";
    let (_folder, source) = load(&[("lib.rs", text)], &["--edition=2018"]);
    let path = |name| {
        Lookup::new(source.clone()).path_to(source.named(name)[0], item::ROOT, Namespace::Types)
    };
    assert_eq!(path("S").unwrap(), ["crate", "a", "S"]);
    assert_eq!(path("T"), None);
}

#[test]
fn an_included_file_declares_its_items_in_place() {
    let root = "mod a { pub fn f() { 1 } } use a::*; include!(\"more/items.rs\"); fn here() {}";
    let (_folder, source) = load(&[("lib.rs", root), ("more/items.rs", "fn f() { 2 }")], &[]);
    assert_eq!(meaning(&source, "f").as_deref(), Some("2"));
}

#[test]
fn a_file_that_a_build_script_wrote_is_included_too() {
    let root = "include!(concat!(env!(\"OUT_DIR\"), \"/\", \"made.rs\",)); fn here() {}";
    let (folder, source) = load(&[("lib.rs", root), ("out/made.rs", "fn f() { 2 }")], &[]);
    assert_eq!(meaning(&source, "f"), None);
    let out = folder.path().join("out").display().to_string();
    let build = source.build().clone().with_variables(|_| Some(out.clone()));
    assert_eq!(meaning(&Arc::new(Crate::load(&build, "")), "f").as_deref(), Some("2"));
}

#[test]
fn a_member_rests_on_the_premises_of_its_module() {
    let text =
        "#[cfg(not(target_feature = \"avx2\"))] mod plain { impl Add for V { fn add() {} } }";
    let (_folder, source) = load(&[("lib.rs", text)], &[]);
    let lookup = Lookup::new(source);
    lookup.rely_on("add");
    assert_eq!(lookup.premises(), ["not(target_feature = \"avx2\")"]);
}

#[test]
fn a_macro_may_write_what_its_modules_hold() {
    let files = [
        ("lib.rs", "other::choose! { mod a; }"),
        ("a.rs", "mod b;"),
        ("a/b.rs", "impl V { fn get() {} }"),
    ];
    let (_folder, source) = load(&files, &[]);
    assert!(source.macros_may_add("get", "V") && !source.macros_may_add("set", "V"));
}

#[test]
fn a_standard_derive_has_no_helper_attributes() {
    let text = "#[derive(Clone)] #[other] struct A; #[derive(Other)] #[other] struct B;";
    let (_folder, source) = load(&[("lib.rs", text)], &[]);
    assert_eq!(["A", "B"].map(|it| source[source.named(it)[0]].is_as_written()), [false, true]);
}

#[test]
fn a_macro_of_the_crate_writes_items() {
    let cases = [
        (
            "($name:ident = $value:expr) => { fn $name() { 2 * $value } }",
            "f = 1 + 2",
            "2 * (1 + 2)",
        ),
        ("($($name:ident: $($k:tt)*);*) => {}; (@) => { fn f() { $crate::g } }", "@", "crate::g"),
        (
            "($t:ty; $([$($k:literal),*])*) => { fn f() { $(($($k as $t),*))* } }",
            "u8; [1, 2] []",
            "(1 as u8,2 as u8)()",
        ),
        (
            "(@ u8) => { fn f() { 1 } }; (@ $t:tt) => { fn f() { $t } }; ($t:ty) => { m!(@ $t); }",
            "u8",
            "u8",
        ),
        (
            "($t:ty) => { fn f() { 1 } }; ($a:ident for $t:ty) => { fn f() { $t } }",
            "A for &'a B<C<D>>",
            "&'a B<C<D>>",
        ),
        (
            "($(#[$m:meta])* $v:vis $i:tt) => { $(#[$m])* $v fn f() { $i } }",
            "#[inline] pub(crate) b\"]\"",
            "b\"]\"",
        ),
        ("($(#[doc = $d:literal])* $(,)?) => { fn f() { $($d)* } }", "/// a\n//// b\n", "\" a\""),
        ("($($($k:literal),*);*) => { fn f() { $([$($k)*])* } }", "1; 2;", "[1][2][]"),
        ("($($item:item)*) => { $($item)* }", "struct A; fn f() { 3 }", "3"),
    ];
    for (rules, input, body) in cases {
        check(
            &format!("macro_rules! m {{ {rules} }} m!({input}); fn here() {{}}"),
            "f",
            Some(body),
        );
    }
    let rules = |body| format!("macro_rules! m {{ () => {{ fn f() {{ {body} }} }} }}");
    let [a, b, c, d] = [1, 2, 3, 4].map(rules);
    check(
        &format!("{a} mod b {{ #![macro_use] {b} }} mod c {{ {c} }} m!(); {d} fn here() {{}}"),
        "f",
        Some("2"),
    );
    let by_path = "mod a { crate::b::m!(); } mod b { macro_rules! m { () => { pub fn f() { 1 } } } pub(crate) use m; }";
    check(&format!("{by_path} fn here() {{}}"), "a::f", Some("1"));
}

#[test]
fn a_call_that_rustc_may_read_otherwise_is_not_expanded() {
    let rules = "macro_rules! m { ($v:ident) => { fn f($v: u8) { let v = 1; $v } } }";
    let texts = [
        format!("m!(w); {rules}"),
        format!("{rules} other::m!(w);"),
        format!("mod a {{ #[macro_export] {rules} }} use other::m; m!(w);"),
        format!("{rules} other! {{ {rules} }} m!(w);"),
        "macro_rules! m { ($(a)* a) => { fn f() { 1 } }; ($($t:tt)*) => { fn f() { 2 } } } m!(a a);".to_owned(),
        "macro_rules! m { () => { m!(); m!(); }; (f) => { fn f() { 1 } } } m!();".to_owned(),
    ];
    texts.iter().for_each(|text| check(&format!("{text} fn here() {{}}"), "f", None));
    let unsure = [
        ("$p:pat", "m!(_)"),
        ("$e:expr", "m!(mut y)"),
        ("$e:expr", "m!(&raw const Y)"),
        ("$t:ty", "m!(final)"),
        ("$e:expr", "pass!(ty u8)"),
        ("$l:literal", "pass!(negated 3)"),
    ];
    let pass = "macro_rules! pass { (ty $t:ty) => { m!($t); }; (negated $e:expr) => { m!(-$e); } }";
    for (matcher, call) in unsure {
        let rules =
            format!("({matcher}) => {{ fn f() {{ 1 }} }}; ($($t:tt)*) => {{ fn f() {{ 2 }} }}");
        check(&format!("macro_rules! m {{ {rules} }} {pass} {call}; fn here() {{}}"), "f", None);
    }
}

#[test]
fn a_macro_may_name_a_type_by_any_of_its_names() {
    let hidden = "macro_rules! hide { ($p:pat, $($all:tt)*) => { $($all)* } }";
    for other in ["use V as W;", "type X = V; use X as W;", "hide!(_, type W = V;);"] {
        let text = format!("{hidden} {other} hide!(_, impl W {{ fn get() {{}} }});");
        let (_folder, source) = load(&[("lib.rs", &text)], &[]);
        assert!(source.macros_may_add("get", "V") && !source.macros_may_add("get", "U"), "{other}");
    }
}

#[test]
fn a_call_in_a_body_or_through_a_fragment_may_write_an_impl() {
    let rules = "macro_rules! m { () => { impl V { fn get() {} } } } macro_rules! call { ($p:pat, $m:ident) => { $m!(); } }";
    for call in [
        "fn g() { m!(); }",
        "const A: u8 = 1 + m !();",
        "use m as n; fn g() { n!(); }",
        "call!(_, m);",
    ] {
        let (_folder, source) = load(&[("lib.rs", &format!("{rules} {call}"))], &[]);
        assert!(source.macros_may_add("get", "V"), "{call}");
    }
}

#[test]
fn an_answer_rests_on_the_macros_that_a_guess_left_out() {
    let text =
        "macro_rules! m { () => {} } #[cfg(target_feature = \"x\")] #[macro_use] mod a {} m!();
        #[cfg(target_feature = \"y\")] m!();";
    let (_folder, source) = load(&[("lib.rs", text)], &[]);
    let lookup = Lookup::new(source);
    lookup.rely_on_members();
    assert_eq!(lookup.premises(), ["not(target_feature = \"x\")", "not(target_feature = \"y\")"]);
}
