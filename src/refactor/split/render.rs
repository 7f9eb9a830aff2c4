//! Writes the files of a layout: the same text, with its imports, links and link definitions still working.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Place;
use super::layout::{Layout, Output};
use super::outline::Kind;
use crate::change::{Change, Edit, edited};
use crate::project::{Project, threads};
use crate::refactor::rebase::{Rebase, link_destination, starting_in};
use crate::refactor::{append, skill};
use crate::syntax::{Document, Span, path, regex, text, yaml};

pub(super) fn change(project: &Project, layout: &Layout) -> Change {
    let writer = Writer::new(project, layout);
    let new = &layout.outputs[1..];
    let carried: Vec<BTreeSet<usize>> = new.iter().map(|output| writer.definitions_used(output)).collect();
    let texts = threads::map(new.iter().zip(&carried), |(output, definitions)| writer.new_file(output, definitions));
    let created =
        new.iter().zip(texts).fold(Change::default(), |change, (output, text)| change.create(&output.file, text));
    let source = &layout.split.source;
    if source.is_rule
        && source.name == source.path
        && layout.outputs[0].entries.is_empty()
        && source.document.frontmatter.is_none()
    {
        return created.delete(&source.path);
    }
    created.edits(&source.path, writer.source_edits(&carried.into_iter().flatten().collect()))
}

struct Writer<'a> {
    project: &'a Project,
    layout: &'a Layout<'a>,
    document: &'a Document,
    /// The index of each link definition, by its label.
    labels: FxHashMap<String, usize>,
    /// The piece of each heading, and a file that holds it, by its anchor.
    anchors: FxHashMap<String, (usize, &'a str)>,
}

fn labels_in(text: &str) -> impl Iterator<Item = String> {
    let labels = regex!(r"\[((?:[^\[\]\\]|\\.)+)\]").captures_iter(text);
    labels.map(|label| text::on_one_line(&label[1]).to_lowercase())
}

/// The anchor that GitHub gives a heading.
fn anchor(title: &str) -> String {
    title.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

impl<'a> Writer<'a> {
    fn new(project: &'a Project, layout: &'a Layout) -> Self {
        let (document, outline) = (&*layout.split.source.document, &layout.split.outline);
        let definitions = document.markdown().definitions.iter().enumerate();
        let labels = definitions
            .filter_map(|(index, span)| Some((labels_in(&document.text[span.clone()]).next()?, index)))
            .collect();
        let mut anchors = FxHashMap::default();
        for output in &layout.outputs {
            for &at in output.entries.keys().filter(|&&at| matches!(outline.pieces[at].kind, Kind::Heading(_))) {
                let first = anchors
                    .entry(anchor(&outline.nodes[outline.pieces[at].node].title))
                    .or_insert((at, output.file.as_str()));
                *first = if at < first.0 { (at, &output.file) } else { *first };
            }
        }
        Self { project, layout, document, labels, anchors }
    }

    fn span(&self, piece: usize) -> Span {
        self.layout.split.outline.pieces[piece].span.clone()
    }

    /// The link definitions that the text of `output` may refer to.
    fn definitions_used(&self, output: &Output) -> BTreeSet<usize> {
        let pieces = &self.layout.split.outline.pieces;
        let texts = output
            .entries
            .keys()
            .filter(|&&at| !self.labels.is_empty() && output.has(at) && pieces[at].kind != Kind::Definition);
        texts
            .flat_map(|&at| labels_in(&self.document.text[self.span(at)]))
            .filter_map(|label| self.labels.get(&label).copied())
            .collect()
    }

    /// What the imports and links in `span` need, to work from `output`.
    fn link_edits(&self, output: &Output, span: Span) -> Vec<Edit> {
        let file = self.project.real_place(&output.file);
        let to_heading = |link: &Span| {
            let written = self.document.text[link.clone()].strip_prefix('#')?;
            let (_, home) = self
                .anchors
                .get(&*percent_encoding::percent_decode_str(written).decode_utf8_lossy())
                .filter(|(at, _)| !output.has(*at))?;
            Some(Edit::insert(
                link.start,
                link_destination(&self.project.relative(path::parent(&file), &self.project.real_place(home))),
            ))
        };
        let mut edits =
            Rebase::new(self.project, self.document, &self.layout.split.source.path, &file).edits(span.clone());
        edits.extend(
            starting_in(&self.document.markdown().destinations, |link| link.start, &span).iter().filter_map(to_heading),
        );
        edits
    }

    fn moved(&self, output: &Output, span: Span) -> String {
        let text = &self.document.text;
        edited(text, span.clone(), &self.link_edits(output, span.clone())).unwrap_or_else(|| text[span].into())
    }

    fn new_file(&self, output: &Output, definitions: &BTreeSet<usize>) -> String {
        let (source, split) = (&self.document.text, self.layout.split);
        let (mut body, mut next) = (String::new(), None);
        for (&at, entry) in &output.entries {
            if entry.has_piece {
                body += &if next == Some(at) { String::new() } else { self.gap(&body) };
                body += &self.moved(output, self.span(at));
            }
            if let Some(pointer) = &entry.pointer {
                body += &(self.gap(&body) + pointer);
            }
            next = entry.pointer.is_none().then_some(at + 1);
        }
        let line_end = text::line_end(source);
        if !definitions.is_empty() {
            let lines: Vec<_> = definitions
                .iter()
                .map(|&index| self.moved(output, self.document.markdown().definitions[index].clone()))
                .collect();
            body += &(self.gap(&body) + &lines.join(line_end));
        }
        let body = format!("{}{line_end}", body.trim_end_matches(['\r', '\n']));
        match &output.place {
            Place::Rule(paths) => {
                text::with_line_ends_of(source, &format!("---\n{}---\n\n", yaml::paths_field(paths))) + &body
            }
            Place::Skill => {
                let about = || format!("{}. Use when a task concerns this.", split.title(output.node));
                skill::text(
                    &output.file,
                    &split.decisions[&output.node].description.clone().unwrap_or_else(about),
                    false,
                    &body,
                )
            }
            Place::Page | Place::Stay => body,
        }
    }

    /// What has to follow `before` for a new block to begin.
    fn gap(&self, before: &str) -> String {
        let words = before.trim_end_matches(text::is_space);
        let missing =
            if words.is_empty() { 0 } else { 2usize.saturating_sub(before[words.len()..].matches('\n').count()) };
        text::line_end(&self.document.text).repeat(missing)
    }

    /// Takes out what has moved, and the `carried` link definitions that nothing here uses any more.
    fn source_edits(&self, carried: &BTreeSet<usize>) -> Vec<Edit> {
        let (source, output) = (&self.document.text, &self.layout.outputs[0]);
        let pieces = &self.layout.split.outline.pieces;
        let definitions = &self.document.markdown().definitions;
        let unused: Vec<Span> =
            carried.difference(&self.definitions_used(output)).map(|&index| definitions[index].clone()).collect();
        let is_spare = |at: usize| {
            let found = starting_in(&unused, |span| span.start, &pieces[at].span);
            pieces[at].pin.is_none()
                && found.iter().any(|span| source[span.clone()].trim() == source[self.span(at)].trim())
        };
        let stays: Vec<bool> = (0..pieces.len()).map(|at| output.has(at) && !is_spare(at)).collect();
        let pointer = |at: usize| output.entries.get(&at).and_then(|entry| entry.pointer.as_deref());
        let (mut edits, mut at) = (Vec::new(), 0);
        while at < pieces.len() {
            let from = at + usize::from(stays[at]);
            let to = (from..pieces.len()).find(|&next| stays[next]).unwrap_or(pieces.len());
            if stays[at] && !self.document.markers().is_generated(&pieces[at].span) {
                edits.extend(self.link_edits(output, self.span(at)));
            }
            let pointers: Vec<&str> = (at..to).filter_map(pointer).collect();
            if from < to || !pointers.is_empty() {
                let start_of = |at: usize| pieces.get(at).map_or(source.len(), |piece| piece.span.start);
                edits.push(self.close_gap(start_of(from)..start_of(to), &pointers));
            }
            at = to;
        }
        if let (true, Place::Rule(paths)) = (self.layout.gains_paths(), &output.place) {
            edits.insert(0, append::field(self.document, &yaml::paths_field(paths)));
        }
        edits
    }

    /// Replaces `gone` with `pointers`, leaving a blank line between blocks and the file's end as it was.
    fn close_gap(&self, gone: Span, pointers: &[&str]) -> Edit {
        let (source, body) = (&self.document.text, self.document.body());
        let (before, line_end) = (&source[body.start..gone.start], text::line_end(source));
        let mut filling = self.gap(before)
            + &pointers.iter().map(|pointer| format!("{pointer}{line_end}{line_end}")).collect::<String>();
        if gone.end < source.len() {
            return Edit::new(gone, filling);
        }
        let start =
            if pointers.is_empty() { body.start + before.trim_end_matches(['\r', '\n']).len() } else { gone.start };
        filling.truncate(filling.trim_end().len());
        let has_text = start > body.start || !filling.is_empty();
        Edit::new(start..gone.end, filling + if has_text && source.ends_with('\n') { line_end } else { "" })
    }
}
