//! Finds the messages that are long enough to be folded.

use crate::analysis::AnalysedLine;
use crate::analysis::tags::IR_DUMP;
use crate::model::{OriginId, PassId};
use std::ops::Range;

/// A message is folded if it would fill half of a small window.
const MIN_DUMP_LINES: usize = 12;

/// The dumps of a log, as ranges of positions.
#[derive(Default)]
pub struct Dumps {
    ranges: Vec<Range<usize>>,
    open: Option<OpenMessage>,
}

struct OpenMessage {
    start: usize,
    printed_by: (Option<PassId>, Option<OriginId>),
    /// A line that a filter leaves out ends the message: what is selected is there to be read.
    next_number: u64,
}

impl Dumps {
    pub fn observe(&mut self, line: &AnalysedLine<'_>, position: usize) {
        let printed_by = (line.pass(), line.origin());
        let next_number = line.number + 1;
        let begins = line.begins_message || (line.pass().is_none() && IR_DUMP.is_on(line.body()));
        match &mut self.open {
            _ if line.annotations.is_error => self.open = None,
            _ if begins => {
                self.open = Some(OpenMessage { start: position, printed_by, next_number })
            }
            Some(open) if (open.printed_by, open.next_number) == (printed_by, line.number) => {
                open.next_number = next_number;
                let lines = open.start..position + 1;
                match self.ranges.last_mut() {
                    Some(last) if last.start == lines.start => *last = lines,
                    _ if lines.len() >= MIN_DUMP_LINES => self.ranges.push(lines),
                    _ => {}
                }
            }
            _ => self.open = None,
        }
    }

    pub fn ranges(&self) -> &[Range<usize>] {
        &self.ranges
    }

    /// The dump of which the line at `position` is a part.
    pub fn holding(&self, position: usize) -> Option<Range<usize>> {
        let first_not_over = self.ranges.partition_point(|dump| dump.end <= position);
        self.ranges.get(first_not_over).filter(|dump| dump.contains(&position)).cloned()
    }
}
