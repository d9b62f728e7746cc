//! Finds the hot loop in the assembly that rustc prints.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use crate::llvm::Location;
use crate::source::Mirror;

pub struct Listing<'a> {
    instructions: Vec<Instruction<'a>>,
    /// The instructions of each innermost loop.
    loops: Vec<Vec<usize>>,
    /// Those of each other loop.
    outer_loops: Vec<Vec<usize>>,
}

pub struct Instruction<'a> {
    text: &'a str,
    /// The symbol of its function.
    pub function: &'a str,
    pub location: Option<Location>,
    /// Where it may jump.
    destination: Option<usize>,
}

/// The instructions of a loop.
pub struct Body {
    pub instructions: Vec<String>,
    pub has_call: bool,
    /// Whether a pass may skip some of them.
    pub has_choice: bool,
    /// Where they come from.
    pub positions: BTreeSet<Location>,
    /// The same for each loop around it.
    pub enclosing: Vec<BTreeSet<Location>>,
}

#[derive(Default)]
pub struct Census {
    pub all: usize,
    /// Those that work on several lanes.
    pub packed: usize,
    /// A routine of the C library that they call.
    pub routine: Option<&'static str>,
}

impl<'a> Listing<'a> {
    pub fn parse(assembly: &'a str) -> Self {
        let (mut instructions, mut labels, mut files) =
            (Vec::new(), HashMap::new(), HashMap::new());
        let (mut function, mut location) = ("", None);
        for line in assembly.lines() {
            let text = without_comment(line).trim();
            let mut numbers =
                text.split_whitespace().skip(1).map(|word| word.parse::<usize>().ok());
            let mut number = || numbers.next().flatten();
            if let Some(label) = text.strip_suffix(':') {
                labels.insert(label, instructions.len());
                if !label.starts_with(['.', 'L', 'l']) {
                    (function, location) = (label, None);
                }
            } else if text.starts_with(".file") || text.starts_with(".cv_file") {
                files.extend(number().zip(Mirror::file_number(text)));
            } else if text.starts_with(".loc") || text.starts_with(".cv_loc") {
                // CodeView names the function first.
                if text.starts_with(".cv_loc") {
                    number();
                }
                let file = number().and_then(|id| files.get(&id).copied());
                let position = file.zip(number()).zip(number());
                // Line 0 stands for no position.
                let position = position.filter(|&((_, line), _)| line > 0);
                location = position.map(|((file, line), column)| Location { file, line, column });
            } else if !text.is_empty() && !text.starts_with('.') {
                instructions.push(Instruction { text, function, location, destination: None });
            }
        }
        for instruction in instructions.iter_mut().filter(|instruction| instruction.is_branch()) {
            let operand = instruction.text.rsplit([' ', '\t']).next();
            instruction.destination = operand.and_then(|label| labels.get(label).copied());
        }
        let all = all_loops(&instructions);
        let (outer_loops, loops) =
            all.iter().cloned().partition(|outer| all.iter().any(|inner| holds(outer, inner)));
        Self { instructions, loops, outer_loops }
    }

    /// What the instructions at some positions amount to, in loops or not.
    pub fn census(&self, is_ours: impl Fn(Location) -> bool) -> Census {
        let mut census = Census::default();
        for instruction in self.instructions.iter().filter(|it| it.location.is_some_and(&is_ours)) {
            census.all += 1;
            census.packed += usize::from(instruction.is_packed());
            let mut routines = ["memcpy", "memmove", "memset", "memcmp", "bcmp"].into_iter();
            census.routine =
                census.routine.or(routines.find(|name| instruction.text.contains(name)));
        }
        census
    }

    /// Of the innermost loops that `is_ours` accepts, the one with the most vector instructions,
    /// and then the longest.
    pub fn hot_loop(&self, is_ours: impl Fn(&[&Instruction]) -> bool) -> Option<Body> {
        let loops = self.loops.iter().map(|places| {
            (places, Vec::from_iter(places.iter().map(|&at| &self.instructions[at])))
        });
        let (places, body) = loops
            .filter(|(_, body)| is_ours(body))
            .max_by_key(|(_, body)| (body.iter().filter(|i| i.is_vector()).count(), body.len()))?;
        let mut jumps = body[..body.len() - 1]
            .iter()
            .filter(|i| i.falls_through())
            .filter_map(|i| i.destination);
        let positions = |places: &Vec<usize>| {
            places.iter().filter_map(|&at| self.instructions[at].location).collect()
        };
        let around = self.outer_loops.iter().filter(|outer| holds(outer, places));
        Some(Body {
            positions: positions(places),
            enclosing: around.map(positions).collect(),
            instructions: body
                .iter()
                .map(|i| Vec::from_iter(i.text.split_whitespace()).join(" "))
                .collect(),
            has_call: body.iter().any(|i| ["call", "callq", "bl", "blr"].contains(&i.mnemonic())),
            has_choice: jumps.any(|to| places.contains(&to)),
        })
    }
}

impl Instruction<'_> {
    fn mnemonic(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    fn is_branch(&self) -> bool {
        let mnemonic = self.mnemonic();
        mnemonic == "b"
            || ["j", "b.", "cbz", "cbnz", "tbz", "tbnz"]
                .iter()
                .any(|start| mnemonic.starts_with(start))
    }

    fn falls_through(&self) -> bool {
        !["b", "br", "jmp", "jmpq", "ret", "retq", "ud2", "brk"].contains(&self.mnemonic())
    }

    /// Scalar floats use vector registers too, and are copied, cleared and converted in them.
    fn is_packed(&self) -> bool {
        let mnemonic = self.mnemonic();
        let is_copy = mnemonic.contains("mov") && !self.text.contains(['(', '[']);
        let is_scalar =
            ["ss2", "sd2", "si2", "xorp", "pextr"].iter().any(|it| mnemonic.contains(it));
        self.is_vector() && !is_copy && !is_scalar
    }

    fn is_vector(&self) -> bool {
        let is_arm_vector = |word: &str| {
            word.strip_prefix(['v', 'z', 'q'])
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let is_scalar_float = ["ss", "sd"].iter().any(|suffix| self.mnemonic().ends_with(suffix));
        self.text.contains("%ymm")
            || self.text.contains("%xmm") && !is_scalar_float
            || self.text.split([' ', '\t', '{']).skip(1).any(is_arm_vector)
    }
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') {
        return "";
    }
    // A path in `.file` may hold anything.
    if line.contains('"') {
        line
    } else {
        line.split("//").next().and_then(|code| code.split(';').next()).unwrap_or(line)
    }
}

fn all_loops(instructions: &[Instruction]) -> Vec<Vec<usize>> {
    let back_edges = instructions.iter().enumerate().filter_map(|(at, instruction)| {
        let start = instruction.destination.filter(|&start| start <= at)?;
        (instructions[start].function == instruction.function).then_some(start..=at)
    });
    back_edges.filter_map(|span| cycle(instructions, span)).collect()
}

fn holds(outer: &[usize], inner: &[usize]) -> bool {
    inner[0] > outer[0] && inner.iter().all(|at| outer.binary_search(at).is_ok())
}

/// The instructions on the paths from the span's first to its last, which jumps back. Not every
/// backward jump closes a loop.
fn cycle(instructions: &[Instruction], span: RangeInclusive<usize>) -> Option<Vec<usize>> {
    let successors = |at: usize| {
        let next = instructions[at].falls_through().then_some(at + 1);
        next.into_iter().chain(instructions[at].destination).filter(|next| span.contains(next))
    };
    let (first, last) = (*span.start(), *span.end());
    let mut reached = vec![false; last - first + 1];
    let mut pending = vec![first];
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut reached[at - first], true) {
            pending.extend(successors(at));
        }
    }
    reached[last - first].then(|| span.clone().filter(|at| reached[at - first]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hot_loop_is_the_innermost_one_with_vectors() {
        let listing = Listing::parse(
            "f:\n.LBB0_1:\n\tmov x9, x0\n.LBB0_2:\n\t//APP\n\tfadd\tv0.4s, v0.4s, v1.4s\n\tb.ne .LBB0_2
            \n.LBB0_3:\n\tldr s1, [x0]\n\tfadd s0, s0, s1\n\tcbnz x2, .LBB0_3\n\tb.ne .LBB0_1
            \n.LBB0_4:\n\tmovi v0.2d, #0\n\tret\n\tmovi v1.2d, #0\n\tmovi v2.2d, #0\n\tb .LBB0_4",
        );
        assert_eq!(
            listing.hot_loop(|_| true).unwrap().instructions,
            ["fadd v0.4s, v0.4s, v1.4s", "b.ne .LBB0_2"]
        );
    }

    #[test]
    fn codeview_gives_positions() {
        let listing = Listing::parse(
            "f:\n\t.cv_file\t2 \"C:\\\\vectorize-report-source-1\" \"9F03\" 3\n.LBB0_1:
            \t.cv_loc\t0 2 7 0\n\tvaddps (%rcx), %ymm0, %ymm0\n\tjne .LBB0_1",
        );
        let at = Location { file: 1, line: 7, column: 0 };
        assert_eq!(listing.hot_loop(|_| true).unwrap().positions, [at].into());
        assert!(at.is_in(&(Location { column: 5, ..at }..Location { column: 9, ..at })));
    }

    #[test]
    fn an_exit_is_no_choice_but_a_skip_is() {
        let has_choice = |to| {
            let text = format!("f:\n.L1:\n\tje {to}\n\tincq %rax\n.L2:\n\tjne .L1\n.L3:\n\tretq");
            Listing::parse(&text).hot_loop(|_| true).unwrap().has_choice
        };
        assert!(has_choice(".L2") && !has_choice(".L3"));
    }
}
