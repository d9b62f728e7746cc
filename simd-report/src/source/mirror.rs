//! A copy of the crate's sources, which the report may edit.

use std::fs;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use super::File;
use crate::llvm::Location;

/// What debug information calls an edited file, before its number.
const ALIAS: &str = "vectorize-report-source-";

pub struct Mirror {
    directory: PathBuf,
    edited: Vec<Edited>,
}

/// Changes to one file, by the offsets of the original.
#[derive(Default)]
pub struct Edits {
    pub blanks: Vec<Range<usize>>,
    pub insertions: Vec<(usize, String)>,
}

struct Edited {
    path: PathBuf,
    text: String,
    /// Each original offset at which text was inserted, with the length of that text.
    insertions: Vec<(usize, usize)>,
}

impl Mirror {
    /// Copies the files as they are.
    pub fn new(directory: PathBuf, paths: &[String]) -> Result<Self> {
        let mirror = Self { directory, edited: Vec::new() };
        for path in paths.iter().filter(|path| Path::new(path).is_file()) {
            let copy = mirror.path(path)?;
            fs::create_dir_all(copy.parent().context("a file is in a directory")?)?;
            // Unlike `fs::copy`, this leaves the copy of a read-only file writable.
            fs::write(&copy, fs::read(path)?)?;
        }
        Ok(mirror)
    }

    /// Where a file's copy is. Relative paths between files still hold.
    pub fn path(&self, original: &str) -> Result<PathBuf> {
        let absolute = std::env::current_dir()?.join(original);
        let is_step =
            |part: &Component| matches!(part, Component::Normal(_) | Component::ParentDir);
        Ok(self.directory.join(absolute.components().filter(is_step).collect::<PathBuf>()))
    }

    /// Rewrites a file's copy, and gives the number that [`Location`]s know it by.
    pub fn edit(&mut self, file: &File, mut edits: Edits) -> Result<usize> {
        let mut text = file.text.clone();
        for bytes in edits.blanks {
            let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
            text.replace_range(
                bytes.clone(),
                &String::from_iter(file.text[bytes].bytes().map(blank)),
            );
        }
        edits.insertions.sort_by_key(|&(offset, _)| offset);
        edits.insertions.iter().rev().for_each(|(offset, new)| text.insert_str(*offset, new));
        let insertions =
            edits.insertions.iter().map(|(offset, new)| (*offset, new.len())).collect();
        let path = self.path(&file.path)?;
        fs::write(&path, &text)?;
        self.edited.push(Edited { path, text, insertions });
        Ok(self.edited.len() - 1)
    }

    /// Gives the edited files plain names, which no tool needs to escape.
    pub fn rustc_arguments(&self) -> impl Iterator<Item = String> {
        let files = self.edited.iter().enumerate();
        files.map(|(number, file)| {
            format!("--remap-path-prefix={}={ALIAS}{number}", file.path.display())
        })
    }

    /// Gives the copies of these files the names of their originals, as `file!` shows them.
    pub fn original_names(&self, paths: &[String]) -> Result<Vec<String>> {
        let sources = paths.iter().filter(|path| path.ends_with(".rs"));
        sources
            .map(|path| Ok(format!("--remap-path-prefix={}={path}", self.path(path)?.display())))
            .collect()
    }

    /// The number of the edited file that debug information names in this text.
    pub fn file_number(text: &str) -> Option<usize> {
        let (_, rest) = text.rsplit_once(ALIAS)?;
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    /// Where bytes of an original file are in its copy, with what was inserted at their start.
    pub fn bytes(&self, file: usize, original: &Range<usize>) -> Range<usize> {
        let shift = |original: usize| {
            let earlier = self.edited[file].insertions.iter().filter(|&&(at, _)| at < original);
            original + earlier.map(|(_, length)| length).sum::<usize>()
        };
        shift(original.start)..shift(original.end)
    }

    /// As [`Self::bytes`], in the terms of debug information.
    pub fn locations(&self, file: usize, original: &Range<usize>) -> Range<Location> {
        let locate = |offset: usize| {
            let before = &self.edited[file].text[..offset];
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            Location {
                file,
                line: before.matches('\n').count() + 1,
                column: offset - line_start + 1,
            }
        };
        let bytes = self.bytes(file, original);
        locate(bytes.start)..locate(bytes.end)
    }
}
