//! Tells source code from other files. A report can name any file, and what it names gets published.

use std::io::Read;
use std::path::Path;

/// The extensions of languages that have coverage tools, and of files that C and C++ include or generate code from.
const EXTENSIONS: &str = "c cc cp cpp cxx c++ cppm ccm cxxm c++m mpp ixx h hh hp hpp hxx h++ inl inc ipp tcc tpp txx def cu cuh hip cl m mm s asm y yy ypp l ll lpp \
    moc rs go zig d nim swift f for f77 f90 f95 f03 f08 ada adb ads pas pp java kt kts scala groovy clj cs fs vb py pyx pxd rb pl pm php lua \
    r jl dart js mjs cjs jsx ts mts cts tsx vue svelte coffee ex exs erl hs ml mli sol v sv svh vhd vhdl tcl sh bash ps1 cmake el vim";
const HEAD_BYTES: u64 = 8 * 1024;

/// Whether the file is source code, judged by its extension or else by its text. `in_project` is its project path.
pub fn looks_like_code(file: &Path, in_project: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') {
        return false;
    }
    if is_named_as_code(&name) {
        return true;
    }
    let mut head = Vec::new();
    !in_project.split('/').any(|name| name.starts_with('.'))
        && std::fs::File::open(file).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
        && reads_as_code(&String::from_utf8_lossy(&head))
}

pub fn is_named_as_code(file_name: &str) -> bool {
    let is_known = |extension: &str| EXTENSIONS.split_whitespace().any(|known| known.eq_ignore_ascii_case(extension));
    !file_name.starts_with('.') && file_name.rsplit_once('.').is_some_and(|(_, extension)| is_known(extension))
}

/// Whether it is an input of yacc or lex.
pub fn is_grammar(file_name: &str) -> bool {
    file_name.rsplit_once('.').is_some_and(|(_, extension)| ["y", "yy", "ypp", "l", "ll", "lpp"].contains(&extension))
}

/// Whether the text has a shebang, directives or many calls, which settings files and private keys do not.
fn reads_as_code(text: &str) -> bool {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_directive = |line: &str| {
        ["#include <", "#include \"", "#define ", "#ifndef ", "#pragma "].iter().any(|start| line.starts_with(start))
    };
    let code = || lines().filter(|line| !line.starts_with(['#', ';']));
    let is_call = |line: &&str| {
        let called = line.split_once('(').and_then(|(before, _)| before.trim_end().chars().next_back());
        called.is_some_and(|last| last.is_alphanumeric() || last == '_') && line.ends_with([';', '{', ':'])
    };
    let calls = code().filter(is_call).count();
    text.starts_with("#!/") || lines().any(is_directive) || calls > 1 && calls * 8 > code().count()
}

#[cfg(test)]
mod tests {
    use super::reads_as_code;

    #[test]
    fn code_is_told_from_settings_and_keys() {
        let code = ["// A header\n#pragma once\n", "#!/usr/bin/env python3\n", "int f(int a) {\n  return g(a);\n}\n"];
        let other = [
            "",
            "[default]\nkey = a(b\n",
            "{\n \"token\": \"x\"\n}\n",
            "-----BEGIN KEY-----\nAAAA\n",
            "# define it here\nTOKEN=1;\n",
            "# staging (do not commit)\npassword=a(b);\n",
        ];
        assert_eq!((code.map(reads_as_code), other.map(reads_as_code)), ([true; 3], [false; 6]));
    }
}
