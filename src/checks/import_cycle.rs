use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::evidence::import_fixes;
use super::{Context, File, Finding, check};
use crate::change::Fix;
use crate::loader::{Edge, Fate};

check! {
    /// An import leads back to a file that led to it.
    ///
    /// The client loads each file once, so nothing is lost, but a reader cannot tell which import does the work.
    ///
    /// The fix is safe. It makes the closing import plain code text. If another way into the cycle needs that
    /// import, this is only a note.
    ///
    /// ```diff
    /// -Back to @CLAUDE.md
    /// +Back to `@CLAUDE.md`
    /// ```
    "import-cycle", Structure, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let working = cx.model.edges().filter(|edge| edge.fate == Fate::Loads);
    let needed = LazyCell::new(|| FxHashSet::from_iter(working.map(|edge| (&*edge.from.path, &*edge.target))));
    let finding = |(file, edge): (&File, &Edge)| {
        let token = &file.text()[edge.span.clone()];
        let message = format!("`{token}` closes a cycle of imports");
        let finding = match needed.contains(&(&file.path, &edge.target)) {
            true => {
                Finding::note(&file.path, message).help("another way into the cycle needs this import, so it stays")
            }
            // No claim, so that any loss at all withdraws the fix.
            false => Finding::warning(&file.path, message).fix(Fix {
                expects: Vec::new(),
                ..import_fixes::unimport("make it plain code text", file, edge, token)
            }),
        };
        finding.at(edge.span.clone()).now("the client loads each file once, so this import does nothing")
    };
    cx.imports_where(|edge| edge.fate == Fate::Cycle).map(finding).collect()
}
