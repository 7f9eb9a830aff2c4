use std::collections::BTreeMap;

use super::{Context, Effort, Finding, check};
use crate::change::{Fix, Level};
use crate::loader::{CUT_CHARACTERS, Load, Role, When};
use crate::project::{Project, folders};
use crate::refactor::split::{self, Proposer, Split};
use crate::syntax::Document;
use crate::syntax::text::{count, thousands};

check! {
    /// A file is too long, or all that loads at startup is over the budget.
    ///
    /// Claude follows a file of over 200 lines (`max-lines`) less well, and every session pays for all of it. That is
    /// a warning, and scoped rules are exempt. Two things are errors: a scoped rule or nested file of over 40,000
    /// characters, whose end Claude never sees, and more tokens at startup than `startup-budget` or `--startup-budget`
    /// allows.
    ///
    /// The fix needs review. It is `memfix split`: sections about one area move to scoped rules and records move to
    /// reference pages, word for word. Commands, warnings of harm and anything in doubt stay.
    ///
    /// ```diff
    /// -## API handlers
    /// -
    /// -Handlers in `src/api/` validate their input.
    /// +- `api-handlers.md`: `src/api/**`
    /// ```
    "oversized", Size, |cx| run(cx, cx.project.config.startup_budget)
}

/// Past either size, a run that cannot apply the fix does not work it out.
const QUICK_FILES: usize = 20_000;
const QUICK_BYTES: usize = 300_000;

pub(crate) fn is_over_limit(project: &Project, load: &Load) -> bool {
    load.role != Role::AutoMemory
        && (load.cut() > 0 || !load.when.is_scoped() && load.document.size().lines > project.config.max_lines)
}

/// Whether a comment at the top of the file asks for it to be left as it is.
pub(crate) fn is_waived(document: &Document) -> bool {
    document.markers().silences("oversized", Some(0))
}

pub(crate) fn run(cx: &Context, budget: Option<usize>) -> Vec<Finding> {
    let mut findings = find(cx, budget, "run `memfix split` to choose what moves to a rule, a page or a skill");
    if !findings.is_empty() && cx.effort != Effort::None {
        add_fixes(cx, &mut findings, is_over_budget(cx, budget));
    }
    findings
}

pub(crate) fn left_after_split(cx: &Context) -> Vec<Finding> {
    find(
        cx,
        cx.project.config.startup_budget,
        "the rest is general or in doubt; place it by hand with plain `memfix split`, or with `--plan`",
    )
}

fn is_over_budget(cx: &Context, budget: Option<usize>) -> bool {
    budget.is_some_and(|budget| cx.model.startup_tokens() > budget)
}

fn find(cx: &Context, budget: Option<usize>, help: &str) -> Vec<Finding> {
    let mut findings = BTreeMap::new();
    for load in cx.model.loads().filter(|load| is_over_limit(cx.project, load) && cx.owns(load)) {
        let size = load.document.size();
        if load.cut() > 0 && !cx.model.loads_at_startup(&load.path) {
            let message = format!(
                "this file has {}, and is cut at {}",
                count(size.characters, "character"),
                thousands(CUT_CHARACTERS)
            );
            findings.insert(
                &load.path,
                Finding::error(&load.path, message)
                    .now(format!("Claude never sees the last {}", count(load.cut(), "character"))),
            );
        } else if size.lines > cx.project.config.max_lines && cx.file(&load.path).is_some() {
            let message = format!(
                "this file has {}, and the limit is {}",
                count(size.lines, "line"),
                thousands(cx.project.config.max_lines)
            );
            findings.entry(&load.path).or_insert(Finding::warning(&load.path, message).now(format!(
                "about {} load {}",
                count(load.document.tokens(), "token"),
                load.when
            )));
        }
    }
    let over_budget = budget.filter(|_| is_over_budget(cx, budget)).and_then(|budget| over_budget(cx, budget));
    over_budget.into_iter().chain(findings.into_values()).map(|finding| finding.help(help)).collect()
}

/// The budget is the whole project's, so the finding goes to a file where it is sure to be heard.
fn over_budget(cx: &Context, budget: usize) -> Option<Finding> {
    let is_heard = |load: &&Load| {
        cx.is_linted(&load.path)
            && !folders::is_template(&load.path)
            && !load.document.markers().silences("oversized", None)
    };
    let is_named = |load: &&Load| cx.named.is_empty() || cx.is_named(&load.path);
    let largest = cx
        .model
        .startup()
        .filter(|load| cx.owns(load))
        .filter(is_named)
        .max_by_key(|load| (is_heard(load), load.tokens()))?;
    let message = format!(
        "about {} load at startup, and the budget is {}",
        count(cx.model.startup_tokens(), "token"),
        thousands(budget)
    );
    Some(
        Finding::error(&largest.path, message)
            .now(format!("this file alone has about {}", thousands(largest.tokens()))),
    )
}

fn add_fixes(cx: &Context, findings: &mut [Finding], is_over_budget: bool) {
    let is_wanted = |load: &Load| {
        (is_over_limit(cx.project, load) || is_over_budget && load.when == When::Startup)
            && cx.is_wanted(&load.path)
            && !is_waived(&load.document)
    };
    let sources = split::sources(cx.project, cx.model, is_wanted);
    let is_slow = || {
        sources.iter().map(|source| source.document.text.len()).sum::<usize>() > QUICK_BYTES
            || cx.project.files().nth(QUICK_FILES).is_some()
    };
    if sources.is_empty() || cx.effort == Effort::Sketch && is_slow() {
        return;
    }
    // The files of one folder share a map of rules, so they are split together. A shared file needs its own consent.
    let mut groups: BTreeMap<(Option<String>, String), Vec<Split>> = BTreeMap::new();
    for split in Proposer::new(cx.project, cx.effort == Effort::Full)
        .propose(sources)
        .into_iter()
        .filter(|split| split.moves().next().is_some())
    {
        let shared =
            split.source.shared.clone().filter(|_| split.source.needs_consent && !cx.is_named(&split.source.path));
        groups.entry((shared, split.source.base.clone())).or_default().push(split);
    }
    for ((shared, _), splits) in groups {
        let is_about = |finding: &&mut Finding| {
            finding.fix.is_none() && splits.iter().any(|split| split.source.path == finding.path)
        };
        let at_startup = is_over_budget && splits.iter().any(|split| split.source.when == When::Startup);
        let index = findings.iter_mut().position(|finding| is_about(&finding)).or(at_startup.then_some(0));
        let Some(finding) = index.map(|index| &mut findings[index]).filter(|finding| finding.fix.is_none()) else {
            continue;
        };
        match split::carry_out(cx.project, cx.model, &splits) {
            Ok(fix) => finding.fix = fix.map(|fix| with_level(fix, shared, &splits)),
            Err(error) => finding.withheld = Some(error.to_string()),
        }
    }
}

fn with_level(fix: Fix, needs_consent: Option<String>, splits: &[Split]) -> Fix {
    let shared = splits.iter().find_map(|split| split.source.shared.clone());
    let mut fix = fix.review(
        shared.unwrap_or_else(|| "the scopes are inferred, and text that moves loads only when they match".into()),
    );
    needs_consent.into_iter().for_each(|why| fix.raise(Level::ByHand, why));
    fix
}
