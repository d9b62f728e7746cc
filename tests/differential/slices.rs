//! Slices that advance, their parts, and arrays that are made from them.

use simd_harness::differential;

#[differential]
#[check(panics)]
fn two_slices_advance(
    #[len(n - n % 7 / 6)] mut from: &[u8],
    #[len(2 * n + 1)] mut to: &mut [u8],
) -> [usize; 2] {
    while to.len() >= 2 {
        to[0] = from[0];
        to[1] = from[0];
        from = &from[1..];
        to = &mut to[2..];
    }
    [from.len(), to.len()]
}

#[differential]
#[check(panics)]
fn until_empty(#[len(4 * n + n % 5 / 4)] x: &[u8]) -> u32 {
    let (mut rest, mut all) = (x, 0u32);
    while !rest.is_empty() {
        let (word, others) = rest.split_at(4);
        all ^= u32::from_le_bytes(word.try_into().unwrap());
        rest = others;
    }
    all
}

#[differential]
fn by_chunks(#[len(3 * n + 2)] mut x: &[i16]) -> (i64, Vec<i16>) {
    let mut total = 0;
    while let Some((&[a, b, c], rest)) = x.split_first_chunk() {
        total += i64::from(a) - i64::from(b ^ c);
        x = rest;
    }
    (total, x.to_vec())
}

#[differential]
fn by_copies(#[len(2 * n + 1)] mut x: &[u32]) -> u32 {
    let mut all = 0;
    while let [.., a, b] = *x {
        x = &x[..x.len() - 2];
        all ^= a & !b;
    }
    all
}

#[differential]
fn by_pattern(#[len(2 * n + 1)] mut x: &mut [u32]) {
    while let [a, b, rest @ ..] = x {
        std::mem::swap(a, b);
        x = rest;
    }
}

#[differential]
fn from_both_ends(
    #[len(2 * n + n % 2)]
    #[with(u8::from(rng.rare()))]
    mut text: &[u8],
) -> usize {
    while let [first, middle @ .., last] = text {
        if first != last {
            break;
        }
        text = middle;
    }
    text.len()
}

#[differential]
fn trimmed(#[with(if rng.rare() { b'x' } else { b' ' })] mut text: &[u8]) -> usize {
    while let Some((b' ', rest)) = text.split_last() {
        text = rest;
    }
    text.len()
}

#[differential]
mod through_a_reference {
    struct Writer<'a> {
        room: &'a mut [u8],
        checksum: u16,
    }

    #[vectorize]
    fn write(writer: &mut Writer, input: &mut &[[u16; 2]], count: usize) {
        for _ in 0..count {
            let before = &**input;
            *input = &input[1..];
            let (head, tail) = std::mem::take(&mut writer.room).split_at_mut(2);
            head.copy_from_slice(&before[0][1].to_be_bytes());
            writer.room = tail;
            writer.checksum ^= before[0][0];
        }
    }

    fn run(
        #[len(2 * n + 3)] room: &mut [u8],
        #[len(n + 1)] mut input: &[[u16; 2]],
    ) -> (usize, usize, u16) {
        let (mut writer, count) = (Writer { room, checksum: 0 }, input.len() - 1);
        write(&mut writer, &mut input, count);
        (writer.room.len(), input.len(), writer.checksum)
    }
}

#[differential]
fn a_variable_step(#[len(3 * n)] mut x: &[f32], #[with(3)] step: usize, out: &mut [f32]) {
    for y in out {
        *y = x[0] - x[step - 1];
        x = x.get(step..).unwrap();
    }
}

#[differential]
#[check(iterations = 3 * n)]
fn stores_through_an_array(#[len(4 * n)] row: &mut [u8]) {
    for px in row.chunks_exact_mut(4) {
        let turned = [px[3], px[2], px[1], px[0]];
        *TryInto::<&mut [u8; 4]>::try_into(px).unwrap() = turned;
    }
    for px in row.chunks_exact_mut(4) {
        let px: &mut [u8; 4] = px.try_into().unwrap();
        px[1] ^= px[2];
    }
    for px in row.chunks_exact_mut(4) {
        let copy = <[u8; 4]>::try_from(&*px).unwrap();
        px[0] = 1;
        let [_, _, _, last] = <&mut [_; 4]>::try_from(px).unwrap();
        *last = copy[0];
    }
}

#[differential]
fn parts(#[len(n + 4)] x: &[u8], out: &mut [u16]) {
    for (y, window) in out.iter_mut().zip(x.windows(4)) {
        let (pair, (last, _)) = (window.first_chunk().unwrap(), window.split_last().unwrap());
        let [.., other] = window.last_chunk::<2>().unwrap();
        *y = u16::from_le_bytes(*pair) ^ u16::from(last & window.first().unwrap() | other >> 1);
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn from_fn(x: &[[f32; 3]], out: &mut [[f32; 3]], gains: [f32; 3]) -> Vec<f32> {
    for (y, v) in out.iter_mut().zip(x) {
        *y = std::array::from_fn(|c| v[2 - c] * gains[c]);
    }
    x.iter().map(|v| core::array::from_fn::<_, 2, _>(|c| v[c] - v[c + 1])[1]).collect()
}

#[differential]
fn array_from_a_tuple(l: &mut [f32], r: &mut [f32], #[len(2 * n)] mixed: &[f32]) {
    l.iter_mut().zip(r).map(<[_; 2]>::from).zip(mixed.chunks_exact(2)).for_each(|(to, from)| {
        *to[0] = from[0];
        *to[1] = from[1];
    });
}
