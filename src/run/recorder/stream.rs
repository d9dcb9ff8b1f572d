//! Reads a hooked compiler's stderr as a plain log, and hands on the stacks of its lines.

use super::packets::{Packets, Piece, addresses};
use super::symbols::Symbolizer;
use super::threads::{Untangler, Writer};
use super::wire::{self, Header};
use crate::analysis::stacks::roles;
use crate::input::stacks_file;
use crate::input::{LineStacks, Stack};
use rustc_hash::FxHashMap;
use std::fs::File;
use std::io::{self, Cursor, PipeReader, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// After a read of less than this the reader pauses, since waking for each `<<` costs more than
/// all its other work.
const SMALL_READ_BYTES: usize = 4 << 10;
const PAUSE: Duration = Duration::from_millis(1);

/// What the reading thread has found out about the recording.
#[derive(Default)]
pub struct Progress {
    /// A line has had a stack.
    pub has_stacks: OnceLock<()>,
    /// A line was written past the hook.
    pub has_plain_text: OnceLock<()>,
    /// A file without symbols has written a line.
    pub stripped: OnceLock<Arc<Path>>,
}

/// A stack that the hook has described.
struct Described {
    stack: Option<Arc<Stack>>,
    creates_instruction: bool,
    stripped_writer: Option<Arc<Path>>,
}

/// The log in a pipe of packets.
pub struct Stream {
    packets: Packets<PipeReader>,
    recorder: Recorder,
    /// Gets the stacks of lines before the reader gets their text.
    live: Sender<Vec<LineStacks>>,
    copy: Option<(stacks_file::Writer<File>, PathBuf)>,
    unread: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Stream {
    pub fn new(
        packets: Packets<PipeReader>,
        live: Sender<Vec<LineStacks>>,
        copy: Option<(stacks_file::Writer<File>, PathBuf)>,
        progress: Arc<Progress>,
    ) -> Stream {
        let recorder = Recorder { progress, ..Recorder::default() };
        Stream { packets, recorder, live, copy, unread: Cursor::default(), has_ended: false }
    }

    fn read_pipe(&mut self) -> io::Result<()> {
        let length = self.packets.read(|piece| self.recorder.take(piece))?;
        self.has_ended = length == 0;
        if self.has_ended {
            self.recorder.untangler.finish();
        } else if length < SMALL_READ_BYTES {
            std::thread::sleep(PAUSE);
        }
        self.hand_on()
    }

    fn hand_on(&mut self) -> io::Result<()> {
        let lines = std::mem::take(&mut self.recorder.untangler.ready);
        if let Some((writer, path)) = &mut self.copy {
            writer.append(&lines.text, &lines.stacks).map_err(|error| {
                io::Error::other(format!("cannot write {}: {error}", path.display()))
            })?;
        }
        // Nobody need be listening.
        let _ = self.live.send(lines.stacks);
        self.unread = Cursor::new(lines.text);
        Ok(())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.unread.read(buffer)?;
            if length > 0 || self.has_ended || buffer.is_empty() {
                return Ok(length);
            }
            self.read_pipe()?;
        }
    }
}

/// Makes lines with stacks of the packets.
#[derive(Default)]
struct Recorder {
    progress: Arc<Progress>,
    symbolizer: Symbolizer,
    /// By the hook's hash.
    described: FxHashMap<u64, Described>,
    untangler: Untangler,
}

impl Recorder {
    fn take(&mut self, piece: Piece<'_>) {
        let (header, body) = match piece {
            Piece::Packet(header, body) => (header, body),
            Piece::Plain(text) => {
                self.progress.has_plain_text.get_or_init(|| ());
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
            wire::TEXT => {
                let stripped = described.and_then(|known| known.stripped_writer.as_ref());
                let stack = described.and_then(|known| known.stack.as_ref());
                let stack = stack.filter(|_| stripped.is_none());
                if let Some(path) = stripped {
                    self.progress.stripped.get_or_init(|| path.clone());
                } else if stack.is_some() {
                    self.progress.has_stacks.get_or_init(|| ());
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
}
