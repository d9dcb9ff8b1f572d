//! The lines of `catalog/match-tables.txt`.

use crate::analysis::wording::{Wording, Wordings};
use crate::catalog::fields::{Fields, entries};
use std::sync::LazyLock;

/// What the DAG selector says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

/// What GlobalISel's interpreter says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

/// A line of either, with what fills its holes.
pub struct Said {
    pub event: Event,
    pub index: u32,
    pub next: u32,
    pub instruction: Option<String>,
}

static WORDINGS: LazyLock<Wordings<Event>> = LazyLock::new(|| {
    let mut wordings = Wordings::default();
    for (row, _) in entries(include_str!("../../catalog/match-tables.txt")) {
        let mut fields = Fields(row);
        let event = match fields.word() {
            "dag-begins" => Event::Dag(DagEvent::Begins),
            "dag-enters" => Event::Dag(DagEvent::Enters),
            "dag-switches" => Event::Dag(DagEvent::Switches),
            "dag-skips" => Event::Dag(DagEvent::Skips),
            "dag-fails" => Event::Dag(DagEvent::Fails),
            "dag-resumes" => Event::Dag(DagEvent::Resumes),
            "dag-makes" => Event::Dag(DagEvent::Makes),
            "dag-ends" => Event::Dag(DagEvent::Ends),
            "global-tries" => Event::Global(GlobalEvent::Tries),
            "global-switches" => Event::Global(GlobalEvent::Switches),
            "global-fails" => Event::Global(GlobalEvent::Fails),
            "global-resumes" => Event::Global(GlobalEvent::Resumes),
            "global-ends" => Event::Global(GlobalEvent::Ends),
            "global-runs" => Event::Global(GlobalEvent::Runs),
            other => panic!("match-tables.txt has the unknown keyword {other}"),
        };
        let wording = fields.string().and_then(|text| Wording::parse(&text));
        wordings.push(wording.expect("the built-in wordings are valid"), event);
    }
    wordings
});

/// `None` for a line of no interpreter.
pub fn read(text: &[u8]) -> Option<Said> {
    let (&event, holes) = WORDINGS.matches(text).next()?;
    let number = |name| holes.get(name).map_or(Some(0), |digits| digits.parse().ok());
    let name = |text: &str| text.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let instruction = holes.get("instruction").map(|text| name(&text));
    Some(Said { event, index: number("index")?, next: number("next")?, instruction })
}
