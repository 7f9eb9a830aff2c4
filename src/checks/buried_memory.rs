use super::evidence::import_fixes;
use super::{Context, Finding, check};
use crate::loader::{Load, Role};
use crate::project::folders;
use crate::syntax::path;

check! {
    /// The project's only `CLAUDE.md` is in a subfolder.
    ///
    /// A session that starts at the top begins with no instructions. It gets them only once Claude reads a file in
    /// that folder.
    ///
    /// This is a note. The fix needs review: it imports the file from a new `CLAUDE.md` at the top.
    ///
    /// ```diff
    /// +@app/CLAUDE.md
    /// ```
    "buried-memory", Structure, run
}

fn run(cx: &Context) -> Vec<Finding> {
    if cx.model.startup().any(|load| !path::is_absolute(&load.path)) {
        return Vec::new();
    }
    let is_own = |load: &&Load| {
        !path::is_absolute(&load.path) && cx.is_linted(&load.path) && !folders::is_template(&load.path)
            // Dotfiles and container set-ups carry a file that is for somewhere else.
            && !load.base.split('/').any(|name| name.starts_with('.') || name.starts_with("dot") || name == "claude")
    };
    let memories: Vec<_> = cx.model.loads().filter(|load| load.role == Role::Memory).filter(is_own).collect();
    let [only] = memories[..] else { return Vec::new() };
    let fix = import_fixes::add(cx, "CLAUDE.md", std::slice::from_ref(&only.name))
        .review("it may be meant for that folder only");
    vec![
        Finding::note(&only.path, "nothing loads at startup: the only `CLAUDE.md` is in a subfolder")
            .now(format!("it loads {}", only.when))
            .fix(fix),
    ]
}
