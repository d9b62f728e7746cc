//! Loops in the less usual spellings: flattened and cycled chains, slices and iterators that
//! advance, parts of slices, and raw pointers.

use super::loops::{Body, Local};
use super::memory::Role;
use super::{Generator, Ty};

/// `IN` and `OUT` are slices of `4 * n + 3` integers, `KEY` is a short one, `SUM` is a variable that the
/// function returns, and `D` is a small parameter. `BYTES` is read and `PACKED` is written, and both
/// are of bytes. A hole may use `v`.
const LOOPS: &[&str] = &[
    "for (y, w) in OUT.iter_mut().zip(IN.iter().flat_map(|&v| [$bare, $bare, $bare])) {\n*y ^= w;\n}",
    "for (k, v) in IN.iter().flat_map(|&v| [$bare, v]).take(D * n).enumerate() {\nif $test {\ncontinue;\n}\nSUM ^= v ^ k as $ty;\n}",
    "for (y, &v) in OUT.chunks_exact_mut(3).flat_map(|p| p.iter_mut().rev()).zip(IN) {\nif v == $invariant {\nbreak;\n}\n*y = $bare;\n}",
    "let ALL: Vec<$ty> = IN.chunks_exact(3).flat_map(|p| &p[1..3]).map(|&v| $bare).collect();\nOUT[..ALL.len()].copy_from_slice(&ALL);",
    "let ALL: Vec<$ty> = IN[..n].iter().flat_map(|&v| std::iter::repeat_n($bare, 4)).collect();\nOUT[..ALL.len()].copy_from_slice(&ALL);",
    "SUM ^= IN.iter().flat_map(|v| v.to_le_bytes()).position(|b| b == 77).unwrap_or(0) as $ty;",
    "for (y, &v) in OUT.as_chunks_mut::<3>().0.iter_mut().flatten().rev().zip(IN).skip(D) {\n*y = $bare;\n}",
    "for (y, &v) in OUT.iter_mut().zip(KEY.iter().cycle().skip(D % 1000)) {\n*y ^= $bare;\n}",
    "for (k, (&v, &w)) in IN.iter().cycle().zip(KEY.iter().cycle()).take(5 * n).enumerate() {\nSUM ^= $T ^ w ^ k as $ty;\n}",
    "SUM ^= IN.iter().filter_map(|&v| $T.checked_sub($bare)).fold(0, std::ops::BitXor::bitxor);",
    "SUM ^= IN.iter().map_while(|&v| (v != $invariant).then_some($bare)).count() as $ty;",
    "SUM ^= IN.iter().skip(D).rposition(|&v| v == $invariant).unwrap_or(0) as $ty;",
    "SUM ^= IN.iter().zip(KEY.iter().cycle()).find_map(|(&v, &w)| (v == w).then_some($bare)).unwrap_or(1);",
    "SUM = IN.iter().try_fold(SUM, |all, &v| if v == $invariant { None } else { Some(all ^ $T) }).unwrap_or(1);",
    "SUM = IN.iter().enumerate().rfold(SUM, |all, (k, &v)| all ^ $T ^ k as $ty);",
    "let _ = OUT.iter_mut().zip(IN).try_for_each(|(y, &v)| {\n*y = $bare;\nif v == $invariant { Err(()) } else { Ok(()) }\n});",
    "let (mut FROM, mut TO) = (&IN[..], &mut OUT[..]);\nwhile TO.len() >= 3 {\nlet v = FROM[1];\nTO[2] = $bare;\nFROM = &FROM[2..];\nTO = &mut TO[3..];\n}\nSUM ^= (FROM.len() + TO.len()) as $ty;",
    "let mut FROM = &IN[..];\nwhile let [.., v, w] = *FROM {\nSUM ^= $T & w;\nFROM = &FROM[..FROM.len() - 2];\n}",
    "let mut FROM = &IN[..];\nwhile let Some((&[v, w], rest)) = FROM.split_first_chunk() {\nFROM = rest;\nif v == $invariant {\nbreak;\n}\nSUM ^= $T | w;\n}\nOUT[0] = FROM.len() as $ty;",
    "let mut TO = &mut OUT[..];\nfor &v in IN {\nlet (head, tail) = std::mem::take(&mut TO).split_at_mut(1 + D % 2);\nhead[0] = $bare;\nTO = tail;\n}",
    "let (mut FROM, mut TO) = (IN.iter(), OUT.iter_mut());\nwhile let (Some(&v), Some(&w)) = (FROM.next(), FROM.next()) {\n*TO.next().unwrap() = $T ^ w;\n}\nSUM ^= (FROM.len() + TO.len()) as $ty;",
    "for (p, &v) in OUT.chunks_exact_mut(4).zip(IN) {\nlet p: &mut [$ty; 4] = p.try_into().unwrap();\n*p = std::array::from_fn(|c| p[3 - c] ^ $T);\np.rotate_left(1);\n}",
    "for (y, window) in OUT.iter_mut().zip(IN.windows(7)) {\nlet mut near = *window.last_chunk::<5>().unwrap();\nnear.sort_unstable();\nlet v = near[D % 5];\n*y = $bare;\n}",
    "for (y, &w) in OUT.iter_mut().zip(IN) {\n*y = KEY.iter().enumerate().min_by_key(|&(_, &v)| $T ^ w).map_or(9, |(k, _)| k as $ty);\n}",
    "for (y, window) in OUT.iter_mut().zip(IN.windows(3)) {\n*y = window.iter().rposition(|&v| $test).map_or(9, |k| k as $ty);\n}",
    "SUM ^= IN.windows(1 + D % 3).filter(|window| *window == &IN[..1 + D % 3] || window.ends_with(&IN[2..3])).count() as $ty;",
    "let FROM = IN.as_ptr();\nlet TO = OUT.as_mut_ptr();\nfor k in 0..IN.len().min(OUT.len()) / 3 {\nlet v = unsafe { *FROM.add(2 * k + 1) };\nif v == $invariant {\nbreak;\n}\nunsafe { TO.add(3 * k).write($bare) };\n}",
    "let (FROM, ALL) = (OUT.as_mut_ptr(), OUT.len() / 4);\nlet TO = unsafe { FROM.add(D.min(3) * ALL) };\nfor k in 0..ALL {\nlet v = unsafe { FROM.add(k + 1).read() };\nunsafe { *TO.add(k) = v ^ $invariant };\n}",
    "let FROM = BYTES.as_ptr();\nfor k in 0..OUT.len().min(BYTES.len().saturating_sub(D) / size_of::<$ty>()) {\nlet v = unsafe { (FROM.add(D) as *const $ty).add(k).read_unaligned() };\nOUT[k] = $bare;\n}",
    "for k in 0..BYTES.len().saturating_sub(7) {\nlet v = unsafe { BYTES.as_ptr().add(k).cast::<$ty>().read_unaligned() };\nSUM ^= $bare;\n}",
    "let TO = PACKED.as_mut_ptr();\nfor k in 0..IN.len().min(PACKED.len() / 4) {\nlet v = IN[k];\nunsafe { TO.add(4 * k).cast::<u32>().write_unaligned($T as u32) };\n}",
];

/// The macro must refuse these or get them right.
const NEAR_MISSES: &[&str] = &[
    "for (y, w) in OUT.iter_mut().zip(IN.iter().flat_map(|&v| [$bare, v]).skip(D)) {\n*y ^= w;\n}",
    "SUM ^= IN.chunks(3).flat_map(|p| p.iter().take(2)).fold(0, |all, &v| all ^ $T);",
    "SUM ^= IN.iter().filter(|&&v| $test).flat_map(|&v| [v, 1]).fold(0, |all, v| all ^ $T);",
    "for (y, &v) in OUT.iter_mut().zip(KEY.iter().rev().cycle().step_by(2)) {\n*y ^= $bare;\n}",
    "let mut FROM = &IN[..];\nwhile let [v, _, _, ..] = *FROM {\nSUM ^= $bare;\nFROM = &FROM[1 + (v & 1) as usize..];\n}",
    "let mut FROM = &IN[..];\nwhile let [v, _, ..] = *FROM {\nlet before = FROM;\nFROM = &FROM[1..];\nSUM ^= $T ^ before[1] ^ (FROM[0] >> 1);\n}",
    "let mut TO = &mut OUT[..];\nwhile TO.len() > 1 {\nlet v = TO[0];\nTO[1] = $bare;\nTO = &mut TO[1..];\n}",
    "let mut FROM = IN.iter();\nfor y in OUT.iter_mut() {\nlet v = *y;\nif $test {\n*y = *FROM.next().unwrap();\n}\n}",
    "for (p, &v) in OUT.chunks_exact_mut(2).zip(IN) {\nlet mut copy: [$ty; 2] = (&*p).try_into().unwrap();\ncopy[0] = $bare;\np[1] = copy[0];\n}",
    "let FROM = OUT.as_mut_ptr();\nfor k in 0..usize::MAX {\nif k >= OUT.len() {\nbreak;\n}\nlet v = unsafe { *FROM.add(k) };\nif v == $invariant {\nbreak;\n}\nSUM ^= $bare;\n}",
    "let TO = PACKED.as_mut_ptr();\nfor k in 0..IN.len().min(PACKED.len().saturating_sub(3)) {\nlet v = IN[k];\nunsafe { TO.add(k).cast::<u32>().write_unaligned($T as u32) };\n}",
    "let TO = PACKED.as_mut_ptr();\nfor k in 0..PACKED.len().saturating_sub(D.max(2)) / 4 {\nlet v = unsafe { TO.add(4 * k).cast::<u16>().read_unaligned() } as $ty;\nunsafe { TO.add(4 * k + D).cast::<u16>().write_unaligned($T as u16) };\n}",
];

impl Generator {
    pub(super) fn spelling(&mut self) -> String {
        let (ty, is_near_miss) = (self.integer_type(), self.chance(20));
        self.near_miss |= is_near_miss;
        self.body =
            Body { captures: true, locals: vec![Local::new("v".into(), ty)], ..Body::default() };
        let mut template = self.pick(if is_near_miss { NEAR_MISSES } else { LOOPS }).to_owned();
        for name in ["BYTES", "PACKED", "OUT", "IN", "KEY", "ALL", "FROM", "TO", "SUM", "D"] {
            if !template.contains(name) {
                continue;
            }
            let text = self.part(|this| match name {
                "OUT" => this.slice(ty, Role::Output, "4 * n + 3"),
                "IN" => this.slice(ty, Role::Input, "4 * n + 3"),
                "BYTES" => this.slice(Ty::U8, Role::Input, "4 * n + 3"),
                "PACKED" => this.slice(Ty::U8, Role::Output, "4 * n + 3"),
                "KEY" => this.slice(ty, Role::Input, "n % 23"),
                "SUM" => this.returned_variable("state", ty),
                "D" => this.size("distance", "offset", 9),
                _ => this.name(&name.to_lowercase()),
            });
            template = template.replace(name, &text);
        }
        let depth = self.between(0..=1) as u32;
        self.fill(&template, ty, depth)
    }
}
