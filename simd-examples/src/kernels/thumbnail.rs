//! An image pipeline: convert to grey, blur and resize.

use super::pixels::{blur_across, blur_row, resize, rgb_to_grey};

/// A grey image of at least one pixel.
pub struct Grey {
    /// Pixels in a row.
    pub width: usize,
    /// Row by row.
    pub samples: Vec<u8>,
}

/// The whole pipeline. The longer side of the result has `size` pixels.
pub fn thumbnail(rgb: &[u8], width: usize, size: usize) -> Grey {
    Grey::from_rgb(rgb, width).blurred().resized(size)
}

impl Grey {
    fn black(width: usize, height: usize) -> Self {
        Self { width, samples: vec![0; width * height] }
    }

    fn from_rgb(rgb: &[u8], width: usize) -> Self {
        let mut image = Self::black(width, rgb.len() / 3 / width);
        rgb_to_grey(rgb, &mut image.samples);
        image
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.samples.len() / self.width
    }

    /// A 3 by 3 binomial blur, in which the edges repeat.
    fn blurred(&self) -> Self {
        let (width, height) = (self.width, self.height());
        let row = |y: usize| &self.samples[y.min(height - 1) * width..][..width];
        let mut image = Self::black(width, height);
        let mut padded = vec![0; width + 2];
        for (y, out) in image.samples.chunks_exact_mut(width).enumerate() {
            blur_across(row(y.saturating_sub(1)), row(y), row(y + 1), &mut padded[1..=width]);
            (padded[0], padded[width + 1]) = (padded[1], padded[width]);
            blur_row(&padded, out);
        }
        image
    }

    fn resized(&self, size: usize) -> Self {
        let longer = self.width.max(self.height());
        let scaled = |side: usize| ((side * size + longer / 2) / longer).max(1);
        let mut image = Self::black(scaled(self.width), scaled(self.height()));
        resize(&self.samples, self.width, &mut image.samples, image.width);
        image
    }
}
