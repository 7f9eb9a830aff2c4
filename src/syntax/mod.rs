//! Text to spans. Pure: nothing here reads a file. Every span is a byte range in the whole file.

mod columns;
mod document;
pub(crate) mod fields;
pub(crate) mod frontmatter;
mod ignore_file;
pub(crate) mod imports;
pub(crate) mod markdown;
pub(crate) mod markers;
pub(crate) mod path;
pub(crate) mod pattern;
pub(crate) mod secrets;
pub(crate) mod text;
pub(crate) mod tokens;
mod wildcard;
pub(crate) mod yaml;

pub(crate) use document::Document;
pub(crate) use ignore_file::IgnoreFile;

pub(crate) type Span = std::ops::Range<usize>;

/// A regular expression, compiled on first use.
macro_rules! regex {
    ($source:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($source).expect("a valid literal"));
        &*REGEX
    }};
}
pub(crate) use regex;

/// The span that holds `offset`, among spans that are sorted and do not overlap.
pub(crate) fn span_at(spans: &[Span], offset: usize) -> Option<&Span> {
    let index = spans.partition_point(|span| span.end <= offset);
    spans.get(index).filter(|span| span.start <= offset)
}
