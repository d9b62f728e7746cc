//! The instructions that a call executes, from QEMU's log.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use crate::tool;

/// A longer trace is modelled from this many instructions, in runs that are spread over all of it.
const SAMPLE: usize = 32_000;
/// The length of each run, which is more than a core has in flight.
const RUN: usize = 500;

/// The encodings of instructions that execute one after the other.
pub type Block = Rc<[u32]>;

/// The blocks of one call, in the order of execution.
#[derive(Default)]
pub struct Trace(pub Vec<Block>);

impl Trace {
    pub fn instructions(&self) -> usize {
        self.0.iter().map(|block| block.len()).sum()
    }

    /// All instructions in one run, or a fair sample of them in several.
    pub fn sample(&self) -> Vec<Vec<u32>> {
        let all = Vec::from_iter(self.0.iter().flat_map(|block| block.iter().copied()));
        if all.len() <= SAMPLE {
            return vec![all];
        }
        let stretch = all.len() / (SAMPLE / RUN);
        let run = |(number, stretch): (usize, &[u32])| {
            // Multiples of the golden ratio fall in step with no loop.
            let place = (number as f64 * 0.618_033_988_75).fract();
            stretch[(place * (stretch.len() - RUN) as f64) as usize..][..RUN].to_vec()
        };
        all.chunks_exact(stretch).enumerate().map(run).collect()
    }
}

/// One trace for each pair of markers that the guest passes.
pub fn record(qemu: &mut Command) -> Result<Vec<Trace>> {
    qemu.env("QEMU_LOG", "in_asm,exec,nochain").stderr(Stdio::piped());
    let mut child = qemu.spawn().with_context(|| tool::cannot_start(qemu))?;
    let traces = parse(BufReader::new(child.stderr.take().expect("a pipe")));
    ensure!(child.wait()?.success(), "{qemu:?} failed");
    traces
}

/// QEMU lists a block's instructions once, just before the first line that says that it executes.
fn parse(log: impl BufRead) -> Result<Vec<Trace>> {
    let (mut traces, mut current) = (Vec::new(), None::<Trace>);
    let (mut blocks, mut listed) = (HashMap::<u64, Block>::new(), Vec::new());
    for line in log.lines() {
        let line = line?;
        let garbled = || format!("QEMU logged `{line}`");
        if line.starts_with("0x") {
            let word = line.split_whitespace().nth(1).with_context(garbled)?;
            listed.push(u32::from_str_radix(word, 16).with_context(garbled)?);
        } else if line.starts_with("Trace ") {
            let address = line.split('/').nth(1).with_context(garbled)?;
            let address = u64::from_str_radix(address, 16).with_context(garbled)?;
            if !listed.is_empty() {
                blocks.insert(address, std::mem::take(&mut listed).into());
            }
            if line.contains("trace_starts") {
                current = Some(Trace::default());
            } else if line.contains("trace_ends") {
                traces.extend(current.take());
            } else if let Some(trace) = &mut current {
                trace.0.push(blocks.get(&address).with_context(garbled)?.clone());
            }
        }
    }
    Ok(traces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_has_each_execution_between_the_markers() {
        let log = "IN: trace_starts\n0x10:  d65f03c0  ret\nTrace 0: 0x7f [0/10/0/0] trace_starts
IN: f\n0x20:  f1000400  subs x0, x0, #1\n0x24:  54ffffe1  b.ne #0x20\nTrace 0: 0x7f [0/20/0/0] f
Trace 0: 0x7f [0/20/0/0] f\nIN: trace_ends\n0x30:  d65f03c0  ret\nTrace 0: 0x7f [0/30/0/0] trace_ends
Trace 0: 0x7f [0/20/0/0] f";
        let traces = parse(log.as_bytes()).unwrap();
        assert_eq!(traces.len(), 1);
        assert_eq!(traces[0].sample(), [[0xf1000400, 0x54ffffe1, 0xf1000400, 0x54ffffe1]]);
    }

    #[test]
    fn a_sample_keeps_the_share_of_each_phase() {
        let round = [[Block::from([1; 10])].as_slice(), &vec![Block::from([2; 10]); 3]].concat();
        let phases = round.iter().flat_map(|block| vec![block.clone(); 400]);
        let sample = Trace(phases.cycle().take(64 * 1600).collect()).sample().concat();
        let share = sample.iter().filter(|&&word| word == 1).count() as f64 / SAMPLE as f64;
        assert!((share - 0.25).abs() < 0.02, "{share}");
    }
}
