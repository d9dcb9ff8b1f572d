//! Reads the IR function and the running pass off lines whose sites are settled.

use super::functions::Functions;
use super::names::function_name;
use super::spans::Spans;
use crate::catalog::tables::constants::function::{CHANGE_AT_NAMING, CHANGE_WITHIN_DUMP};
use crate::catalog::tables::{Cue, FileId, MessageId};
use crate::model::{Holes, Model, Step};
use std::borrow::Cow;
use std::sync::Arc;

pub struct Tracker<'m> {
    model: &'m Model,
    pub functions: Functions,
    pub running_pass: Spans<Option<Arc<str>>>,
    /// Each message's holes, parsed on first use.
    holes: Vec<Option<Box<Holes>>>,
    /// A marker has given the function, so names in messages are ignored.
    is_marked: bool,
    /// The file of the module pass that last said which function it is looking at.
    looking_from: Option<Option<FileId>>,
}

impl<'m> Tracker<'m> {
    pub fn new(model: &'m Model) -> Self {
        let holes = std::iter::repeat_with(|| None).take(model.message_count()).collect();
        Tracker {
            model,
            functions: Functions::new(),
            running_pass: Spans::new(None),
            holes,
            is_marked: false,
            looking_from: None,
        }
    }

    /// Takes a line with visible text. `from` is its number, or that of the blank lines that lead it.
    #[inline]
    pub fn observe(&mut self, from: u64, text: &[u8], step: &Step, cue: Option<Cue>) {
        let naming = match cue {
            Some(Cue::Run | Cue::Cut | Cue::EndOfPasses) => {
                self.functions.reset(from);
                self.running_pass.set(from, None);
                self.is_marked = false;
                return;
            }
            Some(Cue::Marker { message, pass_hole, keeps_function }) => {
                return self.marker(from, text, message, pass_hole as usize, keeps_function);
            }
            _ if self.is_marked => return,
            // A module pass dumps functions as values, while it looks at another.
            Some(Cue::Function(_)) if step.in_module && !step.begins => None,
            Some(Cue::Function(message)) => Some(message),
            Some(Cue::OtherFunction) => None,
            Some(Cue::Target(_) | Cue::Releases(..)) | None => {
                step.message.filter(|_| step.names_function)
            }
        };
        let name = naming.and_then(|message| self.function_in(message, text));
        if step.begins {
            let is_first = name.is_some() && (step.in_module || !step.is_change_known);
            self.functions.may_change_before(
                from,
                if is_first {
                    step.function_change.max(CHANGE_AT_NAMING)
                } else {
                    step.function_change
                },
            );
        }

        if name.is_some() {
            if !step.begins {
                self.functions.may_change_before(from, CHANGE_WITHIN_DUMP);
            }
            self.functions.name(name.as_deref());
            self.looking_from = step.in_module.then_some(step.file);
        } else if step.begins && step.in_module && self.looking_from != Some(step.file) {
            self.functions.name(None);
            self.looking_from = None;
        }
    }

    /// Takes a line that states its pass. `text` is what its message and its cue match.
    #[inline]
    pub fn observe_stated(
        &mut self,
        from: u64,
        text: &[u8],
        step: &Step,
        begun: Option<MessageId>,
        cue: Option<Cue>,
    ) {
        let names_function = begun.is_some_and(|message| self.model.names_function(message));
        if names_function || cue.is_some() {
            self.observe(from, text, &Step { message: begun, names_function, ..*step }, cue);
        }
    }

    fn marker(
        &mut self,
        from: u64,
        text: &[u8],
        message: MessageId,
        pass_hole: usize,
        keeps_function: bool,
    ) {
        let Some(ranges) = self.holes(message).find(text) else { return };
        let pass =
            ranges.get(pass_hole).map(|range| String::from_utf8_lossy(&text[range.clone()]).into());
        self.running_pass.set(from, pass);
        if !keeps_function {
            let name = self.function_in(message, text);
            self.functions.set(from, name.as_deref());
            (self.is_marked, self.looking_from) = (name.is_some(), None);
        }
    }

    fn function_in<'t>(&mut self, message: MessageId, text: &'t [u8]) -> Option<Cow<'t, [u8]>> {
        let holes = self.holes(message);
        let hole = holes.function?;
        function_name(&text[holes.find(text)?.swap_remove(hole)], holes.is_bounded(hole))
    }

    fn holes(&mut self, message: MessageId) -> &Holes {
        self.holes[message.0 as usize].get_or_insert_with(|| Box::new(self.model.holes_of(message)))
    }
}
