//! Loops whose iterations pass something on, and which the macro must accept.

use super::loops::Body;
use super::memory::Role;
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

/// `KEPT` is a `Vec` that the function returns, and `SHORT` a slice that may fill up.
const PLACINGS: &[&str] = &[
    "if $test {\nOUT[CURSOR] = $bare;\nCURSOR += 1;\n}",
    "if $test {\nSHORT[CURSOR] = $bare;\nCURSOR += 1;\n}\nS += $bare;",
    "SHORT[CURSOR] = $bare;\nCURSOR += ($test) as usize;",
    "if $test {\nCURSOR += 1;\nOUT[CURSOR] = $bare;\n}\nif $input == $invariant {\nbreak;\n}",
    "OUT[CURSOR] = $bare;\nCURSOR += 1 + ($T & 1) as usize;",
    "if $test {\nOUT[CURSOR] = OUT[i] ^ $T;\nCURSOR += 1;\n}",
    "if $test {\nOUT[i] = SHORT[CURSOR];\nCURSOR += 1;\n}",
    "KEPT.push($bare);",
    "KEPT.extend_from_slice(&[$bare, $bare]);",
    "if $test {\nKEPT.extend([$bare, $bare, $bare]);\n}",
    "if $test {\nKEPT.push($bare);\n}",
    "if $test {\nKEPT.push($bare);\n} else if $test {\nKEPT.push($bare);\n}",
    "if $test {\nKEPT.push($bare);\n}\nKEPT.push($bare);",
    "S += $bare;\nif $test {\nKEPT.push(S);\nS = 0;\n}",
    "OUT[INDEX[i] as usize] = $bare;",
    "OUT[INDEX[i] as usize] += $bare;",
    "if $test {\nSHORT[($T & 63) as usize] ^= $bare;\n}",
    "OUT[INDEX[i] as usize] -= $bare;\nif $test {\nOUT[i % 7] = $bare;\n}",
    "OUT[i / 2] += $bare;",
    "OUT[i] = OUT[n - 1 - i] + $T;",
    "OUT[i] += OUT[n / 2] ^ $T;",
    "if BITS[(i + D) / 8] >> ((i + D) % 8) & 1 != 0 {\nS += $bare;\n}",
    "OUT[i] = if BITS[i >> 3] & 1 << (i & 7) == 0 { $bare } else { 0 };",
    "BITS[(i + D) / 8] |= (($test) as u8) << ((i + D) % 8);",
    "if $test {\nBITS[i / 8] ^= 1 << (i % 8);\n} else {\nBITS[i / 8] &= !(1 << (i % 8));\n}",
    "WIDE ^= (($test) as u32) << (i % 32);",
];

impl Generator {
    pub(super) fn passing(&mut self) -> String {
        self.body = Body::indexed();
        let (ty, kind) = (self.integer_type(), self.pick(&[SCANS, PLACINGS]));
        let template = self.pick(kind);
        let mut template = template.replace("LAG]", self.pick(&["1]", "2]"]));
        for (name, ty) in [("FLAG", Ty::Bool), ("SMALL", Ty::U32), ("WIDE", Ty::U32)] {
            if template.contains(name) {
                let variable =
                    self.variable("state", ty, if ty == Ty::Bool { "false" } else { "1" });
                self.result(&variable, ty);
                template = template.replace(name, &variable);
            }
        }
        if template.contains("KEPT") {
            let kept = self.name("kept");
            self.preamble.push(format!("let mut {kept}: Vec<{ty}> = Vec::new();"));
            self.result(&kept, format!("Vec<{ty}>"));
            template = template.replace("KEPT", &kept);
        }
        if template.contains("BITS") {
            template = template.replace("BITS", &self.slice(Ty::U8, Role::Output, "n / 8 + 4"));
        }
        if template.contains("SHORT") {
            template = template.replace("SHORT", &self.slice(ty, Role::Output, "n * 3 / 4 + 1"));
        }
        format!("for i in 0..n {{\n{}\n}}", self.named_body(template, ty))
    }
}
