//! Hand-written code. Each function has the name and the signature of the example that it rivals.

pub mod pulp;

pub mod bytecount {
    pub fn count_byte(haystack: &[u8], needle: u8) -> usize {
        bytecount::count(haystack, needle)
    }
}

pub mod memchr {
    pub fn find_byte(haystack: &[u8], needle: u8) -> Option<usize> {
        memchr::memchr(needle, haystack)
    }

    pub fn count_byte(haystack: &[u8], needle: u8) -> usize {
        memchr::memchr_iter(needle, haystack).count()
    }
}

pub mod simsimd {
    use half::slice::HalfFloatSliceExt;
    use simsimd::{BinarySimilarity, SpatialSimilarity};

    const LENGTHS: &str = "the lengths are equal";

    pub fn dot(a: &[f32], b: &[f32]) -> f32 {
        f32::dot(a, b).expect(LENGTHS) as f32
    }

    pub fn l2_distance(a: &[f32], b: &[f32]) -> f32 {
        f32::l2(a, b).expect(LENGTHS) as f32
    }

    pub fn cosine_distance(a: &[f32], b: &[f32]) -> f32 {
        <f32 as SpatialSimilarity>::cos(a, b).expect(LENGTHS) as f32
    }

    pub fn hamming_distance(a: &[u8], b: &[u8]) -> u32 {
        u8::hamming(a, b).expect(LENGTHS) as u32
    }

    pub fn dot_i8(a: &[i8], b: &[i8]) -> i32 {
        i8::dot(a, b).expect(LENGTHS) as i32
    }

    macro_rules! half_dot {
        ($name:ident, $ty:ident) => {
            pub fn $name(a: &[half::$ty], b: &[half::$ty]) -> f32 {
                let [a, b] = [a, b].map(|values| {
                    let bits = values.reinterpret_cast();
                    // SAFETY: simsimd's type is a transparent wrapper of the same bits.
                    unsafe { std::slice::from_raw_parts(bits.as_ptr().cast(), bits.len()) }
                });
                simsimd::$ty::dot(a, b).expect(LENGTHS) as f32
            }
        };
    }

    half_dot!(dot_f16, f16);
    half_dot!(dot_bf16, bf16);
}

pub mod matrixmultiply {
    pub fn matmul(a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
        assert_eq!((a.len(), b.len(), c.len()), (m * k, k * n, m * n));
        let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
        let (a_row, row) = (k as isize, n as isize);
        // SAFETY: the slices have the sizes that the shape and the strides describe.
        unsafe { matrixmultiply::sgemm(m, k, n, 1.0, a, a_row, 1, b, row, 1, 0.0, c, row, 1) }
    }
}

pub mod gemm {
    pub fn matmul(a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
        assert_eq!((a.len(), b.len(), c.len()), (m * k, k * n, m * n));
        let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
        let (a_row, row, serial) = (k as isize, n as isize, gemm::Parallelism::None);
        // SAFETY: the slices have the sizes that the shape and the strides describe.
        unsafe {
            gemm::gemm(
                m, n, k, c, 1, row, false, a, 1, a_row, b, 1, row, 0.0, 1.0, false, false, false,
                serial,
            );
        }
    }
}
