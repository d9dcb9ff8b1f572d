//! The filters on a line's origin: `--source-function` and `--site`.

use super::names::{Pattern, did_you_mean};
use crate::catalog::file_name;
use crate::model::{Model, Origin, OriginId};
use anyhow::bail;
use rustc_hash::FxHashMap;

/// Selects the origins that are in one of some functions, and at one of some sites.
#[derive(Clone)]
pub struct OriginFilter {
    functions: Vec<String>,
    sites: Vec<String>,
    /// Whether each origin is selected, by `OriginId`. It grows as the log states places of its own.
    verdicts: Vec<bool>,
}

impl OriginFilter {
    pub fn new(functions: &[String], sites: &[String]) -> Option<OriginFilter> {
        let (functions, sites) = (functions.to_vec(), sites.to_vec());
        (functions.len() + sites.len() > 0).then_some(OriginFilter {
            functions,
            sites,
            verdicts: Vec::new(),
        })
    }

    #[inline]
    pub fn matches(&mut self, model: &Model, origin: OriginId) -> bool {
        if origin.0 as usize >= self.verdicts.len() {
            self.judge_new_origins(model);
        }
        self.verdicts[origin.0 as usize]
    }

    /// Fails, with suggestions, on a name that no origin so far has.
    pub fn check(&self, model: &Model) -> anyhow::Result<()> {
        let origins = origins_from(model, 0);
        self.functions.iter().try_for_each(|name| in_source_function(&origins, name).map(drop))?;
        self.sites.iter().try_for_each(|site| at_site(&origins, site).map(drop))
    }

    fn judge_new_origins(&mut self, model: &Model) {
        let origins = origins_from(model, self.verdicts.len());
        let chosen =
            |names: &[String], find: fn(&[Origin<'_>], &str) -> anyhow::Result<Vec<usize>>| {
                let mut chosen = vec![names.is_empty(); origins.len()];
                let found = names.iter().flat_map(|name| find(&origins, name).unwrap_or_default());
                found.for_each(|index| chosen[index] = true);
                chosen
            };
        let both = chosen(&self.functions, in_source_function)
            .into_iter()
            .zip(chosen(&self.sites, at_site));
        self.verdicts.extend(both.map(|(in_function, at_site)| in_function && at_site));
    }
}

fn origins_from(model: &Model, first: usize) -> Vec<Origin<'_>> {
    (first..model.origin_count()).map(|id| model.origin(OriginId(id as u32))).collect()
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
