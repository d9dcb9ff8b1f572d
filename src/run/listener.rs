//! Reads a program's stderr for as long as the program runs, and shows the user what is theirs.

use super::echo::{Echo, Screen};
use super::recorder::{Channel, Piece};
use crate::sys::Supervised;
use std::io;
use std::time::{Duration, Instant};

/// Once the program has ended, the log waits this long for more from the processes that it left.
pub const GRACE: Duration = Duration::from_secs(1);

pub struct Listener {
    channel: Channel,
    child: Supervised,
    echo: Echo,
    /// When the program was found to have ended or, if that was later, when the log last grew.
    idle_since: Option<Instant>,
    /// The log has ended, although some process may still write to it.
    pub has_left_early: bool,
}

impl Listener {
    pub fn new(channel: Channel, child: Supervised, screen: Screen) -> Listener {
        Listener {
            channel,
            child,
            echo: Echo::new(screen),
            idle_since: None,
            has_left_early: false,
        }
    }

    /// Waits a moment at most, and hands on what has come. Gives `false` at the end of the log, which
    /// is no sooner than the program's end or a second Ctrl-C.
    pub fn listen(&mut self, mut take: impl FnMut(Piece<'_>)) -> io::Result<bool> {
        self.has_left_early = self.child.is_abandoned()
            || self.idle_since.is_some_and(|since| since.elapsed() > GRACE);
        let mut has_log_grown = false;
        let take = |piece: Piece<'_>| {
            if let Some((author, text)) = piece.text() {
                has_log_grown |= self.echo.take(author, text);
            }
            take(piece);
        };
        let goes_on = match self.has_left_early {
            true => self.channel.leave(take).map(|()| false)?,
            false => self.channel.read(take)?,
        };
        self.echo.show(!goes_on);
        if !goes_on {
            self.child.wait()?;
        } else if (has_log_grown || self.idle_since.is_none()) && self.child.ending()?.is_some() {
            self.idle_since = Some(Instant::now());
        }
        Ok(goes_on)
    }

    pub fn into_channel(mut self) -> Channel {
        self.echo.show(true);
        self.channel
    }
}
