//! Finds the facts of one file.

use super::bare::{Finder, collect_unknown_macros, is_named_for_printing};
use super::conditional::{Active, active};
use super::declarations::{
    Texts, Types, collect_pointers, collect_string_constants, collect_types, local_texts,
};
use super::expand::{Expander, MAX_EXPANDED_TOKENS, Refusal};
use super::facts::{Capitalised, ClassFacts, Facts, FoundSite, PassSource, Printer};
use super::includes::Includes;
use super::outline::{Function, Outline};
use super::print::{Print, STRING_TYPES, Subject};
use super::source::Note;
use super::statement::Parser;
use super::tablegen;
use super::token::{MAX_NESTING, Token, TokenKind, group, holds, joined_literals};
use crate::catalog::Words;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

pub fn scan<'a>(includes: &Includes<'a>, file: usize) -> Facts<'a> {
    let source = &includes.sources[file];
    let Active { tokens, assertions_only } = active(source.text());
    let loggers_state = tokens.iter().any(|token| token.is("raw_ldbg_ostream"));
    let mut scanner = Scanner { assertions_only, loggers_state, ..Scanner::default() };
    let note = |line, text: &str| Note::new(&source.path, Some(line), text);
    let skipped = |line, cause: String| note(line, &format!("file skipped: {cause}, the limit"));
    let expanded = group(tokens).map_err(|line| Refusal::TooDeep { line }).and_then(|grouped| {
        let tokens = Expander::new(&source.path, Some((includes, file))).expand(grouped.tokens)?;
        Ok((tokens, grouped.unmatched))
    });
    let remark = match expanded {
        Ok((tokens, unmatched)) => {
            scanner.file(&source.path, &tokens);
            let text = "a bracket has no partner, so source functions may be wrong from here on";
            unmatched.filter(|_| !scanner.facts.sites.is_empty()).map(|line| note(line, text))
        }
        Err(Refusal::TooDeep { line }) => {
            Some(skipped(line, format!("nested deeper than {MAX_NESTING} levels")))
        }
        Err(Refusal::TooLarge { line }) => {
            Some(skipped(line, format!("its macros expand past {MAX_EXPANDED_TOKENS} tokens")))
        }
    };
    let mut facts = scanner.facts;
    facts.notes.extend(remark);
    let fault = source.fault().map(|cause| format!("skipped: {cause}"));
    facts.notes.extend(fault.map(|text| Note::new(&source.path, None, text)));
    facts.variables.extend(scanner.variables);
    if !facts.sites.is_empty() || !facts.printers.is_empty() {
        facts.capitalised = Capitalised::of(source.text());
    }
    facts
}

#[derive(Default)]
struct Scanner<'a> {
    facts: Facts<'a>,
    constants: Texts<'a>,
    variables: FxHashMap<(&'a str, &'a str), u32>,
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
            token.kind == TokenKind::Site && holds(&token.inner, &is_string)
        }) {
            self.facts.word_takers.push(function.name.clone());
        }
        collect_types(function.body, true, &mut types);
        for (name, declared) in &types {
            *self.variables.entry((name, declared)).or_default() += 1;
        }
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
            if let (TokenKind::Site, [pass, body]) = (token.kind, &token.inner[..])
                && self.taken.insert(token)
            {
                let states =
                    body.inner.first().is_some_and(|first| first.kind == TokenKind::StatingStream);
                let pass = match PassSource::of(&pass.inner, &self.constants) {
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
                    for text in texts.filter(|text| text.trim().contains(' ')) {
                        let (line, function) = (token.line, Some(function.qualified_name()));
                        self.facts.phrases.push((name, Words { line, function, text }));
                    }
                }
                _ => self.lambdas_and_phrases(&token.inner, function, parser),
            }
        }
    }
}

fn innermost_class(function: &Function) -> Option<String> {
    function.class.as_ref()?.rsplit("::").next().map(str::to_owned)
}

fn printed_class(operator: &Function, types: &Types) -> Option<String> {
    types.get(operator.parameters.last()?.name()?).map(|&class| class.to_owned())
}
