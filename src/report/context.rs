//! `memfix context`: what loads, when and at what cost.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use super::absent;
use super::style::{self, BOLD, CYAN, DIM, YELLOW, paint, printable};
use crate::checks::Context;
use crate::loader::{CLIENT_VERSION, Load, Owner, Role, WINDOW_TOKENS, When};
use crate::project::threads;
use crate::syntax::pattern::Scope;
use crate::syntax::text::{count, thousands};

const BAR_CELLS: usize = 16;

/// A file that was asked about, as it was typed, and what loads on reading it.
pub(crate) type Read = (String, Vec<Load>);

/// How many files each scope matches. Many rules share one, and counting takes a look at each file.
struct Matches<'a>(FxHashMap<(&'a str, &'a Scope), usize>);

impl<'a> Matches<'a> {
    fn count(cx: &Context, loads: impl Iterator<Item = &'a Load>) -> Self {
        let scopes = loads.filter_map(|load| match &load.when {
            When::Matching { base, scope } => Some((base.as_str(), &**scope)),
            _ => None,
        });
        let scopes: FxHashSet<_> = scopes.collect();
        Self(
            threads::map(scopes, |(base, scope)| ((base, scope), cx.project.count_matching(base, scope)))
                .into_iter()
                .collect(),
        )
    }

    fn of(&self, base: &str, scope: &Scope) -> usize {
        self.0[&(base, scope)]
    }
}

fn later<'a>(cx: &Context<'a>) -> Vec<&'a Load> {
    cx.model.loads().filter(|load| !cx.model.loads_at_startup(&load.path)).collect()
}

pub(crate) fn json(cx: &Context, reads: &[Read]) -> String {
    let entry = |load: &Load| {
        let size = load.document.size();
        let importer = load.importer.as_ref().map(|importer| cx.display(&importer.name));
        json!({
            // The client names a rule by where it really is.
            "path": cx.display(if load.role == Role::Rule { &load.path } else { &load.name }),
            "imported_by": importer,
            "lines": size.lines,
            "characters": size.characters,
            "cut_characters": load.cut(),
            "estimated_tokens": load.tokens(),
        })
    };
    let later = later(cx);
    let matches = Matches::count(cx, later.iter().copied());
    let conditional = |load: &&Load| {
        let mut entry = entry(load);
        match &load.when {
            When::Matching { base, scope } => {
                (entry["folder"], entry["patterns"], entry["matched_files"]) =
                    (json!(base), json!(scope.patterns), json!(matches.of(base, scope)))
            }
            When::Under(folder) => entry["folder"] = json!(folder),
            When::Startup => {}
        }
        entry
    };
    let on_read: Map<String, Value> =
        reads.iter().map(|(file, loads)| (file.clone(), loads.iter().map(entry).collect())).collect();
    let absent: Vec<_> =
        absent::files(cx).into_iter().map(|(path, reason)| json!({ "path": path, "reason": reason })).collect();
    let report = json!({
        "client": CLIENT_VERSION,
        "startup": cx.model.startup().map(entry).collect::<Vec<_>>(),
        "startup_estimated_tokens": cx.model.startup_tokens(),
        "on_read": on_read,
        "conditional": later.iter().map(conditional).collect::<Vec<_>>(),
        "not_loaded": absent,
    });
    format!("{report:#}\n")
}

pub(crate) fn text(cx: &Context, reads: &[Read]) -> String {
    let startup: Vec<_> = cx.model.startup().collect();
    let mut sections = vec![("At startup".to_string(), startup)];
    match reads {
        [] => sections.push(("On reading a file".into(), later(cx))),
        _ => sections.extend(reads.iter().map(|(file, loads)| (format!("On reading {file}"), loads.iter().collect()))),
    }
    let largest = sections.iter().flat_map(|(_, loads)| loads).map(|load| load.tokens()).max().unwrap_or(0);
    let mut rows = Vec::new();
    for (index, (title, loads)) in sections.iter().enumerate() {
        let has_total = index == 0 || !reads.is_empty();
        if loads.is_empty() && !has_total {
            continue;
        }
        rows.push(vec![paint(BOLD, title), paint(DIM, "lines"), paint(DIM, "~tokens")]);
        rows.extend(tree(cx, loads, largest));
        let tokens: usize = loads.iter().map(|load| load.tokens()).sum();
        let lines = loads.iter().map(|load| load.document.size().lines).sum();
        let share = format!("{:.1}% of a 200K window", 100.0 * tokens as f64 / WINDOW_TOKENS as f64);
        match loads.len() {
            0 => rows.push(vec![paint(DIM, "  nothing")]),
            files if has_total => rows.push(
                [format!("  {}", count(files, "file")), thousands(lines), thousands(tokens), share]
                    .map(|cell| paint(BOLD, cell))
                    .to_vec(),
            ),
            _ => {}
        }
        rows.push(Vec::new());
    }
    let mut page = style::columns(&rows, &[1, 2]);
    let absent: Vec<_> = absent::files(cx)
        .iter()
        .map(|(file, reason)| vec![format!("  {}", paint(YELLOW, file)), printable(reason)])
        .collect();
    if !absent.is_empty() {
        page += &format!("{}\n{}\n", paint(BOLD, "Never loads"), style::columns(&absent, &[]));
    }
    page + &paint(DIM, format!("Tokens are estimates. Loading is modelled on Claude Code {CLIENT_VERSION}.")) + "\n"
}

/// A row for each load, with imports under their importer where that is shown too.
fn tree<'a>(cx: &Context, loads: &[&'a Load], largest: usize) -> Vec<Vec<String>> {
    let mut open: Vec<&Load> = Vec::new();
    let depth_of = |load: &'a Load| {
        let importer = load.importer.as_deref();
        open.truncate(
            importer
                .and_then(|importer| open.iter().position(|above| std::ptr::eq(*above, importer)))
                .map_or(0, |depth| depth + 1),
        );
        open.push(load);
        open.len() - 1
    };
    let depths: Vec<usize> = loads.iter().copied().map(depth_of).collect();
    let matches = Matches::count(cx, loads.iter().copied());
    let row = |(index, load): (usize, &&Load)| {
        let has_sibling = |depth: usize| depths[index + 1..].iter().find(|later| **later <= depth) == Some(&depth);
        let branch = |depth: usize| match (depth == depths[index], has_sibling(depth)) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        let name = format!(
            "  {}{}",
            paint(DIM, (1..=depths[index]).map(branch).collect::<String>()),
            printable(&cx.display(&load.name))
        );
        let remarks = remarks(cx, load, &matches, depths[index] == 0).join(", ");
        let bar = bar(load.tokens(), largest);
        vec![
            name,
            thousands(load.document.size().lines),
            thousands(load.tokens()),
            if remarks.is_empty() {
                paint(CYAN, bar)
            } else {
                format!("{}  {remarks}", paint(CYAN, format!("{bar:BAR_CELLS$}")))
            },
        ]
    };
    loads.iter().enumerate().map(row).collect()
}

fn remarks(cx: &Context, load: &Load, matches: &Matches, is_top: bool) -> Vec<String> {
    let mut remarks = Vec::new();
    match &load.when {
        When::Matching { base, scope } => {
            let files = matches.of(base, scope);
            let within = if base.is_empty() { String::new() } else { format!(" in {base}/") };
            let files = if files == 0 { paint(YELLOW, "matches no file") } else { count(files, "file") };
            remarks.push(format!("{}{} ({files})", printable(&scope.patterns.join(", ")), printable(&within)));
        }
        When::Under(folder) if is_top => remarks.push(printable(&format!("any file in {folder}/"))),
        _ => {}
    }
    let notes = [
        (load.name != load.path).then(|| format!("links to {}", cx.display(&load.path))),
        load.importer.as_ref().filter(|_| is_top).map(|importer| format!("imported by {}", cx.display(&importer.name))),
        (load.role == Role::Agents).then(|| "in place of a CLAUDE.md".into()),
        (load.role == Role::AutoMemory).then(|| "auto memory".into()),
        (load.owner == Owner::Managed).then(|| "managed".into()),
    ];
    let alerts = [
        (load.cut() > 0).then(|| format!("the last {} are cut off", count(load.cut(), "character"))),
        (!load.document.is_text()).then(|| "not UTF-8, so garbled".into()),
    ];
    remarks.extend(notes.into_iter().flatten().map(|note| paint(DIM, note)));
    remarks.extend(alerts.into_iter().flatten().map(|alert| paint(YELLOW, alert)));
    remarks
}

fn bar(tokens: usize, largest: usize) -> String {
    let eighths = (tokens * BAR_CELLS * 8).div_ceil(largest.max(1));
    let part = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    "█".repeat(eighths / 8) + part
}
