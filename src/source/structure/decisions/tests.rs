use super::*;

/// Each clear group as its conditions in the order of evaluation, each with what follows if it is false and true.
fn groups(body: &str) -> Vec<String> {
    let text = format!("void f() {{\n{body}\n}}\n");
    let lines: Vec<&str> = text.lines().collect();
    let decisions = Structure::of("a.cpp", &text).unwrap().decisions();
    let shown = |condition: &Condition| {
        let line = lines[condition.span.start.line as usize - 1];
        let columns = condition.span.columns_on(condition.span.start.line).unwrap();
        let next = condition.next.map(|next| match next {
            Next::Condition(at) => at.to_string(),
            Next::Result(result) => if result { "T" } else { "F" }.into(),
        });
        format!("{}:{}", &line[columns.start..columns.end.min(line.len())], next.concat())
    };
    let conditions = |expression: &Expression| -> Vec<String> {
        expression.order.iter().map(|&(decision, at)| shown(&expression.decisions[decision].conditions[at])).collect()
    };
    let clear = decisions.groups.iter().filter(|group| group.is_clear);
    clear.map(|group| group.expressions.iter().flat_map(conditions).collect::<Vec<_>>().join(" | ")).collect()
}

#[test]
fn a_condition_keeps_its_brackets_and_its_negation() {
    assert_eq!(groups("if (!a && (b > 0)) x;"), ["!a:F1 | (b > 0):FT"]);
    assert_eq!(groups("return !(a || b) and c;"), ["a:1F | b:2F | c:FT"]);
    assert_eq!(groups("x += (a && b) || i<n && m>j;"), ["a:21 | b:2T | i<n:F3 | m>j:FT"]);
    assert_eq!(groups("while (get<A, B>(x) || y <= 1) z;"), ["get<A, B>(x):1T | y <= 1:FT"]);
}

#[test]
fn nested_decisions_come_in_the_order_of_evaluation() {
    assert_eq!(groups("if (a && f(b || c)) x;"), ["a:F1 | b:1T | c:FT | f(b || c):FT"]);
    assert_eq!(groups("x = a ? 2 : b ? 3 : 4;"), ["a:FT | b:FT"]);
    assert_eq!(groups("for (i = 0; i < n; i++) if (a) x;"), ["a:FT | i < n:FT"]);
}

#[test]
fn a_declaration_is_tested_by_its_name_and_a_range_by_its_colon() {
    assert_eq!(
        groups("if (T *p = f()) x;\nfor (auto &&v : all) x;\nif (*p = f()) x;"),
        ["p:FT", "::FT", "*p = f():FT"]
    );
}

#[test]
fn empty_blocks_labels_and_macros_hide_no_statement() {
    let body = "if (a) {\n} else if (b) {}\nout: if (c) x;\nEACH(v) if (d) x;\ndo {} while (e);";
    assert_eq!(groups(body), ["a:FT", "b:FT", "c:FT", "d:FT", "e:FT"]);
}

#[test]
fn lambdas_and_local_classes_are_bodies_of_their_own() {
    assert_eq!(groups("if (any([](T &&v) { return v && a; })) x;").len(), 2);
    assert_eq!(groups("struct S { int m() { return a || b; } } s; if (c) x;"), ["c:FT", "a:1T | b:FT"]);
}

#[test]
fn what_may_have_other_branches_or_another_order_is_not_clear() {
    for body in [
        "CHECK(a && b);",
        "f(a ? 2 : 3, b ? 4 : 5);",
        "if (a ? b : c) x;",
        "x = a ?: b;",
        "if (DEBUG) LOG(x);",
        "if (a\n#if B\n&& b\n#endif\n) x;",
        "if constexpr (a && b) x;",
        "try { if (a) x; } catch (...) { y; }",
    ] {
        assert_eq!(groups(body), [""; 0], "{body}");
    }
}

#[test]
fn no_text_is_too_deep_or_too_broken() {
    for piece in
        ["(a && ", "a ? b : ", "a = ", "!(", "[] { if (a) ", "a < ", "if (", "switch (a) { case 1: ", "? :", "do "]
    {
        for end in ["", ")", "}"] {
            groups(&format!("{} x {};", piece.repeat(3000), end.repeat(3000)));
        }
    }
}
