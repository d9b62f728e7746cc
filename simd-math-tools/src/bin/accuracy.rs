//! Measures the greatest error of each elementary function on this CPU.

use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use simd_core::Target;
use simd_math_tools::Precision;
use simd_math_tools::accuracy::{Cases, FUNCTIONS, Function, Worst};

/// Inputs per seed.
const BATCH: usize = 1 << 14;

/// Checks each function of one f32 on all inputs, and samples the others.
#[derive(Parser)]
struct Options {
    /// The functions to check [default: all]
    #[arg(value_parser = PossibleValuesParser::new(FUNCTIONS.iter().map(|f| f.name)))]
    names: Vec<String>,
    /// Inputs for each function that is sampled
    #[arg(long, default_value_t = 1 << 24)]
    samples: usize,
    /// Sample the functions of one f32 too
    #[arg(long)]
    quick: bool,
}

impl Options {
    fn measure(&self, function: &'static Function, format: Precision, target: Target) -> Worst {
        if format == Precision::Single && function.is_unary() && !self.quick {
            return function.measure_every_f32(target);
        }
        (0..self.samples.div_ceil(BATCH))
            .map(|seed| function.sample(format, seed as u64, BATCH))
            .chain([function.special_inputs(format)])
            .map(|inputs| Cases::new(function, format, inputs).measure(target))
            .fold(Worst::default(), Worst::or)
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let Some(target) = Target::available().find(|&target| target != Target::Scalar) else {
        eprintln!("error: this CPU runs no vector variant");
        return ExitCode::FAILURE;
    };
    println!("Greatest errors on {target}, in ULP");
    let is_chosen = |name| options.names.is_empty() || options.names.iter().any(|n| n == name);
    let mut status = ExitCode::SUCCESS;
    for function in FUNCTIONS.iter().filter(|function| is_chosen(function.name)) {
        for format in Precision::ALL {
            let Worst { error, input: [x, y], .. } = options.measure(function, format, target);
            let input =
                if function.is_unary() { format!("{x:e}") } else { format!("{x:e}, {y:e}") };
            println!("{:6} {format}  {error:.3}  at {input}", function.name);
            if error.is_nan() || error > function.bound {
                eprintln!("error: that exceeds the bound of {}", function.bound);
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
