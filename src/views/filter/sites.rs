//! The filters on a line's origin: `--source-function` and `--site`.

use super::names::{Pattern, did_you_mean};
use crate::catalog::file_name;
use crate::model::{Model, Origin, OriginId};
use anyhow::bail;
use rustc_hash::FxHashMap;

/// For each `OriginId`, whether it is in one of `functions` and at one of `sites`; `None` if
/// neither is given.
pub fn chosen_origins(
    model: &Model,
    functions: &[String],
    sites: &[String],
) -> anyhow::Result<Option<Vec<bool>>> {
    if functions.is_empty() && sites.is_empty() {
        return Ok(None);
    }
    let ids = 0..model.origin_count() as u32;
    let origins: Vec<_> = ids.map(|id| model.origin(OriginId(id))).collect();
    let mut in_function = vec![functions.is_empty(); origins.len()];
    for name in functions {
        for index in in_source_function(&origins, name)? {
            in_function[index] = true;
        }
    }
    let mut chosen =
        if sites.is_empty() { in_function.clone() } else { vec![false; origins.len()] };
    for site in sites {
        for index in at_site(&origins, site)? {
            chosen[index] = in_function[index];
        }
    }
    Ok(Some(chosen))
}

fn in_source_function(origins: &[Origin<'_>], name: &str) -> anyhow::Result<Vec<usize>> {
    let found = matching(origins.iter().map(|origin| origin.function), name, "::");
    if found.is_empty() {
        let functions = origins.iter().filter_map(|origin| origin.function);
        let as_given = functions.filter_map(|function| match name.contains("::") {
            true => Some(function),
            false => function.rsplit("::").next(),
        });
        let advice = did_you_mean(name, as_given).unwrap_or_default();
        bail!("--source-function: no site is in a function named '{name}'{advice}");
    }
    Ok(found)
}

fn at_site(origins: &[Origin<'_>], site: &str) -> anyhow::Result<Vec<usize>> {
    let with_line = site
        .rsplit_once(':')
        .and_then(|(file, line)| Some((file, Some(line.parse::<u32>().ok()?))));
    let (file, line) = with_line.unwrap_or((site, None));
    let file = file.replace('\\', "/");
    let mut found = matching(
        origins.iter().map(|origin| Some(origin.file)),
        file.trim_start_matches("./"),
        "/",
    );
    if found.is_empty() {
        // An editor gives the path from outside the source tree.
        let is_inside = |index: &usize| {
            file.strip_suffix(origins[*index].file).is_some_and(|root| root.ends_with('/'))
        };
        found.extend((0..origins.len()).filter(is_inside));
    }
    if found.is_empty() {
        let files = origins.iter().map(|origin| file_name(origin.file));
        let advice = did_you_mean(file_name(&file), files).unwrap_or_default();
        bail!("--site: no site is in a file named '{file}'{advice}");
    }
    if let Some(line) = line {
        let lines = found.iter().filter_map(|&index| origins[index].line);
        match lines.min_by_key(|other| other.abs_diff(line)) {
            Some(nearest) if nearest == line => {
                found.retain(|&index| origins[index].line == Some(line))
            }
            Some(nearest) => {
                bail!("--site: no site begins at {file}:{line}; the nearest is at line {nearest}")
            }
            None => bail!("--site: the sites of {file} have no line numbers"),
        }
    }
    Ok(found)
}

/// The positions of the `names` that end in `pattern`.
fn matching<'m>(
    names: impl Iterator<Item = Option<&'m str>>,
    pattern: &str,
    separator: &str,
) -> Vec<usize> {
    let pattern = Pattern::new(pattern);
    let mut verdicts = FxHashMap::default();
    let mut matches = |name: &'m str| {
        *verdicts.entry(name).or_insert_with(|| pattern.matches_tail(name, separator))
    };
    let found = names.enumerate().filter(|(_, name)| name.is_some_and(&mut matches));
    found.map(|(index, _)| index).collect()
}
