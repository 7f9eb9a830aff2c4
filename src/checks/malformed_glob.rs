use super::evidence::{patterns, rule_fields};
use super::{Context, File, Finding, check};
use crate::change::{Edit, Expect, Fix};
use crate::syntax::fields::{Field, Item};
use crate::syntax::pattern::{self, BRACE_BUDGET};
use crate::syntax::text;

check! {
    /// A pattern is spelt so that it misses the files that it is meant for.
    ///
    /// Patterns follow gitignore rules, from the folder that holds `.claude`. These match nothing: `./src/**`,
    /// backslashes, `(a|b)`, a bare `.ts`, patterns with only spaces between them, and a nested rule's pattern
    /// written from the root. `app/[id]/**` misses the folder `[id]`. Of two `paths` keys only the last counts, and
    /// a rule's braces may stand for 1,000 patterns at most.
    ///
    /// The fix is safe when one respelling matches files that the written pattern misses.
    ///
    /// ```diff
    /// -paths: "./app/[id]/*.(ts|tsx)"
    /// +paths: 'app/\[id\]/*.{ts,tsx}'
    /// ```
    "malformed-glob", Patterns, run
}

/// How far a rule's braces are expanded to find the patterns that matter.
const MAX_EXPANSIONS: usize = 20_000;

fn run(cx: &Context) -> Vec<Finding> {
    cx.each_rule(|rule| {
        let fields = rule_fields::paths_fields(rule);
        let items = fields.iter().flat_map(|field| &field.items(rule.text()).items);
        let misspelt = items.filter_map(|item| over_budget(cx, rule, item).or_else(|| misspelt(cx, rule, item)));
        misspelt.chain(repeated_key(rule, &fields)).collect::<Vec<_>>()
    })
}

fn fix(title: &str, rule: &File, edits: Vec<Edit>) -> Fix {
    Fix::editing(title, &rule.path, edits).expecting([Expect::Changes(rule.path.clone())])
}

fn misspelt(cx: &Context, rule: &File, item: &Item) -> Option<Finding> {
    let mut repairs = Vec::new();
    let edit = patterns::rewrite(item, |written| {
        repairs.push((written.to_string(), patterns::repair(cx, rule, written)?));
        repairs.last().map(|(_, repair)| repair.pattern.clone())
    })?;
    let (written, first) = repairs.first()?;
    let rival = repairs
        .iter()
        .find_map(|(_, repair)| repair.rival.as_ref())
        .map(|rival| format!("it may mean `{rival}` instead"));
    let finding = Finding::error(&rule.path, format!("`{written}` misses its files: {}", first.reasons.join(", and ")));
    let now = format!(
        "the rule does not {} `{}`",
        if written.starts_with('!') { "leave out" } else { "load for" },
        first.pattern.trim_start_matches('!')
    );
    Some(finding.at(item.span.clone()).now(now).fix(fix("respell the pattern", rule, vec![edit]).review_if(rival)))
}

fn over_budget(cx: &Context, rule: &File, item: &Item) -> Option<Finding> {
    let lost = &rule.document.scope()?.over_budget;
    pattern::split_list(&item.text).find(|written| lost.iter().any(|lost| lost == written))?;
    let edit = patterns::rewrite(item, |written| {
        let mut live = pattern::expand(written, MAX_EXPANSIONS / lost.len())
            .filter(|_| lost.iter().any(|lost| lost == written))?;
        live.sort();
        live.dedup();
        live.retain(|one| patterns::matches_any(cx, rule, one));
        (!live.is_empty()).then(|| live.join(", "))
    });
    let fix = edit.map(|edit| {
        fix("list the patterns that match files", rule, vec![edit])
            .review("patterns for files that do not exist yet are left out")
    });
    let finding = Finding::error(
        &rule.path,
        format!("this rule's braces stand for more than {} patterns", text::thousands(BRACE_BUDGET)),
    );
    Some(
        finding
            .at(item.span.clone())
            .now("the client gives up on this pattern")
            .help("use `*` in place of long lists, or split the rule")
            .fix(fix),
    )
}

fn repeated_key(rule: &File, fields: &[Field]) -> Option<Finding> {
    let ([first, later @ ..], text) = (fields, rule.text()) else { return None };
    let merged = rule_fields::replace(text, first, first, &rule_fields::as_list(text, &Vec::from_iter(fields)));
    let edits = [merged].into_iter().chain(later.iter().map(|field| Edit::delete(field.span.clone()))).collect();
    let finding = Finding::error(&rule.path, "`paths` is given more than once").at(later.first()?.key_span.clone());
    let is_flat = !fields.iter().any(|field| field.is_grouped(text));
    Some(finding.now("only the last one counts").fix(is_flat.then(|| fix("merge the lists", rule, edits))))
}
