//! A linear layer, whose rows are shared among threads.

use super::formats::{Format, Item, Rows};

/// Runs independent jobs.
pub trait Threads: Sync {
    /// How many it runs at once.
    fn count(&self) -> usize;

    /// The results of the jobs `0..count`, in order.
    fn map<R: Send>(&self, count: usize, job: impl Fn(usize) -> R + Send + Sync) -> Vec<R>;
}

/// The caller's thread alone.
pub struct OneThread;

impl Threads for OneThread {
    fn count(&self) -> usize {
        1
    }

    fn map<R: Send>(&self, count: usize, job: impl Fn(usize) -> R + Send + Sync) -> Vec<R> {
        (0..count).map(job).collect()
    }
}

/// A band has a multiple of this many rows, which fills any register.
const BAND_STEP: usize = 16;

pub(super) struct Linear<F> {
    bands: Vec<Rows<F>>,
    band_rows: usize,
    width: usize,
}

impl<F: Format> Linear<F> {
    pub fn new(weights: &[f32], width: usize, threads: &impl Threads) -> Self {
        let band_rows = (weights.len() / width).div_ceil(threads.count());
        let band_rows = band_rows.next_multiple_of(BAND_STEP);
        let bands = Vec::from_iter(weights.chunks(band_rows * width));
        Self { bands: threads.map(bands.len(), |at| F::encode(bands[at], width)), band_rows, width }
    }

    pub fn row(&self, index: usize) -> Vec<f32> {
        F::decode(&self.bands[index / self.band_rows], index % self.band_rows)
    }

    /// The outputs for each of one or more inputs.
    pub fn apply(&self, inputs: &[f32], threads: &impl Threads) -> Vec<f32> {
        let (count, inputs) = (inputs.len() / self.width, F::Input::encode(inputs, self.width));
        if let [only] = &self.bands[..] {
            return F::multiply(only, &inputs);
        }
        let bands = threads.map(self.bands.len(), |at| F::multiply(&self.bands[at], &inputs));
        let parts = (0..count).flat_map(|input| {
            bands.iter().map(move |band| &band[input * band.len() / count..][..band.len() / count])
        });
        Vec::from_iter(parts).concat()
    }
}
