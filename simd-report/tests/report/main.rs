//! Runs the command on real crates, with the real cargo and rustc.

mod adopt;
mod project;

use std::sync::LazyLock;

use project::{Project, core_dependency, manifest, verdicts};
use serde_json::Value;

static ANNOTATED: LazyLock<Project> = LazyLock::new(|| {
    let rest = core_dependency() + "[features]\nextra = []\n";
    Project::library("annotated", include_str!("sources/annotated.rs"), &rest)
});

const BASELINE: &str = if cfg!(target_arch = "x86_64") { "avx2" } else { "neon" };

fn variant<'a>(entry: &'a Value, target: &str) -> &'a Value {
    entry["variants"].as_array().unwrap().iter().find(|it| it["target"] == target).unwrap()
}

fn instructions(hot_loop: &Value) -> String {
    hot_loop["instructions"].to_string()
}

#[test]
#[cfg(target_arch = "x86_64")]
fn each_loop_gets_its_own_verdict_and_hot_loops() {
    let loops = ANNOTATED.loops(&["--asm"]);
    let expected = [
        ("add", 7, Some(true)),
        ("float_sum", 14, Some(false)),
        ("argmax", 20, Some(false)),
        ("early_exit", 32, Some(false)),
        ("Filter::three_loops", 44, Some(false)),
        ("Filter::three_loops", 47, Some(true)),
        ("generic", 60, Some(true)),
        ("Window::total", 81, Some(false)),
        ("with_helper", 99, Some(true)),
        ("fir", 106, Some(false)),
        ("fir", 108, Some(false)),
    ];
    assert_eq!(verdicts(&loops), expected);
    let sum = &loops[1];
    assert_eq!(sum["file"], "src/lib.rs");
    assert_eq!(sum["llvm"]["reason"], "it may not reorder a float sum or product");
    assert!(instructions(&sum["llvm"]["hot_loop"]).contains("vaddss"));
    let ours = variant(sum, "avx2");
    assert_eq!(ours["lanes"]["count"], 8);
    assert!(instructions(&ours["hot_loop"]).contains("vaddps"));
    assert!(ours["pays_from"][0]["count"].as_u64() > Some(4) && ours["never_pays"] == false);
    assert!(instructions(&loops[5]["llvm"]["hot_loop"]).contains("vmulps"));
    assert_eq!(loops[7]["kernels"], 2);
    let twin = variant(&loops[7], "avx2");
    assert!(instructions(&twin["hot_loop"]).contains("vaddps"), "two like kernels were merged");
    assert!(loops[8]["refusal"].is_null() && loops[8]["llvm"]["calls"] == true);

    let source = std::fs::read_to_string(ANNOTATED.root.join("src/lib.rs")).unwrap();
    assert_eq!(source, include_str!("sources/annotated.rs"));
    assert!(!project::projects().join("target/release").exists());
}

#[test]
#[ignore = "needs the AArch64 standard library and llvm-mca: run it under scripts/arm-env"]
fn cross_compiles_and_models_cycles() {
    let arguments = ["--target=aarch64-unknown-linux-gnu", "--asm", "--cpu=neoverse-v2", "sum"];
    let loops = ANNOTATED.loops(&arguments);
    for (target, instruction) in [("neon", "fadd v"), ("sve", "fadd z")] {
        let variant = variant(&loops[0], target);
        assert!(instructions(&variant["hot_loop"]).contains(instruction));
        let cycles = |side: &Value| side["hot_loop"]["cycles_per_element"].as_f64().unwrap();
        assert_eq!(variant["runs_on_cpu"], true);
        assert!(cycles(variant) * 4.0 < cycles(&variant["llvm"]));
    }
    let without_sve = ANNOTATED.text(&[arguments[0], "--cpu=neoverse-n1", "float_sum"]);
    assert!(without_sve.contains("| neon "), "{without_sve}");
    assert!(ANNOTATED.error(&["--cpu=abacus"]).contains("no model of `abacus`"));

    let apple = ANNOTATED.loops(&["--target=aarch64-apple-darwin", "--cpu=apple-m4", "float_sum"]);
    let variants = apple[0]["variants"].as_array().unwrap();
    assert!(variants.iter().all(|it| it["target"] != "sve"), "{variants:?}");
    assert!(variant(&apple[0], "neon")["hot_loop"]["cycles_per_element"].is_null());
    assert!(apple[0]["llvm"]["vectorized"].is_boolean());
}

#[test]
fn features_and_the_filter_select_functions() {
    let loops = ANNOTATED.loops(&["--features=extra", "behind"]);
    assert_eq!(verdicts(&loops), [("behind_a_feature", 68, Some(true))]);
}

#[test]
fn rustc_has_the_last_word_on_a_loop_without_the_attribute() {
    let loops = ANNOTATED.loops(&["--all", "--asm", "plain_"]);
    assert!(instructions(&loops[2]["variants"][0]["hot_loop"]).contains("add"));
    let reasons = Vec::from_iter(loops.iter().map(|entry| entry["refusal"]["reason"].as_str()));
    let [Some(recurrence), Some(set), None, Some(constant)] = reasons[..] else {
        panic!("{reasons:?}")
    };
    assert!(
        recurrence.contains("`a[i - 1]`")
            && set.contains("slice")
            && constant.contains("`const fn`"),
        "{reasons:?}"
    );
}

#[test]
fn the_page_keeps_source_as_text() {
    let page = ANNOTATED.text(&["--format=html", "three_loops"]);
    assert!(page.contains("&lt;/pre&gt;&lt;script&gt;") && !page.contains("<script"));
    assert!(page.contains("class=\"bar ours\"") && page.contains("class=\"bar llvm\""));
}

#[test]
fn all_shows_where_to_start() {
    let project = Project::library("plain", include_str!("sources/plain.rs"), "");
    assert!(project.loops(&[]).is_empty());

    let loops = project.loops(&["--all"]);
    let places: Vec<_> = verdicts(&loops).into_iter().map(|(name, line, _)| (name, line)).collect();
    assert_eq!(
        places[..4],
        [("recurrence", 2), ("norm", 8), ("never_instantiated", 12), ("rows", 18)]
    );
    assert!(loops[0]["refusal"]["reason"].as_str().unwrap().contains("`a[i - 1]`"));
    assert!(loops[1]["refusal"].is_null() && loops[1]["annotated"] == false);
    assert!(loops[2]["llvm"]["vectorized"].is_null());
    assert!(loops[3]["llvm"]["vectorized"] == true && loops[4]["fallback_of"] == 18);

    let blockers = Vec::from_iter(
        loops[5]["blockers"].as_array().unwrap().iter().map(|it| it["reason"].to_string()),
    );
    assert!(
        matches!(&blockers[..], [a, b] if a.contains("curve") && b.contains("state")),
        "{blockers:?}"
    );
    let (block, llvm) = (variant(&loops[6], BASELINE), &loops[6]["llvm"]);
    assert!(block["lanes"]["count"].as_u64().unwrap() * block["unroll"].as_u64().unwrap() <= 16);
    assert!(block["count"] == 16 && llvm["vectorized"] == true && llvm["from_assembly"] == true);

    let rerun = project.command(&["report", "--all"], "");
    let [text, progress] = [rerun.stdout, rerun.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(
        ["Compiling", "Comparing", "unused"].iter().all(|it| !progress.contains(it)),
        "{progress}"
    );
    let first = text.lines().nth(2).unwrap();
    assert!(
        first.starts_with("| norm") && first.ends_with("| #[simd_core::vectorize] |"),
        "{text}"
    );
    assert!(text.contains("1 plainly not vector work") && !text.contains("write_all"), "{text}");

    let text = project.text(&["--all", "norm"]);
    assert!(text.contains("--> src/lib.rs:8:5") && text.contains("would be vectorised"), "{text}");
    assert_eq!(text.contains("add: LLVM misses it"), cfg!(target_arch = "x86_64"));
    assert!(
        !text.contains('\x1b')
            && project.text(&["--all", "norm", "--color=always"]).contains('\x1b')
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn no_loop_gets_credit_for_another() {
    let project = Project::library(
        "nested",
        include_str!("sources/nested.rs"),
        "[profile.release]\nlto = true\n",
    );
    let loops = project.loops(&["--all", "probe"]);
    let expected = [
        ("probe_product", 2, Some(false)),
        ("probe_product", 3, Some(false)),
        ("probe_product", 5, Some(false)),
        ("probe_body", 14, None),
        ("probe_closure", 20, None),
        ("probe_header", 24, None),
        ("probe_refused", 37, Some(true)),
    ];
    assert_eq!(verdicts(&loops), expected);
    assert!(loops[0]["fallback_of"].is_null() && loops[2]["fallback_of"] == 2);
}

#[test]
fn packages_and_modules_are_found_as_cargo_finds_them() {
    let increment = "pub fn increment(a: &mut [u32]) { for x in a.iter_mut() { *x += 1; } }";
    let files = [
        ("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"app\", \"base\"]"),
        ("app/Cargo.toml", &(manifest("app") + "[dependencies]\nbase.path = \"../base\"")),
        ("app/build.rs", &format!("{increment} fn main() {{}}")),
        ("app/src/main.rs", "#[path = \"../../odd näme.rs\"] mod odd; fn main() {}"),
        ("odd näme.rs", &format!("\u{FEFF}/* ééééééééééééééééééééééé */ {increment}\r\n")),
        ("base/Cargo.toml", &manifest("base")),
        (
            "base/src/lib.rs",
            &format!("pub const NOTE: &str = include_str!(\"../note\");\n{increment}"),
        ),
        ("base/note", ""),
    ];
    let project = Project::new("workspace", &files);
    for (selection, expected) in
        [("-papp", &["app"][..]), ("-pbase", &["base"]), ("--workspace", &["app", "base"])]
    {
        let loops = project.loops(&["--all", selection]);
        assert_eq!(loops.iter().map(|entry| &entry["package"]).collect::<Vec<_>>(), expected);
        assert!(loops.iter().all(|entry| entry["llvm"]["vectorized"] == true));
    }
}

#[test]
fn a_generic_reader_gets_an_instance_if_rustc_agrees() {
    let source = "pub struct Decoder<R>(R);\nimpl<R> Decoder<R> where R: Read {\n\
                  pub fn raise(&self, a: &mut [u32]) { for x in a { *x += 1; } } }";
    for (name, read, expected) in
        [("reader", "use std::io::Read;", Some(true)), ("decoy", "pub trait Read {}", None)]
    {
        let loops = Project::library(name, &format!("{read}{source}"), "").loops(&["--all"]);
        assert_eq!(verdicts(&loops), [("Decoder::raise", 3, expected)]);
    }
}

#[test]
fn errors_are_cargos_own() {
    let project = Project::library("broken", "pub fn f() -> u8 { missing }", "");
    assert!(project.error(&[]).contains("cannot find value `missing`"));
    assert!(project.error(&["-p", "absent"]).contains("did not match any packages"));
    assert!(project.error(&["--target=sparc64-unknown-netbsd"]).contains("may not be installed"));
    assert!(Project::new("absent", &[]).error(&[]).contains("does not exist"));
}
