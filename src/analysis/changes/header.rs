//! The lines that head dumps, and what is known of the passes that they name.

use crate::analysis::rows::{rows, wordings};
use crate::analysis::wording::Wordings;
use crate::ir::Notation;
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, LazyLock};

const FILE: &str = include_str!("../../../catalog/changes.txt");

static WORDINGS: LazyLock<Wordings<(Kind, Option<&str>)>> = LazyLock::new(|| wordings(FILE));
/// Every header has one of these. Most wordings begin with a hole, and are slow to try on each line.
static ANCHORS: LazyLock<[Finder<'_>; 2]> = LazyLock::new(|| [" IR ", " DAG: "].map(Finder::new));
/// Each row that lists passes: its keyword, its first word, and the passes.
static LISTS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| {
    let lists = rows(FILE).filter(|row| !row.rest.starts_with('"'));
    lists.map(|row| (row.keyword, row.words().collect())).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The module as `-print-changed` first sees it.
    Start,
    Before,
    After,
    /// The DAG of one block after a stage of instruction selection.
    Dag,
    /// A pass has run and changed nothing. No dump follows this kind or those below.
    Unchanged,
    /// A pass has run, and what it did is not printed.
    Withheld,
    Ignored,
    /// The line only reads like a header.
    DebugLine,
}

#[derive(Debug, Clone)]
pub struct Header {
    pub kind: Kind,
    pub line: u64,
    pub pass: Option<Pass>,
    pub unit: Unit,
    /// A dump of LLVM's shows only in its first line whether it is IR or machine IR.
    pub notation: Option<Notation>,
}

/// A pass, as a header names it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Pass {
    /// As the pass manager's markers have it: `InstCombinePass`, `Greedy Register Allocator`.
    pub name: String,
    /// Its name on a command line, such as `greedy`, if the header has that.
    #[serde(skip)]
    pub argument: Option<String>,
}

/// What a pass ran on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unit {
    /// The whole module, or the header does not say.
    Any,
    Function(Arc<str>),
    /// The functions of one cycle of the call graph.
    Component(Vec<Arc<str>>),
    /// A loop's header or a DAG's block, such as `%for.body` or `%bb.3`, and its function.
    Part(String, Arc<str>),
}

impl Header {
    #[inline]
    pub fn parse(text: &[u8], line: u64) -> Option<Header> {
        ANCHORS.iter().find_map(|anchor| anchor.find(text))?;
        let (&(kind, value), holes) = WORDINGS.matches(text).next()?;
        if kind == Kind::DebugLine {
            return None;
        }
        let unit = holes.get("unit").unwrap_or_default();
        if let Some(block) = holes.get("block") {
            let pass = value.and_then(|it| it.split_once(',')).map(|(name, debug_type)| Pass {
                name: format!("SelectionDAG {name}"),
                argument: Some(debug_type.into()),
            });
            let function = unit.rsplit_once(':').map_or(&*unit, |(function, _)| function);
            let unit = Unit::Part(block.into(), function.into());
            return Some(Header { kind, line, pass, unit, notation: Some(Notation::Dag) });
        }
        let pass = holes.get("pass").map(|name| {
            // `-print-pass-numbers` puts a number first, and MLIR adds a pass's options.
            let numbered = name.split_once('-').filter(|(it, _)| it.parse::<u32>().is_ok());
            let argument = holes.get("argument");
            let argument = argument.and_then(|it| it.split(['{', ' ']).next().map(str::to_owned));
            Pass { name: numbered.map_or(&*name, |(_, name)| name).into(), argument }
        });
        let notation = value.map(|_| Notation::Mlir);
        Some(Header { kind, line, pass, unit: Unit::parse(&unit), notation })
    }

    pub fn has_dump(&self) -> bool {
        matches!(self.kind, Kind::Start | Kind::Before | Kind::After | Kind::Dag)
    }
}

impl Unit {
    fn parse(text: &str) -> Unit {
        let in_loop = text.strip_prefix("loop ").and_then(|it| it.split_once(" in function "));
        let component = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        match (in_loop, component) {
            _ if text.is_empty() || text == "[module]" => Unit::Any,
            (Some((header, function)), _) => Unit::Part(header.into(), function.into()),
            (_, Some(names)) => Unit::Component(names.split(", ").map(Arc::from).collect()),
            _ => Unit::Function(text.trim_matches('"').into()),
        }
    }

    /// The functions that it names.
    pub fn functions(&self) -> &[Arc<str>] {
        match self {
            Unit::Any => &[],
            Unit::Function(name) | Unit::Part(_, name) => std::slice::from_ref(name),
            Unit::Component(names) => names,
        }
    }
}

impl Pass {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&*self.name].into_iter().chain(self.argument.as_deref())
    }

    /// The debug type that `catalog/changes.txt` gives it.
    pub fn listed_debug_type(&self) -> Option<&'static str> {
        self.lists("debug-type").next()
    }

    pub(super) fn begins_pipeline(&self) -> bool {
        self.lists("passes").any(|it| it == "first")
    }

    /// The link that follows this pass, if one does. It is no pass, but changes functions as one.
    pub(super) fn link_after(&self) -> Option<Pass> {
        let link = || Pass { name: "the LTO link".into(), argument: None };
        self.lists("passes").any(|it| it == "before-link").then(link)
    }

    pub(super) fn stays_in_loop(&self) -> bool {
        self.lists("passes").any(|it| it == "stays-in-loop")
    }

    pub(super) fn nests(&self) -> bool {
        self.lists("passes").any(|it| it == "nests")
    }

    /// The pass that has given a machine function a property, by the lines that head its two dumps.
    pub(super) fn that_sets_property(before: &str, after: &str) -> Option<Pass> {
        let is_set = |property: &str| after.contains(property) && !before.contains(property);
        let (_, words) =
            LISTS.iter().find(|(keyword, words)| *keyword == "sets" && is_set(words[0]))?;
        Some(Pass { name: words[2..].join(" "), argument: Some(words[1].into()) })
    }

    /// The analysis that runs just before this pass, and the flag of operands that it clears.
    pub(super) fn silent_forerunner(&self) -> Option<(&'static str, Pass)> {
        let is_next = |words: &[&str]| self.argument.as_deref() == Some(words[1]);
        let (_, words) =
            LISTS.iter().find(|(keyword, words)| *keyword == "clears" && is_next(words))?;
        Some((words[0], Pass { name: words[3..].join(" "), argument: Some(words[2].into()) }))
    }

    /// Whether it makes a function's first machine instructions.
    pub(super) fn selects_instructions(&self) -> bool {
        let selects = |it: &str| it == "irtranslator" || it.ends_with("-isel");
        self.argument.as_deref().is_some_and(|it| selects(it) && it != "finalize-isel")
            || self.name.contains("Instruction Selection")
    }

    fn lists(&self, keyword: &'static str) -> impl Iterator<Item = &'static str> {
        let has = move |(known, words): &&(&str, Vec<&str>)| {
            *known == keyword && self.names().any(|name| words[1..].contains(&name))
        };
        LISTS.iter().filter(has).map(|(_, words)| words[0])
    }
}
