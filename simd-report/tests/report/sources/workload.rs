//! Has one function for each thing that a profile tells apart.
#![deny(warnings)]

/// Gains much.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

pub struct Meter(pub u32);

impl Meter {
    #[inline]
    pub fn level(&mut self, a: &[f32]) -> f32 {
        for x in &a[..2] {
            self.0 += x.to_string().len() as u32;
        }
        a.iter().map(|x| x.abs()).sum()
    }
}

/// Would gain by the model, but is only given short slices.
pub fn short(a: &[f32]) -> f32 {
    a.iter().map(|x| x * x).sum()
}

pub fn uncalled(a: &[f32]) -> f32 {
    a.iter().sum()
}

/// Its accesses overlap on the workload's data.
pub fn echo(a: &mut [u32], lag: usize) {
    for i in lag..a.len() {
        a[i] = a[i].wrapping_add(a[i - lag]);
    }
}

pub fn place() -> &'static str {
    file!()
}
