//! A compiler's stderr: a pipe and, with a hook, the ring beside it. `wire.rs` says how the two keep
//! one order.

use super::packets::{self, Author, Piece};
use super::wire::{self, RING_BYTES, Ring};
use crate::analysis::stacks::roles;
use crate::run::words::Words;
use crate::sys::{self, SharedMemory};
use std::ffi::{CStr, OsString};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::{thread, time::Duration};

/// How long text may lie in the ring, since nothing wakes us for it.
const TICK: Duration = Duration::from_millis(10);
/// After fewer plain bytes than this, the pipe is left to fill for `PAUSE`: without a hook, waking for
/// each `<<` would cost more than all our other work.
const SMALL_READ_BYTES: usize = 4 << 10;
const PAUSE: Duration = Duration::from_millis(2);

#[cfg(has_hook)]
const LIBRARIES: [&[u8]; 2] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/gather.so")),
    include_bytes!(concat!(env!("OUT_DIR"), "/stacks.so")),
];
#[cfg(not(has_hook))]
const LIBRARIES: [&[u8]; 2] = [&[], &[]];

/// What the preloaded library is to do.
#[derive(Clone, Copy)]
pub enum Hook<'a> {
    Gather,
    RecordStacks,
    /// It asks after each line whether to stop, and this pipe brings the answer.
    Stop(&'a PipeReader),
}

/// Fails where passtrace has no hook. `flag` is what asked for it.
pub fn check_support(flag: &str) -> anyhow::Result<()> {
    anyhow::ensure!(
        cfg!(has_hook),
        "{flag} needs passtrace's hook, which is built only for Linux with glibc, on x86-64 or AArch64"
    );
    Ok(())
}

/// Must outlive the compiler, whose children find the ring through this process.
pub struct Channel {
    pipe: PipeReader,
    /// The ring's memory, and the mark of the packets.
    hook: Option<(SharedMemory, u64)>,
    buffer: Vec<u8>,
    /// How long to sleep before the next read, and then to wait for the pipe.
    pause: Duration,
    patience: Duration,
}

impl Channel {
    /// A plain pipe, and the end that is to be the compiler's stderr.
    pub fn new() -> io::Result<(Channel, PipeWriter)> {
        let (pipe, stderr) = io::pipe()?;
        sys::enlarge_pipe(&pipe);
        let (pause, patience) = (Duration::ZERO, TICK);
        Ok((Channel { pipe, hook: None, buffer: Vec::new(), pause, patience }, stderr))
    }

    /// Gives the variables that make the command of `words` load the hook. On failure, the pipe
    /// stays plain.
    pub fn attach(&mut self, hook: Hook<'_>, words: &Words) -> io::Result<Vec<(String, OsString)>> {
        let memory = SharedMemory::new(size_of::<Ring>())?;
        let library = sys::library_file(LIBRARIES[usize::from(!matches!(hook, Hook::Gather))])?;
        let pipe_id = sys::pipe_id(&self.pipe)?;
        let prepend = |name: &str, mut value: OsString| {
            if let Some(old) = words.inherited(name).filter(|old| !old.is_empty()) {
                value.extend([":".into(), old]);
            }
            (name.to_owned(), value)
        };
        let set = |name: &CStr, value: String| (name.to_string_lossy().into_owned(), value.into());
        let mut variables = vec![
            prepend("LD_PRELOAD", library.into()),
            // GCC's AddressSanitizer otherwise refuses to come second.
            prepend("ASAN_OPTIONS", "verify_asan_link_order=0".into()),
            set(wire::PIPE_VARIABLE, pipe_id.to_string()),
            set(wire::RING_VARIABLE, memory.path()),
        ];
        match hook {
            Hook::Gather => {}
            Hook::RecordStacks => variables.extend(
                roles::watched_words().map(|words| set(wire::WATCH_VARIABLE, words.to_string())),
            ),
            Hook::Stop(answers) => {
                variables.push(set(wire::ANSWERS_VARIABLE, sys::path_for_others(answers)));
            }
        }
        ring_in(&memory).pipe.store(pipe_id, Relaxed);
        self.hook = Some((memory, wire::mark(pipe_id)));
        Ok(variables)
    }

    /// Waits a moment at most, and hands on what has come. Gives `false` once the last writer has gone.
    pub fn read(&mut self, mut take: impl FnMut(Piece<'_>)) -> io::Result<bool> {
        thread::sleep(self.pause);
        let unread = sys::unread_bytes(&self.pipe, self.patience)?;
        let mark = self.hook.as_ref().map(|(_, mark)| *mark);
        if let Some((memory, _)) = &self.hook {
            empty_ring(ring_in(memory), &mut self.buffer);
            self.patience = if self.buffer.len() > RING_BYTES / 4 { Duration::ZERO } else { TICK };
            packets::pieces(&self.buffer, mark, Author::Llvm).for_each(&mut take);
        }
        // A packet is written at once, so these bytes end with a whole one.
        self.buffer.resize(unread.unwrap_or(0), 0);
        self.pipe.read_exact(&mut self.buffer)?;
        let mut is_trickle = (1..SMALL_READ_BYTES).contains(&self.buffer.len());
        for piece in packets::pieces(&self.buffer, mark, Author::Other) {
            // A writer of packets goes back to the ring only when it finds the pipe empty.
            is_trickle &= matches!(piece, Piece::Text(..));
            take(piece);
        }
        self.pause = if is_trickle { PAUSE } else { Duration::ZERO };
        Ok(unread.is_some())
    }

    /// Hands on the last of the log, while some process still has the pipe. From now on, what that
    /// writes goes straight to our stderr.
    pub fn leave(&mut self, take: impl FnMut(Piece<'_>)) -> io::Result<()> {
        if let Some((memory, _)) = &self.hook {
            ring_in(memory).is_closed.store(true, SeqCst);
        }
        // The pause lets a write finish that has seen the ring open.
        (self.pause, self.patience) = (TICK, Duration::ZERO);
        if self.read(take)? {
            sys::hand_over(self.pipe.try_clone()?, io::stderr());
        }
        Ok(())
    }
}

fn ring_in(memory: &SharedMemory) -> &Ring {
    // SAFETY: the memory has the ring's size and a page's alignment, and any bytes are a valid ring.
    unsafe { &*memory.start().cast() }
}

/// Moves all that the ring holds to `buffer`.
fn empty_ring(ring: &Ring, buffer: &mut Vec<u8>) {
    let (taken, written) = (ring.taken.load(Relaxed), ring.written.load(Acquire));
    // A compiler's stray pointer may have changed the counts.
    let count = (written.wrapping_sub(taken) as usize).min(RING_BYTES);
    let (offset, fitting) = wire::place_in_ring(taken, count);
    buffer.clear();
    for (offset, count) in [(offset, fitting), (0, count - fitting)] {
        // SAFETY: the stretch lies in the ring, and no writer touches it until `taken` has moved.
        let stretch =
            unsafe { std::slice::from_raw_parts(ring.bytes.get().cast::<u8>().add(offset), count) };
        buffer.extend_from_slice(stretch);
    }
    ring.taken.store(written, Release);
}
