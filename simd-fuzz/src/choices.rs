//! The generator's decisions, kept as a tree that can be edited and replayed.
//!
//! Any tree gives a valid function, and the draw 0 always picks the simplest option. So a function
//! shrinks when its tree is pruned, and the shrinker needs to know nothing about Rust.

use fastrand::Rng;

/// Evaluates one arm, picked by weight among those whose condition holds. Shrinking tends to the
/// first.
macro_rules! choose {
    ($generator:expr; $($weight:literal $(if $open:expr)? => $arm:expr,)+) => {{
        let weights = [$(if true $(&& $open)? { $weight } else { 0 }),+];
        let chosen = $generator.choices.weighted(&weights);
        let mut arms = 0..;
        $(if arms.next() == Some(chosen) { $arm } else)+ { unreachable!() }
    }};
}

/// The draws that made one construct, and the trees of its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    /// Trees of one kind can stand in for each other.
    pub kind: &'static str,
    pub draws: Vec<u64>,
    pub children: Vec<Tree>,
}

/// A source of decisions that records what it gave.
#[derive(Default)]
pub struct Choices {
    /// Without it, what the script lacks is 0.
    rng: Option<Rng>,
    current: Node,
    ancestors: Vec<Node>,
}

#[derive(Default)]
struct Node {
    script: Tree,
    record: Tree,
}

impl Choices {
    pub fn random(seed: u64) -> Self {
        // Streams of neighbouring seeds should have nothing in common.
        let rng = Rng::with_seed(seed).fork();
        Self { rng: Some(rng), current: Node::default(), ancestors: Vec::new() }
    }

    pub fn replay(script: Tree) -> Self {
        Self { rng: None, current: Node { script, record: Tree::default() }, ancestors: Vec::new() }
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        self.draw(|rng| rng.u64(..bound as u64), |drawn| drawn % bound as u64) as usize
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.weighted(&[100 - percent, percent]) == 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Any 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.draw(|rng| rng.u64(..), |drawn| drawn)
    }

    /// The index of a weight that is not 0.
    pub fn weighted(&mut self, weights: &[u32]) -> usize {
        let options = || (0..).zip(weights).filter(|&(_, &weight)| weight > 0);
        let first = options().next().expect("one option is always open").0;
        let random = |rng: &mut Rng| {
            let ticket = rng.u32(..weights.iter().sum::<u32>());
            let mut passed = 0;
            let winner = options().find(|&(_, weight)| {
                passed += weight;
                ticket < passed
            });
            winner.map_or(first, |(index, _)| index)
        };
        let valid = |drawn| if options().any(|(index, _)| index == drawn) { drawn } else { first };
        self.draw(random, valid) as usize
    }

    fn draw(&mut self, random: impl FnOnce(&mut Rng) -> u64, fit: impl FnOnce(u64) -> u64) -> u64 {
        let Node { script, record } = &mut self.current;
        let drawn = match &mut self.rng {
            Some(rng) => random(rng),
            None => fit(script.draws.get(record.draws.len()).copied().unwrap_or(0)),
        };
        record.draws.push(drawn);
        drawn
    }

    /// Starts a part, whose draws do not disturb those around it.
    pub fn open(&mut self, kind: &'static str) {
        let Node { script, record } = &mut self.current;
        let script = script.children.get_mut(record.children.len()).map(std::mem::take);
        let record = Tree { kind, ..Tree::default() };
        let child = Node { script: script.unwrap_or_default(), record };
        self.ancestors.push(std::mem::replace(&mut self.current, child));
    }

    /// Ends the part that [`Self::open`] started.
    pub fn close(&mut self) {
        let parent = self.ancestors.pop().expect("a part is open");
        let child = std::mem::replace(&mut self.current, parent);
        self.current.record.children.push(child.record);
    }

    pub fn finish(self) -> Tree {
        self.current.record
    }
}
