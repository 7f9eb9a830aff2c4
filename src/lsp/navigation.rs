//! Going to an import's target, and hovering on a pattern or an import.

use serde_json::{Value, json};

use super::protocol::{Range, uri_of};
use super::workspace::{Analysis, Open};
use crate::checks::Effort;
use crate::checks::evidence::{patterns, rule_fields};
use crate::engine::State;
use crate::report::style::printable;
use crate::syntax::imports::code_span;
use crate::syntax::{Span, pattern, text};

const MAX_LISTED: usize = 10;

fn touches(span: &Span, offset: usize) -> bool {
    (span.start..=span.end).contains(&offset)
}

/// The import at `offset`, and the real path of its target.
fn import_at(State { project, model }: &State, file: &Open, offset: usize) -> Option<(Span, String)> {
    let import = file.document.imports().iter().find(|import| touches(&import.span, offset))?;
    Some((import.span.clone(), project.real_file(&model.import_target(project, &file.real, &import.path))?))
}

/// A misspelt import leads to the file that its fix would point at.
pub(super) fn definition(analysis: &Analysis, file: &Open, offset: usize) -> Option<Value> {
    let state = &analysis.session.current;
    let meant = || {
        let context = analysis.context(Effort::None);
        let mut references = context.references().iter();
        let reference = references.find(|found| found.file.path == file.real && touches(&found.span, offset))?;
        state.project.real_file(&reference.target)
    };
    let target = import_at(state, file, offset).map(|(_, target)| target).or_else(meant)?;
    Some(json!({"uri": uri_of(&state.project.absolute(&target)), "range": Range::default()}))
}

pub(super) fn hover(analysis: &Analysis, file: &Open, offset: usize) -> Option<Value> {
    let (span, markdown) = about_pattern(analysis, file, offset).or_else(|| about_import(analysis, file, offset))?;
    Some(json!({"contents": {"kind": "markdown", "value": markdown}, "range": Range::of(&file.document, &span)}))
}

fn about_import(analysis: &Analysis, file: &Open, offset: usize) -> Option<(Span, String)> {
    let state = &analysis.session.current;
    let (span, target) = import_at(state, file, offset)?;
    let load = state.model.loads_of(&target).next()?;
    let (name, tokens) = (state.model.display(&state.project, &target), text::count(load.tokens(), "token"));
    Some((span, printable(&format!("{} loads {} (about {tokens}).", code_span(&name), load.when))))
}

fn about_pattern(analysis: &Analysis, file: &Open, offset: usize) -> Option<(Span, String)> {
    let context = analysis.context(Effort::None);
    let rule = context.file(&file.real).cloned().or_else(|| context.file_at(&file.name))?;
    let fields = rule_fields::paths_fields(&rule);
    let item =
        fields.iter().flat_map(|field| &field.items(rule.text()).items).find(|item| touches(&item.span, offset))?;
    // One value may hold several patterns.
    let start = item.span.start + usize::from(item.quoted);
    let written =
        pattern::split_list(&item.text).take_while(|part| start + text::span_of(&item.text, part).start <= offset);
    let written = written.last().or_else(|| pattern::split_list(&item.text).next())?;
    let positive = written.trim_start_matches('!');
    let is_everything = pattern::Scope::new(&[positive]).is_none();
    let files = patterns::matching(&context, &rule, if is_everything { "*" } else { positive });
    let code = |text: &str| code_span(&printable(text));
    let verb = if positive == written { "matches" } else { "negates a pattern that matches" };
    let mut markdown = format!("{} {verb} {}", code(written), text::count(files.len(), "file"));
    markdown += if files.is_empty() { "." } else { ":\n" };
    markdown.extend(files.iter().take(MAX_LISTED).map(|file| format!("\n- {}", code(file))));
    if files.len() > MAX_LISTED {
        markdown += &format!("\n- and {} more", text::thousands(files.len() - MAX_LISTED));
    }
    Some((item.span.clone(), markdown))
}
