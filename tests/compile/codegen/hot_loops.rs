//! Hot loops are unrolled, use the expected instruction, and hold no call or bounds check.

use simd_compile_tests::{AARCH64, Assembly, X86_64};

struct Kernel {
    /// Has one `#[vectorize]`.
    source: &'static str,
    /// The instruction that does the work on `neon`, `sve` and `avx2`.
    instructions: [&'static str; 3],
    /// The least number of them in the hot loop.
    unrolling: usize,
    exits: usize,
}

const DOT: Kernel = Kernel {
    source: "#[vectorize]
        pub fn dot(a: &[f32], b: &[f32]) -> f32 {
            let mut sum = 0.0;
            for i in 0..a.len() {
                sum += a[i] * b[i];
            }
            sum
        }",
    instructions: ["fmla v", "fmla z", "vfmadd"],
    unrolling: 4,
    exits: 1,
};

const STENCIL: Kernel = Kernel {
    source: "#[vectorize]
        pub fn slope(x: &[f64], y: &mut [f64], row: usize, width: usize) {
            for j in 1..width - 1 {
                y[j] = x[row * width + j + 1] - x[row * width + j - 1];
            }
        }",
    instructions: ["fsub v", "fsub z", "vsubpd"],
    unrolling: 2,
    exits: 1,
};

const HELPERS: Kernel = Kernel {
    source: "#[lanewise]
        #[inline(never)]
        pub fn halve(v: f32) -> f32 {
            v * 0.5
        }

        pub struct Shaper { pub weights: Vec<f32> }

        impl Shaper {
            #[vectorize]
            pub fn apply(&self, x: &mut [f32]) {
                #[inline(never)]
                fn square(v: f32) -> f32 {
                    v * v
                }
                let shape = |v: f32| halve(square(v));
                x.iter_mut().zip(&self.weights).for_each(|(v, w)| *v = shape(*v) * w);
            }
        }",
    instructions: ["fmul v", "fmul z", "vmulps"],
    unrolling: 3,
    exits: 1,
};

const SEARCH: Kernel = Kernel {
    source: "#[vectorize]
        pub fn find(text: &[u8], needle: u8) -> Option<usize> {
            text.iter().position(|&b| b == needle)
        }",
    instructions: ["cmeq v", "cmp", "vpcmpeqb"],
    unrolling: 2,
    exits: 2,
};

fn assembly(kernel: &Kernel, triple: &str, target: &str) -> Assembly {
    let attribute = format!("#[inline(never)] #[vectorize({target})]");
    Assembly::of(triple, &kernel.source.replace("#[vectorize]", &attribute))
}

fn check_all(triple: &str, target: &str, column: usize) {
    for kernel in [DOT, STENCIL, HELPERS, SEARCH] {
        let instruction = kernel.instructions[column];
        let assembly = assembly(&kernel, triple, target);
        let hot = assembly.hot_loop(instruction);
        assert!(hot.count(instruction) >= kernel.unrolling, "too few `{instruction}` in\n{hot}");
        hot.assert_tight(kernel.exits);
    }
}

#[test]
#[cfg_attr(not(all(target_arch = "aarch64", target_os = "linux")), ignore = "needs its toolchain")]
fn neon() {
    check_all(AARCH64, "neon", 0);
}

#[test]
#[cfg_attr(not(all(target_arch = "aarch64", target_os = "linux")), ignore = "needs its toolchain")]
fn sve() {
    check_all(AARCH64, "sve", 1);
    let dot = assembly(&DOT, AARCH64, "sve");
    assert!(dot.count("whilelo") > 0);
    assert_eq!(dot.hot_loop("fmla z").count("whilelo"), 0, "only the tail is predicated");
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "needs its toolchain")]
fn avx2() {
    check_all(X86_64, "avx2", 2);
}
