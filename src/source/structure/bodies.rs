//! Separates a function from the lambdas and local classes in it, which are compiled as functions of their own.

use super::tokens::Tokens;
use crate::source::lexer::code::{Kind, Token};

/// A lambda's specifiers and return type, or a class's name and bases, are no longer than this.
const LONGEST_HEAD: usize = 64;

/// The tokens of the function and of each body in it. Of a lambda, the body around it keeps only the captures.
pub fn bodies(function: Tokens<'_>) -> Vec<Vec<Token>> {
    let closes = closing_brackets(function);
    let mut bodies: Vec<Vec<Token>> = vec![Vec::with_capacity(function.len())];
    // The open bodies: each one's place in the list, its closing brace, and whether it is a class.
    let mut open = vec![(0, usize::MAX, false)];
    let mut at = 0;
    while let (Some(&token), Some(&(body, close, is_class))) = (function.all.get(at), open.last()) {
        let ends_head = || matches!(function.text_before(at), ")" | "}" | "const" | "noexcept" | "override" | "final");
        let inner = match token.kind {
            Kind::Sign(b'{') if is_class && ends_head() => Some((at, at, false)),
            Kind::Sign(b'[') => lambda_brace(function, &closes, at).map(|brace| (closes[at] + 1, brace, false)),
            Kind::Word => class_brace(function, at).map(|brace| (at + 1, brace, true)),
            _ => None,
        };
        match inner.filter(|&(_, brace, _)| brace < closes[brace] && closes[brace] < close) {
            Some((kept, brace, is_class)) => {
                bodies[body].extend(&function.all[at..kept]);
                open.push((bodies.len(), closes[brace], is_class));
                bodies.push(vec![function.all[brace]]);
                at = brace + 1;
            }
            None => {
                bodies[body].push(token);
                open.truncate(open.len() - usize::from(at >= close));
                at += 1;
            }
        }
    }
    bodies
}

/// For each token, the place of the bracket that closes it, or else its own.
pub fn closing_brackets(tokens: Tokens<'_>) -> Vec<usize> {
    let mut closes: Vec<usize> = (0..tokens.len()).collect();
    let mut open: Vec<(usize, u8)> = Vec::new();
    for (at, token) in tokens.all.iter().enumerate() {
        match token.kind {
            Kind::Sign(b'(') => open.push((at, b')')),
            Kind::Sign(b'[') => open.push((at, b']')),
            Kind::Sign(b'{') => open.push((at, b'}')),
            Kind::Sign(sign) => {
                if let Some((opening, _)) = open.pop_if(|(_, closing)| *closing == sign) {
                    closes[opening] = at;
                }
            }
            _ => {}
        }
    }
    closes
}

/// Whether the `[` at `open` may start a lambda. After a `)` it may be a subscript, which `lambda_brace` rules out.
pub fn may_open_lambda(tokens: Tokens<'_>, open: usize) -> bool {
    let follows_operand = match tokens.text_before(open) {
        "return" | "co_return" | "co_yield" | "else" => false,
        before => matches!(before, "]" | "[") || tokens.is_word(open.wrapping_sub(1)),
    };
    !follows_operand && !tokens.is_sign(open + 1, b'[')
}

pub fn lambda_brace(tokens: Tokens<'_>, closes: &[usize], open: usize) -> Option<usize> {
    if !may_open_lambda(tokens, open) || closes[open] == open {
        return None;
    }
    let mut at = closes[open] + 1;
    for _ in 0..LONGEST_HEAD {
        match tokens.kind(at)? {
            Kind::Sign(b'{') => return Some(at),
            Kind::Sign(b'<') if at == closes[open] + 1 && !matches!(tokens.text(at + 1), "class" | "typename") => break,
            Kind::Sign(b';' | b')' | b']' | b'}' | b'=' | b'?') => break,
            Kind::Sign(b',') if at == closes[open] + 1 => break,
            _ => at = closes[at] + 1,
        }
    }
    None
}

fn class_brace(tokens: Tokens<'_>, keyword: usize) -> Option<usize> {
    if !matches!(tokens.text(keyword), "struct" | "class" | "union") {
        return None;
    }
    let is_end = |&at: &usize| matches!(tokens.kind(at), Some(Kind::Sign(b'{' | b';' | b'(' | b')' | b'=' | b'*')));
    (keyword..keyword + LONGEST_HEAD).find(is_end).filter(|&at| tokens.is_sign(at, b'{'))
}
