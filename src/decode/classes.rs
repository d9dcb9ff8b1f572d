//! Sorts lines into classes: the lines of one class are all the same to the decoder.
//!
//! A log says the same few things over and over with other numbers, so most lines find their
//! class by a hash of their shape and never reach the automaton.

use super::shape_cache::{Key, ShapeCache};
use crate::catalog::tables::{Shape, Signature};
use crate::model::{Class, ClassId, Match, Model};
use rustc_hash::FxHashMap;

/// With more classes than this, the caches are emptied. A large log has a few thousand.
const MAX_CLASSES: usize = 30_000;

const SLOTS: usize = 1 << 19;

pub const STATED: ClassId = ClassId(0);
const BLANK: ClassId = ClassId(u16::MAX);

pub struct Classes<'m> {
    model: &'m Model,
    classes: Vec<Class>,
    by_matches: FxHashMap<(Signature, Vec<Match>), ClassId>,
    by_key: ShapeCache,
    shape: Shape,
    key: (Signature, Vec<Match>),
}

impl<'m> Classes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (by_key, key) = (ShapeCache::new(SLOTS), (Signature::from_symbols(&[]), Vec::new()));
        Classes {
            model,
            classes: vec![Class::stated(model)],
            by_matches: FxHashMap::default(),
            by_key,
            shape: Shape::default(),
            key,
        }
    }

    pub fn is_full(&self) -> bool {
        self.classes.len() > MAX_CLASSES
    }

    /// Forgets all but the `live` classes, and gives their new numbers.
    pub fn keep_only(
        &mut self,
        live: impl Iterator<Item = ClassId>,
    ) -> FxHashMap<ClassId, ClassId> {
        let old = std::mem::replace(self, Classes::new(self.model));
        let mut numbers = FxHashMap::from_iter([(STATED, STATED)]);
        for id in live {
            numbers.entry(id).or_insert_with(|| {
                self.key = (old.get(id).observation.signature, old.get(id).matches.clone());
                self.class_of_key()
            });
        }
        numbers
    }

    pub fn all(&self) -> &[Class] {
        &self.classes
    }

    /// The number of a class that another `Classes` found.
    pub fn adopt(&mut self, class: &Class) -> ClassId {
        let key = (class.observation.signature, class.matches.clone());
        *self.by_matches.entry(key).or_insert_with(|| {
            self.classes.push(class.clone());
            ClassId(self.classes.len() as u16 - 1)
        })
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
            self.key.0 = self.shape.signature();
            self.model.find_matches(&self.shape, &mut self.key.1);
            self.class_of_key()
        };
        self.by_key.insert(key, id.0);
        id
    }

    #[inline(never)]
    fn check_numbers(&mut self, id: ClassId, text: &[u8]) -> ClassId {
        let class = &self.classes[usize::from(id.0)];
        let numbers_match = |found: &Match| self.model.numbers_match(found, text);
        if class.matches.iter().all(numbers_match) {
            return id;
        }
        self.key.0 = class.observation.signature;
        self.key.1.clear();
        self.key.1.extend(class.matches.iter().copied().filter(numbers_match));
        self.class_of_key()
    }

    fn class_of_key(&mut self) -> ClassId {
        if let Some(&id) = self.by_matches.get(&self.key) {
            return id;
        }
        let id = ClassId(self.classes.len() as u16);
        self.classes.push(Class::new(self.model, self.key.0, self.key.1.clone()));
        self.by_matches.insert(self.key.clone(), id);
        id
    }
}
