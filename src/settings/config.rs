//! `covsite.toml`, and the settings that come from it and the caller's options together.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use serde::Deserialize;

use crate::model::Percent;
use crate::settings::options::{Gates, Options};
use crate::source::{self, Roots};
use crate::support::error::{Error, Result};
use crate::support::text::line_at;

pub const FILE_NAME: &str = "covsite.toml";
const PROJECT_FILE_NAME: &str = ".covsite.toml";
pub const NOTES_NAME: &str = "README.md";
const SCHEMA: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    schema: Option<u32>,
    title: Option<String>,
    source_url: Option<String>,
    tab_width: Option<u8>,
    source_roots: Vec<PathBuf>,
    no_source: bool,
    raw: bool,
    strip_prefixes: Vec<String>,
    rewrite_paths: Vec<String>,
    source_encoding: Option<String>,
    include: Vec<String>,
    exclude: Vec<String>,
    exclude_functions: Vec<String>,
    product_only: bool,
    code: CodePatterns,
    keep_system_headers: bool,
    no_exception_branches: bool,
    denoise: bool,
    exclude_lines: Vec<String>,
    exclude_branches: Vec<String>,
    exclusion_markers: bool,
    no_tests: bool,
    fail_on_lost: bool,
    fail_on_unmeasured: bool,
    thresholds: Thresholds,
    fail_under: Gates,
    component: Vec<ComponentEntry>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Thresholds {
    high: Option<Percent>,
    medium: Option<Percent>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ComponentEntry {
    name: String,
    paths: Vec<String>,
    notes: Option<PathBuf>,
    #[serde(default)]
    fail_under: Gates,
}

/// Globs that overrule the usual names of test and third-party code. The first list that matches a file wins.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CodePatterns {
    pub product: Vec<String>,
    pub test: Vec<String>,
    pub third_party: Vec<String>,
}

pub struct ComponentSettings {
    pub name: String,
    pub paths: Vec<String>,
    /// Markdown.
    pub notes: Option<String>,
    pub fail_under: Gates,
}

pub struct Settings {
    /// The caller's options, with the file's values where they had none.
    pub options: Options,
    pub components: Vec<ComponentSettings>,
    pub code: CodePatterns,
    /// Markdown for the overview.
    pub notes: Option<String>,
    pub roots: Roots,
    pub source_encoding: Option<&'static Encoding>,
    /// Whether the caller, rather than the file, asked for a patch gate.
    pub patch_gate_is_explicit: bool,
    pub remarks: Vec<String>,
}

impl Settings {
    pub fn resolve(options: &Options) -> Result<Self> {
        let in_inputs = |name: &str| {
            let mut found: Vec<_> =
                options.inputs.iter().map(|input| input.join(name)).filter(|path| path.is_file()).collect();
            found.sort();
            found.dedup();
            found
        };
        let mut remarks = Vec::new();
        let mut roots = Roots::new(&options.source_roots, &options.inputs)?;
        let mut candidates = options.config.clone().map_or_else(|| in_inputs(FILE_NAME), |named| vec![named]);
        if candidates.is_empty() && !options.ignores_project_settings {
            candidates.extend(project_file(roots.work_tree.as_deref()));
        }
        if let [used, _, ..] = &candidates[..] {
            remarks.push(format!(
                "several inputs have a {FILE_NAME}; {} is used, and --config names another",
                used.display()
            ));
        }
        if let Some(unread) = nearby_file(&options.inputs).filter(|_| candidates.is_empty()) {
            remarks.push(format!(
                "{} is not in an input folder, so it is not read; name it with --config, or call it {PROJECT_FILE_NAME}",
                unread.display()
            ));
        }
        let path = candidates.first().map_or(Path::new(FILE_NAME), PathBuf::as_path);
        let file = candidates.first().map(|path| parse(path)).transpose()?.unwrap_or_default();
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let in_file = |message: String| Error::new(format!("{}: {message}", path.display()));

        for root in file.source_roots.iter().filter(|_| options.source_roots.is_empty()) {
            roots.add_inside(&folder.join(root)).map_err(|error| in_file(error.to_string()))?;
        }
        let mut components: Vec<ComponentSettings> = Vec::new();
        for ComponentEntry { name, paths, notes, fail_under } in file.component {
            if components.iter().any(|earlier| earlier.name == name) {
                return Err(in_file(format!("two components are named `{name}`; rename one")));
            }
            let notes = notes
                .map(|notes| source::read_note(folder, &notes))
                .transpose()
                .map_err(|error| in_file(error.to_string()))?;
            components.push(ComponentSettings { name, paths, notes, fail_under });
        }
        let readme = in_inputs(NOTES_NAME).into_iter().next();
        let notes = readme.and_then(|readme| {
            let read = source::read_note(readme.parent()?, Path::new(NOTES_NAME));
            read.map_err(|error| remarks.push(format!("{error}; the overview has no notes"))).ok()
        });

        let or_list = |given: &Vec<String>, filed| if given.is_empty() { filed } else { given.clone() };
        let (given, filed) = (options.fail_under, file.fail_under);
        let options = Options {
            title: options.title.clone().or(file.title),
            source_url: options.source_url.clone().or(file.source_url),
            tab_width: options.tab_width.or(file.tab_width),
            no_source: options.no_source || file.no_source,
            raw: options.raw || file.raw,
            strip_prefixes: or_list(&options.strip_prefixes, file.strip_prefixes),
            rewrite_paths: or_list(&options.rewrite_paths, file.rewrite_paths),
            source_encoding: options.source_encoding.clone().or(file.source_encoding),
            include: or_list(&options.include, file.include),
            exclude: or_list(&options.exclude, file.exclude),
            exclude_functions: or_list(&options.exclude_functions, file.exclude_functions),
            product_only: options.product_only || file.product_only,
            keep_system_headers: options.keep_system_headers || file.keep_system_headers,
            no_exception_branches: options.no_exception_branches || file.no_exception_branches,
            denoise: options.denoise || file.denoise,
            exclude_lines: or_list(&options.exclude_lines, file.exclude_lines),
            exclude_branches: or_list(&options.exclude_branches, file.exclude_branches),
            exclusion_markers: options.exclusion_markers || file.exclusion_markers,
            no_tests: options.no_tests || file.no_tests,
            fail_on_lost: options.fail_on_lost || file.fail_on_lost && !options.baseline.is_empty(),
            fail_on_unmeasured: options.fail_on_unmeasured
                || file.fail_on_unmeasured && (options.diff.is_some() || options.since.is_some()),
            high: options.high.or(file.thresholds.high),
            medium: options.medium.or(file.thresholds.medium),
            fail_under: Gates {
                lines: given.lines.or(filed.lines),
                functions: given.functions.or(filed.functions),
                branches: given.branches.or(filed.branches),
                regions: given.regions.or(filed.regions),
                patch: given.patch.or(filed.patch),
            },
            ..options.clone()
        };
        validate(&options)?;
        let source_encoding = options.source_encoding.as_deref().map(encoding).transpose()?;
        Ok(Self {
            options,
            components,
            code: file.code,
            notes,
            roots,
            source_encoding,
            patch_gate_is_explicit: given.patch.is_some(),
            remarks,
        })
    }

    pub fn title(&self) -> &str {
        self.options.title.as_deref().unwrap_or("Coverage")
    }

    /// Where medium and high coverage start. The defaults are genhtml's.
    pub fn thresholds(&self) -> (Percent, Percent) {
        let high =
            self.options.high.unwrap_or(Percent::whole(90).max(self.options.medium.unwrap_or(Percent::whole(0))));
        (self.options.medium.unwrap_or(Percent::whole(75).min(high)), high)
    }
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    let unknown = || {
        Error::new(format!(
            "`{label}` is no encoding; give a WHATWG label, such as shift_jis, gbk, euc-kr or windows-1252"
        ))
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
}

fn validate(options: &Options) -> Result<()> {
    if let Some((medium, high)) = options.medium.zip(options.high).filter(|(medium, high)| medium > high) {
        return Err(Error::new(format!("the medium threshold, {medium}, is above the high one, {high}; swap them")));
    }
    let is_web_link =
        |url: &&String| (url.starts_with("https://") || url.starts_with("http://")) && url.contains("{path}");
    match options.source_url.as_ref().filter(|url| !is_web_link(url)) {
        Some(url) => Err(Error::new(format!(
            "the source URL `{url}` must start with https:// or http:// and hold {{path}}, as in https://github.com/OWNER/REPO/blob/main/{{path}}#L{{line}}"
        ))),
        None => Ok(()),
    }
}

/// The nearest one from the working folder up to the top of the work tree.
fn project_file(work_tree: Option<&Path>) -> Option<PathBuf> {
    let current = dunce::canonicalize(".").ok()?;
    let folders = current.ancestors().take_while(|folder| folder.starts_with(work_tree.unwrap_or(&current)));
    folders.map(|folder| folder.join(PROJECT_FILE_NAME)).find(|path| path.is_file())
}

/// A file that the user may expect to be read, with its gates: beside a named report, or in the working folder.
fn nearby_file(inputs: &[PathBuf]) -> Option<PathBuf> {
    let beside = inputs.iter().filter(|input| input.is_file()).map(|input| input.with_file_name(FILE_NAME));
    beside.chain([FILE_NAME.into()]).find(|path| path.is_file())
}

fn parse(path: &Path) -> Result<File> {
    let text = source::read_text(path).map_err(|error| Error::io("read", path, error))?;
    let schema = text.parse::<toml::Table>().ok().and_then(|table| table.get("schema")?.as_integer());
    let file: std::result::Result<File, _> = toml::from_str(&text);
    if let Some(schema) = schema.filter(|&schema| schema != i64::from(SCHEMA)) {
        return Err(Error::new(format!(
            "{} has schema {schema}, and this covsite reads {SCHEMA}; upgrade covsite",
            path.display()
        )));
    }
    file.map_err(|error| {
        let line = error.span().map_or(1, |span| line_at(&text, span.start));
        Error::new(format!("{}:{line}: {}", path.display(), with_suggestion(error.message())))
    })
}

/// serde's message for an unknown key quotes it, and then every known one.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(unknown) = quoted.next().filter(|_| message.starts_with("unknown field")) else {
        return message.trim().into();
    };
    let known: Vec<&str> = quoted.collect();
    let likeness = |key: &str| strsim::jaro_winkler(unknown, key);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|key| likeness(key) > 0.7) {
        Some(key) => format!("unknown key `{unknown}`; did you mean `{key}`?"),
        None => format!("unknown key `{unknown}`; the keys here are {}", known.join(", ")),
    }
}
