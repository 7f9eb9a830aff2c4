//! The client's settings that bear on loading.

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::Viewpoint;
use super::user::MANAGED_FOLDER;
use crate::project::Project;
use crate::syntax::{path, regex, text};

pub(crate) const SETTINGS_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

/// How many `claudeMdExcludes` patterns of one file are read.
pub(crate) const MAX_EXCLUDES: usize = 2_000;

#[derive(Default)]
pub(crate) struct Settings {
    excludes: Vec<(String, GlobMatcher)>,
    pub auto_memory_disabled: bool,
    pub auto_memory_directory: Option<String>,
}

impl Settings {
    pub(super) fn read(project: &Project, viewpoint: &Viewpoint) -> Self {
        let [shared, local] = SETTINGS_FILES;
        let user = viewpoint.user.as_ref();
        // Weakest first. The local file at the top of the project counts from any start folder.
        let files = [
            user.map(|user| project.join(&user.config, "settings.json")),
            Some(path::join(&viewpoint.start, shared)),
            (!viewpoint.start.is_empty()).then(|| local.into()),
            Some(path::join(&viewpoint.start, local)),
            user.map(|_| path::join(MANAGED_FOLDER, "managed-settings.json")),
        ];
        let mut settings = Self::default();
        for document in files.iter().flatten().filter_map(|file| project.read(file).ok()) {
            let json: Value = serde_json::from_str(document.text.trim_start_matches(text::BOM)).unwrap_or_default();
            let patterns =
                json["claudeMdExcludes"].as_array().into_iter().flatten().take(MAX_EXCLUDES).filter_map(Value::as_str);
            settings
                .excludes
                .extend(patterns.filter_map(|pattern| Some((pattern.to_string(), exclude_matcher(pattern)?))));
            settings.auto_memory_disabled =
                json["autoMemoryEnabled"].as_bool().map_or(settings.auto_memory_disabled, |on| !on);
            let directory = json["autoMemoryDirectory"]
                .as_str()
                .filter(|folder| path::is_absolute(folder) || folder.starts_with("~/"));
            settings.auto_memory_directory = directory.map(String::from).or(settings.auto_memory_directory);
        }
        settings
    }

    pub(super) fn excludes_as(&self, other: &Self) -> bool {
        self.excludes.iter().map(|(pattern, _)| pattern).eq(other.excludes.iter().map(|(pattern, _)| pattern))
    }

    /// The `claudeMdExcludes` pattern that excludes `file`.
    pub(crate) fn excluding(&self, project: &Project, file: &str) -> Option<&str> {
        let absolute = (!self.excludes.is_empty()).then(|| project.absolute(file))?;
        self.excludes.iter().find(|(_, matcher)| matcher.is_match(&absolute)).map(|(pattern, _)| pattern.as_str())
    }
}

/// A `claudeMdExcludes` pattern, to be matched against an absolute path.
pub(crate) fn exclude_matcher(pattern: &str) -> Option<GlobMatcher> {
    let as_braces = |group: &regex_lite::Captures| format!("{{{}}}", group[1].replace('|', ","));
    let pattern = regex!(r"@?\(([^()]*\|[^()]*)\)").replace_all(pattern, as_braces);
    Some(
        GlobBuilder::new(&pattern)
            .literal_separator(true)
            .backslash_escape(true)
            .empty_alternates(true)
            .build()
            .ok()?
            .compile_matcher(),
    )
}
