//! Statements, exits and inner loops.

use super::{Name, Printer, lanes, list};
use crate::ir::{LoopId, ParamId, StreamId};
use crate::vector::{Extent, Reg, StageKind, Stmt};

impl Printer<'_> {
    /// A masked store is slow even if it stores nothing, so one test guards each run of them.
    pub(super) fn block(&mut self, block: &[Stmt]) {
        let has_masks = |a: &Stmt, b: &Stmt| store_mask(a).and(store_mask(b)).is_some();
        for run in block.chunk_by(has_masks) {
            let masks: Vec<Reg> = run.iter().filter_map(store_mask).collect();
            if masks.is_empty() || self.stage == StageKind::Predicated {
                self.statements(run);
            } else {
                self.line(format_args!("if {} {{", self.any(&masks)));
                self.statements(run);
                self.line("}");
            }
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for stmt in statements {
            match stmt {
                Stmt::Let(reg, inst) => self.define(*reg, self.value(*reg, inst)),
                Stmt::Assign(to, from) => {
                    self.line(format_args!("{} = {};", Name(*to), Name(*from)));
                    self.update_scalar("", *to);
                }
                Stmt::LoadRecords(fields, access) => self.load_records(fields, access),
                Stmt::Store(access, value) => self.store(access, *value),
                Stmt::StoreInterleaved(access, block, value) => {
                    let place = self.interleaved_place(access, *block);
                    self.line(format_args!("_V::store_spaced({place}, {});", Name(*value)));
                }
                Stmt::StoreRecords(access, fields) => self.store_records(access, fields),
                &Stmt::StoreRow { stream, place, bytes, start, value } => {
                    let (to, value) = (self.pointer(stream, place), Name(value));
                    self.line(format_args!("store_row::<_V, {start}, {bytes}>({to}, {value});"));
                }
                Stmt::Append(access, value) => self.append(access, *value),
                &Stmt::StoreBits { table, op, range, mask } => {
                    self.store_bits(table, op, range, mask)
                }
                Stmt::Scatter(writes) => self.scatter(writes),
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
                    self.line(format_args!("if !{} {{ break; }}", self.any(masks)));
                }
            }
        }
    }

    /// Whether any lane of the masks is set. Those of several widths are tested at the narrowest.
    fn any(&self, masks: &[Reg]) -> String {
        let ty = masks.iter().map(|&mask| self.ty(mask)).min_by_key(|ty| ty.bits());
        format!("_V::any::<{}>({})", ty.expect("a test has a mask"), union(masks))
    }

    fn leave(&mut self, masks: &[Reg], exact: bool) {
        self.line(format_args!("if {} {{", self.any(masks)));
        if self.is_counted {
            self.line("_done -= _whole;");
        }
        if exact {
            let (ty, count) = (self.ty(masks[0]), masks.len());
            let masks = list(masks.iter().copied().map(Name));
            let start = if self.is_counted { "_done" } else { "_at" };
            self.line(format_args!("_done = {start} + _V::first_set::<{ty}, {count}>([{masks}]);"));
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
        let prefetches = self.start_prefetches(id, body);
        match trips {
            Some(trips) => self.line(format_args!(
                "let mut _rounds = {};\nwhile _rounds != 0 {{\n_rounds -= 1;",
                Name(trips)
            )),
            None => self.line("loop {"),
        }
        self.line(prefetches);
        self.block(body);
        for (stream, stride) in &moves {
            self.line(format_args!("{stream} = {stream}.wrapping_offset({stride} as isize);"));
        }
        self.line(if rare { "rarely();\n}\n}" } else { "keep_rolled();\n}\n}" });
    }
}

fn store_mask(stmt: &Stmt) -> Option<Reg> {
    let (Stmt::Store(access, _) | Stmt::StoreRecords(access, _)) = stmt else { return None };
    if let Extent::Masked(mask) = access.extent { Some(mask) } else { None }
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
