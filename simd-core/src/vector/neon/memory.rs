//! NEON's loads and stores.

use core::arch::aarch64::*;
use core::mem::transmute_copy;

use super::{Neon, R};
use crate::vector::isa::Memory;
use crate::vector::isa::blocks::{self, Unaligned};
use crate::vector::isa::element::*;

/// Applies a macro to the intrinsic for `K` fields of `T`, from a row of four widths for each.
macro_rules! by_record {
    ($apply:ident: $($fields:pat => $b:ident $h:ident $s:ident $d:ident,)*) => {
        match K {$(
            $fields => match T::BITS {
                8 => $apply!($b),
                16 => $apply!($h),
                32 => $apply!($s),
                _ => $apply!($d),
            },
        )*}
    };
}

impl Memory for Neon {
    neon! {
        fn load<T: Element>(from: *const T, offset: isize) -> R {
            (*(from.wrapping_offset(offset) as *const Unaligned<R>)).0
        }

        fn store<T: Element>(to: *mut T, offset: isize, a: R) {
            (*(to.wrapping_offset(offset) as *mut Unaligned<R>)).0 = a;
        }

        fn load_leading<T: Element>(from: *const T, offset: isize, count: usize) -> R {
            blocks::load_bytes::<Self>(from.wrapping_offset(offset).cast(), count * T::BYTES)
        }

        fn store_leading<T: Element>(to: *mut T, offset: isize, count: usize, a: R) {
            blocks::store_bytes::<Self>(to.wrapping_offset(offset).cast(), count * T::BYTES, a)
        }

        fn load_records<T: Element, const K: usize>(from: *const T, offset: isize) -> [R; K] {
            let from = from.wrapping_offset(offset);
            macro_rules! load {
                ($intrinsic:ident) => { transmute_copy(&$intrinsic(from.cast())) };
            }
            by_record!(load:
                2 => vld2q_u8 vld2q_u16 vld2q_u32 vld2q_u64,
                3 => vld3q_u8 vld3q_u16 vld3q_u32 vld3q_u64,
                _ => vld4q_u8 vld4q_u16 vld4q_u32 vld4q_u64,
            )
        }

        fn store_records<T: Element, const K: usize>(to: *mut T, offset: isize, fields: [R; K]) {
            let to = to.wrapping_offset(offset);
            macro_rules! store {
                ($intrinsic:ident) => { $intrinsic(to.cast(), transmute_copy(&fields)) };
            }
            by_record!(store:
                2 => vst2q_u8 vst2q_u16 vst2q_u32 vst2q_u64,
                3 => vst3q_u8 vst3q_u16 vst3q_u32 vst3q_u64,
                _ => vst4q_u8 vst4q_u16 vst4q_u32 vst4q_u64,
            )
        }

        fn store_strided_masked<T: Element>(
            to: *mut T,
            offset: isize,
            stride: isize,
            mask: R,
            a: R,
        ) {
            blocks::store_strided_masked::<Self, T>(to.wrapping_offset(offset), stride, mask, a)
        }
    }

    leading_records!();
}
