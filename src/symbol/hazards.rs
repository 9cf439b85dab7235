//! Spots the Itanium names that cpp_demangle can misread without a sign of it in what it prints.

use super::simplify::after_leading_names;
use crate::support::masks;

/// Letters in an identifier can raise a false alarm, which costs only time.
pub fn is_misread(mangled: &str) -> bool {
    let bytes = after_leading_names(mangled.as_bytes());
    let is_marker = |byte: u8| {
        (byte == b'C')
            | (byte == b'D')
            | (byte == b'T')
            | (byte == b'F')
            | (byte == b'U')
            | (byte == b'X')
            | (byte == b'Z')
    };
    let (mut has_local_type, mut has_template_parameter) = (false, false);
    for at in masks::places(bytes, is_marker) {
        match bytes[at..] {
            // `XX` is never a code, but it is common in names.
            [b'X', ..] if bytes[..at].ends_with(b"X") => {}
            // A pack expansion, or an expression.
            [b'D', b'p' | b't' | b'T' | b'O', ..] | [b'X', b'a'..=b'z' | b'0'..=b'9' | b'T' | b'L', ..] => return true,
            // A template constructor loses its first parameter, and an inheriting one its name.
            [b'C', b'1'..=b'5', b'I' | b'B', ..] | [b'C', b'I', b'1'..=b'5', ..] => return true,
            // The qualifier of a function type lands on a parameter.
            [b'F', ..] if matches!(bytes[..at], [.., b'K' | b'V'] | [.., b'D', b'o']) => return true,
            // A lambda's parameters can take in the `&` of a reference to the lambda.
            [b'U', b'l', first, ..] if first != b'v' && has_local_type => return true,
            [b'T', b'_', ..] | [b'T', b'0'..=b'9', b'_' | b'0'..=b'9', ..] => has_template_parameter = true,
            [b'Z', b'N' | b'S' | b'L' | b'Z' | b'0'..=b'9', ..] => has_local_type = true,
            _ => {}
        }
    }
    // A template parameter is looked up in the wrong function if the name holds more than one.
    (has_local_type || mangled.starts_with("_ZZ")) && (has_template_parameter || has_default_argument(bytes))
}

/// What is local to a default argument prints as the function that has the argument.
fn has_default_argument(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'd', bytes).any(|at| {
        bytes[..at].ends_with(b"E") && matches!(bytes[at + 1..], [b'_', ..] | [b'0'..=b'9', b'_' | b'0'..=b'9', ..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hazard_is_seen() {
        for mangled in [
            "_Z1fIJiEEvDpT_",
            "_Z1fIiEvDTplfp_fp_E",
            "_ZN1BC1IdEET_",
            "_ZN1DCI21BEi",
            "_Z1f1AIKFvN1n1BEEE",
            "_Z1fOZ1gvEUlRiE_",
            "_Z1gIZ1fIiEvT_E1LEvS1_",
            "_ZZ1fiEd_NKUlvE_clEv",
        ] {
            assert!(is_misread(mangled), "{mangled}");
        }
    }

    #[test]
    fn common_names_take_the_quick_way() {
        for mangled in ["_ZN3Xml5DTreeL5getDpEv", "_ZNSt6vectorIiSaIiEEC2Ev", "_Z1fIiEvRKT_", "_ZZ1fvENKUliE_clEi"] {
            assert!(!is_misread(mangled), "{mangled}");
        }
    }
}
