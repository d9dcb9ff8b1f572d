//! Each link shows its evidence, and the keyboard keeps its place.

use super::{LOOPS, SPILLS, sample_text, with_report};

#[test]
fn a_diff_leads_into_both_logs_and_a_switch_keeps_the_place() {
    with_report(&[LOOPS, "samples/opt-loops-changed.log.xz"], "", |page, file| {
        page.click("#diff .second a[href^='#log=2&line=']");
        page.expect("#log h2", "of opt-loops-changed.log.xz");
        page.expect("#decisions h2", "of opt-loops-changed.log.xz");
        page.expect("#detail .verdict", "describe: inlined");

        page.click("#diff .first a");
        page.expect("#log h2", "of opt-loops.log.xz");
        page.expect(".row.chosen", "NOT Inlining (cost=460");

        page.click("#diff .second a[href='#log=2&line=3388']");
        page.expect(".row.chosen", "Threshold: 750");

        page.open(file.path(), "#search=LV:+Not+vectorizing:+Cannot+prove");
        page.expect("#detail", "Line 5505");
        page.click("#logs button:last-child");
        page.expect("#log h2", "of opt-loops-changed.log.xz");
        page.expect(".row.chosen", "LV: Not vectorizing: Cannot prove");
        page.expect_in_sight(".row.chosen .number");
        page.expect_focus("#logs button:last-child");
        assert_ne!(page.text(".row.chosen .number"), "5505");
    });
}

#[test]
fn a_decision_marks_its_lines_and_shows_its_verdict() {
    with_report(&[LOOPS], "", |page, _| {
        page.expect("#decisions tbody .text", "the log gives no reason");
        page.click("#decisions a[href^='#line=5460-']");
        page.expect(".row.chosen", "LV: Not vectorizing");
        page.expect_in_sight(".row.chosen .number");
        page.expect("#detail .verdict", "not vectorised: memory conflicts");
        page.expect_in_sight("#detail .verdict");
        page.wait_for("document.querySelectorAll('.row.marked').length > 20");
    });
}

#[test]
fn an_alarm_links_to_its_lines_and_names_no_command() {
    with_report(&["samples/mlir-illegal.log.xz"], "", |page, _| {
        assert!(!page.text("#alarms").contains("show --"));
        page.click("#alarms .fact a");
        page.expect(".row.marked", "Legalizing operation : 'arith.cmpf'");
        page.expect(".row.chosen", "failed to legalize");
        page.click("#alarms pre a");
        page.expect("#copy", "Copy 5 lines");
    });
}

#[test]
fn no_link_and_no_address_chooses_an_unrelated_line() {
    with_report(&["--pass", "dagcombine", "samples/crash.log.xz"], "", |page, file| {
        page.expect("#alarms h3", "left out of this report");
        assert_eq!(page.value("document.querySelectorAll('#alarms h3 a').length"), 0);
        for (line, notice) in [
            ("1", "Line 1 is left out of this report"),
            ("abc", "“abc” is not a line number"),
            ("99999", "not in the log, which has 1,744 lines"),
        ] {
            page.open(file.path(), &format!("#line={line}"));
            page.expect("#detail .notice", notice);
            assert_eq!(page.value("document.querySelectorAll('.row.chosen').length"), 0);
        }
    });
}

#[test]
fn a_function_of_one_run_opens_the_lines_of_that_run() {
    with_report(&[], &sample_text("x86-spills.log.xz").repeat(2), |page, _| {
        let link = "#timeline a[href*='function=blend&run=2']";
        assert_eq!(page.text(link), "blend (run 2)");
        let lines = page.text(&format!("{link} ~ .number"));
        page.click(link);
        page.expect("#count", &lines.replace(" lines", " of 29,044 lines"));

        // A pass is then chosen within that function, from the table or from the bar.
        page.expect("#passes", "passes of blend, run 2");
        let lines = page.text("#passes tr:has(a[href$='pass=regalloc']) .number");
        page.click("#passes a[href$='pass=regalloc']");
        page.expect("#count", &format!("{lines} of "));
        page.expect("#filters", "function: blend✕ run: 2✕ pass: regalloc");
        page.click(&format!("{link}:not(.bar a) ~ .bar a[title^='machine-scheduler,']"));
        page.expect(".row.chosen .pass", "machine-scheduler");
        assert_eq!(page.text("#filters"), "✕ function: blend✕ run: 2");
    });
}

#[test]
fn the_keyboard_keeps_its_place() {
    with_report(&[SPILLS], "", |page, _| {
        page.value("document.querySelector('#passes .more').focus()");
        page.press("Enter");
        let link = "#passes tbody tr:nth-child(13) a";
        page.expect_focus(link);
        page.press("Enter");
        page.expect_focus("#scroller");
        page.value("history.back()");
        page.expect_focus(link);
        page.expect_in_sight(link);

        page.click("#sections [value=log]");
        page.expect_focus("#scroller");
        page.press("ArrowDown");
        page.expect("#detail", "Line 1:");
    });
}

#[test]
fn a_site_of_another_release_says_so() {
    // LLVM 14 has this message, and 21 no longer.
    let old = "FnSpecialization: Doesn't have local linkage, or has its address taken\n";
    with_report(&[], &(sample_text("opt-specialize.log.xz") + old), |page, file| {
        page.open(file.path(), "#search=have+local+linkage");
        let link = page.value("document.querySelector('.row.chosen a.site').href");
        let release = link.as_str().unwrap().split("llvmorg-").nth(1).unwrap()[..2].to_owned();
        assert_ne!(release, "21");
        page.expect(".row.chosen .site", &format!("LLVM {release}: "));
        page.expect("#detail", &format!("known from LLVM {release}"));
        page.open(file.path(), "#pass=instcombine&line=1");
        assert!(!page.text("#detail").contains("LLVM"));
    });
}
