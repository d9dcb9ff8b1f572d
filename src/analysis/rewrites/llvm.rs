//! Reads LLVM's drivers, whose rewrites come one after another and seldom say where they end.

use super::cues::{Cue, Meaning};
use super::draft::{Draft, MAX_EFFECTS, Text};
use super::driver::Driver;
use super::outcome;
use super::rewrite::{ERASE, Effect, Rewrite, Value};
use crate::analysis::wording::Captures;
use crate::ir::Notation;

/// A rewrite that says nothing for longer is over. A walk through a match table is shorter.
const MAX_QUIET_LINES: u64 = 20_000;

#[derive(Default)]
pub struct LlvmReader {
    open: Option<Open>,
}

struct Open {
    draft: Draft,
    /// A value that waits for the line which says what replaces it.
    replaced: Option<Value>,
    /// Values that wait for the line which says what they become.
    changing: Vec<Value>,
    /// Erasures that are no part of it, unless it turns out to fire.
    unrelated_erasures: Vec<Rewrite>,
    /// Only dead code is erased from here on.
    is_concluded: bool,
    last_erased: Option<String>,
    next: Next,
}

/// What the next line is, if it has no cue.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Anything,
    Subject,
    Result,
}

impl LlvmReader {
    pub fn first_open_line(&self) -> Option<u64> {
        self.open.as_ref().map(|open| open.draft.rewrite.line)
    }

    /// Takes a line with one meaning that it may have, and says whether it has it.
    pub fn cue(
        &mut self,
        text: &Text<'_>,
        meaning: &Meaning,
        holes: &Captures<'_, '_>,
        done: &mut Vec<Rewrite>,
    ) -> bool {
        let open_driver = self.open.as_ref().map(|open| open.draft.rewrite.driver);
        let own_driver = open_driver.filter(|driver| meaning.drivers.contains(driver));
        let driver = own_driver.unwrap_or(meaning.drivers[0]);
        let printed = holes.get("value");
        if printed.as_ref().is_some_and(|printed| driver.notation().parse(printed).is_none()) {
            return false;
        }
        let value = text.value(printed.unwrap_or_default());
        match (meaning.cue, own_driver) {
            (Cue::Enters | Cue::Attempts | Cue::Applies, _) => {
                let open = self.begin(driver, text, value.clone(), done);
                let rewrite = &mut open.draft.rewrite;
                rewrite.action = meaning.action;
                rewrite.tried = meaning.cue != Cue::Enters;
                rewrite.fired = meaning.cue == Cue::Applies;
                if let Some(result) = holes.get("result") {
                    rewrite
                        .effects
                        .push(Effect::Replaced { old: value, new: Some(text.value(result)) });
                    self.close(done);
                } else if rewrite.fired && driver.notation() == Notation::Ir {
                    rewrite.effects.push(Effect::Replaced { old: value, new: None });
                    open.is_concluded = true;
                }
            }
            (Cue::Drops, _) | (Cue::Erases, None) => {
                self.close(done);
                let overwriter = holes.get("overwriter").map(Into::into);
                done.push(Rewrite { overwriter, ..Draft::erasure(driver, text, value) });
            }
            (Cue::Ends, _) => self.close(done),
            (_, Some(_)) => self.go_on(text, meaning, holes, value, done),
            // The line that began it was cut off, or left out by whoever pasted the log.
            (Cue::Becomes | Cue::Replaces | Cue::Changing, None)
                if matches!(driver, Driver::InstCombine | Driver::DagCombine) =>
            {
                let before =
                    if meaning.cue == Cue::Becomes { text.value("") } else { value.clone() };
                self.begin(driver, text, before, done).take(text, meaning, holes, value);
                if meaning.cue == Cue::Becomes {
                    self.close(done);
                }
            }
            _ => return false,
        }
        true
    }

    #[inline]
    pub fn other(&mut self, text: &Text<'_>, done: &mut Vec<Rewrite>) {
        let Some(open) = &mut self.open else { return };
        open.draft.watch(text);
        if open.next != Next::Anything {
            open.take_bare_value(text);
        } else if text.number > open.draft.rewrite.last_line + MAX_QUIET_LINES {
            self.close(done);
        }
    }

    pub fn close(&mut self, done: &mut Vec<Rewrite>) {
        if let Some(Open { draft, unrelated_erasures, .. }) = self.open.take() {
            done.push(outcome::conclude(draft));
            done.extend(unrelated_erasures);
        }
    }

    fn begin(
        &mut self,
        driver: Driver,
        text: &Text<'_>,
        before: Value,
        done: &mut Vec<Rewrite>,
    ) -> &mut Open {
        self.close(done);
        self.open.insert(Open {
            next: if before.is_empty() { Next::Subject } else { Next::Anything },
            draft: Draft::new(driver, text, before),
            replaced: None,
            changing: Vec::new(),
            unrelated_erasures: Vec::new(),
            is_concluded: false,
            last_erased: None,
        })
    }

    fn go_on(
        &mut self,
        text: &Text<'_>,
        meaning: &Meaning,
        holes: &Captures<'_, '_>,
        value: Value,
        done: &mut Vec<Rewrite>,
    ) {
        let Some(open) = &mut self.open else { return };
        // A second result, with no line that begins a rewrite since the first.
        let is_another = open.is_concluded
            && open.draft.rewrite.driver == Driver::InstCombine
            && matches!(meaning.cue, Cue::Replaces | Cue::Changing);
        if is_another || open.unrelated_erasures.len() >= MAX_EFFECTS {
            self.close(done);
            self.cue(text, meaning, holes, done);
            return;
        }
        open.draft.watch(text);
        open.take(text, meaning, holes, value);
        if meaning.cue == Cue::Becomes {
            self.close(done);
        }
    }
}

impl Open {
    fn take(&mut self, text: &Text<'_>, meaning: &Meaning, holes: &Captures<'_, '_>, value: Value) {
        let rewrite = &mut self.draft.rewrite;
        let (driver, notation) = (rewrite.driver, rewrite.driver.notation());
        self.next = Next::Anything;
        rewrite.action = meaning.action.or(rewrite.action);
        match meaning.cue {
            Cue::Tries => rewrite.tried = true,
            Cue::Succeeds if notation == Notation::Ir => {
                rewrite.effects.push(Effect::Erased(rewrite.before.clone()));
                rewrite.fired = true;
            }
            Cue::Succeeds => rewrite.fired = true,
            Cue::Explains => {
                rewrite.tried = true;
                rewrite.reason = Some(holes.get("reason").map_or_else(|| text.whole(), Into::into));
            }
            Cue::Keeps => {
                rewrite.fired |=
                    rewrite.reason.is_none() && notation.parts(&rewrite.before).is_generic();
            }
            Cue::Lists => self.next = Next::Result,
            Cue::Sweeps => return self.is_concluded = true,
            // Analyses make constants too, and drop them.
            Cue::Constant if driver != Driver::TypeLegalize => return,
            Cue::Creates | Cue::Constant => self.create(value),
            Cue::Replaces => self.replaced = Some(value),
            Cue::Changing if self.changing.len() < MAX_EFFECTS => self.changing.push(value),
            Cue::With => self.replace(value),
            Cue::Becomes => {
                self.replaced = None;
                self.replace(value);
            }
            Cue::Changed => self.change(value),
            Cue::Concludes => {
                self.is_concluded = true;
                match self.changing.is_empty() {
                    true if self.replaced.is_some() => self.replace(value),
                    _ => self.change(value),
                }
            }
            Cue::Erases if !self.erase(&value) => {
                return self.unrelated_erasures.push(Draft::erasure(driver, text, value));
            }
            _ => {}
        }
        self.draft.rewrite.last_line = text.number;
    }

    fn take_bare_value(&mut self, text: &Text<'_>) {
        let value = text.value(text.whole());
        let is_value = Notation::Machine.parse(&value).is_some();
        match self.next {
            _ if !is_value => return self.next = Next::Anything,
            Next::Subject => (self.draft.rewrite.before, self.next) = (value, Next::Anything),
            _ => self.create(value),
        }
        self.draft.rewrite.last_line = text.number;
    }

    /// Records a new value once, though the DAG's selector prints a new node twice.
    fn create(&mut self, value: Value) {
        let last = self.draft.rewrite.effects.last();
        if !matches!(last, Some(Effect::Created(last)) if last.text == value.text) {
            self.draft.record(Effect::Created(value));
        }
    }

    fn replace(&mut self, new: Value) {
        let old = self.replaced.take().unwrap_or_else(|| self.draft.rewrite.before.clone());
        self.draft.record(Effect::Replaced { old, new: Some(new) });
        self.fire();
    }

    fn change(&mut self, new: Value) {
        let rewrite = &mut self.draft.rewrite;
        let notation = rewrite.driver.notation();
        let same = self.changing.iter().position(|old| notation.is_same(old, &new));
        // With nothing that was changing, the line only puts an instruction back on a worklist.
        let Some(index) = same.or(self.changing.len().checked_sub(1)) else { return };
        let old = self.changing.remove(index);
        // InstCombine calls an instruction modified when it has replaced its uses.
        let replaced = rewrite.effects.iter_mut().find_map(|effect| match effect {
            Effect::Replaced { old, .. } if old.text == new.text => Some(old),
            _ => None,
        });
        match replaced {
            Some(replaced) => *replaced = rewrite.before.clone(),
            None => self.draft.record(Effect::Changed { old, new }),
        }
        self.fire();
    }

    /// Takes an erasure, and says whether it is part of this rewrite.
    fn erase(&mut self, value: &Value) -> bool {
        let rewrite = &mut self.draft.rewrite;
        let notation = rewrite.driver.notation();
        // GlobalISel's combiner has two observers, and each prints it.
        if self.last_erased.replace(value.text.clone()).is_some_and(|last| last == value.text)
            && rewrite.driver == Driver::GlobalCombine
        {
            return true;
        }
        // InstCombine prints an instruction as modified, and only then finds it dead.
        let is_erased =
            |it: &Effect| matches!(it, Effect::Changed { new, .. } if new.text == value.text);
        if notation == Notation::Ir
            && let Some(index) = rewrite.effects.iter().rposition(is_erased)
        {
            rewrite.effects[index] = Effect::Erased(rewrite.before.clone());
            if !rewrite.effects.iter().any(|it| matches!(it, Effect::Replaced { .. })) {
                rewrite.action = Some(ERASE);
            }
            return true;
        }
        let is_subject = match notation {
            // By now the subject may have given its name away.
            Notation::Ir if rewrite.fired => {
                let is_replaced = |effect: &Effect| matches!(effect, Effect::Replaced { old, .. } if notation.is_same(old, &rewrite.before));
                let is_erased = |effect: &Effect| matches!(effect, Effect::Erased(old) if *old == rewrite.before);
                self.is_concluded
                    && rewrite.effects.iter().any(is_replaced)
                    && !rewrite.effects.iter().any(is_erased)
            }
            Notation::Ir => rewrite.before.text == value.text,
            // Replacing a register renames it in the instruction that wrote it too.
            _ => {
                let (subject, erased) = (notation.parts(&rewrite.before), notation.parts(value));
                let mut operands = notation.names(subject.operands).peekable();
                let is_renamed = rewrite.fired
                    && subject.opcode == erased.opcode
                    && operands.peek().is_some()
                    && operands.eq(notation.names(erased.operands));
                is_renamed || notation.is_same(&rewrite.before, value)
            }
        };
        let has_done_something = rewrite.fired || !rewrite.effects.is_empty();
        if is_subject && (has_done_something || !self.is_concluded) {
            let subject = rewrite.before.clone();
            if notation == Notation::Ir && !rewrite.fired {
                (rewrite.action, self.is_concluded) = (Some(ERASE), true);
            }
            self.draft.record(Effect::Erased(subject));
            self.fire();
            return true;
        }
        let is_part = !self.is_concluded
            && (has_done_something
                || !self.changing.is_empty()
                || rewrite.driver == Driver::GlobalSelect);
        if is_part {
            self.draft.record(Effect::Erased(value.clone()));
        }
        is_part
    }

    fn fire(&mut self) {
        self.draft.rewrite.fired = true;
    }
}
