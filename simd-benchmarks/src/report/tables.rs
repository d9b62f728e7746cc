//! The measurements, as Markdown tables.

use std::fmt::{self, Formatter};

use super::{Report, Row, geometric_mean, times};
use crate::contender::Contender::{self, Bandwidth, Multiversion, Narrower, Ours, Plain};
use crate::kernel::Size;

pub fn write(report: &Report, f: &mut Formatter<'_>) -> fmt::Result {
    if cfg!(debug_assertions) {
        let row = |row: &Row| {
            vec![name(row), row.size.to_string(), duration(row.ours()), gain(row, Plain)]
        };
        let head = ["Kernel", "Size", "Time", "Plain Rust"];
        return table(f, "Debug build", &head, report.rows.iter().map(row).collect());
    }
    headline(report, f)?;
    short(report, f)?;
    long(report, f)?;
    wider(report, f)?;
    let rows = report.rows.iter().filter(|row| row.has_sides);
    let rows = rows.map(|row| [vec![name(row), row.size.to_string()], comparison(row)].concat());
    let head = ["Kernel", "Size", "Time", "Plain Rust", "`multiversion`", "Fastest peer"];
    table(f, "Matrices and programs", &head, rows.collect())
}

fn headline(report: &Report, f: &mut Formatter<'_>) -> fmt::Result {
    let mut rows: Vec<_> =
        report.at(Size::L1).map(|row| [vec![name(row)], comparison(row)].concat()).collect();
    let mean =
        |over| geometric_mean(report.at(Size::L1).filter_map(|row| row.gain(over))).map(times);
    if let (Some(plain), Some(multiversion)) = (mean(Plain), mean(Multiversion)) {
        rows.push(vec!["Geometric mean".into(), String::new(), plain, multiversion, String::new()]);
    }
    table(
        f,
        "2,048 elements",
        &["Kernel", "Time", "Plain Rust", "`multiversion`", "Fastest peer"],
        rows,
    )
}

fn short(report: &Report, f: &mut Formatter<'_>) -> fmt::Result {
    let cell = |row: &Row| format!("{} ({})", gain(row, Plain), duration(row.ours()));
    let rows = report.at(Size::SHORT[0]).map(|row| {
        let cells =
            Size::SHORT.map(|size| report.find(row.kernel, size).map(cell).unwrap_or_default());
        [name(row)].into_iter().chain(cells).collect()
    });
    table(f, "Short inputs, against plain Rust", &["Kernel", "7", "8", "31", "100"], rows.collect())
}

fn long(report: &Report, f: &mut Formatter<'_>) -> fmt::Result {
    let rate = |row: &Row, who| row.rate(who).map(|rate| format!("{rate:.1}")).unwrap_or_default();
    let rows = report.at(Size::L2).map(|row| {
        let mut cells = vec![name(row), gain(row, Multiversion), peer(row)];
        if let Some(memory) = report.find(row.kernel, Size::Memory) {
            let share =
                report.share_of_bandwidth(row.kernel).map(|share| format!("{:.0}%", 100.0 * share));
            cells.extend([gain(memory, Multiversion), rate(memory, Ours), rate(memory, Bandwidth)]);
            cells.extend(share);
        }
        cells
    });
    let head = [
        "Kernel",
        "L2: `multiversion`",
        "L2: fastest peer",
        "Memory: `multiversion`",
        "GB/s",
        "Copy or read",
        "Share",
    ];
    table(f, "Long inputs", &head, rows.collect())
}

fn wider(report: &Report, f: &mut Formatter<'_>) -> fmt::Result {
    let rows = report.rows.chunk_by(|a, b| a.kernel == b.kernel).filter_map(|sizes| {
        let cell = |row: &Row| Some(format!("{}: {}", row.size, times(row.gain(Narrower)?)));
        let cells: Vec<_> = sizes.iter().map(cell).collect::<Option<_>>()?;
        Some(vec![name(&sizes[0]), cells.join(", ")])
    });
    table(f, "AVX-512 against our AVX2", &["Kernel", "At each size"], rows.collect())
}

fn comparison(row: &Row) -> Vec<String> {
    vec![duration(row.ours()), gain(row, Plain), gain(row, Multiversion), peer(row)]
}

fn name(row: &Row) -> String {
    format!("`{}`", row.kernel)
}

fn gain(row: &Row, over: Contender) -> String {
    row.gain(over).map(times).unwrap_or_default()
}

fn peer(row: &Row) -> String {
    row.fastest_peer().map(|peer| format!("{} {peer}", gain(row, peer))).unwrap_or_default()
}

fn duration(nanoseconds: f64) -> String {
    match nanoseconds {
        ..100.0 => format!("{nanoseconds:.1} ns"),
        ..1e4 => format!("{nanoseconds:.0} ns"),
        ..1e7 => format!("{:.0} µs", nanoseconds / 1e3),
        _ => format!("{:.0} ms", nanoseconds / 1e6),
    }
}

/// Pads the columns, so that it also reads well in a terminal. A row may lack its last cells.
pub fn table(
    f: &mut Formatter<'_>,
    title: &str,
    head: &[&str],
    mut rows: Vec<Vec<String>>,
) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    rows.insert(0, head.iter().map(|&cell| cell.into()).collect());
    rows.iter_mut().for_each(|row| row.resize(head.len(), String::new()));
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max);
    let widths: Vec<usize> = (0..head.len()).map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());

    writeln!(f, "\n### {title}\n")?;
    for row in rows {
        row.iter().zip(&widths).try_for_each(|(cell, &width)| write!(f, "| {cell:width$} "))?;
        writeln!(f, "|")?;
    }
    Ok(())
}
