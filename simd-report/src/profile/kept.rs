//! What `fix` needs of the last profile.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::instrument::{Unit, text_digest};
use super::model::Profile;
use crate::cargo::Workspace;
use crate::console::warn;
use crate::model::{Advice, Function};
use crate::source::words;

#[derive(Deserialize, Serialize)]
pub struct Kept {
    /// The digests of each file's text: as it was profiled, and after each fix.
    sources: BTreeMap<String, Vec<u64>>,
    gains: Vec<Gain>,
}

#[derive(Deserialize, Serialize)]
struct Gain {
    file: String,
    function: String,
    /// As it was profiled.
    line: usize,
    speed_up: f64,
}

fn path(workspace: &Workspace) -> PathBuf {
    workspace.notes().join("profile.json")
}

impl Kept {
    pub fn new(units: &[Unit], profile: &Profile) -> Self {
        let sources = units.iter().flat_map(|unit| &unit.sources);
        let gains =
            profile.functions.iter().filter(|it| it.verdict == Advice::Add).filter_map(|it| {
                Some(Gain {
                    file: it.file.clone(),
                    function: it.function.clone(),
                    line: it.line,
                    speed_up: it.speed_up?,
                })
            });
        Self {
            sources: sources.map(|(file, &text)| (file.clone(), vec![text])).collect(),
            gains: gains.collect(),
        }
    }

    pub fn save(&self, workspace: &Workspace) -> Result<()> {
        fs::create_dir_all(workspace.notes())?;
        Ok(fs::write(path(workspace), serde_json::to_vec(self)?)?)
    }

    /// `None` unless there is one, and it is of this source.
    pub fn load(workspace: &Workspace) -> Option<Self> {
        let kept: Self = serde_json::from_slice(&fs::read(path(workspace)).ok()?).ok()?;
        let has_changed = |(file, texts): &(&String, &Vec<u64>)| {
            !texts.contains(&text_digest(&workspace.root().join(file)))
        };
        if let Some((file, _)) = kept.sources.iter().find(has_changed) {
            warn(&format!("{file} has changed since the last profile, so the model decides"));
            return None;
        }
        Some(kept)
    }

    /// Of the functions that gain.
    pub fn names(&self) -> Vec<String> {
        self.gains.iter().map(|it| it.function.clone()).collect()
    }

    pub fn covers(&self, file: &str) -> bool {
        self.sources.contains_key(file)
    }

    /// The speed-up, if it is worth having.
    pub fn gain(&self, function: &Function) -> Option<f64> {
        let is_same = |it: &&Gain| (&it.file, &it.function) == (&function.file, &function.function);
        // Namesakes are told apart by their lines, which an earlier fix may have moved down.
        let text = fs::read_to_string(&function.file).ok()?;
        let added = text
            .lines()
            .take(function.extent.line)
            .filter(|it| words(it).any(|word| word == "vectorize"))
            .count();
        let is_there = |it: &&Gain| (it.line..=it.line + added).contains(&function.extent.line);
        Some(self.gains.iter().filter(is_same).find(is_there)?.speed_up)
    }

    /// Lets it stand for the source as a fix has left it.
    pub fn follow(mut self, workspace: &Workspace) -> Result<()> {
        for (file, texts) in &mut self.sources {
            texts.push(text_digest(&workspace.root().join(file)));
            texts.dedup();
        }
        self.save(workspace)
    }
}
