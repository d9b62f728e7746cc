//! The validator that is written by hand agrees with the standard library's.

use simd_core::{Target, with_target};
use simd_examples::utf8::is_valid;

#[test]
fn it_agrees_on_damaged_text() {
    const EDGES: &[u8] =
        b"\0\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff";
    let characters = ['a', '\u{80}', '\u{7ff}', '\u{800}', '\u{d7ff}', '\u{10000}', '\u{10ffff}'];
    let (mut random, mut valid) = (fastrand::Rng::with_seed(1), 0);
    for case in 0..1500 {
        let text = (0..random.usize(..60)).map(|_| characters[random.usize(..characters.len())]);
        let mut text = String::from_iter(text).into_bytes();
        match random.usize(..=text.len()) {
            at if case % 4 == 0 || at == text.len() => text.truncate(at),
            at => text[at] = EDGES[random.usize(..EDGES.len())],
        }
        let expected = str::from_utf8(&text).is_ok();
        valid += usize::from(expected);
        for target in Target::available() {
            assert_eq!(with_target(target, || is_valid(&text)), expected, "{target}: {text:x?}");
        }
    }
    assert!((300..1200).contains(&valid), "{valid} cases are valid");
}
