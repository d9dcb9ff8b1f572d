//! Where a lineage starts.

use super::graph::{Graph, Purpose, Relation, VersionId};
use super::marks::OpcodeClass;
use super::walk::{Direction, Neighbours};
use crate::ir::{Notation, Position};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Start {
    /// `%div`, `t8`, `%12` or `0x55d0`.
    Name(String),
    Line(u64),
    Position(Position),
}

impl Start {
    /// An address is the same with any case and leading zeros.
    pub fn named(name: &str) -> Start {
        let address = name.strip_prefix("0x").and_then(|it| u64::from_str_radix(it, 16).ok());
        Start::Name(address.map_or_else(|| name.to_owned(), |address| format!("{address:#x}")))
    }

    /// Whether `graph` has anything that may be meant. This is cheap.
    pub fn may_be_in(&self, graph: &Graph) -> bool {
        graph.subject_of_line.is_some() || self.is_in(graph)
    }

    pub fn is_in(&self, graph: &Graph) -> bool {
        self.matching(graph).next().is_some()
    }

    /// The values of `graph` that may be meant, each as the versions to start from.
    pub fn candidates(
        &self,
        graph: &Graph,
        neighbours: &Neighbours,
        direction: Direction,
    ) -> Vec<Vec<VersionId>> {
        let matching: Vec<_> = self.matching(graph).collect();
        let is_match = |id: &VersionId| matching.binary_search(id).is_ok();
        let next = |id, direction| {
            neighbours
                .of(graph, id, direction)
                .filter(|(link, _)| link.how.relation != Relation::Copied)
                .map(|(_, id)| id)
        };
        let mut candidates: Vec<Vec<_>> = match self {
            Start::Line(_) => Vec::from_iter(
                matching.last().copied().or(graph.subject_of_line).map(|id| vec![id]),
            ),
            // The first versions at that position or, going back, the last.
            Start::Position(_) => {
                let is_end =
                    |&id: &VersionId| !next(id, direction.opposite()).any(|it| is_match(&it));
                let does_work = |&id: &VersionId| {
                    let opcode = graph[id].opcode();
                    !OpcodeClass::Copies.has(opcode)
                        && (graph[id].has_successor || !OpcodeClass::Plumbing.has(opcode))
                        && (graph[id].end.is_none() || direction == Direction::Forward)
                };
                let ends: Vec<_> = matching
                    .iter()
                    .copied()
                    .filter(|&id| graph[id].is_selected)
                    .filter(is_end)
                    .collect();
                let working: Vec<_> = ends.iter().copied().filter(does_work).collect();
                vec![if working.is_empty() { ends } else { working }]
            }
            Start::Name(_) => {
                let same = |id: VersionId, direction| {
                    next(id, direction).find(|it| {
                        is_match(it)
                            && graph[*it].notation == graph[id].notation
                            && (*it > id) == (direction == Direction::Forward)
                    })
                };
                let chain =
                    |id| std::iter::successors(Some(id), |&id| same(id, Direction::Forward));
                let (registers, others): (Vec<_>, Vec<_>) =
                    matching.iter().partition(|&&id| graph[id].notation == Notation::Machine);
                let firsts = others.into_iter().filter(|&id| same(id, Direction::Back).is_none());
                let values =
                    firsts.map(|id| vec![id]).chain([of_register(graph, registers, direction)]);
                let values = values.filter(|ids| {
                    ids.iter().flat_map(|&id| chain(id)).any(|id| graph[id].is_selected)
                });
                let from_end = |id| {
                    if direction == Direction::Back { chain(id).last().unwrap_or(id) } else { id }
                };
                values.map(|ids| ids.into_iter().map(from_end).collect()).collect()
            }
        };
        candidates.retain(|ids| !ids.is_empty());
        candidates
    }

    fn matching<'g>(&'g self, graph: &'g Graph) -> impl Iterator<Item = VersionId> + 'g {
        graph.ids().filter(move |&id| {
            let version = &graph[id];
            match self {
                Start::Name(name) => version.name == *name && version.purpose != Purpose::Unused,
                Start::Line(line) => version.line == *line,
                Start::Position(position) => {
                    version.purpose != Purpose::Unused && is_at(position, &version.position)
                }
            }
        })
    }
}

/// A function has one register of each name, though merges make other instructions write it too.
fn of_register(
    graph: &Graph,
    mut versions: Vec<VersionId>,
    direction: Direction,
) -> Vec<VersionId> {
    let purpose = |id: &VersionId| graph[*id].purpose;
    let spill = versions.iter().copied().find(|id| purpose(id) == Purpose::Spill);
    match (spill, versions.first().map(purpose)) {
        (Some(spill), _) if direction == Direction::Back => vec![spill],
        (_, Some(Purpose::Allocated)) => versions,
        _ => versions.drain(..versions.len().min(1)).collect(),
    }
}

/// Whether a printed position is the `asked` one, or was inlined there. Either may leave folders out.
fn is_at(asked: &Position, printed: &str) -> bool {
    // MLIR writes `callee at caller`.
    let places = printed.split("@[").flat_map(|place| place.split(" at ").chain([place]));
    places.filter_map(|place| Position::parse(place.trim_matches([' ', ']']))).any(|place| {
        place.line == asked.line
            && asked.column.is_none_or(|column| place.column == Some(column))
            && place.is_in_file(&asked.file)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_may_leave_out_folders_and_the_column() {
        let is_in = |asked, printed| is_at(&Position::parse(asked).unwrap(), printed);
        assert!(is_in("sp.c:7", "src/sp.c:7:97") && is_in("./src/sp.c:7:97", "sp.c:7:97"));
        assert!(is_in("b.c:3", "a.h:1:2 @[ b.c:3:4 ]") && is_in("b.c:3", r"C:\x\b.c:3:4"));
        assert!(
            !is_in("sp.c:7", "wasp.c:7:97")
                && !is_in("sp.c:7", "sp.c:70:7")
                && !is_in("sp.c:7:9", "sp.c:7:97")
        );
        assert_eq!(Position::parse("sp.c"), None);
    }
}
