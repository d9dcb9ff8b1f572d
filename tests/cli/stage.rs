//! What every view gets from the one analysis stage, whatever else is asked of that.

use crate::support::{passtrace, sample};

#[test]
fn a_line_is_scored_while_lines_wait_for_their_rule() {
    let args = ["explain", "--scores", "--line=9693", "--format=json"];
    let log = sample("x86-spills.log.xz");
    let plain = passtrace(&args, &log).expect_status(0).json();
    assert_ne!(plain["candidates"], serde_json::json!([]));
    assert_eq!(passtrace(&[&args[..], &["--rule=*"]].concat(), &log).json(), plain);
}

#[test]
fn a_refused_filter_leaves_no_half_of_a_json_value() {
    let args = ["rewrites", "--list", "--format=json", "samples/x86-shares.log.xz"];
    let refused = passtrace(&[&args[..], &["--pass=nosuch"]].concat(), "");
    assert_eq!(refused.expect_error("no pass is named").stdout, "");
    let partly = passtrace(&[&args[..], &["--pass=nosuch,dagcombine"]].concat(), "");
    assert_eq!(partly.expect_status(2).json()["rewrites"][0]["pass"], "dagcombine");
}

/// `%2` goes on the queue while `%1` is allocated. Only as a piece of `%1` may it stand for that.
#[test]
fn an_evicted_register_is_no_piece_of_the_one_that_evicts_it() {
    let last_step = |eviction: &str| {
        let log = format!(
            "# Machine code for function f: NoPHIs, TracksLiveness\n\
             0B\tbb.0 (%ir-block.0):\n\
             16B\t  %1:gr32 = MOV32ri 7\n\
             # End machine code for function f.\n\
             selectOrSplit GR32:%1 [16r,32r:0) 0@16r  weight:1.0\n\
             {eviction}\
             queuing new interval: %2 [16r,32r:0) 0@16r  weight:0.5\n\
             ********** REGISTER MAP **********\n\
             [%2 -> $eax] GR32\n\
             0B\tbb.0 (%ir-block.0):\n\
             48B\t  %2:gr32 = MOV32ri 9\n"
        );
        let followed = passtrace(&["follow", "--line=3", "--format=json"], log).json();
        followed["lineages"][0]["steps"].as_array().unwrap().last().unwrap()["value"].clone()
    };
    assert_eq!(last_step(""), "%2");
    assert_eq!(last_step("unassigning %2 from $eax: AH AL HAX\n"), "%1");
}
