//! The lines that `-C remark` prints.

use super::Location;
use crate::model::Width;
use crate::source::Mirror;

#[derive(Debug, PartialEq, Eq)]
pub struct Remark {
    pub location: Location,
    pub kind: Kind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Vectorized {
        width: Width,
        interleave: u32,
    },
    /// The loop stays scalar, with several iterations side by side.
    Interleaved(u32),
    NotVectorized,
    /// The vectoriser's other comments.
    Comment,
    Unrolled {
        factor: u32,
        at_run_time: bool,
    },
    CompletelyUnrolled,
}

impl Remark {
    /// `None` for any other line, and for a remark on a file that has no reported loop.
    pub fn parse(line: &str) -> Option<Self> {
        let (place, rest) = line.strip_prefix("note: ")?.split_once(" loop-")?;
        let (pass, message) = rest.split_once("): ")?;
        let mut place = place.rsplitn(3, ':');
        let (column, line) = (place.next()?.parse().ok()?, place.next()?.parse().ok()?);
        let location = Location { file: Mirror::file_number(place.next()?)?, line, column };
        let number = |label| -> Option<u32> {
            let rest = message.split_once(label)?.1.trim_start_matches("vscale x ");
            rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        };
        let kind = if pass.starts_with("unroll") {
            match number("unrolled loop by a factor of ") {
                Some(factor) => {
                    Kind::Unrolled { factor, at_run_time: message.contains("run-time") }
                }
                None => {
                    message.contains("completely unrolled").then_some(Kind::CompletelyUnrolled)?
                }
            }
        } else if let Some(interleave) = number("interleaved count: ") {
            match number("vectorization width: ") {
                Some(count) => {
                    let width = Width { count, scalable: message.contains("vscale") };
                    Kind::Vectorized { width, interleave }
                }
                None => Kind::Interleaved(interleave),
            }
        } else if message.starts_with("loop not vectorized")
            || message.contains("vectorization is not beneficial")
        {
            Kind::NotVectorized
        } else {
            Kind::Comment
        };
        Some(Self { location, kind, message: message.to_owned() })
    }
}
