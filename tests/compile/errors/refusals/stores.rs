use simd_core::vectorize;

#[vectorize]
pub fn counting_sort(x: &[u8], next: &mut [usize; 256], out: &mut [u8]) {
    for &v in x {
        out[next[v as usize]] = v;
        next[v as usize] += 1;
    }
}

#[vectorize]
pub fn decaying_bins(x: &[u8], bins: &mut [f32; 256]) {
    for &v in x {
        bins[v as usize] = bins[v as usize] * 0.5 + 1.0;
    }
}

#[vectorize]
pub fn dedup(x: &[i32], out: &mut Vec<i32>) {
    for &v in x {
        if out[out.len() - 1] != v {
            out.push(v);
        }
    }
}

#[vectorize]
pub fn table_is_written(x: &mut [u32]) {
    for i in 0..x.len() {
        x[i] = x[x[i] as usize];
    }
}

fn main() {}
