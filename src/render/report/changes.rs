//! What each run of a pass changed. The page lists the runs, and unpacks their hunks on request.

use super::readable;
use crate::ir::{Notation, demangle};
use crate::render::html::Packer;
use crate::render::pages::changes::{details_of, pass_label};
use crate::text::{NO_FUNCTION, safe};
use crate::views::changes::Listed;
use serde::Serialize;
use std::io::{self, Write};

/// What the hunks may take of the file. They repeat the log's dumps, which the report has anyway.
const MAX_HUNK_BYTES: usize = 4_000_000;

/// `Change` of `render/html/data.js`.
#[derive(Serialize)]
pub struct ChangeRow {
    pass: String,
    function: String,
    subject: String,
    added: usize,
    removed: usize,
    reasons: usize,
    line: u64,
    page: Option<usize>,
}

/// The page of each change, as a line of JSON.
#[derive(Default)]
pub struct HunkPages {
    pub packed: Packer,
    count: usize,
}

impl HunkPages {
    /// Adds the pages of one of `logs` logs, as far as its share of the room goes, and returns its rows.
    pub fn add(
        &mut self,
        changes: &[Listed],
        logs: usize,
        demangles: bool,
    ) -> io::Result<Vec<ChangeRow>> {
        let mut rows: Vec<_> = changes.iter().map(|it| ChangeRow::of(it, demangles)).collect();
        let limit = self.packed.size() + MAX_HUNK_BYTES / logs;
        // Every log of `llc` has the DAG's dumps. Others are there because somebody asked for them.
        let mut in_order: Vec<_> = changes.iter().zip(&mut rows).collect();
        in_order.sort_by_key(|(listed, _)| listed.change.notation == Notation::Dag);
        for (listed, row) in in_order {
            if self.packed.size() > limit {
                break;
            }
            serde_json::to_writer(&mut self.packed, &details_of(listed, true))?;
            writeln!(self.packed)?;
            row.page = Some(self.count);
            self.count += 1;
        }
        Ok(rows)
    }
}

impl ChangeRow {
    fn of(Listed { change, details, .. }: &Listed, demangles: bool) -> ChangeRow {
        let function = change.ir_function.as_deref().unwrap_or(NO_FUNCTION);
        let part = change.part.as_ref().map_or(String::new(), |part| format!(", {part}"));
        ChangeRow {
            pass: pass_label(change),
            function: safe(demangle::displayed(function, demangles).as_bytes()).into_owned(),
            subject: format!("{}{part}", readable(function)),
            added: change.added,
            removed: change.removed,
            reasons: details.as_ref().map_or(0, |it| it.decisions.len() + it.rewrites.len()),
            line: change.line,
            page: None,
        }
    }
}
