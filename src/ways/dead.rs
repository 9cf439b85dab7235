//! Tells which of the functions that never ran a test may call, and which may be dead.
//!
//! Calling live code dead is the worse mistake, so any use of a name keeps all the functions that it could mean.

use foldhash::HashSet;
use rayon::prelude::*;

use super::graph::Graph;
use super::link::References;
use super::record::{Body, Declared, NodeId, Scan, Word};
use super::rest::{self, is_header};
use crate::index::{File, Project};
use crate::model::{CodeCategory, folders_of};
use crate::source::structure::Structure;
use crate::source::{self, Source};
use crate::support::text::is_in_word;

/// The language, the standard library or a well-known framework calls these without naming them.
const IMPLIED: &str = "operator main wmain WinMain DllMain LLVMFuzzerTestOneInput LLVMFuzzerInitialize begin end rbegin \
    rend size data swap get insert empty front back push_back push_front pop_back pop_front emplace_back \
    make_error_code make_error_condition lock unlock try_lock lock_shared unlock_shared allocate deallocate get_return_object initial_suspend \
    final_suspend return_void return_value yield_value unhandled_exception await_ready await_suspend await_resume \
    await_transform PrintTo to_json from_json hash_value AbslHashValue AbslStringify format_as yyerror yywrap";
const PUBLIC_FOLDERS: &[&str] = &["include", "inc", "public", "api"];
const PRIVATE_WORDS: &[&str] = &["private", "priv", "internal", "detail", "details", "impl"];

#[derive(Default)]
pub struct Standings {
    pub dead: HashSet<NodeId>,
    /// The functions that dead code calls, but that are also public or named by other code.
    pub needed: HashSet<NodeId>,
}

/// What some sources say of the names in question.
#[derive(Default)]
struct Evidence {
    used: HashSet<Word>,
    fragments: HashSet<Word>,
    /// The declarations, each with the path of its file.
    declared: Vec<(Declared, String)>,
}

pub fn judge(project: &Project, scans: &[Scan], references: &References, graph: &Graph) -> Standings {
    let implied: HashSet<Word> = IMPLIED.split(' ').map(Word::of).collect();
    let missed = || graph.bodies.iter().filter_map(|body| Some((body, body.node?)));
    let is_unnamed = |(body, node): &(&Body, NodeId)| {
        let is_special = body.is_destructor || body.is_constructor() || implied.contains(&body.name);
        body.is_spelled_out && !is_special && !references.names.contains(&body.name) && !references.nodes.contains(node)
    };
    let suspects: Vec<_> = missed().filter(is_unnamed).collect();
    if suspects.is_empty() {
        return Standings::default();
    }

    let is_scanned = |at: usize| scans.get(at).is_some_and(|scan| scan.is_read);
    // Tests and examples do not count, but the names that they use are references.
    let files: Vec<&File> = project.all_files().collect();
    let located =
        files.iter().filter(|file| file.category != CodeCategory::ThirdParty).filter_map(|file| match &file.source {
            Source::Disk(located) => Some(located),
            _ => None,
        });
    let unmeasured = rest::unmeasured(&located.collect::<Vec<_>>());
    let is_missing = |file: &&File| file.category != CodeCategory::ThirdParty && matches!(file.source, Source::Missing);
    let is_whole = unmeasured.is_some() && !files.iter().any(is_missing);
    let unmeasured = unmeasured.unwrap_or_default();

    let behind = graph.reached_from(suspects.iter().map(|(_, node)| *node));
    let in_question = || missed().filter(|(_, node)| behind.contains(node));
    let names = Names::new(in_question().map(|(body, _)| own_name(project, body)));
    let unscanned =
        files.par_iter().enumerate().filter(|(at, file)| !is_scanned(*at) && file.category != CodeCategory::ThirdParty);
    let of_measured = unscanned.filter_map(|(_, file)| names.evidence(file.place(), &file.source.text().ok()??));
    let of_unmeasured =
        unmeasured.par_iter().filter_map(|(path, place)| names.evidence(place, &source::read_text(path).ok()?));
    let found: Vec<Evidence> = of_measured.chain(of_unmeasured).collect();

    let places = files.iter().map(|file| file.place()).chain(unmeasured.iter().map(|(_, place)| place.as_str()));
    let with_public_folder: HashSet<&str> = places.filter_map(before_public_folder).collect();
    let (mut offered, mut overriding, mut in_class) = (HashSet::default(), HashSet::default(), HashSet::default());
    let of_scans = scans
        .iter()
        .zip(&project.files)
        .flat_map(|(scan, file)| scan.declared.iter().map(|declared| (declared, file.place())));
    let of_others = found.iter().flat_map(|found| &found.declared).map(|(declared, place)| (declared, place.as_str()));
    for (declared, place) in of_scans.chain(of_others) {
        let is_offered = declared.is_exported || !declared.is_private && is_public_header(place, &with_public_folder);
        offered.extend(is_offered.then_some(declared.name));
        overriding.extend(declared.may_override.then_some((declared.class, declared.name)));
        in_class.insert((declared.class, declared.name));
    }
    let used: HashSet<Word> = found.iter().flat_map(|found| &found.used).copied().collect();
    let fragments =
        found.iter().flat_map(|found| &found.fragments).chain(scans.iter().flat_map(|scan| &scan.fragments));
    let fragments: HashSet<Word> = fragments.copied().collect();
    let is_dead = |(body, _): &&(&Body, NodeId)| {
        let (name, member) = (own_name(project, body).as_bytes(), (body.owner, body.name));
        let is_pasted = (2..name.len().min(128)).any(|length| {
            fragments.contains(&Word::of(&name[..length]))
                || fragments.contains(&Word::of(&name[name.len() - length..]))
        });
        let may_override = body.is_member && (overriding.contains(&member) || !in_class.contains(&member));
        let is_kept = used.contains(&body.name) || offered.contains(&body.name) || is_pasted || may_override;
        !is_kept && (body.is_internal || is_whole)
    };
    let is_needed = |(body, _): &(&Body, NodeId)| {
        !body.is_internal && (offered.contains(&body.name) || used.contains(&body.name))
            || references.by_live_code.contains(&body.name)
    };
    Standings {
        dead: suspects.iter().filter(is_dead).map(|(_, node)| *node).collect(),
        needed: in_question().filter(is_needed).map(|(_, node)| node).collect(),
    }
}

fn own_name<'a>(project: &'a Project, body: &'a Body) -> &'a str {
    let file = &project.files[body.file as usize];
    let written = || body.written.as_deref().and_then(|name| name.rsplit("::").next()).unwrap_or_default();
    body.measured.map_or_else(written, |index| file.name_of(&file.functions[index as usize]))
}

/// `lib/` for `lib/include/a.h`.
fn before_public_folder(place: &str) -> Option<&str> {
    top_and_folders_of(place)
        .find(|folder| PUBLIC_FOLDERS.contains(&place[folder.len()..].split('/').next().unwrap_or_default()))
}

/// The folders that contain `place`, starting with the project's top folder, whose name is empty.
fn top_and_folders_of(place: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(folders_of(place))
}

/// Whether a header is public. In a library with a folder such as `include`, headers outside it are private.
fn is_public_header(place: &str, with_public_folder: &HashSet<&str>) -> bool {
    is_header(place)
        && !place.split(['/', '_', '-', '.']).any(|word| PRIVATE_WORDS.contains(&word))
        && (before_public_folder(place).is_some()
            || !top_and_folders_of(place).any(|folder| with_public_folder.contains(folder)))
}

/// The names of the functions that may be dead, and of those that they lead to.
struct Names {
    words: HashSet<Word>,
    /// For each first byte, a bit for each length that a name has. This rejects most words without hashing them.
    lengths: [u64; 256],
}

impl Names {
    fn new<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        let mut all = Self { words: HashSet::default(), lengths: [0; 256] };
        for name in names.filter(|name| !name.is_empty()) {
            all.words.insert(Word::of(name));
            all.lengths[usize::from(name.as_bytes()[0])] |= 1 << name.len().min(63);
        }
        all
    }

    fn has(&self, word: &[u8]) -> bool {
        word.first().is_some_and(|&first| self.lengths[usize::from(first)] >> word.len().min(63) & 1 == 1)
            && self.words.contains(&Word::of(word))
    }

    /// Few sources have any of the names, and only those are parsed.
    fn evidence(&self, place: &str, text: &str) -> Option<Evidence> {
        let words =
            || text.as_bytes().split(|&byte| byte.is_ascii() && !is_in_word(byte)).filter(|word| self.has(word));
        if !text.contains("##") {
            words().next()?;
        }
        let Some(structure) = Structure::of(place.rsplit('/').next()?.trim_end_matches(".in"), text) else {
            return Some(Evidence { used: words().map(Word::of).collect(), ..Evidence::default() });
        };
        let is_wanted = |name: &str| self.has(name.as_bytes());
        let (outside, macros) = (structure.outside(is_wanted), structure.macro_bodies(is_wanted));
        let in_bodies =
            structure.functions.iter().flat_map(|function| structure.uses_in(function, |name, _| is_wanted(name)));
        let elsewhere = macros.iter().flat_map(|body| &body.uses).chain(&outside.uses).copied();
        Some(Evidence {
            used: in_bodies.chain(elsewhere).map(|found| Word::of(found.name)).collect(),
            fragments: macros.iter().flat_map(|body| &body.fragments).map(Word::of).collect(),
            declared: outside.declarations.iter().map(|declaration| (declaration.into(), place.into())).collect(),
        })
    }
}
