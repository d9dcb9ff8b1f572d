//! Writes a catalog as text. `docs/catalogs.md` describes the format.

use super::fields::quoted;
use super::{Catalog, FORMAT_NAME, FORMAT_VERSION, LineRole, Output, SourceFile};
use std::io::{self, Write};

impl Catalog {
    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{FORMAT_NAME} {FORMAT_VERSION}")?;
        if let Some(project) = &self.project {
            writeln!(out, "project {}", quoted(project))?;
        }
        if let Some(release) = self.release {
            writeln!(out, "release {release}")?;
        }
        for file in &self.files {
            write_file(file, out)?;
        }
        for row in &self.decisions {
            writeln!(out, "decision {row}")?;
        }
        writeln!(out, "\nend")
    }
}

fn write_file(file: &SourceFile, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nfile {}", quoted(&file.path))?;
    // Passes and functions hold until the next is given, which keeps the file small.
    let (mut passes, mut function) = (None, &None);
    for site in &file.sites {
        if passes.replace(&site.passes) != Some(&site.passes) {
            if site.passes.is_empty() {
                writeln!(out, "no-pass")?;
            }
            for (index, pass) in site.passes.iter().enumerate() {
                let keyword = if index == 0 { "pass" } else { "or-pass" };
                write!(out, "{keyword} {}", quoted(&pass.name))?;
                end_with(&pass.includer, out)?;
            }
        }
        if site.function != *function {
            function = &site.function;
            write!(out, "function")?;
            end_with(function, out)?;
        }
        match site.line {
            Some(line) => writeln!(out, "site {line}")?,
            None => writeln!(out, "site")?,
        }
        write_output(&site.output, out)?;
    }
    for helper in &file.helpers {
        writeln!(out, "helper {}", quoted(&helper.name))?;
        write_output(&helper.output, out)?;
    }
    for words in &file.words {
        write!(out, "words {} {}", words.line, quoted(&words.text))?;
        end_with(&words.function, out)?;
    }
    Ok(())
}

fn write_output(output: &Output, out: &mut dyn Write) -> io::Result<()> {
    for message in &output.messages {
        let template = quoted(&message.template.to_string());
        writeln!(out, "  say {} {template}", role_letters(message.role))?;
    }
    for call in &output.calls {
        writeln!(out, "  call {} {}", call.position.keyword(), quoted(&call.helper))?;
    }
    Ok(())
}

fn role_letters(role: LineRole) -> String {
    let flags = [
        (role.first, '^'),
        (role.later, '+'),
        (role.last, '$'),
        (role.open, '>'),
        (role.dumps, '*'),
        (role.stated, 's'),
    ];
    let mut letters = "n".repeat(role.newlines_before.into());
    letters.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
    if letters.is_empty() { "-".to_owned() } else { letters }
}

fn end_with(last_field: &Option<String>, out: &mut dyn Write) -> io::Result<()> {
    match last_field {
        Some(text) => writeln!(out, " {}", quoted(text)),
        None => writeln!(out),
    }
}
