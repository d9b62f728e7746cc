//! Stages, statements and inner loops.

use super::{Name, Printer, lanes, list};
use crate::ir::{LoopId, ParamId, StreamId, Stride};
use crate::vector::{Alignment, Lanes, Reg, Stage, StageKind, Stmt, walk};

impl Printer<'_> {
    pub(super) fn stages(&mut self) {
        let program = self.program;
        let may_stop = program.stages.iter().any(|stage| Exits::of(stage).exact);
        if may_stop {
            self.line("let mut _stopped = false;");
        }
        // Fewer iterations than this are left, where the stage before is sure to have finished.
        let mut bound = None;
        for stage in &program.stages {
            let (step, exits) = (stage.step.0, Exits::of(stage));
            // The least `_left` for which a step runs, and the most for which only one does.
            let (least, once) = match stage.kind {
                StageKind::Whole => (step, 2 * step - 1),
                StageKind::Overlapping | StageKind::Predicated => (1, step),
                StageKind::Aligning(alignment) => {
                    self.aligning_stage(stage, alignment);
                    continue;
                }
            };
            let mut guard = format!("_left >= {least}");
            if stage.kind == StageKind::Overlapping {
                guard += &format!(" && count >= {step}");
            }
            if let Some(window) = program.window {
                guard += &format!(" && {} >= {step}", Name(window));
            }
            if may_stop {
                guard += " && !_stopped";
            }
            self.line(format_args!("if {guard} {{"));
            self.stage = stage.kind;
            self.block(&stage.enter);
            self.steps(stage, exits, least, bound.is_none_or(|bound| bound - 1 > once));
            self.block(&stage.leave);
            self.line("}");
            bound = (program.window.is_none() && !exits.inexact).then_some(step);
        }
    }

    fn aligning_stage(&mut self, stage: &Stage, alignment: Alignment) {
        let Alignment { stream, offset, least_count } = alignment;
        let element = self.program.signature.streams[stream.0].element;
        let (size, lanes) = (element.bytes(), self.lanes(element));
        self.line(format_args!(
            "let _lead = ({}.wrapping_offset({offset}).addr() / {size}).wrapping_neg() % {lanes};",
            Name(stream)
        ));
        let window = self.program.window.map(|id| format!(" && {} >= {}", Name(id), stage.step.0));
        self.line(format_args!(
            "if count >= {least_count} && _lead != 0{} {{",
            window.unwrap_or_default()
        ));
        self.stage = stage.kind;
        self.block(&stage.enter);
        self.steps(stage, Exits::of(stage), least_count, false);
        self.block(&stage.leave);
        self.line("}");
    }

    fn steps(&mut self, stage: &Stage, exits: Exits, least: u32, repeats: bool) {
        let label = if exits.exact || exits.inexact { "'steps: " } else { "" };
        let overlaps = stage.kind == StageKind::Overlapping;
        if overlaps {
            self.line("let mut _overlap: usize;");
        }
        // A counter that ends at zero needs no comparison. It takes the whole steps from `_left`.
        self.is_counted = repeats && stage.kind == StageKind::Whole;
        if self.is_counted {
            self.line(format_args!("let mut _whole = _left - _left % {least};\n_left -= _whole;"));
        }
        self.line(format_args!("{label}{}{{", if repeats { "loop " } else { "" }));
        if overlaps {
            self.line(format_args!("_overlap = {}usize.saturating_sub(_left);", stage.step.0));
            self.skip("_overlap.wrapping_neg()");
        }
        self.block(&stage.body);
        match stage.kind {
            StageKind::Aligning(_) => self.skip("_lead"),
            StageKind::Predicated => {
                self.advance(stage.step);
                self.line(format_args!("_left = _left.saturating_sub({});", stage.step.0));
            }
            StageKind::Whole | StageKind::Overlapping => {
                self.advance(stage.step);
                let counter = if self.is_counted { "_whole" } else { "_left" };
                self.line(format_args!("{counter} -= {};", stage.step.0));
            }
        }
        if overlaps && exits.inexact {
            self.line("_overlap = 0;");
        }
        if self.is_counted {
            self.line("keep_rolled();\nif _whole == 0 { break; }");
        } else if repeats {
            self.line(format_args!("keep_rolled();\nif _left < {least} {{ break; }}"));
        }
        self.line("}");
        if overlaps && exits.inexact {
            self.skip("_overlap");
        }
    }

    /// Moves on by a `usize` of iterations, which wraps to move back.
    fn skip(&mut self, iterations: &str) {
        for id in (0..self.program.signature.streams.len()).map(StreamId) {
            let (name, stride) = (Name(id), self.distance(id, 1, 0));
            self.line(format_args!(
                "{name} = {name}.wrapping_offset(({iterations} as isize).wrapping_mul({stride}));"
            ));
        }
        self.line(format_args!("_left = _left.wrapping_sub({iterations});"));
    }

    /// Moves the streams on by a step.
    fn advance(&mut self, step: Lanes) {
        for (id, stream) in self.program.signature.streams.iter().enumerate() {
            if stream.stride != Stride::Constant(0) {
                let distance = self.distance(StreamId(id), step.0, 0);
                self.line(format_args!(
                    "{0} = {0}.wrapping_offset({distance});",
                    Name(StreamId(id))
                ));
            }
        }
    }

    pub(super) fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Let(reg, inst) => self.define(*reg, self.value(*reg, inst)),
                Stmt::Assign(to, from) => {
                    self.line(format_args!("{} = {};", Name(*to), Name(*from)));
                    self.update_scalar("", *to);
                }
                Stmt::LoadRecords(fields, access) => self.load_records(fields, access),
                Stmt::Store(access, value) => self.store(access, *value),
                Stmt::StoreRecords(access, fields) => self.store_records(access, fields),
                Stmt::Leave { masks, exact } => self.leave(masks, *exact),
                Stmt::FoldInOrder { op, total, inputs } => {
                    let (ty, op, count) = (self.ty(*total), lanes::operator(*op), inputs.len());
                    let (total, inputs) = (Name(*total), list(inputs.iter().copied().map(Name)));
                    let fold = format!("_V::fold_in_order::<{ty}, {op}, {count}>");
                    self.line(format_args!("{total}_0 = {fold}({total}_0, [{inputs}]);"));
                    self.line(format_args!("{total} = _V::splat({total}_0);"));
                }
                Stmt::Loop { id, trips, rare, body } => self.inner_loop(*id, *trips, *rare, body),
                Stmt::BreakIfNone(masks) => {
                    self.line(format_args!("if !_V::any({}) {{ break; }}", union(masks)));
                }
            }
        }
    }

    fn leave(&mut self, masks: &[Reg], exact: bool) {
        self.line(format_args!("if _V::any({}) {{", union(masks)));
        if self.is_counted {
            self.line("_left += _whole;");
        }
        if exact {
            let (ty, count) = (self.ty(masks[0]), masks.len());
            let masks = list(masks.iter().copied().map(Name));
            self.line(format_args!("_left -= _V::first_set::<{ty}, {count}>([{masks}]);"));
            self.line("_stopped = true;");
        }
        self.line("break 'steps;\n}");
    }

    /// The loop moves copies of the streams' positions, so nothing has to move back.
    fn inner_loop(&mut self, id: LoopId, trips: Option<ParamId>, rare: bool, body: &[Stmt]) {
        let streams = self.program.signature.streams.iter().enumerate();
        let moves: Vec<_> = streams
            .filter_map(|(index, stream)| {
                let &(_, stride) = stream.inner_strides.iter().find(|(mover, _)| *mover == id)?;
                Some((Name(StreamId(index)), Name(stride)))
            })
            .collect();
        self.line("{");
        for (stream, _) in &moves {
            self.line(format_args!("let mut {stream} = {stream};"));
        }
        match trips {
            Some(trips) => self.line(format_args!(
                "let mut _rounds = {};\nwhile _rounds != 0 {{\n_rounds -= 1;",
                Name(trips)
            )),
            None => self.line("loop {"),
        }
        self.block(body);
        for (stream, stride) in &moves {
            self.line(format_args!("{stream} = {stream}.wrapping_offset({stride} as isize);"));
        }
        self.line(if rare { "rarely();\n}\n}" } else { "keep_rolled();\n}\n}" });
    }
}

/// The kinds of [`Stmt::Leave`] in a stage.
#[derive(Clone, Copy, Default)]
struct Exits {
    exact: bool,
    inexact: bool,
}

impl Exits {
    fn of(stage: &Stage) -> Self {
        let mut exits = Self::default();
        walk(&stage.body, &mut |stmt| match stmt {
            Stmt::Leave { exact: true, .. } => exits.exact = true,
            Stmt::Leave { exact: false, .. } => exits.inexact = true,
            _ => {}
        });
        exits
    }
}

/// The disjunction of some masks, as a balanced tree.
fn union(masks: &[Reg]) -> String {
    match masks {
        [] => unreachable!("a test has a mask"),
        [mask] => Name(*mask).to_string(),
        _ => {
            let (low, high) = masks.split_at(masks.len() / 2);
            format!("_V::or({}, {})", union(low), union(high))
        }
    }
}
