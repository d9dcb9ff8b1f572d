//! What each key asks for, and the list that `?` shows.

use super::index::Direction::{self, Down, Up};
use crate::analysis::lineage;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The keys and what they do. It fits a window of 80 by 24.
pub const HELP: [(&str, &str); 23] = [
    ("j k", "down, up a row"),
    ("d u f b", "down, up half a screen; a whole one (also Space)"),
    ("g G", "to the first, last line; 812G or :812 to line 812"),
    ("h l", "left, right; in the outline, to the function, to its passes"),
    ("/ n N", "search for a regex; next, previous match"),
    ("] [", "next, previous pass"),
    ("} {", "next, previous block"),
    ("y ) (", "list the decisions; next, previous decision"),
    ("s S", "next, previous message from the same site"),
    ("F B D", "follow this line's value forwards, back; what this pass changed"),
    ("'", "back to where the last jump began"),
    ("x", "hide this pass; in the outline, also show it again"),
    ("o", "only this pass, or no longer"),
    ("a", "all passes again"),
    ("z Enter", "fold or unfold this dump"),
    ("Z", "unfold or fold all dumps"),
    ("w", "wrap long lines, or cut them"),
    ("Tab", "into the outline, or back to the lines"),
    ("t c", "hide or show the outline, the C++"),
    ("e", "open the site in $EDITOR (needs --source-root)"),
    ("m M", "mark from here on, or no longer; save the marked lines as Markdown"),
    ("Ctrl-C", "stop searching, or else stop reading, or else quit"),
    ("q", "quit"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Move(Direction, Stride),
    Left,
    Right,
    Enter,
    Escape,
    AskPattern,
    /// Asks for a line number, with the digit that was typed, if it was one.
    AskLine(Option<char>),
    Match(Direction),
    Pass(Direction),
    Block(Direction),
    SameSite(Direction),
    Decision(Direction),
    ListDecisions,
    Back,
    Follow(lineage::Direction),
    ShowChange,
    HidePass,
    OnlyPass,
    AllPasses,
    Fold,
    FoldAll,
    Wrap,
    SwitchPane,
    ToggleOutline,
    ToggleSource,
    Edit,
    Mark,
    Save,
    Help,
    Interrupt,
    Suspend,
    Redraw,
    Quit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    Row,
    HalfScreen,
    Screen,
    End,
}

pub fn action(key: KeyEvent) -> Option<Action> {
    use KeyCode::Char;
    if key.modifiers == KeyModifiers::CONTROL {
        return Some(match key.code {
            Char('n' | 'e') => Action::Move(Down, Stride::Row),
            Char('p' | 'y') => Action::Move(Up, Stride::Row),
            Char('d') => Action::Move(Down, Stride::HalfScreen),
            Char('u') => Action::Move(Up, Stride::HalfScreen),
            Char('f') => Action::Move(Down, Stride::Screen),
            Char('b') => Action::Move(Up, Stride::Screen),
            Char('o') => Action::Back,
            Char('c') => Action::Interrupt,
            Char('z') => Action::Suspend,
            Char('l') => Action::Redraw,
            _ => return None,
        });
    }
    Some(match key.code {
        Char('j') | KeyCode::Down => Action::Move(Down, Stride::Row),
        Char('k') | KeyCode::Up => Action::Move(Up, Stride::Row),
        Char('d') => Action::Move(Down, Stride::HalfScreen),
        Char('u') => Action::Move(Up, Stride::HalfScreen),
        Char(' ' | 'f') | KeyCode::PageDown => Action::Move(Down, Stride::Screen),
        Char('b') | KeyCode::PageUp => Action::Move(Up, Stride::Screen),
        Char('G' | '>') | KeyCode::End => Action::Move(Down, Stride::End),
        Char('g' | '<') | KeyCode::Home => Action::Move(Up, Stride::End),
        Char('h') | KeyCode::Left => Action::Left,
        Char('l') | KeyCode::Right => Action::Right,
        KeyCode::Enter => Action::Enter,
        KeyCode::Esc => Action::Escape,
        Char('/') => Action::AskPattern,
        Char(':') => Action::AskLine(None),
        Char(digit @ '1'..='9') => Action::AskLine(Some(digit)),
        Char('n') => Action::Match(Down),
        Char('N') => Action::Match(Up),
        Char(']') => Action::Pass(Down),
        Char('[') => Action::Pass(Up),
        Char('}') => Action::Block(Down),
        Char('{') => Action::Block(Up),
        Char(')') => Action::Decision(Down),
        Char('(') => Action::Decision(Up),
        Char('y') => Action::ListDecisions,
        Char('s') => Action::SameSite(Down),
        Char('S') => Action::SameSite(Up),
        Char('\'') => Action::Back,
        Char('F') => Action::Follow(lineage::Direction::Forward),
        Char('B') => Action::Follow(lineage::Direction::Back),
        Char('D') => Action::ShowChange,
        Char('x') => Action::HidePass,
        Char('o') => Action::OnlyPass,
        Char('a') => Action::AllPasses,
        Char('z') => Action::Fold,
        Char('Z') => Action::FoldAll,
        Char('w') => Action::Wrap,
        KeyCode::Tab | KeyCode::BackTab => Action::SwitchPane,
        Char('t') => Action::ToggleOutline,
        Char('c') => Action::ToggleSource,
        Char('e' | 'v') => Action::Edit,
        Char('m') => Action::Mark,
        Char('M') => Action::Save,
        Char('?') => Action::Help,
        Char('q') => Action::Quit,
        _ => return None,
    })
}
