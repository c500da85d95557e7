//! Keeps one copy of what many markers share, for as long as any has it.

use std::hash::Hash;

use foldhash::HashMap;

/// One use of a value, which is found by it without hashing.
#[derive(Debug)]
pub(super) struct Share(usize);

struct Slot<K, V> {
    key: K,
    value: V,
    users: usize,
}

pub(super) struct Pool<K, V> {
    indices: HashMap<K, usize>,
    slots: Vec<Option<Slot<K, V>>>,
    vacant: Vec<usize>,
}

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Self { indices: HashMap::default(), slots: Vec::new(), vacant: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V> Pool<K, V> {
    pub(super) fn share_known(&mut self, key: &K) -> Option<Share> {
        let index = *self.indices.get(key)?;
        self.slots[index].as_mut()?.users += 1;
        Some(Share(index))
    }

    /// Adds a value whose key is new.
    pub(super) fn share_new(&mut self, key: K, value: V) -> Share {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.indices.insert(key.clone(), index);
        self.slots[index] = Some(Slot { key, value, users: 1 });
        Share(index)
    }

    /// Returns the value, if that was its last use.
    pub(super) fn release(&mut self, Share(index): Share) -> Option<V> {
        self.slots[index].as_mut()?.users -= 1;
        let Slot { key, value, .. } = self.slots[index].take_if(|slot| slot.users == 0)?;
        self.indices.remove(&key);
        self.vacant.push(index);
        Some(value)
    }

    pub(super) fn get(&self, share: &Share) -> Option<&V> {
        self.slots[share.0].as_ref().map(|slot| &slot.value)
    }

    pub(super) fn find_mut(&mut self, key: &K) -> Option<&mut V> {
        self.slots[*self.indices.get(key)?].as_mut().map(|slot| &mut slot.value)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.slots.iter_mut().flatten().map(|slot| (&slot.key, &mut slot.value))
    }
}
