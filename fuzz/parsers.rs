//! Feeds the parser that `PARSER` names: `report` (the default), `gcc`, `clang`, `symbol`, `diff` or `source`.
#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| covsite::fuzz::parse(&PARSER, bytes));
