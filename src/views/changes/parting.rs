//! Finds, for each function of two logs, the first pass after which its IR differs.

use crate::analysis::changes::{Change, Difference, Hunk, Pass};
use crate::analysis::{Event, Wants};
use crate::ir::Notation;
use crate::ir::listing::{self, Aliases, Side, Statement, compare, fingerprint};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::sync::Arc;

/// Past this much compressed IR of the first log, only the pass can be named.
const MAX_KEPT_BYTES: usize = 32 << 20;

/// Where one function's IR first differs. Serialised, it is an item of `ir` in `diff`'s JSON.
#[derive(Debug, Serialize)]
pub struct IrParting {
    pub ir_function: Option<String>,
    /// `None` if the function differs in its first dump already, or the pass has no dump.
    pub running_pass: Option<Pass>,
    pub is_input: bool,
    pub notation: Notation,
    /// The dump in each log. A log in which the pass changed nothing has none.
    pub lines: [Option<u64>; 2],
    /// The first log's IR is marked as removed, and the second's as added.
    pub hunks: Vec<Hunk>,
}

/// Keeps each state of the first log's functions, and checks the second log's against them.
#[derive(Default)]
pub struct IrPartings {
    ended_logs: usize,
    functions: IndexMap<Option<String>, History>,
    /// The functions that each log has a dump of.
    dumped: [FxHashSet<Option<Arc<str>>>; 2],
    kept_bytes: usize,
}

#[derive(Default)]
struct History {
    /// The function before its first change in the first log.
    input: Option<State>,
    steps: Vec<Step>,
    /// How many steps the second log has repeated.
    repeated: usize,
    parting: Option<IrParting>,
}

struct Step {
    change: Change,
    /// The IR before is kept only where it is not the last step's, as for a loop.
    before: Option<State>,
    after: State,
}

/// A function or a loop, packed.
struct State {
    fingerprint: u64,
    notation: Notation,
    packed: Option<Vec<u8>>,
    aliases: Aliases,
}

impl IrPartings {
    pub const WANTS: Wants = Wants::CHANGES;

    pub fn take(&mut self, event: &Event<'_>) {
        match event {
            Event::Dump(dump) if !dump.is_dag => {
                self.dumped[self.ended_logs].extend(dump.functions.iter().cloned())
            }
            Event::Change(it) if it.change.notation == Notation::Dag => {}
            Event::Change(difference) if self.ended_logs == 0 => self.record(difference),
            Event::Change(difference) => self.check(difference),
            Event::LogEnds => self.ended_logs += 1,
            _ => {}
        }
    }

    /// The functions that differ, the earliest first.
    pub fn finish(self) -> Vec<IrParting> {
        let is_in_both = |name: &Option<String>| {
            self.dumped.iter().all(|names| names.contains(&name.as_deref().map(Arc::from)))
        };
        let shared = self.functions.into_iter().filter(|(name, _)| is_in_both(name));
        let mut partings: Vec<_> = shared
            .filter_map(|(_, mut it)| it.parting.take().or_else(|| it.only_in_first()))
            .collect();
        partings.sort_by_key(|it| it.lines[0].or(it.lines[1]));
        partings
    }

    fn record(&mut self, Difference { change, sides, .. }: &Difference<'_>) {
        let history = self.functions.entry(change.ir_function.clone()).or_default();
        let mut pack = |side| State::new(side, change.notation, &mut self.kept_bytes);
        let mut before = None;
        match history.steps.last() {
            None => history.input = Some(pack(sides[0])),
            Some(last) if last.after.fingerprint == fingerprint(sides[0].statements) => {}
            Some(_) => before = Some(pack(sides[0])),
        }
        history.steps.push(Step { change: change.clone(), before, after: pack(sides[1]) });
    }

    fn check(&mut self, difference: &Difference<'_>) {
        let Difference { change, sides, .. } = difference;
        let history = self.functions.entry(change.ir_function.clone()).or_default();
        if history.parting.is_some() {
            return;
        }
        let step = history.steps.get(history.repeated);
        let lines = [step.map(|it| it.change.line), Some(change.line)];
        let is_comparable = step.is_some_and(|it| {
            it.change.notation == change.notation && it.change.is_on_loop == change.is_on_loop
        });
        let input = history.input.as_ref().filter(|_| history.repeated == 0 && is_comparable);
        history.parting = match (input, step) {
            (Some(input), _) if input.fingerprint != fingerprint(sides[0].statements) => {
                let parting = IrParting::new(change, lines, input.hunks_to(sides[0], change));
                Some(IrParting { running_pass: None, is_input: true, ..parting })
            }
            // Two passes may do the same work.
            (_, Some(step)) if step.after.fingerprint == fingerprint(sides[1].statements) => {
                history.repeated += 1;
                None
            }
            (_, Some(step)) if is_comparable && step.change.running_pass == change.running_pass => {
                Some(IrParting::new(change, lines, step.after.hunks_to(sides[1], change)))
            }
            (_, Some(step)) if step.change.ordinal <= change.ordinal => history.only_in_first(),
            _ => Some(IrParting::new(change, [None, lines[1]], difference.hunks())),
        };
    }
}

impl History {
    /// The next step of the first log, which the second has not taken.
    fn only_in_first(&self) -> Option<IrParting> {
        let Step { change, before, after } = self.steps.get(self.repeated)?;
        let last = self.repeated.checked_sub(1).map(|index| &self.steps[index].after);
        let before = before.as_ref().or(last).or(self.input.as_ref())?;
        let hunks = before.statements().map(|statements| {
            after.hunks_to(Side { statements: &statements, aliases: &before.aliases }, change)
        });
        Some(IrParting::new(change, [Some(change.line), None], hunks.unwrap_or_default()))
    }
}

impl IrParting {
    fn new(change: &Change, lines: [Option<u64>; 2], hunks: Vec<Hunk>) -> IrParting {
        let Change { ir_function, running_pass, notation, .. } = change.clone();
        IrParting { ir_function, running_pass, is_input: false, notation, lines, hunks }
    }
}

impl State {
    fn new(side: Side<'_>, notation: Notation, kept_bytes: &mut usize) -> State {
        let packed = (*kept_bytes < MAX_KEPT_BYTES).then(|| {
            let lines: Vec<_> = side.statements.iter().map(|it| (it.line, &*it.text)).collect();
            let bytes = postcard::to_allocvec(&lines).expect("numbers and text can be written");
            let mut packed = lz4_flex::block::compress_prepend_size(&bytes);
            packed.shrink_to_fit();
            packed
        });
        let aliases = if packed.is_some() { side.aliases.clone() } else { Aliases::default() };
        *kept_bytes += packed.as_ref().map_or(0, Vec::len) + aliases.size();
        State { fingerprint: fingerprint(side.statements), notation, packed, aliases }
    }

    fn statements(&self) -> Option<Vec<Statement>> {
        let bytes = lz4_flex::block::decompress_size_prepended(self.packed.as_ref()?).ok()?;
        let lines: Vec<(u64, &str)> = postcard::from_bytes(&bytes).ok()?;
        Some(listing::statements(self.notation, lines.into_iter(), &self.aliases))
    }

    fn hunks_to(&self, other: Side<'_>, change: &Change) -> Vec<Hunk> {
        let Some(statements) = self.statements() else { return Vec::new() };
        let comparison = &compare(&statements, other.statements);
        let sides = [Side { statements: &statements, aliases: &self.aliases }, other];
        Difference { change: change.clone(), sides, surroundings: Vec::new(), comparison }.hunks()
    }
}
