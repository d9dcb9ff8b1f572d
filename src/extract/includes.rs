//! Who includes whom, and which macros cross from one file to another.

use super::conditional::active;
use super::macros::{DEBUG_TYPE, Directive, Macros, STATING_HEADER};
use super::source::Source;
use super::token::TokenKind;
use crate::catalog::file_name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The ending of the files whose text may be read into their includer's.
pub const READ_IN: &str = ".def";
/// Headers are followed this many levels down.
const MAX_INCLUDE_DEPTH: usize = 64;

/// The directives of a file that `Includes` needs.
pub fn directives(source: &str) -> Vec<&str> {
    let tokens =
        active(source).tokens.into_iter().filter(|token| token.kind == TokenKind::Directive);
    tokens.map(|token| token.text).filter(|text| Directive::parse(text).is_some()).collect()
}

pub struct Inclusion<'a> {
    pub includer: usize,
    pub name: &'a str,
    /// The `DEBUG_TYPE` in force there.
    pub pass: Option<String>,
}

pub struct Includes<'a> {
    pub sources: &'a [Source],
    by_file_name: FxHashMap<&'a str, Vec<usize>>,
    /// For each file, the macros that it leaves defined.
    exported: Vec<Option<Macros<'a>>>,
    /// For each file, where it is included.
    inclusions: Vec<Vec<Inclusion<'a>>>,
    /// Inclusions of files that are not in the tree, such as TableGen's output.
    pub unresolved: Vec<Inclusion<'a>>,
}

impl<'a> Includes<'a> {
    pub fn new(sources: &'a [Source], directives: &[Vec<&'a str>]) -> Self {
        let mut by_file_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, source) in sources.iter().enumerate() {
            by_file_name.entry(file_name(&source.path)).or_default().push(index);
        }
        let parse =
            |texts: &Vec<&'a str>| texts.iter().copied().filter_map(Directive::parse).collect();
        let mut directives: Vec<Vec<Directive>> = directives.par_iter().map(parse).collect();
        let exported = vec![None; sources.len()];
        let inclusions = sources.iter().map(|_| Vec::new()).collect();
        let mut includes =
            Includes { sources, by_file_name, exported, inclusions, unresolved: Vec::new() };
        for file in 0..sources.len() {
            includes.visit(file, &mut directives, 0);
        }
        includes
    }

    /// The file that `#include name` means in the file `from`: of those whose path ends so, the nearest.
    pub fn resolve(&self, name: &str, from: usize) -> Option<usize> {
        let tail = name.rsplit("../").next().unwrap_or(name);
        let from = self.sources[from].path.bytes();
        let path = |file: usize| self.sources[file].path.as_str();
        let fits = |file: &usize| {
            path(*file)
                .strip_suffix(tail)
                .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        };
        let nearness = |file: &usize| {
            path(*file).bytes().zip(from.clone()).take_while(|(a, b)| a == b).count()
        };
        self.by_file_name.get(file_name(name))?.iter().copied().filter(fits).max_by_key(nearness)
    }

    pub fn exported(&self, file: usize) -> Option<&Macros<'a>> {
        self.exported[file].as_ref()
    }

    /// For each file, a hash of what its scan takes from the files that it includes.
    pub fn scan_digests(&self) -> Vec<u64> {
        let mut digests = vec![0_u64; self.sources.len()];
        for (header, source) in self.sources.iter().enumerate() {
            let macros = self.exported(header).map_or(0, Macros::digest);
            let text = if source.path.ends_with(READ_IN) { source.digest() } else { 0 };
            if (macros, text) != (0, 0) {
                let given = xxh3_64_with_seed(source.path.as_bytes(), macros ^ text);
                for Inclusion { includer, .. } in &self.inclusions[header] {
                    digests[*includer] = digests[*includer].wrapping_add(given);
                }
            }
        }
        digests
    }

    /// The inclusions of a file, and of the headers that include it with no pass of their own.
    pub fn inclusions_of(&self, file: usize) -> Vec<&Inclusion<'a>> {
        let (mut found, mut seen, mut pending) =
            (Vec::new(), FxHashSet::from_iter([file]), vec![file]);
        while let Some(header) = pending.pop() {
            for inclusion in &self.inclusions[header] {
                found.push(inclusion);
                if inclusion.pass.is_none() && seen.insert(inclusion.includer) {
                    pending.push(inclusion.includer);
                }
            }
        }
        found
    }

    fn visit(&mut self, file: usize, directives: &mut [Vec<Directive<'a>>], depth: usize) {
        if self.exported[file].is_some() || depth > MAX_INCLUDE_DEPTH {
            return;
        }
        self.exported[file] = Some(Macros::default());
        let mut macros = Macros::default();
        for directive in std::mem::take(&mut directives[file]) {
            match directive {
                Directive::Define(name, definition) => macros.define(name, definition),
                Directive::Undefine(name) => macros.undefine(name),
                Directive::Include(name) => {
                    let inclusion =
                        Inclusion { includer: file, name, pass: macros.string(DEBUG_TYPE) };
                    let Some(header) = self.resolve(name, file) else {
                        self.unresolved.push(inclusion);
                        continue;
                    };
                    self.inclusions[header].push(inclusion);
                    self.visit(header, directives, depth + 1);
                    if let Some(exported) =
                        self.exported(header).filter(|exported| !exported.is_empty())
                    {
                        macros.include(exported);
                    }
                }
            }
        }
        if file_name(&self.sources[file].path) != STATING_HEADER {
            self.exported[file] = Some(macros);
        }
    }
}
