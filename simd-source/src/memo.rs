//! Answers that are kept, since a crate is asked the same for each of its functions.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

#[derive(Debug)]
pub struct Memo<K, V>(Mutex<BTreeMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Ord, V: Clone> Memo<K, V> {
    /// `work_out` may ask for other keys.
    pub fn get<Q>(&self, key: &Q, work_out: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Ord + ToOwned<Owned = K> + ?Sized,
    {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(key).cloned();
        known.unwrap_or_else(|| {
            let answer = work_out();
            all().insert(key.to_owned(), answer.clone());
            answer
        })
    }
}
