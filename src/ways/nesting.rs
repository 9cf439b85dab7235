//! How the statements of a function nest.

use crate::source::structure::{Kind, Statement, Tokens};

#[derive(Clone, Copy, Default)]
pub struct Nest {
    /// The control statement or block that directly contains it.
    pub parent: Option<usize>,
    /// The previous statement with the same parent. For an `else`, that is its `if`.
    pub previous: Option<usize>,
    /// The index just past the last statement inside it.
    pub end: usize,
}

pub fn nest(tokens: Tokens<'_>, statements: &[Statement]) -> Vec<Nest> {
    let lead = |at: usize| statements.get(at).map_or("", |statement| tokens.text(statement.tokens.start));
    let mut nests = vec![Nest { end: statements.len(), ..Nest::default() }; statements.len()];
    // Each open head or block, with the last statement in it.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    for (at, statement) in statements.iter().enumerate() {
        if let Some((parent, last)) = open.last_mut() {
            (nests[at].parent, nests[at].previous) = (Some(*parent), last.replace(at));
        }
        if matches!(statement.kind, Kind::Control | Kind::Opening) {
            open.push((at, None));
            continue;
        }
        nests[at].end = at + 1;
        if statement.kind == Kind::Label {
            continue;
        }
        if statement.kind == Kind::Closing {
            while let Some((closed, _)) = open.pop() {
                nests[closed].end = at + 1;
                if statements[closed].kind == Kind::Opening {
                    break;
                }
            }
        }
        while let Some((head, _)) = open.pop_if(|(head, _)| statements[*head].kind == Kind::Control) {
            nests[head].end = at + 1;
            if lead(head) == "if" && lead(at + 1) == "else" {
                break;
            }
        }
    }
    nests
}
