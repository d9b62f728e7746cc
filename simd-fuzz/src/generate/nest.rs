//! Matrix products, in the many ways that people write them.

use super::memory::Role;
use super::text::bare;
use super::{Generator, Ty};

/// Past the tiles of every target but the longest streaming ones, and still quick to emulate.
const MOST_COLUMNS: usize = 70;

/// The factors' types and the sum's.
#[derive(Clone, Copy)]
struct Elements {
    a: Ty,
    b: Ty,
    sum: Ty,
}

/// `c[i][j] = Σ a[i][p] · b[p][j]`, for `i` in `0..m`, `j` in `0..n` and `p` in `0..k`.
struct Product {
    elements: Elements,
    m: String,
    k: String,
    /// The trip count of an outer loop over `batch`.
    batches: Option<String>,
}

impl Generator {
    pub(super) fn nest(&mut self) -> String {
        self.most_iterations = self.most_iterations.min(MOST_COLUMNS);
        self.body.captures = true;
        let elements = self.part(Self::product_elements);
        let (m, k) = (self.size("m", "size", 19), self.size("k", "size", 21));
        let mut product = Product { elements, m, k, batches: None };
        choose! { self;
            8 => self.indexed_product(&product),
            2 => self.zipped_product(&product),
            3 => self.matrix_vector_product(&product),
            1 => {
                let batches = self.size("batches", "size", 2);
                product.batches = Some(batches.clone());
                format!("for batch in 0..{batches} {{\n{}\n}}", self.indexed_product(&product))
            },
        }
    }

    fn product_elements(&mut self) -> Elements {
        let (factors, sum): (&[Ty], Ty) = choose! { self;
            5 => (&[Ty::F32], Ty::F32),
            6 => (&[Ty::I8, Ty::U8], Ty::I32),
            1 => (&[Ty::U8], Ty::U32),
            1 => (&[Ty::I16, Ty::I32, Ty::U8], Ty::I32),
            1 => (&[Ty::F64], Ty::F64),
            2 => (&[Ty::F16, Ty::Bf16, Ty::F32], Ty::F32),
            2 => (&[Ty::E4M3, Ty::E5M2], Ty::F32),
        };
        Elements { a: self.pick(factors), b: self.pick(factors), sum }
    }

    fn factor_role(&self) -> Role {
        if self.strict { Role::Input } else { Role::Exact }
    }

    fn multiply(&mut self, elements: Elements, a: &str, b: &str) -> String {
        let a = self.convert(a, elements.a, elements.sum);
        let b = self.convert(b, elements.b, elements.sum);
        if elements.sum.is_float() && self.chance(20) {
            return format!("({a} - {b}).{}", self.pick(&["abs()", "powi(2)"]));
        }
        if self.chance(20) { format!("{b} * {a}") } else { format!("{a} * {b}") }
    }

    /// An element of a new matrix. An axis is an index and its bound.
    fn matrix(
        &mut self,
        product: &Product,
        ty: Ty,
        role: Role,
        mut axes: [(&str, &str); 2],
    ) -> String {
        if self.chance(if role == Role::Output { 10 } else { 35 }) {
            axes.reverse();
        }
        let [(row, rows), (column, columns)] = axes;
        let pitch = choose! { self;
            6 => columns.to_owned(),
            2 => self.parameter("pitch", "usize", format!("{columns} + x.small(3)")),
            // Rows may overlap.
            1 => self.parameter("pitch", "usize", format!("x.small({columns} + 1)")),
        };
        let mut length = format!("({rows} * {pitch} + {columns}).saturating_sub({pitch})");
        let mut index = format!("{row} * {pitch} + {column}");
        if let Some(batches) = &product.batches {
            length = format!("{batches} * {rows} * {pitch} + {columns}");
            index = format!("(batch * {rows} + {row}) * {pitch} + {column}");
        }
        format!("{}[{index}]", self.accumulated_slice(ty, role, &length))
    }

    /// A slice whose values keep a sum exact, even if it is an output.
    fn accumulated_slice(&mut self, ty: Ty, role: Role, length: &str) -> String {
        if role == Role::Output {
            self.parameter("out", format!("&mut [{ty}]"), format!("x.slice({length}, Exact)"))
        } else {
            self.slice(ty, role, length)
        }
    }

    fn indexed_product(&mut self, product: &Product) -> String {
        let Product { elements, m, k, .. } = product;
        let (i, j, p) = (("i", m.as_str()), ("j", "n"), ("p", k.as_str()));
        let role = self.factor_role();
        let a = self.matrix(product, elements.a, role, [i, p]);
        let b = self.matrix(product, elements.b, role, [p, j]);
        let term = self.multiply(*elements, &a, &b);
        let (axes, body) = if self.chance(45) {
            let c = self.matrix(product, elements.sum, Role::Output, [i, j]);
            let orders = [[i, p, j], [i, j, p], [p, i, j], [j, i, p], [j, p, i], [p, j, i]];
            (self.pick(&orders).to_vec(), format!("{c} += {term};"))
        } else {
            let start = choose! { self;
                3 => format!("0 as {}", elements.sum),
                1 => format!("{}[j]", self.slice(elements.sum, role, "n")),
                1 => format!("{}[i]", self.slice(elements.sum, role, m)),
            };
            let (ty, operator, value) = self.epilogue(elements.sum);
            let c = self.matrix(product, ty, Role::Output, [i, j]);
            let sum = format!("let mut sum = {start};\nfor p in 0..{k} {{\nsum += {term};\n}}");
            (
                self.pick(&[[i, j], [i, j], [j, i]]).to_vec(),
                format!("{sum}\n{c} {operator} {value};"),
            )
        };
        axes.iter()
            .rfold(body, |body, (index, bound)| format!("for {index} in 0..{bound} {{\n{body}\n}}"))
    }

    /// How `sum` is stored: the type, the assignment and the value.
    fn epilogue(&mut self, ty: Ty) -> (Ty, &'static str, String) {
        choose! { self;
            5 => (ty, "=", "sum".to_owned()),
            1 => (ty, "+=", "sum".to_owned()),
            1 => (ty, "=", format!("sum * {}", self.invariant(ty))),
            1 if ty.is_float() => (ty, "=", "sum.max(0.0) + 0.0".to_owned()),
            1 if ty == Ty::I32 => (Ty::I8, "=", "(sum >> 8).clamp(-128, 127) as i8".to_owned()),
            1 if ty == Ty::I32 =>
                (Ty::F32, "=", format!("sum as f32 * {}", self.invariant(Ty::F32))),
        }
    }

    fn dot_of_rows(&mut self, elements: Elements, a: &str, b: &str) -> String {
        let term = self.multiply(elements, "x", "y");
        let (sum, pairs) = (elements.sum, format!("{a}.iter().zip({b})"));
        choose! { self;
            1 => format!("let sum: {sum} = {pairs}.map(|(&x, &y)| {term}).sum();"),
            1 =>
                format!("let mut sum = 0 as {sum};\nfor (&x, &y) in {pairs} {{\nsum += {term};\n}}"),
        }
    }

    fn zipped_product(&mut self, product: &Product) -> String {
        let Product { elements, m, k, .. } = product;
        let role = self.factor_role();
        let a = self.slice(elements.a, role, &format!("{m} * {k}"));
        let b = self.slice(elements.b, role, &format!("{k} * n"));
        let (ty, inner) = if self.chance(50) {
            let term = self.multiply(*elements, "x", "y");
            let update =
                format!("for (c, &y) in c_row.iter_mut().zip(b_row) {{\n*c += {term};\n}}");
            (
                elements.sum,
                format!(
                    "for (&x, b_row) in a_row.iter().zip({b}.chunks_exact(n)) {{\n{update}\n}}"
                ),
            )
        } else {
            let dot = self.dot_of_rows(*elements, "a_row", "b_row");
            let (ty, operator, value) = self.epilogue(elements.sum);
            let header = format!("for (c, b_row) in c_row.iter_mut().zip({b}.chunks_exact({k}))");
            (ty, format!("{header} {{\n{dot}\n*c {operator} {value};\n}}"))
        };
        let c = self.accumulated_slice(ty, Role::Output, &format!("{m} * n"));
        let rows = format!("{a}.chunks_exact({k}).zip({c}.chunks_exact_mut(n))");
        format!("for (a_row, c_row) in {rows} {{\n{inner}\n}}")
    }

    fn matrix_vector_product(&mut self, product: &Product) -> String {
        let Product { elements, m, .. } = product;
        let role = self.factor_role();
        let vector = self.slice(elements.b, role, "n");
        let (ty, operator, value) = self.epilogue(elements.sum);
        let out = self.accumulated_slice(ty, Role::Output, m);
        if self.chance(40) {
            let matrix = self.slice(elements.a, role, &format!("{m} * n"));
            let dot = self.dot_of_rows(*elements, "a_row", &vector);
            let header =
                format!("for (c, a_row) in {out}.iter_mut().zip({matrix}.chunks_exact(n))");
            return format!("{header} {{\n{dot}\n*c {operator} {value};\n}}");
        }
        let a = self.matrix(product, elements.a, role, [("i", m), ("p", "n")]);
        let term = self.multiply(*elements, &a, &format!("{vector}[p]"));
        let sum =
            format!("let mut sum = 0 as {};\nfor p in 0..n {{\nsum += {term};\n}}", elements.sum);
        format!("for i in 0..{m} {{\n{sum}\n{out}[i] {operator} {};\n}}", bare(&value))
    }
}
