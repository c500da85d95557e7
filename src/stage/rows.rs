//! Groups the features that an expression cannot tell apart, so that it is evaluated once for each
//! group. All start in one row, and each thing that is read splits the rows further, by its index.

use std::hash::Hash;

use foldhash::HashMap;

use super::Layer;
use super::geometry::run;
use crate::scene::Reads;

/// Features that are alike in all that is read share a row. Rows are numbered as they first occur.
#[derive(Debug, Default)]
pub struct Rows {
    /// The row of each feature that was given.
    pub of_feature: Vec<u32>,
    /// The index in the layer of each row's first feature.
    pub firsts: Vec<u32>,
}

impl Rows {
    /// Groups some of a layer's features.
    pub fn of(layer: &Layer, features: &[u32], reads: &Reads) -> Self {
        let mut finder = RowFinder::default();
        finder.find(layer, features, reads);
        finder.rows
    }

    /// Gives each feature the row that `renumber` has for it and its old row. It is offered the
    /// next free number, for a pair that it has not seen.
    fn split(&mut self, features: &[u32], mut renumber: impl FnMut(u32, u32, u32) -> u32) {
        self.firsts.clear();
        for (row, &feature) in self.of_feature.iter_mut().zip(features) {
            let next = self.firsts.len() as u32;
            *row = renumber(feature, *row, next);
            if *row == next {
                self.firsts.push(feature);
            }
        }
    }

    fn split_by_hash<K: Hash + Eq>(&mut self, features: &[u32], mut key: impl FnMut(u32) -> K) {
        let mut known = HashMap::default();
        self.split(features, |feature, row, next| {
            *known.entry((row, key(feature))).or_insert(next)
        });
    }
}

/// Finds rows again and again in the same memory.
#[derive(Default)]
pub(super) struct RowFinder {
    rows: Rows,
    /// The new row for each pair of an old row and an index, or `u32::MAX`.
    table: Vec<u32>,
    /// The tags that are read, feature after feature, and where each feature's end.
    tags: Vec<[u32; 2]>,
    tag_ends: Vec<u32>,
}

impl RowFinder {
    pub(super) fn find(&mut self, layer: &Layer, features: &[u32], reads: &Reads) -> &Rows {
        let Rows { of_feature, firsts } = &mut self.rows;
        of_feature.clear();
        of_feature.resize(features.len(), 0);
        firsts.clear();
        firsts.extend(features.first());
        if reads.geometry {
            self.rows.split(features, |_, _, next| next);
            return &self.rows;
        }
        let keys: Vec<_> = match reads.all_keys {
            true => (0..layer.keys.len() as u32).collect(),
            false => reads.keys.iter().filter_map(|key| layer.key_index(key)).collect(),
        };
        match keys[..] {
            [] => {}
            [key] => {
                let absent = layer.values.len();
                self.split_by_index(features, absent + 1, |feature| {
                    layer.value_index(feature, key).map_or(absent, |value| value as usize)
                });
            }
            _ => self.split_by_tags(layer, features, &keys),
        }
        if reads.geometry_type {
            self.split_by_index(features, 3, |feature| layer.geometry.kind(feature) as usize - 1);
        }
        if reads.id {
            self.rows.split_by_hash(features, |feature| &layer.ids[feature as usize]);
        }
        &self.rows
    }

    /// Splits by the values of several keys at once.
    fn split_by_tags(&mut self, layer: &Layer, features: &[u32], keys: &[u32]) {
        let mut is_read = vec![false; layer.keys.len()];
        keys.iter().for_each(|&key| is_read[key as usize] = true);
        self.tags.clear();
        self.tag_ends.clear();
        for &feature in features {
            let start = self.tags.len();
            self.tags.extend(layer.tags(feature).iter().filter(|[key, _]| is_read[*key as usize]));
            self.tags[start..].sort_by_key(|[key, _]| *key);
            self.tag_ends.push(self.tags.len() as u32);
        }
        let mut tags = (0..features.len()).map(|place| &self.tags[run(&self.tag_ends, place)]);
        self.rows.split_by_hash(features, |_| tags.next());
    }

    /// Splits by an index below `count`.
    fn split_by_index(&mut self, features: &[u32], count: usize, index: impl Fn(u32) -> usize) {
        let size = self.rows.firsts.len().saturating_mul(count);
        // Beyond this, clearing a table costs more than hashing.
        if size > 16 * features.len() + 256 {
            return self.rows.split_by_hash(features, index);
        }
        self.table.clear();
        self.table.resize(size, u32::MAX);
        let table = &mut self.table[..];
        self.rows.split(features, |feature, row, next| {
            let known = &mut table[row as usize * count + index(feature)];
            if *known == u32::MAX {
                *known = next;
            }
            *known
        });
    }
}
