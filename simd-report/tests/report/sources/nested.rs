pub fn probe_product(a: &[f32], b: &[f32], c: &mut [f32], n: usize, depth: usize) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..depth {
                sum += a[i * depth + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

pub fn probe_body(rows: &mut [Vec<u32>]) {
    for row in rows.iter_mut() {
        row.fill(0x01020304);
    }
}

pub fn probe_closure(rows: &mut [Vec<u32>]) {
    rows.iter_mut().for_each(|row| row.reverse());
}

pub fn probe_header(a: &[u32], out: &mut [u8]) {
    for x in out.iter_mut().take(parity(a)) {
        *x = 0;
    }
}

fn parity(a: &[u32]) -> usize {
    a.iter().fold(0, |all, x| all ^ x) as usize
}

pub struct Point(u32, u32);

pub fn probe_refused(rows: &mut [Vec<Point>]) {
    for row in rows {
        row.iter_mut().for_each(|point| *point = Point(point.0 + 1, point.1 + 1));
    }
}
