//! One line for each diagnostic, as editors read a compiler's.

use super::Diagnostic;
use crate::ir::Position;
use crate::text::safe;
use std::io::{self, Write};

/// Writes the diagnostics that have a position, each followed by its cause.
pub fn write(out: &mut impl Write, diagnostics: &[Diagnostic<'_>]) -> io::Result<()> {
    let mut write_line = |at: &Position, level, message: &str| {
        let line = format!("{}:{}: {level}: {message}", at.file_and_line(), at.column.unwrap_or(1));
        writeln!(out, "{}", safe(line.as_bytes()))
    };
    for diagnostic in diagnostics {
        let Some(position) = &diagnostic.position else { continue };
        let level = if diagnostic.is_missed() { "warning" } else { "note" };
        write_line(position, level, &diagnostic.message())?;
        if let Some((cause, Some(there))) = diagnostic.cause() {
            write_line(
                &there,
                "note",
                &format!("the cause for {}: {}", position.seen_from(&there.file), cause.text),
            )?;
        }
    }
    Ok(())
}
