//! `--build`, on a real log of BPF's selector and that target's generated tables.

use crate::support::{Outcome, command, finish, sample};
use std::fs;
use tempfile::TempDir;

/// A build folder.
struct Build(TempDir);

impl Build {
    fn with_dag_table(table: &[u8]) -> Build {
        let build = Build(TempDir::new().unwrap());
        build.write("lib/Target/BPF/BPFGenDAGISel.inc", table);
        build.write("lib/Target/BPF/BPFGenGlobalISel.inc", &sample("bpf/global.inc.xz"));
        build
    }

    fn commented() -> Build {
        Build::with_dag_table(&sample("bpf/commented.inc.xz"))
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn run(&self, args: &[&str]) -> Outcome {
        let mut command = command(args);
        command
            .arg("--build")
            .arg(self.0.path())
            .env("XDG_CACHE_HOME", self.0.path().join("cache"));
        finish(command, sample("bpf/select.log.xz"))
    }

    /// The pattern and the result of each selection that has a pattern.
    fn selections(&self) -> Vec<(String, String)> {
        let rewrites = self.run(&["rewrites", "--list", "--format=jsonl", "--pass=isel"]);
        let rewrites = rewrites.expect_status(0).records();
        let named =
            rewrites.iter().filter_map(|it| it["rule"].as_str().zip(it["after"][0].as_str()));
        named.map(|(rule, result)| (rule.to_owned(), result.to_owned())).collect()
    }
}

fn line_of(text: &str) -> String {
    let log = String::from_utf8(sample("bpf/select.log.xz")).unwrap();
    (log.lines().position(|line| line.contains(text)).unwrap() + 1).to_string()
}

#[test]
fn each_selection_gets_the_pattern_that_makes_its_instruction() {
    let selections = Build::commented().selections();
    let made: Vec<_> =
        selections.iter().map(|(rule, _)| rule.split("=> (").nth(1).unwrap()).collect();
    let made: Vec<_> = made.iter().map(|made| made.split([':', ')']).next().unwrap()).collect();
    assert_eq!(made, ["XOR_rr", "AND_ri", "ADD_rr", "RET"]);
    for ((_, result), instruction) in selections.iter().zip(made) {
        assert!(result.contains(&format!("= {instruction} ")), "{result}");
    }
}

#[test]
fn explain_names_the_check_that_failed_and_its_patterns() {
    let answer =
        Build::commented().run(&["explain", "--format=json", "--line", &line_of("at index 376")]);
    let entry = &answer.expect_status(0).json()["match_table"];
    assert_eq!(entry["failed"], true);
    assert!(entry["check"].as_str().unwrap().starts_with("OPC_CheckChild1Integer"), "{entry}");
    assert!(entry["patterns"][0].as_str().unwrap().contains("=> (LD_pseudo"), "{entry}");
}

#[test]
fn why_lists_the_patterns_that_came_nearest() {
    let answer = Build::commented().run(&["why", "--kind=select", "--format=json"]).json();
    let decision = &answer["decisions"][0];
    assert_eq!(decision["subject"], "llvm.aarch64.get.fpcr");
    assert_eq!(decision["done"], false);
    let tried = decision["tried"].as_array().unwrap();
    assert_eq!(tried.len(), 4);
    assert!(
        tried.iter().all(|it| it["reason"].as_str().unwrap().starts_with("OPC_CheckChild1Integer"))
    );
}

#[test]
fn the_table_of_another_build_is_refused() {
    let table = String::from_utf8(sample("bpf/commented.inc.xz")).unwrap();
    // One more entry at the start moves all the others.
    let shifted = table.replacen("OPC_RecordNode,", "OPC_RecordNode, OPC_RecordNode,", 1);
    let (before, size) = shifted.split_once("Total Array size is ").unwrap();
    let (size, after) = size.split_once(' ').unwrap();
    let shifted =
        format!("{before}Total Array size is {} {after}", size.parse::<u32>().unwrap() + 1);
    Build::with_dag_table(shifted.as_bytes()).run(&["rewrites"]).expect_error("no match table in");
    Build(TempDir::new().unwrap())
        .run(&["rewrites"])
        .expect_error("the folder in which LLVM was built");
}

/// The script stands for `llvm-tblgen`, and replays what that wrote.
#[cfg(target_os = "linux")]
#[test]
fn a_release_build_has_its_comments_made_once() {
    let build = Build::with_dag_table(&sample("bpf/bare.inc.xz"));
    build.write(
        "CMakeCache.txt",
        b"LLVM_SOURCE_DIR:STATIC=/llvm\nLLVM_TABLEGEN:STRING=llvm-tblgen\n",
    );
    let script = "#!/bin/sh\ncd \"$(dirname \"$0\")\"\necho \"$@\" >>calls\ncat made\n";
    build.write("bin/script", script.as_bytes());
    let bin = build.0.path().join("bin");
    let mut install = std::process::Command::new("install");
    assert!(install.args(["script", "llvm-tblgen"]).current_dir(&bin).status().unwrap().success());

    let table = String::from_utf8(sample("bpf/commented.inc.xz")).unwrap();
    build.write("bin/made", table.replace("BPF::ADD_rr)", "BPF::SUB_rr)").as_bytes());
    let stale = build.run(&["rewrites"]).expect_status(2);
    assert!(stale.stderr.contains("have changed since the build"), "{stale:?}");

    build.write("bin/made", table.as_bytes());
    assert_eq!(build.selections(), Build::commented().selections());
    assert_eq!(build.selections().len(), 4);
    let calls = fs::read_to_string(bin.join("calls")).unwrap();
    assert_eq!(calls.matches("-gen-dag-isel /llvm/lib/Target/BPF/BPF.td").count(), 2);
}

#[test]
fn lines_that_wait_for_their_rule_keep_their_table_steps() {
    let (build, line) = (Build::commented(), line_of("at index 376"));
    let selection = line_of("= XOR_rr");
    let commands: [(&[&str], _); 3] = [
        (&["why", "--kind=select"], "/decisions/0/tried/0/pattern"),
        (&["explain", "--line", &line], "/match_table/patterns/0"),
        (&["follow", "--line", &selection, "--back"], "/lineages/0/steps/1/rule"),
    ];
    for (args, pointer) in commands {
        let answer = build.run(&[args, &["--format=json", "--rule=*"]].concat()).json();
        let pattern = answer.pointer(pointer).and_then(|it| it.as_str());
        assert!(pattern.is_some_and(|it| it.contains("=>")), "{answer}");
    }
}
