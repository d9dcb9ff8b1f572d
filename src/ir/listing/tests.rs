use super::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn read(notation: Notation, text: &str) -> Vec<Statement> {
    let mut aliases = Aliases::default();
    let (definitions, lines): (Vec<_>, Vec<_>) = text.lines().partition(|it| it.starts_with('#'));
    for (name, value) in definitions.iter().filter_map(|it| it.split_once(" = ")) {
        aliases.define(name, value);
    }
    statements(notation, (1..).zip(lines), &aliases)
}

/// The removed lines, and then the added ones.
fn edited(notation: Notation, old: &str, new: &str) -> [Vec<String>; 2] {
    let sides = [old, new].map(|text| read(notation, text));
    let edits = compare(&sides[0], &sides[1]).edits;
    [0, 1].map(|side| {
        let edited = edits.iter().flat_map(|edit| &sides[side][edit[side].clone()]);
        edited.map(|it| it.text.to_string()).collect()
    })
}

/// An opcode, and two operands that index the earlier values.
type Instruction = (usize, usize, usize);
const OPCODES: [&str; 3] = ["add", "mul", "xor"];
const ARGUMENTS: usize = 2;

/// A function whose values, blocks and metadata take their numbers from `numbers`.
fn printed(notation: Notation, body: &[Instruction], numbers: &[usize]) -> Vec<String> {
    let (x, y) = (numbers[0], numbers[1]);
    let mut lines = vec![match notation {
        Notation::Ir => format!("define i32 @f(i32 %{x}, i32 %{y}) #{x} {{"),
        Notation::Machine => format!("%{x}:gr32, %{y}:gr32 = ARGUMENTS"),
        Notation::Dag => format!("t{x}: t{y} = Arguments"),
        Notation::Mlir => {
            format!("func.func @f(%arg{x}: i32, %arg{y}: i32) {{").replace("%arg", "%")
        }
    }];
    for (index, &(opcode, a, b)) in body.iter().enumerate() {
        let (known, opcode) = (index + ARGUMENTS, OPCODES[opcode % OPCODES.len()]);
        let (own, a, b) = (numbers[known], numbers[a % known], numbers[b % known]);
        let block = numbers[numbers.len() - 1 - index];
        let (line, jump) = match notation {
            Notation::Ir => (
                format!("%{own} = {opcode} i32 %{a}, %{b}, !dbg !{block}"),
                format!("br label %{block}\n{block}:  ; preds = %{own}"),
            ),
            Notation::Machine => (
                format!("%{own}:gr32 = {opcode} %{a}:gr32, %{b}:gr32, debug-location !{block}"),
                format!("JMP_1 %bb.{block}\nbb.{block}.next:"),
            ),
            Notation::Dag => (format!("t{own}: i32 = {opcode} t{a}, t{b}"), String::new()),
            Notation::Mlir => (
                format!("%{own} = arith.{opcode} %{a}, %{b} : i32 loc(#loc{block})"),
                format!("cf.br ^bb{block}\n^bb{block}:  // pred: ^bb{own}"),
            ),
        };
        lines.push(if index % 5 == 4 { format!("{line}\n{jump}") } else { line });
    }
    lines
}

fn notations() -> impl Strategy<Value = Notation> {
    proptest::sample::select(&[Notation::Ir, Notation::Machine, Notation::Dag, Notation::Mlir][..])
}

fn bodies() -> impl Strategy<Value = Vec<Instruction>> {
    proptest::collection::vec((0..3_usize, 0..64_usize, 0..64_usize), 1..40)
}

fn numberings() -> impl Strategy<Value = Vec<usize>> {
    Just((0..100).collect::<Vec<_>>()).prop_shuffle()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn renumbering_is_no_change(notation in notations(), body in bodies(), old in numberings(), new in numberings()) {
        let [old, new] = [old, new].map(|numbers| printed(notation, &body, &numbers).join("\n"));
        prop_assert_eq!(edited(notation, &old, &new), [[""; 0]; 2]);
        prop_assert_eq!(fingerprint(&read(notation, &old)), fingerprint(&read(notation, &new)));
    }

    #[test]
    fn one_edited_instruction_is_exactly_that_line(
        notation in notations(),
        body in bodies(),
        old in numberings(),
        new in numberings(),
        at in 0..40_usize,
        edits_opcode: bool,
    ) {
        let (at, mut changed) = (at % body.len(), body.clone());
        *if edits_opcode { &mut changed[at].0 } else { &mut changed[at].1 } += 1;
        // Of two neighbours that are the same, either may be called the edited one.
        let operation = |body: &[Instruction], at: usize| {
            body.get(at).map(|&(opcode, a, b)| (opcode % OPCODES.len(), a % (at + ARGUMENTS), b % (at + ARGUMENTS)))
        };
        let neighbours = [at.wrapping_sub(1), at + 1].map(|it| operation(&body, it));
        prop_assume!([&body, &changed].iter().all(|it| !neighbours.contains(&operation(it, at))));
        let [old, new] = [(&body, old), (&changed, new)].map(|(body, it)| printed(notation, body, &it));
        let expected = [&old, &new].map(|lines| vec![lines[at + 1].lines().next().unwrap()]);
        prop_assert_eq!(edited(notation, &old.join("\n"), &new.join("\n")), expected);
    }
}

#[test]
fn of_lines_with_one_shape_the_right_one_is_removed() {
    let old = "%1 = alloca i32\n%2 = alloca i32\n%3 = alloca i32\n\
               store i32 1, ptr %1\nstore i32 2, ptr %2\nstore i32 3, ptr %3";
    let new = "%1 = alloca i32\n%2 = alloca i32\nstore i32 1, ptr %1\nstore i32 3, ptr %2";
    assert_eq!(
        edited(Notation::Ir, old, new),
        [vec!["%2 = alloca i32", "store i32 2, ptr %2"], vec![]]
    );
}

#[test]
fn an_alias_counts_as_what_it_stands_for() {
    let old = "#b = #x.b<{size = 1}>\n%0 = x.make : tensor<4xf32, #b>";
    let renamed = "#b = #x.b<{size = 2}>\n#b1 = #x.b<{size = 1}>\n%0 = x.make : tensor<4xf32, #b1>";
    let spelt_out = "%0 = x.make : tensor<4xf32, #x.b<{size = 1}>>";
    assert_eq!(edited(Notation::Mlir, old, renamed), [[""; 0]; 2]);
    assert_eq!(edited(Notation::Mlir, old, spelt_out), [[""; 0]; 2]);
    assert_eq!(edited(Notation::Mlir, old, &old.replace("= 1", "= 2"))[1].len(), 1);
}

#[test]
fn sibling_regions_may_use_the_same_names() {
    let function = |first_loop: &str| {
        format!(
            "f @f(%a: i32) {{\nfor %i = %a {{\n{first_loop}\n}}\nfor %i = %a {{\n%0 = neg %i\nuse %0\n}}\n}}"
        )
    };
    let (old, new) = (function("%0 = abs %i\nuse %0"), function("%0 = one\n%1 = abs %i\nuse %1"));
    assert_eq!(edited(Notation::Mlir, &old, &new), [vec![], vec!["%0 = one"]]);
}

#[test]
fn only_the_changed_words_are_marked() {
    let old = read(Notation::Ir, "%2 = load i32, ptr %p\n%3 = mul nsw i32 %2, 8, !dbg !4");
    let new = read(Notation::Ir, "%5 = load i32, ptr %p\n%6 = shl nsw i32 %5, 3, !dbg !9");
    let aliases = Aliases::default();
    let sides = [&old, &new].map(|it| Side { statements: &it[1..], aliases: &aliases });
    let [_, (_, marks)] = &changed_words(Notation::Ir, sides, &compare(&old, &new))[0];
    let words: Vec<_> = marks.iter().map(|mark| &new[1].text[mark.clone()]).collect();
    assert_eq!(words, ["shl", "3"]);
}
