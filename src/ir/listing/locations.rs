//! Finds where a printed line is in the user's source, by the metadata or the aliases of its dump.

use super::Statement;
use super::tokens::{Kind, tokens};
use crate::ir::Notation;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// No more references are followed for one line, since damaged ones may form a cycle.
const MAX_STEPS: usize = 64;

/// What each `!12` or `#loc12` of a dump stands for.
#[derive(Default)]
pub struct Locations<'t>(FxHashMap<&'t str, &'t str>);

impl<'t> FromIterator<(&'t str, &'t str)> for Locations<'t> {
    fn from_iter<I: IntoIterator<Item = (&'t str, &'t str)>>(definitions: I) -> Self {
        Locations(definitions.into_iter().collect())
    }
}

impl Locations<'_> {
    /// Gives a position to each statement for which this dump has one.
    pub fn place(&self, notation: Notation, statements: &mut [Statement]) {
        let mut known = FxHashMap::<&str, Option<Arc<str>>>::default();
        for Statement { text, position, .. } in statements {
            let Some(reference) = reference(notation, text) else { continue };
            let resolve = || {
                let mut places = Vec::new();
                match notation {
                    Notation::Ir => self.of_metadata(reference, &mut places),
                    Notation::Mlir => self.of_location(reference, &mut places, &mut 0),
                    Notation::Dag | Notation::Machine => return Some(reference.into()),
                }
                let inlined = |outer, inner| format!("{inner} @[ {outer} ]");
                places.into_iter().rev().reduce(inlined).map(Arc::from)
            };
            position.clone_from(known.entry(reference).or_insert_with(resolve));
        }
    }

    /// A function that is dumped by itself comes without its metadata. Its new lines get the
    /// position of an older line that has the same `!dbg`.
    pub fn spread(statements: &mut [Statement]) {
        let mut known = FxHashMap::default();
        let mut unknown = Vec::new();
        for Statement { text, position, .. } in statements {
            match (reference(Notation::Ir, text), &*position) {
                (Some(reference), Some(position)) => {
                    drop(known.insert(reference, position.clone()))
                }
                (Some(reference), None) => unknown.push((reference, position)),
                (None, _) => {}
            }
        }
        for (reference, position) in unknown {
            *position = known.get(reference).cloned();
        }
    }

    fn of_metadata(&self, reference: &str, places: &mut Vec<String>) {
        let node = |name: &str| self.0.get(name).copied();
        let chain = std::iter::successors(node(reference), |it| node(field(it, "inlinedAt")?));
        places.extend(chain.take(MAX_STEPS).map_while(|location| {
            let file = node(field(node(field(location, "scope")?)?, "file")?)?;
            let name = file.split_once("filename: \"")?.1.split('"').next()?;
            let column = field(location, "column").map(|it| format!(":{it}")).unwrap_or_default();
            Some(format!("{name}:{}{column}", field(location, "line")?))
        }));
    }

    /// Collects each `"file":line:column` in `loc(...)`. A callee comes before its caller.
    fn of_location(&self, text: &str, places: &mut Vec<String>, steps: &mut usize) {
        let inside = text.strip_prefix("loc(").unwrap_or(text);
        for (kind, range) in tokens(Notation::Mlir, inside) {
            let (word, rest) = (&inside[range.clone()], &inside[range.end..]);
            if let Some(definition) = self.0.get(word).filter(|_| kind == Kind::Alias) {
                *steps += 1;
                if *steps <= MAX_STEPS {
                    self.of_location(definition, places, steps);
                }
            } else if word.starts_with('"') && rest.starts_with(':') {
                let numbers = rest.split(|c: char| c != ':' && !c.is_ascii_digit()).next();
                places.push(format!("{}{}", word.trim_matches('"'), numbers.unwrap_or_default()));
            }
        }
    }
}

/// The part of a line that gives its position, or refers to it.
fn reference(notation: Notation, text: &str) -> Option<&str> {
    match notation {
        Notation::Ir => text.rsplit_once("!dbg ")?.1.split([',', ' ']).next(),
        Notation::Mlir if !text.ends_with(')') => None,
        Notation::Mlir => {
            let (kind, range) = tokens(notation, text).last()?;
            (kind == Kind::Location).then(|| &text[range])
        }
        // A `DBG_VALUE` adds the line of its variable.
        Notation::Dag | Notation::Machine => {
            notation.parts(text).position.split(" line no:").next().filter(|it| it.contains(':'))
        }
    }
}

/// The value of `name` in `!DILocation(line: 3, scope: !7)`.
fn field<'t>(node: &'t str, name: &str) -> Option<&'t str> {
    node.split(['(', ',', ')'])
        .find_map(|it| it.trim_start().strip_prefix(name)?.strip_prefix(": "))
}
