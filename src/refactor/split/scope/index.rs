//! Finds files or folders by a name or a word.

use super::words::Key;
use crate::project::threads;

/// Two sorted arrays, since a map with a list for each key takes seconds to build for a million files.
#[derive(Default)]
pub(super) struct Index {
    keys: Vec<Key>,
    ids: Vec<u32>,
}

impl Index {
    pub(super) fn new(mut entries: Vec<(Key, u32)>) -> Self {
        threads::sort(&mut entries);
        entries.dedup();
        let (keys, ids) = entries.into_iter().unzip();
        Self { keys, ids }
    }

    /// In ascending order.
    pub(super) fn get(&self, key: Key) -> &[u32] {
        &self.ids[self.keys.partition_point(|other| *other < key)..self.keys.partition_point(|other| *other <= key)]
    }
}
