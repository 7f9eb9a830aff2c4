use super::{Context, File, Finding, check};
use crate::change::{Expect, Fix};
use crate::loader::Role;
use crate::refactor::mv::Move;
use crate::refactor::{gitignore, naming};
use crate::syntax::path;

check! {
    /// A README, an archive or a fixture lies under `.claude/rules/`.
    ///
    /// Every `.md` file at any depth there is a rule, so it loads every time, retired instructions included.
    ///
    /// The fix needs review. It moves the file to `.claude/docs/rules/` and rewrites the links to it and in it.
    ///
    /// ```diff
    /// -.claude/rules/_archive/old-api.md
    /// +.claude/docs/rules/_archive/old-api.md
    /// ```
    "stray-rule", Structure, run
}

const RETIRED: &[&str] = &[
    "archive", "archived", "archives", "old", "deprecated", "obsolete", "backup", "backups", "bak", "disabled",
    "drafts", "fixtures", "testdata",
];

fn run(cx: &Context) -> Vec<Finding> {
    cx.each_rule(|rule| finding(cx, rule))
}

fn finding(cx: &Context, rule: &File) -> Option<Finding> {
    let rest = path::below(&rule.name, &path::join(&rule.base, ".claude/rules"))?;
    let is_retired = |name: &str| RETIRED.contains(&name.trim_matches(['_', '.']).to_lowercase().as_str());
    let what = match path::stem(rest) {
        _ if path::parent(rest).split('/').any(is_retired) => "set aside",
        stem if path::extension(stem).is_some_and(is_retired) => "set aside",
        stem if ["README", "CHANGELOG", "LICENSE"].contains(&stem.split('.').next()?) => "written for people",
        _ => return None,
    };
    let load = cx.model.loads_of(&rule.path).find(|load| load.role == Role::Rule && !load.when.is_scoped())?;
    let finding = Finding::warning(&rule.name, format!("this file seems to be {what}, but it is a rule"));
    let place = naming::unused(
        cx.project,
        &path::join(&rule.base, &format!(".claude/docs/rules/{}", rest.trim_end_matches(".md"))),
        ".md",
        |_| false,
    );
    let change = Move { from: &rule.path, to: &place }.one_file(cx.project, cx.documents()).and(gitignore::classify(
        cx.project,
        std::slice::from_ref(&place),
        cx.project.is_private(&rule.path),
    ));
    let fix =
        Fix::new(format!("move it to `{place}`"), change).expecting([Expect::Stops(cx.project.real_place(&place))]);
    let fix = (rule.name == rule.path).then(|| fix.review("it may hold instructions that are still wanted"));
    Some(finding.now(format!("it always loads {}", load.when)).fix(fix))
}
