//! Makes fixes in memory, runs the model again, and holds what changed against what each fix claims.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::State;
use crate::change::{Change, Expect, Fix, Level};
use crate::loader::{Fate, Found, Load, Miss, Model, Owner, Role, When, is_importable};
use crate::syntax::{path, secrets, text};

/// A fix that by itself adds more than this to startup needs review.
const LARGE_ADDITION_CHARACTERS: usize = 10_000;

/// What the model showed about one fix.
#[derive(Default)]
pub(super) struct Verdict {
    effects: Vec<String>,
    described: FxHashSet<String>,
    cautions: Vec<(Level, String)>,
    refusal: Option<String>,
    added_characters: usize,
}

impl Verdict {
    /// Writes the verdict into `fix`, or says why the fix is withdrawn.
    pub(super) fn record(self, fix: &mut Fix) -> Result<(), String> {
        self.refusal.map_or(Ok(()), Err)?;
        fix.effects = self.effects;
        self.cautions.into_iter().for_each(|(level, why)| fix.raise(level, why));
        if self.added_characters > LARGE_ADDITION_CHARACTERS {
            fix.raise(
                Level::Review,
                format!("it adds {} characters to every session", text::thousands(self.added_characters)),
            );
        }
        Ok(())
    }
}

/// The state after all of `fixes`, and a verdict on each. An error cannot be laid at the door of one of them.
pub(super) fn trial(before: &State, fixes: &[&Fix]) -> Result<(State, Vec<Verdict>), String> {
    let change = fixes.iter().fold(Change::default(), |all, fix| all.and(fix.change.clone()));
    let project = change.apply(&before.project).map_err(|error| error.to_string())?;
    let changes = project.changes_since(&before.project);
    if changes.is_empty() {
        return Err("it would change nothing".into());
    }
    let after = before.followed_by(project, &changes);
    let moved =
        change.moves().map(|(from, to)| (before.project.real_place(from), after.project.real_place(to))).collect();
    let mut trial = Trial { before, after: &after, moved, claims: FxHashMap::default(), verdicts: Vec::new() };
    for (index, fix) in fixes.iter().enumerate() {
        trial.verdicts.push(Verdict::default());
        for expect in &fix.expects {
            let claimants = trial.claims.entry(subject(expect)).or_default();
            if claimants.last() != Some(&index) {
                claimants.push(index);
            }
        }
    }
    trial.gains()?;
    trial.losses()?;
    trial.new_imports();
    trial.outcomes(fixes);
    let verdicts = trial.verdicts;
    Ok((after, verdicts))
}

/// The file that a claim is about, and the importer if it is about one import.
fn subject(expect: &Expect) -> (&str, Option<&str>) {
    match expect {
        Expect::Imports(from, to) | Expect::Drops(from, to) => (to, Some(from)),
        Expect::Loads(file)
        | Expect::Always(file)
        | Expect::Scoped(file)
        | Expect::Stops(file)
        | Expect::Changes(file) => (file, None),
    }
}

struct Trial<'a> {
    before: &'a State,
    after: &'a State,
    moved: FxHashMap<String, String>,
    claims: FxHashMap<(&'a str, Option<&'a str>), Vec<usize>>,
    verdicts: Vec<Verdict>,
}

/// When each file loads, by its name after the change.
#[derive(Default)]
struct Timings<'a> {
    files: FxHashSet<&'a str>,
    times: FxHashSet<(&'a str, &'a When)>,
}

impl<'a> Timings<'a> {
    /// For the `wanted` files, and those that have `moved` since `model`.
    fn new<'w>(model: &'a Model, moved: &'a FxHashMap<String, String>, wanted: impl Iterator<Item = &'w str>) -> Self {
        let mut files: FxHashSet<&str> = wanted.collect();
        files.extend(moved.keys().map(String::as_str));
        let loads = files.into_iter().flat_map(|file| model.loads_of(file));
        let times: FxHashSet<_> = loads.map(|load| (renamed(moved, &load.path), &load.when)).collect();
        Self { files: times.iter().map(|(file, _)| *file).collect(), times }
    }

    fn covers(&self, file: &'a str, when: &'a When) -> bool {
        self.times.contains(&(file, &When::Startup)) || self.times.contains(&(file, when))
    }
}

fn renamed<'a>(moved: &'a FxHashMap<String, String>, file: &'a str) -> &'a str {
    moved.get(file).map_or(file, String::as_str)
}

impl Trial<'_> {
    /// The loads of `model`, less those that are quick to show alike in `other`. Most fixes leave few.
    fn differing<'m>(&self, model: &'m Model, other: &Model) -> Vec<&'m Load> {
        let mut loads = Vec::from_iter(model.parts_not_in(other).flat_map(Found::loads));
        let others = Vec::from_iter(other.parts_not_in(model).flat_map(Found::loads));
        let is_alike = |(a, b): &(&&Load, &&Load)| self.moved.is_empty() && a.path == b.path && a.when == b.when;
        let same_end = loads.iter().rev().zip(others.iter().rev()).take_while(is_alike).count();
        loads.truncate(loads.len() - same_end);
        let same_start = loads.iter().zip(&others).take_while(is_alike).count();
        loads.split_off(same_start)
    }

    /// The fixes whose claims cover `load`.
    fn claimants(&self, load: &Load, moved: &FxHashMap<String, String>) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        for step in load.chain() {
            let file = renamed(moved, &step.path);
            let importer = step.importer.as_ref().map(|importer| renamed(moved, &importer.path));
            found.extend(self.claims.get(&(file, None)).into_iter().flatten());
            found.extend(importer.and_then(|_| self.claims.get(&(file, importer))).into_iter().flatten());
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn gains(&mut self) -> Result<(), String> {
        let (State { project, model }, moved) = (self.after, self.moved.clone());
        let loads = self.differing(model, &self.before.model);
        let known = Timings::new(&self.before.model, &moved, loads.iter().map(|load| &*load.path));
        for load in loads.into_iter().filter(|load| !known.covers(&load.path, &load.when)) {
            let (file, is_new) = (model.display(project, &load.path), !known.files.contains(&*load.path));
            let claimants = self.claimants(load, &FxHashMap::default());
            if claimants.is_empty() {
                return Err(format!("`{file}` would load {}", load.when));
            }
            let defeats_scope = !load.when.is_scoped()
                && (load.chain().any(|step| step.when.is_scoped())
                    || (load.role == Role::Import
                        && self.before.model.loads_of(&load.path).any(|old| old.when.is_scoped())));
            for index in claimants {
                let verdict = &mut self.verdicts[index];
                if verdict.described.insert(file.clone()) {
                    verdict.effects.push(format!(
                        "`{file}` loads {} (about {})",
                        load.when,
                        text::count(load.tokens(), "token")
                    ));
                }
                if load.when == When::Startup {
                    verdict.added_characters += load.document.size().characters;
                }
                if defeats_scope {
                    verdict.cautions.push((
                        Level::Review,
                        format!("`{file}` would load {} in spite of a rule's `paths`", load.when),
                    ));
                }
                if is_new && load.role == Role::Import && !path::is_markdown(&load.name) {
                    verdict
                        .cautions
                        .push((Level::Review, format!("it starts to import `{file}`, which is not Markdown")));
                }
                if is_new && secrets::is_secret_file(&load.path) {
                    verdict.refusal = Some(format!("`{file}` would be sent to the model"));
                }
                if is_new && path::is_absolute(&load.path) && load.owner == Owner::Project {
                    verdict
                        .cautions
                        .push((Level::ByHand, format!("it pulls in `{file}`, which is outside the project")));
                }
            }
        }
        Ok(())
    }

    fn losses(&mut self) -> Result<(), String> {
        let (before, after, moved) = (self.before, self.after, self.moved.clone());
        let (loads, unmoved) = (self.differing(&before.model, &after.model), FxHashMap::default());
        let kept = Timings::new(&after.model, &unmoved, loads.iter().map(|load| renamed(&moved, &load.path)));
        for load in loads {
            let path = renamed(&moved, &load.path);
            if kept.covers(path, &load.when) {
                continue;
            }
            let file = after.model.display(&after.project, path);
            let claimants = self.claimants(load, &moved);
            if claimants.is_empty() {
                return Err(format!("`{file}` would no longer load {}", load.when));
            }
            let left = after.model.loads_of(path).find(|load| load.is_alive(&after.project));
            for index in claimants {
                let verdict = &mut self.verdicts[index];
                if verdict.described.insert(file.clone()) {
                    verdict.effects.push(match left {
                        Some(left) => format!("`{file}` loads {}, and no longer {}", left.when, load.when),
                        None => format!("`{file}` no longer loads {}", load.when),
                    });
                }
                if left.is_none() && load.is_alive(&before.project) {
                    verdict.cautions.push((Level::Review, format!("`{file}` loads today and would never load")));
                }
            }
        }
        Ok(())
    }

    /// Judges where new imports point, not what is there: a fresh clone lacks the `.env` that a colleague has.
    fn new_imports(&mut self) {
        let State { project, model } = self.after;
        let old = &self.before.model;
        let tried = old
            .edges()
            .filter(|edge| !matches!(edge.fate, Fate::Missed(Miss::TooDeep | Miss::Excluded(_) | Miss::UnknownType)));
        let edges = Vec::from_iter(model.parts_not_in(old).flat_map(|found| &found.edges));
        let mut new: FxHashSet<&str> = edges.iter().map(|edge| &*edge.target).collect();
        new.retain(|target| self.moved.contains_key(*target) || !old.is_loaded(target));
        if new.is_empty() {
            return;
        }
        for known in tried.map(|edge| &edge.target).chain(self.moved.keys().filter(|file| old.is_loaded(file))) {
            new.remove(renamed(&self.moved, known));
        }
        let mut found = Vec::new();
        for edge in edges.into_iter().filter(|edge| new.contains(&*edge.target)) {
            let (holder, file) = (&edge.from, model.display(project, &edge.target));
            let is_file = edge.fate == Fate::Loads || (path::extension(&file).is_some() && is_importable(&file));
            let concern = if secrets::is_secret_file(&file)
                && is_importable(&file)
                && (is_file || path::name(&file).starts_with('.'))
            {
                Err(format!("`{file}` would be sent to the model"))
            } else if is_file && path::is_absolute(&edge.target) && holder.owner == Owner::Project {
                Ok(format!(
                    "it pulls in `{}`, which is outside the project",
                    &holder.document.text[edge.span.start + 1..edge.span.end]
                ))
            } else if is_file && !path::is_absolute(&edge.target) && project.is_private(&edge.target) {
                Ok(format!("it pulls in `{file}`, which git ignores"))
            } else {
                continue;
            };
            let mut claimants = self.claimants(holder, &FxHashMap::default());
            claimants.extend(self.claims.get(&(&*edge.target, Some(&*holder.path))).into_iter().flatten());
            found.extend(claimants.into_iter().map(|index| (index, concern.clone())));
        }
        for (index, concern) in found {
            match concern {
                Ok(why) => self.verdicts[index].cautions.push((Level::ByHand, why)),
                Err(why) => self.verdicts[index].refusal = Some(why),
            }
        }
    }

    /// Holds each claim against the model, and counts text that a fix reveals inside a file that loaded already.
    fn outcomes(&mut self, fixes: &[&Fix]) {
        let (old, model) = (&self.before.model, &self.after.model);
        let edges = LazyCell::new(|| {
            let tried = model.edges().filter(|edge| edge.fate != Fate::Missed(Miss::UnknownType));
            FxHashSet::from_iter(tried.map(|edge| (&*edge.from.path, &*edge.target)))
        });
        let startup_characters = |model: &Model, file: &str| {
            model
                .loads_of(file)
                .next()
                .filter(|_| model.loads_at_startup(file))
                .map(|load| load.document.size().characters)
        };
        for (fix, verdict) in fixes.iter().zip(&mut self.verdicts) {
            for expect in &fix.expects {
                let (file, importer) = subject(expect);
                let (holds, claim) = match expect {
                    Expect::Imports(from, to) => (edges.contains(&(from, to)), "be imported"),
                    Expect::Loads(_) => (model.is_loaded(file), "load"),
                    Expect::Always(_) => (model.loads_of(file).any(|load| !load.when.is_scoped()), "always load"),
                    Expect::Scoped(_) => (
                        model.is_loaded(file) && model.loads_of(file).all(|load| load.when.is_scoped()),
                        "load only for its `paths`",
                    ),
                    Expect::Stops(_) => (!model.is_loaded(file), "stop loading"),
                    Expect::Drops(..) | Expect::Changes(_) => (true, ""),
                };
                if !holds {
                    verdict.refusal.get_or_insert(format!("`{file}` would still not {claim}"));
                }
                if let (None, Some(was), Some(is)) =
                    (importer, startup_characters(old, file), startup_characters(model, file))
                {
                    verdict.added_characters += is.saturating_sub(was);
                }
            }
        }
    }
}
