use super::{Listing, Source, extract, import};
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
    let source = |&(path, text): &(&str, &str)| Source { path: path.into(), text: text.into() };
    describe(extract(&files.iter().map(source).collect::<Vec<_>>(), &|| {}))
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
