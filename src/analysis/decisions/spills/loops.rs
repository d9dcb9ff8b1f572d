//! The loops of a machine function, and how often each block runs, from its branch probabilities.

use super::listings::Block;
use crate::ir::Position;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A loop with no way out is taken to go round this often, as LLVM takes it.
const MAX_ITERATIONS: f64 = 4096.0;

/// Blocks are known by their index in the listing.
pub struct Loops {
    /// How often each block runs for one call of the function.
    pub frequencies: Vec<f64>,
    /// The header of the innermost loop around each block.
    pub innermost: Vec<Option<usize>>,
    /// Where each loop is in the source, by its header.
    pub places: FxHashMap<usize, Position>,
}

/// The control flow, with the blocks that can be reached numbered in reverse post-order. An edge
/// then goes back to a loop's header exactly if it does not lead to a higher number.
struct Flow {
    indices: Vec<usize>,
    predecessors: Vec<Vec<(usize, f64)>>,
}

impl Loops {
    /// Gives nothing if a block is missing, as in a log that was cut.
    pub fn new(blocks: &[Block<'_>]) -> Option<Loops> {
        let flow = Flow::new(blocks)?;
        let mut loops = Loops {
            frequencies: vec![0.0; blocks.len()],
            innermost: vec![None; blocks.len()],
            places: FxHashMap::default(),
        };
        let mut iterations = vec![1.0; flow.indices.len()];
        // An inner loop's header comes after that of the loop around it.
        for header in (0..flow.indices.len()).rev() {
            let (latches, entries): (Vec<_>, Vec<_>) =
                flow.predecessors[header].iter().partition(|(from, _)| *from >= header);
            if latches.is_empty() {
                continue;
            }
            let body = flow.body(header, &latches);
            let runs = flow.runs(&body, &iterations);
            let again: f64 = latches.iter().map(|(latch, chance)| runs[latch] * chance).sum();
            iterations[header] = 1.0 / (1.0 - again).max(1.0 / MAX_ITERATIONS);
            for &block in &body {
                loops.innermost[flow.indices[block]].get_or_insert(flow.indices[header]);
            }
            // A front end gives the branch that closes a loop, and the one into it, the loop's place.
            let branching = latches.iter().rev().chain(&entries).map(|(block, _)| *block);
            let mut lasts = branching.filter_map(|it| blocks[flow.indices[it]].instructions.last());
            let place = lasts.find_map(|branch| Position::parse(branch.parts.position));
            let place = place.or_else(|| {
                let mut inside = body.iter().flat_map(|&it| &blocks[flow.indices[it]].instructions);
                inside.find_map(|instruction| Position::parse(instruction.parts.position))
            });
            loops.places.extend(place.map(|place| (flow.indices[header], place)));
        }
        for (block, runs) in flow.runs(&(0..flow.indices.len()).collect(), &iterations) {
            loops.frequencies[flow.indices[block]] = runs;
        }
        Some(loops)
    }
}

impl Flow {
    fn new(blocks: &[Block<'_>]) -> Option<Flow> {
        let by_number: FxHashMap<_, _> =
            blocks.iter().enumerate().map(|(index, block)| (block.number, index)).collect();
        let (mut indices, mut is_seen) = (Vec::new(), vec![false; blocks.len()]);
        let mut path = vec![(0, blocks.first()?.successors.iter())];
        is_seen[0] = true;
        while let Some((index, successors)) = path.last_mut() {
            let Some((next, _)) = successors.next() else {
                indices.push(*index);
                path.pop();
                continue;
            };
            let next = *by_number.get(next)?;
            if !std::mem::replace(&mut is_seen[next], true) {
                path.push((next, blocks[next].successors.iter()));
            }
        }
        indices.reverse();
        let ranks: FxHashMap<_, _> =
            indices.iter().zip(0..).map(|(&it, rank)| (it, rank)).collect();
        let mut predecessors = vec![Vec::new(); indices.len()];
        for (from, &index) in indices.iter().enumerate() {
            for (to, chance) in &blocks[index].successors {
                let to: usize = ranks[&by_number[to]];
                predecessors[to].push((from, *chance));
            }
        }
        Some(Flow { indices, predecessors })
    }

    fn body(&self, header: usize, latches: &[(usize, f64)]) -> BTreeSet<usize> {
        let (mut body, mut pending) = (BTreeSet::from([header]), latches.to_vec());
        while let Some((block, _)) = pending.pop() {
            if block > header && body.insert(block) {
                pending.extend(&self.predecessors[block]);
            }
        }
        body
    }

    /// How often each of these blocks runs, each time that the first is entered.
    fn runs(&self, blocks: &BTreeSet<usize>, iterations: &[f64]) -> FxHashMap<usize, f64> {
        let mut runs = FxHashMap::<usize, f64>::default();
        for &block in blocks {
            let arrivals = self.predecessors[block].iter();
            let arrivals = arrivals.filter_map(|(from, chance)| Some(runs.get(from)? * chance));
            let entered = if runs.is_empty() { 1.0 } else { arrivals.sum() };
            runs.insert(block, entered * iterations[block]);
        }
        runs
    }
}
