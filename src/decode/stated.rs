//! The lines that state their pass. They need no automaton: only the few messages that may be
//! printed under their prefix are tried.

use super::backlog::{Author, StatementId};
use super::shape_cache::{Key, ShapeCache};
use crate::catalog::tables::constants::evidence::WEAK;
use crate::catalog::tables::rules::Form;
use crate::catalog::tables::{CatalogSet, STATED_SITE, Shape};
use crate::model::{Model, OriginId, Prefixes, SiteId, Statement, Wording};
use rustc_hash::FxHashMap;

/// A log with more prefixes than this has something else in its brackets.
const MAX_STATEMENTS: usize = 50_000;
/// A site's first line may vary, so a few are tried before a place is left without one.
const MAX_ATTEMPTS: u8 = 8;
const SLOTS: usize = 1 << 16;
/// Enough of a line for its signature.
const SIGNATURE_BYTES: usize = 64;
const NO_WORDING: u16 = u16::MAX;

/// A prefix that the log has used, and what its lines have shown so far.
pub struct SeenPrefix {
    pub statement: Statement,
    /// The site of a prefix with a file and line. Once it is found, only its wordings are kept.
    site: Option<SiteId>,
    pub origin: Option<OriginId>,
    attempts: u8,
    /// Whether its lines are markers or name functions; unknown before the first.
    pub has_cues: Option<bool>,
    /// The first line of the last run in which it voted.
    voted_in: u64,
}

impl SeenPrefix {
    /// What the stated place says of the release. It votes once a run.
    #[inline]
    pub fn vote(&mut self, model: &Model, run: u64) -> Option<(SiteId, [CatalogSet; 2])> {
        let site = self.site.filter(|_| self.voted_in != run)?;
        self.voted_in = run;
        Some((site, model.catalogs_having(site, self.statement.place.as_ref()?.1)))
    }
}

pub struct Statements<'m> {
    model: &'m Model,
    prefixes: Prefixes<'m>,
    ids: FxHashMap<Box<[u8]>, Option<StatementId>>,
    seen: Vec<SeenPrefix>,
    /// For a statement and a layout of line, the first of its wordings that matches best.
    best: ShapeCache,
    shape: Shape,
    /// Who printed the line before, if that was stated, and the last that interrupted no other.
    latest: Option<Author>,
    outer: Option<Author>,
}

impl<'m> Statements<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (ids, seen, shape, latest, outer) = Default::default();
        let (prefixes, best) = (Prefixes::new(model), ShapeCache::new(SLOTS));
        Statements { model, prefixes, ids, seen, best, shape, latest, outer }
    }

    pub fn prefixes(&self) -> &Prefixes<'m> {
        &self.prefixes
    }

    pub fn seen(&self, id: StatementId) -> &SeenPrefix {
        &self.seen[usize::from(id.0)]
    }

    pub fn seen_mut(&mut self, id: StatementId) -> &mut SeenPrefix {
        &mut self.seen[usize::from(id.0)]
    }

    #[inline]
    pub fn identify(&mut self, text: &[u8]) -> Option<StatementId> {
        let key = self.prefixes.key(text)?;
        self.ids.get(key).copied().unwrap_or_else(|| self.add(key, text))
    }

    /// Notes a line that states nothing, and returns the site that the line before it stated.
    #[inline]
    pub fn note_unstated(&mut self) -> Option<SiteId> {
        self.latest.take().map(|author| author.site).filter(|&site| site != STATED_SITE)
    }

    /// Who printed the next stated line, and whether it begins a message.
    pub fn read(&mut self, id: StatementId, text: &[u8]) -> (Author, bool) {
        let SeenPrefix { statement, site, .. } = &self.seen[usize::from(id.0)];
        let (interrupts, repeats) =
            (statement.interruption.is_some(), statement.form == Form::EveryLine);
        let before = if interrupts { self.latest } else { self.outer };
        let before = before.filter(|before| repeats && before.statement == Some(id));
        let unworded =
            Author { site: site.unwrap_or(STATED_SITE), message: None, statement: Some(id) };
        let text = statement.matched(text);
        if text.trim_ascii().is_empty() {
            return (before.unwrap_or(unworded), false);
        }
        let found = match statement.place {
            Some(_) => self.at_place(id, text, before.is_none()),
            None => self.among_sites(id, text, before),
        };
        let (author, begins) = match (found, before) {
            (Some(found), Some(before)) if found.site == before.site && !found.say.role.first => {
                (before, false)
            }
            (Some(found), _) => {
                (Author { site: found.site, message: Some(found.say.message), ..unworded }, true)
            }
            (None, Some(before)) if self.goes_on(id, text, before) => (before, false),
            (None, _) => {
                (Author { site: self.seen(id).site.unwrap_or(STATED_SITE), ..unworded }, true)
            }
        };
        self.latest = Some(author);
        if !interrupts {
            self.outer = self.latest;
        }
        (author, begins)
    }

    #[cold]
    fn add(&mut self, key: &[u8], text: &[u8]) -> Option<StatementId> {
        if self.ids.len() >= MAX_STATEMENTS {
            return None;
        }
        self.prefixes.form_of(text)?;
        let id = self.prefixes.statement(text).map(|statement| {
            let origin = self.model.stated_origin(&statement, None);
            self.seen.push(SeenPrefix {
                statement,
                site: None,
                origin,
                attempts: 0,
                has_cues: None,
                voted_in: 0,
            });
            StatementId(self.seen.len() as u16 - 1)
        });
        self.ids.insert(key.into(), id);
        id
    }

    /// For a prefix with a file and line, which has one site: the message that `body` begins.
    fn at_place(&mut self, id: StatementId, body: &[u8], must_begin: bool) -> Option<Wording> {
        let (model, seen) = (self.model, &mut self.seen[usize::from(id.0)]);
        if seen.site.is_none() && seen.attempts < MAX_ATTEMPTS && must_begin {
            self.shape.set(body);
            seen.attempts += 1;
            seen.site = model.stated_site(&seen.statement, &self.shape);
            seen.origin = model.stated_origin(&seen.statement, seen.site);
            let site = seen.site?;
            seen.statement.wordings.retain(|one| one.site == site && one.say.role.first);
        }
        seen.site?;
        match &seen.statement.wordings[..] {
            [only] if must_begin => Some(*only),
            wordings if wordings.iter().any(|one| model.may_be_worded_so(one, body)) => {
                self.best_wording(id, body, if must_begin { 0.0 } else { WEAK })
            }
            _ => None,
        }
    }

    /// Many sites print under a logger's or a wrapper's prefix, so the words decide. Of those with
    /// the same words, the one that is printing wins, and else the next in the source.
    fn among_sites(
        &mut self,
        id: StatementId,
        text: &[u8],
        before: Option<Author>,
    ) -> Option<Wording> {
        let best = self.best_wording(id, text, WEAK)?;
        let same = self
            .seen(id)
            .statement
            .wordings
            .iter()
            .filter(|one| one.say.pattern == best.say.pattern);
        let after = before.map_or(STATED_SITE, |before| before.site);
        let rank = |one: &&Wording| match one.site == after {
            true if one.say.role.later => 0,
            _ if one.site > after => 1,
            _ => 2,
        };
        same.min_by_key(rank).copied()
    }

    fn best_wording(&mut self, id: StatementId, text: &[u8], least: f32) -> Option<Wording> {
        let wordings = &self.seen[usize::from(id.0)].statement.wordings;
        let key = Key::of_layout((text, text.len())).salted(id.0);
        let index = self.best.get(key).unwrap_or_else(|| {
            let mut possible = wordings
                .iter()
                .zip(0..NO_WORDING)
                .filter(|(one, _)| self.model.may_be_worded_so(one, text))
                .peekable();
            if possible.peek().is_some() {
                self.shape.set(text);
            }
            let matching = possible.filter(|(one, _)| self.model.is_worded_so(one, &self.shape));
            let best = matching.min_by(|a, b| b.0.evidence.total_cmp(&a.0.evidence));
            let index = best.map_or(NO_WORDING, |best| best.1);
            self.best.insert(key, index);
            index
        });
        wordings.get(usize::from(index)).filter(|best| best.evidence >= least).copied()
    }

    /// Whether a line that begins none of the known messages goes on from the one before.
    fn goes_on(&mut self, id: StatementId, body: &[u8], before: Author) -> bool {
        let seen = &self.seen[usize::from(id.0)];
        let is_worded =
            seen.site.is_some() && seen.statement.wordings.iter().all(|one| one.evidence >= WEAK);
        let is_logged = seen.statement.place.is_none();
        if is_worded && !is_logged {
            return true;
        }
        self.shape.set(&body[..body.len().min(SIGNATURE_BYTES)]);
        self.model.is_dump_signature(self.shape.signature())
            && (!is_logged || self.model.dumps(before.site))
    }
}
