//! Where other assistants keep their instructions.

use crate::loader::{Miss, Model, base_of};
use crate::project::{Kind, Project};
use crate::refactor::append;
use crate::syntax::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Cursor,
    Copilot,
    Windsurf,
    Kiro,
    Cline,
    Gemini,
    /// Any that reads `AGENTS.md`.
    Agents,
}

impl Tool {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cursor => "Cursor",
            Self::Copilot => "Copilot",
            Self::Windsurf => "Windsurf",
            Self::Kiro => "Kiro",
            Self::Cline => "Cline",
            Self::Gemini => "Gemini",
            Self::Agents => "agents",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// One file that always applies.
    Main,
    /// A file whose frontmatter says when it applies.
    Rule,
    /// A procedure that a person starts.
    Workflow,
    /// A file that Claude can import where it is.
    Shared,
    /// A file among the rules, with a name that its own tool passes over.
    Unread,
    /// Not instructions; Claude Code keeps such things in this place, if anywhere.
    Other(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// The path by which its tool finds it.
    pub name: String,
    pub tool: Tool,
    pub form: Form,
    /// The folder that it speaks for.
    pub base: String,
    /// Its path among its tool's rules, without the extension.
    pub stem: String,
}

const SKILLS: Form = Form::Other("`.claude/skills/`");
const SUBAGENTS: Form = Form::Other("`.claude/agents/`");
const HOOKS: Form = Form::Other("`hooks` in `.claude/settings.json`");
const SERVERS: Form = Form::Other("`.mcp.json`");
const DENIALS: Form = Form::Other("`permissions.deny` in `.claude/settings.json`");

/// Paths from a base. A folder of rules that is a single file is a `Form::Main`.
const PLACES: &[(&str, Tool, Form)] = &[
    (".cursor/rules", Tool::Cursor, Form::Rule),
    (".cursorrules", Tool::Cursor, Form::Rule),
    (".cursor/commands", Tool::Cursor, SKILLS),
    (".cursor/skills", Tool::Cursor, SKILLS),
    (".cursor/agents", Tool::Cursor, SUBAGENTS),
    (".cursor/hooks.json", Tool::Cursor, HOOKS),
    (".cursor/mcp.json", Tool::Cursor, SERVERS),
    (".cursorignore", Tool::Cursor, DENIALS),
    (".github/copilot-instructions.md", Tool::Copilot, Form::Rule),
    (".github/instructions", Tool::Copilot, Form::Rule),
    (".github/prompts", Tool::Copilot, SKILLS),
    (".github/skills", Tool::Copilot, SKILLS),
    (".github/agents", Tool::Copilot, SUBAGENTS),
    (".github/chatmodes", Tool::Copilot, SUBAGENTS),
    (".devin/rules", Tool::Windsurf, Form::Rule),
    (".windsurf/rules", Tool::Windsurf, Form::Rule),
    (".windsurfrules", Tool::Windsurf, Form::Rule),
    (".windsurf/workflows", Tool::Windsurf, SKILLS),
    (".windsurf/skills", Tool::Windsurf, SKILLS),
    (".windsurf/hooks.json", Tool::Windsurf, HOOKS),
    (".codeiumignore", Tool::Windsurf, DENIALS),
    (".kiro/steering", Tool::Kiro, Form::Rule),
    (".kiro/hooks", Tool::Kiro, HOOKS),
    (".kiro/settings/mcp.json", Tool::Kiro, SERVERS),
    (".clinerules", Tool::Cline, Form::Rule),
    (".cline/rules", Tool::Cline, Form::Rule),
    (".clinerules/hooks", Tool::Cline, HOOKS),
    (".clinerules/skills", Tool::Cline, SKILLS),
    (".clineignore", Tool::Cline, DENIALS),
    ("GEMINI.md", Tool::Gemini, Form::Shared),
];

/// Every source, also in folders that git ignores, and each `AGENTS.md` that is switched off.
pub(super) fn find(project: &Project, model: &Model) -> Vec<Source> {
    let switched_off = model.skips().filter(|skip| matches!(skip.miss, Miss::SwitchedOff(_)));
    let mut sources: Vec<_> = switched_off
        .filter_map(|skip| Some(Source::new(&skip.name, Tool::Agents, Form::Shared, base_of(&skip.name)?)))
        .collect();
    for landmark in project.landmarks().filter(|file| path::name(file).starts_with(['.', 'G'])) {
        let base = path::parent(landmark);
        for (place, tool, form) in PLACES.iter().filter(|(place, ..)| path::is_within(place, path::name(landmark))) {
            let name = path::join(base, place);
            match (form, project.resolve(&name)) {
                (Form::Rule, Some((real, Kind::Folder))) if !path::is_absolute(&real) => {
                    sources.extend(rules_in(project, &Source::new(&name, *tool, *form, base), &real));
                }
                (Form::Rule, _) if project.kind(&project.real_place(&name)).is_some() => {
                    sources.push(Source::new(&name, *tool, Form::Main, base))
                }
                // A link to Claude's own folder, or from it, is shared already.
                (Form::Other(_), Some((real, _))) if real != name || is_linked_from_claude(project, base, &real) => {}
                (_, Some(_)) => sources.push(Source::new(&name, *tool, *form, base)),
                (_, None) => {}
            }
        }
    }
    sources.retain(|source| !path::is_absolute(&source.name) && !is_packaged(project, source));
    sources
}

fn is_linked_from_claude(project: &Project, base: &str, real: &str) -> bool {
    let namesake = path::join(base, &format!(".claude/{}", path::name(real)));
    project.resolve(&namesake).is_some_and(|(target, _)| target == real)
}

/// Skills, extensions and other tools' packages bring instructions along that are not the project's.
fn is_packaged(project: &Project, source: &Source) -> bool {
    source.base.split('/').any(|name| name == "skills" || (name.starts_with('.') && name != ".github"))
        || (source.tool == Tool::Gemini && project.kind(&path::join(&source.base, "gemini-extension.json")).is_some())
}

fn rules_in(project: &Project, folder: &Source, real: &str) -> Vec<Source> {
    // Shared sets of rules are often linked in. One level is followed, so that links cannot loop.
    let followed = |file: String| {
        let rest = path::below(&file, real).unwrap_or_default().to_string();
        match project.resolve(&file) {
            Some((target, Kind::Folder)) if path::is_within(real, &target) => Vec::new(),
            Some((target, Kind::Folder)) if path::is_absolute(&target) => vec![(rest, true)],
            Some((target, Kind::Folder)) => {
                let inner = |file: &String| Some((path::join(&rest, path::below(file, &target)?), false));
                project.entries_in(&target).iter().filter_map(inner).collect()
            }
            _ => vec![(rest, false)],
        }
    };
    let source = |(rest, is_outside): (String, bool)| {
        let (form, stem) = if is_outside { (Form::Rule, &*rest) } else { classify(folder.tool, &rest)? };
        Some(Source { name: path::join(&folder.name, &rest), form, stem: stem.into(), ..folder.clone() })
    };
    project.entries_in(real).into_iter().flat_map(followed).filter_map(source).collect()
}

/// What the file at `rest` in a folder of rules is to `tool`, and its stem.
fn classify(tool: Tool, rest: &str) -> Option<(Form, &str)> {
    let without = |end: &str| {
        let (stem, found) = rest.split_at_checked(rest.len().checked_sub(end.len())?)?;
        (found.eq_ignore_ascii_case(end) && !path::name(stem).is_empty()).then_some(stem)
    };
    let stem = match tool {
        _ if path::stem(rest).eq_ignore_ascii_case("readme") && !path::has_extension(rest, &["mdc"]) => return None,
        Tool::Cline if path::is_within(rest, "hooks") || path::is_within(rest, "skills") => return None,
        Tool::Cline => without(".md").or(without(".txt")),
        Tool::Cursor => without(".mdc").or(without("/RULE.md")),
        Tool::Copilot => without(".instructions.md"),
        _ => without(".md"),
    };
    match (stem, stem.and_then(|stem| stem.strip_prefix("workflows/"))) {
        (_, Some(workflow)) if tool == Tool::Cline => Some((Form::Workflow, workflow)),
        (Some(stem), _) => Some((Form::Rule, stem)),
        (None, _) => path::has_extension(rest, &["md", "mdc", "txt"]).then_some((Form::Unread, rest)),
    }
}

impl Source {
    fn new(name: &str, tool: Tool, form: Form, base: &str) -> Self {
        let stem = match path::stem(name).trim_start_matches('.') {
            "rules" | "steering" | "instructions" => tool.name(),
            stem => stem,
        };
        Self { name: name.into(), tool, form, base: base.into(), stem: stem.to_lowercase() }
    }

    /// The comment by which a later run knows what was made from this source, whatever has been edited since.
    pub(super) fn stamp(&self) -> String {
        append::comment(&format!("{STAMP}{}", path::below(&self.name, &self.base).unwrap_or_default()))
    }
}

const STAMP: &str = "memfix: migrated from ";

/// The stamp in `text`, and the tool whose file it names.
pub(super) fn stamp_in(text: &str) -> Option<(&str, Option<Tool>)> {
    let rest = &text[text.find(&format!("<!-- {STAMP}"))?..];
    let stamp = &rest[..rest.find("-->")? + "-->".len()];
    let name = stamp.split_once(STAMP)?.1;
    Some((stamp, PLACES.iter().find(|(place, ..)| name.starts_with(place)).map(|(_, tool, _)| *tool)))
}
