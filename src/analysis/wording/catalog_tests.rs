//! Holds the wordings of the built-in data files to what each release's catalogs say is printed.

use super::{Token, Wording};
use crate::analysis::rows::rows;
use std::fmt::Write;

/// The messages of a built-in catalog, for tests that hold the rules to what compilers print.
pub struct KnownMessages {
    /// Each with its file's name, and with `0` in its holes.
    messages: Vec<(String, String, Option<Wording>)>,
}

impl KnownMessages {
    /// Reads `catalog/NAME.catalog`.
    pub fn of(name: &str) -> KnownMessages {
        use crate::catalog::{Catalog, file_name};
        let path = format!("{}/catalog/{name}.catalog", env!("CARGO_MANIFEST_DIR"));
        let catalog = Catalog::read(std::fs::File::open(path).unwrap()).unwrap();
        let mut messages = Vec::new();
        for file in &catalog.files {
            let name = file_name(&file.path);
            let sites = file.sites.iter().map(|site| &site.output);
            let outputs = sites.chain(file.helpers.iter().map(|helper| &helper.output));
            for message in outputs.flat_map(|output| &output.messages) {
                let template = &message.template;
                // A message that is nearly all hole would vouch for any wording.
                let general = Wording::parse(&template.to_string()).ok();
                let general = general.filter(|_| template.visible_len() >= 8);
                messages.push((name.into(), template.for_people().replace("{}", "0"), general));
            }
            messages.extend(file.words.iter().map(|words| (name.into(), words.text.clone(), None)));
        }
        KnownMessages { messages }
    }

    /// Whether `written` matches a message, or is one with some of its holes filled in. `file` is
    /// a file's name without its folder.
    pub fn has(&self, written: &str, file: Option<&str>) -> bool {
        let wording = Wording::parse(written).unwrap();
        let spell = |tokens: &[Token]| -> String {
            let texts = tokens.iter().map(|token| match token {
                Token::Literal(text) => text,
                Token::Space => " ",
                Token::Word(_) | Token::Number(_) => "0",
            });
            texts.collect()
        };
        let tail = wording.tail.iter().map(|(_, tokens)| format!("0{}", spell(tokens)));
        let example = spell(&wording.head) + &tail.collect::<String>();
        self.messages.iter().any(|(name, text, general)| {
            file.is_none_or(|file| file == name)
                && (wording.find(text.as_bytes()).is_some()
                    || general.as_ref().is_some_and(|it| it.find(example.as_bytes()).is_some()))
        })
    }
}

#[test]
fn a_wording_is_held_to_the_catalog() {
    let known = KnownMessages::of("llvm-21");
    assert!(known.has("Inline spilling {class}:{reg:word} {}", Some("InlineSpiller.cpp")));
    assert!(known.has("From {what}", Some("InlineSpiller.cpp")));
    assert!(!known.has("Inline spilling {class}:{}", Some("SROA.cpp")));
    assert!(!known.has("Outline spilling {class}:{}", None));
}

/// The snapshot lists the wordings that some release lacks. When a new catalog adds to that list, a
/// message has been reworded, and its reader needs another row.
#[test]
fn no_release_rewords_a_message_in_silence() {
    let files = [
        include_str!("../../../catalog/allocator.txt"),
        include_str!("../../../catalog/lineage.txt"),
        include_str!("../../../catalog/match-tables.txt"),
        include_str!("../../../catalog/rewrites.txt"),
        include_str!("../../../catalog/stacks.txt"),
    ];
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/catalog")).unwrap();
    let names = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> =
        names.filter_map(|name| Some(name.strip_suffix(".catalog")?.to_owned())).collect();
    names.sort();
    let catalogs = |project: &str| -> Vec<_> {
        let releases = names.iter().filter_map(|name| Some((name.strip_prefix(project)?, name)));
        releases.map(|(release, name)| (release, KnownMessages::of(name))).collect()
    };
    let (llvm, mlir) = (catalogs("llvm-"), catalogs("mlir-"));
    let (mut gaps, mut is_mlir) = (String::new(), false);
    for row in files.into_iter().flat_map(rows) {
        if row.keyword.starts_with("driver") {
            is_mlir = ["greedy", "conversion", "applicator"].contains(&row.words().next().unwrap());
        }
        // These find a part of a printed value, and no message.
        let is_detail =
            ["ir-order", "last-constant", "stores", "loads", "watch"].contains(&row.keyword);
        if !row.rest.starts_with('"') || is_detail {
            continue;
        }
        let lacking =
            if is_mlir { &mlir } else { &llvm }.iter().filter(|it| !it.1.has(&row.text(), None));
        let lacking: Vec<_> = lacking.map(|it| it.0).collect();
        if !lacking.is_empty() {
            writeln!(gaps, "{} lacking in {}", row.rest, lacking.join(" ")).unwrap();
        }
    }
    insta::assert_snapshot!(gaps);
}
