//! Reads the IR function and the running pass off lines whose sites are settled.

use super::functions::Functions;
use super::names::function_name;
use super::pipelines::{Pipelines, Running};
use super::spans::Spans;
use crate::catalog::tables::constants::function::{CHANGE_AT_NAMING, CHANGE_WITHIN_DUMP};
use crate::catalog::tables::rules::{MarkerKind, PassScope, PipelineEvent};
use crate::catalog::tables::{Cue, FileId, MessageId, PassId};
use crate::model::{Holes, Model, Step};
use std::borrow::Cow;
use std::sync::Arc;

pub struct Tracker<'m> {
    model: &'m Model,
    pub functions: Functions,
    pub running_pass: Spans<Option<Arc<str>>>,
    /// Each message's holes, parsed on first use.
    holes: Vec<Option<Box<Holes>>>,
    /// The last marker. While it has a function, that is not inferred from the messages.
    marked: Running,
    /// The marked pass works on a part of the call graph, and so looks at other functions too.
    looks_at_callees: bool,
    ending: Option<Ending<'m>>,
    pipelines: Pipelines,
    /// Only analyses have printed since the inliner did. They are of the callees that it weighs.
    is_inlining: bool,
    /// The pass that last named a function.
    named_by: Option<PassId>,
    /// The file of the module pass that last said which function it is looking at.
    looking_from: Option<Option<FileId>>,
}

/// A marked pass that may have ended. It has, at the first line of a pass that it does not print.
struct Ending<'m> {
    prints: &'m [PassId],
    then: Running,
}

impl<'m> Tracker<'m> {
    pub fn new(model: &'m Model) -> Self {
        Tracker {
            model,
            functions: Functions::new(),
            running_pass: Spans::new(None),
            holes: std::iter::repeat_with(|| None).take(model.message_count()).collect(),
            marked: Running::default(),
            looks_at_callees: false,

            ending: None,
            pipelines: Pipelines::default(),
            is_inlining: false,
            named_by: None,
            looking_from: None,
        }
    }

    /// Takes a line with visible text. `from` is its number, or that of the blank lines that lead it.
    #[inline]
    pub fn observe(&mut self, from: u64, text: &[u8], step: &Step, cue: Option<Cue>) {
        if self.ending.is_some() {
            self.check_ending(from, step.pass);
        }
        let naming = match cue {
            Some(Cue::Run | Cue::Cut | Cue::EndOfPasses) => {
                self.pipelines = Pipelines::default();
                return self.resume(from, Running::default());
            }
            Some(Cue::Marker { message, pass_hole, kind }) => {
                return self.marker(from, text, message, pass_hole as usize, kind);
            }
            Some(Cue::EndOfPass) => {
                self.ending = Some(Ending { prints: &[], then: Running::default() });
                return;
            }
            Some(Cue::Pipeline(event, message)) => {
                return self.pipeline(from, text, event, message);
            }
            // A module pass dumps functions as values, while it looks at another.
            Some(Cue::Function(_)) if step.in_module && !step.begins => None,
            Some(Cue::Function(_)) if step.scope == PassScope::ModuleUnlessNamed => None,
            Some(Cue::Function(message)) => self.function_in(message, text),
            Some(Cue::OneFunction(message)) => {
                self.function_in(message, text).filter(|name| !name.contains(&b' '))
            }
            Some(Cue::OtherFunction) => None,
            Some(Cue::Target(_) | Cue::Releases(..) | Cue::FollowsReasons) | None => {
                let message = step.message.filter(|_| step.names_function);
                message.and_then(|message| self.function_in(message, text))
            }
        };
        let Some(marked) = &self.marked.function else {
            return self.infer(from, step, naming.as_deref());
        };
        // A pass that runs on one function begins no message about another, so it has ended.
        if step.begins
            && step.pass.is_some()
            && !self.looks_at_callees
            && let Some(name) = naming.filter(|name| **name != *marked.as_bytes())
        {
            self.resume(from, Running::default());
            self.functions.set(from, Some(&name));
            self.named_by = step.pass;
        }
    }

    /// Takes a line that states its pass. `text` is what its message and its cue match.
    #[inline]
    pub fn observe_stated(
        &mut self,
        from: u64,
        text: &[u8],
        step: &Step,
        (pass, begun): (PassId, Option<MessageId>),
        cue: Option<Cue>,
    ) {
        let names_function = begun.is_some_and(|message| self.model.names_function(message));
        if names_function || cue.is_some() {
            let step = Step { message: begun, names_function, pass: Some(pass), ..*step };
            self.observe(from, text, &step, cue);
        } else if self.ending.is_some() {
            self.check_ending(from, Some(pass));
        }
    }

    #[inline]
    fn infer(&mut self, from: u64, step: &Step, mut name: Option<&[u8]>) {
        match step.scope {
            PassScope::Inliner => self.is_inlining = true,
            PassScope::Analysis => name = name.filter(|_| !self.is_inlining),
            _ => self.is_inlining &= step.pass.is_none(),
        }
        let leaves_functions = name.is_none()
            && step.begins
            && (step.in_module && self.looking_from != Some(step.file)
                || step.scope == PassScope::ModuleUnlessNamed && self.named_by != step.pass);
        if step.begins {
            let may_be_first = match name {
                Some(_) => step.in_module || !step.is_change_known,
                None => leaves_functions && !step.is_change_known,
            };
            let least = if may_be_first { CHANGE_AT_NAMING } else { 0.0 };
            self.functions.may_change_before(from, step.function_change.max(least));
        }
        if name.is_some() {
            if !step.begins {
                self.functions.may_change_before(from, CHANGE_WITHIN_DUMP);
            }
            self.functions.name(name);
            (self.named_by, self.looking_from) = (step.pass, step.in_module.then_some(step.file));
        } else if leaves_functions {
            self.functions.name(None);
            self.looking_from = None;
        }
    }

    fn marker(
        &mut self,
        from: u64,
        text: &[u8],
        message: MessageId,
        hole: usize,
        kind: MarkerKind,
    ) {
        let Some(pass) = self.hole_in(message, hole, text) else { return };
        let pass: Arc<str> = String::from_utf8_lossy(pass).into();
        if let MarkerKind::Inner | MarkerKind::Failed = kind {
            let then = self.marked.clone();
            self.ending = (kind == MarkerKind::Failed).then_some(Ending { prints: &[], then });
            self.marked.pass = Some(pass);
            return self.running_pass.set(from, self.marked.pass.clone());
        }
        let name = self.function_in(message, text);
        self.functions.set(from, name.as_deref());
        let prints = || self.model.passes_printed_by(&pass);
        self.ending = self.pipelines.begin_pass().map(|then| Ending { prints: prints(), then });
        self.marked = Running { pass: Some(pass), function: self.functions.spans.latest().clone() };
        self.running_pass.set(from, self.marked.pass.clone());
        self.looks_at_callees = kind == MarkerKind::CallGraph;
        (self.named_by, self.looking_from) = (None, None);
    }

    fn pipeline(&mut self, from: u64, text: &[u8], event: PipelineEvent, message: MessageId) {
        let count = self.hole_in(message, 1, text).and_then(|count| str::from_utf8(count).ok());
        let passes = count.and_then(|count| count.parse().ok()).unwrap_or(0);
        if let Some(outer) = self.pipelines.note(event, passes, &self.marked) {
            self.resume(from, outer);
        }
    }

    fn check_ending(&mut self, from: u64, pass: Option<PassId>) {
        let has_ended = |ending: &mut Ending| pass.is_some_and(|it| !ending.prints.contains(&it));
        if let Some(ending) = self.ending.take_if(has_ended) {
            self.resume(from, ending.then);
        }
    }

    /// Ends the marked pass, and goes back to the one that ran it, if any.
    fn resume(&mut self, from: u64, outer: Running) {
        match &outer.function {
            Some(name) => self.functions.set(from, Some(name.as_bytes())),
            None => self.functions.reset(from),
        }
        self.running_pass.set(from, outer.pass.clone());
        (self.marked, self.ending, self.named_by, self.is_inlining) = (outer, None, None, false);
    }

    fn function_in<'t>(&mut self, message: MessageId, text: &'t [u8]) -> Option<Cow<'t, [u8]>> {
        let hole = self.holes(message).function?;
        function_name(self.hole_in(message, hole, text)?, self.holes(message).is_bounded(hole))
    }

    fn hole_in<'t>(&mut self, message: MessageId, hole: usize, text: &'t [u8]) -> Option<&'t [u8]> {
        Some(&text[self.holes(message).find(text)?.get(hole)?.clone()])
    }

    fn holes(&mut self, message: MessageId) -> &Holes {
        self.holes[message.0 as usize].get_or_insert_with(|| Box::new(self.model.holes_of(message)))
    }
}
