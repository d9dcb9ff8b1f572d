//! Times passtrace beside `grep -c -F -f` with LLVM's debug literals, in CPU seconds.
//!
//! `cargo bench` uses the samples, and `cargo bench -- LOG...` other logs.

use std::error::Error;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PASSTRACE: &str = env!("CARGO_BIN_EXE_passtrace");
/// Shorter literals match nearly every line, and grep stops at a line's first match.
const MIN_LITERAL_BYTES: usize = 8;
const SHORT_LOG_LINES: usize = 200;
/// The samples are small, so they are repeated up to the size of a real file's log.
const MIN_LOG_BYTES: usize = 60_000_000;
const TRIES: usize = 9;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [literals, whole, short] =
        ["literals", "whole", "short"].map(|name| folder.path().join(name));
    write_literals(&literals)?;
    let log = joined_logs()?;
    fs::write(&whole, log.repeat(MIN_LOG_BYTES.div_ceil(log.len().max(1))))?;
    let head: Vec<&[u8]> =
        log.split_inclusive(|&byte| byte == b'\n').take(SHORT_LOG_LINES).collect();
    fs::write(&short, head.concat())?;

    println!("{:10}{:>10}{:>12}{:>10}{:>8}", "", "log", "passtrace", "grep", "ratio");
    for (name, command, log) in
        [("summary", None, &whole), ("show", Some("show"), &whole), ("start", None, &short)]
    {
        let grep = [
            "-a".as_ref(),
            "-c".as_ref(),
            "-F".as_ref(),
            "-f".as_ref(),
            literals.as_os_str(),
            log.as_os_str(),
        ];
        let arguments: Vec<&OsStr> =
            command.map(OsStr::new).into_iter().chain([log.as_os_str()]).collect();
        // In turns, so that a busy spell of the machine hits both.
        let (mut ours, mut greps) = (f64::MAX, f64::MAX);
        for _ in 0..TRIES {
            ours = ours.min(seconds(PASSTRACE, &arguments)?);
            greps = greps.min(seconds("grep", &grep)?);
        }
        let megabytes = fs::metadata(log)?.len() as f64 / 1e6;
        println!("{name:10}{megabytes:>7.2} MB{ours:>10.3} s{greps:>8.3} s{:>8.2}", ours / greps);
    }
    Ok(())
}

/// The longest literal of each message of LLVM 21.
fn write_literals(path: &Path) -> Result<()> {
    let mut out = io::BufWriter::new(File::create(path)?);
    let catalog = fs::read_to_string(format!("{ROOT}/catalog/llvm-21.catalog"))?;
    let mut in_site = false;
    for row in catalog.lines() {
        in_site = row.starts_with("site") || in_site && row.starts_with(' ');
        let Some(quote) = row.find('"').filter(|_| in_site && row.starts_with("  say")) else {
            continue;
        };
        let message: String = serde_json::from_str(&row[quote..])?;
        let longest = message.split(['{', '}']).map(str::trim).max_by_key(|literal| literal.len());
        if let Some(literal) = longest.filter(|literal| literal.len() >= MIN_LITERAL_BYTES) {
            writeln!(out, "{literal}")?;
        }
    }
    Ok(out.flush()?)
}

fn joined_logs() -> Result<Vec<u8>> {
    let mut paths: Vec<PathBuf> =
        std::env::args_os().skip(1).filter(|word| word != "--bench").map(PathBuf::from).collect();
    if paths.is_empty() {
        let samples = ["x86-spills", "x86-markers", "aarch64-gisel", "opt-specialize", "opt-loops"];
        paths = samples.map(|name| format!("{ROOT}/samples/{name}.log.xz").into()).into();
    }
    let mut log = Vec::new();
    for path in paths {
        io::copy(&mut niffler::from_path(path)?.0, &mut log)?;
    }
    Ok(log)
}

fn seconds(program: &str, arguments: &[&OsStr]) -> Result<f64> {
    let before = seconds_of_children();
    let mut command = Command::new(program);
    // grep stops at the first match when it writes to /dev/null.
    command.args(arguments).env("LC_ALL", "C").stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    io::copy(&mut child.stdout.take().ok_or("no pipe")?, &mut io::sink())?;
    if !child.wait()?.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(seconds_of_children() - before)
}

/// The CPU time of all children that have ended.
fn seconds_of_children() -> f64 {
    // SAFETY: `rusage` is plain numbers, and `getrusage` only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}
