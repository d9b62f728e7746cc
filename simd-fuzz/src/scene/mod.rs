//! Writes scenes: a simple loop amid Rust that a macro could misread.
//!
//! A scene starts as a [`Draft`] of a plain loop. A few independent twists then each add to it: an
//! item, a statement or a scope before the loop, a step of its body, another source or host.

mod crates;
mod draft;
mod host;
mod loops;
mod subject;
mod twists;

pub use crates::CrateScene;
use draft::Draft;

use crate::choices::{Choices, Tree};
use crate::verdict::Leeway;

/// A module whose `call` takes `a`, `b`, `out` and `k`, and logs what its function `f` does.
#[derive(Clone, Debug)]
pub struct Scene {
    source: String,
    element: Element,
    edition: Edition,
    /// The names of its twists.
    twists: Vec<&'static str>,
    leeway: Leeway,
    tree: Tree,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Element {
    #[default]
    I32,
    U8,
    I64,
    F32,
}

impl Element {
    fn name(self) -> &'static str {
        match self {
            Self::I32 => "i32",
            Self::U8 => "u8",
            Self::I64 => "i64",
            Self::F32 => "f32",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Edition {
    E2018,
    E2021,
    #[default]
    E2024,
}

/// In a scene's text, these stand for a target of this architecture, and for those of another.
const NATIVE_TARGET: &str = "NATIVE_TARGET";
const FOREIGN_TARGETS: &str = "FOREIGN_TARGETS";

fn scene(choices: Choices) -> Scene {
    let mut draft = Draft::new(choices);
    draft.element = choose! { draft;
        4 => Element::I32,
        2 => Element::U8,
        1 => Element::I64,
        2 => Element::F32,
    };
    draft.edition = choose! { draft;
        3 => Edition::E2024,
        2 => Edition::E2021,
        1 => Edition::E2018,
    };
    draft.part(Draft::choose_loop);
    for percent in [100, 60, 25, 10] {
        draft.part(|draft| {
            if draft.choices.chance(percent) {
                draft.add_twist();
            }
        });
    }
    let source = draft.module();
    let Draft { element, edition, twists, leeway, choices, .. } = draft;
    Scene { source, element, edition, twists, leeway, tree: choices.finish() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_parses_and_its_decisions_give_it_again() {
        for seed in 0..500 {
            let Scene { source, tree, edition, .. } = scene(Choices::random(seed));
            assert!(edition != Edition::E2024 || syn::parse_file(&source).is_ok(), "{source}");
            assert_eq!(scene(Choices::replay(tree)).source, source);
        }
    }
}
