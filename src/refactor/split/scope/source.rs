//! Which names occur in which source files.

use rustc_hash::FxHashSet;

use super::ReadFile;
use super::index::Index;
use super::kinds::Role;
use super::tree::Tree;
use super::words::{self, Key};
use crate::project::threads;
use crate::syntax::path;

/// Source text is sampled past this many files, so that the cost is bounded in any project.
const SAMPLE_FILES: usize = 4_000;

#[derive(Default)]
pub(super) struct Source {
    /// Each file that was read, with the names in it.
    files: Vec<(u32, Vec<Key>)>,
}

impl Source {
    pub(super) fn sample(tree: &Tree, read: &ReadFile) -> Self {
        let is_worth_reading = |id: &u32| {
            let file = tree.file(*id);
            !matches!(file.kind.role(), Role::Other | Role::Prose) && !path::name(file.path).contains("lock.")
        };
        let candidates: Vec<u32> = (0..tree.files.len() as u32).filter(is_worth_reading).collect();
        let sampled = candidates.len().min(SAMPLE_FILES);
        // An even stride could fall in step with a regular tree and miss one kind of file altogether.
        let pick = |nth: usize| {
            let (from, to) = (nth * candidates.len() / sampled, (nth + 1) * candidates.len() / sampled);
            candidates[from + words::name_key(nth.to_le_bytes()) as usize % (to - from)]
        };
        let names_in = |id: u32| {
            let text = read(tree.file(id).path).unwrap_or_default();
            let names = text.split(|byte| !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')));
            let keys: FxHashSet<Key> = names.filter(|name| name.len() >= 3).map(words::name_key).collect();
            (id, keys.into_iter().collect())
        };
        Self { files: threads::map((0..sampled).map(pick), names_in) }
    }

    /// The files that hold each of the `wanted` names.
    pub(super) fn search(&self, wanted: &FxHashSet<Key>) -> Index {
        let wanted_in = |(id, keys): &'_ (u32, Vec<Key>)| {
            Vec::from_iter(keys.iter().filter(|key| wanted.contains(key)).map(|key| (*key, *id)))
        };
        Index::new(threads::flat_map(&self.files, wanted_in))
    }
}
