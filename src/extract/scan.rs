//! What one file says by itself: its sites, the functions that print, and its types.

use super::bare::{Finder, collect_unknown_macros, is_named_for_printing};
use super::conditional::{Active, active};
use super::declarations::{
    Texts, Types, collect_pointers, collect_string_constants, collect_types, local_texts,
};
use super::expand::{Expander, MAX_EXPANDED_TOKENS, Refusal};
use super::includes::Includes;
use super::macros::DEBUG_TYPE;
use super::outline::{Function, Outline};
use super::print::{Print, STRING_TYPES, Subject};
use super::statement::Parser;
use super::token::{Kind, MAX_NESTING, Token, group, holds, joined_literals};
use super::{Note, tablegen};
use crate::catalog::Words;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Where a site's pass comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum PassSource {
    Named(String),
    /// The `DEBUG_TYPE` of whichever file includes this one.
    Includer,
    /// A function of this name, defined by whichever file includes this one.
    Getter(String),
    /// The `DEBUG_TYPE` of whichever file includes TableGen's output with a name that ends so.
    IncluderOfGenerated(String),
    /// As `Includer`; but with no `DEBUG_TYPE`, `LDBG` takes the name of the file.
    IncluderOrFile,
    RunTime,
    /// No debug macro holds the site. It is one only if no other site calls the function, or the
    /// named lambda, that holds it.
    NoPass {
        holders: Vec<String>,
    },
}

pub struct FoundSite {
    pub path: String,
    pub line: Option<u32>,
    pub function: Option<String>,
    pub class: Option<String>,
    pub pass: PassSource,
    pub print: Print,
}

/// A function or named lambda that prints outside any site.
pub struct Printer {
    /// The innermost class. For an `operator<<`, the class that it prints.
    pub class: Option<String>,
    pub name: String,
    pub print: Print,
}

pub struct ClassFacts<'a> {
    pub name: &'a str,
    pub bases: Vec<&'a str>,
    pub members: Types<'a>,
}

#[derive(Default)]
pub struct Facts<'a> {
    pub sites: Vec<FoundSite>,
    pub printers: Vec<Printer>,
    pub classes: Vec<ClassFacts<'a>>,
    /// Each function's variables, as name and type.
    pub variables: Vec<(&'a str, &'a str)>,
    /// The functions that only return a string.
    pub getters: Vec<(String, String)>,
    /// The functions with a site that prints a string parameter.
    pub word_takers: Vec<String>,
    /// Phrases given to functions, with the function's name.
    pub phrases: Vec<(&'a str, Words)>,
    /// The lines that print to `dbgs()` in every build, each with its function and lambda.
    pub unguarded: Vec<(u32, Vec<String>)>,
    /// The lines that use a debug macro whose definition was not found.
    pub unknown_macros: Vec<u32>,
    pub notes: Vec<Note>,
}

pub fn scan<'a>(includes: &Includes<'a>, file: usize) -> Facts<'a> {
    let source = &includes.sources[file];
    let Active { tokens, assertions_only } = active(&source.text);
    let loggers_state = tokens.iter().any(|token| token.is("raw_ldbg_ostream"));
    let mut scanner = Scanner { assertions_only, loggers_state, ..Scanner::default() };
    let note = |line, text: &str| Note::new(&source.path, Some(line), text);
    let expanded = group(tokens).map_err(|line| Refusal::TooDeep { line }).and_then(|grouped| {
        let tokens = Expander::new(&source.path, Some((includes, file))).expand(grouped.tokens)?;
        Ok((tokens, grouped.unmatched))
    });
    match expanded {
        Ok((tokens, unmatched)) => {
            scanner.file(&source.path, &tokens);
            if let Some(line) = unmatched.filter(|_| !scanner.facts.sites.is_empty()) {
                scanner.facts.notes.push(note(
                    line,
                    "a bracket has no partner, so source functions may be wrong from here on",
                ));
            }
        }
        Err(Refusal::TooDeep { line }) => {
            scanner.facts.notes.push(note(
                line,
                &format!("file skipped: nested deeper than {MAX_NESTING} levels, the limit"),
            ));
        }
        Err(Refusal::TooLarge { line }) => {
            scanner.facts.notes.push(note(
                line,
                &format!(
                    "file skipped: its macros expand past {MAX_EXPANDED_TOKENS} tokens, the limit"
                ),
            ));
        }
    }
    scanner.facts
}

#[derive(Default)]
struct Scanner<'a> {
    facts: Facts<'a>,
    constants: Texts<'a>,
    assertions_only: Vec<Range<u32>>,
    loggers_state: bool,
    /// Sites already taken by a method of a local class, or by a function.
    taken: FxHashSet<*const Token<'a>>,
}

impl<'a> Scanner<'a> {
    fn file(&mut self, path: &str, tokens: &[Token<'a>]) {
        collect_string_constants(tokens, &mut self.constants);
        let outline = Outline::of(tokens);
        for class in outline.classes {
            let mut members = Types::default();
            collect_types(class.body, false, &mut members);
            self.facts.classes.push(ClassFacts { name: class.name, bases: class.bases, members });
        }
        for function in outline.functions.iter().rev() {
            self.function(path, function);
        }
        self.sites(tokens, None, &Parser::default());
        collect_unknown_macros(tokens, &mut self.facts.unknown_macros);
        self.facts.phrases.sort_by_key(|(_, words)| words.line);
        self.spell_out_constants();
    }

    /// Puts the text in where a site prints a string constant or `getPassName()`.
    fn spell_out_constants(&mut self) {
        let Facts { sites, getters, .. } = &mut self.facts;
        let mut text_of = |leaf: &Print| {
            let Print::Object { subject: Subject::Named(name), is_pointee: false } = leaf else {
                return None;
            };
            let mut returned =
                getters.iter().filter(|(getter, _)| getter == name).map(|(_, text)| text);
            returned
                .next()
                .filter(|_| returned.next().is_none())
                .or(self.constants.get(name.as_str()))
                .cloned()
        };
        sites.iter_mut().for_each(|site| site.print.spell_out(&mut text_of));
    }

    fn function(&mut self, path: &str, function: &Function<'_, 'a>) {
        let mut types = Types::default();
        collect_types(function.parameters, false, &mut types);
        let is_string = |token: &Token| {
            token
                .name()
                .and_then(|name| types.get(name))
                .is_some_and(|name| STRING_TYPES.contains(name))
        };
        if holds(function.body, &|token| {
            token.kind == Kind::Site && holds(&token.inner, &is_string)
        }) {
            self.facts.word_takers.push(function.name.clone());
        }
        collect_types(function.body, true, &mut types);
        self.facts.variables.extend(types.iter().map(|(name, declared)| (*name, *declared)));
        let mut pointers = FxHashMap::default();
        collect_pointers(function.parameters, &mut pointers);
        collect_pointers(function.body, &mut pointers);
        let texts = local_texts(function.body);
        let parser = Parser { types, texts, pointers, loggers_state: self.loggers_state };
        self.sites(function.body, Some(function), &parser);
        self.bare_prints(path, function, &parser);
        self.lambdas_and_phrases(function.body, function, &parser);

        if let [keyword, value @ .., _] = function.body
            && keyword.is("return")
            && let Some(text) = joined_literals(value).or_else(|| {
                self.constants.get(value.first()?.name()?).filter(|_| value.len() == 1).cloned()
            })
        {
            self.facts.getters.push((function.name.clone(), text));
        }
        let print = parser.block(function.body);
        self.facts.sites.extend(tablegen::emitted_sites(path, &print));
        let class = if function.name == "operator<<" {
            printed_class(function, &parser.types)
        } else {
            innermost_class(function)
        };
        self.printer(class, &function.name, print);
    }

    fn bare_prints(&mut self, path: &str, function: &Function<'_, 'a>, parser: &Parser<'a>) {
        let mut runs = Vec::new();
        let finder = Finder { parser, assertions_only: &self.assertions_only };
        finder.collect(function.body, None, &mut runs);
        for run in runs {
            let holders = [function.name.as_str()].into_iter().chain(run.lambda);
            let holders: Vec<String> = holders.map(str::to_owned).collect();
            if holders.iter().any(|name| is_named_for_printing(name)) {
                continue;
            }
            if run.needs_assertions {
                self.facts.sites.push(FoundSite {
                    path: path.to_owned(),
                    line: Some(run.line),
                    function: Some(function.qualified_name()),
                    class: innermost_class(function),
                    pass: PassSource::NoPass { holders },
                    print: run.print,
                });
            } else {
                self.facts.unguarded.push((run.line, holders));
            }
        }
    }

    fn printer(&mut self, class: Option<String>, name: &str, print: Print) {
        if print.prints() {
            self.facts.printers.push(Printer { class, name: name.to_owned(), print });
        }
    }

    fn sites(&mut self, tokens: &[Token<'a>], function: Option<&Function>, parser: &Parser) {
        for token in tokens {
            if let (Kind::Site, [pass, body]) = (token.kind, &token.inner[..])
                && self.taken.insert(token)
            {
                let states =
                    body.inner.first().is_some_and(|first| first.kind == Kind::StatingStream);
                let pass = match pass_source(&pass.inner, &self.constants) {
                    PassSource::Includer if states => PassSource::IncluderOrFile,
                    pass => pass,
                };
                self.facts.sites.push(FoundSite {
                    path: token.text.to_owned(),
                    line: Some(token.line),
                    function: function.map(Function::qualified_name),
                    class: function.and_then(innermost_class),
                    pass,
                    print: parser.block(&body.inner),
                });
            }
            self.sites(&token.inner, function, parser);
        }
    }

    fn lambdas_and_phrases(&mut self, tokens: &[Token<'a>], function: &Function, parser: &Parser) {
        for (index, token) in tokens.iter().enumerate() {
            match (token.name(), &tokens[index + 1..]) {
                (Some(name), [equals, captures, rest @ ..])
                    if equals.is("=") && captures.is("[") =>
                {
                    if let Some(body) =
                        rest.iter().take_while(|token| !token.is(";")).find(|token| token.is("{"))
                    {
                        self.printer(innermost_class(function), name, parser.block(&body.inner));
                    }
                }
                (Some(name), [arguments, ..]) if arguments.is("(") => {
                    let texts =
                        arguments.inner.split(|token| token.is(",")).filter_map(joined_literals);
                    self.facts.phrases.extend(texts.filter(|text| text.trim().contains(' ')).map(
                        |text| {
                            (
                                name,
                                Words {
                                    line: token.line,
                                    function: Some(function.qualified_name()),
                                    text,
                                },
                            )
                        },
                    ));
                }
                _ => self.lambdas_and_phrases(&token.inner, function, parser),
            }
        }
    }
}

pub fn pass_source(expression: &[Token], constants: &Texts) -> PassSource {
    let part = |token: &Token| token.literal().or_else(|| constants.get(token.name()?).cloned());
    match (expression, expression.iter().map(part).collect::<Option<String>>()) {
        (_, Some(name)) if !name.is_empty() => PassSource::Named(name),
        ([name], _) if name.is(DEBUG_TYPE) => PassSource::Includer,
        ([.., scope, name, arguments], _) if scope.is("::") && arguments.is("(") => {
            PassSource::Getter(name.text.to_owned())
        }
        _ => PassSource::RunTime,
    }
}

fn innermost_class(function: &Function) -> Option<String> {
    function.class.as_ref()?.rsplit("::").next().map(str::to_owned)
}

fn printed_class(operator: &Function, types: &Types) -> Option<String> {
    types.get(operator.parameters.last()?.name()?).map(|&class| class.to_owned())
}
