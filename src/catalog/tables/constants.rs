//! Every tuned number of the model, which `docs/model.md` describes. Scores are in nats: the log
//! of how much likelier a hypothesis is than text about which nothing is known.

/// The evidence that a match of a message gives, in nats.
pub mod evidence {
    /// For each visible byte. Text is rarer at the start of a line than somewhere in it.
    pub const PER_BYTE_AT_START: f32 = 1.5;
    pub const PER_BYTE_ELSEWHERE: f32 = 1.0;
    /// The bonus of a literal that must begin the line, and of one that must be the whole line.
    pub const AT_START: f32 = 0.8;
    pub const AT_BOTH_ENDS: f32 = 2.0;
    /// Evidence past `AMPLE` counts only in part: a long message may be quoted, or reworded.
    pub const AMPLE: f32 = 26.0;
    pub const PAST_AMPLE: f32 = 0.45;
    /// A paste may lose or add an indent, so a wrong one does not rule a message out.
    pub const WRONG_INDENT: f32 = -2.5;
    /// A match with less evidence cannot name a site by itself.
    pub const WEAK: f32 = 3.5;
    /// A match with this much evidence is hardly ever chance.
    pub const STRONG: f32 = 14.0;
    /// A match this far behind the best is not considered.
    pub const HOPELESS: f32 = 20.0;
    /// A message this close to the best could have printed the line too.
    pub const NEARLY_BEST: f32 = 2.0;
    /// Chance matches come in clusters, so this much is taken off a pattern's counted rarity.
    pub const CLUSTERING: f32 = 4.5;
    /// The least evidence of a message that begins the line, however often it matched by chance.
    pub const LEAST_AT_START: f32 = 6.0;
    /// The evidence of the message that opens a run, which may come after any line at all.
    pub const OPENS_RUN: f32 = 20.0;
    /// The cost of matching only a message's opening, as a fork's rewording of it may.
    pub const CUT_SHORT: f32 = -5.0;
    /// A match of the opening alone needs this much evidence to count.
    pub const LEAST_OF_OPENING: f32 = 9.0;
}

/// How well a line fits a site.
pub mod emission {
    use std::ops::Range;

    /// Nats, for a message that a helper holds, and for one that a well-known site never printed.
    pub const THROUGH_HELPER: f32 = -1.0;
    pub const UNSEEN_HELPER: f32 = -3.0;
    /// Nats, for text of no pass that lacks its heading. Without this cost it would take any long
    /// dump from the pass that announced it.
    pub const NO_HEADING: f32 = -4.5;
    /// Nats, for a line that goes on with a site which has nothing more to print.
    pub const GUESS: f32 = -4.5;
    /// Nats, for each line of a report of no pass, so that a pass keeps a dump that fits both.
    pub const IN_REPORT: f32 = -0.05;
    /// Nats, for beginning a site's output with none of its words.
    pub const WORDLESS_BEGINNING: f32 = -1.0;
    /// Nats, for each unknown line: one that looks like some site's output, and one that is prose.
    pub const UNKNOWN_TEXT: f32 = -2.6;
    pub const UNKNOWN_PROSE: f32 = -0.5;
    /// Nats, for beginning unknown text with a line that looks like some site's output.
    pub const UNKNOWN_BEGINNING: f32 = -5.0;
    /// Nats, for a line of a dump that looks like no dump's.
    pub const PROSE_IN_DUMP: f32 = -1.1;
    /// Nats. A signature can only lower a score, or well-known sites would take all others' dumps.
    pub const MAX_SIGNATURE_LOSS: f32 = 2.2;
    /// The share of a weak match's evidence that counts.
    pub const WEAK_SHARE: f32 = 0.2;
    /// What the source says of a site weighs as much as this many counted lines.
    pub const TRUST_IN_SOURCE: f32 = 8.0;
    /// The chance that a printed value has a further line, given one that looks like a dump's.
    pub const RUNNING_ON: f32 = 0.9;
    /// A signature belongs to dumps if this share of its lines came after their site's first.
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
    /// A counted chance of an end in this range depends on the program, and is not used: a small
    /// difference between two sites with the same words would add up over a long stretch.
    pub const SOMETIMES: Range<f32> = 0.15..0.96;
    /// The wider range for a line in a site's own loop, which may be of any length.
    pub const AFTER_ANY_ROUND: Range<f32> = 0.01..SOMETIMES.end;
    /// The chance that is used in place of one in those ranges.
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
    /// The weight of an uncounted site that opens a block, as the square root of a count of lines.
    pub const WEIGHT_OF_BLOCK_OPENER: f32 = 100.0;
    /// Even a site that was only seen after others of its function keeps this share for coming first.
    pub const MIN_SHARE_FROM_OUTSIDE: f32 = 0.03;
    /// However often a site was seen, these shares are left for what was not seen to follow it.
    pub const MIN_UNSEEN: f32 = 0.005;
    pub const MIN_UNSEEN_IN_OTHER_RELEASE: f32 = 0.3;
    /// Nats, for beginning text of no known origin.
    pub const INTO_UNKNOWN: f32 = -6.0;
    /// Nats. The least score of a step to text of no pass, which may come anywhere.
    pub const INTO_NO_PASS: f32 = -9.0;
    /// Nats. The least score of a step to a message that only the user's catalog has.
    pub const INTO_USERS_MESSAGE: f32 = -3.0;
    /// Nats. The least score of a step to an uncounted pass that prints on behalf of the one before.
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
    /// The user's site wins a tie, and at the start of a log it wins over the commonest site.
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
    /// Nats. After a step below `SURPRISING`, no line is certain until a step reaches `FIRM`.
    pub const SURPRISING: f32 = -6.0;
    pub const FIRM: f32 = 0.5;
    /// The lines of one dump are not independent: after this many, a signature counts half.
    pub const FADING_LINES: f32 = 8.0;
    /// Scores are rounded to this many steps a nat, so that the same paths come up again.
    pub const STEPS_PER_NAT: f32 = 512.0;
}

/// The chances by which the decoder follows the IR function.
pub mod function {
    /// The chance that the function changes, where nothing was counted: between two sites of one
    /// file, of two files, at a site that names it, and inside the dump of a module.
    pub const CHANGE_WITHIN_FILE: f32 = 0.0005;
    pub const CHANGE_BETWEEN_FILES: f32 = 0.03;
    pub const CHANGE_AT_NAMING: f32 = 0.3;
    pub const CHANGE_WITHIN_DUMP: f32 = 1e-5;
    /// No count makes a change impossible, or certain.
    pub const LEAST_CHANGE: f64 = 1e-6;
    pub const GREATEST_CHANGE: f64 = 0.998;
    /// Up to this, a chance says only that the two sites were never seen around a change.
    pub const SLIGHT_CHANGE: f64 = 0.02;
    /// Those defaults weigh as much as this many counted pairs of lines.
    pub const TRUST_IN_DEFAULT: f32 = 0.5;
    /// The chance that a function is compiled without any line naming it.
    pub const UNNAMED: f64 = 0.3;
    /// A line is given a function that is at least this likely.
    pub const LIKELY: f64 = 0.6;
    /// A site that speaks outside any one function this often belongs to a module pass.
    pub const MODULE_SHARE: f32 = 0.8;
}

/// Telling a prefix that was added to every line.
pub mod prefix {
    /// Removing a prefix must add this much evidence: in nats, and as a share.
    pub const MIN_GAIN: f32 = 5.0;
    pub const MIN_GAIN_SHARE: f32 = 0.03;
    /// Nats. A line that opens with this much of a message has no other prefix than an indent.
    pub const OWN_OPENING: f32 = 6.0;
    /// Nats. A line that states its pass counts as a long message does.
    pub const STATED: f32 = 30.0;
}

/// Ranking the sites that could print a line with no neighbours, in nats.
pub mod ranking {
    /// The costs of a site of another release, of a helper's message, and of a later line.
    pub const OTHER_RELEASE: f32 = 6.0;
    pub const THROUGH_HELPER: f32 = 1.0;
    pub const NOT_FIRST: f32 = 0.5;
    /// The weight of the log of how often a site prints.
    pub const FREQUENCY: f32 = 0.7;
    /// A candidate this far behind the best is not worth naming.
    pub const HOPELESS: f32 = 5.0;
    /// The score of a fragment that is a whole message. A part scores in proportion.
    #[cfg(feature = "cli")]
    pub const WHOLE_MESSAGE: f32 = 4.0;
}
