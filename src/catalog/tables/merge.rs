//! Merges catalogs into tables, so that releases share their sites, helpers and messages.

use super::entries::*;
use super::identity::{CatalogId, CatalogSet};
use super::ids::*;
use super::pattern::Pattern;
use crate::catalog::{
    Catalog, Message, Output, Piece, RUN_TIME_PASS, Site, SourceFile, Template, file_name,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;

/// Messages that begin with this much of the same text are taken for one site's, reworded.
const SAME_OPENING_BYTES: usize = 16;

/// Tables, with the indices that adding to them needs.
pub struct Merger {
    pub tables: Tables,
    passes: FxHashMap<String, u32>,
    targets: FxHashMap<String, u32>,
    names: FxHashMap<String, u32>,
    messages: FxHashMap<String, u32>,
    pass_sets: FxHashMap<Vec<PassChoice>, u32>,
    patterns: FxHashMap<Pattern, u32>,
    helpers: FxHashMap<String, u32>,
    files_by_name: FxHashMap<String, Vec<FileId>>,
    /// The project of the catalog being added, if that is built in.
    project: Option<NameId>,
}

impl Merger {
    pub fn new(tables: Tables) -> Merger {
        let mut files_by_name: FxHashMap<String, Vec<FileId>> = FxHashMap::default();
        for (file, id) in tables.files.iter().zip(0..) {
            files_by_name
                .entry(file_name(&tables[file.path]).to_owned())
                .or_default()
                .push(FileId(id));
        }
        Merger {
            passes: index(tables.passes.iter()),
            targets: index(tables.targets.iter()),
            names: tables.names.iter().map(str::to_owned).zip(0..).collect(),
            messages: tables.messages.iter().map(str::to_owned).zip(0..).collect(),
            pass_sets: index(tables.pass_sets.iter()),
            patterns: index(tables.patterns.iter().map(|entry| &entry.pattern)),
            helpers: index(tables.helpers.iter().map(|helper| &helper.name)),
            files_by_name,
            project: None,
            tables,
        }
    }

    pub fn finish(self) -> Tables {
        self.tables
    }

    pub fn add(&mut self, catalog: &Catalog, from: CatalogId) {
        let project = catalog.project.as_deref().filter(|_| from != CatalogId::USER);
        self.project = project.map(|project| self.name(project));
        if !catalog.decisions.is_empty() {
            self.tables.decision_rows.push(catalog.decisions.clone());
        }
        let paths: FxHashSet<&str> = catalog.files.iter().map(|file| file.path.as_str()).collect();
        for file in &catalog.files {
            if !file.sites.is_empty() {
                let id = self
                    .moved_file(&file.path, &paths)
                    .unwrap_or_else(|| self.new_file(&file.path));
                self.add_sites(file, id, from);
                if let Some(project) = catalog.project.as_ref().filter(|_| from == CatalogId::USER)
                {
                    let (path, project) = (self.name(&file.path), self.name(project));
                    self.tables.user_projects.insert(path, project);
                }
            }
            for helper in &file.helpers {
                let id = self.helper(&helper.name);
                self.add_output(Printer::Helper(id), &helper.output, from);
            }
            for words in &file.words {
                let place = self.place(from, &file.path, Some(words.line), &words.function);
                let text = self.name(&words.text);
                self.tables.words.push(WordsEntry { place, text });
            }
        }
    }

    /// The known file that `path` stands for: of those with its name, the one whose path ends most
    /// alike, unless the new catalog has that one too.
    fn moved_file(&self, path: &str, paths: &FxHashSet<&str>) -> Option<FileId> {
        let known_path = |file: &FileId| &self.tables[self.tables[*file].path];
        let is_free =
            |file: &&FileId| known_path(file) == path || !paths.contains(known_path(file));
        let likeness = |file: &&FileId| {
            known_path(file).rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        // A user's file is a built-in one only if its folder has the same name too.
        let is_related = |file: &&FileId| match self.project {
            Some(_) => self.tables[**file].project == self.project,
            None => !path.contains('/') || likeness(file) > 1,
        };
        self.files_by_name
            .get(file_name(path))?
            .iter()
            .filter(|file| is_free(file) && is_related(file))
            .max_by_key(likeness)
            .copied()
    }

    pub fn new_file(&mut self, path: &str) -> FileId {
        let id = FileId(self.tables.files.len() as u32);
        let entry = FileEntry {
            path: self.name(path),
            project: self.project,
            target: self.target_of(path),
            sites: Vec::new(),
        };
        self.tables.files.push(entry);
        self.files_by_name.entry(file_name(path).to_owned()).or_default().push(id);
        id
    }

    fn add_sites(&mut self, file: &SourceFile, id: FileId, from: CatalogId) {
        for (site, known) in file.sites.iter().zip(self.counterparts(&file.sites, id)) {
            let site_id = known.unwrap_or_else(|| self.new_site(id));
            let origin = OriginEntry {
                site: site_id,
                place: self.place(from, &file.path, site.line, &site.function),
                passes: self.pass_set(site, &file.path),
            };
            // After an interrupting pass's message, the interrupted site's dump goes on.
            let interrupts =
                |choice: &PassChoice| self.tables.rules.interruption(choice.pass).is_some();
            let is_interrupter = self.tables[origin.passes].iter().any(interrupts);
            self.tables[site_id].dumps |= is_interrupter;
            let origin_id = OriginId(self.tables.origins.len() as u32);
            self.tables.origins.push(origin);
            self.tables[site_id].origins.push(origin_id);
            self.tables[site_id].catalogs.insert(from);
            self.add_output(
                Printer::Site(site_id),
                &site.output.without_calls_spelt_out(&file.helpers),
                from,
            );
            let opens = |message: &Message| {
                self.tables.rules.opens_block(file_name(&file.path), &message.template.to_string())
            };
            // MLIR's loggers print a row of dashes before the message that opens a block.
            let is_logged = |message: &&Message| message.template.has_any_indent();
            let messages = &site.output.messages;
            let opens_block =
                messages.iter().take(1).chain(messages.iter().filter(is_logged)).any(opens);
            self.tables[site_id].opens_block |= opens_block;
        }
    }

    /// Pairs each of `sites` with the same site of another release, by ever looser tests.
    fn counterparts(&self, sites: &[Site], file: FileId) -> Vec<Option<SiteId>> {
        let tables = &self.tables;
        let mut known: FxHashMap<Likeness, Vec<SiteId>> = FxHashMap::default();
        for &site in tables[file].sites.iter().rev() {
            let Some(place) = tables[site].origins.last().map(|&origin| tables[origin].place)
            else {
                continue;
            };
            let says =
                tables[site].emits.says.iter().filter(|say| say.catalogs.contains(place.catalog));
            let templates: Vec<Template> =
                says.map(|say| Template::parse(&tables[say.message])).collect();
            for likeness in Likeness::all(&templates, place.function.map(|name| &tables[name])) {
                known.entry(likeness).or_default().push(site);
            }
        }
        let likenesses = |site: &Site| {
            Likeness::all(
                &site.output.messages.iter().map(line_template).collect::<Vec<_>>(),
                site.function.as_deref(),
            )
        };
        let likenesses: Vec<_> = sites.iter().map(likenesses).collect();
        let (mut counterparts, mut taken) = (vec![None; sites.len()], FxHashSet::default());
        for test in 0..Likeness::TESTS {
            for index in 0..sites.len() {
                let likeness =
                    likenesses[index].get(test).filter(|_| counterparts[index].is_none());
                let Some(candidates) = likeness.and_then(|one| known.get_mut(one)) else {
                    continue;
                };
                // Identical sites are paired in order, but the last one left goes to the nearest.
                if let [last] = candidates[..] {
                    let line = tables[last].origins.last().and_then(|&id| tables[id].place.line);
                    let distance = |at: usize| sites[at].line.zip(line).map(|(a, b)| a.abs_diff(b));
                    let is_twin = |&at: &usize| {
                        counterparts[at].is_none() && likenesses[at].get(test) == likeness
                    };
                    if (index + 1..sites.len())
                        .filter(is_twin)
                        .any(|at| distance(at) < distance(index))
                    {
                        continue;
                    }
                }
                counterparts[index] =
                    std::iter::from_fn(|| candidates.pop()).find(|&site| taken.insert(site));
            }
        }
        counterparts
    }

    pub fn new_site(&mut self, file: FileId) -> SiteId {
        let id = SiteId(self.tables.sites.len() as u32);
        self.tables.sites.push(SiteEntry {
            file,
            emits: Emissions::default(),
            origins: Vec::new(),
            catalogs: CatalogSet::default(),
            opens_block: false,
            dumps: false,
            counts: None,
        });
        self.tables[file].sites.push(id);
        id
    }

    pub fn add_output(&mut self, printer: Printer, output: &Output, from: CatalogId) {
        for message in &output.messages {
            let (id, pattern) = self.message(&line_template(message));
            if let Printer::Site(site) = printer {
                self.tables[site].dumps |= message.role.dumps;
            }
            let entry = &mut self.tables[pattern];
            entry.catalogs.insert(from);
            if !self.tables.emits(printer).says.iter().any(|say| say.pattern == pattern) {
                self.tables[pattern].printers.push(printer);
            }
            let says = &mut self.emits(printer).says;
            match says.iter_mut().find(|say| say.message == id) {
                Some(say) => {
                    say.role.absorb(message.role);
                    say.catalogs.insert(from);
                }
                None => says.push(Say {
                    message: id,
                    pattern,
                    role: message.role,
                    catalogs: CatalogSet::from_iter([from]),
                }),
            }
        }
        for call in &output.calls {
            let helper = self.helper(&call.helper);
            if !self.emits(printer).calls.contains(&(helper, call.position)) {
                self.emits(printer).calls.push((helper, call.position));
                self.tables[helper].callers.push((printer, call.position));
            }
        }
    }

    fn emits(&mut self, printer: Printer) -> &mut Emissions {
        match printer {
            Printer::Site(site) => &mut self.tables[site].emits,
            Printer::Helper(helper) => &mut self.tables[helper].emits,
        }
    }

    pub fn message(&mut self, template: &Template) -> (MessageId, PatternId) {
        let known = self.messages.entry(template.to_string());
        let message = *known.or_insert_with_key(|text| self.tables.messages.push(text));
        let entry = |pattern| PatternEntry {
            pattern,
            message: MessageId(message),
            catalogs: CatalogSet::default(),
            printers: Vec::new(),
            seen_from: Vec::new(),
            cue: None,
            rarity: f32::INFINITY,
        };
        let pattern = Pattern::new(template);
        let pattern = intern(&mut self.patterns, &mut self.tables.patterns, pattern, entry);
        (MessageId(message), PatternId(pattern))
    }

    fn helper(&mut self, name: &str) -> HelperId {
        let entry = |name| HelperEntry { name, emits: Emissions::default(), callers: Vec::new() };
        HelperId(intern(&mut self.helpers, &mut self.tables.helpers, name.to_owned(), entry))
    }

    fn pass_set(&mut self, site: &Site, path: &str) -> PassSetId {
        let is_open = site.passes.iter().any(|pass| pass.name == RUN_TIME_PASS);
        let mut choices = Vec::new();
        if is_open {
            let ruled = self.tables.rules.passes_of(file_name(path));
            let choice = |&pass| PassChoice { pass, includer: None, target: None };
            choices.extend(ruled.iter().map(choice));
        }
        if choices.is_empty() {
            for pass in &site.passes {
                let includer = pass.includer.as_deref();
                let target = includer.and_then(|path| self.target_of(path));
                let includer = includer.map(|path| self.name(path));
                choices.push(PassChoice { pass: self.pass(&pass.name), includer, target });
            }
        }
        PassSetId(intern(&mut self.pass_sets, &mut self.tables.pass_sets, choices, |choices| {
            choices
        }))
    }

    fn place(
        &mut self,
        catalog: CatalogId,
        path: &str,
        line: Option<u32>,
        function: &Option<String>,
    ) -> Place {
        Place {
            catalog,
            path: self.name(path),
            line,
            function: function.as_deref().map(|function| self.name(function)),
        }
    }

    pub fn pass(&mut self, name: &str) -> PassId {
        PassId(intern(&mut self.passes, &mut self.tables.passes, name.to_owned(), |name| name))
    }

    pub fn target(&mut self, name: &str) -> TargetId {
        TargetId(intern(&mut self.targets, &mut self.tables.targets, name.to_owned(), |name| name))
    }

    fn target_of(&mut self, path: &str) -> Option<TargetId> {
        let (target, _) = path.split_once("lib/Target/")?.1.split_once('/')?;
        Some(self.target(target))
    }

    fn name(&mut self, name: &str) -> NameId {
        NameId(*self.names.entry(name.to_owned()).or_insert_with(|| self.tables.names.push(name)))
    }
}

/// What a site must share with another to be taken for it.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    text: String,
    function: Option<String>,
}

impl Likeness {
    const TESTS: usize = 4;

    /// The keys of each test, the strictest first. A site with no words has its function alone.
    fn all(templates: &[Template], function: Option<&str>) -> Vec<Likeness> {
        let function = function.and_then(|name| name.rsplit("::").next());
        let whole: String = templates.iter().map(|template| format!("{template}\n")).collect();
        let words = templates.iter().flat_map(Template::pieces).flat_map(|piece| match piece {
            Piece::Literal(text) => text.chars(),
            _ => "".chars(),
        });
        let opening: String =
            words.filter(|c| c.is_alphanumeric()).take(SAME_OPENING_BYTES).collect();
        let tests = [(&whole, function), (&whole, None), (&opening, function), (&opening, None)];
        let tests =
            tests.into_iter().filter(|(text, function)| function.is_some() || !text.is_empty());
        tests
            .map(|(text, function)| Likeness {
                text: text.clone(),
                function: function.map(str::to_owned),
            })
            .collect()
    }
}

/// A message as it stands in a log: where it has no line end, anything may follow.
fn line_template(message: &Message) -> Template {
    let mut template = message.template.clone();
    if message.role.open && matches!(template.pieces().last(), Some(Piece::Literal(_))) {
        template.push_hole(Piece::Hole);
    }
    template
}

fn index<'k, K: Clone + Eq + Hash + 'k>(keys: impl Iterator<Item = &'k K>) -> FxHashMap<K, u32> {
    keys.cloned().zip(0..).collect()
}

fn intern<K: Clone + Eq + Hash, V>(
    index: &mut FxHashMap<K, u32>,
    table: &mut Vec<V>,
    key: K,
    entry: impl FnOnce(K) -> V,
) -> u32 {
    *index.entry(key).or_insert_with_key(|key| {
        table.push(entry(key.clone()));
        table.len() as u32 - 1
    })
}
