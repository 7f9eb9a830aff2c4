//! The fix loop and its verification, in memory; then the write transaction and its journal.

mod batch;
mod guard;
pub(crate) mod journal;
mod system;
mod transaction;
mod verify;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use rustc_hash::FxHashMap;

use crate::change::Level;
use crate::checks::{Context, Effort, Finding, Pass};
use crate::loader::{Model, Viewpoint};
use crate::project::{FileChange, Project, threads};

/// Fixes that still come after so many rounds of all passes, or batches of one, are going round in circles.
const MAX_ROUNDS: usize = 50;
const MAX_BATCHES: usize = 500;

/// A snapshot and what loads from it.
#[derive(Clone)]
pub(crate) struct State {
    pub project: Project,
    pub model: Arc<Model>,
}

impl State {
    pub(crate) fn new(project: Project, viewpoint: &Viewpoint) -> Self {
        Self { model: Arc::new(Model::new(&project, viewpoint)), project }
    }

    /// The state of `project`, which has these `changes` since this one.
    pub(crate) fn followed_by(&self, project: Project, changes: &[FileChange]) -> Self {
        let model = match changes.iter().all(FileChange::is_edit) {
            true => self.model.after_edits(&project, &changes.iter().map(FileChange::path).collect()),
            false => Model::new(&project, &self.model.viewpoint),
        };
        Self { project, model: Arc::new(model) }
    }

    fn is_past_limits(&self, file: &str) -> bool {
        self.project.read(file).is_ok_and(|document| document.excess().is_some())
    }
}

/// A person's answer to one offered fix.
pub(crate) enum Answer {
    /// The state to go on from: the one offered, or one that the person has edited.
    Accept(State),
    Decline,
    /// This and the rest of the pass's fixes, up to `Level::Review`.
    AcceptAll,
    DeclineAll,
    Quit,
}

pub(crate) struct Offer<'a> {
    pub finding: &'a Finding,
    pub before: &'a State,
    pub after: &'a State,
    /// How many more of this pass's fixes wait.
    pub waiting: usize,
}

/// One run over one project. Nothing is written until `journal::Journal::commit`.
pub(crate) struct Session {
    pub original: State,
    pub current: State,
    /// The files and folders that the user named; none for the whole project.
    pub named: Vec<String>,
    /// The findings whose fixes were made, in order. Their spans are in texts that are gone.
    pub applied: Vec<Finding>,
    /// The files whose fixes went round in circles, and which are therefore left alone.
    restless: Vec<String>,
}

/// Fixes went round in circles; the last one applied is among them.
struct Unsettled;

/// How many findings with each path and message have been passed over. They stay while others go, so they come first.
#[derive(Clone, Default)]
struct PassedOver(FxHashMap<(String, String), usize>);

impl PassedOver {
    fn add(&mut self, finding: &Finding) {
        *self.0.entry((finding.path.clone(), finding.message.clone())).or_default() += 1;
    }

    fn open(&self, findings: Vec<Finding>) -> Vec<Finding> {
        let mut left = self.0.clone();
        let is_open = |finding: &Finding| match left.get_mut(&(finding.path.clone(), finding.message.clone())) {
            Some(count) if *count > 0 => {
                *count -= 1;
                false
            }
            _ => true,
        };
        findings.into_iter().filter(|finding| finding.fix.is_some()).filter(is_open).collect()
    }
}

impl Session {
    pub(crate) fn new(project: Project, viewpoint: &Viewpoint, named: Vec<String>) -> Self {
        Self::starting_at(State::new(project, viewpoint), named)
    }

    pub(crate) fn starting_at(original: State, named: Vec<String>) -> Self {
        Self { current: original.clone(), original, named, applied: Vec::new(), restless: Vec::new() }
    }

    pub(crate) fn context(&self, effort: Effort) -> Context<'_> {
        Context::new(&self.current.project, &self.current.model, &self.named, effort)
    }

    /// The context for making fixes up to `allowed`.
    fn context_at(&self, allowed: Level) -> Context<'_> {
        self.context(if allowed > Level::Safe { Effort::Full } else { Effort::None })
    }

    /// What `passes` find now, in order of place, each fix verified and at its true level.
    pub(crate) fn findings(&self, passes: &[Pass]) -> Vec<Finding> {
        let context = self.context(Effort::Sketch);
        self.assess_all(passes.iter().map(|pass| pass.find(&context)).collect())
    }

    fn assess_all(&self, by_pass: Vec<Vec<Finding>>) -> Vec<Finding> {
        let mut findings =
            threads::flat_map(by_pass.into_iter().filter(|found| !found.is_empty()), |found| self.assess(found));
        findings.sort_by(|a, b| (&a.path, a.offset()).cmp(&(&b.path, b.offset())));
        findings
    }

    /// Makes every fix up to `allowed`, going round the passes until none has one. Returns the findings that are left.
    pub(crate) fn fix_all(&mut self, passes: &[Pass], allowed: Level) -> Vec<Finding> {
        self.until_settled(|session| session.fix_rounds(passes, allowed))
    }

    /// Starts `work` afresh, without the file at fault, as often as it does not settle.
    fn until_settled<T>(&mut self, work: impl Fn(&mut Self) -> Result<T, Unsettled>) -> T {
        let (start, made) = (self.current.clone(), self.applied.len());
        loop {
            if let Ok(result) = work(self) {
                return result;
            }
            self.restless.extend(self.applied.drain(made..).next_back().map(|finding| finding.path));
            self.current = start.clone();
        }
    }

    fn fix_rounds(&mut self, passes: &[Pass], allowed: Level) -> Result<Vec<Finding>, Unsettled> {
        // What each pass has found since the last change.
        let mut left: Vec<Vec<Finding>> = Vec::new();
        let mut turns = passes.iter().cycle().take(MAX_ROUNDS * passes.len());
        while left.len() < passes.len() {
            let context = self.context_at(allowed);
            let mut due = None;
            while due.is_none() && left.len() < passes.len() {
                let pass = turns.next().ok_or(Unsettled)?;
                let found = pass.find(&context);
                due = found.iter().any(|finding| finding.is_fixable_at(allowed)).then_some(pass);
                left.push(found);
            }
            if let (Some(pass), Some(found), made) = (due, left.last(), self.applied.len()) {
                self.fix_pass(pass, found.clone(), allowed, &mut PassedOver::default())?;
                if self.applied.len() > made {
                    left.clear();
                }
            }
        }
        Ok(self.assess_all(left))
    }

    fn fix_pass(
        &mut self,
        pass: &Pass,
        mut found: Vec<Finding>,
        allowed: Level,
        passed: &mut PassedOver,
    ) -> Result<(), Unsettled> {
        for _ in 0..MAX_BATCHES {
            let mut waiting = passed.open(found);
            waiting.retain(|finding| finding.is_fixable_at(allowed));
            let next = loop {
                if waiting.is_empty() {
                    return Ok(());
                }
                let mut batch = batch::take(&mut waiting);
                let (next, made) = self.settle(&mut batch, Some(allowed));
                // Fixes that make a file grow would otherwise seem to settle once it is too large to check.
                let is_outgrown = |finding: &&Finding| {
                    finding.is_fixable_at(allowed)
                        && next.as_ref().is_some_and(|next| next.is_past_limits(&finding.path))
                        && !self.current.is_past_limits(&finding.path)
                };
                if let Some(finding) = batch.iter().find(is_outgrown) {
                    self.applied.push(finding.clone());
                    return Err(Unsettled);
                }
                for (index, finding) in batch.into_iter().enumerate() {
                    match finding.is_fixable_at(allowed) {
                        true if made.contains(&index) => self.applied.push(finding),
                        true => waiting.push(finding),
                        false => passed.add(&finding),
                    }
                }
                if let Some(next) = next {
                    break next;
                }
            };
            self.current = next;
            if waiting.is_empty() {
                return Ok(());
            }
            found = pass.find(&self.context_at(allowed));
        }
        Err(Unsettled)
    }

    /// Offers each fix in turn, each against the text as accepted so far.
    pub(crate) fn fix_each(&mut self, passes: &[Pass], mut ask: impl FnMut(&Offer) -> Result<Answer>) -> Result<()> {
        // For each pass: what was declined, and an answer that stands for all of it.
        let mut memory: Vec<(PassedOver, Option<bool>)> = passes.iter().map(|_| Default::default()).collect();
        loop {
            let before = self.applied.len();
            for (pass, (passed, standing)) in passes.iter().zip(&mut memory) {
                let mut waiting = None;
                while *standing != Some(false) {
                    if *standing == Some(true) && waiting.is_none() {
                        self.until_settled(|session| {
                            let found = pass.find(&session.context(Effort::Full));
                            session.fix_pass(pass, found, Level::Review, &mut passed.clone())
                        });
                    }
                    let queue =
                        waiting.get_or_insert_with(|| passed.open(pass.find(&self.context(Effort::Full))).into_iter());
                    let Some(mut finding) = queue.next() else { break };
                    let after = self.settle(std::slice::from_mut(&mut finding), Some(Level::ByHand)).0;
                    let Some(after) = after else {
                        passed.add(&finding);
                        continue;
                    };
                    let next = match ask(&Offer {
                        finding: &finding,
                        before: &self.current,
                        after: &after,
                        waiting: queue.len(),
                    })? {
                        Answer::Accept(next) => next,
                        Answer::AcceptAll => {
                            *standing = Some(true);
                            after
                        }
                        Answer::Decline => {
                            passed.add(&finding);
                            continue;
                        }
                        Answer::DeclineAll => {
                            *standing = Some(false);
                            break;
                        }
                        Answer::Quit => return Ok(()),
                    };
                    (self.current, waiting) = (next, None);
                    self.applied.push(finding);
                }
            }
            if self.applied.len() == before {
                return Ok(());
            }
        }
    }

    /// Verifies one finding's fix and makes it, or says why it was withdrawn or needs more than `allowed`.
    pub(crate) fn apply(&mut self, mut finding: Finding, allowed: Level) -> Result<()> {
        let next = self.settle(std::slice::from_mut(&mut finding), Some(allowed)).0;
        let caution = finding.fix.as_ref().and_then(|fix| fix.caution.as_deref());
        self.current = next.ok_or_else(|| {
            anyhow!("{}", finding.withheld.as_deref().or(caution).unwrap_or("there is nothing to change"))
        })?;
        self.applied.push(finding);
        Ok(())
    }

    /// What a commit would write.
    pub(crate) fn changes(&self) -> Vec<FileChange> {
        self.current.project.changes_since(&self.original.project)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Edit, Fix};
    use crate::checks::File;
    use crate::project::Content;

    #[test]
    fn a_fix_that_never_settles_is_withdrawn_and_the_others_are_made() {
        let folder = tempfile::tempdir().unwrap();
        let mut project = Project::open(folder.path()).unwrap();
        ["endless.md", "once.md"].iter().for_each(|file| project.put(file, Content::file("text")));
        let prefix = |file| Finding::error(file, "fault").fix(Fix::editing("fix", file, [Edit::insert(0, "!")]));
        let pass = Pass::new("test", |cx| {
            let is_due = cx.project.read("once.md").unwrap().text == "text";
            is_due.then(|| prefix("once.md")).into_iter().chain([prefix("endless.md")]).collect()
        });
        let mut session = Session::new(project, &Viewpoint::default(), Vec::new());
        let left = session.fix_all(&[pass], Level::Safe);
        assert_eq!(Vec::from_iter(session.changes().iter().map(FileChange::path)), ["once.md"]);
        assert!(left[0].withheld.as_ref().unwrap().contains("do not settle"));
    }

    #[test]
    fn a_fix_that_grows_a_file_until_it_is_not_checked_is_withdrawn() {
        let folder = tempfile::tempdir().unwrap();
        let mut project = Project::open(folder.path()).unwrap();
        project.put("CLAUDE.md", Content::file("@"));
        let doubled = |file: &File| Fix::editing("double", &file.path, [Edit::insert(0, file.text())]);
        let pass =
            Pass::new("test", |cx| cx.each_file(|file| [Finding::error(&file.path, "fault").fix(doubled(file))]));
        let mut session = Session::new(project, &Viewpoint::default(), Vec::new());
        let left = session.fix_all(&[pass], Level::Safe);
        assert!(session.changes().is_empty());
        assert!(left[0].withheld.as_ref().unwrap().contains("do not settle"));
    }
}
