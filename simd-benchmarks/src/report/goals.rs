//! The speeds that the project aims at, and whether this run reached them.

use std::fmt::{self, Formatter};

use super::tables::table;
use super::{Report, Row, geometric_mean, times};
use crate::contender::Contender::{self, Multiversion, Narrower, Peer, Plain};
use crate::kernel::Size;

/// A kernel, its size, and the least gain over a contender.
const GAINS: [(&str, Size, f64, Contender); 12] = [
    ("dot", Size::L1, 10.0, Plain),
    ("argmax", Size::L1, 4.0, Plain),
    ("dot_f16", Size::L1, 1.0, Peer("simsimd")),
    ("dot_i8", Size::L1, 1.0, Peer("simsimd")),
    ("dot_fp8", Size::L1, 8.0, Plain),
    ("exp", Size::L1, 6.0, Plain),
    ("ln", Size::L1, 6.0, Plain),
    ("tanh", Size::L1, 6.0, Plain),
    ("softmax", Size::L1, 8.0, Plain),
    ("mandelbrot", Size::L1, 5.0, Plain),
    ("matmul", Size::Count(4), 1.0, Plain),
    ("transformer", Size::Count(64), 10.0, Plain),
];

#[derive(Clone, Copy)]
enum Bound {
    /// A ratio.
    AtLeast(f64),
    /// Nanoseconds.
    Under(f64),
}

use Bound::{AtLeast, Under};

impl Bound {
    /// Negative for a figure that misses.
    fn margin(self, figure: f64) -> f64 {
        match self {
            AtLeast(least) => figure - least,
            Under(limit) => limit - figure,
        }
    }

    fn show(self, figure: f64) -> String {
        match self {
            AtLeast(_) => times(figure),
            Under(_) => format!("{figure:.1} ns"),
        }
    }
}

/// The rows of the table. A goal that the filter left nothing of has none.
#[derive(Default)]
struct Goals(Vec<Vec<String>>);

impl Goals {
    /// Shows every figure that misses the bound, or else the worst.
    fn check(
        &mut self,
        goal: &str,
        bound: Bound,
        figures: impl IntoIterator<Item = (String, f64)>,
    ) {
        let mut figures: Vec<_> = figures.into_iter().collect();
        figures.sort_by(|a, b| bound.margin(a.1).total_cmp(&bound.margin(b.1)));
        let (all, misses) =
            (figures.len(), figures.partition_point(|(_, figure)| bound.margin(*figure) < 0.0));
        let verdict = match (all, misses) {
            (0, _) => return,
            (_, 0) => "met".into(),
            (1, _) => "missed".into(),
            _ => format!("missed by {misses} of {all}"),
        };
        let show = |(label, figure): &(String, f64)| {
            if all == 1 { bound.show(*figure) } else { format!("{label} {}", bound.show(*figure)) }
        };
        let worst: Vec<_> = figures[..misses.max(1)].iter().map(show).collect();
        self.0.push(vec![goal.into(), verdict, worst.join(", ")]);
    }

    fn check_rows<'a>(
        &mut self,
        goal: &str,
        bound: Bound,
        rows: impl IntoIterator<Item = &'a Row>,
        figure: impl Fn(&Row) -> Option<f64>,
    ) {
        let labelled = |row| Some((label(row), figure(row)?));
        self.check(goal, bound, rows.into_iter().filter_map(labelled));
    }
}

fn label(row: &Row) -> String {
    format!("`{}/{}`", row.kernel, row.size)
}

pub fn write(report: &Report, f: &mut Formatter<'_>) -> fmt::Result {
    let mut goals = Goals::default();
    if cfg!(debug_assertions) {
        let goal = "No slower than plain Rust in a debug build";
        goals.check_rows(goal, AtLeast(1.0), &report.rows, |row| row.gain(Plain));
    } else {
        overall(report, &mut goals);
        for (kernel, size, least, over) in GAINS {
            let goal = format!("`{kernel}/{size}`: {least}× {over}");
            goals
                .check_rows(&goal, AtLeast(least), report.find(kernel, size), |row| row.gain(over));
        }
    }
    table(f, "Goals", &["Goal", "Verdict", "Misses, or the worst"], goals.0)
}

fn overall(report: &Report, goals: &mut Goals) {
    let headline = || report.at(Size::L1);
    let mean = geometric_mean(headline().filter_map(|row| row.gain(Multiversion)));
    goals.check(
        "2,048: a geometric mean of 3× `multiversion`",
        AtLeast(3.0),
        mean.map(|mean| (String::new(), mean)),
    );
    goals.check_rows("2,048: each 0.95× `multiversion`", AtLeast(0.95), headline(), |row| {
        row.gain(Multiversion)
    });

    goals.check_rows("Each 0.95× our AVX2", AtLeast(0.95), &report.rows, |row| row.gain(Narrower));

    let over_peer = |row: &Row| row.gain(row.fastest_peer()?);
    goals.check_rows("2,048: each 0.95× its peer", AtLeast(0.95), headline(), over_peer);
    let products =
        [64, 256, 1024].into_iter().filter_map(|side| report.find("matmul", Size::Count(side)));
    goals.check_rows("`matmul` from 64: 0.95× its peer", AtLeast(0.95), products, over_peer);

    let [shortest, longer @ ..] = Size::SHORT;
    goals.check_rows(
        "7: under 3 ns more than plain Rust",
        Under(3.0),
        report.at(shortest),
        Row::overhead,
    );
    for size in longer {
        let goal = format!("{size}: no slower than plain Rust");
        goals.check_rows(&goal, AtLeast(1.0), report.at(size), |row| row.gain(Plain));
    }
    let empty = report.find("dispatch", Size::Count(0));
    goals.check_rows("Dispatch under 2 ns", Under(2.0), empty, Row::overhead);

    let goal = "Memory: streaming kernels 0.9× a copy or a read";
    goals.check_rows(goal, AtLeast(0.9), report.at(Size::Memory), |row| {
        report.share_of_bandwidth(row.kernel)
    });
}
