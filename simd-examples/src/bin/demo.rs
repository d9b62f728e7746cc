//! Shows which variant of a few kernels this CPU runs, whether it is right, and how fast it is.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use simd_core::__private::observe;
use simd_core::{Target, with_target};
use simd_examples::kernels::{maps, reductions};

const LENGTH: usize = 2048;

/// Reads the first two slices, and leaves its result in the third.
type Kernel = fn(&[f32], &[f32], &mut [f32]);

const KERNELS: [(&str, Kernel); 5] = [
    ("dot product", |a, b, out| out[0] = reductions::dot(a, b)),
    ("add", maps::add),
    ("axpy", |a, _, out| maps::axpy(0.5, a, out)),
    ("ReLU", |_, _, out| maps::relu(out)),
    ("maximum", |a, _, out| out[0] = reductions::maximum(a)),
];

/// On cache lines, so that the timings do not depend on the allocator.
#[repr(align(64))]
struct Data {
    a: [f32; LENGTH],
    b: [f32; LENGTH],
    out: [f32; LENGTH],
}

impl Data {
    fn random() -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut values = || std::array::from_fn(|_| rng.f32() * 2.0 - 0.5);
        Self { a: values(), b: values(), out: values() }
    }

    fn run(&mut self, kernel: Kernel) {
        kernel(black_box(&self.a), black_box(&self.b), black_box(&mut self.out));
    }

    /// Per call, in the fastest of many short runs, which other programs disturbed least.
    fn nanoseconds(&mut self, kernel: Kernel) -> f64 {
        const CALLS: u32 = 50;
        let time = |_| {
            let start = Instant::now();
            (0..CALLS).for_each(|_| self.run(kernel));
            start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS)
        };
        (0..200).map(time).fold(f64::INFINITY, f64::min)
    }
}

fn main() -> ExitCode {
    let targets: Vec<String> = Target::available().map(|target| target.to_string()).collect();
    println!("This CPU runs: {}\n{LENGTH} elements of f32\n", targets.join(", "));
    println!("kernel       variant  agreement          scalar      vector  speed-up");
    let mut status = ExitCode::SUCCESS;
    for (name, kernel) in KERNELS {
        let (mut scalar, mut vector) = (Data::random(), Data::random());
        with_target(Target::Scalar, || scalar.run(kernel));
        let variant = observe(|| vector.run(kernel)).1.unwrap_or(Target::Scalar).to_string();

        // A sum may be reordered.
        let is_close = |(x, y): (&f32, &f32)| (x - y).abs() <= 1e-5 * x.abs();
        let agreement = if scalar.out == vector.out {
            "identical"
        } else if scalar.out.iter().zip(&vector.out).all(is_close) {
            "within 1e-5"
        } else {
            status = ExitCode::FAILURE;
            "WRONG"
        };

        let slow = with_target(Target::Scalar, || scalar.nanoseconds(kernel));
        let fast = vector.nanoseconds(kernel);
        let gain = slow / fast;
        println!("{name:12} {variant:8} {agreement:12} {slow:9.0} ns {fast:8.0} ns {gain:8.1}×");
    }
    status
}
