//! Raw pointers in the user's own `unsafe`. Each slice ends at a guard page in some cases.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each index is below the slice's length")]

use simd_harness::differential;

#[differential]
fn search(#[with(if rng.rare() { b'=' } else { b'a' })] text: &[u8]) -> bool {
    let p = text.as_ptr();
    for k in 0..text.len() {
        if unsafe { *p.add(k) } == b'=' {
            return true;
        }
    }
    false
}

#[differential]
fn gathered(#[len(256)] table: &[u16], codes: &[u8], out: &mut [u16]) {
    let to = out.as_mut_ptr();
    for (i, &code) in codes.iter().enumerate() {
        unsafe { to.add(i).write(*table.as_ptr().offset(code.into())) };
    }
}

#[differential]
#[check(small)]
mod parameters {
    #[vectorize]
    unsafe fn axpy(n: usize, a: *const f32, x: *const f32, y: *mut f32) -> f32 {
        let mut sum = 0.0;
        for i in 0..n {
            unsafe {
                *y.add(i) += *a * std::ptr::read(x.sub(i));
                sum += y.add(i).read_unaligned();
            }
        }
        sum
    }

    fn run(a: f32, x: &[f32], y: &mut [f32]) -> f32 {
        unsafe { axpy(x.len(), &a, x.as_ptr().add(x.len().saturating_sub(1)), y.as_mut_ptr()) }
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn strided(#[len((3 * n).saturating_sub(2))] x: &mut [u8], #[len(2 * n)] pairs: &mut [u16]) {
    let (from, to, n) = (x.as_mut_ptr(), pairs.as_mut_ptr(), pairs.len() / 2);
    for i in 0..n {
        unsafe {
            *to.add(2 * i) = u16::from(*from.add(3 * i));
            *to.add(2 * i + 1) = 7;
        }
    }
    for i in 0..n {
        unsafe {
            if *to.add(2 * i) > 9 {
                *from.add(3 * i) = 0;
            }
        }
    }
}

#[differential]
fn advancing(x: &[[i16; 2]], y: &mut [i16]) -> isize {
    let (mut from, mut to) = (x.as_ptr(), y.as_mut_ptr());
    for _ in 0..x.len() {
        unsafe {
            *to = (*from)[0] ^ (*from)[1];
            (from, to) = (from.add(1), to.add(1));
        }
    }
    unsafe { from.offset_from(x.as_ptr()) }
}

#[differential]
fn into_spare_room(x: &[u32]) -> Vec<u32> {
    let mut out: Vec<u32> = Vec::with_capacity(x.len());
    let to = out.as_mut_ptr();
    for (i, v) in x.iter().enumerate() {
        unsafe { std::ptr::write(to.add(i), v >> 3) };
    }
    unsafe { out.set_len(x.len()) };
    out
}

#[differential]
#[check(iterations = 0)]
fn overlapping(#[len(n + 40)] x: &mut [u32], #[with(rng.range(0..40))] lag: usize) {
    let (from, n) = (x.as_mut_ptr(), x.len() - 40);
    let to = unsafe { from.add(lag) };
    for i in 0..n {
        unsafe { *to.add(i) = *from.add(i) ^ 1 };
    }
}

#[differential]
#[check(iterations = 0)]
fn overlapping_what_is_named(seed: [u32; 40]) -> ([u32; 40], u32) {
    let (mut block, mut all) = (seed, 0u32);
    let (to, total) = ((&raw mut block).cast::<u32>(), &raw const all);
    for i in 0..40 {
        unsafe { *to.add(i) = block[20] ^ 1 };
    }
    for v in seed {
        all = all.wrapping_add(v & unsafe { !*total });
    }
    (block, all)
}

#[differential]
fn read_through_a_cast(#[len(4 * n + 1)] bytes: &[u8], out: &mut [u32]) {
    for (i, y) in out.iter_mut().enumerate() {
        let word = unsafe { (bytes.as_ptr().add(1) as *const u32).add(i).read_unaligned() };
        let half = unsafe { bytes.as_ptr().add(4 * i).cast::<i16>().read_unaligned() };
        *y = word ^ half as u32;
    }
}

#[differential]
fn written_through_a_cast(x: &[f32], #[len(4 * n)] bytes: &mut [u8]) {
    let to = bytes.as_mut_ptr();
    for (i, &v) in x.iter().enumerate() {
        unsafe { std::ptr::write_unaligned(to.add(4 * i) as *mut f32, -v) };
    }
}
