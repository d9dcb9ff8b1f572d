//! The decoder's last stage: gives a settled line its pass and its place in the release in use.

use super::backlog::{Author, Content, HeldLine};
use super::line::PrintedBy;
use super::setting::{ReleaseFit, Run};
use super::stated::SeenPrefix;
use crate::catalog::tables::{CUT_SITE, STATED_SITE};
use crate::model::{Circumstances, Model, Passes, Placement, SiteId, TextKind};
use std::sync::Arc;

pub struct Attribution {
    pub printed_by: PrintedBy,
    pub opens_block: bool,
    pub is_sure: bool,
}

pub struct Attributor<'m> {
    model: &'m Model,
    passes: Passes<'m>,
    /// Each site's placement, cached with the release fit that it was worked out for.
    placements: Vec<Option<(Option<ReleaseFit>, Placement)>>,
    /// The lines whose pass has another name in another release that fits.
    pub renamed_lines: u64,
}

impl<'m> Attributor<'m> {
    pub fn new(model: &'m Model) -> Self {
        let placements = vec![None; model.site_count()];
        Attributor { model, passes: Passes::new(model), placements, renamed_lines: 0 }
    }

    pub fn begin_run(&mut self) {
        self.passes.begin_run();
    }

    /// For a line that states its pass, or goes on from one that does.
    #[inline]
    pub fn stated(&mut self, held: &HeldLine, seen: &SeenPrefix, run: &Run) -> Attribution {
        let Author { site, message, .. } = held.author;
        let place = self.placement(site, run);
        let stated_line = seen.statement.place.as_ref().map(|place| place.1);
        let is_stated =
            |&origin: &_| stated_line.is_none() || self.model.origin(origin).line == stated_line;
        // A reason that precedes a stated line is not printed at the stated place.
        let is_reason = held.begins && matches!(held.content, Content::Text(_));
        Attribution {
            printed_by: PrintedBy::Stated {
                pass: Some(seen.statement.pass),
                origin: place.origin.filter(is_stated).or(seen.origin).filter(|_| !is_reason),
                site: Some(site).filter(|&site| site != STATED_SITE),
                message,
            },
            opens_block: place.opens_block,
            is_sure: true,
        }
    }

    #[inline]
    pub fn inferred(
        &mut self,
        held: &HeldLine,
        line: u64,
        run: &Run,
        running_pass: Option<&Arc<str>>,
    ) -> Attribution {
        let Author { site, message, .. } = held.author;
        let place = self.placement(site, run);
        let Some(origin) = place.origin else { return self.of_no_site(held) };
        let now = Circumstances {
            line,
            first_line: run.first_line,
            target: run.target,
            command: &run.command,
            running_pass,
            begun: message.filter(|_| held.begins),
        };
        let chosen = place.has_pass.then(|| self.passes.choose(origin, place.only_pass, &now));
        // A back end out of tree is often a copy, and prints the words of one that is in it.
        let is_own_target = place.target.is_none_or(|target| run.shown_targets.contains(&target));
        self.renamed_lines += u64::from(place.is_renamed);
        Attribution {
            printed_by: PrintedBy::Site { site, origin, message, pass: chosen.map(|one| one.0) },
            opens_block: place.opens_block,
            is_sure: is_own_target
                && !place.is_renamed
                && chosen.is_none_or(|(_, is_sure)| is_sure),
        }
    }

    fn of_no_site(&mut self, held: &HeldLine) -> Attribution {
        if held.author.site == CUT_SITE {
            self.passes.begin_run();
        }
        let kind = match held.content {
            Content::Binary => Some(TextKind::Bitcode),
            _ => self.model.text_kind(held.author.site),
        };
        let printed_by = kind.map_or(PrintedBy::Unknown, PrintedBy::NoPass);
        Attribution { printed_by, opens_block: false, is_sure: kind.is_some() }
    }

    #[inline]
    fn placement(&mut self, site: SiteId, run: &Run) -> Placement {
        match self.placements[site.0 as usize] {
            Some((asked, place)) if asked == run.verdict.fit => place,
            _ => self.place(site, run.verdict.fit),
        }
    }

    #[cold]
    fn place(&mut self, site: SiteId, fit: Option<ReleaseFit>) -> Placement {
        let pass_in = |release| self.model.placement(site, Some(release)).only_pass;
        let ends = fit.and_then(|fit| pass_in(fit.oldest).zip(pass_in(fit.newest)));
        let place = Placement {
            is_renamed: ends.is_some_and(|(old, new)| old != new),
            ..self.model.placement(site, fit.map(|fit| fit.assumed))
        };
        self.placements[site.0 as usize].insert((fit, place)).1
    }
}
