//! Finds the file, class or function that a user names.

use crate::index::{File, FunctionId, Project};
use crate::model::{CodeCategory, ends_with_components};
use crate::source::Source;
use crate::support::error::{Error, Result};
use crate::support::text::some_of;

#[derive(Clone, Copy)]
pub enum Subject {
    File(usize),
    Scope(usize),
    Function(FunctionId),
}

/// Whether a name is the wanted one.
type Fits<'a> = &'a dyn Fn(&str, Subject) -> bool;

/// `at` is a path, `path:line`, or a name with any of its scopes. A partly qualified name gives all its matches, and a
/// fully qualified one only the exact matches.
pub fn find(project: &Project, at: &str) -> Result<Vec<Subject>> {
    if let Some(file) = find_file(project, at)? {
        return Ok(vec![Subject::File(file)]);
    }
    let place = at.trim_end_matches(':').rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
    if let Some((path, line)) = place
        && let Some(file) = find_file(project, path)?
    {
        let function = project.files[file].function_at(line).and_then(|index| project.functions_of(file).nth(index));
        return Ok(vec![function.map_or(Subject::File(file), Subject::Function)]);
    }

    let scopes = project.scopes.iter().enumerate().skip(1).map(|(at, scope)| (scope.name.clone(), Subject::Scope(at)));
    let functions = (0..project.files.len()).flat_map(|file| project.functions_of(file)).map(|id| {
        let (file, function) = project.function(id);
        (file.qualified_name(function), Subject::Function(id))
    });
    let (named, wanted) =
        (scopes.chain(functions).collect::<Vec<_>>(), at.trim_start_matches("::").trim_end_matches("()"));
    let matching = |wanted: &str| {
        let ending = format!("::{wanted}");
        let tiers: [Fits<'_>; 5] = [
            &|name, _| name == wanted,
            // A class comes before its constructors.
            &|name, subject| name.ends_with(&ending) && matches!(subject, Subject::Scope(_)),
            &|name, _| name.ends_with(&ending),
            &|name, subject| fits_loosely(name, wanted) && matches!(subject, Subject::Scope(_)),
            &|name, _| fits_loosely(name, wanted),
        ];
        let all = |fits: Fits<'_>| -> Vec<Subject> {
            named.iter().filter(|(name, subject)| fits(name, *subject)).map(|(_, subject)| *subject).collect()
        };
        tiers.into_iter().map(all).find(|found| !found.is_empty())
    };
    matching(at).or_else(|| matching(wanted)).ok_or_else(|| {
        let own_names = named.iter().filter_map(|(name, _)| name.rsplit("::").next());
        let last = wanted.rsplit(['/', ':']).next().unwrap_or(wanted);
        let alike = own_names.chain(project.files.iter().map(File::file_name));
        let best = alike.map(|name| (strsim::jaro_winkler(last, name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
        let is_meant = |file: &&File| ends_with_components(&file.name, at) || file.place() == at;
        if let Some(other) = project.all_files().skip(project.files.len()).find(is_meant) {
            let remedy = if other.category == CodeCategory::Product { "" } else { "; --all-code shows it" };
            return Error::options(format!("`{at}` does not count ({}){remedy}", other.standing()));
        }
        let remedy = match best {
            Some((likeness, name)) if likeness > 0.85 => format!("did you mean `{name}`?"),
            _ => "`covsite summary --by file`, `class` or `function` lists them".into(),
        };
        Error::options(format!("the reports have no file, class or function `{at}`; {remedy}"))
    })
}

/// Whether `wanted` is `name` with some scopes left out, as `fmt::formatter` is `fmt::v12::formatter`.
fn fits_loosely(name: &str, wanted: &str) -> bool {
    let (mut own, mut parts) = (name.rsplit("::"), wanted.rsplit("::"));
    own.next() == parts.next() && parts.all(|part| own.any(|scope| scope == part))
}

fn find_file(project: &Project, at: &str) -> Result<Option<usize>> {
    let (real, slashed) = (dunce::canonicalize(at).ok(), at.replace('\\', "/"));
    let path = slashed.trim_start_matches("./");
    let tiers: [&dyn Fn(&File) -> bool; 3] = [
        &|file| matches!(&file.source, Source::Disk(located) if Some(&located.file) == real.as_ref()),
        &|file| file.name == path || file.place() == path,
        &|file| ends_with_components(&file.name, path) || ends_with_components(file.path.as_str(), path),
    ];
    let all = |fits: &dyn Fn(&File) -> bool| (0..project.files.len()).filter(|&at| fits(&project.files[at])).collect();
    match &tiers.into_iter().map(all).find(|found: &Vec<usize>| !found.is_empty()).unwrap_or_default()[..] {
        several @ [_, _, ..] => {
            let names: Vec<&str> = several.iter().map(|&at| project.files[at].name.as_str()).collect();
            Err(Error::options(format!("`{at}` may be {}; give more of the path", some_of(&names))))
        }
        one => Ok(one.first().copied()),
    }
}

/// The functions of a scope and of the scopes inside it, sorted by file and line.
pub fn functions_in(project: &Project, scope: usize) -> Vec<FunctionId> {
    let (mut functions, mut waiting) = (Vec::new(), vec![scope]);
    while let Some(scope) = waiting.pop() {
        functions.extend(&project.scopes[scope].functions);
        waiting.extend(&project.scopes[scope].children);
    }
    functions.sort();
    functions
}
