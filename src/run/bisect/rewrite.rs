//! Bisects the debug counter of the guilty pass, down to one step and the rewrite that it makes.

use super::evidence::{DumpText, Evidence};
use super::knowledge::Counter;
use super::options::{self, Framework};
use super::search::Search;
use super::trial::{Extras, Trial};
use super::{Bisector, Guilty};
use crate::analysis::changes::Sign;
use crate::analysis::rewrites::Rewrite;
use crate::ir::{Notation, without_metadata, without_numbers};
use crate::run::recorder::check_support;
use crate::views::bisect::{Answer, CounterStep, Limit};
use std::ops::Range;

impl Bisector<'_> {
    /// Says whether one step was found, without which the test passes and with which it fails.
    pub(super) fn find_step(&mut self, guilty: &Guilty, counter: &Counter) -> anyhow::Result<bool> {
        let steps = self.steps_of(guilty, counter)?;
        if steps.is_empty() {
            let marks = &guilty.trial.marks;
            let has_counted = !marks.queries.is_empty() || marks.total(&counter.name) > 0;
            if !has_counted && self.trials.framework != Framework::Mlir {
                self.found.idle_counter = Some(counter.name.clone());
            }
            return Ok(false);
        }
        let own = |it: &&Rewrite| Some(it.pass) == counter.rewriting_pass();
        let lines = guilty.trial.marks.lines_of(guilty.index);
        let fired = guilty.evidence.rewrites.iter().filter(own);
        let fired: Vec<_> = fired.filter(|it| lines.contains(&it.line)).collect();

        // Most steps change nothing, so those that end in a rewrite are searched first.
        let after_rewrites = fired.iter().map(|it| guilty.trial.marks.queries_before(it.last_line));
        let mut counts: Vec<_> = after_rewrites.filter(|it| steps.contains(it)).collect();
        counts.insert(0, steps.start);
        counts.push(steps.end);
        counts.dedup();
        let mut options = options::printing_rewrites(counter);
        if guilty.index > 0 {
            options.extend(self.trials.framework.dumping(&guilty.pass, self.request.tool));
        }
        let mut extras = Extras { options, records_stacks: false };
        let (count, good) = loop {
            if counts.len() == 2 {
                counts = (counts[0]..=counts[1]).collect();
            }
            let Some(bounds) = self.search_counts(guilty, counter, &counts)? else {
                return Ok(false);
            };
            let trial = self.try_count(guilty, counter, bounds.end - 1, &extras)?;
            match trial.answer {
                Answer::Good => break (bounds.end, self.confirmed(trial)?),
                Answer::Bad if bounds.start < bounds.end - 1 => {
                    counts = vec![bounds.start, bounds.end - 1];
                }
                // The pass does its harm outside the steps that the counter counts.
                _ => return Ok(false),
            }
        };
        extras.records_stacks = !fired.is_empty() && check_support("stacks").is_ok();
        let bad = self.try_count(guilty, counter, count, &extras)?;
        if bad.answer != Answer::Bad {
            return Ok(false);
        }
        let bad = self.confirmed(bad)?;
        self.found.index = Some(guilty.index);
        self.found.counter = Some(CounterStep {
            name: counter.name.clone(),
            count,
            number: count - steps.start,
            of: steps.end - steps.start,
        });
        self.describe_step(guilty, counter, [&good, &bad], fired.len())?;
        Ok(true)
    }

    /// The counter's values while the guilty pass runs.
    fn steps_of(&mut self, guilty: &Guilty, counter: &Counter) -> anyhow::Result<Range<u64>> {
        let marks = match self.trials.framework {
            Framework::Mlir if self.full.passes.is_empty() => return Ok(0..0),
            Framework::Mlir => &self.full,
            Framework::Llvm(_) => &guilty.trial.marks,
        };
        let (lines, total) = (marks.lines_of(guilty.index), marks.total(&counter.name));
        if !marks.queries.is_empty() || total == 0 {
            return Ok(marks.queries_before(lines.start)..marks.queries_before(lines.end));
        }
        // Releases before 22 print only a total. The combiner counts in skipped passes too, so there
        // the difference of two totals would say nothing.
        if counter.name == Counter::of_dag_combiner().name {
            return Ok(0..total);
        }
        let extras =
            Extras { options: self.trials.framework.counting(counter), ..Extras::default() };
        Ok(self.try_passes(guilty.index - 1, &extras)?.marks.total(&counter.name)..total)
    }

    /// The neighbours among `counts` between which the test begins to fail. The first of all is
    /// taken to be good, and the last to be bad.
    fn search_counts(
        &mut self,
        guilty: &Guilty,
        counter: &Counter,
        counts: &[u64],
    ) -> anyhow::Result<Option<Range<u64>>> {
        let mut search = Search::new(1, counts.len() as u64 - 1);
        while let Some(place) = search.choose() {
            let trial =
                self.try_count(guilty, counter, counts[place as usize], &Extras::default())?;
            search.record(place, trial.answer);
        }
        let place = search.first_bad() as usize;
        Ok(search.is_exact().then(|| counts[place - 1]..counts[place]))
    }

    fn try_count(
        &mut self,
        guilty: &Guilty,
        counter: &Counter,
        count: u64,
        extras: &Extras,
    ) -> anyhow::Result<Trial> {
        let (passes, counter) = (Some(guilty.index), Some(counter.name.clone()));
        self.trials.run(Limit { passes, counter, count: Some(count) }, extras)
    }

    fn confirmed(&mut self, mut trial: Trial) -> anyhow::Result<Trial> {
        self.trials.repeat_test(&mut trial, 1)?;
        Ok(trial)
    }

    /// Compares the compilations just without and just with the guilty step.
    fn describe_step(
        &mut self,
        guilty: &Guilty,
        counter: &Counter,
        trials: [&Trial; 2],
        rewrites_of_pass: usize,
    ) -> anyhow::Result<()> {
        let (mut dumps, mut rewrites) = (Vec::new(), Vec::new());
        for trial in trials {
            let mut evidence = Evidence::read(&trial.log, self.trials.host)?;
            let [_, after] = evidence.around(trial, guilty.index, &self.full.passes);
            dumps.extend(after.map(|dump| DumpText::cut(&trial.log, dump)).transpose()?);
            evidence.rewrites.retain(|it| Some(it.pass) == counter.rewriting_pass());
            rewrites.push(evidence.rewrites);
        }
        if let [without, with] = &dumps[..] {
            self.show_changes(without, with)?;
        }
        let is_same = |(a, b): &(&Rewrite, &Rewrite)| a.shape == b.shape;
        let shared = rewrites[0].iter().zip(&rewrites[1]).take_while(is_same).count();
        let (marks, lines) = (&trials[1].marks, trials[1].marks.lines_of(guilty.index));
        if let Some(rewrite) = rewrites[1].get(shared) {
            let own = rewrites[1][..=shared].iter().filter(|it| lines.contains(&it.line));
            let number = own.count() as u64;
            self.found.rewrite_number = Some(number).filter(|_| lines.contains(&rewrite.line));
            self.found.rewrites = Some(rewrites_of_pass as u64);
            let running = marks.passes.iter().rfind(|pass| pass.line < rewrite.line);
            let mut rewrite = rewrite.clone();
            if let Some(running) = running {
                rewrite.running_pass = Some(running.name.as_str().into());
                rewrite.ir_function = running.function().map(Into::into).or(rewrite.ir_function);
                self.found.running_pass.get_or_insert(running.name.clone());
                self.found.ir_function = self.found.ir_function.take().or(running.function());
            }
            self.found.position = self.position_of(&rewrite).or(self.found.position.take());
            self.found.rewrite = Some(rewrite);
        } else if let Some(query) =
            trials[0].limit.count.and_then(|it| self.full.queries.get(it as usize))
            && let Some((pattern, operation)) = &query.pattern
        {
            let lines = self.found.hunks.iter().flat_map(|hunk| &hunk.lines);
            let added = lines.filter(|line| line.sign == Sign::Added).map(|line| line.text.trim());
            let mut rewrite = Rewrite::of_pattern(pattern, operation, added);
            rewrite.ir_function = self.found.ir_function.as_deref().map(Into::into);
            rewrite.running_pass = self.found.running_pass.as_deref().map(Into::into);
            self.found.rewrite = Some(rewrite);
        }
        Ok(())
    }

    /// An instruction has only a reference to its position, which a dump of the module resolves.
    fn position_of(&self, rewrite: &Rewrite) -> Option<String> {
        let notation = rewrite.driver.notation();
        if notation != Notation::Ir {
            return Some(notation.parts(&rewrite.before).position.to_owned())
                .filter(|it| !it.is_empty());
        }
        let plain = |text: &str| without_numbers(without_metadata(text));
        let mut lines = self.found.hunks.iter().flat_map(|hunk| &hunk.lines);
        let is_own = |text: &str| plain(text) == plain(&rewrite.before);
        lines.find(|line| line.sign == Sign::Removed && is_own(&line.text))?.position.clone()
    }
}
