//! What a piece of C++ may print, as a tree.

use serde::{Deserialize, Serialize};

pub const STRING_TYPES: [&str; 5] = ["StringRef", "char", "Twine", "string", "StringLiteral"];

/// The output of a statement or an expression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Print {
    Text(String),
    /// A value that holds no line end.
    Value,
    /// The name of the IR function being compiled.
    FunctionName,
    /// A logger's indent, of any depth.
    Indent,
    /// From here on, each line gets a prefix that states its pass.
    Stated,
    /// Something given to `<<` that may have a printer of its own, such as `*MI`.
    Object {
        subject: Subject,
        is_pointee: bool,
    },
    Call(Callee),
    /// Text of which nothing is known, such as the rest of a statement that is cut off.
    Unknown,
    Sequence(Vec<Print>),
    Choice(Vec<Print>),
    Loop(Box<Print>),
    Return,
}

/// What is known of the type of an expression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// No object: a free function, or a method of the enclosing class.
    Implicit,
    Type(String),
    /// A field or a function's result, whose declaration is elsewhere.
    Named(String),
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Callee {
    pub subject: Subject,
    pub name: String,
    /// The function's name, or a stream among its arguments, says that it prints.
    pub surely_prints: bool,
    /// The first argument that is literal text.
    pub literal: Option<String>,
}

impl Print {
    pub const NOTHING: Print = Print::Sequence(Vec::new());

    pub fn sequence(parts: impl IntoIterator<Item = Print>) -> Print {
        let mut parts: Vec<Print> =
            parts.into_iter().filter(|part| *part != Print::NOTHING).collect();
        if parts.len() == 1 { parts.remove(0) } else { Print::Sequence(parts) }
    }

    pub fn choice(branches: Vec<Print>) -> Print {
        if branches.iter().all(|branch| *branch == Print::NOTHING) {
            Print::NOTHING
        } else {
            Print::Choice(branches)
        }
    }

    pub fn repeated(self) -> Print {
        if self == Print::NOTHING { self } else { Print::Loop(Box::new(self)) }
    }

    pub fn any(&self, test: &mut impl FnMut(&Print) -> bool) -> bool {
        match self {
            Print::Sequence(parts) | Print::Choice(parts) => {
                parts.iter().any(|part| part.any(test))
            }
            Print::Loop(body) => body.any(test),
            leaf => test(leaf),
        }
    }

    /// Replaces each leaf for which `text_of` has a text.
    pub fn spell_out(&mut self, text_of: &mut impl FnMut(&Print) -> Option<String>) {
        match self {
            Print::Sequence(parts) | Print::Choice(parts) => {
                parts.iter_mut().for_each(|part| part.spell_out(text_of))
            }
            Print::Loop(body) => body.spell_out(text_of),
            leaf => {
                if let Some(text) = text_of(leaf) {
                    *leaf = Print::Text(text);
                }
            }
        }
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Print::Object { subject: Subject::Type(name), .. } if STRING_TYPES.contains(&name.as_str()))
    }

    pub fn prints(&self) -> bool {
        self.any(&mut |leaf| match leaf {
            Print::Call(callee) => callee.surely_prints,
            leaf => *leaf != Print::Return,
        })
    }
}
