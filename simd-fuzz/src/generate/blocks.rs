//! Invented formats of quantised blocks, and the sums within them.

use super::memory::Role;
use super::{Generator, Ty};

/// The bytes of a block: some scales, the codes, perhaps one more bit of each code, and padding.
struct Format {
    elements: usize,
    bits: usize,
    header: usize,
    has_high_bits: bool,
    size: usize,
}

impl Format {
    fn code_bytes(&self) -> usize {
        self.elements * self.bits / 8
    }
}

impl Generator {
    pub(super) fn block_loop(&mut self) -> String {
        self.most_iterations = self.most_iterations.min(70);
        let (format, total) = (self.format(), self.pick(&[Ty::I32, Ty::I32, Ty::I32, Ty::I64]));
        let input = self.pick(&[Ty::I8, Ty::I8, Ty::I8, Ty::U8, Ty::I16]);
        let (size, elements, sum) = (format.size, format.elements, self.block_sum(&format, total));
        let operands = |this: &mut Self, [rows, tokens]: [&str; 2], [row, token]: [&str; 2]| {
            let weights = this.slice(Ty::U8, Role::Input, &format!("{rows} * {size}"));
            let inputs = this.slice(input, Role::Input, &format!("{tokens} * {elements}"));
            format!(
                "let w = &{weights}[({row}) * {size}..][..{size}];\n\
                 let x = &{inputs}[({token}) * {elements}..][..{elements}];\n{sum}"
            )
        };
        if self.chance(35) {
            let is_shared = self.chance(30);
            let (tokens, token) = if is_shared { ("1", "0") } else { ("n", "i") };
            let body = operands(self, ["n", tokens], ["i", token]);
            return self.over_blocks(&body, total);
        }
        let (blocks, tokens) = (self.size("blocks", "size", 4), self.size("tokens", "size", 9));
        let counts = [format!("n * {blocks}"), format!("{tokens} * {blocks}")];
        let places = ["i", "token"].map(|index| format!("{index} * {blocks} + block"));
        let body = operands(self, [&counts[0], &counts[1]], [&places[0], &places[1]]);
        let (ty, step) = match self.strict {
            true => (Ty::F32, "total += sum as f32 * 0.3;"),
            false => (total, "total = total.wrapping_add(sum >> (w[0] & 3));"),
        };
        let out = self.slice(ty, Role::Output, &format!("n * {tokens}"));
        let place = choose! { self;
            3 => format!("{out}[token * n + i]"),
            1 => format!("{out}[i * {tokens} + token]"),
        };
        let start = if self.chance(30) { place.clone() } else { format!("0 as {ty}") };
        let mut loops = ["for i in 0..n".to_owned(), format!("for token in 0..{tokens}")];
        loops.rotate_left(self.between(0..=1));
        let [outer, inner] = loops;
        format!(
            "{outer} {{\n{inner} {{\nlet mut total = {start};\n\
             for block in 0..{blocks} {{\n{body}\n{step}\n}}\n{place} = total;\n}}\n}}"
        )
    }

    /// One loop, which stores or reduces each block's `sum`.
    fn over_blocks(&mut self, body: &str, ty: Ty) -> String {
        if self.chance(40) {
            let out = self.slice(ty, Role::Output, "n");
            return format!("for i in 0..n {{\n{body}\n{out}[i] = sum;\n}}");
        }
        let (total, combine) = (self.name("r"), self.pick(&["wrapping_add", "min"]));
        let scale = self.pick(&["", ".wrapping_mul(w[0].into())", " >> 2"]);
        self.result(&total, ty);
        format!(
            "let mut {total}: {ty} = 9;\n\
             for i in 0..n {{\n{body}\n{total} = {total}.{combine}(sum{scale});\n}}"
        )
    }

    fn format(&mut self) -> Format {
        let (elements, bits) = (self.pick(&[32, 32, 16, 24, 64]), self.pick(&[4, 4, 8, 8, 2, 1]));
        let (header, has_high_bits) = (self.pick(&[0, 1, 2, 4, 8]), bits < 8 && self.chance(20));
        let codes = elements * (bits + usize::from(has_high_bits)) / 8;
        let size = header + codes + self.pick(&[0, 0, 0, 1, 6]);
        Format { elements, bits, header, has_high_bits, size }
    }

    /// Statements that define `sum` from the block `w` and the inputs `x`. No term overflows.
    fn block_sum(&mut self, format: &Format, ty: Ty) -> String {
        let (weight, elements) = (self.weight(format, ty), format.elements);
        let index = choose! { self;
            8 => "j".to_owned(),
            1 => format!("{} - j", elements - 1),
            1 => "j ^ 1".to_owned(),
        };
        let input = format!("(x[{index}] as {ty})");
        let term = choose! { self;
            10 => format!("{weight} * {input}"),
            2 => format!("{input} * {weight}"),
            2 => format!("{weight} * ({input} - 3)"),
            2 => format!("(w[j / 16] & 3) as {ty} * {weight} * {input}"),
            2 => format!("({weight} - {input}).abs()"),
            1 => format!("({weight} - {input} as i8 as {ty}).pow(2)"),
            1 => format!("({weight} ^ {input}).count_ones() as {ty}"),
            1 => format!("if {weight} > 0 {{ {input} }} else {{ -{input} }}"),
            1 => format!("({weight} * {input}) as i8 as {ty}"),
        };
        choose! { self;
            2 => format!("let sum: {ty} = (0..{elements}).map(|j| {term}).fold(0, {ty}::wrapping_add);"),
            3 => {
                let op = self.pick(&["add", "add", "add", "sub"]);
                format!(
                    "let mut sum: {ty} = 0;\n\
                     for j in 0..{elements} {{\nsum = sum.wrapping_{op}({term});\n}}"
                )
            },
        }
    }

    /// Element `j` of the block `w`.
    fn weight(&mut self, format: &Format, ty: Ty) -> String {
        let &Format { bits, header, .. } = format;
        let (bytes, each, mask) = (format.code_bytes(), 8 / bits, (1 << bits) - 1);
        let mut code = choose! { self;
            1 => format!("(w[{header} + j % {bytes}] >> (j / {bytes} * {bits}) & {mask})"),
            1 => format!("(w[{header} + j / {each}] >> (j % {each} * {bits}) & {mask})"),
        };
        if format.has_high_bits {
            code = format!("({code} | (w[{} + j / 8] >> (j % 8) & 1) << {bits})", header + bytes);
        }
        choose! { self;
            3 => format!("({code} as {ty} - {})", 1 << (bits - 1)),
            2 => format!("({code} as i8 as {ty})"),
            1 => format!("({code} as {ty})"),
            1 => format!("({code} as {ty} - w[0] as {ty})"),
            1 => format!("((({code} << {0}) as i8 >> {0}) as {ty})", 8 - bits),
            2 if bits <= 4 => {
                let levels = self.slice(Ty::I8, Role::Input, "32");
                format!("({levels}[{code} as usize] as {ty})")
            },
        }
    }
}
