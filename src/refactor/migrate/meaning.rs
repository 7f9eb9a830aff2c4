//! What a source says, and when its own tool applies it.

use super::sources::{Form, Source, Tool};
use super::{Options, patterns};
use crate::project::Project;
use crate::syntax::fields::Field;
use crate::syntax::frontmatter::{self, Block};
use crate::syntax::{Document, path, secrets, text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timing {
    Always,
    /// For these patterns, in the client's spelling.
    Scoped(Vec<String>),
    /// When the model finds the description relevant.
    OnRequest,
    ByHand,
}

impl Timing {
    pub(super) fn is_skill(&self) -> bool {
        matches!(self, Self::OnRequest | Self::ByHand)
    }
}

pub(super) struct Rule {
    pub source: Source,
    pub real: String,
    pub is_private: bool,
    /// The text without its frontmatter. It starts with a line end, so that no rule line is taken for more.
    pub body: Document,
    pub timing: Timing,
    pub description: Option<String>,
    /// The frontmatter's comments, and its fields that no tool acts on.
    pub notes: Vec<String>,
    /// What has no equivalent.
    pub losses: Vec<String>,
}

/// The fields that decide when a rule applies, as `Field::plain_key` spells them.
const UNDERSTOOD: &[&str] = &["description", "alwaysapply", "trigger", "inclusion"];

impl Rule {
    /// Or why `source` cannot be converted.
    pub(super) fn read(project: &Project, source: &Source, options: &Options) -> Result<Self, String> {
        let (real, _) = project.resolve(&source.name).ok_or("it is a symlink that leads nowhere")?;
        if path::is_absolute(&real) {
            return Err("it is a symlink that leads out of the project".into());
        }
        if secrets::is_secret_file(&real) && real != source.name {
            return Err("it is a symlink to a file that is named like a secret".into());
        }
        let document = project.read(&real).map_err(|error| format!("it cannot be read: {error}"))?;
        if !document.is_text() {
            return Err("it is not UTF-8 text".into());
        }
        if text::has_only_cr(&document.text) {
            return Err("its lines end in CR alone; save it with LF or CRLF".into());
        }
        if let Some(excess) = document.excess() {
            return Err(excess.into());
        }
        let (text, block) = (&document.text, header(&document, source.form));
        let span = block.as_ref().map_or(text.len()..text.len(), Block::span);
        let fields = Fields { text, all: block.as_ref().map(|block| block.fields(text)).unwrap_or_default() };
        let mut losses = Vec::from_iter(fields.word("excludeagent").map(|_| "`excludeAgent` has no equivalent".into()));
        let timing = match source.form {
            Form::Rule => fields.timing(source.tool, &mut losses)?,
            Form::Workflow => Timing::ByHand,
            _ => Timing::Always,
        };
        let is_grouped = |field: &&Field| field.names_a_scope() && field.is_grouped(text);
        if let (Timing::Scoped(_), Some(field)) = (&timing, fields.all.iter().find(is_grouped)) {
            return Err(format!("its `{}` has keys of its own, which `paths` cannot have", field.key));
        }
        let is_spare = |field: &Field| !UNDERSTOOD.contains(&field.plain_key().as_str()) && !field.names_a_scope();
        Ok(Self {
            is_private: project.is_private(&real) || project.is_private(&project.real_place(&source.name)),
            body: Document::new(
                [text::line_end(text), &text[text::start(text)..span.start], &text[span.end..]].concat(),
            ),
            timing: match timing {
                Timing::Scoped(written) => patterns::translate(project, source, &written, options)?,
                other => other,
            },
            description: fields.word("description"),
            notes: block.map(|block| block.notes(text, &fields.all, is_spare)).unwrap_or_default(),
            source: source.clone(),
            real,
            losses,
        })
    }
}

/// The frontmatter as its author meant it. A file that needs none may be YAML throughout, so there it must be fenced.
fn header(document: &Document, form: Form) -> Option<Block> {
    let text = &document.text;
    let is_fenced = |block: &Block| !block.open.is_empty() && !block.close.is_empty();
    let empty = || document.frontmatter.clone().filter(|block| text[block.yaml.clone()].trim().is_empty());
    frontmatter::intended(text).filter(|block| form == Form::Rule || is_fenced(block)).or_else(empty)
}

struct Fields<'a> {
    text: &'a str,
    all: Vec<Field>,
}

impl Fields<'_> {
    fn get(&self, plain_key: &str) -> Option<&Field> {
        self.all.iter().rfind(|field| field.plain_key() == plain_key)
    }

    fn word(&self, plain_key: &str) -> Option<String> {
        let value = self.get(plain_key)?.scalar(self.text);
        (value.contains(char::is_alphanumeric) && value != "null").then_some(value)
    }

    fn choice(&self, plain_key: &str) -> Option<String> {
        Some(self.get(plain_key)?.choice(self.text)).filter(|word| !word.is_empty() && word != "null")
    }

    /// The patterns under the tool's own key, or else under another tool's.
    fn patterns(&self, own_key: &str) -> Option<Timing> {
        let scopes = self.get(own_key).into_iter().chain(self.all.iter().filter(|field| field.names_a_scope()));
        scopes.map(|field| field.patterns(self.text)).find(|patterns| !patterns.is_empty()).map(Timing::Scoped)
    }

    fn timing(&self, tool: Tool, losses: &mut Vec<String>) -> Result<Timing, String> {
        let on_request = || if self.word("description").is_some() { Timing::OnRequest } else { Timing::ByHand };
        let is_always = || self.get("alwaysapply").and_then(|field| field.flag(self.text)) == Some(true);
        let scoped = |key: &str| self.patterns(key).ok_or("it applies to matching files, but names no pattern".into());
        match tool {
            Tool::Cursor if is_always() => Ok(Timing::Always),
            Tool::Cursor => Ok(self.patterns("globs").unwrap_or_else(on_request)),
            Tool::Copilot => Ok(self.patterns("applyto").unwrap_or_else(on_request)),
            Tool::Windsurf => match self.choice("trigger").as_deref() {
                Some("alwayson" | "always") => Ok(Timing::Always),
                Some("glob" | "globs") => scoped("globs"),
                Some("modeldecision" | "agent") => Ok(Timing::OnRequest),
                Some("manual") => Ok(Timing::ByHand),
                Some(_) => Err("its `trigger` is none that Windsurf documents".into()),
                None if is_always() => Ok(Timing::Always),
                None => Ok(self.patterns("globs").unwrap_or_else(|| {
                    losses.push("it has no `trigger`, so it is taken to apply on request".into());
                    on_request()
                })),
            },
            Tool::Kiro => match self.choice("inclusion").as_deref() {
                None | Some("always") => Ok(Timing::Always),
                Some("filematch") => scoped("filematchpattern"),
                Some("auto") => Ok(Timing::OnRequest),
                Some("manual") => Ok(Timing::ByHand),
                Some(_) => Err("its `inclusion` is none that Kiro documents".into()),
            },
            Tool::Cline => Ok(match self.get("paths") {
                Some(field) if !field.patterns(self.text).is_empty() => Timing::Scoped(field.patterns(self.text)),
                Some(field) if self.text[field.value.clone()].trim_start().starts_with('[') => Timing::ByHand,
                _ => Timing::Always,
            }),
            Tool::Gemini | Tool::Agents => Ok(Timing::Always),
        }
    }
}
