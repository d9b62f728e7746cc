//! Finds a model's files, in a folder or on the Hugging Face Hub.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hf_hub::Cache;
use hf_hub::api::sync::{ApiBuilder, ApiError};
use indicatif::{ProgressBar, ProgressStyle};

pub fn read(model: &str, file: &str) -> Result<Vec<u8>> {
    let path = fetch(model, file)?;
    fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// The path of a file of the model, which is downloaded on first use.
pub fn fetch(model: &str, file: &str) -> Result<PathBuf> {
    if Path::new(model).is_dir() {
        return Ok(Path::new(model).join(file));
    }
    let context = || format!("`{model}` is no folder, and the hub did not give its {file}");
    let copy = Cache::from_env().path().join(format!("mirrored--{}", model.replace('/', "--")));
    let copy = copy.join(file);
    if copy.is_file() {
        return Ok(copy);
    }
    let repository = ApiBuilder::from_env().with_progress(true).build()?.model(model.to_owned());
    match repository.get(file) {
        // Some mirrors do not name the revision, by which the hub's cache files everything.
        Err(ApiError::MissingHeader(_)) => download(&repository.url(file), &copy).map(|()| copy),
        found => found.map_err(Into::into),
    }
    .with_context(context)
}

fn download(url: &str, to: &Path) -> Result<()> {
    let response = ureq::get(url).call()?;
    let size = response.header("content-length").and_then(|size| size.parse().ok());
    let progress = size.map_or_else(ProgressBar::no_length, ProgressBar::new);
    progress.set_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?);
    let partial = to.with_extension(format!("part{}", std::process::id()));
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    std::io::copy(&mut progress.wrap_read(response.into_reader()), &mut File::create(&partial)?)?;
    progress.finish_and_clear();
    Ok(fs::rename(partial, to)?)
}
