//! Values that have several elements in each iteration, and their sums.
//!
//! A [`Piece`] or an [`Op::Pattern`] has several elements, and so has any lane operation on one. Its
//! other operands have as many, or are the same in all lanes. Only [`Op::Across`] makes one number
//! of them again.

use super::{Kernel, Op, StreamId, Value};

/// The bytes of the shortest register, which a piece of several elements fills one or more times.
pub const PIECE_BYTES: usize = 16;

/// Elements of the node's type that an iteration reads from a stream, whatever the stream's own type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// It is not writable.
    pub stream: StreamId,
    /// Each element's distance from the stream's position, in bytes. A piece of one element is an
    /// ordinary `u32`.
    pub offsets: Vec<i64>,
    /// The bytes around them that the user's loop reads too. No load may touch any other.
    pub readable: std::ops::Range<i64>,
}

/// How 16 bytes of a [`Piece`] are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    /// A power of two of bytes, up to 16, and the one of them that each byte is.
    Window {
        /// The offset of the first.
        first: i64,
        /// How many.
        size: usize,
        /// Positions within the window.
        order: [u8; PIECE_BYTES],
    },
    /// One element of each record of `fields`, which is 2, 4 or 8.
    Field {
        /// The offset of the first record.
        first: i64,
        /// The elements of a record.
        fields: i64,
        /// Which of them.
        field: i64,
    },
}

impl Piece {
    /// How to load each 16 bytes of it, if its elements have `size` bytes and lie close enough.
    pub fn fetches(&self, size: usize) -> Option<Vec<Fetch>> {
        let fetch = |offsets| self.window(offsets, size).or_else(|| self.field(offsets, size));
        self.offsets.chunks(PIECE_BYTES / size).map(fetch).collect()
    }

    fn window(&self, offsets: &[i64], element: usize) -> Option<Fetch> {
        let (least, end) = (*offsets.iter().min()?, offsets.iter().max()? + element as i64);
        let size =
            Some(((end - least) as usize).next_power_of_two()).filter(|&it| it <= PIECE_BYTES)?;
        let first = Some(least.min(self.readable.end - size as i64));
        let first = first.filter(|&first| first >= self.readable.start)?;
        let order =
            std::array::from_fn(|at| (offsets[at / element] - first) as u8 + (at % element) as u8);
        Some(Fetch::Window { first, size, order })
    }

    fn field(&self, offsets: &[i64], element: usize) -> Option<Fetch> {
        let (step, element) = (offsets[1] - offsets[0], element as i64);
        let fields = [2, 4, 8].into_iter().find(|fields| fields * element == step)?;
        let field = (offsets[0] - self.readable.start) % step / element;
        let first = offsets[0] - field * element;
        let is_even = offsets.windows(2).all(|pair| pair[1] - pair[0] == step);
        (is_even && first + fields * PIECE_BYTES as i64 <= self.readable.end)
            .then_some(Fetch::Field { first, fields, field })
    }
}

/// What [`Op::Across`] adds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Elements {
    /// An `i32`.
    pub value: Value,
    /// How many elements it has: 8 or 16.
    pub count: u32,
}

impl Kernel {
    /// Whether its registers run along the elements of an iteration too.
    pub fn has_block_sums(&self) -> bool {
        self.graph.values().any(|value| matches!(self.graph[value].op, Op::Across(_)))
    }
}
