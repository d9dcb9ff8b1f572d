//! Takes the terminal over, and gives it back however the browser ends.

use crate::sys;
use anyhow::{Context, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::{cursor, execute};
use std::env;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

const NO_TERMINAL: &str = "the browser needs a terminal; without one, use `passtrace LOG` for a \
                           summary, or `passtrace show LOG` for the lines";

/// The terminal is in raw mode, on its alternate screen.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Restores the terminal when it is dropped, on a panic, and on a signal that ends the process.
pub struct Terminal {
    pub screen: DefaultTerminal,
}

/// Fails, saying what to use instead, unless there is a screen to draw on and a keyboard.
pub fn require() -> anyhow::Result<()> {
    ensure!(io::stdout().is_terminal() && env::var_os("TERM") != Some("dumb".into()), NO_TERMINAL);
    sys::keyboard().map(drop).context(NO_TERMINAL)
}

impl Terminal {
    pub fn take() -> io::Result<Terminal> {
        sys::before_fatal_signal(|| {
            // Nothing more may be drawn.
            std::mem::forget(io::stdout().lock());
            leave();
        })?;
        Ok(Terminal { screen: enter()? })
    }

    /// Gives the terminal back for as long as `borrower` takes.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        leave();
        let result = sys::ignoring_keyboard_signals(borrower);
        self.screen = enter()?;
        Ok(result)
    }

    /// What Ctrl-Z does outside raw mode: stops the whole pipeline, until the shell resumes it.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.lend(sys::suspend)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        leave();
    }
}

fn enter() -> io::Result<DefaultTerminal> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    ratatui::try_init().inspect_err(|_| leave())
}

/// This fails only if the terminal is gone.
fn leave() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = ratatui::try_restore();
        let _ = execute!(io::stdout(), cursor::Show);
    }
}
