//! Writes scenes of several modules and files, whose loops mean nothing without the other items.
//!
//! In their text, `~` stands for the scene's number in its batch, which keeps its names apart from
//! those of the other scenes.

mod items;
mod loops;
mod macros;
mod modules;
mod records;

use items::Step;
use modules::Module;
use simd_compiler::target::Arch;

use super::{Edition, Element, Scene};
use crate::choices::{Choices, Tree};
use crate::subject::{NUMBER, Subject};
use crate::toolchain::Build;
use crate::verdict::{Leeway, Verdict};

/// A scene that is built and judged like any other.
#[derive(Clone, Debug)]
pub struct CrateScene(Scene);

#[derive(Default)]
struct Writer {
    choices: Choices,
    /// The first is the scene's own.
    modules: Vec<Module>,
    /// The files that modules include, as their paths and their text.
    files: Vec<(String, String)>,
    steps: Vec<Step>,
    labels: Vec<&'static str>,
    leeway: Leeway,
    names: usize,
}

impl Writer {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}x~", self.names)
    }

    fn label(&mut self, label: &'static str) {
        self.labels.extend((!self.labels.contains(&label)).then_some(label));
    }

    /// Names something that the macro may refuse.
    fn refusable(&mut self, label: &'static str) {
        self.leeway = self.leeway.max(Leeway::Refusal);
        self.label(label);
    }

    /// Makes a part that the shrinker can simplify alone.
    fn part<R>(&mut self, make: impl FnOnce(&mut Self) -> R) -> R {
        self.choices.open(std::any::type_name_of_val(&make));
        let made = make(self);
        self.choices.close();
        made
    }
}

impl Subject for CrateScene {
    const BATCH: u64 = 100;
    const BUILDS: &[Build] = &[Build::Wrapping];
    const LEAST_VECTORISED_PERCENT: usize = 60;
    const RUNNER: &str = Scene::RUNNER;

    fn generate(choices: Choices) -> Self {
        let mut writer = Writer { choices, ..Writer::default() };
        let edition = writer.choices.pick(&[Edition::E2024, Edition::E2021]);
        writer.part(Writer::add_modules);
        for percent in [70, 60, 40, 20] {
            writer.part(|it| it.choices.chance(percent).then(|| it.add_step()));
        }
        writer.part(Writer::add_function);
        let source = writer.text().replace('~', NUMBER);
        let Writer { labels: twists, leeway, choices, .. } = writer;
        Self(Scene {
            source,
            element: Element::I32,
            edition,
            twists,
            leeway,
            tree: choices.finish(),
        })
    }

    fn tree(&self) -> &Tree {
        self.0.tree()
    }

    fn source(&self) -> &str {
        self.0.source()
    }

    fn labels(&self) -> &[&'static str] {
        self.0.labels()
    }

    fn vector_copy(&self, arch: Arch) -> String {
        self.0.vector_copy(arch)
    }

    fn runner_case(&self, number: usize, seed: u64) -> String {
        self.0.runner_case(number, seed)
    }

    fn rustc_flags(&self) -> &'static [&'static str] {
        self.0.rustc_flags()
    }

    /// Only rustc tells the macro where the crate is.
    fn verdict_of_expansion(&self, _: Arch) -> Option<Verdict> {
        None
    }

    fn verdict_of_errors(&self, plain: &[&str], vector: &[&str]) -> Option<Verdict> {
        self.0.verdict_of_errors(plain, vector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_decisions_give_a_scene_again() {
        for seed in 0..500 {
            let scene = CrateScene::generate(Choices::random(seed));
            let again = CrateScene::generate(Choices::replay(scene.tree().clone()));
            assert_eq!(again.source(), scene.source());
        }
    }
}
