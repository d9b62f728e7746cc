//! `profile` and `fix`.

use std::process::Command;

use serde_json::Value;

use crate::project::{Project, core_dependency, manifest};

const LIBRARY: &str = include_str!("sources/workload.rs");

fn workload(name: &str, source: &str, rest: &str) -> Project {
    let manifest = format!("{}[workspace]\n[lib]\nname = \"work\"\n{rest}", manifest(name));
    let main = include_str!("sources/workload_main.rs");
    Project::new(name, &[("Cargo.toml", &manifest), ("src/lib.rs", source), ("src/main.rs", main)])
}

fn annotated(source: &str, start: &str, attribute: &str) -> String {
    let indent = &start[..start.len() - start.trim_start().len()];
    source.replace(start, &format!("{indent}{attribute}\n{start}"))
}

fn with_gainers(source: &str) -> String {
    let source = annotated(source, "pub fn dot", "#[simd_core::vectorize]");
    annotated(&source, "    pub fn level", "#[simd_core::vectorize(best_effort)]")
}

fn function<'a>(profile: &'a Value, name: &str) -> &'a Value {
    let mut functions = profile["functions"].as_array().unwrap().iter();
    functions.find(|it| it["function"] == name).unwrap_or_else(|| panic!("no {name} in {profile}"))
}

#[test]
fn a_crate_is_profiled_in_a_copy_and_fixed_by_that() {
    let project = workload("adopted", LIBRARY, "");
    let arguments = ["profile", "--all", "--format=json", "--", "run", "--release"];
    let output = project.command(&arguments, "500");
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && stderr.matches("done in src/lib.rs").count() == 1,
        "{stderr}"
    );
    let profile: Value = serde_json::from_slice(&output.stdout).unwrap();
    let dot = function(&profile, "dot");
    assert_eq!((&dot["calls"], &dot["vector_share"]), (&500.into(), &1.0.into()));
    assert_eq!(
        (&dot["loops"][0]["usual_count"], &dot["loops"][0]["line"]),
        (&4096.into(), &6.into())
    );
    assert!(dot["speed_up"].is_f64() && dot["time_share"].is_f64());
    for (name, reason) in [("short", "short"), ("echo", "dependence")] {
        let entry = function(&profile, name);
        assert_eq!((&entry["calls"], &entry["vector_share"]), (&500.into(), &0.0.into()));
        assert_eq!(entry["loops"][0]["scalar"][0]["reason"], reason);
    }
    assert_eq!(function(&profile, "uncalled")["calls"], 0);
    assert_eq!(project.read("src/lib.rs"), LIBRARY);

    let fix = ["fix", "--allow-no-vcs"];
    assert!(project.failure(&fix).contains("cargo add simd-core"));
    let project = workload("adopted", LIBRARY, &core_dependency());
    for _ in 0..2 {
        project.success(&fix);
        assert_eq!(project.read("src/lib.rs"), with_gainers(LIBRARY));
    }
    let changed = project.read("src/lib.rs") + "// The profile is no longer of this source.\n";
    workload("adopted", &changed, &core_dependency()).success(&fix);
    assert!(project.read("src/lib.rs").contains("vectorize]\npub fn uncalled"));
}

#[test]
fn a_large_crate_tries_only_the_functions_that_take_time() {
    let function = |name: &str| {
        format!(
            "pub fn {name}(a: &[f32]) -> f32 {{ let mut s = 0.0; for x in a {{ s += x; }} s }}\n"
        )
    };
    let idle = String::from_iter((0..40).map(|number| function(&format!("idle{number}"))));
    let main = "fn main() { for _ in 0..500 { black_box(busy(black_box(&[1.0; 4096]))); } }";
    let source = format!("use std::hint::black_box;\n{idle}{}{main}", function("busy"));
    let manifest = manifest("large") + "[workspace]\n";
    let project = Project::new("large", &[("Cargo.toml", &manifest), ("src/main.rs", &source)]);
    let text = project.success(&["profile", "--all", "--format=json", "--", "run", "--release"]);
    let profile: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(self::function(&profile, "busy")["vector_share"], 1.0);
    assert!(!text.contains("idle"), "{text}");
}

#[test]
fn tests_are_a_workload_too() {
    let test = "/// ```\n/// work::dot(&[], &[]);\n/// ```\npub fn documented() {}\n\
                #[test] fn once() { assert_eq!(dot(&[1.0; 999], &[1.0; 999]), 999.0); }";
    let project = workload("tested", &(with_gainers(LIBRARY) + test), &core_dependency());
    let text = project.success(&["profile", "--", "test", "--release", "--lib"]);
    let row = text.lines().find(|line| line.starts_with("| dot")).unwrap();
    let cells = Vec::from_iter(row.split('|').map(str::trim));
    assert_eq!(cells[2..5], ["src/lib.rs:6", "1", "999"], "{text}");
    assert!(cells[7].ends_with('×') && !text.contains("short"), "{text}");

    let failed = project.command(&["profile", "--", "run", "--release", "--", "a", "b"], "1");
    assert!(failed.status.code() == Some(2) && failed.stdout.is_empty());
    assert!(project.failure(&["profile", "--", "build"]).contains("`run`, `test` or `bench`"));
}

#[test]
fn fix_follows_cargo_fix_and_keeps_every_other_byte() {
    let source = "\u{FEFF}/// é\npub fn dot(a: &[f32]) -> f32 {\n    a.iter().sum()\n}\n\
                  pub fn ones(a: &mut [u8]) { for x in a { *x = 1; } }";
    let windows = |text: &str| text.replace('\n', "\r\n");
    let renamed =
        core_dependency().replace("simd-core.", "fast.") + "fast.package = \"simd-core\"\n";
    let project = Project::library("tracked", &windows(source), &renamed);
    let _ = std::fs::remove_dir_all(project.root.join(".git"));
    assert!(project.failure(&["fix"]).contains("--allow-no-vcs"));
    assert!(
        Command::new("git")
            .args(["init", "--quiet"])
            .arg(&project.root)
            .status()
            .unwrap()
            .success()
    );
    let error = project.failure(&["fix"]);
    assert!(error.contains("--allow-dirty") && error.contains("Cargo.toml (dirty)"), "{error}");
    project.success(&["fix", "--allow-dirty"]);
    assert_eq!(
        project.read("src/lib.rs"),
        windows(&annotated(source, "pub fn dot", "#[fast::vectorize]"))
    );
}

#[test]
fn fix_restores_a_crate_that_no_longer_builds() {
    let project = Project::library("restored", LIBRARY, &core_dependency());
    let script = r#"fn main() { assert!(!include_str!("src/lib.rs").contains("vectorize")); }"#;
    std::fs::write(project.root.join("build.rs"), script).unwrap();
    assert!(project.failure(&["fix", "--allow-no-vcs", "dot"]).contains("as they were"));
    assert_eq!(project.read("src/lib.rs"), LIBRARY);
}
