//! A split as YAML that a person, or Claude, can edit before memfix carries it out.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::outline::FILE;
use super::{Decision, Place, Split};
use crate::loader::Model;
use crate::project::{Project, config, threads};
use crate::syntax::{Document, text, tokens, yaml};

const VERSION: u32 = 1;

const GUIDE: &str = "\
# Edit this, then run `memfix split --from-plan FILE`. Each section can go `to`:
#   stay     where it is
#   rule     a rule that loads when a file in `paths` is read
#   page     a reference page, which a pointer leads to
#   skill    a skill, which loads on request; give it a `description`
#   parent   wherever the section around it goes
# A `name` names the new file. Line 0 is a whole file.
";

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Plan {
    #[serde(rename = "version")]
    _version: u32,
    files: Vec<File>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    path: String,
    checksum: String,
    sections: Option<Vec<Section>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    line: usize,
    title: Option<String>,
    to: Destination,
    #[serde(default)]
    paths: Vec<String>,
    name: Option<String>,
    description: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Destination {
    Stay,
    Rule,
    Page,
    Skill,
    Parent,
}

/// Goes by lines, so that a plan still fits a checkout with other line ends.
fn checksum(document: &Document) -> String {
    text::fingerprint(document.text.trim_start_matches(text::BOM).lines().flat_map(|line| line.bytes().chain([b'\n'])))
}

pub(crate) fn write(project: &Project, splits: &[Split]) -> String {
    let files: String = splits.iter().map(|split| write_file(project, split)).collect();
    format!("{GUIDE}version: {VERSION}\nfiles:{}\n{files}", if splits.is_empty() { " []" } else { "" })
}

fn write_file(project: &Project, split: &Split) -> String {
    let scopes: BTreeSet<&[String]> = split.moves().filter_map(|(_, decision)| decision.place.paths()).collect();
    let matches = BTreeMap::from_iter(threads::map(scopes, |paths| {
        (paths, super::count_matches(project, &split.source.base, paths))
    }));
    let (source, main_parts) = (&split.source, split.outline.main_parts(split.source.is_rule));
    let comment = |words: &str| {
        format!(
            "# {}\n",
            words.replace(
                |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' | text::BOM),
                " "
            )
        )
    };
    let mut out = source.shared.iter().map(|why| format!("  {}", comment(why))).collect::<String>();
    _ = write!(
        out,
        "  - path: {}\n    checksum: \"{}\"\n    sections:\n",
        yaml::quote(&source.path),
        checksum(&source.document)
    );
    for node in (0..split.outline.nodes.len())
        .filter(|&node| (source.is_rule || node != FILE) && Some(node) != split.outline.title)
    {
        let decision = split.decisions.get(&node);
        let to = match decision.map(|decision| &decision.place) {
            None if main_parts.binary_search(&node).is_err() => "parent",
            None | Some(Place::Stay) => "stay",
            Some(Place::Rule(_)) => "rule",
            Some(Place::Page) => "page",
            Some(Place::Skill) => "skill",
        };
        let size = text::count(tokens::estimate(&split.text(node)), "token");
        _ = write!(
            out,
            "      - line: {} # about {size}\n        title: {}\n",
            split.outline.nodes[node].line,
            yaml::quote(split.title(node))
        );
        decision
            .iter()
            .flat_map(|decision| &decision.reasons)
            .for_each(|reason| out += &format!("        {}", comment(reason)));
        _ = writeln!(out, "        to: {to}");
        if let Some(paths) = decision.and_then(|decision| decision.place.paths()) {
            _ = writeln!(out, "        paths: # {}", text::count(matches[paths], "file"));
            paths.iter().for_each(|pattern| out += &format!("          - {}\n", yaml::quote(pattern)));
        }
    }
    out
}

/// The splits that the plan in `document`, from the file `name`, asks for. A stale plan is an error.
pub(crate) fn read(project: &Project, model: &Model, name: &str, document: &Document) -> Result<Vec<Split>> {
    ensure!(document.is_text(), "{name} is not UTF-8 text");
    let source = document.text.trim_start_matches(text::BOM);
    ensure!(!yaml::is_too_deep(source), "{name} is nested too deeply");
    let Versioned { version } = serde_yaml::from_str(source).map_err(|error| config::explain(name, &error))?;
    ensure!(version == VERSION, "{name}: this memfix reads plans of version {VERSION}, not {version}");
    let plan: Plan = serde_yaml::from_str(source).map_err(|error| config::explain(name, &error))?;
    let mut sources: BTreeMap<_, _> =
        super::sources(project, model, |_| true).into_iter().map(|source| (source.path.clone(), source)).collect();
    let read_file = |file: File| {
        let stale =
            |why: &str| anyhow!("{name} is stale: `{}` {why}. Make a new plan with `memfix split --plan`", file.path);
        let source = sources
            .remove(&file.path)
            .ok_or_else(|| stale("is not a memory file that can be split, or is listed twice"))?;
        ensure!(checksum(&source.document) == file.checksum, stale("has changed"));
        let mut split = Split::new(source);
        for section in file.sections.into_iter().flatten() {
            let place = format!("{name}: the section at line {} of `{}`", section.line, file.path);
            decide(project, &mut split, section).context(place)?;
        }
        Ok(split)
    };
    plan.files.into_iter().map(read_file).collect()
}

fn decide(project: &Project, split: &mut Split, section: Section) -> Result<()> {
    let Ok(node) = split.outline.nodes.binary_search_by_key(&section.line, |node| node.line) else {
        bail!("no heading or record starts there")
    };
    ensure!(
        section.title.is_none_or(|title| title == split.title(node)),
        "its title is `{}`; a plan cannot change that",
        split.title(node)
    );
    let place = match section.to {
        Destination::Parent => return Ok(()),
        Destination::Stay => Place::Stay,
        Destination::Rule => split.check_paths(project, &section.paths).map(|_| Place::Rule(section.paths))?,
        Destination::Page => Place::Page,
        Destination::Skill => Place::Skill,
    };
    let decision =
        Decision { name: section.name, description: section.description, ..Decision::new(place, Vec::new()) };
    ensure!(split.decisions.insert(node, decision).is_none(), "it is listed twice");
    Ok(())
}
