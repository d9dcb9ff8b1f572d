//! The basic blocks and the loops of a function of LLVM's IR.

use super::Statement;
use super::tokens::tokens;
use crate::ir::Notation;
use rustc_hash::{FxHashMap, FxHashSet};

/// A natural loop as LLVM prints it, by the indexes of its blocks.
#[derive(Debug, Clone, Default)]
pub struct Loop {
    pub preheader: Option<usize>,
    /// The header comes first.
    pub blocks: Vec<usize>,
    pub exits: Vec<usize>,
}

/// `for.body` in `for.body:  ; preds = %entry`.
pub fn label(text: &str) -> Option<&str> {
    let (_, range) = tokens(Notation::Ir, text).next()?;
    let rest = text[range.end..].strip_prefix(':')?.trim_start();
    (rest.is_empty() || rest.starts_with(';')).then(|| &text[range])
}

/// Whether this is the last line of a block.
pub fn ends_block(text: &str) -> bool {
    let text = text.trim_start();
    let starts = ["br ", "ret ", "unreachable", "resume ", "]", "to label ", "indirectbr "];
    let funclets = ["catchret ", "cleanupret ", "= catchswitch "];
    starts.iter().any(|it| text.starts_with(it)) || funclets.iter().any(|it| text.contains(it))
}

/// Cuts statements into blocks. A function's `define` and its `}` count as blocks of their own.
pub fn split(statements: Vec<Statement>) -> Vec<Vec<Statement>> {
    let mut blocks: Vec<Vec<Statement>> = Vec::new();
    for statement in statements {
        let begins = label(&statement.text).is_some() || statement.text.trim() == "}";
        let is_open = |block: &&mut Vec<Statement>| {
            block.last().is_some_and(|last| !last.text.trim_start().starts_with("define "))
        };
        match blocks.last_mut().filter(is_open) {
            Some(block) if !begins => block.push(statement),
            _ => blocks.push(vec![statement]),
        }
    }
    blocks
}

/// The loops among the blocks of a whole function, as `split` gives them.
pub fn loops(blocks: &[Vec<Statement>]) -> Vec<Loop> {
    const ENTRY: usize = 1;
    let successors = successors(blocks);
    let mut predecessors = vec![Vec::new(); blocks.len()];
    for (from, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&to| predecessors[to].push(from));
    }
    let natural_loop = |(header, mut waiting): (usize, Vec<usize>)| {
        let (mut blocks, mut inside) = (vec![header], FxHashSet::from_iter([header]));
        while let Some(block) = waiting.pop() {
            if inside.insert(block) {
                blocks.push(block);
                waiting.extend(&predecessors[block]);
            }
        }
        let mut exits: Vec<_> = blocks.iter().flat_map(|&it| &successors[it]).copied().collect();
        exits.retain(|block| !inside.contains(block));
        exits.sort_unstable();
        exits.dedup();
        let entries: Vec<_> =
            predecessors[header].iter().filter(|it| !inside.contains(it)).collect();
        let preheader = match entries[..] {
            [&only] if successors[only].len() == 1 => Some(only),
            _ => None,
        };
        // A cycle with a second way in is no loop, and the search has run out of it.
        (!inside.contains(&ENTRY)).then_some(Loop { preheader, blocks, exits })
    };
    latches(&successors, ENTRY).into_iter().filter_map(natural_loop).collect()
}

fn successors(blocks: &[Vec<Statement>]) -> Vec<Vec<usize>> {
    let labelled = blocks.iter().zip(0..).filter_map(|(it, at)| Some((label(&it[0].text)?, at)));
    let by_label: FxHashMap<_, usize> = labelled.collect();
    let target = |rest: &str| by_label.get(&rest[tokens(Notation::Ir, rest).next()?.1]).copied();
    let of_block = |block: &Vec<Statement>| {
        block.iter().flat_map(|it| it.text.split("label %").skip(1)).filter_map(target).collect()
    };
    blocks.iter().map(of_block).collect()
}

/// Each block that a depth-first search comes back to, with the blocks from which it does.
fn latches(successors: &[Vec<usize>], entry: usize) -> Vec<(usize, Vec<usize>)> {
    let mut latches = indexmap::IndexMap::<usize, Vec<usize>>::new();
    let (mut is_seen, mut is_open) = (vec![false; successors.len()], vec![false; successors.len()]);
    let mut path = Vec::from_iter(successors.get(entry).map(|next| (entry, next.iter())));
    while let Some((block, next)) = path.last_mut() {
        (is_seen[*block], is_open[*block]) = (true, true);
        match next.next() {
            Some(&to) if is_open[to] => latches.entry(to).or_default().push(*block),
            Some(&to) if !is_seen[to] => path.push((to, successors[to].iter())),
            Some(_) => {}
            None => {
                is_open[*block] = false;
                path.pop();
            }
        }
    }
    latches.into_iter().collect()
}
