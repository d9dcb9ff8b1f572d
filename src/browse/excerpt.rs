//! Marking a range of lines, and saving it as Markdown.

use super::index::Index;
use super::state::State;
use crate::render::counted;
use crate::views::excerpt::{self, Excerpt, Quoted};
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
            let line = index.line(position)?;
            if !self.sight.shows(line.speaker.pass) {
                continue;
            }
            let section = index.outline.section(line.entry.section as usize);
            excerpt.push(Quoted {
                number: line.entry.number,
                text: line.text().to_owned(),
                pass: line.speaker.pass,
                origin: line.speaker.origin,
                certain: line.entry.certain,
                ir_function: section.function.clone(),
                run: section.run,
            })?;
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
