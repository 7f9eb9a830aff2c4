use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::evidence::import_fixes;
use super::{Context, File, Finding, Severity, check};
use crate::change::{Edit, Expect, Fix};
use crate::loader::{Miss, Role};
use crate::syntax::{Document, imports, path, text};

check! {
    /// An `AGENTS.md` is switched off, or is only linked to.
    ///
    /// The client reads `AGENTS.md` only where there is no `CLAUDE.md`. One at the top, or even a
    /// `CLAUDE.local.md`, switches them all off, nested ones too. A link or a mention does not load a file. An
    /// `AGENTS.md` that repeats `CLAUDE.md` or points to it is left alone, and a separate guide beside a full
    /// `CLAUDE.md` is only a note.
    ///
    /// The fix imports it. That is safe when a `CLAUDE.local.md` hides it, or when `CLAUDE.md` holds nothing but
    /// its name, as a symlink does that was copied as text. Otherwise it needs review.
    ///
    /// ```diff
    ///  See [AGENTS.md](AGENTS.md).
    /// +
    /// +@AGENTS.md
    /// ```
    "shadowed-agents", Structure, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let mut findings = cx.each_file(|file| bare_name(cx, file));
    let repaired_elsewhere = LazyCell::new(|| cx.reference_targets());
    for skip in cx.model.skips().filter(|skip| cx.is_in_focus(&skip.name)) {
        let Miss::SwitchedOff(switch) = &skip.miss else { continue };
        let agents =
            cx.file_at(&skip.name).filter(|agents| !cx.model.is_loaded(&agents.path) && agents.document.is_text());
        let is_covered = |agents: &File| {
            import_fixes::memory_of(cx, &agents.base)
                .is_some_and(|memory| cx.file(&memory).and_then(|memory| bare_name(cx, memory)).is_some())
        };
        let found = agents.filter(|agents| !is_covered(agents)).and_then(|agents| switched_off(cx, &agents, switch));
        findings.extend(found.filter(|_| !repaired_elsewhere.contains(&skip.name)));
    }
    findings
}

/// A `CLAUDE.md` whose whole text is the path of another file.
fn bare_name(cx: &Context, file: &File) -> Option<Finding> {
    let written = file.text().trim_matches(text::is_space);
    let is_path = path::name(&file.name) == "CLAUDE.md" && path::is_markdown(written) && !written.contains(['@', '\n']);
    let target = is_path.then(|| cx.project.real_file(&cx.project.join(path::parent(&file.path), written)))??;
    let span = text::span_of(file.text(), written);
    let finding = Finding::error(&file.path, format!("this file holds only the name `{written}`")).at(span.clone());
    let finding = finding.now(format!("Claude gets that name, and never the text of `{}`", cx.display(&target)));
    if cx.project.git().tracks_as_symlink(&file.path) {
        return Some(
            finding.help(
                "git records a symlink here, so run `git config core.symlinks true` and check the file out again",
            ),
        );
    }
    let fix = Fix::editing("make it an import", &file.path, [Edit::new(span, imports::spell(written))]);
    Some(finding.fix(fix.expecting([Expect::Imports(file.path.clone(), target)])))
}

fn switched_off(cx: &Context, agents: &File, switch: &str) -> Option<Finding> {
    let memory = import_fixes::memory_of(cx, &agents.base);
    let beside = memory.as_ref().and_then(|memory| cx.project.read(memory).ok());
    // Skills and other tools' packages bring files of this name along.
    let is_packaged =
        agents.base.split('/').any(|name| name == "skills" || name == "openspec" || name.starts_with('.'));
    if is_packaged || is_redundant(cx, agents, beside.as_deref()) {
        return None;
    }
    let finding = |severity| {
        Finding::new(severity, &agents.name, format!("`{}` switches `{}` off", cx.display(switch), agents.name))
            .now("Claude never gets this file")
    };
    let local = cx
        .file_at(&path::join(&agents.base, "CLAUDE.local.md"))
        .filter(|local| cx.model.loads_of(&local.path).any(|load| load.role == Role::Local));
    let add = |holder: &str| import_fixes::add(cx, holder, std::slice::from_ref(&agents.name));
    Some(match (memory, local) {
        (None, Some(local)) if local.name == switch => finding(Severity::Error).fix(add(&local.path)),
        (memory, _) => {
            let fix = add(&memory.unwrap_or_else(|| path::join(&agents.base, "CLAUDE.md")));
            let severity =
                if is_meant_for_claude(cx, agents, beside.as_deref()) { Severity::Warning } else { Severity::Note };
            finding(severity).fix(fix.review("it may be written for other assistants only"))
        }
    })
}

/// Many projects keep a full guide for each assistant. Only one that leans on `AGENTS.md` loses anything.
fn is_meant_for_claude(cx: &Context, agents: &File, beside: Option<&Document>) -> bool {
    let leans_on = |memory: &Document, agents: &Document| {
        memory.text.lines().take(40).any(defers_to_agents)
            || 4 * memory.size().characters < agents.size().characters
            || memory.size().characters < 200
    };
    let is_top_for_claude = || match (
        cx.file_at("AGENTS.md"),
        import_fixes::memory_of(cx, "").and_then(|top| cx.project.read(&top).ok()),
    ) {
        (Some(top), Some(memory)) => cx.model.is_loaded(&top.path) || leans_on(&memory, &top.document),
        _ => true,
    };
    let is_for_others = agents.text().lines().take(8).any(|line| names_another_tool(line) && !line.contains("Claude"));
    !is_for_others && beside.map_or_else(is_top_for_claude, |memory| leans_on(memory, &agents.document))
}

/// One of several pages to look things up in is not deferred to, and nor is another project's.
fn defers_to_agents(line: &str) -> bool {
    let other_pages = line.replace("CLAUDE.md", "").replace("AGENTS.md", "").matches(".md").count();
    let is_own = line.split_whitespace().any(|word| word.contains("AGENTS.md") && !word.contains("://"));
    is_own && other_pages < 2 && !names_another_tool(line)
}

fn names_another_tool(line: &str) -> bool {
    ["Codex", "Copilot", "Gemini", "Jules", "Windsurf"].iter().any(|tool| line.contains(tool))
}

/// Whether Claude would learn little from `agents`: it is generated, only points elsewhere, or mostly repeats what loads.
fn is_redundant(cx: &Context, agents: &File, beside: Option<&Document>) -> bool {
    const POINTER_LINES: usize = 30;
    let own = agents.document.loaded_text();
    let lines: Vec<_> = own.lines().map(str::trim).filter(|line| line.contains(char::is_alphabetic)).collect();
    let is_named = beside.is_some_and(|memory| memory.text.contains("AGENTS.md"));
    let is_generated = agents.document.markers().is_wholly_generated(&agents.document)
        || cx.project.generated_from(&agents.name).is_some();
    let points_on =
        (own.contains("CLAUDE.md") && lines.len() <= POINTER_LINES) || (own.contains("AGENTS.md") && lines.len() <= 4);
    let besides: FxHashSet<&str> = beside.iter().flat_map(|memory| memory.text.lines().map(str::trim)).collect();
    let repeated = lines.iter().filter(|line| besides.contains(*line) || cx.is_startup_line(line)).count();
    lines.is_empty() || (!is_named && (is_generated || points_on)) || 2 * repeated > lines.len()
}
