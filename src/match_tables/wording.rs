//! The lines of `catalog/match-tables.txt`.

use crate::analysis::rows::wordings;
use crate::analysis::wording::Wordings;
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DagEvent {
    Begins,
    Enters,
    Switches,
    Skips,
    Fails,
    Resumes,
    Makes,
    Ends,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum GlobalEvent {
    Tries,
    Switches,
    Fails,
    Resumes,
    Ends,
    Runs,
}

#[derive(Debug, Clone, Copy)]
pub enum Event {
    Dag(DagEvent),
    Global(GlobalEvent),
}

pub struct IndexLine {
    pub event: Event,
    pub index: u32,
    pub next: u32,
    pub instruction: Option<String>,
}

const FILE: &str = include_str!("../../catalog/match-tables.txt");
static DAG: LazyLock<Wordings<(DagEvent, Option<&str>)>> = LazyLock::new(|| wordings(FILE));
static GLOBAL: LazyLock<Wordings<(GlobalEvent, Option<&str>)>> = LazyLock::new(|| wordings(FILE));

pub fn read(text: &[u8]) -> Option<IndexLine> {
    let of_dag = DAG.matches(text).map(|(&(event, _), holes)| (Event::Dag(event), holes));
    let of_global = GLOBAL.matches(text).map(|(&(event, _), holes)| (Event::Global(event), holes));
    let (event, holes) = of_dag.chain(of_global).next()?;
    let number = |name| holes.get(name).map_or(Some(0), |digits| digits.parse().ok());
    let name = |text: &str| text.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let instruction = holes.get("instruction").map(|text| name(&text));
    Some(IndexLine { event, index: number("index")?, next: number("next")?, instruction })
}
