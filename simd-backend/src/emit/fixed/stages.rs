//! The loops of the stages.
//!
//! Only `_done`, the number of complete iterations, passes from stage to stage. Each finds its
//! positions in the streams from that, so a short count pays little for the stages that it skips.

use super::{Name, Printer};
use crate::ir::{StreamId, Stride};
use crate::target::Capability;
use crate::vector::{Alignment, Stage, StageKind, Stmt, walk};

impl Printer<'_> {
    pub(super) fn stages(&mut self) {
        let program = self.program;
        if program.stages.iter().any(|stage| Exits::of(stage).exact) {
            self.line("let mut _stopped = false;");
        }
        let mut progress = Progress::default();
        // An overlapping stage that nothing stops leaves the later ones only the counts below its step.
        let is_last = |stage: &Stage| {
            stage.kind == StageKind::Overlapping
                && program.window.is_none()
                && !Exits::of(stage).inexact
        };
        for (number, group) in program.stages.split_inclusive(is_last).enumerate() {
            self.line(if number == 0 { "" } else { "else" });
            self.nested_stages(group, &mut progress);
        }
    }

    /// One test passes over all the stages that are too long for the count.
    fn nested_stages(&mut self, stages: &[Stage], progress: &mut Progress) {
        let Some((stage, earlier)) = stages.split_last() else { return };
        let least_count = |stage: &Stage| match stage.kind {
            StageKind::Whole | StageKind::Overlapping => stage.step.0,
            StageKind::Predicated => 1,
            StageKind::Aligning(alignment) => alignment.least_count,
        };
        let least = earlier.iter().map(least_count).fold(least_count(stage), u32::min);
        self.line(format_args!("if count >= {least} {{"));
        self.nested_stages(earlier, progress);
        self.guarded_stage(stage, progress);
        self.line("}");
    }

    fn guarded_stage(&mut self, stage: &Stage, progress: &mut Progress) {
        let (program, step, exits) = (self.program, stage.step.0, Exits::of(stage));
        // Whether a step runs, and the most iterations for which only one does.
        let (mut guard, once) = match stage.kind {
            StageKind::Whole => (format!("count.wrapping_sub(_done) >= {step}"), 2 * step - 1),
            StageKind::Overlapping => (format!("_done != count && count >= {step}"), step),
            StageKind::Predicated => ("_done != count".into(), step),
            StageKind::Aligning(alignment) => (self.is_misaligned(alignment), u32::MAX),
        };
        if let Some(window) = program.window {
            guard += &format!(" && {} >= {step}", Name(window));
        }
        if progress.may_have_stopped {
            guard += " && !_stopped";
        }
        self.line(format_args!("if {guard} {{"));
        (self.stage, self.records) = (stage.kind, self.record_order(stage));
        self.block(&stage.enter);
        self.steps(stage, exits, progress.bound.map_or(u32::MAX, |bound| bound - 1) > once);
        self.block(&stage.leave);
        self.line("}");
        progress.may_have_stopped |= exits.exact;
        if !matches!(stage.kind, StageKind::Aligning(_)) {
            progress.bound = (program.window.is_none() && !exits.inexact).then_some(step);
        }
    }

    /// The guard of an aligning stage, which also sets `_lead`.
    fn is_misaligned(&mut self, Alignment { stream, offset, least_count }: Alignment) -> String {
        let element = self.program.signature.streams[stream.0].element;
        let (stream, size, lanes) = (Name(stream), element.bytes(), self.lanes(element));
        self.line("let mut _lead = 0;");
        // The barrier keeps LLVM from working it out for short counts too.
        format!(
            "count >= {least_count} && {{ keep_rolled(); _lead = \
             ({stream}.wrapping_offset({offset}).addr() / {size}).wrapping_neg() % {lanes}; \
             _lead != 0 }}"
        )
    }

    fn steps(&mut self, stage: &Stage, exits: Exits, repeats: bool) {
        let label = if exits.exact || exits.inexact { "'steps: " } else { "" };
        let head = format!("{label}{}{{", if repeats { "loop " } else { "" });
        // NEON's paired accesses take no index, so its long loops move pointers and count down.
        self.is_counted = repeats
            && stage.kind == StageKind::Whole
            && self.program.target.has(Capability::PairedAccesses);
        if self.is_counted {
            return self.counted_steps(stage, &head);
        }

        let step = stage.step.0;
        if matches!(stage.kind, StageKind::Whole | StageKind::Overlapping) {
            self.line(format_args!("let _last = count.wrapping_sub({step});"));
        }
        let start = match stage.kind {
            StageKind::Overlapping if repeats => "if _done < _last { _done } else { _last }",
            StageKind::Overlapping => "_last",
            _ => "_done",
        };
        self.line(format_args!("let mut _at = {start};\n{head}"));
        self.move_streams("let ", |printer, id| printer.elements(id, "_at"));
        self.block(&stage.body);
        self.line(format_args!("_at = _at.wrapping_add({step});"));
        self.line(match stage.kind {
            StageKind::Aligning(_) => "_done = _lead;",
            StageKind::Predicated => "_done = if _at < count { _at } else { count };",
            StageKind::Whole | StageKind::Overlapping => "_done = _at;",
        });
        if repeats {
            self.line("keep_rolled();");
            self.line(match stage.kind {
                StageKind::Whole => "if _at > _last { break; }",
                // The barrier keeps this a branch, which the next step need not wait for.
                StageKind::Overlapping => {
                    "if _at > _last { if _at == count { break; } keep_rolled(); _at = _last; }"
                }
                _ => "if _at >= count { break; }",
            });
        }
        self.line("}");
    }

    /// A counter that ends at zero needs no comparison. `_done` includes the steps still to run.
    fn counted_steps(&mut self, stage: &Stage, head: &str) {
        let step = stage.step.0;
        self.line("{");
        self.move_streams("let mut ", |printer, id| printer.elements(id, "_done"));
        self.line(format_args!("let mut _whole = (count - _done) / {step} * {step};"));
        self.line(format_args!("_done += _whole;\n{head}"));
        self.block(&stage.body);
        self.move_streams("", |printer, id| printer.distance(id, step, 0));
        self.line(format_args!("_whole -= {step};\nkeep_rolled();\nif _whole == 0 {{ break; }}"));
        self.line("}\n}");
    }

    /// The elements that a stream covers in a `usize` of iterations.
    fn elements(&self, stream: StreamId, iterations: &str) -> String {
        match self.distance(stream, 1, 0).as_str() {
            "1" => format!("{iterations} as isize"),
            stride => format!("({iterations} as isize).wrapping_mul({stride})"),
        }
    }

    fn move_streams(&mut self, declaration: &str, distance: impl Fn(&Self, StreamId) -> String) {
        for (id, stream) in self.program.signature.streams.iter().enumerate() {
            if stream.stride != Stride::Constant(0) {
                let (name, distance) = (Name(StreamId(id)), distance(self, StreamId(id)));
                self.line(format_args!(
                    "{declaration}{name} = {name}.wrapping_offset({distance});"
                ));
            }
        }
    }
}

/// What the stages so far leave to the next.
#[derive(Default)]
struct Progress {
    /// Fewer iterations than this are left, where the stage before is sure to have finished.
    bound: Option<u32>,
    may_have_stopped: bool,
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
