//! Marking a range of lines, and saving it as Markdown.

use super::index::Index;
use super::state::State;
use crate::render::excerpt::{self, Excerpt};
use crate::text::counted;
use anyhow::Context;
use std::fs::File;
use std::io::Write;
use std::ops::Range;

impl State<'_> {
    /// From the mark to the cursor, or else the cursor's row. A folded dump at either end counts whole.
    pub fn marked(&self, index: &Index) -> Range<usize> {
        let ends = [self.mark.unwrap_or(self.cursor), self.cursor];
        let [a, b] = ends.map(|end| self.sight.row(index, end));
        a.start.min(b.start)..a.end.max(b.end)
    }

    /// Writes the marked lines of the passes that are shown to a new file, and says so.
    pub(super) fn save_excerpt(&mut self, name: &str, index: &Index) -> anyhow::Result<String> {
        let (mut excerpt, mut lines) = (Excerpt::default(), 0);
        for position in self.marked(index) {
            if !self.sight.shows(index.line(position)?.attribution.pass) {
                continue;
            }
            index
                .batch(position..position + 1)?
                .iter()
                .try_for_each(|(line, _)| excerpt.push(&line))?;
            lines += 1;
        }
        let text = excerpt.markdown(self.setting.model, &index.runs, None, self.setting.demangle);
        let written = File::create_new(name).and_then(|mut file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {name}"))?;
        self.mark = None;
        let warning = excerpt::length_warning(text.chars().count()).map(|it| format!("; {it}"));
        Ok(format!("saved {} in {name}{}", counted(lines, "line"), warning.unwrap_or_default()))
    }
}
