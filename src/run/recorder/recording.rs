//! `run --stacks`: makes lines with stacks of the hook's packets.

use super::packets::{Piece, addresses};
use super::symbols::Symbolizer;
use super::threads::{Untangler, Writer};
use super::wire::{self, Header};
use crate::analysis::stacks::roles;
use crate::input::{LineStacks, LiveStacks, Stack, stacks_file};
use crate::render::output::cannot_write;
use rustc_hash::FxHashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

/// Why a compiler may write past the hook.
pub const UNHOOKED: &str =
    "the compiler is linked statically, drops LD_PRELOAD, or does not write with LLVM's streams";

/// A stack that the hook has described.
struct Described {
    stack: Option<Arc<Stack>>,
    creates_instruction: bool,
    stripped_writer: Option<Arc<Path>>,
}

pub struct Recording {
    symbolizer: Symbolizer,
    /// The stacks by the hook's hash of each.
    described: FxHashMap<u64, Described>,
    untangler: Untangler,
    live: mpsc::Sender<Vec<LineStacks>>,
    copy: Option<(stacks_file::Writer<File>, PathBuf)>,
    has_stacks: bool,
    /// A line was written past the hook.
    has_plain_text: bool,
    /// The first file without symbols that has written a line.
    stripped: Option<Arc<Path>>,
}

impl Recording {
    /// The stacks go to the iterator, and to a new file at `copy`.
    pub fn new(copy: Option<PathBuf>) -> io::Result<(Recording, LiveStacks)> {
        let create = |path: PathBuf| match File::create(&path).and_then(stacks_file::Writer::new) {
            Ok(writer) => Ok((writer, path)),
            Err(cause) => Err(cannot_write(&path, cause)),
        };
        let (live, arrived) = mpsc::channel();
        let recording = Recording {
            symbolizer: Symbolizer::default(),
            described: FxHashMap::default(),
            untangler: Untangler::default(),
            live,
            copy: copy.map(create).transpose()?,
            has_stacks: false,
            has_plain_text: false,
            stripped: None,
        };
        // A line's stacks are sent before its text, so none is waited for.
        Ok((recording, Box::new(std::iter::from_fn(move || arrived.try_recv().ok()).flatten())))
    }

    pub fn take(&mut self, piece: Piece<'_>) {
        let (header, body) = match piece {
            Piece::Packet(header, body) => (header, body),
            Piece::Text(_, text) => {
                self.has_plain_text = true;
                return self.untangler.write(Writer::Main, text, None);
            }
        };
        let Header { program, thread, .. } = header;
        let writer = match thread {
            wire::MAIN_THREAD => Writer::Main,
            _ => Writer::Worker { program, thread },
        };
        let described = self.described.get(&header.stack);
        match header.kind {
            wire::TEXT | wire::OTHER_TEXT => {
                let stripped = described.and_then(|known| known.stripped_writer.as_ref());
                let stack = described.and_then(|known| known.stack.as_ref());
                let stack = stack.filter(|_| stripped.is_none());
                if let Some(path) = stripped {
                    self.stripped.get_or_insert_with(|| path.clone());
                } else if stack.is_some() {
                    self.has_stacks = true;
                }
                self.untangler.write(writer, body, stack);
            }
            wire::ALLOCATION => {
                if let Some(Described { stack: Some(stack), creates_instruction: true, .. }) =
                    described
                {
                    self.untangler.note_creation(writer, stack);
                }
            }
            wire::STACK => {
                let stack = self.symbolizer.stack(program, addresses(body));
                let described = Described {
                    creates_instruction: stack.as_deref().is_some_and(roles::creates_instruction),
                    stripped_writer: self.symbolizer.stripped_writer(program, addresses(body)),
                    stack,
                };
                self.described.insert(header.stack, described);
            }
            wire::MODULE => self.symbolizer.map(program, body),
            wire::WAIT if writer != Writer::Main => self.untangler.end_task(writer),
            wire::EXIT if writer != Writer::Main => self.untangler.end_thread(writer),
            _ => {}
        }
    }

    /// Takes the lines that are finished or, at the end, all. Their stacks are handed on first; the
    /// result says whether they were saved too.
    pub fn take_lines(&mut self, is_end: bool) -> (Vec<u8>, io::Result<()>) {
        if is_end {
            self.untangler.finish();
        }
        let lines = std::mem::take(&mut self.untangler.ready);
        let saved = self.copy.take().map_or(Ok(()), |(mut writer, path)| {
            writer
                .append(&lines.text, &lines.stacks)
                .map_err(|cause| cannot_write(&path, cause))?;
            self.copy = Some((writer, path));
            Ok(())
        });
        if !lines.stacks.is_empty() {
            // Nobody need be listening.
            let _ = self.live.send(lines.stacks);
        }
        (lines.text, saved)
    }

    /// Why the log, which has been read, has no stacks.
    pub fn complaint(&self) -> Option<String> {
        match &self.stripped {
            _ if self.has_stacks => None,
            Some(path) => Some(format!("no stacks: {} is stripped", path.display())),
            None => self.has_plain_text.then(|| format!("no stacks: {UNHOOKED}")),
        }
    }
}
