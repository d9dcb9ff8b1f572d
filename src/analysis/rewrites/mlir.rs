//! Reads MLIR's drivers, whose blocks nest: an operation, the patterns tried on it, and the
//! operations that a pattern made.

use super::cues::{Cue, Meaning};
use super::draft::{Draft, MAX_EFFECTS, Text};
use super::driver::Driver;
use super::rewrite::{Aside, ERASE, Effect, Rewrite, Value};
use crate::analysis::wording::Captures;
use crate::ir::Notation;

/// Deeper than this, the outer blocks must have lost their ends.
const MAX_DEPTH: usize = 128;
const MAX_ASIDES: usize = 16;
const MAX_ASIDE_BYTES: usize = 500;

#[derive(Default)]
pub struct MlirReader {
    /// The open blocks, outermost first.
    blocks: Vec<Block>,
    /// A fold of the greedy driver, which prints its effects after the operation's block.
    fold: Option<Draft>,
    /// Inner rewrites wait for the outer ones, which began before them.
    held: Vec<Rewrite>,
    /// How often an operation's block began straight inside another's.
    pub overlaps: u64,
}

struct Block {
    draft: Draft,
    kind: BlockKind,
    /// The pattern has given its name, or its result.
    is_named: bool,
    has_result: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockKind {
    Operation,
    Pattern,
    Fold,
    /// A pattern with no braces, which its result ends.
    BarePattern,
}

impl MlirReader {
    /// The first line of a rewrite that has not been handed on.
    pub fn first_open_line(&self) -> Option<u64> {
        let open = self.blocks.first().map(|block| &block.draft).into_iter().chain(&self.fold);
        open.map(|draft| draft.rewrite.line).min()
    }

    #[inline]
    pub fn is_in_conversion(&self) -> bool {
        self.blocks.first().is_some_and(|block| block.draft.rewrite.driver == Driver::Conversion)
    }

    #[inline]
    pub fn watch(&mut self, text: &Text<'_>) {
        self.fold.iter_mut().for_each(|fold| fold.watch(text));
        self.blocks.iter_mut().for_each(|block| block.draft.watch(text));
    }

    /// Takes a line that has no cue: it may print the operation that was just entered.
    #[inline]
    pub fn other(&mut self, text: &Text<'_>) {
        if self.is_in_conversion() {
            self.keep_aside(text);
        }
        let Some(Block { draft, kind: BlockKind::Operation, .. }) = self.blocks.last_mut() else {
            return;
        };
        if text.number != draft.rewrite.line + 1 {
            return;
        }
        let (printed, before) = (text.whole(), &mut draft.rewrite.before);
        if Notation::Mlir.parse(&printed).is_none_or(|it| it.opcode != opcode(before)) {
            return;
        }
        before.text = printed;
        draft.rewrite.last_line = text.number;
        // The pattern that made it printed only its name.
        let before = before.clone();
        let makers =
            self.blocks.iter_mut().rev().nth(1).map(|block| &mut block.draft.rewrite.effects);
        for effect in makers.into_iter().flatten() {
            if let Effect::Created(made) = effect
                && made.address == before.address
            {
                made.text.clone_from(&before.text);
            }
        }
    }

    pub fn cue(
        &mut self,
        text: &Text<'_>,
        meaning: &Meaning,
        holes: &Captures<'_, '_>,
        done: &mut Vec<Rewrite>,
    ) {
        let driver = meaning.drivers[0];
        let rule = holes.get("rule").filter(|rule| !rule.is_empty()).map(String::from);
        match meaning.cue {
            Cue::Enters => self.enter(driver, text, operation(text, holes), done),
            Cue::Attempts => {
                let kind =
                    if meaning.action.is_some() { BlockKind::Fold } else { BlockKind::Pattern };
                let rewrite = &mut self.attempt(driver, kind, text).draft.rewrite;
                (rewrite.rule, rewrite.action) = (rule, meaning.action);
                rewrite.signature = holes.get("signature").map(String::from);
            }
            Cue::Names => self.name(driver, text, rule),
            Cue::Matches | Cue::Misses => self.result(text, rule, meaning.cue == Cue::Matches),
            Cue::Succeeds => self.close_attempt(text, true, None),
            Cue::Fails => self.close_attempt(text, false, holes.get("reason").map(String::from)),
            Cue::Closes if self.innermost_kind() == Some(BlockKind::Fold) => {
                self.close_attempt(text, true, None)
            }
            Cue::Closes | Cue::Leaves => self.leave(text, meaning.action),
            Cue::GivesUp => {
                if let Some(block) =
                    self.blocks.iter_mut().rfind(|it| it.kind == BlockKind::Operation)
                {
                    block.draft.rewrite.given_up_at = Some(text.number);
                }
                self.leave(text, None)
            }
            Cue::RollsBack | Cue::Explains => {
                let whole = text.whole();
                let after_colon = whole.split_once(": ").map(|(_, reason)| reason.into());
                let reason =
                    holes.get("reason").or(after_colon).filter(|reason| !reason.is_empty());
                if let Some(draft) = self.acting() {
                    draft.rewrite.reason = reason.map(String::from);
                    draft.rewrite.rolled_back |= meaning.cue == Cue::RollsBack;
                }
            }
            Cue::Ends => self.end_fold(),
            Cue::Moves => {}
            cue => self.record(cue, operation(text, holes)),
        }
        if self.blocks.len() > MAX_DEPTH {
            let outermost = self.blocks.remove(0);
            self.held.push(conclude(outermost.draft));
        }
        self.release(done);
    }

    pub fn close(&mut self, done: &mut Vec<Rewrite>) {
        self.end_fold();
        self.close_from(0);
        self.release(done);
    }

    fn keep_aside(&mut self, text: &Text<'_>) {
        let line = text.line.filter(|line| line.certain && line.begins_message);
        let Some((pass, block)) = line.and_then(|line| line.pass()).zip(self.blocks.last_mut())
        else {
            return;
        };
        let asides = &mut block.draft.rewrite.asides;
        if asides.len() == MAX_ASIDES {
            asides.remove(0);
        }
        let start = &text.body[..text.body.len().min(MAX_ASIDE_BYTES)];
        asides.push(Aside { pass, text: String::from_utf8_lossy(start).trim().to_owned() });
    }

    fn innermost_kind(&self) -> Option<BlockKind> {
        self.blocks.last().map(|block| block.kind)
    }

    fn enter(
        &mut self,
        driver: Driver,
        text: &Text<'_>,
        operation: Value,
        done: &mut Vec<Rewrite>,
    ) {
        self.end_fold();
        if self.innermost_kind() == Some(BlockKind::Operation) {
            self.overlaps += 1;
            self.close_from(self.blocks.len() - 1);
        }
        self.release(done);
        let draft = Draft::new(driver, text, operation);
        self.blocks.push(Block {
            draft,
            kind: BlockKind::Operation,
            is_named: false,
            has_result: false,
        });
    }

    fn attempt(&mut self, driver: Driver, kind: BlockKind, text: &Text<'_>) -> &mut Block {
        self.end_fold();
        let outer = self.blocks.last().filter(|block| block.kind == BlockKind::Operation);
        let before =
            outer.map_or_else(|| text.value(""), |outer| outer.draft.rewrite.before.clone());
        // Both drivers word a pattern alike.
        let outer_driver =
            outer.filter(|_| kind != BlockKind::BarePattern).map(|it| it.draft.rewrite.driver);
        let mut draft = Draft::new(outer_driver.unwrap_or(driver), text, before);
        draft.rewrite.tried = true;
        // The lines that print the operation count as lines of each attempt on it.
        draft.rewrite.is_selected = outer.is_some_and(|outer| outer.draft.is_selected());
        self.blocks.push(Block { draft, kind, is_named: false, has_result: false });
        self.blocks.last_mut().expect("one was just pushed")
    }

    fn name(&mut self, driver: Driver, text: &Text<'_>, rule: Option<String>) {
        let block = match self.blocks.last_mut() {
            Some(block) if block.kind == BlockKind::Pattern && !block.is_named => block,
            _ => self.attempt(driver, BlockKind::BarePattern, text),
        };
        block.is_named = true;
        (block.draft.rewrite.rule, block.draft.rewrite.last_line) = (rule, text.number);
    }

    fn result(&mut self, text: &Text<'_>, rule: Option<String>, fired: bool) {
        self.end_fold();
        let waits = |block: &Block| {
            block.is_named
                && !block.has_result
                && (rule.is_none() || rule == block.draft.rewrite.rule)
        };
        let Some(index) = self.blocks.iter().rposition(waits) else { return };
        let block = &mut self.blocks[index];
        block.has_result = true;
        (block.draft.rewrite.fired, block.draft.rewrite.last_line) = (fired, text.number);
        if block.kind == BlockKind::BarePattern {
            let block = self.blocks.remove(index);
            self.held.push(conclude(block.draft));
        }
    }

    fn close_attempt(&mut self, text: &Text<'_>, succeeded: bool, reason: Option<String>) {
        self.end_fold();
        let index = self.blocks.iter().rposition(|block| block.kind != BlockKind::BarePattern);
        let Some(index) = index.filter(|&index| self.blocks[index].kind != BlockKind::Operation)
        else {
            return;
        };
        let Block { draft: Draft { rewrite, .. }, has_result, .. } = &mut self.blocks[index];
        if !*has_result {
            rewrite.fired = succeeded || rewrite.rolled_back;
        }
        rewrite.rolled_back = rewrite.fired && !succeeded;
        rewrite.reason = rewrite.reason.take().or(reason);
        rewrite.last_line = text.number;
        let undoes = (!succeeded && rewrite.driver == Driver::Conversion).then_some(rewrite.line);
        self.close_from(index + 1);
        if let Some(first_line) = undoes {
            self.roll_back_since(first_line);
        }
        self.close_from(index);
    }

    /// A conversion that gives an attempt up also undoes the rewrites of the operations that it made.
    fn roll_back_since(&mut self, line: u64) {
        let inside = self.held.iter_mut().rev().take_while(|rewrite| rewrite.line > line);
        for rewrite in inside.filter(|rewrite| rewrite.took_effect()) {
            rewrite.rolled_back = true;
            rewrite.reason = Some("undone with the pattern that made its operation".to_owned());
        }
    }

    fn leave(&mut self, text: &Text<'_>, action: Option<&'static str>) {
        self.end_fold();
        let Some(index) = self.blocks.iter().rposition(|block| block.kind == BlockKind::Operation)
        else {
            return;
        };
        // A conversion never closes the block of a fold that changed its operation in place.
        if let Some(Block { draft, kind: BlockKind::Fold, .. }) = self.blocks.last_mut() {
            (draft.rewrite.fired, draft.rewrite.last_line) = (true, text.number);
        }
        self.close_from(index + 1);
        let rewrite = &mut self.blocks[index].draft.rewrite;
        if action.is_some() {
            (rewrite.action, rewrite.fired, rewrite.last_line) = (action, true, text.number);
        }
        match action {
            Some(ERASE) | None => self.close_from(index),
            Some(_) => self.fold = self.blocks.pop().map(|block| block.draft),
        }
    }

    /// The rewrite that an effect belongs to.
    fn acting(&mut self) -> Option<&mut Draft> {
        self.fold.as_mut().or(self.blocks.last_mut().map(|block| &mut block.draft))
    }

    fn record(&mut self, cue: Cue, value: Value) {
        let Some(draft) = self.acting() else { return };
        draft.rewrite.last_line = value.line;
        let ends_subject = cue == Cue::Erases && value.address == draft.rewrite.before.address;
        draft.record(match cue {
            Cue::Creates => Effect::Created(value),
            Cue::Replaces => Effect::Replaced { old: value, new: None },
            Cue::Changed => Effect::Changed { old: value.clone(), new: value },
            _ => Effect::Erased(value),
        });
        if ends_subject {
            self.end_fold();
        }
    }

    fn end_fold(&mut self) {
        self.held.extend(self.fold.take().map(conclude));
    }

    fn close_from(&mut self, index: usize) {
        self.held.extend(self.blocks.drain(index..).map(|block| conclude(block.draft)));
    }

    fn release(&mut self, done: &mut Vec<Rewrite>) {
        if self.first_open_line().is_none() || self.held.len() >= MAX_EFFECTS {
            self.held.sort_by_key(|rewrite| rewrite.line);
            done.append(&mut self.held);
        }
    }
}

fn operation(text: &Text<'_>, holes: &Captures<'_, '_>) -> Value {
    let (name, address) =
        (holes.get("op").unwrap_or_default(), holes.get("address").unwrap_or_default());
    let number = u64::from_str_radix(address.trim_start_matches("0x"), 16).ok();
    Value { address: number, ..text.value(format!("'{name}'({address})")) }
}

fn opcode(value: &Value) -> &str {
    Notation::Mlir.parts(value).opcode
}

fn conclude(mut draft: Draft) -> Rewrite {
    let rewrite = &mut draft.rewrite;
    if !rewrite.fired {
        return draft.finish(&[]);
    }
    // Once the subject is gone, a new operation may get its address.
    let (mut is_replaced, mut is_gone) = (false, false);
    for effect in &rewrite.effects {
        match effect {
            // Moving an operation prints the same message as making it.
            Effect::Created(new) if rewrite.after.iter().any(|it| it.address == new.address) => {}
            Effect::Created(new) if new.address == rewrite.before.address && !is_gone => {}
            Effect::Created(new) => rewrite.after.push(new.clone()),
            Effect::Changed { new, .. } if new.address == rewrite.before.address => {
                if rewrite.after.iter().all(|made| made.address != new.address) {
                    rewrite.after.push(new.clone());
                }
            }
            Effect::Changed { .. } => {}
            Effect::Replaced { old, .. } | Effect::Erased(old) => {
                let is_erased = matches!(effect, Effect::Erased(_));
                is_replaced |= !is_erased;
                is_gone |= is_erased && old.address == rewrite.before.address;
                rewrite.after.retain(|made| made.address != old.address);
            }
        }
    }
    // The last operation is most often the one that takes the old one's place.
    let mut made: Vec<String> = Vec::new();
    for name in rewrite.after.iter().rev().map(opcode) {
        if !made.iter().any(|known| known == name) {
            made.push(name.to_owned());
        }
    }
    if made.is_empty() && is_replaced {
        made.push(crate::ir::A_VALUE.to_owned());
    } else if made.is_empty() && is_gone {
        rewrite.action = Some(ERASE);
    }
    draft.finish(&made.iter().map(String::as_str).collect::<Vec<_>>())
}
