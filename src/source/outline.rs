//! As much of a source's structure as it takes to tell how far a change to it reaches.

use crate::source::lexer::{self, Colour};

/// The lines of `text` with their comments cut out, and trimmed.
pub fn code_lines(file_name: &str, text: &str) -> Vec<String> {
    without(&[Colour::Comment], file_name, text).split('\n').map(|line| line.trim().into()).collect()
}

/// For each line, whether the preprocessor reads it.
pub fn directives(lines: &[String]) -> Vec<bool> {
    let mut continues = false;
    let is_directive = |line: &String| {
        let is_directive = continues || line.starts_with('#');
        continues = is_directive && line.ends_with('\\');
        is_directive
    };
    lines.iter().map(is_directive).collect()
}

/// C or C++ without comments, strings and directives. Each line keeps its number.
pub fn statements(file_name: &str, text: &str) -> String {
    let lines: Vec<String> =
        without(&[Colour::Comment, Colour::Text], file_name, text).lines().map(|line| line.trim().into()).collect();
    let kept = lines.iter().zip(directives(&lines)).map(|(line, is_directive)| if is_directive { "" } else { line });
    kept.flat_map(|line| [line, "\n"]).collect()
}

/// For each line of [`statements`] that opens a block, the last line of the outermost such. They are sorted.
pub fn blocks(code: &str) -> Vec<(u32, u32)> {
    let (mut open, mut ends) = (Vec::new(), std::collections::BTreeMap::new());
    for (brace, number) in code.lines().zip(1..).flat_map(|(line, n)| line.matches(['{', '}']).map(move |b| (b, n))) {
        match brace {
            "{" => open.push(number),
            _ => ends.extend(open.pop().map(|start| (start, number))),
        }
    }
    ends.into_iter().collect()
}

fn without(unwanted: &[Colour], file_name: &str, text: &str) -> String {
    let (mut kept, mut from) = (String::with_capacity(text.len()), 0);
    for (span, _) in lexer::tokens(file_name, text).into_iter().filter(|(_, colour)| unwanted.contains(colour)) {
        kept.extend([text.get(from..span.start).unwrap_or_default(), " "]);
        kept.extend(text.get(span.clone()).unwrap_or_default().matches('\n'));
        from = span.end;
    }
    kept + text.get(from..).unwrap_or_default()
}

/// Whether [`statements`] define a variable that another file can read without running any code of this one.
pub fn shares_data(code: &str) -> bool {
    let (mut depth, mut statement) = (0_usize, String::new());
    for c in code.chars() {
        match (c, depth) {
            ('{', 0) if words(&statement).any(|word| word == "namespace") || statement.trim() == "extern" => {
                statement.clear();
            }
            ('{', _) => depth += 1,
            ('}', 0) => statement.clear(),
            ('}', 1) => {
                depth = 0;
                let is_function = statement.contains('(') && !statement.trim_end().ends_with('=');
                if is_function { statement.clear() } else { statement.push('}') }
            }
            ('}', _) => depth -= 1,
            (';', 0) if is_shared_variable(statement.trim()) => return true,
            (';', 0) => statement.clear(),
            (_, 0) => statement.push(c),
            _ => {}
        }
    }
    false
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_shared_variable(statement: &str) -> bool {
    match words(statement).next() {
        None | Some("static" | "using" | "typedef" | "namespace" | "static_assert") => false,
        _ if statement.contains('=') => !matches!(words(statement).last(), Some("default" | "delete")),
        Some("extern") => false,
        Some("struct" | "class" | "enum" | "union") => !statement.ends_with('}') && words(statement).count() > 2,
        Some(_) => !statement.contains('('),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_that_other_files_can_read_are_found() {
        let shares = |text: &str| super::shares_data(&super::statements("a.cpp", text));
        let shared = [
            "int limit = 5;",
            "namespace a { const char *Name::text = \"}\"; }",
            "int f() { return 1; }\nint table[] = {1, 2};",
            "struct ops all;",
            "extern \"C\" { int count; }",
            "void (*hooks[])(int) = {f};",
        ];
        let private = [
            "static int limit = 5;\n#define A \\\n int b = 1;\n// int c = 2;",
            "int f(int a) { int b = a; return b; }\nint g(void);",
            "struct S { int a = 1; };\nusing T = S;\nS::~S() = default;\nextern int other;\nclass Later;",
        ];
        assert_eq!((shared.map(shares), private.map(shares)), ([true; 6], [false; 3]));
    }
}
