//! Loops that look vectorisable and may not be. The macro must refuse them or get them right.

use super::loops::{Body, Local};
use super::memory::{Place, Role};
use super::text::plus;
use super::{Generator, Ty};

/// In these, `OUT` is a slice of `4 * n + 48` integers, `S` and `R` are variables that the
/// function returns, `D` and `E` are small parameters, and `INDEX` is a slice of indices.
const BODIES: &[&str] = &[
    // Dependences through memory.
    "OUT[i + 1] = OUT[i] + $T;",
    "OUT[i] = OUT[i + 1] ^ $T;",
    "OUT[i + DISTANCE] = OUT[i] * 3 + $T;",
    "OUT[i] = OUT[i + DISTANCE] - $T;",
    "OUT[i + D] = OUT[i] + $T;",
    "OUT[i + D] += OUT[i + E] ^ $T;",
    "OUT[i] = $bare;\nOUT[i + 1] = $bare;",
    "OUT[i + D] = $bare;\nOUT[i + E] = $bare;",
    "OUT[i] = $bare;\nS += OUT[i + 1];",
    "OUT[i + 1] = $bare;\nS ^= OUT[i];",
    "OUT[i + D] = $bare;\nS += OUT[i + E];",
    "OUT[2 * i] = OUT[i] + $T;",
    "OUT[i] = OUT[2 * i] + $T;",
    "OUT[2 * i + 2] = OUT[2 * i] + $T;",
    "OUT[2 * i + 3] = OUT[2 * i] + $T;",
    "OUT[3 * i + D] = OUT[3 * i + 1] + $T;",
    "OUT[2 * i] = $bare;\nOUT[2 * i + 1] = $bare;\nOUT[2 * i + 2] += $bare;",
    "OUT[i] = OUT[n - 1 - i] + $T;",
    "OUT[i] = OUT[n + i] + $T;",
    "OUT[i] = OUT[D] + $T;",
    "OUT[D] += $bare;",
    "OUT[D] = $bare;",
    "OUT[i * (D % 3)] += $bare;",
    "OUT[i / 2] += $bare;",
    "OUT[i % 5] ^= $bare;",
    "OUT[INDEX[i] as usize] += $bare;",
    "OUT[INDEX[i] as usize] = $bare;",
    "OUT[i] = OUT[INDEX[i] as usize] + $T;",
    "if $test {\nOUT[i + 1] = OUT[i];\n}",
    "OUT[i + 1] = $bare;\nif OUT[i] == $invariant {\nbreak;\n}",
    "OUT.swap(i, i + 1);",
    // Dependences through variables.
    "S += $bare;\nOUT[i] = S;",
    "OUT[i] = S;\nS = S.max($bare);",
    "S = S * 3 + $T;",
    "S = $T - S;",
    "S += $bare;\nS ^= $bare;",
    "S = (S + $T) >> 1;",
    "S = S.saturating_add($bare);",
    "S = (S + $T).min($invariant);",
    "S = (S + $T) % 101;",
    "S = (S as u8).wrapping_add($T as u8) as $ty;",
    "S += S & $T;",
    "S = S + $T + S;",
    "S += $bare;\nR += S;",
    "(S, R) = (R, S + $T);",
    "OUT[i] = S;\nS = R;\nR = $bare;",
    "if $test {\nS = 0;\n}\nS += $bare;",
    "if $test {\nS += $bare;\n} else {\nS *= 3;\n}",
    "if $test {\nS = $bare;\n}\nOUT[i] = S;",
    "if $test {\ncontinue;\n}\nOUT[i] = S;\nS = $bare;",
    "if $test {\nS += 1;\n}\nOUT[i] = S;",
    "S += $bare;\nif S > $invariant {\nbreak;\n}",
    "if S < $invariant {\nS += $bare;\n}",
    "if $x > S {\nS = $y;\n}",
    "if $x > S {\nS = $x;\nR += 1;\n}",
    "if $x > S {\nS = $x;\nOUT[i] = 1;\n}",
    "if $x > S {\nR = S;\nS = $x;\n}",
    "if $x > S {\nS = $x;\n} else {\nR = $y;\n}",
    "if $x > S || ($test) {\nS = $x;\nR = i as $ty;\n}",
    "if $x >= S {\nR = i as $ty;\n}\nS = S.max($x);",
    "if ($x as u8) > S as u8 {\nS = $x;\n}",
    "S = $bare;\nS = S * S;\nOUT[i] = S;",
    "if $test {\nOUT[CURSOR + D] = OUT[i + E];\nCURSOR += 1;\n}\nS += OUT[i + E];",
    "if OUT[CURSOR] != $x {\nCURSOR += 1;\nOUT[CURSOR] = $x;\n}",
    "let old = OUT[INDEX[i] as usize];\nOUT[($T & 31) as usize] += 1;\nOUT[INDEX[i] as usize] = old + 1;",
    "OUT[INDEX[i] as usize] += 1;\nS += OUT[INDEX[i] as usize];",
    "OUT[INDEX[i] as usize] = $bare;\nS += OUT[i] + OUT[D];",
];

/// The same for floats, under `strict`.
const FLOAT_BODIES: &[&str] = &[
    "OUT[i] = S;\nS += 0.1;",
    "S = S * 0.5 + $T;",
    "S += $bare;\nOUT[i] = S;",
    "S = $T - S;",
    "S /= $bare;",
    "S = if S < $x { S } else { $x };\nS += 0.0;",
    "if !($x <= S) {\nS = $x;\nR = i as $ty;\n}",
    "OUT[i + D] = OUT[i] * $T;",
];

impl Generator {
    pub(super) fn near_miss(&mut self) -> String {
        self.near_miss = true;
        self.body = Body::indexed();
        let (ty, bodies) = choose! { self;
            1 => (self.integer_type(), BODIES),
            1 if self.strict => (self.pick(&Ty::FLOATS), FLOAT_BODIES),
        };
        let template = self.pick(bodies).to_owned();
        let body = self.named_body(template, ty);
        let range = self.pick(&["0..n", "0..n", "0..n", "(0..n).rev()", "(0..n).step_by(2)"]);
        format!("for i in {range} {{\n{body}\n}}")
    }

    /// Fills a template that uses the names of [`BODIES`].
    pub(super) fn named_body(&mut self, mut template: String, ty: Ty) -> String {
        for name in ["OUT", "DISTANCE", "INDEX", "CURSOR", "S", "R", "D", "E"] {
            if template.contains(name) {
                let text = self.part(|this| this.near_miss_name(name, ty));
                template = template.replace(name, &text);
            }
        }
        let depth = self.between(0..=1) as u32;
        self.fill(&template, ty, depth)
    }

    /// An ordinary body whose stores share one slice, and whose variables outlive the iteration.
    pub(super) fn tangle(&mut self) -> String {
        self.near_miss = true;
        let ty = self.integer_type();
        self.palette = vec![ty];
        self.body = Body { may_leave: true, may_continue: true, ..Body::indexed() };
        let [out, d, e] = ["OUT", "D", "E"].map(|name| self.near_miss_name(name, ty));
        let step = self.pick(&["i", "i", "i", "2 * i", "3 * i", "n - i"]);
        self.body.places = self.several(0..=3, 65, |this| {
            let index = choose! { this;
                4 => plus(step, this.pick(&[0, 1, 2, 9, 17, 40])),
                3 => format!("{step} + {}", this.pick(&[&d, &e])),
                1 => this.pick(&["0", &d, "n + i", "2 * n - i"]).to_owned(),
            };
            Place { text: format!("{out}[{index}]"), ty, role: Role::Output }
        });
        self.body.locals = self.several(0..=2, 45, |this| Local {
            name: this.returned_variable("state", ty),
            ty,
            mutable: true,
        });
        let updates = self.several(1..=3, 60, |this| {
            let places = this.body.places.iter().map(|place| place.text.clone());
            let variables = this.body.locals.iter().map(|local| local.name.clone());
            let targets: Vec<String> =
                places.filter(|it| it.starts_with(&out)).chain(variables).collect();
            if targets.is_empty() || this.chance(15) {
                return format!("{{\n{}\n}}", this.block());
            }
            let (target, source) = (this.pick(&targets), this.pick(&targets));
            let template = this.pick(&[
                "TO = $bare;",
                "TO += $bare;",
                "TO = FROM ^ $T;",
                "TO = TO.max($bare);",
                "if $test {\nTO = $bare;\n}",
                "if $x > FROM {\nTO = $x;\n}",
                "if FROM == $invariant {\nbreak;\n}",
                "if $test {\ncontinue;\n}\nTO = FROM;",
            ]);
            this.fill(&template.replace("TO", &target).replace("FROM", &source), ty, 0)
        });
        format!("for i in 0..n {{\n{}\n}}", updates.join("\n"))
    }

    fn near_miss_name(&mut self, name: &str, ty: Ty) -> String {
        match name {
            "OUT" => self.slice(ty, Role::Output, "4 * n + 48"),
            "DISTANCE" => self.pick(&[2, 3, 4, 7, 8, 15, 16, 31, 32, 33]).to_string(),
            "INDEX" => self.indices("n", "48"),
            "CURSOR" => {
                let cursor = self.variable("cursor", Ty::Usize, "0");
                self.result(&cursor, Ty::Usize);
                cursor
            }
            "S" | "R" => self.returned_variable("state", ty),
            _ => self.size("distance", "offset", 40),
        }
    }
}
