use simd_core::vectorize;

#[vectorize]
pub fn all_at_once<A, B>(x: &mut [A], y: &mut [B], z: &mut [f32], a: A, b: B)
where
    A: Unit + std::ops::AddAssign,
    B: Unit + std::ops::MulAssign,
{
    for i in 0..z.len() {
        x[i] += a;
        y[i] *= b;
        z[i] = std::hint::black_box(z[i]);
    }
}

#[vectorize(best_effort)]
pub fn no_effort_is_enough(x: &mut [f32]) {
    for v in x {
        *v = v.asinh();
    }
}

#[vectorize(casts())]
pub fn no_casts() {}

#[vectorize]
pub unsafe fn length(text: *const u8, most: usize) -> Option<usize> {
    (0..most).position(|i| unsafe { *text.add(i) } == 0)
}

#[vectorize]
pub fn parted(x: &[u8]) -> u8 {
    x.iter().flat_map(|&v| [v, !v]).skip(1).fold(0, |all, v| all ^ v)
}

/// No number has it, so none is implied.
pub trait Unit: Copy {}
impl Unit for std::time::Duration {}

fn main() {}
