//! The thread that takes a compiler's log to the decoder and to `--save`. It reads to the end whatever
//! becomes of either, so that the compiler never writes to a pipe that nobody reads.

use super::echo::Screen;
use super::listener::Listener;
use super::recorder::{Channel, Piece, Recording};
use super::records::Records;
use super::relay::Relay;
use super::save::SavedLog;
use crate::sys::Supervised;
use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

/// Room for an error and its stack dump.
const TAIL_BYTES: usize = 64 << 10;
/// How many reads may wait for the decoder.
const WAITING_READS: usize = 8;

pub struct Tap {
    pub recording: Option<Recording>,
    pub copy: Option<SavedLog>,
    pub relay: Option<Relay>,
    pub records: Option<Records>,
}

/// What is known once the log has ended.
#[derive(Default)]
pub struct Tapped {
    /// The end of the log.
    pub tail: Vec<u8>,
    /// The first failure to read the log or to save it.
    pub fault: Option<io::Error>,
    pub stacks_complaint: Option<String>,
    /// Some process still had the log's pipe.
    pub has_left_early: bool,
}

impl Tap {
    /// Gives the log, which need not be read to its end.
    pub fn spawn(
        self,
        channel: Channel,
        child: Supervised,
        screen: Screen,
    ) -> io::Result<(impl Read + Send + use<>, JoinHandle<Tapped>)> {
        let (decoder, arrived) = mpsc::sync_channel(WAITING_READS);
        let run = move || self.run(Listener::new(channel, child, screen), &decoder);
        let thread = thread::Builder::new().spawn(run)?;
        Ok((Log { arrived, unread: Cursor::default() }, thread))
    }

    fn run(mut self, mut listener: Listener, decoder: &SyncSender<Vec<u8>>) -> Tapped {
        let (mut tapped, mut goes_on) = (Tapped::default(), true);
        while goes_on {
            let mut text = Vec::new();
            let heard = listener.listen(|piece: Piece<'_>| match &mut self.recording {
                Some(recording) => recording.take(piece),
                None => text.extend_from_slice(piece.text().map_or(&[], |(_, text)| text)),
            });
            goes_on = tapped.note_fault(heard);
            if let Some(recording) = &mut self.recording {
                let (lines, saved) = recording.take_lines(!goes_on);
                text = lines;
                tapped.note_fault(saved);
            }
            if text.is_empty() {
                continue;
            }
            tapped.extend_tail(&text);
            self.hand_on(text, &mut tapped, decoder);
        }
        // The compiler's own output comes before the results.
        self.relay.take().into_iter().for_each(Relay::finish);
        tapped.stacks_complaint = self.recording.take().as_ref().and_then(Recording::complaint);
        if let Some(records) = self.records.take() {
            // The remarks must begin on a line of their own.
            let mut line_end = tapped.tail.last().filter(|&&byte| byte != b'\n').map(|_| b'\n');
            let read = records.read(|text| {
                self.hand_on(
                    line_end.take().into_iter().chain(text).collect(),
                    &mut tapped,
                    decoder,
                )
            });
            tapped.note_fault(read);
        }
        Tapped { has_left_early: listener.has_left_early, ..tapped }
    }

    fn hand_on(&mut self, text: Vec<u8>, tapped: &mut Tapped, decoder: &SyncSender<Vec<u8>>) {
        if let Some(Err(fault)) = self.copy.as_mut().map(|copy| copy.append(&text)) {
            tapped.fault.get_or_insert(fault);
            self.copy = None;
        }
        // The decoder may have stopped.
        let _ = decoder.send(text);
    }
}

impl Tapped {
    fn note_fault<T: Default>(&mut self, result: io::Result<T>) -> T {
        result.map_err(|fault| self.fault.get_or_insert(fault)).unwrap_or_default()
    }

    fn extend_tail(&mut self, text: &[u8]) {
        self.tail.extend_from_slice(&text[text.len().saturating_sub(TAIL_BYTES)..]);
        if self.tail.len() > 2 * TAIL_BYTES {
            self.tail.drain(..self.tail.len() - TAIL_BYTES);
        }
    }
}

struct Log {
    arrived: Receiver<Vec<u8>>,
    unread: Cursor<Vec<u8>>,
}

impl Read for Log {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = Cursor::new(self.arrived.recv().unwrap_or_default());
        }
        self.unread.read(buffer)
    }
}
