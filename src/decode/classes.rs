//! Sorts lines into classes: the lines of one class are all the same to the decoder.
//!
//! A log says the same few things over and over with other numbers, so most lines find their
//! class by a hash of their shape and never reach the automaton.

use super::shape_cache::{Key, ShapeCache};
use crate::catalog::tables::{CatalogSet, Cue, Look, PatternId, Printer, Shape, TargetId};
use crate::model::{Match, Model, Reading, STRONG};
use rustc_hash::FxHashMap;

/// Classes that are remembered. A large log has a few thousand.
const MAX_CLASSES: usize = 30_000;
/// A release whose message is this close to the best one could have printed the line too.
const NEARLY_BEST: f32 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct ClassId(pub u16);

/// Stands for no class.
const BLANK: ClassId = ClassId(u16::MAX);

pub struct Class {
    pub reading: Reading,
    pub cue: Option<Cue>,
    /// The catalogs that know a strong message of the line, if there is one.
    pub catalogs: CatalogSet,
    /// The pattern from which the catalogs and the target are known.
    pub witness: Option<PatternId>,
    /// The one back end that prints such a line, if there is one.
    pub target: Option<TargetId>,
    /// Some message matches it strongly.
    pub is_recognised: bool,
    is_indented: bool,
    matches: Vec<Match>,
    /// A pattern has digits, which the shape cannot check.
    has_numbers: bool,
}

pub struct Classes<'m> {
    model: &'m Model,
    classes: Vec<Class>,
    by_matches: FxHashMap<(Look, bool, Vec<Match>), ClassId>,
    by_key: ShapeCache,
    shape: Shape,
    key: (Look, bool, Vec<Match>),
}

impl<'m> Classes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (by_key, key) = (ShapeCache::new(), (Look::from_symbols(&[]), false, Vec::new()));
        Classes {
            model,
            classes: Vec::new(),
            by_matches: FxHashMap::default(),
            by_key,
            shape: Shape::default(),
            key,
        }
    }

    pub fn is_full(&self) -> bool {
        self.classes.len() > MAX_CLASSES
    }

    pub fn get(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    #[inline]
    pub fn remembered(&self, layout: Key) -> Option<ClassId> {
        self.by_key.get(layout).map(ClassId)
    }

    /// The class of a line, or `None` if it is blank.
    #[inline]
    pub fn classify(
        &mut self,
        layout: Key,
        remembered: Option<ClassId>,
        text: &[u8],
    ) -> Option<ClassId> {
        let id = remembered.unwrap_or_else(|| self.match_layout(layout, text));
        let class = self.classes.get(usize::from(id.0))?;
        Some(if class.has_numbers { self.check_numbers(id, text) } else { id })
    }

    #[inline(never)]
    fn match_layout(&mut self, layout: Key, text: &[u8]) -> ClassId {
        // An earlier line of the same batch may have had it.
        if let Some(id) = self.remembered(layout) {
            return id;
        }
        let key = Key::of_shape(text);
        let id = self.remembered(key).unwrap_or_else(|| self.match_shape(key, text));
        self.by_key.insert(layout, id.0);
        id
    }

    fn match_shape(&mut self, key: Key, text: &[u8]) -> ClassId {
        self.shape.set(text);
        let id = if self.shape.is_blank() {
            BLANK
        } else {
            (self.key.0, self.key.1) = (self.shape.look(), self.shape.is_indented());
            self.model.matcher.find(&self.model.tables, &self.shape, &mut self.key.2);
            self.class_of_key()
        };
        self.by_key.insert(key, id.0);
        id
    }

    #[inline(never)]
    fn check_numbers(&mut self, id: ClassId, text: &[u8]) -> ClassId {
        let (tables, class) = (&self.model.tables, &self.classes[usize::from(id.0)]);
        let numbers_match = |found: &Match| tables[found.pattern].pattern.numbers_match(text);
        if class.matches.iter().all(numbers_match) {
            return id;
        }
        (self.key.0, self.key.1) = (class.reading.look, class.is_indented);
        self.key.2.clear();
        self.key.2.extend(class.matches.iter().copied().filter(numbers_match));
        self.class_of_key()
    }

    fn class_of_key(&mut self) -> ClassId {
        if let Some(&id) = self.by_matches.get(&self.key) {
            return id;
        }
        let id = ClassId(self.classes.len() as u16);
        self.classes.push(Class::new(self.model, self.key.0, self.key.1, self.key.2.clone()));
        self.by_matches.insert(self.key.clone(), id);
        id
    }
}

impl Class {
    fn new(model: &Model, look: Look, is_indented: bool, matches: Vec<Match>) -> Class {
        let tables = &model.tables;
        let reading = Reading::new(tables, look, is_indented, &matches);
        let cues = matches.iter().filter(|found| found.is_whole).filter_map(
            |&Match { pattern, .. }| {
                Some((tables[pattern].cue?, tables[pattern].pattern.evidence(is_indented)))
            },
        );
        let cues = cues.filter(|(cue, _)| !matches!(cue, Cue::Releases(_)));
        let cue = cues.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cue, _)| cue);
        let is_best = |evidence: f32| {
            reading.evidence() >= STRONG && evidence >= reading.evidence() - NEARLY_BEST
        };
        let best = || {
            reading.telling().filter(|found| is_best(found.1)).map(|(pattern, _)| &tables[pattern])
        };
        let target_of = |printer: &Printer| tables[tables[printer.site()?].file].target;
        let targets = || best().flat_map(|entry| &entry.printers).map(target_of);
        let target = match cue {
            Some(Cue::Target(target)) => Some(target),
            _ => targets()
                .next()
                .flatten()
                .filter(|&first| targets().all(|other| other == Some(first))),
        };
        let ruled = matches.iter().find_map(|found| match tables[found.pattern].cue {
            Some(Cue::Releases(releases)) if found.is_whole => {
                Some((releases, Some(found.pattern)))
            }
            _ => None,
        });
        let (catalogs, witness) = ruled.unwrap_or_else(|| {
            (
                best().fold(0, |set, entry| set | entry.catalogs),
                reading.best().map(|(pattern, _)| pattern),
            )
        });
        let has_numbers = matches.iter().any(|found| tables[found.pattern].pattern.has_numbers());
        Class {
            is_recognised: reading.evidence() >= STRONG,
            reading,
            cue,
            catalogs,
            witness,
            target,
            is_indented,
            matches,
            has_numbers,
        }
    }
}
