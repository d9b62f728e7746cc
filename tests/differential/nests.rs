//! Nests that run in another order than the user's, or with two axes in one vector.

use simd_harness::differential;

fn rows(n: usize) -> usize {
    3 + n % 4
}

#[differential]
#[check(iterations = n * rows(n))]
fn column_walk(
    #[len(n * rows(n))] out: &mut [f32],
    #[len(n * rows(n))] step: &[f32],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 0..width {
        for y in 0..height {
            out[y * width + x] += step[y * width + x];
        }
    }
}

#[differential]
#[check(iterations = 24 * n)]
fn column_walk_over_arrays(grid: &mut [[i32; 24]], step: &[[i16; 24]]) {
    for column in 0..24 {
        for row in 0..grid.len() {
            grid[row][column] ^= i32::from(step[row][column]) + (row * 3 + column) as i32;
        }
    }
}

#[differential]
#[check(iterations = n * (rows(n) - 1))]
fn column_recurrence(
    #[len(n * rows(n))] sums: &mut [u16],
    #[len(n * rows(n))] step: &[u8],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 0..width {
        for y in 1..height {
            sums[y * width + x] =
                sums[(y - 1) * width + x].wrapping_add(step[y * width + x].into());
        }
    }
}

#[differential]
#[check(iterations = n.saturating_sub(1) * (rows(n) - 1))]
fn diagonal_recurrence(
    #[len(n * rows(n))] grid: &mut [u32],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 1..width {
        for y in 1..height {
            grid[y * width + x] ^= grid[(y - 1) * width + x - 1] >> 1;
        }
    }
}

/// Row by row, it would read elements that the user's order has not yet written.
#[differential]
#[check(iterations = 0)]
fn antidiagonal_keeps_its_order(
    #[len(n * rows(n))] grid: &mut [u32],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 1..width {
        for y in 1..height {
            grid[y * width + x - 1] ^= grid[(y - 1) * width + x] >> 1;
        }
    }
}

#[differential]
#[check(iterations = 0)]
fn overlapping_rows_keep_their_order(
    #[len(n * rows(n))] grid: &mut [u32],
    #[with(n)] width: usize,
    #[with(rng.range(0..n + 1))] stride: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 0..width {
        for y in 0..height {
            let cell = &mut grid[y * stride + x];
            *cell = cell.wrapping_mul(3).wrapping_add(y as u32);
        }
    }
}

/// The columns before the one that panics are whole, and so is that one's top.
#[differential]
#[check(panics, iterations = n)]
fn column_walk_past_the_end(
    #[len(n * rows(n))] out: &mut [u8],
    #[len(n * rows(n) - n / 3)] step: &[u8],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 0..width {
        for y in 0..height {
            out[y * width + x] ^= step[y * width + x];
        }
    }
}

#[differential]
#[check(panics, iterations = 0)]
fn column_walk_that_panics_on_its_data(
    #[len(n * rows(n))] out: &mut [u8],
    #[len(n * rows(n))] step: &[u8],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 0..width {
        for y in 0..height {
            assert!(step[y * width + x] != 7);
            out[y * width + x] = step[y * width + x];
        }
    }
}

#[differential]
#[check(iterations = n / 2 * rows(n))]
fn mirrored_stores(
    #[len(2 * n * rows(n))] grid: &mut [f64],
    #[with(n)] length: usize,
    #[with(rows(n))] planes: usize,
) {
    for r in 0..length / 2 {
        for c in 0..planes {
            let back = length - 1 - r;
            grid[c * length + r] = 1.5;
            grid[(planes + c) * length + r] = 2.5;
            grid[c * length + back] = 3.5;
            grid[(planes + c) * length + back] = 4.5;
        }
    }
}

#[differential]
#[check(iterations = 0)]
fn mirrored_stores_that_cross(
    #[len(n * rows(n))] grid: &mut [u32],
    #[with(n)] length: usize,
    #[with(rows(n))] planes: usize,
) {
    for r in 0..length {
        for c in 0..planes {
            grid[c * length + r] = r as u32;
            grid[c * length + length - 1 - r] = c as u32;
        }
    }
}

#[differential]
#[check(iterations = n * rows(n))]
fn scaled_columns_under_a_condition(
    #[len(n * rows(n))] out: &mut [f32],
    gains: &[f32],
    #[with(rows(n))] height: usize,
) {
    let width = gains.len();
    for (x, &gain) in gains.iter().enumerate() {
        let square = gain * gain;
        for y in (0..height).rev() {
            if out[y * width + x] < gain {
                out[y * width + x] = square;
            }
        }
    }
}

#[differential]
#[check(iterations = n * rows(n))]
fn short_rows_end_to_end(
    #[len(n * rows(n))] out: &mut [u8],
    #[len(n * rows(n))] x: &[u8],
    #[with(rows(n))] width: usize,
) {
    for (to, from) in out.chunks_exact_mut(width).zip(x.chunks_exact(width)) {
        for (to, from) in to.iter_mut().zip(from) {
            *to = to.saturating_add(*from);
        }
    }
}

#[differential]
#[check(iterations = 8 * n)]
fn block_difference(
    #[len(20 * n)] a: &[u8],
    #[len(20 * n)] b: &[u8],
    #[with(rng.range(8..21))] stride: usize,
    #[with(rng.range(8..21))] width: usize,
    #[with(n)] height: usize,
) -> u32 {
    let mut total = 0;
    for y in 0..height {
        for x in 0..width {
            total += u32::from(a[y * stride + x].abs_diff(b[y * stride + x]));
        }
    }
    total
}

#[differential]
#[check(small, iterations = n * rows(n))]
fn totals_by_column(
    #[len(n * rows(n))] grid: &[f32],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) -> (f32, f32) {
    let (mut sum, mut squares) = (0.0, 1.0);
    for x in 0..width {
        for y in 0..height {
            let value = grid[y * width + x];
            sum += value;
            if value > 0.0 {
                squares += value * value;
            }
        }
    }
    (sum, squares)
}

#[differential]
#[check(iterations = n * rows(n))]
fn greatest_of_each_rows_greatest(
    #[len(n * rows(n))] grid: &[i16],
    #[with(rows(n))] width: usize,
) -> i16 {
    grid.chunks_exact(width)
        .map(|row| row.iter().fold(-5, |most, &x| most.max(x)))
        .fold(i16::MIN, i16::max)
}

/// Each row's start counts, and each row's greatest is no part of the sum.
#[differential]
fn totals_that_do_not_join(#[len(n * 16)] grid: &[u8], #[with(16)] width: usize) -> (u32, u32) {
    let (mut sum, mut peaks) = (0, 0);
    for row in grid.chunks_exact(width) {
        sum += row.iter().fold(1, |sum, &x| sum + u32::from(x));
    }
    for row in grid.chunks_exact(width) {
        peaks += row.iter().fold(0, |most, &x| most.max(u32::from(x)));
    }
    (sum, peaks)
}

#[differential]
fn unrolled_neighbours(#[len(5 * n + 1)] v: &mut [u32]) {
    for k in (0..v.len() - 1).step_by(5) {
        v[k] ^= v[k + 1] >> 1;
        v[k + 1] ^= v[k + 2] >> 1;
        v[k + 2] ^= v[k + 3] >> 1;
        v[k + 3] ^= v[k + 4] >> 1;
        v[k + 4] ^= v[k + 5] >> 1;
    }
}

/// Rolled up, the second statement would read what the first has written.
#[differential]
fn unrolled_from_the_far_end(#[len(2 * n)] v: &mut [u32], #[len(2 * n)] out: &mut [u32]) {
    for (pair, out) in v.chunks_exact_mut(2).zip(out.chunks_exact_mut(2)) {
        out[1] = pair[1];
        out[0] = pair[0];
        pair[1] = pair[0];
    }
}

#[differential]
fn unrolled_with_two_steps(#[len(6 * n)] out: &mut [u8], #[len(12 * n)] x: &[u8]) -> u32 {
    let mut total = 0;
    for (out, x) in out.chunks_exact_mut(6).zip(x.chunks_exact(12)).rev() {
        for k in 0..6 {
            out[k] = x[2 * k] ^ x[2 * k + 1];
        }
    }
    for eight in x.chunks_exact(8) {
        for k in 0..8 {
            total += u32::from(eight[k]);
        }
    }
    total
}

#[differential]
#[check(iterations = 0)]
fn prediction(#[len(n + 20)] signal: &mut [i32], #[len(n % 20)] taps: &[i16]) {
    for i in taps.len()..signal.len() {
        let history = &signal[i - taps.len()..i];
        let guess: i64 = taps.iter().zip(history).map(|(&t, &s)| i64::from(t) * i64::from(s)).sum();
        signal[i] = signal[i].wrapping_add((guess >> 12) as i32);
    }
}

/// Only each row's last element counts.
#[differential]
#[check(iterations = 0)]
fn total_that_each_round_starts_anew(
    #[len(n * rows(n))] grid: &[u32],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) -> u32 {
    let mut total = 0u32;
    for x in 0..width {
        let before = total;
        for y in 0..height {
            total = before.wrapping_add(grid[y * width + x]);
        }
    }
    total
}

#[differential]
#[check(iterations = 3 * n * rows(n))]
fn running_sums_down_each_column(
    #[len(3 * n * rows(n))] out: &mut [u32],
    #[len(3 * n * rows(n))] image: &[u8],
    #[len(3 * n)] totals: &mut [u32],
    #[with(rows(n))] height: usize,
) {
    let width = totals.len();
    for x in 0..width {
        let mut sum = x as u32;
        for y in 0..height {
            sum += u32::from(image[y * width + x]);
            out[y * width + x] = sum;
        }
        totals[x] ^= sum;
    }
}

#[differential(strict)]
#[check(iterations = n * rows(n))]
fn vertical_filter_with_a_walking_index(
    #[len(n * rows(n))] image: &mut [f32],
    seen: &mut [bool],
    #[with(rows(n))] height: usize,
) {
    let width = seen.len();
    for (x, seen) in seen.iter_mut().enumerate() {
        let (mut state, mut at, mut is_bright) = ([0.0, 1.0], x, false);
        for _ in 0..height {
            state = [0.5 * image[at] + 0.25 * state[1], state[0]];
            is_bright |= state[0] > 1.0;
            image[at] = state[0];
            at += width;
        }
        if is_bright {
            *seen = true;
        }
    }
}

#[differential]
#[check(iterations = n * rows(n))]
fn column_maxima_in_memory(
    #[len(n * rows(n))] out: &mut [i16],
    peaks: &mut [i16],
    #[with(rows(n))] height: usize,
) {
    let width = peaks.len();
    for x in 0..width {
        peaks[x] /= 2;
        for y in 0..height {
            peaks[x] = peaks[x].max(out[y * width + x]);
            out[y * width + x] = peaks[x];
        }
    }
}

/// Only the last row is marked, and the second index only seems to count in the first round.
#[differential]
#[check(iterations = 0)]
fn indices_that_outlive_their_loop(
    #[len(n * rows(n))] out: &mut [u8],
    #[len(n * rows(n))] marks: &mut [u8],
    #[len(n + 64)] x: &[u8],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for column in 0..width {
        let mut last = 0;
        for y in 0..height {
            out[y * width + column] = 1;
            last = y;
        }
        marks[last * width + column] = 1;
    }
    for column in 0..width {
        let (mut at, mut sum) = (1, 0);
        for _ in 0..height {
            sum ^= x[column + at];
            at *= 2;
        }
        out[column] = sum;
    }
}

#[differential]
fn column_sums_with_a_walking_index(
    out: &mut [u64],
    #[len(n * rows(n))] x: &[u32],
    #[with(rows(n))] height: usize,
) {
    let width = out.len();
    for column in 0..width {
        let (mut at, mut sum) = (column, 0);
        for _ in 0..height {
            sum += u64::from(x[at]);
            if sum & 3 == 0 {
                break;
            }
            at += width;
        }
        out[column] = sum + at as u64;
    }
}

/// Fused, the second loop would see the first one's value too soon.
#[differential]
#[check(iterations = 0)]
fn second_loop_that_uses_the_firsts_result(
    #[len(n * rows(n))] first: &mut [u8],
    #[len(n * rows(n))] second: &mut [u8],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) {
    for x in 0..width {
        let mut last = 0;
        for y in 0..height {
            last = first[y * width + x];
            first[y * width + x] = 1;
        }
        for y in 0..height {
            second[y * width + x] = last;
        }
    }
}

#[differential]
#[check(iterations = 3 * n * rows(n))]
fn stores_and_totals(
    #[len(3 * n * rows(n))] grid: &mut [u16],
    #[with(3 * n)] width: usize,
    #[with(rows(n))] height: usize,
) -> (u32, u16, bool) {
    let (mut change, mut deepest, mut has_zero) = (7, 0, false);
    for x in 0..width {
        let mut above = 0;
        for y in 0..height {
            above ^= grid[y * width + x];
            change += u32::from(above.abs_diff(grid[y * width + x]));
            has_zero |= above == 0;
            grid[y * width + x] = above;
        }
        deepest = deepest.max(above);
    }
    (change, deepest, has_zero)
}

#[differential]
#[check(iterations = n * rows(n))]
fn rows_written_through_a_cursor(
    #[len(n * rows(n))] out: &mut [u32],
    x: &[u32],
    #[with(rows(n))] copies: usize,
) -> usize {
    let mut at = 0;
    for _ in 0..copies {
        for &value in x {
            out[at] = value;
            at += 1;
        }
    }
    at
}

/// Totals that also grow between the columns, only count, start anew, or read what was stored.
#[differential]
#[check(iterations = 0)]
fn totals_that_are_not_of_each_point(
    #[len(n * rows(n))] grid: &mut [u8],
    #[with(n)] width: usize,
    #[with(rows(n))] height: usize,
) -> (u32, u32, u8, u8) {
    let (mut sum, mut count, mut last, mut seen) = (0, 0, 0, 0);
    for x in 0..width {
        sum += 1;
        for y in 0..height {
            sum += u32::from(grid[y * width + x]);
            grid[y * width + x] ^= 1;
        }
    }
    for x in 0..width {
        for y in 0..height {
            count += 1;
            grid[y * width + x] ^= 2;
        }
    }
    for x in 0..width {
        let before = last;
        for y in 0..height {
            last = before ^ grid[y * width + x];
            grid[y * width + x] ^= 4;
        }
    }
    for x in 0..width {
        for y in 0..height {
            grid[y * width + x] ^= 8;
            seen |= grid[y * width + x];
        }
        sum += u32::from(grid[x]);
    }
    (sum, count, last, seen)
}
