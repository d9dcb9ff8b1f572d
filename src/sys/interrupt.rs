//! Ctrl-C as the end of a log.

use signal_hook::{consts::SIGINT, flag};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Notices Ctrl-C. The default one only notices `raise`.
#[derive(Debug, Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on the first Ctrl-C only ends the log; a second still ends the process.
    pub fn catch() -> io::Result<Interrupt> {
        let pressed = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, Arc::clone(&pressed))?;
        flag::register(SIGINT, Arc::clone(&pressed))?;
        Ok(Interrupt(pressed))
    }

    /// Ends the log as Ctrl-C does.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the log is to end.
    pub fn happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
