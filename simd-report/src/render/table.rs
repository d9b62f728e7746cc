//! A table, as text and as HTML.

use maud::{Markup, html as markup};

/// The first row holds the headings.
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new<const N: usize>(
        headings: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self([headings.map(str::to_owned)].into_iter().chain(rows).map(Vec::from).collect())
    }

    /// In Markdown's form, so that it can be pasted. With no row it is empty.
    pub fn text(&self) -> String {
        if self.0.len() == 1 {
            return String::new();
        }
        let width = |column: usize| self.0.iter().map(|row| row[column].chars().count()).max();
        let widths = Vec::from_iter((0..self.0[0].len()).filter_map(width));
        let mut rows = self.0.clone();
        rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} "));
            cells.collect::<String>().replace(char::is_control, "\u{FFFD}") + "|\n"
        };
        rows.iter().map(line).collect::<String>() + "\n"
    }

    /// `link` gives the anchor that a row's first cell leads to.
    pub fn html(&self, link: impl Fn(usize) -> Option<String>) -> Markup {
        markup! {
            @if self.0.len() > 1 { .scroll { table {
                tr { @for heading in &self.0[0] { th { (heading) } } }
                @for (number, row) in self.0[1..].iter().enumerate() {
                    tr {
                        td { a href=[link(number)] { code { (row[0]) } } }
                        @for cell in &row[1..] { td { (super::html::prose(cell)) } }
                    }
                }
            } } }
        }
    }
}
