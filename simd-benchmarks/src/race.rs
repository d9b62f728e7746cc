//! Times the contenders of one kernel in turns, so that all meet the same disturbances.

use std::hint::black_box;
use std::time::{Duration, Instant};

use simd_core::__private::limit_dispatch;
use simd_core::Target;

use crate::arguments::{Argument, Traffic};
use crate::contender::Contender;
use crate::inputs::{Inputs, output};
use crate::kernel::{Kernel, Size, Workload};
use crate::peers;

/// Long enough to hide the clock, and short enough that most turns see no interrupt.
const TURN: Duration = Duration::from_micros(20);

/// A contender other than ours sits out once it has had this much time.
const BUDGET: Duration = Duration::from_millis(300);

/// The best time for one call of each contender.
pub struct Times {
    pub(crate) nanoseconds: Vec<(Contender, f64)>,
    /// Known only for the sizes that are defined by it.
    pub(crate) traffic: Traffic,
}

impl Times {
    /// Whether no call took more than a few milliseconds.
    pub fn are_quick(&self) -> bool {
        self.nanoseconds.iter().all(|&(_, time)| time < 5e6)
    }

    /// Takes the better times of another race of the same kernel.
    pub fn keep_best(&mut self, other: &Self) {
        for ((_, best), (_, time)) in self.nanoseconds.iter_mut().zip(&other.nanoseconds) {
            *best = best.min(*time);
        }
    }
}

struct Entrant {
    contender: Contender,
    passes: u32,
    spent: Duration,
    best: Duration,
}

/// One kernel at one size.
pub struct Race {
    workload: Workload,
    sets: u32,
    traffic: Traffic,
    entrants: Vec<Entrant>,
}

impl Race {
    /// Makes the arguments, and finds how many calls fill each contender's turn.
    pub fn new(kernel: &Kernel, size: Size) -> Self {
        let (count, traffic) = kernel.scale(size);
        // On one set, a short call would wait for the stores of the call before it.
        let sets = if count <= 31 { 4 } else { 1 };
        let mut workload = (kernel.workload)(count, sets);
        let mut contenders = kernel.contenders.clone();
        if Target::Avx512.is_available() {
            let last = contenders.len();
            contenders.push(Contender::Narrower);
            workload = Box::new(move |index, passes| {
                limit_dispatch((index == last).then_some(Target::Avx2));
                workload(if index == last { 0 } else { index }, passes);
            });
        }
        if size == Size::Memory {
            let (last, mut stream) = (contenders.len(), stream(traffic));
            contenders.push(Contender::Bandwidth);
            workload = Box::new(move |index, passes| {
                if index == last {
                    (0..passes).for_each(|_| stream())
                } else {
                    workload(index, passes)
                }
            });
        }
        let entrant = |contender| Entrant {
            contender,
            passes: 1,
            spent: Duration::ZERO,
            best: Duration::MAX,
        };
        let entrants = contenders.into_iter().map(entrant).collect();
        let mut race = Self { workload, sets, traffic, entrants };
        (0..race.entrants.len()).for_each(|index| race.calibrate(index));
        race
    }

    fn calibrate(&mut self, index: usize) {
        while (0..3).any(|_| self.entrants[index].spent < BUDGET && self.turn(index) < TURN) {
            self.entrants[index].passes *= 2;
            self.entrants[index].best = Duration::MAX;
        }
    }

    fn turn(&mut self, index: usize) -> Duration {
        let entrant = &mut self.entrants[index];
        let start = Instant::now();
        (self.workload)(index, entrant.passes);
        let elapsed = start.elapsed();
        entrant.spent += elapsed;
        entrant.best = entrant.best.min(elapsed);
        elapsed
    }

    /// Gives each contender a turn, and returns the seconds that one call of ours took.
    pub fn round(&mut self) -> f64 {
        for index in 1..self.entrants.len() {
            if self.entrants[index].takes_part() {
                self.turn(index);
            }
        }
        self.turn(0).as_secs_f64() / f64::from(self.entrants[0].passes * self.sets)
    }

    /// The fastest turn of each contender, which other programs disturbed least.
    pub fn times(&self) -> Times {
        let time = |entrant: &Entrant| {
            let calls = f64::from(entrant.passes * self.sets);
            (entrant.contender, entrant.best.as_secs_f64() * 1e9 / calls)
        };
        Times { nanoseconds: self.entrants.iter().map(time).collect(), traffic: self.traffic }
    }
}

impl Entrant {
    fn takes_part(&self) -> bool {
        self.contender == Contender::Ours || self.spent < BUDGET
    }
}

/// Moves as many bytes as a kernel does: a read if it only reads, and otherwise a copy.
fn stream(Traffic { read, written }: Traffic) -> Box<dyn FnMut()> {
    if written == 0 {
        let mut source = Inputs::seeded().floats(read / 4);
        return Box::new(move || _ = black_box(peers::pulp::maximum(source.pass())));
    }
    let length = (read + written) / 2;
    let (mut source, mut copy) = (Inputs::seeded().bytes(length), output(length));
    Box::new(move || black_box(copy.pass()).copy_from_slice(source.pass()))
}
