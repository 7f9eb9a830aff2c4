use rustc_hash::FxHashMap;

use super::evidence::import_fixes;
use super::{Context, File, Finding, check};
use crate::change::{Expect, Fix};
use crate::loader::{Edge, Fate, When, base_of};
use crate::refactor::append;
use crate::syntax::yaml;

check! {
    /// An import makes scoped text load every time.
    ///
    /// A scoped rule that `CLAUDE.md` imports loads with it, whatever its `paths` say. And a file that a scoped
    /// rule imports obeys its own `paths`, so with none it loads at startup, before the rule does.
    ///
    /// The fix needs review. An import of a scoped rule becomes a pointer. Markdown that a scoped rule imports
    /// gets the rule's scope, and any other file becomes a pointer.
    ///
    /// ```diff
    /// -For the API, see @.claude/rules/api.md
    /// +For the API, see `.claude/rules/api.md`
    /// ```
    "scope-defeating-import", Structure, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let arrives = |edge: &Edge| matches!(edge.fate, Fate::Loads | Fate::Repeat);
    let from_rules = cx.model.edges().filter(|edge| arrives(edge) && edge.from.when.is_scoped());
    let mut importers: FxHashMap<&str, Vec<&When>> = from_rules.map(|edge| (&*edge.target, Vec::new())).collect();
    for edge in cx.model.edges().filter(|edge| arrives(edge)) {
        importers.entry(&edge.target).and_modify(|whens| whens.push(&edge.from.when));
    }
    importers.retain(|target, whens| whens.iter().all(|when| when.is_scoped()) && base_of(target).is_none());
    let finding = |(file, edge): (&File, &Edge)| {
        let loads_unscoped = |when: &When| cx.model.loads_of(&edge.target).any(|load| load.when == *when);
        let holder = &edge.from;
        if let Some(whens) = importers.get(&*edge.target) {
            let load = cx.model.loads_of(&edge.target).find(|load| !load.when.is_scoped())?;
            let message =
                format!("`{}` does not share the scope of the rule that imports it", cx.display(&edge.target));
            let fix = share_scope(cx, edge, whens).unwrap_or_else(|| pointer(cx, file, edge));
            return Some((message, load.when.clone(), fix));
        }
        let rule = cx.file(&edge.target).filter(|rule| rule.is_rule && rule.document.scope().is_some())?;
        // A nested file may well import a rule from above for its own folder.
        let is_defeated = !holder.when.is_scoped()
            && (holder.when == When::Startup || holder.base == rule.base)
            && loads_unscoped(&holder.when);
        is_defeated.then(|| {
            (
                format!("this import defeats the `paths` of `{}`", cx.display(&rule.path)),
                holder.when.clone(),
                pointer(cx, file, edge),
            )
        })
    };
    let found = cx.imports_where(arrives).filter_map(|(file, edge)| Some((file, edge, finding((file, edge))?)));
    let report = |(file, edge, (message, when, fix)): (&File, &Edge, (String, When, Fix))| {
        Finding::warning(&file.path, message)
            .at(edge.span.clone())
            .now(format!("`{}` always loads {when}", cx.display(&edge.target)))
            .fix(fix)
    };
    found.map(report).collect()
}

fn pointer(cx: &Context, file: &File, edge: &Edge) -> Fix {
    let fix = import_fixes::unimport("make it a pointer", file, edge, &cx.display(&edge.target));
    fix.expecting([Expect::Changes(edge.target.clone())]).review("the text will no longer be there in every session")
}

/// Gives the imported file the patterns of all the rules that import it.
fn share_scope(cx: &Context, edge: &Edge, whens: &[&When]) -> Option<Fix> {
    let target = cx.file(&edge.target).filter(|target| import_fixes::can_take_scope(cx, &target.path))?;
    let mut patterns: Vec<&String> = Vec::new();
    for when in whens {
        let When::Matching { base, scope } = when else { return None };
        (*base == edge.from.base).then_some(())?;
        patterns.extend(scope.patterns.iter().filter(|pattern| !patterns.contains(pattern)).collect::<Vec<_>>());
    }
    let fix = Fix::editing(
        format!("give `{}` the rule's `paths`", target.path),
        &target.path,
        [append::field(&target.document, &yaml::paths_field(&patterns))],
    );
    Some(
        fix.expecting([Expect::Scoped(target.path.clone())])
            .review("the text will no longer be there in every session"),
    )
}
