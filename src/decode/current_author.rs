//! Turns the steps of the best path into who printed each line, and how surely.

use super::backlog::{Author, Content, HeldLine};
use crate::catalog::tables::rules::{Form, Interruption};
use crate::catalog::tables::{STATED_SITE, SiteId, UNKNOWN_SITE};
use crate::model::{Statement, Step};

const NOBODY: Author = Author { site: UNKNOWN_SITE, message: None, statement: None };

/// Who printed the last settled line, and so the blank lines and the dump after it.
pub struct CurrentAuthor {
    author: Author,
    is_sure: bool,
    /// The path has not rested on guesses since the last line that was well explained.
    is_supported: bool,
    /// The site began against the odds, and no other has printed since.
    was_surprise: bool,
    /// The last author that did not interrupt another.
    outer: Author,
    continuation: Continuation,
    /// The site that the path is at, which after an interruption is not the author's.
    state: SiteId,
}

/// Who printed the lines that continue the last message.
#[derive(Clone, Copy)]
enum Continuation {
    Own,
    /// The author prefixes each of its lines, so a bare line is its own only as part of a dump.
    OwnIfDump,
    Outer(Interruption),
}

impl CurrentAuthor {
    pub const START: CurrentAuthor = CurrentAuthor {
        author: NOBODY,
        is_sure: false,
        is_supported: false,
        was_surprise: false,
        outer: NOBODY,
        continuation: Continuation::Own,
        state: UNKNOWN_SITE,
    };

    /// Takes a line that states who printed it.
    pub fn state(&mut self, author: Author, statement: &Statement) {
        let own = if statement.form == Form::EveryLine {
            Continuation::OwnIfDump
        } else {
            Continuation::Own
        };
        self.begin(author, statement.interruption.map_or(own, Continuation::Outer));
        (self.is_sure, self.is_supported, self.state) = (true, true, STATED_SITE);
    }

    /// Takes any other line with text.
    #[inline]
    pub fn take(&mut self, step: &Step, is_doubted: bool) {
        // Foreign text that matches a message by chance matches it as well when it is repeated.
        let is_repeat = self.was_surprise && step.begins && step.site == self.state;
        if !is_repeat {
            self.is_supported = step.supports_path.unwrap_or(self.is_supported);
            if step.begins {
                self.was_surprise = step.supports_path == Some(false);
            }
        }
        if step.begins || step.site != self.state {
            let author = Author { site: step.site, message: step.message, statement: None };
            self.begin(author, step.interruption.map_or(Continuation::Own, Continuation::Outer));
        } else {
            self.go_on(step);
        }
        self.state = step.site;
        self.is_sure = self.is_supported && !is_doubted && !step.is_guess;
    }

    pub fn claim(&self, lines: &mut [HeldLine]) {
        for line in lines {
            (line.author, line.is_sure) = match line.content {
                Content::Binary => (NOBODY, true),
                _ => (self.author, self.is_sure),
            };
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.author.site == UNKNOWN_SITE
    }

    fn begin(&mut self, author: Author, continuation: Continuation) {
        (self.author, self.continuation) = (author, continuation);
        if !matches!(continuation, Continuation::Outer(_)) && author.site != UNKNOWN_SITE {
            self.outer = author;
        }
    }

    fn go_on(&mut self, step: &Step) {
        match self.continuation {
            Continuation::Own => {}
            Continuation::OwnIfDump => {
                self.is_supported = false;
                if step.is_guess {
                    self.author = NOBODY;
                }
            }
            Continuation::Outer(Interruption::Always) => {
                (self.author, self.continuation) = (self.outer, Continuation::Own);
                self.is_supported = self.outer.site != UNKNOWN_SITE;
            }
            Continuation::Outer(Interruption::Sometimes) => {
                (self.author, self.continuation) = (self.outer, Continuation::OwnIfDump);
                self.go_on(step);
            }
        }
        // Nothing is known of what a site that only the log names may print.
        self.is_supported &= !(step.is_guess && self.author.site == STATED_SITE);
    }
}
