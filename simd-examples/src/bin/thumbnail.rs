//! Runs the image pipeline on a file.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use image::{ColorType, ImageFormat, ImageReader, RgbImage};
use simd_examples::kernels::thumbnail::thumbnail;

/// Converts an image to grey, blurs it and resizes it.
#[derive(Parser)]
struct Options {
    /// A PNG or JPEG file
    input: PathBuf,
    /// The PNG file to write
    output: PathBuf,
    /// Pixels along the longer side [default: half of the input's]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=16384))]
    size: Option<u32>,
}

fn read(path: &Path) -> Result<RgbImage> {
    Ok(ImageReader::open(path)?.with_guessed_format()?.decode()?.into_rgb8())
}

fn run(Options { input, output, size }: Options) -> Result<()> {
    let photo = read(&input).with_context(|| format!("cannot read {}", input.display()))?;
    let size = size.unwrap_or(photo.width().max(photo.height()).div_ceil(2));
    let grey = thumbnail(&photo, photo.width() as usize, size as usize);
    let (width, height) = (grey.width as u32, grey.height() as u32);
    let format = ImageFormat::Png;
    image::save_buffer_with_format(&output, &grey.samples, width, height, ColorType::L8, format)
        .with_context(|| format!("cannot write {}", output.display()))
}

fn main() -> ExitCode {
    let Err(error) = run(Options::parse()) else { return ExitCode::SUCCESS };
    // Some decoders' messages have line breaks.
    let message = format!("{error}: {}", error.root_cause());
    eprintln!("error: {}", message.lines().collect::<Vec<_>>().join(" "));
    ExitCode::FAILURE
}
