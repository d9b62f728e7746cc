//! The image pipeline, as a command.

use std::path::Path;
use std::process::{Command, Output};

use image::{GrayImage, Rgb, RgbImage};

fn run(input: &Path, output: &Path, options: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_thumbnail"));
    command.arg(input).arg(output).args(options).output().unwrap()
}

fn convert(image: &RgbImage, name: &str, options: &[&str]) -> GrayImage {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join(name), folder.path().join("out.png"));
    image.save(&input).unwrap();
    let result = run(&input, &output, options);
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
    image::open(output).unwrap().into_luma8()
}

fn red_beside_green() -> RgbImage {
    RgbImage::from_fn(128, 80, |x, _| Rgb(if x < 64 { [255, 0, 0] } else { [0, 255, 0] }))
}

#[test]
fn reads_png_and_jpeg() {
    for name in ["in.png", "in.jpg"] {
        let grey = convert(&red_beside_green(), name, &[]);
        assert_eq!(grey.dimensions(), (64, 40));
        assert!(grey[(8, 20)][0].abs_diff(77) <= 2, "red in {name}");
        assert!(grey[(56, 20)][0].abs_diff(149) <= 2, "green in {name}");
    }
}

#[test]
fn blurs_an_edge() {
    let grey = convert(&red_beside_green(), "in.png", &["--size", "128"]);
    assert_eq!([62, 63, 64, 65].map(|x| grey[(x, 0)][0]), [77, 95, 131, 149]);
}

#[test]
fn takes_any_shape() {
    for (from, size, to) in [((1, 1), 9, (9, 9)), ((300, 1), 7, (7, 1)), ((2, 5), 1, (1, 1))] {
        let flat = RgbImage::from_pixel(from.0, from.1, Rgb([200; 3]));
        let grey = convert(&flat, "in.png", &["--size", &size.to_string()]);
        assert_eq!(grey, GrayImage::from_pixel(to.0, to.1, [200].into()));
    }
}

#[test]
fn a_missing_or_broken_file_gets_one_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    for name in ["cut.png", "cut.jpg"] {
        red_beside_green().save(path(name)).unwrap();
        std::fs::write(path(name), &std::fs::read(path(name)).unwrap()[..100]).unwrap();
    }
    std::fs::write(path("text.jpg"), "no image").unwrap();
    std::fs::write(path("empty.png"), "").unwrap();

    for name in ["missing.png", "cut.png", "cut.jpg", "text.jpg", "empty.png"] {
        let result = run(&path(name), &path("out.png"), &[]);
        let message = String::from_utf8(result.stderr).unwrap();
        assert_eq!(result.status.code(), Some(1), "{message}");
        assert!(message.starts_with("error: cannot read") && message.contains(name), "{message}");
        assert_eq!(message.lines().count(), 1, "{message}");
        assert!(!path("out.png").exists());
    }
}
