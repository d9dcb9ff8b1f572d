//! A lineage for people: a tree, with a step to a line.

use crate::analysis::lineage::{Direction, Evidence, Fate, Lineage, Relation, Step};
use crate::ir::Notation;
use crate::ir::short;
use crate::render::page::{Block, Report};
use crate::render::table::{Cell, Column, Table};
use crate::text::{NO_FUNCTION, fit, safe};
use crate::views::follow::{Candidate, Followed};
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// A value's column is as wide as the screen allows, within these.
const VALUE_WIDTHS: std::ops::RangeInclusive<usize> = 44..=100;
/// What the columns after it are thought to need.
const OTHER_COLUMNS_WIDTH: usize = 56;
/// A deeper branch is drawn no further in.
const MAX_INDENT: usize = 30;

pub struct Row {
    pub line: u64,
    pub text: String,
}

/// Lineages, and the width of the screen that they are to fit.
#[derive(serde::Serialize)]
#[serde(transparent)]
pub struct Trees(pub Followed, #[serde(skip)] pub usize);

impl Report for Trees {
    fn page(&self) -> Vec<Block> {
        let Trees(Followed { direction, lineages, candidates: choices, notes }, width) = self;
        let mut page = Vec::from_iter((!choices.is_empty()).then(|| candidates(choices)));
        let mut function = None;
        for lineage in lineages {
            if let Some(name) = lineage.ir_function.as_ref().filter(|&name| function != Some(name))
            {
                page.push(Block::Heading(name.clone(), String::new()));
            }
            function = lineage.ir_function.as_ref();
            page.extend(
                lineage.rows(*width).into_iter().map(|row| Block::Code(row.text, Style::new())),
            );
            page.push(Block::Blank);
            let sources =
                if *direction == Direction::Back { lineage.sources() } else { Vec::new() };
            if !sources.is_empty() {
                page.extend([Block::Fact("Source:", sources.join(", ")), Block::Blank]);
            }
        }
        page.extend(notes.iter().cloned().map(Block::Note));
        if matches!(page.last(), Some(Block::Blank)) {
            page.pop();
        }
        page
    }
}

impl Lineage {
    /// Its steps, in columns that suit a screen of this `width`.
    pub fn rows(&self, width: usize) -> Vec<Row> {
        let values: Vec<_> = self
            .branches()
            .into_iter()
            .zip(&self.steps)
            .map(|(branch, step)| branch + &brief(step))
            .collect();
        let room = width
            .saturating_sub(OTHER_COLUMNS_WIDTH)
            .clamp(*VALUE_WIDTHS.start(), *VALUE_WIDTHS.end());
        let value_width = values.iter().map(|value| value.width()).max().unwrap_or(0).min(room);
        let pass = |step: &'_ Step| step.pass.clone().unwrap_or_default();
        let pass_width = self.steps.iter().map(|step| pass(step).len()).max().unwrap_or(0);
        let line_width =
            self.steps.iter().map(|step| step.line.to_string().len()).max().unwrap_or(0);
        let row = |(value, step): (&String, &Step)| {
            let register = step.register.as_ref().map_or(String::new(), |it| format!(" → {it}"));
            let value = format!(
                "{}{register}",
                fit(value, (value_width + 8).saturating_sub(register.width().max(8)))
            );
            let padding =
                " ".repeat((value_width + self.register_room()).saturating_sub(value.width()));
            let (pass, line, remarks) = (pass(step), step.line, self.remarks(step).join("  "));
            let text = format!(
                "{value}{padding}  {pass:pass_width$}  line {line:<line_width$}  {remarks}"
            );
            Row { line, text: text.trim_end().to_owned() }
        };
        values.iter().zip(&self.steps).map(row).collect()
    }

    fn register_room(&self) -> usize {
        if self.steps.iter().any(|step| step.register.is_some()) { 8 } else { 0 }
    }

    /// What comes before each step. A step with one child keeps it in its own column.
    fn branches(&self) -> Vec<String> {
        let mut children = vec![0; self.steps.len()];
        self.steps.iter().filter_map(|step| step.parent).for_each(|parent| children[parent] += 1);
        let (mut left, mut beneath) = (children.clone(), Vec::<String>::new());
        let mut branches = Vec::new();
        for step in &self.steps {
            let (branch, below) = match step.parent {
                None => (String::new(), " ".repeat(2)),
                Some(parent) => {
                    left[parent] -= 1;
                    let (own, next) = match (children[parent], left[parent]) {
                        (1, _) => ("", ""),
                        (_, 0) => ("└ ", "  "),
                        _ => ("├ ", "│ "),
                    };
                    let above = &beneath[parent];
                    (
                        format!("{above}{own}"),
                        format!("{above}{next}").chars().take(MAX_INDENT).collect(),
                    )
                }
            };
            branches.push(branch);
            beneath.push(below);
        }
        branches
    }

    fn remarks(&self, step: &Step) -> Vec<String> {
        let rewrite = step.rule.as_deref().map(short::rule).or(step.shape.clone());
        let relation = match (step.relation, rewrite) {
            (Some(Relation::Made), Some(rewrite)) if step.notation != Notation::Mlir => {
                Some(format!("part of {rewrite}"))
            }
            (Some(Relation::FoldedInto), rewrite) => {
                Some(format!("folded in by {}", rewrite.unwrap_or("a rewrite".into())))
            }
            (Some(Relation::Spilled), _) => Some("spilled".into()),
            (Some(Relation::Reloaded), _) => Some("reloaded".into()),
            (_, rewrite) => rewrite,
        };
        let mut above = std::iter::successors(step.parent, |&parent| self.steps[parent].parent);
        let inherited = above.find_map(|parent| self.steps[parent].position.as_ref());
        let position = step.position.clone().filter(|position| Some(position) != inherited);
        let end = step.end.as_ref().map(|end| {
            let rule = end
                .rule
                .as_ref()
                .map_or(String::new(), |rule| format!(" by {}", short::rule(rule)));
            let doubt = if end.inferred { " (inferred)" } else { "" };
            match end.how {
                Fate::Erased => format!("erased{rule} at line {}{doubt}", end.line),
                Fate::Replaced => format!("replaced{rule} at line {}{doubt}", end.line),
                Fate::Lost => format!("not found again at line {}", end.line),
            }
        });
        let doubt = step.evidence.map(|evidence| format!("(inferred: {})", words_for(evidence)));
        [relation, position, doubt, end, step.repeated.then(|| "see above".into())]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The first position on each way back.
    fn sources(&self) -> Vec<String> {
        // For each step: whether the way to it has a position, and whether it has an inferred link.
        let (mut ways, mut sources) = (Vec::<(bool, bool)>::new(), Vec::new());
        for step in &self.steps {
            let (is_placed, is_inferred) =
                step.parent.map_or((false, false), |parent| ways[parent]);
            // Line 0 stands for no line.
            let position =
                step.position.as_ref().filter(|it| it.split([':', ' ']).nth(1) != Some("0"));
            let is_inferred = is_inferred || step.inferred;
            let source = position
                .filter(|_| !is_placed)
                .map(|it| format!("{it}{}", if is_inferred { " (inferred)" } else { "" }));
            sources.extend(source.filter(|source| !sources.contains(source)));
            ways.push((is_placed || position.is_some(), is_inferred));
        }
        sources
    }
}

fn words_for(evidence: Evidence) -> &'static str {
    match evidence {
        Evidence::Operands => "operands",
        Evidence::IrOrder => "IR order",
        Evidence::Order => "opcode and order",
        Evidence::Position => "source position",
        Evidence::Register => "register",
        Evidence::StackSlot => "stack slot",
        Evidence::Text => "same text",
        Evidence::Timing => "same rewrite",
    }
}

fn brief(step: &Step) -> String {
    let text = match step.notation {
        Notation::Mlir => short::types(&step.text),
        notation => notation.brief(&step.text),
    };
    safe(text.as_bytes()).replace('\t', " ")
}

fn candidates(candidates: &[Candidate]) -> Block {
    let columns = [
        Column::number("line"),
        Column::name("function"),
        Column::name("pass"),
        Column::text("value"),
    ];
    let mut table = Table::new(columns);
    for candidate in candidates {
        table.push([
            candidate.line.to_string().into(),
            candidate.ir_function.as_deref().unwrap_or(NO_FUNCTION).into(),
            Cell::pass(candidate.pass.as_deref().unwrap_or_default()),
            candidate.text.as_str().into(),
        ]);
    }
    Block::Table(table)
}
