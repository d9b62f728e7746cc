//! What became of one function.

pub enum Verdict {
    /// Every variant agreed with the plain function. Vector code ran on these targets.
    Passed(Vec<String>),
    /// It is a near-miss, and the macro refused it.
    Refused,
    Failed(Failure),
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

    /// Whether it shows without compiling the function.
    pub fn is_of_expansion(self) -> bool {
        matches!(self, Self::MacroPanic | Self::WrongRefusal)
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
