//! The few things that can be done to an import: respell it, turn it into text, or add one.

use super::references::{Problem, Reference, Slip};
use crate::change::{Change, Edit, Expect, Fix};
use crate::checks::files::rule_base;
use crate::checks::{Context, File, Finding, Severity};
use crate::loader::{Edge, Role, When};
use crate::refactor::{append, gitignore, naming};
use crate::syntax::{imports, path};

/// The findings for the misspelt imports whose first slip is as `wanted`.
pub(crate) fn misspelt(cx: &Context, wanted: impl Fn(Option<Slip>) -> bool) -> Vec<Finding> {
    let references = cx
        .references()
        .iter()
        .filter(|reference| reference.problem == Problem::Misspelt && wanted(reference.slips.first().copied()));
    references.map(|reference| finding(cx, reference)).collect()
}

pub(crate) fn finding(cx: &Context, reference: &Reference) -> Finding {
    let reasons: Vec<_> = reference.slips.iter().map(|slip| slip.describe()).collect();
    let reason = if reasons.is_empty() { "Markdown breaks its path up".into() } else { reasons.join(", and ") };
    let (target, real) = (cx.display(&reference.target), cx.project.real_file(&reference.target).unwrap_or_default());
    let (severity, now) = match cx.model.loads_of(&real).next() {
        _ if cx.model.loads_at_startup(&real) => {
            (Severity::Warning, format!("`{target}` reaches Claude only because something else loads it"))
        }
        Some(load) => (Severity::Warning, format!("Claude gets `{target}` only {}", load.when)),
        None => (Severity::Error, format!("Claude sees this as plain text, and never gets `{target}`")),
    };
    let severity = if reference.is_example() { Severity::Note } else { severity };
    let title = match reference.slips.first() {
        Some(Slip::Quoted) => "remove the quotes",
        Some(Slip::Misrooted) => "make the path relative to this file",
        _ => "respell the import",
    };
    Finding::new(severity, &reference.file.path, format!("`{}` does not import: {reason}", reference.source()))
        .at(reference.span.clone())
        .now(now)
        .fix(repoint(cx, reference, &reference.target, title).review_if(reference.doubt.clone()))
}

/// Makes `reference` import `target`, or only point at it where an import would defeat a scope.
pub(crate) fn repoint(cx: &Context, reference: &Reference, target: &str, title: &str) -> Fix {
    let (file, real) = (&reference.file, cx.project.real_file(target).unwrap_or_else(|| target.into()));
    let is_scoped = |file: &str| cx.model.is_loaded(file) && cx.model.loads_of(file).all(|load| load.when.is_scoped());
    let would_unscope = match is_scoped(&file.path) {
        true => !cx.model.is_loaded(&real) && !can_take_scope(cx, &real),
        false => is_scoped(&real) && !file.is_rule,
    };
    if would_unscope {
        let fix = Fix::editing(
            "make it a pointer",
            &file.path,
            [Edit::new(reference.span.clone(), reference.as_code(&cx.display(target)))],
        );
        return fix.review(format!("an import would load `{}` in spite of a rule's `paths`", cx.display(target)));
    }
    let fix = Fix::editing(title, &file.path, [Edit::new(reference.span.clone(), reference.respelt(cx, target))]);
    fix.expecting([Expect::Imports(file.path.clone(), real)])
}

/// Whether `file` is Markdown that is written for Claude alone, so that frontmatter would not be in anyone's way.
pub(crate) fn can_take_scope(cx: &Context, file: &str) -> bool {
    let is_for_people = ["README", "CONTRIBUTING", "CHANGELOG", "AGENTS", "SKILL"]
        .iter()
        .any(|stem| path::stem(file).eq_ignore_ascii_case(stem));
    path::is_markdown(file)
        && !is_for_people
        && !path::is_absolute(file)
        && rule_base(file).is_none()
        && cx.is_linted(file)
}

/// Turns a working import into code text, which reads the same and imports nothing.
pub(crate) fn unimport(title: &str, file: &File, edge: &Edge, code: &str) -> Fix {
    let edit = Edit::new(edge.span.clone(), imports::code_span(code));
    Fix::editing(title, &file.path, [edit]).expecting([Expect::Drops(file.path.clone(), edge.target.clone())])
}

/// Adds imports of `targets` to the end of the file at the real path `holder`, or makes it to hold them.
pub(crate) fn add(cx: &Context, holder: &str, targets: &[String]) -> Fix {
    let lines: Vec<_> =
        targets.iter().map(|target| imports::spell(&cx.project.relative(path::parent(holder), target))).collect();
    let imported =
        targets.iter().map(|target| Expect::Imports(holder.into(), cx.project.real_file(target).unwrap_or_default()));
    let what = if targets.len() == 1 { "it" } else { "them" };
    let fix = match cx.project.read(holder) {
        Ok(document) => Fix::editing(
            format!("import {what} from `{}`", cx.display(holder)),
            holder,
            [append::paragraph(&document, &lines.join("\n"))],
        ),
        Err(_) => {
            let change = Change::default().create(holder, lines.join("\n") + "\n").and(gitignore::classify(
                cx.project,
                &[holder.into()],
                false,
            ));
            Fix::new(format!("import {what} from a new `{holder}`"), change)
        }
    };
    let starts_loading = (!cx.model.is_loaded(holder)).then(|| Expect::Loads(holder.into()));
    fix.expecting(imported.chain(starts_loading))
}

/// The real path of the `CLAUDE.md` that loads for `base`.
pub(crate) fn memory_of(cx: &Context, base: &str) -> Option<String> {
    let is_memory =
        |real: &String| cx.model.loads_of(real).any(|load| load.role == Role::Memory || load.when == When::Startup);
    ["CLAUDE.md", ".claude/CLAUDE.md"]
        .iter()
        .filter_map(|name| cx.project.real_file(&path::join(base, name)))
        .find(is_memory)
}

/// A file to hold imports for `base`: its `CLAUDE.md`, else a new rule, which does not switch `AGENTS.md` off.
pub(crate) fn holder_for(cx: &Context, base: &str) -> String {
    memory_of(cx, base).unwrap_or_else(|| {
        let rule = cx.project.real_place(&path::join(base, ".claude/rules/imports.md"));
        if cx.model.is_loaded(&rule) {
            rule
        } else {
            naming::unused(cx.project, rule.trim_end_matches(".md"), ".md", |_| false)
        }
    })
}
