//! The function as a small tree, with names resolved and a type on every node.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use simd_source::ItemId;
use syn::ext::IdentExt;

use super::guess::{Guess, Method};
use super::items::{Definition, Home, Meaning, Mention, Origin, Reader};
use super::{Scalar, TypeId, Types};

/// A position in a walk over the function, in source order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Order(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallableId(pub usize);

/// An annotated function, with the helpers that it may inline.
#[derive(Default)]
pub struct Function<'a> {
    /// The function itself is the first.
    pub callables: Vec<Rc<Callable<'a>>>,
    pub variables: Vec<Variable>,
    /// The values of the `const` items in the function.
    pub constants: Vec<Rc<Expr<'a>>>,
    /// Places that hold those which are a helper's long tables.
    pub tables: HashMap<usize, proc_macro2::TokenStream>,
    /// The tables that stand for a `LazyLock`.
    pub lazy_tables: Vec<TypeId>,
    /// The named items and imports in the function, each with its scope.
    pub items: Vec<(syn::Ident, Range<Order>)>,
    pub types: Types,
    /// Functions from elsewhere that loops and helpers name, and that may be `#[lanewise]`.
    pub wanted: Vec<(&'a syn::Path, Route)>,
    pub obscurers: Vec<Obscurer>,
    pub options: Named,
    /// By the position of a name: the bindings of other macro expansions that are spelled like it.
    pub namesakes: HashMap<Order, Vec<Guess<'a>>>,
    /// The next position.
    pub end: Order,
    /// Without one, nothing of the rest of the crate is seen.
    pub reader: Option<&'a Reader>,
    pub generics: Option<&'a syn::Generics>,
    /// The names that its own `use`s bring in. A glob has none.
    pub imported: Vec<Option<String>>,
    /// By position, what the crate's source says of the nodes that it has a say in.
    pub mentions: HashMap<Order, Mention>,
    /// The type whose function of `num-traits` a helper's path names.
    pub numeric_owners: HashMap<*const syn::ExprPath, TypeId>,
    pub meanings: HashMap<Order, Meaning>,
    /// What rustc must confirm of those nodes.
    pub witnesses: HashMap<Order, Guess<'a>>,
    /// The calls of a trait's method that one of the number's own would come before.
    pub trait_methods: HashMap<Order, (TypeId, String)>,
    /// Each `sum` of records that starts from the derived `Default`.
    pub sums_from_zero: HashSet<Order>,
    /// The methods of the traits that it declares itself.
    pub declared_methods: Vec<&'a syn::Signature>,
    /// The macros that it declares itself.
    pub declared_macros: Vec<&'a syn::Ident>,
    /// The receivers to which rustc adds a `*`, as far as that is known, and the nodes that stand for those.
    /// Each has the method that is called on it, or else is indexed.
    pub coerced: HashMap<*const syn::Expr, Option<Method>>,
    pub coercions: HashMap<Order, Option<Method>>,
    /// Each `!=` that calls `eq`.
    pub negated: HashSet<Order>,
    /// Arrays whose length is a helper's constant parameter, which is not yet known.
    pub open_lengths: Vec<(TypeId, TypeId)>,
    /// What has been read of the crate.
    pub origin: Option<Rc<Origin>>,
    pub parsed: HashMap<ItemId, Option<&'a syn::Item>>,
    pub signatures: HashMap<ItemId, Option<&'a syn::ItemFn>>,
    pub definitions: HashMap<ItemId, Option<Rc<Definition>>>,
    pub values: HashMap<ItemId, Option<Rc<[i128]>>>,
}

/// The names that the attribute's options list.
#[derive(Default)]
pub struct Named {
    pub candidates: Vec<String>,
    /// The positions of the candidates that are generic parameters.
    pub parameters: Vec<usize>,
    pub casts: Vec<String>,
}

/// How to name an item from outside the function's body.
#[derive(Clone)]
pub struct Route {
    pub path: syn::Path,
    /// The modules whose items the whole body imports.
    pub outer_globs: Vec<syn::Path>,
    /// Those whose items a block around the name imports.
    pub inner_globs: Vec<syn::Path>,
}

/// A glob import or an unknown macro, which may declare any name.
pub struct Obscurer {
    /// Where its items are visible.
    pub block: Range<Order>,
    /// Where its variables begin.
    pub position: Order,
}

pub struct Variable {
    pub name: syn::Ident,
    pub ty: TypeId,
    pub scope: Range<Order>,
    pub is_mutable: bool,
    /// Its declaration shows that it is no reference.
    pub is_plain: bool,
    /// Its declaration shows that it is one.
    pub is_reference: bool,
    pub holder: super::holder::Holder,
    /// It is part of a pattern that may fail, where its name could also be a constant's.
    pub is_refutable: bool,
    /// The closure that it is bound to for good.
    pub closure: Option<CallableId>,
    /// The variable whose `as_ptr()` it is bound to for good.
    pub points_into: Option<VariableId>,
    /// The integer literal that it is bound to for good.
    pub literal: Option<u64>,
    /// Likewise, the multiple of a const parameter.
    pub multiple: Option<u64>,
}

pub struct Callable<'a> {
    pub kind: CallableKind,
    pub home: Home,
    /// Whether it is a helper that has the attribute itself.
    pub is_vectorised: bool,
    pub parameters: Vec<Pat<'a>>,
    /// Which of them are written as references.
    pub references: Vec<bool>,
    pub result: TypeId,
    pub result_names: TypeNames<'a>,
    pub body: Block<'a>,
    pub extent: Range<Order>,
    /// The `let` or the item that gives it a name.
    pub declaration: Option<&'a syn::Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    Closure {
        moves: bool,
    },
    Function,
    /// Its types differ from call to call, so it cannot be inlined.
    Generic,
    /// Its names mean what they do in its own module.
    Lanewise(HelperKey),
}

/// Identifies a `#[lanewise]` function across crates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HelperKey(pub u64);

impl HelperKey {
    /// The name under which a helper exports whether its guesses hold. No constant has it.
    pub const IS_CONFIRMED: &str = "is confirmed";
}

/// The names in a written type that were taken for lane types.
pub type TypeNames<'a> = Vec<(&'a syn::Path, Scalar)>;

#[derive(Default)]
pub struct Block<'a> {
    pub statements: Vec<Statement<'a>>,
    pub tail: Option<Box<Expr<'a>>>,
}

#[allow(clippy::large_enum_variant, reason = "most statements are the large kind")]
pub enum Statement<'a> {
    Let {
        pat: Pat<'a>,
        value: Option<Expr<'a>>,
        otherwise: Option<Expr<'a>>,
    },
    Expr(Expr<'a>),
    /// Something that may change what the names after it mean.
    Unreadable(&'a dyn quote::ToTokens, &'static str),
}

pub struct Expr<'a> {
    pub kind: Kind<'a>,
    pub ty: TypeId,
    pub syntax: Syntax<'a>,
    /// Its own position, up to the end of its children.
    pub extent: Range<Order>,
    /// Its loops are not ours: it is under `#[scalar]` or in a macro's arguments.
    pub is_left_alone: bool,
}

/// The source of an [`Expr`].
#[derive(Clone, Copy)]
pub enum Syntax<'a> {
    Expr(&'a syn::Expr),
    /// Generated code never repeats these.
    Other(&'a dyn quote::ToTokens),
}

type Child<'a> = Box<Expr<'a>>;

pub enum Kind<'a> {
    Literal(&'a syn::Lit),
    Variable(VariableId),
    /// An index into [`Function::constants`].
    Constant(usize),
    /// A constant, a static or a function from elsewhere.
    Path(&'a syn::ExprPath),
    /// A path that only the crate's source explains, and that generated code cannot repeat.
    Item,
    /// The name of a constant from elsewhere, as a pattern.
    ConstantPattern(&'a syn::Ident),
    /// A closure, or the name of a function whose body we have.
    Callable(CallableId),
    /// `cfg!(debug_assertions)`.
    DebugAssertions,
    /// Any `cfg!` of the user's.
    Configuration(&'a syn::Macro),
    Negate(Child<'a>),
    Not(Child<'a>),
    Deref(Child<'a>),
    Borrow(Child<'a>),
    Binary(Operator, Child<'a>, Child<'a>),
    Assign(Option<Operator>, Child<'a>, Child<'a>),
    Cast(Child<'a>, TypeNames<'a>),
    /// `T::from(…)`, where `T` is listed in `types(…)`.
    Convert(Child<'a>, &'a syn::ExprPath),
    /// `T::default()`, where `T` is a number or is listed in `types(…)`.
    Default(&'a syn::ExprPath),
    Call(Child<'a>, Vec<Expr<'a>>),
    Method(Box<MethodCall<'a>>),
    Field(Child<'a>, &'a syn::Member),
    Index(Child<'a>, Child<'a>),
    Range {
        start: Option<Child<'a>>,
        end: Option<Child<'a>>,
        is_inclusive: bool,
    },
    Tuple(Vec<Expr<'a>>),
    /// The fields that are written, their values, and what gives the others.
    Struct(Vec<&'a syn::Member>, Vec<Expr<'a>>, Option<Child<'a>>),
    Array(Vec<Expr<'a>>),
    Repeat(Child<'a>, Child<'a>),
    /// `vec![…]`: the elements, or the element and the length.
    VecMacro {
        elements: Vec<Expr<'a>>,
        length: Option<Child<'a>>,
    },
    Block(Block<'a>),
    If(Child<'a>, Block<'a>, Option<Child<'a>>),
    Match(Child<'a>, Vec<Arm<'a>>),
    /// `let` as a condition, or `matches!`.
    Matches(Child<'a>, Pat<'a>, Option<Child<'a>>),
    For(Pat<'a>, Child<'a>, Block<'a>),
    /// With no condition, `loop`.
    While(Option<Child<'a>>, Block<'a>),
    /// Leaves the loop or block that starts at this position.
    Break(Option<Order>, Option<Child<'a>>),
    Continue(Option<Order>),
    Return(Option<Child<'a>>),
    Try(Child<'a>),
    /// The condition, and the values of its message.
    Assert(Child<'a>, Vec<Expr<'a>>),
    /// With the values of its message.
    Panic(Vec<Expr<'a>>),
    /// Printing or formatting. It asks nothing of its values' types.
    Format(Vec<Expr<'a>>),
    /// A construct that no kernel can hold, described in the user's terms.
    Unsupported(&'static str, Vec<Expr<'a>>),
}

pub struct MethodCall<'a> {
    pub receiver: Expr<'a>,
    pub name: String,
    pub arguments: Vec<Expr<'a>>,
    /// It unwraps a conversion of `num-traits`.
    pub cast: Option<super::library::numeric::Cast>,
    /// The first type of the turbofish.
    pub type_argument: Option<TypeId>,
    /// The same argument, taken for the length of an array.
    pub length_argument: Option<super::Length>,
    /// All of them, as the crate's methods take them.
    pub generic_arguments: Vec<TypeId>,
    pub syntax: &'a syn::ExprMethodCall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

pub struct Arm<'a> {
    pub pat: Pat<'a>,
    pub guard: Option<Expr<'a>>,
    pub body: Expr<'a>,
}

pub struct Pat<'a> {
    pub kind: PatKind<'a>,
    pub ty: TypeId,
    pub syntax: &'a dyn quote::ToTokens,
}

pub enum PatKind<'a> {
    Wild,
    Bind(VariableId, Option<Box<Pat<'a>>>),
    Reference(Box<Pat<'a>>),
    /// Its type is the written one.
    Typed(Box<Pat<'a>>, TypeNames<'a>),
    Tuple(Vec<Pat<'a>>),
    /// With the position at which its name is confirmed.
    Struct(Order, Vec<syn::Member>, Vec<Pat<'a>>),
    /// Of an enum whose variants hold data.
    Variant(&'a syn::Ident, Vec<syn::Member>, Vec<Pat<'a>>),
    /// The one at the position `rest` stands for all that the others leave.
    Array {
        elements: Vec<Pat<'a>>,
        rest: Option<usize>,
    },
    /// `Some(…)` or `Ok(…)`.
    Present(Box<Pat<'a>>),
    /// `None` or `Err(_)`.
    Absent,
    Value(Child<'a>),
    Range {
        start: Option<Child<'a>>,
        end: Option<Child<'a>>,
        is_inclusive: bool,
    },
    Or(Vec<Pat<'a>>),
    Unsupported(Vec<Pat<'a>>),
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }
}

impl quote::ToTokens for Expr<'_> {
    fn to_tokens(&self, tokens: &mut proc_macro2::TokenStream) {
        match self.syntax {
            Syntax::Expr(expr) => expr.to_tokens(tokens),
            Syntax::Other(other) => other.to_tokens(tokens),
        }
    }
}

impl<'a> Block<'a> {
    pub fn children(&self) -> Vec<&Expr<'a>> {
        let mut children = Vec::new();
        for statement in &self.statements {
            match statement {
                Statement::Let { value, otherwise, .. } => {
                    children.extend(value.iter().chain(otherwise));
                }
                Statement::Expr(expr) => children.push(expr),
                Statement::Unreadable(..) => {}
            }
        }
        children.extend(self.tail.as_deref());
        children
    }
}

impl<'a> Expr<'a> {
    /// The expressions directly within it. A closure's body is not among them.
    pub fn children(&self) -> Vec<&Self> {
        use Kind::*;
        match &self.kind {
            Literal(_) | Variable(_) | Constant(_) | ConstantPattern(_) | Path(_) | Callable(_)
            | Item | DebugAssertions | Configuration(_) | Default(_) | Continue(_) => vec![],
            Struct(_, values, rest) => values.iter().chain(rest.as_deref()).collect(),
            Negate(a)
            | Not(a)
            | Deref(a)
            | Borrow(a)
            | Cast(a, _)
            | Convert(a, _)
            | Field(a, _)
            | Try(a) => vec![a],
            Assert(holds, message) => [&**holds].into_iter().chain(message).collect(),
            Binary(_, a, b) | Assign(_, a, b) | Index(a, b) | Repeat(a, b) => vec![a, b],
            Call(callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
            Method(call) => [&call.receiver].into_iter().chain(&call.arguments).collect(),
            Range { start, end, .. } => start.iter().chain(end).map(|e| &**e).collect(),
            Tuple(all) | Array(all) | Panic(all) | Format(all) | Unsupported(_, all) => {
                all.iter().collect()
            }
            VecMacro { elements, length } => elements.iter().chain(length.as_deref()).collect(),
            Block(block) => block.children(),
            If(condition, then, otherwise) => {
                let arms = then.children().into_iter().chain(otherwise.as_deref());
                [&**condition].into_iter().chain(arms).collect()
            }
            Match(scrutinee, arms) => {
                let arms = arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body]));
                [&**scrutinee].into_iter().chain(arms).collect()
            }
            Matches(value, _, guard) => [&**value].into_iter().chain(guard.as_deref()).collect(),
            For(_, source, body) => [&**source].into_iter().chain(body.children()).collect(),
            While(condition, body) => {
                condition.as_deref().into_iter().chain(body.children()).collect()
            }
            Break(_, value) | Return(value) => value.as_deref().into_iter().collect(),
        }
    }

    /// Whether it is so plain that to evaluate it can have no effect.
    pub fn is_inert(&self) -> bool {
        matches!(self.kind, Kind::Literal(_) | Kind::Path(_) | Kind::Variable(_))
            || matches!(&self.kind, Kind::Tuple(parts) if parts.is_empty())
    }

    /// The value of an integer literal.
    pub fn integer_literal(&self) -> Option<u64> {
        match self.kind {
            Kind::Literal(syn::Lit::Int(literal)) => literal.base10_parse().ok(),
            _ => None,
        }
    }

    /// Whether it names the function's constant at `index`, or a later one. A constant that names
    /// only earlier ones cannot be defined by itself.
    pub fn mentions_constant_from(&self, index: usize) -> bool {
        matches!(self.kind, Kind::Constant(named) if named >= index)
            || self.children().iter().any(|child| child.mentions_constant_from(index))
    }

    /// Whether it names a variable for which `test` holds. A closure within it is taken to.
    pub fn mentions(&self, test: &impl Fn(VariableId) -> bool) -> bool {
        match self.kind {
            Kind::Variable(id) => test(id),
            Kind::Callable(_) => matches!(self.syntax, Syntax::Expr(syn::Expr::Closure(_))),
            _ => self.children().iter().any(|child| child.mentions(test)),
        }
    }

    /// The call, if this is one of a method.
    pub fn method(&self) -> Option<&MethodCall<'a>> {
        match &self.kind {
            Kind::Method(call) => Some(call),
            _ => None,
        }
    }
}

impl Pat<'_> {
    /// Whether it declares a variable for which `test` holds.
    pub fn declares(&self, test: &impl Fn(VariableId) -> bool) -> bool {
        use PatKind::*;
        match &self.kind {
            Bind(id, within) => test(*id) || within.as_ref().is_some_and(|pat| pat.declares(test)),
            Reference(inner) | Typed(inner, _) | Present(inner) => inner.declares(test),
            Tuple(parts)
            | Struct(_, _, parts)
            | Variant(_, _, parts)
            | Array { elements: parts, .. }
            | Or(parts)
            | Unsupported(parts) => parts.iter().any(|part| part.declares(test)),
            Wild | Absent | Value(_) | Range { .. } => false,
        }
    }
}

impl Function<'_> {
    /// The value of an integer expression, where the function's own text gives it.
    pub fn constant(&self, expr: &Expr) -> Option<u64> {
        match self.meanings.get(&expr.extent.start) {
            Some(Meaning::Constant(constant)) => {
                return constant.values.as_ref()?[0].try_into().ok();
            }
            Some(&Meaning::Length(_, length)) => return length,
            Some(_) => return None,
            None => {}
        }
        match &expr.kind {
            Kind::Binary(Operator::Sub, a, b) => self.constant(a)?.checked_sub(self.constant(b)?),
            Kind::Binary(Operator::Div, a, b) => self.constant(a)?.checked_div(self.constant(b)?),
            Kind::Variable(id) => self.variables[id.0].literal,
            Kind::Constant(index) => self.constants[*index].integer_literal(),
            Kind::Binary(Operator::Add, a, b) => self.constant(a)?.checked_add(self.constant(b)?),
            Kind::Binary(Operator::Mul, a, b) => self.constant(a)?.checked_mul(self.constant(b)?),
            _ => expr.integer_literal(),
        }
    }

    /// How many times a const parameter it is.
    pub fn multiple(&self, expr: &Expr) -> Option<u64> {
        match &expr.kind {
            Kind::Variable(id) => self.variables[id.0].multiple,
            Kind::Binary(Operator::Mul, a, b) => [(a, b), (b, a)]
                .into_iter()
                .find_map(|(a, b)| self.constant(b)?.checked_mul(self.multiple(a)?)),
            _ => None,
        }
    }

    /// Its const parameter, if it has one and no more.
    pub fn const_parameter(&self) -> Option<&syn::Ident> {
        let mut all = self.generics?.const_params();
        all.next().filter(|_| all.next().is_none()).map(|it| &it.ident)
    }

    /// Whether it is a constant, as far as its name shows.
    pub fn looks_constant(&self, expr: &Expr) -> bool {
        let name = super::spelling(expr);
        let is_named = matches!(expr.kind, Kind::Path(_) | Kind::Constant(_) | Kind::Variable(_));
        self.constant(expr).is_some()
            || (is_named
                && name.ends_with(|c: char| !c.is_lowercase())
                && name.contains(char::is_uppercase))
    }

    /// Whether the name of an item certainly means at `position` what it means where it is written.
    pub fn means_the_same(&self, name: &Expr, position: Order) -> bool {
        let (text, written) = (super::spelling(name), name.extent.start);
        let first = text.trim_start_matches('<').trim_start_matches("r#");
        let first = first.split([':', '>', '<']).next().unwrap_or_default();
        // Inner scopes end first, so they come first.
        let item_at = |position| {
            let is_it = |(own, scope): &(syn::Ident, Range<Order>)| {
                own.unraw() == first && scope.contains(&position)
            };
            self.items.iter().position(is_it)
        };
        let is_hidden = |variable: &Variable| {
            variable.name.unraw() == text
                && variable.scope.contains(&position)
                && !variable.scope.contains(&written)
        };
        let may_hide = |it: &Obscurer| it.block.contains(&position) && !it.block.contains(&written);
        item_at(written) == item_at(position)
            && !self.variables.iter().any(is_hidden)
            && !self.obscurers.iter().any(may_hide)
    }

    /// Whether a block around `position`, and not around `written`, may declare items.
    pub fn scope_differs(&self, written: Order, position: Order) -> bool {
        let blocks = self.items.iter().map(|item| &item.1);
        let mut blocks = blocks.chain(self.obscurers.iter().map(|it| &it.block));
        blocks.any(|block| block.contains(&position) && !block.contains(&written))
    }

    /// Whether a glob or a macro may have declared any name here.
    pub fn is_obscured(&self, position: Order) -> bool {
        self.obscurers.iter().any(|it| it.block.contains(&position))
    }

    /// Whether a macro after `written` may declare a variable that is in scope at `position`.
    pub fn may_be_rebound(&self, written: Order, position: Order) -> bool {
        let is_between = |it: &Obscurer| (written..=position).contains(&it.position);
        self.obscurers.iter().any(|it| is_between(it) && it.block.contains(&position))
    }

    /// Whether writing the variable's name at `position` means that variable.
    pub fn is_nameable(&self, id: VariableId, position: Order) -> bool {
        let variable = &self.variables[id.0];
        let shadows = |other: &Variable| {
            other.scope.contains(&position)
                && super::resolve::is_same_name(&other.name, &variable.name)
        };
        variable.scope.contains(&position) && !self.variables[id.0 + 1..].iter().any(shadows)
    }
}
