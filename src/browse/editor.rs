//! The command that opens a site in the user's editor.

use super::state::Setting;
use crate::model::OriginId;
use anyhow::Context;
use std::env;
use std::process::Command;

/// `$VISUAL +LINE FILE`, or `$EDITOR`. It may hold options, but no shell reads it or the file's name.
pub fn command(setting: &Setting<'_>, site: OriginId) -> anyhow::Result<Command> {
    let tree = setting.tree.as_ref().context("opening a site needs --source-root DIR")?;
    let origin = setting.model.origin(site);
    let path = tree.find(origin.file)?;
    let is_set = |name: &&str| env::var(name).is_ok_and(|value| !value.trim().is_empty());
    let variable = ["VISUAL", "EDITOR"].into_iter().find(is_set).unwrap_or("EDITOR");
    let words = shlex::split(&env::var(variable).unwrap_or_default());
    let words = words.with_context(|| format!("${variable} has an open quotation"))?;
    let (program, options) = words.split_first().context("$EDITOR is not set, nor $VISUAL")?;
    let mut command = Command::new(program);
    command.args(options).args(origin.line.map(|line| format!("+{line}"))).arg(path);
    command.stdin(crate::sys::keyboard()?);
    Ok(command)
}
