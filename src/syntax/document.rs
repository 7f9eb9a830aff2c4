//! One file's text, with each reading of it made at most once.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::columns::{Columns, Width};
use super::fields::Field;
use super::frontmatter::{self, Block};
use super::imports::{self, Import, MAX_AT_SIGNS};
use super::markdown::Markdown;
use super::markers::Markers;
use super::pattern::Scope;
use super::secrets::{self, Secret};
use super::{Span, text, tokens, yaml};

/// Far more than a file written for Claude has.
const MAX_FRONTMATTER_BYTES: usize = 64 * 1024;

#[derive(Debug, Default)]
pub(crate) struct Document {
    /// The whole file, byte-order mark included, so that spans are offsets into its bytes.
    pub text: String,
    /// The bytes of a file that is not UTF-8; `text` is then what the client makes of them.
    undecodable: Option<Vec<u8>>,
    has_nul: bool,
    /// The frontmatter that the client cuts off.
    pub frontmatter: Option<Block>,
    excess: OnceLock<Option<String>>,
    scope: OnceLock<Option<Arc<Scope>>>,
    markdown: OnceLock<Markdown>,
    imports: OnceLock<Vec<Import>>,
    markers: OnceLock<Markers>,
    size: OnceLock<Size>,
    tokens: OnceLock<usize>,
    secrets: OnceLock<Vec<Secret>>,
    intended: OnceLock<Option<(Block, Vec<Field>)>>,
    line_starts: OnceLock<Vec<usize>>,
    columns: OnceLock<Columns>,
}

/// The size of the text that reaches Claude.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub lines: usize,
    pub characters: usize,
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.bytes() == other.bytes()
    }
}

impl Document {
    pub(crate) fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let (text, undecodable) = match String::from_utf8(bytes.into()) {
            Ok(text) => (text, None),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some(error.into_bytes())),
        };
        Self {
            frontmatter: frontmatter::split(&text),
            has_nul: memchr::memchr(0, text.as_bytes()).is_some(),
            text,
            undecodable,
            ..Self::default()
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.undecodable.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// Whether this is UTF-8 text, the only kind that memfix edits.
    pub(crate) fn is_text(&self) -> bool {
        self.undecodable.is_none() && !self.has_nul
    }

    /// Which limit the file is past, so that memfix does not check it.
    pub(crate) fn excess(&self) -> Option<&str> {
        self.excess.get_or_init(|| self.find_excess()).as_deref()
    }

    fn find_excess(&self) -> Option<String> {
        if self.text.len() <= MAX_AT_SIGNS.min(MAX_FRONTMATTER_BYTES) {
            return None;
        }
        let signs = self.text.matches('@').chain(self.text.matches('＠'));
        if signs.take(MAX_AT_SIGNS + 1).count() > MAX_AT_SIGNS {
            return Some(format!("it has more than {} `@` signs", text::thousands(MAX_AT_SIGNS)));
        }
        let is_long = self.intended().is_some_and(|(block, _)| block.yaml.len() > MAX_FRONTMATTER_BYTES);
        is_long.then(|| format!("its frontmatter is over {} KiB", MAX_FRONTMATTER_BYTES / 1024))
    }

    /// Everything after the frontmatter.
    pub(crate) fn body(&self) -> Span {
        self.frontmatter.as_ref().map_or(text::start(&self.text), |block| block.close.end)..self.text.len()
    }

    /// What the client makes of `paths`; `None` means always on.
    pub(crate) fn scope(&self) -> Option<&Arc<Scope>> {
        let read = || {
            let values = yaml::paths_as_client(&self.text[self.frontmatter.as_ref()?.yaml.clone()])?;
            Scope::new(&values).map(Arc::new)
        };
        self.scope.get_or_init(read).as_ref()
    }

    pub(crate) fn markdown(&self) -> &Markdown {
        self.markdown.get_or_init(|| Markdown::parse(&self.text, self.body()))
    }

    /// The tokens that the client tries to import, in order.
    pub(crate) fn imports(&self) -> &[Import] {
        self.imports.get_or_init(|| match self.text.contains('@') {
            true => imports::scan(&self.text, self.markdown()),
            false => Vec::new(),
        })
    }

    /// The frontmatter as its author meant it, and its fields.
    pub(crate) fn intended(&self) -> Option<(&Block, &[Field])> {
        let read = || frontmatter::intended(&self.text).map(|block| (block.clone(), block.fields(&self.text)));
        self.intended.get_or_init(read).as_ref().map(|(block, fields)| (block, fields.as_slice()))
    }

    pub(crate) fn secrets(&self) -> &[Secret] {
        self.secrets.get_or_init(|| secrets::find(&self.text))
    }

    pub(crate) fn markers(&self) -> &Markers {
        self.markers.get_or_init(|| Markers::read(self))
    }

    /// The text that reaches Claude: no frontmatter and no top-level comments.
    pub(crate) fn loaded_text(&self) -> Cow<'_, str> {
        let body = self.body();
        if !self.text[body.clone()].contains("<!--") {
            return self.text[body].trim_matches(text::is_space).into();
        }
        let (mut kept, mut from) = (String::new(), body.start);
        for removed in &self.markdown().stripped {
            kept += &self.text[from..removed.start.max(from)];
            from = removed.end;
        }
        kept += &self.text[from..];
        kept.trim_matches(text::is_space).to_string().into()
    }

    pub(crate) fn size(&self) -> Size {
        *self.size.get_or_init(|| {
            let loaded = self.loaded_text();
            Size { lines: loaded.lines().count(), characters: text::characters(&loaded) }
        })
    }

    /// The estimated tokens of the text that reaches Claude.
    pub(crate) fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| tokens::estimate(&self.loaded_text()))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(text::start(&self.text)).chain(later).collect()
        })
    }

    /// The number of the line that holds `offset`, from 1.
    pub(crate) fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|start| *start <= offset).max(1)
    }

    /// The line with this number, with its line end; empty past the end of the text.
    pub(crate) fn line_span(&self, number: usize) -> Span {
        let start = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        start(number.saturating_sub(1))..start(number)
    }

    pub(crate) fn line_at(&self, offset: usize) -> Span {
        self.line_span(self.line_number(offset))
    }

    /// The width of what comes before `offset` on its line.
    pub(crate) fn width_before(&self, offset: usize) -> Width {
        let (columns, end) = (self.columns.get_or_init(|| Columns::new(&self.text)), offset.min(self.text.len()));
        columns.width(&self.text, self.line_at(end).start.min(end)..end)
    }

    /// Line and column, from 1; columns count characters.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        (self.line_number(offset), self.width_before(offset).characters + 1)
    }
}
