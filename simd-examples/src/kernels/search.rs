//! Finding and counting.

use super::vectorize;

/// Where `needle` first occurs.
#[vectorize]
pub fn find_byte(haystack: &[u8], needle: u8) -> Option<usize> {
    haystack.iter().position(|&byte| byte == needle)
}

/// How often `needle` occurs.
#[vectorize]
pub fn count_byte(haystack: &[u8], needle: u8) -> usize {
    haystack.iter().filter(|&&byte| byte == needle).count()
}

/// Whether the text needs escapes in a JSON string.
#[vectorize]
pub fn needs_escapes(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, 0..=0x1f | b'"' | b'\\'))
}

/// The length of the prefix that both share.
#[vectorize]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(x, y)| x == y).count()
}

/// The first position whose key is less than the one before.
#[vectorize]
pub fn first_descent(keys: &[u32]) -> Option<usize> {
    (1..keys.len()).find(|&i| keys[i] < keys[i - 1])
}

/// The first position of the greatest value.
#[vectorize]
pub fn argmax(values: &[f32]) -> usize {
    let (mut best, mut position) = (f32::NEG_INFINITY, 0);
    for (i, &value) in values.iter().enumerate() {
        if value > best {
            best = value;
            position = i;
        }
    }
    position
}
