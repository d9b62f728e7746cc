//! Runs the examples of the README and the manual.

macro_rules! pages {
    ($($name:ident = $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme = "../README.md",
    contract = "../docs/contract.md",
    errors = "../docs/errors.md",
    own_crate = "../docs/crate.md",
    loops = "../docs/loops.md",
    math = "../docs/math.md",
    matrices = "../docs/matrices.md",
    quantised = "../docs/quantised.md",
    targets = "../docs/targets.md",
    traits = "../docs/traits.md",
}
