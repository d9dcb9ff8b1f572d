//! The latest dump of one function, and whose work the next one shows.

use super::dump::{Dump, Printed};
use super::header::{Kind, Pass, Unit};
use super::loops::{Arranged, Expected, LoopNest};
use super::{Change, Difference};
use crate::ir::Notation;
use crate::ir::listing::{self, Aliases, Comparison, Locations, Side, Statement, compare};
use rustc_hash::FxHashSet;
use std::cell::{Cell, OnceCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;

/// Takes each change.
pub type ChangeSink<'s> = dyn FnMut(Difference<'_>) -> io::Result<()> + 's;

/// One run of a pass. If its dump came before it, its end is known only at the next header.
pub struct Run {
    pub pass: Pass,
    pub first_line: u64,
    pub end_line: Cell<u64>,
    pub has_chosen_line: Cell<bool>,
}

/// A dump, and what the reader knows around it.
pub struct Context<'a> {
    pub dump: &'a Dump,
    /// Most dumps repeat the last one, so their metadata is indexed only when it is needed.
    pub locations: OnceCell<Locations<'a>>,
    /// The run that the dump's header names.
    pub run: Option<&'a Rc<Run>>,
    /// The run of a pass that works between the passes of its own pipeline.
    pub enclosing: Option<&'a Rc<Run>>,
    /// The log is from `-print-changed`, so a dump after a pass says that it changed something.
    pub has_only_changes: bool,
    /// A function is to be compared and handed on even if its dump is the same as the last.
    pub reports_all: bool,
}

#[derive(Default)]
pub struct Function {
    pub name: Option<Arc<str>>,
    /// The module in whose dump it was last seen.
    pub module: Option<String>,
    /// The run that a dump came before, and whose work no dump has shown yet.
    pub begun: Option<Rc<Run>>,
    /// Passes that have run since the last dump, and whose dumps were withheld.
    pub unseen: Vec<Pass>,
    /// How many passes with a header have run on it.
    pub runs: u64,
    /// This is empty while `loops` has the statements.
    statements: Vec<Statement>,
    aliases: Arc<Aliases>,
    /// The hash of the last dump's text, be it of the function or of a loop.
    text_hash: u64,
    loops: Option<Box<Loops>>,
}

/// The state of a function while only its loops are dumped.
struct Loops {
    nest: LoopNest,
    /// Loop passes run in turn on one loop, so this pass comes again when they go on to the next.
    first_pass: Option<Pass>,
    /// The changes to loops whose passes may also have changed blocks that their dumps do not show.
    spills: Vec<Change>,
}

impl Context<'_> {
    fn statements(&self, printed: &Printed) -> Vec<Statement> {
        self.dump.statements(printed, self.locations.get_or_init(|| self.dump.locations()))
    }
}

impl Function {
    pub fn new(name: Option<Arc<str>>) -> Function {
        Function { name, ..Function::default() }
    }

    pub fn first_line(&self) -> &str {
        self.statements.first().map_or("", |it| &it.text)
    }

    /// Takes a dump as the first of this function.
    pub fn start(
        &mut self,
        printed: &Printed,
        context: &Context<'_>,
        sink: &mut ChangeSink<'_>,
    ) -> io::Result<()> {
        let dump = context.dump;
        self.statements = context.statements(printed);
        (self.aliases, self.text_hash) = (dump.aliases.clone(), dump.text_hash(printed));
        let change = Change { running_pass: None, ..self.blame(context, false) };
        let sides = [&[][..], &self.statements]
            .map(|statements| Side { statements, aliases: &self.aliases });
        let comparison = &Comparison::of_whole(0, self.statements.len());
        // Its counts stay 0, since a first dump is no change.
        sink(Difference { change, sides, surroundings: Vec::new(), comparison })
    }

    /// Takes a dump of the whole function. Without `printed`, the function has been deleted.
    pub fn update(
        &mut self,
        printed: Option<&Printed>,
        context: &Context<'_>,
        sink: &mut ChangeSink<'_>,
    ) -> io::Result<()> {
        let dump = context.dump;
        let mut change = self.blame(context, false);
        self.unseen.clear();
        let text_hash = printed.map_or(0, |it| dump.text_hash(it));
        if text_hash == self.text_hash && !context.reports_all {
            return Ok(());
        }
        self.do_silent_work(&change, sink)?;
        let new = printed.map(|it| context.statements(it));
        let mut new = new.unwrap_or_default();
        let loops = self.loops.take();
        let arranged = loops.as_ref().map(|it| it.nest.arranged_like(&new));
        let old = arranged.as_ref().map_or(&self.statements, |it| &it.statements);
        let comparison = match old.is_empty() || new.is_empty() {
            true => Comparison::of_whole(old.len(), new.len()),
            false => compare(old, &new),
        };
        if let Some((loops, arranged)) = loops.as_ref().zip(arranged.as_ref()) {
            change = loops.share_blame(change, arranged, &new, &comparison, context);
        }
        if dump.notation == Notation::Machine {
            blame_silent_pass(&mut change, old, &new, &comparison);
        }
        inherit_positions(dump.notation, old, &mut new, &comparison);
        let sides = [
            Side { statements: old, aliases: &self.aliases },
            Side { statements: &new, aliases: &dump.aliases },
        ];
        report(change, sides, Vec::new(), &comparison, sink)?;
        (self.statements, self.aliases, self.text_hash) = (new, dump.aliases.clone(), text_hash);
        Ok(())
    }

    /// If an analysis without a dump has run before the pass of `next`, clears the flag that it clears.
    fn do_silent_work(&mut self, next: &Change, sink: &mut ChangeSink<'_>) -> io::Result<()> {
        let Some((flag, silent)) = next.running_pass.as_ref().and_then(Pass::silent_forerunner)
        else {
            return Ok(());
        };
        let on_virtual = format!("{flag} %");
        let texts: Vec<_> =
            self.statements.iter().map(|it| (it.line, it.text.replace(&on_virtual, "%"))).collect();
        let lines = texts.iter().map(|(line, text)| (*line, text.as_str()));
        let mut cleared = listing::statements(next.notation, lines, &self.aliases);
        Locations::default().place(next.notation, &mut cleared);
        let sides = [&self.statements, &cleared]
            .map(|statements| Side { statements, aliases: &self.aliases });
        let change = Change { running_pass: Some(silent), ..next.clone() };
        report(change, sides, Vec::new(), &compare(&self.statements, &cleared), sink)?;
        self.statements = cleared;
        Ok(())
    }

    /// Takes the dump of one of the function's loops.
    pub fn update_loop(
        &mut self,
        printed: &Printed,
        bounds: [usize; 2],
        context: &Context<'_>,
        sink: &mut ChangeSink<'_>,
    ) -> io::Result<()> {
        let (dump, header) = (context.dump, &context.dump.header);
        let follows_its_start = header.kind == Kind::After && self.begun.is_some();
        let mut change = self.blame(context, true);
        let text_hash = dump.text_hash(printed);
        if std::mem::replace(&mut self.text_hash, text_hash) == text_hash && !context.reports_all {
            return Ok(());
        }
        let loops = self.loops.get_or_insert_with(|| {
            let nest = LoopNest::new(std::mem::take(&mut self.statements));
            Box::new(Loops { nest, first_pass: header.pass.clone(), spills: Vec::new() })
        });
        let expected = match loops.first_pass == header.pass {
            _ if follows_its_start => Expected::Same,
            true => Expected::Next,
            false if context.has_only_changes => Expected::Either,
            false => Expected::Same,
        };
        let name = match &header.unit {
            Unit::Part(name, _) => name.strip_prefix('%'),
            _ => None,
        };
        let new = context.statements(printed);
        let Some(mut splice) = loops.nest.prepare(new, bounds, name, expected) else {
            self.unseen.extend(header.pass.clone());
            return Ok(());
        };
        if header.kind == Kind::Before && splice.is_next_loop {
            // The pass that began last ran on another loop, whose next dump is still to come.
            self.unseen.extend(change.running_pass.take());
        }
        let (before, comparison) = (&splice.before, &splice.comparison);
        change = loops.share_blame(change, before, &splice.after, comparison, context);
        let is_own = change.line == header.line && !comparison.edits.is_empty();
        let spills = is_own && change.running_pass.as_ref().is_some_and(|it| !it.stays_in_loop());
        if spills {
            loops.spills.push(change.clone());
        }
        inherit_positions(Notation::Ir, &before.statements, &mut splice.after, comparison);
        if !comparison.edits.is_empty() || context.reports_all {
            let sides = [&before.statements, &splice.after]
                .map(|statements| Side { statements, aliases: &self.aliases });
            report(change, sides, loops.nest.around(before), comparison, sink)?;
        }
        loops.nest.apply(splice);
        if spills {
            loops.nest.doubt_surroundings();
        }
        Ok(())
    }

    /// The change that this dump shows if it differs from the last, without its counts.
    fn blame(&mut self, context: &Context<'_>, is_on_loop: bool) -> Change {
        let header = &context.dump.header;
        let begun = self.begun.take();
        self.runs += 1;
        let mut others =
            if !is_on_loop || context.has_only_changes { self.unseen.clone() } else { Vec::new() };
        let run = match header.kind {
            Kind::Before => begun.as_ref().or(context.enclosing),
            _ => context.run,
        };
        let is_bracketed = header.kind == Kind::After
            && begun.as_ref().is_some_and(|it| Some(&it.pass) == header.pass.as_ref());
        if !is_bracketed {
            others.extend(begun.iter().chain(context.enclosing).map(|it| it.pass.clone()));
        }
        let running_pass = run.map(|it| it.pass.clone()).or_else(|| others.pop());
        let part = match &header.unit {
            Unit::Part(block, _) if header.kind == Kind::Dag => Some(block.clone()),
            Unit::Part(name, _) if header.kind == Kind::After && !name.contains('<') => {
                Some(format!("loop {name}"))
            }
            _ => None,
        };
        Change {
            running_pass,
            ir_function: self.name.as_deref().map(str::to_owned),
            part,
            notation: context.dump.notation,
            added: 0,
            removed: 0,
            line: header.line,
            other_passes: others,
            is_on_loop,
            ordinal: self.runs,
            run_lines: run.map_or(0..0, |it| it.first_line..it.end_line.get()),
            has_chosen_line: run.is_some_and(|it| it.has_chosen_line.get()),
        }
    }
}

impl Loops {
    /// Decides between the pass of `change` and the loop passes that may have worked out of sight.
    /// If nothing has gone from the blocks that are known to be current, it is theirs.
    fn share_blame(
        &self,
        mut change: Change,
        old: &Arranged,
        new: &[Statement],
        comparison: &Comparison,
        context: &Context<'_>,
    ) -> Change {
        let Some(last_spill) = self.spills.last() else { return change };
        let edited = |side: usize| comparison.edits.iter().flat_map(move |edit| edit[side].clone());
        let is_stale = |index: usize| self.nest.may_be_stale(old, index);
        let touches_stale = comparison.edits.iter().any(|[removed, _]| {
            let around = removed.start.saturating_sub(1)..old.statements.len().min(removed.end + 1);
            if removed.is_empty() { around } else { removed.clone() }.any(is_stale)
        });
        let added: FxHashSet<_> = edited(1).map(|index| new[index].shape).collect();
        let has_own_work =
            edited(0).any(|it| !is_stale(it) && !added.contains(&old.statements[it].shape));
        // Splitting a loop's exit changes the phis after it, which may be the next loop's preheader.
        let is_phi = |it: &Statement| Notation::Ir.parts(&it.text).opcode == "phi";
        let only_rewires = change.running_pass.as_ref().is_some_and(Pass::stays_in_loop)
            && edited(1).count() == edited(0).count()
            && edited(0)
                .map(|it| &old.statements[it])
                .chain(edited(1).map(|it| &new[it]))
                .all(is_phi);
        let (touches_stale, has_own_work) =
            (touches_stale || only_rewires, has_own_work && !only_rewires);
        let is_vouched_for = context.has_only_changes && context.dump.header.kind == Kind::After;
        if change.running_pass.is_some() && !touches_stale {
            return change;
        }
        if change.running_pass.is_none() || !(has_own_work || is_vouched_for) {
            let suspect = change.running_pass.take();
            change = Change {
                other_passes: Vec::from_iter(suspect),
                is_on_loop: change.is_on_loop,
                ..last_spill.clone()
            };
        }
        change.other_passes.extend(self.spills.iter().filter_map(|it| it.running_pass.clone()));
        change
    }
}

/// `-print-after-all` has no dump for an analysis, and two of those change the function.
fn blame_silent_pass(
    change: &mut Change,
    old: &[Statement],
    new: &[Statement],
    comparison: &Comparison,
) {
    // The analysis also clears the flag of some physical registers.
    let without_flag = |flag: &str, side: usize, statements: &[Statement]| -> Vec<String> {
        let edited = comparison.edits.iter().flat_map(|edit| &statements[edit[side].clone()]);
        edited.map(|it| it.text.replace(&format!("{flag} "), "")).collect()
    };
    if let Some((flag, silent)) = change.running_pass.as_ref().and_then(Pass::silent_forerunner)
        && without_flag(flag, 0, old) == without_flag(flag, 1, new)
    {
        change.running_pass = Some(silent);
    }
    let Some((before, after)) = old.first().zip(new.first()) else { return };
    let Some(silent) = Pass::that_sets_property(&before.text, &after.text) else { return };
    let edits = comparison.edits.iter();
    let mut edited = edits.flat_map(|[a, b]| old[a.clone()].iter().chain(&new[b.clone()]));
    if !edited.all(|it| it.text.starts_with('#') || it.text.trim_start().starts_with("DBG_")) {
        change.other_passes.push(silent);
    } else if change.running_pass.as_ref().is_none_or(|it| it.name != silent.name) {
        change.running_pass = Some(silent);
    }
}

/// Only the dump of a module has the metadata that gives positions.
fn inherit_positions(
    notation: Notation,
    old: &[Statement],
    new: &mut [Statement],
    comparison: &Comparison,
) {
    if notation != Notation::Ir || old.iter().all(|it| it.position.is_none()) {
        return;
    }
    let edited = comparison.counterparts(notation, old, new);
    for (from, to) in comparison.kept(old.len()).chain(edited) {
        if new[to].position.is_none() && new[to].text.contains("!dbg") {
            new[to].position.clone_from(&old[from].position);
        }
    }
    Locations::spread(new);
}

fn report(
    mut change: Change,
    sides: [Side<'_>; 2],
    surroundings: Vec<&Statement>,
    comparison: &Comparison,
    sink: &mut ChangeSink<'_>,
) -> io::Result<()> {
    let count = |side: usize| comparison.edits.iter().map(|edit| edit[side].len()).sum();
    (change.removed, change.added) = (count(0), count(1));
    let mut named: FxHashSet<_> = change.running_pass.iter().map(|it| it.name.clone()).collect();
    change.other_passes.retain(|it| named.insert(it.name.clone()));
    sink(Difference { change, sides, surroundings, comparison })
}
