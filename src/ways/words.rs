//! A way in as text. `templates/partials/start.html` has the same words.

use super::{Need, NodeId, Ways};
use crate::index::Project;
use crate::support::sentence::Sentence;

impl Ways {
    /// What has to happen for the node's lines to run.
    pub fn need(&self, project: &Project, node: NodeId) -> Sentence {
        let (name, start) = (self.plain_name(project, node), Sentence::new());
        let within = if name.is_empty() { String::new() } else { format!(" in {name}") };
        match &self.node(node).need {
            Need::Value(quote, value) => start.code(&**quote).words(format!(" was never {value}{within}")),
            Need::Label(quote) => start.code(&**quote).words(format!(" was never taken{within}")),
            Need::Body(quote) => start.words("the body of ").code(&**quote).words(format!(" never ran{within}")),
            Need::Past(quote) => start.words("nothing got past ").code(&**quote).words(within),
            Need::Unknown => start.words(format!("some code never ran{within}")),
            _ if self.route(node).is_dead => start.words(format!("nothing refers to {name}")),
            Need::Call => start.words(format!("{name} was never called")),
            Need::Callback => start.words(format!("{name} was never called, and is private to its file")),
        }
    }

    /// `path:line`.
    pub fn place(&self, project: &Project, node: NodeId) -> String {
        let (node, path) = (self.node(node), project.files[self.node(node).file as usize].place());
        if node.line == 0 { path.into() } else { format!("{path}:{}", node.line) }
    }
}
