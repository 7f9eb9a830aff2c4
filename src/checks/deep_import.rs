use super::evidence::import_fixes;
use super::{Context, Finding, check};
use crate::loader::{Edge, Fate, MAX_HOPS, Miss, When};

check! {
    /// An import is more than four hops from a file that the client finds by name.
    ///
    /// The client follows four imports in a row and stops. It also visits a file once, so a file that it first
    /// reaches at the fourth hop loses its imports even if a shorter way to it comes later.
    ///
    /// The fix is safe. It imports the file from the top of the chain as well.
    ///
    /// ```diff
    ///  @docs/first.md
    /// +
    /// +@docs/fifth.md
    /// ```
    "deep-import", Structure, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let is_lost = |edge: &Edge| {
        let when = &edge.from.when;
        edge.fate == Fate::Missed(Miss::TooDeep)
            && !cx.model.loads_of(&edge.target).any(|load| load.when == When::Startup || load.when == *when)
    };
    let finding = |(file, edge): (&super::File, &Edge)| {
        let (top, target) = (edge.from.entry(), cx.display(&edge.target));
        Finding::error(
            &file.path,
            format!("`{target}` is more than {MAX_HOPS} imports away from `{}`", cx.display(&top.path)),
        )
        .at(edge.span.clone())
        .now(format!("the client stops here, and Claude never gets `{target}`"))
        .fix(import_fixes::add(cx, &top.path, std::slice::from_ref(&edge.target)))
    };
    cx.imports_where(is_lost).map(finding).collect()
}
