//! Rows that are slices of their own, of which an inner loop picks one in each round.

use simd_harness::differential;

/// Rows of `x.len()` elements. For some lengths, one of the later rows is longer or is too short.
fn rows_of<T: Copy>(x: &[T], count: usize) -> Vec<Vec<T>> {
    let row = |k| {
        let length = match x.len() % 16 {
            5 if k == 1 => x.len() + 3,
            6 if k == count - 1 => x.len() - 1,
            7 if k == 0 => x.len() + 1,
            8 if k == 1 => 0,
            _ => x.len(),
        };
        x.iter().cycle().skip(k).take(length).copied().collect()
    };
    (0..count).map(row).collect()
}

#[differential]
#[check(small, panics, iterations = 2 * n)]
mod matrix_product {
    #[vectorize]
    fn multiply(a: &Vec<Vec<f32>>, b: &Vec<Vec<f32>>, c: &mut Vec<Vec<f32>>, n: usize) {
        for i in 0..a.len() {
            for j in 0..n {
                let mut sum = 0.0;
                for k in 0..b.len() {
                    sum += a[i][k] * b[k][j];
                }
                c[i][j] = sum;
            }
        }
    }

    fn run(#[len(5)] a: &[f32], b: &[f32]) -> Vec<Vec<f32>> {
        let mut c = vec![vec![0.0; b.len()]; 2];
        multiply(&vec![a.to_vec(), vec![2.0; 5]], &rows_of(b, 5), &mut c, b.len());
        c
    }
}

#[differential]
#[check(panics)]
mod vertical_filter {
    #[vectorize]
    fn filter(rows: &[&[u8]], first: usize, taps: &[i16], out: &mut [u8]) {
        for (x, y) in out.iter_mut().enumerate() {
            let mut sum = 0;
            for (k, &tap) in taps.iter().enumerate() {
                sum += i32::from(rows[first + k][x]) * i32::from(tap);
            }
            *y = (sum >> 8).clamp(0, 255) as u8;
        }
    }

    fn run(x: &[u8], #[len(3 + n % 2)] taps: &[i16], out: &mut [u8]) {
        let rows = rows_of(x, 5);
        // From 2 on, four taps run out of rows.
        let first = if x.len() % 16 == 9 { 2 } else { x.len() % 2 };
        filter(&Vec::from_iter(rows.iter().map(Vec::as_slice)), first, taps, out);
    }
}

#[differential]
#[check(small, any_zero, panics)]
mod mix_down {
    #[vectorize]
    fn mix(channels: &[Vec<f32>], out: &mut [f32]) {
        for (i, y) in out.iter_mut().enumerate() {
            *y = channels.iter().map(|channel| channel[i]).sum::<f32>() * 0.25;
        }
    }

    fn run(x: &[f32], out: &mut [f32]) {
        mix(&rows_of(x, if x.len() == 20 { 0 } else { 3 }), out);
    }
}

#[differential]
#[check(panics)]
mod interleaving {
    #[vectorize]
    fn interleave(channels: &[Vec<i32>], frames: usize, out: &mut [i32]) {
        for i in 0..frames {
            for c in 0..channels.len() {
                out[i * channels.len() + c] = channels[c][i];
            }
        }
    }

    fn run(x: &[i32], #[len(2 * n)] out: &mut [i32]) {
        interleave(&rows_of(x, 2), x.len(), out);
    }
}

struct Image {
    pixels: Vec<u16>,
    width: usize,
}

impl Image {
    fn rows(&self) -> impl Iterator<Item = &[u16]> {
        self.pixels.chunks(self.width)
    }
}

#[differential]
#[check(iterations = 2 * n)]
mod rows_from_a_helper {
    use crate::ragged::Image;

    #[vectorize]
    fn checksum(image: &Image) -> u16 {
        let mut sum = 0u16;
        for row in image.rows() {
            for v in row {
                sum = sum.wrapping_add(v >> 1);
            }
        }
        sum
    }

    fn run(#[len(2 * n)] x: &[u16]) -> u16 {
        checksum(&Image { pixels: x.to_vec(), width: (x.len() / 2).max(1) })
    }
}
