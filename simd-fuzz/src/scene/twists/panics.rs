//! Panics and early exits: when they happen, what they say, and where they say it was.

use crate::scene::Edition;
use crate::scene::draft::Draft;
use crate::scene::host::Host;

impl Draft {
    pub(super) fn panic_twist(&mut self) -> &mut Self {
        choose! { self;
            4 => self.panic_in_body(),
            3 => self.tracked_caller(),
            2 => self.format_capture(),
            2 => self.eager_argument(),
            1 if self.edition == Edition::E2018 => self.old_panic(),
            4 if !self.is_indexed() => self.panic_in_source(),
            2 if self.is_statement() => self.early_exit(),
        }
    }

    fn panic_in_body(&mut self) -> &mut Self {
        self.accepted("a panic in the body");
        choose! { self;
            1 => self.inner("assert!(x != $39);"),
            1 => self.inner("assert_ne!(x, $39, \"at {:?}\", k);"),
            1 => self.inner("debug_assert!(x != $39);"),
            1 => self.step("x + b[x as usize & 127]"),
            1 => self.inner("let _ = b[x as usize & 127];"),
            1 => self.step("(x != $39).then_some(x).unwrap()"),
            1 => self.step("x.clamp(k, $4)"),
            1 if self.is_integer() => self.step("x / k"),
            1 if self.is_integer() => self.inner("let _unused = k % (x ^ 39);"),
            1 => self.early("let check~ = |v: $T| { assert!(v != $39); v };").step("check~(x)"),
            1 => self
                .early("#[track_caller]\nfn check~(v: $T) -> $T { assert!(v != $39); v }")
                .step("check~(x)"),
            1 => self.step("x + if k > $9 { b[999] } else { $1 }"),
            1 if self.is_integer() => self.step("if k != 0 { x + 9 / k } else { x }"),
        }
    }

    fn tracked_caller(&mut self) -> &mut Self {
        let is_first = !self.twists.iter().any(|twist| twist.contains("track_caller"));
        choose! { self;
            1 => self.accepted("an untracked caller"),
            2 if is_first => self.accepted("track_caller").attribute("#[track_caller]"),
            2 if is_first => self
                .accepted("track_caller under cfg_attr")
                .attribute("#[cfg_attr(all(), track_caller)]"),
            3 => {
                self.host = Host::TrackedByTrait;
                self.accepted("an inherited track_caller")
            },
        };
        choose! { self;
            1 => self.middle("note_caller();"),
            1 => self.inner("assert!(x != $39);"),
        }
    }

    /// The string names a variable that no token does.
    fn format_capture(&mut self) -> &mut Self {
        self.refusable("a name in a format string");
        let check = "assert!(x != $39, \"{n~:?} {}\", 0);";
        choose! { self;
            1 => self.inner("let n~ = x + $1;").inner(check),
            1 if self.is_statement() => self.early("let mut n~ = k;").inner(check).inner("n~ = x;"),
            1 if self.is_statement() => {
                self.early("let mut n~ = 0u32;").inner("n~ += 1;").inner(check)
            },
            1 => self
                .early(&format!("let n~ = k;\nlet check~ = |x: $T| {{ {check} x }};"))
                .middle("let n~ = k + $1;")
                .step("check~(x)"),
            1 if !self.is_indexed() && !self.is_kept() => self
                .early("let n~ = a.iter().copied();\nnote(&format!(\"{n~:?}\").len());")
                .set(|slots| &mut slots.source, "n~"),
        }
    }

    fn panic_in_source(&mut self) -> &mut Self {
        let source = self.pick(&[
            "a[4..].iter().copied()",
            "a[..b.len()].iter().copied()",
            "a[k as usize..3].iter().copied()",
            "a.iter().copied().step_by(k as usize)",
            "a.chunks_exact(k as usize).map(|c| c[0])",
            "a.windows(k as usize).map(|w| w[0])",
            "a.chunks(2).map(|c| c[1])",
            "(0..).map(|i: usize| a[i]).zip(b).map(|(x, _)| x)",
            "(0..a.len() + 1).map(|i| a[i]).take(64)",
            "(0..70).map(|i: usize| a[i]).rev().skip(9)",
        ]);
        self.refusable("a panic in the source").set(|slots| &mut slots.source, source)
    }

    fn early_exit(&mut self) -> &mut Self {
        let exit = self.pick(&[
            "if x == $39 {\nreturn x;\n}",
            "if x == $39 {\nnote(&x);\nbreak;\n}",
            "let _guard = match x == $39 {\n\
             true => return Loud(\"exit~\").pass(x),\nfalse => k,\n};",
            "let true = x != $39 else { return k };",
        ]);
        self.accepted("an early exit").inner(exit)
    }

    /// An argument is evaluated even where its value is not wanted.
    fn eager_argument(&mut self) -> &mut Self {
        let value = self.pick(&[
            "Some(x).unwrap_or(b[x as usize & 127])",
            "(x < $0).then_some(b[x as usize & 127]).unwrap_or(x)",
            "Some(x).map_or(b[x as usize & 127], |v| v)",
            "(x, b[x as usize & 127]).0",
            "[x, b[x as usize & 127]][0]",
            "if (x > $99) & (b[x as usize & 127] > k) { k } else { x }",
            "{ let first = |v: $T, _: $T| v; first(x, b[x as usize & 127]) }",
            "{ let _ = &b[x as usize & 127..]; x }",
            "{ let _ = [b[x as usize & 127]; 0]; x }",
            "{ _ = b[x as usize & 127]; x }",
            "x + b[x as usize & 127] * $0",
        ]);
        self.refusable("an argument that is not needed").step(value)
    }

    /// Before 2021, a lone argument of `panic!` is no format string.
    fn old_panic(&mut self) -> &mut Self {
        let check = self.pick(&[
            "assert!(x != $39, \"{nothing}\");",
            "if x == $39 {\npanic!(x);\n}",
            "if x == $39 {\npanic!(\"{}\");\n}",
        ]);
        self.refusable("a panic of edition 2018").inner(check)
    }
}
