//! Other processes on Linux, macOS and their kin: signalling, ending and leaving them.

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};
use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::{fs, thread, time::Duration};

/// The system signals the processes of a group one after another.
const SIGNALLING_TIME: Duration = Duration::from_millis(5);

/// Tells a signal that was sent to passtrace alone from one that its whole process group got, as by
/// Ctrl-C. Nothing in a signal says which. So a `cat` waits in the group, and dies of the second kind.
pub struct GroupWitness(Option<Child>);

impl GroupWitness {
    pub fn new() -> GroupWitness {
        let mut cat = Command::new("/bin/sh");
        // SIGQUIT would otherwise leave a core file.
        cat.args(["-c", "ulimit -c 0; exec cat"]).env_remove("LD_PRELOAD");
        cat.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        GroupWitness(cat.spawn().ok())
    }

    /// Sends `signal`, which passtrace has just got, to `child`, unless that has had it too.
    pub fn pass_on(&mut self, signal: i32, child: &Child) {
        thread::sleep(SIGNALLING_TIME);
        let process = Pid::from_child(child);
        // `timeout` makes a group of its own.
        let has_had_it = self.has_died_of(signal) && getpgid(Some(process)) == Ok(getpgrp());
        if let Some(signal) = Signal::from_named_raw(signal).filter(|_| !has_had_it) {
            let _ = kill_process(process, signal);
        }
    }

    fn has_died_of(&mut self, signal: i32) -> bool {
        let Some(cat) = &mut self.0 else { return false };
        let (Some(input), Some(output)) = (&mut cat.stdin, &mut cat.stdout) else { return false };
        if input.write_all(b"?").and_then(|()| output.read_exact(&mut [0])).is_ok() {
            return false;
        }
        let ending = cat.wait();
        *self = GroupWitness::new();
        ending.is_ok_and(|it| std::os::unix::process::ExitStatusExt::signal(&it) == Some(signal))
    }
}

/// Kills `process` and, on Linux, those beneath it. Each is stopped first, so that it starts no more.
pub fn kill_tree(process: u32) {
    let Some(id) = process.try_into().ok().and_then(Pid::from_raw) else { return };
    let _ = kill_process(id, Signal::STOP);
    let is_child = |other: &u32| {
        let status = fs::read(format!("/proc/{other}/status")).unwrap_or_default();
        memchr::memmem::find(&status, format!("\nPPid:\t{process}\n").as_bytes()).is_some()
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    all.filter(is_child).for_each(kill_tree);
    let _ = kill_process(id, Signal::KILL);
}

/// Has what still comes down `pipe` copied to `destination` after passtrace has gone. A pipe with no
/// reader would end the process that writes to it.
pub fn hand_over(pipe: io::PipeReader, destination: impl Into<Stdio>) {
    let mut cat = Command::new("/bin/sh");
    cat.args(["-c", "trap '' INT QUIT; cat || exec cat >/dev/null"]);
    // Nobody waits for it: it ends when the pipe does.
    let _ = cat.stdin(pipe).stdout(destination).stderr(Stdio::null()).spawn();
}
