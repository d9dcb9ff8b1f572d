//! A whole MLIR module as a dump prints it: its operations, their nesting, and its `#aliases`.

use crate::ir::Notation;
use crate::ir::Position;
use regex::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// Deeper regions, and aliases that expand to more, come only from a damaged log.
const MAX_DEPTH: usize = 64;
const MAX_EXPANDED_BYTES: usize = 16 << 10;

static ALIAS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"#[A-Za-z_][\w.]*").expect("it is valid"));

#[derive(Default)]
pub struct Module {
    /// The operations and the labels of blocks, in the order of the text.
    pub operations: Vec<Operation>,
    aliases: FxHashMap<String, String>,
    /// The operations whose regions have not been closed yet.
    open: Vec<usize>,
}

pub struct Operation {
    /// The operation's first line, and then the lines that close its regions.
    pub text: String,
    pub line: u64,
    parent: Option<usize>,
    children: Vec<usize>,
}

impl Operation {
    /// Splits `%a = tt.load %p : ...` into the results, the opcode and the rest.
    fn parts(&self) -> (&str, &str, &str) {
        let defined = self.text.split_once(" = ").filter(|_| self.text.starts_with('%'));
        let (results, rest) = defined.unwrap_or(("", &self.text));
        let (opcode, rest) = rest.split_at(rest.find([' ', '(', ':']).unwrap_or(rest.len()));
        (results, opcode.trim_matches('"'), rest)
    }

    /// An operation that a message prints by itself.
    pub fn lone(text: &str) -> Operation {
        Operation { text: text.to_owned(), line: 0, parent: None, children: Vec::new() }
    }

    pub fn opcode(&self) -> &str {
        self.parts().1
    }

    pub fn results(&self) -> impl Iterator<Item = &str> {
        Notation::Mlir.names(self.parts().0)
    }

    /// The values that follow the opcode. These include the arguments that it gives to a region.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        Notation::Mlir.names(self.parts().2)
    }

    /// The text without its location.
    pub fn body(&self) -> &str {
        self.location_start().map_or(&self.text, |start| &self.text[..start])
    }

    /// The number in an attribute such as `{tt.num_stages = 3 : i32}`.
    pub fn number(&self, attribute: &str) -> Option<u64> {
        let mut places = self.text.match_indices(attribute);
        let value = places.find_map(|(at, _)| {
            self.text[at + attribute.len()..].trim_start_matches('"').strip_prefix(" = ")
        })?;
        value.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
    }

    fn location_start(&self) -> Option<usize> {
        self.text.rfind(" loc(").filter(|_| self.text.ends_with(')'))
    }
}

impl Module {
    /// Takes the next line of the dump, and says whether more may follow.
    pub fn push(&mut self, line: u64, text: &str) -> bool {
        let text = text.trim();
        if self.open.is_empty() {
            if let Some((name, value)) = text.split_once(" = ").filter(|_| text.starts_with('#')) {
                self.aliases.insert(name.to_owned(), value.to_owned());
                return true;
            }
            // Other messages may come between a dump's heading and its module.
            if !self.operations.is_empty() || !text.starts_with("module") {
                return self.operations.is_empty();
            }
        }
        let (opens, parent) = (text.ends_with('{'), self.open.last().copied());
        if let Some(closed) = parent.filter(|_| text.starts_with('}')) {
            self.operations[closed].text.extend([" ", text]);
            self.open.truncate(self.open.len() - usize::from(!opens));
        } else if !text.is_empty() {
            let index = self.operations.len();
            self.operations.push(Operation { line, parent, ..Operation::lone(text) });
            parent.into_iter().for_each(|parent| self.operations[parent].children.push(index));
            if opens {
                self.open.push(index);
            }
        }
        self.open.len() <= MAX_DEPTH
    }

    /// Whether the module's last line has come.
    pub fn is_whole(&self) -> bool {
        self.open.is_empty() && !self.operations.is_empty()
    }

    /// The indices of the operations with one of these opcodes.
    pub fn with_opcode(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        (0..self.operations.len()).filter(move |&index| is_wanted(self[index].opcode()))
    }

    pub fn children(&self, index: usize) -> &[usize] {
        &self[index].children
    }

    /// The operations around this one, innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self[index].parent, |&index| self[index].parent)
    }

    /// The name of the function that holds an operation.
    pub fn function(&self, index: usize) -> Option<&str> {
        let function = self.ancestors(index).find(|&it| self[it].opcode().ends_with(".func"))?;
        Some(self[function].text.split_once('@')?.1.split_once('(')?.0.trim_matches('"'))
    }

    /// The operation whose result `user` knows as `value`. An argument has none.
    pub fn definition(&self, user: usize, value: &str) -> Option<usize> {
        let mut visible = self.ancestors(user).flat_map(|scope| self.children(scope));
        visible.find(|&&it| self[it].results().any(|result| result == value)).copied()
    }

    /// The first operation that uses a result of this one.
    pub fn first_user(&self, index: usize) -> Option<usize> {
        let result = self[index].results().next()?;
        (index + 1..self.operations.len()).find(|&it| self[it].operands().any(|it| it == result))
    }

    /// `text` with each alias spelled out.
    pub fn expanded(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MAX_DEPTH {
            let mut room = MAX_EXPANDED_BYTES.saturating_sub(text.len());
            let next = ALIAS.replace_all(&text, |alias: &Captures<'_>| {
                let value = self.aliases.get(&alias[0]).filter(|value| value.len() <= room);
                room -= value.map_or(0, String::len);
                value.map_or(&alias[0], String::as_str).to_owned()
            });
            if next == text {
                break;
            }
            text = next.into_owned();
        }
        text
    }

    /// Where an operation is in the source, and then the calls through which it was inlined.
    pub fn places(&self, index: usize) -> Vec<Position> {
        Position::all_of_mlir(&self.expanded(&self[index].text[self[index].body().len()..]))
    }

    /// The operations in the order in which a dialect conversion visits them: each before what it
    /// holds, and the blocks of a region depth first.
    pub fn conversion_order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let mut pending = Vec::from_iter(self.is_whole().then_some(0));
        while let Some(index) = pending.pop() {
            order.push(index);
            pending.extend(self.depth_first(self.children(index)).into_iter().rev());
        }
        order
    }

    fn depth_first(&self, region: &[usize]) -> Vec<usize> {
        let blocks: Vec<_> =
            region.chunk_by(|_, &next| !self[next].text.starts_with('^')).collect();
        let labelled: FxHashMap<_, _> =
            blocks.iter().enumerate().map(|(at, block)| (self[block[0]].opcode(), at)).collect();
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter((!blocks.is_empty()).then_some(0));
        while let Some(at) = pending.pop() {
            if let Some(&terminator) = blocks[at].last().filter(|_| seen.insert(at)) {
                order.extend(blocks[at]);
                let words = self[terminator].text.split([' ', ',', '(']);
                let labels = words.filter(|word| word.starts_with('^')).rev();
                pending.extend(labels.filter_map(|label| labelled.get(label)));
            }
        }
        order
    }
}

impl std::ops::Index<usize> for Module {
    type Output = Operation;
    fn index(&self, index: usize) -> &Operation {
        &self.operations[index]
    }
}
