//! Every tuned number of the model, which `docs/model.md` describes. Scores are in nats: the log
//! of how much likelier a hypothesis is than text about which nothing is known.

/// What the match of a message says, in nats.
pub mod evidence {
    /// For each visible byte. Text is rarer at the start of a line than somewhere in it.
    pub const PER_BYTE_AT_START: f32 = 1.5;
    pub const PER_BYTE_ELSEWHERE: f32 = 1.0;
    /// For being tied to the ends of the line.
    pub const AT_START: f32 = 0.8;
    pub const AT_BOTH_ENDS: f32 = 2.0;
    /// Past this, each nat counts by this share: a long message may be quoted, or reworded.
    pub const AMPLE: f32 = 26.0;
    pub const PAST_AMPLE: f32 = 0.45;
    /// A paste may lose or add an indent, so a wrong one does not rule a message out.
    pub const WRONG_INDENT: f32 = -2.5;
    /// With less, a match cannot name a site by itself.
    pub const WEAK: f32 = 3.5;
    /// With this much, a match is hardly ever chance.
    pub const STRONG: f32 = 14.0;
    /// A match this far behind the best is not considered.
    pub const HOPELESS: f32 = 20.0;
    /// A message this close to the best could have printed the line too.
    pub const NEARLY_BEST: f32 = 2.0;
    /// Chance matches come in runs, so they are likelier where they occur than their share says.
    pub const CLUSTERING: f32 = 4.5;
    /// The least for a message that begins the line: a helper that was not followed may print it.
    pub const LEAST_AT_START: f32 = 6.0;
    /// For the message that opens a run, which may come after any line at all.
    pub const OPENS_RUN: f32 = 20.0;
    /// For parting from a message after its opening, as a value of several lines or a fork does.
    pub const CUT_SHORT: f32 = -5.0;
    /// Such a match counts only with this much.
    pub const LEAST_OF_OPENING: f32 = 9.0;
}

/// How well a line fits a site.
pub mod emission {
    use std::ops::Range;

    /// Nats, for a message that a helper holds, and for one that a well-known site never printed.
    pub const THROUGH_HELPER: f32 = -1.0;
    pub const UNSEEN_HELPER: f32 = -3.0;
    /// Nats, for text of no pass that lacks its heading. Nothing is counted against its lines, so
    /// within the beam it would take any long dump from the pass that announced it.
    pub const NO_HEADING: f32 = -4.5;
    /// Nats, for a line that goes on with a site which has nothing more to print.
    pub const GUESS: f32 = -4.5;
    /// Nats, for each line of a report of no pass, so that a pass keeps a dump that fits both.
    pub const IN_REPORT: f32 = -0.05;
    /// Nats, for beginning a site's output with none of its words.
    pub const WORDLESS_BEGINNING: f32 = -1.0;
    /// Nats, for each line that nothing accounts for: one that is like some site's, and prose.
    pub const UNKNOWN_TEXT: f32 = -2.6;
    pub const UNKNOWN_PROSE: f32 = -0.5;
    /// Nats. Unknown text seldom begins with a line of the first kind.
    pub const UNKNOWN_BEGINNING: f32 = -5.0;
    /// Nats, for a line of a dump that looks like no dump's.
    pub const PROSE_IN_DUMP: f32 = -1.1;
    /// Nats. A signature only takes away: else well-known sites would take all others' dumps.
    pub const MAX_SIGNATURE_LOSS: f32 = 2.2;
    /// The share of a weak match's evidence that counts.
    pub const WEAK_SHARE: f32 = 0.2;
    /// Lines. The source counts as much as this many counted ones.
    pub const TRUST_IN_SOURCE: f32 = 8.0;
    /// The chance that a value runs on with a line that looks like a dump's.
    pub const RUNNING_ON: f32 = 0.9;
    /// A signature is a dump's if this share of its lines were later ones.
    pub const DUMP_SHARE: f32 = 0.5;

    /// The chance that a site's output ends: before its last message, after an unknown line of a
    /// dump, after a dump's first line, where more may follow, and where nothing can.
    pub const END_TOO_EARLY: f32 = 0.03;
    pub const END_OF_DUMP: f32 = 0.04;
    pub const END_BEFORE_DUMP: f32 = 0.4;
    pub const END_OR_MORE: f32 = 0.6;
    pub const END_OF_ALL: f32 = 0.99;
    /// No count makes an end, or going on, less likely than this.
    pub const END_MARGIN: f32 = 0.002;
    /// Counted chances of an end in this range depend on the program. If they counted, a small
    /// difference between two sites with the same words would add up over a long stretch.
    pub const SOMETIMES: Range<f32> = 0.15..0.96;
    /// The same for a loop of the site's own, which may be of any length.
    pub const AFTER_ANY_ROUND: Range<f32> = 0.01..SOMETIMES.end;
    /// The chance that stands in for those.
    pub const EITHER_WAY: f32 = 0.49;
}

/// How likely one site is to speak after another.
pub mod transition {
    /// Where the next line comes from, as shares of one, when nothing was counted.
    pub const SAME_SITE: f32 = 0.1;
    pub const FURTHER_IN_FUNCTION: f32 = 0.3;
    pub const ANYWHERE_IN_FUNCTION: f32 = 0.015;
    pub const SAME_FILE: f32 = 0.25;
    pub const SAME_PASS: f32 = 0.001;
    pub const FILE_SEEN_TO_FOLLOW: f32 = 0.15;
    pub const ANYWHERE: f32 = 0.1;
    /// As the root of a count of lines. A site that opens a block is a loud one, counted or not.
    pub const WEIGHT_OF_BLOCK_OPENER: f32 = 100.0;
    /// A share. Even a site that was only seen amid its function's others may be entered.
    pub const MIN_SHARE_FROM_OUTSIDE: f32 = 0.03;
    /// However often a site was seen, these shares are left for what was not seen to follow it.
    pub const MIN_UNSEEN: f32 = 0.005;
    pub const MIN_UNSEEN_IN_OTHER_RELEASE: f32 = 0.3;
    /// Nats, for beginning text of no known origin.
    pub const INTO_UNKNOWN: f32 = -6.0;
    /// Nats. The least for a diagnostic, marker or dump of no pass, which may come anywhere.
    pub const INTO_NO_PASS: f32 = -9.0;
    /// Nats. The least for a message that only the user's catalog has: it is there to be seen.
    pub const INTO_USERS_MESSAGE: f32 = -3.0;
    /// Nats. The least for a pass that prints on behalf of the one before, where nothing was counted.
    pub const INTO_NESTED: f32 = -4.0;
    /// Nats, for entering a site's output in the middle, as when its first line was glued to
    /// another. An excerpt often begins so.
    pub const MIDWAY: f32 = -7.0;
    pub const MIDWAY_AT_START: f32 = -1.5;
    /// Nats. Few logs have `-print-after-all`, so a dump with no heading is more often a pass's.
    pub const MIDWAY_IN_NO_PASS: f32 = -4.0;
    /// Nats, for going on from the site before an interruption, and before text of no pass.
    pub const RESUMING: f32 = -3.5;
    pub const RESUMING_AFTER_NO_PASS: f32 = -0.3;
    /// Nats, for going on with a report of no pass that debug output interrupted.
    pub const RESUMING_REPORT: f32 = -2.0;
}

/// What a run's setting says of a site, in nats.
pub mod prior {
    /// The evidence of release and target may mislead, so neither rules a site out.
    pub const OTHER_RELEASE: f32 = -7.0;
    pub const OTHER_TARGET: f32 = -8.0;
    /// The user's site wins a tie, and with no neighbour to go by it wins over the loudest.
    pub const USERS_SITE: f32 = 1.5;
    pub const USERS_SITE_AT_START: f32 = 5.0;
}

/// The search for the best path, and when its result is certain.
pub mod search {
    /// Nats. Candidates this far behind the best are dropped.
    pub const BEAM: f32 = 13.0;
    /// Nats. No site scores more for a line that holds none of its words.
    pub const BEST_WITHOUT_WORDS: f32 = 1.0;
    /// Nats. A step that costs no more is expected, so no interrupted site is tried.
    pub const EXPECTED: f32 = -5.0;
    /// Nats. A path this close behind the best puts its pass in doubt where the two differ.
    pub const DOUBT: f32 = 3.0;
    /// Nats. After a beginning below the first, no line is certain until one reaches the second.
    pub const SURPRISING: f32 = -6.0;
    pub const FIRM: f32 = 0.5;
    /// Lines. Those of one dump are not independent: after this many, a signature counts half.
    pub const FADING_LINES: f32 = 8.0;
    /// Scores are rounded to this many steps a nat, so that the same paths come up again.
    pub const STEPS_PER_NAT: f32 = 512.0;
}

/// The chances that follow the IR function.
pub mod function {
    /// That it changes, when nothing was counted: between two sites of one file, of two files, at
    /// a site that names it, and inside a dump, as a module's goes from one to the next.
    pub const CHANGE_WITHIN_FILE: f32 = 0.0005;
    pub const CHANGE_BETWEEN_FILES: f32 = 0.03;
    pub const CHANGE_AT_NAMING: f32 = 0.3;
    pub const CHANGE_WITHIN_DUMP: f32 = 1e-5;
    /// No count makes a change impossible, or certain.
    pub const LEAST_CHANGE: f64 = 1e-6;
    pub const GREATEST_CHANGE: f64 = 0.998;
    /// In counted pairs of lines, the weight of those chances.
    pub const TRUST_IN_DEFAULT: f32 = 0.5;
    /// That a function passes without being named.
    pub const UNNAMED: f64 = 0.3;
    /// A line is given a function that is at least this likely.
    pub const LIKELY: f64 = 0.6;
    /// A site that speaks outside any one function this often belongs to a module pass.
    pub const MODULE_SHARE: f32 = 0.8;
}

/// Telling a prefix that was added to every line.
pub mod prefix {
    /// The evidence that removing it must add: in nats, and as a share.
    pub const MIN_GAIN: f32 = 5.0;
    pub const MIN_GAIN_SHARE: f32 = 0.03;
    /// Nats. A line that opens with this much of a message has no other prefix than an indent.
    pub const OWN_OPENING: f32 = 6.0;
    /// Nats. A line that states its pass counts as a long message does.
    pub const STATED: f32 = 30.0;
}

/// Ranking the sites that could print a line with no neighbours, in nats.
pub mod ranking {
    /// For another release than the one in use, a helper, and the middle of a site's output.
    pub const OTHER_RELEASE: f32 = 6.0;
    pub const THROUGH_HELPER: f32 = 1.0;
    pub const NOT_FIRST: f32 = 0.5;
    /// For each nat of how often a site speaks.
    pub const FREQUENCY: f32 = 0.7;
    /// A candidate this far behind the best is not worth naming.
    pub const HOPELESS: f32 = 5.0;
    /// For a fragment that is the whole of a message, and not a sliver of it.
    pub const WHOLE_MESSAGE: f32 = 4.0;
}
