//! Reads a project's folders on every core, leaving out those that git ignores.

use std::{fs, io};

use super::gitignore::{self, Outer, Rules};
use super::{Kind, threads};
use crate::syntax::path;

/// Deeper folders are reported and not listed.
const MAX_DEPTH: usize = 100;

/// One folder's contents, sorted by name.
#[derive(Default)]
pub(super) struct Listing {
    /// The entries' paths from the root, one after another.
    pub paths: String,
    pub entries: Vec<Listed>,
    /// One for each entry that is a folder.
    pub subfolders: Vec<Subfolder>,
    pub ignores: Option<Rules>,
    /// How many entries there are here and below.
    pub total: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub start: u32,
    pub length: u16,
    pub name_length: u16,
    pub kind: Kind,
    pub is_landmark: bool,
}

pub(super) enum Subfolder {
    Listed(Listing),
    Pruned,
    Repository,
    Unreadable(String),
}

/// Whether a file of this name can matter to the loader.
pub(super) fn is_landmark(name: &str) -> bool {
    let has = |part: Option<&str>, wanted: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(wanted));
    let ends_with = |end: &str| has(name.get(name.len().wrapping_sub(end.len())..), end);
    name.starts_with('.') || has(name.get(..6), "claude") || ends_with(".md") || ends_with(".mdc")
}

/// The `.gitignore` rules of a folder, linked to those above it.
struct InForce<'a> {
    folder: &'a str,
    rules: &'a Rules,
    above: Option<&'a InForce<'a>>,
}

pub(super) fn read(root: &str, outer: &Outer) -> io::Result<Listing> {
    Ok(Walk { root, outer }.read("", None, 0)?.unwrap_or_default())
}

struct Walk<'a> {
    root: &'a str,
    outer: &'a Outer,
}

impl Walk<'_> {
    /// `None` for the top of a nested repository.
    fn read(&self, folder: &str, above: Option<&InForce>, depth: usize) -> io::Result<Option<Listing>> {
        let absolute = path::join(self.root, folder);
        let mut found = Vec::with_capacity(32);
        for entry in fs::read_dir(&absolute)? {
            let entry = entry?;
            let name = entry.file_name().into_string().unwrap_or_else(|name| name.to_string_lossy().into_owned());
            match name.as_str() {
                ".git" if depth > 0 => return Ok(None),
                ".git" => {}
                _ => found.push((name, Kind::of(entry.file_type()?))),
            }
        }
        threads::note_entries(found.len());
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let has_rules = found.iter().any(|(name, kind)| *kind == Kind::File && name == ".gitignore");
        let ignores = if has_rules { gitignore::read(&absolute)? } else { None };

        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let mut paths = String::with_capacity(found.iter().map(|(name, _)| prefix.len() + name.len()).sum());
        let list = |(name, kind): (String, Kind)| {
            let start = paths.len() as u32;
            paths.extend([prefix.as_str(), &name]);
            let (length, name_length) = ((prefix.len() + name.len()) as u16, name.len() as u16);
            Listed { start, length, name_length, kind, is_landmark: kind == Kind::Link || is_landmark(&name) }
        };
        let entries: Vec<Listed> = found.into_iter().map(list).collect();

        let own = ignores.as_ref().map(|rules| InForce { folder, rules, above });
        let folders = entries.iter().filter(|entry| entry.kind == Kind::Folder);
        let descend = |entry: &Listed| self.descend(entry.path(&paths), own.as_ref().or(above), depth + 1);
        let subfolders = threads::map(folders, descend);
        let below =
            subfolders.iter().map(|below| if let Subfolder::Listed(listing) = below { listing.total } else { 0 });
        Ok(Some(Listing { total: entries.len() + below.sum::<usize>(), paths, entries, subfolders, ignores }))
    }

    fn descend(&self, folder: &str, in_force: Option<&InForce>, depth: usize) -> Subfolder {
        let rules = std::iter::successors(in_force, |rules| rules.above).map(|rules| (rules.folder, rules.rules));
        // Claude reads its own folder and its rules whether or not git ignores them.
        let is_claudes = || path::name(folder) == ".claude" || format!("/{folder}/").contains("/.claude/rules/");
        if path::name(folder) == "node_modules" || (gitignore::decide(folder, true, self.outer, rules) && !is_claudes())
        {
            return Subfolder::Pruned;
        }
        if depth > MAX_DEPTH {
            return Subfolder::Unreadable(format!("it is more than {MAX_DEPTH} folders deep"));
        }
        match self.read(folder, in_force, depth) {
            Ok(listing) => listing.map_or(Subfolder::Repository, Subfolder::Listed),
            Err(_) if folder.contains(char::REPLACEMENT_CHARACTER) => {
                Subfolder::Unreadable("its name is not UTF-8".into())
            }
            Err(error) if error.kind() == io::ErrorKind::Other => Subfolder::Unreadable(error.to_string()),
            Err(error) => Subfolder::Unreadable(error.kind().to_string()),
        }
    }
}

impl Listed {
    pub(super) fn path<'a>(&self, paths: &'a str) -> &'a str {
        &paths[self.start as usize..][..self.length.into()]
    }
}
