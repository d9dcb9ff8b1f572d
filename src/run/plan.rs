//! The flags that make each LLVM tool print its debug output, with markers.

use super::tools::TOOLS;
use crate::model::Release;
use std::{ffi::OsString, io, path::Path};

/// A compiler's command, ready to run.
#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    /// The user's arguments, with ours among them.
    pub arguments: Vec<OsString>,
    /// The tool's LLVM release, if it tells.
    pub release: Option<Release>,
}

/// Adds the flags that `program` needs. `ask` gives what it prints when run with other arguments.
pub fn plan(
    program: &Path,
    arguments: &[OsString],
    ask: impl Fn(&[&str]) -> io::Result<String>,
) -> io::Result<Plan> {
    let texts: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let given: Vec<_> = texts.iter().filter_map(|text| option_name(text)).collect();
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let places = TOOLS.tools.iter().filter_map(|tool| Some((tool, tool.name.find(&name)?.start())));
    let named = places.min_by_key(|&(_, place)| place).map(|(tool, _)| tool);
    let version = match named.and_then(|tool| tool.rows("ask").next()) {
        Some(question) => ask(&question.iter().map(String::as_str).collect::<Vec<_>>())?,
        None => ask(&["--version"])?,
    };
    let release = release_in(&version);
    let said =
        TOOLS.tools.iter().find(|tool| tool.rows("says").any(|row| version.contains(&row[0])));
    let Some(tool) = named.or(said) else {
        // `lli` hands its last arguments on.
        let debug = (!given.contains(&"debug")).then(|| "-debug".into());
        return Ok(Plan {
            arguments: debug.into_iter().chain(arguments.to_vec()).collect(),
            release,
        });
    };
    let is_legacy = tool.rows("add-legacy").next().is_some()
        && may_be_legacy(&given, release)
        && names_a_pass(&given, &ask(&["--help"])?);
    // Older releases refuse an option that is given twice.
    let is_new = |flags: &&[String]| {
        let name = flags.last().and_then(|flag| option_name(flag));
        name.is_none_or(|name| !given.contains(&name))
    };
    let added = tool.rows(if is_legacy { "add-legacy" } else { "add" }).filter(is_new).flatten();
    let added = added.filter(|&flag| flag != "-Xclang" || !given.contains(&"cc1"));
    // `-cc1`, `-flavor` and `+nightly` must stay first.
    let place = texts.iter().take_while(|text| *text != "--").count();
    let mut arguments = arguments.to_vec();
    arguments.splice(place..place, added.map(OsString::from));
    Ok(Plan { arguments, release })
}

/// Whether `opt -NAME` would run under the legacy pass manager. Before release 16 it seldom did.
fn may_be_legacy(given: &[&str], release: Option<Release>) -> bool {
    release >= Some(16) && !given.contains(&"passes") && !given.contains(&"p")
}

/// Whether an option is one of the passes that `opt --help` lists.
fn names_a_pass(given: &[&str], help: &str) -> bool {
    let listed = TOOLS.legacy_passes.iter().filter_map(|list| list.captures(help)?.get(1));
    let mut passes = listed.flat_map(|list| list.as_str().lines());
    passes.any(|row| {
        row.split_whitespace()
            .next()
            .and_then(option_name)
            .is_some_and(|pass| given.contains(&pass))
    })
}

fn release_in(version: &str) -> Option<Release> {
    TOOLS.release.as_ref()?.captures(version).filter(|found| found.get(1).is_none())?[2]
        .parse()
        .ok()
}

/// `debug-pass` for `--debug-pass=Details`, also where rustc hands it on.
fn option_name(argument: &str) -> Option<&str> {
    let argument = argument.rsplit("llvm-args=").next()?;
    argument.strip_prefix('-')?.trim_start_matches('-').split('=').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LLVM_21: &str = "LLVM (http://llvm.org/):\n  LLVM version 21.1.8\n";
    const OPT_HELP: &str = "  --O2   - Level 2\n  Optimizations available (use \"-passes=\" for the new pass manager)\n      --aa   - Alias analysis\n      --loop-reduce   - Loop Strength Reduction\n  --mtriple=<string>   - Target\n";

    fn check(command: &str, version: &str, expected: &str) {
        let words: Vec<_> = command.split(' ').map(OsString::from).collect();
        let ask = |arguments: &[&str]| {
            Ok(if arguments == ["--help"] { OPT_HELP } else { version }.to_owned())
        };
        let planned = plan(Path::new(&words[0]), &words[1..], ask).unwrap();
        assert_eq!(planned.arguments.join(" ".as_ref()), expected);
    }

    #[test]
    fn each_tool_gets_its_markers() {
        check("bin/llc-21 x.ll", LLVM_21, "x.ll -debug -debug-pass=Executions");
        check("opt -O2 --mtriple=arm", LLVM_21, "-O2 --mtriple=arm -debug -debug-pass-manager");
        check("llvm-bolt a.out", LLVM_21, "a.out -debug --no-threads");
        check("lli x.ll word", LLVM_21, "-debug x.ll word");
        check("mlir-opt x.mlir", LLVM_21, "-debug x.mlir");
        check(
            "cc -c -- x.c",
            "Debian clang version 19.1.7",
            "-c -mllvm -debug -mllvm -debug-pass=Executions -Xclang -fdebug-pass-manager -- x.c",
        );
        check(
            "clang -cc1",
            "",
            "-cc1 -mllvm -debug -mllvm -debug-pass=Executions -fdebug-pass-manager",
        );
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
        check("rustc -C llvm-args=-debug", "", "-C llvm-args=-debug");
    }

    #[test]
    fn the_release_comes_from_the_version() {
        assert_eq!(release_in(LLVM_21), Some(21));
        assert_eq!(release_in("Debian LLD 19.1.7 (compatible with GNU linkers)"), Some(19));
        assert_eq!(release_in("rustc 1.95.0\nLLVM version: 22.1.2"), Some(22));
        assert_eq!(release_in("Apple clang version 15.0.0"), None);
    }
}
