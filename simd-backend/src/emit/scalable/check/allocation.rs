//! Proves that allocated code computes what the code over variables does.
//!
//! Run the allocated code on symbols: each place holds the set of variables whose current value
//! is in it. Writing a variable makes all older copies of it stale; a copy carries a set along;
//! where paths meet, only what holds on all of them is kept. The allocation is right if every
//! instruction then finds each of its variables in the place that it reads.

use std::collections::{BTreeMap, BTreeSet};

use crate::emit::scalable::machine::{Class, Code, Inst, Label, Op, Operand, Place, Placed, Var};

type State = BTreeMap<Place, BTreeSet<Var>>;

fn sources<R: Copy>(inst: &Inst<R>) -> Vec<R> {
    let mut sources = Vec::new();
    inst.each_source(|reg| sources.push(reg));
    sources
}

fn results<R: Copy>(inst: &Inst<R>) -> Vec<R> {
    let mut results = Vec::new();
    inst.each_result(|reg| results.push(reg));
    results
}

/// An instruction without its registers.
fn shape<R: Copy>(inst: &Inst<R>) -> Inst<()> {
    Inst { heat: 0, ..inst.map(|_| ()) }
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

struct Checker<'a> {
    original: &'a Code,
    /// The variables that only an instruction without sources writes, and that instruction.
    constants: BTreeMap<Var, Inst<()>>,
}

/// Checks `placed` against `original`, and says what is wrong at which instruction.
pub fn allocation(original: &Code, placed: &[Placed]) -> Result<(), String> {
    let mut writers: BTreeMap<Var, Vec<&Inst>> = BTreeMap::new();
    for inst in &original.insts {
        results(inst).into_iter().for_each(|var| writers.entry(var).or_default().push(inst));
    }
    let constants = writers.into_iter().filter_map(|(var, writers)| match writers[..] {
        [only] if only.op != Op::Enter && sources(only).is_empty() => Some((var, shape(only))),
        _ => None,
    });
    let checker = Checker { original, constants: constants.collect() };
    checker.check_order(placed)?;

    // Sets only shrink from round to round, so what a round finds missing stays missing.
    let mut at_labels: BTreeMap<usize, State> = BTreeMap::new();
    loop {
        let before = at_labels.clone();
        let mut state = Some(State::new());
        for step in placed {
            if let Some(Label(label)) = step.inst.label() {
                if let Some(state) = &state {
                    meet(at_labels.entry(label).or_insert_with(|| state.clone()), state);
                }
                if step.inst.op == Op::Label {
                    state = at_labels.get(&label).cloned();
                } else if !step.inst.falls_through() {
                    state = None;
                }
            } else if let Some(state) = &mut state {
                checker.run(step, state).map_err(|fault| format!("{fault}: {step:?}"))?;
            }
        }
        if at_labels == before {
            return Ok(());
        }
    }
}

fn meet(known: &mut State, arriving: &State) {
    for (place, vars) in known {
        vars.retain(|var| arriving.get(place).is_some_and(|there| there.contains(var)));
    }
}

impl Checker<'_> {
    /// The original instructions are all there, in order, except that constants may have moved.
    fn check_order(&self, placed: &[Placed]) -> Result<(), String> {
        let mut kept = placed.iter().filter(|step| step.origin.is_some()).peekable();
        for (index, inst) in self.original.insts.iter().enumerate() {
            match kept.next_if(|step| step.origin == Some(index)) {
                Some(step) => require(shape(&step.inst) == shape(inst), "an instruction changed")?,
                None => {
                    let is_constant =
                        inst.result().is_some_and(|var| self.constants.contains_key(&var));
                    require(is_constant, "an instruction is lost")?;
                }
            }
        }
        let adds_control = |step: &Placed| step.origin.is_none() && step.inst.label().is_some();
        require(
            kept.next().is_none() && !placed.iter().any(adds_control),
            "an instruction is stray",
        )
    }

    fn run(&self, step: &Placed, state: &mut State) -> Result<(), String> {
        let inst = &step.inst;
        check_encodable(inst)?;
        let Some(origin) = step.origin else {
            let vars = match inst.as_copy() {
                Some((_, from)) => state.get(&from).cloned().unwrap_or_default(),
                None => {
                    let repeated = shape(inst);
                    let alike = self.constants.iter().filter(|(_, known)| **known == repeated);
                    alike.map(|(&var, _)| var).collect()
                }
            };
            require(!vars.is_empty(), "the allocator moves nothing")?;
            state.extend(results(inst).into_iter().map(|place| (place, vars.clone())));
            return Ok(());
        };

        let original = &self.original.insts[origin];
        let class_fits = |var: Var, (Place::Register(class, _) | Place::Slot(class, _))| {
            require(self.original.classes[var.0] == class, "a variable is in the wrong file")
        };
        for (var, place) in sources(original).into_iter().zip(sources(inst)) {
            class_fits(var, place)?;
            let is_there = state.get(&place).is_some_and(|vars| vars.contains(&var));
            require(is_there, &format!("{var:?} is not in {place:?}"))?;
        }
        let copied = inst.as_copy().map(|(_, from)| state[&from].clone());
        for (var, place) in results(original).into_iter().zip(results(inst)) {
            class_fits(var, place)?;
            state.values_mut().for_each(|vars| _ = vars.remove(&var));
            let mut vars = copied.clone().unwrap_or_default();
            vars.insert(var);
            state.insert(place, vars);
        }
        Ok(())
    }
}

/// The architecture's demands on an instruction's registers.
fn check_encodable(inst: &Inst<Place>) -> Result<(), String> {
    let all = [results(inst), sources(inst)].concat();
    let slots = all.iter().filter(|place| matches!(place, Place::Slot(..))).count();
    let slots_fit = match inst.as_copy() {
        Some((to, from)) => slots < 2 || to == from,
        None => slots == 0 || matches!(inst.op, Op::Enter | Op::Exit),
    };
    require(slots_fit, "an operand is in memory")?;
    let is_reserved = |place: &Place| matches!(place, Place::Register(Class::X, 16..=19 | 29..));
    require(!all.iter().any(is_reserved), "a reserved register is used")?;
    require(inst.tied.is_none() || inst.tied == inst.result(), "a tie is broken")?;

    let number = |&(Place::Register(_, number) | Place::Slot(_, number)): &Place| number;
    let is_consecutive =
        |list: &[Place]| list.windows(2).all(|w| number(&w[0]) + 1 == number(&w[1]));
    let fits = |operand: &Operand<Place>| match operand {
        Operand::Guard(place, _) => number(place) < 8,
        Operand::Counter(place, _) => (8..16).contains(&number(place)),
        Operand::List(list, _) => is_consecutive(list),
        Operand::AlignedList(list, _) => is_consecutive(list) && number(&list[0]) % list.len() == 0,
        _ => true,
    };
    require(inst.operands.iter().all(fits), "a register is outside its operand's range")
}
