//! What a passage says that may point at files. Nothing here knows the project.

use std::collections::BTreeMap;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::Passage;
use super::kinds::{self, FAMILIES, Families};
use super::words::{self, Topic};

/// Fence languages that hold commands to run.
const SHELLS: &[&str] = &["sh", "bash", "zsh", "shell", "console", "powershell", "cmd", "bat"];

/// Programs with which a command usually starts.
const RUNNERS: &[&str] = &[
    "npm", "npx", "pnpm", "yarn", "bun", "bunx", "deno", "node", "make", "just", "task", "mise", "cargo", "go", "uv",
    "pip", "poetry", "python", "python3", "pytest", "docker", "docker-compose", "kubectl", "git", "gh", "dotnet",
    "mvn", "./gradlew", "gradle", "bundle", "composer", "php", "mix", "flutter", "cd",
];

const MAX_SUFFIXES: usize = 12;

/// Words that make a title read well and say nothing of its subject.
const FILLERS: &str = "rule rules convention conventions guide guides guideline guidelines standard standards pattern patterns best practices \
                       development code coding general project notes reference and the for of in to with how new";

/// Something to look up in the project.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Clue {
    /// A path or file name, perhaps partial.
    Path(String),
    /// An identifier or package, which may be the name of a file or folder.
    Name(String),
    /// The same, as it may occur in source text.
    Symbol(String),
    /// A word of the prose, which may be the name of a folder.
    Word(String),
    /// A word of the title, as it may occur in source text.
    Subject(String),
}

/// Clues of one sort are pooled in a channel, and the channels are weighed against each other.
pub(super) mod channel {
    pub(crate) const PATH: usize = 0;
    pub(crate) const NAME: usize = 1;
    pub(crate) const SYMBOL: usize = 2;
    pub(crate) const WORD: usize = 3;
    pub(crate) const SUBJECT: usize = 4;
}

pub(super) type PerChannel = [f32; 5];

impl Clue {
    pub(super) fn channel(&self) -> usize {
        match self {
            Self::Path(_) => channel::PATH,
            Self::Name(_) => channel::NAME,
            Self::Symbol(_) => channel::SYMBOL,
            Self::Word(_) => channel::WORD,
            Self::Subject(_) => channel::SUBJECT,
        }
    }

    pub(super) fn text(&self) -> &str {
        let (Self::Path(text) | Self::Name(text) | Self::Symbol(text) | Self::Word(text) | Self::Subject(text)) = self;
        text
    }
}

pub(super) type PerFamily = [f32; FAMILIES.len()];

pub(super) struct Clues {
    /// Each clue with how often it is given.
    pub counts: BTreeMap<Clue, f32>,
    /// The words of the title and of those above it, in lower case.
    pub title: Vec<String>,
    pub has_general_title: bool,
    /// The paths in the title.
    pub title_paths: Vec<String>,
    /// The literal words of patterns for file names, such as `*.service.ts`.
    pub suffixes: Vec<String>,
    pub title_families: Families,
    /// The languages that subheadings start with, but for those about tests.
    pub heading_families: Families,
    /// Code blocks by language.
    pub fences: PerFamily,
    /// Mentions of a language, its tools or its extension.
    pub mentions: PerFamily,
    /// Mentions of each of [`Topic::ALL`].
    topics: [f32; Topic::ALL.len()],
    words: f32,
    pub bytes: f32,
    pub subheadings: f32,
    /// Bytes of commands to run.
    command_bytes: f32,
    /// Bytes in code blocks of a programming language.
    pub code_bytes: f32,
    pub table_bytes: f32,
    /// Bytes in numbered lists, which are mostly the steps of a workflow.
    pub step_bytes: f32,
}

/// Where in a passage some text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Prose,
    Heading,
    Span,
    Code,
    Commands,
}

impl Clues {
    pub(super) fn new(Passage { title, context, text }: &Passage) -> Self {
        let mut clues = Self {
            counts: BTreeMap::new(),
            title: Vec::new(),
            has_general_title: false,
            title_paths: Vec::new(),
            suffixes: Vec::new(),
            title_families: 0,
            heading_families: 0,
            fences: [0.0; _],
            mentions: [0.0; _],
            topics: [0.0; _],
            words: 0.0,
            bytes: text.len().max(1) as f32,
            subheadings: 0.0,
            command_bytes: 0.0,
            code_bytes: 0.0,
            table_bytes: 0.0,
            step_bytes: 0.0,
        };
        clues.read_title(title);
        // `GitHub workflows` are files; a `Git workflow` is not.
        let names_files = |word: &str| word == "workflows" && clues.title_names(Topic::Automation);
        clues.has_general_title = clues.title.iter().any(|word| words::is_general(word) && !names_files(word));
        clues.read_title(context);
        clues.read_body(text);
        clues
    }

    fn read_title(&mut self, title: &str) {
        for token in tokens(title) {
            self.title_families |= kinds::families_named(&token.to_lowercase().replace('.', ""));
            if token.eq_ignore_ascii_case(".net") {
                self.title_families |= kinds::families_named("dotnet");
            }
            // `CI/CD` and `Node.js` are not paths.
            if token.contains(['/', '.']) && (token.ends_with('/') || title.contains('`')) {
                self.title_paths.extend(path_in(token));
            }
        }
        // `GitHub` is one word, but `OrderService` may be two.
        let whole = title.split(|c: char| !c.is_ascii_alphanumeric());
        for word in
            words::words(title).chain(whole.filter(|word| title.is_ascii() || word.len() > 3)).map(str::to_lowercase)
        {
            if word.len() > 1
                && !word.starts_with(|c: char| c.is_ascii_digit())
                && !self.title.contains(&word)
                && !FILLERS.split(' ').any(|filler| filler == word)
            {
                self.title_families |= kinds::families_named(&word);
                self.counts.insert(Clue::Subject(word.clone()), 1.0);
                self.suffixes.extend((word == "storybook").then(|| "stories".to_owned()));
                self.title.push(word);
            }
        }
    }

    fn read_body(&mut self, text: &str) {
        let mut setting = Setting::Prose;
        let events = Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter();
        for (event, range) in pulldown_cmark::TextMergeWithOffset::new(events) {
            let bytes = range.len() as f32;
            match event {
                Event::Start(Tag::CodeBlock(kind)) => setting = self.open_code(&kind, &text[range]),
                Event::Start(Tag::Heading { .. }) => {
                    if range.start > 0 {
                        self.read_subheading(&text[range]);
                    }
                    setting = Setting::Heading;
                }
                Event::End(TagEnd::CodeBlock | TagEnd::Heading(_)) => setting = Setting::Prose,
                Event::Start(Tag::Table(_)) => self.table_bytes += bytes,
                Event::Start(Tag::List(Some(_))) => self.step_bytes += bytes,
                Event::Start(Tag::Link { dest_url, .. }) => self.read(&dest_url, Setting::Prose),
                Event::Code(code) if is_command(&code) => {
                    self.command_bytes += bytes * 2.0;
                    self.read(&code, Setting::Commands);
                }
                Event::Code(code) => self.read(&code, Setting::Span),
                Event::Text(words) | Event::Html(words) => self.read(&words, setting),
                _ => {}
            }
        }
    }

    fn read_subheading(&mut self, heading: &str) {
        let lower = heading.to_lowercase();
        self.subheadings += 1.0;
        if !words::words(&lower).any(|word| Topic::Tests.is_named(word)) {
            self.heading_families |= words::words(&lower).next().map_or(0, kinds::families_named);
        }
    }

    fn open_code(&mut self, kind: &CodeBlockKind, block: &str) -> Setting {
        let language = match kind {
            CodeBlockKind::Fenced(info) => tokens(info).next().unwrap_or("").to_lowercase(),
            CodeBlockKind::Indented => String::new(),
        };
        if SHELLS.contains(&language.as_str()) || language.is_empty() && block.lines().any(is_command) {
            self.command_bytes += block.len() as f32;
            return Setting::Commands;
        }
        let families = kinds::families_named(&language) | kinds::family_of(&language).map_or(0, |family| 1 << family);
        if families == 0 {
            return Setting::Prose;
        }
        self.code_bytes += block.len() as f32;
        // JSX is often fenced as plain TypeScript or JavaScript.
        let has_jsx = families & kinds::families_named("javascript") != 0
            && (block.contains("/>") || block.contains("className="));
        add(&mut self.fences, if has_jsx { kinds::families_named("react") } else { families });
        Setting::Code
    }

    fn read(&mut self, text: &str, setting: Setting) {
        for token in tokens(text).filter(|token| !token.contains("//")) {
            let extension = token.rsplit_once('.').and_then(|(_, extension)| kinds::family_of(extension));
            // `*.py` speaks of a kind of file; `setup.py` of one file.
            if let Some(family) = extension.filter(|_| token.starts_with('.') || token.contains('*')) {
                self.mentions[family] += 1.0;
            }
            let is_new = |suffix: &String| self.suffixes.len() < MAX_SUFFIXES && !self.suffixes.contains(suffix);
            self.suffixes.extend(extension.and_then(|_| suffix_in(token)).filter(is_new));
            let names_file = extension.is_some() || token.ends_with("file") || token.starts_with('.');
            // In prose, one slash between words means "or".
            let has_folder =
                token.ends_with('/') || token.matches('/').count() > usize::from(setting == Setting::Prose);
            if (names_file || has_folder)
                && let Some(path) = path_in(token)
            {
                self.count(Clue::Path(path), if setting == Setting::Commands { 0.5 } else { 1.0 });
            }
            if setting != Setting::Commands && extension.is_none() {
                self.read_names(token, setting);
            }
        }
        if setting != Setting::Code {
            self.read_words(text, if setting == Setting::Heading { 3.0 } else { 1.0 });
        }
    }

    fn read_names(&mut self, token: &str, setting: Setting) {
        let is_code = matches!(setting, Setting::Span | Setting::Code);
        for name in token.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-')) {
            let name = name.trim_matches(['-', '_']);
            let is_compound = words::words(name).nth(1).is_some();
            if name.len() >= 4 && (is_code || is_compound && !name.contains('-')) {
                if is_compound || setting == Setting::Span && !token.contains('/') {
                    self.count(Clue::Name(name.to_owned()), 1.0);
                }
                self.count(Clue::Symbol(name.to_owned()), if is_compound { 1.0 } else { 0.3 });
            }
        }
    }

    fn read_words(&mut self, text: &str, weight: f32) {
        for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1) {
            let lower = word.to_lowercase();
            self.words += weight;
            // The verb is commoner than the language.
            if word != "go" {
                add(&mut self.mentions, kinds::families_named(&lower));
            }
            for part in words::words(&lower) {
                for (count, topic) in self.topics.iter_mut().zip(Topic::ALL) {
                    *count += weight * f32::from(topic.is_named(part));
                }
                self.count(Clue::Word(part.to_owned()), weight);
            }
        }
    }

    fn count(&mut self, clue: Clue, weight: f32) {
        *self.counts.entry(clue).or_default() += weight;
    }

    /// The part of the passage that is commands to run.
    pub(super) fn commands(&self) -> f32 {
        (self.command_bytes / self.bytes).min(1.0)
    }

    pub(super) fn title_names(&self, topic: Topic) -> bool {
        self.title.iter().any(|word| topic.is_named(word))
    }

    /// How much the body dwells on a topic, from 0 to 1.
    pub(super) fn dwells_on(&self, topic: Topic) -> f32 {
        (self.topics[topic as usize] / (self.words + 50.0) * 20.0).min(1.0)
    }
}

fn add(counts: &mut PerFamily, mut families: Families) {
    while families != 0 {
        counts[families.trailing_zeros() as usize] += 1.0;
        families &= families - 1;
    }
}

pub(crate) fn is_command(line: &str) -> bool {
    line.trim_start_matches(['$', ' ']).split_once(' ').is_some_and(|(program, _)| RUNNERS.contains(&program))
}

/// Runs of the characters that paths and identifiers are made of.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_part = |c: char| match c {
        '_' | '-' | '.' | '/' | '@' | '*' | '[' | ']' | '(' | ')' | '<' | '>' | '{' | '}' | '$' | '+' | '#' | '~' => {
            true
        }
        _ => !words::is_wide(c) && c.is_alphanumeric(),
    };
    text.split(move |c| !is_part(c))
        .map(|token| token.trim_start_matches(['(', '[', '<', '{']).trim_end_matches(['.', ')', ']', '>', '}']))
        .filter(|token| (1..200).contains(&token.len()))
}

/// The word before the extension in `*.service.ts`, `.stories.tsx` or `<Name>Controller.php`.
fn suffix_in(token: &str) -> Option<String> {
    let (base, _) = token.rsplit('/').next()?.rsplit_once('.')?;
    let literal = base.rsplit_once(['*', '>', '}', ']']).map(|(_, literal)| literal).or(base.strip_prefix('.'))?;
    words::words(literal).last().filter(|word| word.len() > 2).map(str::to_lowercase)
}

/// The literal path in a token: no alias in front, and nothing from the first wildcard or placeholder on.
fn path_in(token: &str) -> Option<String> {
    let is_literal = |part: &&str| !part.is_empty() && !part.contains(['*', '<', '{']);
    let parts = token.split('/').skip_while(|part| !is_literal(part) || matches!(*part, "." | ".." | "@" | "~" | "#"));
    let path = parts.take_while(is_literal).collect::<Vec<_>>().join("/");
    let path = path.trim_start_matches(['@', '$', '#']);
    (path.len() > 1).then(|| path.to_owned())
}
