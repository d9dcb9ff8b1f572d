//! The keys while they go to the outline. The lines follow the selection.

use super::index::{Direction, Index};
use super::keys::Action;
use super::outline::Node;
use super::state::State;
use std::io;

impl State<'_> {
    pub fn outline_rows(node: Node, index: &Index) -> Vec<Node> {
        index.outline.rows(node.section().filter(|_| matches!(node, Node::Pass { .. })))
    }

    /// Says whether the outline has a meaning of its own for `action`.
    pub(super) fn act_in_outline(
        &mut self,
        action: Action,
        node: Node,
        index: &Index,
    ) -> io::Result<bool> {
        let pass_of = |section, share: usize| index.outline.section(section).shares[share].pass;
        match (action, node) {
            (Action::Move(direction, stride), _) => {
                let beyond = rows_beyond(node, direction, index).into_iter();
                self.select(beyond.take(self.rows_in(stride)).next_back().unwrap_or(node), index);
            }
            (Action::Right | Action::Enter, Node::Function { section }) => {
                let line = index.line(self.cursor)?;
                self.selection = Some(index.outline.node_of(section, line.attribution.pass));
            }
            (Action::Left, Node::Pass { section, .. }) => {
                self.selection = Some(Node::Function { section })
            }
            (Action::Left, _) => {}
            (Action::Right | Action::Enter, Node::Pass { section, share }) => {
                if !self.sight.shows(pass_of(section, share)) {
                    self.choose_passes(Action::HidePass, pass_of(section, share), index)?;
                    self.select(node, index);
                }
                self.selection = None;
            }
            (Action::HidePass | Action::OnlyPass, Node::Pass { section, share }) => {
                self.choose_passes(action, pass_of(section, share), index)?;
                self.select(node, index);
            }
            (Action::Right | Action::Enter | Action::SwitchPane | Action::Escape, _) => {
                self.selection = None
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Selects the nearest row beyond `node` whose label matches the pattern.
    pub(super) fn search_outline(&mut self, node: Node, direction: Direction, index: &Index) {
        let is_match = |&row: &Node| {
            let label = index.outline.label(row, self.setting.model, self.setting.demangle);
            self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(label.as_bytes()))
        };
        match rows_beyond(node, direction, index).into_iter().find(is_match) {
            Some(row) => self.select(row, index),
            None => self.note = Some(format!("no match {} in the outline", direction.word())),
        }
    }

    fn select(&mut self, node: Node, index: &Index) {
        self.selection = Some(node);
        let shown = index.outline.shares(node).filter(|share| self.sight.shows(share.pass));
        if let Some(first) = shown.map(|share| share.first).min() {
            self.sight.reveal(index, first);
            (self.cursor, self.top) = (first, first);
        }
    }
}

/// The rows that lie in `direction` from `node`, nearest first.
fn rows_beyond(node: Node, direction: Direction, index: &Index) -> Vec<Node> {
    let rows = State::outline_rows(node, index);
    let here = rows.iter().position(|&row| row == node).unwrap_or_default();
    direction.walk(direction.beyond(here..here + 1, rows.len())).map(|row| rows[row]).collect()
}
