//! Slices and bounds that a loop reaches through another type.

use std::ops::{Deref, DerefMut, Range, RangeInclusive};
use std::sync::LazyLock;

use simd_harness::differential;

pub struct Plane {
    gain: u16,
    samples: Vec<u16>,
}

impl Deref for Plane {
    type Target = [u16];

    /// Not the whole field, which shows if that is read in its place.
    fn deref(&self) -> &[u16] {
        &self.samples[1..]
    }
}

impl DerefMut for Plane {
    fn deref_mut(&mut self) -> &mut [u16] {
        &mut self.samples[1..]
    }
}

#[differential]
#[check(panics, iterations = 2 * n)]
mod struct_with_deref {
    use crate::wrappers::Plane;

    #[vectorize]
    fn scale(from: &Plane, to: &mut Plane) {
        for i in 0..from.len() {
            to[i] = from[i].wrapping_mul(from.gain);
        }
    }

    #[vectorize]
    fn peak(plane: &Plane) -> Option<u16> {
        plane.iter().map(|v| v ^ plane.gain).max()
    }

    fn run(
        #[len(n + 1)] x: &[u16],
        #[len(n + usize::from(n != 20))] y: &[u16],
        gain: u16,
    ) -> (Option<u16>, Vec<u16>) {
        let mut to = Plane { gain: 5, samples: y.to_vec() };
        scale(&Plane { gain, samples: x.to_vec() }, &mut to);
        (peak(&to), to.samples)
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod ranges {
    #[vectorize]
    fn classify(x: &[u8], open: Range<u8>, closed: &RangeInclusive<u8>, out: &mut [u8]) {
        for (y, v) in out.iter_mut().zip(x) {
            *y = *y << 2 | u8::from(open.contains(v)) << 1 | u8::from(closed.contains(v));
        }
    }

    fn run(#[with(rng.range(0..8))] x: &[u8], #[with(rng.range(0..8))] end: u8, out: &mut [u8]) {
        let mut closed = 2..=end;
        classify(x, 1..end, &closed, out);
        // Its ends are then equal, but it contains neither.
        closed.by_ref().for_each(drop);
        classify(x, end..5, &closed, out);
    }
}

#[differential]
fn range_of_floats(x: &[f32], low: f32, high: f32) -> usize {
    let band = low..=high;
    x.iter().filter(|v| band.contains(v)).count()
}

static SQUARES: LazyLock<[u32; 256]> = LazyLock::new(|| std::array::from_fn(|i| (i * i) as u32));

#[differential]
fn lazy_table(codes: &[u8], out: &mut [u32]) {
    LazyLock::force(&SQUARES);
    for (y, &code) in out.iter_mut().zip(codes) {
        *y = SQUARES[code as usize];
    }
}

#[differential]
#[check(panics)]
mod optional_vector {
    #[vectorize]
    fn add(x: &mut [f32], bias: &Option<Vec<f32>>) {
        for i in 0..x.len() {
            x[i] += bias.as_ref().unwrap()[i];
        }
    }

    fn run(x: &mut [f32], #[len(if n == 21 { 19 } else { n })] bias: &[f32]) {
        add(x, &(!x.len().is_multiple_of(20)).then(|| bias.to_vec()));
    }
}
