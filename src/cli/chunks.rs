//! Reads on a thread of its own, so that the decoding thread never blocks on a silent pipe.

use crate::input::{Input, unpack};
use std::cell::Cell;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::{thread, time::Duration};

const CHUNK_BYTES: usize = 128 << 10;
/// The buffers go round between the threads, so this bounds what is read ahead.
const BUFFERS: usize = 4;
/// After a read of less than this, a pipe is left to fill for `PAUSE`. LLVM makes a `write` of each
/// `<<`, and to wake us for each would cost it more than the write itself.
const SMALL_READ_BYTES: usize = 32 << 10;
const PAUSE: Duration = Duration::from_millis(3);

/// What came of waiting for input.
pub enum Arrival<'a> {
    /// Unpacked bytes, and how many stored bytes have been read so far.
    Bytes {
        bytes: &'a [u8],
        position: u64,
    },
    /// The time ran out.
    Nothing,
    End,
    Fault(io::Error),
}

/// The unpacked bytes of one log.
pub struct Chunks {
    filled: Receiver<io::Result<Chunk>>,
    emptied: Sender<Vec<u8>>,
    current: Option<Chunk>,
}

struct Chunk {
    buffer: Vec<u8>,
    length: usize,
    position: u64,
}

impl Chunks {
    /// Starts to read. The thread ends after its next read once the result is dropped.
    pub fn spawn(input: Input) -> io::Result<Chunks> {
        let (send_filled, filled) = mpsc::channel();
        let (emptied, receive_emptied) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            if let Err(error) = read_all(input, &receive_emptied, &send_filled) {
                let _ = send_filled.send(Err(error));
            }
        })?;
        Ok(Chunks { filled, emptied, current: None })
    }

    /// Waits for at most `patience`.
    pub fn next(&mut self, patience: Duration) -> Arrival<'_> {
        if let Some(used) = self.current.take() {
            // The thread is gone once it has read the last byte.
            let _ = self.emptied.send(used.buffer);
        }
        match self.filled.recv_timeout(patience) {
            Ok(Ok(chunk)) => {
                let chunk = self.current.insert(chunk);
                Arrival::Bytes { bytes: &chunk.buffer[..chunk.length], position: chunk.position }
            }
            Ok(Err(error)) => Arrival::Fault(error),
            Err(RecvTimeoutError::Timeout) => Arrival::Nothing,
            Err(RecvTimeoutError::Disconnected) => Arrival::End,
        }
    }
}

fn read_all(
    input: Input,
    emptied: &Receiver<Vec<u8>>,
    filled: &Sender<io::Result<Chunk>>,
) -> io::Result<()> {
    let position = Cell::new(0);
    // `run` has a reader of its own on the pipe.
    let is_pipe = input.size().is_none() && !input.is_stderr();
    let stream = Stream { bytes: input.open()?, position: &position, is_pipe, is_drained: false };
    let mut reader = unpack(stream)?;
    let fresh = (0..BUFFERS).map(|_| vec![0; CHUNK_BYTES]);
    for mut buffer in fresh.chain(emptied) {
        let length = reader.read(&mut buffer)?;
        let chunk = Chunk { buffer, length, position: position.get() };
        if length == 0 || filled.send(Ok(chunk)).is_err() {
            break;
        }
    }
    Ok(())
}

/// Counts the bytes that pass, lets a slow pipe fill, and reads on after a signal.
struct Stream<'a, R> {
    bytes: R,
    position: &'a Cell<u64>,
    is_pipe: bool,
    /// The last read took all that the pipe held, and that was little.
    is_drained: bool,
}

impl<R: Read> Read for Stream<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_pipe && self.is_drained {
            thread::sleep(PAUSE);
        }
        let length = loop {
            match self.bytes.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        self.is_drained = (1..SMALL_READ_BYTES.min(buffer.len())).contains(&length);
        self.position.set(self.position.get() + length as u64);
        Ok(length)
    }
}
