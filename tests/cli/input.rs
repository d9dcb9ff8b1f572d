//! Logs as people have them, and mistakes in asking.

use crate::support::{excerpt, passtrace, records, sample, summary};
use niffler::{Format, Level};
use std::{fs, io::Write};

const SPILLS: &str = "x86-spills.log.xz";
const ARCHIVES: [Format; 4] = [Format::Gzip, Format::Zstd, Format::Xz, Format::Bzip];

fn log() -> String {
    excerpt(SPILLS, "selectOrSplit", 200)
}

fn packed(bytes: &[u8], format: Format) -> Vec<u8> {
    let mut archive = Vec::new();
    let mut writer = niffler::get_writer(Box::new(&mut archive), format, Level::One).unwrap();
    writer.write_all(bytes).unwrap();
    drop(writer);
    archive
}

fn raw(log: impl AsRef<[u8]>) -> Vec<u8> {
    passtrace(&["show", "--format", "raw"], log).expect_status(0).bytes
}

#[test]
fn compression_and_utf16_are_undone() {
    let log = log();
    let units = || "\u{feff}".encode_utf16().chain(log.encode_utf16());
    let little: Vec<_> = units().flat_map(u16::to_le_bytes).collect();
    let mut forms =
        vec![units().flat_map(u16::to_be_bytes).collect(), packed(&little, Format::Gzip), little];
    forms.extend(ARCHIVES.map(|format| packed(log.as_bytes(), format)));
    for form in forms {
        assert!(raw(form) == log.as_bytes());
    }
}

#[test]
fn other_forms_give_the_same_records_and_stay_as_they_are_in_raw() {
    let log = log();
    let clean = records(&[], &log);
    let each_line = |before: &str, after: &str| -> String {
        log.lines().map(|line| format!("{before}{line}{after}\n")).collect()
    };
    let forms = [
        each_line("", "\r"),
        each_line("\x1b[0;31m", "\x1b[0m"),
        each_line("2026-03-14T09:26:53.5897932Z ", ""),
        each_line("# | ", ""),
        format!("\u{feff}{log}"),
    ];
    for form in forms {
        assert!(records(&[], &form) == clean, "{form}");
        assert!(raw(&form) == form.as_bytes());
    }
    assert!(records(&["--strip-prefix", r"<\w+> "], each_line("<builder> ", "")) == clean);
}

#[test]
fn text_is_not_taken_for_an_archive() {
    for log in ["x", "ab\n", "BZ2_bzCompress: no final newline", "BZhash\n"] {
        assert_eq!(raw(log), log.as_bytes());
    }
}

#[test]
fn several_logs_are_decoded_each_by_itself() {
    let paths = ["samples/x86-spills.log.xz", "-", "samples/opt-loops.log.xz"];
    let logs = [sample(SPILLS), log().trim_end().into(), sample("opt-loops.log.xz")];
    let apart: Vec<_> = logs.iter().flat_map(|log| records(&[], log)).collect();
    let mut together = records(&paths, &logs[1]);
    together.iter_mut().for_each(|record| _ = record.as_object_mut().unwrap().remove("log"));
    assert!(together == apart);
    assert_eq!(summary(&paths, &logs[1])["lines"], apart.len());

    let raw = passtrace(&[&["show", "--format=raw"], &paths[..]].concat(), &logs[1]).stdout;
    assert_eq!(raw.lines().count(), apart.len());
    let view = passtrace(&[&["show"], &paths[..]].concat(), &logs[1]).stdout;
    assert!(view.contains("\n==> samples/opt-loops.log.xz <==\n"));
}

#[test]
fn a_truncated_archive_gives_the_results_so_far() {
    let log = sample(SPILLS).repeat(3);
    for format in ARCHIVES {
        let archive = packed(&log, format);
        let outcome = passtrace(&["show", "--format", "raw"], &archive[..archive.len() * 9 / 10]);
        assert!(!outcome.bytes.is_empty() && log.starts_with(&outcome.bytes), "{format:?}");
        outcome.expect_error("truncated or damaged");
    }
}

#[test]
fn a_damaged_archive_does_not_hide_the_next_log() {
    let mut archive = packed(log().as_bytes(), Format::Gzip);
    let checksum = archive.len() - 6;
    archive[checksum] ^= 1;
    let outcome = passtrace(&["--format=json", "-", "samples/crash.log.xz"], archive);
    assert_eq!(outcome.json()["alarms"][0]["log"], "samples/crash.log.xz");
    outcome.expect_error("standard input: the archive is truncated or damaged");
}

#[test]
fn a_line_may_have_64_mebibytes_and_no_more() {
    let with_line_of = |bytes| [b"Args: llc\n".to_vec(), vec![b'x'; bytes]].concat();
    assert_eq!(summary(&[], with_line_of(64 << 20))["lines"], 2);
    let outcome = passtrace(&["--format=json"], with_line_of((64 << 20) + 1)).expect_status(2);
    assert_eq!(outcome.json()["lines"], 1);
    assert!(outcome.stderr.contains("64 MiB"), "{}", outcome.stderr);
}

#[test]
fn mistakes_get_one_line_that_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let damaged = folder.path().join("damaged.catalog");
    fs::write(&damaged, "not a catalog\n").unwrap();
    let cases = [
        (["show", "missing.log"], "missing.log: No such file"),
        (["show", "src"], "src: is a directory"),
        (["--grep", "a("], "unclosed group"),
        (["--strip-prefix", "["], "--strip-prefix"),
        (["--pass", "regaloc"], "did you mean regalloc"),
        (["--exclude-pass", "loop-vectorise"], "did you mean loop-vectorize"),
        (["--source-function", "spillAroundUse"], "spillAroundUses"),
        (["--site", "InlineSpiler.cpp"], "InlineSpiller.cpp"),
        (["--site", "InlineSpiller.cpp:1"], "the nearest is at line"),
        (["--catalog", damaged.to_str().unwrap()], "damaged.catalog"),
        (["--demangle", "show"], "comes before the options"),
    ];
    for (args, cause) in cases {
        assert_eq!(passtrace(&args, log()).expect_error(cause).stdout, "");
    }
}

#[test]
fn selecting_nothing_is_status_1_with_a_reason() {
    let cases: [(&[&str], &str); 4] = [
        (&["--pass", "loop-vectorize"], "no line of loop-vectorize"),
        (&["--function", "blnd"], "did you mean blend?"),
        (&["--running-pass", "Greedy*"], "-debug-pass=Executions"),
        (&["show", "--value", "%9999"], "no line"),
    ];
    for (args, reason) in cases {
        let outcome = passtrace(args, sample(SPILLS)).expect_status(1);
        assert!(outcome.stdout.is_empty() && outcome.stderr.contains(reason), "{outcome:?}");
    }
}

#[test]
fn input_that_was_not_meant_gets_a_hint() {
    for command in [&[][..], &["show"]] {
        let hint = |log: &str, status| passtrace(command, log).expect_status(status).stderr;
        assert!(hint("", 1).contains("2>&1"));
        let refusal = "llc: Unknown command line argument '-debug'.  Try: 'llc --help'\n";
        assert!(hint(refusal, 0).contains("LLVM_ENABLE_ASSERTIONS"));
        assert!(hint(include_str!("../../LICENSE"), 0).contains("does not look like LLVM"));

        let fork: String = (0..300).map(|n| format!("ZORK frobnicates widget {n}\n")).collect();
        assert!(hint(&(log() + &fork), 0).contains("catalog build"));
        assert!(hint(&(log().replace('\n', "\r") + "\n"), 0).contains("lone CR"));
        assert!(!hint(&log(), 0).contains("warning"));
        assert!(!hint(&log().replace('\n', "\r\n"), 0).contains("warning"));
    }
}

#[test]
fn every_member_of_an_archive_is_read() {
    let log = log();
    for format in ARCHIVES {
        let members =
            [packed(log.as_bytes(), format), packed(b"", format), packed(b"end\n", format)];
        assert!(raw(members.concat()) == format!("{log}end\n").as_bytes(), "{format:?}");
    }
}

#[test]
fn zstd_may_have_skippable_frames_and_a_long_window() {
    let log = log();
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(log.as_bytes()).unwrap();
    let mut frame = encoder.finish().unwrap();
    // As pzstd writes one before each frame.
    let skippable =
        [&[0x50, 0x2a, 0x4d, 0x18, 4, 0, 0, 0][..], &(frame.len() as u32).to_le_bytes()].concat();
    assert!(raw(&frame) == log.as_bytes());
    assert!(raw([&skippable[..], &frame].concat().repeat(2)) == log.repeat(2).as_bytes());

    let cut = [&skippable[..], &frame, &skippable[..10]].concat();
    passtrace(&["show", "--format=raw"], cut).expect_error("truncated or damaged");
    *frame.last_mut().unwrap() ^= 1;
    passtrace(&["show", "--format=raw"], frame).expect_error("wrong checksum");
}

#[test]
fn an_archive_that_is_not_read_is_named() {
    passtrace(&[], b"PK\x03\x04\x14\0\0\0\x08\0").expect_error("a zip archive");
    passtrace(&[], b"\x5d\0\0\x80\0\xff\xff\xff\xff").expect_error("an .lzma file");
}

#[test]
fn a_log_with_no_lf_is_split_at_its_crs() {
    for log in [log(), excerpt(SPILLS, "Args:", 5000)] {
        assert!(records(&[], log.replace('\n', "\r")) == records(&[], &log));
    }
    assert_eq!(records(&[], "10%\r20%\rdone\nArgs: llc\n").len(), 2);
}

#[test]
fn diff_writes_its_json_when_no_line_is_selected() {
    let log = "samples/crash.log.xz";
    let outcome = passtrace(&["diff", "--format=json", "--pass=loop-vectorize", log, log], "");
    let report = outcome.expect_status(1).json();
    assert!(report["first"].is_null() && report["functions"] == serde_json::json!([]));
}

#[test]
fn a_pass_that_only_the_log_has_can_be_chosen_as_debug_only_spells_it() {
    let log = "[my-tiler]: chose tile 4\nInline spilling GR64:%12\nSROA function: f\n";
    let chosen = crate::support::records(&["--pass", "my-tiler,regalloc:2,"], log);
    assert_eq!(
        chosen.iter().map(|record| &record["pass"]).collect::<Vec<_>>(),
        ["my-tiler", "regalloc"]
    );
    passtrace(&["--pass", "my-tyler"], log).expect_error("did you mean my-tiler");
}
