//! `-o FILE`, full disks and closed pipes.
#![cfg(target_os = "linux")]

use crate::support::{command, finish, passtrace, sample};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

const LOG: &str = "samples/x86-spills.log.xz";

/// A folder that holds one file, which says `old`.
fn old_file() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result").to_str().unwrap().to_owned();
    fs::write(&path, "old").unwrap();
    (folder, path)
}

#[track_caller]
fn assert_untouched(folder: &tempfile::TempDir, path: &str) {
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn a_file_is_replaced_through_its_link_and_keeps_its_permissions() {
    let (folder, path) = old_file();
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    let link = folder.path().join("link");
    symlink("result", &link).unwrap();
    assert_eq!(passtrace(&[LOG, "-o", link.to_str().unwrap()], "").expect_status(0).stdout, "");
    assert_eq!(fs::read(&path).unwrap(), passtrace(&[LOG], "").bytes);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(link.is_symlink());
}

#[test]
fn a_damaged_log_leaves_the_old_file() {
    let (folder, path) = old_file();
    let archive = fs::read(format!("{}/{LOG}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for args in [&["-o", &path][..], &["show", "-o", &path]] {
        let outcome = passtrace(args, &archive[..archive.len() / 2]).expect_status(2);
        assert!(outcome.stderr.contains("was not written"));
        assert_untouched(&folder, &path);
    }
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let (folder, path) = old_file();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" show -o "$1""#]);
    limited.args([env!("CARGO_BIN_EXE_passtrace"), &path]);
    finish(limited, sample("x86-spills.log.xz")).expect_error("cannot write");
    assert_untouched(&folder, &path);
}

#[test]
fn the_log_is_not_replaced_by_its_summary() {
    let (folder, path) = old_file();
    passtrace(&[&path, "-o", &path], "").expect_error("both the input and the output");
    assert_untouched(&folder, &path);
}

#[test]
fn dev_stdout_appends_where_the_shell_does() {
    let (_folder, path) = old_file();
    let appending = File::options().append(true).open(&path).unwrap();
    assert!(command(&[LOG, "-o", "/dev/stdout"]).stdout(appending).status().unwrap().success());
    assert_eq!(fs::read_to_string(&path).unwrap(), format!("old{}", passtrace(&[LOG], "").stdout));
}

#[test]
fn a_full_disk_is_an_error() {
    for args in [&[LOG][..], &["show", LOG], &["catalog", "list"]] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let output = command(args).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for args in
        [&[LOG][..], &["--format=json", LOG], &["show", LOG], &["show", "--format=jsonl", LOG]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(args).stdin(Stdio::null()).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(0));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    }
}
