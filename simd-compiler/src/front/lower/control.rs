//! Blocks, branches and jumps.

use proc_macro2::TokenTree;

use super::{Flow, Guess, Label, Lowering, Place, Slot, Stop, Val, refuse};
use crate::front::refusal::Reason;
use crate::front::tree::{Arm, Block, Expr, Kind, Statement};

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn control(&mut self, expr: &'t Expr<'a>) -> Flow<Val> {
        if self.exits(expr) {
            return self.leave_loop();
        }
        let position = expr.extent.start;
        match &expr.kind {
            Kind::Block(block) => self.labelled(Label::Break(position), |this| this.block(block)),
            Kind::If(condition, then, otherwise) => self.scoped(|this| {
                let condition = this.condition(condition)?;
                let otherwise = |this: &mut Self| {
                    otherwise.as_deref().map_or(Ok(Val::Nothing), |e| this.arm_value(e))
                };
                this.branch(
                    condition,
                    |this| this.block(then).and_then(|v| this.settled(v, expr)),
                    otherwise,
                )
            }),
            Kind::Match(scrutinee, arms) => {
                let subject = self.subject(scrutinee)?;
                self.arms(&subject, arms, scrutinee)
            }
            Kind::Matches(scrutinee, pat, guard) => {
                self.guess_macro(expr);
                let subject = self.subject(scrutinee)?;
                let matches = self.bind_guarded(pat, guard.as_deref(), subject, scrutinee)?;
                Ok(Val::truth(self.guarded(matches, guard.as_deref())?))
            }
            Kind::For(..) | Kind::While(..) => self.inner_loop(expr),
            Kind::Break(Some(destination), value) => {
                let value = self.jump_value(value.as_deref())?;
                self.leave(*destination, value)
            }
            Kind::Continue(Some(destination)) => {
                self.jump_out(Label::Continue(*destination), Val::Nothing)
            }
            Kind::Return(value) => {
                let value = self.jump_value(value.as_deref())?;
                self.jump_out(Label::Return, value)
            }
            Kind::Try(optional) => {
                let (is_present, payload) = self.optional(optional)?;
                let absent = self.absent();
                self.branch(
                    is_present,
                    |_| Ok(payload),
                    |this| this.jump_out(Label::Return, absent),
                )
            }
            Kind::Assert(holds, _) => {
                self.guess_macro(expr);
                let holds = self.condition(holds)?;
                self.branch(holds, |_| Ok(Val::Nothing), Self::leave_loop)
            }
            _ => refuse(expr, Reason::UnknownExpression),
        }
    }

    pub(super) fn guess_macro(&mut self, expr: &Expr) {
        let mut tokens = quote::ToTokens::to_token_stream(expr).into_iter();
        if let (Some(TokenTree::Ident(name)), Some(TokenTree::Punct(bang))) =
            (tokens.next(), tokens.next())
            && bang.as_char() == '!'
            && name != "let"
        {
            self.guess(Guess::Macro(name));
        }
    }

    fn jump_value(&mut self, value: Option<&'t Expr<'a>>) -> Flow<Val> {
        value.map_or(Ok(Val::Nothing), |value| self.arm_value(value))
    }

    fn arm_value(&mut self, expr: &'t Expr<'a>) -> Flow<Val> {
        let value = self.value(expr)?;
        self.settled(value, expr)
    }

    /// Reads through references to lanes, so that two arms' values can be merged.
    pub(super) fn settled(&mut self, value: Val, at: &'t Expr<'a>) -> Flow<Val> {
        Ok(match value {
            Val::Ref(place) => match self.peel(place.clone()) {
                Place::Memory(view) if view.extents.is_empty() => self.load(&view, at)?,
                Place::WordPart(part) => self.read_word_part(&part, at)?,
                Place::Temporary(lane) if matches!(*lane, Val::Lane(..)) => *lane,
                _ => Val::Ref(place),
            },
            Val::Group { items, is_frozen } => {
                let items =
                    items.into_iter().map(|item| self.settled(item, at)).collect::<Flow<_>>()?;
                Val::Group { items, is_frozen }
            }
            other => other,
        })
    }

    /// Whether `expr` always ends outside the iteration. The user's own loop then runs it, so it may
    /// hold any code.
    pub(super) fn exits(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Panic(_) => true,
            Kind::Block(block) => self.block_exits(block),
            Kind::Break(..) | Kind::Continue(_) | Kind::Return(_) => !self.jumps_within(expr),
            _ => false,
        }
    }

    fn block_exits(&self, block: &Block) -> bool {
        let children = block.children();
        let ends_in_statement = matches!(block.statements.last(), Some(Statement::Expr(_)));
        (block.tail.is_some() || ends_in_statement)
            && children.last().is_some_and(|last| self.exits(last))
            && !children.iter().any(|child| self.jumps_within(child))
    }

    /// Whether `expr` holds a jump out of it to elsewhere in the iteration.
    fn jumps_within(&self, expr: &Expr) -> bool {
        let stays = match expr.kind {
            Kind::Break(Some(to), _) => {
                self.is_within(Label::Break(to)) || self.state.contains_key(&Slot::Broken(to))
            }
            Kind::Continue(Some(to)) => self.is_within(Label::Continue(to)),
            Kind::Return(_) | Kind::Try(_) => self.is_within(Label::Return),
            _ => false,
        };
        stays || expr.children().into_iter().any(|child| self.jumps_within(child))
    }

    pub(super) fn block(&mut self, block: &'t Block<'a>) -> Flow<Val> {
        if self.block_exits(block) {
            return self.leave_loop();
        }
        self.scoped(|this| {
            block.statements.iter().try_for_each(|statement| this.statement(statement))?;
            let Some(tail) = &block.tail else { return Ok(Val::Nothing) };
            let value = this.value(tail)?;
            Ok(this.detached(value))
        })
    }

    /// Replaces a reference to a variable that only refers on, since that variable may now end.
    pub(super) fn detached(&mut self, value: Val) -> Val {
        match value {
            Val::Ref(place @ Place::Local(..))
                if matches!(self.held(&place), Some(Val::Ref(_))) =>
            {
                Val::Ref(self.peel(place))
            }
            other => other,
        }
    }

    pub(super) fn statement(&mut self, statement: &'t Statement<'a>) -> Flow<()> {
        match statement {
            Statement::Expr(expr) => self.value(expr).map(drop),
            Statement::Unreadable(item, what) => refuse(*item, Reason::UnsupportedStatement(what)),
            Statement::Let { pat, value: None, .. } => {
                self.declare(pat);
                Ok(())
            }
            Statement::Let { pat, value: Some(value), otherwise } => {
                if pat.declares(&|id| self.function.variables[id.0].is_reference) {
                    self.borrow_arrays(value);
                }
                let subject = self.subject(value)?;
                let matches = self.bind(pat, subject, value)?;
                let Some(otherwise) = otherwise else { return Ok(()) };
                self.branch(matches, |_| Ok(Val::Nothing), |this| this.value(otherwise)).map(drop)
            }
        }
    }

    fn guarded(
        &mut self,
        matches: crate::ir::Value,
        guard: Option<&'t Expr<'a>>,
    ) -> Flow<crate::ir::Value> {
        let Some(guard) = guard else { return Ok(matches) };
        let fails = Val::truth(self.draft.graph.boolean(false));
        let holds =
            self.branch(matches, |this| this.condition(guard).map(Val::truth), |_| Ok(fails))?;
        self.truth(holds, guard)
    }

    fn arms(&mut self, subject: &Val, arms: &'t [Arm<'a>], scrutinee: &'t Expr<'a>) -> Flow<Val> {
        let Some((arm, rest)) = arms.split_first() else { return Err(Stop::Left) };

        self.scoped(|this| {
            let matches =
                this.bind_guarded(&arm.pat, arm.guard.as_ref(), subject.clone(), scrutinee)?;
            let chosen = this.guarded(matches, arm.guard.as_ref())?;
            // rustc checks that the arms cover every value.
            match rest.is_empty() {
                true => this.arm_value(&arm.body),
                false => this.branch(
                    chosen,
                    |this| this.arm_value(&arm.body),
                    |this| this.arms(subject, rest, scrutinee),
                ),
            }
        })
    }
}
