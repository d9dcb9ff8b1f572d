//! The command that opens a site in the user's editor.

use super::state::Setting;
use crate::model::OriginId;
use anyhow::Context;
use std::env;
use std::process::Command;

/// `$EDITOR +LINE FILE`. The variable may hold options, but no shell reads it or the file's name.
pub fn command(setting: &Setting<'_>, site: OriginId) -> anyhow::Result<Command> {
    let tree = setting.tree.as_ref().context("opening a site needs --source-root DIR")?;
    let origin = setting.model.origin(site);
    let path = tree.find(origin.file)?;
    let words = shlex::split(&env::var("EDITOR").unwrap_or_default());
    let words = words.context("$EDITOR has an open quotation")?;
    let (program, options) = words.split_first().context("$EDITOR is not set")?;
    let mut command = Command::new(program);
    command.args(options).args(origin.line.map(|line| format!("+{line}"))).arg(path);
    command.stdin(crate::sys::keyboard()?);
    Ok(command)
}
