//! The kinds of report, and their names.

/// What covsite looks for, for messages.
pub const KNOWN: &str = "LCOV tracefiles, genhtml pages and function tables, llvm-cov JSON, gcov JSON, \
                         gcovr JSON, Cobertura XML and covsite's JSON export, each plain or gzipped; \
                         and for build folders, with gcc's notes and counters, gcov's text, or clang's profiles";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Lcov,
    FunctionTable,
    Genhtml,
    LlvmJson,
    GcovJson,
    GcovrJson,
    Cobertura,
    Native,
    GccNotes,
    GcovText,
    LlvmProfile,
}

impl Format {
    pub fn title(self) -> &'static str {
        match self {
            Self::Lcov => "LCOV tracefile",
            Self::FunctionTable => "Function table",
            Self::Genhtml => "genhtml page",
            Self::LlvmJson => "llvm-cov JSON",
            Self::GcovJson => "gcov JSON",
            Self::GcovrJson => "gcovr JSON",
            Self::Cobertura => "Cobertura XML",
            Self::Native => "covsite JSON",
            Self::GccNotes => "Notes and counters",
            Self::GcovText => "gcov text",
            Self::LlvmProfile => "Programs and profiles",
        }
    }
}
