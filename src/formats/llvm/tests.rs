//! What the model tells a page about `tests/fixtures/clang/detail.cpp`.

use std::sync::Mutex;

use crate::formats::{Origin, Page, Reading, Sink};
use crate::model::{FileCoverage, SourcePath, Span, Sum, TestId};

const SOURCE: &str = include_str!("../../../tests/fixtures/clang/detail.cpp");
const REPORTS: [&str; 2] =
    [include_str!("../../../tests/fixtures/clang/19.json"), include_str!("../../../tests/fixtures/clang/22.json")];

#[derive(Default)]
struct OneFile(Mutex<Sum>);

impl Sink for OneFile {
    fn wants(&self, _: &SourcePath) -> bool {
        true
    }

    fn measurement(&self, _: &Origin<'_>, _: SourcePath, data: &mut FileCoverage, test: Option<TestId>) {
        self.0.lock().unwrap().add(data, test);
    }

    fn page(&self, _: &Origin<'_>, _: Page) {}
}

fn read(report: &str) -> FileCoverage {
    let sink = OneFile::default();
    super::read(report, &mut Reading::new(&sink, Origin::default())).unwrap();
    sink.0.into_inner().unwrap().finish()
}

fn cut(line: u32, columns: std::ops::Range<usize>) -> &'static str {
    let text = SOURCE.lines().nth(line as usize - 1).unwrap();
    &text[columns.start..columns.end.min(text.len())]
}

fn quote(span: Span) -> &'static str {
    cut(span.start.line, span.columns_on(span.start.line).unwrap())
}

#[test]
fn the_characters_that_never_ran_are_known_on_each_line_of_a_region() {
    for data in REPORTS.map(read) {
        let uncovered = data.uncovered_text();
        let marked = (1..=31).flat_map(|line| uncovered.on(line).map(move |columns| (line, cut(line, columns))));
        assert_eq!(marked.collect::<Vec<_>>(), [(14, "{"), (15, "      open = 1;"), (16, "    }"), (22, "third = 0")]);
    }
}

#[test]
fn a_branch_has_its_condition_and_its_side() {
    let data = read(REPORTS[0]);
    let described = data.branches.iter().filter(|branch| (21..=22).contains(&branch.line)).map(|branch| {
        let side = branch.side().unwrap();
        (quote(side.place.span), side.place.is_in_macro(), !side.is_false, branch.taken.0)
    });
    assert_eq!(
        described.collect::<Vec<_>>(),
        [
            ("BAIL", true, true, 0),
            ("BAIL", true, false, 3),
            ("third < 0", false, true, 0),
            ("third < 0", false, false, 3)
        ]
    );
}

#[test]
fn conditions_have_the_numbers_that_llvm_cov_shows() {
    for data in REPORTS.map(read) {
        let conditions = (23..=24).flat_map(|line| data.decisions_on(line)).flat_map(|decision| decision.conditions);
        let described = conditions.map(|condition| {
            (condition.index + 1, quote(condition.site.as_ref().unwrap().place.unwrap().span), condition.count.ran())
        });
        assert_eq!(
            described.collect::<Vec<_>>(),
            [(2, "first", true), (3, "second", false), (1, "BOTH", false), (2, "third", true), (3, "BOTH", false)]
        );
    }
}

#[test]
fn a_decision_has_the_vectors_that_ran() {
    let [without, with] = REPORTS.map(read);
    assert!(without.decisions_on(23).next().unwrap().vectors.is_empty());
    let decision = with.decisions_on(23).next().unwrap();
    assert_eq!(quote(decision.conditions[0].decision().unwrap()), "1 && first && second");
    let vectors: Vec<_> = decision.vectors.iter().map(|vector| (&vector.values[1..], vector.result)).collect();
    assert_eq!(vectors, [(&[Some(false), None][..], false), (&[Some(true), Some(true)][..], true)]);
}

#[test]
fn each_instantiation_keeps_its_counts() {
    for mut data in REPORTS.map(read) {
        let all = data.instantiations();
        assert_eq!((1..=31).filter(|line| all.has_gap(*line)).collect::<Vec<_>>(), [5, 7]);
        assert_eq!((1..=31).filter(|line| !all.on(*line).is_empty()).collect::<Vec<_>>(), [3, 4, 5, 7, 8]);
        let described = all.on(4).iter().zip(all.on(5)).map(|(condition, body)| {
            let taken = [0, 1].map(|side| condition.taken(&data.branches[side]).unwrap().0);
            (data.symbols[condition.symbol].name(), taken, body.count.0)
        });
        let mut described: Vec<_> = described.collect();
        described.sort();
        assert_eq!(described, [("_Z6largerIdET_S0_S0_", [1, 0], 1), ("_Z6largerIiET_S0_S0_", [0, 1], 0)]);

        data.symbols.retain(|symbol| !symbol.name().contains("Ii"));
        assert!(data.instantiations().on(5).is_empty());
    }
}
