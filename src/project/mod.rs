//! One snapshot of a project's tree and texts, with pending changes laid over it.
//!
//! A path inside the project is relative to its root; one outside is absolute. Names are compared
//! exactly, so a snapshot gives the same answers on a file system that ignores letter case.

pub(crate) mod config;
mod disk;
pub(crate) mod folders;
mod generators;
mod git;
mod gitignore;
mod listing;
mod pending;
mod search;
pub(crate) mod threads;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use crate::syntax::{Document, path};
pub(crate) use config::Config;
use disk::Disk;
pub(crate) use disk::{MAX_FILE_BYTES, ReadError};
pub(crate) use git::{Git, enclosing_repository};
use pending::Slot;
pub(crate) use pending::{Content, FileChange};
pub(crate) use tree::Kind;

/// Cheap to clone: clones share what was read from disk.
#[derive(Clone)]
pub(crate) struct Project {
    disk: Arc<Disk>,
    pending: FxHashMap<Arc<str>, Slot>,
    /// The pending files that are not listed on disk, in order and by their path in lower case.
    added: BTreeSet<Arc<str>>,
    added_by_case: FxHashMap<Arc<str>, Arc<str>>,
    pending_ignores: BTreeMap<String, gitignore::Rules>,
    has_moved_links: bool,
    pub config: Arc<Config>,
}

impl Project {
    /// Lists the tree and reads the configuration; other files are read when first asked for.
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let found = dunce::canonicalize(root).with_context(|| format!("cannot open {}", root.display()))?;
        ensure!(found.is_dir(), "{} is not a folder", root.display());
        ensure!(found.to_str().is_some(), "the path of {} is not UTF-8", root.display());
        let mut project = Self::on(Disk::unlisted(path::from_os(&found)).listed()?);
        project.config = Arc::new(Config::read(&project)?);
        Ok(project)
    }

    /// A snapshot that costs nothing to open. It answers for named paths; its lists of files are empty.
    pub(crate) fn unlisted(real_root: &Path) -> Self {
        Self::on(Disk::unlisted(path::from_os(real_root)))
    }

    fn on(disk: Disk) -> Self {
        Self {
            disk: Arc::new(disk),
            pending: FxHashMap::default(),
            added_by_case: FxHashMap::default(),
            added: BTreeSet::new(),
            pending_ignores: BTreeMap::new(),
            has_moved_links: false,
            config: Arc::default(),
        }
    }

    /// The absolute path of the root, with no symlink in it.
    pub(crate) fn root(&self) -> &str {
        &self.disk.root
    }

    pub(crate) fn git(&self) -> &Git {
        &self.disk.git
    }

    pub(crate) fn absolute(&self, file: &str) -> String {
        self.disk.absolute(file)
    }

    /// The project's own spelling of an absolute path.
    pub(crate) fn localize(&self, absolute: &str) -> String {
        let normal = path::normalize(absolute);
        path::below(&normal, self.root()).map(String::from).unwrap_or(normal)
    }

    /// Where `reference` leads from `folder`, by spelling alone.
    pub(crate) fn join(&self, folder: &str, reference: &str) -> String {
        match path::is_absolute(reference) {
            true => self.localize(reference),
            false
                if !path::is_absolute(folder) && reference.split('/').all(|name| !matches!(name, "" | "." | "..")) =>
            {
                path::join(folder, reference)
            }
            false => self.localize(&path::join(&self.absolute(folder), reference)),
        }
    }

    /// The reference that leads from `folder` to `file`.
    pub(crate) fn relative(&self, folder: &str, file: &str) -> String {
        path::relative(&self.absolute(folder), &self.absolute(file))
    }

    /// What is at `file` itself: a symlink there is not followed.
    pub(crate) fn kind(&self, file: &str) -> Option<Kind> {
        self.pending_kind(file).unwrap_or_else(|| self.disk.kind(file))
    }

    /// The path with every symlink followed, and what is there; `None` if nothing is, or links loop.
    pub(crate) fn resolve(&self, file: &str) -> Option<(String, Kind)> {
        const MAX_LINKS: usize = 40;
        // Nothing is listed or added through a symlink, and only a pending one can lead to what the listing rules out.
        match self.pending_kind(file).unwrap_or_else(|| self.disk.tree.kind(file)) {
            Some(kind @ (Kind::File | Kind::Folder)) => return Some((file.into(), kind)),
            None if !self.has_moved_links
                && !file.contains("./")
                && !file.ends_with(['.', '/'])
                && self.disk.tree.rules_out(file) =>
            {
                return None;
            }
            _ => {}
        }
        let start = |path: &str| match path.find('/').filter(|_| path::is_absolute(path)) {
            Some(slash) => (Some(self.localize(&path[..=slash])), path[slash..].to_string()),
            None => (None, path.to_string()),
        };
        let (top, mut rest) = start(file);
        let (mut done, mut kind, mut links) = (top.unwrap_or_default(), Kind::Folder, 0);
        while !rest.is_empty() {
            let (name, after) = rest.split_once('/').unwrap_or((&rest, ""));
            let next = if matches!(name, "" | "." | "..") || path::is_absolute(&done) {
                self.join(&done, name)
            } else {
                path::join(&done, name)
            };
            kind = self.kind(&next).filter(|_| kind == Kind::Folder)?;
            if kind != Kind::Link {
                (done, rest) = (next, after.to_string());
                continue;
            }
            links += 1;
            let (top, target) = start(&self.link_target(&next).filter(|_| links <= MAX_LINKS)?);
            (done, kind, rest) = (top.unwrap_or(done), Kind::Folder, path::join(&target, after));
        }
        Some((done, kind))
    }

    /// The real path of the regular file at `file`, if there is one.
    pub(crate) fn real_file(&self, file: &str) -> Option<String> {
        self.resolve(file).filter(|(_, kind)| *kind == Kind::File).map(|(real, _)| real)
    }

    pub(crate) fn is_folder(&self, folder: &str) -> bool {
        matches!(self.resolve(folder), Some((_, Kind::Folder)))
    }

    /// Where something new at `file` would really be: its existing folders resolved, its own name kept.
    pub(crate) fn real_place(&self, file: &str) -> String {
        let resolved = |folder| Some(path::join(&self.resolve(folder)?.0, path::below(file, folder)?));
        path::ancestors(file).find_map(resolved).unwrap_or_else(|| file.into())
    }

    pub(crate) fn link_target(&self, link: &str) -> Option<String> {
        match self.content(link) {
            Ok(Content::Link(target)) => Some(target),
            _ => None,
        }
    }

    /// The text of `file`, through any symlinks.
    pub(crate) fn read(&self, file: &str) -> Result<Arc<Document>, ReadError> {
        self.read_real(&self.resolve(file).ok_or(ReadError::Missing)?.0)
    }

    /// As `read`, for a path that `resolve` has given.
    pub(crate) fn read_real(&self, real: &str) -> Result<Arc<Document>, ReadError> {
        match self.content(real)? {
            Content::File(document) => Ok(document),
            Content::Link(_) => Err(ReadError::NotAFile),
        }
    }

    /// Up to `limit` bytes of a listed file on disk, without keeping them: for searching source code.
    pub(crate) fn peek(&self, file: &str, limit: u64) -> Option<Vec<u8>> {
        (self.disk.tree.kind(file) == Some(Kind::File)).then(|| self.disk.read_bytes(file, limit).ok())?
    }

    /// The names in a real folder, sorted.
    pub(crate) fn children(&self, folder: &str) -> Vec<String> {
        let mut names = self.disk.children(folder);
        let added = self.added_below(folder).filter_map(|file| path::below(file, folder)?.split('/').next());
        names.extend(added.map(String::from));
        names.sort();
        names.dedup();
        names.retain(|name| self.pending.is_empty() || self.pending_kind(&path::join(folder, name)) != Some(None));
        names
    }

    /// Everything but folders at or below the real path `place`, ignored or not. Symlinks are not followed.
    pub(crate) fn entries_in(&self, place: &str) -> Vec<String> {
        let (mut found, mut pending) = (Vec::new(), vec![place.to_string()]);
        while let Some(next) = pending.pop() {
            match self.kind(&next) {
                Some(Kind::Folder) => {
                    pending.extend(self.children(&next).iter().rev().map(|name| path::join(&next, name)))
                }
                Some(_) => found.push(next),
                None => {}
            }
        }
        found
    }

    /// Every file and symlink outside ignored folders, submodules and `node_modules`.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.overlaid(self.disk.tree.files_below(""))
    }

    /// Those of `files` that are in `folder`.
    pub(crate) fn files_below<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> {
        self.overlaid(self.disk.tree.files_below(folder)).filter(move |file| path::is_within(file, folder))
    }

    /// The few entries that can matter to the loader: symlinks, Markdown files, and names that start
    /// with a dot or with `claude`. Folders are among them.
    pub(crate) fn landmarks(&self) -> impl Iterator<Item = &str> {
        self.overlaid(self.disk.tree.landmarks())
    }

    /// Folders that could not be listed, each with the reason.
    pub(crate) fn unreadable_folders(&self) -> &[(String, String)] {
        &self.disk.tree.unreadable
    }

    /// The repositories inside this project, whose files are not listed.
    pub(crate) fn nested_repositories(&self) -> &[String] {
        &self.disk.tree.repositories
    }

    /// Whether `file` lies in a submodule or another nested repository, which may not be checked out.
    pub(crate) fn is_in_submodule(&self, file: &str) -> bool {
        let declared = self.read(".gitmodules").is_ok_and(|modules| {
            let mut values = modules.text.lines().filter_map(|line| line.split_once('='));
            values.any(|(key, folder)| key.trim() == "path" && path::is_within(file, folder.trim()))
        });
        declared || self.disk.tree.repositories.iter().any(|folder| path::is_within(file, folder))
    }

    /// Whether git's rules ignore `file`, by the `.gitignore` files alone. It need not exist.
    pub(crate) fn is_ignored(&self, file: &str) -> bool {
        self.ignores(file, self.kind(file) == Some(Kind::Folder))
    }

    /// Whether git's rules would ignore a folder at this path.
    pub(crate) fn is_folder_ignored(&self, folder: &str) -> bool {
        self.ignores(folder, true)
    }

    fn ignores(&self, file: &str, is_folder: bool) -> bool {
        let rules_in = |folder: &str| self.pending_ignores.get(folder).or_else(|| self.disk.tree.ignores.get(folder));
        !path::is_absolute(file) && gitignore::is_ignored(file, is_folder, &self.disk.outer_ignores, rules_in)
    }

    /// Whether `file` holds one person's text, which git does not carry to others.
    pub(crate) fn is_private(&self, file: &str) -> bool {
        path::is_absolute(file)
            || path::name(file) == "CLAUDE.local.md"
            || (self.is_ignored(file) && !self.git().tracks(file))
    }
}
