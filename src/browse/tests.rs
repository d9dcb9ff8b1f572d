//! Keys and screens, on real logs and without a terminal.

use super::state::{Prompt, State};
use super::{Browser, Setting, draw};
use crate::analysis::filter::{Criteria, Filter};
use crate::cli::reader::LogReader;
use crate::input::{Input, unpack};
use crate::model::{CatalogChoice, Model};
use crate::render::pass_colour;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::{Color, Modifier};
use ratatui::{Terminal, backend::TestBackend, buffer::Buffer};
use std::fs::File;
use std::io::{self, Cursor};
use std::sync::LazyLock;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    Model::new(CatalogChoice { release: Some(21), ..CatalogChoice::default() }).unwrap()
});

fn sample(name: &str) -> String {
    let file = File::open(format!("{}/samples/{name}.log.xz", env!("CARGO_MANIFEST_DIR"))).unwrap();
    io::read_to_string(unpack(file).unwrap()).unwrap()
}

/// The register allocation of `blend`, which changes little when the decoder does.
fn allocation() -> String {
    let log = sample("x86-spills");
    let heading = "********** GREEDY REGISTER ALLOCATION **********\n********** Function: blend";
    let rest = &log[log.find(heading).unwrap()..];
    rest[..rest.find("Trying to reconcile hints").unwrap()].to_owned()
}

fn browser(log: &str, criteria: &Criteria) -> Browser<'static> {
    let setting =
        Setting { model: &MODEL, match_tables: None, tree: None, demangle: false, colour: true };
    let browser = Browser::new(setting).unwrap();
    read(&browser, log, criteria);
    browser
}

fn read(browser: &Browser<'_>, log: &str, criteria: &Criteria) {
    let mut reader = LogReader {
        model: &MODEL,
        strip_prefix: None,
        progress: false,
        interrupt: None,
        filter: Filter::new(criteria.clone(), &MODEL).unwrap(),
        match_tables: None,
        scored_line: None,
        patterns: Default::default(),
    };
    let mut feed = browser.feed();
    reader.decode(Input::stream("log", Cursor::new(log.to_owned())), &mut feed).unwrap();
}

struct User<'a> {
    browser: &'a Browser<'a>,
    state: State<'a>,
    window: (u16, u16),
}

impl<'a> User<'a> {
    fn of(browser: &'a Browser<'a>) -> Self {
        let mut state = State::new(&browser.setting);
        state.is_reading = false;
        User { browser, state, window: (80, 24) }
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.buffer();
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                _ => KeyCode::Char(key),
            };
            let index = self.browser.index();
            self.state.press(KeyEvent::new(code, KeyModifiers::NONE), &index).unwrap();
            while self.state.go_on_searching(&index).unwrap() {}
            while self.state.go_on_following(&index, self.window.0.into()).unwrap() {}
        }
        self
    }

    fn buffer(&mut self) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(self.window.0, self.window.1)).unwrap();
        let index = self.browser.index();
        terminal.draw(|frame| draw::screen(frame, &mut self.state, &index).unwrap()).unwrap();
        terminal.backend().buffer().clone()
    }

    fn screen(&mut self) -> String {
        let buffer = self.buffer();
        let rows = buffer.content.chunks(self.window.0.max(1).into());
        let rows = rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>());
        rows.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    fn text(&self) -> String {
        let line = self.browser.index().line(self.state.cursor).unwrap();
        String::from_utf8_lossy(line.text()).into_owned()
    }

    fn number(&self) -> usize {
        self.browser.index().line(self.state.cursor).unwrap().entry.number as usize
    }

    fn pass(&self) -> &'static str {
        let line = self.browser.index().line(self.state.cursor).unwrap();
        line.attribution.pass.map_or("", |pass| MODEL.pass_name(pass))
    }

    /// The numbers of the lines at which `key` stops, until it goes no further.
    fn stops(&mut self, key: &str) -> Vec<usize> {
        std::iter::from_fn(|| {
            let before = self.number();
            Some(self.types(key).number()).filter(|&now| now != before)
        })
        .collect()
    }
}

fn numbers_of(log: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    log.lines().zip(1..).filter(|(text, _)| is_wanted(text)).map(|(_, number)| number).collect()
}

#[test]
fn screens() {
    let browser = browser(&allocation(), &Criteria::default());
    let cases = [
        ("first", (80, 24), ""),
        ("unfolded", (80, 24), "/INTERVALS\nz"),
        ("wrapped", (80, 24), "/inline spilling\nw{"),
        ("wide", (160, 20), "/inline spilling\n"),
        ("small", (30, 5), "/inline spilling\n"),
        ("keys", (80, 24), "?"),
    ];
    for (name, window, keys) in cases {
        insta::assert_snapshot!(name, User { window, ..User::of(&browser) }.types(keys).screen());
    }
}

#[test]
fn lines_have_the_colour_of_their_pass_and_matches_stand_out() {
    let browser = browser(&allocation(), &Criteria::default());
    let buffer = User::of(&browser).types("t/inline spilling\n").buffer();
    let row = buffer.content.chunks(80).find(|row| row[0].symbol() == ">").unwrap();
    let reversed = row[2..].iter().filter(|cell| cell.modifier.contains(Modifier::REVERSED));
    assert_eq!(reversed.map(|cell| cell.symbol()).collect::<String>(), "Inline spilling");
    assert_eq!(row[30].fg, Color::Indexed(pass_colour("regalloc")));
}

#[test]
fn every_line_comes_back_as_it_was() {
    let log = sample("x86-spills");
    let browser = browser(&log, &Criteria::default());
    let index = browser.index();
    assert_eq!(index.line_count(), log.lines().count());
    for (position, text) in log.lines().enumerate() {
        let line = index.line(position).unwrap();
        assert_eq!((line.entry.number, line.text()), (position as u64 + 1, text.as_bytes()));
    }
}

#[test]
fn search_and_same_site_find_each_line_both_ways() {
    // Longer than one step of a search.
    let log = sample("x86-spills") + &sample("opt-loops").repeat(20) + &sample("x86-spills");
    let browser = browser(&log, &Criteria::default());
    let spills = numbers_of(&log, |text| text.starts_with("Inline spilling"));
    let earlier: Vec<_> = spills.iter().rev().skip(1).copied().collect();
    let mut user = User::of(&browser);
    assert_eq!(user.types("/^inline spilling\n").number(), spills[0]);
    for (down, up) in [("n", "N"), ("s", "S")] {
        assert_eq!(user.stops(down), spills[1..]);
        assert_eq!(user.stops(up), earlier);
    }
    assert!(user.types("/^INLINE spilling\n").screen().contains("no match below"));
    assert!(user.types("/(\n").screen().contains("'(' is not a valid regex"));
}

#[test]
fn a_search_waits_for_the_rest_of_the_log() {
    let browser = browser(&sample("opt-loops"), &Criteria::default());
    let mut user = User::of(&browser);
    user.state.is_reading = true;
    assert!(user.types("/Inline spilling\n").screen().contains("searching"));
    read(&browser, &allocation(), &Criteria::default());
    while user.state.go_on_searching(&browser.index()).unwrap() {}
    assert!(user.text().starts_with("Inline spilling"));
}

#[test]
fn braces_go_by_blocks_and_brackets_by_passes() {
    let log = allocation();
    let blocks = numbers_of(&log, |text| text.starts_with("selectOrSplit "));
    assert_eq!(User::of(&browser(&log, &Criteria::default())).stops("}"), blocks);

    let browser = browser(&sample("x86-spills"), &Criteria::default());
    let mut user = User::of(&browser);
    let start = user.types("/^Inline spilling\n[").number();
    assert_eq!(user.pass(), "regalloc");
    assert_ne!(user.types("]").pass(), "regalloc");
    assert_eq!(user.types("[").number(), start);
}

#[test]
fn a_dump_is_one_row_until_it_is_unfolded_or_has_a_match() {
    let browser = browser(&allocation(), &Criteria::default());
    let mut user = User::of(&browser);
    let head = user.types("/INTERVALS\n").number();
    let after = user.types("j").number();
    assert!(after > head + 20);
    assert!(user.screen().contains(&format!("[{} lines]", after - head)));
    assert_eq!(user.types("kzj").number(), head + 1);
    assert_eq!(user.types("zj").number(), after);
    assert_eq!(user.types("Zk").number(), after - 1);

    assert!(user.types("Zg/IMUL64\n").screen().contains("IMUL64"));
    assert!((head..after).contains(&user.number()));
    assert_eq!(user.types("Gg/INTERVALS\nj").number(), after);
}

#[test]
fn errors_are_never_folded() {
    let log = sample("crash");
    let browser = browser(&log, &Criteria::default());
    let error = numbers_of(&log, |text| text.contains("LLVM ERROR"))[0];
    let stops = User::of(&browser).types(&format!("{error}G")).stops("j");
    assert_eq!(stops, (error + 1..=log.lines().count()).collect::<Vec<_>>());
}

#[test]
fn passes_are_hidden_and_shown_again() {
    let browser = browser(&sample("x86-spills"), &Criteria::default());
    let mut user = User::of(&browser);
    let spill = user.types("/^Inline spilling\n").number();
    assert_eq!(user.types("og").pass(), "regalloc");
    assert_eq!(user.types("G").pass(), "regalloc");
    assert!(user.types("g/^Combining\n").screen().contains("no match below"));
    assert!(user.types("an").text().starts_with("Combining"));

    let go_to_spill = format!(":{spill}\n");
    assert_ne!(user.types(&go_to_spill).types("x").pass(), "regalloc");
    assert!(user.screen().contains("1 pass hidden"));
    assert_ne!(user.types(&go_to_spill).pass(), "regalloc");
    assert_eq!(user.types("a").types(&go_to_spill).number(), spill);
    assert_eq!(user.types("G'").number(), spill);
}

#[test]
fn a_filtered_log_keeps_its_line_numbers_and_its_last_pass() {
    let log = sample("x86-spills");
    let criteria = Criteria { grep: vec!["^selectOrSplit".into()], ..Criteria::default() };
    let browser = browser(&log, &criteria);
    let selected = numbers_of(&log, |text| text.starts_with("selectOrSplit"));
    let mut user = User::of(&browser);
    assert_eq!(user.stops("j"), selected[1..]);
    assert_eq!(user.types(&format!("{}g", selected[5] + 1)).number(), selected[5]);
    assert!(user.types("x").screen().contains("without regalloc, nothing would be left"));
}

#[test]
fn the_outline_leads_to_a_run_a_function_and_a_pass() {
    let (first, second) = (sample("opt-loops"), sample("x86-spills"));
    let browser = browser(&(first.clone() + &second), &Criteria::default());
    let mut user = User::of(&browser);
    assert_eq!(user.types("\t/run 2: llc\n").number(), first.lines().count() + 1);
    let screen = user.types("/blend\nl/^regalloc\n\n").screen();
    assert!(screen.contains("─ regalloc in blend ─") && screen.contains(">  regalloc"), "{screen}");
    assert_eq!(user.types("'").number(), 1);
}

#[test]
fn the_cursor_stays_in_sight_in_any_window() {
    let log = allocation() + "\t日本語 \x1b]0;title\x07 " + &"x".repeat(5000);
    let browser = browser(&log, &Criteria::default());
    for window in [(0, 0), (1, 1), (3, 2), (9, 40), (200, 1), (59, 9), (60, 17), (300, 90)] {
        let mut user = User { window, ..User::of(&browser) };
        for key in "jd }}}lhGkwjbu{zZ/a\nnN\tjljxa\t?jq99\ntg".chars() {
            let screen = user.types(&key.to_string()).screen();
            assert!(!screen.contains(['\x1b', '\x07', '\t']), "{screen:?}");
            let has_cursor = screen.lines().any(|row| row.contains('>'));
            assert!(has_cursor || window.0 < 9 || user.state.help.is_some(), "{key}:\n{screen}");
        }
    }
}

#[test]
fn the_decisions_are_listed_and_jumped_to() {
    let log = allocation();
    let browser = browser(&log, &Criteria::default());
    let mut user = User::of(&browser);
    let list = user.types("y").screen();
    assert_eq!(list.matches("spilled: to slot").count(), 3, "{list}");
    assert!(user.types("j\n").text().starts_with("selectOrSplit GR64:%1 "));
    assert!(user.screen().contains("%1: spilled: to slot 1"));
    assert!(user.types("(").text().starts_with("selectOrSplit GR64:%0 "));
    assert_eq!(user.stops(")").len(), 2);
}

#[test]
fn the_list_of_decisions_has_positions_and_a_search() {
    let browser = browser(&sample("opt-unrolled"), &Criteria::default());
    let mut user = User::of(&browser);
    let selected = |user: &mut User<'_>| {
        user.screen().lines().find(|row| row.starts_with('>')).unwrap().to_owned()
    };
    let row = selected(user.types("y/not vectorised\n"));
    assert!(row.contains("chain") && row.contains("unrolled.c:18"), "{row}");
    // The letters were no commands, and nor is one that the list has no use for.
    assert!(user.types("x").screen().contains("decision ") && user.number() == 1);
    assert!(user.state.sight.hidden.is_empty());

    let first = selected(user.types("/bundle\n"));
    assert_ne!(selected(user.types("n")), first);
    assert_eq!(selected(user.types("n")), first, "the search goes round the end");
    assert!(user.types("/no such words\n").screen().contains("no decision matches"));
    assert_eq!(selected(&mut user), first);
    assert!(user.types("/unrolled.c:18\n\n").state.decision.is_none() && user.number() > 1);
    assert!(user.types("y\x1b").state.decision.is_none());
}

#[test]
fn a_value_is_followed_and_each_step_leads_to_its_line() {
    let log = sample("x86-shares");
    let browser = browser(&log[..log.find("=== settle").unwrap()], &Criteria::default());
    let mut user = User::of(&browser);
    assert!(user.types("/Combining: .* udiv\nF").screen().contains("SHR64ri"));
    assert!(user.types("G\n").text().contains("SHR32ri"));
    assert!(user.types("B").screen().contains("%div = udiv"));
    assert!(user.types("qgF").screen().contains("prints no value"));
}

#[test]
fn a_marked_range_is_saved_as_markdown_and_replaces_no_file() {
    let criteria = Criteria { pass: vec!["regalloc".into()], ..Criteria::default() };
    let browser = browser(&sample("x86-spills"), &criteria);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("spill.md");
    let mut user = User::of(&browser);
    let save = |user: &mut User<'_>| {
        user.types("M").state.prompt = Some(Prompt::File(file.display().to_string()));
        user.types("\n").state.note.clone().unwrap()
    };
    assert!(user.types("/from original %0\nmk").screen().contains("┃ From original %0"));
    assert!(save(&mut user).starts_with("saved 2 lines"));
    let text = std::fs::read_to_string(&file).unwrap();
    for part in [
        "- Command: `llc ",
        "`blend`",
        "9693 regalloc │ Inline spilling",
        "InlineSpiller.cpp#L1317",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert!(save(&mut user).starts_with("cannot write"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
}

#[test]
fn a_key_shows_the_change_that_the_pass_under_the_cursor_made() {
    let log = sample("opt-dumps");
    let browser = browser(&log, &Criteria::default());
    let mut user = User::of(&browser);
    let screen = user.types("/^IC: Visiting: +%cmp9 = icmp slt i64 2\nD").screen();
    assert!(screen.starts_with("InstCombinePass on smooth"), "{screen}");
    assert!(screen.contains("+   %cmp9 = icmp sgt i64 %count, 2"), "{screen}");
    assert_eq!(user.types("\n").text(), "*** IR Dump After InstCombinePass on smooth ***");
    assert_eq!(user.types("D").screen(), screen.replace("line 2,405 of", "line 2,429 of"));
    assert!(user.types("\x1bgD").screen().contains("no dump shows a change"));
}
