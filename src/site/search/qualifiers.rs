//! The qualifiers of all search results, as one tree.
//!
//! With it the browser knows which entries fit `Class::method` before it loads any of them.

use foldhash::HashMap;
use serde::Serialize;

use super::numbers::Numbers;
use crate::index::{Project, ROOT};
use crate::symbol::readable::is_inline_namespace;

/// A qualifier is its parent's, and then a text such as `Class::` or `src/`. The scopes come first, with
/// their own numbers, so the first is the empty qualifier.
#[derive(Default, Serialize)]
pub struct Qualifiers {
    parents: Numbers,
    /// For each qualifier, the index in `texts` of what it adds to its parent.
    endings: Numbers,
    texts: Vec<String>,
    #[serde(skip)]
    count: usize,
    #[serde(skip)]
    places: HashMap<String, usize>,
    #[serde(skip)]
    first_folder: usize,
    /// The qualifier of each scope's own entry.
    #[serde(skip)]
    of_scopes: Vec<usize>,
    /// For each file, its own qualifier and that of each of its homes.
    #[serde(skip)]
    of_files: Vec<(usize, Vec<usize>)>,
}

impl Qualifiers {
    pub fn new(project: &Project) -> Self {
        let (mut all, mut text) = (Self { first_folder: project.scopes.len(), ..Self::default() }, String::new());
        for (at, scope) in project.scopes.iter().enumerate() {
            let is_shown = at != ROOT && !is_inline_namespace(scope.own_name());
            text.clear();
            text.extend([scope.own_name(), "::"].into_iter().filter(|_| is_shown));
            all.add(scope.parent, &text);
        }
        all.add(ROOT, &project.folders[ROOT].path);
        for folder in &project.folders[ROOT + 1..] {
            all.add(all.of_folder(folder.parent), &folder.path[project.folders[folder.parent].path.len()..]);
        }
        for scope in &project.scopes {
            let own = match split_local(scope.own_name()).0 {
                "" => scope.parent,
                function => all.add(scope.parent, function),
            };
            all.of_scopes.push(own);
        }
        for file in &project.files {
            let of_homes = file.homes.iter().map(|home| match home.split().1 {
                [] => home.scope,
                functions => all.add(home.scope, &functions.iter().flat_map(|f| [&f.name, "::"]).collect::<String>()),
            });
            let of_homes = of_homes.collect();
            // The top folder has no name, even for a file in `/`.
            let own = if file.folder_path() == "/" { all.add(ROOT, "/") } else { all.of_folder(file.folder) };
            all.of_files.push((own, of_homes));
        }
        all
    }

    fn add(&mut self, parent: usize, text: &str) -> usize {
        let ending = self.places.get(text).copied().unwrap_or_else(|| {
            self.places.insert(text.into(), self.texts.len());
            self.texts.push(text.into());
            self.texts.len() - 1
        });
        self.parents.push(parent);
        self.endings.push(ending);
        self.count += 1;
        self.count - 1
    }

    pub fn of_file(&self, file: usize) -> usize {
        self.of_files[file].0
    }

    pub fn of_scope(&self, scope: usize) -> usize {
        self.of_scopes[scope]
    }

    pub fn of_folder(&self, folder: usize) -> usize {
        self.first_folder + folder
    }

    pub fn of_home(&self, file: usize, home: usize) -> usize {
        self.of_files[file].1[home]
    }
}

/// A local class is named with its function, as `Get::State`. This gives `Get::` and `State`.
pub fn split_local(own_name: &str) -> (&str, &str) {
    let is_plain = |&start: &usize| !own_name[start..].contains(['>', ')', ']']);
    own_name.split_at(own_name.rfind("::").map(|at| at + "::".len()).filter(is_plain).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_class_is_split() {
        assert_eq!(split_local("Get::{lambda#1}::State"), ("Get::{lambda#1}::", "State"));
        assert_eq!(split_local("State"), ("", "State"));
        assert_eq!(split_local("<impl fmt::Debug>"), ("", "<impl fmt::Debug>"));
    }
}
