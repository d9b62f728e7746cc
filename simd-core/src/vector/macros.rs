//! The notation in which register operations are written.
#![allow(unused_macros, reason = "some architectures have only the portable back end")]

/// Defines operations: unsafe functions with the attributes in the brackets.
macro_rules! operations {
    ($attributes:tt $(
        $(#[$meta:meta])*
        $vis:vis fn $name:ident $(<$($generic:ident $($constant:ident)?: $bound:ident),*>)?
            ($($parameters:tt)*) $(-> $result:ty)? $body:block
    )*) => {$(
        operation! {
            $attributes
            $(#[$meta])*
            #[allow(unused_unsafe, reason = "some bodies need no `unsafe`")]
            $vis unsafe fn $name $(<$($generic $($constant)?: $bound),*>)?
                ($($parameters)*) $(-> $result)?
            {
                // SAFETY: the caller vouches for the features and the elements that are touched.
                unsafe { $body }
            }
        }
    )*};
}

macro_rules! operation {
    ([$($attribute:meta),*] $($function:tt)*) => { $(#[$attribute])* $($function)* };
}

/// Operations that need these target features.
macro_rules! with_features {
    ($features:literal $($operations:tt)*) => {
        operations! { [inline, target_feature(enable = $features)] $($operations)* }
    };
}

/// Operations that need no target feature.
macro_rules! plain {
    ($($operations:tt)*) => { operations! { [inline] $($operations)* } };
}

/// Operations that serve any back end, and so take their target features from their caller.
macro_rules! inlined {
    ($($operations:tt)*) => { operations! { [inline(always)] $($operations)* } };
}

/// Calls an intrinsic, with the registers taken as whichever types it wants.
macro_rules! raw {
    ($intrinsic:expr, ($($register:expr),*)) => {{
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        // Vector types of one size differ only in name, and any bits are a value of each.
        let result = core::mem::transmute($intrinsic($(core::mem::transmute($register)),*));
        result
    }};
}

/// Calls the intrinsic that a table gives for the lane type.
macro_rules! by_type {
    ($lane:ty, $registers:tt: $($($kind:ident)|+ => $intrinsic:expr),+ $(,)?) => {
        by_type!($lane, $registers: $($($kind)|+ => $intrinsic),+; else unsupported())
    };
    ($lane:ty, $registers:tt: $($($kind:ident)|+ => $intrinsic:expr),+; else $other:expr) => {
        match <$lane>::KIND {
            $($($kind)|+ => raw!($intrinsic, $registers),)+
            _ => $other,
        }
    };
}

/// A `for` loop from 0 that makes no calls in an unoptimised build.
macro_rules! for_lanes {
    ($index:ident in $count:expr => $body:block) => {{
        let mut $index = 0;
        while $index < $count {
            $body
            $index += 1;
        }
    }};
}

/// The operations on leading records, for a back end that has blocks. They are always inlined
/// because they are small only once `count` is known.
macro_rules! leading_records {
    () => {
        inlined! {
            fn load_leading_records<T: Element, const K: usize>(
                from: *const T,
                offset: isize,
                count: usize,
            ) -> [R; K] {
                blocks::load_leading_records::<Self, T, K>(from.wrapping_offset(offset), count)
            }

            fn store_leading_records<T: Element, const K: usize>(
                to: *mut T,
                offset: isize,
                count: usize,
                fields: [R; K],
            ) {
                let to = to.wrapping_offset(offset);
                blocks::store_leading_records::<Self, T, K>(to, count, fields)
            }
        }
    };
}
