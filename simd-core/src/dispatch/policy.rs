//! All that decides a dispatch, in one word.

use simd_targets::CoreKind;

use crate::target::{Target, TargetSet};

/// The rules for choosing among variants.
///
/// ```text
/// │ threads that override or observe │ kind of core │ the pinned target, if any │ barred targets │
///                                   29             26                          13                0
/// ```
///
/// Every set bit is a reason to pass over some variant, so each variant costs one test against a
/// constant mask. On 32 bits the count of threads may wrap, but then there is nothing to choose.
#[derive(Clone, Copy)]
pub(super) struct Policy(pub(super) usize);

const TARGETS: usize = Target::ALL.len();
const BARRED: usize = (1 << TARGETS) - 1;
const PINNED: usize = BARRED << TARGETS;
const KINDS: usize = ((1 << CoreKind::ALL.len()) - 1) << (2 * TARGETS);
const THREADS: usize = !(BARRED | PINNED | KINDS);
/// Scalar is barred only before detection.
const INDECISIVE: usize = THREADS | 1 << Target::Scalar as usize;

/// A variant's place in a ranking, and the kinds of core that pass over it: bit `1 << kind` for each.
///
/// A variant may have several places, and no kind passes over its last.
#[derive(Clone, Copy)]
pub struct Rank(pub Target, pub u8);

/// What a ranking lists. A bare target has its place on every core.
pub trait Ranked: Copy {
    /// Its place.
    fn rank(self) -> Rank;
}

impl Ranked for Rank {
    #[inline(always)]
    fn rank(self) -> Rank {
        self
    }
}

impl Ranked for Target {
    #[inline(always)]
    fn rank(self) -> Rank {
        Rank(self, 0)
    }
}

#[cfg(feature = "std")]
impl Policy {
    /// Picks nothing.
    pub(super) const UNDETECTED: Self = Self(BARRED);
    /// What a thread adds to the shared policy to send all dispatchers down the slow path.
    pub(super) const ONE_THREAD: usize = 1 << THREADS.trailing_zeros();

    /// Picks `target`'s variant, else the best one that it implies. That is the same on every core.
    pub(super) const fn pinned_to(target: Target) -> Self {
        Self(Self::best_of(target.lineage(), CoreKind::V2).0 | 1 << TARGETS << target as usize)
    }

    /// The policy of a thread that overrides nothing.
    pub(super) const fn without_threads(self) -> Self {
        Self(self.0 & !THREADS)
    }
}

impl Policy {
    /// Picks the best variant among `targets`.
    pub(super) const fn best_of(targets: TargetSet, kind: CoreKind) -> Self {
        Self(BARRED & !(targets.0 as usize) | 1 << (2 * TARGETS) << kind as usize)
    }

    /// Whether [`Self::pick`] has an answer.
    #[inline(always)]
    pub(super) fn is_decisive(self) -> bool {
        self.0 & INDECISIVE == 0
    }

    #[inline(always)]
    pub(super) fn is_unconstrained(self) -> bool {
        self.0 & (INDECISIVE | PINNED) == 0
    }

    #[inline(always)]
    pub(super) fn is_pinned(self) -> bool {
        self.pin() != 0
    }

    /// The bit of the pinned target, or 0.
    #[inline(always)]
    pub(super) fn pin(self) -> u32 {
        (self.0 & PINNED) as u32
    }

    /// Slice patterns, unlike iterators, make no calls in a debug build.
    #[inline(always)]
    pub(super) fn pick(self, ranked: &[impl Ranked]) -> Option<Target> {
        let mut all = 0;
        let mut rest = ranked;
        while let [place, tail @ ..] = rest {
            all |= 1 << place.rank().0 as usize;
            rest = tail;
        }
        rest = ranked;
        while let [place, tail @ ..] = rest {
            let Rank(variant, kinds) = place.rank();
            let own = 1 << variant as usize;
            // A pinned target's own variant wins even if it ranks below one that it implies.
            let reasons = (kinds as usize) << (2 * TARGETS) | (all & !own) << TARGETS | own;
            if self.0 & (THREADS | reasons) == 0 {
                return Some(variant);
            }
            rest = tail;
        }
        if self.is_decisive() { Some(Target::Scalar) } else { None }
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;
    use CoreKind::*;
    use Target::*;

    #[test]
    fn the_best_available_variant_wins() {
        let ranked = [Sme2, Sve, I8mm, Neon];
        for (cpu, best) in [(Sme2, Sme2), (Sme, I8mm), (Fp8, Sve), (Bf16, Neon), (Avx2, Scalar)] {
            assert_eq!(Policy::best_of(cpu.lineage(), V2).pick(&ranked), Some(best), "{cpu}");
        }
    }

    #[test]
    fn a_pin_picks_its_own_variant_else_the_best_that_it_implies() {
        let ranked = [I8mm, Neon, Sve];
        for (pin, best) in [(Sve, Sve), (Sve2, Neon), (Sme, I8mm), (Scalar, Scalar)] {
            assert_eq!(Policy::pinned_to(pin).pick(&ranked), Some(best), "{pin}");
        }
    }

    #[test]
    fn a_place_counts_only_on_its_own_kinds_of_core() {
        let ranked = [Rank(Sve, 1 << V2 as u8), Rank(Neon, 0), Rank(Sve, 0)];
        for (kind, best) in [(V2, Neon), (V1, Sve), (A64fx, Sve)] {
            assert_eq!(Policy::best_of(Sve.lineage(), kind).pick(&ranked), Some(best));
            assert_eq!(Policy::best_of(Neon.lineage(), kind).pick(&ranked), Some(Neon));
        }
        for (pin, best) in [(Sve, Sve), (Neon, Neon), (Sve2, Neon)] {
            assert_eq!(Policy::pinned_to(pin).pick(&ranked), Some(best), "{pin}");
        }
    }

    #[test]
    fn nothing_is_picked_before_detection_or_under_an_override() {
        let overridden = Policy(Policy::best_of(Neon.lineage(), V2).0 + Policy::ONE_THREAD);
        for ranked in [&[][..], &[Neon], &[Neon, Scalar]] {
            assert_eq!(Policy::UNDETECTED.pick(ranked), None);
            assert_eq!(overridden.pick(ranked), None);
        }
    }
}
