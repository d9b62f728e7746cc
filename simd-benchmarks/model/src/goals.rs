//! The goals for Arm, each met or missed. One whose figures were not asked for is left out.

use crate::cores::Core;
use crate::measure::{Code, Figures, Row, Table};
use crate::table::{self, number};

/// Neoverse V2 has four pipes that each multiply and add four `f32` lanes.
const PEAK_FMAS_PER_CYCLE: f64 = 16.0;
/// How far the dispatched variant may be behind any other code.
const ALLOWED_LAG: f64 = 1.05;

enum Bound {
    AtMost(f64),
    AtLeast(f64),
}

pub fn print(tables: &[Table]) {
    use Bound::{AtLeast, AtMost};
    let table = |core| tables.iter().find(|table| table.core == core);
    let figures = |core, case: &str, variant: &str| -> Option<Figures> {
        let row = table(core)?.rows.iter().find(|row| row.case.name == case)?;
        row.get(&Code::Variant(variant.to_owned()))
    };
    let cycles = |case, variant| figures(Core::V2, case, variant)?.cycles;
    let counted = |core, case, variant| Some(figures(core, case, variant)?.instructions);
    let over = |a: Option<f64>, b: Option<f64>| Some(a? / b?);
    let fp8 = |variant| counted(Core::Max, "dot_fp8", variant);
    let bytes = |variant| counted(Core::V2, "matmul_i8_256", variant);
    let v2 = table(Core::V2);
    let goals = [
        ("`dot`, `neon`: cycles on V2", cycles("dot", "neon"), AtMost(0.25)),
        ("`dot`, `sve`: cycles on V2", cycles("dot", "sve"), AtMost(0.25)),
        (
            "`dot_fp8`: instructions of the `sve2` target over `fp8`",
            over(fp8("sve2").or(fp8("sve")), fp8("fp8")),
            AtLeast(3.0),
        ),
        (
            "`matmul_i8_256`: instructions of `neon` over `i8mm`",
            over(bytes("neon"), bytes("i8mm")),
            AtLeast(4.0),
        ),
        (
            "`matmul_i8_256`: cycles on V2 of `neon` over `i8mm`",
            over(cycles("matmul_i8_256", "neon"), cycles("matmul_i8_256", "i8mm")),
            AtLeast(4.0),
        ),
        (
            "`matmul_256`, `neon`, packing included: share of V2's FMA peak",
            over(Some(1.0 / PEAK_FMAS_PER_CYCLE), cycles("matmul_256", "neon")),
            AtLeast(0.9),
        ),
        (
            "Mean speed-up of the examples on V2",
            v2.and_then(|table| table.mean_speed_up(true)),
            AtLeast(2.0),
        ),
        (
            "Cycles on V2 of the dispatched variant over the best code, at worst",
            v2.and_then(|table| table.rows.iter().filter_map(lag).reduce(f64::max)),
            AtMost(ALLOWED_LAG),
        ),
    ];
    let mut rows = vec![Vec::from(["Goal", "Bound", "Figure", ""].map(String::from))];
    for (goal, figure, bound) in goals {
        let Some(figure) = figure else { continue };
        let (bound, is_met) = match bound {
            AtMost(most) => (format!("≤ {most}"), figure <= most),
            AtLeast(least) => (format!("≥ {least}"), figure >= least),
        };
        let verdict = if is_met { "met" } else { "missed" };
        rows.push(vec![goal.to_owned(), bound, number(figure), verdict.to_owned()]);
    }
    println!("## Goals\n");
    table::print(&rows);
    tables.iter().for_each(print_laggards);
}

fn lag(row: &Row) -> Option<f64> {
    Some(row.our_cycles()? / row.best_cycles(|_| true)?)
}

fn print_laggards(table: &Table) {
    for row in &table.rows {
        let best = row.best_cycles(|_| true);
        if let Some(lag) = lag(row).filter(|&lag| lag > ALLOWED_LAG)
            && let Some((code, _)) = row.figures.iter().find(|(_, figures)| figures.cycles == best)
        {
            let (case, percent) = (&row.case, 100.0 * (lag - 1.0));
            println!(
                "- {}, `{}`: {} is {percent:.0}% behind {code}",
                table.core, case.name, case.picked
            );
        }
    }
}
