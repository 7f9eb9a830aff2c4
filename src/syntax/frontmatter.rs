//! Where the frontmatter is: for the client, and as its author meant it.

use super::fields::{self, Field};
use super::text::{self, Line};
use super::{Span, regex};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    /// The opening line; empty if the author left it out.
    pub open: Span,
    pub yaml: Span,
    /// The closing mark and the rest of its line; empty if the author left it out.
    pub close: Span,
}

impl Block {
    pub(crate) fn span(&self) -> Span {
        self.open.start..self.close.end
    }

    pub(crate) fn fields(&self, text: &str) -> Vec<Field> {
        fields::read(text, self.yaml.clone())
    }

    /// What to keep of a block that goes: its comments, and those of its `fields` that are spare or hold words.
    pub(crate) fn notes(&self, text: &str, fields: &[Field], is_spare: impl Fn(&Field) -> bool) -> Vec<String> {
        let says_more = |field: &Field| {
            let has_words = || text[field.value.clone()].contains('#') || field.has_prose(text);
            field.has_remarks(text)
                || field.plain_key() != "description" && has_words()
                || is_spare(field) && !field.scalar(text).is_empty()
        };
        let note = |line: Line| {
            let earlier = &fields[..fields.partition_point(|field| field.span.start <= line.span.start)];
            match earlier.last().filter(|field| field.span.contains(&line.span.start)) {
                Some(field) if field.span.start != line.span.start => None,
                Some(field) => says_more(field).then(|| format!("{}: {}", field.key, field.in_full(text))),
                None => Some(text::on_one_line(line.text.trim_start_matches('#'))).filter(|words| !words.is_empty()),
            }
        };
        let start = text[self.open.clone()].find('#').map_or(self.yaml.start, |at| self.open.start + at);
        text::lines(text, start..self.yaml.end).filter_map(note).collect()
    }
}

/// The client's reading: `---` on the first line, up to the next `---` anywhere.
pub(crate) fn split(text: &str) -> Option<Block> {
    let start = text::start(text);
    let line_rest = |from: usize| {
        let rest = &text[from..];
        let blank = &rest[..rest.len() - rest.trim_start_matches(text::is_space).len()];
        blank.find('\n').map(|newline| from + newline + 1).ok_or(from + blank.len())
    };
    text[start..].strip_prefix("---")?;
    let open = start..line_rest(start + 3).ok()?;
    let mark = open.end + text[open.end..].find("---")?;
    let close = mark..line_rest(mark + 3).unwrap_or_else(|end| end);
    Some(Block { yaml: open.end..mark, open, close })
}

/// The block of fields at the top of `text`, however it is fenced and even under a comment or title.
pub(crate) fn intended(text: &str) -> Option<Block> {
    intended_from(text, text::start(text))
}

pub(crate) fn intended_from(text: &str, start: usize) -> Option<Block> {
    let mut lines = text::lines(text, start..text.len());
    let (mut titled, mut in_comment) = (false, false);
    let first = lines.find(|line| {
        let trimmed = line.text.trim();
        if in_comment || trimmed.starts_with("<!--") {
            in_comment = !trimmed.contains("-->");
            return false;
        }
        let is_title = trimmed.starts_with("# ") && !std::mem::replace(&mut titled, true);
        !trimmed.is_empty() && !is_title
    })?;
    let open = match is_opening(first.text.trim()) {
        true => first.span.clone(),
        false if !titled && fields::key_of(first.text).is_some() => first.span.start..first.span.start,
        false => return None,
    };
    // A block that was pasted along with its code fence has two marks at each end.
    let inner = lines.next().filter(|line| first.text.starts_with("```") && line.text.trim_end() == "---");
    let mut block = close_block(text, open.start..inner.as_ref().map_or(open.end, |line| line.span.end))?;
    if inner.is_some() {
        block.close.end =
            text::lines(text, block.close.end..text.len()).next().filter(|line| line.text.trim() == "```")?.span.end;
    }
    // Anywhere else, or fenced in another way, only a scope shows that this is no ordinary prose.
    let is_standard = block.open.start == text::start(text) && first.text.trim_end() == "---";
    let has_scope = || block.fields(text).iter().any(|field| field.names_a_scope() && field.holds_patterns(text));
    // Under a title, a code block is an example.
    let is_example = titled && first.text.contains("```");
    (is_standard || (!is_example && has_scope())).then_some(block)
}

fn is_opening(line: &str) -> bool {
    line == "---"
        || (!line.starts_with(char::is_alphanumeric)
            && regex!(r"^(?:(?:[-—–－]{2,}|—|\+\+\+)(?:\s*#.*|\s*ya?ml)?|```ya?ml)$").is_match(line))
}

fn is_closing(line: &Line) -> bool {
    let mark = line.text.trim();
    let is_dashes = mark.chars().all(|c| "-—–－".contains(c)) && mark.len() >= 2;
    match line.indent() {
        0 => is_dashes || ["...", "+++", "```"].contains(&mark),
        _ => mark == "---",
    }
}

/// Finds where the fields after `open` end, a paragraph at a time.
fn close_block(text: &str, open: Span) -> Option<Block> {
    let mut lines = text::lines(text, open.end..text.len()).peekable();
    let mut fields_end = None;
    loop {
        while lines.next_if(Line::is_blank).is_some() {}
        let paragraph: Vec<Line> =
            std::iter::from_fn(|| lines.next_if(|line| !line.is_blank() && !is_closing(line))).collect();
        let close = lines.next_if(is_closing);
        if let Some(first) = paragraph.iter().find(|line| !is_comment(line)) {
            let key = fields::key_of(first.text);
            let is_yaml = match fields_end {
                None => key.is_some(),
                Some(_) => {
                    first.indent() > 0
                        || key.is_some_and(|key| close.is_some() || key.starts_with(|c: char| c.is_ascii_lowercase()))
                }
            };
            if !is_yaml {
                break;
            }
            let (end, whole) = end_of_fields(&paragraph);
            fields_end = Some(end);
            if !whole && close.is_none() {
                break;
            }
        }
        if let Some(close) = close {
            return fields_end.map(|_| Block { yaml: open.end..close.span.start, open, close: close.span });
        }
        if lines.peek().is_none() {
            break;
        }
    }
    fields_end.map(|end| Block { yaml: open.end..end, open, close: end..end })
}

fn is_comment(line: &Line) -> bool {
    line.text.trim_start().starts_with('#')
}

/// Where the paragraph's leading YAML ends, and whether that is all of it.
fn end_of_fields(paragraph: &[Line]) -> (usize, bool) {
    let (mut end, mut after_heading) = (paragraph[0].span.start, false);
    for line in paragraph {
        if is_comment(line) {
            after_heading = line.indent() == 0;
            continue;
        }
        let continues = line.indent() > 0 || (!after_heading && line.text.starts_with(['-', ']', '"', '\'']));
        if !continues && fields::key_of(line.text).is_none() {
            return (end, false);
        }
        (end, after_heading) = (line.span.end, false);
    }
    (end, true)
}
