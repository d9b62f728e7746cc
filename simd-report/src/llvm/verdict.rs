//! Turns the remarks on one source loop into a verdict.

use super::remark::{Kind, Remark};
use crate::assembly::Census;
use crate::model::{Verdict, Width};

/// A phrase of LLVM's, and what it means. The first that matches is given.
const PLAIN_WORDS: &[(&str, &str)] = &[
    ("reorder floating-point", "it may not reorder a float sum or product"),
    ("call instruction cannot be vectorized", "the loop calls a function that has no vector form"),
    ("library call cannot be vectorized", "the loop calls a function that has no vector form"),
    (
        "identified as reduction",
        "a value passes from one iteration to the next, and it is no reduction that LLVM knows",
    ),
    ("early exit", "the loop can exit early or panic"),
    ("potentially faulting load", "the loop can exit early or panic, so it may not read ahead"),
    ("uncountable", "it cannot count the iterations beforehand"),
    ("could not determine number of loop iterations", "it cannot count the iterations beforehand"),
    ("unsafe dependent memory", "iterations may depend on each other through memory"),
    ("cannot identify array bounds", "it cannot bound the addresses that the loop uses"),
    ("reorder memory operations", "it would need too many checks for overlap"),
    ("control flow cannot be substituted", "a branch cannot become a select"),
    ("switch statement", "the loop has a `match` that it cannot flatten"),
    ("control flow is not understood", "it does not understand the loop's control flow"),
    ("induction variable could not be identified", "it finds no loop counter"),
    ("vectorization is not beneficial", "its cost model prefers scalar code"),
];

/// The verdict, without its target and its hot loop.
pub fn verdict(remarks: &[&Remark]) -> Verdict {
    let is_of_vectoriser = |kind| !matches!(kind, Kind::Unrolled { .. } | Kind::CompletelyUnrolled);
    let messages = remarks.iter().filter(|remark| is_of_vectoriser(remark.kind));
    let mut verdict =
        Verdict { remarks: messages.map(|r| r.message.clone()).collect(), ..Verdict::default() };
    let has = |test: fn(Kind) -> bool| remarks.iter().any(|remark| test(remark.kind));
    let refused = has(|kind| matches!(kind, Kind::NotVectorized | Kind::Interleaved(_)));
    let reason = match (widest(remarks), refused) {
        (Some((width, interleave)), false) => {
            return Verdict {
                vectorized: Some(true),
                width: Some(width),
                interleave: Some(interleave),
                ..verdict
            };
        }
        (None, true) => {
            verdict.vectorized = Some(false);
            reason(remarks)
        }
        (Some(_), true) => format!(
            "it vectorises only some of the loop's instances, copies or inner loops; in the others, {}",
            reason(remarks)
        ),
        (None, false) if has(|kind| kind == Kind::CompletelyUnrolled) => {
            "it unrolls the loop completely, before the loop vectoriser runs".to_owned()
        }
        (None, false) => "no remark points here: the loop was replaced by other code, \
                          or it is in a function that was not inlined or not instantiated"
            .to_owned(),
    };
    Verdict { reason: Some(reason), ..verdict }
}

/// Lets the instructions answer where the remarks do not.
pub fn settle(verdict: &mut Verdict, census: &Census) {
    if verdict.vectorized.is_some() || census.all == 0 {
        return;
    }
    let is_packed = census.packed * 5 >= census.all;
    let reason = match (verdict.remarks.is_empty(), census.routine, is_packed) {
        (true, Some(routine), _) => format!("it calls `{routine}` instead"),
        (true, None, true) => "it leaves no loop, and the code in its place has vectors".into(),
        (true, None, false) => "it leaves no loop, and the code in its place is scalar".into(),
        // The copies disagree, and there is a vector loop among them.
        (false, ..) => verdict.reason.take().unwrap_or_default(),
    };
    verdict.vectorized = Some(is_packed || census.routine.is_some() || !verdict.remarks.is_empty());
    (verdict.reason, verdict.from_assembly) = (Some(reason), true);
}

fn widest(remarks: &[&Remark]) -> Option<(Width, u32)> {
    let shapes = remarks.iter().filter_map(|remark| match remark.kind {
        Kind::Vectorized { width, interleave } => Some((width, interleave)),
        _ => None,
    });
    shapes.max_by_key(|(width, interleave)| width.count * interleave)
}

fn reason(remarks: &[&Remark]) -> String {
    let refusals = || {
        remarks.iter().filter(|remark| matches!(remark.kind, Kind::NotVectorized | Kind::Comment))
    };
    let known = refusals().find_map(|remark| {
        let message = remark.message.to_lowercase();
        PLAIN_WORDS.iter().find(|(phrase, _)| message.contains(phrase)).map(|&(_, words)| words)
    });
    let own_words =
        || refusals().find_map(|remark| remark.message.strip_prefix("loop not vectorized: "));
    known.or_else(own_words).unwrap_or("it gives no reason").to_owned()
}

/// How many iterations one pass of the hot loop covers, if the remarks leave no doubt.
pub fn elements_per_pass(remarks: &[&Remark]) -> Option<Width> {
    let (mut shapes, mut factors) = (Vec::new(), Vec::new());
    let is_vectorized = widest(remarks).is_some();
    for remark in remarks {
        match remark.kind {
            Kind::Vectorized { width, interleave } => shapes.push(width.times(interleave)),
            Kind::Interleaved(count) => shapes.push(Width::ONE.times(count)),
            // Only the scalar remainder of a vectorised loop is unrolled at run time.
            Kind::Unrolled { at_run_time: true, .. } if is_vectorized => {}
            Kind::Unrolled { factor, .. } => factors.push(factor),
            Kind::NotVectorized | Kind::Comment | Kind::CompletelyUnrolled => {}
        }
    }
    shapes.dedup();
    factors.dedup();
    match (&shapes[..], &factors[..]) {
        ([], []) => Some(Width::ONE),
        (&[shape], []) => Some(shape),
        ([], &[factor]) => Some(Width::ONE.times(factor)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VECTORIZED: &str = "vectorize (success): vectorized loop (vectorization width: vscale x 4, interleaved count: 2)";
    const FLOATS: &str = "vectorize (analysis): loop not vectorized: cannot prove it is safe to \
                          reorder floating-point operations";
    const UNROLLED: &str =
        "unroll (success): unrolled loop by a factor of 8 with run-time trip count";

    fn judge(lines: &[&str]) -> (Option<bool>, Option<Width>) {
        let parse =
            |line| Remark::parse(&format!("note: /a b/vectorize-report-source-0:3:9 loop-{line}"));
        let remarks: Vec<Remark> = lines.iter().map(|line| parse(line).unwrap()).collect();
        let remarks: Vec<&Remark> = remarks.iter().collect();
        (verdict(&remarks).vectorized, elements_per_pass(&remarks))
    }

    #[test]
    fn unrolling_counts_only_for_a_scalar_loop() {
        let scalable = Width { count: 8, scalable: true };
        assert_eq!(judge(&[VECTORIZED, UNROLLED]), (Some(true), Some(scalable)));
        assert_eq!(judge(&[FLOATS, UNROLLED]), (Some(false), Some(Width::ONE.times(8))));
    }

    #[test]
    fn interleaving_alone_is_not_vectorising() {
        let interleaved = "vectorize (success): interleaved loop (interleaved count: 4)";
        assert_eq!(judge(&[interleaved]), (Some(false), Some(Width::ONE.times(4))));
    }

    #[test]
    fn silence_and_disagreement_are_unknown() {
        assert_eq!(judge(&[]).0, None);
        assert_eq!(judge(&[VECTORIZED, FLOATS]).0, None);
    }
}
