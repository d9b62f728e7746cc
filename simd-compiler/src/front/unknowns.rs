//! Lowering stops at the first thing that it cannot see. This finds the others in the same loop,
//! so that one round of errors is enough.

use super::chain::{Pieces, Source};
use super::library::{Item, is_method_of_numbers};
use super::refusal::{Reason, Refusal, Subject, TypeProblem, refusal};
use super::site::Site;
use super::tree::{CallableId, Expr, Function, Kind};
use super::{Length, Type, TypeId, unknown};

/// `first`, and if it is about something unseen, the loop's other refusals of that kind.
pub fn all<'t, 'a>(
    function: &'t Function<'a>,
    site: &'t Expr<'a>,
    first: &Refusal,
) -> Vec<Refusal> {
    use TypeProblem::{Opaque, OpaqueElements, Unknown, UnknownElements};
    let is_type = match &first.reason {
        Reason::Type(_, Unknown(_) | UnknownElements(_) | Opaque(_) | OpaqueElements(_)) => true,
        Reason::UnknownFunction(..) | Reason::UnknownMethod(_) => false,
        _ => return vec![first.clone()],
    };
    let mut search =
        Search { function, found: Vec::new(), entered: Vec::new(), explained: Vec::new() };
    search.site(site);
    let Search { mut found, explained, .. } = search;
    // To see a function is to see the types around it too.
    found.retain(|(ty, _)| ty.is_none_or(|ty| !explained.contains(&ty)));
    let same = found.iter().position(|it| it.1.reason == first.reason);
    if let Some(same) = same.or_else(|| found.iter().position(|it| is_type && it.0.is_some())) {
        found.remove(same);
    }
    [first.clone()].into_iter().chain(found.into_iter().map(|it| it.1)).collect()
}

/// A refusal for a sequence in the loop that only its use shows to be one. rustc would make a wrong
/// guess an error, which `best_effort` must not risk.
pub fn doubt(function: &Function, site: &Expr) -> Option<Refusal> {
    function.reached(site).into_iter().find_map(|part| {
        let sequence = match &part.kind {
            Kind::For(_, sequence, _) | Kind::Index(sequence, _) => sequence,
            Kind::Method(call)
                if call.name.contains("iter") || Pieces::named(&call.name).is_some() =>
            {
                &call.receiver
            }
            _ => return None,
        };
        let is_assumed = matches!(function.types[sequence.ty], Type::Sequence(_, Length::Assumed));
        let problem = TypeProblem::UnknownElements(Subject::Variable);
        is_assumed.then(|| refusal(sequence, Reason::Type(unknown::quoted(sequence), problem)))
    })
}

struct Search<'t, 'a> {
    function: &'t Function<'a>,
    /// Each with the type that it is about.
    found: Vec<(Option<TypeId>, Refusal)>,
    entered: Vec<CallableId>,
    /// The types that unseen functions take or give.
    explained: Vec<TypeId>,
}

impl<'t, 'a> Search<'t, 'a> {
    fn site(&mut self, site: &'t Expr<'a>) {
        if let Ok(Site { source: Some(source), .. }) = Site::read(site, self.function) {
            self.leaves(&source);
        }
        match &site.kind {
            Kind::For(_, source, body) => {
                self.functions(source);
                body.children().into_iter().for_each(|part| self.visit(part));
            }
            Kind::While(..) => self.visit(site),
            _ => self.functions(site),
        }
    }

    fn leaves(&mut self, source: &Source) {
        match source {
            Source::Elements { sequence, .. } | Source::Pieces { sequence, .. } => {
                if let Type::Sequence(element, _) = self.function.types[sequence.ty] {
                    self.note_type(element, |function| {
                        unknown::explain_elements(function, sequence, element)
                    });
                }
            }
            Source::Zip(left, right, _) => {
                [left, right].into_iter().for_each(|side| self.leaves(side))
            }
            Source::Adapted { inner, .. } => self.leaves(inner),
            _ => {}
        }
    }

    /// Of a chain, only the closures run in the loop.
    fn functions(&mut self, chain: &'t Expr<'a>) {
        match self.function.callable_named(chain) {
            Some(_) => self.visit(chain),
            None => chain.children().into_iter().for_each(|part| self.functions(part)),
        }
    }

    fn note_type(&mut self, ty: TypeId, explain: impl FnOnce(&Function) -> Refusal) {
        let root = self.function.types.root(ty);
        if matches!(self.function.types[ty], Type::Unknown(_))
            && self.found.iter().all(|it| it.0 != Some(root))
        {
            self.found.push((Some(root), explain(self.function)));
        }
    }

    fn note_call(&mut self, call: &Expr, refusal: Refusal) {
        let types = call.children().into_iter().chain([call]);
        self.explained.extend(types.map(|part| self.function.types.root(part.ty)));
        if self.found.iter().all(|it| it.1.reason != refusal.reason) {
            self.found.push((None, refusal));
        }
    }

    fn visit(&mut self, expr: &'t Expr<'a>) {
        let function = self.function;
        if let Some(id) = function.callable_named(expr).filter(|id| !self.entered.contains(id)) {
            self.entered.push(id);
            function.callables[id.0].body.children().into_iter().for_each(|part| self.visit(part));
        }
        let mut children = expr.children();
        match &expr.kind {
            _ if may_leave(expr) => return,
            Kind::If(condition, then, otherwise)
                if then.children().last().is_some_and(|it| may_leave(it)) =>
            {
                children = [condition].into_iter().chain(otherwise).map(|part| &**part).collect();
            }
            Kind::Assert(..) => children.truncate(1),
            Kind::Binary(_, left, _) | Kind::Assign(_, left, _) | Kind::Negate(left) => {
                self.note_type(left.ty, |function| unknown::explain(function, left, left.ty));
            }
            Kind::Cast(value, _) if matches!(value.kind, Kind::Index(..)) => {
                self.note_type(value.ty, |function| unknown::explain(function, value, value.ty));
            }
            Kind::Call(callee, _) => {
                if let Kind::Path(path) = callee.kind
                    && !function.meanings.contains_key(&callee.extent.start)
                    && Item::at(path).is_none()
                    && function.named_call(path).is_none()
                {
                    self.note_call(expr, unknown::explain_function(callee));
                }
            }
            Kind::Method(call) if matches!(function.types[call.receiver.ty], Type::Unknown(_)) => {
                let receiver = &call.receiver;
                if matches!(receiver.kind, Kind::Method(_) | Kind::Call(..)) {
                    // Its arguments' types follow from the receiver's.
                    self.explained.push(function.types.root(expr.ty));
                    children.truncate(1);
                } else if is_method_of_numbers(&call.name) {
                    self.note_type(receiver.ty, |function| {
                        unknown::explain(function, receiver, receiver.ty)
                    });
                } else if !matches!(call.name.as_str(), "len" | "is_empty")
                    && function.named_method(call, &function.types).is_none()
                {
                    self.note_call(
                        expr,
                        refusal(&call.syntax.method, Reason::UnknownMethod(call.name.clone())),
                    );
                }
            }
            _ => {}
        }
        children.into_iter().for_each(|part| self.visit(part));
    }
}

/// Whether it may be on the way out of the loop, where any code is allowed.
fn may_leave(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Block(block) => block.children().last().is_some_and(|last| may_leave(last)),
        kind => matches!(kind, Kind::Panic(_) | Kind::Return(_) | Kind::Break(..)),
    }
}
