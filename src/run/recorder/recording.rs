//! `run --stacks`: the recording of one compiler's stacks.

use super::packets::Packets;
use super::stream::{Progress, Stream};
use super::{hooked, wire};
use crate::analysis::stacks::roles;
use crate::input::LiveStacks;
use crate::input::stacks_file;
use crate::sys::Preload;
use anyhow::Context;
use std::fs::File;
use std::io::{self, PipeReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, mpsc};

/// Must outlive the compiler.
pub struct Recording {
    preload: io::Result<Preload>,
    progress: Arc<Progress>,
}

impl Recording {
    /// Has `command` load the hook. Its stderr ends only once `command` has been dropped.
    pub fn attach(command: &mut Command) -> io::Result<(Recording, Packets<PipeReader>)> {
        let (stderr, preload) = hooked::attach(command)?;
        for words in roles::watched_words() {
            hooked::set_variable(command, wire::WATCH_VARIABLE, words);
        }
        Ok((Recording { preload, progress: Arc::default() }, stderr))
    }

    /// The log in `stderr`, and its stacks, which are also written beside `saved_log`.
    pub fn read(
        &self,
        stderr: Packets<PipeReader>,
        saved_log: Option<&Path>,
    ) -> anyhow::Result<(Stream, LiveStacks)> {
        let create = |path: PathBuf| {
            let writer = File::create(&path).and_then(stacks_file::Writer::new);
            anyhow::Ok((writer.with_context(|| format!("cannot write {}", path.display()))?, path))
        };
        let copy = saved_log.filter(|log| log.is_file()).map(stacks_file::path_beside).map(create);
        let (live, arrived) = mpsc::channel();
        let log = Stream::new(stderr, live, copy.transpose()?, Arc::clone(&self.progress));
        // A line's stacks are sent before its text, so none is waited for.
        Ok((log, Box::new(std::iter::from_fn(move || arrived.try_recv().ok()).flatten())))
    }

    /// Why the log, which has been read, has no stacks.
    pub fn complaint(&self) -> Option<String> {
        let cause = match (&self.preload, self.progress.stripped.get()) {
            _ if self.progress.has_stacks.get().is_some() => return None,
            (Err(error), _) => format!("this system forbids preloading a library ({error})"),
            (_, Some(path)) => format!("{} is stripped", path.display()),
            _ => self.progress.has_plain_text.get().map(|()| hooked::UNHOOKED.to_owned())?,
        };
        Some(format!("no stacks: {cause}"))
    }
}
