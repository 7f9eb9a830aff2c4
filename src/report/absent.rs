//! The files that look like memory and do not load, each with the reason.

use std::collections::BTreeMap;

use crate::checks::evidence::foreign;
use crate::checks::evidence::references::Problem;
use crate::checks::{self, Context, Pass};
use crate::loader::{Fate, MAX_HOPS, Miss};
use crate::project::ReadError;
use crate::refactor::migrate::{self, Form, Step};
use crate::syntax::path;

/// By path.
pub(crate) fn files(cx: &Context) -> BTreeMap<String, String> {
    let mut absent = BTreeMap::new();
    let mut add = |file: &str, reason: String| {
        if !cx.project.real_file(file).is_some_and(|real| cx.model.is_loaded(&real)) {
            absent.entry(cx.display(file)).or_insert(reason);
        }
    };
    let place =
        |file: &checks::File, offset| format!("{}:{}", cx.display(&file.path), file.document.line_number(offset));
    for skip in cx.model.skips() {
        add(&skip.name, reason(cx, &skip.miss));
    }
    for reference in cx.references() {
        let slips: Vec<_> = reference.slips.iter().map(|slip| slip.describe()).collect();
        let why = match reference.problem {
            Problem::Misspelt if slips.is_empty() => "Markdown breaks its path up".into(),
            Problem::Misspelt => slips.join(", and "),
            Problem::Hidden(_) => "it is in an HTML block".into(),
            Problem::Missing => ReadError::Missing.to_string(),
            Problem::Folder => reason(cx, &Miss::Folder),
            Problem::Glob => "it is a glob".into(),
            Problem::UnknownType => reason(cx, &Miss::UnknownType),
        };
        add(&reference.target, format!("the import at {} fails: {why}", place(&reference.file, reference.span.start)));
    }
    for (file, edge) in cx.imports_where(|edge| matches!(edge.fate, Fate::Missed(_))) {
        match &edge.fate {
            Fate::Missed(Miss::Unreadable(ReadError::Missing))
                if !path::is_markdown(&edge.target) || cx.has_reference_at(&file.path, edge.span.start) => {}
            Fate::Missed(Miss::Folder | Miss::UnknownType) => {}
            Fate::Missed(miss) => {
                add(&edge.target, format!("the import at {} fails: {}", place(file, edge.span.start), reason(cx, miss)))
            }
            _ => {}
        }
    }
    for check in ["misnamed-file", "imaginary-feature"].into_iter().filter_map(|name| checks::named(name).ok()) {
        Pass::new(check.name, check.run).find(cx).into_iter().for_each(|finding| add(&finding.path, finding.message));
    }
    for Step { source, fate, .. } in foreign::plan(cx, true, |source| !matches!(source.form, Form::Other(_))) {
        let tool = source.tool.name();
        match fate {
            migrate::Fate::Converts { .. } => {
                add(&source.name, format!("it is for {tool}; `memfix migrate` converts it"))
            }
            migrate::Fate::Imported { .. } => {
                add(&source.name, format!("it is for {tool}; `memfix migrate` imports it"))
            }
            migrate::Fate::Left(why) => add(&source.name, format!("it is for {tool}, and {why}")),
            migrate::Fate::Held { holder, .. } if cx.project.kind(&holder).is_none() => {
                add(&source.name, format!("it is for {tool}, and repeats a rule that `memfix migrate` converts"))
            }
            migrate::Fate::Held { .. } | migrate::Fate::Idle(_) => {}
        }
    }
    absent
}

fn reason(cx: &Context, miss: &Miss) -> String {
    match miss {
        Miss::Unreadable(error) => error.to_string(),
        Miss::Folder => "it is a folder".into(),
        Miss::UnknownType => "the client skips this kind of file".into(),
        Miss::Empty => "it has no text outside frontmatter and comments".into(),
        Miss::Excluded(pattern) => format!("`claudeMdExcludes` has `{pattern}`"),
        Miss::NeedsApproval => "it is outside the start folder, and needs approval".into(),
        Miss::TooDeep => format!("it is more than {MAX_HOPS} imports deep"),
        Miss::BrokenLink => "it is a symlink that leads nowhere, or in a loop".into(),
        Miss::SwitchedOff(switch) => format!("`{}` switches it off", cx.display(switch)),
    }
}
