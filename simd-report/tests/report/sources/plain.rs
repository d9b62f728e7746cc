pub fn prefix_sums(a: &mut [u32]) {
    for i in 1..a.len() {
        a[i] += a[i - 1];
    }
}

fn norm(a: &[f32]) -> f32 {
    a.iter().map(|x| x * x).sum()
}

pub fn never_instantiated<const N: usize>(a: &mut [u32; N]) {
    for x in a.iter_mut() {
        *x += 1;
    }
}

pub fn rows(a: &mut [u8], width: usize) {
    for row in a.chunks_mut(width) {
        for x in row.iter_mut() {
            *x ^= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    fn only_in_tests(a: &[u8]) -> usize {
        a.iter().filter(|&&x| x == 0).count()
    }
}
