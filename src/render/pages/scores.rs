//! The candidates for one line, for people.

use crate::render::page::{Block, Report};
use crate::render::table::{Cell, Column, Table};
use crate::views::scores::ScoreReport;

const LEGEND: &str =
    "In nats; the total is their sum. Later lines may make a lower one the choice.";

impl Report for ScoreReport {
    fn page(&self) -> Vec<Block> {
        let names = ["", "pass", "site", "after"].map(Column::whole);
        let terms = ["history", "transition", "prior", "emission", "total"].map(Column::number);
        let mut table = Table::new(names.into_iter().chain(terms));
        for row in &self.candidates {
            let names = [
                Cell::from(if row.chosen { "chosen" } else { "" }.to_owned()),
                Cell::pass_or_none(row.pass.as_deref()),
                row.site.clone().into(),
                row.after.as_deref().unwrap_or("(goes on)").to_owned().into(),
            ];
            let terms = [row.history, row.transition, row.prior, row.emission];
            let terms = terms.into_iter().chain([terms.iter().sum()]);
            table.push(names.into_iter().chain(terms.map(|nats| format!("{nats:.1}").into())));
        }
        let line = Block::Heading(format!("line {}: ", self.line), self.text.clone());
        match self.candidates[..] {
            [] => vec![line, Block::Note("It is blank or binary, so it is not scored.".into())],
            _ => vec![line, Block::Table(table), Block::Note(LEGEND.into())],
        }
    }
}
