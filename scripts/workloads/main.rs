//! Times a published crate on each file that is named, and writes the result beside the file.

mod work;

use std::hint::black_box;
use std::time::Instant;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let (rounds, suffix) = (arguments.next().unwrap(), arguments.next().unwrap());
    for path in arguments {
        let input = std::fs::read(&path).unwrap();
        let time = |_| {
            let start = Instant::now();
            black_box(work::run(black_box(&input)));
            start.elapsed()
        };
        println!("{}", (0..rounds.parse().unwrap()).map(time).min().unwrap().as_nanos());
        std::fs::write(format!("{path}.{suffix}"), work::run(&input)).unwrap();
    }
}

/// The width, height and RGBA pixels of a file in Netpbm's PAM format.
#[allow(dead_code)]
fn picture(file: &[u8]) -> (u32, u32, &[u8]) {
    let header = String::from_utf8_lossy(&file[..32]);
    let mut numbers = header.split_whitespace().filter_map(|word| word.parse::<u32>().ok());
    let (width, height) = (numbers.next().unwrap(), numbers.next().unwrap());
    (width, height, &file[file.len() - (width * height * 4) as usize..])
}
