//! Chains that are driven or joined in other ways than by `for` and methods.

use simd_harness::differential;

#[differential]
#[expect(clippy::while_let_on_iterator, reason = "it is the spelling under test")]
fn while_let(x: &[u16], #[with(if rng.rare() { 0 } else { rng.range(1..9) })] y: &mut [u16]) {
    let mut pairs = y.iter_mut().zip(x);
    while let Some((to, &from)) = pairs.next() {
        if *to == 0 {
            break;
        }
        *to ^= from;
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn borrowed_chain_and_zip_by_its_path(x: &mut [u8], #[len(n + 1)] y: &[u8]) -> usize {
    for (v, w) in &mut x.iter_mut().zip(y.iter().rev()) {
        *v ^= w;
    }
    Iterator::zip(x.iter(), y).filter(|(v, w)| v < w).count()
}
