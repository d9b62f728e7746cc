//! Why a loop cannot be vectorised. Code tests a [`Reason`]; only `wording` puts it into words.

mod wording;

use proc_macro2::TokenStream;
use quote::ToTokens;
pub use wording::Wording;

use super::Scalar;

/// A reason, and the tokens at fault.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// What the error underlines.
    pub at: TokenStream,
    /// What is wrong there.
    pub reason: Reason,
}

pub type Refusable<T> = Result<T, Refusal>;

pub fn refusal(at: &(impl ToTokens + ?Sized), reason: Reason) -> Refusal {
    Refusal { at: at.to_token_stream(), reason }
}

impl Refusal {
    /// The error that the user reads.
    pub fn to_error(&self) -> syn::Error {
        syn::Error::new_spanned(&self.at, self.reason.wording())
    }
}

/// What is wrong. A `String` is a name or an excerpt from the user's source.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each one's wording says what it means")]
pub enum Reason {
    ConstFunction,
    AsyncFunction,
    NoLoop,
    PastLimit(Limit),
    Type(String, TypeProblem),
    Recurrence(Running, CarryRule),
    ReadsEarlierWrite(String, u128),
    MayCopySequence(String),
    MayCopyValue(String),
    UnknownFunction(String, Callee),
    SkipsTakeWhile(String),
    ReversedChunks,
    UnknownFlattening,
    /// The first method cannot come after the second.
    AfterRepeats(String, &'static str),
    UnknownCycle,
    UnboundedPointer(String),
    UnknownAdapter(String),
    UnknownIterator,
    BorrowedIterator,
    ReadsUninit,
    PositionAfterFilter,
    RunningValueUsed(Running),
    GatherOfWritten(String),
    WritesCollide(String, String),
    Uncounted,
    WinnerWrites,
    InexactUnderStrict(String),
    Unseen(String, super::items::Obstacle),
    InHelper(String, Box<Reason>),
    /// The type, where it is known, and the field.
    PrivateField(String, String),
    PrivateType(String),
    UnlistedAlias(String, Scalar),
    RecursiveCall,
    GenericHelper,
    ArgumentCount,
    UnknownExpression,
    UnsupportedStatement(&'static str),
    NotBool,
    LongLocalArray,
    RangeAsValue,
    Allocation,
    UnsupportedExpression(&'static str),
    MistypedLiteral(Scalar),
    ComparedSequences,
    MixedTypes(Scalar, Scalar),
    NoVectorOperator(String, Scalar),
    ConditionAssigns,
    InnerLoopCarriesReference,
    InnerLoopStores,
    DependentRounds,
    SkippedMapHasEffects,
    NestedBytes,
    SkipAfterMap,
    HiddenBounds,
    NotIndexable,
    NotUsize,
    VaryingLocalSlice,
    Scatter(String),
    NoVectorMethod(Scalar, String),
    GrowsCollection(String),
    UnknownMethod(String),
    TraitMethod(String),
    UnsupportedPattern,
    OpaqueScrutinee(String),
    MovedCopy(String),
    ShadowedCapture(String),
    ShadowedItem(String),
    VaryingField,
    WriteThroughUnknownReference,
    CarriesNonNumber(String),
    WriteIntoEnum,
    WriteToStatic,
    ClosureWritesCapture(String),
    NoSecondIteration,
    ReducesReferences,
    SmallFloatSum(Scalar),
    RanksNonIntegers,
    CollectsOtherThanVec,
    UnknownComparison,
    UnsupportedInnerTerminal,
    UnknownTerminal(String),
    ReadsGrowingVec(String),
    OrderOfOperands,
    PackedArray,
    FieldsBehindDeref,
    MovedOwner(String),
}

impl Reason {
    /// The name of the type that the macro cannot look into, if that is what is wrong.
    pub fn opaque_type(&self) -> Option<&str> {
        match self {
            Self::Type(_, TypeProblem::Opaque(name) | TypeProblem::OpaqueElements(name)) => {
                Some(name)
            }
            Self::InHelper(_, inner) => inner.opaque_type(),
            _ => None,
        }
    }
}

/// One of the bounds in [`super::limits`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Brackets,
    Operators,
    FunctionTokens,
    ExpressionTokens,
    ExpressionDepth,
    Operations,
    InlineDepth,
    InnerDepth,
    TypeCombinations,
    Helpers,
}

/// Why an expression, or each of its elements, is no lane.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeProblem {
    NoLane,
    ElementIsNoLane,
    RowsAreNoArrays,
    /// It has a type of this name, which the macro cannot look into.
    Opaque(String),
    OpaqueElements(String),
    /// Nothing shows its type.
    Unknown(Subject),
    UnknownElements(Subject),
}

/// What kind of expression lacks a type, which decides how to give it one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    FieldOrItem,
    Variable,
    Temporary,
}

/// A value that one iteration hands to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Running {
    Place(String),
    ResultOf(String),
}

/// The rule that a recurrence breaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CarryRule {
    NoSmallFloats,
    StrictReductions,
    Reductions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    Variable,
    Associated,
    Free,
}
