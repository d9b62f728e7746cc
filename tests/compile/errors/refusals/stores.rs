use simd_core::vectorize;

#[vectorize]
pub fn histogram(x: &[u8], counts: &mut [u32; 256]) {
    for &v in x {
        counts[v as usize] += 1;
    }
}

#[vectorize]
pub fn pairs(x: &[f32], out: &mut [f32]) {
    for i in 0..x.len() {
        out[i / 2] += x[i];
    }
}

#[vectorize]
pub fn compact(x: &[i32], out: &mut [i32]) -> usize {
    let mut kept = 0;
    for &v in x {
        if v > 0 {
            out[kept] = v;
            kept += 1;
        }
    }
    kept
}

#[vectorize]
pub fn table_is_written(x: &mut [u32]) {
    for i in 0..x.len() {
        x[i] = x[x[i] as usize];
    }
}

fn main() {}
