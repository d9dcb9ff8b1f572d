//! Links IR to DAG nodes and to generic machine instructions. No log states these links.

use super::graph::{Evidence, Graph, How, Relation, VersionId};
use super::ir::Block;
use super::marks::{Detail, MARKS, OpcodeClass, leading_number};
use super::pairing::Pairing;
use crate::ir::Notation;
use crate::ir::{is_numbered, without_metadata};

/// The builder's order begins with the arguments.
const FIRST_IR_ORDER: usize = 2;

/// Links the nodes that were built for one block, whose `label` ends in its name, to its listing.
pub fn link_block(graph: &mut Graph, block: &Block, label: &str, nodes: &mut [VersionId]) {
    let is_unnamed = block.label.is_empty() || is_numbered(&format!("%{}", block.label));
    if !label.ends_with(&format!(":{}", if is_unnamed { "" } else { &block.label })) {
        return;
    }
    nodes.sort_by_key(|&id| leading_number(&graph[id].name[1..]));
    let order = |graph: &Graph, id: VersionId| Detail::IrOrder.of::<usize>(&graph[id].text);
    if nodes.iter().all(|&id| order(graph, id).is_none()) {
        return link_alike(graph, &block.instructions, nodes, true);
    }
    let mut counted = block
        .instructions
        .iter()
        .map(|(id, text)| (*id, Notation::Ir.parts(text).opcode))
        .collect::<Vec<_>>();
    counted.retain(|(_, opcode)| !OpcodeClass::Uncounted.has(opcode));
    let mut built = vec![Vec::new(); counted.len()];
    for &id in nodes.iter().filter(|&&id| !OpcodeClass::Plumbing.has(graph[id].opcode())) {
        let index = order(graph, id).and_then(|order| order.checked_sub(FIRST_IR_ORDER));
        index.and_then(|index| built.get_mut(index)).into_iter().for_each(|ids| ids.push(id));
    }
    for ((instruction, opcode), ids) in counted.into_iter().zip(built) {
        // The listing may be older than the IR that the builder read.
        if MARKS.built_for(opcode).is_none_or(|it| ids.iter().any(|&id| graph[id].opcode() == it)) {
            ids.into_iter().for_each(|id| link(graph, instruction, id, Evidence::IrOrder));
        }
    }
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
