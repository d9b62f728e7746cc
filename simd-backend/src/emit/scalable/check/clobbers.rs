//! Reads the finished function as text, and checks that the `asm!` block declares what it does.

use std::collections::BTreeSet;

/// The first operand of these is not written.
const READERS: [&str; 4] = ["cmp", "ptest", "msr", "b"];

/// The full name of the register that a word such as `w3`, `s0` or `pn8` is a part of.
fn register(word: &str) -> Option<String> {
    let (kind, number) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    let file = match kind {
        "x" | "w" => 'x',
        "z" | "b" | "h" | "s" | "d" => 'z',
        "p" | "pn" => 'p',
        _ => return None,
    };
    Some(format!("{file}{}", number.parse::<u8>().ok()?))
}

fn registers(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(register)
}

/// Checks the operands and the options of the `asm!` block in `source`.
pub fn clobbers(source: &str) -> Result<(), String> {
    let declared = |keyword: &str| -> BTreeSet<String> {
        source.split(keyword).skip(1).filter_map(|rest| registers(rest).next()).collect()
    };
    let (inputs, mut outputs) = (declared("in(\""), declared("out(\""));
    let clobbers_vectors = source.contains("clobber_abi(\"C\")");
    if clobbers_vectors {
        outputs.extend((0..32).flat_map(|number| [format!("z{number}"), format!("p{number}")]));
    }
    for line in source.lines().filter_map(|line| line.trim().strip_prefix('"')) {
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        let stores = mnemonic.starts_with("st");
        let only_reads = stores || READERS.contains(&mnemonic) || mnemonic.starts_with("b.");
        let first = operands.split(if operands.starts_with('{') { '}' } else { ',' }).next();
        let mut written = registers(first.filter(|_| !only_reads).unwrap_or_default());
        let fault = if written.any(|register| !outputs.contains(&register)) {
            "writes a register that is not an output"
        } else if registers(operands).any(|r| !inputs.contains(&r) && !outputs.contains(&r)) {
            "reads a register that has no value"
        } else if stores && source.contains("readonly") {
            "stores in a block that is read-only"
        } else if mnemonic == "smstart" && !clobbers_vectors {
            "zeroes registers that are not outputs"
        } else {
            continue;
        };
        return Err(format!("`{}` {fault}", line.trim_end_matches("\",")));
    }
    Ok(())
}
