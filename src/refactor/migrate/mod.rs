//! Converts other assistants' rules into rules and skills that apply at the same times.

mod body;
mod decide;
mod known;
mod meaning;
mod patterns;
mod sources;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{append, gitignore, mv, skill};
use crate::change::{Change, Expect, Fix};
use crate::loader::{CUT_CHARACTERS, Model};
use crate::project::{Kind, Project, threads};
use crate::syntax::markdown::{BlockKind, heading_title};
use crate::syntax::{Span, path, text, yaml};
use body::Body;
use decide::{Decider, Decision};
use known::{Known, Lines};
use meaning::{Rule, Timing};
pub(crate) use sources::{Form, Source};

pub(crate) struct Options<'a> {
    /// Which sources to take.
    pub wanted: &'a (dyn Fn(&Source) -> bool + Sync),
    /// Respells a pattern that misses its files.
    pub repair: &'a (dyn Fn(&Source, &str) -> String + Sync),
    /// Whether every conversion will be made, so that links may lead to files that are only planned.
    pub all_at_once: bool,
}

pub(crate) enum Fate {
    /// The fix makes the file at `place`, and leaves git's view of it to `visibility`.
    Converts { place: String, is_private: bool, fix: Fix },
    /// `holder` is to import the source.
    Imported { holder: String },
    /// Claude gets the text from `holder`, which may be only planned.
    Held { holder: String, is_whole: bool },
    /// It says nothing of its own, for this reason.
    Idle(String),
    /// It is not converted, for this reason.
    Left(String),
}

pub(crate) struct Step {
    pub source: Source,
    pub fate: Fate,
    /// What does not carry over.
    pub losses: Vec<String>,
}

/// What becomes of each source, by path. Once the fixes are made, their sources are `Fate::Held`.
pub(crate) fn plan(project: &Project, model: &Model, options: &Options) -> Vec<Step> {
    let mut sources = sources::find(project, model);
    sources.retain(options.wanted);
    let read = |source: Source| {
        let why = match source.form {
            Form::Other(place) => format!("it is not a rule; Claude Code's counterpart is {place}"),
            Form::Unread if project.real_file(&source.name).is_some_and(|real| model.is_loaded(&real)) => return None,
            Form::Unread => format!("{} does not read a rule with such a file name", source.tool.name()),
            _ => match Rule::read(project, &source, options) {
                Ok(rule) => return Some(Ok(rule)),
                Err(why) => why,
            },
        };
        Some(Err(Step { source, fate: Fate::Left(why), losses: Vec::new() }))
    };
    let (mut rules, mut steps) = (Vec::new(), Vec::new());
    for source in threads::flat_map(sources, read) {
        match source {
            Ok(rule) => rules.push(rule),
            Err(left) => steps.push(left),
        }
    }
    // Of two copies, the one that reaches the most people at the most times goes first, and stands for the other.
    rules.sort_by_cached_key(|Rule { source, timing, is_private, .. }| {
        let breadth = (*timing != Timing::Always, timing.is_skill(), *timing == Timing::ByHand);
        (*is_private, path::ancestors(&source.base).count(), source.form != Form::Shared, breadth)
    });
    let mut decider = Decider::new(project, model, &rules);
    let decisions: Vec<_> = rules.iter_mut().map(|rule| decider.decide(rule)).collect();
    let known = &decider.known;
    let place = |(rule, decision): (&Rule, &Decision)| match decision {
        Decision::Create { place, .. } | Decision::Held(place) if rule.source.form != Form::Shared => {
            let is_sure = options.all_at_once || known.at(place)?.exists;
            is_sure.then(|| (rule.source.name.clone(), place.clone()))
        }
        _ => None,
    };
    let places = rules.iter().zip(&decisions).filter_map(place).collect();
    steps.extend(threads::map(rules.iter().zip(decisions), |(rule, decision)| {
        step(project, rule, decision, known, &places)
    }));
    steps.sort_by(|a, b| a.source.name.cmp(&b.source.name));
    steps
}

fn step(project: &Project, rule: &Rule, decision: Decision, known: &Known, places: &FxHashMap<String, String>) -> Step {
    let mut losses = rule.losses.clone();
    let fate = match decision {
        Decision::Create { place, repeats } => {
            let omitted: Vec<_> = repeats.iter().map(|(span, _)| span.clone()).collect();
            let body = Body { project, rule, place: &place, places }.text(&omitted, &mut losses);
            Fate::Converts { fix: conversion(rule, &place, &body, &repeats), is_private: rule.is_private, place }
        }
        Decision::Held(place) if place == rule.real => Fate::Held { holder: place, is_whole: true },
        Decision::Held(place) => {
            let converted = Body { project, rule, place: &place, places }.text(&[], &mut losses);
            let holder = known.at(&place).expect("decisions name known files");
            let missing = |text: &str| known.missing(rule, &Lines::of(text), holder);
            let (missing, with_headings) = match missing(&rule.body.text) {
                (0, 0) => (0, 0),
                as_written => {
                    as_written.min(missing(&if rule.timing.is_skill() { skill::inert(&converted) } else { converted }))
                }
            };
            if missing > 0 {
                losses.push(format!(
                    "`{place}` is its twin but lacks {} of it, so merge the two",
                    text::count(missing, "line")
                ));
            }
            if matches!(rule.timing, Timing::Scoped(_)) && rule.body.size().characters > CUT_CHARACTERS {
                losses.push(format!("the client cuts a scoped rule at {} characters", text::thousands(CUT_CHARACTERS)));
            }
            Fate::Held { is_whole: losses.is_empty() && with_headings == 0 && holder.exists, holder: place }
        }
        Decision::Import { holder } => Fate::Imported { holder },
        Decision::Points(target) => Fate::Idle(format!("it points to `{target}`")),
        Decision::Empty => Fate::Idle("it has no text".into()),
        Decision::Left(why) => Fate::Left(why),
    };
    Step { source: rule.source.clone(), fate, losses }
}

fn conversion(rule: &Rule, place: &str, body: &str, repeats: &[(Span, String)]) -> Fix {
    let description = rule.description.iter().filter(|_| !rule.timing.is_skill());
    let notes = description.chain(&rule.notes).map(|note| append::comment(note));
    let mut head: String = [rule.source.stamp()].into_iter().chain(notes).map(|comment| comment + "\n").collect();
    if let Timing::Scoped(patterns) = &rule.timing {
        head = format!("---\n{}---\n{head}", yaml::paths_field(patterns));
    }
    let text = text::with_line_ends_of(&rule.body.text, &(head + "\n")) + body;
    let skill = |by_hand| skill::text(place, &rule.description.clone().unwrap_or_else(|| title(rule)), by_hand, &text);
    let (what, text, expect) = match rule.timing {
        Timing::Always => ("the rule", text, Some(Expect::Always(place.into()))),
        Timing::Scoped(_) => ("the scoped rule", text, Some(Expect::Scoped(place.into()))),
        Timing::OnRequest => ("the skill", skill(false), None),
        Timing::ByHand => ("the manual skill", skill(true), None),
    };
    let mut title = format!("convert it to {what} `{place}`");
    if let Some((_, origin)) = repeats.first() {
        title += &format!(", less {} that Claude has from `{origin}`", text::count(repeats.len(), "passage"));
    }
    Fix::new(title, Change::default().create(place, text)).expecting(expect)
}

fn title(rule: &Rule) -> String {
    let heading = rule.body.markdown().blocks.iter().find(|block| matches!(block.kind, BlockKind::Heading(_)));
    let title = heading.map(|heading| heading_title(&rule.body.text[heading.span.clone()]));
    title.filter(|title| !title.is_empty()).unwrap_or(&rule.source.stem).into()
}

/// Makes git treat the new files of `steps` as it treats their sources.
pub(crate) fn visibility(project: &Project, steps: &[Step]) -> Change {
    let classify = |private: bool| {
        let places = steps.iter().filter_map(|step| match &step.fate {
            Fate::Converts { place, is_private, .. } if *is_private == private => Some(place.clone()),
            _ => None,
        });
        gitignore::classify(project, &Vec::from_iter(places), private)
    };
    classify(false).and(classify(true))
}

/// Removes the sources that Claude has whole, and points links at what took their place. Returns the first of them too.
pub(crate) fn removal(project: &Project, model: &Model, steps: &[Step]) -> Option<(String, Fix)> {
    let links = project.landmarks().filter(|file| project.kind(file) == Some(Kind::Link));
    let linked = links.filter_map(|link| Some(project.join(path::parent(link), &project.link_target(link)?)));
    let loaded = model.loads().flat_map(|load| [load.path.clone(), load.name.clone()]);
    let needed: FxHashSet<String> = linked.chain(loaded).chain(model.edges().map(|edge| edge.target.clone())).collect();
    let is_spare = |name: &str| {
        project.real_place(name) == name && !path::ancestors(name).chain([name]).any(|place| needed.contains(place))
    };
    let spare: BTreeMap<&str, &str> = steps
        .iter()
        .filter_map(|Step { source, fate, .. }| match fate {
            Fate::Held { holder, is_whole: true } if source.form != Form::Shared && is_spare(&source.name) => {
                Some((source.name.as_str(), holder.as_str()))
            }
            _ => None,
        })
        .collect();
    let first = spare.keys().next()?.to_string();
    let holders = mv::instruction_files(project, model);
    let kept = holders.iter().filter(|(file, _)| !spare.contains_key(file.as_str()));
    let relinks =
        mv::repoint(project, kept.map(|(file, document)| (file.as_str(), &**document)), &|_| None, &|target| {
            spare.get(target).map(|holder| holder.to_string())
        });
    let title = format!("remove what Claude has whole: {}", text::listed(spare.keys()));
    Some((first, Fix::new(title, spare.keys().fold(relinks, |change, source| change.delete(source)))))
}
