use std::collections::BTreeSet;

use super::evidence::{patterns, rule_fields};
use super::{Context, File, Finding, Severity, check};
use crate::change::{Expect, Fix};
use crate::syntax::{path, pattern, text};

check! {
    /// None of a rule's patterns matches any file.
    ///
    /// The rule never loads. The usual cause is a typing slip or a folder that has moved. A pattern inside a path
    /// that git ignores is never dead, since a fresh clone lacks those files. A dead pattern beside a live one is
    /// a note, and only if there is a folder that it seems to mean. So are the rules of a library that covers
    /// several languages which the project does not use.
    ///
    /// The fix needs review. It points to the one folder with nearly that name, or follows git's record of a
    /// renaming.
    ///
    /// ```diff
    /// -paths: "scr/**"
    /// +paths: "src/**"
    /// ```
    "dead-rule", Structure, run
}

/// With this many rules for kinds of file that it lacks, a project carries a library of rules.
const LIBRARY_RULES: usize = 3;

fn run(cx: &Context) -> Vec<Finding> {
    let is_idle = |rule: &File, finding: &Finding| finding.severity == Severity::Warning && is_for_a_kind_of_file(rule);
    let found = cx.each_rule(|rule| finding(cx, rule).map(|finding| (is_idle(rule, &finding), finding)));
    let idle = found.iter().filter(|(is_idle, _)| *is_idle).count();
    let others = cx.files().iter().filter(|file| file.is_rule && !cx.has_in_focus(file) && is_for_a_kind_of_file(file));
    let others = others.filter(|rule| finding(cx, rule).is_some_and(|finding| is_idle(rule, &finding)));
    let is_library = idle > 0 && idle + others.take(LIBRARY_RULES.saturating_sub(idle)).count() >= LIBRARY_RULES;
    let graded = |(is_idle, finding)| {
        if is_idle && is_library { Finding { severity: Severity::Note, ..finding } } else { finding }
    };
    found.into_iter().map(graded).collect()
}

fn is_for_a_kind_of_file(rule: &File) -> bool {
    rule.document.scope().is_some_and(|scope| {
        scope
            .patterns
            .iter()
            .any(|written| written.starts_with('*') && !written.trim_start_matches("**/").contains('/'))
    })
}

fn finding(cx: &Context, rule: &File) -> Option<Finding> {
    let (scope, field) = (rule.document.scope()?, rule_fields::paths_fields(rule).pop()?);
    let dead: Vec<_> = scope
        .patterns
        .iter()
        .filter(|written| !written.starts_with('!') && !patterns::is_alive(cx, rule, written))
        .collect();
    let is_dead = !patterns::is_alive(cx, rule, &scope.patterns.join(","));
    // Other checks report what is only misspelt.
    let is_misspelt = || {
        !scope.over_budget.is_empty()
            || !rule_fields::reads_as_meant(rule.text(), &field)
            || dead.iter().any(|written| patterns::repair(cx, rule, written).is_some())
    };
    if (dead.is_empty() && !is_dead) || is_misspelt() {
        return None;
    }
    let is_news = |moved: &String| {
        is_dead || patterns::matching(cx, rule, moved).iter().any(|file| !scope.matches_from(&rule.base, file))
    };
    let follow = |written: &str| {
        dead.iter().any(|dead| *dead == written).then(|| successor(cx, rule, written, is_dead).filter(is_news))?
    };
    let edits: Vec<_> =
        field.items(rule.text()).items.iter().filter_map(|item| patterns::rewrite(item, follow)).collect();
    let finding = match edits.first() {
        _ if is_dead => Finding::warning(&rule.path, format!("no file matches {}", text::listed(&scope.patterns)))
            .at(field.key_span)
            .now("the rule never loads"),
        Some(edit) => {
            Finding::note(&rule.path, format!("no file matches {}", text::listed(&dead))).at(edit.span.clone())
        }
        None => return None,
    };
    let fix = Fix::editing("point to the folder that seems to be meant", &rule.path, edits)
        .expecting([Expect::Changes(rule.path.clone())]);
    Some(match fix.change.edits.is_empty() {
        true => finding.help("correct the patterns, or remove the rule if its files are gone"),
        false => finding.fix(fix.review("the pattern may be for files that are yet to come")),
    })
}

/// The one pattern that `written` seems to have become. A spare pattern only follows a renaming or a slip.
fn successor(cx: &Context, rule: &File, written: &str, may_have_moved: bool) -> Option<String> {
    let plain = written.trim_start_matches("./").trim_start_matches('/');
    let names: Vec<&str> = plain.split('/').collect();
    let literal = names.iter().take_while(|name| !name.contains(['*', '?', '[', '{', '\\'])).count();
    let place = |count: usize| path::join(&rule.base, &names[..count].join("/"));
    let absent = (1..=literal).find(|count| cx.project.spellings(&place(*count)).is_empty())?;
    let only = |places: &mut dyn Iterator<Item = (String, usize)>| {
        let respelt = places.filter_map(|(found, count)| {
            Some(path::join(&pattern::escape(path::below(&found, &rule.base)?), &names[count..].join("/")))
        });
        let mut live: BTreeSet<String> =
            respelt.filter(|moved| patterns::matches_any(cx, rule, moved)).take(50).collect();
        (live.len() == 1).then(|| live.pop_first())?
    };
    let (parent, old) = (place(absent - 1), place(literal));
    let is_near = |name: &String| {
        names[absent - 1].len() > 2
            && !name.contains(|c: char| c.is_ascii_digit())
            && strsim::osa_distance(&name.to_lowercase(), &names[absent - 1].to_lowercase()) == 1
    };
    let renamed =
        cx.project.git().committed_renames().iter().filter_map(|(from, to)| {
            Some(to.strip_suffix(path::below(from, &old)?)?.trim_end_matches('/').to_string())
        });
    let namesakes = || {
        cx.project.folders_named(names[literal - 1]).filter(|folder| cx.is_linted(folder) && may_have_moved).take(50)
    };
    only(&mut renamed.map(|folder| (folder, literal)))
        .or_else(|| {
            only(
                &mut cx
                    .project
                    .children(&parent)
                    .into_iter()
                    .filter(is_near)
                    .map(|name| (path::join(&parent, &name), absent)),
            )
        })
        .or_else(|| only(&mut namesakes().map(|folder| (folder.to_string(), literal))))
}
