//! `run -- python`, with the compilers that PyPI's wheels hold.
#![cfg(unix)]

use crate::support::{Outcome, command, finish, python_with};
use serde_json::Value;
use std::{fs, path::Path};
use tempfile::TempDir;

/// Each run has the same `folder` as its home, and so the same caches.
fn run(folder: &Path, python: &str, script: &Path) -> Outcome {
    let mut passtrace = command(&["run", "--format=json", "--", python, script.to_str().unwrap()]);
    passtrace
        .env("TRITON_HOME", folder)
        .env("PYTHONPATH", folder)
        .env("TMPDIR", folder.join("tmp"));
    fs::create_dir_all(folder.join("tmp")).unwrap();
    let outcome = finish(passtrace, "").expect_status(0);
    assert_eq!(fs::read_dir(folder.join("tmp")).unwrap().count(), 0);
    outcome
}

fn has_pass(summary: &Value, pass: &str) -> bool {
    summary["rows"].as_array().unwrap().iter().any(|row| row["pass"] == pass)
}

#[test]
fn numba_prints_its_debug_output_past_its_cache() {
    let Some(python) = python_with("numba") else { return };
    let folder = TempDir::new().unwrap();
    let script = folder.path().join("twice.py");
    let text = "import numba, sitecustomize\nassert sitecustomize.IS_THE_USERS\n\
                @numba.njit(cache=True)\ndef twice(x): return x + x\ntwice(1)\n";
    fs::write(&script, text).unwrap();
    fs::write(folder.path().join("sitecustomize.py"), "IS_THE_USERS = True\n").unwrap();
    let mut plain = std::process::Command::new(&python);
    assert!(plain.arg(&script).env("PYTHONPATH", folder.path()).status().unwrap().success());
    assert!(has_pass(&run(folder.path(), &python, &script).json(), "instcombine"));
}

#[test]
fn triton_prints_its_debug_output_past_its_cache() {
    let Some(python) = python_with("triton") else { return };
    let folder = TempDir::new().unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/rms_norm.py");
    let mut plain = std::process::Command::new(&python);
    assert!(
        plain.arg(&script).env("TRITON_HOME", folder.path()).output().unwrap().status.success()
    );
    assert!(has_pass(&run(folder.path(), &python, &script).json(), "isel"));
}
