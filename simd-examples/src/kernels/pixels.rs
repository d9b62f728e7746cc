//! Images of 8-bit samples, row by row.

use super::vectorize;

/// The luma of each pixel, by the weights of BT.601.
#[vectorize]
pub fn rgb_to_grey(rgb: &[u8], grey: &mut [u8]) {
    for (y, pixel) in grey.iter_mut().zip(rgb.chunks_exact(3)) {
        let (r, g, b) = (pixel[0] as u32, pixel[1] as u32, pixel[2] as u32);
        *y = ((77 * r + 150 * g + 29 * b + 128) >> 8) as u8;
    }
}

/// Adds to each sample, up to white.
#[vectorize]
pub fn brighten(samples: &mut [u8], amount: u8) {
    samples.iter_mut().for_each(|sample| *sample = sample.saturating_add(amount));
}

/// `a` where `weight` is 255 and `b` where it is 0, rounded.
#[inline]
pub fn mix(a: u8, b: u8, weight: u8) -> u8 {
    let weight = u32::from(weight);
    ((u32::from(a) * weight + u32::from(b) * (255 - weight) + 127) / 255) as u8
}

/// Draws RGBA pixels over an opaque RGBA background.
#[vectorize]
pub fn alpha_blend(source: &[[u8; 4]], background: &mut [[u8; 4]]) {
    for (under, over) in background.iter_mut().zip(source) {
        for channel in 0..3 {
            under[channel] = mix(over[channel], under[channel], over[3]);
        }
        under[3] = 255;
    }
}

/// A 1-2-1 blur along a row, which gives two samples fewer.
#[vectorize]
pub fn blur_row(row: &[u8], out: &mut [u8]) {
    for (y, taps) in out.iter_mut().zip(row.windows(3)) {
        *y = ((taps[0] as u16 + 2 * taps[1] as u16 + taps[2] as u16 + 2) / 4) as u8;
    }
}

/// A 1-2-1 blur across three rows.
#[vectorize]
pub fn blur_across(above: &[u8], row: &[u8], below: &[u8], out: &mut [u8]) {
    for x in 0..out.len() {
        out[x] = ((above[x] as u16 + 2 * row[x] as u16 + below[x] as u16 + 2) / 4) as u8;
    }
}

/// Resizes a grey image by bilinear interpolation, in fixed point, to at most 65,536 a side.
#[vectorize]
pub fn resize(source: &[u8], source_width: usize, out: &mut [u8], width: usize) {
    let (source_height, height) = (source.len() / source_width, out.len() / width);
    let step = |from: usize, to: usize| ((from - 1) << 16).div_ceil((to - 1).max(1));
    let (x_step, y_step) = (step(source_width, width), step(source_height, height));
    for (y, out_row) in out.chunks_exact_mut(width).enumerate() {
        let top = (y * y_step) >> 16;
        let down = ((y * y_step) >> 8) as u32 & 255;
        let upper = &source[top * source_width..][..source_width];
        let lower = &source[(top + 1).min(source_height - 1) * source_width..][..source_width];
        for (x, sample) in out_row.iter_mut().enumerate() {
            let left = (x * x_step) >> 16;
            let right = (left + 1).min(source_width - 1);
            let across = ((x * x_step) >> 8) as u32 & 255;
            let a = upper[left] as u32 * (256 - across) + upper[right] as u32 * across;
            let b = lower[left] as u32 * (256 - across) + lower[right] as u32 * across;
            *sample = ((a * (256 - down) + b * down + (1 << 15)) >> 16) as u8;
        }
    }
}

/// The sum of absolute differences of two square blocks, whose rows are `stride` apart.
#[vectorize]
pub fn block_sad(a: &[u8], b: &[u8], stride: usize, size: usize) -> u32 {
    let mut sum = 0;
    for y in 0..size {
        for x in 0..size {
            sum += u32::from(a[y * stride + x].abs_diff(b[y * stride + x]));
        }
    }
    sum
}
