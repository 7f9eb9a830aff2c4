//! Asking a person, with the keys of `git add -p`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use dialoguer::console::{Key, Term};

use super::output;
use crate::checks::{Finding, Pass};
use crate::engine::{Answer, Offer, Session, State};
use crate::project::Content;
use crate::report::style::{BOLD, CYAN, DIM, paint};
use crate::report::{Located, findings, patch};

const KEYS: &[(char, &str)] = &[
    ('y', "make this fix"),
    ('n', "skip it"),
    ('a', "make it, and the rest of this check's fixes"),
    ('d', "skip it, and the rest of this check's fixes"),
    ('e', "make it, and edit the result"),
    ('q', "quit, and write what you have accepted"),
];

#[derive(Default)]
pub(crate) struct Prompt {
    place: Mutex<String>,
    quit: AtomicBool,
    interrupted: AtomicBool,
}

impl Prompt {
    /// Says which project the next questions are about.
    pub(crate) fn in_project(&self, place: &str) -> &Self {
        *self.place.lock().unwrap_or_else(PoisonError::into_inner) = place.into();
        self
    }

    pub(crate) fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Whether the person has quit, here or in an earlier project.
    pub(crate) fn has_quit(&self) -> bool {
        self.quit.load(Ordering::Relaxed)
    }

    /// Asks until one of `keys` is pressed; `?` explains them, and Enter means nothing. Ctrl-C is an error.
    pub(crate) fn key(&self, question: &str, keys: &[(char, &str)]) -> Result<char> {
        let letters: String = keys.iter().flat_map(|(key, _)| [*key, ',']).collect();
        loop {
            output::say(&format!("{} ", paint(CYAN.bold(), format!("{question} [{letters}?]?"))));
            let pressed = match Term::stderr().read_key_raw() {
                Ok(Key::Char('\u{4}')) => 'q',
                Ok(Key::Char(pressed)) if pressed != '\u{3}' => pressed.to_ascii_lowercase(),
                Ok(Key::CtrlC | Key::Char(_)) | Err(_) => {
                    output::say("\n");
                    self.interrupted.store(true, Ordering::Relaxed);
                    self.quit.store(true, Ordering::Relaxed);
                    bail!("interrupted");
                }
                Ok(_) => ' ',
            };
            output::say(&format!("{}\n", paint(BOLD, pressed)));
            if keys.iter().any(|(key, _)| *key == pressed) {
                self.quit.fetch_or(pressed == 'q', Ordering::Relaxed);
                return Ok(pressed);
            }
            let help = keys.iter().map(|(key, meaning)| format!("{key} - {meaning}\n"));
            output::say(&(help.collect::<String>() + "? - show this help\nCtrl-C - quit, and write nothing\n"));
        }
    }

    /// Offers each fix of `passes`, and returns the findings that are left.
    pub(crate) fn offer_each(&self, session: &mut Session, passes: &[Pass]) -> Result<Vec<Finding>> {
        session.fix_each(passes, |offer| self.offer(offer))?;
        Ok(session.findings(passes))
    }

    pub(crate) fn offer(&self, offer: &Offer) -> Result<Answer> {
        if self.has_quit() {
            return Ok(Answer::Quit);
        }
        let place = self.place.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let diff = patch::render(&offer.after.project.changes_since(&offer.before.project), &place);
        let diff: String = patch::coloured(&diff)
            .lines()
            .filter(|line| !line.starts_with(&format!("{BOLD}diff --git")))
            .flat_map(|line| [line, "\n"])
            .collect();
        output::say(&format!(
            "\n{}{diff}",
            findings::render(&Located::new(offer.finding, offer.before, &place), false)
        ));
        if offer.waiting > 0 {
            output::say(&format!("{}\n", paint(DIM, format!("{} more from this check", offer.waiting))));
        }
        loop {
            return Ok(match self.key("Make this fix", KEYS)? {
                'y' => Answer::Accept(offer.after.clone()),
                'n' => Answer::Decline,
                'a' => Answer::AcceptAll,
                'd' => Answer::DeclineAll,
                'q' => Answer::Quit,
                _ => match edit(offer) {
                    Ok(state) => Answer::Accept(state),
                    Err(error) => {
                        output::error(&format!("{error:#}"));
                        continue;
                    }
                },
            });
        }
    }
}

/// Opens each file that the fix writes in the person's editor, with the fix made.
fn edit(offer: &Offer) -> Result<State> {
    let mut project = offer.after.project.clone();
    for change in offer.after.project.changes_since(&offer.before.project) {
        let Some(Content::File(document)) =
            change.after.as_ref().filter(|after| matches!(after, Content::File(document) if document.is_text()))
        else {
            continue;
        };
        let edited = dialoguer::Editor::default()
            .extension(".md")
            .trim_newlines(false)
            .require_save(false)
            .edit(&document.text)
            .context("cannot run the editor")?;
        let edited = edited.filter(|text| !text.trim().is_empty() && *text != document.text);
        edited.into_iter().for_each(|text| project.put(change.path(), Content::file(text)));
    }
    let changes = project.changes_since(&offer.after.project);
    ensure!(!changes.is_empty(), "the editor saved no change, so the fix is not made yet");
    Ok(offer.after.followed_by(project, &changes))
}
