//! The words of every refusal.

use std::fmt::{self, Display};

use super::{Callee, CarryRule, Limit, Reason, Running, Subject, TypeProblem};
use crate::front::items::Obstacle;
use crate::front::limits::{
    MAX_EXPRESSION_DEPTH, MAX_HELPERS, MAX_INLINE_DEPTH, MAX_INNER_DEPTH, MAX_NESTING,
    MAX_OPERATIONS, MAX_RUN, MAX_TOKENS, MAX_TYPE_COMBINATIONS, MAX_UNROLLED,
};

/// A reason in words.
pub struct Wording {
    /// What is wrong.
    pub problem: String,
    /// What to write instead.
    pub help: Option<String>,
}

impl Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

/// For a whole function.
fn help(problem: impl Display, help: impl Display) -> Wording {
    Wording { problem: problem.to_string(), help: Some(help.to_string()) }
}

/// For a loop, which can also be left as it is.
fn fix(problem: impl Display, fix: impl Display) -> Wording {
    help(problem, format_args!("{fix}, or put `#[scalar]` on the statement"))
}

impl Reason {
    /// Puts it into words.
    pub fn wording(&self) -> Wording {
        let may_copy = |text| {
            format!(
                "the macro cannot tell whether `{text}` is copied here, and the loop changes it"
            )
        };
        match self {
            Self::ConstFunction => help(
                "a `const fn` cannot detect the CPU, so it cannot be vectorised",
                "remove `const`, or keep a `const` copy for compile time",
            ),
            Self::AsyncFunction => help(
                "an `async fn` cannot be vectorised",
                "move its loops into a plain function, and put the attribute there",
            ),
            Self::NoLoop => help(
                "this function has no loop to vectorise",
                "remove the attribute, or put it on the function that holds the loop",
            ),
            Self::PastLimit(limit) => Wording {
                problem: format!(
                    "{limit}, which is past the limit of `#[vectorize]`; split it into smaller parts"
                ),
                help: None,
            },
            Self::Type(text, problem) => problem.wording(text),
            Self::Recurrence(running, rule) => {
                fix(format!("{running} depends on its own value from the previous iteration"), rule)
            }
            Self::ReadsEarlierWrite(text, distance) => fix(
                match distance {
                    1 => format!("`{text}` reads what the previous iteration wrote"),
                    _ => format!("`{text}` reads what the iteration {distance} before wrote"),
                },
                "read from a separate slice if the old value is meant",
            ),
            Self::MayCopySequence(text) => {
                fix(may_copy(text), format!("borrow it, as in `&mut {text}[..]`"))
            }
            Self::MayCopyValue(text) => {
                fix(may_copy(text), "carry a plain number, outside any `move` closure")
            }
            Self::UnknownFunction(name, callee) => {
                fix(format!("the macro cannot see what `{name}` does"), callee.fix())
            }
            Self::Unseen(name, obstacle) => match obstacle {
                Obstacle::Unwritten => fix(
                    format!(
                        "the macro cannot see what `{name}` does here: another crate or a macro declares it"
                    ),
                    "write it out in this crate, or name a conversion in `casts(…)`",
                ),
                Obstacle::Ambiguous => fix(
                    format!("the macro cannot be sure which function `{name}` calls here"),
                    "write the types of its operands, or call it as `Type::name(…)`",
                ),
                Obstacle::TooLarge => fix(
                    format!("`{name}` leads to more source than the macro reads"),
                    "put the attribute on the function that does the work",
                ),
                Obstacle::Rewritten => fix(
                    format!("an attribute or a macro may change what `{name}` does"),
                    "call a plain function",
                ),
            },
            Self::InHelper(name, reason) => {
                let Wording { problem, help } = reason.wording();
                Wording { problem: format!("in `{name}`, {problem}"), help }
            }
            Self::PrivateField(ty, field) => fix(
                format!(
                    "`{field}` is private to the module of {}, where no kernel can reach it",
                    if ty.is_empty() { "its type".into() } else { format!("`{ty}`") }
                ),
                "make the field `pub(crate)`",
            ),
            Self::UnlistedAlias(name, actual) => help(
                format!("`{name}` is `{actual}`, which is none of the types listed for it"),
                format!("list `{actual}`, or remove `{name}`: the macro reads the alias itself"),
            ),
            Self::PrivateType(ty) => fix(
                format!("the type `{ty}` cannot be named in this function"),
                "make it and its module `pub(crate)`",
            ),
            Self::SkipsTakeWhile(name) => fix(
                format!("`{name}` would pass over items that `take_while` must test"),
                "call `take_while` last",
            ),
            Self::UnknownFlattening => fix(
                format!(
                    "each item must give the same number of items here, a constant of at most {MAX_UNROLLED}"
                ),
                "give an array, or write one loop within another",
            ),
            Self::AfterRepeats(name, earlier) => fix(
                format!("`{name}` cannot be vectorised after `{earlier}`"),
                "write a `for` loop over the positions",
            ),
            Self::UnboundedPointer(text) => fix(
                format!(
                    "vector code would read `{text}` where the loop may not, and a raw pointer has no length"
                ),
                "make a slice before the loop, with `slice::from_raw_parts`",
            ),
            Self::UnknownCycle => fix(
                "only the elements of a slice or an array can be cycled here",
                "call `cycle` directly after `iter`",
            ),
            Self::ReversedChunks => {
                fix("`rev` would put a short chunk first", "use `chunks_exact`")
            }
            Self::UnknownAdapter(name) => fix(
                format!("a chain with `{name}` cannot be vectorised"),
                "iterate over a slice or a range",
            ),
            Self::UnknownIterator => fix(
                "the macro cannot see how this iterator makes its items",
                "write the chain here, starting from a slice or a range",
            ),
            Self::ReadsUninit => fix(
                "a loop may only write a `MaybeUninit`, and only one in a slice",
                "use numbers that are initialised",
            ),
            Self::BorrowedIterator => fix(
                "an iterator that is only borrowed cannot be vectorised here",
                "give the loop the iterator itself, or a slice",
            ),
            Self::PositionAfterFilter => fix(
                "after `filter`, an item's position depends on the items before it",
                "filter last",
            ),
            Self::RunningValueUsed(running) => fix(
                format!(
                    "the loop uses {running} as it goes, which depends on all the iterations before"
                ),
                "use it only after the loop, or compute it from the index",
            ),
            Self::GatherOfWritten(text) => fix(
                format!("`{text}` may read what another iteration writes"),
                "read from a separate slice",
            ),
            Self::WritesCollide(ours, theirs) => fix(
                format!("`{ours}` and `{theirs}` write the same element in different iterations"),
                "compute each element once, from all that goes into it",
            ),
            Self::Uncounted => fix(
                "nothing counts the iterations of this loop",
                "count with `while i < n { …; i += 1 }`, or use a `for` loop",
            ),
            Self::WinnerWrites => fix(
                "a chain that picks its least or greatest item cannot also write",
                "write in a loop of its own",
            ),
            Self::InexactUnderStrict(name) => fix(
                format!(
                    "`{name}` differs from the platform's in the last bits, which `strict` forbids"
                ),
                "drop `strict`",
            ),
            Self::RecursiveCall => fix("a recursive call cannot be inlined", "write it as a loop"),
            Self::GenericHelper => fix(
                "a generic helper cannot be inlined",
                "give it concrete types, or make it a closure",
            ),
            Self::ArgumentCount => {
                fix("this call has the wrong number of arguments", "pass one for each parameter")
            }
            Self::UnknownExpression => {
                fix("this expression cannot be vectorised", "move it out of the loop")
            }
            Self::UnsupportedStatement(what) => {
                fix(format!("{what} cannot stand in a vectorised loop"), "move it out of the loop")
            }
            Self::NotBool => fix("this is not a `bool`", "compare it with something"),
            Self::LongLocalArray => fix(
                format!(
                    "an array within the loop needs a literal length of at most {MAX_UNROLLED}"
                ),
                "declare it before the loop",
            ),
            Self::RangeAsValue => fix("a range is a value here", "write it where it is used"),
            Self::Allocation => {
                fix("this allocates, which is a side effect", "allocate before the loop")
            }
            Self::UnsupportedExpression(what) => {
                fix(format!("{what} cannot be vectorised"), "move it out of the loop")
            }
            Self::MistypedLiteral(scalar) => {
                fix(format!("this literal is used as a `{scalar}`"), "write it as one")
            }
            Self::ComparedSequences => fix(
                "slices, arrays and tuples of numbers can be compared here only for equality",
                "compare the elements",
            ),
            Self::MixedTypes(scalar, other) => {
                fix(format!("this combines a `{scalar}` with a `{other}`"), "convert one of them")
            }
            Self::NoVectorOperator(text, scalar) => fix(
                format!("`{text}` has no vector form for `{scalar}`"),
                "write it with other operations",
            ),
            Self::ConditionAssigns => {
                fix("this condition assigns or binds", "do that in the loop's body")
            }
            Self::InnerLoopCarriesReference => fix(
                "this inner loop changes a variable that holds a reference or that starts as `None`",
                "keep a number instead",
            ),
            Self::InnerLoopStores => fix(
                "this inner loop stores to a different element in each round",
                "give it a small constant length",
            ),
            Self::DependentRounds => {
                fix("the rounds of this loop depend on each other", "split it")
            }
            Self::SkippedMapHasEffects => fix(
                "this `map` may panic or write, also on the items that a later adapter skips",
                "call `map` last",
            ),
            Self::NestedBytes => fix("`bytes` cannot be nested", "use `as_bytes()`"),
            Self::SkipAfterMap => {
                fix("this skips items that `map` has been called on", "call `map` last")
            }
            Self::HiddenBounds => {
                fix("the bounds of this inner loop are not visible", "write the range here")
            }
            Self::NotIndexable => fix(
                "only slices, arrays and `Vec`s can be indexed here",
                "bind a slice before the loop",
            ),
            Self::NotUsize => fix("this is not a `usize`", "convert it with `as usize`"),
            Self::VaryingLocalSlice => fix(
                "this sub-slice of a local array has bounds that vary",
                "index the array itself",
            ),
            Self::Scatter(text) => fix(
                format!(
                    "`{text}` is written at a position that does not move by a fixed step, and another iteration or round may use that element"
                ),
                "use that slice only to store, or for an update such as `+=`, and outside any inner loop",
            ),
            Self::NoVectorMethod(scalar, name) => fix(
                format!("`{scalar}::{name}` has no vector form"),
                "write it with other operations, or call it before the loop",
            ),
            Self::GrowsCollection(name) => fix(
                format!("`{name}` grows a collection, which is a side effect"),
                "`push` onto a `Vec` outside any inner loop, or write into a slice",
            ),
            Self::UnknownMethod(name) => fix(
                format!("the macro cannot see what `{name}` does"),
                "call it before the loop, or call a function of this crate",
            ),
            Self::TraitMethod(name) => fix(
                format!("`{name}` comes from a trait here, and the macro cannot see what it does"),
                "turn on the feature `num-traits` if it is from that crate, use operators, comparisons and `if`",
            ),
            Self::UnsupportedPattern => fix(
                "this pattern cannot be vectorised",
                "match on numbers, ranges, tuples and arrays",
            ),
            Self::OpaqueScrutinee(text) => fix(
                format!("the macro cannot see into `{text}`"),
                "match on it before the loop, with a loop in each arm",
            ),
            Self::MovedCopy(name) => fix(
                format!("this `move` closure holds its own copy of `{name}`, which may change"),
                "pass it as an argument",
            ),
            Self::ShadowedCapture(name) => fix(
                format!("this closure's `{name}` is hidden by another `{name}` at the loop"),
                "rename one of them",
            ),
            Self::ShadowedItem(name) => fix(
                format!("`{name}` means something else where the loop begins"),
                "declare it before the loop, under a name of its own",
            ),
            Self::VaryingField => fix(
                "this field changes from one iteration to the next, and is not a number, an array or a struct of them",
                "loop over its contents innermost",
            ),
            Self::WriteThroughUnknownReference => fix(
                "the macro cannot follow the reference that this writes through",
                "assign to the variable or the element itself",
            ),
            Self::CarriesNonNumber(text) => fix(
                format!(
                    "`{text}` outlives the iteration, so it can hold only numbers, `bool`s, or tuples of them"
                ),
                "keep an index or a copy of the value instead",
            ),
            Self::WriteIntoEnum => fix(
                "this writes to a part of an enum or an `Option`",
                "match on it before the loop, with a loop in each arm",
            ),
            Self::WriteToStatic => {
                fix("a loop that writes to a static cannot be vectorised", "write to a variable")
            }
            Self::ClosureWritesCapture(name) => fix(
                format!("this closure writes to `{name}`, which it captures"),
                "return the value, and assign it in the loop",
            ),
            Self::NoSecondIteration => {
                fix("this loop never reaches a second iteration", "write it without a loop")
            }
            Self::ReducesReferences => {
                fix("this would carry a reference from item to item", "add `copied()` before it")
            }
            Self::SmallFloatSum(scalar) => fix(
                format!("`{scalar}` adds up in a type of its own choosing"),
                "map the items to `f32` first",
            ),
            Self::RanksNonIntegers => fix("only integers are ranked here", "use `fold`"),
            Self::CollectsOtherThanVec => {
                fix("only a `Vec` can be filled from a vectorised chain", "collect into a `Vec`")
            }
            Self::UnknownComparison => fix(
                "the macro cannot see what this compares",
                "write `|a, b| key(a).total_cmp(&key(b))`, or use `partial_cmp` or `cmp`",
            ),
            Self::UnsupportedInnerTerminal => {
                fix("this cannot end a chain within a vectorised loop", "use `fold`")
            }
            Self::UnknownTerminal(name) => fix(
                format!("a chain that ends in `{name}` cannot be vectorised"),
                "write it as a `for` loop",
            ),
            Self::ReadsGrowingVec(text) => fix(
                format!("the loop reads `{text}` while it pushes onto it"),
                "keep what it needs, such as a count or the last item, in a variable",
            ),
            Self::PackedArray => fix(
                "this array is a field of a packed struct, so it cannot be borrowed",
                "copy it into a variable before the loop",
            ),
            Self::FieldsBehindDeref => fix(
                "this array and another are reached through one `Deref`, which cannot lend both at once",
                "follow it before the loop, as in `let state = &mut *guard;`",
            ),
            Self::MovedOwner(name) => fix(
                format!("`{name}` has been moved into this closure, where no kernel can reach it"),
                "leave out the `move`",
            ),
            Self::OrderOfOperands => fix(
                "this reference makes the assignment a call, which finds its place before it runs the code on the right",
                "put a `*` before it",
            ),
        }
    }
}

impl TypeProblem {
    fn wording(&self, text: &str) -> Wording {
        let unknown = format!("the macro cannot tell the type of `{text}`");
        let elements = format!("the macro cannot tell the type of the elements of `{text}`");
        let list = |name| {
            format!(
                "if `{name}` is a number, list what it may be: `#[vectorize(types({name} = […]))]`; \
                if it is another crate's struct, state the type of a field, as in `let _: … = item.field;`"
            )
        };
        match self {
            Self::NoLane => fix(
                format!("`{text}` is not a number or a `bool`, so no lane can hold it"),
                "work on its numbers",
            ),
            Self::ElementIsNoLane => fix(
                format!(
                    "an element of `{text}` is not a number or a `bool`, nor an array or a struct of them"
                ),
                "keep its numbers in a slice of their own",
            ),
            Self::RowsAreNoArrays => fix(
                format!(
                    "each iteration uses a different row of `{text}`, and the rows are not known to be arrays"
                ),
                "loop over a row innermost, or give the rows a type such as `[f32; 3]`",
            ),
            Self::Opaque(name) => fix(unknown, list(name)),
            Self::OpaqueElements(name) => fix(format!("{elements}, `{name}`"), list(name)),
            Self::Unknown(Subject::FieldOrItem) => fix(
                unknown,
                format!("state its type before the loop, in a line such as `let _: … = {text};`"),
            ),
            Self::Unknown(Subject::Variable) => {
                fix(unknown, format!("declare it with its type, such as `let {text}: …`"))
            }
            Self::Unknown(Subject::Temporary) => {
                fix(unknown, format!("give it a type, such as `let value: … = {text};`"))
            }
            Self::UnknownElements(Subject::Temporary) => fix(
                elements,
                format!(
                    "bind them before the loop, in a line such as `let values: &[…] = &{text};`"
                ),
            ),
            Self::UnknownElements(_) => fix(
                elements,
                format!(
                    "state their type before the loop, in a line such as `let _: &[…] = &{text};`"
                ),
            ),
        }
    }
}

impl Callee {
    fn fix(self) -> &'static str {
        match self {
            Self::Variable => {
                "call a closure that a plain `let` in this function holds, and that changes nothing that it captures"
            }
            Self::Associated => "call it before the loop, or write it out in this crate",
            Self::Free => {
                "write it out in this crate, mark it `#[simd_core::lanewise]` in its own, or call it before the loop"
            }
        }
    }
}

impl Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Brackets => write!(f, "brackets nest over {MAX_NESTING} deep here"),
            Self::Operators => write!(f, "operators nest over {MAX_NESTING} deep here"),
            Self::FunctionTokens => write!(f, "the function has over {MAX_TOKENS} tokens"),
            Self::ExpressionTokens => write!(f, "this expression has over {MAX_RUN} tokens"),
            Self::ExpressionDepth => {
                write!(f, "this expression is over {MAX_EXPRESSION_DEPTH} operations deep")
            }
            Self::Operations => {
                write!(f, "the loop has over {MAX_OPERATIONS} operations once inlined and unrolled")
            }
            Self::InlineDepth => write!(f, "calls nest over {MAX_INLINE_DEPTH} deep here"),
            Self::InnerDepth => write!(f, "loops nest over {MAX_INNER_DEPTH} deep here"),
            Self::Helpers => {
                write!(f, "the function's loops call over {MAX_HELPERS} functions from elsewhere")
            }
            Self::TypeCombinations => {
                write!(f, "`types(…)` lists over {MAX_TYPE_COMBINATIONS} combinations")
            }
        }
    }
}

impl Display for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Place(text) => write!(f, "`{text}`"),
            Self::ResultOf(name) => write!(f, "the running result of `{name}`"),
        }
    }
}

impl Display for CarryRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoSmallFloats => "accumulate in `f32`",
            Self::StrictReductions => {
                "under `strict`, a float sum or product can be carried only without `mul_add`, and read only after the loop"
            }
            Self::Reductions => {
                "only sums, products, minima, maxima, bit operations and linear recurrences of integers can be carried; restate it as one"
            }
        })
    }
}
