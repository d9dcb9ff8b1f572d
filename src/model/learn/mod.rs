//! Counts the weights in labelled logs, as `catalog/weights` holds them.

mod chances;
mod counts;
mod labels;

use super::compiled::Model;
use crate::catalog::{Error, Release};
use chances::ChanceMatches;
use counts::Counts;
use labels::LabelledLogs;
use std::io::Write;

pub(crate) use labels::OpenLog;

/// Reads each of `logs` twice: the chance matches decide which message a line is counted under.
pub(crate) fn learn(
    mut model: Model,
    release: Release,
    logs: &[OpenLog<'_>],
    out: &mut dyn Write,
) -> Result<(), Error> {
    if !model.tables.releases().contains(&release) {
        return Err(Error::Invalid(format!("LLVM {release} is not built in")));
    }
    let logs = LabelledLogs { logs, release };
    writeln!(out, "# Made by `passtrace catalog learn`. catalog/README.md has the format.")?;
    writeln!(out, "release {release}")?;

    model.tables.patterns.iter_mut().for_each(|pattern| pattern.rarity = f32::INFINITY);
    let chances = ChanceMatches::count(&model, &logs)?;
    chances.write(&model.tables, out)?;
    chances.apply(&mut model.tables);
    Ok(Counts::count(&model, &logs)?.write(&model.tables, release, out)?)
}
