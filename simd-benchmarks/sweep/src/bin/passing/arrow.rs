//! The kernels of `arrow`, on arrays that are made beforehand.

use std::hint::black_box;
use std::sync::OnceLock;

use arrow_array::{BooleanArray, UInt32Array};
use arrow_buffer::BooleanBuffer;

use super::{COUNT, Data};

struct Input {
    values: UInt32Array,
    mask: BooleanArray,
    /// The values, with the mask as their validity.
    nullable: UInt32Array,
}

static INPUTS: OnceLock<Vec<Input>> = OnceLock::new();

type Peer = (&'static str, &'static str, fn(&mut Data));

fn input(data: &Data) -> &'static Input {
    &INPUTS.get().expect("`peers` has made them")[data.input]
}

pub fn peers(words: &[u32], bytes: &[u8]) -> [Peer; 2] {
    let made = |(words, bytes): (&[u32], &[u8])| {
        let bits = BooleanBuffer::new(bytes.into(), 0, COUNT);
        let nullable = UInt32Array::new(words.to_vec().into(), Some(bits.clone().into()));
        Input { values: words.to_vec().into(), mask: bits.into(), nullable }
    };
    INPUTS.get_or_init(|| words.chunks(COUNT).zip(bytes.chunks(COUNT)).map(made).collect());
    [
        ("filter_by_a_bitmap", "arrow", |data| {
            _ = black_box(arrow_select::filter::filter(&input(data).values, &input(data).mask));
        }),
        ("masked_sum", "arrow", |data| {
            _ = black_box(arrow_arith::aggregate::sum(&input(data).nullable))
        }),
    ]
}
