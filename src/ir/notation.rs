//! Takes a printed value apart: an IR instruction, a DAG node, a machine instruction or an operation.

use serde::Serialize;

/// These two stand for the opcode of a value that is no instruction.
pub const A_VALUE: &str = "(value)";
const A_CONSTANT: &str = "(constant)";

/// These come before an IR opcode.
const CALL_FLAGS: [&str; 3] = ["tail", "musttail", "notail"];
#[rustfmt::skip]
const WITHOUT_RESULT: [&str; 13] = [
    "store", "br", "ret", "call", "switch", "unreachable", "invoke", "fence", "resume", "indirectbr",
    "callbr", "cleanupret", "catchret",
];
/// These follow a machine instruction's operands.
const MACHINE_TRAILERS: [&str; 3] = ["debug-location", "debug-instr-number", "::"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    Mlir,
    Ir,
    Dag,
    Machine,
}

/// The parts of a printed value. What it lacks is empty.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Parts<'t> {
    /// `%div`, `t8`, or the first virtual register that is defined.
    pub name: &'t str,
    /// All that stands before the `=`.
    pub results: &'t str,
    pub opcode: &'t str,
    pub operands: &'t str,
    /// `x.c:3:18`, with any places where it was inlined.
    pub position: &'t str,
}

impl Notation {
    pub fn parse(self, text: &str) -> Option<Parts<'_>> {
        let text = text.trim();
        match self {
            Notation::Mlir => operation(text),
            Notation::Ir => instruction(text),
            Notation::Dag => node(text),
            Notation::Machine => machine_instruction(text),
        }
    }

    /// Like `parse`, but every part is empty if `text` is no value.
    pub fn parts(self, text: &str) -> Parts<'_> {
        self.parse(text).unwrap_or_default()
    }

    pub fn names(self, text: &str) -> impl Iterator<Item = &str> {
        let is_in_name = |c: char| c.is_alphanumeric() || "%._-$".contains(c);
        text.split(move |c| !is_in_name(c)).filter_map(move |word| match self {
            Notation::Dag => is_node_name(word).then_some(word),
            // `%5.sub_32bit` is `%5`.
            Notation::Machine => word.split('.').next().filter(|name| is_numbered(name)),
            Notation::Ir | Notation::Mlir => word.starts_with('%').then_some(word),
        })
    }

    /// Whether two prints, within one rewrite, are of the same value.
    pub fn is_same(self, a: &str, b: &str) -> bool {
        let (of_a, of_b) = (self.parts(a), self.parts(b));
        match self {
            Notation::Dag => of_a.name == of_b.name,
            // Each new instruction renumbers the unnamed ones after it.
            Notation::Ir if of_a.name.is_empty() || is_numbered(of_a.name) => {
                without_numbers(a) == without_numbers(b)
            }
            _ => (of_a.name, of_a.opcode) == (of_b.name, of_b.opcode),
        }
    }
}

impl Parts<'_> {
    /// Whether it is an instruction, and no constant, argument or register.
    pub fn is_instruction(&self) -> bool {
        !["", A_VALUE, A_CONSTANT].contains(&self.opcode)
    }

    /// Whether it is a machine instruction that is yet to be selected.
    pub fn is_generic(&self) -> bool {
        self.opcode.starts_with("G_")
    }
}

pub fn without_metadata(text: &str) -> &str {
    text.split(", !").next().unwrap_or(text)
}

/// Whether a DAG node's text stops inside its inline assembly, whose line breaks are printed as they are.
#[cfg(feature = "cli")]
pub fn ends_in_assembly(node: &str) -> bool {
    let symbol = node.rsplit_once("ExternalSymbol").and_then(|(_, rest)| rest.split_once('\''));
    symbol.is_some_and(|(_, text)| {
        !(text.ends_with('\'') || ["', ", "' [", "' # "].iter().any(|end| text.contains(end)))
    })
}

/// Whether `name` is like `%12`.
pub fn is_numbered(name: &str) -> bool {
    name.strip_prefix('%').is_some_and(is_number)
}

/// `text` less the numbers of unnamed values and metadata, which change as others come and go.
pub fn without_numbers(text: &str) -> String {
    let mut in_number = false;
    let kept = text.trim().chars().filter(|&character| {
        let is_dropped = in_number && character.is_ascii_digit();
        in_number = is_dropped || "%!#".contains(character);
        !is_dropped
    });
    kept.collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_node_name(word: &str) -> bool {
    word.strip_prefix('t').is_some_and(is_number)
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Parses `%1 = "a.b"(%0) : (i32) -> i32 loc("x.mlir":3:4)`, or `'a.b'(0x1)`.
fn operation(text: &str) -> Option<Parts<'_>> {
    let (results, rest) = text.split_once(['"', '\''])?;
    let (opcode, operands) = rest.split_once(['"', '\''])?;
    let results = results.trim_end_matches([' ', '=']);
    let place = operands.rsplit_once("(\"").map(|(_, place)| place.trim_end_matches(')'));
    let is_place = |place: &&str| place.split_once("\":").is_some_and(|(_, at)| at.contains(':'));
    let position = place.filter(is_place).unwrap_or_default();
    Some(Parts { name: results, results, opcode, operands, position })
}

/// `%div = udiv i32 %n, 7`, `store i32 0, ptr %p`, or an operand: `i32 7`.
fn instruction(text: &str) -> Option<Parts<'_>> {
    // An instruction that is in no function yet has no name.
    let is_result = |results: &str| results.starts_with('%') || results == "<badref>";
    let defined = text.split_once(" = ").filter(|(results, _)| is_result(results));
    let (results, rest) = defined.unwrap_or(("", text));
    let (mut opcode, mut operands) = first_word(rest);
    if CALL_FLAGS.contains(&opcode) {
        (opcode, operands) = first_word(operands);
    }
    opcode = opcode.trim_end_matches(',');
    if defined.is_none() && !WITHOUT_RESULT.contains(&opcode) {
        let name = text.rsplit(' ').next().filter(|word| word.starts_with('%'));
        let opcode = if name.is_some() { A_VALUE } else { A_CONSTANT };
        let parts = Parts { name: name.unwrap_or_default(), opcode, ..Parts::default() };
        return (!text.is_empty()).then_some(parts);
    }
    let name = if results.starts_with('%') { results } else { "" };
    let opcode = intrinsic(operands).unwrap_or(opcode);
    Some(Parts { name, results, opcode, operands, position: "" })
}

/// `llvm.smax` in `i64 @llvm.smax.i64(...)`.
fn intrinsic(operands: &str) -> Option<&str> {
    let start = operands.find("@llvm.")?;
    let mut name = operands[start + 1..].split_once('(')?.0;
    while let Some((head, last)) = name.rsplit_once('.')
        && head.contains('.')
        && last.contains(|c: char| c.is_ascii_digit())
    {
        name = head;
    }
    (!name.contains(' ')).then_some(name)
}

/// Parses `t6: i32 = udiv t2, Constant:i32<7>, x.c:3:18`.
fn node(text: &str) -> Option<Parts<'_>> {
    let (name, _) = text.split_once(':').filter(|(name, _)| is_node_name(name))?;
    let (results, rest) = text.split_once(" = ")?;
    let (opcode, mut operands) = rest.split_at(rest.find([' ', '<', ',']).unwrap_or(rest.len()));
    let mut position = "";
    let innermost_end = operands.find(" @[").unwrap_or(operands.len());
    if let Some(comma) = operands[..innermost_end].rfind(", ")
        && is_position(&operands[comma + 2..innermost_end])
    {
        (operands, position) = (&operands[..comma], &operands[comma + 2..]);
    }
    Some(Parts { name, results, opcode, operands: operands.trim_start(), position })
}

/// Tells `x.c:3` from the operands `t3:1` and `undef:i64 # D:0`.
fn is_position(text: &str) -> bool {
    text.rsplit_once(':').is_some_and(|(file, number)| {
        is_number(number) && !is_node_name(file) && !file.contains(" # ")
    })
}

/// `dead %5:gr64 = nsw SHR64ri %4:gr64, 32, debug-location !19; x.c:3:18`, or a lone register.
fn machine_instruction(text: &str) -> Option<Parts<'_>> {
    if is_numbered(text) {
        return Some(Parts { name: text, opcode: A_VALUE, ..Parts::default() });
    }
    let is_flag = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let (results, mut operands) = match text.split(' ').find(|word| !is_flag(word))? {
        first if first.starts_with(['%', '$']) => text.split_once(" = ")?,
        _ => ("", text),
    };
    let mut opcode = "";
    while is_flag(opcode) && !operands.is_empty() {
        (opcode, operands) = first_word(operands);
    }
    let opcode = opcode.trim_end_matches([',', ';']);
    let is_opcode = opcode.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && opcode.bytes().any(|byte| byte.is_ascii_uppercase());
    let position = operands.rsplit_once("; ").map_or("", |(_, position)| position);
    let trailers = MACHINE_TRAILERS.iter().filter_map(|word| operands.find(word));
    let operands =
        operands[..trailers.min().unwrap_or(operands.len())].trim_end_matches([' ', ',']);
    let name = Notation::Machine.names(results).next().unwrap_or_default();
    is_opcode.then_some(Parts { name, results, opcode, operands, position })
}

#[cfg(test)]
mod tests {
    use super::Notation::*;

    #[test]
    fn values_are_taken_apart() {
        let cases = [
            (Ir, "%div = udiv i32 %n, 7, !dbg !19", ["%div", "udiv", ""]),
            (Ir, "<badref> = shl i32 %k, 3", ["", "shl", ""]),
            (Ir, "%m = tail call i64 @llvm.smax.i64(i64 %a, i64 0)", ["%m", "llvm.smax", ""]),
            (Ir, "store i32 0, ptr %p", ["", "store", ""]),
            (Ir, "i32 %n", ["%n", "(value)", ""]),
            (Ir, "<2 x i8> zeroinitializer", ["", "(constant)", ""]),
            (Dag, "t6: i32 = udiv t2, Constant:i32<7>, a b.c:3:18", ["t6", "udiv", "a b.c:3:18"]),
            (Dag, "t9: ch = RET t8, t8:1", ["t9", "RET", ""]),
            (Dag, "t9: i64,ch = load<(load)> t0, undef:i64 # D:0", ["t9", "load", ""]),
            (
                Dag,
                "t7: i32 = and t5, t6, a.h:1:2 @[ b.c:3:4 ]",
                ["t7", "and", "a.h:1:2 @[ b.c:3:4 ]"],
            ),
            (Machine, "undef %3.sub:gr64 = nsw MOV32rr %0; x.c:1:2", ["%3", "MOV32rr", "x.c:1:2"]),
            (Machine, "%2:_(<2 x s32>) = G_ADD %0:_, %1:_", ["%2", "G_ADD", ""]),
            (Machine, "frame-setup tPUSH killed $r4", ["", "tPUSH", ""]),
            (
                Mlir,
                r#"%1 = "a.b"(%0) : (i1) -> i1 loc("x.mlir":3:4)"#,
                ["%1", "a.b", "x.mlir\":3:4"],
            ),
        ];
        for (notation, text, expected) in cases {
            let parts = notation.parse(text).unwrap();
            assert_eq!([parts.name, parts.opcode, parts.position], expected, "{text}");
        }
        for text in
            ["liveins: $edi", "bb.0.entry:", "t3: i32 = add t1, t2", "; predecessors: %bb.0"]
        {
            assert_eq!(Machine.parse(text), None, "{text}");
        }
    }
}
