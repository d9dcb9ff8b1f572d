//! The reasons of the passes on memory, and those of the loop passes that LLVM does not spell out.

use super::{rows, sample};

/// Asserts that each of `expected` begins one of `rows`, in this order, and that there is no other.
#[track_caller]
fn assert_rows(rows: &[String], expected: &[&str]) {
    let is_same = rows.len() == expected.len()
        && rows.iter().zip(expected).all(|(row, it)| row.starts_with(it));
    assert!(is_same, "{rows:#?}");
}

#[test]
fn licm_hoists_and_promotes_and_leaves_an_address_where_it_is() {
    assert_rows(
        &rows("licm", sample("opt-memory.log.xz")),
        &[
            "accumulate | ptr %total | false | not promoted | it may not be safe to load",
            "accumulate | %add = add nsw i32 %scale, 3 | true | hoisted",
            "accumulate | ptr %total | true | promoted",
        ],
    );
}

#[test]
fn gvn_names_what_may_overwrite_a_load() {
    assert_rows(
        &rows("gvn", sample("opt-memory.log.xz")),
        &[
            "reread | load %1 | false | kept | store i32 0, ptr %b may overwrite it",
            "peek | load %0 | false | kept | store i32 1, ptr %a may overwrite it",
            "either | %1 = load i32, ptr %a | true | removed",
            "either | load %.pre | false | kept | store i32 %add, ptr %b",
            "escape | load %0 | false | kept | call void @observe(",
        ],
    );
}

#[test]
fn dse_names_the_store_that_kills_or_the_read_that_keeps_and_sroa_the_escape() {
    assert_rows(
        &rows("dse,sroa", sample("opt-memory.log.xz")),
        &[
            "overwrite | store i32 1, ptr %a | true | removed | store i32 3, ptr %a overwrites",
            "peek | store i32 1, ptr %a | false | kept | %0 = load i32, ptr %b may read it",
            "escape | store i32 1, ptr %shown | false | kept | call void @observe(",
            "escape | %shown = alloca i32 | false | kept in memory | SROA cannot follow its address into call void @observe(",
        ],
    );
}

#[test]
fn a_loop_is_never_called_not_beneficial_where_no_cost_was_weighed() {
    let log = sample("opt-reasons.log.xz");
    assert_rows(
        &rows("vectorize", &log),
        &[
            "pinned | loop | false | not vectorised, interleave 4 | a pragma or an option sets the width to 1",
            "wide | loop | false | not vectorised, interleave 4 | the target's vector registers hold only one 128-bit",
            "lagging | loop | false | not vectorised | %last is carried from one iteration to the next",
            "wrapping | loop | false | not vectorised | its run-time checks are known to fail",
            "chased | loop | false | not vectorised | %node is carried",
        ],
    );
    assert!(
        rows("unroll", &log).last().unwrap().starts_with("chased | loop | true | unrolled by 4 |")
    );
    assert_rows(
        &rows("inline", &log),
        &["clock | tick | false | not inlined | inlining failed, although"],
    );
}
