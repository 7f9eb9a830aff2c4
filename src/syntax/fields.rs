//! A forgiving reader of frontmatter: the fields and list items that the author meant, valid YAML or not.

use std::sync::{Arc, OnceLock};

use super::text::{self, Line};
use super::yaml::{self, Node};
use super::{Span, pattern};

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub key: String,
    pub key_span: Span,
    /// From after the colon to the end of the field's last line.
    pub value: Span,
    /// The field's whole lines.
    pub span: Span,
    readings: Arc<Readings>,
}

#[derive(Debug, Default)]
struct Readings {
    parsed: OnceLock<Option<Node>>,
    items: OnceLock<Items>,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub text: String,
    /// With its quotes, if it has any.
    pub span: Span,
    pub quoted: bool,
}

/// A field's value read as a list of patterns.
#[derive(Debug, Default)]
pub(crate) struct Items {
    pub items: Vec<Item>,
    pub comments: Vec<Span>,
    /// The lines with a key of their own, which give no items.
    pub keyed: Vec<Span>,
}

/// The key that `line` starts with, and the text after its colon.
fn split_key(line: &str) -> Option<(&str, &str)> {
    let (written, rest) = line.trim_start().split_once([':', '：', '='])?;
    let key = written.trim_end().trim_matches(['"', '\'']);
    let is_word = key.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
        && key.chars().all(|c| c.is_alphanumeric() || "_-.$".contains(c));
    ((is_word || key == "<<") && !rest.starts_with("//")).then_some((key, rest))
}

/// As `split_key`, for a key of any other shape, such as `Last reviewed`.
fn split_loose_key(line: &str) -> Option<(&str, &str)> {
    let (written, rest) = line.trim_start().split_once(':')?;
    let key = written.trim_end().trim_matches(['"', '\'']);
    let is_key = key.starts_with(char::is_alphanumeric) && !key.contains(['*', '#']);
    (is_key && rest.chars().next().is_none_or(char::is_whitespace)).then_some((key, rest))
}

/// The quote or bracket that a value still needs after its first line.
fn awaited_mark(first_line: &str) -> Option<char> {
    let is_unclosed = |&(opening, closing): &(char, char)| {
        first_line.trim_start().strip_prefix(opening).is_some_and(|inner| !inner.contains(closing))
    };
    [('"', '"'), ('\'', '\''), ('[', ']'), ('{', '}')].into_iter().find(is_unclosed).map(|(_, closing)| closing)
}

pub(crate) fn key_of(line: &str) -> Option<&str> {
    split_key(line).map(|(key, _)| key)
}

pub(crate) fn read(text: &str, yaml: Span) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    let (mut margin, mut awaited) = (None, None::<char>);
    for line in text::lines(text, yaml).filter(|line| !line.is_blank()) {
        let follows_scalar = || {
            let value = fields.last().and_then(|field| text[field.value.clone()].lines().next()).unwrap_or_default();
            !value.trim().is_empty() && !value.trim().starts_with(['|', '>', '&', '#', '{'])
        };
        let key = split_key(line.text).filter(|(key, _)| {
            line.indent() <= *margin.get_or_insert(line.indent()) || (*key == "paths" && follows_scalar())
        });
        let may_be_loose = !fields.is_empty() && awaited.is_none() && Some(line.indent()) <= margin;
        awaited = awaited.filter(|mark| !line.text.contains(*mark));
        if let Some((key, rest)) = key.or_else(|| split_loose_key(line.text).filter(|_| may_be_loose)) {
            awaited = awaited_mark(rest);
            let value = text::span_of(text, rest).start..line.span.end;
            fields.push(Field {
                key: key.into(),
                key_span: text::span_of(text, key),
                value,
                span: line.span,
                readings: Arc::default(),
            });
        } else if let Some(field) = fields.last_mut().filter(|_| !line.text.starts_with('#')) {
            (field.value.end, field.span.end) = (line.span.end, line.span.end);
        }
    }
    fields
}

impl Field {
    /// The key in lower case without separators, so that spellings of one key compare equal.
    pub(crate) fn plain_key(&self) -> String {
        plain(&self.key)
    }

    /// `paths`, another tool's name for it, or a misspelling.
    pub(crate) fn names_a_scope(&self) -> bool {
        const NAMES: &[&str] = &[
            "paths", "path", "globs", "glob", "applyto", "appliesto", "filematchpattern", "filepatterns",
            "pathpatterns", "pathes", "pahts", "patsh", "ptahs", "pathss", "pats", "pths", "paht", "ppaths",
        ];
        NAMES.contains(&self.plain_key().as_str())
    }

    /// Whether the value looks like patterns and not like a sentence.
    pub(crate) fn holds_patterns(&self, text: &str) -> bool {
        self.items(text)
            .items
            .iter()
            .any(|item| item.text.contains(['*', '/']) || (item.text.contains('.') && !item.text.contains(' ')))
    }

    /// The value as strict YAML, read apart from the other fields.
    pub(crate) fn parsed(&self, text: &str) -> Option<&Node> {
        // Under a second key there would be words that the value leaves out.
        let has_one_key = |node: &Node| matches!(node, Node::Map(pair) if pair.len() == 2);
        let parse = || yaml::parse(&text[self.span.clone()]).filter(has_one_key)?.get(&self.key).cloned();
        self.readings.parsed.get_or_init(parse).as_ref()
    }

    /// The value as one line of text.
    pub(crate) fn scalar(&self, text: &str) -> String {
        let written = text[self.value.clone()].trim();
        let value = match self.parsed(text) {
            // In a sentence, ` #` is no comment.
            Some(Node::Text(value)) if !written.contains(" #") || written.starts_with(['"', '\'', '|', '>']) => {
                value.to_string()
            }
            Some(Node::Other(value)) => value.to_string(),
            _ => written.to_string(),
        };
        text::on_one_line(&value)
    }

    /// Whether the field holds words that are lost if it is written again from `items` or `scalar`.
    pub(crate) fn has_remarks(&self, text: &str) -> bool {
        match self.names_a_scope() {
            true => self.items(text).has_keys() || !self.items(text).comments.is_empty(),
            false => text[self.value.clone()].matches('#').count() > self.scalar(text).matches('#').count(),
        }
    }

    /// Whether an item reads as a sentence, and not as a pattern or a setting.
    pub(crate) fn has_prose(&self, text: &str) -> bool {
        self.items(text).items.iter().any(|item| {
            let words = item.text.split_whitespace().filter(|word| !word.contains(['*', '/', '{', '}']));
            is_sentence(&words.collect::<Vec<_>>().join(" "))
        })
    }

    /// As `scalar`, with any remarks.
    pub(crate) fn in_full(&self, text: &str) -> String {
        if self.has_remarks(text) { text::on_one_line(&text[self.value.clone()]) } else { self.scalar(text) }
    }

    /// Whether the only key in the value is an `include:` above the patterns, which adds nothing to them.
    pub(crate) fn only_includes(&self, text: &str) -> bool {
        let is_heading = |line: &str| line.ends_with(':') && line.matches(':').count() == 1 && line.contains("include");
        matches!(&self.items(text).keyed[..], [line] if is_heading(&text[line.clone()]))
    }

    /// Whether the patterns stand under keys such as `exclude:`, so that some may mean the opposite of a scope.
    pub(crate) fn is_grouped(&self, text: &str) -> bool {
        let heads_group = |line: &Span| before_comment(&text[line.clone()]).ends_with([':', '[']);
        self.items(text).keyed.iter().any(heads_group) && !self.only_includes(text)
    }

    /// Whether the items can be taken as one list of what the rule applies to.
    pub(crate) fn lists_a_scope(&self, text: &str) -> bool {
        self.key == "paths" || self.names_a_scope() && !self.is_grouped(text)
    }

    /// The value of a field that chooses among a few words, in lower case without separators or a comment.
    pub(crate) fn choice(&self, text: &str) -> String {
        plain(self.scalar(text).split('#').next().unwrap_or_default())
    }

    pub(crate) fn flag(&self, text: &str) -> Option<bool> {
        match self.choice(text).as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn items(&self, text: &str) -> &Items {
        self.readings.items.get_or_init(|| {
            let mut found = Items::default();
            for (index, line) in text::lines(text, self.value.clone()).enumerate() {
                found.read_line(text, &line, index == 0);
            }
            found
        })
    }

    /// The patterns that the author listed, one each.
    pub(crate) fn patterns(&self, text: &str) -> Vec<String> {
        self.items(text).items.iter().flat_map(|item| pattern::split_list(&item.text)).map(String::from).collect()
    }
}

/// More than a label: several words, or a script that may have no spaces.
pub(crate) fn is_sentence(line: &str) -> bool {
    line.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() > 1 || !line.is_ascii()
}

fn plain(words: &str) -> String {
    words.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

const SEPARATORS: [char; 3] = [',', '，', '、'];

impl Items {
    /// Whether a flat list would not say the same.
    pub(crate) fn has_keys(&self) -> bool {
        !self.keyed.is_empty()
    }

    fn read_line(&mut self, text: &str, line: &Line, is_first: bool) {
        let mut rest = line.text.trim();
        if is_first && ["|", ">", "|-", ">-", "|+", ">+", "null", "~", "true", "false"].contains(&rest) {
            return;
        }
        rest = strip_bullet(rest);
        let bare = before_comment(rest);
        if bare.ends_with(':') || (key_of(bare).is_some() && bare.contains(": ")) {
            return self.keyed.push(text::span_of(text, rest));
        }
        loop {
            rest =
                rest.trim_start_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c) || "]］】;".contains(c));
            let Some(first) = rest.chars().next() else { return };
            if first == '#' {
                return self.comments.push(text::span_of(text, rest));
            }
            if opens_list(rest) {
                rest = &rest[first.len_utf8()..];
                continue;
            }
            let closers = if first == '`' { Some("`") } else { text::closing_quotes(first) };
            let (written, value) = match closers {
                Some(closers) => quoted_item(rest, first, closers),
                None => {
                    let written = plain_item(rest);
                    (written, written.trim_end_matches(['"', '\'', '”', '’']).to_string())
                }
            };
            rest = &rest[written.len().max(first.len_utf8())..];
            if !value.trim().is_empty() {
                self.items.push(Item { text: value, span: text::span_of(text, written), quoted: closers.is_some() });
            }
        }
    }
}

fn before_comment(line: &str) -> &str {
    let starts_comment = |at: &usize| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(line.len())].trim_end()
}

fn strip_bullet(line: &str) -> &str {
    let Some(rest) = line.strip_prefix(['-', '*', '+', '•', '－', '–', '—', '・']) else { return line };
    // `*` alone and `*.ts` are patterns; nobody means a pattern to start with a dash.
    let is_bullet = !line.starts_with(['*', '+']) || rest.starts_with(char::is_whitespace);
    if is_bullet { rest.trim_start() } else { line }
}

/// Whether a leading bracket opens a list, unlike the one in `[id]/**`.
fn opens_list(rest: &str) -> bool {
    let Some(inner) = rest.strip_prefix('[') else { return rest.starts_with(['［', '【']) };
    let Some(at) = inner.find(['[', ']', ',', '"', '\'', '*', '/']) else { return true };
    !inner[at..].starts_with(']')
        || inner[at + 1..].chars().next().is_none_or(|c| c.is_whitespace() || ",]#".contains(c))
}

/// An unquoted item: up to a comma or comment, or to the bracket that closes the list.
fn plain_item(rest: &str) -> &str {
    let (mut braces, mut brackets) = (0, 0);
    let ends = |&(at, c): &(usize, char)| {
        match c {
            '{' | '(' => braces += 1,
            '}' | ')' => braces -= 1,
            '[' => brackets += 1,
            ']' => brackets -= 1,
            _ => {}
        }
        brackets < 0
            || "］】".contains(c)
            || (braces <= 0 && SEPARATORS.contains(&c))
            || (c == '#' && rest[..at].ends_with([' ', '\t']))
    };
    rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)].trim_end()
}

/// A quoted item as written, and its text. One that is never closed ends where a plain one would.
fn quoted_item<'a>(rest: &'a str, opening: char, closers: &str) -> (&'a str, String) {
    let inner = &rest[opening.len_utf8()..];
    let ends_item = |after: &str| {
        after.chars().next().is_none_or(|c| c.is_whitespace() || SEPARATORS.contains(&c) || "]］】;#".contains(c))
    };
    // In single quotes, `''` stands for one.
    let is_doubled = |before: &str| opening == '\'' && (before.len() - before.trim_end_matches('\'').len()) % 2 == 1;
    let close = inner
        .char_indices()
        .find(|&(at, c)| closers.contains(c) && ends_item(&inner[at + c.len_utf8()..]) && !is_doubled(&inner[..at]));
    // In `"a, "b"` the closing mark found belongs to the next item.
    let close = close.filter(|&(at, _)| {
        !inner[..at].contains(&format!(", {opening}")) && !inner[..at].contains(&format!(",{opening}"))
    });
    let Some((at, closing)) = close else {
        let value = plain_item(inner);
        return (&rest[..opening.len_utf8() + value.len()], value.trim_end_matches(['"', '\'', '”', '’', '`']).into());
    };
    let written = &rest[..opening.len_utf8() + at + closing.len_utf8()];
    let decoded = ((opening == '"' && written.contains('\\')) || written.contains("''")).then(|| yaml::parse(written));
    match decoded.flatten() {
        // In `"src\tests"` nobody means a tab.
        Some(Node::Text(value)) if !value.contains(char::is_control) => (written, value.to_string()),
        _ => (written, inner[..at].into()),
    }
}
