//! What a piece of C++ may print, as a tree.

/// The output of a statement or an expression.
#[derive(Debug, Clone, PartialEq)]
pub enum Print {
    Text(String),
    /// A value that holds no line end.
    Value,
    /// The name of the IR function being compiled.
    FunctionName,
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
#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    /// No object: a free function, or a method of the enclosing class.
    Implicit,
    Type(String),
    /// A field or a function's result, whose declaration is elsewhere.
    Named(String),
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Callee {
    pub subject: Subject,
    pub name: String,
    /// Its name or a stream among its arguments says that it prints.
    pub surely_prints: bool,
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

    /// Whether any leaf passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Print) -> bool) -> bool {
        match self {
            Print::Sequence(parts) | Print::Choice(parts) => {
                parts.iter().any(|part| part.any(test))
            }
            Print::Loop(body) => body.any(test),
            leaf => test(leaf),
        }
    }

    pub fn prints(&self) -> bool {
        self.any(&mut |leaf| match leaf {
            Print::Call(callee) => callee.surely_prints,
            leaf => *leaf != Print::Return,
        })
    }
}
