//! Finds the messages that are long enough to be folded.

use crate::analysis::tags::IR_DUMP;
use crate::decode::Line;
use crate::model::{OriginId, PassId};
use std::ops::Range;

/// Half of a small window.
const MIN_DUMP_LINES: usize = 12;

/// The dumps of a log, as ranges of positions.
#[derive(Default)]
pub struct Dumps {
    ranges: Vec<Range<usize>>,
    open: Option<OpenMessage>,
}

struct OpenMessage {
    start: usize,
    speaker: (Option<PassId>, Option<OriginId>),
    /// A line that a filter leaves out ends the message: what is selected is there to be read.
    next_number: u64,
}

impl Dumps {
    /// Takes the next selected line.
    pub fn observe(&mut self, line: &Line<'_>, is_error: bool, position: usize) {
        let speaker = (line.pass(), line.origin());
        let next_number = line.number + 1;
        let begins = line.begins_message || (line.pass().is_none() && IR_DUMP.is_on(line.body()));
        match &mut self.open {
            _ if is_error => self.open = None,
            _ if begins => self.open = Some(OpenMessage { start: position, speaker, next_number }),
            Some(open) if (open.speaker, open.next_number) == (speaker, line.number) => {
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

    /// In order.
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.ranges
    }

    /// The dump of which the line at `position` is a part.
    pub fn holding(&self, position: usize) -> Option<Range<usize>> {
        let first_not_over = self.ranges.partition_point(|dump| dump.end <= position);
        self.ranges.get(first_not_over).filter(|dump| dump.contains(&position)).cloned()
    }
}
