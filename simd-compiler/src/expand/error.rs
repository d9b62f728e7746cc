//! Why an attribute fails.

use std::fmt;

use crate::front::refusal::{Reason, Refusal};

/// Why an attribute fails.
#[derive(Clone, Debug)]
pub enum Error {
    /// The input is understood, and cannot be vectorised.
    Refused(Refusal),
    /// The attribute's arguments or item are not what it takes.
    Malformed(syn::Error),
}

impl Error {
    /// The reason of a refusal.
    pub fn reason(&self) -> Option<&Reason> {
        match self {
            Self::Refused(refusal) => Some(&refusal.reason),
            Self::Malformed(_) => None,
        }
    }

    /// The message and its span.
    pub fn worded(&self) -> syn::Error {
        match self {
            Self::Refused(refusal) => refusal.to_error(),
            Self::Malformed(error) => error.clone(),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<syn::Error> for Error {
    fn from(error: syn::Error) -> Self {
        Self::Malformed(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.worded().fmt(f)
    }
}
