//! Finds files or folders by a name or a word.

use rayon::prelude::*;

use super::words::Key;

/// Two sorted arrays, since a map with a list for each key takes seconds to build for a million files.
#[derive(Default)]
pub(super) struct Index {
    keys: Vec<Key>,
    ids: Vec<u32>,
}

impl Index {
    pub(super) fn new(entries: impl ParallelIterator<Item = (Key, u32)>) -> Self {
        let mut entries: Vec<_> = entries.collect();
        entries.par_sort_unstable();
        entries.dedup();
        let (keys, ids) = entries.into_iter().unzip();
        Self { keys, ids }
    }

    /// In ascending order.
    pub(super) fn get(&self, key: Key) -> &[u32] {
        &self.ids[self.keys.partition_point(|other| *other < key)..self.keys.partition_point(|other| *other <= key)]
    }
}
