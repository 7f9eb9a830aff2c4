//! Well-known key formats, and names of files that hold secrets.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Span, path, regex, text};

const SHORTEST_KEY: usize = 20;

/// Each format: how a key starts, how many key characters follow at least, and what it is.
const FORMATS: &[(&str, usize, &str)] = &[
    ("sk-ant-", 40, "an Anthropic API key"),
    ("sk-proj-", 40, "an OpenAI API key"),
    ("sk-or-v1-", 48, "an OpenRouter API key"),
    ("sk_live_", 24, "a Stripe secret key"),
    ("rk_live_", 24, "a Stripe restricted key"),
    ("ghp_", 36, "a GitHub token"),
    ("gho_", 36, "a GitHub token"),
    ("ghs_", 36, "a GitHub token"),
    ("ghu_", 36, "a GitHub token"),
    ("github_pat_", 60, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("AKIA", 16, "an AWS access key"),
    ("AIza", 35, "a Google API key"),
    ("xoxb-", 30, "a Slack token"),
    ("xoxp-", 30, "a Slack token"),
    ("npm_", 36, "an npm token"),
    ("hf_", 34, "a Hugging Face token"),
    ("pypi-AgE", 60, "a PyPI token"),
];

#[derive(Debug)]
pub(crate) struct Secret {
    pub span: Span,
    /// The length of the prefix, which is no secret.
    pub prefix: usize,
    pub kind: &'static str,
}

/// The runs of key characters that are long enough for a key.
fn long_words(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'-');
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        // Looking back from where a key would end passes over most of the text unread.
        while let Some(gap) = bytes.get(start..start + SHORTEST_KEY)?.iter().rposition(ends_word) {
            start += gap + 1;
        }
        let word = &text[start..bytes[start..].iter().position(ends_word).map_or(text.len(), |length| start + length)];
        start += word.len();
        Some(word)
    })
}

pub(crate) fn find(text: &str) -> Vec<Secret> {
    let key = |word: &str| {
        let &(prefix, least, kind) = FORMATS.iter().find(|(prefix, ..)| word.starts_with(prefix))?;
        let rest = &word[prefix.len()..];
        (rest.len() >= least && looks_random(rest)).then(|| Secret {
            span: text::span_of(text, word),
            prefix: prefix.len(),
            kind,
        })
    };
    let mut found: Vec<_> = long_words(text).filter_map(key).collect();
    if text.contains("PRIVATE KEY-----") {
        let bodies = regex!(r"PRIVATE KEY-----(?:\s|\\n)+([A-Za-z0-9+/=]{60,})").captures_iter(text);
        let bodies = bodies.filter_map(|found| Some(found.get(1)?.range()));
        found.extend(bodies.map(|span| Secret { span, prefix: 0, kind: "a private key" }));
    }
    found
}

/// Tells a key from a placeholder such as `xxxx`, `your-key-here` or `1234567890abcdef`.
fn looks_random(key: &str) -> bool {
    let lower = key.to_lowercase();
    let is_placeholder =
        ["example", "xxxxx", "your", "12345678", "abcdefgh", "placeholder"].iter().any(|word| lower.contains(word));
    let is_words = key.split(['_', '-']).all(|word| word.len() < 16 && word.chars().all(|c| c.is_ascii_alphabetic()));
    !is_placeholder && !is_words && key.bytes().collect::<FxHashSet<_>>().len() >= 10
}

/// `text` with every key starred out, byte for byte.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for secret in find(text) {
        let hidden = secret.span.start + secret.prefix..secret.span.end;
        masked.to_mut().replace_range(hidden.clone(), &"*".repeat(hidden.len()));
    }
    masked
}

pub(crate) fn is_secret_file(file: &str) -> bool {
    const NAMES: &[&str] = &[
        ".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".dev.vars",
        "kubeconfig",
    ];
    const STEMS: &[&str] = &[
        "secret", "secrets", "credentials", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "service-account",
        "serviceaccountkey",
    ];
    let name = path::name(file).to_lowercase();
    let is_sample = ["example", "sample", "template", ".dist", ".pub"].iter().any(|word| name.contains(word));
    let is_data = name.matches('.').count() == usize::from(name.starts_with('.'))
        || path::has_extension(
            &name,
            &["json", "yaml", "yml", "toml", "txt", "ini", "conf", "cfg", "properties", "xml"],
        );
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    !is_sample
        && (NAMES.contains(&name.as_str())
            || name.starts_with(".env.")
            || path::has_extension(&name, &["env", "pem", "key", "p12", "pfx", "jks", "keystore", "tfvars"])
            || (is_data && STEMS.contains(&stem)))
}
