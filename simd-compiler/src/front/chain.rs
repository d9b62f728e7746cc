//! The shapes of iterator chains: where they start, what adapts them, and how they end.

use super::flattening::flattened_type;
use super::library::Item;
use super::refusal::{Reason, Refusable, refusal};
use super::tree::{Expr, Function, Kind};
use super::{Length, Type, Types};

/// What a loop or a chain iterates over.
pub enum Source<'t, 'a> {
    /// A range of integers.
    Counter(&'t Expr<'a>),
    /// The elements of `sequence`, as `iterable` yields them.
    Elements {
        iterable: &'t Expr<'a>,
        sequence: &'t Expr<'a>,
    },
    /// The elements of the arrays that `rows` yields. They lie end to end.
    Flat {
        call: &'t Expr<'a>,
        rows: &'t Expr<'a>,
    },
    /// `iter::repeat` or `iter::repeat_n`.
    Repeat(&'t Expr<'a>),
    /// The bytes of a string, by value.
    Bytes {
        call: &'t Expr<'a>,
        text: &'t Expr<'a>,
    },
    Pieces {
        kind: Pieces,
        call: &'t Expr<'a>,
        sequence: &'t Expr<'a>,
        size: &'t Expr<'a>,
    },
    /// With the call of the method or of the function.
    Zip(Box<Self>, Box<Self>, &'t Expr<'a>),
    Adapted {
        inner: Box<Self>,
        adapter: Adapter<'t, 'a>,
        call: &'t Expr<'a>,
    },
}

/// Ways to cut a slice into shorter ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pieces {
    Windows,
    Chunks { is_exact: bool, is_mutable: bool },
}

#[derive(Clone, Copy)]
pub enum Adapter<'t, 'a> {
    Map(&'t Expr<'a>),
    Filter(&'t Expr<'a>),
    TakeWhile(&'t Expr<'a>),
    /// What the `Option`s hold that are the items, or that a function makes of them.
    FilterMap(Option<&'t Expr<'a>>),
    MapWhile(&'t Expr<'a>),
    /// As `MapWhile`, with a state that the function may change.
    Scan {
        start: &'t Expr<'a>,
        step: &'t Expr<'a>,
    },
    /// Likewise, the items of short sequences.
    FlatMap(Option<&'t Expr<'a>>),
    Cycle,
    /// `copied` or `cloned`.
    Copied,
    Enumerate,
    Rev,
    Skip(&'t Expr<'a>),
    Take(&'t Expr<'a>),
    StepBy(&'t Expr<'a>),
}

/// The call that consumes a chain.
#[derive(Clone, Copy)]
pub enum Terminal<'t, 'a> {
    Sum,
    Product,
    Count,
    Fold {
        start: &'t Expr<'a>,
        step: &'t Expr<'a>,
    },
    /// It ends at the first step that gives `None` or an error.
    TryFold {
        start: &'t Expr<'a>,
        step: &'t Expr<'a>,
    },
    Reduce(&'t Expr<'a>),
    ForEach(&'t Expr<'a>),
    Extreme {
        is_max: bool,
        by: Ranking<'t, 'a>,
    },
    Search {
        kind: Search,
        test: &'t Expr<'a>,
    },
    Collect,
    Extend {
        vector: &'t Expr<'a>,
    },
    /// Of a `Vec`, which is no chain.
    Retain(&'t Expr<'a>),
}

/// How `min` and `max` compare items.
#[derive(Clone, Copy)]
pub enum Ranking<'t, 'a> {
    Itself,
    Key(&'t Expr<'a>),
    Comparison(&'t Expr<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Any,
    All,
    Position,
    Find,
    FindMap,
    /// `try_for_each`, which looks for a `None` or an error.
    Failure,
}

/// Methods that make an iterator which no kernel can follow.
const OTHER_ITERATORS: &str = "array_windows by_ref chain char_indices chars chunk_by drain fuse \
    inspect into_keys into_values keys lines peekable rchunks rchunks_exact rchunks_mut \
    rchunks_exact_mut skip_while split split_whitespace values values_mut";
/// Methods that run a whole iterator, and that no kernel can stand in for.
const OTHER_TERMINALS: &str = "eq last partition unzip";

/// Whether [`Source::read`] follows this method from one iterator to another.
pub fn is_adapter(name: &str) -> bool {
    let names = "map filter take_while copied cloned enumerate rev skip take step_by zip \
        filter_map map_while flat_map flatten cycle scan";
    names.split(' ').any(|known| known == name)
}

/// Whether [`Terminal::named`] knows this method of an iterator.
pub fn is_terminal(name: &str) -> bool {
    matches!(name, "sum" | "product" | "count" | "collect" | "min" | "max")
        || (takes_function(name) && !is_adapter(name) && name != "retain")
}

/// Whether this terminal takes its items from the back.
pub fn is_from_back(name: &str) -> bool {
    matches!(name, "rfind" | "rfold" | "rposition")
}

pub fn is_other_iterator(name: &str) -> bool {
    OTHER_ITERATORS.split(' ').any(|other| other == name)
}

pub fn is_other_terminal(name: &str) -> bool {
    OTHER_TERMINALS.split(' ').any(|other| other == name)
}

/// Whether this method's last argument is a function that a kernel may inline.
pub fn takes_function(name: &str) -> bool {
    let names = "map filter take_while fold reduce for_each any all position find \
        filter_map map_while flat_map find_map rfind rfold rposition try_fold try_for_each retain scan \
        min_by max_by min_by_key max_by_key";
    names.split(' ').any(|known| known == name)
}

impl Pieces {
    pub fn named(name: &str) -> Option<Self> {
        let chunks = |is_exact, is_mutable| Some(Self::Chunks { is_exact, is_mutable });
        match name {
            "windows" => Some(Self::Windows),
            "chunks" => chunks(false, false),
            "chunks_mut" => chunks(false, true),
            "chunks_exact" => chunks(true, false),
            "chunks_exact_mut" => chunks(true, true),
            _ => None,
        }
    }
}

impl<'t, 'a> Adapter<'t, 'a> {
    pub fn named(name: &str, arguments: &'t [Expr<'a>]) -> Option<Self> {
        Some(match (name, arguments) {
            ("map", [function]) => Self::Map(function),
            ("filter", [test]) => Self::Filter(test),
            ("take_while", [test]) => Self::TakeWhile(test),
            ("filter_map", [function]) => Self::FilterMap(Some(function)),
            ("map_while", [function]) => Self::MapWhile(function),
            ("scan", [start, step]) => Self::Scan { start, step },
            ("flat_map", [function]) => Self::FlatMap(Some(function)),
            ("flatten", []) => Self::FlatMap(None),
            ("cycle", []) => Self::Cycle,
            ("copied" | "cloned", []) => Self::Copied,
            ("enumerate", []) => Self::Enumerate,
            ("rev", []) => Self::Rev,
            ("skip", [count]) => Self::Skip(count),
            ("take", [count]) => Self::Take(count),
            ("step_by", [step]) => Self::StepBy(step),
            _ => return None,
        })
    }

    /// The function that it calls on each item.
    pub fn function(self) -> Option<&'t Expr<'a>> {
        match self {
            Self::Map(it) | Self::Filter(it) | Self::TakeWhile(it) | Self::MapWhile(it) => Some(it),
            Self::Scan { step, .. } => Some(step),
            Self::FilterMap(it) | Self::FlatMap(it) => it,
            _ => None,
        }
    }

    /// Whether it goes by the positions of items, and not by their values.
    pub fn is_positional(self) -> bool {
        matches!(
            self,
            Self::Enumerate | Self::Rev | Self::Skip(_) | Self::Take(_) | Self::StepBy(_)
        )
    }
}

impl<'t, 'a> Terminal<'t, 'a> {
    /// The terminal that `expr` calls, if it is one by name, and what it consumes.
    pub fn named(expr: &'t Expr<'a>) -> Option<(Self, &'t Expr<'a>)> {
        let call = expr.method()?;
        let is_max = call.name.starts_with("max");
        let terminal = match (call.name.as_str(), call.arguments.as_slice()) {
            ("extend", [chain]) => return Some((Self::Extend { vector: &call.receiver }, chain)),
            ("sum", []) => Self::Sum,
            ("product", []) => Self::Product,
            ("count", []) => Self::Count,
            ("collect", []) => Self::Collect,
            ("try_fold", [start, step]) => Self::TryFold { start, step },
            ("fold" | "rfold", [start, step]) => Self::Fold { start, step },
            ("retain", [test]) => Self::Retain(test),
            ("reduce", [step]) => Self::Reduce(step),
            ("for_each", [body]) => Self::ForEach(body),
            ("min" | "max", []) => Self::Extreme { is_max, by: Ranking::Itself },
            ("min_by_key" | "max_by_key", [key]) => Self::Extreme { is_max, by: Ranking::Key(key) },
            ("min_by" | "max_by", [order]) => {
                Self::Extreme { is_max, by: Ranking::Comparison(order) }
            }
            ("any", [test]) => Self::Search { kind: Search::Any, test },
            ("all", [test]) => Self::Search { kind: Search::All, test },
            ("position" | "rposition", [test]) => Self::Search { kind: Search::Position, test },
            ("find_map", [test]) => Self::Search { kind: Search::FindMap, test },
            ("try_for_each", [test]) => Self::Search { kind: Search::Failure, test },
            ("find" | "rfind", [test]) => Self::Search { kind: Search::Find, test },
            _ => return None,
        };
        Some((terminal, &call.receiver))
    }

    /// As [`Terminal::named`], where what it consumes is known to be an iterator.
    pub fn of(expr: &'t Expr<'a>, types: &Types) -> Option<(Self, &'t Expr<'a>)> {
        Self::named(expr).filter(|(terminal, chain)| match terminal {
            // Without an adapter it is a copy, which needs no loop of ours.
            Self::Extend { .. } => matches!(types[chain.ty], Type::Iterator(_)),
            Self::Retain(_) => matches!(types[chain.ty], Type::Sequence(..)),
            _ => is_iterator(chain, types),
        })
    }
}

pub fn is_iterator(expr: &Expr, types: &Types) -> bool {
    matches!(types[expr.ty], Type::Iterator(_) | Type::Elements(_) | Type::Range(_))
}

/// Whether it is `&mut` or `by_ref` of a slice's iterator.
pub fn is_borrowed(expr: &Expr, types: &Types) -> bool {
    matches!(types[expr.ty], Type::Elements(_))
        && (matches!(expr.kind, Kind::Borrow(_))
            || expr.method().is_some_and(|it| it.name == "by_ref"))
}

impl<'t, 'a> Source<'t, 'a> {
    /// A chain that owns its iterators.
    pub fn read(expr: &'t Expr<'a>, types: &Types) -> Refusable<Self> {
        let source = Self::shape(expr, types)?;
        source.borrowed(types).map_or(Ok(source), |it| Err(refusal(it, Reason::BorrowedIterator)))
    }

    /// The chain of a `for` that the user's own loop resumes. It may borrow a slice's iterator, if
    /// it takes one item at a time from the front, so that the owner finds it where it would be.
    pub fn resumed(expr: &'t Expr<'a>, types: &Types) -> Refusable<Self> {
        use Adapter::{Copied, Enumerate, Filter, Map, Take};
        let source = Self::shape(expr, types)?;
        let jumps = |part: &Self| match part {
            Self::Adapted {
                adapter: Copied | Enumerate | Filter(_) | Map(_) | Take(_), ..
            } => false,
            Self::Adapted { .. } | Self::Flat { .. } => part.borrowed(types).is_some(),
            _ => false,
        };
        if source.any(&jumps) { Self::read(expr, types) } else { Ok(source) }
    }

    /// The first of its iterators that outlives it.
    pub fn borrowed(&self, types: &Types) -> Option<&'t Expr<'a>> {
        match self {
            Self::Elements { iterable: it, .. } | Self::Flat { rows: it, .. } => {
                is_borrowed(it, types).then_some(*it)
            }
            Self::Zip(left, right, _) => left.borrowed(types).or_else(|| right.borrowed(types)),
            Self::Adapted { inner, .. } => inner.borrowed(types),
            _ => None,
        }
    }

    fn shape(expr: &'t Expr<'a>, types: &Types) -> Refusable<Self> {
        let read = |inner| Self::shape(inner, types).map(Box::new);
        if let Kind::Call(callee, arguments) = &expr.kind
            && let (Kind::Path(path), [left, right]) = (&callee.kind, arguments.as_slice())
            && Item::at(path) == Some(Item::Zip)
        {
            return Self::zip(read(left)?, read(right)?, expr, expr);
        }
        if let Kind::Call(callee, _) = &expr.kind
            && matches!(callee.kind, Kind::Path(path) if matches!(Item::at(path), Some(Item::Repeat { .. })))
        {
            return Ok(Self::Repeat(expr));
        }
        // Nothing else can see a chain that is made and borrowed at once.
        if let Kind::Borrow(chain) = &expr.kind
            && chain
                .method()
                .is_some_and(|it| is_adapter(&it.name) || Pieces::named(&it.name).is_some())
            && matches!(types[chain.ty], Type::Iterator(_))
        {
            return Self::shape(chain, types);
        }
        let Some(call) = expr.method() else { return Self::leaf(expr, types) };
        let (receiver, name) = (&call.receiver, call.name.as_str());
        // An array's `map` runs at once, and any other adapter of a sequence is the user's own.
        let is_sequence = matches!(&types[receiver.ty], Type::Sequence(_, length) if !matches!(length, Length::Assumed));
        if is_sequence && is_adapter(name) {
            return Self::leaf(expr, types);
        }
        if let Some(mut adapter) = Adapter::named(name, &call.arguments) {
            let inner = read(receiver)?;
            if let Adapter::FlatMap(function) = adapter {
                match (flattened_type(expr, types), &*inner) {
                    (Some(Type::Optional(_)), _) => adapter = Adapter::FilterMap(function),
                    (Some(Type::Sequence(_, length)), &Self::Elements { iterable: rows, .. })
                        if function.is_none() && length.is_constant() =>
                    {
                        return Ok(Self::Flat { call: expr, rows });
                    }
                    _ => {}
                }
            }
            return Self::adapted(inner, adapter, expr);
        }
        match (name, call.arguments.as_slice(), Pieces::named(name)) {
            ("zip", [other], _) => {
                Self::zip(read(receiver)?, read(other)?, expr, &call.syntax.method)
            }
            ("into_iter", [], _) if is_iterator(receiver, types) => Self::read(receiver, types),
            ("by_ref", [], _) if is_borrowed(expr, types) => Self::leaf(expr, types),
            ("iter" | "iter_mut" | "into_iter", [], _) => {
                Ok(Self::Elements { iterable: expr, sequence: receiver })
            }
            ("bytes", [], _) => Ok(Self::Bytes { call: expr, text: receiver }),
            (_, [size], Some(kind)) => {
                Ok(Self::Pieces { kind, call: expr, sequence: receiver, size })
            }
            _ if is_other_iterator(name) => {
                Err(refusal(&call.syntax.method, Reason::UnknownAdapter(name.to_string())))
            }
            _ => Self::leaf(expr, types),
        }
    }

    /// What a terminal consumes, in the order in which it does.
    pub fn consumed(chain: &'t Expr<'a>, terminal: &'t Expr<'a>, types: &Types) -> Refusable<Self> {
        let source = Self::read(chain, types)?;
        match terminal.method().is_some_and(|call| is_from_back(&call.name)) {
            true => Self::adapted(Box::new(source), Adapter::Rev, terminal),
            false => Ok(source),
        }
    }

    fn adapted(inner: Box<Self>, adapter: Adapter<'t, 'a>, expr: &'t Expr<'a>) -> Refusable<Self> {
        let Some(call) = expr.method() else { unreachable!("adapters are methods") };
        let name = &call.name;
        inner.allow_after_repeats(adapter, call)?;
        let is_position_free = matches!(adapter, Adapter::Rev) && inner.is_single();
        if adapter.is_positional() && !is_position_free {
            inner.require_positions(&call.syntax.method)?;
        }
        if matches!(adapter, Adapter::Skip(_) | Adapter::StepBy(_)) && inner.ends_early() {
            return Err(refusal(&call.syntax.method, Reason::SkipsTakeWhile(name.to_string())));
        }
        if matches!(adapter, Adapter::Rev) && inner.has_short_piece() {
            return Err(refusal(&call.syntax.method, Reason::ReversedChunks));
        }
        Ok(Self::Adapted { inner, adapter, call: expr })
    }

    fn leaf(expr: &'t Expr<'a>, types: &Types) -> Refusable<Self> {
        match types[expr.ty] {
            // Its owner would see how far it has got.
            Type::Range(_) if matches!(expr.kind, Kind::Borrow(_)) => {
                Err(refusal(expr, Reason::BorrowedIterator))
            }
            Type::Range(_) => Ok(Self::Counter(expr)),
            Type::Sequence(..) | Type::Elements(_) | Type::Unknown(_) => {
                Ok(Self::Elements { iterable: expr, sequence: expr })
            }
            _ => Err(refusal(expr, Reason::UnknownIterator)),
        }
    }

    fn zip(
        left: Box<Self>,
        right: Box<Self>,
        call: &'t Expr<'a>,
        at: &impl quote::ToTokens,
    ) -> Refusable<Self> {
        left.require_positions(at)?;
        right.require_positions(at)?;
        Ok(Self::Zip(left, right, call))
    }

    /// Whether `test` holds for it or for any source within it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Zip(left, right, _) => left.any(test) || right.any(test),
                Self::Adapted { inner, .. } => inner.any(test),
                _ => false,
            }
    }

    /// Whether it has one leaf, and no counter beside it.
    pub fn is_single(&self) -> bool {
        !self.any(&|part| {
            matches!(part, Self::Zip(..) | Self::Adapted { adapter: Adapter::Enumerate, .. })
        })
    }

    pub fn maps(&self) -> bool {
        self.any(&|part| {
            matches!(part, Self::Adapted { adapter: Adapter::Map(_) | Adapter::FilterMap(_), .. })
        })
    }

    /// Whether making an item may write or panic. `zip` makes one more on its left than it has on
    /// its right.
    pub fn may_have_effects(&self, function: &Function) -> bool {
        self.any(&|part| {
            matches!(part, Self::Adapted { adapter, .. }
                if adapter.function().is_some_and(|it| function.may_have_effects(it)))
        })
    }

    pub fn owns_captures(&self, function: &Function) -> bool {
        self.any(&|part| {
            matches!(part, Self::Adapted { adapter, .. }
                if adapter.function().is_some_and(|it| function.owns_captures(it)))
        })
    }

    /// Whether a `zip` in it may make an item with effects, and then drop it.
    pub fn may_overrun(&self, function: &Function) -> bool {
        self.any(&|part| matches!(part, Self::Zip(left, ..) if left.may_have_effects(function)))
    }

    /// Whether it leaves out the last items of a `map`, which `rev` would then call it on.
    pub fn cuts_a_map_short(&self) -> bool {
        self.any(&|part| {
            matches!(part, Self::Zip(..) | Self::Adapted { adapter: Adapter::Take(_), .. })
                && part.maps()
        })
    }

    pub fn filters(&self) -> bool {
        self.any(&|part| {
            matches!(
                part,
                Self::Adapted { adapter: Adapter::Filter(_) | Adapter::FilterMap(_), .. }
            )
        })
    }

    pub fn ends_early(&self) -> bool {
        self.any(&|part| {
            matches!(
                part,
                Self::Adapted {
                    adapter: Adapter::TakeWhile(_) | Adapter::MapWhile(_) | Adapter::Scan { .. },
                    ..
                }
            )
        })
    }

    /// Whether it has a state, so that its chain can be made only once.
    pub fn scans(&self) -> bool {
        self.any(&|part| matches!(part, Self::Adapted { adapter: Adapter::Scan { .. }, .. }))
    }

    fn has_short_piece(&self) -> bool {
        self.any(&|part| {
            matches!(part, Self::Pieces { kind: Pieces::Chunks { is_exact: false, .. }, .. })
        })
    }

    /// Refuses a use of the items' positions where those depend on their values.
    pub fn require_positions(&self, user: &impl quote::ToTokens) -> Refusable<()> {
        if !self.filters() {
            return Ok(());
        }
        Err(refusal(user, Reason::PositionAfterFilter))
    }
}
