//! What a rule's frontmatter fields say that its author wants, and the edits that say it in the client's terms.

use super::patterns;
use crate::change::{Edit, edited};
use crate::checks::{Context, File};
use crate::refactor::append;
use crate::syntax::fields::{Field, Item};
use crate::syntax::frontmatter::Block;
use crate::syntax::markdown::{BlockKind, heading_title};
use crate::syntax::yaml::{self, Node};
use crate::syntax::{Document, fields, pattern, text};

/// The fields that list what a request is about, and those that say when a rule applies.
pub(crate) const KEYWORDS: &[&str] = &["triggerkeywords", "keywords", "triggers"];
pub(crate) const SWITCHES: &[&str] = &["alwaysapply", "trigger", "inclusion"];

/// The block and its fields, if the client sees it where its author put it.
fn sound_block(file: &File) -> Option<(&Block, &[Field])> {
    let (block, (meant, fields)) = (file.document.frontmatter.as_ref()?, file.document.intended()?);
    (meant.yaml == block.yaml).then_some((block, fields))
}

pub(crate) fn paths_fields(file: &File) -> Vec<Field> {
    sound_block(file).into_iter().flat_map(|(_, fields)| fields).filter(|field| field.key == "paths").cloned().collect()
}

/// Whether every YAML reader takes from `field`, as it stands in `text`, the patterns that its author listed.
pub(crate) fn reads_as_meant(text: &str, field: &Field) -> bool {
    let found = field.items(text);
    let value = text[field.value.clone()].trim_start();
    let is_alias = |item: &Item| {
        !item.quoted && item.text.strip_prefix('*').is_some_and(|name| text.contains(&format!("&{name}")))
    };
    if value.starts_with('&') || value.starts_with("!!") || found.items.iter().any(is_alias) {
        return true;
    }
    let read = field.parsed(text).filter(|node| !matches!(node, Node::Map(_))).map(|node| node.strings());
    !found.has_keys()
        && read
            .is_some_and(|values| values.iter().flat_map(|value| pattern::split_list(value)).eq(field.patterns(text)))
}

/// The edits that quote the bare items of `field`, if that is all that it needs.
pub(crate) fn quoting(text: &str, field: &Field) -> Option<Vec<Edit>> {
    let items = &field.items(text).items;
    let is_scalar = items
        .first()
        .is_some_and(|first| text[field.value.start..first.span.start].trim_matches([' ', '\t']).is_empty());
    let edits: Vec<_> = match (items.first(), items.last()) {
        (Some(first), Some(last)) if is_scalar && items.iter().all(|item| !item.quoted) => {
            let whole = first.span.start..last.span.end;
            vec![Edit::new(whole.clone(), yaml::quote(&text[whole]))]
        }
        _ => items
            .iter()
            .filter(|item| !item.quoted)
            .map(|item| Edit::new(item.span.clone(), yaml::quote(&item.text)))
            .collect(),
    };
    (!edits.is_empty() && is_mended_by(text, field, &edits)).then_some(edits)
}

/// Whether `field` reads as meant after `edits`, and lists what it did.
pub(crate) fn is_mended_by(text: &str, field: &Field, edits: &[Edit]) -> bool {
    edited(text, field.span.clone(), edits).is_some_and(|mended| {
        let again = fields::read(&mended, 0..mended.len());
        again
            .first()
            .is_some_and(|again| reads_as_meant(&mended, again) && again.patterns(&mended) == field.patterns(text))
    })
}

/// What Claude does with a rule as it stands.
pub(crate) fn timing(cx: &Context, file: &File) -> String {
    match cx.model.loads_of(&file.path).next() {
        Some(load) if !load.is_alive(cx.project) => "the rule never loads".into(),
        Some(load) if !load.when.is_scoped() => format!("the rule always loads {}, whatever is read", load.when),
        Some(load) => format!("the rule loads {}", load.when),
        None => "the rule never loads".into(),
    }
}

/// A rule's fields, sorted by what they ask for.
pub(crate) struct Wishes<'a> {
    file: &'a File,
    block: &'a Block,
    fields: &'a [Field],
}

/// The edits that leave a rule with no field but `paths`.
pub(crate) struct Conversion {
    pub edits: Vec<Edit>,
    /// The fields that go.
    pub dropped: Vec<Field>,
    /// The field that becomes `paths`.
    pub renamed: Option<Field>,
    pub doubt: Option<String>,
}

impl<'a> Wishes<'a> {
    pub(crate) fn of(file: &'a File) -> Option<Self> {
        sound_block(file).map(|(block, fields)| Self { file, block, fields })
    }

    fn field(&self, plain_keys: &[&str]) -> Option<&Field> {
        self.fields.iter().find(|field| plain_keys.contains(&field.plain_key().as_str()))
    }

    pub(crate) fn description(&self) -> Option<String> {
        self.field(&["description"]).map(|field| field.scalar(self.file.text())).filter(|value| !value.is_empty())
    }

    pub(crate) fn words(&self, plain_keys: &[&str]) -> Vec<String> {
        self.field(plain_keys).map(|field| field.patterns(self.file.text())).unwrap_or_default()
    }

    /// What the block says besides the fields with these keys, for a block that goes.
    pub(crate) fn notes(&self, plain_keys: &[&str]) -> Vec<String> {
        let is_spare = |field: &Field| !plain_keys.contains(&field.plain_key().as_str());
        self.block.notes(self.file.text(), self.fields, is_spare)
    }

    fn always_apply(&self) -> Option<bool> {
        let by_word =
            self.field(&["trigger", "inclusion"]).and_then(|field| match field.choice(self.file.text()).as_str() {
                "alwayson" | "always" => Some(true),
                "modeldecision" | "auto" | "manual" => Some(false),
                _ => None,
            });
        self.field(&["alwaysapply"]).and_then(|field| field.flag(self.file.text())).or(by_word)
    }

    fn scopes(&self) -> impl Iterator<Item = &Field> {
        let text = self.file.text();
        self.fields.iter().filter(|field| match field.names_a_scope() {
            true => !field.patterns(text).is_empty() && field.lists_a_scope(text),
            false => may_be_scope(text, field),
        })
    }

    /// The field that asks for loading on request, in a rule that has no scope.
    pub(crate) fn on_request(&self) -> Option<&Field> {
        let keywords = self.field(KEYWORDS).filter(|field| !field.patterns(self.file.text()).is_empty());
        let off = self.field(SWITCHES).filter(|_| self.always_apply() == Some(false));
        keywords.or(off).filter(|_| self.scopes().next().is_none() && self.always_apply() != Some(true))
    }

    /// With `shared`, another tool reads the fields, so they all stay.
    pub(crate) fn convert(&self, cx: &Context, shared: bool) -> Conversion {
        let text = self.file.text();
        let mut conversion = Conversion { edits: Vec::new(), dropped: Vec::new(), renamed: None, doubt: None };
        let is_kept =
            |field: &Field| shared || field.key == "paths" || cx.project.config.keep_fields.contains(&field.key);
        let meant = |field: &Field| -> Vec<String> {
            let repaired: Vec<_> =
                field.patterns(text).iter().map(|written| patterns::repaired(cx, self.file, written)).collect();
            repaired.iter().flat_map(|list| pattern::split_list(list)).map(String::from).collect()
        };
        let (own, mut others): (Vec<&Field>, Vec<&Field>) = self.scopes().partition(|field| field.key == "paths");
        others.sort_by_key(|field| !field.names_a_scope());
        let is_always_on = self.always_apply() == Some(true);
        match (own.last(), others.first()) {
            (Some(_), _) if is_always_on && !shared => {
                conversion.doubt = Some("the rule asks both to apply always and to have `paths`".into())
            }
            (Some(own), Some(other))
                if !shared
                    && patterns::matching(cx, self.file, &meant(own).join(","))
                        != patterns::matching(cx, self.file, &meant(other).join(",")) =>
            {
                conversion.doubt = Some(format!("`{}` and `paths` name different files", other.key));
            }
            (None, Some(other))
                if !is_always_on && pattern::Scope::new(&meant(other)).is_some() && meant(other) != ["**/*"] =>
            {
                let wanted = meant(other);
                let is_plain = !is_kept(other) && wanted == other.patterns(text) && reads_as_meant(text, other);
                let remarks = if is_kept(other) { String::new() } else { comments(text, other) };
                let field = replace(text, other, other, &(remarks + &yaml::paths_field(&wanted)));
                conversion.edits.push(match is_plain {
                    true => Edit::new(other.key_span.clone(), "paths"),
                    false if is_kept(other) => Edit::insert(self.block.yaml.end, field.text),
                    false => field,
                });
                // An empty `paths` would be a second key, and the last one wins.
                conversion.edits.extend(
                    self.fields
                        .iter()
                        .filter(|field| field.key == "paths")
                        .map(|field| replace(text, field, field, &comments(text, field))),
                );
                conversion.doubt = match others.get(1) {
                    _ if !patterns::is_alive(cx, self.file, &wanted.join(",")) => {
                        Some(format!("`{}` matches no file, so the rule would never load", other.key))
                    }
                    _ if has_settings(text, other) => {
                        Some(format!("`{}` has keys of its own, which `paths` cannot have", other.key))
                    }
                    _ if !other.names_a_scope() => {
                        Some(format!("`{}` may not be meant as the rule's scope", other.key))
                    }
                    Some(second) if meant(second) != wanted => {
                        Some(format!("`{}` and `{}` name different files", other.key, second.key))
                    }
                    _ => None,
                };
                conversion.renamed = Some((*other).clone());
            }
            _ => {}
        }
        let is_renamed = |field: &Field| conversion.renamed.as_ref().is_some_and(|renamed| renamed.span == field.span);
        // An anchor is in use by another field.
        conversion.dropped = self
            .fields
            .iter()
            .filter(|field| {
                !is_kept(field) && !is_renamed(field) && !text[field.value.clone()].trim_start().starts_with('&')
            })
            .cloned()
            .collect();
        self.drop_fields(&mut conversion);
        conversion
    }

    fn drop_fields(&self, conversion: &mut Conversion) {
        let text = self.file.text();
        if let Some(field) = conversion.dropped.iter().find(|field| says_more(text, field)) {
            conversion.doubt.get_or_insert(format!("`{}` may be meant to steer this rule, or another tool", field.key));
        }
        let notes: String = conversion
            .dropped
            .iter()
            .filter_map(|field| free_text(&self.file.document, field))
            .map(|note| append::comment(&note) + "\n")
            .collect();
        let drops: Vec<_> = conversion.dropped.iter().map(|field| Edit::delete(field.span.clone())).collect();
        let is_emptied = edited(text, self.block.yaml.clone(), &drops).is_some_and(|left| left.trim().is_empty());
        let body = &text[self.block.close.end..];
        let notes = text::with_line_ends_of(text, &notes);
        // A body that starts with a rule line would become frontmatter itself.
        if is_emptied && !drops.is_empty() && !(notes.is_empty() && body.trim_start().starts_with("---")) {
            let blank = if notes.is_empty() { body.len() - body.trim_start_matches(['\r', '\n']).len() } else { 0 };
            return conversion.edits.push(Edit::new(self.block.open.start..self.block.close.end + blank, notes));
        }
        conversion.edits.extend(drops);
        if !notes.is_empty() {
            let gap = if text[..self.block.close.end].ends_with('\n') { "" } else { text::line_end(text) };
            conversion.edits.push(Edit::insert(self.block.close.end, format!("{gap}{notes}")));
        }
    }
}

/// The comments among a field's items, and its lines that give no item, a comment line each.
pub(crate) fn comments(text: &str, field: &Field) -> String {
    let found = field.items(text);
    let settings = if has_settings(text, field) { &found.keyed[..] } else { &[] };
    let keyed = settings.iter().map(|line| format!("# {}", &text[line.clone()]));
    let lines = found.comments.iter().map(|comment| text[comment.clone()].to_string()).chain(keyed);
    lines.map(|line| line.replace("---", "===") + "\n").collect()
}

/// Whether a scope has keys that say more than its patterns.
pub(crate) fn has_settings(text: &str, field: &Field) -> bool {
    field.names_a_scope() && field.items(text).has_keys() && !field.only_includes(text)
}

/// The items of all of `fields` as one block list, under their comments and with the key of the first.
pub(crate) fn as_list(text: &str, fields: &[&Field]) -> String {
    let items: Vec<_> =
        fields.iter().flat_map(|field| &field.items(text).items).map(|item| item.text.clone()).collect();
    fields.iter().map(|field| comments(text, field)).collect::<String>()
        + &yaml::paths_field(&items).replacen("paths", &fields[0].key, 1)
}

/// Puts `lines` in the place of `field`, at the margin of `like` and in the file's line ends.
pub(crate) fn replace(text: &str, field: &Field, like: &Field, lines: &str) -> Edit {
    let written = &text[like.span.clone()];
    let margin = &written[..written.len() - written.trim_start_matches(' ').len()];
    Edit::new(
        field.span.clone(),
        lines.lines().flat_map(|line| [margin, line, text::line_end(text)]).collect::<String>(),
    )
}

/// Whether a field of some other name holds nothing but globs, and does not say to leave them out.
fn may_be_scope(text: &str, field: &Field) -> bool {
    let is_exception = ["exclu", "ignor", "except", "skip", "not"].iter().any(|word| field.plain_key().contains(word));
    let found = (text[field.value.clone()].contains('*') && !is_exception).then(|| field.items(text));
    found.is_some_and(|found| !found.has_keys() && found.items.iter().all(is_glob) && !found.items.is_empty())
}

fn is_glob(item: &Item) -> bool {
    let is_emphasis = item.text.starts_with('*') && item.text.ends_with('*') && !item.text.contains(['/', '.']);
    item.text.contains('*') && !item.text.replace(", ", ",").contains(' ') && !is_emphasis
}

/// Whether dropping `field` loses more than a label: settings of its own, globs, or a switch that is off.
fn says_more(text: &str, field: &Field) -> bool {
    let is_off = match field.plain_key().as_str() {
        "enabled" | "active" => field.flag(text) == Some(false),
        "disabled" | "draft" | "deprecated" => field.flag(text) == Some(true),
        _ => false,
    };
    let has_globs =
        !field.names_a_scope() && field.plain_key() != "description" && field.items(text).items.iter().any(is_glob);
    is_off || has_globs || has_settings(text, field) || matches!(field.parsed(text), Some(Node::Map(_)))
}

/// What a dropped field says in words, unless the heading says it already.
fn free_text(document: &Document, field: &Field) -> Option<String> {
    let value = field.in_full(&document.text);
    let is_description = field.plain_key() == "description";
    let is_words = document.text[field.value.clone()].lines().any(fields::is_sentence)
        || field.plain_key().contains("keyword")
        || value.contains("://")
        || says_more(&document.text, field);
    let is_patterns = field.names_a_scope()
        && field.holds_patterns(&document.text)
        && !field.has_remarks(&document.text)
        && !field.has_prose(&document.text);
    if !value.contains(char::is_alphanumeric) || is_patterns || !(is_description || is_words) {
        return None;
    }
    let heading = document.markdown().blocks.iter().find(|block| matches!(block.kind, BlockKind::Heading(_)));
    let letters = |words: &str| words.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let is_repeated = heading
        .is_some_and(|heading| letters(heading_title(&document.text[heading.span.clone()])).contains(&letters(&value)));
    (!is_repeated).then(|| if is_description { value } else { format!("{}: {value}", field.key) })
}
