//! Takes the terminal over, and gives it back however the browser ends.

use anyhow::{Context, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::{cursor, execute};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{iterator::Signals, low_level};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

const DEVICE: &str = "/dev/tty";
const NO_TERMINAL: &str = "the browser needs a terminal; without one, use `passtrace LOG` for a \
                           summary, or `passtrace show LOG` for the lines";

/// The terminal is in raw mode, on its alternate screen.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// Another program has the terminal, and its Ctrl-C is not meant for the browser.
static IS_LENT: AtomicBool = AtomicBool::new(false);

/// Restores the terminal when it is dropped, on a panic, and on a signal that ends the process.
pub struct Terminal {
    pub screen: DefaultTerminal,
}

/// Fails, saying what to use instead, unless there is a screen to draw on and a keyboard.
pub fn require() -> anyhow::Result<()> {
    ensure!(io::stdout().is_terminal() && env::var_os("TERM") != Some("dumb".into()), NO_TERMINAL);
    keyboard().map(drop).context(NO_TERMINAL)
}

/// Not standard input, which may be the log.
pub fn keyboard() -> io::Result<File> {
    File::options().read(true).write(true).open(DEVICE)
}

impl Terminal {
    pub fn take() -> io::Result<Terminal> {
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        thread::Builder::new().spawn(move || {
            for signal in &mut signals {
                if IS_LENT.load(Ordering::SeqCst) && [SIGINT, SIGQUIT].contains(&signal) {
                    continue;
                }
                // Nothing more may be drawn.
                let _stdout = io::stdout().lock();
                leave();
                let _ = low_level::emulate_default_handler(signal);
            }
        })?;
        Ok(Terminal { screen: enter()? })
    }

    /// Gives the terminal back for as long as `borrower` takes.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        IS_LENT.store(true, Ordering::SeqCst);
        leave();
        let result = borrower();
        self.screen = enter()?;
        IS_LENT.store(false, Ordering::SeqCst);
        Ok(result)
    }

    /// What Ctrl-Z does outside raw mode: stops the whole pipeline, until the shell resumes it.
    pub fn suspend(&mut self) -> io::Result<()> {
        // SAFETY: `kill` takes no pointer.
        self.lend(|| _ = unsafe { libc::kill(0, libc::SIGTSTP) })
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
