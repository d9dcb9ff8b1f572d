//! Works out, by `catalog/tools.txt`, how to make a command print its debug output.

use super::arguments;
use super::tools::{Row, Tools, fields, pattern};
use super::words::{Words, as_lines, name_of};
use crate::model::Release;
use std::cell::OnceCell;
use std::ffi::OsString;

/// Something that a run is for, beyond its log. It turns on the rows `for NAME` of `tools.txt`.
#[derive(Debug, Clone)]
pub struct Purpose {
    pub name: &'static str,
    /// The text that `{NAME}` stands for in those rows.
    pub value: String,
}

impl Purpose {
    pub fn named(name: &'static str) -> Purpose {
        Purpose { name, value: String::new() }
    }
}

/// What is to change in a command.
#[derive(Debug, Default)]
pub struct Plan {
    /// The user's arguments, with ours among them.
    pub arguments: Vec<OsString>,
    /// The rows that set or prepend to a variable: keyword, name and value.
    pub variables: Vec<(&'static str, String, String)>,
    pub warnings: Vec<String>,
    /// The purposes for which a row has changed something.
    pub served: Vec<&'static str>,
    /// The command is no compiler itself, but may load or start one.
    pub is_script: bool,
    /// The tool's LLVM release, if it tells.
    pub release: Option<Release>,
}

/// `script` is as `Words::script_line` gives it. `ask` runs the tool with other arguments.
pub fn plan(
    tools: &Tools,
    words: &Words,
    script: Option<String>,
    purposes: &[Purpose],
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
    let visible = arguments::expanded(visible);
    let mut planner = Planner {
        tools,
        purposes,
        visible: &visible,
        ask_help: &|| if release.is_some() { ask(&["--help".into()]) } else { String::new() },
        help: OnceCell::new(),
        is_complete: false,
        ask_options: &|| fields(tool, "ask-options").map_or(String::new(), ask),
        given: as_lines(&visible),
        name: &name,
        version: &version,
        script: script.as_deref().unwrap_or("unreadable"),
        plan: Plan { arguments: before.to_vec(), release, ..Plan::default() },
    };
    tools.sections("for-all").chain([tool]).for_each(|rows| planner.follow(rows));
    planner.plan.arguments.extend_from_slice(after);
    planner.plan
}

struct Planner<'a> {
    tools: &'a Tools,
    purposes: &'a [Purpose],
    /// The user's arguments that the tool itself reads, with each `@FILE` expanded.
    visible: &'a [OsString],
    ask_help: &'a dyn Fn() -> String,
    help: OnceCell<String>,
    ask_options: &'a dyn Fn() -> String,
    given: String,
    name: &'a str,
    version: &'a str,
    script: &'a str,
    plan: Plan,
    /// No later row is to be applied.
    is_complete: bool,
}

impl Planner<'_> {
    fn follow(&mut self, rows: &[Row]) {
        let (mut when, mut and) = (true, true);
        for row in rows {
            let tests = || row.fields.iter();
            match row.keyword {
                "when" => (when, and) = (tests().all(|test| self.holds(test)), true),
                "and" => and = when && tests().all(|test| self.holds(test)),
                _ if when && and && !self.is_complete => self.apply(row),
                _ => {}
            }
        }
    }

    fn apply(&mut self, row: &Row) {
        let deciding = &self.tools.rows("deciding-passes").next().expect("it is there").fields[0];
        let mut fields: Vec<_> =
            row.fields.iter().map(|field| field.replace("{deciding-passes}", deciding)).collect();
        if let Some(name) = row.purpose {
            let Some(purpose) = self.purposes.iter().find(|it| it.name == name) else { return };
            for field in &mut fields {
                *field = field.replace(&format!("{{{name}}}"), &purpose.value);
            }
        }
        let bisecting =
            self.purposes.iter().find(|it| it.name == "bisect" && row.purpose.is_none());
        match row.keyword {
            "add" if bisecting.is_some() && fields.iter().any(|it| it.contains("debug")) => {
                for option in bisecting.iter().flat_map(|it| it.value.lines()) {
                    self.add_in_place_of_debug(&fields, option);
                }
            }
            "add" if self.is_new(&fields) => self.add(&fields),
            "always-add" => self.add(&fields),
            "set" | "prepend" | "prepend-option" => {
                self.plan.variables.push((row.keyword, fields[0].clone(), fields[1].clone()));
            }
            "include" => self.tools.sections(&fields[0]).for_each(|rows| self.follow(rows)),
            "python" => {
                self.plan.is_script = true;
                self.tools.sections("for-python").for_each(|rows| self.follow(rows));
            }
            "no-debug" => {
                let note = self.tools.rows("without-assertions").map(|row| row.fields[0].clone());
                let has_remarks = self.purposes.iter().any(|it| it.name == "why");
                self.plan.warnings.extend(note.filter(|_| has_remarks));
                self.is_complete = true;
            }
            "warn" => return self.plan.warnings.push(fields[0].clone()),
            _ => return,
        }
        self.plan.served.extend(row.purpose);
    }

    /// Older releases refuse an option that is given twice.
    fn is_new(&self, flags: &[String]) -> bool {
        let option = flags.last().and_then(|flag| option_name(flag));
        !self.given.lines().any(|word| option_name(word) == option)
    }

    fn add(&mut self, flags: &[String]) {
        self.given += &(flags.join("\n") + "\n");
        self.plan.arguments.extend(flags.iter().map(OsString::from));
    }

    /// If `flags` hand `-debug` on to LLVM, adds flags that hand on `option` in the same way.
    fn add_in_place_of_debug(&mut self, flags: &[String], option: &str) {
        let Some((last, first)) = flags.split_last() else { return };
        let lead =
            last.split_once("-debug").filter(|(_, rest)| matches!(rest.get(..1), None | Some(",")));
        if let Some((lead, _)) = lead {
            self.add(&[first, &[format!("{lead}{option}")]].concat());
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
            "options" => &(self.ask_options)(),
            "assertions" => self.has_assertions(),
            "target" => &self.last_answer("target", &format!("{}\n{}", self.version, self.given)),
            "lto" => &self.last_answer("lto", &self.given),
            "links-bitcode" => &self.linked_bitcode(),
            "purposes" => &self.purposes.iter().flat_map(|it| [it.name, "\n"]).collect::<String>(),
            "legacy" => &self.legacy_passes(),
            unknown => unreachable!("tools.txt tests {unknown}"),
        };
        pattern(wanted).is_match(text) != subject.ends_with('!')
    }

    /// Only a build with assertions has `-debug-only` among its options.
    fn has_assertions(&self) -> &'static str {
        match (self.ask_options)() {
            options if !options.contains("--debug-pass=") => "unknown",
            options if options.contains("--debug-only=") => "yes",
            _ => "no",
        }
    }

    fn help(&self) -> &str {
        self.help.get_or_init(self.ask_help)
    }

    fn last_answer(&self, wording: &str, text: &str) -> String {
        let found = self.tools.wording(wording).captures_iter(text).last();
        found.map_or_else(String::new, |found| found[1].to_owned())
    }

    fn linked_bitcode(&self) -> String {
        let said = format!("{}\n{}", self.version, self.given);
        match self.last_answer("lto", &self.given) {
            flag if flag == "-flto" => flag,
            _ if self.tools.wording("bitcode-linker").is_match(&said) => {
                as_lines(&arguments::bitcode_objects(self.visible))
            }
            _ => String::new(),
        }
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
