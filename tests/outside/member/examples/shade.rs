fn scaled(level: u8) -> u32 {
    level.into()
}

#[simd_core::vectorize]
fn total(levels: &[u8]) -> u32 {
    levels.iter().map(|&level| scaled(level)).sum()
}

fn main() {
    let mut pixels = [member::Grey::default(); 256];
    member::lighten(&mut pixels);
    member::lighten_again(&mut pixels);
    println!("{}", total(&pixels.map(member::Grey::level)) / 256);
}
