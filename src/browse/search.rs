//! The prompts for a pattern, a line number and a file, and the search through the text.

use super::index::{Direction, Index};
use super::state::{Prompt, Search, State};
use crate::analysis::filter;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::io;

/// A search looks for a key after this many lines, which take a few milliseconds.
const LINES_A_STEP: usize = 50_000;

impl State<'_> {
    /// Searches a little further, and says whether there is more to search right now.
    pub fn go_on_searching(&mut self, index: &Index) -> io::Result<bool> {
        let (Some(Search { direction, reached }), Some(pattern)) = (self.search, &self.pattern)
        else {
            return Ok(false);
        };
        let next = match direction {
            Direction::Down => index.line_count().min(reached + LINES_A_STEP),
            Direction::Up => reached.saturating_sub(LINES_A_STEP),
        };
        if next == reached {
            // The match may be in what has not been read yet.
            if direction == Direction::Up || !self.is_reading {
                self.search = None;
                self.note = Some(format!(
                    "no match {}; {} looks {}",
                    direction.word(),
                    if direction == Direction::Down { 'N' } else { 'n' },
                    direction.reversed().word()
                ));
            }
            return Ok(false);
        }
        let found = index.find(
            reached.min(next)..reached.max(next),
            direction,
            |attribution| self.sight.shows(attribution.pass),
            |text| pattern.is_match(text),
        )?;
        self.search = found.is_none().then_some(Search { direction, reached: next });
        found.map_or(Ok(true), |position| self.jump(position, index).map(|()| false))
    }

    pub(super) fn begin_search(&mut self, direction: Direction, index: &Index) -> io::Result<()> {
        if self.pattern.is_none() {
            self.note = Some("there is no pattern yet: / asks for one".to_owned());
        } else if let Some(row) = self.decision {
            self.search_decisions(row, direction, index);
        } else if let Some(node) = self.selection {
            self.search_outline(node, direction, index);
        } else {
            let reached = self.cursor + usize::from(direction == Direction::Down);
            self.search = Some(Search { direction, reached });
            // Keys that are typed ahead then begin at the match, unless it is far away.
            self.go_on_searching(index)?;
        }
        Ok(())
    }

    pub(super) fn type_into(
        &mut self,
        mut prompt: Prompt,
        key: KeyEvent,
        index: &Index,
    ) -> io::Result<()> {
        let is_line = matches!(prompt, Prompt::Line(_));
        if let (Prompt::File(name), KeyCode::Enter) = (&prompt, key.code) {
            let saved = self.save_excerpt(name, index);
            self.note = Some(saved.unwrap_or_else(|error| format!("{error:#}")));
            return Ok(());
        }
        let (Prompt::Pattern(text) | Prompt::Line(text) | Prompt::File(text)) = &mut prompt;
        match key.code {
            KeyCode::Char('u') if key.modifiers == KeyModifiers::CONTROL => text.clear(),
            _ if key.modifiers == KeyModifiers::CONTROL => return Ok(()),
            KeyCode::Enter | KeyCode::Char('g' | 'G') if is_line => {
                return self.go_to_line(text, index);
            }
            KeyCode::Enter => return self.search_for(text, index),
            KeyCode::Char(typed) if !is_line || typed.is_ascii_digit() => text.push(typed),
            KeyCode::Backspace if !text.is_empty() => _ = text.pop(),
            KeyCode::Backspace | KeyCode::Esc | KeyCode::Char(_) => return Ok(()),
            _ => {}
        }
        self.prompt = Some(prompt);
        Ok(())
    }

    fn go_to_line(&mut self, digits: &str, index: &Index) -> io::Result<()> {
        if digits.is_empty() {
            return Ok(());
        }
        self.selection = None;
        self.jump(index.position_of(digits.parse().unwrap_or(u64::MAX))?, index)
    }

    /// An empty pattern is the last one again. Case counts only if there is a capital.
    fn search_for(&mut self, typed: &str, index: &Index) -> io::Result<()> {
        if !typed.is_empty() {
            let flags = if typed.contains(char::is_uppercase) { "" } else { "(?i)" };
            let as_typed = filter::regex("the pattern", typed);
            match as_typed.and_then(|_| filter::regex("the pattern", &format!("{flags}{typed}"))) {
                Ok(pattern) => self.pattern = Some(pattern),
                Err(error) => {
                    self.note = Some(error.to_string());
                    return Ok(());
                }
            }
        }
        self.begin_search(Direction::Down, index)
    }
}
