//! One call of a kernel, marked so that it can be found in QEMU's log.

use crate::data::Output;

pub struct Case {
    pub name: &'static str,
    /// What the figures are divided by: outputs or inputs, and in a nest the innermost iterations.
    pub elements: usize,
    /// Makes the call, and adds its result and its arguments to the list if there is one.
    pub run: fn(&mut Option<Vec<Output>>),
}

/// Whether the name is among those in `SIMD_MODEL_CASES`, which are separated by commas. Fewer
/// cases build sooner.
pub const fn is_wanted(name: &str) -> bool {
    let Some(list) = option_env!("SIMD_MODEL_CASES") else { return true };
    let (mut list, mut rest) = (list.as_bytes(), Some(name.as_bytes()));
    while let [byte, tail @ ..] = list {
        rest = match (*byte, rest) {
            (b',', Some([])) => return true,
            (b',', _) => Some(name.as_bytes()),
            (_, Some([next, later @ ..])) if *next == *byte => Some(later),
            _ => None,
        };
        list = tail;
    }
    matches!(rest, Some([]))
}

/// A list of cases, each `name / elements: kernel(argument = value, …);`.
macro_rules! cases {
    ($($name:ident / $elements:tt: $($path:ident)::+($($argument:ident = $value:expr),*);)*) => {&[$(
        if $crate::case::is_wanted(stringify!($name)) {
            Some($crate::case::Case {
                name: stringify!($name),
                elements: $elements,
                run: |outputs| {
                    use $crate::data::Observe;
                    $(let $argument = $value;)*
                    // The kernel must not be specialised for its arguments.
                    let kernel: fn($($crate::case::cases!(@any $argument)),*) -> _ = $($path)::+;
                    let kernel = std::hint::black_box(kernel);
                    $crate::markers::trace_starts();
                    let result = kernel($($argument),*);
                    $crate::markers::trace_ends();
                    if let Some(outputs) = outputs {
                        result.observe(outputs);
                        $($argument.observe(outputs);)*
                    }
                },
            })
        } else {
            None
        }
    ),*]};
    (@any $argument:ident) => { _ };
}

pub(crate) use cases;
