//! Slices, and the ways in which a loop walks them. Each is added when the body first needs it.

use super::text::plus;
use super::{Generator, Ty};

/// The greatest offset that a parameter adds to an index, when it is not huge.
const MOST_OFFSET: usize = 9;

/// What a slice is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    /// An input of small whole numbers.
    Exact,
    Output,
}

/// An element that belongs to the current iteration.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Ty,
    pub role: Role,
}

/// One side of a `zip`.
pub struct Source {
    pub iterator: String,
    pub pattern: String,
}

impl Generator {
    /// A new slice parameter of that length.
    pub(super) fn slice(&mut self, ty: Ty, role: Role, length: &str) -> String {
        self.slice_of(&ty.to_string(), role, format!("x.slice({length}, {})", role.data()))
    }

    /// A new parameter that is a slice of arrays.
    pub(super) fn records(&mut self, ty: Ty, fields: usize, role: Role, length: &str) -> String {
        let elements = format!("x.slice(({length}) * {fields}, {})", role.data());
        let argument = format!("{elements}.as_chunks_mut::<{fields}>().0");
        self.slice_of(&format!("[{ty}; {fields}]"), role, argument)
    }

    /// A new parameter whose rows are slices of their own. `length` may use the row's index, `_j`.
    pub(super) fn ragged_rows(&mut self, ty: Ty, role: Role, count: &str, length: &str) -> String {
        let (row, argument) = self.pick(&[("&[TY]", "&*ROW"), ("Vec<TY>", "ROW.to_vec()")]);
        let elements = format!("x.slice::<{ty}>({length}, {})", role.data());
        let argument = argument.replace("ROW", &elements);
        let rows = format!("&Vec::from_iter((0..{count}).map(|_j| {argument}))[..]");
        self.slice_of(&row.replace("TY", &ty.to_string()), Role::Input, rows)
    }

    /// A new slice of indices into a slice of length `bound`.
    pub(super) fn indices(&mut self, length: &str, bound: &str) -> String {
        let ty = self.pick(&["u32", "usize", "u8", "u16", "i32"]);
        self.slice_of(ty, Role::Input, format!("x.slice({length}, Below({bound}))"))
    }

    fn slice_of(&mut self, element: &str, role: Role, argument: String) -> String {
        match role {
            Role::Output => self.parameter("out", format!("&mut [{element}]"), argument),
            _ => self.parameter("a", format!("&[{element}]"), argument),
        }
    }

    /// An element of this iteration, from a slice that is in use or from a new one.
    pub(super) fn place(&mut self, ty: Ty, role: Role) -> String {
        if !self.chance(30) && self.body.has_place(ty, role) {
            return self.old_place(ty, role);
        }
        let places = self.new_places(ty, role);
        self.pick(&places)
    }

    pub(super) fn old_place(&mut self, ty: Ty, role: Role) -> String {
        let places = self.body.places.iter().filter(|place| place.ty == ty && place.role == role);
        let places: Vec<String> = places.map(|place| place.text.clone()).collect();
        self.pick(&places)
    }

    /// The elements that this iteration has in a new slice.
    pub(super) fn new_places(&mut self, ty: Ty, role: Role) -> Vec<String> {
        let places = self.part(|this| {
            choose! { this;
                3 if this.body.sources.is_some() => this.zipped(ty, role),
                1 if this.body.index.is_some() => this.indexed(ty, role),
            }
        });
        self.body.places.extend(places.iter().map(|text| Place { text: text.clone(), ty, role }));
        places
    }

    fn indexed(&mut self, ty: Ty, role: Role) -> Vec<String> {
        let i = self.body.index.expect("the loop has an index");
        let reads = role != Role::Output;
        // Each row of an outer loop has its own outputs.
        if let Some(rows) = self.body.rows.clone().filter(|_| !reads || self.chance(70)) {
            let slice = self.slice(ty, role, &format!("{rows} * n + 2"));
            let offsets = 0..=if reads { self.between(0..=2) } else { 0 };
            return offsets.map(|k| format!("{slice}[{}]", plus("row * n + i", k))).collect();
        }
        let (length, indices): (String, Vec<String>) = choose! { self;
            30 => ("n".into(), vec![i.into()]),
            4 => {
                let offset = self.between(1..=5);
                (plus("n", offset), vec![plus(i, offset)])
            },
            4 if reads => {
                let reach = self.between(1..=3);
                (plus("n", reach), (0..=reach).map(|k| plus(i, k)).collect())
            },
            8 if reads && self.body.starts_late => {
                ("n + 1".into(), vec![format!("{i} - 1"), i.into(), plus(i, 1)])
            },
            3 => {
                let offset = self.size("offset", "offset", MOST_OFFSET);
                (plus("n", MOST_OFFSET), vec![format!("{offset} + {i}")])
            },
            3 => ("n".into(), vec![format!("n - 1 - {i}")]),
            6 => {
                let stride = self.stride(role);
                let fields = (0..stride).map(|k| plus(&format!("{i} * {stride}"), k));
                (format!("n * {stride}"), fields.collect())
            },
            1 if reads => {
                let stride = self.size("stride", "offset", 4);
                ("n * 4 + 1".into(), vec![format!("{i} * {stride}")])
            },
            3 => {
                let fields = self.between(2..=4);
                let slice = self.records(ty, fields, role, "n");
                return (0..fields).map(|k| format!("{slice}[{i}][{k}]")).collect();
            },
        };
        let slice = self.slice(ty, role, &length);
        if length == "n" {
            self.body.measure.get_or_insert(slice.clone());
        }
        indices.iter().map(|index| format!("{slice}[{index}]")).collect()
    }

    fn stride(&mut self, role: Role) -> usize {
        self.pick(if role == Role::Output { &[2, 3, 4] } else { &[2, 3, 4, 2, 3, 4, 5, 8] })
    }

    fn zipped(&mut self, ty: Ty, role: Role) -> Vec<String> {
        let item = self.name("e");
        let (reads, mutable) = if role == Role::Output { (false, "_mut") } else { (true, "") };
        let fields = |count| (0..count).map(|k| format!("{item}[{k}]")).collect::<Vec<_>>();
        let (iterator, pattern, places) = choose! { self;
            30 => {
                let iterator = self.elements(ty, role);
                choose! { self;
                    4 if reads => (iterator, format!("&{item}"), vec![item]),
                    2 => (iterator, item.clone(), vec![format!("(*{item})")]),
                    2 if reads && iterator.ends_with(')') => {
                        let copy = self.pick(&["copied", "cloned"]);
                        (format!("{iterator}.{copy}()"), item.clone(), vec![item])
                    },
                }
            },
            3 if reads => {
                let width = self.between(2..=4);
                let slice = self.slice(ty, role, &plus("n", width - 1));
                (format!("{slice}.windows({width})"), item.clone(), fields(width))
            },
            5 => {
                let width = self.stride(role);
                let slice = self.slice(ty, role, &format!("n * {width} + 1"));
                let iterator = choose! { self;
                    3 => format!("{slice}.chunks_exact{mutable}({width})"),
                    1 => format!("{slice}.as_chunks{mutable}::<{width}>().0.iter{mutable}()"),
                };
                (iterator, item.clone(), fields(width))
            },
            3 => {
                let width = self.between(2..=4);
                let iterator = format!("{}.iter{mutable}()", self.records(ty, width, role, "n"));
                if reads && self.chance(50) {
                    let names: Vec<String> = (0..width).map(|k| format!("{item}_{k}")).collect();
                    (iterator, format!("&[{}]", names.join(", ")), names)
                } else {
                    (iterator, item.clone(), fields(width))
                }
            },
        };
        self.body.sources.get_or_insert_default().push(Source { iterator, pattern });
        places
    }

    /// Something that yields references to about `n` elements of a new slice.
    fn elements(&mut self, ty: Ty, role: Role) -> String {
        let is_first = self.body.sources.as_ref().is_none_or(Vec::is_empty);
        let k = self.between(2..=4);
        let (length, range, adaptor) = choose! { self;
            20 => ("n".into(), String::new(), String::new()),
            4 if role != Role::Output && !is_first => return self.slice(ty, role, "n"),
            2 => (plus("n", k), format!("[{k}..]"), String::new()),
            2 => (plus("n", k), "[..n]".into(), String::new()),
            2 => ("n".into(), String::new(), ".rev()".into()),
            1 => (plus("n", k), String::new(), format!(".skip({k})")),
            1 => (plus("n", k), String::new(), ".take(n)".into()),
            2 => (format!("n * {k}"), String::new(), format!(".step_by({k})")),
        };
        let iter = if role == Role::Output { "iter_mut" } else { "iter" };
        format!("{}{range}.{iter}(){adaptor}", self.slice(ty, role, &length))
    }

    /// A load from a new slice, whose index is special at the ends or moves unevenly.
    pub(super) fn edge_load(&mut self, ty: Ty) -> String {
        let template = self.pick(&[
            "(if i > 0 { A[i - 1] } else { $digits })",
            "(if i + 1 < A.len() { A[i + 1] } else { A[i] })",
            "(if i < 2 || i + 2 >= n { A[i] } else { A[i - 2] - A[i + 2] })",
            "A.get(i + 3).copied().unwrap_or($digits)",
            "(*A.get(i.wrapping_sub(1)).unwrap_or(&$digits))",
            "A[i.saturating_sub(2)]",
            "A[(i + 1).min(n - 1)]",
            "A[(i + 1) % n]",
            "A[i / 2]",
            "A[i % 3]",
            "A[i ^ 1]",
            "A[i & !3]",
            "A[i as u8 as usize]",
            "A[(i as i32 - 1).max(0) as usize]",
            "A[A.len() - 1 - i]",
            "A[i..][0]",
        ]);
        let slice = self.slice(ty, Role::Input, "n");
        self.fill(&template.replace('A', &slice), ty, 0)
    }

    /// A look-up in a new table.
    pub(super) fn gather(&mut self, ty: Ty, depth: u32) -> String {
        let index_ty = self.integer_type();
        choose! { self;
            3 => {
                let table = self.parameter("table", format!("&[{ty}; 256]"), "x.array(Any)".into());
                format!("{table}[{} as usize]", self.expression(Ty::U8, depth))
            },
            3 => {
                let size = self.pick(&[16, 4, 64]);
                let table = self.slice(ty, Role::Input, &size.to_string());
                format!("{table}[{} as usize & {}]", self.expression(index_ty, depth), size - 1)
            },
            2 => {
                let (table, index) = (self.slice(ty, Role::Input, "7"), self.leaf(index_ty));
                let otherwise = self.literal(ty);
                let fits = format!("({index} as usize) < {table}.len()");
                format!("(if {fits} {{ {table}[{index} as usize] }} else {{ {otherwise} }})")
            },
            4 if self.body.index.is_some() => {
                let table = self.slice(ty, Role::Input, "100");
                format!("{table}[{}[i] as usize]", self.indices("n", "100"))
            },
        }
    }
}

impl Role {
    /// The runner's `Data`.
    fn data(self) -> &'static str {
        if self == Self::Exact { "Exact" } else { "Any" }
    }
}
