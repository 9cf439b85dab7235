//! Divides a file's missed lines among nodes, and notes the names that each node uses.

use std::ops::{Range, RangeInclusive};

use foldhash::{HashMap, HashSet};

use super::guards::{Guard, Guards};
use super::record::{Body, Declared, Need, Node, NodeId, Origin, Reference, Scan, Word};
use crate::index::{File, State};
use crate::source::lexer::code::is_keyword;
use crate::source::parsed::ParsedSource;
use crate::source::structure::{Form, Function, Structure, Use};

/// The names of the functions that never ran, and of their classes. Only these and macros can lead to missed code.
pub struct Wanted {
    names: HashSet<Word>,
    /// Whether some report has no functions, so that any name may be one.
    is_any: bool,
}

impl Wanted {
    pub fn new<'f>(files: impl Iterator<Item = &'f File>) -> Self {
        let mut wanted = Self { names: HashSet::default(), is_any: false };
        for file in files.filter(|file| !file.data.lines.is_empty()) {
            wanted.is_any |= file.data.symbols.is_empty() && file.totals.lines.missed() > 0;
            for function in file.functions.iter().filter(|function| function.state == State::NeverRan) {
                wanted.names.insert(Word::of(file.name_of(function)));
                wanted.names.extend(file.home(function).parts.last().map(|class| Word::of(&class.name)));
            }
        }
        wanted
    }

    fn has(&self, name: &str) -> bool {
        self.is_any || self.names.contains(&Word::of(name))
    }
}

pub fn scan(file: &File, at: u32, wanted: &Wanted) -> Scan {
    let scan = Scan { owners: vec![None; file.data.lines.len()], ..Scan::default() };
    let mut scanner = Scanner { file, at, wanted, scan, is_placed: vec![false; file.functions.len()] };
    let is_measured = !file.data.lines.is_empty() && !file.source.is_stale();
    let parsed = is_measured.then(|| file.parse_cache.take(&file.source, file.file_name())).flatten();
    if let Some(structure) = parsed.as_deref().and_then(ParsedSource::structure) {
        scanner.read(structure);
    }
    scanner.take_functions(0..file.functions.len(), Need::Call);
    scanner.take_remains();
    scanner.scan
}

struct Scanner<'a> {
    file: &'a File,
    at: u32,
    wanted: &'a Wanted,
    scan: Scan,
    /// For each measured function, whether a body or a node stands for it.
    is_placed: Vec<bool>,
}

impl Scanner<'_> {
    fn read(&mut self, structure: &Structure<'_>) {
        self.scan.is_read = true;
        // After a `#line` directive, the report's line numbers no longer match this text.
        let end = structure.unsure_from().unwrap_or(u32::MAX);
        for function in &structure.functions {
            let body = (*function.body_lines.end() < end).then(|| self.add_body(structure, function)).flatten();
            match body {
                Some(body) => self.read_body(structure, function, body),
                None => {
                    self.refer(&structure.uses_in(function, |name, _| self.wanted.has(name)), None, Origin::Unmeasured)
                }
            }
        }
        let outside = structure.outside(|name| self.wanted.has(name));
        self.scan.declared.extend(outside.declarations.iter().map(Declared::from));
        self.scan.fields.extend(outside.fields.iter().map(|field| field.map(Word::of)));
        self.refer(&outside.uses, None, Origin::Unmeasured);
        for definition in structure.macro_bodies(|_| true) {
            self.scan.fragments.extend(definition.fragments.iter().map(Word::of));
            let uses: Vec<_> = definition.uses.into_iter().filter(|found| self.may_lead_on(found)).collect();
            if !uses.is_empty() {
                let node = self.add_node(definition.line, Need::Unknown, None);
                self.scan.nodes[node as usize].is_link = true;
                self.scan.macros.push((Word::of(definition.name), node));
                self.refer(&uses, None, Origin::Node(node));
            }
        }
    }

    /// Whether a use may lead to missed code. Every call is kept, since it may be a macro.
    fn may_lead_on(&self, found: &Use<'_>) -> bool {
        found.form == Form::Call || self.wanted.has(found.name)
    }

    fn refer(&mut self, uses: &[Use<'_>], body: Option<u32>, origin: Origin) {
        self.scan.references.extend(uses.iter().map(|found| Reference::new(found, body, origin)));
    }

    fn add_node(&mut self, line: u32, need: Need, body: Option<u32>) -> NodeId {
        self.scan.nodes.push(Node::new(self.at, line, need, body));
        self.scan.nodes.len() as NodeId - 1
    }

    fn records_in(&self, span: &RangeInclusive<u32>) -> Range<usize> {
        let start = self.file.data.lines.partition_point(|line| line.number < *span.start());
        start..start + self.file.data.lines_in(span).len()
    }

    fn functions_in(&self, span: &RangeInclusive<u32>) -> Range<usize> {
        let before = |line: u32| {
            self.file.functions.partition_point(|function| function.line().is_some_and(|start| start < line))
        };
        before(*span.start())..before(span.end().saturating_add(1))
    }

    fn is_free(&self, record: usize) -> bool {
        self.scan.owners[record].is_none() && !self.file.data.lines[record].count.ran()
    }

    /// Gives `node` the missed lines in `span` that no other has.
    fn take(&mut self, span: &RangeInclusive<u32>, node: NodeId) {
        for record in self.records_in(span) {
            if self.is_free(record) {
                self.scan.owners[record] = Some(node);
                self.scan.nodes[node as usize].lines += 1;
            }
        }
    }

    /// Gives the unclaimed missed lines in `span`, if there are any, to a new node with no known cause.
    fn take_unexplained(&mut self, span: &RangeInclusive<u32>, body: impl FnOnce(&mut Self) -> Option<u32>) {
        if let Some(first) = self.records_in(span).find(|&record| self.is_free(record)) {
            let body = body(self);
            let node = self.add_node(self.file.data.lines[first].number, Need::Unknown, body);
            self.take(span, node);
        }
    }

    fn owner_of(&self, line: u32) -> Option<NodeId> {
        self.scan.owners[self.records_in(&(line..=line)).next()?]
    }

    /// `None` if the function has no measured line.
    fn add_body(&mut self, structure: &Structure<'_>, function: &Function) -> Option<u32> {
        /// Only generated code has more functions on one line.
        const MOST_ON_A_LINE: usize = 32;
        let (file, name) = (self.file, structure.identifier_of(function));
        let (lines, is_destructor) = (file.data.lines_in(&function.lines()), structure.is_destructor(function));
        let starting = self.functions_in(&(function.first_line..=*function.body_lines.start())).take(MOST_ON_A_LINE);
        let mut starting =
            starting.filter(|&index| !self.is_placed[index] && !file.home(&file.functions[index]).is_local());
        let named = starting.clone().find(|&index| {
            let measured = file.name_of(&file.functions[index]);
            measured.strip_prefix(if is_destructor { "~" } else { "" }) == Some(name)
                || name == "operator" && measured.starts_with(name)
        });
        let measured = named.or_else(|| starting.next());
        lines.first()?;
        measured.into_iter().for_each(|index| self.is_placed[index] = true);
        let ((owner, is_member), body) = (structure.owner_of(function), self.scan.bodies.len() as u32);
        self.scan
            .specialisations
            .extend(measured.and_then(|index| Some((index as u32, structure.specialisation_of(function)?))));
        let is_shadowed = named.is_some_and(|index| file.functions[index].is_shadowed());
        let has_run = !is_shadowed && lines.iter().any(|line| line.count.ran());
        let is_in_class = is_member && !function.scope.is_some_and(|scope| structure.scopes[scope].is_internal);
        let is_internal = function.specifiers.is_static && !is_in_class && !super::rest::is_header(&file.name);
        let need = if is_internal { Need::Callback } else { Need::Call };
        let node = (!has_run).then(|| self.add_node(function.line, need, Some(body)));
        self.scan.bodies.push(Body {
            file: self.at,
            name: Word::of(name),
            owner: Word::of(owner),
            measured: measured.map(|index| index as u32),
            written: measured.is_none().then(|| {
                structure
                    .name_of(function)
                    .split('(')
                    .rev()
                    .nth(1)
                    .unwrap_or(name)
                    .trim_start_matches("anonymous namespace)::")
                    .into()
            }),
            parameters: structure.parameter_count(function),
            is_member,
            is_destructor,
            is_internal,
            is_spelled_out: function.is_sure && (named.is_some() || measured.is_none()),
            node,
        });
        Some(body)
    }

    fn read_body(&mut self, structure: &Structure<'_>, function: &Function, body: u32) {
        let (data, span) = (&self.file.data, function.first_line..=*function.body_lines.end());
        let has_misses = data.lines_in(&span).iter().any(|line| !line.count.ran());
        let is_missed = |line| has_misses && data.line(line).is_some_and(|line| !line.count.ran());
        let mut uses = structure
            .uses_in(function, |name, call| self.wanted.has(name) || call.is_some_and(is_missed) && !is_keyword(name));
        uses.retain(|found| self.may_lead_on(found));
        let Body { node, measured, .. } = self.scan.bodies[body as usize];
        if let Some(node) = node {
            self.take(&span, node);
            let own = &mut self.scan.nodes[node as usize];
            own.functions = 1;
            own.is_estimated = measured.is_some_and(|index| self.file.is_unused(&self.file.functions[index as usize]));
            self.take_functions(self.functions_in(&(function.line + 1..=*span.end())), Need::Callback);
            return self.refer(&uses, Some(body), Origin::Node(node));
        }
        if !has_misses && !uses.iter().any(|found| matches!(found.form, Form::Call | Form::MemberCall)) {
            return self.refer(&uses, Some(body), Origin::Ran);
        }

        let guards = Guards::new(structure.tokens(), structure.blocks_and_statements_of(function), data);
        let mut known: HashMap<Guard, NodeId> = HashMap::default();
        let mut node_of = |scanner: &mut Self, guard: Guard| {
            *known.entry(guard).or_insert_with_key(|guard| scanner.add_node(guard.line, guard.need.clone(), Some(body)))
        };
        let mut runs: Vec<(Range<usize>, NodeId)> = Vec::new();
        for (run, guard) in guards.missed() {
            let (first, last) = (&guards.statements[run.start], &guards.statements[run.end - 1]);
            let node = node_of(self, guard.unwrap_or(Guard { line: *first.lines.start(), need: Need::Unknown }));
            // clang counts the comments and blank lines before a statement too.
            let before = run.start.checked_sub(1).map_or(function.line, |at| guards.statements[at].lines.end() + 1);
            self.take(&(before.min(*first.lines.start())..=*last.lines.end()), node);
            runs.push((first.tokens.start..last.tokens.end, node));
        }
        self.add_jumps(structure, &runs);
        self.take_functions(self.functions_in(&(function.line + 1..=*span.end())), Need::Callback);
        self.take_unexplained(&span, |_| Some(body));

        for found in &uses {
            let run = runs.get(runs.partition_point(|(tokens, _)| tokens.end <= found.token));
            let missed = run.filter(|(tokens, _)| tokens.contains(&found.token)).map(|(_, node)| *node);
            let may_be_skipped =
                found.form == Form::Call || found.form == Form::MemberCall && guards.has_untaken_branch(found.line);
            let origin = match missed.or_else(|| self.owner_of(found.line)) {
                Some(node) => Origin::Node(node),
                None => may_be_skipped
                    .then(|| guards.guard_of_call(found.token))
                    .flatten()
                    .map_or(Origin::Ran, |guard| Origin::Guarded(node_of(self, guard))),
            };
            self.scan.references.push(Reference::new(found, Some(body), origin));
        }
    }

    fn add_jumps(&mut self, structure: &Structure<'_>, runs: &[(Range<usize>, NodeId)]) {
        /// A label with more `goto`s than this is a way in of its own, since no single one is sure to be reachable.
        const MOST_JUMPS: usize = 3;
        let (tokens, nodes, mut all) = (structure.tokens(), &self.scan.nodes, Vec::new());
        let label = |(_, node): &(_, NodeId)| match &nodes[*node as usize].need {
            Need::Label(label) => Some((&**label, *node)),
            _ => None,
        };
        let labels: HashMap<&str, NodeId> = runs.iter().filter_map(label).collect();
        for (run, from) in runs.iter().filter(|_| !labels.is_empty()) {
            let jumps = run.clone().filter(|&at| tokens.text(at) == "goto");
            let jumps = jumps.filter_map(|at| Some((*from, *labels.get(tokens.text(at + 1))?, tokens.all[at].line)));
            all.extend(jumps.filter(|(from, to, _)| from != to));
        }
        all.sort_by_key(|&(from, to, _)| (to, from));
        all.dedup_by_key(|&mut (from, to, _)| (to, from));
        self.scan.jumps.extend(all.chunk_by(|a, b| a.1 == b.1).filter(|jumps| jumps.len() <= MOST_JUMPS).flatten());
    }

    /// Places the measured functions that never ran and that the source does not show: lambdas, those that macros
    /// make, and all where there is no source.
    fn take_functions(&mut self, range: Range<usize>, need: Need) {
        let (file, mut taken_to) = (self.file, 0);
        for (index, function) in range.map(|index| (index, &file.functions[index])) {
            if function.state != State::NeverRan || std::mem::replace(&mut self.is_placed[index], true) {
                continue;
            }
            let around =
                function.line().and_then(|line| self.owner_of(line)).or_else(|| self.owner_of(function.end()?));
            let node = around.unwrap_or_else(|| {
                let body = self.add_measured_body(index);
                let node = self.add_node(function.line().unwrap_or(0), need.clone(), Some(body));
                self.scan.bodies[body as usize].node = Some(node);
                self.scan.nodes[node as usize].is_estimated = function.end_is_estimated();
                node
            });
            self.scan.nodes[node as usize].functions += 1;
            if let Some(span) = function.span().filter(|span| around.is_none() && *span.end() > taken_to) {
                self.take(&(*span.start().max(&taken_to)..=*span.end()), node);
                taken_to = *span.end();
            }
        }
    }

    fn add_measured_body(&mut self, index: usize) -> u32 {
        let (file, function) = (self.file, &self.file.functions[index]);
        let owner = file.home(function).parts.last().map_or(Word::NONE, |part| Word::of(&part.name));
        let name = if self.scan.is_read { Word::of(file.name_of(function)) } else { Word::NONE };
        let is_member = owner != Word::NONE;
        self.scan.bodies.push(Body {
            file: self.at,
            name,
            owner,
            is_member,
            measured: Some(index as u32),
            ..Body::default()
        });
        self.scan.bodies.len() as u32 - 1
    }

    /// What is still missed goes to the measured function around it, or else to the file.
    fn take_remains(&mut self) {
        let (file, mut taken_to) = (self.file, 0);
        if !(0..file.data.lines.len()).any(|record| self.is_free(record)) {
            return;
        }
        for (index, span) in file.functions.iter().enumerate().filter_map(|(index, f)| Some((index, f.span()?))) {
            if *span.end() > taken_to {
                let rest = *span.start().max(&taken_to)..=*span.end();
                self.take_unexplained(&rest, |scanner| Some(scanner.add_measured_body(index)));
                taken_to = *span.end();
            }
        }
        self.take_unexplained(&(0..=u32::MAX), |_| None);
    }
}
