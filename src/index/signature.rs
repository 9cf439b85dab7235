//! What a function's symbols say of its template arguments and parameters.

use super::parsed::Parsed;
use crate::symbol::{ELIDED, NameView, readable, split_list};

/// Appends what the instantiations have in common; the rest is elided.
pub fn write<'a>(members: &[&Parsed<'a>], out: &mut String) {
    let first = &members[0].name;
    if first.own_arguments.is_some() {
        let start = out.len();
        out.push('<');
        write_list(members, |name| name.own_arguments, out);
        if out.len() - start > readable::LONGEST_ARGUMENTS {
            out.replace_range(start + 1.., ELIDED);
        }
        out.push('>');
    }
    if first.parameters.is_some() {
        out.push('(');
        write_list(members, |name| name.parameters, out);
        out.push(')');
    }
    readable::write_types(first.qualifiers, &[], out);
}

fn write_list<'a>(members: &[&Parsed<'a>], list: impl Fn(&NameView<'a>) -> Option<&'a str>, out: &mut String) {
    let (first, others) = (&members[0].name, &members[1..]);
    let text = list(first).unwrap_or_default();
    if others.iter().all(|other| list(&other.name) == Some(text)) {
        return readable::write_types(text, first.scope, out);
    }
    let mut items: Vec<Option<&str>> = split_list(text).map(Some).collect();
    for other in others {
        // Stop once every item is elided, since no further symbol can change the list.
        if !items.is_empty() && items.iter().all(Option::is_none) {
            break;
        }
        let mut theirs = split_list(list(&other.name).unwrap_or_default());
        items.iter_mut().for_each(|item| *item = theirs.next().filter(|theirs| Some(*theirs) == *item));
        if theirs.next().is_some() {
            items.push(None);
        }
    }
    items.dedup_by(|a, b| a.is_none() && b.is_none());
    for (at, item) in items.into_iter().enumerate() {
        out.push_str(if at > 0 { ", " } else { "" });
        readable::write_types(item.unwrap_or(ELIDED), first.scope, out);
    }
}

/// The types in a name's lists, without their template arguments.
pub fn mentioned_types<'a>(name: &NameView<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let lists = name.parameters.into_iter().chain(name.argument_lists.iter().copied());
    lists.flat_map(split_list).map(|text| &text[..readable::qualified_name_length(text)])
}
