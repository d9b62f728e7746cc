//! What a profile says. Serialised, it is the JSON format.

use serde::Serialize;

use crate::model::Advice;

#[derive(Serialize)]
pub struct Profile {
    pub version: u32,
    /// The CPU time of one run of the workload, with no attribute.
    pub seconds: Option<f64>,
    /// Those that save most time come first.
    pub functions: Vec<Function>,
}

#[derive(Serialize)]
pub struct Function {
    pub package: Option<String>,
    pub function: String,
    pub file: String,
    pub line: usize,
    pub annotated: bool,
    /// The one that it was tried with.
    pub attribute: Option<String>,
    pub verdict: Advice,
    pub calls: u64,
    /// Of the iterations of its `loops`.
    pub vector_share: f64,
    /// Of the workload's time, with no attribute.
    pub time_share: Option<f64>,
    pub speed_up: Option<f64>,
    /// Those that have kernels and were reached.
    pub loops: Vec<Loop>,
}

#[derive(Serialize)]
pub struct Loop {
    pub line: usize,
    pub runs: u64,
    pub iterations: u64,
    /// The count of the run that holds the middle iteration, to within a factor of two.
    pub usual_count: u64,
    pub vector_iterations: u64,
    /// The others, the most first.
    pub scalar: Vec<Scalar>,
}

#[derive(Serialize)]
pub struct Scalar {
    pub reason: Reason,
    pub iterations: u64,
}

/// Why the user's loop ran some iterations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Types,
    Short,
    Check,
    Bounds,
    Dependence,
    Remainder,
    Exit,
}

impl Reason {
    /// In the order of the probe's stages.
    pub const ALL: [Self; 7] = [
        Self::Types,
        Self::Short,
        Self::Check,
        Self::Bounds,
        Self::Dependence,
        Self::Remainder,
        Self::Exit,
    ];
}

impl Function {
    /// A function with less of the time than this is not worth its build.
    const LEAST_SHARE: f64 = 0.003;
    /// Timings differ by less than this by chance.
    const CLEAR_GAIN: f64 = 1.1;

    pub fn judged(self) -> Self {
        let gain = self.speed_up.unwrap_or(1.0);
        let gains = gain >= Self::CLEAR_GAIN && self.vector_share > 0.0;
        let is_cold = self.time_share.map_or(self.calls == 0, |share| share < Self::LEAST_SHARE);
        let verdict = match self.annotated {
            _ if self.calls > 0 && self.speed_up.is_none() && !is_cold => Advice::Measure,
            true if gains => Advice::Keep,
            _ if is_cold => Advice::Cold,
            true if gain * Self::CLEAR_GAIN < 1.0 || self.vector_share == 0.0 => Advice::Remove,
            true => Advice::Keep,
            false if gains => Advice::Add,
            false => Advice::Skip,
        };
        Self { verdict, ..self }
    }

    /// The share of the workload's time that the attribute saves.
    pub fn saving(&self) -> f64 {
        self.time_share.zip(self.speed_up).map_or(0.0, |(share, gain)| share - share / gain)
    }
}
