//! One file a check: its page, its detection and its fix. A `mod` line below is all that registers one.

mod context;
pub(crate) mod evidence;
mod files;
mod finding;
mod registry;

mod broken_frontmatter;
mod buried_memory;
mod dead_exclude;
mod dead_rule;
mod deep_import;
mod duplicate_text;
mod external_import;
mod hidden_import;
mod ignored_field;
mod imaginary_feature;
mod import_cycle;
mod malformed_glob;
mod malformed_import;
mod memory_index;
mod misnamed_file;
mod misrooted_import;
mod missing_import;
pub(crate) mod oversized;
mod quoted_import;
mod scope_defeating_import;
mod secret_import;
mod secret_in_memory;
mod shadowed_agents;
mod stray_rule;
mod surprising_glob;
mod unignored_local;
mod unloadable_import;
mod unquoted_glob;
mod unreadable_file;

pub(crate) use context::{Context, Effort};
pub(crate) use files::File;
pub(crate) use finding::{Finding, Severity};
pub(crate) use misnamed_file::proper_name;
pub(crate) use registry::{Check, Pass, Selection, all, named};
use registry::{Stage, check};
