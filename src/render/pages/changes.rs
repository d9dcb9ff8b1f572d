//! Changes for people: a row for each run of a pass, or its hunks with their reasons.

use crate::analysis::changes::{Change, HunkLine, Sign};
use crate::analysis::decisions::Decision;
use crate::analysis::rewrites::Rewrite;
use crate::ir::{Notation, demangle, short};
use crate::render::page::{self, Block};
use crate::render::table::{Cell, Column, LogLines, Table};
use crate::text::{NO_FUNCTION, counted, grouped};
use crate::views::changes::{Details, Listed, Reason, Sought};
use crate::views::why::subject_label;
use indexmap::IndexMap;
use serde::Serialize;

const MAX_PASS_WIDTH: usize = 52;
/// Stands for whatever ran between two passes that have dumps.
pub const PASSES_WITHOUT_DUMPS: &str = "(passes without dumps)";

/// The changes, in the order of the logs. It is also the JSON format.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub changes: Vec<Listed>,
    #[serde(skip)]
    pub demangle: bool,
}

impl page::Report for Report {
    fn page(&self) -> Vec<Block> {
        match self.changes.first() {
            None => Vec::new(),
            Some(Listed { details: None, .. }) => vec![Block::Table(self.table())],
            Some(_) => {
                let pages = self.changes.iter().map(|it| page_of(it, self.demangle));
                pages.flat_map(|page| [Block::Blank].into_iter().chain(page)).skip(1).collect()
            }
        }
    }
}

impl Report {
    fn table(&self) -> Table {
        let [added, removed, line] = ["added", "removed", "line"].map(Column::number);
        let names =
            [Column::whole("running pass").aligned_up_to(MAX_PASS_WIDTH), Column::name("function")];
        let has_logs = self.changes.iter().any(|it| it.log.is_some());
        let log = has_logs.then(|| Column::name("log"));
        let mut table = Table::new(names.into_iter().chain([added, removed, line]).chain(log));
        for Listed { log, change, .. } in &self.changes {
            let pass = change.running_pass.as_ref().map(|it| &*it.name);
            table.push([
                Cell::from(pass_label(change)).coloured_as(pass),
                function_label(change, self.demangle).into(),
                grouped(change.added as u64).into(),
                grouped(change.removed as u64).into(),
                change.line.to_string().into(),
                log.as_deref().unwrap_or_default().into(),
            ]);
        }
        table
    }
}

/// One change: a heading, its hunks, and the reasons that belong to no one line.
pub fn page_of(listed: &Listed, demangle: bool) -> Vec<Block> {
    let Listed { log, change, found, .. } = listed;
    let verb = match found {
        Some(Sought::Introduced) => "introduced it in",
        Some(Sought::Removed) => "removed it from",
        None => "on",
    };
    let title = format!("{} {verb} {}", pass_label(change), function_label(change, demangle));
    let of_log = log.as_ref().map(|log| format!(" of {log}")).unwrap_or_default();
    let aside = format!("  +{} -{}  line {}{of_log}", change.added, change.removed, change.line);
    [Block::Heading(title, aside)].into_iter().chain(details_of(listed, demangle)).collect()
}

/// All that stands under a change's heading.
pub fn details_of(Listed { change, details, .. }: &Listed, demangle: bool) -> Vec<Block> {
    let mut page = Vec::new();
    if !change.other_passes.is_empty() {
        let names: Vec<_> = change.other_passes.iter().map(|it| &*it.name).collect();
        let names = names.join(" or ");
        page.push(Block::Note(format!("The dumps do not tell this from the work of {names}.")));
        page.push(Block::Blank);
    }
    let Some(details) = details else { return page };
    let mut reasons = reasons(details, demangle);
    for (index, hunk) in details.hunks.iter().enumerate() {
        if index > 0 {
            page.push(Block::Compared(None, "…".into()));
        }
        let mut waiting = Vec::new();
        for (at, line) in hunk.lines.iter().enumerate() {
            page.push(hunk_line(line, change.notation));
            waiting.extend(reasons.shift_remove(&Some(line.line)));
            // A reason does not come between a line and its new version.
            let next = hunk.lines.get(at + 1).map(|it| it.sign);
            if (line.sign, next) != (Sign::Removed, Some(Sign::Added)) {
                page.extend(waiting.drain(..).flat_map(|it| listed_reasons(it, "  ↳ ")));
            }
        }
    }
    for unplaced in reasons.into_values() {
        page.push(Block::Blank);
        page.extend(listed_reasons(unplaced, ""));
    }
    page
}

/// A pass that may share the change with others is marked as uncertain lines are.
pub fn pass_label(change: &Change) -> String {
    let name = change.running_pass.as_ref().map_or(PASSES_WITHOUT_DUMPS, |it| &it.name);
    format!("{name}{}", if change.other_passes.is_empty() { "" } else { "?" })
}

fn function_label(change: &Change, demangle: bool) -> String {
    let name = demangle::in_table(change.ir_function.as_deref().unwrap_or(NO_FUNCTION), demangle);
    change.part.as_ref().map_or_else(|| name.to_string(), |part| format!("{name}, {part}"))
}

pub fn hunk_line(line: &HunkLine, notation: Notation) -> Block {
    let side = match line.sign {
        Sign::Removed => Some(0),
        Sign::Added => Some(1),
        Sign::Kept => None,
    };
    let (text, marks) = match notation {
        Notation::Mlir => short::attributes(&line.text, &line.changed_words),
        _ => (line.text.clone(), line.changed_words.clone()),
    };
    Block::Edited(side, text, marks)
}

/// The wording of each reason, with how often it came and the first and last log line of the first time.
type Counted = IndexMap<String, (u64, [u64; 2])>;

/// The reasons by the line that they explain.
fn reasons(details: &Details, demangle: bool) -> IndexMap<Option<u64>, Counted> {
    let decisions = details.decisions.iter().map(|Reason { explains, what }| {
        (*explains, decided(what, demangle), [what.line, what.last_line])
    });
    let rewrites = details
        .rewrites
        .iter()
        .map(|Reason { explains, what }| (*explains, rewritten(what), [what.line, what.last_line]));
    let mut reasons = IndexMap::<_, Counted>::new();
    for (explains, text, lines) in decisions.chain(rewrites) {
        reasons.entry(explains).or_default().entry(text).or_insert((0, lines)).0 += 1;
    }
    reasons
}

fn listed_reasons(reasons: Counted, lead: &str) -> impl Iterator<Item = Block> {
    reasons.into_iter().map(move |(text, (count, [line, last]))| {
        let place = match count {
            1 => format!("line {line}"),
            _ => format!("{}, from line {line}", counted(count, "time")),
        };
        Block::Code(format!("{lead}{text}  ({place})"), anstyle::AnsiColor::Cyan.on_default())
            .linking(place, LogLines::new(line, last))
    })
}

fn decided(decision: &Decision, demangle: bool) -> String {
    let reason = decision.reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
    format!("{} {}{reason}", subject_label(decision, demangle), decision.verdict)
}

fn rewritten(rewrite: &Rewrite) -> String {
    let rule = rewrite.rule.as_deref().map(|it| format!(" by {}", short::rule(it)));
    format!("{}{}", rewrite.shape, rule.unwrap_or_default())
}
