//! Register allocation.
//!
//! Variables that copies and ties connect are gathered in bundles, and each bundle gets one
//! register for its whole life. When registers run out, the bundles that are used least densely
//! move to memory, or are computed again at each use if they are constants. Their instructions
//! then work on temporaries, and the next round allocates the rewritten code.

mod assign;
mod bundles;
mod commute;
mod liveness;

use bundles::Bundle;
pub use commute::commute;

use super::machine::{Code, Inst, Op, Place, Placed, Var};
use crate::ir::FastMap;

/// What happens to a variable when registers run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// It moves to memory.
    Ordinary,
    /// The original instruction at this index, which reads no register, is repeated at each use.
    Constant(usize),
    /// It serves one instruction, and keeps its register.
    Temporary,
    /// It is in memory already.
    Memory,
}

/// What stands in for a variable that lost its register.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Substitute {
    Memory(Var),
    Repeat(usize),
}

struct Allocator<'a> {
    original: &'a Code,
    code: Code,
    /// For each instruction of `code`, its index in `original`.
    origins: Vec<Option<usize>>,
    roles: Vec<Role>,
}

/// The code with a place for each variable, and with each tied source in its result's register.
pub fn allocate(original: &Code) -> Vec<Placed> {
    let origins = (0..original.insts.len()).map(Some).collect();
    let mut allocator =
        Allocator { original, code: original.clone(), origins, roles: roles(original) };
    loop {
        let bundles = bundles::bundles(&allocator.code, &allocator.roles);
        let places = assign::assign(&bundles, &allocator.roles);
        let outcomes = || bundles.iter().zip(&places);
        if places.contains(&None) {
            allocator.spill(outcomes().filter(|(_, place)| place.is_none()).map(|pair| pair.0));
        } else {
            return allocator
                .place(outcomes().filter_map(|(bundle, &place)| Some((bundle, place?))));
        }
    }
}

fn roles(code: &Code) -> Vec<Role> {
    let mut roles = vec![None; code.classes.len()];
    for (index, inst) in code.insts.iter().enumerate() {
        let mut is_constant = inst.op.is_pure();
        inst.each_source(|_| is_constant = false);
        inst.each_result(|var| {
            let is_constant = is_constant && roles[var.0].is_none();
            roles[var.0] = Some(if is_constant { Role::Constant(index) } else { Role::Ordinary });
        });
    }
    roles.into_iter().map(|role| role.unwrap_or(Role::Ordinary)).collect()
}

impl Allocator<'_> {
    fn var_like(&mut self, model: Var, role: Role) -> Var {
        self.roles.push(role);
        self.code.var(self.code.classes[model.0])
    }

    fn push(&mut self, inst: Inst, origin: Option<usize>) {
        self.code.insts.push(inst);
        self.origins.push(origin);
    }

    fn spill<'b>(&mut self, losers: impl Iterator<Item = &'b Bundle>) {
        let mut substitutes = vec![None; self.roles.len()];
        for strand in losers.flat_map(|bundle| &bundle.strands) {
            let memory = self.var_like(strand.vars[0], Role::Memory);
            for var in &strand.vars {
                substitutes[var.0] = match self.roles[var.0] {
                    Role::Ordinary => Some(Substitute::Memory(memory)),
                    Role::Constant(index) => Some(Substitute::Repeat(index)),
                    Role::Temporary | Role::Memory => None,
                };
            }
        }
        assert!(substitutes.iter().any(Option::is_some), "one instruction's operands always fit");

        let insts = std::mem::take(&mut self.code.insts);
        for (inst, origin) in insts.into_iter().zip(std::mem::take(&mut self.origins)) {
            self.rewrite(inst, origin, &substitutes);
        }
    }

    fn rewrite(&mut self, inst: Inst, origin: Option<usize>, substitutes: &[Option<Substitute>]) {
        let (mut sources, mut results) = (Vec::new(), Vec::new());
        inst.each_source(|var| sources.extend(substitutes[var.0].map(|with| (var, with))));
        inst.each_result(|var| results.extend(substitutes[var.0].map(|with| (var, with))));
        if sources.is_empty() && results.is_empty() {
            return self.push(inst, origin);
        }
        let names_slots = matches!(inst.op, Op::Enter | Op::Exit)
            || inst.as_copy().is_some_and(|(to, from)| substitutes[to.0] == substitutes[from.0]);

        let mut renamed = FastMap::default();
        for (var, substitute) in sources {
            if renamed.contains_key(&var) {
                continue;
            }
            let temporary = self.var_like(var, Role::Temporary);
            renamed.insert(var, temporary);
            match substitute {
                Substitute::Memory(memory) if names_slots => _ = renamed.insert(var, memory),
                Substitute::Memory(memory) => {
                    self.push(Inst::copy(temporary, memory, inst.heat), None);
                }
                Substitute::Repeat(index) => {
                    let again = self.original.insts[index].map(|_| temporary);
                    self.push(Inst { heat: inst.heat, ..again }, None);
                }
            }
        }
        let mut stores = Vec::new();
        for (var, substitute) in results {
            let Substitute::Memory(memory) = substitute else { return };
            if names_slots {
                renamed.insert(var, memory);
            } else {
                let temporary =
                    *renamed.entry(var).or_insert_with(|| self.var_like(var, Role::Temporary));
                stores.push(Inst::copy(memory, temporary, inst.heat));
            }
        }
        self.push(inst.map(|var| renamed.get(&var).copied().unwrap_or(var)), origin);
        stores.into_iter().for_each(|store| self.push(store, None));
    }

    fn place<'b>(self, outcomes: impl Iterator<Item = (&'b Bundle, Place)>) -> Vec<Placed> {
        let mut places = vec![None; self.roles.len()];
        for (bundle, first) in outcomes {
            for (index, strand) in bundle.strands.iter().enumerate() {
                let place = match first {
                    Place::Register(class, first) => Place::Register(class, first + index),
                    slot => slot,
                };
                strand.vars.iter().for_each(|var| places[var.0] = Some(place));
            }
        }
        let mut placed = Vec::new();
        for (inst, origin) in self.code.insts.iter().zip(self.origins) {
            let mut inst = inst.map(|var| places[var.0].expect("every variable is in a bundle"));
            if let Some(tied) = inst.tied
                && let Some(result) = inst.result().filter(|&result| result != tied)
            {
                placed.push(Placed { inst: Inst::copy(result, tied, inst.heat), origin: None });
                inst.tied = Some(result);
            }
            placed.push(Placed { inst, origin });
        }
        placed
    }
}
