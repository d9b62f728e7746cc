//! Each contender's speed at 2,048 elements, on a logarithmic axis.

use std::fmt::{self, Display, Formatter};

use super::{Report, Row};
use crate::contender::Contender::{Multiversion, Plain};
use crate::kernel::Size;

const LINE: usize = 15;
const TOP: usize = 70;
const WIDTH: usize = 760;

/// Where 1× lies, and the distance to 2×.
const ORIGIN: f64 = 190.0;
const OCTAVE: f64 = 76.0;

const STYLE: &str = "text { font: 11px sans-serif; fill: #222 } line { stroke: #ddd } \
    .ours { fill: #0b62c4 } .multiversion { fill: #8c8c8c } \
    .peer { fill: none; stroke: #d95f02; stroke-width: 2 }";

/// Displays as SVG.
pub struct Chart<'a>(pub &'a Report);

impl Display for Chart<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<(&Row, f64)> =
            self.0.at(Size::L1).filter_map(|row| Some((row, row.gain(Plain)?))).collect();
        rows.sort_by(|a, b| b.1.total_cmp(&a.1));
        let height = TOP + LINE * rows.len();

        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}">"#
        )?;
        writeln!(f, r#"<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>"#)?;
        writeln!(f, r#"<text x="10" y="22">Speed against plain Rust, 2,048 elements</text>"#)?;
        let legend =
            [("ours", "#[vectorize]"), ("multiversion", "multiversion"), ("peer", "hand-written")];
        for (x, (class, name)) in (380..).step_by(120).zip(legend) {
            writeln!(
                f,
                r#"<circle class="{class}" cx="{x}" cy="18" r="4"/><text x="{}" y="22">{name}</text>"#,
                x + 10
            )?;
        }
        for gain in (0..8).map(|octave| f64::from(1 << octave)) {
            let (x, y) = (position(gain), TOP - LINE);
            writeln!(f, r#"<line x1="{x}" x2="{x}" y1="{y}" y2="{height}"/>"#)?;
            writeln!(f, r#"<text x="{x}" y="{}" text-anchor="middle">{gain}×</text>"#, y - 5)?;
        }
        for (y, (row, gain)) in (TOP..).step_by(LINE).zip(rows) {
            writeln!(f, r#"<line x1="120" x2="{:.1}" y1="{y}" y2="{y}"/>"#, position(gain))?;
            writeln!(f, r#"<text x="115" y="{}" text-anchor="end">{}</text>"#, y + 4, row.kernel)?;
            let marks = [
                ("multiversion", 4, row.gain(Multiversion)),
                ("peer", 6, row.fastest_peer().and_then(|peer| row.gain(peer))),
                ("ours", 4, Some(1.0)),
            ];
            for (class, radius, lead) in marks {
                let Some(x) = lead.map(|lead| position(gain / lead)) else { continue };
                writeln!(f, r#"<circle class="{class}" cx="{x:.1}" cy="{y}" r="{radius}"/>"#)?;
            }
        }
        writeln!(f, "</svg>")
    }
}

fn position(gain: f64) -> f64 {
    ORIGIN + OCTAVE * gain.log2()
}
