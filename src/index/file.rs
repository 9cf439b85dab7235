//! A source file with its symbols folded into functions.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::function::{DemangledNames, Function, Home, Member, State, Texts};
use super::{extent, fold, spellings};
use crate::model::{CodeCategory, Count, FileCoverage, Ratio, SourcePath, Symbol, Totals};
use crate::source::Source;
use crate::source::left_out::{Exclusion, LeftOut, Pruner, Reason, What};
use crate::source::parsed::{ParseCache, ParsedSource};
use crate::support::files::FileDate;
use crate::symbol;

pub struct File {
    pub path: SourcePath,
    /// Its path in the project, which no other file has.
    pub name: String,
    name_start: usize,
    /// Its path in the git work tree, if it has a place there.
    pub in_project: Option<String>,
    pub category: CodeCategory,
    /// Whether its records come from a build folder or from `covsite run`. Of several reports, the first by name decides.
    pub is_measured_by_covsite: bool,
    /// When it was compiled, or else when its oldest report was written. `None` if its reports need no date.
    pub measured: Option<FileDate>,
    pub data: FileCoverage,
    /// What is not built, and what markers, patterns and the search for noise took from `data`. Sorted by line.
    pub left_out: Vec<LeftOut>,
    pub exclusions: Vec<Exclusion>,
    /// How many lines the exclusions took from the functions of each scope, which may have none left.
    pub excluded_by_scope: Vec<(String, u64)>,
    /// The records that markers took from `data`. The JSON export keeps them.
    pub excluded: Option<Box<FileCoverage>>,
    pub source: Source,
    pub parse_cache: ParseCache,
    /// In source order; where there are no lines, in name order.
    pub functions: Vec<Function>,
    /// The distinct scopes that the functions are in, in the order of the functions.
    pub homes: Vec<Home>,
    members: Vec<Member>,
    /// Symbols that belong to no function.
    pub generated: Vec<Member>,
    texts: Texts,
    /// `None` after [`File::forget_demangled_names`].
    demangled: Option<DemangledNames>,
    /// The types that the functions mention, one per line. They show which scopes are classes and not namespaces.
    pub(super) types: String,
    pub totals: Totals,
    /// The call count of its most called function.
    pub most_calls: Count,
    pub folder: usize,
}

impl File {
    #[cfg(any(test, fuzzing))]
    pub fn new(path: SourcePath, name: String, data: FileCoverage, source: Source) -> Self {
        let mut file = Self::unindexed(path, name, data, source);
        file.index();
        file
    }

    /// It has no functions and no totals until [`File::index`].
    pub fn unindexed(path: SourcePath, name: String, data: FileCoverage, source: Source) -> Self {
        let (functions, homes, members, generated, texts, types, totals, most_calls) = Default::default();
        let (folder, name_start) = (0, name.rfind('/').map_or(0, |slash| slash + 1));
        Self {
            path,
            name,
            name_start,
            in_project: None,
            category: CodeCategory::Product,
            is_measured_by_covsite: false,
            measured: None,
            data,
            left_out: Vec::new(),
            exclusions: Vec::new(),
            excluded_by_scope: Vec::new(),
            excluded: None,
            source,
            parse_cache: ParseCache::default(),
            functions,
            homes,
            members,
            generated,
            texts,
            demangled: Some(DemangledNames::default()),
            types,
            totals,
            most_calls,
            folder,
        }
    }

    pub fn index(&mut self) {
        self.reconcile();
        self.fold();
    }

    /// For code that does not count, whose symbols need no demangling.
    pub fn index_without_functions(&mut self) {
        self.reconcile();
        self.totals = self.data.totals();
    }

    fn reconcile(&mut self) {
        let unwritten = |(line, count)| LeftOut { line, what: What::Branches(count), reason: Reason::Unwritten };
        self.left_out.extend(self.data.choose_names().into_iter().map(unwritten));
        self.left_out.sort();
        self.data.reconcile();
    }

    /// A copy with its symbols folded, for a file that was indexed without functions.
    pub fn with_functions(&self) -> Self {
        let mut file = Self::unindexed(self.path.clone(), self.name.clone(), self.data.clone(), self.source.clone());
        (file.category, file.excluded) = (self.category, self.excluded.clone());
        file.fold();
        file
    }

    fn fold(&mut self) {
        let mut folded = fold::fold(&self.data.symbols);
        let pairs = spellings::find(&folded, &self.data.symbols);
        if !pairs.is_empty() {
            self.data.join_symbols(&pairs);
            folded = fold::fold(&self.data.symbols);
        }
        let demangled;
        fold::Folded {
            demangled,
            functions: self.functions,
            homes: self.homes,
            members: self.members,
            generated: self.generated,
            texts: self.texts,
            types: self.types,
        } = folded;
        self.demangled = self.demangled.is_some().then_some(demangled);
        self.measure();
    }

    /// Saves memory, at the cost of demangling a name each time that it is asked for.
    pub fn forget_demangled_names(&mut self) {
        self.demangled = None;
    }

    fn measure(&mut self) {
        let functions = Ratio::count(self.functions.iter().map(|function| function.state != State::NeverRan));

        self.totals = Totals { functions, ..self.data.totals() };
        self.most_calls = self.functions.iter().map(|function| function.calls).max().unwrap_or_default();
        extent::measure(&mut self.functions, &self.homes, &self.texts, &self.data);
    }

    /// Lets `work` take records out, and brings the figures up to date.
    pub fn prune<T>(&mut self, work: impl FnOnce(&mut Pruner<'_>) -> T) -> T {
        let sizes = |data: &FileCoverage| {
            [data.symbols.len(), data.lines.len(), data.branches.len(), data.conditions.len(), data.regions.len()]
        };
        let before = sizes(&self.data);
        let result = work(&mut Pruner { data: &mut self.data, left_out: &mut self.left_out });
        self.left_out.sort();
        if sizes(&self.data) != before {
            self.data.unreconciled = None;
            // Clear the totals from a genhtml page's header, or they would stand in for the removed records.
            self.data.page.iter_mut().for_each(|page| page.stated = Totals::default());
            if self.data.symbols.len() == before[0] { self.measure() } else { self.fold() }
        }
        result
    }

    /// Its source, also if that is stale.
    pub fn parsed(&self) -> Option<Arc<ParsedSource>> {
        self.parse_cache.get(&self.source, self.file_name())
    }

    /// Its source, if that is what was measured.
    pub fn parsed_as_measured(&self) -> Option<Arc<ParsedSource>> {
        if self.source.is_stale() { None } else { self.parsed() }
    }

    /// Whether it is a header without records, whose text is no longer the one that was compiled.
    pub fn is_edited_header(&self) -> bool {
        self.source.is_stale() && self.data.is_empty() && self.left_out.is_empty()
    }

    /// Whether its source was there when its export was made, and is not here now.
    pub fn has_lost_its_source(&self) -> bool {
        matches!(self.source, Source::Missing) && !self.data.source_hashes.is_empty()
    }

    pub fn is_unused(&self, function: &Function) -> bool {
        let unused = function.line().and_then(|line| self.data.unused_at(line).filter(|unused| unused.start == line));
        unused.is_some() && function.state == State::NeverRan
    }

    pub fn count_left_out(&self, reason: Reason) -> u64 {
        self.left_out.iter().filter(|one| one.reason == reason).count() as u64
    }

    pub fn lines_not_built(&self) -> u64 {
        self.count_left_out(Reason::NotBuilt)
    }

    /// How many lines in `span` the user took out.
    pub fn lines_excluded(&self, span: &RangeInclusive<u32>) -> u64 {
        let rest = &self.left_out[self.left_out.partition_point(|one| one.line < *span.start())..];
        rest.iter().take_while(|one| one.line <= *span.end()).filter(|one| one.is_excluded()).count() as u64
    }

    /// Why a file that does not count is there, in a few words.
    pub fn standing(&self) -> String {
        match self.category {
            CodeCategory::Product if self.lines_not_built() > 0 => "not built".into(),
            CodeCategory::Product if self.exclusions.is_empty() => "in no report".into(),
            CodeCategory::Product => "excluded".into(),
            category => format!("{} code", category.key()),
        }
    }

    /// The path to tell a user: the one in the work tree, where there is one.
    pub fn place(&self) -> &str {
        self.in_project.as_ref().unwrap_or(&self.name)
    }

    pub fn file_name(&self) -> &str {
        &self.name[self.name_start..]
    }

    /// Its folder in the project, with the final slash.
    pub fn folder_path(&self) -> &str {
        &self.name[..self.name_start]
    }

    pub fn home(&self, function: &Function) -> &Home {
        &self.homes[function.home()]
    }

    /// The function's symbols, with its bodies before any wrappers.
    pub fn members(&self, function: &Function) -> &[Member] {
        function.members(&self.members)
    }

    pub fn symbol(&self, member: &Member) -> &Symbol {
        &self.data.symbols[member.symbol as usize]
    }

    /// The function's name, with no scope, template arguments or parameters.
    pub fn name_of(&self, function: &Function) -> &str {
        self.texts.name_of(function)
    }

    /// Template arguments, parameters and qualifiers, made readable.
    pub fn signature_of(&self, function: &Function) -> &str {
        self.texts.signature_of(function)
    }

    /// The demangled name, if it is not the raw one.
    pub fn demangled(&self, member: &Member) -> Option<Cow<'_, str>> {
        member.is_mangled.then(|| match &self.demangled {
            Some(names) => names.of(member).into(),
            None => symbol::demangled(self.symbol(member).name()).into(),
        })
    }

    /// `ns::Class::method`.
    pub fn qualified_name(&self, function: &Function) -> String {
        self.home(function).qualifier() + self.name_of(function)
    }

    /// The innermost function whose text holds `line`.
    pub fn function_at(&self, line: u32) -> Option<usize> {
        let started = self.functions.partition_point(|function| function.line().is_some_and(|start| start <= line));
        self.functions[..started].iter().rposition(|function| function.end().is_some_and(|end| line <= end))
    }

    /// Drops the symbols whose demangled or qualified name is `unwanted`, or whose raw name is `unwanted_raw`, and the
    /// lines of each function that is left with none.
    pub fn remove_functions(&mut self, unwanted: impl Fn(&str) -> bool, unwanted_raw: impl Fn(&str) -> bool) {
        let mut dropped = vec![false; self.data.symbols.len()];
        let mut is_gone = Vec::new();
        let picks = |member: &Member| {
            let raw = self.symbol(member).name();
            unwanted(self.demangled(member).as_deref().unwrap_or(raw)) || unwanted_raw(raw)
        };
        self.generated.iter().for_each(|member| dropped[member.symbol as usize] = picks(member));
        for function in &self.functions {
            let (whole, members) = (unwanted(&self.qualified_name(function)), self.members(function));
            members.iter().for_each(|member| dropped[member.symbol as usize] = whole || picks(member));
            let mut bodies = members.iter().filter(|member| member.role == members[0].role);
            is_gone.push(bodies.all(|member| dropped[member.symbol as usize]));
            if is_gone[is_gone.len() - 1] {
                members.iter().for_each(|member| dropped[member.symbol as usize] = true);
            }
        }
        if !dropped.contains(&true) {
            return;
        }
        // A line goes with the innermost function that holds it, unless one that stays starts there too.
        let stays: foldhash::HashSet<u32> =
            self.functions.iter().zip(&is_gone).filter(|(_, gone)| !**gone).filter_map(|(f, _)| f.line()).collect();
        let numbers =
            self.data.lines.iter().map(|line| line.number).chain(self.data.branches.iter().map(|branch| branch.line));
        let goes = |line: &u32| !stays.contains(line) && self.function_at(*line).is_some_and(|at| is_gone[at]);
        let gone_lines: foldhash::HashSet<u32> = numbers.filter(goes).collect();
        self.data.remove_lines(|line| gone_lines.contains(&line));
        let mut dropped = dropped.into_iter();
        self.data.symbols.retain(|_| dropped.next() == Some(false));
        self.data.unreconciled = None;
        self.fold();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forgotten_names_read_as_kept_ones_do() {
        let raw = ["_ZNK3geo6Circle4areaEv", "a.cpp:_ZL4halfi", "main", "?size@Box@@QEBAHXZ", "_Z3maxIiET_S0_S0_.cold"];
        let symbols = raw.iter().zip(1..).map(|(name, line)| Symbol::new(name, Some(line), None, Count(1))).collect();
        let data = FileCoverage { symbols, ..FileCoverage::default() };
        let mut file = File::new(SourcePath::new("a.cpp").unwrap(), "a.cpp".into(), data, Source::Missing);
        let names = |file: &File| -> Vec<_> {
            file.members.iter().map(|member| file.demangled(member).map(Cow::into_owned)).collect()
        };
        let kept = names(&file);
        assert_eq!((kept[0].as_deref(), kept[2].as_deref()), (Some("geo::Circle::area() const"), None));
        file.forget_demangled_names();
        assert_eq!(names(&file), kept);
    }
}
