//! Which debug types `run` asks a compiler for, where the question does not need all.

use super::filters::FilterArgs;
use crate::analysis::decisions::reader::DecisionReader;
use crate::analysis::filter::Filter;
use crate::model::Model;
use crate::run::Purpose;
use indexmap::IndexSet;

/// The debug type of the line `Args: ...`, by which the decoder tells one run from the next.
const COMMAND_LINE: &str = "commandline";
/// The debug type of the selection DAG's dumps.
const DAG_DUMPS: &str = "isel";

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct NarrowingArgs {
    /// Ask only for the debug types of the decisions or, with --pass, for those passes
    #[arg(long, conflicts_with_all = ["full", "as_is"])]
    pub narrow: bool,
    /// Ask for all debug types, even with --why
    #[arg(long)]
    full: bool,
}

/// The debug types of a narrow log.
pub struct Narrowing {
    types: IndexSet<String>,
    /// The kinds of decision that are left out for their cost.
    pub untraced_kinds: Vec<String>,
}

/// What a run is to find out.
pub struct Question<'a> {
    /// Only the decisions are wanted, and the log is not kept.
    pub is_only_why: bool,
    /// Only the dumps are wanted, and the log is not kept.
    pub is_only_dumps: bool,
    /// If there are none, every kind is wanted that needs no request.
    pub kinds: &'a [String],
    pub filters: &'a FilterArgs,
    pub is_script: bool,
}

impl NarrowingArgs {
    /// Gives `None` where the full log is wanted.
    pub fn choose(
        &self,
        question: &Question<'_>,
        model: &Model,
    ) -> anyhow::Result<Option<Narrowing>> {
        let FilterArgs { pass, range, grep, rule, site, source_function, under, .. } =
            question.filters;
        let selects_by_origin = [site, source_function, under].iter().any(|it| !it.is_empty());
        let selects_by_lines = !(range.is_empty() && grep.is_empty() && rule.is_empty());
        Ok(match self.narrow {
            true if !pass.is_empty() => Some(Narrowing::to_passes(question.filters, model)?),
            false
                if question.is_only_dumps
                    && !(self.full || selects_by_lines || selects_by_origin) =>
            {
                Some(Narrowing { types: [DAG_DUMPS.to_owned()].into(), untraced_kinds: Vec::new() })
            }
            false if self.full || !question.is_only_why || selects_by_lines => None,
            _ => Some(Narrowing::to_decisions(question, model)),
        })
    }
}

impl Narrowing {
    pub fn purpose(&self) -> Purpose {
        let types = [COMMAND_LINE].into_iter().chain(self.types.iter().map(String::as_str));
        Purpose { name: "narrow", value: types.collect::<Vec<_>>().join(",") }
    }

    /// A name that is no glob is asked for as it stands, since no catalog need have it.
    fn to_passes(filters: &FilterArgs, model: &Model) -> anyhow::Result<Narrowing> {
        let known = Filter::new(filters.criteria(), model)?.chosen_passes();
        let known = known.into_iter().map(|pass| model.pass_name(pass).to_owned());
        let literal = filters.pass.iter().filter(|name| globset::escape(name) == **name).cloned();
        Ok(Narrowing { types: known.chain(literal).collect(), untraced_kinds: Vec::new() })
    }

    /// The passes that end a kind's decisions are needed too, or else its last would have no outcome.
    fn to_decisions(question: &Question<'_>, model: &Model) -> Narrowing {
        let (mut types, mut untraced_kinds) = (IndexSet::new(), Vec::new());
        for kind in DecisionReader::new(model).rule_sets() {
            match question.kinds {
                [] if kind.is_on_request => {}
                // Whoever runs `mlir-opt` or `llc` by hand may well be after a failure.
                [] if kind.is_costly && question.is_script => {
                    untraced_kinds.push(kind.name.clone())
                }
                named if !named.is_empty() && !named.contains(&kind.name) => {}
                _ => types.extend(
                    [&kind.passes, &kind.ended_by, &kind.needs].into_iter().flatten().cloned(),
                ),
            }
        }
        // Two sets of rules may share a name.
        untraced_kinds.dedup();
        Narrowing { types, untraced_kinds }
    }
}
