//! Links IR to DAG nodes and to generic machine instructions. No log states these links.

use super::graph::{Evidence, Graph, How, Link, Purpose, Relation, VersionId};
use super::ir::Block;
use super::marks::{Detail, MARKS, OpcodeClass, leading_number};
use super::pairing::Pairing;
use crate::ir::Notation;
use crate::ir::{is_numbered, without_metadata};
use rustc_hash::FxHashSet;

/// The builder's order begins with the arguments.
const FIRST_IR_ORDER: usize = 2;

/// The IR instructions of the block whose DAG is in hand, by their places in the builder's order.
pub struct BlockOrder {
    instructions: Vec<Option<VersionId>>,
    /// The versions and links up to these belong to the block's first DAG, or are older.
    known_versions: usize,
    known_links: usize,
}

impl BlockOrder {
    /// A later node inherits its order from the instruction whose work it does. That may be another
    /// than the one whose rewrite made it, as for the comparison of a branch.
    pub fn link_later_nodes(self, graph: &mut Graph) {
        let links = graph.links[self.known_links..].iter();
        let has_same_order = |link: &&Link| order(graph, link.from) == order(graph, link.to);
        let explained: FxHashSet<_> = links.filter(has_same_order).map(|link| link.to).collect();
        for id in graph.ids().skip(self.known_versions).filter(|id| !explained.contains(id)) {
            let node = &graph[id];
            let does_work = node.notation == Notation::Dag
                && node.purpose == Purpose::Plain
                && !OpcodeClass::Plumbing.has(node.opcode());
            let instruction = order(graph, id).and_then(|at| *self.instructions.get(at)?);
            if let Some(instruction) = instruction.filter(|_| does_work) {
                link(graph, instruction, id, Evidence::IrOrder);
            }
        }
    }
}

/// Links the nodes that were built for one block, whose `label` ends in its name, to its listing.
pub fn link_block(
    graph: &mut Graph,
    block: &Block,
    label: &str,
    nodes: &mut [VersionId],
) -> Option<BlockOrder> {
    let is_unnamed = block.label.is_empty() || is_numbered(&format!("%{}", block.label));
    if !label.ends_with(&format!(":{}", if is_unnamed { "" } else { &block.label })) {
        return None;
    }
    nodes.sort_by_key(|&id| leading_number(&graph[id].name[1..]));
    if nodes.iter().all(|&id| Detail::IrOrder.of::<usize>(&graph[id].text).is_none()) {
        link_alike(graph, &block.instructions, nodes, true);
        return None;
    }
    let mut counted = block
        .instructions
        .iter()
        .map(|(id, text)| (*id, Notation::Ir.parts(text).opcode))
        .collect::<Vec<_>>();
    counted.retain(|(_, opcode)| !OpcodeClass::Uncounted.has(opcode));
    let mut built = vec![Vec::new(); counted.len()];
    for &id in nodes.iter().filter(|&&id| !OpcodeClass::Plumbing.has(graph[id].opcode())) {
        order(graph, id)
            .and_then(|index| built.get_mut(index))
            .into_iter()
            .for_each(|ids| ids.push(id));
    }
    let mut instructions = Vec::new();
    for ((instruction, opcode), ids) in counted.into_iter().zip(built) {
        // The listing may be older than the IR that the builder read.
        let fits =
            MARKS.built_for(opcode).is_none_or(|it| ids.iter().any(|&id| graph[id].opcode() == it));
        if fits {
            ids.into_iter().for_each(|id| link(graph, instruction, id, Evidence::IrOrder));
        }
        instructions.push(fits.then_some(instruction));
    }
    Some(BlockOrder {
        instructions,
        known_versions: graph.ids().count(),
        known_links: graph.links.len(),
    })
}

/// A switch, or a branch on several conditions, takes further blocks, each with a DAG of its own.
/// Their `label` has the name of the IR block that ends in it.
pub fn link_further_block(graph: &mut Graph, blocks: &[Block], label: &str, nodes: &[VersionId]) {
    let name = label.rsplit_once(':').map(|(_, name)| name).filter(|name| !name.is_empty());
    let block = blocks.iter().find(|block| Some(&*block.label) == name);
    let is_branch = |text: &str| OpcodeClass::Branches.has(Notation::Ir.parts(text).opcode);
    let branch =
        block.and_then(|block| block.instructions.iter().rfind(|(_, text)| is_branch(text)));
    let Some(&(branch, _)) = branch else { return };
    for &id in nodes {
        if !OpcodeClass::Plumbing.has(graph[id].opcode()) {
            link(graph, branch, id, Evidence::Order);
        }
    }
}

/// Which of its block's instructions a node was built for.
fn order(graph: &Graph, node: VersionId) -> Option<usize> {
    Detail::IrOrder.of::<usize>(&graph[node].text)?.checked_sub(FIRST_IR_ORDER)
}

/// Links instructions and nodes that have the same operation and the same constant operand.
pub fn link_alike(
    graph: &mut Graph,
    instructions: &[(VersionId, String)],
    nodes: &[VersionId],
    in_order: bool,
) {
    let pairs = Pairing::new(instructions, nodes).by(
        in_order,
        |(_, text)| {
            let constant = without_metadata(text)
                .rsplit_once(", ")
                .and_then(|(_, last)| last.parse::<i128>().ok());
            let opcode = MARKS.built_for(Notation::Ir.parts(text).opcode)?;
            Some((opcode, constant))
        },
        |&id| {
            let parts = Notation::Dag.parts(&graph[id].text);
            // A comparison's last operand is its condition.
            let second = parts.operands.split(", ").nth(1).unwrap_or_default();
            Some((parts.opcode, Detail::LastConstant.of(second)))
        },
    );
    for pair in pairs {
        let evidence = if pair.is_unique { Evidence::Operands } else { Evidence::Order };
        link(graph, instructions[pair.old].0, nodes[pair.new], evidence);
    }
}

/// Links each IR instruction, given with an opcode that was made of it, to one of the `generic`
/// instructions. Their registers are numbered in the order in which they were made.
pub fn link_translated(
    graph: &mut Graph,
    translated: &[(VersionId, String)],
    generic: &mut [VersionId],
) {
    generic.sort_by_key(|&id| leading_number(&graph[id].name));
    let mut pairing = Pairing::new(translated, generic);
    let mut pairs = Vec::new();
    for in_order in [false, true] {
        pairs.extend(pairing.by(
            in_order,
            |(_, opcode)| Some(opcode.as_str()).filter(|opcode| !OpcodeClass::Plumbing.has(opcode)),
            |&id| (!in_order || !graph[id].name.is_empty()).then(|| graph[id].opcode()),
        ));
    }
    for pair in pairs {
        link(graph, translated[pair.old].0, generic[pair.new], Evidence::Order);
    }
}

fn link(graph: &mut Graph, instruction: VersionId, to: VersionId, evidence: Evidence) {
    let (line, pass) = (graph[to].line, graph[to].pass);
    graph.link(instruction, to, line, How::plain(Relation::Lowered, pass).on(evidence));
}
