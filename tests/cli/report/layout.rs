//! Nothing on the page misleads or hides.

use super::{LOOPS, SPILLS, sample_text, with_report};
use std::fs;

/// No part of the page scrolls sideways, but for the log's lines.
const FITS: &str = "[document.documentElement, ...document.querySelectorAll('.table, nav')]
    .every((it) => it.scrollWidth <= it.clientWidth)";

#[test]
fn a_narrow_screen_shows_whole_verdicts() {
    with_report(&[LOOPS, "samples/opt-loops-changed.log.xz"], "", |page, file| {
        for width in [400, 920] {
            page.resize(width, 800);
            page.open(file.path(), "");
            page.wait_for(FITS);
            let verdict = "#decisions tr:has(a[href^='#line=5460-']) td:nth-child(3) span";
            assert_eq!(page.text(verdict), "not vectorised");
            page.middle_of(verdict);
            page.expect_in_sight(verdict);
        }
    });
}

#[test]
fn a_long_name_is_demangled_and_shortened_with_the_full_one_at_hand() {
    let mangled = "_ZNSt6vectorISt4pairINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEiESaIS7_EE9push_backERKS7_";
    let log = sample_text("x86-spills.log.xz").replace("blend", mangled);
    with_report(&[], &log, |page, file| {
        page.resize(400, 800);
        page.open(file.path(), "#line=9693");
        let short = "std::vector<…>::push_back(…)";
        for part in ["#decisions tbody td:nth-child(2)", "#timeline", "#detail"] {
            page.expect(part, short);
        }
        page.click("#detail .expand");
        page.expect("#detail", mangled);
        page.click("#decisions .expand");
        page.expect("#decisions tbody td:nth-child(2)", "std::vector<std::pair<std::__cxx11::");
        page.wait_for(FITS);
    });
}

#[test]
fn a_match_is_brought_into_sight_however_far_along_its_line() {
    let far = |length: usize, word: &str| format!("{} {word} and on\n", "x ".repeat(length / 2));
    let log = far(600, "first") + "near\n" + &far(5000, "second") + &far(150_000, "third");
    with_report(&[], &log, |page, _| {
        for word in ["first", "near", "second", "third"] {
            page.press("/");
            page.type_text(word);
            page.expect(".row.chosen mark", word);
            page.expect_in_sight(".row.chosen mark");
            page.expect_in_sight("#detail mark");
            page.press("Escape");
        }
        page.expect("#detail .notice", "of 150,013");

        // The detail grows for a long line, and starts at its top.
        page.press("ArrowUp");
        page.expect("#detail", "Line 3:");
        page.wait_for("byId('detail').clientHeight > 200");
        page.value("byId('detail').scrollTop = 50");
        page.press("/");
        page.type_text("x");
        page.press("Enter");
        page.expect("#detail .notice", "characters 1 to 100,000 of 150,013");
        assert_eq!(page.value("byId('detail').scrollTop"), 0);
    });
}

#[test]
fn the_rewrites_that_fired_most_come_first_and_no_two_passes_share_a_colour() {
    with_report(&["samples/triton-rms-norm.log.xz"], "", |page, _| {
        assert_eq!(page.text("#rewrites [aria-sort=descending]"), "fired");
        page.click("#rewrites .more");
        let cells = "[...document.querySelectorAll('#rewrites td[data-title=fired]')]";
        let fired = page.value(&format!("{cells}.map((it) => +it.textContent.replace(',', ''))"));
        let fired: Vec<u64> = serde_json::from_value(fired).unwrap();
        assert!(fired.len() > 20 && fired.is_sorted_by(|a, b| a >= b), "{fired:?}");

        let [passes, colours] = ["it.title.split(',')[0]", "it.style.getPropertyValue('--pass')"]
            .map(|key| {
                let links = "[...document.querySelectorAll('.bar a[style*=rgb]')]";
                page.value(&format!("new Set({links}.map((it) => {key})).size")).as_u64().unwrap()
            });
        assert!(passes > 15 && passes == colours, "{passes} passes have {colours} colours");
    });
}

#[test]
fn a_file_that_was_cut_short_says_so() {
    with_report(&[SPILLS], "", |page, file| {
        assert_eq!(page.value("byId('status').hidden"), true);
        let whole = fs::read_to_string(file).unwrap();
        let parts = ["\"use strict\"", "id=\"data-head\"", "id=\"data-texts\""];
        for part in parts {
            fs::write(file, &whole[..whole.find(part).unwrap() + part.len() + 1]).unwrap();
            page.load(file.path(), "");
            page.expect("#status", "cut short");
            page.expect_in_sight("#status");
        }
        fs::write(file, &whole[..whole.len() - 1000]).unwrap();
        page.load(file.path(), "");
        page.expect("#status", "cut short");
    });
}
