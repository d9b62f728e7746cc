use simd_harness::{Observe, Rng, Sample, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Rgba {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}

super::sampled!(Rgba { r g b a });

const WEIGHTS: [u16; 3] = [77, 150, 29];

impl Rgba {
    pub const CLEAR: Rgba = Rgba { r: 0, g: 0, b: 0, a: 0 };

    pub fn luma(&self) -> u8 {
        let channels = [self.r, self.g, self.b];
        (channels.iter().zip(WEIGHTS).map(|(&c, w)| c as u16 * w).sum::<u16>() >> 8) as u8
    }

    pub fn map(self, change: impl Fn(u8) -> u8) -> Self {
        Self { r: change(self.r), g: change(self.g), b: change(self.b), ..self }
    }

    pub fn invert(&mut self) {
        *self = self.map(|channel| !channel);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Blend {
    Keep = 2,
    #[default]
    Add,
    Replace = 9,
}

impl Blend {
    pub fn apply(self, under: u8, over: u8) -> u8 {
        match self {
            Self::Keep => under,
            Blend::Add => under.saturating_add(over),
            Self::Replace => over,
        }
    }
}

impl Sample for Blend {
    fn sample(rng: &mut Rng) -> Self {
        [Self::Keep, Self::Add, Self::Replace][rng.range(0..3usize)]
    }
}

impl Observe for Blend {
    fn observe(&self, values: &mut Vec<Value>) {
        (*self as u8).observe(values);
    }
}
