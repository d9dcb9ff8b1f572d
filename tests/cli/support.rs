//! Running the command, and the logs to run it on.

use serde_json::Value;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Command;

/// What the command did.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Asserts the exit status.
    #[track_caller]
    pub fn expect_status(self, status: i32) -> Outcome {
        assert_eq!(self.status, status, "stderr: {}", self.stderr);
        self
    }

    /// Asserts exit status 2 and a single line on stderr that holds `cause`.
    #[track_caller]
    pub fn expect_error(self, cause: &str) -> Outcome {
        assert_eq!(self.stderr.lines().count(), 1, "stderr: {}", self.stderr);
        assert!(self.stderr.contains(cause), "stderr: {}", self.stderr);
        self.expect_status(2)
    }

    /// Stdout as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("stdout is JSON")
    }

    /// Stdout as a JSON value a line.
    #[track_caller]
    pub fn records(&self) -> Vec<Value> {
        let record = |line| serde_json::from_str(line).expect("each line is JSON");
        self.stdout.lines().map(record).collect()
    }
}

/// The command, in the project's root, whatever the terminal of the test is like.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_passtrace"));
    command.args(args).current_dir(env!("CARGO_MANIFEST_DIR"));
    for variable in ["COLUMNS", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "PASSTRACE_CHECKOUT"] {
        command.env_remove(variable);
    }
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// Runs `command` to its end, with `stdin` as its standard input.
pub fn finish(command: Command, stdin: impl AsRef<[u8]>) -> Outcome {
    let mut command = assert_cmd::Command::from_std(command);
    let output = command.write_stdin(stdin.as_ref()).output().unwrap();
    Outcome {
        status: output.status.code().expect("no signal ended the command"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        bytes: output.stdout,
    }
}

/// Runs passtrace with `stdin` as its standard input.
pub fn passtrace(args: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
    finish(command(args), stdin)
}

/// The unpacked bytes of a file in `samples/`.
pub fn sample(name: &str) -> Vec<u8> {
    let path = PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "samples", name]);
    let mut bytes = Vec::new();
    let (mut reader, _) = niffler::from_path(path).unwrap();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

/// The lines of a sample from the first that starts with `start`, at most `count` of them.
pub fn excerpt(name: &str, start: &str, count: usize) -> String {
    let log = String::from_utf8(sample(name)).unwrap();
    let lines = log.split_inclusive('\n');
    let excerpt: String = lines.skip_while(|line| !line.starts_with(start)).take(count).collect();
    assert!(!excerpt.is_empty(), "{name} has no line that starts with {start}");
    excerpt
}

/// The records that `show --format jsonl` gives for `log` with `args`.
#[track_caller]
pub fn records(args: &[&str], log: impl AsRef<[u8]>) -> Vec<Value> {
    let args = [&["show", "--format", "jsonl"], args].concat();
    passtrace(&args, log).expect_status(0).records()
}

/// The summary of `log` with `args`, as JSON.
#[track_caller]
pub fn summary(args: &[&str], log: impl AsRef<[u8]>) -> Value {
    passtrace(&[&["--format", "json"], args].concat(), log).expect_status(0).json()
}

/// The sum of a field over the rows of a summary.
pub fn sum(summary: &Value, field: &str) -> u64 {
    let rows = summary["rows"].as_array().unwrap();
    rows.iter().map(|row| row[field].as_u64().unwrap()).sum()
}

/// The text of each record.
pub fn texts(records: &[Value]) -> Vec<&str> {
    records.iter().map(|record| record["text"].as_str().unwrap()).collect()
}

/// Whether `program` is missing, in which case the test is to return.
pub fn skipped_without(program: &str) -> bool {
    skipped_unless(Command::new("sh").args(["-c", "command -v \"$0\"", program]), program)
}

/// `clang`, or else Debian's `clang-19`. Without either, the test is to return.
pub fn clang() -> Option<&'static str> {
    let is_installed = Command::new("clang").arg("--version").output().is_ok();
    if is_installed { Some("clang") } else { Some("clang-19").filter(|it| !skipped_without(it)) }
}

/// The Python of `PASSTRACE_TEST_PYTHON`, or `python3`. Without `module`, the test is to return.
pub fn python_with(module: &str) -> Option<String> {
    let python = std::env::var("PASSTRACE_TEST_PYTHON").unwrap_or_else(|_| "python3".into());
    let search = format!("import importlib.util as u; assert u.find_spec('{module}')");
    (!skipped_unless(Command::new(&python).args(["-c", &search]), module)).then_some(python)
}

/// The file that `PASSTRACE_TEST_SARIF_SCHEMA` names. Without it, the test is to return.
pub fn sarif_schema() -> Option<String> {
    let schema = std::env::var("PASSTRACE_TEST_SARIF_SCHEMA").unwrap_or_default();
    (!skipped_unless(Command::new("test").args(["-f", &schema]), "schema of SARIF"))
        .then_some(schema)
}

/// Says so past the harness's capture. CI sets `PASSTRACE_TEST_STRICT`, so that nothing is skipped.
pub fn skipped_unless(search: &mut Command, wanted: &str) -> bool {
    let is_missing = !search.output().is_ok_and(|output| output.status.success());
    if is_missing {
        assert!(std::env::var_os("PASSTRACE_TEST_STRICT").is_none(), "{wanted} is not installed");
        let test = std::thread::current();
        let _ = writeln!(std::io::stderr(), "skipped {}: no {wanted}", test.name().unwrap_or(""));
    }
    is_missing
}
