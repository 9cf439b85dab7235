//! Cuts demangled C++ into the segments between its `::`.

use std::ops::Range;

use super::name::{ANONYMOUS, Evidence, MAX_SCOPES};

/// `name<arguments>(parameters) qualifiers`, as ranges without the brackets.
#[derive(Clone, Debug, Default)]
pub struct Segment {
    pub name: Range<usize>,
    pub arguments: Option<Range<usize>>,
    pub parameters: Option<Range<usize>>,
    pub qualifiers: Range<usize>,
    /// What the mangled name proves and the text does not show.
    pub evidence: Evidence,
}

/// What can follow `operator`, separated by spaces. Each comes before the shorter ones that it starts with.
const OPERATOR_WORDS: &str = "new[] delete[] new delete co_await";
const OPERATOR_SIGNS: &str =
    "<=> <<= >>= ->* () [] -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= + - * / % & | ^ ~ ! = < > , ?";

/// The segments of the declared name in `text[from..]`, after any return type.
pub fn split(text: &str, from: usize) -> Option<Vec<Segment>> {
    let mut cursor = Cursor { text, at: from };
    let mut segments = Vec::with_capacity(4);
    loop {
        let segment = cursor.segment()?;
        let is_function = segment.parameters.is_some();
        segments.push(segment);
        if segments.len() > MAX_SCOPES {
            return None;
        } else if cursor.eat("::") {
            continue;
        } else if is_function || cursor.rest().is_empty() || cursor.rest().starts_with(" [clone") {
            return Some(segments);
        }
        // What was read so far is the return type, which may wrap the name, as in `int (*f())[3]`.
        let name_start = cursor.rest().trim_start_matches([' ', '*', '&', '(']);
        if name_start.len() == cursor.rest().len() {
            return None;
        }
        cursor.at = text.len() - name_start.len();
        if text[..cursor.at].ends_with('(') && name_start.starts_with(&ANONYMOUS[1..]) {
            cursor.at -= 1;
        }
        segments.clear();
    }
}

struct Cursor<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Cursor<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Steps over the bracketed group that starts here, and returns its inside.
    fn group(&mut self) -> Option<Range<usize>> {
        let start = self.at + 1;
        let end = self.at + closing(self.rest())?;
        self.at = end + 1;
        Some(start..start + self.text[start..end].trim_end().len())
    }

    fn segment(&mut self) -> Option<Segment> {
        let mut segment = Segment::default();
        self.eat("friend ");
        let start = self.at;
        if self.eat("decltype (") || self.eat("decltype(") {
            self.at -= 1;
            self.group()?;
            return Some(Segment { name: start..self.at, ..segment });
        }
        self.name()?;
        segment.name = start..self.at;
        while self.rest().starts_with("[abi:") {
            self.group()?;
        }
        if self.text[start..].starts_with("operator") && self.rest().starts_with(" <") {
            self.at += 1;
        }
        if self.rest().starts_with('<') {
            segment.arguments = Some(self.group()?);
        }
        if self.rest().starts_with('(') && !self.rest().starts_with("(*") && !self.rest().starts_with("(&") {
            segment.parameters = Some(self.group()?);
            let qualifiers = self.at;
            while [" const", " volatile", " restrict", " &&", " &", "const", " noexcept"]
                .iter()
                .any(|word| self.eat(word))
            {}
            segment.qualifiers = qualifiers..self.at;
        }
        Some(segment)
    }

    fn name(&mut self) -> Option<()> {
        let rest = self.rest();
        match *rest.as_bytes().first()? {
            b'(' => self.eat(ANONYMOUS).then_some(()),
            b'{' | b'<' => self.group().map(drop),
            b'\'' => {
                self.at += rest[1..].find('\'')? + 2;
                // LLVM puts a lambda's parameters after its quoted name.
                if rest.starts_with("'lambda") {
                    while self.rest().starts_with(['<', '(']) {
                        self.group()?;
                    }
                }
                Some(())
            }
            _ if rest.strip_prefix("operator").is_some_and(|after| !after.starts_with(is_word_char)) => self.operator(),
            b'~' if rest[1..].starts_with(['{', '<', '\'']) => {
                self.at += 1;
                self.name()
            }
            _ => {
                let length = rest.find(['<', '>', '(', ')', '[', ']', ':', '*', '&', ',', ' ']).unwrap_or(rest.len());
                self.at += length;
                (length > 0).then_some(())
            }
        }
    }

    fn operator(&mut self) -> Option<()> {
        self.at += "operator".len();
        let (rest, signs) =
            self.rest().strip_prefix(' ').map_or((self.rest(), OPERATOR_SIGNS), |rest| (rest, OPERATOR_WORDS));
        let after_sign = |sign: &str| {
            let after = rest.strip_prefix(sign)?;
            // In `operator<<int>(…)` the second `<` opens the template arguments, and `operator newt` is a conversion.
            let ends_here = after.starts_with(['(', '<', '[']) || after.starts_with(" <") || after.is_empty();
            (ends_here || !sign.starts_with(|c: char| c == '<' || c.is_alphabetic())).then_some(after)
        };
        if let Some(after) = signs.split(' ').find_map(after_sign) {
            self.at = self.text.len() - after.len();
            return Some(());
        }
        // A conversion's or a literal's name runs up to the parameters, but `void (*)(int)` is all one type.
        while let Some(next) = self.rest().find(['(', '<', '[']) {
            self.at += next;
            let (opens, before) = (self.rest(), self.at);
            let in_type = opens.starts_with(ANONYMOUS) || self.text[..before].ends_with([' ', ')']);
            if opens.starts_with("[abi:") || opens.starts_with('(') && !in_type {
                return Some(());
            }
            let is_empty = self.group()?.is_empty();
            let ends_pointer_type = is_empty && opens.starts_with('(') && !self.rest().starts_with('(');
            // Template arguments are the operator's own when its type is complete without them.
            let own = opens.starts_with('<')
                && self.rest().starts_with('(')
                && self.text[..before].ends_with(['>', '*', '&']);
            if own || ends_pointer_type {
                self.at = before;
                return Some(());
            }
        }
        self.at = self.text.len();
        Some(())
    }
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Where the bracket that starts `text` closes.
pub fn closing(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let counts_angles = bytes.first() == Some(&b'<');
    let (mut brackets, mut angles) = (0usize, 0usize);
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' | b'}' => brackets = brackets.checked_sub(1)?,
            b'<' | b'>' if !counts_angles || brackets > 0 || is_operator_sign(bytes, at) => continue,
            b'<' => angles += 1,
            b'>' => angles = angles.checked_sub(1)?,
            _ => continue,
        }
        if brackets == 0 && angles == 0 {
            return Some(at);
        }
    }
    None
}

/// Whether the `<` or `>` at `at` is an operator and not a bracket.
fn is_operator_sign(bytes: &[u8], at: usize) -> bool {
    let (before, after) = (&bytes[..at], &bytes[at + 1..]);
    let named = [&b"operator"[..], b"operator<", b"operator<="].iter().any(|name| before.ends_with(name));
    match bytes[at] {
        b'<' => {
            named
                || before.ends_with(b")")
                || before.ends_with(b")<")
                || matches!(after, [b' ' | b'=', ..] | [b'<', b' ', ..])
        }
        _ => named && !before.ends_with(b"<") || before.ends_with(b"-") || after.starts_with(b"="),
    }
}

/// The items of a list of parameters or template arguments.
pub fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut rest = list.trim();
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let mut at = 0;
        while let Some(next) = rest[at..].bytes().position(|byte| matches!(byte, b',' | b'<' | b'(' | b'{')) {
            at += next;
            if rest.as_bytes()[at] == b',' {
                let item = rest[..at].trim_end();
                rest = rest[at + 1..].trim_start();
                return Some(item);
            }
            let Some(length) = closing(&rest[at..]) else { break };
            at += length + 1;
        }
        Some(std::mem::take(&mut rest))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Option<Vec<&str>> {
        Some(split(text, 0)?.into_iter().map(|segment| &text[segment.name]).collect())
    }

    #[test]
    fn a_bracket_closes_past_operators() {
        for group in ["<A<int>, B>", "<(1 > 2)>", "<&A::operator<>", "<p->q>", "(a < b)", "{lambda(A<int>)#1}"] {
            assert_eq!(closing(&format!("{group}::x<y>()")), Some(group.len() - 1), "{group}");
        }
        assert_eq!(closing("<A<int>"), None);
        assert_eq!(closing(")"), None);
    }

    #[test]
    fn a_list_splits_only_at_its_own_commas() {
        let items: Vec<_> = split_list(" A<b, c>, void (*)(d, e), {lambda(f, g)#1} ").collect();
        assert_eq!(items, ["A<b, c>", "void (*)(d, e)", "{lambda(f, g)#1}"]);
        assert_eq!(split_list("a, B<c, d").collect::<Vec<_>>(), ["a", "B<c, d"]);
        assert_eq!(split_list(" ").count(), 0);
    }

    #[test]
    fn return_types_are_passed_and_operators_kept_whole() {
        assert_eq!(names("x::Y const* n::A<x::Y>::f(x::Y)").unwrap(), ["n", "A", "f"]);
        assert_eq!(names("int (*n::f())[3]").unwrap(), ["n", "f"]);
        assert_eq!(names("n::operator<<int>(int)").unwrap(), ["n", "operator<"]);
        assert_eq!(names("A::operator void (*)(x::Y)() const").unwrap(), ["A", "operator void (*)(x::Y)"]);
        assert_eq!(names(&("a::".repeat(MAX_SCOPES) + "f()")), None);
    }
}
