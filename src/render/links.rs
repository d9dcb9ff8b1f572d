//! Where the source of a built-in release can be read on the web, by `catalog/links.txt`.

use crate::analysis::rows::rows;
use crate::model::{Model, OriginId, Release};
use crate::views::runs::Run;

const LINKS: &str = include_str!("../../catalog/links.txt");

/// The address of a site's line. A user's own catalog has none, and nor has TableGen's output.
pub fn of_site(model: &Model, site: OriginId) -> Option<String> {
    let (_, root) = published(model.release_of(site)?)?;
    let origin = model.origin(site);
    Some(format!("{root}/{}#L{}", origin.file, origin.line?))
}

pub fn release_in_words(run: &Run) -> String {
    match run.commonest_release() {
        Some(Some(release)) => {
            let version = published(release).map_or(release.to_string(), |it| it.0.to_owned());
            format!("LLVM {version} (assumed for the line numbers of sites)")
        }
        Some(None) => "none built in (sites are the log's own, or a checkout's)".into(),
        None => "unknown".into(),
    }
}

/// The exact version whose line numbers the catalogs of `release` have, and the address of its files.
fn published(release: Release) -> Option<(&'static str, &'static str)> {
    rows(LINKS).find(|row| row.keyword.parse() == Ok(release))?.rest.split_once(' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_release_has_its_link() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/catalog")).unwrap();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        let release =
            |name: String| name.strip_suffix(".catalog")?.rsplit('-').next()?.parse().ok();
        let releases: Vec<Release> = names.filter_map(release).collect();
        assert!(!releases.is_empty());
        for release in releases {
            let (version, root) = published(release).expect("a row in catalog/links.txt");
            assert!(version.starts_with(&format!("{release}.")) && root.ends_with(version));
        }
    }
}
