//! The protocol's ways of naming a file and a place in it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::syntax::{Document, Span, path};

/// Both count from 0, and `character` counts UTF-16 units.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq)]
pub(super) struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(super) struct Range {
    pub start: Position,
    pub end: Position,
}

impl Position {
    fn of(document: &Document, offset: usize) -> Self {
        Self { line: document.line_number(offset) - 1, character: document.width_before(offset).utf16_units }
    }

    /// A position past the end of its line means the end of that line.
    pub(super) fn offset(self, document: &Document) -> usize {
        let span = document.line_span(self.line.saturating_add(1));
        let line = document.text[span.clone()].trim_end_matches(['\r', '\n']);
        let mut units = 0;
        let is_reached = |c: char| {
            units += c.len_utf16();
            units > self.character
        };
        span.start + line.find(is_reached).unwrap_or(line.len())
    }
}

impl Range {
    pub(super) fn of(document: &Document, span: &Span) -> Self {
        Self { start: Position::of(document, span.start), end: Position::of(document, span.end) }
    }
}

/// `None` for anything but a local file.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let decoded = percent_encoding::percent_decode_str(rest).decode_utf8().ok()?;
    let below_root = decoded.strip_prefix('/')?;
    Some(if path::has_drive(below_root) { below_root } else { &decoded }.into())
}

pub(super) fn uri_of(absolute: &str) -> String {
    match path::has_drive(absolute) {
        true => format!("file:///{}{}", &absolute[..2], path::percent_encoded(&absolute[2..])),
        false => format!("file://{}", path::percent_encoded(absolute)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_survive_the_trip_through_a_uri() {
        for file in ["/a b/文档/#1%.md", "C:/Users/x y/CLAUDE.md"] {
            assert_eq!(path_of(&uri_of(file)), Some(file.into()));
        }
        assert_eq!(path_of("file:///c%3A/a.md"), Some("c:/a.md".into()));
        assert_eq!(path_of("untitled:1"), None);
    }

    #[test]
    fn columns_count_utf16_units_and_skip_the_byte_order_mark() {
        let document = Document::new("\u{feff}🚀é@a\r\nb");
        let at = document.text.find('@').unwrap();
        assert_eq!(Position::of(&document, at), Position { line: 0, character: 3 });
        assert_eq!(Position { line: 0, character: 3 }.offset(&document), at);
        assert_eq!(Position { line: 0, character: 99 }.offset(&document), at + 2);
        assert_eq!(Position { line: 99, character: 0 }.offset(&document), document.text.len());
    }
}
