//! The terminal browser.
//!
//! One thread decodes the log into the `index`. The other draws the `state`, and changes it with
//! each key. Neither of those two modules, nor `draw`, touches the terminal.

mod actions;
mod change;
mod decisions;
mod draw;
mod editor;
mod excerpt;
mod index;
mod keys;
mod lineage;
mod outline;
mod pages;
mod rows;
mod search;
mod selection;
mod state;
mod terminal;
#[cfg(test)]
mod tests;

pub use state::Setting;
pub use terminal::require as require_terminal;

use crate::analysis::alarm::Alarm;
use crate::analysis::{Event, View, Wants};
use crate::model::OriginId;
use crate::sys::Interrupt;
use actions::Request;
use anyhow::Context;
use index::Index;
use ratatui::crossterm::event;
use state::State;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;
use std::{env, io};
use terminal::Terminal;

/// How often the screen catches up with a log that is being read.
const TICK: Duration = Duration::from_millis(100);
/// How often the screen catches up until there is a line to show.
const FIRST_TICK: Duration = Duration::from_millis(10);
/// How long to wait when only a key can change anything.
const IDLE: Duration = Duration::from_secs(3600);

pub struct Browser<'a> {
    setting: Setting<'a>,
    index: Mutex<Index>,
    /// Set when the reading has ended, with what the user should know of that.
    ending: OnceLock<Option<String>>,
}

pub struct Feed<'a> {
    browser: &'a Browser<'a>,
    pub errors: Vec<Alarm>,
}

impl<'a> Browser<'a> {
    pub fn new(setting: Setting<'a>) -> io::Result<Self> {
        let index = Mutex::new(Index::new().map_err(cannot_keep)?);
        Ok(Browser { setting, index, ending: OnceLock::new() })
    }

    pub fn feed(&'a self) -> Feed<'a> {
        Feed { browser: self, errors: Vec::new() }
    }

    /// No more lines will come. The `note` is shown until the next key.
    pub fn end(&self, note: Option<String>) {
        self.ending.get_or_init(|| note);
    }

    pub fn is_empty(&self) -> bool {
        self.index().line_count() == 0
    }

    /// Has the terminal until the user quits, or the log ends with no line to show. Raises
    /// `interrupt` when the user wants no more of the log.
    pub fn interact(&self, interrupt: &Interrupt) -> anyhow::Result<()> {
        let mut terminal = Terminal::take().context("cannot use the terminal")?;
        let mut state = State::new(&self.setting);
        loop {
            if let Some(note) = self.ending.get().filter(|_| state.is_reading) {
                if self.is_empty() {
                    return Ok(());
                }
                (state.is_reading, state.note) = (false, note.clone().or(state.note));
            }
            let is_busy = state.go_on_searching(&self.index())?;
            let width = terminal.screen.size()?.width.into();
            let is_busy = state.go_on_following(&self.index(), width)? || is_busy;
            terminal.screen.try_draw(|frame| draw::screen(frame, &mut state, &self.index()))?;
            let mut patience = match state.is_reading {
                _ if is_busy => Duration::ZERO,
                true if self.is_empty() => FIRST_TICK,
                true => TICK,
                false => IDLE,
            };
            // All the keys that are waiting, so that a slow terminal does not fall behind.
            while event::poll(std::mem::take(&mut patience))? {
                // Windows also tells when a key is released.
                let Some(key) = event::read()?.as_key_press_event() else { continue };
                let request = state.press(key, &self.index())?;
                match request {
                    Some(Request::Quit) => return Ok(()),
                    Some(Request::StopReading) => interrupt.raise(),
                    Some(Request::Suspend) => terminal.suspend()?,
                    Some(Request::Redraw) => terminal.lend(|| ())?,
                    Some(Request::Edit(site)) => {
                        let result = self.edit(site, &mut terminal);
                        state.note = result.err().map(|error| format!("{error:#}"));
                    }
                    None => {}
                }
            }
        }
    }

    fn edit(&self, site: OriginId, terminal: &mut Terminal) -> anyhow::Result<()> {
        let mut command = editor::command(&self.setting, site)?;
        let name = command.get_program().display().to_string();
        let status = terminal.lend(|| command.status())?;
        let status = status.with_context(|| format!("cannot run {name}"))?;
        anyhow::ensure!(status.success(), "{name} failed ({status})");
        Ok(())
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().expect("the other thread has not panicked")
    }
}

impl View for Feed<'_> {
    fn wants(&self) -> Wants {
        Wants::DECISIONS | Wants::ERRORS | Wants::LIVE
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::Line(line) => {
                let (mut index, model) = (self.browser.index(), self.browser.setting.model);
                index.runs.observe(line, model);
                if line.is_selected() {
                    index.push(line, model).map_err(cannot_keep)?;
                }
            }
            Event::Decision(decision) => self.browser.index().add_decision(*decision),
            Event::Alarm(alarm) => self.errors.push(*alarm),
            _ => {}
        }
        Ok(())
    }
}

fn cannot_keep(error: io::Error) -> io::Error {
    let folder = env::temp_dir();
    io::Error::other(format!("cannot keep the log in {} ($TMPDIR): {error}", folder.display()))
}
