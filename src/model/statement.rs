//! Reads the prefix with which a line says who printed it, as `[pass-manager Pass.cpp:549 1] `.

use super::compiled::Model;
use crate::catalog::tables::constants::evidence::WEAK;
use crate::catalog::tables::rules::{Form, Interruption};
use crate::catalog::tables::*;
use crate::catalog::{file_name, read::NO_BREAK_SPACE};
use regex::bytes::{Captures, Regex};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// A longer bracket is text.
const MAX_PREFIX_BYTES: usize = 200;

/// What one prefix states.
pub struct Statement {
    pub length: usize,
    pub form: Form,
    pub pass: PassId,
    pub place: Option<(String, u32)>,
    pub interruption: Option<Interruption>,
    /// The pass prints a reason, with no prefix, on the line before.
    pub has_reason_before: bool,
    /// The messages that may follow this prefix, in the order of the source.
    pub wordings: Vec<Wording>,
}

/// One message of one site.
#[derive(Clone, Copy)]
pub struct Wording {
    pub site: SiteId,
    pub say: Say,
    pub evidence: f32,
}

impl Statement {
    pub fn body<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        &text[self.length.min(text.len())..]
    }

    /// The part of a line that the catalogs' messages stand for.
    pub fn matched<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        if self.form == Form::EveryLine { self.body(text) } else { text }
    }

    /// Whether the prefix is surely the compiler's, and not added by a CI page or a launcher.
    pub fn is_beyond_doubt(&self) -> bool {
        self.place.is_some() || !self.wordings.is_empty()
    }
}

/// Reads prefixes. Its indices are built on first use, since most logs have no such prefix.
pub struct Prefixes<'m> {
    model: &'m Model,
    forms: OnceCell<Vec<(Form, Regex)>>,
    files: OnceCell<FxHashMap<&'m str, Vec<FileId>>>,
    passes: OnceCell<FxHashMap<&'m str, Vec<SiteId>>>,
}

impl<'m> Prefixes<'m> {
    pub fn new(model: &'m Model) -> Self {
        Prefixes { model, forms: OnceCell::new(), files: OnceCell::new(), passes: OnceCell::new() }
    }

    /// The start of `text` that decides what it states, if it may state anything.
    #[inline]
    pub fn key<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        let [open, close] = self.model.tables.rules.stated_brackets;
        if !matches!(text, [first, name, ..] if *first == open && name.is_ascii_alphabetic()) {
            return None;
        }
        let end = memchr::memchr(close, &text[..text.len().min(MAX_PREFIX_BYTES)])? + 1;
        let mark = usize::from(text.get(end).is_some_and(u8::is_ascii_punctuation));
        let is_pasted = text[end + mark..].starts_with(NO_BREAK_SPACE.as_bytes());
        let space = if is_pasted { NO_BREAK_SPACE.len() } else { 1 };
        Some(&text[..text.len().min(end + mark + space)])
    }

    /// The form that `text` has, whether or not its name is a pass.
    pub fn form_of(&self, text: &[u8]) -> Option<Form> {
        self.parse(text).map(|found| found.0)
    }

    /// Whether `text` states a place, or a pass that a catalog has.
    pub fn is_beyond_doubt(&self, text: &[u8]) -> bool {
        self.parse(text).is_some_and(|(form, found)| match field(&found, "pass") {
            Some(pass) if found.name("file").is_none() => {
                form != Form::Known && !self.sites_of(pass).is_empty()
            }
            _ => true,
        })
    }

    pub fn statement(&self, text: &[u8]) -> Option<Statement> {
        let (model, tables, (form, found)) = (self.model, &self.model.tables, self.parse(text)?);
        let (prefix, file) = (found.get(0)?.as_bytes(), field(&found, "file"));
        let name = field(&found, "pass").or(file)?;
        let sites = file.map_or_else(|| self.sites_of(name).to_vec(), |file| self.sites_in(file));
        let of_site = |site: SiteId| {
            let says =
                tables[site].emits.says.iter().filter(|say| say.catalogs.overlaps(model.catalogs));
            says.map(move |&say| Wording {
                site,
                say,
                evidence: tables[say.pattern].pattern.greatest_evidence(),
            })
        };
        let mut wordings: Vec<_> = sites.into_iter().flat_map(of_site).collect();
        if form != Form::EveryLine {
            let has_prefix = |message: MessageId| tables[message].as_bytes().starts_with(prefix);
            wordings.retain(|wording| has_prefix(wording.say.message));
            let is_other =
                || model.observe(text).telling().any(|one| has_prefix(tables[one.0].message));
            // A bracketed word that belongs to another pass's message states nothing.
            if wordings.is_empty() && (form == Form::Known || is_other()) {
                return None;
            }
        }
        let (pass, line) = (model.log_pass(name), field(&found, "line"));
        let place = file.map(str::to_owned).zip(line.and_then(|line| line.parse().ok()));
        let interruption = tables.rules.interruption(pass);
        let (length, has_reason_before) =
            (prefix.len(), tables.rules.reason_before.contains(&pass));
        Some(Statement { length, form, pass, place, interruption, has_reason_before, wordings })
    }

    fn parse<'t>(&self, text: &'t [u8]) -> Option<(Form, Captures<'t>)> {
        let key = self.key(text)?;
        let forms = self.forms.get_or_init(|| {
            let compile = |(form, text): &(Form, String)| {
                let text = text.replace(' ', &format!("(?u:[ {NO_BREAK_SPACE}])"));
                (*form, Regex::new(&format!("(?-u)^{text}")).expect("the tests use each form"))
            };
            self.model.tables.rules.stated_forms.iter().map(compile).collect()
        });
        forms.iter().find_map(|(form, regex)| Some((*form, regex.captures(key)?)))
    }

    fn sites_of(&self, pass: &str) -> &[SiteId] {
        let tables = &self.model.tables;
        let passes = self.passes.get_or_init(|| {
            let mut sites = vec![Vec::new(); tables.passes.len()];
            for origin in
                tables.origins.iter().filter(|one| self.model.catalogs.contains(one.place.catalog))
            {
                if let [only] = tables[origin.passes][..] {
                    sites[only.pass.0 as usize].push(origin.site);
                }
            }
            for sites in &mut sites {
                sites.sort_unstable();
                sites.dedup();
            }
            tables.passes.iter().map(String::as_str).zip(sites).collect()
        });
        passes.get(pass).map_or(&[], Vec::as_slice)
    }

    fn sites_in(&self, name: &str) -> Vec<SiteId> {
        let tables = &self.model.tables;
        let files = self.files.get_or_init(|| {
            let mut files: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
            for (file, id) in tables.files.iter().zip(0..) {
                files.entry(file_name(&tables[file.path])).or_default().push(FileId(id));
            }
            files
        });
        files
            .get(name)
            .into_iter()
            .flatten()
            .flat_map(|&file| &tables[file].sites)
            .copied()
            .collect()
    }
}

fn field<'t>(found: &Captures<'t>, name: &str) -> Option<&'t str> {
    str::from_utf8(found.name(name)?.as_bytes()).ok()
}

impl Model {
    pub fn is_worded_so(&self, wording: &Wording, shape: &Shape) -> bool {
        self.tables[wording.say.pattern].pattern.matches(shape)
    }

    /// A quick test that rules out most lines.
    pub fn may_be_worded_so(&self, wording: &Wording, text: &[u8]) -> bool {
        self.tables[wording.say.pattern].pattern.may_match(text)
    }

    /// Finds the site of a stated file and line, given the first line that it printed. Line numbers
    /// shift from commit to commit, so the words must agree unless the number does.
    pub fn stated_site(&self, statement: &Statement, shape: &Shape) -> Option<SiteId> {
        let line = statement.place.as_ref()?.1;
        let firsts = statement.wordings.iter().filter(|wording| wording.say.role.first);
        let scored =
            firsts.filter(|wording| self.is_worded_so(wording, shape)).filter_map(|wording| {
                let lines = self.places_of(wording.site).filter_map(|place| place.line);
                let distance = lines.map(|own| own.abs_diff(line)).min()?;
                let is_same = distance == 0 && self.may_print_under(wording.site, statement.pass);
                (wording.evidence >= WEAK || is_same).then_some((wording, distance))
            });
        let best = scored.max_by(|a, b| a.0.evidence.total_cmp(&b.0.evidence).then(b.1.cmp(&a.1)));
        best.map(|best| best.0.site)
    }

    /// The stated place, with what the catalogs add: the folder, and the function of `site`.
    pub fn stated_origin(&self, statement: &Statement, site: Option<SiteId>) -> Option<OriginId> {
        let (file, line) = statement.place.as_ref()?;
        let origin = |site| self.origin_in(site, self.default_release()).map(|id| self.origin(id));
        if let Some(known) = site.and_then(origin) {
            return Some(self.log_origin(known.file, Some(*line), known.function));
        }
        // Files share names, so only one that has this pass is taken for it.
        let sites = statement.wordings.iter().map(|wording| wording.site);
        let own = sites.filter(|&site| self.may_print_under(site, statement.pass));
        let mut paths = own.filter_map(origin).map(|origin| origin.file);
        let path = paths.next().filter(|&first| paths.all(|path| path == first));
        Some(self.log_origin(path.unwrap_or(file), Some(*line), None))
    }

    /// The catalogs that have `site`, and those that have it at `line`.
    pub fn catalogs_having(&self, site: SiteId, line: u32) -> [CatalogSet; 2] {
        let exact = self.places_of(site).filter(|place| place.line == Some(line));
        [self.tables[site].catalogs, exact.map(|place| place.catalog).collect()]
    }

    fn places_of(&self, site: SiteId) -> impl Iterator<Item = Place> {
        self.tables[site].origins.iter().map(|&origin| self.tables[origin].place)
    }

    fn may_print_under(&self, site: SiteId, pass: PassId) -> bool {
        let origins = self.tables[site].origins.iter();
        origins
            .flat_map(|&id| &self.tables[self.tables[id].passes])
            .any(|choice| choice.pass == pass)
    }
}
