//! Mends a fault in llvm-mca's models of Arm cores. `simd-model` includes this file too.

/// An Arm store that also steps its pointer, as two instructions. llvm-mca would have the pointer
/// wait for the stored value, and so chain the passes of a loop that works in place.
pub fn without_writeback(instruction: &str) -> String {
    let split = || {
        let (store, rest) =
            instruction.rsplit_once(", [").filter(|_| instruction.starts_with("st"))?;
        if let Some((base, step)) = rest.split_once("], ") {
            return Some(format!("{store}, [{base}]\nadd {base}, {base}, {step}"));
        }
        let (base, step) = rest.strip_suffix("]!")?.split_once(", ")?;
        Some(format!("add {base}, {base}, {step}\n{store}, [{base}]"))
    };
    split().unwrap_or_else(|| instruction.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stores_lose_their_writeback() {
        assert_eq!(without_writeback("stp q1, q2, [x1], #32"), "stp q1, q2, [x1]\nadd x1, x1, #32");
        assert_eq!(without_writeback("str q1, [x1, #-16]!"), "add x1, x1, #-16\nstr q1, [x1]");
        for kept in ["ldp q1, q2, [x1], #32", "str q1, [x1, #16]"] {
            assert_eq!(without_writeback(kept), kept);
        }
    }
}
