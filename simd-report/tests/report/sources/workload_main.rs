use std::hint::black_box;

fn main() {
    let rounds = std::io::read_to_string(std::io::stdin()).unwrap();
    let (a, mut words) = (vec![1.0; 4096], vec![1; 512]);
    for _ in 0..rounds.trim().parse().unwrap() {
        black_box(work::dot(black_box(&a), &a));
        black_box(work::Meter(0).level(black_box(&a)));
        black_box(work::short(black_box(&a[..1])));
        work::echo(&mut words, black_box(1));
    }
    println!("done in {}", work::place());
    std::process::exit(std::env::args().count() as i32 - 1);
}
