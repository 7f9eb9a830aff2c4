//! What the model records: each way in which a file loads, each import, and why something does not load.

use std::sync::Arc;

use super::{CUT_CHARACTERS, auto_memory};
use crate::project::{Project, ReadError};
use crate::syntax::pattern::Scope;
use crate::syntax::{Document, Span, path, text};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum When {
    Startup,
    /// On reading a file in this folder or below it.
    Under(String),
    /// On reading a file that matches, relative to `base`.
    Matching {
        base: String,
        scope: Arc<Scope>,
    },
}

impl When {
    pub(crate) fn is_scoped(&self) -> bool {
        matches!(self, Self::Matching { .. })
    }

    /// Whether reading `file` sets this off.
    pub(crate) fn is_met_by(&self, file: &str) -> bool {
        match self {
            Self::Startup => false,
            Self::Under(folder) => path::is_within(file, folder),
            Self::Matching { base, scope } => scope.matches_from(base, file),
        }
    }
}

impl std::fmt::Display for When {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Startup => write!(f, "at startup"),
            Self::Under(folder) => write!(f, "on reading a file in `{folder}/`"),
            Self::Matching { base, scope } if base.is_empty() => {
                write!(f, "on reading {}", text::listed(&scope.patterns))
            }
            Self::Matching { base, scope } => write!(f, "on reading {} in `{base}/`", text::listed(&scope.patterns)),
        }
    }
}

/// Why the client looks at a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// `CLAUDE.md` or `.claude/CLAUDE.md`.
    Memory,
    Local,
    Rule,
    Agents,
    AutoMemory,
    Import,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Managed,
    User,
    Project,
}

/// One way in which a file loads. A file may have several.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Load {
    /// The real path, with symlinks followed.
    pub path: String,
    /// The path by which the client came to it.
    pub name: String,
    pub document: Arc<Document>,
    pub when: When,
    pub role: Role,
    pub owner: Owner,
    /// The folder whose memory this is part of; a rule's patterns are relative to it.
    pub base: String,
    pub importer: Option<Arc<Load>>,
}

impl Load {
    /// Whether any file can set this load off. Rules from outside are written for other projects too, so theirs always can.
    pub(crate) fn is_alive(&self, project: &Project) -> bool {
        match &self.when {
            When::Matching { base, scope } => path::is_absolute(&self.path) || project.is_alive(base, scope),
            _ => true,
        }
    }

    /// This load, the one that imports it, and so on up to a file that the client finds by name.
    pub(crate) fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |load| load.importer.as_deref())
    }

    /// The file that the client finds by name, and that leads to this load.
    pub(crate) fn entry(&self) -> &Self {
        self.chain().last().unwrap_or(self)
    }

    /// How many characters of the file's text are cut off.
    pub(crate) fn cut(&self) -> usize {
        let characters = self.document.size().characters;
        match self.when {
            When::Startup if self.role == Role::AutoMemory => {
                characters - auto_memory::visible(&self.document.loaded_text()).1
            }
            When::Startup => 0,
            _ => characters.saturating_sub(CUT_CHARACTERS),
        }
    }

    /// The estimated tokens of what is left after any cut.
    pub(crate) fn tokens(&self) -> usize {
        let tokens = self.document.tokens();
        tokens - tokens * self.cut() / self.document.size().characters.max(1)
    }
}

/// Why a file that the client looked for does not load.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Miss {
    Unreadable(ReadError),
    Folder,
    /// The client skips its extension.
    UnknownType,
    Empty,
    /// By this `claudeMdExcludes` pattern.
    Excluded(String),
    NeedsApproval,
    TooDeep,
    BrokenLink,
    /// An `AGENTS.md`, by this file.
    SwitchedOff(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fate {
    Loads,
    /// The client has been to this file already.
    Repeat,
    /// The target is one of the files that led here.
    Cycle,
    Missed(Miss),
}

/// One import token that the client followed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edge {
    /// The load that holds it.
    pub from: Arc<Load>,
    pub span: Span,
    /// The real path if there is a file, else where the token points.
    pub target: String,
    pub fate: Fate,
}

/// A file with a name that the client looks for, which does not load.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Skip {
    pub name: String,
    pub miss: Miss,
}
