//! The tables, the goals and the chart, as Markdown and SVG.

mod chart;
mod goals;
mod tables;

use std::path::Path;
use std::{fmt, fs, io};

use crate::contender::Contender;
use crate::kernel::{Kernel, Shape, Size};
use crate::race::Times;

/// Every time that was measured. It displays as Markdown.
#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
}

impl Report {
    /// Records a race.
    pub fn add(&mut self, kernel: &Kernel, size: Size, times: Times) {
        let has_sides = matches!(kernel.shape, Shape::Sides(_));
        self.rows.push(Row { kernel: kernel.name, has_sides, size, times });
    }

    /// Writes the text and the chart into a directory, and says where.
    pub fn save(&self, directory: &Path) -> io::Result<()> {
        let files = if cfg!(debug_assertions) {
            vec![("debug.md", self.to_string())]
        } else {
            vec![
                ("release.md", self.to_string()),
                ("performance.svg", chart::Chart(self).to_string()),
            ]
        };
        for (name, text) in files {
            let path = directory.join(name);
            fs::write(&path, text)?;
            eprintln!("Wrote {}", path.display());
        }
        Ok(())
    }

    fn find(&self, kernel: &str, size: Size) -> Option<&Row> {
        self.rows.iter().find(|row| (row.kernel, row.size) == (kernel, size))
    }

    /// The rows at a size of the kernels whose work grows with their elements.
    fn at(&self, size: Size) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.size == size && !row.has_sides)
    }

    /// At memory size, the share of the bandwidth that a kernel reaches, if memory is its limit:
    /// that is, if it moves bytes faster in L2 than memory can.
    fn share_of_bandwidth(&self, kernel: &str) -> Option<f64> {
        let (cached, memory) = (self.find(kernel, Size::L2)?, self.find(kernel, Size::Memory)?);
        let is_streaming = cached.rate(Contender::Ours)? > memory.rate(Contender::Bandwidth)?;
        memory.gain(Contender::Bandwidth).filter(|_| is_streaming)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        tables::write(self, f)?;
        goals::write(self, f)
    }
}

/// One kernel at one size.
struct Row {
    kernel: &'static str,
    has_sides: bool,
    size: Size,
    times: Times,
}

impl Row {
    fn nanoseconds(&self, contender: Contender) -> Option<f64> {
        self.times.nanoseconds.iter().find(|(who, _)| *who == contender).map(|&(_, time)| time)
    }

    fn ours(&self) -> f64 {
        self.nanoseconds(Contender::Ours).expect("every race has ours")
    }

    /// How many times faster ours is.
    fn gain(&self, over: Contender) -> Option<f64> {
        Some(self.nanoseconds(over)? / self.ours())
    }

    /// How many nanoseconds longer ours takes than plain Rust.
    fn overhead(&self) -> Option<f64> {
        Some(self.ours() - self.nanoseconds(Contender::Plain)?)
    }

    /// Gigabytes a second.
    fn rate(&self, contender: Contender) -> Option<f64> {
        let traffic = self.times.traffic;
        Some((traffic.read + traffic.written) as f64 / self.nanoseconds(contender)?)
    }

    fn fastest_peer(&self) -> Option<Contender> {
        let peers =
            self.times.nanoseconds.iter().filter(|(who, _)| matches!(who, Contender::Peer(_)));
        peers.min_by(|a, b| a.1.total_cmp(&b.1)).map(|&(peer, _)| peer)
    }
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = ratios.map(f64::ln).collect();
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

/// A ratio, to about three digits.
fn times(ratio: f64) -> String {
    let decimals = if ratio < 10.0 { 2 } else { usize::from(ratio < 100.0) };
    format!("{ratio:.decimals$}×")
}
