//! Notes what a run has taken for granted about names, methods and captures, for rustc to confirm.

use quote::quote;

use super::{Lowering, Place, Slot, Val};
use crate::front::draft::{HostId, HostType, Input, Probe, Step, intern};
use crate::front::guess::{Guess, Guessed, Method, outside_name};
use crate::front::tree::{
    CallableId, CallableKind, Expr, HelperKey, Kind, Syntax, TypeNames, VariableId,
};
use crate::front::{Scalar, Type, TypeId};
use crate::ir::{Ty, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    /// Notes a guess in the scope of the current code.
    pub(super) fn guess(&mut self, guess: Guess<'a>) {
        let is_declared_outside = |id: &CallableId| {
            let callable = &self.function.callables[id.0];
            callable.declaration.is_some() && callable.extent.start < self.position
        };
        let within = self.calls.iter().map(|call| call.0).rfind(is_declared_outside);
        self.guess_within(within, guess);
    }

    /// A `#[lanewise]` function's guesses are confirmed where it is defined.
    pub(super) fn guess_within(&mut self, within: Option<CallableId>, guess: Guess<'a>) {
        if self.is_own() {
            intern(&mut self.findings.guesses, Guessed { guess, within });
        }
    }

    /// Notes a guess that names nothing of the user's scopes, and so holds or fails for a helper too.
    pub(super) fn premise(&mut self, guess: Guess<'a>) {
        intern(&mut self.findings.guesses, Guessed { guess, within: None });
    }

    pub(super) fn guess_names(&mut self, names: &TypeNames<'a>) {
        names.iter().for_each(|&(path, scalar)| self.guess(Guess::TypeName(path, scalar)));
    }

    /// The user's loop runs, since nothing can confirm a guess.
    pub fn give_up(&mut self) {
        let never = self.draft.graph.boolean(false);
        self.guard(never);
    }

    /// Says whether the name is spelled like a binding of another macro expansion.
    pub(super) fn confirm_hygiene(&mut self, name: &Expr) -> bool {
        let namesakes = self.function.namesakes.get(&name.extent.start);
        let namesakes = namesakes.filter(|_| name.children().is_empty());
        namesakes.into_iter().flatten().for_each(|guess| self.guess(guess.clone()));
        namesakes.is_some()
    }

    pub(super) fn confirm_callee(&mut self, id: CallableId, mut callee: &'t Expr<'a>) {
        while let Kind::Borrow(inner) = &callee.kind {
            callee = inner;
        }
        let callable = &self.function.callables[id.0];
        let may_be_hidden = match callee.kind {
            Kind::Variable(_) => matches!(callable.kind, CallableKind::Closure { .. }),
            _ => self.function.is_obscured(callee.extent.start),
        };
        if !self.confirm_hygiene(callee)
            && may_be_hidden
            && callable.declaration.is_some()
            && callable.extent.start < self.position
            && let Syntax::Expr(syn::Expr::Path(path)) = callee.syntax
        {
            // A check before a closure cannot name what that declares, which only a macro could hide.
            let extent = |it: CallableId| &self.function.callables[it.0].extent;
            let is_named = |it: &CallableId| self.function.callables[it.0].declaration.is_some();
            let around = self
                .calls
                .iter()
                .map(|call| call.0)
                .filter(is_named)
                .rfind(|&it| extent(it).start < self.position);
            let is_closure = |it: CallableId| {
                matches!(self.function.callables[it.0].kind, CallableKind::Closure { .. })
            };
            if !around
                .is_some_and(|it| is_closure(it) && extent(it).contains(&callable.extent.start))
            {
                self.guess(Guess::Callee(path, id));
            } else if self.function.is_obscured(callee.extent.start) {
                self.give_up();
            }
        }
    }

    /// The function and the macro of one name could come from different places. So could those of
    /// the helpers that it calls, which it confirms itself.
    pub(super) fn confirm_helper(&mut self, key: HelperKey, callee: &'t Expr<'a>) {
        self.guard_on(Step::Exported(key, HelperKey::IS_CONFIRMED.to_owned()), quote!(), callee);
        if !self.is_own() {
            return;
        }
        match callee.syntax {
            Syntax::Expr(syn::Expr::Path(path)) => match self.name_of(path, callee) {
                Some(name) => self.guard_on(Step::IsHelper(key, name.to_string()), name, callee),
                None => self.give_up(),
            },
            _ => self.give_up(),
        }
    }

    /// Guards a `bool` that Rust code works out.
    fn guard_on(&mut self, step: Step, tokens: proc_macro2::TokenStream, at: &Expr) {
        if let Place::Host { id, .. } = self.host(step, HostType::Known(Scalar::BOOL), tokens, at) {
            let holds = self.draft.input(Input::Read(id), Ty::Bool);
            self.guard(holds);
        }
    }

    /// Guards something about a place outside the loop.
    pub(super) fn probe(&mut self, place: &Place, probe: Probe, at: &Expr) {
        if let &Place::Host { id, .. } = place {
            self.guard_on(Step::Probe(id, probe), quote!(), at);
        }
    }

    /// Makes sure that a method of a sequence is the slice's.
    pub(super) fn confirm_slice_method(&mut self, sequence: &Place, method: Method, at: &Expr) {
        let is_host = matches!(sequence, Place::Host { .. });
        if (!is_host || self.is_own_body) && self.is_spelled(at.ty) {
            self.guess(Guess::Method(method.clone(), at.ty));
        }
        self.probe(sequence, Probe::Method(method), at);
    }

    /// Whether generated code can name the type: a lane, or arrays of lanes.
    pub(super) fn is_spelled(&self, ty: TypeId) -> bool {
        match self.function.types[ty] {
            Type::Scalar(_) | Type::Candidate(_) => true,
            Type::Sequence(element, _) => match &self.function.types[element] {
                Type::Sequence(_, length) if !length.is_constant() => false,
                _ => self.is_spelled(element),
            },
            _ => false,
        }
    }

    /// The place outside the loop that a lane was read from, which may hold a reference to it.
    pub(super) fn origin(&self, lane: Value) -> Option<HostId> {
        let Input::Read(id) = self.draft.input_of(lane)? else { return None };
        matches!(
            self.draft.hosts[id.0].step,
            Step::Variable(_) | Step::Field(..) | Step::Outside(_)
        )
        .then_some(id)
    }

    /// Notes that no kernel makes and drops this value.
    pub(super) fn discard(&mut self, expr: &Expr<'a>) {
        if let Kind::Path(path) = expr.kind {
            self.guess(Guess::Discarded(path));
        }
    }

    /// The closure or function outside the loop in which `expr` is written.
    pub(super) fn outside_callable(&self, expr: &Expr) -> Option<CallableId> {
        let extent = |id: &CallableId| &self.function.callables[id.0].extent;
        let calls = self.calls.iter().map(|call| call.0);
        calls
            .filter(|id| {
                extent(id).contains(&expr.extent.start) && extent(id).start < self.position
            })
            .min_by_key(|id| extent(id).start)
    }

    /// The running `move` closure that was made before the loop, and that took this variable.
    pub(super) fn owner_of(&self, variable: VariableId) -> Option<CallableId> {
        let declared = self.function.variables[variable.0].scope.start;
        let (id, _) = *self.calls.last().filter(|_| self.is_own())?;
        let callable = &self.function.callables[id.0];
        let is_owner = callable.kind == CallableKind::Closure { moves: true }
            && callable.declaration.is_some()
            && (declared..self.position).contains(&callable.extent.start);
        is_owner.then_some(id)
    }

    /// A field of a variable that a closure owns, which the code at the loop may not name.
    pub(super) fn copied_capture(&mut self, field: &'t Expr<'a>) -> Option<Place> {
        let mut root = field;
        while let Kind::Field(base, _) = &root.kind {
            root = base;
        }
        let (&Kind::Variable(id), Syntax::Expr(syntax)) = (&root.kind, field.syntax) else {
            return None;
        };
        let is_constant =
            !self.function.variables[id.0].is_mutable && !self.state.contains_key(&Slot::Local(id));
        let closure = self.owner_of(id).filter(|_| is_constant && self.scalar(field.ty).is_some());
        self.guess_within(Some(closure?), Guess::Copied(syntax, field.extent.start));
        let name = outside_name(field.extent.start);
        let (tokens, ty) = (quote!((*#name)), HostType::Inferred(field.ty));
        Some(self.host(Step::Outside(tokens.to_string()), ty, tokens, field))
    }

    /// A closure may capture what a reference leads to, and the reference may then be changed.
    pub(super) fn confirm_capture(&mut self, place: &Place, expr: &'t Expr<'a>) {
        let (Place::Host { .. }, Some(closure), Syntax::Expr(syntax)) =
            (place, self.outside_callable(expr), expr.syntax)
        else {
            return;
        };
        let mut root = expr;
        while let Kind::Field(base, _) | Kind::Deref(base) = &root.kind {
            root = base;
        }
        let Kind::Variable(id) = root.kind else { return };
        let variable = &self.function.variables[id.0];
        let may_change = (variable.is_mutable && !variable.is_plain)
            || matches!(expr.kind, Kind::Field(..))
            || self.function.may_be_rebound(expr.extent.start, self.position);
        if may_change && self.names_root(expr) {
            // Only the whole path is captured, and the rest of its parent may be borrowed.
            let is_parent = |guessed: &Guessed| matches!(guessed.guess, Guess::Capture(_, at) if expr.extent.contains(&at));
            self.findings.guesses.retain(|guessed| !is_parent(guessed));
            self.guess_within(Some(closure), Guess::Capture(syntax, expr.extent.start));
        }
    }

    /// Guards that a value is no reference, unless it certainly is one.
    pub(super) fn is_reference(&mut self, value: &Val, at: &Expr) -> bool {
        if let &Val::Lane(lane, _) = value
            && let Some(id) = self.origin(lane)
        {
            self.probe(&Place::Host { id, derefs: 0 }, Probe::IsPlain, at);
        }
        matches!(value, Val::Ref(_))
    }
}
