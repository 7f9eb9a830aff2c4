//! Finds the `@` tokens that are meant as imports and do not work, and keeps the readings that the tree confirms.
//!
//! Most `@words` in prose are packages, decorators and people, so a token counts only on evidence.

pub(crate) use super::readings::Slip;
use super::readings::{self, Extent};
use crate::checks::{Context, File};
use crate::loader::is_importable;
use crate::project::Kind;
use crate::syntax::imports::{self, FORGIVEN};
use crate::syntax::{Span, path, secrets, span_at, text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Problem {
    /// It would load if it were written properly.
    Misspelt,
    /// An HTML block hides it, however it is written.
    Hidden(Span),
    Missing,
    Folder,
    Glob,
    UnknownType,
}

#[derive(Clone)]
pub(crate) struct Reference {
    pub file: File,
    /// All that a repair replaces.
    pub span: Span,
    pub problem: Problem,
    /// Where the best reading points, with no symlink followed.
    pub target: String,
    /// The path as written, without quotes.
    pub written: String,
    /// Sorted; the first names the check that reports it.
    pub slips: Vec<Slip>,
    /// Why the best reading is not the only one.
    pub doubt: Option<String>,
    fragment: String,
    punctuation: String,
}

impl Reference {
    pub(crate) fn source(&self) -> &str {
        &self.file.text()[self.span.clone()]
    }

    /// Whether the words around it show the token off, more than they use it.
    pub(crate) fn is_example(&self) -> bool {
        self.opens_a_quotation() || is_shown_as_wrong(&self.file.text()[..self.span.start])
    }

    /// Whether this is the first word of a quoted sentence, and its only `@`.
    fn opens_a_quotation(&self) -> bool {
        let text = self.file.text();
        let marks = text[..self.span.start].chars().next_back().and_then(text::closing_quotes);
        let (Some(marks), rest) = (marks, &text[self.span.end..]) else { return false };
        let (words, end) = rest.split_at(rest.find(|c| marks.contains(c) || "@＠\n".contains(c)).unwrap_or(rest.len()));
        end.starts_with(|c| marks.contains(c)) && words.contains(char::is_alphabetic)
    }

    /// What replaces `span` so that it imports `target`.
    pub(crate) fn respelt(&self, cx: &Context, target: &str) -> String {
        let relative = cx.project.relative(path::parent(&self.file.path), target);
        let start = if self.written.starts_with("./") && !relative.starts_with("..") { "./" } else { "" };
        self.padded(&(imports::spell(&format!("{start}{relative}")) + &self.fragment), path::is_markdown(target))
    }

    /// What replaces `span` so that it is plain code text.
    pub(crate) fn as_code(&self, code: &str) -> String {
        imports::code_span(&format!("{code}{}", self.fragment)) + &self.punctuation
    }

    /// `tokens` with whitespace wherever the client needs it.
    pub(crate) fn padded(&self, tokens: &str, is_markdown: bool) -> String {
        let (left, right) = touches(&self.file, &self.span, is_markdown);
        let right = right
            || (self.slips.contains(&Slip::Quoted) && touches(&self.file, &self.span, false).1)
            || !self.punctuation.is_empty();
        let space = |needed| if needed { " " } else { "" };
        [space(left), tokens, space(right), &self.punctuation].concat()
    }
}

/// Whether text touches `span` on the left and on the right, in a way that stops an import.
fn touches(file: &File, span: &Span, is_markdown: bool) -> (bool, bool) {
    let runs = &file.document.markdown().runs;
    let before = span_at(runs, span.start).map_or("", |run| &file.text()[run.start..span.start]);
    let after = span_at(runs, span.end - 1).map_or("", |run| &file.text()[span.end..run.end]);
    let left = before.ends_with(|c| !text::is_space(c));
    let after = if is_markdown && !left { after.trim_start_matches(FORGIVEN) } else { after };
    (left, after.starts_with(|c| !text::is_space(c)))
}

pub(crate) fn find(cx: &Context, file: &File) -> Vec<Reference> {
    let (text, body) = (file.text(), file.document.body());
    let signs = memchr::memchr2_iter(b'@', 0xEF, text.as_bytes())
        .filter(|at| *at >= body.start && text[*at..].starts_with(['@', '＠']));
    let mut found: Vec<Reference> = Vec::new();
    for at in signs {
        if found.last().is_none_or(|last| last.span.end <= at) {
            found.extend(
                read(cx, file, at)
                    .filter(|reference| found.last().is_none_or(|last| last.span.end <= reference.span.start)),
            );
        }
    }
    found
}

fn read(cx: &Context, file: &File, at: usize) -> Option<Reference> {
    let markdown = file.document.markdown();
    let html = span_at(&markdown.html, at);
    if markdown.is_verbatim(at) || html.or(span_at(&markdown.runs, at)).is_none() || works(cx, file, at) {
        return None;
    }
    // An address, a URL, an escaped or a struck-out import.
    let in_word = file.text()[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "/\\.-_+=%@~$".contains(c));
    if in_word && span_at(&markdown.runs, at).is_none_or(|run| run.start != at) {
        return None;
    }
    let extents = readings::extents(file.text(), at);
    let mut reference = confirmed(cx, file, &extents).or_else(|| unconfirmed(cx, file, &extents))?;
    if secrets::is_secret_file(&reference.target)
        || cx.project.real_file(&reference.target).as_ref() == Some(&file.path)
    {
        return None;
    }
    if let Some(block) = html {
        reference.problem = (reference.problem == Problem::Misspelt).then(|| Problem::Hidden(block.clone()))?;
    }
    Some(reference)
}

/// Whether the client finds a file for the token at `at`, or looks for it outside the project.
fn works(cx: &Context, file: &File, at: usize) -> bool {
    let imports = file.document.imports();
    imports[imports.partition_point(|import| import.span.start < at)..]
        .iter()
        .take_while(|import| import.span.start == at)
        .any(|import| {
            let target = cx.model.import_target(cx.project, &file.path, &import.path);
            match path::is_absolute(&target) && !path::is_absolute(&file.path) {
                true => {
                    import.path.starts_with("~/")
                        || (import.path.starts_with("..") && !path::is_within(&file.path, ".claude"))
                        || !path::is_markdown(&target)
                }
                false => is_importable(&target) && cx.project.real_file(&target).is_some(),
            }
        })
}

fn reference(file: &File, extent: &Extent, problem: Problem, target: String, mut slips: Vec<Slip>) -> Reference {
    let (left, right) = touches(file, &extent.span, path::is_markdown(&target));
    slips.extend(&extent.slips);
    slips.extend((left || right).then_some(Slip::Glued).filter(|_| !slips.contains(&Slip::Quoted)));
    slips.extend(
        (!extent.written.starts_with(|c: char| c.is_ascii_alphanumeric() || "._-/\\".contains(c)))
            .then_some(Slip::FirstLetter),
    );
    slips.sort();
    slips.dedup();
    let (written, fragment, punctuation) = (extent.written.into(), extent.fragment.into(), extent.punctuation.into());
    Reference {
        file: file.clone(),
        span: extent.span.clone(),
        problem,
        target,
        written,
        slips,
        doubt: None,
        fragment,
        punctuation,
    }
}

/// The folders that the author may have written a path from: the file's own first, then the likeliest others.
fn origins(file: &File) -> Vec<&str> {
    let own = path::parent(&file.path);
    let others = [file.base.as_str(), "", path::parent(&file.name)].into_iter().chain(path::ancestors(own));
    let mut folders = vec![own];
    if path::is_absolute(own) && path::name(own) == ".claude" {
        folders.push(path::parent(own));
    }
    for folder in others.filter(|folder| !path::is_absolute(&file.path) && !path::is_absolute(folder)) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

/// The reading that the tree confirms with the fewest assumptions.
fn confirmed(cx: &Context, file: &File, extents: &[Extent]) -> Option<Reference> {
    let mut found: Vec<Reference> = Vec::new();
    for extent in extents {
        for (spelling, slips) in
            readings::spellings(extent.written).into_iter().filter(|(spelling, _)| !path::is_absolute(spelling))
        {
            for (index, origin) in origins(file).into_iter().enumerate() {
                if index > 0
                    && found.iter().any(|reading| !reading.slips.contains(&Slip::Misrooted))
                    && !slips.contains(&Slip::LeadingSlash)
                {
                    break;
                }
                let wanted = cx.project.join(origin, &spelling);
                if path::is_absolute(&wanted) != path::is_absolute(&file.path) || cancels_words(cx, origin, &spelling) {
                    continue;
                }
                let alike = match path::extension(&spelling) {
                    Some(_) => cx.project.spellings(&wanted),
                    None if may_lack_extension(&spelling) && cx.project.kind(&wanted).is_none() => {
                        vec![format!("{wanted}.md")]
                    }
                    None => vec![wanted.clone()],
                };
                for target in alike {
                    let Some((_, kind)) = cx.project.resolve(&target) else { continue };
                    let from_elsewhere = index > 0 && !slips.contains(&Slip::LeadingSlash);
                    let more = [
                        from_elsewhere.then_some(Slip::Misrooted),
                        (target != wanted).then_some(if path::extension(&spelling).is_some() {
                            Slip::Case
                        } else {
                            Slip::Extension
                        }),
                    ];
                    let slips = slips.iter().copied().chain(more.into_iter().flatten()).collect();
                    let problem = match kind {
                        Kind::Folder => Problem::Folder,
                        _ if is_importable(&target) => Problem::Misspelt,
                        _ => Problem::UnknownType,
                    };
                    let mut reading = reference(file, extent, problem, target, slips);
                    if from_elsewhere
                        && origin != file.base
                        && !path::is_absolute(origin)
                        && (!origin.is_empty()
                            || !spelling.contains('/')
                            || spelling.starts_with('.') && !spelling.starts_with(".claude/"))
                    {
                        reading.doubt =
                            Some(format!("`{spelling}` may mean a file that is gone, and not `{}`", reading.target));
                    }
                    if reading.slips.contains(&Slip::Extension) {
                        reading.doubt = Some(format!("`{spelling}` may be a name, and not a path"));
                    }
                    found.extend(is_plausible(&reading).then_some(reading));
                }
            }
        }
    }
    let assumptions =
        |reading: &Reference| (reading.slips.contains(&Slip::Misrooted), reading.slips.contains(&Slip::Case));
    let fewest = found.iter().map(assumptions).min()?;
    found.retain(|reading| assumptions(reading) == fewest);
    let real = |reading: &Reference| cx.project.resolve(&reading.target);
    let rival = found
        .iter()
        .find(|other| real(other) != real(&found[0]))
        .map(|other| format!("it may mean `{}` instead", other.target));
    let mut best = found.swap_remove(0);
    best.doubt = rival.or(best.doubt.take()).or_else(|| other_purpose(&best).map(String::from));
    Some(best)
}

/// Whether a `..` takes back something that is no folder, as it would the words in `@ann wrote ../../a.md`.
fn cancels_words(cx: &Context, origin: &str, spelling: &str) -> bool {
    let before_climbs = spelling.match_indices("/..").map(|(at, _)| &spelling[..at]);
    before_climbs
        .filter(|before| path::name(before) != "..")
        .any(|before| !cx.project.is_folder(&cx.project.join(origin, before)))
}

/// What the words around a token suggest that it is for, if not for importing.
fn other_purpose(reading: &Reference) -> Option<&'static str> {
    let (before, after) = (&reading.file.text()[..reading.span.start], &reading.file.text()[reading.span.end..]);
    let has_line_number = after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if has_line_number || after.starts_with("'s") || after.starts_with("’s") {
        Some("it may only be meant to point at the file")
    } else if before.ends_with('[') && after.starts_with("](") {
        Some("it may only be the label of this link")
    } else {
        reading.is_example().then_some("it may be an example of what to type, or of what not to")
    }
}

fn is_shown_as_wrong(before: &str) -> bool {
    let start = before.char_indices().rev().take(40).take_while(|(_, c)| *c != '\n').last();
    let lead = before[start.map_or(before.len(), |(at, _)| at)..].to_lowercase();
    let forbids = ["not write", "n't write", "never write", "wrong:", "bad:", "incorrect:"];
    lead.contains(['❌', '✗']) || forbids.iter().any(|phrase| lead.contains(phrase))
}

/// `@docs/style` and `@README`, but not `@claude` or `@types`.
fn may_lack_extension(written: &str) -> bool {
    let is_shouted = written.chars().all(|c| c.is_ascii_uppercase() || c == '_') && written != "CLAUDE";
    !written.ends_with('/') && (is_shouted || written.contains('/'))
}

/// Whether a word that happens to name something in the tree is more likely a path than a package, alias or person.
fn is_plausible(reading: &Reference) -> bool {
    let written = &reading.written;
    let is_explicit = written.starts_with("./") || written.starts_with("../");
    let is_loose = reading.slips.contains(&Slip::Directive) && reading.source().starts_with("@ ");
    match reading.problem {
        _ if is_loose && !path::is_markdown(written) => false,
        _ if reading.slips.contains(&Slip::Extension) => true,
        Problem::Folder => {
            (written.ends_with('/') || is_explicit || stands_alone(reading))
                && !reading.slips.contains(&Slip::Quoted)
                && written.contains(char::is_alphanumeric)
        }
        _ if path::extension(written).is_none() => {
            is_explicit || path::name(written).starts_with(|c: char| c.is_ascii_uppercase() || c == '.')
        }
        // `@import "a.css"` and `import "@scope/a.js"` are other languages' imports.
        _ if reading.slips.contains(&Slip::Directive) => {
            path::is_markdown(written)
                || stands_alone(reading) && !path::has_extension(written, &["css", "scss", "sass", "less"])
        }
        _ => true,
    }
}

fn stands_alone(reading: &Reference) -> bool {
    let line = &reading.file.text()[reading.file.document.line_at(reading.span.start)];
    line.len() < reading.span.len() + 16 && line.trim().trim_start_matches(['-', '*', ' ']) == reading.source()
}

/// Whether this may be a mention and words that end in a file's name, as in `"@claude update a.md"`, or in a script
/// that has no spaces.
fn may_be_sentence(file: &File, extent: &Extent) -> bool {
    let words = extent.written.rsplit_once('.').map_or(extent.written, |(words, _)| words);
    let is_quoted_whole = !file.text()[extent.span.start..].starts_with(['@', '＠']);
    let first = words.split(['/', '\\']).next().unwrap_or(words);
    // Scripts from Thai onwards.
    let changes_script = first.contains(|c| c >= '\u{e00}') && first.contains(|c: char| c.is_ascii_alphabetic());
    let is_punctuation =
        |c: char| c == ':' || (c == ',' && !first.contains('{')) || !(c.is_ascii() || c.is_alphanumeric());
    (is_quoted_whole && words.contains(' ')) || changes_script || first.contains(is_punctuation)
}

/// A token that names nothing in the tree, but can only be a path.
fn unconfirmed(cx: &Context, file: &File, extents: &[Extent]) -> Option<Reference> {
    let is_closed = |extent: &&Extent| extent.slips.contains(&Slip::Quoted) && path::is_markdown(extent.written);
    let is_word =
        |extent: &&Extent| !extent.written.replace("\\ ", "").contains(' ') && !extent.slips.contains(&Slip::Directive);
    let extent = extents.iter().find(is_closed).or_else(|| extents.iter().find(is_word))?;
    let (written, slips) = readings::spellings(extent.written).pop()?;
    let has_choices = written.contains('{') && written.contains(',');
    let is_placeholder = written.contains(|c| "<>$|…\"'".contains(c) || (c == '{' && !has_choices))
        || ["file", "filename", "foo", "name"].contains(&path::stem(&written))
        || ["path/to", "...", "xxx", "XXX", "YYYY", "://"].iter().any(|mark| written.contains(mark));
    if is_placeholder
        || path::is_absolute(&written)
        || written.starts_with('~')
        || path::stem(&written).starts_with('.') && !written.contains('/')
    {
        return None;
    }
    let targets: Vec<_> = origins(file).iter().map(|origin| cx.project.join(origin, &written)).collect();
    let is_in_folder = |origin: &&str| {
        written.split_once('/').is_some_and(|(first, _)| cx.project.is_folder(&cx.project.join(origin, first)))
    };
    let is_rooted = origins(file).iter().any(is_in_folder);
    let is_outside = path::is_absolute(&targets[0]) && !path::is_absolute(&file.path);
    if is_outside || (!is_rooted && (slips.contains(&Slip::LeadingSlash) || may_be_sentence(file, extent))) {
        return None;
    }
    if written.contains('*') || has_choices {
        let is_glob = path::is_markdown(&written) && (is_rooted || !written.contains('/'));
        return is_glob.then(|| reference(file, extent, Problem::Glob, targets[0].clone(), slips));
    }
    // `@types/node/fs.d.ts` is a package's file, even beside a folder `types`.
    let has_folder = || {
        is_rooted
            && (written.starts_with('.')
                || written.starts_with("src/")
                || targets.iter().any(|target| cx.project.is_folder(path::parent(target))))
    };
    let is_route = written.contains(['[', ']', '(', ')']) && !is_rooted;
    let is_path = !is_route
        && (path::is_markdown(&written)
            || (has_folder() && path::extension(&written).is_some() && is_importable(&written)));
    // A fresh clone lacks ignored files and submodules.
    let may_be_absent = |target: &String| {
        cx.project.is_in_submodule(target) || (cx.project.is_ignored(target) && !cx.project.is_ignored(&file.path))
    };
    (is_path && !targets.iter().any(may_be_absent))
        .then(|| reference(file, extent, Problem::Missing, targets[0].clone(), slips))
}
