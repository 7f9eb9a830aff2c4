//! Changes that are made in memory and not yet written.

use std::ops::Bound;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Project, ReadError};
use crate::syntax::{Document, IgnoreFile, path};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    File(Arc<Document>),
    /// A symlink's target, as written.
    Link(String),
}

impl Content {
    pub(crate) fn file(bytes: impl Into<Vec<u8>>) -> Self {
        Self::File(Arc::new(Document::new(bytes)))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::File(document) => document.bytes(),
            Self::Link(target) => target.as_bytes(),
        }
    }

    pub(crate) fn is_link(&self) -> bool {
        matches!(self, Self::Link(_))
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Slot {
    Gone,
    /// `origin` is the path on disk that this comes from; without `content` it is unchanged from there.
    Here {
        origin: Option<Arc<str>>,
        content: Option<Content>,
    },
}

/// One file's difference between two snapshots.
#[derive(Debug)]
pub(crate) struct FileChange {
    /// `None` for a new file.
    pub from: Option<String>,
    /// `None` for a deleted file.
    pub to: Option<String>,
    /// Both are `None` for a file that only moves.
    pub before: Option<Content>,
    pub after: Option<Content>,
}

impl FileChange {
    /// The file's last name.
    pub(crate) fn path(&self) -> &str {
        self.to.as_deref().or(self.from.as_deref()).unwrap_or_default()
    }

    /// Whether a file's text changes, and nothing else about it.
    pub(crate) fn is_edit(&self) -> bool {
        self.from == self.to && matches!((&self.before, &self.after), (Some(Content::File(_)), Some(Content::File(_))))
    }

    pub(crate) fn renaming(&self) -> Option<(&str, &str)> {
        self.from.as_deref().zip(self.to.as_deref()).filter(|(from, to)| from != to)
    }
}

fn as_prefix(folder: &str) -> String {
    [folder, if folder.is_empty() || folder.ends_with('/') { "" } else { "/" }].concat()
}

impl Project {
    /// What is at `file` itself, which has no symlink above it.
    pub(crate) fn content(&self, file: &str) -> Result<Content, ReadError> {
        match self.pending.get(file) {
            None => self.disk.content(file),
            Some(Slot::Here { content: Some(content), .. }) => Ok(content.clone()),
            Some(Slot::Here { origin: Some(origin), .. }) => self.disk.content(origin),
            Some(_) => Err(ReadError::Missing),
        }
    }

    /// Lays `content` over `file`, which has no symlink above it: a pending edit, or an editor's unsaved text.
    pub(crate) fn put(&mut self, file: &str, content: Content) {
        self.set(file, Slot::Here { origin: self.origin(file), content: Some(content) });
    }

    /// Removes a file, or a folder that has been emptied.
    pub(crate) fn remove(&mut self, file: &str) {
        self.set(file, Slot::Gone);
    }

    /// Moves one file or symlink.
    pub(crate) fn rename(&mut self, from: &str, to: &str) {
        let unchanged = Slot::Here { origin: Some(from.into()), content: None };
        let slot = self.set(from, Slot::Gone).unwrap_or(unchanged);
        self.set(to, slot);
    }

    fn origin(&self, file: &str) -> Option<Arc<str>> {
        match self.pending.get(file) {
            Some(Slot::Here { origin, .. }) => origin.clone(),
            Some(Slot::Gone) => None,
            None => self.disk.kind(file).map(|_| file.into()),
        }
    }

    /// `None` if pending changes say nothing about `file`.
    pub(super) fn pending_kind(&self, file: &str) -> Option<Option<Kind>> {
        match self.pending.get(file) {
            Some(Slot::Here { content: Some(content), .. }) => {
                Some(Some(if content.is_link() { Kind::Link } else { Kind::File }))
            }
            Some(Slot::Here { origin, .. }) => Some(origin.as_ref().and_then(|origin| self.disk.kind(origin))),
            _ if self.added_below(file).next().is_some() => Some(Some(Kind::Folder)),
            Some(Slot::Gone) => Some(None),
            None => None,
        }
    }

    /// The files below `folder` that are not listed on disk.
    pub(super) fn added_below(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let prefix = if self.added.is_empty() { String::new() } else { as_prefix(folder) };
        let later = self.added.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        let is_top = folder.is_empty();
        later
            .map(|file| &**file)
            .take_while(move |file| file.starts_with(&prefix))
            .filter(move |file| !is_top || !path::is_absolute(file))
    }

    /// An added file that equals `file` but for letter case.
    pub(super) fn added_like(&self, file: &str) -> Option<&str> {
        self.added_by_case.get(&*file.to_lowercase()).map(|file| &**file).filter(|file| !self.is_gone(file))
    }

    pub(super) fn is_gone(&self, file: &str) -> bool {
        matches!(self.pending.get(file), Some(Slot::Gone))
    }

    fn set(&mut self, file: &str, slot: Slot) -> Option<Slot> {
        if slot == Slot::Gone {
            self.added.remove(file);
        } else if self.disk.tree.kind(file).is_none() {
            self.added.insert(file.into());
            self.added_by_case.insert(file.to_lowercase().into(), file.into());
        }
        let replaced = self.pending.insert(file.into(), slot);
        self.has_moved_links |= self.pending_kind(file) == Some(Some(Kind::Link));
        if path::name(file) == ".gitignore" {
            let source = self.read(file).map(|document| document.text.clone()).unwrap_or_default();
            self.pending_ignores.insert(path::parent(file).into(), Arc::new(IgnoreFile::new(&source)));
        }
        replaced
    }

    /// `listed` less what is gone, and with every added file.
    pub(super) fn overlaid<'a>(&'a self, listed: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
        listed.filter(|file| !self.is_gone(file)).chain(self.added_below(""))
    }

    /// What differs from `earlier`, a snapshot that this one grew from; sorted by path.
    pub(crate) fn changes_since(&self, earlier: &Self) -> Vec<FileChange> {
        let touched: Vec<_> =
            self.pending.iter().filter(|(file, slot)| earlier.pending.get(*file) != Some(slot)).collect();
        let places: FxHashMap<Arc<str>, &str> =
            earlier.pending.keys().filter_map(|file| Some((earlier.origin(file)?, &**file))).collect();
        let earlier_place = |file: &str| {
            self.origin(file).map(|origin| places.get(&origin).map_or(origin.to_string(), |place| place.to_string()))
        };
        let carried: FxHashSet<String> = touched.iter().filter_map(|(file, _)| earlier_place(file)).collect();
        let mut changes = Vec::new();
        for (file, slot) in touched {
            let was_here = || matches!(earlier.kind(file), Some(Kind::File | Kind::Link)) && !carried.contains(&**file);
            let from = earlier_place(file).or_else(|| was_here().then(|| file.to_string()));
            let to = (*slot != Slot::Gone).then(|| file.to_string());
            let mut change = FileChange { from, to, before: None, after: None };
            if !matches!(slot, Slot::Here { content: None, .. }) {
                change.before = change.from.as_ref().and_then(|from| earlier.content(from).ok());
                change.after = self.content(file).ok();
            }
            if change.before == change.after {
                (change.before, change.after) = (None, None);
            }
            if change.before != change.after || change.renaming().is_some() {
                changes.push(change);
            }
        }
        changes.sort_by(|a, b| a.path().cmp(b.path()));
        changes
    }
}
