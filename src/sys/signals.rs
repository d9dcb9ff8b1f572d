//! Ctrl-C as the end of a log, and tidying up before a signal ends the process.

use super::os;
use signal_hook::{consts::SIGINT, flag};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io, path::Path};

type Chores = Vec<Box<dyn Fn() + Send>>;
/// Takes a signal, and says whether the process is to live on.
type Diversion = Box<dyn Fn(i32) -> bool + Send>;

/// What to do before a signal ends the process. It is `None` until signals are watched.
static CHORES: Mutex<Option<Chores>> = Mutex::new(None);
static DIVERSION: Mutex<Option<Diversion>> = Mutex::new(None);
/// The next Ctrl-C only ends the log.
static IS_CATCHING: AtomicBool = AtomicBool::new(false);
/// Another program has the terminal, and its Ctrl-C is not meant for this one.
static IS_LENT: AtomicBool = AtomicBool::new(false);

/// Notices Ctrl-C. The default one only notices `raise`.
#[derive(Debug, Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on the first Ctrl-C only ends the log; a second still ends the process.
    pub fn catch() -> io::Result<Interrupt> {
        IS_CATCHING.store(true, SeqCst);
        drop(chores()?);
        // Set in the handler itself, so that it is seen before the end of a compiler's pipe is.
        let pressed = Arc::new(AtomicBool::new(false));
        flag::register(SIGINT, Arc::clone(&pressed))?;
        Ok(Interrupt(pressed))
    }

    /// Ends the log as Ctrl-C does.
    pub fn raise(&self) {
        self.0.store(true, SeqCst);
    }

    /// Whether the log is to end.
    pub fn happened(&self) -> bool {
        self.0.load(SeqCst)
    }
}

/// Has `chore` done when a signal is about to end the process.
pub fn before_fatal_signal(chore: impl Fn() + Send + 'static) -> io::Result<()> {
    chores()?.get_or_insert_default().push(Box::new(chore));
    Ok(())
}

/// From now on, signals go to what `make` gives. One that comes meanwhile waits for that.
pub fn divert(make: impl FnOnce() -> io::Result<Diversion>) -> io::Result<()> {
    drop(chores()?);
    let mut diversion = DIVERSION.lock().unwrap_or_else(PoisonError::into_inner);
    *diversion = Some(make()?);
    Ok(())
}

/// Makes a temporary file or folder that no signal leaves behind, but for one that cannot be caught.
pub fn removed_on_signal<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut chores = chores()?;
    let made = make()?;
    let path = made.as_ref().to_owned();
    let remove = move || _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    chores.get_or_insert_default().push(Box::new(remove));
    Ok(made)
}

/// Runs `borrower`, which starts a program that takes Ctrl-C for itself.
pub fn ignoring_keyboard_signals<T>(borrower: impl FnOnce() -> T) -> T {
    IS_LENT.store(true, SeqCst);
    let result = borrower();
    IS_LENT.store(false, SeqCst);
    result
}

fn chores() -> io::Result<MutexGuard<'static, Option<Chores>>> {
    let mut chores = CHORES.lock().unwrap_or_else(PoisonError::into_inner);
    if chores.is_none() {
        os::watch_signals(is_fatal)?;
        *chores = Some(Vec::new());
    }
    Ok(chores)
}

/// Whether `signal` is to end the process. If so, this does the chores, and keeps their lock so that
/// no new temporary file is made.
fn is_fatal(signal: i32) -> bool {
    let is_absorbed = || match &*DIVERSION.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(diversion) => diversion(signal),
        None => signal == SIGINT && IS_CATCHING.swap(false, SeqCst),
    };
    if os::KEYBOARD_SIGNALS.contains(&signal) && IS_LENT.load(SeqCst) || is_absorbed() {
        return false;
    }
    let chores = CHORES.lock().unwrap_or_else(PoisonError::into_inner);
    chores.iter().flatten().for_each(|chore| chore());
    std::mem::forget(chores);
    true
}
