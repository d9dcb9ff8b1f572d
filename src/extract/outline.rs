//! Finds the classes and functions of a file.

use super::token::{Token, TokenKind};

/// A function, a named lambda, or the initialiser of a variable.
pub struct Function<'t, 'a> {
    /// Without template arguments; nested classes are joined by `::`.
    pub class: Option<String>,
    pub name: String,
    pub parameters: &'t [Token<'a>],
    pub body: &'t [Token<'a>],
}

impl Function<'_, '_> {
    pub fn qualified_name(&self) -> String {
        qualify(self.class.as_deref(), &self.name)
    }
}

pub struct Class<'t, 'a> {
    pub name: &'a str,
    pub bases: Vec<&'a str>,
    pub body: &'t [Token<'a>],
}

#[derive(Default)]
pub struct Outline<'t, 'a> {
    /// A function comes before the methods of its local classes.
    pub functions: Vec<Function<'t, 'a>>,
    pub classes: Vec<Class<'t, 'a>>,
}

impl<'t, 'a> Outline<'t, 'a> {
    pub fn of(tokens: &'t [Token<'a>]) -> Self {
        let mut outline = Outline::default();
        outline.scan_declarations(tokens, None);
        outline
    }

    fn scan_declarations(&mut self, tokens: &'t [Token<'a>], class: Option<&str>) {
        let mut start = 0;
        for (index, token) in tokens.iter().enumerate() {
            let head = &tokens[start..index];
            let after_access =
                head.last().is_some_and(|last| last.is_any(&["public", "private", "protected"]));
            if token.is(";")
                || token.is(":") && after_access
                || token.is("{") && self.definition(head, &token.inner, class)
            {
                start = index + 1;
            }
        }
    }

    /// Takes in what `head { body }` defines. False if the braces only initialise a member.
    fn definition(
        &mut self,
        head: &'t [Token<'a>],
        body: &'t [Token<'a>],
        class: Option<&str>,
    ) -> bool {
        let is_extern_block = matches!(head, [.., keyword, language] if keyword.is("extern") && language.kind == TokenKind::String);
        if is_extern_block || head.iter().any(|token| token.is("namespace")) {
            self.scan_declarations(body, class);
        } else if let Some((name, bases)) = class_head(head) {
            self.classes.push(Class { name, bases, body });
            self.scan_declarations(body, Some(&qualify(class, name)));
        } else if let Some((list, initialisers)) = parameter_list(head) {
            if initialisers
                && head.last().is_some_and(|last| last.kind == TokenKind::Name || last.is(">"))
            {
                return false;
            }
            let (written_class, name) = declared_name(&head[..list]);
            let class =
                written_class.map(|written| qualify(class, &written)).or(class.map(str::to_owned));
            self.functions.push(Function { class, name, parameters: &head[list].inner, body });
            self.scan_local_classes(body);
        }
        true
    }

    fn scan_local_classes(&mut self, tokens: &'t [Token<'a>]) {
        for statement in tokens.split_inclusive(|token| token.is_any(&[";", "{"])) {
            match statement {
                [keyword, .., body] if keyword.is_any(&["class", "struct"]) && body.is("{") => {
                    self.scan_declarations(statement, None)
                }
                _ => statement.iter().for_each(|token| self.scan_local_classes(&token.inner)),
            }
        }
    }
}

fn qualify(class: Option<&str>, name: &str) -> String {
    class
        .filter(|class| !class.is_empty())
        .map_or(name.to_owned(), |class| format!("{class}::{name}"))
}

/// The tokens outside angle brackets, with their indices.
fn outside_angles<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut depth = 0_u32;
    tokens.iter().enumerate().filter(move |&(index, token)| {
        let is_operator = index > 0 && tokens[index - 1].is("operator");
        let closes = token.is(">") && depth > 0;
        depth = depth + u32::from(token.is("<") && !is_operator) - u32::from(closes);
        depth == 0 && !closes
    })
}

fn class_head<'a>(head: &[Token<'a>]) -> Option<(&'a str, Vec<&'a str>)> {
    let outer: Vec<&Token> = outside_angles(head).map(|(_, token)| token).collect();
    let keyword = outer.iter().rposition(|token| token.is_any(&["class", "struct", "union"]))?;
    let mut parts = outer[keyword + 1..].splitn(2, |token| token.is(":"));
    let named = parts.next()?;
    if named.iter().any(|token| token.is("="))
        || named.iter().rev().find(|token| !token.is("const")).is_some_and(|last| last.is("("))
    {
        return None;
    }
    let last_name = |tokens: &[&Token<'a>]| {
        tokens.iter().rev().filter_map(|token| token.name()).find(|&name| name != "final")
    };
    let base_list = parts.next().unwrap_or_default();
    let bases = base_list.split(|token| token.is(",")).filter_map(last_name).collect();
    Some((last_name(named).unwrap_or(""), bases))
}

/// The index of a function head's parameter list, and whether member initialisers follow it.
/// Macros in capitals may stand before or after the declarator, so another name is preferred.
fn parameter_list(head: &[Token]) -> Option<(usize, bool)> {
    const SPECIFIERS: [&str; 6] =
        ["noexcept", "decltype", "__attribute__", "throw", "alignas", "requires"];
    let (mut plain, mut capitals) = (None, None);
    for (index, token) in outside_angles(head).skip_while(|&(index, _)| index == 0) {
        let before = &head[index - 1];
        if token.is("=") && !before.is("operator") {
            return Some((index, false));
        } else if token.is_any(&[":", "->"])
            && !before.is("operator")
            && plain.or(capitals).is_some()
        {
            return plain.or(capitals).map(|list| (list, token.is(":")));
        } else if token.is("(") && !before.is_any(&SPECIFIERS) {
            let is_capitals = before.name().is_some_and(|name| !name.contains(char::is_lowercase));
            *(if is_capitals { &mut capitals } else { &mut plain }) = Some(index);
        }
    }
    plain.or(capitals).map(|list| (list, false))
}

/// The class and the name with which `declarator` ends.
fn declared_name(declarator: &[Token]) -> (Option<String>, String) {
    let operator = declarator.iter().rposition(|token| token.is("operator"));
    let path = &declarator[..operator.map_or(declarator.len(), |at| at + 1)];
    let tokens: Vec<_> = outside_angles(path).map(|(_, token)| token).collect();
    let mut tokens = tokens.into_iter().rev().peekable();
    let mut name = tokens.next().map_or("", |token| token.text).to_owned();
    for token in &declarator[path.len()..] {
        name += match token.text {
            "(" => "()",
            "[" => "[]",
            text => text,
        };
    }
    if tokens.next_if(|token| token.is("~")).is_some() {
        name.insert(0, '~');
    }
    let mut scopes = Vec::new();
    while tokens.next_if(|token| token.is("::")).is_some() {
        // LLVM writes namespaces in lower case and classes in upper.
        let scope = tokens.next().and_then(Token::name);
        scopes.extend(scope.filter(|scope| scope.starts_with(char::is_uppercase)));
    }
    scopes.reverse();
    ((!scopes.is_empty()).then(|| scopes.join("::")), name)
}
