//! A change as hunks: its lines, with some that did not change around them.

use super::Difference;
use crate::ir::Notation;
use crate::ir::listing::{Side, Statement, changed_words, without_locations};
use serde::Serialize;
use std::ops::Range;

const CONTEXT_LINES: usize = 2;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Hunk {
    pub lines: Vec<HunkLine>,
}

#[derive(Debug, Clone, Serialize)]
pub struct HunkLine {
    pub sign: Sign,
    /// Without MLIR's locations, the slot indexes of machine IR, and the state of DAG nodes.
    pub text: String,
    /// The log line that printed it.
    pub line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<String>,
    /// The bytes of `text` in which it differs from its other version.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed_words: Vec<Range<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Sign {
    #[serde(rename = "-")]
    Removed,
    #[serde(rename = "+")]
    Added,
    #[serde(rename = " ")]
    Kept,
}

impl Difference<'_> {
    /// Unchanged lines are given as the later dump has them.
    pub fn hunks(&self) -> Vec<Hunk> {
        let (notation, new) = (self.change.notation, self.sides[1].statements);
        let edits = &self.comparison.edits;
        let hunk = |close: &[[Range<usize>; 2]]| {
            let mut lines = Vec::new();
            let kept = |range: Range<usize>| {
                new[range].iter().map(|it| hunk_line(Sign::Kept, &shown(notation, it), Vec::new()))
            };
            let mut done = close[0][1].start.saturating_sub(CONTEXT_LINES);
            for edit in close {
                lines.extend(kept(done..edit[1].start));
                self.push_edit(edit, &mut lines);
                done = edit[1].end;
            }
            lines.extend(kept(done..new.len().min(done + CONTEXT_LINES)));
            Hunk { lines }
        };
        edits
            .chunk_by(|one, next| next[1].start - one[1].end <= 2 * CONTEXT_LINES)
            .map(hunk)
            .collect()
    }

    fn push_edit(&self, edit: &[Range<usize>; 2], lines: &mut Vec<HunkLine>) {
        let notation = self.change.notation;
        let statements = [0, 1].map(|side| {
            let edited = &self.sides[side].statements[edit[side].clone()];
            edited.iter().map(|it| shown(notation, it)).collect::<Vec<_>>()
        });
        let sides = [0, 1].map(|side| Side { statements: &statements[side], ..self.sides[side] });
        let (signs, mut done) = ([Sign::Removed, Sign::Added], [0, 0]);
        let mut push_up_to = |ends: [usize; 2], lines: &mut Vec<HunkLine>| {
            for side in [0, 1] {
                let unpaired = &statements[side][done[side]..ends[side]];
                lines.extend(unpaired.iter().map(|it| hunk_line(signs[side], it, Vec::new())));
                done[side] = ends[side] + 1;
            }
        };
        // The two versions of a line stand together.
        for versions in changed_words(notation, sides, self.comparison) {
            push_up_to([versions[0].0, versions[1].0], lines);
            for (side, (index, marks)) in versions.into_iter().enumerate() {
                lines.push(hunk_line(signs[side], &statements[side][index], marks));
            }
        }
        push_up_to([edit[0].len(), edit[1].len()], lines);
    }
}

fn shown(notation: Notation, statement: &Statement) -> Statement {
    let mut shown = statement.clone();
    if notation == Notation::Mlir {
        shown.text = without_locations(&statement.text).into();
    }
    shown
}

fn hunk_line(sign: Sign, statement: &Statement, changed_words: Vec<Range<usize>>) -> HunkLine {
    let position = statement.position.as_deref().map(str::to_owned);
    HunkLine {
        sign,
        text: statement.text.to_string(),
        line: statement.line,
        position,
        changed_words,
    }
}
