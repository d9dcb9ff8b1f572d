//! `passtrace report`, and its page in a browser.
#![cfg(unix)]

mod answers;
mod copying;
mod layout;
mod links;

use crate::chromium::Chromium;
use crate::support::{passtrace, sample, skipped_without};
use std::fs;
use tempfile::NamedTempFile;

const SPILLS: &str = "samples/x86-spills.log.xz";
const LOOPS: &str = "samples/opt-loops.log.xz";

fn sample_text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

/// Opens the report of `args` and `stdin`, and hands it to `test`. Whatever that does, the page must
/// ask for nothing but itself, and put nothing in the console.
fn with_report(args: &[&str], stdin: &str, test: impl FnOnce(&mut Chromium, &NamedTempFile)) {
    if skipped_without("chromium") {
        return;
    }
    let file = NamedTempFile::with_suffix(".html").unwrap();
    let name = file.path().to_str().unwrap();
    passtrace(&[&["report", "-o", name], args].concat(), stdin).expect_status(0);
    let mut page = Chromium::start();
    page.open(file.path(), "");
    test(&mut page, &file);
    let (mut requests, complaints) = page.requests_and_complaints();
    assert!(!requests.is_empty(), "not even the page's own request was seen");
    requests.retain(|url| !url.starts_with(&format!("file://{name}")) && !url.starts_with("data:"));
    assert_eq!((requests, complaints), Default::default());
}

#[test]
fn the_timeline_the_tables_and_the_search_lead_to_lines() {
    with_report(&[SPILLS], "", |page, _| {
        page.expect("#facts", "llc ");
        page.expect("#facts", "LLVM 21.1.8");

        page.click("#decisions tbody a");
        page.expect(".row.marked", "selectOrSplit");

        page.click("#rewrites tbody a");
        page.expect("#filters", "rewrite: ");
        let pass = page.text("#rewrites tbody .pass");
        page.expect(".row", &pass);
        page.expect("#count", " of 14,522 lines");

        page.click(".bar a[title^='machine-scheduler,']");
        page.expect(".row.chosen .pass", "machine-scheduler");
        page.wait_for("Math.abs(byId('log').getBoundingClientRect().top) < 60");

        page.click("#passes th:first-child button");
        assert_eq!(page.text("#passes tbody td"), "aa");
        page.click("#passes th:nth-child(2) button");
        page.click("#passes a[href='#pass=regalloc']");
        page.expect("#filters", "pass: regalloc");
        page.wait_for("[...document.querySelectorAll('.row .pass')].every((it) => it.textContent.endsWith('regalloc'))");

        page.press("/");
        page.type_text("inline spilling");
        page.expect("#count", "1 of 3 matches");
        page.press("Enter");
        page.expect(".row.chosen", "Inline spilling GR64:%1 ");
        assert_eq!(page.text(".row.chosen mark"), "Inline spilling");
        page.click("#only");
        page.wait_for("document.querySelectorAll('.row').length === 3");
        page.wait_for(
            "location.hash.startsWith('#pass=regalloc&search=inline+spilling&only=1&line=')",
        );
    });
}

#[test]
fn an_address_leads_to_its_line_and_that_to_its_source() {
    with_report(&[SPILLS], "", |page, file| {
        page.open(file.path(), "#line=9694");
        page.expect(".row.chosen", "From original %0");
        page.expect("#detail", "regalloc in blend");
        assert_eq!(
            page.value("document.querySelector('.row.chosen a.site').href"),
            "https://github.com/llvm/llvm-project/blob/llvmorg-21.1.8/llvm/lib/CodeGen/InlineSpiller.cpp#L1317"
        );
        page.press("ArrowUp");
        page.wait_for("location.hash === '#line=9693'");

        // A dump is folded, unless the address is that of a line inside it.
        page.open(file.path(), "#search=Initial+selection+DAG");
        page.press("ArrowDown");
        let after: u64 = page.text(".row.chosen .number").parse().unwrap();
        page.open(file.path(), &format!("#line={}", after - 3));
        assert_eq!(page.text(".row.chosen .number"), (after - 3).to_string());
        page.press("Enter");
        page.expect(".row.chosen button", "▸");
        page.expect(".row.chosen + .row .number", &after.to_string());
    });
}

#[test]
fn the_page_has_every_line_as_it_was() {
    with_report(&[SPILLS], "", |page, file| {
        page.open(file.path(), "#line=1");
        page.click("#unfold");
        let lines = page.value(
            "(() => {
                const [lines, scroller] = [new Map(), byId('scroller')];
                scroller.style.cssText += 'flex: none; height: 20000px';
                for (let top = 0; top < scroller.scrollHeight; top += 20000) {
                    scroller.scrollTop = top;
                    scroller.dispatchEvent(new Event('scroll'));
                    for (const row of document.querySelectorAll('.row')) {
                        lines.set(row.firstChild.textContent, row.lastChild.lastChild.textContent);
                    }
                }
                return [...lines.values()];
            })()",
        );
        let log = sample_text("x86-spills.log.xz");
        let lines = lines.as_array().unwrap();
        assert_eq!(lines.len(), log.lines().count());
        for (shown, line) in lines.iter().zip(log.lines()) {
            assert_eq!(
                shown,
                &line.get(..1000).map_or(line.to_owned(), |start| format!("{start}…"))
            );
        }
    });
}

#[test]
fn hostile_text_stays_text() {
    let hostile =
        "</script><img src=x onerror=alert(1)><!--<script>document.title='taken'</script>";
    let log = format!(
        "Args: opt {hostile}\nSROA function: <svg/onload=alert(1)>\nLLVM ERROR: {hostile}\n"
    );
    with_report(&[], &log, |page, file| {
        for part in ["#facts", "#alarms", "#rows"] {
            page.expect(part, hostile);
        }
        page.expect("#timeline", "<svg/onload=alert(1)>");
        assert!(!fs::read_to_string(file).unwrap().contains("onerror"));
        page.open(file.path(), "#pass=%3Cimg+src%3Dx%3E&search=(%5B%5C&line=NaN");
        page.expect("#filters", "<img src=x>");
        page.expect("#rows", "No line is selected");
        assert_eq!(page.value("document.querySelectorAll('img, svg').length"), 0);
        assert_eq!(page.value("document.title"), "standard input · passtrace");
    });
}

#[test]
fn a_crash_is_at_the_top_whatever_the_filter() {
    with_report(&["--pass", "dagcombine", "samples/crash.log.xz"], "", |page, _| {
        page.expect("#alarms", "LLVM ERROR: Cannot select");
        page.expect("#facts", "selected by --pass dagcombine");
        assert_eq!(page.value("document.querySelectorAll('#passes tbody tr').length"), 1);
    });
}

#[test]
fn two_logs_have_their_diff_and_its_lines_lead_to_either() {
    with_report(&[SPILLS, "samples/x86-spills-added.log.xz"], "", |page, _| {
        page.expect("#diff", "Only in the second log");
        page.click("#diff a[href^='#log=2']");
        page.expect("nav [aria-pressed=true]", "x86-spills-added.log.xz");
        page.wait_for(
            "location.hash.endsWith(document.querySelector('.row.chosen .number').textContent)",
        );
    });
}

#[test]
fn a_site_of_the_users_own_catalog_has_no_link() {
    let catalog = NamedTempFile::new().unwrap();
    let text = "passtrace-catalog 1\nfile \"Mine.cpp\"\npass \"mine\"\nsite 12\nsay ^$ \"Polishing the widget {}\"\nend\n";
    fs::write(&catalog, text).unwrap();
    with_report(
        &["--catalog", catalog.path().to_str().unwrap()],
        "Polishing the widget 7\n",
        |page, _| {
            page.expect(".row span.site", "Mine.cpp:12");
            assert_eq!(page.value("document.querySelectorAll('a[href^=http]').length"), 0);
        },
    );
}

#[test]
fn the_command_says_what_it_left_out_and_keeps_an_old_report_if_nothing_is_selected() {
    let file = NamedTempFile::new().unwrap();
    let report = |function| {
        passtrace(
            &["report", SPILLS, "--function", function, "-o", file.path().to_str().unwrap()],
            "",
        )
    };
    assert!(report("blend").expect_status(0).stderr.contains(" of 14,522 lines"));
    let written = fs::read(&file).unwrap();
    assert!(report("bland").expect_status(1).stderr.contains("did you mean blend"));
    assert!(written.starts_with(b"<!doctype html>") && fs::read(&file).unwrap() == written);
}

#[test]
fn too_long_a_log_is_refused_with_a_way_out() {
    let outcome = passtrace(&["report"], "\n".repeat(5_000_001)).expect_error("--function");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn run_writes_the_report_and_keeps_the_compilers_status() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.html");
    let script = "echo 'SROA function: f' >&2; exit 3";
    let args = ["run", "--as-is", "--report", file.to_str().unwrap(), "--", "sh", "-c", script];
    assert_eq!(passtrace(&args, "").expect_status(3).stdout, "");
    if !skipped_without("chromium") {
        let mut page = Chromium::start();
        page.open(&file, "");
        page.expect("#facts", "sh -c ");
        page.expect("#passes", "sroa");
    }
}
