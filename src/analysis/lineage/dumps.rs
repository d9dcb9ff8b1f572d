//! Carries IR instructions from one dump of a function to the next.

use super::graph::{Evidence, Graph, How, Relation};
use super::ir::Instructions;
use super::step::{Ending, Fate};
use crate::analysis::changes::Difference;
use crate::analysis::rewrites::Value;
use crate::ir::Notation;

/// Links the instructions of a dump to those of the one before, and ends those that have gone.
pub fn carry(graph: &mut Graph, instructions: &mut Instructions, difference: &Difference<'_>) {
    let (change, [old, new]) = (&difference.change, difference.sides.map(|it| it.statements));
    // What a rewrite has replaced or erased, the log has told of already.
    let mut alive: Vec<_> = old.iter().map(|it| instructions.dumped.remove(&it.line)).collect();
    for id in &mut alive {
        *id = id.map(|id| instructions.latest_print(id));
        *id = id.filter(|&id| !graph[id].has_successor && graph[id].end.is_none());
    }
    let mut origins = vec![None; new.len()];
    for (from, to) in difference.comparison.kept(old.len()) {
        origins[to] = alive[from].take().map(|id| (id, true));
    }
    for (from, to) in difference.comparison.counterparts(Notation::Ir, old, new) {
        origins[to] = alive[from].take().map(|id| (id, false));
    }
    let has_rewritten = instructions.begin_dump();
    for (statement, origin) in new.iter().zip(origins) {
        let text = statement.text.trim().to_owned();
        let value = Value { text, line: statement.line, address: None };
        let is_instruction = instructions.list_as(&value, |instructions| match origin {
            Some((id, true)) => graph.again(id, &value, None),
            Some((id, false)) => {
                let name = Notation::Ir.parts(&value).name;
                let is_named = !name.is_empty() && !crate::ir::is_numbered(name);
                let how = How::plain(Relation::Became, graph.printer.pass);
                graph.derive(
                    id,
                    Notation::Ir,
                    &value,
                    how.on((!is_named).then_some(Evidence::Operands)),
                )
            }
            None if has_rewritten => instructions.see(graph, &value),
            None => graph.add(Notation::Ir, &value),
        });
        if let Some(id) = is_instruction {
            instructions.dumped.insert(statement.line, id);
            if let Some(position) = statement.position.as_deref() {
                position.clone_into(&mut graph[id].position);
            }
        }
    }
    let remover = change.running_pass.as_ref().map(|it| &*it.name);
    let inferred = !change.other_passes.is_empty();
    for id in alive.into_iter().flatten() {
        if !graph[id].has_successor {
            graph[id].end = Some(Ending { inferred, ..Fate::Erased.at(change.line, remover) });
        }
    }
    graph.has_ir_listing = true;
    if change.is_on_loop {
        instructions.blocks.clear();
    }
}
