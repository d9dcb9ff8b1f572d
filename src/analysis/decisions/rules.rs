//! Reads the rows that say how a log words each kind of decision.

use super::decision::Pairing;
use super::phrase::Phrase;
use crate::analysis::wording::{Wording, Wordings};
use crate::catalog::fields::{Cause, Fields, entries};
use crate::catalog::{Error, Release};
use std::ops::RangeInclusive;

/// The rule files, in the order in which their kinds are listed.
const BUILT_IN: &[&str] = &[
    include_str!("../../../catalog/decisions/calls.txt"),
    include_str!("../../../catalog/decisions/vectorize.txt"),
    include_str!("../../../catalog/decisions/unroll.txt"),
    include_str!("../../../catalog/decisions/memory.txt"),
    include_str!("../../../catalog/decisions/backend.txt"),
    include_str!("../../../catalog/decisions/schedule.txt"),
    include_str!("../../../catalog/decisions/failures.txt"),
    include_str!("../../../catalog/decisions/triton.txt"),
];

/// The name that a `list` clause gives to each word in turn.
pub const EACH_WORD: &str = "each";

/// The rules for one kind of decision. Two sets share a name if two compilers word it differently.
#[derive(Default)]
pub struct RuleSet {
    pub name: String,
    pub noun: String,
    /// The first pass makes the decision; the others print on its behalf.
    pub passes: Vec<String>,
    /// Passes that never print in the middle of a decision.
    pub ended_by: Vec<String>,
    /// Passes whose lines no rule reads, but which a narrow log must have for the kind's reader.
    pub needs: Vec<String>,
    /// The kind's passes print so much, and it is so rare, that a script is not asked for them.
    pub is_costly: bool,
    pub values: Vec<String>,
    pub pairing: Pairing,
    pub is_alarm: bool,
    /// The kind has so many decisions that it is read only if it is asked for by name.
    pub is_on_request: bool,
    /// The project whose catalogs have the kind's messages, if that is not LLVM.
    pub project: Option<String>,
    pub rules: Vec<Rule>,
    /// The wordings tried on lines of `passes`, each with the index of its rule.
    pub pass_wordings: Wordings<usize>,
    /// The wordings tried on lines with no certain pass. These include the diagnostics.
    pub unattributed_wordings: Wordings<usize>,
}

pub struct Rule {
    pub action: Action,
    pub conditions: Vec<Condition>,
    pub effects: Vec<Effect>,
    pub wordings: Vec<String>,
    /// The releases whose catalogs have the wordings; `None` if no catalog can show them.
    pub releases: Option<RangeInclusive<Release>>,
    is_diagnostic: bool,
}

/// `if NAME`, `if NAME=TEXT`, or either with `unless`.
pub struct Condition {
    pub name: String,
    /// The value must be this text, which may use the holes of the line. Otherwise any text will do.
    pub text: Option<Phrase>,
    pub is_negated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Context,
    Begin,
    Open,
    Nest,
    Decide,
    Note,
    Close,
    End,
    Drop,
    Settle,
    Release,
    Retract,
    Otherwise,
}

const ACTIONS: [(&str, Action); 13] = [
    ("context", Action::Context),
    ("begin", Action::Begin),
    ("open", Action::Open),
    ("nest", Action::Nest),
    ("decide", Action::Decide),
    ("note", Action::Note),
    ("close", Action::Close),
    ("end", Action::End),
    ("drop", Action::Drop),
    ("settle", Action::Settle),
    ("release", Action::Release),
    ("retract", Action::Retract),
    ("otherwise", Action::Otherwise),
];

pub enum Effect {
    Set(String, Phrase),
    Join(String, Phrase),
    Least(String, Phrase),
    List { name: String, words: Phrase, item: Phrase },
    Count(String),
    Outcome(bool, Phrase),
    Tried(Phrase, Phrase),
    Remember(Phrase, Phrase),
    Hide(bool),
    Wait,
    KnownAs(Phrase),
    Recall,
}

pub fn built_in() -> Vec<RuleSet> {
    let rows = BUILT_IN.iter().flat_map(|file| entries(file)).map(|(row, _)| row);
    read(rows).expect("a test reads the built-in rules")
}

/// The kinds that a catalog's `decision` rows add.
pub fn of_catalog(rows: &[String]) -> Result<Vec<RuleSet>, Error> {
    let kinds = read(rows.iter().map(String::as_str));
    kinds.map_err(|cause| Error::Invalid(format!("damaged catalog: {cause}")))
}

fn read<'r>(rows: impl Iterator<Item = &'r str>) -> Result<Vec<RuleSet>, String> {
    let mut kinds = Vec::new();
    for row in rows {
        add_row(&mut kinds, Fields(row)).map_err(|cause| format!("`decision {row}`: {cause}"))?;
    }
    for kind in &mut kinds {
        kind.complete().map_err(|cause| format!("the kind `{}`: {cause}", kind.name))?;
    }
    Ok(kinds)
}

fn add_row(kinds: &mut Vec<RuleSet>, mut fields: Fields<'_>) -> Result<(), Cause> {
    let keyword = fields.word();
    if keyword == "kind" {
        let (name, noun) = (fields.word().to_owned(), fields.optional(Fields::string)?);
        if name.is_empty() {
            return Err("expected a name");
        }
        kinds.push(RuleSet { name, noun: noun.unwrap_or_default(), ..RuleSet::default() });
        return fields.end();
    }
    let kind = kinds.last_mut().ok_or("it comes before any `kind`")?;
    let mut words = || std::mem::take(&mut fields.0).split_whitespace().map(str::to_owned);
    match keyword {
        "passes" => kind.passes.extend(words()),
        "ended-by" => kind.ended_by.extend(words()),
        "needs" => kind.needs.extend(words()),
        "costly" => kind.is_costly = true,
        "values" => kind.values.extend(words()),
        "project" => kind.project = words().next(),
        "paired-by" => {
            kind.pairing = match fields.word() {
                "order" => Pairing::Order,
                "count" => Pairing::Count,
                _ => return Err("expected `order` or `count`"),
            }
        }
        "on-request" => kind.is_on_request = true,
        "alarm" => kind.is_alarm = true,
        "and" => kind.rules.last_mut().ok_or("it comes before any rule")?.extend(&mut fields)?,
        _ => kind.rules.push(Rule::read(keyword, &mut fields)?),
    }
    fields.end()
}

impl RuleSet {
    fn complete(&mut self) -> Result<(), String> {
        if self.passes.is_empty() {
            return Err("it has no `passes`".into());
        }
        let mut known = vec!["done".to_owned(), EACH_WORD.to_owned()];
        for (index, rule) in self.rules.iter().enumerate() {
            for written in &rule.wordings {
                let wording = Wording::parse(written).map_err(|it| format!("{written:?}: {it}"))?;
                known.extend_from_slice(wording.names());
                if !rule.is_diagnostic {
                    self.pass_wordings.push(wording.clone(), index);
                }
                self.unattributed_wordings.push(wording, index);
            }
            known.extend(rule.effects.iter().filter_map(|effect| match effect {
                Effect::Set(name, _) | Effect::Join(name, _) => Some(name.clone()),
                Effect::Count(name) | Effect::List { name, .. } => Some(name.clone()),
                _ => None,
            }));
        }
        let mut read = self.rules.iter().flat_map(Rule::names_read);
        match read.find(|name| !known.iter().any(|known| known == name)) {
            Some(name) => Err(format!("no hole or rule gives `{name}` any text")),
            None => Ok(()),
        }
    }
}

impl Rule {
    fn read(keyword: &str, fields: &mut Fields<'_>) -> Result<Rule, Cause> {
        let action = ACTIONS.iter().find(|(known, _)| *known == keyword);
        let mut rule = Rule {
            action: action.ok_or("unknown keyword")?.1,
            conditions: Vec::new(),
            effects: Vec::new(),
            wordings: Vec::new(),
            releases: Some(0..=Release::MAX),
            is_diagnostic: false,
        };
        while fields.0.starts_with('"') {
            rule.wordings.push(fields.string()?);
        }
        if rule.wordings.is_empty() != (rule.action == Action::Otherwise) {
            return Err("every rule but `otherwise` begins with a wording in double quotes");
        }
        rule.extend(fields)?;
        Ok(rule)
    }

    fn extend(&mut self, fields: &mut Fields<'_>) -> Result<(), Cause> {
        let phrase = |fields: &mut Fields<'_>| Phrase::parse(&fields.string()?);
        while !fields.0.is_empty() {
            let word = fields.word();
            // Before a text in quotes, a newer keyword is the name of a value, as older catalogs may have it.
            let has_name = !fields.0.starts_with('"');
            match word {
                "if" | "unless" => {
                    let written = fields.word();
                    let (name, text) = written.split_once('=').unzip();
                    self.conditions.push(Condition {
                        name: name.unwrap_or(written).to_owned(),
                        text: text.map(Phrase::parse).transpose()?,
                        is_negated: word == "unless",
                    });
                }
                "about" if has_name => {
                    self.set_parts(fields.word(), ["subject", "position", "column", "dbg"])?
                }
                "blame" if has_name => {
                    self.set_parts(fields.word(), ["by", "by_position", "by_column", "by_dbg"])?
                }
                "since" | "until" => {
                    let release = fields.number()?;
                    self.releases = self.releases.take().map(|range| match word {
                        "since" => release..=*range.end(),
                        _ => *range.start()..=release,
                    });
                }
                "unlisted" => self.releases = None,
                "diagnostic" => (self.releases, self.is_diagnostic) = (None, true),
                _ => self.effects.push(match word {
                    "yes" | "no" => Effect::Outcome(word == "yes", phrase(fields)?),
                    "count" => Effect::Count(fields.word().to_owned()),
                    "join" if has_name => Effect::Join(fields.word().to_owned(), phrase(fields)?),
                    "least" if has_name => Effect::Least(fields.word().to_owned(), phrase(fields)?),
                    "list" if has_name => {
                        let name = fields.word().to_owned();
                        Effect::List { name, words: phrase(fields)?, item: phrase(fields)? }
                    }
                    "known-as" => Effect::KnownAs(phrase(fields)?),
                    "tried" => Effect::Tried(phrase(fields)?, phrase(fields)?),
                    "remember" => Effect::Remember(phrase(fields)?, phrase(fields)?),
                    "hide" | "show" => Effect::Hide(word == "hide"),
                    "wait" => Effect::Wait,
                    "recall" => Effect::Recall,
                    name => Effect::Set(name.to_owned(), phrase(fields)?),
                }),
            }
        }
        Ok(())
    }

    /// Sets four values to the bare text, the position, the column and the `!dbg` number of an instruction.
    fn set_parts(&mut self, instruction: &str, names: [&str; 4]) -> Result<(), Cause> {
        for (name, format) in names.into_iter().zip(["instruction", "position", "column", "dbg"]) {
            let part = Phrase::parse(&format!("{{{instruction}:{format}}}"))?;
            self.effects.push(Effect::Set(name.to_owned(), part));
        }
        Ok(())
    }

    fn names_read(&self) -> impl Iterator<Item = &str> {
        let in_effects = self.effects.iter().flat_map(|effect| match effect {
            Effect::Set(_, phrase) | Effect::Join(_, phrase) | Effect::Least(_, phrase) => {
                phrase.names()
            }
            Effect::Outcome(_, phrase) | Effect::KnownAs(phrase) => phrase.names(),
            Effect::List { words, item, .. } => [words.names(), item.names()].concat(),
            Effect::Tried(a, b) | Effect::Remember(a, b) => [a.names(), b.names()].concat(),
            _ => Vec::new(),
        });
        let in_texts = self.conditions.iter().flat_map(|it| &it.text).flat_map(Phrase::names);
        self.conditions.iter().map(|it| it.name.as_str()).chain(in_texts).chain(in_effects)
    }
}
