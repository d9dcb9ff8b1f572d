//! Which project a site is in.

use super::compiled::Model;
use crate::catalog::tables::{Identity, OriginId};

impl Model {
    /// Such as `llvm` or `mlir`. `None` in a user's catalog that names no project.
    pub fn project_of(&self, origin: OriginId) -> Option<&str> {
        let tables = &self.tables;
        let place = tables[origin].place;
        match &tables.catalogs[usize::from(place.catalog.0)] {
            Identity::BuiltIn { project, .. } => Some(project),
            Identity::User => tables.user_projects.get(&place.path).map(|&name| &tables[name]),
            Identity::Listings | Identity::Rules => Some(Identity::LLVM),
        }
    }
}
