//! Finds the items whose text may have a word.
//!
//! It hashes bytes by hand, since a macro is usually built without optimisation.

use crate::ItemId;

const BUCKETS: usize = 1 << 14;

#[derive(Debug)]
pub struct WordIndex(Vec<Vec<ItemId>>);

impl WordIndex {
    pub fn new<'t>(texts: impl Iterator<Item = (ItemId, &'t str)>) -> Self {
        let mut buckets = vec![Vec::<ItemId>::new(); BUCKETS];
        for (id, text) in texts {
            for_each_hash(text, |hash| {
                let bucket = &mut buckets[hash];
                if !matches!(bucket[..], [.., last] if last.0 == id.0) {
                    bucket.push(id);
                }
            });
        }
        Self(buckets)
    }

    /// Every item that has the word, and a few others.
    pub fn candidates(&self, word: &str) -> &[ItemId] {
        let mut bucket = &[][..];
        for_each_hash(word, |hash| bucket = &self.0[hash]);
        bucket
    }
}

/// Each ASCII part of a word counts for itself, and all other letters alike.
fn for_each_hash(text: &str, mut take: impl FnMut(usize)) {
    let (bytes, end, mut at) = (text.as_bytes(), text.len(), 0);
    while at < end {
        let (start, mut hash) = (at, 0);
        while at < end && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
            (hash, at) = ((hash * 131 + bytes[at] as usize) % BUCKETS, at + 1);
        }
        if at > start || bytes[at] >= 0x80 {
            take(hash);
        }
        at += (at == start) as usize;
    }
}
