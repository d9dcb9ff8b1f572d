//! The sections that show the user's own program: each pass's change, and the source.

use super::{SPILLS, with_report};
use crate::support::{clang, command, finish, passtrace};
use std::fs;

#[test]
fn each_change_opens_with_its_reasons_and_they_lead_to_the_log() {
    let listed = passtrace(&["changes", "--format", "json", SPILLS], "").json();
    let listed = listed["changes"].as_array().unwrap();
    let of_blend = listed.iter().filter(|it| it["ir_function"] == "blend").count();
    with_report(&[SPILLS], "", |page, _| {
        assert_eq!(page.text("#changes output"), format!("{} changes", listed.len()));
        let change = "#changes details:has(summary .note)";
        page.click(&format!("{change} summary"));
        page.expect(&format!("{change} pre .first"), "- t");
        page.expect(&format!("{change} pre .second"), "+ t");
        page.expect(&format!("{change} pre span:has(a)"), " → ");
        let words = page.text(&format!("{change} pre a"));
        page.click(&format!("{change} pre a"));
        page.expect(".row.marked .number", words.rsplit(' ').next().unwrap());
        page.expect(".row.marked .words", "setcc");
        page.value("history.back()");
        page.expect_focus(&format!("{change} pre a"));

        page.click("#changes input");
        page.type_text("blend");
        page.expect("#changes output", &format!("{of_blend} of "));
        page.click("#timeline a[href*='function=blend']");
        page.expect("#changes .notice", "changes of blend");
        assert_eq!(page.text("#changes output"), format!("{of_blend} changes"));
    });
}

#[test]
fn the_changed_words_are_marked_after_text_that_is_not_ascii() {
    let dump = |pass: &str, value: u32| {
        format!(
            "; *** IR Dump After {pass} on f ***\ndefine i32 @f(i32 %x) {{\n  \
             %y = call i32 @\"größe<img>\"(i32 %x, i32 {value})\n  ret i32 %y\n}}\n"
        )
    };
    with_report(&[], &(dump("SROAPass", 17) + &dump("GVNPass", 18)), |page, _| {
        page.expect("#changes summary", "GVNPass on f +1 −1");
        page.click("#changes summary");
        page.expect("#changes .second:has(ins)", "größe<img>");
        assert_eq!([page.text("#changes del"), page.text("#changes ins")], ["17", "18"]);
    });
}

const PROGRAM: &str = "\
// </script><img src=x> Only a report with the source has this line.



struct counter { int size; };

void fill(struct counter *c, int *out) {
  /* größe */ for (int i = 0; i < c->size; i++)
    out[i] = i;
}
";

#[test]
fn the_source_goes_in_only_on_request_and_has_each_verdict_under_its_line() {
    let Some(clang) = clang() else { return };
    let folder = tempfile::tempdir().unwrap();
    let (source, log) = (folder.path().join("x.c"), folder.path().join("x.log"));
    fs::write(&source, PROGRAM).unwrap();
    let mut run = command(&["run", "--why", "--save", "x.log", "--", clang, "-O2", "-c", "x.c"]);
    run.current_dir(&folder);
    finish(run, "").expect_status(0);
    let log = log.to_str().unwrap();

    with_report(&[log], "", |page, _| {
        page.expect("#decisions", "loop at x.c:8");
        page.wait_for("document.querySelector('#timeline').hidden");
        assert_eq!(page.value("JSON.stringify(report).includes('Only a report')"), false);
    });
    with_report(&["--with-source", log], "", |page, _| {
        let line = "#source .source-line:has(.missed)";
        page.expect(&format!("{line} .number"), "8");
        page.expect(&format!("{line} .verdicts"), "not vectorised");
        assert_eq!(page.text(&format!("{line} u")), "for");
        page.click("#source .skipped");
        page.expect("#source .source-line", "</script><img src=x> Only a report");
        page.resize(400, 800);
        page.wait_for("document.documentElement.scrollWidth <= innerWidth");
    });
    let notes = || passtrace(&["report", "--with-source", log], "").expect_status(0).stderr;
    assert!(notes().contains("the report holds all of x.c"));
    fs::remove_file(&source).unwrap();
    assert!(notes().contains("x.c was not found, so the report goes without it"));
}
