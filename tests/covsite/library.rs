//! The library, as a user's program calls it.

use std::error::Error as _;

use covsite::{ErrorKind, ExportFormat, Grouping, Options, Screen, SummaryFormat, Verdict};

use crate::support::*;

const RECORDS: &str = "SF:a.cpp|FN:1,_ZN4shop4Cart3addEi|FNDA:2,_ZN4shop4Cart3addEi|DA:1,2|DA:2,0|end_of_record";

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_program_gets_totals_tables_exports_and_a_site() {
    let scratch = Scratch::tracing(RECORDS);
    let coverage = covsite::load(&Options::new([scratch.path("a.info")])).unwrap();
    assert_eq!((coverage.totals().lines.to_string(), coverage.file_count(), coverage.patch()), ("1/2".into(), 1, None));
    assert!(written(|out| coverage.write_summary(SummaryFormat::Markdown, out)).contains("50.0%"));
    assert!(written(|out| coverage.write_table(Grouping::Class, Screen::default(), out)).contains("shop::Cart"));
    assert!(written(|out| coverage.write_export(ExportFormat::Lcov, out).map(drop)).contains("DA:2,0\n"));

    coverage.export_to_file(ExportFormat::Json, scratch.path("all.json")).unwrap();
    assert_eq!(covsite::load(&Options::new([scratch.path("all.json")])).unwrap().totals(), coverage.totals());
    assert_eq!(coverage.build_site(scratch.path("site")).unwrap().index, scratch.path("site").join("index.html"));
    assert!(scratch.read("site/index.html").contains("50.0%"));
}

#[test]
fn a_program_sets_a_gate_and_learns_why_it_cannot_be_judged() {
    let scratch = Scratch::tracing(RECORDS);
    let verdict = |inputs: &[&str], least: &str| {
        let mut options = Options::new(inputs.iter().map(|input| scratch.path(input)));
        options.fail_under.lines = Some(least.parse().unwrap());
        let coverage = covsite::load(&options).unwrap();
        (coverage.gates()[0].verdict(), coverage.doubts().len())
    };
    assert_eq!(verdict(&["a.info"], "50"), (Verdict::Passed, 0));
    assert_eq!(verdict(&["a.info"], "51"), (Verdict::Failed, 0));
    scratch.put("b.info", lines("SF:b.c|DA:1,1|DA:x|end_of_record"));
    assert_eq!(verdict(&["a.info", "b.info"], "50"), (Verdict::Unmeasured, 1));
}

#[test]
fn an_error_has_a_kind_and_a_source() {
    let scratch = Scratch::tracing(RECORDS);
    let error = |input: &str, change: &dyn Fn(&mut Options)| {
        let mut options = Options::new([scratch.path(input)]);
        change(&mut options);
        covsite::load(&options).err().unwrap()
    };
    scratch.put("empty/notes.txt", "no report");
    assert_eq!(error("empty", &|_| {}).kind(), ErrorKind::Input);
    assert_eq!(error("a.info", &|options| options.exclude = vec!["[".into()]).kind(), ErrorKind::Options);
    let lost = error("a.info", &|options| options.diff = Some(scratch.path("lost.diff")));
    let cause = lost.source().and_then(|source| source.downcast_ref::<std::io::Error>());
    assert_eq!((lost.kind(), cause.map(std::io::Error::kind)), (ErrorKind::Io, Some(std::io::ErrorKind::NotFound)));

    let coverage = covsite::load(&Options::new([scratch.path("a.info")])).unwrap();
    assert_eq!(coverage.build_site(scratch.path("empty")).unwrap_err().kind(), ErrorKind::Output);
}
