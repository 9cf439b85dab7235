//! Walks the declarations of a file, into its namespaces and classes and past its functions' bodies.

use std::ops::Range;

use super::function::{Function, Scope, ScopeKind};
use super::head::{Context, Declarator, Head, Part};
use super::tokens::{Tokens, looks_like_macro};
use crate::source::lexer::code::Kind;

/// Real code nests far less. What lies deeper is passed over, so that no name grows with the file.
const DEEPEST: usize = 48;

#[derive(Default)]
pub struct Declarations {
    pub scopes: Vec<Scope>,
    pub functions: Vec<Function>,
    /// Whether some brace has no partner.
    pub is_unbalanced: bool,
}

pub fn read(tokens: Tokens<'_>, is_c: bool) -> Declarations {
    let context = Context { tokens, class: "", is_c };
    let mut walk = Walk { context, found: Declarations::default(), open: Vec::new(), old_style: None };
    let mut at = 0;
    while at < tokens.len() {
        at = walk.declaration(at);
    }
    walk.found.is_unbalanced |= walk.open.iter().any(|block| !block.is_macro);
    walk.found
}

/// A namespace, a class or an `extern "C"` block that has not closed yet.
struct Block<'s> {
    /// The scope of what is declared in it.
    scope: Option<usize>,
    class: &'s str,
    is_macro: bool,
    has_c_linkage: bool,
}

struct Walk<'s> {
    context: Context<'s>,
    found: Declarations,
    open: Vec<Block<'s>>,
    /// The last head like `int f(a, b) int a;`, whose body comes after the declarations of its parameters.
    old_style: Option<Head>,
}

impl<'s> Walk<'s> {
    /// Reads one declaration, or the opening or the end of a block, and returns the place after it.
    fn declaration(&mut self, start: usize) -> usize {
        let (tokens, is_cxx) = (self.context.tokens, !self.context.is_c);
        let (mut head, mut at) = (Head::default(), start);
        while at < tokens.len() {
            match tokens.text(at) {
                ";" => return at + 1,
                "}" => return self.close_brace(at),
                "=" => return after_initialiser(tokens, at),
                "{" => {
                    let follows_name = tokens.is_word(at.wrapping_sub(1)) || tokens.text_before(at) == ">";
                    let end = (head.part == Part::Initialisers && follows_name).then(|| tokens.after_group(at));
                    match end.filter(|&end| matches!(tokens.text(end), "," | "{" | ".")) {
                        Some(end) => at = end,
                        None => return self.open_brace(head, start, at),
                    }
                }
                ":" if is_label(&head, tokens, at) => return at + 1,
                "namespace" if is_cxx && tokens.text_before(at) != "using" => return self.namespace(at),
                word if is_cxx && word.len() > 8 && word.contains("NAMESPACE") && is_namespace_macro(word) => {
                    return self.namespace_macro(at);
                }
                _ => {
                    at = head.read(self.context, at);
                    if head.function().is_some_and(|declarator| is_old_style(tokens, declarator, at)) {
                        self.old_style = Some(head.clone());
                    }
                }
            }
        }
        at
    }

    fn scope(&self) -> Option<usize> {
        self.open.last()?.scope
    }

    fn has_c_linkage(&self) -> bool {
        self.open.last().is_some_and(|block| block.has_c_linkage)
    }

    fn open_brace(&mut self, head: Head, start: usize, brace: usize) -> usize {
        let tokens = self.context.tokens;
        let head = self.old_style.take().filter(|_| start == brace).unwrap_or(head);
        let is_linkage =
            tokens.kind(brace.wrapping_sub(1)) == Some(Kind::Text) || tokens.text_before(brace) == "export";
        if let Some(declarator) = head.function() {
            self.function(&head, declarator, start, brace)
        } else if self.open.len() >= DEEPEST {
            tokens.after_group(brace)
        } else if is_linkage {
            let has_c_linkage = head.has_c_linkage.unwrap_or(self.has_c_linkage());
            self.open.push(Block { scope: self.scope(), class: "", is_macro: false, has_c_linkage });
            brace + 1
        } else if head.class_key.is_some_and(|key| tokens.text(key) != "enum") && !head.is_unsure {
            self.open_scope(ScopeKind::Class, head.class_name.unwrap_or(brace..brace), head.template, brace)
        } else {
            self.unknown_block(start, brace)
        }
    }

    /// Treats a block with an unknown head as a function if it has statements. A `;` after it means a type or variable.
    fn unknown_block(&mut self, start: usize, brace: usize) -> usize {
        let tokens = self.context.tokens;
        let end = tokens.after_group(brace);
        if tokens.is_sign(end, b';') || !tokens.slice(brace..end).texts().any(|text| text == ";") {
            return end;
        }
        let (name, parameters) = (brace..brace, brace..brace);
        let nameless = Declarator {
            name,
            own_name: brace,
            parameters,
            is_function: false,
            may_be_macro: false,
            follows_macro: true,
        };
        self.function(&Head::default(), &nameless, start, brace)
    }

    /// `last` is the last token of the scope's opening.
    fn open_scope(
        &mut self,
        kind: ScopeKind,
        name: Range<usize>,
        template: Option<Range<usize>>,
        last: usize,
    ) -> usize {
        let (tokens, parent) = (self.context.tokens, self.scope());
        let outer = parent.map(|parent| &self.found.scopes[parent]);
        let written = tokens.slice(name.clone());
        let own_name = written.outermost().filter(|&at| written.is_word(at)).last().map_or("", |at| written.text(at));
        let class = if kind == ScopeKind::Class { own_name } else { "" };
        let scope = Scope {
            kind,
            parent,
            lines: tokens.all[last].line..=u32::MAX,
            is_template: template.is_some() || outer.is_some_and(|outer| outer.is_template),
            is_internal: kind == ScopeKind::Namespace && name.is_empty()
                || outer.is_some_and(|outer| outer.is_internal),
            name,
            template,
        };
        let is_macro = kind == ScopeKind::NamespaceMacro;
        let has_c_linkage = kind != ScopeKind::Class && self.has_c_linkage();
        self.open.push(Block { scope: Some(self.found.scopes.len()), class, is_macro, has_c_linkage });
        self.found.scopes.push(scope);
        self.context.class = class;
        last + 1
    }

    fn close_block(&mut self, at: usize) {
        let closed = self.open.pop().and_then(|block| block.scope);
        if let Some(scope) = closed.filter(|_| closed != self.scope()).map(|scope| &mut self.found.scopes[scope]) {
            scope.lines = *scope.lines.start()..=self.context.tokens.all[at].line;
        }
        self.context.class = self.open.last().map_or("", |block| block.class);
    }

    fn close_brace(&mut self, brace: usize) -> usize {
        self.found.is_unbalanced |= self.open.is_empty();
        while self.open.len() > 1 && self.open.last().is_some_and(|block| block.is_macro) {
            self.close_block(brace);
        }
        self.close_block(brace);
        brace + 1
    }

    fn namespace(&mut self, keyword: usize) -> usize {
        let tokens = self.context.tokens;
        let (mut at, mut name) = (keyword + 1, None::<Range<usize>>);
        while at < tokens.len() && !matches!(tokens.text(at), "{" | "}" | ";" | "=") {
            let is_attribute = tokens.is_sign(at + 1, b'(');
            if tokens.is_word(at) && !is_attribute {
                let goes_on = matches!(tokens.text_before(at), "::" | "inline");
                name = Some(name.map_or(at..at + 1, |name| if goes_on { name.start..at + 1 } else { name }));
            }
            at = tokens.after_item(at);
        }
        match tokens.text(at) {
            "{" if self.open.len() >= DEEPEST => tokens.after_group(at),
            "{" => self.open_scope(ScopeKind::Namespace, name.unwrap_or(at..at), None, at),
            _ => at,
        }
    }

    fn namespace_macro(&mut self, at: usize) -> usize {
        let tokens = self.context.tokens;
        let end = if tokens.is_sign(at + 1, b'(') { tokens.after_group(at + 1) } else { at + 1 };
        if tokens.text(at).split('_').any(|part| matches!(part, "END" | "CLOSE")) {
            if self.open.last().is_some_and(|block| block.is_macro) {
                self.close_block(at);
            }
        } else if self.open.len() < DEEPEST {
            self.open_scope(ScopeKind::NamespaceMacro, at..end, None, end - 1);
        }
        end
    }

    fn function(&mut self, head: &Head, declarator: &Declarator, start: usize, brace: usize) -> usize {
        let tokens = self.context.tokens;
        let mut end = tokens.after_group(brace);
        while tokens.text(end) == "catch" && tokens.is_sign(end + 1, b'(') {
            let handler = tokens.after_group(end + 1);
            end = if tokens.is_sign(handler, b'{') { tokens.after_group(handler) } else { handler };
        }
        self.found.is_unbalanced |= end == tokens.len() && tokens.closing(brace).is_none();
        // As in `int count GUARDED_BY(mutex){0};`.
        let is_variable = declarator.may_be_macro
            && tokens.is_sign(end, b';')
            && !tokens.slice(brace..end).texts().any(|text| text == ";");
        if is_variable {
            return end;
        }
        let inner = self.scope().map(|scope| &self.found.scopes[scope]);
        let mut specifiers = head.specifiers;
        specifiers.is_template |= inner.is_some_and(|scope| scope.is_template)
            || tokens.slice(declarator.parameters.clone()).texts().any(|text| text == "auto");
        specifiers.is_inline |= inner.is_some_and(|scope| scope.kind == ScopeKind::Class);
        specifiers.is_static |= inner.is_some_and(|scope| scope.is_internal);
        specifiers.has_macro = declarator.follows_macro || !declarator.is_function;
        specifiers.has_c_linkage = self.context.is_c
            || head.has_c_linkage.unwrap_or(self.has_c_linkage())
                && !specifiers.is_static
                && declarator.name.len() == 1;
        // A friend that is defined in a class belongs to the namespace around it.
        let mut outward = std::iter::successors(self.scope(), |&scope| self.found.scopes[scope].parent);
        let scope = outward.find(|&scope| !head.is_friend || self.found.scopes[scope].kind != ScopeKind::Class);
        self.found.functions.push(Function {
            first_line: tokens.all[start.min(declarator.name.start)].line,
            line: tokens.all[declarator.own_name].line,
            body_lines: tokens.all[brace].line..=tokens.all[end - 1].line,
            body: head.initialisers.unwrap_or(brace)..end,
            arm: None,
            scope,
            specifiers,
            is_sure: declarator.is_function && !head.is_unsure,
            name: declarator.name.clone(),
            own_name: declarator.own_name,
            parameters: declarator.parameters.clone(),
        });
        end
    }
}

/// The `;` or `}` that ends the declaration whose `=` is at `at`. If a macro hides that `;`, it is the `{` of the next
/// function's body, which no word could follow in an expression.
fn after_initialiser(tokens: Tokens<'_>, mut at: usize) -> usize {
    loop {
        match tokens.kind(at) {
            None | Some(Kind::Sign(b';' | b'}')) => return at,
            Some(Kind::Sign(b'{')) if tokens.text_before(at) == ")" && tokens.is_word(tokens.after_group(at)) => {
                return at;
            }
            Some(Kind::Sign(b'(' | b'[' | b'{')) => at = tokens.after_group(at),
            _ => at += 1,
        }
    }
}

/// Whether the `:` at `colon` ends `public` or a macro that stands for such a word, and not a constructor's or a
/// class's head.
fn is_label(head: &Head, tokens: Tokens<'_>, colon: usize) -> bool {
    let is_head = head.class_key.is_some() || head.function().is_some_and(|declarator| declarator.is_function);
    matches!(tokens.text_before(colon), "public" | "protected" | "private")
        || !is_head && tokens.is_word(colon.wrapping_sub(1))
}

fn is_namespace_macro(word: &str) -> bool {
    looks_like_macro(word) && word.split('_').any(|part| matches!(part, "BEGIN" | "START" | "OPEN" | "END" | "CLOSE"))
}

/// Whether `declarator` ends right before `next`, and has only names for parameters, with a word after them.
fn is_old_style(tokens: Tokens<'_>, declarator: &Declarator, next: usize) -> bool {
    let Range { start, end } = declarator.parameters;
    next == end + 1
        && tokens.is_word(next)
        && start < end
        && (start..end).all(|at| if (at - start) % 2 == 0 { tokens.is_word(at) } else { tokens.is_sign(at, b',') })
}
