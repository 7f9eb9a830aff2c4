use super::evidence::{patterns, rule_fields};
use super::{Context, File, Finding, check};
use crate::change::{Expect, Fix};
use crate::loader::Role;
use crate::syntax::fields::{Field, Item};
use crate::syntax::pattern::Scope;
use crate::syntax::{path, yaml};

check! {
    /// A pattern is valid, but does something that few would expect.
    ///
    /// `src/**` also matches a deeper folder named `src`. A `!` cannot take back part of a matched folder, nor
    /// what a later pattern matches. `[!a]` does not negate. `paths: []` makes a rule load always, not never.
    /// `paths` has no effect on a `CLAUDE.md`.
    ///
    /// These are notes. Where there is one rewrite, it is offered as a fix that needs review.
    ///
    /// ```diff
    /// -paths: "src/**"
    /// +paths: "/src/**"
    /// ```
    "surprising-glob", Structure, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let mut findings = cx.each_rule(|rule| {
        let Some(field) =
            rule_fields::paths_fields(rule).pop().filter(|field| rule_fields::reads_as_meant(rule.text(), field))
        else {
            return Vec::new();
        };
        let items = &field.items(rule.text()).items;
        let each = items.iter().filter_map(|item| deeper_folder(cx, rule, item).or_else(|| negated_class(rule, item)));
        each.chain(empty_list(rule, &field)).chain(idle_negation(cx, rule, &field)).collect()
    });
    let is_found_by_name = |file: &&File| {
        cx.model.loads_of(&file.path).any(|load| matches!(load.role, Role::Memory | Role::Local | Role::Agents))
    };
    for file in
        cx.files_in_focus().filter(|file| !file.is_rule && file.document.scope().is_some()).filter(is_found_by_name)
    {
        let note = |field: Field| {
            Finding::note(&file.path, "`paths` has no effect outside rules")
                .at(field.key_span)
                .help("move the text to a file under `.claude/rules/`")
        };
        findings.extend(rule_fields::paths_fields(file).pop().map(note));
    }
    findings
}

fn deeper_folder(cx: &Context, rule: &File, item: &Item) -> Option<Finding> {
    let mut example = None;
    let edit = patterns::rewrite(item, |written| {
        let name = written.strip_suffix("/**").filter(|name| !name.contains(['/', '*', '?', '[', '{', '!']))?;
        let top = path::join(&rule.base, name);
        let is_stray = |folder: &&str| {
            path::is_within(folder, &rule.base)
                && !path::is_within(folder, &top)
                && !folder.eq_ignore_ascii_case(&top)
                && cx.is_linted(folder)
        };
        let stray =
            cx.project.is_folder(&top).then(|| cx.project.folders_named(name).find(is_stray).map(String::from))??;
        example.get_or_insert((written.to_string(), stray));
        Some(format!("/{written}"))
    })?;
    let (written, stray) = example.filter(|_| !path::is_absolute(&rule.path))?;
    let fix = Fix::editing("tie the pattern to the top folder", &rule.path, [edit])
        .expecting([Expect::Changes(rule.path.clone())]);
    Some(
        Finding::note(&rule.path, format!("`{written}` also matches `{stray}/`"))
            .at(item.span.clone())
            .fix(fix.review("the deeper folders may be meant too")),
    )
}

fn negated_class(rule: &File, item: &Item) -> Option<Finding> {
    let negates = item.text.contains("[!") || item.text.contains("[^");
    negates.then(|| {
        Finding::note(&rule.path, "`[!…]` and `[^…]` do not negate")
            .at(item.span.clone())
            .now("the pattern matches the very letters that it lists")
    })
}

fn empty_list(rule: &File, field: &Field) -> Option<Finding> {
    let is_empty = matches!(field.parsed(rule.text()), Some(yaml::Node::List(items)) if items.is_empty());
    let note = || {
        Finding::note(&rule.path, "`paths: []` does not switch a rule off")
            .at(field.key_span.clone())
            .now("the rule always loads")
    };
    is_empty.then(|| note().help("to switch it off, move it out of `.claude/rules/`"))
}

fn idle_negation(cx: &Context, rule: &File, field: &Field) -> Option<Finding> {
    let scope = rule.document.scope().filter(|scope| scope.patterns.iter().any(|written| written.starts_with('!')))?;
    let (negative, positive): (Vec<&String>, Vec<&String>) =
        scope.patterns.iter().partition(|written| written.starts_with('!'));
    let unwanted = Scope::new(&negative.iter().map(|written| &written[1..]).collect::<Vec<_>>())?;
    let is_unwanted = |file: &str| unwanted.matches_from(&rule.base, file);
    let (kept_anyway, wanted): (Vec<&str>, Vec<&str>) =
        cx.project.matching(&rule.base, scope).into_iter().partition(|file| is_unwanted(file));
    let note = Finding::note(&rule.path, format!("`!` does not take back `{}`", kept_anyway.first()?))
        .at(field.key_span.clone());
    // Patterns that name files and no folder can be taken back, by a `!` that comes after them.
    let by_file = |written: &&String| {
        written
            .strip_suffix("/**")
            .or(written.strip_suffix("/**/*"))
            .map_or(written.to_string(), |folder| format!("{folder}/**/*.*"))
    };
    let rewritten: Vec<String> = positive.iter().chain(&negative).map(by_file).collect();
    let is_exact = Scope::new(&rewritten).is_some_and(|scope| cx.project.matching(&rule.base, &scope) == wanted)
        && !field.has_remarks(rule.text());
    let fix = Fix::editing(
        "match files, not folders, and negate last",
        &rule.path,
        [rule_fields::replace(rule.text(), field, field, &yaml::paths_field(&rewritten))],
    );
    let fix = is_exact.then(|| {
        fix.expecting([Expect::Changes(rule.path.clone())]).review("a file with no dot in its name will not match")
    });
    Some(note.now("a `!` cannot take back part of a matched folder, nor what a later pattern matches").fix(fix))
}
