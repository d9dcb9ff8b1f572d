//! A bar for a large file, and a live count for a long pipe.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

/// Most logs are read sooner than this, and need no flicker.
const DELAY: Duration = Duration::from_millis(400);
const FILE: &str = "{bar:30} {bytes} of {total_bytes}, {eta} left";
const PIPE: &str = "{spinner} {human_pos} lines in {elapsed}; Ctrl-C ends the log here";

/// A progress bar, which clears itself when it is dropped.
pub struct Progress {
    bar: Option<ProgressBar>,
    started: Instant,
    /// Stored bytes of a file, or lines of a pipe.
    done: u64,
    is_pipe: bool,
}

impl Progress {
    /// Draws nothing unless it is `wanted` and stderr is a terminal. A pipe has no `size`.
    pub fn new(size: Option<u64>, wanted: bool) -> Progress {
        let bar = (wanted && io::stderr().is_terminal()).then(|| {
            let template = if size.is_some() { FILE } else { PIPE };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::with_draw_target(size, ProgressDrawTarget::stderr())
                .with_style(style)
                .with_finish(ProgressFinish::AndClear)
        });
        Progress { bar, started: Instant::now(), done: 0, is_pipe: size.is_none() }
    }

    /// Takes the next unpacked `bytes`, which end at `position` in the file.
    pub fn advance(&mut self, bytes: &[u8], position: u64) {
        if self.bar.is_none() {
            return;
        }
        self.done = match self.is_pipe {
            true => self.done + memchr::memchr_iter(b'\n', bytes).count() as u64,
            false => position,
        };
        self.draw();
    }

    /// Redraws, at a rate that indicatif limits.
    pub fn draw(&self) {
        if let Some(bar) = &self.bar
            && self.started.elapsed() >= DELAY
        {
            bar.set_position(self.done);
        }
    }
}
