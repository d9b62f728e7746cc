//! The ways in which a loop addresses its slices.

use simd_harness::differential;

#[differential]
fn sub_slices(#[len(n + 4)] x: &[f32], #[len(n + 4)] y: &mut [f32], #[with(n)] count: usize) {
    let source = &x[3..];
    for (y, x) in y[1..=count].iter_mut().zip(&source[..count]) {
        *y = -x;
    }
}

#[differential]
fn split_halves(#[len(2 * n)] x: &mut [f32]) {
    let (low, high) = x.split_at_mut(x.len() / 2);
    for (a, b) in low.iter_mut().zip(high.iter_mut()) {
        let (sum, difference) = (*a + *b, *a - *b);
        *a = sum;
        *b = difference;
    }
}

#[differential]
fn windows(#[len(n + 2)] x: &[f32], y: &mut [f32]) {
    for (w, y) in x.windows(3).zip(y) {
        *y = 0.25 * w[0] + 0.5 * w[1] + 0.25 * w[2];
    }
}

#[differential]
fn windows_all(#[with(if rng.rare() { 0 } else { i as u32 })] x: &[u32]) -> bool {
    x.windows(2).all(|pair| pair[0] <= pair[1])
}

#[differential]
fn neighbours(x: &[u8], y: &mut [u8]) {
    for i in 1..x.len().saturating_sub(1) {
        y[i] = ((x[i - 1] as u16 + 2 * x[i] as u16 + x[i + 1] as u16 + 2) / 4) as u8;
    }
}

#[differential]
fn neighbours_under_conditions(x: &[i32], y: &mut [i32]) {
    let n = x.len();
    for i in 0..n {
        let left = if i > 0 { x[i - 1] } else { 0 };
        let right = if i + 1 < n { x[i + 1] } else { 0 };
        y[i] = left ^ right;
    }
}

#[differential]
fn reads_ahead_of_its_stores(#[len(n + 1)] x: &mut [i32]) {
    for i in 0..x.len() - 1 {
        x[i] = x[i + 1].wrapping_sub(x[i]);
    }
}

#[differential]
fn reads_behind_going_backwards(#[len(n + 1)] x: &mut [u8]) {
    for i in (1..x.len()).rev() {
        x[i] = x[i].wrapping_sub(x[i - 1]);
    }
}

#[differential]
fn reads_its_own_store(x: &mut [f32], y: &mut [f32]) {
    for i in 0..x.len() {
        x[i] += 1.0;
        if y[i] > 0.0 {
            x[i] = y[i];
        }
        y[i] = x[i] * 2.0;
    }
}

/// The distance is short in some cases and safe in others.
#[differential]
fn distance_known_at_run_time(
    #[len(2 * n + 40)] x: &mut [u8],
    #[with(n)] count: usize,
    #[with(if n % 16 == 15 { n } else { rng.range(0..40) })] distance: usize,
) {
    for i in 0..count {
        x[i + distance] = x[i].wrapping_add(1);
    }
}

#[differential]
#[check(iterations = 3 * n)]
fn row_offsets(#[len(3 * n)] a: &mut [f32], bias: &[f32], #[with(n)] width: usize) {
    for row in 0..3 {
        for j in 0..width {
            a[row * width + j] += bias[j];
        }
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn previous_row(#[len(3 * n)] image: &mut [u8], #[with(n)] stride: usize) {
    for y in 1..3 {
        let base = y * stride;
        for x in 0..stride {
            let at = base + x;
            image[at] = image[at].wrapping_add(image[at - stride]);
        }
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn nested_vectors(#[len(2)] m: &mut [Vec<f64>], scale: &[f64]) {
    for i in 0..m.len() {
        for j in 0..m[i].len() {
            m[i][j] *= scale[j];
        }
    }
}

#[differential]
#[check(iterations = n)]
fn two_rows_that_may_be_one(
    #[len(2)] m: &mut [Vec<i32>],
    #[with(rng.range(0..2))] pivot: usize,
    #[with(n)] width: usize,
) {
    for row in 0..2 {
        for j in 0..width {
            m[row][j] ^= m[pivot][j] >> 1;
        }
    }
}

#[differential]
#[check(small, iterations = 2 * n)]
fn rows_as_chunks(
    #[len(2 * n + 2)] m: &[f32],
    #[len(2)] norms: &mut [f32],
    #[with(n + 1)] width: usize,
) {
    for (row, norm) in m.chunks_exact(width).zip(norms) {
        *norm = row.iter().map(|v| v * v).sum::<f32>().sqrt();
    }
}

#[differential]
fn rgb_to_grey(#[len(3 * n + 2)] rgb: &[u8], grey: &mut [u8]) {
    for (p, g) in rgb.chunks_exact(3).zip(grey) {
        *g = ((77 * p[0] as u32 + 150 * p[1] as u32 + 29 * p[2] as u32) >> 8) as u8;
    }
}

#[differential]
fn premultiply_leaves_alpha(#[len(4 * n)] rgba: &mut [u8]) {
    for pixel in rgba.chunks_exact_mut(4) {
        let alpha = u16::from(pixel[3]);
        for channel in &mut pixel[..3] {
            *channel = (u16::from(*channel) * alpha / 255) as u8;
        }
    }
}

#[differential]
fn rgb_to_bgra(#[len(3 * n)] rgb: &[u8], #[len(4 * n)] bgra: &mut [u8]) {
    for (from, to) in rgb.chunks_exact(3).zip(bgra.chunks_exact_mut(4)) {
        to.copy_from_slice(&[from[2], from[1], from[0], 255]);
    }
}

#[differential]
fn as_chunks(#[len(2 * n + 1)] stereo: &[i16], mid: &mut [i16], side: &mut [i16]) {
    let (frames, _) = stereo.as_chunks::<2>();
    for (i, &[left, right]) in frames.iter().enumerate() {
        mid[i] = ((left as i32 + right as i32) >> 1) as i16;
        side[i] = left.wrapping_sub(right);
    }
}

#[differential]
fn complex_product(a: &mut [[f32; 2]], b: &[[f32; 2]]) {
    for (a, [re, im]) in a.iter_mut().zip(b) {
        *a = [a[0] * re - a[1] * im, a[0] * im + a[1] * re];
    }
}

#[differential]
fn indexed_triples(points: &mut [[f64; 3]], shift: [f64; 3]) {
    for i in 0..points.len() {
        for axis in 0..3 {
            points[i][axis] += shift[axis];
        }
    }
}

#[differential]
fn interleave_by_index(left: &[f32], right: &[f32], #[len(2 * n)] out: &mut [f32]) {
    for i in 0..left.len() {
        out[2 * i] = left[i];
        out[i * 2 + 1] = right[i];
    }
}

/// The slices end at the last element used, short of a whole stride.
#[differential]
fn constant_strides(
    #[len((5 * n).saturating_sub(4))] x: &[u16],
    #[len((2 * n).saturating_sub(1))] y: &mut [u16],
    #[with(n)] count: usize,
) {
    for i in 0..count {
        y[2 * i] = x[5 * i];
    }
}

#[differential]
fn stepped_range(#[len(4 * n)] x: &mut [u8]) {
    for i in (3..x.len()).step_by(4) {
        x[i] = 255 - x[i];
    }
}

#[differential]
#[check(small)]
fn column(
    #[len(7 * n)] m: &[f32],
    #[with(n)] rows: usize,
    #[with(7)] width: usize,
    #[with(rng.range(0..7))] column: usize,
) -> f32 {
    (0..rows).map(|row| m[row * width + column]).sum()
}

#[differential]
fn bytes_to_words(#[len(2 * n)] bytes: &[u8], words: &mut [i16]) {
    for (pair, word) in bytes.chunks_exact(2).zip(words) {
        *word = i16::from_be_bytes([pair[0], pair[1]]);
    }
}

#[differential]
fn reversal_by_index(x: &[u8], y: &mut [u32]) {
    let n = x.len();
    for i in 0..n {
        y[n - 1 - i] = x[i].into();
    }
}

#[differential]
fn reversal_by_iterator(x: &[[u8; 3]], y: &mut [[u8; 3]]) {
    for (y, x) in y.iter_mut().zip(x.iter().rev()) {
        *y = *x;
    }
}

#[differential]
fn reversal_in_place(#[len(2 * n + n % 2)] x: &mut [u16]) {
    let n = x.len();
    for i in 0..n / 2 {
        let t = x[i];
        x[i] = x[n - 1 - i];
        x[n - 1 - i] = t;
    }
}

#[differential]
fn byte_table(x: &mut [u8], table: &[u8; 256]) {
    for v in x {
        *v = table[*v as usize];
    }
}

#[differential]
fn hex_digits(x: &[u8], #[len(2 * n)] text: &mut [u8]) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    for (&byte, pair) in x.iter().zip(text.chunks_exact_mut(2)) {
        pair[0] = DIGITS[usize::from(byte >> 4)];
        pair[1] = DIGITS[usize::from(byte & 15)];
    }
}

#[differential]
#[check(small)]
fn sparse_dot(
    values: &[f64],
    #[with(rng.range(0..50))] columns: &[u32],
    #[len(50)] x: &[f64],
) -> f64 {
    values.iter().zip(columns).map(|(v, &c)| v * x[c as usize]).sum()
}

#[differential]
#[check(panics)]
fn gather_out_of_range(
    #[len(9)] table: &[i16],
    #[with(if rng.rare() { rng.pick(&[9, -1, i32::MIN]) } else { rng.range(0..9) })] at: &[i32],
    out: &mut [i16],
) {
    for i in 0..at.len() {
        out[i] = table[at[i] as usize];
    }
}

#[differential]
fn clamped_index(x: &[f32], y: &mut [f32]) {
    for i in 0..y.len() {
        y[i] = x[(i + 2).min(x.len() - 1)] - x[i / 2];
    }
}

#[differential]
fn unchecked(x: &[f32], y: &mut [f32]) {
    assert_eq!(x.len(), y.len());
    for i in 0..x.len() {
        // SAFETY: both slices are longer than `i`.
        unsafe { *y.get_unchecked_mut(i) += *x.get_unchecked(i) };
    }
}

#[differential]
fn short_inner_loop(#[len(n + 4)] x: &[f32], y: &mut [f32], taps: &[f32; 5]) {
    for i in 0..y.len() {
        let mut sum = 0.0;
        for k in 0..5 {
            sum = taps[k].mul_add(x[i + k], sum);
        }
        y[i] = sum;
    }
}

#[differential]
fn short_inner_chain(#[len(4 * n)] x: &[u8], y: &mut [u16]) {
    for (group, y) in x.chunks_exact(4).zip(y) {
        *y = group.iter().map(|&v| v as u16).sum();
    }
}

#[differential]
#[check(iterations = n / 2)]
fn halved_index(x: &[u8], #[len(n / 2 + 1)] y: &mut [u8], #[with(rng.range(0..2))] from: usize) {
    for i in (from..x.len()).step_by(2) {
        y[i >> 1] = x[i];
    }
}

#[differential]
fn words_from_bytes(#[len(4 * n)] bytes: &[u8], words: &mut [u32]) {
    for (i, word) in words.iter_mut().enumerate() {
        let at = i * size_of::<u32>();
        *word = u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap());
    }
}

#[differential]
fn channels_by_reference(pixels: &mut [[u8; 4]]) {
    for [r, g, b, a] in pixels {
        for channel in [r, g, b] {
            *channel = (u16::from(*channel) * u16::from(*a) / 255) as u8;
        }
    }
}

#[differential]
fn mapped_arrays(points: &mut [[f32; 3]], scale: f32) {
    for point in points {
        *point = point.map(|c| c * scale);
    }
}

#[differential]
fn swapped_and_replaced(a: &mut [i16], b: &mut [i16]) -> i16 {
    let mut previous = 0;
    for (x, y) in a.iter_mut().zip(b) {
        std::mem::swap(x, y);
        *x ^= std::mem::replace(&mut previous, *y);
    }
    previous
}

#[differential]
fn clamped_edges(x: &[u8], y: &mut [u8]) {
    let n = x.len();
    for i in 0..n {
        let (left, right) = (x[i.saturating_sub(1)], x[(i + 1).min(n - 1)]);
        y[i] = ((left as u16 + 2 * x[i] as u16 + right as u16) / 4) as u8;
    }
}

#[differential]
fn edges_chosen_by_if(x: &[i16], y: &mut [i16]) {
    let n = x.len();
    for (i, out) in y.iter_mut().enumerate() {
        let left = if i == 0 { n - 1 } else { i - 1 };
        let right = if i + 1 < n { i + 1 } else { i };
        *out = x[left] ^ x[right] >> 1;
    }
}

#[differential]
#[check(small)]
fn clamped_filter(x: &[f32], #[len(5)] taps: &[f32], y: &mut [f32]) {
    let radius = taps.len() as isize / 2;
    for i in 0..y.len() {
        let mut sum = 0.0;
        for (k, tap) in taps.iter().enumerate() {
            let at = (i as isize + k as isize - radius).clamp(0, x.len() as isize - 1);
            sum += tap * x[at as usize];
        }
        y[i] = sum;
    }
}

#[differential]
#[check(iterations = 4 * n, executes(neon = "tbl v", sve = "revb z"), avoids(neon = "ld4", sve = "ld4"))]
fn words_in_either_byte_order(
    #[len(8 * n)] bytes: &mut [u8],
    floats: &mut [f32],
    halves: &mut [i16],
    doubles: &mut [i64],
) {
    for (x, word) in floats.iter_mut().zip(bytes.chunks_exact(4)) {
        *x = f32::from_be_bytes([word[0], word[1], word[2], word[3]]);
    }
    for (x, frame) in halves.iter_mut().zip(bytes.chunks_exact(4)) {
        let left = i16::from_le_bytes([frame[0], frame[1]]);
        *x = left ^ ((frame[2] as u16) << 8 | frame[3] as u16) as i16;
    }
    for (x, word) in doubles.iter_mut().zip(bytes.chunks_exact(8)) {
        *x ^= i64::from_le_bytes(word.try_into().unwrap()).swap_bytes();
    }
    for (x, word) in doubles.iter().zip(bytes.chunks_exact_mut(8)) {
        word.copy_from_slice(&x.to_be_bytes());
    }
}

#[differential]
#[check(iterations = 3 * n)]
fn bytes_that_are_nearly_words(a: &[[u8; 4]], out: &mut [u32], b: &mut [[u8; 2]]) {
    for (o, p) in out.iter_mut().zip(a) {
        *o = u32::from_le_bytes([p[0], p[2], p[1], p[3]]);
    }
    for (o, &p) in out.iter_mut().zip(a) {
        *o ^= u32::from_le_bytes(p) >> (p[1] & 7) ^ (p[0] as i8 as u32 | (p[1] as u32) << 8);
    }
    for (&x, pair) in out.iter().zip(b) {
        *pair = [(x >> 8) as u8, (x >> 16) as u8];
    }
}

#[differential]
#[check(small, iterations = 3 * n, avoids(neon = "ld3", sve = "ld3"))]
fn the_same_for_each_field(
    a: &mut [[f32; 3]],
    b: &[[f32; 3]],
    #[len(5 * n + 5)] c: &[u8],
    #[len(5 * n)] d: &mut [u8],
) -> f32 {
    for (p, q) in a.iter_mut().zip(b) {
        for channel in 0..3 {
            p[channel] += 2.0 * q[channel];
        }
    }
    for i in 0..d.len() / 5 {
        for k in 0..5 {
            d[5 * i + k] = c[5 * i + k].midpoint(c[5 * i + k + 5]);
        }
    }
    let mut sum = 0.0;
    for (p, q) in a.iter().zip(b) {
        for channel in 0..3 {
            sum += p[channel] * q[channel];
        }
    }
    sum
}

#[differential]
fn fields_that_take_their_neighbours(#[len(2 * n + 1)] x: &mut [u16]) {
    for i in 0..x.len() / 2 {
        let (first, second) = (x[2 * i], x[2 * i + 1]);
        (x[2 * i], x[2 * i + 1]) = (second, first);
    }
}
