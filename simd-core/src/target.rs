//! The instruction sets that a function can be built for.

use core::fmt;
use core::str::FromStr;

use crate::detect;

macro_rules! declare {
    ($($(#[$doc:meta])* $target:ident = $row:ident,)*) => {
        /// An instruction set that `#[vectorize]` builds for.
        ///
        /// [`Display`](fmt::Display) and [`FromStr`] use the names that the attribute takes.
        ///
        /// ```
        /// use simd_core::Target;
        ///
        /// assert_eq!("sve2".parse(), Ok(Target::Sve2));
        /// assert_eq!(Target::available().next(), Some(Target::Scalar));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Target {
            /// The function as it was written. Every CPU runs it.
            Scalar,
            $($(#[$doc])* $target,)*
        }

        impl Target {
            /// Every target, each after those that it implies.
            pub(crate) const ALL: [Self; 1 + simd_targets::Target::ALL.len()] =
                [Self::Scalar, $(Self::$target),*];

            const fn of(target: simd_targets::Target) -> Self {
                match target {
                    $(simd_targets::Target::$target => Self::$target,)*
                }
            }

            const fn row(self) -> Option<&'static simd_targets::Row> {
                match self {
                    Self::Scalar => None,
                    $(Self::$target => Some(simd_targets::Target::$target.row()),)*
                }
            }
        }

        /// Each target's own extension, and whether the whole build assumes it.
        pub(crate) const BUILT_IN: &[(Target, bool)] =
            &[$((Target::$target, simd_targets::Target::$target.row().is_built_in)),*];
    };
}

simd_targets::for_all_targets!(declare);

impl Target {
    /// The targets that this CPU runs, [`Target::Scalar`] first and each after those it implies.
    ///
    /// Without the `std` feature, these are the targets that the build's own features promise.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter().filter(|target| target.is_available())
    }

    /// Whether this CPU runs the target, and so all that it implies.
    ///
    /// Neither `with_target` nor `SIMD_TARGET` changes the answer.
    #[inline]
    pub fn is_available(self) -> bool {
        detect::available().contains(self)
    }

    /// This target and all that it implies.
    pub(crate) const fn lineage(self) -> TargetSet {
        let implied = match self.row() {
            None => TargetSet::EMPTY,
            Some(simd_targets::Row { parent: None, .. }) => Self::Scalar.lineage(),
            Some(simd_targets::Row { parent: Some(parent), .. }) => Self::of(*parent).lineage(),
        };
        implied.with(self)
    }

    fn name(self) -> &'static str {
        self.row().map_or("scalar", |row| row.name)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = ParseTargetError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|target| target.name() == name).ok_or(ParseTargetError)
    }
}

/// The error for a string that names no [`Target`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseTargetError;

impl fmt::Display for ParseTargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, rest @ ..] = Target::ALL;
        write!(f, "unknown target; expected one of {first}")?;
        rest.iter().try_for_each(|target| write!(f, ", {target}"))
    }
}

impl core::error::Error for ParseTargetError {}

/// A set of targets, with the bit `1 << target` for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TargetSet(pub(crate) u16);

impl TargetSet {
    pub(crate) const EMPTY: Self = Self(0);

    #[inline(always)]
    pub(crate) const fn with(self, target: Target) -> Self {
        Self(self.0 | 1 << target as u16)
    }

    #[inline(always)]
    pub(crate) const fn contains(self, target: Target) -> bool {
        self.0 & 1 << target as u16 != 0
    }

    pub(crate) const fn is_subset(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}
