//! The listing of a project: every entry in one sorted array, so that a folder is a range of it.

use std::cmp::Ordering;
use std::fs;
use std::hash::BuildHasher;
use std::ops::Range;

use anyhow::{Context, Result};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::gitignore::{Outer, Rules};
use super::listing::{self, Listed, Listing, Subfolder};
use super::search::NameIndex;
use crate::syntax::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device, which is never opened.
    Special,
}

impl Kind {
    pub(super) fn of(file_type: fs::FileType) -> Self {
        match file_type {
            _ if file_type.is_symlink() => Self::Link,
            _ if file_type.is_dir() => Self::Folder,
            _ if file_type.is_file() => Self::File,
            _ => Self::Special,
        }
    }
}

struct Entry {
    listed: Listed,
    /// Which of `Tree::paths` holds its path.
    text: u32,
    /// The index of the first entry that is not below this one.
    next: u32,
    /// A folder whose contents are in the array.
    is_open: bool,
}

#[derive(Default)]
pub(super) struct Tree {
    /// The paths of each folder's entries.
    paths: Vec<String>,
    /// Depth first, by name; the root is first.
    entries: Vec<Entry>,
    landmarks: Vec<u32>,
    /// Folders and landmarks by the hash of their path; `None` where two share one.
    shortcuts: FxHashMap<u64, Option<u32>>,
    /// Folders whose contents were left out.
    pub unlisted: Vec<String>,
    pub repositories: Vec<String>,
    pub unreadable: Vec<(String, String)>,
    pub ignores: FxHashMap<String, Rules>,
    pub names: NameIndex,
}

impl Tree {
    pub(super) fn list(root: &str, outer: &Outer) -> Result<Self> {
        let listing = listing::read(root, outer).with_context(|| format!("cannot list {root}"))?;
        let mut tree =
            Self { paths: vec![String::new()], entries: Vec::with_capacity(listing.total + 1), ..Self::default() };
        tree.push(Listed { start: 0, length: 0, name_length: 0, kind: Kind::Folder, is_landmark: false }, 0);
        tree.add(listing);
        Ok(tree)
    }

    fn push(&mut self, listed: Listed, text: usize) {
        let index = self.entries.len() as u32;
        self.entries.push(Entry { listed, text: text as u32, next: index + 1, is_open: false });
        self.landmarks.extend(listed.is_landmark.then_some(index));
        if listed.is_landmark || listed.kind == Kind::Folder {
            let hash = FxBuildHasher.hash_one(self.path(index as usize));
            self.shortcuts.entry(hash).and_modify(|shared| *shared = None).or_insert(Some(index));
        }
    }

    /// Adds the contents of the folder that is the last entry so far.
    fn add(&mut self, listing: Listing) {
        let (index, text) = (self.entries.len() - 1, self.paths.len());
        self.paths.push(listing.paths);
        let mut subfolders = listing.subfolders.into_iter();
        for listed in listing.entries {
            self.push(listed, text);
            match (listed.kind == Kind::Folder).then(|| subfolders.next()).flatten() {
                Some(Subfolder::Listed(listing)) => self.add(listing),
                Some(left_out) => self.leave_out(listed.path(&self.paths[text]).into(), left_out),
                None => {}
            }
        }
        if let Some(rules) = listing.ignores {
            self.ignores.insert(self.path(index).into(), rules);
        }
        (self.entries[index].is_open, self.entries[index].next) = (true, self.entries.len() as u32);
    }

    fn leave_out(&mut self, folder: String, why: Subfolder) {
        match why {
            Subfolder::Repository => self.repositories.push(folder.clone()),
            Subfolder::Unreadable(reason) => self.unreadable.push((folder.clone(), reason)),
            _ => {}
        }
        self.unlisted.push(folder);
    }

    pub(super) fn path(&self, index: usize) -> &str {
        let entry = &self.entries[index];
        entry.listed.path(&self.paths[entry.text as usize])
    }

    pub(super) fn name(&self, index: usize) -> &str {
        let path = self.path(index);
        &path[path.len() - usize::from(self.entries[index].listed.name_length)..]
    }

    pub(super) fn is_folder(&self, index: usize) -> bool {
        self.entries[index].listed.kind == Kind::Folder
    }

    /// The entry at `index` and all that is below it.
    pub(super) fn subtree(&self, index: usize) -> Range<usize> {
        index..self.entries[index].next as usize
    }

    pub(super) fn child_indices(&self, index: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| self.subtree(index).contains(&child).then_some(child);
        std::iter::successors(inside(index + 1), move |child| inside(self.subtree(*child).end))
    }

    /// The entry of a folder or landmark; `Some(None)` where hashes collide.
    fn shortcut(&self, file: &str) -> Option<Option<usize>> {
        let index = self.shortcuts.get(&FxBuildHasher.hash_one(file))?;
        Some(index.map(|index| index as usize).filter(|index| self.path(*index) == file))
    }

    pub(super) fn find(&self, file: &str) -> Option<usize> {
        // Where hashes collide, the whole tree is searched.
        let folder = match self.shortcut(file) {
            Some(Some(index)) => return Some(index),
            Some(None) => 0,
            None if listing::is_landmark(path::name(file)) => return None,
            None => self.shortcut(path::parent(file))?.unwrap_or(0),
        };
        let Range { start: mut low, end: mut high } = self.subtree(folder);
        while low < high {
            let middle = low.midpoint(high);
            match path::depth_first_order(self.path(middle), file) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(middle),
            }
        }
        None
    }

    pub(super) fn kind(&self, file: &str) -> Option<Kind> {
        self.find(file).map(|index| self.entries[index].listed.kind)
    }

    /// For a path that is not listed: whether that shows that nothing is there.
    pub(super) fn rules_out(&self, file: &str) -> bool {
        let nearest = path::ancestors(file).find_map(|folder| self.shortcut(folder)?.or_else(|| self.find(folder)));
        let nearest = nearest.map(|index| &self.entries[index]);
        nearest.is_some_and(|entry| entry.is_open || entry.listed.kind == Kind::File)
    }

    /// The entry of a folder whose contents are listed.
    pub(super) fn open_folder(&self, folder: &str) -> Option<usize> {
        self.find(folder).filter(|index| self.entries[*index].is_open)
    }

    pub(super) fn children(&self, folder: &str) -> Option<Vec<String>> {
        Some(self.child_indices(self.open_folder(folder)?).map(|child| self.name(child).to_string()).collect())
    }

    pub(super) fn files_in(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        range.filter(|index| !self.is_folder(*index)).map(|index| self.path(index))
    }

    pub(super) fn files_below(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.files_in(self.find(folder).map_or(0..0, |index| self.subtree(index)))
    }

    pub(super) fn landmarks(&self) -> impl Iterator<Item = &str> {
        self.landmarks.iter().map(|index| self.path(*index as usize))
    }
}
