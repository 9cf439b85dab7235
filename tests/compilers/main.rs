//! Tests on real builds. They need g++, clang, LLVM's tools, CMake, Meson, Automake, curl and git on `PATH`, and
//! googletest, Catch2 and doctest.

mod cases;
mod clang;
mod clang_programs;
mod conditions;
mod edit_loop;
mod gcc;
mod git;
mod lasting;
mod measure;
mod recipes;
mod runners;
#[allow(dead_code, reason = "the other test program uses the rest")]
#[path = "../covsite/support.rs"]
mod support;
mod ways;
mod workflows;

use std::path::Path;
use std::process::Command;

use support::{Run, Scratch, finish};

impl Scratch {
    /// Runs a bash script with this covsite on its `PATH`. It must succeed.
    #[track_caller]
    fn sh(&self, script: &str) -> Run {
        let own = Path::new(env!("CARGO_BIN_EXE_covsite")).parent().unwrap();
        let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
        let run = finish(Command::new("bash").args(["-euc", script]).env("PATH", path).current_dir(self.path("")), b"");
        assert_eq!(run.status, 0, "{script}\n{}{}", run.out, run.err);
        run
    }

    #[track_caller]
    fn lines(&self, arguments: &[&str]) -> String {
        let lines = &self.summary(arguments)["totals"]["lines"];
        format!("{}/{}", lines["hit"], lines["total"])
    }
}

/// With one argument it returns 0 at line 3, with two it fails at line 5, and with none it returns 0 at line 6.
const PROGRAM: &str = "int main(int argc, char **argv) {\n  if (argc == 2)\n    return 0;\n  if (argc == 3)\n    return 5;\n  return 0;\n}\n";
