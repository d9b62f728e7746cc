//! Nests over grids, which may run in another order, and statements that may roll up into a loop.
//! Their accesses often meet, and their slices are now and then too short.

use super::loops::Body;
use super::memory::{Place, Role};
use super::{Generator, Ty};

/// Past two vectors of bytes on most targets, and still quick to emulate.
const MOST_COLUMNS: usize = 150;
/// What an index may add to a row's or a column's number.
const MARGIN: usize = 2;

/// The loops of a nest count `i` to `n`, `row` to `rows`, and `plane` to `planes`.
struct Grid {
    rows: String,
    planes: Option<String>,
    /// From row to row, in columns.
    pitch: String,
    /// The elements of a column.
    fields: usize,
}

impl Grid {
    fn length(&self) -> String {
        let Self { rows, pitch, fields, .. } = self;
        let planes = self.planes.as_deref().unwrap_or("1");
        format!("({planes} * ({rows} + {MARGIN}) * {pitch} + n + {MARGIN}) * {fields}")
    }
}

impl Generator {
    pub(super) fn grid(&mut self) -> String {
        self.near_miss = true;
        self.most_iterations = self.most_iterations.min(MOST_COLUMNS);
        let ty = self.integer_type();
        self.palette = vec![ty];
        self.body = Body {
            captures: true,
            may_continue: true,
            may_panic: self.chance(10),
            ..Body::default()
        };
        let rows = choose! { self;
            5 => self.size("rows", "size", 20),
            1 => self.pick(&["3", "8", "20"]).to_owned(),
        };
        let pitch = choose! { self;
            3 => "n".to_owned(),
            5 => self.parameter("pitch", "usize", "n + x.small(4)".into()),
            // Rows may overlap.
            2 => self.parameter("pitch", "usize", "x.small(n + 3)".into()),
        };
        let planes = self.chance(12).then(|| self.size("planes", "size", 3));
        let grid = Grid { rows, planes, pitch, fields: self.pick(&[1, 1, 1, 1, 2, 3]) };
        let mut axes = vec![("i", "n"), ("row", grid.rows.as_str())];
        if self.chance(35) {
            axes.reverse();
        }
        if let Some(planes) = &grid.planes {
            axes.insert(self.between(0..=2), ("plane", planes));
        }
        self.body.places = self.several(1..=2, 40, |this| {
            let slice = this.slice(ty, Role::Input, &grid.length());
            Place { text: format!("{slice}[{}]", this.grid_index(&grid)), ty, role: Role::Input }
        });
        let (index, count) = axes.pop().expect("a grid has axes");
        let innermost = choose! { self;
            7 => self.grid_stores(&grid, ty, (index, count), axes[0].0),
            3 => self.grid_totals(ty, (index, count)),
        };
        axes.into_iter().rfold(innermost, |body, axis| self.grid_loop(axis, &body))
    }

    fn grid_loop(&mut self, (index, count): (&str, &str), body: &str) -> String {
        let range = choose! { self;
            8 => format!("0..{count}"),
            1 => format!("1..{count}"),
            1 => format!("(0..{count}).rev()"),
        };
        format!("for {index} in {range} {{\n{body}\n}}")
    }

    fn grid_index(&mut self, grid: &Grid) -> String {
        let Grid { rows, pitch, fields, .. } = grid;
        let row = self.pick(&["row", "row", "row", "row", "row + 1", "row + 1", "row + 2", "0"]);
        let column =
            self.pick(&["i", "i", "i", "i", "i", "i", "i + 1", "i + 1", "i + 2", "n - i", "0"]);
        let plane = match grid.planes.is_some() && self.chance(85) {
            true => format!("plane * ({rows} + {MARGIN}) + "),
            false => String::new(),
        };
        format!(
            "(({plane}{row}) * {pitch} + {column}) * {fields} + {}",
            self.between(0..=fields - 1)
        )
    }

    fn grid_stores(&mut self, grid: &Grid, ty: Ty, axis: (&str, &str), outermost: &str) -> String {
        let out = self.slice(ty, Role::Output, &grid.length());
        let elements = self.several(1..=3, 45, |this| format!("{out}[{}]", this.grid_index(grid)));
        let running = self.chance(35).then(|| self.name("running"));
        let edge = self
            .chance(25)
            .then(|| format!("{}[{outermost}]", self.slice(ty, Role::Output, "n + 20")));
        let total = self.chance(30).then(|| self.returned_variable("total", ty));
        let updates = |this: &mut Self| {
            let all = this.several(1..=3, 40, |this| {
                let template = this.pick(&[
                    "TO = $bare;",
                    "TO += $bare;",
                    "TO = FROM ^ $T;",
                    "TO = FROM * 3 + $T;",
                    "TO = FROM * 3 + (i + 7 * row) as $ty;",
                    "if $test {\nTO = FROM + 1;\n}",
                ]);
                let all = Vec::from_iter(elements.iter().chain(&running).chain(&edge));
                let (to, from) = (this.pick(&all), this.pick(&all));
                this.fill(&template.replace("TO", to).replace("FROM", from), ty, 0)
            });
            let add = total
                .iter()
                .filter(|_| this.chance(70))
                .map(|total| format!("\n{total} += {};", elements[0]));
            let body = all.join("\n") + &String::from_iter(add);
            this.grid_loop(axis, &body)
        };
        let mut inner = updates(self);
        if let Some(total) = total.as_ref().filter(|_| self.chance(35)) {
            inner += &format!("\n{total} += {};", running.as_deref().unwrap_or("3"));
        }
        if let Some(edge) = &edge {
            let last = running.as_deref().unwrap_or("3");
            inner = match self.between(0..=3) {
                0 => format!("{edge} += 1;\n{inner}"),
                1 => format!("{inner}\n{edge} = {last};"),
                2 => format!("{inner}\n{edge} += {last};"),
                _ => format!("{inner}\nif {last} & 1 == 1 {{\n{edge} = {last};\n}}"),
            };
        }
        let start = running.iter().map(|name| format!("let mut {name} = {outermost} as {ty};\n"));
        let start = String::from_iter(start);
        let loops = choose! { self;
            12 => inner,
            2 => format!("{inner}\n{}", updates(self)),
            1 => format!("for _ in 0..{} {{\n{inner}\n}}", self.size("passes", "size", 3)),
            1 => format!("{out}[{outermost}] ^= 1;\n{inner}"),
        };
        start + &loops
    }

    fn grid_totals(&mut self, ty: Ty, axis: (&str, &str)) -> String {
        const UPDATES: &[&str] = &[
            "TO += FROM;",
            "TO += FROM;",
            "TO += FROM;",
            "TO ^= FROM;",
            "TO |= FROM;",
            "TO = TO.max(FROM);",
            "TO = TO.min(FROM);",
        ];
        let update =
            |template: &str, to: &str, from: &str| template.replace("TO", to).replace("FROM", from);
        let (mut before, mut within, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.pick(&[1, 1, 2]) {
            let (mut total, template) = (self.returned_variable("total", ty), self.pick(UPDATES));
            if self.chance(40) {
                let subtotal = self.name("subtotal");
                before.push(format!("let mut {subtotal}: {ty} = {};", self.pick(&[0, 0, 0, 5])));
                after.push(update(
                    if self.chance(85) { template } else { self.pick(UPDATES) },
                    &total,
                    &subtotal,
                ));
                total = subtotal;
            }
            let step = update(template, &total, "$bare");
            let step = if self.chance(20) { format!("if $test {{\n{step}\n}}") } else { step };
            within.push(self.fill(&step, ty, 1));
        }
        [before, vec![self.grid_loop(axis, &within.join("\n"))], after].concat().join("\n")
    }

    /// Copies of a statement, each a little further on, in order or not.
    pub(super) fn unrolled_by_hand(&mut self) -> String {
        self.near_miss = true;
        let (ty, copies) = (self.integer_type(), self.pick(&[2, 3, 4, 5, 8]));
        let length = format!("{} * n + 24", 2 * copies);
        let [out, input] = [Role::Output, Role::Input].map(|role| self.slice(ty, role, &length));
        let [to, from] = [(); 2].map(|()| self.pick(&[0, 0, 1, 2, copies]));
        let (pace, operator) = (self.pick(&[1, 1, 2]), self.pick(&["=", "+=", "^="]));
        let source = self.pick(&[&out, &input, &input]).clone();
        let total = self.chance(30).then(|| self.returned_variable("total", ty));
        let copy = |k: usize| {
            let read = format!("{source}[{} * i + {}]", copies * pace, from + k * pace);
            let sum = total.as_ref().map_or(String::new(), |total| format!("\n{total} += {read};"));
            format!("{out}[{copies} * i + {}] {operator} {read} ^ 1;{sum}", to + k)
        };
        let mut statements: Vec<String> = (0..copies).map(copy).collect();
        choose! { self;
            6 => {},
            2 => statements.reverse(),
            1 => statements.truncate(copies - 1),
        }
        self.grid_loop(("i", "n"), &statements.join("\n"))
    }
}
