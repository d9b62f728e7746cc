//! Running both versions of a function over all cases and targets.

use simd_core::__private::{KernelRun, observe, trace};
use simd_core::{Target, with_target};

use crate::case::{Case, Observed, Placement, Recipe};
use crate::panics::{self, Panic};
use crate::{Closeness, Flavour, assert_instructions, vector_bytes};

/// One differential test. The crate's documentation describes the options.
#[expect(missing_docs, reason = "the fields are the options of `#[check]`")]
pub struct Check {
    pub plain: fn(&Case),
    pub vectorised: fn(&Case),
    pub small: bool,
    pub closeness: Closeness,
    pub panics: bool,
    pub product: bool,
    pub iterations: fn(usize) -> usize,
    pub variants: &'static [&'static str],
}

struct Outcome {
    panic: Option<Panic>,
    observed: Vec<Observed>,
    variant: Option<Target>,
    kernels: Vec<KernelRun>,
}

/// A target that runs code of its own.
struct Subject {
    target: Target,
    longest: usize,
    /// The most iterations that vector code did at that length.
    iterations: usize,
}

impl Check {
    /// A test of `vectorised` against `plain` with no option.
    pub fn new(plain: fn(&Case), vectorised: fn(&Case)) -> Self {
        Self {
            plain,
            vectorised,
            small: false,
            closeness: Closeness::default(),
            panics: false,
            product: false,
            iterations: |n| n,
            variants: &["neon", "sve", "avx2"],
        }
    }

    /// Runs the test.
    #[track_caller]
    pub fn run(&self) {
        let mut subjects = self.subjects();
        let mut limits: Vec<_> = subjects.iter().map(|subject| subject.longest).collect();
        limits.push(longest(Target::Scalar));
        limits.sort_unstable();
        limits.dedup();

        let mut panicked = false;
        for (index, recipe) in self.recipes(&limits).enumerate() {
            let expected = Outcome::of(self.plain, recipe, None);
            if let Some(panic) = expected.panic.as_ref().filter(|panic| !panic.is_overflow()) {
                assert!(self.panics, "the plain function panics: {panic:?}\n{recipe:?}");
                panicked = true;
            }
            for subject in subjects.iter_mut().filter(|subject| recipe.n <= subject.longest) {
                let iterations = self.compare(&expected, recipe, Some(subject.target));
                if recipe.n == subject.longest {
                    subject.iterations = subject.iterations.max(iterations);
                }
            }
            // The scalar variant and the size thresholds hold little that a length could upset.
            if index % 4 == 0 && recipe.n <= limits[0] {
                self.compare(&expected, recipe, None);
                let iterations = self.compare(&expected, recipe, Some(Target::Scalar));
                assert_eq!(iterations, 0, "the scalar variant ran vector code");
            }
        }

        assert_eq!(panicked, self.panics, "no case panicked");
        for Subject { target, longest, iterations } in subjects {
            // Enough for a remainder, and too little for one loop in three to stay scalar.
            let all = (self.iterations)(longest);
            assert!(
                10 * iterations >= 7 * all,
                "{target}: vector code did {iterations} of {all} iterations at n = {longest}"
            );
        }
    }

    /// Asserts which instructions the named target executes. See [`assert_instructions`].
    #[track_caller]
    pub fn run_emulated(&self, target: &str, executes: &[&str], avoids: &[&str]) {
        let target = target.parse().expect("a target's name");
        assert_instructions(target, executes, avoids, || {
            let outcome = Outcome::of(self.vectorised, calm(longest(target)), None);
            assert!(outcome.kernels.iter().any(|run| run.iterations > 0), "no vector code ran");
        });
    }

    /// Of the targets that run the same variants, only the first.
    #[track_caller]
    fn subjects(&self) -> Vec<Subject> {
        let own: Vec<Target> =
            self.variants.iter().map(|name| name.parse().expect("a target's name")).collect();
        let mut seen = Vec::new();
        let mut subjects = Vec::new();
        for target in Target::available().skip(1) {
            let outcome = Outcome::of(self.vectorised, calm(67), Some(target));
            let variant = outcome.variant.expect("the call reaches no `#[vectorize]` function");
            assert!(variant == target || !own.contains(&target), "{target} runs {variant}");
            let mut variants = vec![variant];
            variants.extend(outcome.kernels.iter().map(|run| run.variant));
            variants.dedup();
            if variants != [Target::Scalar] && !seen.contains(&variants) {
                let longest = variants.iter().copied().map(longest).fold(0, usize::max);
                subjects.push(Subject { target, longest, iterations: 0 });
                seen.push(variants);
            }
        }
        subjects
    }

    /// Every short length, those around each power of two, and each limit in every flavour.
    fn recipes(&self, limits: &[usize]) -> impl Iterator<Item = Recipe> {
        let most = limits[limits.len() - 1];
        let powers = (5..).map(|exponent| 1 << exponent).take_while(move |&power| power < most);
        let lengths = (0..=4)
            .flat_map(|n| [n; 3])
            .chain(5..31)
            .chain(powers.flat_map(|power| [power - 1, power, power + 1, power / 2 * 3 + 5]))
            .filter(move |&n| n < most)
            .chain(limits.iter().flat_map(|&n| [n; 2]));
        let flavours = match self.small {
            true => [Flavour::Small; 3],
            false => [Flavour::Edges, Flavour::Random, Flavour::Small],
        };
        let placements = [Placement::BeforeGuard, Placement::AfterGuard, Placement::Unaligned];
        lengths
            .enumerate()
            .map(move |(index, n)| Recipe {
                n,
                flavour: flavours[index % 3],
                placement: placements[(index + index / 3) % 3],
                seed: index as u64,
            })
            .chain(limits.iter().copied().map(calm))
    }

    /// Returns how many iterations vector code did.
    #[track_caller]
    fn compare(&self, expected: &Outcome, recipe: Recipe, target: Option<Target>) -> usize {
        let actual = Outcome::of(self.vectorised, recipe, target);
        if expected.panic.as_ref().is_some_and(Panic::is_overflow) {
            return 0;
        }
        let context = format_args!("target {target:?}, {recipe:?}");
        assert_eq!(actual.panic, expected.panic, "the vectorised panic is on the left; {context}");
        for (Observed { name, values }, got) in expected.observed.iter().zip(&actual.observed) {
            assert_eq!(got.values.len(), values.len(), "{name} differs in length; {context}");
            for (index, (&plain, &vector)) in values.iter().zip(&got.values).enumerate() {
                assert!(
                    self.closeness.accepts(plain, vector),
                    "value {index} of {name} is {vector:?} and should be {plain:?}; {context}"
                );
            }
        }
        let runs = actual.kernels.iter().map(|run| run.iterations);
        if self.product { runs.max().unwrap_or(0) } else { runs.sum() }
    }
}

impl Outcome {
    #[track_caller]
    fn of(call: fn(&Case), recipe: Recipe, target: Option<Target>) -> Self {
        let case = Case::new(recipe);
        let run = || trace(|| observe(|| panics::catch(|| call(&case))));
        let ((panic, variant), kernels) =
            target.map_or_else(run, |target| with_target(target, run));
        match case.finish() {
            Ok(observed) => Self { panic, observed, variant, kernels },
            Err(name) => panic!("a store landed beside {name}; target {target:?}, {recipe:?}"),
        }
    }
}

/// Past the widest unrolled step, and one short of a multiple of every step, so that all stages run.
fn longest(variant: Target) -> usize {
    16 * vector_bytes(variant) - 1
}

fn calm(n: usize) -> Recipe {
    Recipe { n, flavour: Flavour::Calm, placement: Placement::BeforeGuard, seed: u64::MAX }
}
