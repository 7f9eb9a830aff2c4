//! `memfix hook`: Claude Code's PostToolUse hook. It writes nothing, and exits with 0 whatever happens.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::{env, panic};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::rewrite::Mode;
use super::{Status, hook_install, output};
use crate::checks::{self, Effort, Finding, Selection, Severity};
use crate::engine::{Session, State};
use crate::loader::{Place, base_of};
use crate::project::Project;
use crate::report::style::printable;
use crate::report::{Located, findings, patch};
use crate::syntax::{path, text};

pub(super) const EVENT: &str = "PostToolUse";
/// The message takes room in Claude's context, so it is cut to these.
const MAX_FINDINGS: usize = 6;
const MAX_DIFF_BYTES: usize = 800;

#[derive(clap::Args)]
#[command(mut_arg("yes", |flag| flag.requires("install")), mut_arg("dry_run", |flag| flag.requires("install")))]
pub(crate) struct Arguments {
    /// Add the hook to the project's .claude/settings.json
    #[arg(long)]
    install: bool,
    /// The project to install it in [default: the enclosing git repository, else this folder]
    #[arg(requires = "install")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    mode: Mode,
}

#[derive(Deserialize)]
struct Event {
    #[serde(default)]
    cwd: PathBuf,
    #[serde(default)]
    tool_input: ToolInput,
}

#[derive(Default, Deserialize)]
struct ToolInput {
    file_path: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    if arguments.install {
        return hook_install::run(arguments.folder.as_deref(), &arguments.mode);
    }
    ensure!(!io::stdin().is_terminal(), "Claude Code runs this command; `memfix hook --install` sets that up");
    if let Ok(Err(error)) = panic::catch_unwind(answer) {
        output::warning(&format!("{error:#}"));
    }
    Ok(Status::Fine)
}

fn answer() -> Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let json = input.strip_prefix(text::BOM.to_string().as_bytes()).unwrap_or(&input);
    let event: Event = serde_json::from_slice(json).context("the input is not a hook event")?;
    let Some(file) = event.tool_input.file_path else { return Ok(()) };
    let cwd = env::current_dir()?.join(event.cwd);
    let start = env::var_os("CLAUDE_PROJECT_DIR").map_or(cwd.clone(), PathBuf::from);
    let Some(place) = memory_at(&cwd.join(file), &start) else { return Ok(()) };
    let Some(message) = advice(&place)? else { return Ok(()) };
    let reply = json!({"hookSpecificOutput": {"hookEventName": EVENT, "additionalContext": message}});
    output::data(format!("{reply}\n").as_bytes())
}

/// `None` unless `file` may be memory. This runs after every edit, so it never lists the project.
fn memory_at(file: &Path, start: &Path) -> Option<Place> {
    let name = path::from_os(file);
    let is_named = base_of(&name).is_some()
        || path::name(path::parent(&name)) == ".claude"
        || checks::proper_name(&name).is_some();
    let place = (is_named || path::is_markdown(&name)).then(|| Place::of(file, start))??;
    let is_users = || {
        let below = place.viewpoint.user.as_ref().and_then(|user| path::below(&place.file, &user.config));
        below.is_some_and(|rest| rest.starts_with("rules/") || rest.contains("/memory/"))
    };
    (is_named || is_users() || place.is_imported_from_above()).then_some(place)
}

/// What Claude should know about the file, if anything.
fn advice(place: &Place) -> Result<Option<String>> {
    let session = Session::new(Project::open(&place.root)?, &place.viewpoint, Vec::new());
    let state = &session.current;
    let file = state.project.localize(&place.file);
    let (real, shown) = (state.project.real_file(&file), state.model.display(&state.project, &file));
    let mention = format!("`{shown}`");
    let is_about_file = |finding: &Finding| {
        finding.path == file || Some(&finding.path) == real.as_ref() || finding.message.contains(&mention)
    };
    // A long file still loads, and Claude should not be urged to reorganise it at every edit.
    let matters = |finding: &Finding| match finding.severity {
        Severity::Error => true,
        Severity::Warning => finding.check != "oversized",
        Severity::Note => false,
    };
    let (passes, context) = (Selection::default().passes(&state.project.config)?, session.context(Effort::None));
    let mut found = Vec::from_iter(passes.iter().flat_map(|pass| pass.find(&context)));
    found.retain(|finding| matters(finding) && is_about_file(finding));
    found.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.offset()));
    if found.is_empty() {
        return Ok(None);
    }
    let mut message =
        format!("memfix checked {} and found {}.\n", printable(&mention), text::count(found.len(), "fault"));
    let left_out = found.split_off(found.len().min(MAX_FINDINGS)).len();
    message.extend(session.assess(found).iter().map(|finding| describe(finding, state)));
    if left_out > 0 {
        message += &format!("\n`memfix check` lists the other {left_out}.\n");
    }
    Ok(Some(message))
}

fn describe(finding: &Finding, state: &State) -> String {
    let Located { path, start: (line, _), .. } = Located::new(finding, state, "");
    let fixed = finding.fix.as_ref().and_then(|fix| fix.change.apply(&state.project).ok());
    let diff = fixed.map(|fixed| patch::render(&fixed.changes_since(&state.project), ""));
    let diff = diff.filter(|diff| diff.len() <= MAX_DIFF_BYTES).unwrap_or_default();
    let diff: String = String::from_utf8_lossy(&diff).lines().map(|line| printable(line) + "\n").collect();
    let (severity, check) = (finding.severity.name(), finding.check);
    format!("\n{}:{line}: {severity}[{check}] {}\n{diff}", printable(&path), findings::plain(finding))
}
