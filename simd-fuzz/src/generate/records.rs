//! Records that need no shuffles, and spellings that only look like them.

use super::memory::Role;
use super::{Generator, Ty};

impl Generator {
    pub(super) fn record_loop(&mut self) -> String {
        self.most_iterations = self.most_iterations.min(600);
        choose! { self;
            1 => self.words_of_bytes(),
            1 => self.same_for_each_field(),
        }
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
