use super::{Extracted, Listing, Source, extract, import};
use crate::catalog::Catalog;
use insta::assert_snapshot;

/// The catalog's text without its first and last lines, and then the notes.
fn describe((catalog, notes): (Catalog, Vec<super::Note>)) -> String {
    let mut written = Vec::new();
    catalog.write(&mut written).unwrap();
    assert_eq!(Catalog::read(&written[..]).unwrap(), catalog);
    let written = String::from_utf8(written).unwrap();
    let rows = written.lines().skip(1).filter(|row| !["", "end"].contains(row)).map(str::to_owned);
    rows.chain(notes.iter().map(|note| format!("note: {note}"))).collect::<Vec<_>>().join("\n")
}

fn tree(files: &[(&str, &str)]) -> String {
    remembering(files, &[]).0
}

/// As `tree`, and also gives the memory for the next extraction.
fn remembering(files: &[(&str, &str)], memory: &[u8]) -> (String, Vec<u8>) {
    let sources: Vec<_> = files.iter().map(|(path, text)| Source::in_memory(path, text)).collect();
    let (Extracted { catalog, skipped, open_passes, missed }, memory) =
        extract(&sources, memory, &|| {});
    (describe((catalog, [skipped, open_passes, missed].concat())), memory)
}

/// What the statements of one function print.
fn messages(statements: &str) -> String {
    let file = format!(
        "#define DEBUG_TYPE \"p\"\nvoid run(Function &F, Function *Callee) {{ {statements} }}"
    );
    let described = tree(&[("P.cpp", &file)]);
    described.lines().skip(4).map(str::trim).collect::<Vec<_>>().join("\n")
}

fn listing(text: &str) -> String {
    let listing = Listing { name: "sites.txt", pass: "p", file: "P.cpp", function: None };
    describe(import(text.as_bytes(), &listing).unwrap())
}

#[test]
fn a_site_has_its_first_line_and_its_function_with_the_class() {
    let file = r#"#define DEBUG_TYPE "spill"
        namespace { struct Spiller {
          void inside() { LLVM_DEBUG(dbgs() << "in\n"); }
        }; }
        template <typename T> void Spiller::outside(T X) const {
          LLVM_DEBUG(dbgs()
                     << "out " "of " "line\n");
        }
        Spiller::Spiller(int N) : Size{N}, Count(0) { DEBUG(dbgs() << "made\n"); }"#;
    assert_snapshot!(tree(&[("S.cpp", file)]), @r#"
    file "S.cpp"
    pass "spill"
    function "Spiller::inside"
    site 3
      say ^$ "in"
    function "Spiller::outside"
    site 6
      say ^$ "out of line"
    function "Spiller::Spiller"
    site 9
      say ^$ "made"
    "#);
}

#[test]
fn comments_strings_and_dead_branches_hold_no_sites() {
    let file = r#"#define DEBUG_TYPE "p"
        void run() {
          // LLVM_DEBUG(dbgs() << "comment\n");
          const char *Text = R"x(LLVM_DEBUG(dbgs() << "raw )");)x";
        #if 0
          LLVM_DEBUG(dbgs() << "dead\n");
        #endif
          LLVM_DEBUG(dbgs() << "a ) in text" << ')' << '\n');
        }"#;
    assert_snapshot!(tree(&[("P.cpp", file)]), @r#"
    file "P.cpp"
    pass "p"
    function "run"
    site 8
      say ^$ "a ) in text)"
    "#);
}

#[test]
fn the_pass_may_be_redefined_pasted_or_given() {
    let file = r#"#define NAME "one"
        #define DEBUG_TYPE NAME
        #define DUMP(X) DEBUG_WITH_TYPE(DEBUG_TYPE "-dump", X)
        void a() { LLVM_DEBUG(dbgs() << "a\n"); }
        void b() { DUMP(dbgs() << "b\n"); }
        #undef DEBUG_TYPE
        #define DEBUG_TYPE "two"
        void c() { LLVM_DEBUG(dbgs() << DEBUG_TYPE ": c\n"); }
        void d() { DEBUG_WITH_TYPE("three", dbgs() << "d\n"); }"#;
    assert_snapshot!(tree(&[("P.cpp", file)]), @r#"
    file "P.cpp"
    pass "one"
    function "a"
    site 4
      say ^$ "a"
    pass "one-dump"
    function "b"
    site 5
      say ^$ "b"
    pass "two"
    function "c"
    site 8
      say ^$ "two: c"
    pass "three"
    function "d"
    site 9
      say ^$ "d"
    "#);
}

#[test]
fn a_site_in_a_header_has_the_pass_of_each_includer() {
    let files = [
        ("A.cpp", "#define DEBUG_TYPE \"a\"\n#include \"List.h\"\n"),
        ("B.cpp", "#define DEBUG_TYPE \"b\"\n#include \"List.h\"\n"),
        ("List.h", "inline void push() { LLVM_DEBUG(dbgs() << \"ADD\\n\"); }"),
    ];
    assert_snapshot!(tree(&files), @r#"
    file "List.h"
    pass "a" "A.cpp"
    or-pass "b" "B.cpp"
    function "push"
    site 1
      say ^$ "ADD"
    "#);
}

#[test]
fn a_call_is_followed_into_the_helper_that_prints() {
    let file = r#"#define DEBUG_TYPE "p"
        void Intervals::print(raw_ostream &OS) const { OS << "** INTERVALS **\n" << Size << " in all\n"; }
        void Intervals::dump() const { print(dbgs()); }
        void Intervals::run() { LLVM_DEBUG(dump()); }"#;
    assert_snapshot!(tree(&[("P.cpp", file)]), @r#"
    file "P.cpp"
    pass "p"
    function "Intervals::run"
    site 4
      say ^$>* "{}"
      call first "Intervals::dump"
    helper "Intervals::dump"
      call first "Intervals::print"
    helper "Intervals::print"
      say ^ "** INTERVALS **"
      say +$ "{} in all"
    "#);
}

#[test]
fn a_helper_s_own_printing_macro_is_expanded() {
    let file = r#"#define DEBUG_TYPE "p"
        void printStats(raw_ostream &OS) {
        #define STAT(x) OS << #x ": " << x << "\n"
          STAT(Cost);
        }
        void run() { LLVM_DEBUG(printStats(dbgs())); }"#;
    let catalog = tree(&[("P.cpp", file)]);
    assert!(catalog.contains(r#"say ^$ "Cost: {}""#), "{catalog}");
}

#[test]
fn branches_and_conditionals_give_a_wording_each() {
    let statement = r#"LLVM_DEBUG({ dbgs() << (Ok ? "Kept" : "Lost") << " it"; if (N) dbgs() << " twice"; dbgs() << "\n"; });"#;
    assert_snapshot!(messages(statement), @r#"
    say ^$ "Kept it twice"
    say ^$ "Lost it twice"
    say ^$ "Kept it"
    say ^$ "Lost it"
    "#);
}

#[test]
fn format_strings_become_holes() {
    let statement = r#"LLVM_DEBUG(dbgs() << format("%5.2f%% of %u\n", A, B) << formatv("at {0:x} {{or} {1}\n", C, D));"#;
    assert_snapshot!(messages(statement), @r#"
    say ^ "{}% of {}"
    say +$ "at {} {{or}} {}"
    "#);
}

#[test]
fn a_loop_prints_later_lines_and_a_missing_newline_leaves_the_end_open() {
    let statement = r#"LLVM_DEBUG({ dbgs() << "\nUses:\n"; for (unsigned U : Uses) dbgs().indent(2) << "use " << U << '\n'; dbgs() << "Into:"; });"#;
    assert_snapshot!(messages(statement), @r#"
    say n^ "Uses:"
    say + " use {}"
    say +$> "Into:"
    "#);
}

#[test]
fn only_the_name_of_the_function_being_compiled_is_a_function_hole() {
    let statement = r#"LLVM_DEBUG(dbgs() << "Inlining " << Callee->getName() << " into " << F.getName() << "\n");"#;
    assert_snapshot!(messages(statement), @r#"say ^$ "Inlining {} into {f}""#);
}

#[test]
fn nesting_past_the_limit_is_reported() {
    let file =
        format!("void f() {{ LLVM_DEBUG({}1{}); }}", "(".repeat(100_000), ")".repeat(100_000));
    assert_snapshot!(tree(&[("Deep.cpp", &file)]), @r#"note: Deep.cpp:1: file skipped: nested deeper than 200 levels, the limit"#);
}

#[test]
fn macros_that_multiply_without_end_are_reported() {
    let doubling = |n: u32| format!("#define M{}(X) M{n}(X) M{n}(X)\n", n + 1);
    let macros: String = (0..60).map(doubling).collect();
    let file = format!("#define M0(X) LLVM_DEBUG(X);\n{macros}void f() {{ M60(dbgs() << \"x\") }}");
    assert_snapshot!(tree(&[("Bomb.cpp", &file)]), @r#"note: Bomb.cpp:62: file skipped: its macros expand past 2000000 tokens, the limit"#);
}

#[test]
fn a_listing_keeps_wordless_and_cut_off_sites_and_reports_what_it_skips() {
    let text = "Searched for DEBUG\n\
        12 #include \"llvm/Support/Debug.h\"\n\
        40 DEBUG({ in spill()\n\
        52 DEBUG(dbgs() << \"Tracing \" << Reg << ':' in trace()\n\
        60 dbgs() << \"bare\\n\"; in trace()\n";
    assert_snapshot!(listing(text), @r#"
    file "P.cpp"
    pass "p"
    function "spill"
    site 40
      say ^$>* "{}"
    function "trace"
    site 52
      say ^$>* "Tracing {}:{}"
    site 60
      say ^$ "bare"
    note: sites.txt:1: skipped: no line number
    note: sites.txt:2: skipped: no debug macro
    "#);
}

#[test]
fn grep_output_with_context_gives_whole_statements() {
    let text = "P.cpp:7:  LLVM_DEBUG(dbgs() << \"one \" << N\n\
        P.cpp-8-             << \" two\\n\");\n\
        --\n\
        Q.cpp:9:  LLVM_DEBUG(dbgs() << \"other\\n\");\n";
    assert_snapshot!(listing(text), @r#"
    file "P.cpp"
    pass "p"
    site 7
      say ^$ "one {} two"
    note: sites.txt:4: skipped: it is from another file, and a listing is of one
    "#);
}

#[test]
fn each_file_format_reads_back_as_it_is_written() {
    let text = include_str!("../../tests/formats/version-2.catalog");
    let mut written = Vec::new();
    Catalog::read(text.as_bytes()).unwrap().write(&mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), text);
}

#[test]
fn ldbg_takes_a_level_a_pass_or_both_and_ends_its_line() {
    let file = r#"#define DEBUG_TYPE "p"
        #define FULL_LDBG() LDBG(4)
        void run() {
          LDBG() << "plain " << n;
          if (x) LDBG(2) << "two\nlines"; else FULL_LDBG() << "wrapped";
          LDBG("q") << "typed";
          LDBG("r", 3) << "both";
        }"#;
    assert_snapshot!(tree(&[("P.cpp", file)]), @r#"
    file "P.cpp"
    pass "p"
    function "run"
    site 4
      say ^$s "plain {}"
    site 5
      say ^s "two"
      say +$s "lines"
    site 5
      say ^$s "wrapped"
    pass "q"
    site 6
      say ^$s "typed"
    pass "r"
    site 7
      say ^$s "both"
    "#);
}

#[test]
fn ldbg_without_a_debug_type_has_its_file_as_pass_whatever_its_header_defines() {
    let files = [
        ("lib/Builders.cpp", "#include \"DebugLog.h\"\nvoid fold() { LDBG() << \"Folded\"; }"),
        ("DebugLog.h", "#define LDBG() STREAM_AND_TYPE(llvm::dbgs(), DEBUG_TYPE)"),
    ];
    assert_snapshot!(tree(&files), @r#"
    file "lib/Builders.cpp"
    pass "Builders.cpp"
    function "fold"
    site 2
      say ^$s "Folded"
    "#);
}

#[test]
fn ldbg_os_prints_what_its_callback_does() {
    let statement = r#"LDBG_OS(2, [&, n](raw_ostream &out) {
        out << "Erasing ["; llvm::interleaveComma(dead, out); out << "]"; });"#;
    assert_snapshot!(messages(statement), @r#"say ^$s "Erasing [{}]""#);
}

#[test]
fn a_files_own_wrappers_keep_their_prefix() {
    let header = r#"#define DBGS() (llvm::dbgs() << "[" DEBUG_TYPE "]: ")
        #define LDBG(X) LLVM_DEBUG(DBGS() << X << "\n")"#;
    let file = r#"#include "Log.h"
        #define DEBUG_TYPE "p"
        void run() {
          LDBG("Tiled by " << size);
          LLVM_DEBUG(DBGS() << "Fused\n");
        }"#;
    assert_snapshot!(tree(&[("Log.h", header), ("P.cpp", file)]), @r#"
    file "P.cpp"
    pass "p"
    function "run"
    site 4
      say ^$ "[p]: Tiled by {}"
    site 5
      say ^$ "[p]: Fused"
    "#);
}

#[test]
fn a_loggers_lines_have_any_indent_and_are_stated_if_its_stream_is() {
    let statements = r#"const char *rule = "//===--===//\n"; Operation *op = next();
        LLVM_DEBUG({ logger.startLine() << rule; logger.startLine() << "At (" << op << ")";
                     logger.getOStream() << " {\n"; logger.indent(); });"#;
    assert_snapshot!(messages(statements), @r#"
    say ^ "{i}//===--===//"
    say +$ "{i}At ({}) {{"
    "#);
    assert_snapshot!(messages(&format!("raw_ldbg_ostream os{{prefix, dbgs()}}; {statements}")), @r#"
    say ^s "{i}//===--===//"
    say +$s "{i}At ({}) {{"
    "#);
}

#[test]
fn a_string_variable_that_changes_is_a_hole() {
    let statements = r#"const char *Why = "cost"; if (Big) Why = "size"; LLVM_DEBUG(dbgs() << "Not for " << Why << "\n");"#;
    assert_snapshot!(messages(statements), @r#"say ^$ "Not for {}""#);
}

#[test]
fn a_bare_print_for_assertions_is_a_site_of_no_pass_unless_a_site_calls_it() {
    let file = r#"#define DEBUG_TYPE "p"
        void run() {
        #ifndef NDEBUG
          auto describe = [&] { dbgs() << "From a lambda\n"; };
          llvm::dbgs() << "Cannot split "; dbgs() << N << "\n";
        #endif
          LLVM_DEBUG(describe(); report());
        }
        #ifndef NDEBUG
        static void report() { dbgs() << "From a helper\n"; }
        void dump() { dbgs() << "For the debugger\n"; }
        #endif"#;
    let catalog = tree(&[("P.cpp", file)]);
    assert_snapshot!(catalog.split_once("\npass").unwrap().0, @r#"
    file "P.cpp"
    no-pass
    function "run"
    site 5
      say ^$ "Cannot split {}"
    "#);
    assert_eq!(catalog.matches("site").count(), 2, "{catalog}");
}

#[test]
fn what_looks_like_debug_output_and_is_not_understood_is_reported() {
    let file = r#"void run() {
          if (Verbose) dbgs() << "Always compiled\n";
          LDBG("A wrapper that is defined elsewhere " << n);
          MY_DEBUG(dbgs() << "Another\n");
          DEBUG_COUNTER(Count, "name", "prints nothing");
        }"#;
    assert_snapshot!(tree(&[("P.cpp", file)]), @"
    note: P.cpp:2: `dbgs()` outside any debug macro or `#ifndef NDEBUG`
    note: P.cpp:3: a debug macro whose definition was not found
    note: P.cpp:4: a debug macro whose definition was not found
    ");
}

#[test]
fn a_macro_with_a_debug_flag_of_its_own_is_one_site() {
    let file = r#"#define DEBUG_TYPE "p"
        #define POLLY_DEBUG(X) if (getPollyDebugFlag()) { X; } else { DEBUG_WITH_TYPE(DEBUG_TYPE, X); }
        void run() { POLLY_DEBUG(dbgs() << "Once\n"); }"#;
    assert_snapshot!(tree(&[("P.cpp", file)]), @r#"
    file "P.cpp"
    pass "p"
    function "run"
    site 3
      say ^$ "Once"
    "#);
}

#[test]
fn an_extraction_from_memory_gives_what_a_fresh_one_does() {
    let mut files = vec![
        ("Log.h", "#include \"Name.h\"\n#define SAY(X) LLVM_DEBUG(dbgs() << \"old \" << X)"),
        ("Name.h", "#define DEBUG_TYPE \"old\""),
        (
            "P.cpp",
            "#include \"Log.h\"\nvoid f(Box B) { SAY(N); LLVM_DEBUG(B.dump());\n#include \"All.def\"\n}",
        ),
        ("Box.cpp", "void Box::dump() { dbgs() << \"An old box\\n\"; }"),
        ("All.def", "SAY(\"thing\");"),
    ];
    let edits = [
        (1, ("Name.h", "#define DEBUG_TYPE \"new\"")),
        (0, ("Log.h", "#include \"Name.h\"\n#define SAY(X) LLVM_DEBUG(dbgs() << \"new \" << X)")),
        (3, ("Box.cpp", "void Box::dump() { dbgs() << \"A new box\\n\"; }")),
        (4, ("All.def", "SAY(\"other thing\");")),
        (1, ("Renamed.h", "#define DEBUG_TYPE \"new\"")),
    ];
    let (mut before, mut memory) = remembering(&files, &[]);
    for (index, edited) in edits {
        files[index] = edited;
        let after;
        (after, memory) = remembering(&files, &memory);
        assert_eq!(after, tree(&files), "{edited:?}");
        assert_ne!(after, std::mem::replace(&mut before, after.clone()), "{edited:?}");
    }
}

#[test]
fn a_file_that_is_remembered_is_not_read() {
    let text = "#define DEBUG_TYPE \"p\"\nvoid f() { LDBG() << \"Kept\"; }";
    let (_, memory) = remembering(&[("P.cpp", text)], &[]);
    let mut gone = Source::on_disk("P.cpp".into(), "no such file".into());
    gone.assume_digest(Source::in_memory("P.cpp", text).digest());
    assert_eq!(extract(&[gone], &memory, &|| {}).0.catalog.site_count(), 1);
}

#[test]
fn a_site_that_only_calls_another_prints_nothing_itself() {
    let file = r#"#define DEBUG_TYPE "p"
        static void logFailure() { LLVM_DEBUG(dbgs() << "Failed\n"); }
        void run() { LLVM_DEBUG(logFailure()); }"#;
    let catalog = tree(&[("P.cpp", file)]);
    assert!(catalog.ends_with("function \"run\"\nsite 3"), "{catalog}");
}
