//! Items that a `macro_rules!` writes.

use super::Writer;

/// The rules of a macro `NAME`, and the input for which rustc gives `ITEM` and not `DECOY`.
const FOLLOWED: [(&str, &str); 13] = [
    ("() => { ITEM }", ""),
    ("($($all:tt)*) => { $($all)* }", "ITEM"),
    ("(first) => { DECOY };\n($name:ident) => { ITEM }", "second"),
    ("($name:ident) => { DECOY };\n($ty:ty) => { ITEM }", "Vec<Vec<u8>>"),
    ("($ty:ty) => { DECOY };\n($a:ident for $b:ty) => { ITEM }", "Rhs for u8"),
    ("($a:tt $b:tt) => { DECOY };\n($a:tt) => { ITEM }", "<<="),
    ("($a:tt) => { ITEM };\n($($a:tt)*) => { DECOY }", "1.5e-3"),
    ("($a:literal) => { DECOY };\n($a:expr) => { ITEM }", "-1 + 2"),
    ("($a:expr) => { DECOY };\n($a:expr, $b:expr) => { ITEM }", "g::<u8, u8>(), 1"),
    ("($($a:ident),+) => { DECOY };\n($($a:ident),+ $(,)?) => { ITEM }", "P, Q,"),
    ("(@ u8) => { DECOY };\n(@ $ty:ty) => { ITEM };\n($ty:ty) => { NAME!(@ $ty); }", "u8"),
    ("(@ $a:tt) => { ITEM };\n(@ $($a:tt)*) => { DECOY };\n($a:expr) => { NAME!(@ $a); }", "1 + 2"),
    ("() => { ITEM };\n($first:tt $($rest:tt)*) => { NAME!($($rest)*); }", "1 2 3"),
];

/// Likewise, where the compiler is not sure which rule that is.
const UNSURE: [(&str, &str); 3] = [
    ("($a:pat) => { ITEM };\n($($a:tt)*) => { DECOY }", "1 | 2"),
    ("($(A)* A) => { ITEM };\n($($a:tt)*) => { DECOY }", "A A"),
    ("($a:pat, $($all:tt)*) => { $($all)* }", "_, ITEM"),
];

impl Writer {
    pub(super) fn written_by_macro(&mut self, name: &str, item: &str, decoy: &str) -> String {
        let (rules, input) = choose! { self;
            3 => {
                self.label("an item that a macro writes");
                self.choices.pick(&FOLLOWED)
            },
            1 => {
                self.refusable("an item of a macro that is not followed");
                self.choices.pick(&UNSURE)
            },
        };
        let call = format!("macro_rules! NAME {{\n{rules};\n}}\nNAME! {{\n{input}\n}}");
        call.replace("NAME", name).replace("DECOY", decoy).replace("ITEM", item)
    }
}
