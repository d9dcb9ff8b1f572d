//! What the analysis stage finds in a compilation's log: the dumps around one pass, its rewrites,
//! and the difference between two dumps.

use super::marks::PassRun;
use super::trial::Trial;
use super::{Host, knowledge};
use crate::analysis::changes::{Difference, DumpSeen, Hunk};
use crate::analysis::rewrites::{ERASE, Rewrite};
use crate::analysis::{Event, View, Wants};
use crate::input::Input;
use crate::ir::Notation;
use crate::views::bisect::Assumption;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor};
use std::path::Path;

/// How many definitions back from a changed instruction an assumption is looked for.
const USE_DEPTH: usize = 3;
const MACHINE_HEADER: &[u8] = b"# *** IR Dump After Bisection ***:\n";

/// The dumps of a log, and the rewrites that fired in it.
#[derive(Default)]
pub struct Evidence {
    pub dumps: Vec<DumpSeen>,
    /// Erasures of dead code are left out, since no counter counts them.
    pub rewrites: Vec<Rewrite>,
}

/// The text of a dump, from its header on.
#[derive(Clone)]
pub struct DumpText(Vec<u8>);

/// How two dumps differ.
#[derive(Default)]
pub struct Changes {
    pub functions: Vec<FunctionChange>,
    pub notation: Option<Notation>,
    pub assumptions: Vec<Assumption>,
}

pub struct FunctionChange {
    pub name: Option<String>,
    pub hunks: Vec<Hunk>,
}

impl Evidence {
    pub fn read(log: &Path, host: &mut dyn Host) -> anyhow::Result<Evidence> {
        let mut evidence = Evidence::default();
        host.analyse(Input::named(log)?, &mut evidence)?;
        Ok(evidence)
    }

    /// The dumps before and after the pass with this number. `passes` are those of the full pipeline.
    pub fn around(&self, trial: &Trial, number: u64, passes: &[PassRun]) -> [Option<&DumpSeen>; 2] {
        if trial.marks.pass(number).is_none() {
            // MLIR marks no pass in its log, so the runs of this one are counted.
            let Some((pass, earlier)) = passes.get(..number as usize).and_then(<[_]>::split_last)
            else {
                return [None; 2];
            };
            let runs = earlier.iter().filter(|it| it.name == pass.name).count();
            let is_own =
                |dump: &&DumpSeen| dump.pass.as_ref().is_some_and(|it| it.name == pass.name);
            let own = || self.dumps.iter().filter(is_own);
            return [false, true].map(|after| own().filter(|it| it.is_after == after).nth(runs));
        }
        // The legacy pass manager prints the first dump before the mark, and the new one after it.
        let lines = trial.marks.lines_of(number);
        let mut dumps = self.dumps.iter().take_while(|dump| dump.lines.start < lines.end);
        let after = dumps.clone().find(|dump| dump.is_after && dump.lines.start > lines.start);
        let end = after.map_or(u64::MAX, |dump| dump.lines.start);
        let before = dumps.by_ref().take_while(|dump| dump.lines.start < end).last();
        [before.filter(|dump| !dump.is_after), after]
    }
}

impl View for Evidence {
    fn wants(&self) -> Wants {
        Wants::REWRITES | Wants::CHANGES
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::Rewrite(rewrite) if rewrite.took_effect() && rewrite.action != Some(ERASE) => {
                self.rewrites.push(rewrite.clone());
            }
            Event::Dump(dump) => self.dumps.push(dump.clone()),
            _ => {}
        }
        Ok(())
    }
}

impl DumpText {
    pub fn cut(log: &Path, dump: &DumpSeen) -> io::Result<DumpText> {
        let (mut log, mut text) = (BufReader::new(File::open(log)?), Vec::new());
        for _ in 1..dump.lines.start {
            log.skip_until(b'\n')?;
        }
        for _ in dump.lines.clone() {
            log.read_until(b'\n', &mut text)?;
        }
        Ok(DumpText(text))
    }

    /// The IR, without the header.
    pub fn body(&self) -> &[u8] {
        memchr::memchr(b'\n', &self.0).map_or(&[], |end| &self.0[end + 1..])
    }
}

impl Changes {
    pub fn between(old: &DumpText, new: &DumpText, host: &mut dyn Host) -> anyhow::Result<Changes> {
        let mut changes = Changes::default();
        // Each dump after instruction selection would be taken for the start of a machine function.
        let log = Cursor::new(match [old, new].iter().all(|it| it.0.starts_with(b"# ")) {
            true => [MACHINE_HEADER, old.body(), MACHINE_HEADER, new.body()].concat(),
            false => [&old.0[..], &new.0].concat(),
        });
        host.analyse(Input::stream("the dumps", log), &mut changes)?;
        Ok(changes)
    }

    pub fn hunks(&self) -> Vec<Hunk> {
        self.functions.iter().flat_map(|function| function.hunks.clone()).collect()
    }
}

impl View for Changes {
    fn wants(&self) -> Wants {
        Wants::CHANGES
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        if let Event::Change(difference) = event {
            if self.assumptions.is_empty() && difference.change.notation == Notation::Ir {
                self.assumptions = assumptions(difference);
            }
            self.notation = Some(difference.change.notation);
            let name = difference.change.ir_function.clone();
            self.functions.push(FunctionChange { name, hunks: difference.hunks() });
        }
        Ok(())
    }
}

fn assumptions(difference: &Difference<'_>) -> Vec<Assumption> {
    let removed: Vec<_> = difference.edited(0).map(|it| it.text.to_string()).collect();
    let function = difference.sides[0].statements.iter().map(|it| &*it.text);
    let mut nearby = removed.clone();
    for _ in 0..USE_DEPTH {
        let names = nearby.iter().flat_map(|text| Notation::Ir.names(text));
        let used: rustc_hash::FxHashSet<_> = names.map(str::to_owned).collect();
        let definitions = function.clone().filter(|it| used.contains(Notation::Ir.parts(it).name));
        nearby = definitions.map(str::to_owned).chain(removed.iter().cloned()).collect();
    }
    nearby.extend(function.filter(|text| text.starts_with("define ")).map(str::to_owned));
    knowledge::assumptions(&removed, &nearby)
}
