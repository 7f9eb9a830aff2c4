use rustc_hash::FxHashMap;

use super::{Context, File, Finding, check};
use crate::change::{Edit, Expect, Fix};
use crate::syntax::markdown::{Block, BlockKind};
use crate::syntax::{path, text, tokens};

check! {
    /// The same passage loads twice at startup.
    ///
    /// Texts are joined and nothing overrides anything, so a copy costs its tokens in every session, and the two
    /// drift apart. Short passages, and code that is repeated without its prose, do not count.
    ///
    /// The fix needs review. It keeps the copy that most readers get, or else the first, and removes the other.
    ///
    /// ```diff
    ///  # Testing
    /// -
    /// -Run the whole suite before every commit, and never skip a failing test without a linked ticket.
    /// ```
    "duplicate-text", Size, run
}

const LEAST_BYTES: usize = 80;
/// Under another heading of the same file, a short passage is often repeated on purpose.
const LEAST_BYTES_IN_ONE_FILE: usize = 240;

fn run(cx: &Context) -> Vec<Finding> {
    let mut files: Vec<&File> = cx.model.startup().filter_map(|load| cx.file(&load.path)).collect();
    // A private copy must not stand in for a shared one, nor Claude's for the one that other assistants read.
    files.sort_by_cached_key(|file| (cx.project.is_private(&file.path), path::name(&file.path) != "AGENTS.md"));
    let words = |file: &File, block: &Block| text::on_one_line(&file.text()[block.span.clone()]);
    let mut first_seen: FxHashMap<String, (usize, usize)> = FxHashMap::default();
    let mut findings = Vec::new();
    for (number, file) in files.iter().enumerate() {
        let blocks = &file.document.markdown().blocks;
        let mut index = 0;
        while let Some(block) = blocks.get(index) {
            index += 1;
            if !matches!(block.kind, BlockKind::Paragraph | BlockKind::List | BlockKind::Quote)
                || block.span.len() < LEAST_BYTES
            {
                continue;
            }
            let (origin, at) = *first_seen.entry(words(file, block)).or_insert((number, index - 1));
            let originals = &files[origin].document.markdown().blocks;
            let is_same = |(a, b): &(&Block, &Block)| {
                (origin != number || b.span.end <= block.span.start) && words(file, a) == words(files[origin], b)
            };
            let mut length = blocks[index - 1..].iter().zip(&originals[at..]).take_while(is_same).count();
            while length > 0 && matches!(blocks[index + length - 2].kind, BlockKind::Heading(_) | BlockKind::Rule) {
                length -= 1;
            }
            if length > 0 {
                let is_heading =
                    |index: usize| blocks.get(index).is_none_or(|block| matches!(block.kind, BlockKind::Heading(_)));
                let is_whole_section = index > 2
                    && at > 0
                    && is_heading(index - 2)
                    && is_heading(index + length - 1)
                    && is_same(&(&blocks[index - 2], &originals[at - 1]));
                let copy = &blocks[index - 1 - usize::from(is_whole_section)..index + length - 1];
                let leads_in = |block: &Block| {
                    file.text()[block.span.clone()].trim_end().trim_end_matches(['*', '_']).ends_with([':', '：'])
                };
                let stands_alone = is_whole_section
                    || !(index > 1 && leads_in(&blocks[index - 2]) || copy.last().is_some_and(leads_in));
                let found = finding(cx, file, copy, files[origin], &originals[at]);
                findings.extend(found.map(|found| {
                    (
                        (origin, at),
                        if stands_alone {
                            found
                        } else {
                            found.fix(None).help("keep one copy, and reword what leads up to the other")
                        },
                    )
                }));
                index += length - 1;
            }
        }
    }
    // A line that many files carry is a deliberate header.
    let mut copies: FxHashMap<(usize, usize), usize> = FxHashMap::default();
    findings.iter().for_each(|(original, _)| *copies.entry(*original).or_default() += 1);
    let is_header = |&(file, block): &(usize, usize)| copies[&(file, block)] > 1 && block <= 2 && files[file].is_rule;
    findings.into_iter().filter(|(original, _)| !is_header(original)).map(|(_, finding)| finding).collect()
}

fn finding(cx: &Context, file: &File, copy: &[Block], origin: &File, original: &Block) -> Option<Finding> {
    let span = copy.first()?.span.start..copy.last()?.span.end;
    let passage = &file.text()[span.clone()];
    let has_import = file
        .document
        .imports()
        .iter()
        .any(|import| span.contains(&import.span.start) && path::extension(&import.path).is_some());
    if has_import || (origin.path == file.path && passage.len() < LEAST_BYTES_IN_ONE_FILE) {
        return None;
    }
    let blank = text::lines(file.text(), span.end..file.text().len()).take_while(text::Line::is_blank).last();
    let removed = file.document.line_at(span.start).start..blank.map_or(span.end, |line| line.span.end);
    let fix = Fix::editing("remove this copy", &file.path, [Edit::delete(removed)])
        .expecting([Expect::Changes(file.path.clone())]);
    let place = format!("{}:{}", cx.display(&origin.path), origin.document.line_number(original.span.start));
    let finding = Finding::warning(&file.path, format!("this passage is also in `{}`", cx.display(&origin.path)))
        .at(span.start..span.start + passage.lines().next()?.len());
    let now = format!("it repeats {place}, at about {} a session", text::count(tokens::estimate(passage), "token"));
    Some(finding.now(now).fix(fix.review("the text around it may lean on it")))
}
