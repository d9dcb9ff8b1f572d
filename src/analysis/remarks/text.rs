//! Remarks as they stand in a log.

use super::remark::{Outcome, Remark};
use crate::ir::Position;
use memchr::memmem::Finder;
use regex::Regex;
use std::sync::{Arc, LazyLock};

static WORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("remark:"));

/// Each form has the groups `message` and perhaps `place`, `pass` and `outcome`.
static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        // rustc.
        r"^note: (?<place>.+?:\d+:\d+):? (?<pass>[\w.-]+) \((?<outcome>success|missed|analysis|failure)\):(?<message>.*)",
        // LLVM's own tools. The remark may follow a debug message that has no line end.
        r#"^(?:[^"]*[^"\s:])?remark: (?<place>.+?:\d+:\d+):(?<message>.*)"#,
        // clang and MLIR. The source that they quote is indented.
        r#"^(?<place>loc\(.*?\)|[^\s"][^"]*?(?::\d+|\(\d+(?:,\d+)?\))) ?: remark:(?<message>.*)"#,
        r"^remark: (?<message>.*)",
    ]
    .map(compile)
});
/// The flag with which clang ends a remark. Only `-Rpass` and its kin are about optimisation.
static FLAG: LazyLock<Regex> = LazyLock::new(|| compile(r" ?\[-R([\w-]+)(?:=([^\]]*))?\]\s*$"));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| compile(r"\x1b\[[\d;]*m"));
/// How MLIR's remark engine begins a message.
static MLIR_HEAD: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"^ *\[(\w+)\] (.*?) \| ?(?:Category:(.*?) \| ?)?(?:Function=(.*?) \| ?)?")
});

/// What `-opt-bisect-limit` says a pass runs on, if that is one function or a loop in it.
static NUMBERED_FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| compile(r" (?:on|in) (?:function )?\(?([^\s()\[,]+)\)?$"));

/// For a line of `-opt-bisect-limit`, the function that it names. With rustc's ThinLTO, nothing else does.
#[inline]
pub fn function_of_numbered_pass(text: &[u8]) -> Option<Option<Arc<str>>> {
    let text = String::from_utf8_lossy(text.strip_prefix(b"BISECT: ")?);
    Some(NUMBERED_FUNCTION.captures(&text).map(|found| found[1].into()))
}

/// Rules most lines out at little cost.
#[inline]
pub fn may_be_remark(text: &[u8]) -> bool {
    text.starts_with(b"note:") || WORD.find(text).is_some()
}

pub fn parse(text: &str) -> Option<Remark> {
    let parts = FORMS.iter().find_map(|form| form.captures(text))?;
    let part = |name| parts.name(name).map(|part| part.as_str());
    let mut remark = Remark {
        outcome: part("outcome").and_then(Outcome::named),
        pass: part("pass").map(str::to_owned),
        position: part("place").and_then(Position::parse),
        ..Remark::default()
    };
    let mut message = parts["message"].to_owned();
    if let Some(head) = MLIR_HEAD.captures(&parts["message"])
        && let Some(outcome) = Outcome::named(&head[1])
    {
        remark.outcome = Some(outcome);
        remark.pass = Some(head.get(3).map_or(&head[2], |it| it.as_str()).to_owned());
        remark.function = head.get(4).map(|name| name.as_str().into());
        message = format!("{} {}", &head[2], &message[head[0].len()..]);
    }
    append(&mut remark, &message).then_some(remark)
}

/// The position in a line as it was fed. Where each line of a log is a remark about one file, the decoder
/// takes `x.c:1:2: ` for a prefix that was added later, and removes it.
pub fn position_in_prefix(raw: &[u8]) -> Option<Position> {
    let plain = COLOUR.replace_all(&String::from_utf8_lossy(raw), "").into_owned();
    Position::parse(plain.split_once(": remark: ")?.0.rsplit(' ').next()?)
}

/// Adds a line to the remark's message, and says whether it is a remark about optimisation.
pub fn append(remark: &mut Remark, mut text: &str) -> bool {
    if let Some(flag) = FLAG.captures(text) {
        remark.outcome = Outcome::named(&flag[1]);
        if remark.outcome.is_none() {
            return false;
        }
        remark.pass = flag.get(2).map(|pass| pass.as_str().to_owned());
        text = &text[..text.len() - flag[0].len()];
    }
    remark.message.extend([" ", text]);
    true
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
