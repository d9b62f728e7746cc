//! Finding the innermost loops in assembly text.

use std::collections::HashMap;
use std::fmt;

use crate::rustc;

/// The instructions of a crate, each as in `fmla v0.4s, v1.4s, v2.4s`.
pub struct Assembly {
    instructions: Vec<String>,
    /// The index of the instruction that follows each label.
    labels: HashMap<String, usize>,
}

/// An innermost loop, from its head to the branch back.
pub struct Loop<'a>(&'a [String]);

impl Assembly {
    /// Compiles `source`, in which `vectorize` and `lanewise` are in scope.
    pub fn of(triple: &str, source: &str) -> Self {
        let mut assembly = Self { instructions: Vec::new(), labels: HashMap::new() };
        let text =
            rustc::compile(triple, source, &["--crate-type=lib", "-Dwarnings", "--emit=asm=-"]);
        for line in text.unwrap_or_else(|errors| panic!("{errors}")).lines().map(str::trim) {
            if let Some(label) = line.strip_suffix(':') {
                assembly.labels.insert(label.to_owned(), assembly.instructions.len());
            } else if line.starts_with(char::is_alphabetic) {
                assembly.instructions.push(line.replace('\t', " "));
            }
        }
        assembly
    }

    /// How many instructions begin with `start`.
    pub fn count(&self, start: &str) -> usize {
        Loop(&self.instructions).count(start)
    }

    /// The innermost loop with the most instructions that begin with `start`.
    #[track_caller]
    pub fn hot_loop(&self, start: &str) -> Loop<'_> {
        let mut loops = Vec::new();
        // A loop holds no other loop, and nothing from which control cannot reach the next line.
        let mut earliest = 0;
        for (end, instruction) in self.instructions.iter().enumerate() {
            let operand = instruction.rsplit(' ').next().filter(|_| is_branch(instruction));
            let head = operand.and_then(|label| self.labels.get(label).copied());
            if let Some(head) = head.filter(|head| (earliest..=end).contains(head)) {
                loops.push(Loop(&self.instructions[head..=end]));
                earliest = head + 1;
            }
            if matches!(mnemonic(instruction), "ret" | "retq" | "b" | "br" | "jmp" | "jmpq") {
                earliest = end + 1;
            }
        }
        let hottest = loops.into_iter().max_by_key(|found| found.count(start));
        let hottest = hottest.filter(|found| found.count(start) > 0);
        hottest.unwrap_or_else(|| panic!("no loop has `{start}`:\n{}", Loop(&self.instructions)))
    }
}

impl Loop<'_> {
    /// How many instructions begin with `start`.
    pub fn count(&self, start: &str) -> usize {
        self.0.iter().filter(|instruction| instruction.starts_with(start)).count()
    }

    /// Asserts that the loop makes no call, keeps nothing on the stack, and has `exits` ways out,
    /// which leaves none for a bounds check.
    #[track_caller]
    pub fn assert_tight(&self, exits: usize) {
        let is_call = |line: &String| matches!(mnemonic(line), "bl" | "blr" | "call" | "callq");
        let uses_stack = |line: &String| line.contains("[sp") || line.contains("(%rsp");
        assert!(!self.0.iter().any(is_call), "a call in\n{self}");
        assert!(!self.0.iter().any(uses_stack), "a spill in\n{self}");
        assert_eq!(self.0.iter().filter(|line| is_branch(line)).count(), exits, "exits of\n{self}");
    }
}

impl fmt::Display for Loop<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|instruction| writeln!(f, "    {instruction}"))
    }
}

fn mnemonic(instruction: &str) -> &str {
    instruction.split(' ').next().unwrap_or_default()
}

fn is_branch(instruction: &str) -> bool {
    instruction.starts_with('j')
        || instruction.starts_with("b.")
        || matches!(mnemonic(instruction), "b" | "cbz" | "cbnz" | "tbz" | "tbnz")
}
