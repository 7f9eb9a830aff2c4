use super::evidence::references::{Problem, Reference};
use super::{Context, File, Finding, check};
use crate::change::{Edit, Expect, Fix};
use crate::syntax::text::{self, Line};
use crate::syntax::{Span, imports, path};

check! {
    /// An import lies in an HTML block, or behind a code fence that was left open.
    ///
    /// A tag such as `<rules>` with no blank line after it starts an HTML block, and the client looks for imports
    /// neither there nor in code. Claude sees only the name.
    ///
    /// The fix needs review. It adds the blank line, or closes the fence.
    ///
    /// ```diff
    ///  <rules>
    /// +
    ///  @docs/style.md
    ///  </rules>
    /// ```
    "hidden-import", Imports, run
}

fn run(cx: &Context) -> Vec<Finding> {
    let hidden: Vec<_> =
        cx.references().iter().filter(|reference| matches!(reference.problem, Problem::Hidden(_))).collect();
    let blocks = hidden.chunk_by(|a, b| a.file.path == b.file.path && a.problem == b.problem);
    let files = cx.files_in_focus().filter(|file| file.text().contains('@'));
    let fences = files
        .flat_map(|file| file.document.markdown().fences.iter().filter_map(move |fence| behind_fence(cx, file, fence)));
    blocks.filter_map(|references| in_html(cx, references)).chain(fences).collect()
}

fn finding(cx: &Context, file: &File, span: Span, place: &str, targets: &[String], fix: Fix) -> Finding {
    let expects = targets.iter().filter_map(|target| cx.project.real_file(target)).map(Expect::Changes);
    Finding::error(&file.path, format!("`{}` is hidden {place}", &file.text()[span.clone()]))
        .at(span)
        .now(format!("Claude never gets {} from here", text::listed(targets)))
        .fix(fix.expecting(expects).review("it changes how the text around the import is read"))
}

fn in_html(cx: &Context, references: &[&Reference]) -> Option<Finding> {
    let (first, file) = (references[0], &references[0].file);
    let Problem::Hidden(block) = &first.problem else { return None };
    let before = file.text()[block.start..first.span.start].to_lowercase();
    let is_in_tag = before.rfind('<') > before.rfind('>');
    // These hold quoted text, or do not end at a blank line.
    let verbatim = ["<pre", "<code", "<script", "<style", "<textarea", "<example", "<!", "<?"];
    if is_in_tag || verbatim.iter().any(|tag| before.contains(tag)) {
        return None;
    }
    let (line, line_end) = (file.document.line_at(first.span.start), text::line_end(file.text()));
    let edit = match file.text()[line.clone()].trim_start().starts_with('<') {
        true => Edit::insert(first.span.start, line_end.repeat(2)),
        false => Edit::insert(line.start, line_end),
    };
    let targets: Vec<_> = references.iter().map(|reference| reference.target.clone()).collect();
    Some(finding(
        cx,
        file,
        first.span.clone(),
        "in an HTML block",
        &targets,
        Fix::editing("end the HTML block with a blank line", &file.path, [edit]),
    ))
}

fn behind_fence(cx: &Context, file: &File, fence: &Span) -> Option<Finding> {
    let lines: Vec<Line> = text::lines(file.text(), fence.clone()).collect();
    let opening = lines.first()?.text.trim();
    let language = opening.trim_start_matches(['`', '~']);
    let mark = &opening[..opening.len() - language.len()];
    let is_fence = |line: &Line| line.text.trim().starts_with(mark);
    // An opening line with a language cannot close a fence, so an open one runs on through the next code block.
    let next_fence = lines.iter().skip(1).position(is_fence).map(|index| index + 1);
    let is_left_open = next_fence.map_or(fence.end >= file.text().trim_end().len(), |index| {
        lines[index].text.trim().len() > mark.len() && index + 1 < lines.len()
    });
    if !is_left_open || ["md", "markdown", "mdx"].contains(&language.trim()) {
        return None;
    }
    let lines = &lines[..next_fence.unwrap_or(lines.len())];
    let import = |word: &str| {
        let written = word.strip_prefix('@')?.trim_end_matches(imports::FORGIVEN);
        let target = cx.project.join(path::parent(&file.path), written);
        let exists = !path::is_absolute(&target)
            && path::extension(&target).is_some()
            && cx.project.real_file(&target).is_some();
        exists.then(|| (text::span_of(file.text(), &word[..=written.len()]), target))
    };
    let (spans, targets): (Vec<Span>, Vec<String>) =
        lines.iter().flat_map(|line| line.text.split_whitespace()).filter_map(import).unzip();
    let first = spans.first()?;
    let prose = lines.iter().position(|line| line.span.contains(&first.start) || line.text.starts_with("## "))?;
    let end = lines[..prose].iter().rposition(Line::is_blank).unwrap_or(prose);
    let edit = Edit::insert(lines[end].span.start, format!("{mark}{}", text::line_end(file.text())));
    Some(finding(
        cx,
        file,
        first.clone(),
        "behind a code fence that is never closed",
        &targets,
        Fix::editing("close the fence", &file.path, [edit]),
    ))
}
