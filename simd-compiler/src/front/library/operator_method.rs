//! The methods of the operators' traits, such as `Add::add`.

use crate::front::tree::Operator::{self, *};

/// The trait of each operator that has one of its own.
const TRAITS: [(&str, Operator); 10] = [
    ("Add", Add),
    ("Sub", Sub),
    ("Mul", Mul),
    ("Div", Div),
    ("Rem", Rem),
    ("BitAnd", BitAnd),
    ("BitOr", BitOr),
    ("BitXor", BitXor),
    ("Shl", Shl),
    ("Shr", Shr),
];

const COMPARISONS: [(&str, Operator); 6] =
    [("eq", Eq), ("ne", Ne), ("lt", Lt), ("le", Le), ("gt", Gt), ("ge", Ge)];

/// An operator, called by its method's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatorMethod {
    Binary(Operator),
    Assign(Operator),
    Neg,
    Not,
    /// `cmp` or `partial_cmp`.
    Compare {
        is_partial: bool,
    },
}

impl OperatorMethod {
    /// The method of this name that takes this many operands, its receiver among them.
    pub fn named(name: &str, operands: usize) -> Option<Self> {
        let find = |all: &[(&str, Operator)], name: &str| {
            all.iter().find(|it| it.0.to_lowercase() == name).map(|it| it.1)
        };
        match (name, name.strip_suffix("_assign"), operands) {
            ("neg", _, 1) => Some(Self::Neg),
            ("cmp" | "partial_cmp", _, 2) => Some(Self::Compare { is_partial: name != "cmp" }),
            ("not", _, 1) => Some(Self::Not),
            (_, Some(stem), 2) => find(&TRAITS, stem).map(Self::Assign),
            (_, None, 2) => find(&TRAITS, name).or(find(&COMPARISONS, name)).map(Self::Binary),
            _ => None,
        }
    }

    /// The module of `core` that has its trait, and the trait's name.
    pub fn owner(self) -> (&'static str, String) {
        let name = |operator| TRAITS.iter().find(|it| it.1 == operator).map_or("", |it| it.0);
        match self {
            Self::Binary(Eq | Ne) => ("cmp", "PartialEq".to_owned()),
            Self::Compare { is_partial: false } => ("cmp", "Ord".to_owned()),
            Self::Binary(Lt | Le | Gt | Ge) | Self::Compare { .. } => {
                ("cmp", "PartialOrd".to_owned())
            }
            Self::Binary(operator) => ("ops", name(operator).to_owned()),
            Self::Assign(operator) => ("ops", format!("{}Assign", name(operator))),
            Self::Neg => ("ops", "Neg".to_owned()),
            Self::Not => ("ops", "Not".to_owned()),
        }
    }
}
