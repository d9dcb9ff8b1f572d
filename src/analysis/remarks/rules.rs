//! `catalog/remarks.txt`, which describes its rows.

use crate::analysis::decisions::Pairing;
use crate::analysis::decisions::phrase::Phrase;
use crate::analysis::rows::{named, rows};
use crate::analysis::wording::{Captures, Wording, Wordings};
use crate::catalog::fields::Fields;
use regex::Regex;
use serde::Deserialize;
use std::sync::LazyLock;

pub static RULES: LazyLock<Rules> =
    LazyLock::new(|| Rules::load(include_str!("../../../catalog/remarks.txt")));

#[derive(Default)]
pub struct Rules {
    pub kinds: Vec<Kind>,
    wordings: Wordings<Rule>,
}

#[derive(Default)]
pub struct Kind {
    pub name: String,
    pub noun: String,
    pub pass: String,
    /// The pass's name in remarks, where that is not its `-debug-only` name.
    alias: Option<String>,
    pub pairing: Pairing,
    /// How many lines may lie between a remark and its debug lines. `None` if it has none.
    pub reach: Option<u64>,
    pub values: Vec<&'static str>,
    pub is_on_request: bool,
    pub replacements: Vec<(Regex, String)>,
}

pub struct Rule {
    pub action: Action,
    kind: usize,
    phrases: Vec<(&'static str, Phrase)>,
    pub leads: bool,
    pub is_alone: bool,
    pub continues: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Yes,
    No,
    Note,
    Because,
    Amend,
}

impl Rules {
    /// The first rule that fits the message of a remark of `pass`, or of any pass.
    pub fn find<'t>(
        &self,
        pass: Option<&str>,
        message: &'t str,
    ) -> Option<(&Kind, &Rule, Captures<'_, 't>)> {
        let fitting = self.wordings.matches(message.as_bytes());
        let mut fitting = fitting.map(|(rule, holes)| (&self.kinds[rule.kind], rule, holes));
        fitting.find(|(kind, ..)| pass.is_none_or(|pass| kind.has_pass(pass)))
    }

    pub fn kind_of_pass(&self, pass: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.has_pass(pass))
    }

    pub fn kind_named(&self, name: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }

    fn load(file: &'static str) -> Rules {
        let mut rules = Rules::default();
        for row in rows(file) {
            let mut fields = Fields(row.rest);
            let mut text = || fields.optional(Fields::string).expect(row.rest);
            if row.keyword == "kind" {
                let [name, noun, pass] = [(); 3].map(|()| text().expect(row.rest));
                rules.kinds.push(Kind { name, noun, pass, alias: text(), ..Kind::default() });
                continue;
            }
            let index = rules.kinds.len() - 1;
            let kind = &mut rules.kinds[index];
            match (row.keyword, row.rest) {
                ("paired-by", "order") => kind.pairing = Pairing::Order,
                ("paired-by", "count") => kind.pairing = Pairing::Count,
                ("reach", lines) => kind.reach = Some(lines.parse().expect(lines)),
                ("values", _) => kind.values = row.words().collect(),
                ("on-request", _) => kind.is_on_request = true,
                ("replace", _) => {
                    let [pattern, replacement] = [(); 2].map(|()| text().expect(row.rest));
                    kind.replacements.push((Regex::new(&pattern).expect(row.rest), replacement));
                }
                (action, _) => {
                    let wording = Wording::parse(&text().expect(row.rest)).expect(row.rest);
                    let rule = Rule::parse(named(action).expect(action), index, fields);
                    rules.wordings.push(wording, rule);
                }
            }
        }
        rules
    }
}

impl Kind {
    /// With `-annotate-inline-phase`, the phase stands before the pass's name.
    fn has_pass(&self, pass: &str) -> bool {
        let name = self.alias.as_ref().unwrap_or(&self.pass);
        pass == name || (name == "inline" && pass.ends_with("-inline"))
    }
}

impl Rule {
    pub fn phrase(&self, clause: &str) -> Option<&Phrase> {
        self.phrases.iter().find(|(name, _)| *name == clause).map(|(_, phrase)| phrase)
    }

    fn parse(action: Action, kind: usize, mut clauses: Fields<'static>) -> Rule {
        let (phrases, leads, is_alone, continues) = Default::default();
        let mut rule = Rule { action, kind, phrases, leads, is_alone, continues };
        loop {
            match clauses.word() {
                "" => return rule,
                "leads" => rule.leads = true,
                "alone" => rule.is_alone = true,
                "continues" => rule.continues = true,
                name @ ("subject" | "verdict" | "reason" | "cause") => {
                    let phrase = clauses.string().and_then(|text| Phrase::parse(&text));
                    rule.phrases.push((name, phrase.expect(name)));
                }
                unknown => panic!("remarks.txt has the clause {unknown}"),
            }
        }
    }
}
