//! Shows the user, as it comes, what a command would write to stderr without `-debug`: a script's
//! own text, and the compiler's warnings and errors.

mod diagnostics;
mod unhooked;

use super::recorder::Author;
use crate::input::ShownLines;
use crate::model::Model;
use diagnostics::Diagnostics;
use std::io::Write;
use unhooked::Unhooked;

/// What an `Echo` needs to know of the run.
#[derive(Clone, Copy)]
pub struct Setting {
    pub model: &'static Model,
    /// The command is no compiler itself, so any text may be its own.
    pub is_script: bool,
    /// Nothing else will tell the user of a crash.
    pub shows_crashes: bool,
    /// Whole lines reach the same screen by another way.
    pub shows_only_prompts: bool,
    /// A count of lines is drawn on the last row of the screen, which is therefore cleared first.
    pub clears_row: bool,
}

/// Where an `Echo` writes to.
pub struct Screen {
    pub writer: Box<dyn Write + Send>,
    pub setting: Setting,
    /// This gets the lines that `writer` gets.
    pub shown: ShownLines,
}

pub struct Echo {
    screen: Screen,
    llvm: Diagnostics,
    other: Unhooked,
    /// What is to be written to the screen next.
    ready: Vec<u8>,
}

impl Echo {
    pub fn new(screen: Screen) -> Echo {
        let setting = screen.setting;
        let (llvm, other) = (Diagnostics::new(setting), Unhooked::new(setting));
        Echo { screen, llvm, other, ready: Vec::new() }
    }

    /// Takes the next text, and says whether it is known to be a compiler's log.
    pub fn take(&mut self, author: Author, text: &[u8]) -> bool {
        match author {
            Author::Llvm => self.llvm.take(text, &mut self.ready),
            Author::Other => self.other.take(text),
        }
        author == Author::Llvm || self.other.is_log()
    }

    /// Shows what is known by now to be the user's. Call it often, whether or not text has come.
    pub fn show(&mut self, is_end: bool) {
        if is_end {
            self.llvm.finish(&mut self.ready);
        }
        self.other.sift(is_end, &mut self.ready);
        if self.ready.is_empty() {
            return;
        }
        let Screen { writer, setting, shown } = &mut self.screen;
        let starts_row = shown.add(&self.ready);
        let start = match setting.shows_only_prompts {
            true => memchr::memrchr(b'\n', &self.ready).map_or(0, |end| end + 1),
            false => 0,
        };
        let clear: &[u8] = if setting.clears_row && starts_row { b"\r\x1b[K" } else { b"" };
        // If this fails, there is nowhere left to say so.
        let _ = writer.write_all(&[clear, &self.ready[start..]].concat());
        self.ready.clear();
    }
}
