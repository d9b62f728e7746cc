//! The tables, in Markdown.

use crate::measure::{Code, Figures, Table};

/// With about three significant digits.
pub fn number(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

fn ratio(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.2}×")).unwrap_or_default()
}

pub fn print(rows: &[Vec<String>]) {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths = Vec::from_iter((0..rows[0].len()).filter_map(width));
    let rule = Vec::from_iter(widths.iter().map(|&width| "-".repeat(width)));
    for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!(" {cell:width$} |"));
        println!("|{}", String::from_iter(cells));
    }
    println!();
}

/// Every variant and each of LLVM's builds.
pub fn print_details(table: &Table) {
    let mut codes: Vec<&Code> = Vec::new();
    for (code, _) in table.rows.iter().flat_map(|row| &row.figures) {
        if !codes.contains(&code) {
            codes.push(code);
        }
    }
    codes.sort_by_key(|code| matches!(code, Code::Llvm(_)));
    let cell = |Figures { instructions, cycles }| {
        let cycles = cycles.map(|cycles| number(cycles) + " ").unwrap_or_default();
        format!("{cycles}({})", number(instructions))
    };
    let mut header = Vec::from(["Kernel", "Speed-up", "Picks"].map(String::from));
    header.extend(codes.iter().map(ToString::to_string));
    let mut rows = vec![header];
    for row in &table.rows {
        let mut cells = vec![row.case.name.clone(), ratio(row.speed_up()), row.case.picked.clone()];
        cells.extend(codes.iter().map(|code| row.get(code).map(cell).unwrap_or_default()));
        rows.push(cells);
    }
    println!("## {}: cycles modelled (and instructions counted) per element\n", table.core);
    print(&rows);
}

/// The dispatched variant against the better of LLVM's builds, on each core that has a model.
pub fn print_overview(tables: &[Table]) {
    let tables = Vec::from_iter(tables.iter().filter(|table| table.core.model().is_some()));
    let Some(first) = tables.first() else { return };
    let mut rows = vec![vec!["Kernel".to_owned()]];
    rows.extend(first.rows.iter().map(|row| vec![format!("`{}`", row.case.name)]));
    rows.extend(["examples", "other loops"].map(|of| vec![format!("Geometric mean of the {of}")]));
    for table in tables {
        let header = [table.core.to_string(), "Speed-up".to_owned()];
        let cells = table.rows.iter().map(|row| {
            let cycles = row.our_cycles().map(number).unwrap_or_default();
            [format!("{cycles} {}", row.case.picked), ratio(row.speed_up())]
        });
        let means = [true, false].map(|of| [String::new(), ratio(table.mean_speed_up(of))]);
        let columns = [header].into_iter().chain(cells).chain(means);
        rows.iter_mut().zip(columns).for_each(|(row, cells)| row.extend(cells));
    }
    println!("## Cycles modelled per element for the variant that dispatch picks\n");
    print(&rows);
}
