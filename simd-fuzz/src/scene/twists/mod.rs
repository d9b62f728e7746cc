//! The twists, one file for each kind.
//!
//! A twist is valid Rust beside any other, and changes the log if it is misread.

mod attributes;
mod bindings;
mod captures;
mod declarations;
mod effects;
mod helpers;
mod macros;
mod methods;
mod names;
mod operators;
mod panics;
mod places;
mod scopes;
mod types;

use super::draft::Draft;

impl Draft {
    pub fn add_twist(&mut self) {
        self.number += 1;
        choose! { self;
            8 => self.scope_twist(),
            16 => self.name_twist(),
            10 => self.macro_twist(),
            8 => self.capture_twist(),
            12 => self.method_twist(),
            14 => self.effect_twist(),
            7 => self.panic_twist(),
            8 => self.type_twist(),
            7 => self.place_twist(),
            8 => self.attribute_twist(),
            6 => self.helper_twist(),
            10 => self.binding_twist(),
            6 => self.operator_twist(),
            14 => self.declaration_twist(),
        };
    }
}
