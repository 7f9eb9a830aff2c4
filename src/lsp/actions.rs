//! Fixes as code actions, verified by the engine as on the command line.

use serde::Deserialize;
use serde_json::{Value, json};

use super::diagnostics;
use super::edits::{Support, workspace_edit};
use super::protocol::Range;
use super::workspace::{Analysis, Open};
use crate::change::Level;
use crate::checks::{Effort, Finding};
use crate::engine::Session;
use crate::project::{Content, FileChange};
use crate::report::style::printable;

pub(super) const QUICK_FIX: &str = "quickfix";
pub(super) const FIX_ALL: &str = "source.fixAll.memfix";
/// A selection that holds more findings is served by fixing all.
const MAX_ACTIONS: usize = 20;
/// The editor asks by itself whenever the cursor moves.
const AUTOMATIC: u8 = 2;

#[derive(Deserialize)]
pub(super) struct Request {
    range: Range,
    #[serde(default)]
    context: Wishes,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wishes {
    only: Option<Vec<String>>,
    trigger_kind: Option<u8>,
}

impl Wishes {
    fn include(&self, kind: &str) -> bool {
        let covers = |wanted: &String| format!("{kind}.").starts_with(&format!("{wanted}."));
        self.only.as_ref().is_none_or(|only| only.iter().any(covers))
    }
}

pub(super) struct Action {
    fields: Value,
    changes: Vec<FileChange>,
}

impl Action {
    /// Whether a file that it edits, and that is not open, has changed on disk since it was read.
    pub(super) fn is_stale(&self, analysis: &Analysis) -> bool {
        let is_stale = |change: &FileChange| {
            let (Some(file), Some(Content::File(read))) = (&change.from, &change.before) else { return false };
            let saved = || std::fs::read(analysis.session.current.project.absolute(file));
            !analysis.open.iter().any(|open| open.real == *file) && !saved().is_ok_and(|saved| saved == read.bytes())
        };
        self.changes.iter().any(is_stale)
    }

    /// `None` if the editor cannot make the changes.
    pub(super) fn into_json(mut self, analysis: &Analysis, support: &Support) -> Option<Value> {
        self.fields["edit"] = workspace_edit(analysis, &self.changes, support)?;
        Some(self.fields)
    }
}

pub(super) fn find(analysis: &Analysis, file: &Open, request: &Request) -> Vec<Action> {
    let Request { range, context: wishes } = request;
    // Whole lines count, so that the cursor need not be on the fault itself.
    let line = |position: super::protocol::Position| file.document.line_at(position.offset(&file.document));
    let (start, end) = (line(range.start).start, line(range.end).end);
    let is_here = |finding: &Finding| {
        let span = diagnostics::span(file, finding);
        file.holds(finding) && (span.start < end || span.start == start) && (span.end > start || span.start == start)
    };
    let here: Vec<_> = analysis.findings.iter().filter(|finding| is_here(finding)).collect();
    let mut actions = Vec::new();
    if wishes.include(QUICK_FIX) && !here.is_empty() {
        // Costly fixes are worked out only for a person who has asked.
        let context =
            analysis.context(if wishes.trigger_kind == Some(AUTOMATIC) { Effort::Sketch } else { Effort::Full });
        let passes = analysis.passes.iter().filter(|pass| here.iter().any(|finding| finding.check == pass.name));
        let found = passes.flat_map(|pass| pass.find(&context)).filter(|finding| finding.fix.is_some());
        let verified = analysis.session.assess(found.filter(is_here).take(MAX_ACTIONS).collect());
        actions.extend(verified.iter().filter_map(|finding| quick_fix(analysis, file, finding)));
    }
    if wishes.include(FIX_ALL)
        && (wishes.only.is_some() || (!here.is_empty() && wishes.trigger_kind != Some(AUTOMATIC)))
    {
        actions.extend(fix_all(analysis, file));
    }
    actions
}

fn quick_fix(analysis: &Analysis, file: &Open, finding: &Finding) -> Option<Action> {
    let (fix, project) = (finding.fix.as_ref()?, &analysis.session.current.project);
    let caution = fix.caution.as_ref().map_or(String::new(), |caution| format!(" (review: {caution})"));
    let fields = json!({
        "title": printable(&format!("memfix: {}{caution}", fix.title)),
        "kind": QUICK_FIX,
        "isPreferred": fix.level == Level::Safe,
        "diagnostics": [diagnostics::of_finding(file, finding)],
    });
    Some(Action { fields, changes: fix.change.apply(project).ok()?.changes_since(project) })
}

/// What `memfix --yes FILE` would do.
fn fix_all(analysis: &Analysis, file: &Open) -> Option<Action> {
    analysis.findings.iter().find(|finding| file.holds(finding) && finding.is_fixable_at(Level::Safe))?;
    let state = analysis.session.current.clone();
    let named = vec![file.name.clone(), file.real.clone()];
    let mut session = Session::starting_at(state, named);
    session.fix_all(&analysis.passes, Level::Safe);
    let title = format!("memfix: make every safe fix in this file ({})", session.applied.len());
    let changes = session.changes();
    (!changes.is_empty()).then(|| Action { fields: json!({"title": title, "kind": FIX_ALL}), changes })
}
