//! Reads `catalog/rules.txt`.

use crate::catalog::fields::{Cause, Fields, entries};
use crate::catalog::tables::rules::{
    Cue, Form, Interruption, MarkerKind, PassScope, PipelineEvent, Stage, TextKind,
};
use crate::catalog::tables::{CatalogId, Merger, MessageId, PassId, Printer, SiteId};
use crate::catalog::{Output, Template};

impl Merger {
    /// Adds the rules. They come before any catalog.
    pub fn add_rules(&mut self, text: &str) -> Result<(), String> {
        self.site_of_no_pass("unknown", None);
        let stated = self.site_of_no_pass("stated", None);
        self.tables[stated].dumps = true;
        let mut site = self.site_of_no_pass("cut", Some(TextKind::Foreign));
        for (line, number) in entries(text) {
            self.rule(Fields(line), &mut site)
                .map_err(|cause| format!("line {number}: {cause}"))?;
        }
        Ok(())
    }

    fn rule(&mut self, mut fields: Fields, site: &mut SiteId) -> Result<(), Cause> {
        let mut output = Output::default();
        match fields.word() {
            "no-pass" => {
                let name = fields.word();
                let kind = match fields.word() {
                    "dump" => TextKind::Dump,
                    "marker" => TextKind::Marker,
                    "diagnostic" => TextKind::Diagnostic,
                    "foreign" => TextKind::Foreign,
                    _ => return Err("unknown kind of text"),
                };
                *site = self.site_of_no_pass(name, Some(kind));
            }
            "free-text" => self.tables.rules.free_text.push(*site),
            "resumes" => {
                self.tables.rules.resuming.push(*site);
                self.tables.rules.free_text.push(*site);
            }
            "say" => output.messages.push(fields.message()?),
            "call" => output.calls.push(fields.call()?),
            "run" => self.cue(&mut fields, |_| Cue::Run)?,
            "cut" => {
                while !fields.0.is_empty() {
                    self.cue(&mut fields, |_| Cue::Cut)?;
                }
            }
            "end-of-passes" => self.cue(&mut fields, |_| Cue::EndOfPasses)?,
            "stated" => {
                let form = match fields.word() {
                    "every-line" => Form::EveryLine,
                    "first-line" => Form::FirstLine,
                    "known" => Form::Known,
                    _ => return Err("unknown form of a stated line"),
                };
                self.tables.rules.stated_forms.push((form, fields.string()?));
            }
            "stated-brackets" => {
                let brackets = fields.string()?.into_bytes().try_into();
                self.tables.rules.stated_brackets = brackets.or(Err("expected two brackets"))?;
            }
            keyword @ ("interrupts" | "may-interrupt") => {
                let how = if keyword == "interrupts" {
                    Interruption::Always
                } else {
                    Interruption::Sometimes
                };
                let passes = self.pass_list(fields.word());
                self.tables.rules.interrupters.extend(passes.into_iter().map(|pass| (pass, how)));
            }
            "reason-before" => self.tables.rules.reason_before = self.pass_list(fields.word()),
            "dump-signatures" => self.tables.rules.dump_signatures = strings(&mut fields)?,
            "function" => self.cue(&mut fields, Cue::Function)?,
            "other-function" => self.cue(&mut fields, |_| Cue::OtherFunction)?,
            "one-function" => self.cue(&mut fields, Cue::OneFunction)?,
            "marker" => self.marker(&mut fields, MarkerKind::Plain)?,
            "call-graph-marker" => self.marker(&mut fields, MarkerKind::CallGraph)?,
            "inner-marker" => self.marker(&mut fields, MarkerKind::Inner)?,
            "failure-marker" => self.marker(&mut fields, MarkerKind::Failed)?,
            "end-of-pass" => self.cue(&mut fields, |_| Cue::EndOfPass)?,
            "follows-reasons" => self.cue(&mut fields, |_| Cue::FollowsReasons)?,
            "pipeline" => {
                let event = match fields.word() {
                    "manager-starts" => PipelineEvent::ManagerStarts,
                    "list-prepared" => PipelineEvent::ListPrepared,
                    "begins" => PipelineEvent::Begins,
                    "fails" => PipelineEvent::Fails,
                    "adaptor-ends" => PipelineEvent::AdaptorEnds,
                    "manager-ends" => PipelineEvent::ManagerEnds,
                    _ => return Err("unknown event of a pipeline"),
                };
                self.cue(&mut fields, |message| Cue::Pipeline(event, message))?;
            }
            "prints" => {
                let rule = (fields.word().to_owned(), self.pass_list(fields.word()));
                self.tables.rules.printed_by.push(rule);
            }
            "scope" => {
                let scope = match fields.word() {
                    "module-unless-named" => PassScope::ModuleUnlessNamed,
                    "function" => PassScope::Function,
                    "inliner" => PassScope::Inliner,
                    "analysis" => PassScope::Analysis,
                    _ => return Err("unknown scope"),
                };
                let passes = self.pass_list(fields.word());
                self.tables.rules.scopes.extend(passes.into_iter().map(|pass| (pass, scope)));
            }
            "shows-itself" => self.tables.rules.self_showing.push(fields.number()?),
            "debug-flags" => self.tables.rules.debug_flags = strings(&mut fields)?,
            "target-line" => {
                let target = self.target(fields.word());
                self.cue(&mut fields, |_| Cue::Target(target))?;
            }
            keyword @ ("since" | "until" | "only") => {
                let release = fields.number()?;
                let first = if keyword == "until" { 0 } else { release };
                let last = if keyword == "since" { u32::MAX } else { release };
                self.cue(&mut fields, |_| Cue::Releases(first, last))?;
            }
            "asked-by" => {
                let (_, pattern) = self.message(&Template::parse(&fields.string()?));
                self.tables[pattern].cue = Some(Cue::Run);
                self.tables.rules.announcements.push((pattern, *site));
            }
            "target-flags" => self.tables.rules.target_flags = strings(&mut fields)?,
            "unoptimised-flags" => self.tables.rules.unoptimised_flags = strings(&mut fields)?,
            "runner-prefix" => self.tables.rules.runner_prefix = fields.string()?,
            "target" => {
                let target = self.target(fields.word());
                let words = strings(&mut fields)?.into_iter();
                self.tables.rules.target_words.extend(words.map(|word| (word, target)));
            }
            "block" => {
                let file = fields.word();
                self.tables.rules.block_openers.extend(
                    strings(&mut fields)?.into_iter().map(|opening| (file.to_owned(), opening)),
                );
            }
            "pass" => {
                let rule = (fields.word().to_owned(), self.pass_list(fields.word()));
                self.tables.rules.file_passes.push(rule);
            }
            "nested" => {
                let rule = (self.pass(fields.word()), self.pass_list(fields.word()));
                self.tables.rules.nested.push(rule);
            }
            "stage" => {
                let after = self.pass_list(fields.word());
                let mut list = || fields.word().split(',').map(str::to_owned).collect();
                self.tables.rules.stages.push(Stage {
                    after,
                    executors: list(),
                    unoptimised_executors: list(),
                });
            }
            "next-executor" => {
                self.tables.rules.next_executor =
                    Some(self.message(&Template::parse(&fields.string()?)).0)
            }
            _ => return Err("unknown keyword"),
        }
        self.add_output(Printer::Site(*site), &output, CatalogId::RULES);
        fields.end()
    }

    fn site_of_no_pass(&mut self, name: &str, kind: Option<TextKind>) -> SiteId {
        self.tables.rules.text_kinds.push(kind);
        let file = self.new_file(name);
        let site = self.new_site(file);
        self.tables[site].catalogs.insert(CatalogId::RULES);
        site
    }

    fn cue(
        &mut self,
        fields: &mut Fields,
        cue: impl FnOnce(MessageId) -> Cue,
    ) -> Result<(), Cause> {
        let (message, pattern) = self.message(&Template::parse(&fields.string()?));
        self.tables[pattern].cue = Some(cue(message));
        Ok(())
    }

    fn marker(&mut self, fields: &mut Fields, kind: MarkerKind) -> Result<(), Cause> {
        let pass_hole = fields.number()?;
        self.cue(fields, |message| Cue::Marker { message, pass_hole, kind })
    }

    fn pass_list(&mut self, names: &str) -> Vec<PassId> {
        names.split(',').map(|name| self.pass(name)).collect()
    }
}

fn strings(fields: &mut Fields) -> Result<Vec<String>, Cause> {
    std::iter::from_fn(|| fields.optional(Fields::string).transpose()).collect()
}
