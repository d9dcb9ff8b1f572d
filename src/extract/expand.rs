//! Expands the macros that matter, and turns each debug macro into a `Site` token.

use super::conditional::active;
use super::includes::{Includes, READ_IN};
use super::macros::{DEBUG_MACROS, DEBUG_TYPE, Directive, Macros, STATING_MACROS, is_debug_flag};
use super::stating;
use super::token::{MAX_NESTING, Token, TokenKind, group, holds};

/// Macros may make this many tokens in one file. LLVM's largest need is under a tenth of it.
pub const MAX_EXPANDED_TOKENS: usize = 2_000_000;

pub enum Refusal {
    TooDeep { line: u32 },
    TooLarge { line: u32 },
}

pub struct Expander<'a, 'i> {
    /// The tree and the index of the file being expanded; `None` for text that stands alone.
    tree: Option<(&'i Includes<'a>, usize)>,
    path: &'a str,
    macros: Macros<'a>,
    /// The macros being expanded, which C++ does not expand again.
    active: Vec<&'a str>,
    budget: usize,
}

impl<'a, 'i> Expander<'a, 'i> {
    pub fn new(path: &'a str, tree: Option<(&'i Includes<'a>, usize)>) -> Self {
        Expander {
            tree,
            path,
            macros: Macros::default(),
            active: Vec::new(),
            budget: MAX_EXPANDED_TOKENS,
        }
    }

    pub fn expand(&mut self, tokens: Vec<Token<'a>>) -> Result<Vec<Token<'a>>, Refusal> {
        self.expand_block(tokens, 0)
    }

    /// Expands whole statements. A macro's body may be only the start of one.
    fn expand_block(
        &mut self,
        tokens: Vec<Token<'a>>,
        depth: usize,
    ) -> Result<Vec<Token<'a>>, Refusal> {
        self.expand_within(tokens, depth).map(stating::gather_statements)
    }

    fn expand_within(
        &mut self,
        tokens: Vec<Token<'a>>,
        depth: usize,
    ) -> Result<Vec<Token<'a>>, Refusal> {
        let mut result = Vec::with_capacity(tokens.len());
        let mut tokens = tokens.into_iter().peekable();
        while let Some(mut token) = tokens.next() {
            let line = token.line;
            if depth > MAX_NESTING {
                return Err(Refusal::TooDeep { line });
            }
            let name = token.name().filter(|name| !self.active.contains(name)).unwrap_or("");
            let definition = self.macros.get(name);
            let is_builtin = (DEBUG_MACROS.contains(&name) || STATING_MACROS.contains(&name))
                && definition.is_none();
            let takes_arguments =
                is_builtin || definition.is_some_and(|definition| definition.parameters.is_some());
            let arguments =
                tokens.next_if(|next| takes_arguments && next.is("(")).map(|group| group.inner);
            match (definition, arguments) {
                (None, Some(arguments)) if STATING_MACROS.contains(&name) => {
                    let arguments = self.expand_block(arguments, depth + 2)?;
                    let default_pass = vec![Token::new(TokenKind::Name, DEBUG_TYPE, line)];
                    let default_pass = self.expand_within(default_pass, depth + 1)?;
                    let is_streamed_to = tokens.peek().is_none_or(|next| next.is("<<"));
                    let usage =
                        stating::Use { name: token, arguments, default_pass, path: self.path };
                    result.extend(usage.tokens(is_streamed_to));
                }
                (_, Some(mut arguments)) if is_builtin => {
                    let comma = arguments
                        .iter()
                        .position(|token| token.is(","))
                        .filter(|_| name == "DEBUG_WITH_TYPE");
                    let pass = comma.map(|comma| arguments.drain(..=comma).take(comma).collect());
                    result.push(self.site(pass, arguments, line, depth)?);
                }
                (Some(definition), arguments) if arguments.is_some() == takes_arguments => {
                    let is_site = holds(&definition.body, &is_debug_flag);
                    let arguments = arguments.unwrap_or_default();
                    let body = definition.substitute(&arguments, line);
                    let has_arguments = !arguments.is_empty();
                    self.budget =
                        self.budget.checked_sub(count(&body)).ok_or(Refusal::TooLarge { line })?;
                    self.active.push(name);
                    if is_site && has_arguments {
                        result.push(self.site(None, arguments, line, depth)?);
                    } else {
                        result.extend(self.expand_within(body, depth + 1)?);
                    }
                    self.active.pop();
                }
                _ if token.kind == TokenKind::Directive => {
                    result.extend(self.directive(token.text, depth)?)
                }
                _ => {
                    if !token.inner.is_empty() {
                        token.inner = self.expand_block(token.inner, depth + 1)?;
                    }
                    result.push(token);
                }
            }
        }
        Ok(result)
    }

    fn site(
        &mut self,
        pass: Option<Vec<Token<'a>>>,
        body: Vec<Token<'a>>,
        line: u32,
        depth: usize,
    ) -> Result<Token<'a>, Refusal> {
        let pass = pass.unwrap_or_else(|| vec![Token::new(TokenKind::Name, DEBUG_TYPE, line)]);
        let (pass, body) =
            (self.expand_block(pass, depth + 2)?, self.expand_block(body, depth + 2)?);
        Ok(Token::site(self.path, line, pass, body))
    }

    fn directive(&mut self, text: &'a str, depth: usize) -> Result<Vec<Token<'a>>, Refusal> {
        match Directive::parse(text) {
            Some(Directive::Define(name, definition)) => self.macros.define(name, definition),
            Some(Directive::Undefine(name)) => self.macros.undefine(name),
            Some(Directive::Include(name)) => return self.include(name, depth),
            None => {}
        }
        Ok(Vec::new())
    }

    /// Only a `.def` file that calls the includer's printing macros is read in: a header's own
    /// sites are found when its turn comes.
    fn include(&mut self, name: &str, depth: usize) -> Result<Vec<Token<'a>>, Refusal> {
        let Some((includes, header)) =
            self.tree.and_then(|(includes, file)| Some((includes, includes.resolve(name, file)?)))
        else {
            return Ok(Vec::new());
        };
        let source = &includes.sources[header];
        if name.ends_with(READ_IN)
            && !self.active.contains(&source.path.as_str())
            && self.macros.prints_in(source.text())
        {
            let tokens = group(active(source.text()).tokens)
                .map_err(|line| Refusal::TooDeep { line })?
                .tokens;
            self.budget = self.budget.saturating_sub(count(&tokens));
            let includer = std::mem::replace(&mut self.path, &source.path);
            self.active.push(self.path);
            let expanded = self.expand_within(tokens, depth + 1);
            self.active.pop();
            self.path = includer;
            return expanded;
        }
        if let Some(exported) = includes.exported(header) {
            self.macros.include(exported);
        }
        Ok(Vec::new())
    }
}

fn count(tokens: &[Token]) -> usize {
    tokens.iter().map(|token| 1 + count(&token.inner)).sum()
}
