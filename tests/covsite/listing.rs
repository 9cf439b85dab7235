//! The source listing: whatever a source holds and wherever it falls, the page shows that text.

use html5gum::{Token, Tokenizer};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

const PIECES: [&str; 30] = [
    "\n",
    "\n",
    "\n",
    "\n  ",
    " ",
    "\t",
    "                                 ",
    "//",
    "/*",
    "*/",
    "\"",
    "'",
    "\\",
    "R\"(",
    ")\"",
    "r#\"",
    "\"#",
    "#",
    "!",
    "<",
    "&",
    "&lt;",
    "<insert>",
    "é",
    "×",
    "if",
    "reinterpret_cast",
    "1'0.5",
    "x",
    "a_name_that_is_longer_than_a_whole_window_of_sixty_four_bytes_is_long",
];

/// The text of each line of a file's page, and its anchor.
fn listed_lines(page: &str) -> Vec<(String, Option<String>)> {
    let listing = &page[page.find("<ol").unwrap()..page.rfind("</ol>").unwrap()];
    let mut lines: Vec<(String, Option<String>)> = Vec::new();
    for token in Tokenizer::new(listing).flatten() {
        match token {
            Token::StartTag(tag) if &tag.name[..] == b"li" => {
                let id = tag.attributes.get(&b"id"[..]).map(|id| String::from_utf8_lossy(id).into());
                lines.push((String::new(), id));
            }
            Token::String(text) => lines.last_mut().unwrap().0 += str::from_utf8(&text).unwrap().trim_matches('\n'),
            _ => {}
        }
    }
    lines
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_line_keeps_its_text_and_its_number(pieces in vec(prop::sample::select(&PIECES[..]), 1..400), crlf: bool) {
        let source = format!("x\n{}x\n", pieces.concat());
        let scratch = Scratch::tracing("SF:a.cpp|DA:1,1|DA:2,0|end_of_record|SF:a.rs|DA:2,1|end_of_record");
        let saved = if crlf { source.replace('\n', "\r\n") } else { source.clone() };
        scratch.put("a.cpp", &saved).put("a.rs", &saved).build(&["a.info"]);
        for page in ["file/a-cpp", "file/a-rs"] {
            let listed = listed_lines(&scratch.page(page));
            prop_assert!(listed.iter().map(|(text, _)| text).eq(source.lines()), "{listed:?}");
            let anchors_fit = listed.iter().zip(1..).all(|((_, id), at)| id.as_ref().is_none_or(|id| *id == format!("L{at}")));
            prop_assert!(anchors_fit);
        }
    }
}

#[test]
fn a_keyword_has_its_colour_at_any_offset_and_a_longer_name_has_none() {
    let line = |indent| format!("{}reinterpret_cast(reinterpret_casts, xif, float4, x1, 1)\n", " ".repeat(indent));
    let scratch = Scratch::tracing("SF:a.cl|DA:1,1|end_of_record");
    scratch.put("a.cl", (0..130).map(line).collect::<String>()).build(&["a.info"]);
    let coloured = "<b>reinterpret_cast</b>(reinterpret_casts, xif, <b>float4</b>, x1, <u>1</u>)";
    assert_eq!(scratch.page("file/a-cl").matches(coloured).count(), 130);
}

#[test]
fn only_blank_and_comment_lines_without_records_lack_an_anchor() {
    let scratch = Scratch::tracing("SF:a.c|DA:3,1|end_of_record");
    scratch.put("a.c", "// a\n\n  // b\n  // c\nint x; // d\n// e\n/* f\n*/ y\n").build(&["a.info"]);
    let anchors: Vec<String> = listed_lines(&scratch.page("file/a-c")).into_iter().filter_map(|(_, id)| id).collect();
    assert_eq!(anchors, ["L3", "L5", "L8"]);
}

#[test]
fn counts_of_every_length_are_shown_with_their_digits() {
    let counts = [(7, "7"), (10, "10"), (99, "99"), (100, "100"), (909, "909"), (1000, "1,000"), (999_090, "999,090")];
    let lines = [1, 10, 99, 100, 1009, 9999, 10_000];
    let records: String = lines.iter().zip(counts).map(|(line, (count, _))| format!("DA:{line},{count}|")).collect();
    let scratch = Scratch::tracing(&format!("SF:a.c|{records}end_of_record"));
    scratch.put("a.c", "x\n".repeat(10_000)).build(&["a.info"]);
    let page = scratch.page("file/a-c");
    for (line, (_, shown)) in lines.iter().zip(counts) {
        assert!(page.contains(&format!("<li id=L{line} class=h data-n={shown}>")), "{line}");
    }
}
