//! Hands a program's stdout on to ours, so that the program runs on when our reader leaves.

use super::listener::GRACE;
use crate::sys;
use std::io::{self, PipeReader, Read, Write};
use std::sync::mpsc::{self, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(50);

pub struct Relay {
    /// Dropped once the log has ended.
    log_goes_on: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Relay {
    pub fn spawn(stdout: PipeReader) -> io::Result<Relay> {
        let (log_goes_on, news) = mpsc::channel();
        let has_log_ended = move || news.try_recv() == Err(TryRecvError::Disconnected);
        Ok(Relay {
            log_goes_on,
            thread: thread::Builder::new().spawn(|| copy(stdout, has_log_ended))?,
        })
    }

    /// Waits until the program's output has been handed on.
    pub fn finish(self) {
        drop(self.log_goes_on);
        let _ = self.thread.join();
    }
}

/// Reads on, even when nothing can be written any more.
fn copy(mut stdout: PipeReader, has_log_ended: impl Fn() -> bool) {
    let (mut buffer, mut ended_at) = (Vec::new(), None);
    while let Ok(Some(unread)) = sys::unread_bytes(&stdout, TICK) {
        buffer.resize(unread, 0);
        let _ = stdout.read_exact(&mut buffer).and_then(|()| io::stdout().write_all(&buffer));
        let _ = io::stdout().flush();
        if has_log_ended() && ended_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
            return sys::hand_over(stdout, io::stdout());
        }
    }
}
