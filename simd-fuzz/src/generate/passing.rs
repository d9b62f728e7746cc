//! Loops whose iterations pass something on, and which the macro must accept.

use super::loops::Body;
use super::{Generator, Ty};

/// Their names are those of the near misses. `LAG` is 1 or 2.
const SCANS: &[&str] = &[
    "S += $bare;\nOUT[i] = S;",
    "OUT[i] = S;\nS -= $bare;",
    "OUT[i] = S;\nS = S.max($bare);",
    "if $x < S {\nS = $x;\n}\nR ^= S;",
    "S ^= $bare;\nif $test {\nOUT[i] = S;\n}",
    "if $test {\nS = $bare;\n}\nOUT[i] = S;",
    "if $test {\nS = 0;\n}\nS += $bare;",
    "S = if $test { S + 1 } else { 0 };\nR = R.max(S);",
    "if $test {\nS += 1;\n}\nOUT[i] = S;",
    "S += $bare;\nif S == $invariant {\nbreak;\n}",
    "if $x > S {\nS = $x;\nR += 1;\n}",
    "S = S * 31 + $T;",
    "S = (S + $T) * $invariant;",
    "S = $T - S;\nOUT[i] = S;",
    "if $test {\nS += $bare;\n} else {\nS *= 3;\n}",
    "S = S << 2 | $T & 3;",
    "S += $bare;\nR += S;",
    "R -= S;\nS += $bare;",
    "S += $bare;\nR += S;\nOUT[i] = R;",
    "R ^= S & $T;\nS <<= 1;",
    "OUT[i] = S;\nS >>= 3;",
    "if $test {\nFLAG = !FLAG;\n}\nif FLAG {\nS += $bare;\n}",
    "FLAG = if FLAG { $test } else { $test };\nOUT[i] = FLAG as $ty;",
    "SMALL = (SMALL + ($T as u8) as u32) % 251;\nWIDE = (WIDE + SMALL) % 251;",
    "SMALL = SMALL.saturating_add(($T as u32) >> 8);",
    "OUT[i + LAG] = OUT[i] + $T;",
    "OUT[i + LAG] = OUT[i].min($bare);",
    "if $test {\nOUT[i + LAG] = OUT[i];\n}",
    "OUT[i + 2] = (OUT[i] >> 1) ^ $T;",
    "S ^= OUT[i];\nOUT[i + LAG] = $bare;",
    "OUT[i] = $bare;\nOUT[i + LAG] = $bare;",
    "OUT[i] = $bare;\nS = (S + $T) >> 1;",
];

impl Generator {
    pub(super) fn passing(&mut self) -> String {
        self.body = Body::indexed();
        let (ty, template) = (self.integer_type(), self.pick(SCANS));
        let mut template = template.replace("LAG]", self.pick(&["1]", "2]"]));
        for (name, ty) in [("FLAG", Ty::Bool), ("SMALL", Ty::U32), ("WIDE", Ty::U32)] {
            if template.contains(name) {
                let variable =
                    self.variable("state", ty, if ty == Ty::Bool { "false" } else { "1" });
                self.result(&variable, ty);
                template = template.replace(name, &variable);
            }
        }
        format!("for i in 0..n {{\n{}\n}}", self.named_body(template, ty))
    }
}
