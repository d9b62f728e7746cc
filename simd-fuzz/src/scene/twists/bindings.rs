//! What a binding in the body holds: a copy or a reference, and of what.

use crate::scene::draft::Draft;
use crate::scene::loops::Spelling;

impl Draft {
    pub(super) fn binding_twist(&mut self) -> &mut Self {
        choose! { self;
            5 => self.copy_or_reference(),
            3 => self.jump_in_body(),
            3 => self.scope_in_body(),
            3 if self.is_indexed() => self.changed_index(),
            4 if self.is_indexed() && self.writes_output() && self.slots.output.is_none() => {
                self.element_or_copy()
            },
        }
    }

    fn copy_or_reference(&mut self) -> &mut Self {
        let statements = self.pick(&[
            "let r = &mut y~;\n*r += $1;",
            "let ref mut r = y~;\n*r += $1;",
            "let r = &mut { y~ };\n*r += $1;",
            "let r = &mut (y~);\n*r += $1;",
            "let r = &mut (y~ as $T);\n*r += $1;",
            "let &mut mut r = &mut y~;\nr += $1;",
            "let mut p = (x, k);\nlet (l, _) = &mut p;\n*l += $1;\ny~ = p.0;",
            "let mut p = [x, k];\nlet mut q = p;\nq[0] += $1;\np[1] = q[0];\ny~ = p[0] + p[1];",
            "let mut p = [x, k];\n({ p })[0] += $1;\ny~ = p[0];",
            "let mut p = [x, k];\nlet [l, rest @ ..] = &mut p;\nrest[0] += *l;\ny~ = p[1];",
            "let mut z = k;\nlet mut r = &mut z;\n*r += $1;\nr = &mut y~;\n*r += $2;\ny~ += z;",
            "let mut z = k;\n*(if x > k { &mut y~ } else { &mut z }) += $1;\ny~ += z;",
            "match y~ {\nref mut r if *r > k => *r = k,\nmut v => { v += $1; let _ = v; }\n}",
            "let mut o = Some(x);\n\
             if let Some(mut v) = o { v += $1; let _ = v; }\n\
             if let Some(v) = &mut o { *v += $2 }\ny~ = o.unwrap();",
            "const P: [$T; 2] = [$1, $2];\nP[0] = x;\ny~ += P[0];",
            "let mut p = [x, k];\nfor mut v in p { v += $1; let _ = v; }\n\
             for v in &mut p { *v += $2 }\ny~ = p[0];",
            "let mut z = k;\n::std::mem::swap(&mut { y~ }, &mut z);\ny~ += z;",
            "fn bump(v: &mut $T, mut by: $T) { by += $1; *v += by }\n\
             let by = k;\nbump(&mut y~, by);\ny~ += by;",
            "let whole @ (l, _) = (y~, k);\ny~ += $1;\ny~ += whole.0 + l;",
            "let z;\n[z, y~] = [y~, k];\n(y~, y~) = (z, y~ + z);",
        ]);
        self.refusable("a copy or a reference").with_variable(statements)
    }

    fn jump_in_body(&mut self) -> &mut Self {
        let statements = choose! { self;
            1 => "y~ = 'v: { if x > k { break 'v k; } y~ += $1; y~ };",
            1 => "'v: { 'v: { if x > k { break 'v; } y~ += $1; } y~ += $2; }",
            1 => {
                "for j in 0..3 { if x > $9 && j == 1 { continue; } if x > $15 \
                { break; } y~ += $1; }"
            },
            1 => {
                "'v: for _ in 0..2 { for _ in 0..2 { if x > $9 \
                { continue 'v; } y~ += $1; } y~ += $4; }"
            },
            1 => "y~ = loop { break y~ + $1; };",
            1 => {
                "let get = |v: $T| -> Option<$T> \
                { Some((v > k).then_some(v)? + $1) };\ny~ = get(x).unwrap_or(k);"
            },
            2 if matches!(self.spelling, Spelling::Index | Spelling::ForEachItem) => {
                "y~ += if x > $9 { continue } else { $1 };"
            },
            2 if !self.is_statement() && self.slots.record.is_none() => "if x > $9 { return k; }",
        };
        self.refusable("a jump within the body").with_variable(statements)
    }

    fn scope_in_body(&mut self) -> &mut Self {
        let statements = self.pick(&[
            "{ let mut y~ = k; y~ += $1; let _ = y~; }",
            "if let Some(y~) = Some(k).filter(|_| false) { let _ = y~; } else { y~ += $1; }",
            "let k = k + $1;\nlet k = { let k = k + k; k + $1 } + k;\ny~ += k;",
            "let (x, k) = (k, x);\ny~ = x + x + k;",
            "y~ += later(x);\nfn later(x: $T) -> $T { x + $1 }",
            "y~ += LATER;\nconst LATER: $T = $3;",
            "for x in 0..2u8 { y~ += x as $T; }\ny~ += x;",
            "let get = || k;\nlet k = x;\ny~ = get() + k + k;",
            "let z = match x > k { k @ true => k as u8 as $T, _ => k };\ny~ += z;",
            "let r#y~ = &mut y~;\n*y~ += $1;",
        ]);
        self.refusable("a scope within the body").with_variable(statements)
    }

    fn changed_index(&mut self) -> &mut Self {
        let statements = choose! { self;
            1 => "let i = i / 2;\ny~ += a[i];",
            1 => "let r#i = i / 2;\ny~ += a[i];",
            1 => "let mut j = i;\nj /= 2;\ny~ += a[j];",
            1 => "let a = b;\ny~ += a[i];",
            1 => "let a = &a[1..];\ny~ += a[i];",
            1 => "let at = |i: usize| a[i];\ny~ += at(i / 2);",
            1 => "y~ += a[i as u8 as usize];",
            2 if self.spelling == Spelling::While && !self.writes_output() => "r#i += 1;",
            2 if self.spelling == Spelling::While && !self.writes_output() => "*(&mut i) += 1;",
        };
        self.refusable("another index").with_variable(statements)
    }

    fn element_or_copy(&mut self) -> &mut Self {
        let statements = self.pick(&[
            "let old = out[i];\nout[i] = k;\ny~ += old + out[i];",
            "let r = &mut { out[i] };\n*r += $1;\ny~ += out[i];",
            "let ref mut r = out[i];\n*r += $1;\ny~ += out[i];",
            "let rest = &mut out[i..];\nrest[0] += $1;\ny~ += out[i];",
            "let all = &mut *out;\nall[i] += $1;\ny~ += out[i];",
            "(*out)[i] += $1;\ny~ += out[i];",
            "r#out[i] += $1;\ny~ += out[i];",
            "if r#out[i.saturating_sub(1)] > $9 { y~ = k; }",
            "if out[0] > $9 { y~ = k; }",
            "y~ += ::std::mem::replace(&mut out[i], k) + out[i];",
            "match out[i] { old => { out[i] = k; y~ += old } }",
        ]);
        self.refusable("an element or its copy").with_variable(statements)
    }
}
