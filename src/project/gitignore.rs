//! Git's ignore rules, from `.gitignore` files alone, so that the answer is the same on every machine.

use std::io;
use std::sync::Arc;

use super::{MAX_FILE_BYTES, disk};
use crate::syntax::{IgnoreFile, path, text};

/// A path may be tried on each of them.
const MAX_WILDCARDS: usize = 5_000;

pub(super) type Rules = Arc<IgnoreFile>;

pub(super) fn read(absolute_folder: &str) -> io::Result<Option<Rules>> {
    let file = path::join(absolute_folder, ".gitignore");
    let is_file = std::fs::symlink_metadata(&file).is_ok_and(|found| found.is_file());
    let Some(Ok(bytes)) = is_file.then(|| disk::read_up_to(&file, MAX_FILE_BYTES)) else { return Ok(None) };
    let source = String::from_utf8_lossy(&bytes);
    if source.lines().filter(|line| !line.starts_with('#') && line.contains(['*', '?', '['])).count() > MAX_WILDCARDS {
        let limit = text::thousands(MAX_WILDCARDS);
        return Err(io::Error::other(format!("its .gitignore has more than {limit} lines with wildcards")));
    }
    Ok(Some(Arc::new(IgnoreFile::new(&source))))
}

/// The rules above the project's root in the same repository, nearest first, each with the way down to the root.
#[derive(Default)]
pub(super) struct Outer(Vec<(String, Rules)>);

impl Outer {
    pub(super) fn read(root: &str, repository: Option<&str>) -> Self {
        let Some(top) = repository.filter(|top| *top != root) else { return Self::default() };
        let folders = path::ancestors(root).take_while(|folder| path::is_within(folder, top));
        let found: Vec<_> = folders
            .filter_map(|folder| Some((path::relative(top, folder), path::relative(folder, root), read(folder).ok()??)))
            .collect();
        let rules_in = |wanted: &str| {
            found
                .iter()
                .find(|(folder, ..)| folder == if wanted.is_empty() { "." } else { wanted })
                .map(|found| &found.2)
        };
        // A project that the repository around it ignores is no part of that repository.
        if is_ignored(&path::relative(top, root), true, &Self::default(), rules_in) {
            return Self::default();
        }
        Self(found.into_iter().map(|(_, way_down, rules)| (way_down, rules)).collect())
    }
}

/// Whether the rules, nearest first, ignore `file` itself.
pub(super) fn decide<'a>(
    file: &str,
    is_folder: bool,
    outer: &Outer,
    rules: impl Iterator<Item = (&'a str, &'a Rules)>,
) -> bool {
    let inner = rules.map(|(folder, rules)| rules.verdict(path::below(file, folder).unwrap_or(file), is_folder));
    let outer = outer.0.iter().map(|(way_down, rules)| rules.verdict(&path::join(way_down, file), is_folder));
    inner.chain(outer).flatten().next().unwrap_or(false)
}

/// Whether `file` or a folder above it is ignored.
pub(super) fn is_ignored<'a>(
    file: &'a str,
    is_folder: bool,
    outer: &Outer,
    rules_in: impl Fn(&str) -> Option<&'a Rules>,
) -> bool {
    let rules: Vec<_> = path::ancestors(file).filter_map(|folder| Some((folder, rules_in(folder)?))).collect();
    let ignores = |place: &str, is_folder| {
        let above = rules.iter().copied().filter(|(folder, _)| folder.len() < place.len());
        !place.is_empty() && decide(place, is_folder, outer, above)
    };
    ignores(file, is_folder) || path::ancestors(file).any(|folder| ignores(folder, true))
}
