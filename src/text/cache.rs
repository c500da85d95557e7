//! A map of bounded size that forgets what has not been used for longest.

use std::borrow::Borrow;
use std::hash::Hash;

use foldhash::HashMap;

/// Two generations of entries, of up to `BYTES` each. When the young one is full, the old one is
/// dropped, so an entry lives for as long as it is used once in each generation.
pub(super) struct Cache<K, V, const BYTES: usize> {
    young: HashMap<K, (V, usize)>,
    old: HashMap<K, (V, usize)>,
    young_bytes: usize,
}

impl<K, V, const BYTES: usize> Default for Cache<K, V, BYTES> {
    fn default() -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), young_bytes: 0 }
    }
}

impl<K: Eq + Hash, V: Clone, const BYTES: usize> Cache<K, V, BYTES> {
    pub(super) fn get<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        if let Some((value, _)) = self.young.get(key) {
            return Some(value.clone());
        }
        let (key, (value, heap_bytes)) = self.old.remove_entry(key)?;
        self.insert(key, value.clone(), heap_bytes);
        Some(value)
    }

    /// `heap_bytes` is what the key and the value own.
    pub(super) fn insert(&mut self, key: K, value: V, heap_bytes: usize) {
        let bytes = heap_bytes + size_of::<(K, V, usize)>();
        if self.young_bytes + bytes > BYTES {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += bytes;
        self.young.insert(key, (value, heap_bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_used_stays_and_the_rest_goes() {
        let mut cache = Cache::<u32, u32, 10_000>::default();
        for key in 0..1000 {
            cache.insert(key, key + 1, 1000);
            assert_eq!(cache.get(&0), Some(1));
            assert!(cache.young.len() + cache.old.len() <= 20);
        }
        assert_eq!((cache.get(&1), cache.get(&995)), (None, Some(996)));
    }
}
