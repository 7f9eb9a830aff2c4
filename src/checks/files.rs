//! Which files count as instructions, and which of those as rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Context;
use crate::loader::{Load, Miss, Role, base_of};
use crate::project::threads;
use crate::syntax::{Document, path};

/// An instruction file: one that the client finds by name, or Markdown that it imports.
#[derive(Clone)]
pub(crate) struct File {
    /// The real path.
    pub path: String,
    /// The path by which the client comes to it.
    pub name: String,
    pub document: Arc<Document>,
    /// The folder whose memory it is part of; a rule's patterns are relative to it.
    pub base: String,
    pub is_rule: bool,
}

impl File {
    pub(crate) fn text(&self) -> &str {
        &self.document.text
    }
}

impl Context<'_> {
    pub(super) fn list_files(&self) -> Vec<File> {
        let mut files = threads::flat_map_in_batches(32, self.model.loads_by_file(), |loads| self.loaded_file(loads));
        // A file can be empty to the client because broken frontmatter has swallowed all of it.
        let empty = self.model.skips().filter(|skip| skip.miss == Miss::Empty);
        let empty = empty.filter_map(|skip| self.file_at(&skip.name)).filter(|file| self.can_check(file));
        let empty: BTreeMap<_, _> = empty.map(|file| (file.path.clone(), file)).collect();
        if !empty.is_empty() {
            files.extend(empty.into_values());
            files.sort_by(|a, b| a.path.cmp(&b.path));
        }
        files
    }

    /// A file that loads in these ways, taken as a rule if it is one in any.
    fn loaded_file(&self, loads: &[Arc<Load>]) -> Option<File> {
        let is_instructions = |load: &&Arc<Load>| match load.role {
            Role::AutoMemory => false,
            Role::Import => path::is_markdown(&load.path),
            _ => {
                path::extension(&load.path).is_none()
                    || path::has_extension(&load.path, &["md", "mdc", "mdx", "markdown", "txt"])
            }
        };
        let mut loads = loads.iter().filter(|load| self.owns(load)).filter(is_instructions);
        let as_rule = loads.clone().rev().find_map(|load| match load.role {
            Role::Rule => Some((load, load.base.as_str())),
            Role::Import => Some((load, rule_base(&load.name)?)),
            _ => None,
        });
        let (load, base) = as_rule.or_else(|| loads.next().map(|load| (load, load.base.as_str())))?;
        let (path, name, document) = (load.path.clone(), load.name.clone(), load.document.clone());
        Some(File { path, name, document, base: base.into(), is_rule: as_rule.is_some() })
            .filter(|file| self.can_check(file))
    }

    fn can_check(&self, file: &File) -> bool {
        file.document.is_text() && file.document.excess().is_none() && self.is_linted(&file.path)
    }

    /// A file in the project as an instruction file, whether or not it loads.
    pub(crate) fn file_at(&self, name: &str) -> Option<File> {
        let path = self.project.real_file(name).filter(|real| !path::is_absolute(real))?;
        let (document, base) = (self.project.read(&path).ok()?, base_of(name).unwrap_or(path::parent(name)));
        Some(File { path, name: name.into(), document, base: base.into(), is_rule: rule_base(name).is_some() })
    }
}

/// The base of a file that is named as a rule.
pub(crate) fn rule_base(name: &str) -> Option<&str> {
    base_of(name).filter(|base| name.ends_with(".md") && path::is_within(name, &path::join(base, ".claude/rules")))
}
