//! Writes a loop for several types.
//!
//! Each gets an output and two inputs. Those of a `cut` loop have `n` elements, and the others are
//! long. A `nest` also takes an inner count.

macro_rules! shapes {
    (
        $cases:ident, [$($ty:ident)*], $signature:tt, $shapes:tt
    ) => {
        $(shapes!(@type $cases, $ty, $signature, $shapes);)*
    };
    (
        @type $cases:ident, $ty:ident, ($alias:ident, $out:ident, $a:ident, $b:ident, $n:ident, $m:ident),
        { $($kind:ident $name:ident $(-> $result:ty)? { $($body:tt)* })* }
    ) => {$({
        type $alias = $ty;

        #[vectorize(types($alias = [$ty]))]
        #[allow(unused_variables)]
        fn $name($out: &mut [$alias], $a: &[$alias], $b: &[$alias], $n: usize, $m: usize) $(-> $result)? {
            $($body)*
        }

        $cases.push($crate::case::Case {
            name: concat!(stringify!($name), "_", stringify!($ty)),
            is_nest: shapes!(@is_nest $kind),
            run: |all, size| {
                let (all, end) = (&mut all.$ty, shapes!(@end $kind, size.count));
                let (out, a, b) = (&mut all.out[end], &all.a[end], &all.b[end]);
                _ = std::hint::black_box(&$name(out, a, b, size.count, size.inner));
            },
        });
    })*};
    (@is_nest nest) => { true };
    (@is_nest $other:ident) => { false };
    (@end cut, $count:expr) => { ..$count };
    (@end $other:ident, $count:expr) => { .. };
}

pub(crate) use shapes;
