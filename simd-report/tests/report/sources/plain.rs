pub fn recurrence(a: &mut [u32]) {
    for i in 1..a.len() {
        a[i] ^= a[i - 1].wrapping_mul(a[i - 1]) >> 3;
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

pub fn twice_blocked(a: &mut [f32], state: &mut f32, curve: fn(f32) -> f32) {
    for x in a.iter_mut() {
        let shaped = curve(*x);
        *x = shaped * 2.0;
        *state = (*state * *state + 1.0).sqrt();
    }
}

pub fn block(a: &mut [u32; 16], b: &[u32; 16]) {
    for i in 0..16 {
        a[i] = a[i].wrapping_mul(b[i]);
    }
}

pub fn write_all(lines: &[String], to: &mut dyn std::io::Write) -> std::io::Result<()> {
    let unused = 0;
    for line in lines {
        writeln!(to, "{line}")?;
    }
    Ok(())
}
