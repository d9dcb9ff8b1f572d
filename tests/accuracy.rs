//! Holds the accuracy on the labelled samples as a floor. The decoder learns nothing from them.

use passtrace::{AttributedLine, LogDecoder};
use std::sync::LazyLock;

static DECODER: LazyLock<LogDecoder> = LazyLock::new(|| LogDecoder::builder().build().unwrap());

/// Stands for a floor where the labels have nothing to compare with: BOLT's name no IR function.
const UNLABELLED: f64 = f64::NAN;

/// The least percentages of right passes, sites and IR functions, and of certain lines.
const FLOORS: [(&str, [f64; 4]); 7] = [
    ("x86-spills", [99.9, 99.7, 99.9, 99.8]),
    ("x86-markers", [99.9, 99.7, 99.9, 99.8]),
    ("aarch64-gisel", [99.9, 99.5, 99.6, 99.8]),
    ("opt-specialize", [99.9, 99.1, 98.5, 99.8]),
    ("opt-loops", [99.9, 99.0, 99.9, 99.8]),
    ("bolt-frame-opt", [99.9, 99.7, UNLABELLED, 99.6]),
    ("crash", [99.9, 99.9, 99.9, 97.5]),
];

/// A row of a labels file, which `tests/oracle/README.md` describes.
#[derive(Clone)]
struct Label {
    pass: String,
    file: String,
    lines: std::ops::RangeInclusive<u32>,
    ir_function: String,
}

#[derive(Default, Debug)]
struct Share {
    hits: u32,
    tries: u32,
}

impl Share {
    fn count(&mut self, hit: bool) {
        self.hits += u32::from(hit);
        self.tries += 1;
    }

    fn percent(&self) -> f64 {
        100.0 * f64::from(self.hits) / f64::from(self.tries.max(1))
    }
}

#[derive(Default)]
struct Score {
    pass: Share,
    site: Share,
    ir_function: Share,
    certain: Share,
    certain_but_wrong: Share,
}

impl Score {
    fn count(&mut self, line: AttributedLine<'_>, label: &Label) {
        let is_right = line.pass().unwrap_or("") == label.pass;
        self.pass.count(is_right);
        self.certain.count(line.is_certain());
        if line.is_certain() {
            self.certain_but_wrong.count(!is_right);
        }
        if *label.lines.start() > 0 {
            let is_inside = line.source_line().is_some_and(|line| label.lines.contains(&line));
            self.site.count(is_inside && line.source_file() == Some(&label.file));
        }
        if !label.ir_function.is_empty() {
            self.ir_function.count(line.ir_function() == Some(&label.ir_function));
        }
    }
}

fn sample(name: &str) -> String {
    let path = format!("{}/samples/{name}.xz", env!("CARGO_MANIFEST_DIR"));
    std::io::read_to_string(niffler::from_path(path).unwrap().0).unwrap()
}

fn labels(name: &str) -> Vec<Label> {
    let labels_of_row = |row: &str| {
        let fields: Vec<_> = row.split('\t').collect();
        let number = |index: usize| fields[index].parse().unwrap_or(0);
        let label = Label {
            pass: fields[1].into(),
            file: fields[2].into(),
            lines: number(3)..=number(4),
            ir_function: fields[6].into(),
        };
        vec![label; number(0) as usize]
    };
    sample(&format!("{name}.labels")).lines().flat_map(labels_of_row).collect()
}

/// Adds the lines with visible text whose source file's path holds `file`.
fn add(score: &mut Score, log: &str, labels: &[Label], file: &str) {
    let count = |line: AttributedLine<'_>| {
        let label = &labels[line.number() as usize - 1];
        if !line.text().trim_ascii().is_empty() && label.file.contains(file) {
            score.count(line, label);
        }
        Ok(())
    };
    DECODER.decode(log.as_bytes(), count).unwrap();
}

fn score(name: &str, change: impl Fn(&str) -> String, file: &str) -> Score {
    let log: String =
        sample(&format!("{name}.log")).lines().map(|line| change(line) + "\n").collect();
    let mut score = Score::default();
    add(&mut score, &log, &labels(name), file);
    score
}

#[test]
fn each_sample_keeps_its_accuracy() {
    let mut short = Vec::new();
    for (name, floors) in FLOORS {
        let score = score(name, str::to_owned, "");
        let shares = [&score.pass, &score.site, &score.ir_function, &score.certain];
        let reached = shares.map(Share::percent);
        let holds = |(share, floor): (&&Share, f64)| match share.tries {
            0 => floor.is_nan(),
            _ => share.percent() >= floor,
        };
        let wrong = score.certain_but_wrong.percent();
        if !shares.iter().zip(floors).all(holds) || wrong > 0.1 {
            short.push(format!(
                "{name}: {reached:.2?} for {floors:?}, {wrong:.2} certain but wrong"
            ));
        }
    }
    assert!(short.is_empty(), "{short:#?}");
}

#[test]
fn each_listed_pass_is_found_in_a_sample() {
    for (name, file) in [
        ("x86-spills", "InlineSpiller"),
        ("aarch64-gisel", "AArch64PromoteConstant"),
        ("aarch64-gisel", "GIMatchTableExecutorImpl"),
        ("opt-specialize", "FunctionSpecialization"),
        ("bolt-frame-opt", "FrameOptimizer"),
    ] {
        let Score { pass, .. } = score(name, str::to_owned, file);
        assert!(pass.percent() >= 99.0, "{file}: {pass:?}");
    }
}

#[test]
fn a_paste_or_a_prefix_costs_no_accuracy() {
    let forms: [fn(&str) -> String; 10] = [
        |line| format!("2026-03-14T09:26:53.5897932Z {line}"),
        |line| format!("[{:02}:{:02}] {line}", line.len() % 24, line.len() % 60),
        |line| format!("# | {line}"),
        |line| format!("12>{line}"),
        |line| format!("> {line}").trim_end().to_owned(),
        |line| format!("; {line}"),
        |line| format!("    {}", line.replace('\t', "  ")),
        |line| line.replace('\t', "    ").replace(' ', "\u{a0}"),
        |line| format!("{line:100}"),
        |line| if line.starts_with("Args:") { String::new() } else { line.trim_end().to_owned() },
    ];
    for name in ["x86-spills", "opt-specialize"] {
        let clean = score(name, str::to_owned, "").pass.percent();
        for form in forms {
            let changed = score(name, form, "").pass.percent();
            assert!(changed > clean - 0.1, "{name} as {:?}: {changed} for {clean}", form("a\tb"));
        }
    }
}

#[test]
fn excerpts_keep_their_accuracy() {
    const LINES: usize = 60;
    let mut score = Score::default();
    for (name, _) in FLOORS {
        let (log, labels) = (sample(&format!("{name}.log")), labels(name));
        let lines: Vec<_> = log.split_inclusive('\n').collect();
        for start in (0..lines.len() - LINES).step_by(lines.len() / 20) {
            add(&mut score, &lines[start..start + LINES].concat(), &labels[start..], "");
        }
    }
    assert!(score.pass.percent() >= 95.0, "{:?}", score.pass);
    assert!(score.certain.percent() >= 80.0, "{:?}", score.certain);
    assert!(score.certain_but_wrong.percent() <= 0.5, "{:?}", score.certain_but_wrong);
}
