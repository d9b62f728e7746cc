//! Times what reading a crate adds to its first function, and to each later one.
//!
//! It takes rustc's own arguments: `src/lib.rs --edition 2021 --cfg 'feature="std"'`.

use std::time::{Duration, Instant};

use simd_compiler::source::Build;
use simd_compiler::{Environment, Sources};

/// What the function needs, which is added to the crate's root.
const ITEMS: &str = "
#[derive(Clone, Copy)] pub struct Px { r: f32, g: f32 }
const WEIGHT: f32 = 0.3;
pub trait Weighed { fn weighed(self) -> f32; }
impl Weighed for Px { fn weighed(self) -> f32 { self.r * WEIGHT + self.g.min(1.0) } }
impl core::ops::Add for Px {
    type Output = Px;
    fn add(self, other: Px) -> Px { Px { r: self.r + other.r, g: self.g + other.g } }
}";

const FUNCTION: &str = "fn timed(pixels: &[Px], out: &mut [f32]) {
    for (&pixel, out) in pixels.iter().zip(out) { *out = (pixel + pixel).weighed(); }
}";

fn expand(build: &Build, root: &str) -> Duration {
    let text = Some(format!("{root}\npub mod timed {{ {ITEMS} #[vectorize] {FUNCTION} }}"));
    let build = Some(Build { text, is_check: true, ..build.clone() });
    let host =
        Environment { sources: Sources { build, ..Sources::default() }, ..Environment::default() };
    let (function, start) = (FUNCTION.parse().expect("valid tokens"), Instant::now());
    let errors = simd_compiler::vectorize(Default::default(), function, &host).errors;
    assert!(errors.is_empty(), "refused: {:?}", errors[0].reason());
    start.elapsed()
}

fn main() {
    let build = Build::from_arguments(std::env::args()).expect("the path of a crate's root");
    let root = std::fs::read_to_string(&build.root).expect("a file that can be read");
    let least = |a: [Duration; 2], b: [Duration; 2]| [a[0].min(b[0]), a[1].min(b[1])];
    let rounds = (0..5).map(|_| {
        let alone = expand(&build, "");
        [expand(&build, &root), expand(&build, &root)].map(|it| it.saturating_sub(alone))
    });
    let [first, later] = rounds.reduce(least).expect("there are rounds");
    println!("{first:.0?} for the first function, and {later:.0?} for a later one");
}
