//! Rewrites the generated coefficient files.

fn main() -> std::io::Result<()> {
    for (path, text) in simd_math_tools::coefficients::files() {
        std::fs::write(path, text)?;
    }
    Ok(())
}
