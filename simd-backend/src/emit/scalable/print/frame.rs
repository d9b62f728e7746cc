//! Where the slots lie.
//!
//! The frame is a Rust local, so the compiler aligns it, probes the stack for it and describes it
//! to unwinders. It has room for the longest vectors, of which shorter ones use the upper part:
//!
//! ```text
//! | vectors … 1 0 | predicates … 1 0 | words 0 1 … |
//!                                    ^ the frame register
//! ```

use crate::emit::scalable::machine::{Class, Place, Placed};

const MAX_VECTOR_BYTES: usize = 256;
pub const PREDICATES_PER_VECTOR: usize = 8;

pub struct Frame {
    /// How many slots each class has.
    slots: [usize; 3],
}

impl Frame {
    pub fn of(code: &[Placed]) -> Self {
        let mut slots = [0; 3];
        for operand in code.iter().flat_map(|placed| &placed.inst.operands) {
            operand.each(&mut |place| {
                if let Place::Slot(class, slot) = place {
                    slots[class as usize] = slots[class as usize].max(slot + 1);
                }
            });
        }
        Self { slots }
    }

    /// How many vector lengths the predicates and the first `vectors` vector slots take.
    pub fn depth(&self, vectors: usize) -> usize {
        self.slots[Class::P as usize].div_ceil(PREDICATES_PER_VECTOR) + vectors
    }

    /// How many bytes lie below the frame register.
    pub fn bytes_below(&self) -> usize {
        self.depth(self.slots[Class::Z as usize]) * MAX_VECTOR_BYTES
    }

    pub fn bytes(&self) -> usize {
        self.bytes_below() + 8 * self.slots[Class::X as usize]
    }
}
