//! The rules of `catalog/rules.txt`, which explains each kind.

use super::ids::{MessageId, PassId, PatternId, SiteId, TargetId};
use crate::catalog::Release;
use serde::{Deserialize, Serialize};

/// What a line tells about the compiler's state, whoever printed it. The message has the holes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Cue {
    Run,
    /// A part of the log was left out.
    Cut,
    /// The pass manager has finished, or a module pass has.
    EndOfPasses,
    /// A function pass has finished.
    EndOfPass,
    Pipeline(PipelineEvent, MessageId),
    /// The unknown lines just before are the reasons for this error.
    FollowsReasons,
    /// The function hole names the IR function.
    Function(MessageId),
    /// The same, unless the hole has several words: they are then several functions.
    OneFunction(MessageId),
    /// The message's function hole names a function other than the one being compiled.
    OtherFunction,
    /// A marker. One hole has the running pass, and the function hole, if any, what it runs on.
    Marker {
        message: MessageId,
        pass_hole: u32,
        kind: MarkerKind,
    },
    Target(TargetId),
    /// Only the releases from the first to the second print such a line.
    Releases(Release, Release),
}

/// What a marker says of its pass.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum MarkerKind {
    /// It begins on a function or a module.
    Plain,
    /// It begins on a part of the call graph.
    CallGraph,
    /// It begins on a part of the function that was marked before.
    Inner,
    /// It has failed.
    Failed,
}

/// Which function a pass's lines are about, where no marker says so.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum PassScope {
    /// The one being compiled, unless the counts show a site to print outside any.
    #[default]
    Counted,
    /// The one being compiled, whatever the counts show.
    Function,
    /// The whole module, unless the pass has just named a function.
    ModuleUnlessNamed,
    /// The caller, for which it has its callees analysed.
    Inliner,
    /// Whichever the pass that asked for it chose.
    Analysis,
}

/// What MLIR's pass manager says of its pipelines.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum PipelineEvent {
    ManagerStarts,
    ListPrepared,
    /// The second hole has the number of its passes.
    Begins,
    Fails,
    AdaptorEnds,
    ManagerEnds,
}

/// The kinds of text that no debug macro prints.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextKind {
    /// IR, assembly or an analysis, as an option or a printer pass asked for.
    Dump,
    /// What the pass manager is doing.
    Marker,
    /// A remark, warning, error, crash or closing report.
    Diagnostic,
    /// Text that is not the compiler's: a prompt, a test runner's frame, the mark of a cut.
    Foreign,
    /// Bitcode or an object file.
    Bitcode,
}

/// Which lines of a message have the prefix that states its pass.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Form {
    EveryLine,
    FirstLine,
    /// The first line, with a prefix that states a pass only if a catalog has it.
    Known,
}

/// How often a pass prints from inside another's message, which then goes on with no prefix.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Interruption {
    Always,
    Sometimes,
}

/// One step of GlobalISel's pipeline.
#[derive(Serialize, Deserialize)]
pub struct Stage {
    /// The passes whose lines show that the stage has begun.
    pub after: Vec<PassId>,
    /// The match tables that run in this stage, in order, by how their files' names end.
    pub executors: Vec<String>,
    pub unoptimised_executors: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Rules {
    /// What each site of no pass prints, by site: these are the first sites. `None` is unknown.
    pub text_kinds: Vec<Option<TextKind>>,
    /// The sites of no pass that go on after debug output has interrupted them.
    pub resuming: Vec<SiteId>,
    /// The sites of no pass whose later lines may say anything. All that resume are among them.
    pub free_text: Vec<SiteId>,
    /// The command lines that ask for the output of such a site.
    pub announcements: Vec<(PatternId, SiteId)>,
    /// A file's name and the start of a message.
    pub block_openers: Vec<(String, String)>,
    /// A file's name and its likely passes, likeliest first.
    pub file_passes: Vec<(String, Vec<PassId>)>,
    pub nested: Vec<(PassId, Vec<PassId>)>,
    pub scopes: Vec<(PassId, PassScope)>,
    /// The beginnings of running passes' names, each with the passes that print for it.
    pub printed_by: Vec<(String, Vec<PassId>)>,
    /// The flags, without dashes, that turn the debug output on.
    pub debug_flags: Vec<String>,
    /// The releases whose wide logs hold a message that the next release lacks.
    pub self_showing: Vec<Release>,
    pub stages: Vec<Stage>,
    /// The message with which each match table's run begins.
    pub next_executor: Option<MessageId>,
    /// Words of a command line, each with the target that it means.
    pub target_words: Vec<(String, TargetId)>,
    /// The flags that name a target, without their dashes.
    pub target_flags: Vec<String>,
    pub unoptimised_flags: Vec<String>,
    /// What a test runner puts before a tool's lines, and not before its own.
    pub runner_prefix: String,
    /// The prefixes that state a pass, as regular expressions, and the brackets of them all.
    pub stated_forms: Vec<(Form, String)>,
    pub stated_brackets: [u8; 2],
    pub interrupters: Vec<(PassId, Interruption)>,
    /// The passes that print a reason, with no prefix, before each stated line.
    pub reason_before: Vec<PassId>,
    /// The beginnings of the signatures that any dump may have.
    pub dump_signatures: Vec<String>,
}

impl Rules {
    pub fn opens_block(&self, file_name: &str, message: &str) -> bool {
        self.block_openers
            .iter()
            .any(|(file, opening)| file == file_name && message.trim_start().starts_with(opening))
    }

    pub fn nested_in(&self, pass: PassId) -> &[PassId] {
        self.nested.iter().find(|rule| rule.0 == pass).map_or(&[], |rule| &rule.1)
    }

    pub fn is_nested(&self, pass: PassId) -> bool {
        self.nested.iter().any(|rule| rule.1.contains(&pass))
    }

    pub fn scope(&self, pass: PassId) -> PassScope {
        self.scopes.iter().find(|rule| rule.0 == pass).map(|rule| rule.1).unwrap_or_default()
    }

    pub fn interruption(&self, pass: PassId) -> Option<Interruption> {
        self.interrupters.iter().find(|rule| rule.0 == pass).map(|rule| rule.1)
    }

    pub fn passes_of(&self, file_name: &str) -> &[PassId] {
        self.file_passes
            .iter()
            .find(|(file, _)| file == file_name)
            .map_or(&[], |(_, passes)| passes)
    }
}
