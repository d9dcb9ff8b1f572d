use super::*;
use std::cell::RefCell;

const LLVM_21: &str = "LLVM (http://llvm.org/):\n  LLVM version 21.1.8\n";
const CLANG: &str = "Debian clang version 19.1.7\nTarget: x86_64-pc-linux-gnu\n";
const OPT_HELP: &str = "  --O2   - Level 2\n  Optimizations available (use \"-passes=\" for the new pass manager)\n      --aa   - Alias analysis\n      --loop-reduce   - Loop Strength Reduction\n  --mtriple=<string>   - Target\n";
const CLANG_FLAGS: &str = "--start-no-unused-arguments -mllvm -debug -mllvm -debug-pass=Executions -Xclang -fdebug-pass-manager --end-no-unused-arguments";

/// The plan, and how often the tool was run for it.
fn planned(command: &str, script: &str, version: &str, help: &str) -> (Plan, usize) {
    let tools = Tools::builtin();
    let words = Words::new(&command.split(' ').map(OsString::from).collect::<Vec<_>>(), &tools);
    let runs = RefCell::new(0);
    let ask = |question: &[String]| {
        *runs.borrow_mut() += 1;
        if question == ["--help"] { help } else { version }.to_owned()
    };
    (plan(&tools, &words, Some(script.into()), &[], &ask), runs.into_inner())
}

fn arguments(plan: &Plan) -> String {
    plan.arguments.join(" ".as_ref()).into_string().unwrap()
}

#[track_caller]
fn check(command: &str, version: &str, expected: &str) {
    assert_eq!(arguments(&planned(command, "", version, OPT_HELP).0), expected);
}

#[test]
fn each_tool_gets_its_markers() {
    check("bin/llc-21 x.ll", LLVM_21, "x.ll -debug -debug-pass=Executions");
    check("opt -O2 --mtriple=arm", LLVM_21, "-O2 --mtriple=arm -debug -debug-pass-manager");
    check("llvm-bolt a.out", LLVM_21, "a.out -debug --no-threads");
    check("lli x.ll word", LLVM_21, "-debug x.ll word");
    check("mlir-opt x.mlir", LLVM_21, "-debug --mlir-disable-threading x.mlir");
    check("cc -c -- x.c", CLANG, &format!("-c {CLANG_FLAGS} -- x.c"));
    check("clang-cl.exe x.c /link -debug", CLANG, &format!("x.c {CLANG_FLAGS} /link -debug"));
    let llvm = "-mllvm -debug -mllvm -debug-pass=Executions";
    check("clang -cc1", "", &format!("-cc1 {llvm} -fdebug-pass-manager"));
    check("wasm-ld x.o", "", &format!("x.o {llvm} --lto-debug-pass-manager --threads=1"));
    let mlir = "-mmlir --mlir-disable-threading";
    check("flang-new x.f", "", &format!("x.f {llvm} {mlir} -Xflang -fdebug-pass-manager"));
}

#[test]
fn opt_with_a_legacy_pass_gets_the_legacy_markers() {
    check("opt -loop-reduce", LLVM_21, "-loop-reduce -debug -debug-pass=Executions");
    check("opt -passes=loop-reduce", LLVM_21, "-passes=loop-reduce -debug -debug-pass-manager");
    check("opt -aa", "LLVM version 13.0.1", "-aa -debug -debug-pass-manager");
}

#[test]
fn no_option_is_given_twice() {
    check("llc --debug -debug-pass=Details", LLVM_21, "--debug -debug-pass=Details");
    check("rustc -C llvm-args=-debug", "", "-C llvm-args=-debug -Zno-parallel-backend");
}

#[test]
fn link_time_optimisation_gets_the_flags_of_the_target_s_linker() {
    let flags = |command| arguments(&planned(command, "", CLANG, "").0);
    assert!(flags("clang -flto=thin x.o -Wl,-plugin-opt=O3").contains(" -Wl,-plugin-opt=-debug,"));
    assert!(flags("clang -flto -target arm64-apple-macos x.o").contains(" -Wl,-mllvm,-debug,"));
    assert!(flags("clang -flto --target=x86_64-windows-msvc x.o").contains(" -Wl,-mllvm:-debug,"));
    for command in ["clang -flto -c x.c", "clang x.o", "clang -flto -fno-lto x.o"] {
        assert!(flags(command).ends_with(CLANG_FLAGS), "{command}");
    }
}

#[test]
fn a_purpose_turns_its_rows_on_and_fills_them_in() {
    let tools = Tools::builtin();
    let narrow = [Purpose { name: "narrow", value: "a,b".into() }];
    let planned = |command: &str| {
        let words = Words::new(&command.split(' ').map(OsString::from).collect::<Vec<_>>(), &tools);
        plan(&tools, &words, Some(String::new()), &narrow, &|_| LLVM_21.to_owned())
    };
    assert!(arguments(&planned("llc x.ll")).contains(" -debug-only=a,b"));
    assert_eq!(planned("llc x.ll").served, ["narrow"]);
    assert!(planned("llc -debug-only=isel").served.is_empty());
}

#[test]
fn only_a_tool_that_has_the_flag_loses_its_threads() {
    let help = "  --mlir-disable-threading  - Disable multi-threading within MLIR";
    let flags = |command, script, help| arguments(&planned(command, script, LLVM_21, help).0);
    assert_eq!(flags("tco x", "", help), "-debug --mlir-disable-threading x");
    assert_eq!(flags("iree-opt x", "#!/bin/python\n", ""), "-debug --mlir-disable-threading x");
    assert_eq!(flags("my-opt x", "", OPT_HELP), "-debug x");
}

#[test]
fn wrappers_are_looked_through() {
    for wrappers in [
        "env -i -u llc A=1",
        "timeout -s KILL 5",
        "/usr/bin/nice -n 5",
        "nice -5 ccache max_size=1G",
        "timeout --signal=INT 1m env -- A=opt",
    ] {
        check(&format!("{wrappers} llc x.ll"), LLVM_21, "x.ll -debug -debug-pass=Executions");
    }
}

#[test]
fn a_script_is_asked_only_if_it_has_a_tool_s_very_name() {
    for (command, script, expected) in [
        ("python3.12 x.py", "", "x.py"),
        ("bash x.sh", "", "x.sh"),
        ("./test-llc.py x", "#!/bin/python\n", "x"),
        ("./train x", "#!/usr/bin/env python3\n", "x"),
        ("./build.sh x", "#!/bin/sh\n", "-debug x"),
        ("./run-llc.sh x", "#!/bin/sh\n", "x -debug -debug-pass=Executions"),
    ] {
        let (plan, runs) = planned(command, script, LLVM_21, "");
        assert_eq!((&arguments(&plan)[..], runs), (expected, 0), "{command}");
    }
    assert_eq!(planned("llc-21 x", "#!/bin/sh\n", LLVM_21, "").0.release, Some(21));
}

#[test]
fn an_isolated_python_gets_a_warning() {
    let warnings = |command| planned(command, "", "", "").0.warnings.len();
    assert_eq!(
        ["python -u -I x.py", "python x.py -I", "python -Werror x.py"].map(warnings),
        [1, 0, 0]
    );
}

#[test]
fn the_release_comes_from_the_version() {
    let release = |version| planned("tool", "", version, "").0.release;
    assert_eq!(release(LLVM_21), Some(21));
    assert_eq!(release("Debian LLD 19.1.7 (compatible with GNU linkers)"), Some(19));
    assert_eq!(release("rustc 1.95.0\nLLVM version: 22.1.2"), Some(22));
    assert_eq!(release("flang version 20.1.0"), Some(20));
    assert_eq!(release("Apple clang version 15.0.0"), None);
}

#[test]
fn a_tool_without_assertions_is_asked_for_its_dumps_alone() {
    let tools = Tools::builtin();
    let with = |command: &str, options: &str| {
        let words = Words::new(&command.split(' ').map(OsString::from).collect::<Vec<_>>(), &tools);
        let ask = |question: &[String]| {
            if question == ["--version"] { LLVM_21 } else { options }.to_owned()
        };
        arguments(&plan(&tools, &words, Some(String::new()), &[Purpose::named("changes")], &ask))
    };
    for command in ["mlir-opt x.mlir", "triton-opt x.mlir", "opt x.ll", "llc x.ll"] {
        let has_debug = |options| with(command, options).split(' ').any(|it| it == "-debug");
        assert!(
            !has_debug("--debug-pass=") && has_debug("--debug-pass= --debug-only="),
            "{command}"
        );
        assert!(with(command, "--debug-pass=").contains("after-all"), "{command}");
    }
}
