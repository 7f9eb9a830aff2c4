//! Lines, line ends and wording.

use super::Span;

pub(crate) const BOM: char = '\u{feff}';

/// Where the text begins, past a byte-order mark.
pub(crate) fn start(text: &str) -> usize {
    if text.starts_with(BOM) { BOM.len_utf8() } else { 0 }
}

/// The line end that the text's first line uses, for lines that are added to it.
pub(crate) fn line_end(text: &str) -> &'static str {
    match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// Whether the lines end in CR alone, as on the classic Mac.
pub(crate) fn has_only_cr(text: &str) -> bool {
    !text.trim_end().contains('\n') && text.trim_end().contains('\r')
}

/// `addition`, written with `\n`, in the line ends of `text`.
pub(crate) fn with_line_ends_of(text: &str, addition: &str) -> String {
    addition.replace("\r\n", "\n").replace('\n', line_end(text))
}

/// The words, with one space between them.
pub(crate) fn on_one_line(words: &str) -> String {
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whitespace as the client sees it, which is JavaScript's.
pub(crate) fn is_space(c: char) -> bool {
    c == BOM || (c.is_whitespace() && c != '\u{85}')
}

/// Length as the client counts it, in UTF-16 units.
pub(crate) fn characters(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

#[derive(Clone, Debug)]
pub(crate) struct Line<'a> {
    /// Without the line end.
    pub text: &'a str,
    /// With the line end.
    pub span: Span,
}

impl Line<'_> {
    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub(crate) fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// The line's span without its line end.
    pub(crate) fn content(&self) -> Span {
        self.span.start..self.span.start + self.text.len()
    }
}

pub(crate) fn lines(text: &str, within: Span) -> impl Iterator<Item = Line<'_>> + Clone {
    text[within.clone()].split_inclusive('\n').scan(within.start, |start, line| {
        let span = *start..*start + line.len();
        *start = span.end;
        Some(Line { text: line.trim_end_matches(['\n', '\r']), span })
    })
}

/// The span of `part`, which is a slice of `text`.
pub(crate) fn span_of(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Pairs of opening and closing quotation marks, in any language.
const QUOTES: &[(char, &str)] = &[
    ('"', "\"”“"),
    ('\'', "'’‘"),
    ('“', "”“\""),
    ('”', "”“\""),
    ('‘', "’‘'"),
    ('’', "’'"),
    ('„', "“”\""),
    ('‚', "‘’"),
    ('«', "»"),
    ('»', "«»"),
    ('‹', "›"),
    ('›', "‹"),
    ('「', "」"),
    ('『', "』"),
    ('＂', "＂"),
    ('＇', "＇"),
    ('〝', "〞〟"),
    ('｢', "｣"),
];

/// The marks that can close `opening`, if it is a quotation mark.
pub(crate) fn closing_quotes(opening: char) -> Option<&'static str> {
    QUOTES.iter().find(|(mark, _)| *mark == opening).map(|(_, closing)| *closing)
}

/// FNV-1a, for names and checksums that must come out the same in every release.
pub(crate) fn fingerprint(bytes: impl Iterator<Item = u8>) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", bytes.fold(0xcbf2_9ce4_8422_2325, step))
}

/// `12345` as `12,345`.
pub(crate) fn thousands(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        above => format!("{},{:03}", thousands(above), number % 1000),
    }
}

/// `1 file`, `2 files`, `3 fixes`, `4 entries`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let plural = match noun.strip_suffix('y') {
        _ if number == 1 => noun.to_string(),
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with('x') => format!("{noun}es"),
        None => format!("{noun}s"),
    };
    format!("{} {plural}", thousands(number))
}

/// The first few items in backticks, and how many more there are.
pub(crate) fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 4;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| format!("`{}`", item.as_ref())).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The name closest to a mistyped one.
pub(crate) fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    names.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
