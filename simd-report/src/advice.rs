//! One verdict for each function, from the modelled times of its loops.

use crate::model::{Advice, Function, Loop};

/// The models are rough, so a smaller gain than this is left to a measurement.
const CLEAR_GAIN: f64 = 1.3;

/// Dispatch and the loss of inlining may take back a saving of fewer cycles than this.
const CLEAR_SAVING: f64 = 40.0;

/// A loop, with the cycles of a usual run without the attribute and with it.
pub type Priced<'a> = (&'a Loop, Option<[f64; 2]>);

/// What the source says of a function.
pub struct Traits {
    pub is_annotated: bool,
    pub is_cold: bool,
    /// Whether any loop looks like work for vectors.
    pub is_promising: bool,
}

/// The verdict, its reason and the gain.
pub fn judge(traits: &Traits, loops: &[Priced]) -> (Advice, String, Option<f64>) {
    let refused = || loops.iter().filter_map(|(entry, _)| Some((entry, entry.refusal.as_ref()?)));
    let taken = loops.iter().filter(|(entry, _)| entry.best().is_some());
    let pays = |entry: &Loop| entry.best().is_some_and(|best| !best.never_pays);
    let is_covered = |entry: &Loop| {
        loops.iter().any(|(nest, _)| Some(nest.extent.line) == entry.fallback_of && pays(nest))
    };
    let taken = Vec::from_iter(taken.filter(|(entry, _)| !is_covered(entry)));
    let saving = |priced: &Priced| priced.1.map_or(f64::INFINITY, |[theirs, ours]| theirs - ours);
    let paying = taken.iter().filter(|(entry, _)| pays(entry));
    let main = paying.max_by(|a, b| saving(a).total_cmp(&saving(b)));
    let total = |side: usize| taken.iter().map(|it| Some(it.1?[side])).sum::<Option<f64>>();
    let gain = main.and(total(0)).zip(total(1)).map(|(theirs, ours)| theirs / ours);

    let (advice, reason) = match (main, refused().min_by_key(|it| it.0.blockers.len())) {
        _ if traits.is_cold && !traits.is_annotated => (Advice::Cold, "it seldom runs".into()),
        (Some(main), _) if saving(main) < CLEAR_SAVING && gain >= Some(CLEAR_GAIN) => {
            (Advice::Measure, "its loops are short".into())
        }
        (Some(main), _) if gain.is_some_and(|gain| gain < CLEAR_GAIN) => {
            (Advice::Measure, rivalry(main.0))
        }
        (Some(main), _) if traits.is_annotated => (Advice::Keep, rivalry(main.0)),
        (Some(main), _) => (Advice::Add, rivalry(main.0)),
        (None, Some((_, refusal))) if taken.is_empty() && !traits.is_annotated => {
            let advice = if traits.is_promising { Advice::Blocked } else { Advice::NotVectorWork };
            (advice, refusal.reason.clone())
        }
        (None, _)
            if traits.is_annotated
                && loops.iter().any(|it| it.0.kernels > 0)
                && taken.is_empty() =>
        {
            (Advice::Keep, "its variants are for another architecture".into())
        }
        (None, _) if traits.is_annotated => (Advice::Remove, "never pays".into()),
        (None, _) => (Advice::Skip, "never pays".into()),
    };
    (advice, reason, gain)
}

fn rivalry(entry: &Loop) -> String {
    let (rival, best) = (entry.rival(), entry.best());
    match rival.vectorized {
        Some(false) => "LLVM misses it",
        _ if best.is_some_and(|best| best.lanes.is_none()) => "LLVM does not tile",
        Some(true) if rival.calls => "LLVM calls per lane",
        Some(true) if best.is_some_and(|best| best.reorders) => "LLVM keeps the order",
        Some(true) => "LLVM can too",
        None => "LLVM's code is unknown",
    }
    .into()
}

/// By gain, a matrix product first. Of the others, those with the fewest blockers lead.
pub fn rank(functions: &mut [Function], loops: &[Loop]) {
    functions.sort_by_cached_key(|function| {
        let class = function.verdict.max(Advice::Keep);
        let gain = function.gain.map_or(u64::MAX, |gain| (gain * 1e3) as u64);
        let own = loops.iter().filter(|entry| function.holds(entry));
        (class, std::cmp::Reverse(gain), own.map(|entry| entry.blockers.len()).min())
    });
}
