//! The flags that `run` adds leave a working command working, with the real clang and lld.
#![cfg(target_os = "linux")]

use crate::support::{command, finish};
use std::{fs, process::Command};
use tempfile::TempDir;

/// Runs the tool of its own name. That may have no assertions, so `-debug` becomes a harmless option.
const WITHOUT_DEBUG: &str = r#"#!/bin/bash
for word; do words+=("$(sed -E 's/-debug(,|$)/-stats\1/' <<<"$word")"); done
name=${0##*/}
exec "$(PATH=${PATH#*:}; command -v "$name" || compgen -c "$name-" | grep -m1 -x "$name-[0-9]*")" "${words[@]}"
"#;

fn shell(folder: &TempDir, line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-ec", line]).current_dir(folder).env("PATH", path(folder));
    shell
}

fn path(folder: &TempDir) -> String {
    format!("{}/bin:{}", folder.path().display(), std::env::var("PATH").unwrap())
}

#[test]
fn a_link_works_and_its_passes_are_in_the_log() {
    let folder = TempDir::new().unwrap();
    for (name, text) in [
        ("script", WITHOUT_DEBUG),
        ("m.c", "int main(void) { return 0; }\n"),
        ("a.s", ".text\n"),
        ("flags", "-O1 \"-flto\"\r\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let install = "for name in clang lld ld.lld; do install -D script bin/$name; done";
    assert!(shell(&folder, install).status().unwrap().success());
    if crate::support::skipped_unless(&mut shell(&folder, "clang --version; ld.lld -v"), "clang") {
        return;
    }
    let compile = "clang -c m.c; clang -flto -c m.c -o lto.o; ar rcS lto.a lto.o; \
                   clang --target=x86_64-w64-mingw32 -flto -c m.c -o mingw.o; \
                   clang --target=x86_64-windows-msvc -flto -c m.c -o msvc.o";
    assert!(shell(&folder, compile).output().unwrap().status.success());
    let mingw = "--target=x86_64-w64-mingw32 -nostdlib -Wl,-e,main,-Xlink=-force:unresolved";
    for (line, has_passes) in [
        ("clang -Werror m.o", false),
        ("clang -Werror -c a.s", false),
        ("clang -Werror -fuse-ld=lld m.o", false),
        ("clang -Werror -fuse-ld=lld @flags lto.o", true),
        ("clang -Werror -fuse-ld=lld -fno-lto -flto lto.o", true),
        ("clang -Werror -fuse-ld=lld lto.o", true),
        ("clang -Werror -fuse-ld=lld lto.a", true),
        (&format!("clang {mingw} -fuse-ld=lld -flto mingw.o"), true),
        ("ld.lld -m i386pep -e main -Xlink=-force:unresolved mingw.o", true),
        ("lld -flavor link -entry:main -subsystem:console msvc.o", true),
    ] {
        let mut run = command(&["run", "--save=x.log", "--"]);
        run.args(line.split(' ')).current_dir(&folder).env("PATH", path(&folder));
        let outcome = finish(run, "");
        assert!(outcome.status == 0 && !outcome.stderr.contains("unknown"), "{line}: {outcome:?}");
        let log = fs::read_to_string(folder.path().join("x.log")).unwrap();
        assert_eq!(log.contains("Executing Pass"), has_passes, "{line}");
    }
}
