//! Works out, by `catalog/tools.txt`, how to make a command print its debug output.

use super::tools::{Row, Tools, fields, pattern};
use super::words::{Words, as_lines, name_of};
use crate::model::Release;
use std::cell::OnceCell;
use std::ffi::OsString;

/// What is to change in a command.
#[derive(Debug, Default)]
pub struct Plan {
    /// The user's arguments, with ours among them.
    pub arguments: Vec<OsString>,
    /// The rows that set or prepend to a variable: keyword, name and value.
    pub variables: Vec<(&'static str, String, String)>,
    pub warnings: Vec<String>,
    /// The flags of `run --links`, and where among the arguments they go.
    pub links: (usize, Vec<OsString>),
    /// The tool's LLVM release, if it tells.
    pub release: Option<Release>,
}

/// `script` is as `Words::script_line` gives it. `ask` runs the tool with other arguments.
pub fn plan(
    tools: &Tools,
    words: &Words,
    script: Option<String>,
    ask: &dyn Fn(&[String]) -> String,
) -> Plan {
    let name = name_of(&words.tool);
    let by_name = |tool: &'_ [Row]| pattern(&tool[0].fields[0]).find(&name).map(|at| at.range());
    let named = tools.sections("tool").find_map(|tool| Some((tool, by_name(tool)?)));
    let (named, matched) = named.expect("the last tool takes any name");

    // A script may do its work whatever it is asked, unless it stands in for the tool of its name.
    let is_program = script.as_deref() == Some("");
    let question = fields(named, "ask").map_or_else(|| vec!["--version".into()], <[_]>::to_vec);
    let version = match !question.is_empty() && (is_program || matched == (0..name.len())) {
        true => ask(&question),
        false => String::new(),
    };
    let says = |tool: &&[Row]| {
        fields(tool, "says").is_some_and(|says| pattern(&says[0]).is_match(&version))
    };
    let tool = tools.sections("tool").filter(|_| matched.is_empty()).find(says).unwrap_or(named);

    // `-cc1`, `-flavor` and `+nightly` must stay first.
    let place = fields(tool, "before").map_or(0, |end| {
        let end = pattern(&end[0]);
        words.arguments.iter().take_while(|word| !end.is_match(&word.to_string_lossy())).count()
    });
    let (before, after) = words.arguments.split_at(place);
    let visible = if fields(tool, "before").is_some() { before } else { after };
    let found = tools.wording("release").captures(&version).filter(|found| found.get(1).is_none());
    let release = found.and_then(|found| found[2].parse().ok());
    let mut planner = Planner {
        tools,
        ask_help: &|| if release.is_some() { ask(&["--help".into()]) } else { String::new() },
        help: OnceCell::new(),
        given: as_lines(visible),
        name: &name,
        version: &version,
        script: script.as_deref().unwrap_or("unreadable"),
        plan: Plan { arguments: before.to_vec(), release, ..Plan::default() },
    };
    tools.sections("for-all").chain([tool]).for_each(|rows| planner.follow(rows));
    planner.plan.links.0 = planner.plan.arguments.len();
    planner.plan.arguments.extend_from_slice(after);
    planner.plan
}

struct Planner<'a> {
    tools: &'a Tools,
    ask_help: &'a dyn Fn() -> String,
    help: OnceCell<String>,
    given: String,
    name: &'a str,
    version: &'a str,
    script: &'a str,
    plan: Plan,
}

impl Planner<'_> {
    fn follow(&mut self, rows: &[Row]) {
        let (mut when, mut and) = (true, true);
        for Row { keyword, fields } in rows {
            match *keyword {
                "when" => (when, and) = (fields.iter().all(|test| self.holds(test)), true),
                "and" => and = when && fields.iter().all(|test| self.holds(test)),
                _ if !(when && and) => {}
                "add" => self.add(fields),
                "link" if self.is_new(fields) => {
                    self.plan.links.1.extend(fields.iter().map(Into::into))
                }
                "set" | "prepend" => {
                    self.plan.variables.push((keyword, fields[0].clone(), fields[1].clone()))
                }
                "python" => self.tools.sections("for-python").for_each(|rows| self.follow(rows)),
                "warn" => self.plan.warnings.push(fields[0].clone()),
                _ => {}
            }
        }
    }

    /// Older releases refuse an option that is given twice.
    fn is_new(&self, flags: &[String]) -> bool {
        let option = flags.last().and_then(|flag| option_name(flag));
        !self.given.lines().any(|word| option_name(word) == option)
    }

    fn add(&mut self, flags: &[String]) {
        if self.is_new(flags) {
            self.given += &(flags.join("\n") + "\n");
            self.plan.arguments.extend(flags.iter().map(OsString::from));
        }
    }

    fn holds(&self, test: &str) -> bool {
        let (subject, wanted) = test.split_once('=').expect(test);
        let text = match subject.trim_end_matches('!') {
            "name" => self.name,
            "version" => self.version,
            "given" => &self.given,
            "script" => self.script,
            "help" => self.help(),
            "target" => &self.last_answer("target", &format!("{}\n{}", self.version, self.given)),
            "legacy" => &self.legacy_passes(),
            unknown => unreachable!("tools.txt tests {unknown}"),
        };
        pattern(wanted).is_match(text) != subject.ends_with('!')
    }

    fn help(&self) -> &str {
        self.help.get_or_init(self.ask_help)
    }

    fn last_answer(&self, wording: &str, text: &str) -> String {
        let found = self.tools.wording(wording).captures_iter(text).last();
        found.map_or_else(String::new, |found| found[1].to_owned())
    }

    fn legacy_passes(&self) -> String {
        let list = self.last_answer("legacy-passes", self.help());
        let passes = list.lines().filter_map(|row| option_name(row.split_whitespace().next()?));
        passes
            .filter(|&pass| self.given.lines().any(|word| option_name(word) == Some(pass)))
            .collect()
    }
}

/// `debug-pass` for `--debug-pass=Details`, also where rustc hands it on.
fn option_name(argument: &str) -> Option<&str> {
    let name = argument.rsplit("llvm-args=").next()?.strip_prefix('-')?.trim_start_matches('-');
    if name.starts_with("Wl,") { Some(name) } else { name.split('=').next() }
}

#[cfg(test)]
mod tests;
