//! Follows calls to the functions that print, by name and by guessed type.

use super::effect::{Effect, effect_of_unfollowed, prints_one_line};
use super::facts::{ClassFacts, Facts, Printer};
use super::includes::Includes;
use super::lines;
use super::print::{Callee, Print, Subject};
use crate::catalog::{Output, file_name};
use rustc_hash::{FxHashMap, FxHashSet};

/// A call that could mean more functions than this is not followed.
const MAX_TARGETS: usize = 40;
/// The same limit for a call whose receiver's type is unknown.
const MAX_TARGETS_BY_NAME: usize = 4;
/// How many calls deep a line end is looked for.
const MAX_CALL_DEPTH: usize = 5;

/// Where a call is written.
#[derive(Clone, Copy)]
pub struct Scope<'f> {
    pub file: usize,
    pub class: Option<&'f str>,
}

#[derive(Clone, Copy)]
pub struct Target<'f> {
    pub file: usize,
    pub printer: &'f Printer,
}

impl<'f> Target<'f> {
    pub fn scope(self) -> Scope<'f> {
        Scope { file: self.file, class: self.printer.class.as_deref() }
    }
}

pub struct Helpers<'f> {
    includes: &'f Includes<'f>,
    facts: &'f [Facts<'f>],
    by_name: FxHashMap<&'f str, Vec<Target<'f>>>,
    /// By class and method name: the class's own definitions, and those with its subclasses' too.
    /// Each is an index into `by_name`'s list, which for `print` is too long to search.
    own_methods: FxHashMap<(&'f str, &'f str), Vec<usize>>,
    overrides: FxHashMap<(&'f str, &'f str), Vec<usize>>,
    classes: FxHashMap<&'f str, Vec<&'f ClassFacts<'f>>>,
    /// LLVM's names are so regular that `MBB` nearly always has the same type.
    usual_type: FxHashMap<&'f str, &'f str>,
}

impl<'f> Helpers<'f> {
    pub fn new(includes: &'f Includes<'f>, facts: &'f [Facts<'f>]) -> Self {
        let mut helpers = Helpers {
            includes,
            facts,
            by_name: <_>::default(),
            own_methods: <_>::default(),
            overrides: <_>::default(),
            classes: <_>::default(),
            usual_type: <_>::default(),
        };
        let mut counts: FxHashMap<(&str, &str), u32> = FxHashMap::default();
        for (file, facts) in facts.iter().enumerate() {
            for printer in &facts.printers {
                helpers.by_name.entry(&printer.name).or_default().push(Target { file, printer });
            }
            for class in &facts.classes {
                helpers.classes.entry(class.name).or_default().push(class);
            }
            let members = facts
                .classes
                .iter()
                .flat_map(|class| class.members.iter().map(|(name, declared)| (*name, *declared)));
            for (pair, count) in
                members.map(|pair| (pair, 1)).chain(facts.variables.iter().copied())
            {
                *counts.entry(pair).or_default() += count;
            }
        }
        let mut totals: FxHashMap<&str, u32> = FxHashMap::default();
        counts.iter().for_each(|((name, _), count)| *totals.entry(name).or_default() += count);
        let majorities = counts.into_iter().filter(|((name, _), count)| 2 * count > totals[name]);
        helpers.usual_type.extend(majorities.map(|(pair, _)| pair));
        helpers.index_methods();
        helpers
    }

    fn index_methods(&mut self) {
        let (mut own, mut overrides) =
            (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (&name, named) in &self.by_name {
            for (index, target) in named.iter().enumerate() {
                let Some(class) = target.printer.class.as_deref() else { continue };
                own.entry((class, name)).or_default().push(index);
                for base in self.lineage(class) {
                    overrides.entry((base, name)).or_default().push(index);
                }
            }
        }
        (self.own_methods, self.overrides) = (own, overrides);
    }

    pub fn targets(&self) -> impl Iterator<Item = Target<'f>> {
        self.by_name.values().flatten().copied()
    }

    /// The name by which a catalog knows a helper. Overloads share one.
    pub fn name(&self, target: Target) -> String {
        let Printer { class, name, .. } = target.printer;
        match class {
            Some(class) => format!("{class}::{name}"),
            None => format!("{}:{name}", file_name(&self.includes.sources[target.file].path)),
        }
    }

    pub fn output(&self, print: &Print, scope: Scope) -> Output {
        lines::output(print, &|leaf| self.effect(leaf, scope))
    }

    /// The printers that a call or an object may run.
    pub fn called_by(&self, leaf: &Print, scope: Scope) -> Vec<Target<'f>> {
        self.resolve(leaf, scope).1
    }

    /// The printers that have a call's name, if that name is rare.
    pub fn namesakes(&self, leaf: &Print) -> Vec<Target<'f>> {
        let Print::Call(callee) = leaf else { return Vec::new() };
        let named = self.by_name.get(callee.name.as_str());
        named.filter(|named| named.len() <= MAX_TARGETS_BY_NAME).cloned().unwrap_or_default()
    }

    fn effect(&self, leaf: &Print, scope: Scope) -> Effect {
        let (declared, targets) = self.resolve(leaf, scope);
        if targets.is_empty() {
            return effect_of_unfollowed(leaf, declared);
        }
        let mut seen = FxHashSet::default();
        let ends_lines =
            targets.iter().any(|&target| self.ends_lines(target, MAX_CALL_DEPTH, &mut seen));
        let helpers = targets.into_iter().map(|target| self.name(target)).collect();
        Effect::Prints { helpers, may_end_line: ends_lines, dumps: ends_lines }
    }

    fn resolve<'s>(
        &'s self,
        leaf: &'s Print,
        scope: Scope<'s>,
    ) -> (Option<&'s str>, Vec<Target<'f>>) {
        let (subject, name) = match leaf {
            Print::Call(Callee { subject, name, .. }) => (subject, name.as_str()),
            Print::Object { subject, .. } => (subject, "operator<<"),
            _ => return (None, Vec::new()),
        };
        let declared = self.type_of(subject, scope);
        if prints_one_line(leaf, declared) {
            return (declared, Vec::new());
        }
        let named = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let few = |test: &dyn Fn(&Target) -> bool| {
            let targets: Vec<Target> =
                named.iter().copied().filter(test).take(MAX_TARGETS_BY_NAME + 1).collect();
            (1..=MAX_TARGETS_BY_NAME).contains(&targets.len()).then_some(targets)
        };
        let in_file = || few(&|target| target.file == scope.file);
        // If the type is unknown or doubtful, the classes that the file mentions are tried.
        let by_mention = || {
            let is_doubtful = matches!(
                leaf,
                Print::Call(Callee {
                    subject: Subject::Named(_) | Subject::Unknown,
                    surely_prints: true,
                    ..
                })
            ) && declared.is_none_or(|class| !self.mentions(scope.file, class));
            let is_mentioned = |target: &Target| {
                let class = target.printer.class.as_deref();
                class != scope.class && class.is_some_and(|class| self.mentions(scope.file, class))
            };
            is_doubtful.then(|| few(&is_mentioned)).flatten()
        };
        let methods = declared.and_then(|class| self.methods(class, name, named));
        let targets = methods.or_else(|| match leaf {
            Print::Call(Callee { subject: Subject::Implicit, surely_prints, .. }) => in_file()
                .or_else(|| few(&|target| *surely_prints && target.printer.class.is_none())),
            Print::Call(Callee { surely_prints: true, .. }) => few(&|_| true).or_else(in_file),
            _ => None,
        });
        let mut targets = targets.unwrap_or_default();
        targets.extend(by_mention().into_iter().flatten());
        (declared, targets)
    }

    /// Those of `named` that a call of this method may run: the nearest definition, and its overrides
    /// unless they are too many.
    fn methods(&self, class: &str, name: &str, named: &[Target<'f>]) -> Option<Vec<Target<'f>>> {
        named.first()?;
        let own =
            self.lineage(class).into_iter().find_map(|base| self.own_methods.get(&(base, name)));
        let own = own.map_or(&[][..], Vec::as_slice);
        let overrides = self.overrides.get(&(class, name)).map_or(&[][..], Vec::as_slice);
        let mut all = [own, overrides].concat();
        all.sort_unstable();
        all.dedup();
        let chosen =
            [&all[..], own].into_iter().find(|list| (1..=MAX_TARGETS).contains(&list.len()))?;
        Some(chosen.iter().map(|&index| named[index]).collect())
    }

    fn mentions(&self, file: usize, class: &str) -> bool {
        self.facts[file].capitalised.contains(class) && self.classes.contains_key(class)
    }

    fn type_of<'s>(&'s self, subject: &'s Subject, scope: Scope<'s>) -> Option<&'s str> {
        match subject {
            Subject::Implicit => scope.class,
            Subject::Type(declared) => Some(declared),
            Subject::Named(name) => {
                let lineage = scope.class.map(|class| self.lineage(class)).unwrap_or_default();
                let mut classes =
                    lineage.iter().filter_map(|class| self.classes.get(class)).flatten();
                classes
                    .find_map(|class| class.members.get(name.as_str()))
                    .or(self.usual_type.get(name.as_str()))
                    .copied()
            }
            Subject::Unknown => None,
        }
    }

    /// A class and its bases, nearest first.
    fn lineage<'s>(&self, class: &'s str) -> Vec<&'s str>
    where
        'f: 's,
    {
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(&class) = lineage.get(next).filter(|_| next < MAX_TARGETS) {
            for base in self.classes.get(class).into_iter().flatten().flat_map(|class| &class.bases)
            {
                if !lineage.contains(base) {
                    lineage.push(base);
                }
            }
            next += 1;
        }
        lineage
    }

    fn ends_lines(
        &self,
        target: Target,
        depth: usize,
        seen: &mut FxHashSet<*const Printer>,
    ) -> bool {
        seen.insert(target.printer)
            && target.printer.print.any(&mut |leaf| match leaf {
                Print::Text(text) => text.contains('\n'),
                Print::Call(_) | Print::Object { .. } if depth > 0 => {
                    match self.resolve(leaf, target.scope()) {
                        (declared, targets) if targets.is_empty() => {
                            matches!(
                                effect_of_unfollowed(leaf, declared),
                                Effect::Prints { may_end_line: true, .. }
                            )
                        }
                        (_, targets) => targets
                            .into_iter()
                            .any(|target| self.ends_lines(target, depth - 1, seen)),
                    }
                }
                _ => false,
            })
    }
}
