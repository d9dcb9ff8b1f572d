//! Telling a run's release and target.

use super::*;

#[test]
fn a_site_is_not_chosen_for_what_it_said_in_another_release() {
    let log = "FnSpecialization: Found interesting parameter a\n\
               FnSpecialization: Found interesting parameter b\n\
               FnSpecialization: Found interesting argument a : plus\n";
    let model = Model::new(CatalogChoice { release: Some(21), ..Default::default() }).unwrap();
    let decoded = decode(&model, log);
    assert!(decoded.lines().last().unwrap().contains(":913 "), "{decoded}");
}

#[test]
fn a_dump_that_every_release_prints_points_to_no_old_one() {
    let log = sample("opt-loops");
    let costs = log.split_inclusive('\n').skip_while(|line| !line.contains("NumConstantArgs"));
    let model = Model::new(CatalogChoice::default()).unwrap();
    let (mut decoder, mut sink) = (Decoder::new(&model, None), |_: &Line<'_>| Ok(()));
    decoder.feed(costs.take(13).collect::<String>().as_bytes(), &mut sink).unwrap();
    assert_eq!(decoder.finish(&mut sink).unwrap().release, Some(model.possible_releases()[0]));
}

#[test]
fn with_no_release_to_tell_lines_do_not_wait_for_one() {
    let choice = CatalogChoice { no_builtin: true, ..Default::default() };
    let model = Model::new(choice).unwrap();
    let mut lines = 0;
    let mut sink = |_: &Line<'_>| {
        lines += 1;
        Ok(())
    };
    Decoder::new(&model, None).feed(sample("x86-spills").as_bytes(), &mut sink).unwrap();
    assert!(lines > 0);
}

#[test]
fn a_targets_message_is_certain_only_with_evidence_of_that_target() {
    let model = Model::new(CatalogChoice { release: Some(21), ..Default::default() }).unwrap();
    let log = "ISEL: Starting selection on root node: t5: i16 = add t2, t4\nSelecting: t5: i16 = add t2, t4\n";
    let doubted = decode(&model, log);
    assert!(doubted.lines().last().unwrap().split(' ').next().unwrap().contains('?'), "{doubted}");
}

#[test]
fn a_rule_tells_releases_apart_that_share_another_projects_catalog() {
    assert_eq!(releases_of("G_FADD (opcode 172): 1 type index, 0 imm indices\n"), (19, 19));
    assert_eq!(releases_of("Apply terminal rule for: %3\n").0, 22);
}

#[test]
fn a_pass_that_was_renamed_is_certain_only_with_its_release() {
    let pass = |release| {
        let model = Model::new(CatalogChoice { release, ..CatalogChoice::default() }).unwrap();
        let decoded = decode(&model, "alloc FI(0) at SP[-16]\nalloc FI(1) at SP[-24]\n");
        decoded.split(':').next().unwrap().to_owned()
    };
    let passes = [Some(21), Some(23), None].map(pass);
    assert_eq!(passes, ["prologepilog", "prolog-epilog", "prolog-epilog?"]);
}

#[test]
fn each_run_has_its_own_release() {
    let model = Model::new(CatalogChoice::default()).unwrap();
    let run = |opcode| {
        let verified = format!("G_FADD (opcode {opcode}): 1 type index, 0 imm indices");
        format!("Args: llc -debug a.ll\n{verified}\nInline spilling GR64:%9 [80r,304r:0)\n")
    };
    let (of_19, of_13) = (run(172), run(149));
    assert_ne!(decode(&model, &of_19).lines().last(), decode(&model, &of_13).lines().last());
    let joined = decode(&model, &format!("{of_19}{of_13}"));
    assert_eq!(joined, decode(&model, &of_19) + &decode(&model, &of_13));
}

/// The oldest and the newest release that `log` fits.
fn releases_of(log: &str) -> (u32, u32) {
    let model = Model::new(CatalogChoice::default()).unwrap();
    let (mut decoder, mut sink) = (Decoder::new(&model, None), |_: &Line<'_>| Ok(()));
    decoder.feed(log.as_bytes(), &mut sink).unwrap();
    let fit = decoder.finish(&mut sink).unwrap().fits[0];
    (fit.oldest, fit.newest)
}

#[test]
fn a_helper_that_later_catalogs_lack_says_nothing_against_them() {
    // LLVM 23 prints this too, but its catalog has no `MCFragment::dump`.
    assert!(releases_of("  Align:16 Fill:0 FillLen:1 MaxBytesToEmit:16 Nops\n").1 >= 23);
}

#[test]
fn the_spelling_of_ir_tells_releases_apart() {
    let visiting = |ir| releases_of(&format!("IC: Visiting:   {ir}\n"));
    assert_eq!(visiting("call void @llvm.lifetime.start.p0(i64 4, ptr %x)").1, 21);
    assert_eq!(visiting("call void @llvm.lifetime.start.p0(ptr %x)").0, 22);
    assert_eq!(visiting("%y = fmul float %x, f0x3FB8AA3B").0, 23);
    assert_eq!(releases_of("Try combining %2:_(i32) = G_ADD %0:_, %1:_\n").0, 23);
}
