//! The verdicts that the library gives.

use passtrace::{Finding, LogDecoder};
use std::sync::LazyLock;

static DECODER: LazyLock<LogDecoder> = LazyLock::new(|| LogDecoder::builder().build().unwrap());

fn findings(path: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let keep = |finding| {
        findings.push(finding);
        Ok(())
    };
    DECODER.analyse_file(format!("{}/{path}", env!("CARGO_MANIFEST_DIR")), keep).unwrap();
    findings
}

#[test]
fn a_log_gives_its_decisions() {
    let refusal = findings("samples/opt-loops.log.xz").into_iter().find_map(|it| match it {
        Finding::Decision(it) if it.kind() == "inline" && it.is_done() == Some(false) => Some(it),
        _ => None,
    });
    let refusal = refusal.unwrap();
    assert_eq!((refusal.subject(), refusal.ir_function()), ("describe", Some("check")));
    assert_eq!((refusal.reason(), refusal.lines()), (Some("cost 460, threshold 337"), 4312..=4362));
}

#[test]
fn a_crash_is_an_alarm() {
    let Some(Finding::Alarm(alarm)) = findings("samples/crash.log.xz").pop() else { panic!() };
    assert_eq!(alarm.kind(), "crash");
    assert!(alarm.error().next().unwrap().starts_with("LLVM ERROR"));
}

#[test]
fn the_stacks_beside_a_log_name_its_rules() {
    let has_rule = |it: &Finding| matches!(it, Finding::Rewrite(it) if it.rule().is_some());
    assert!(findings("tests/formats/version-1.log").iter().any(has_rule));
    let without_stacks = &include_bytes!("formats/version-1.log")[..];
    let refuse = |it| if has_rule(&it) { Err(std::io::Error::other("a rule")) } else { Ok(()) };
    DECODER.analyse(without_stacks, refuse).unwrap();
}
