//! What became of one function.

pub enum Verdict {
    /// Every variant agreed with the plain function. Vector code ran on these targets.
    Passed(Vec<String>),
    /// The macro refused it, as it may.
    Refused(String),
    /// rustc caught a wrong guess about a name of the user's, as it may.
    Rejected(String),
    /// It does not compile even without the attribute.
    Invalid(String),
    Failed(Failure),
}

/// How a function may fail to build. Each allows what those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leeway {
    #[default]
    None,
    /// The macro may refuse it with an error of its own, or with a check that it words.
    Refusal,
    /// It gives a known name another meaning, so rustc may reject the macro's guess.
    Rejection,
}

#[derive(Clone)]
pub struct Failure {
    pub kind: FailureKind,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    MacroPanic,
    WrongRefusal,
    RustcError,
    Warning,
    Crash,
    Difference,
}

impl FailureKind {
    pub fn with(self, detail: impl ToString) -> Verdict {
        Verdict::Failed(Failure { kind: self, detail: detail.to_string() })
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Passed(targets) => write!(f, "it agrees: vector code ran on {targets:?}"),
            Self::Refused(reason) => write!(f, "it may be refused: {reason}"),
            Self::Rejected(reason) => write!(f, "it may be rejected: {reason}"),
            Self::Invalid(reason) => write!(f, "it is not valid Rust: {reason}"),
            Self::Failed(failure) => failure.fmt(f),
        }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            FailureKind::MacroPanic => "the macro panics",
            FailureKind::WrongRefusal => "the macro refuses it",
            FailureKind::RustcError => "rustc rejects it",
            FailureKind::Warning => "the attribute adds a warning",
            FailureKind::Crash => "it crashes",
            FailureKind::Difference => "it differs",
        };
        write!(f, "{kind}: {}", self.detail)
    }
}
