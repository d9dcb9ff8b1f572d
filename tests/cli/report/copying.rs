//! Taking lines out of the page.

use super::{SPILLS, sample_text, with_report};
use crate::chromium::{CONTROL, Chromium, SHIFT};
use crate::support::passtrace;

/// The lines from `first` to `last`, which count from 1.
fn lines_of(log: &str, first: usize, last: usize) -> String {
    log.split_inclusive('\n').skip(first - 1).take(last + 1 - first).collect()
}

/// Waits for the address to have a range, and returns it.
fn addressed_range(page: &mut Chromium) -> [usize; 2] {
    page.wait_for("currentAddress().line?.includes('-')");
    serde_json::from_value(page.value("parseLines(currentAddress().line)")).unwrap()
}

#[test]
fn two_hundred_lines_are_copied_across_a_folded_dump_and_stated_prefixes() {
    let whole = sample_text("triton-rms-norm.log.xz");
    let log = lines_of(&whole, 1, 3000);
    with_report(&[], &log, |page, file| {
        let dump = "report.logs[0].dumps.find(([start, end]) => start > 20 && end - start < 150)";
        let first = page.value(&format!("{dump}[0] - 5")).as_u64().unwrap() as usize;
        let last = first + 199;
        let expected = lines_of(&log, first, last);
        assert!(expected.lines().any(|line| line.starts_with('[')), "no line states its pass");

        page.open(file.path(), &format!("#line={first}-{last}"));
        page.expect("#copy", "Copy 200 lines");
        page.value("byId('scroller').scrollTop = 0");
        page.press_with("c", CONTROL);
        page.expect("#copied", "Copied 200 lines");
        assert_eq!(page.clipboard(), expected);

        // Shift and the arrows take a folded dump whole.
        page.open(file.path(), &format!("#line={first}"));
        for _ in 0..6 {
            page.press_with("ArrowDown", SHIFT);
        }
        page.expect(".row.chosen button", "▸");
        let end = page.value(&format!("{dump}[1]"));
        page.wait_for(&format!("location.hash === '#line={first}-{end}'"));
        page.click("#copy");
        assert_eq!(page.clipboard(), lines_of(&log, first, end.as_u64().unwrap() as usize));
    });
}

#[test]
fn the_mouse_marks_more_lines_than_a_screen_holds() {
    let log = sample_text("x86-spills.log.xz");
    with_report(&[SPILLS], "", |page, file| {
        page.open(file.path(), "#line=9000");
        page.value("byId('scroller').scrollTop += 4000");
        page.wait_for("!document.querySelector('.row.chosen')");
        let last: usize = page.text(".row:nth-child(5) .number").parse().unwrap();
        page.click_with(".row:nth-child(5) .number", SHIFT);
        assert_eq!(addressed_range(page), [9000, last]);
        page.press_with("c", CONTROL);
        assert_eq!(page.clipboard(), lines_of(&log, 9000, last));

        // A drag that rests below the pane scrolls it.
        page.open(file.path(), "#line=9693");
        let [x, y] = page.middle_of(".row.chosen .words");
        page.mouse("mousePressed", [x, y], 0);
        let [_, below] = page.middle_of("#detail");
        page.mouse("mouseMoved", [x, below], 0);
        page.wait_for("parseInt(byId('copy').textContent.replace(/\\D/g, '')) > 150");
        page.mouse("mouseReleased", [x, below], 0);
        page.press_with("c", CONTROL);
        let copied = page.clipboard();
        let last = 9692 + copied.lines().count();
        page.wait_for(&format!("location.hash === '#line=9693-{last}'"));
        assert_eq!(copied, lines_of(&log, 9693, last));

        // Within one line, the browser selects words as usual, and a scroll leaves them selected.
        page.open(file.path(), "#line=9694");
        page.value(
            "getSelection().selectAllChildren(document.querySelector('.row.chosen .words'))",
        );
        let top = page.text(".row .number");
        page.value("byId('scroller').scrollTop += 60");
        page.wait_for(&format!("document.querySelector('.row .number').textContent !== '{top}'"));
        assert_eq!(page.value("getSelection().toString()"), "From original %0");
    });
}

#[test]
fn the_markdown_is_that_of_show() {
    // Two runs, many functions, lines of no pass, and with a filter gaps.
    let log = sample_text("crash.log.xz") + &sample_text("opt-loops.log.xz");
    with_report(&[], &log, |page, file| {
        for (range, pass) in [("1650-3900", ""), ("1700-6000", "inline")] {
            page.open(file.path(), &format!("#pass={pass}&line={range}"));
            page.click("#copy-markdown");
            let mut args = vec!["show", "--format", "markdown", "--range", range];
            if !pass.is_empty() {
                args.extend(["--pass", pass]);
            }
            assert_eq!(page.clipboard(), passtrace(&args, &log).stdout);
        }
    });
}

#[test]
fn the_whole_log_is_saved_whatever_the_pane_shows() {
    let log = sample_text("x86-spills.log.xz") + "a\x01b\u{202e}c\n";
    with_report(&[], &log, |page, file| {
        page.open(file.path(), "#search=%01&only=1");
        page.expect(".row .words", "a␁b\u{fffd}c");
        let (name, bytes) = page.download("#save");
        assert_eq!(name, "standard input.log");
        assert!(bytes == log.as_bytes(), "the saved log differs");
    });
}
