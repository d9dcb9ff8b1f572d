//! The few words of LLVM's by which `--block` and `--value` find their way. They are the same in
//! every release.

use bstr::ByteSlice;
use regex::bytes::Regex;
use std::sync::LazyLock;

/// Whether `text` heads the dump of a whole function or DAG, as is printed between two phases.
pub fn opens_function_dump(text: &[u8]) -> bool {
    const STARTS: [&[u8]; 4] =
        [b"**********", b"# Machine code for function ", b"SelectionDAG has ", b"define "];
    STARTS.iter().any(|start| text.starts_with(start))
        || (text.ends_with(b"'") && text.contains_str(" selection DAG: "))
}

/// Whether `text` is the label of a machine basic block, as in `176B\tbb.2.for.body:`.
pub fn opens_basic_block_dump(text: &[u8]) -> bool {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^(\d+B\s+)?bb\.\d+.*:\s*$").expect("the pattern is valid")
    });
    LABEL.is_match(text)
}

/// Whether `text` may be the first that is printed about a new DAG.
pub fn builds_dag(text: &[u8]) -> bool {
    text.starts_with(b"Creating ") || text.starts_with(b"Initial selection DAG: ")
}

/// Whether `text` comes once a DAG has all its nodes.
pub fn ends_dag(text: &[u8]) -> bool {
    text.starts_with(b"Selected selection DAG: ")
}

/// Whether `source_file` holds an analysis or a generic algorithm, which any pass may call on.
pub fn is_analysis(source_file: &str) -> bool {
    ["/Analysis/", "/Support/", "/ADT/"].iter().any(|folder| source_file.contains(folder))
}

/// Whether a `%` name in `text`, printed from `source_file`, is of the IR and not of machine IR.
pub fn speaks_of_ir(source_file: &str, text: &[u8]) -> bool {
    // Back ends print IR too. There, a name follows its type or is defined without a class.
    static IR: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?-u)(^|[ (])(ptr|i\d+|half|float|double|label|\w+\*+|x \w+>) (noundef )?%|^[^(]*%[\w.]+ = [a-z]";
        Regex::new(pattern).expect("the pattern is valid")
    });
    ["/Transforms/", "/Analysis/", "/IR/"].iter().any(|folder| source_file.contains(folder))
        || IR.is_match(text)
}

/// What the register allocator says about the descent of a virtual register.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Allocation {
    /// It turns to this register.
    Considers,
    /// It takes this one's place away, and will queue it again.
    Evicts,
    /// This one is a new piece of the one that it considers, unless it was evicted.
    Queues,
    Spills,
    /// The one that it spills is a piece of this one.
    NamesOriginal,
}

/// The step that `text` tells of, and the register that it names.
pub fn allocation_step(text: &[u8]) -> Option<(Allocation, &[u8])> {
    const STEPS: [(&[u8], Allocation); 5] = [
        (b"selectOrSplit ", Allocation::Considers),
        (b"unassigning ", Allocation::Evicts),
        (b"queuing new interval: ", Allocation::Queues),
        (b"Inline spilling ", Allocation::Spills),
        (b"From original ", Allocation::NamesOriginal),
    ];
    let (_, step) = STEPS.iter().find(|(start, _)| text.starts_with(start))?;
    let register = &text[text.find_byte(b'%')?..];
    let length = register[1..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    Some((*step, &register[..=length]))
}
