//! Counts finished projects on one line of the terminal.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};

use super::output;

pub(super) struct Progress {
    total: usize,
    done: Mutex<usize>,
}

impl Progress {
    /// `None` if there is no terminal to show it on.
    pub(super) fn start(total: usize) -> Option<Self> {
        io::stderr().is_terminal().then(|| Self { total, done: Mutex::new(0) }).inspect(|progress| progress.advance(0))
    }

    pub(super) fn advance(&self, count: usize) {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += count;
        // With the cursor at the start of the line, a warning replaces the count.
        output::say(&format!("{}\r", self.line(*done)));
    }

    fn line(&self, done: usize) -> String {
        format!("{done}/{} projects", self.total)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        output::say(&format!("{}\r", " ".repeat(self.line(self.total).len())));
    }
}
