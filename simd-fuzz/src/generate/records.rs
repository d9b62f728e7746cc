//! Records: wide ones, those of a table, and those that need no shuffles or only look so.

use super::memory::Role;
use super::{Generator, Ty};

impl Generator {
    pub(super) fn record_loop(&mut self) -> String {
        self.most_iterations = self.most_iterations.min(600);
        choose! { self;
            1 => self.words_of_bytes(),
            1 => self.same_for_each_field(),
            1 => self.some_fields(),
            1 => self.table_of_records(),
        }
    }

    /// Reads and writes any fields of records of any size, now and then under a condition.
    fn some_fields(&mut self) -> String {
        let ty = self.integer_type();
        let [(input, from), (output, to)] = [Role::Input, Role::Output].map(|role| {
            let size = self.between(2..=17);
            (self.slice(ty, role, &format!("n * {size}")), size)
        });
        let (share, mut lines) = (self.pick(&[30, 70, 100]), Vec::new());
        for field in (0..to).rev() {
            if self.chance(share) || lines.is_empty() && field == 0 {
                let mut value = format!("{input}[i * {from} + {}]", self.between(0..=from - 1));
                if self.chance(40) {
                    value += &format!(" ^ {output}[i * {to} + {}]", self.between(0..=to - 1));
                }
                lines.push(format!("{output}[i * {to} + {field}] = {value};"));
            }
        }
        let mut body = lines.join("\n");
        if self.chance(20) {
            body = format!("if {input}[i * {from}] > 5 {{\n{body}\n}}");
        }
        format!("for i in 0..n {{\n{body}\n}}")
    }

    /// Gathers some fields of a table's records, of which the last may be cut short.
    fn table_of_records(&mut self) -> String {
        let (ty, size, mask) = (self.integer_type(), self.between(2..=9), self.pick(&[3, 127]));
        let length = (mask + 1) * size - usize::from(self.chance(20));
        let table = self.slice(ty, Role::Input, &length.to_string());
        let (codes, output) =
            (self.slice(Ty::U8, Role::Input, "n"), self.slice(ty, Role::Output, "n"));
        let fields = (0..self.between(2..=4)).map(|turn| {
            let field = self.between(0..=size - 1);
            format!(
                "{table}[({codes}[i] & {mask}) as usize * {size} + {field}].rotate_left({turn})"
            )
        });
        format!("for i in 0..n {{\n{output}[i] = {};\n}}", Vec::from_iter(fields).join(" ^ "))
    }

    /// The places of a word's bytes: in either order, or now and then in neither.
    fn byte_order(&mut self, size: usize) -> Vec<usize> {
        let mut places = Vec::from_iter(0..size);
        choose! { self;
            4 => {},
            4 => places.reverse(),
            1 => places.swap(0, 1),
            1 => places[0] = 1,
        }
        places
    }

    fn words_of_bytes(&mut self) -> String {
        let ty = Ty::integer(self.pick(&[16, 32, 64]), self.chance(50));
        let (size, words) = (ty.bits() as usize / 8, self.pick(&[1, 1, 2, 3]));
        let (stride, used) = (size * words, if self.chance(85) { words } else { 1 });
        let length = format!("n * {stride}");
        let [input, output] = [Role::Input, Role::Output].map(|it| self.slice(Ty::U8, it, &length));
        let mut lines = Vec::new();
        for first in (0..used).map(|word| word * size) {
            let at = |place: usize| format!("i * {stride} + {}", first + place);
            let bytes = self.byte_order(size).into_iter().map(|it| format!("{input}[{}]", at(it)));
            let (bytes, word) = (Vec::from_iter(bytes).join(", "), self.name("v"));
            let change = self.pick(&["", ".swap_bytes()", ".wrapping_mul(77)", " >> 3"]);
            lines.push(format!("let {word} = {ty}::from_le_bytes([{bytes}]){change};"));
            for (place, byte) in self.byte_order(size).into_iter().enumerate() {
                lines.push(format!("{output}[{}] = {word}.to_le_bytes()[{byte}];", at(place)));
            }
        }
        format!("for i in 0..n {{\n{}\n}}", lines.join("\n"))
    }

    fn same_for_each_field(&mut self) -> String {
        let (ty, fields) = (self.integer_type(), self.between(2..=6));
        let length = format!("n * {fields} + {fields}");
        let [input, output] = [Role::Input, Role::Output].map(|it| self.slice(ty, it, &length));
        let total = self.name("r");
        self.result(&total, ty);
        let [at, ahead] =
            [0, self.pick(&[0, 1, fields])].map(|by| format!("i * {fields} + k + {by}"));
        let extra = self.pick(&["3", "3", "3", "k as _", "i as _"]);
        let value = format!("{input}[{ahead}].wrapping_mul({output}[{at}]).wrapping_add({extra})");
        let value = value.replace("as _", &format!("as {ty}"));
        let statement = choose! { self;
            3 => format!("{output}[{at}] = {value};"),
            1 => format!("if {input}[{at}] > 5 {{\n{output}[{at}] = {value};\n}}"),
            2 => format!("{total} ^= {value};"),
        };
        let used = fields - usize::from(self.chance(15));
        format!(
            "let mut {total}: {ty} = 1;\nfor i in 0..n {{\nfor k in 0..{used} {{\n{statement}\n}}\n}}"
        )
    }
}
