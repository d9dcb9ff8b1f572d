//! A program that passtrace has started, and to which it passes on signals.

use super::{os, signals};
use signal_hook::consts::SIGINT;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// `timeout` sends its one signal twice, and a second Ctrl-C does not come as soon as this.
const ONE_SIGNAL: Duration = Duration::from_millis(100);
const LONGEST_NAP: Duration = Duration::from_millis(20);

/// While the program runs, a signal that would end passtrace is the program's to deal with.
#[derive(Clone)]
pub struct Supervised(Arc<Mutex<State>>);

struct State {
    child: Child,
    witness: os::GroupWitness,
    first_signal: Option<Instant>,
    is_abandoned: bool,
}

impl Supervised {
    /// Drops `command`, and with it our ends of the program's pipes.
    pub fn spawn(mut command: Command) -> io::Result<Supervised> {
        let mut started = None;
        signals::divert(|| {
            let witness = os::GroupWitness::new();
            let child = command.spawn()?;
            let state = State { child, witness, first_signal: None, is_abandoned: false };
            let supervised = started.insert(Supervised(Arc::new(Mutex::new(state)))).clone();
            Ok(Box::new(move |signal| supervised.state().absorbs(signal)))
        })?;
        Ok(started.expect("it was started"))
    }

    pub fn id(&self) -> u32 {
        self.state().child.id()
    }

    /// `None` while it runs.
    pub fn ending(&self) -> io::Result<Option<ExitStatus>> {
        self.state().child.try_wait()
    }

    /// Whether the user has asked not to wait for it any longer.
    pub fn is_abandoned(&self) -> bool {
        self.state().is_abandoned
    }

    /// `None` if it is abandoned first.
    pub fn wait(&self) -> io::Result<Option<ExitStatus>> {
        let mut nap = Duration::from_micros(250);
        while self.ending()?.is_none() && !self.is_abandoned() {
            thread::sleep(nap);
            nap = LONGEST_NAP.min(nap * 5 / 4);
        }
        self.ending()
    }

    /// Ends it, and the processes beneath it.
    pub fn kill(&self) -> io::Result<()> {
        let child = &mut self.state().child;
        if child.try_wait()?.is_none() {
            os::kill_tree(child.id());
            child.kill()?;
        }
        child.wait().map(drop)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Says whether passtrace is to live on.
    fn absorbs(&mut self, signal: i32) -> bool {
        let is_repeat = self.first_signal.get_or_insert_with(Instant::now).elapsed() > ONE_SIGNAL;
        let is_running = matches!(self.child.try_wait(), Ok(None));
        if is_repeat && (self.is_abandoned || !is_running) {
            return false;
        }
        if is_running {
            self.witness.pass_on(signal, &self.child);
        }
        self.is_abandoned = is_repeat && signal == SIGINT;
        true
    }
}
