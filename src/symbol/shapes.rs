//! Demangles each shape of symbol once.
//!
//! Many symbols differ only in their leading scope and name: every plain destructor is `_ZN<names>D2Ev`,
//! and every getter `_ZNK<names>Ev`. So those names are swapped for markers, the rest goes to the
//! demangler, and the result is kept for the next symbol of that shape.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;

use super::{Name, Part, itanium};

/// A marker is this and a letter for its place. No compiler writes `$` before a lower-case letter.
const MARKER: &str = "x$";
const MARKER_BYTES: usize = MARKER.len() + 1;
const MOST_NAMES: usize = 12;
/// Bounds on one thread's memory. Long shapes are seldom seen twice.
const MOST_SHAPES: usize = 8192;
const LONGEST_SHAPE: usize = 512;

/// A parsed shape, with the place in its `full` and the number of each marker.
struct Shape {
    name: Name,
    markers: Vec<(usize, usize)>,
}

thread_local! {
    static SHAPES: RefCell<HashMap<Box<str>, Option<Shape>>> = RefCell::default();
}

pub fn parse(mangled: &str) -> Option<Name> {
    let Some((shape, names)) = split(mangled) else { return itanium::parse(mangled) };
    SHAPES.with_borrow_mut(|shapes| {
        if let Some(known) = shapes.get(&*shape) {
            return known.as_ref().map(|known| known.fill(&names));
        }
        if shapes.len() == MOST_SHAPES {
            shapes.clear();
        }
        let parsed = itanium::parse(&shape).map(Shape::new);
        shapes.entry(shape.into()).or_insert(parsed).as_ref().map(|known| known.fill(&names))
    })
}

/// The shape of `mangled`, and the names that its markers stand for.
fn split(mangled: &str) -> Option<(String, [&str; MOST_NAMES])> {
    let bytes = mangled.as_bytes();
    let (mut shape, mut names, mut count) = (String::with_capacity(mangled.len() + 16), [""; MOST_NAMES], 0);
    let mut at = bytes.iter().position(|byte| !b"_ZNKVROL".contains(byte))?;
    let (is_nested, mut copied) = (bytes[..at].contains(&b'N'), 0);
    at += if bytes[at..].starts_with(b"St") { 2 } else { 0 };
    while count < MOST_NAMES {
        let length_at = at + usize::from(bytes.get(at) == Some(&b'L'));
        let name_at = length_at + bytes.get(length_at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let Ok(length) = mangled[length_at..name_at].parse::<usize>() else { break };
        at = name_at.checked_add(length)?;
        let name = mangled.get(name_at..at)?;
        if is_ordinary(name) {
            shape.push_str(&mangled[copied..length_at]);
            shape.push('3');
            shape.push_str(MARKER);
            shape.push(char::from(b'a' + count as u8));
            (names[count], count, copied) = (name, count + 1, at);
        } else if name.contains(MARKER) {
            return None;
        }
        if !is_nested {
            break;
        }
    }
    let rest = &mangled[copied..];
    let imitates_marker = memchr::memchr_iter(b'$', rest.as_bytes()).any(|at| rest[..at].ends_with('x'));
    shape.push_str(rest);
    (count > 0 && shape.len() <= LONGEST_SHAPE && !imitates_marker).then_some((shape, names))
}

/// Whether parsing would treat `name` as it treats a marker.
fn is_ordinary(name: &str) -> bool {
    let is_plain = name.bytes().fold(true, |plain, byte| plain & (byte.is_ascii_alphanumeric() | (byte == b'_')));
    is_plain && !name.is_empty() && !name.starts_with('_') && name != "main" && name != "std"
}

impl Shape {
    fn new(name: Name) -> Self {
        Self { markers: markers(&name.full).collect(), name }
    }

    fn fill(&self, names: &[&str]) -> Name {
        let shape = &self.name;
        let moved = |at: usize| {
            let before = self.markers.iter().take_while(|(marker, _)| *marker < at);
            before.fold(at, |at, (_, number)| at + names[*number].len() - MARKER_BYTES)
        };
        let range = |range: &Range<usize>| moved(range.start)..moved(range.end);
        let filled = |text: &str| match markers(text).next() {
            Some((_, number)) if text.len() == MARKER_BYTES => names[number].to_owned(),
            _ => substitute(text, markers(text), names, text.len()),
        };
        Name {
            scope: shape.scope.iter().map(|part| Part::new(filled(&part.name), part.evidence)).collect(),
            name: filled(&shape.name),
            full: substitute(&shape.full, self.markers.iter().copied(), names, moved(shape.full.len())),
            parameters: shape.parameters.as_ref().map(range),
            qualifiers: range(&shape.qualifiers),
            context: range(&shape.context),
            arguments: shape.arguments.iter().map(range).collect(),
            own_arguments: shape.own_arguments.as_ref().map(range),
            instance: range(&shape.instance),
            role: shape.role,
            is_conversion: shape.is_conversion,
        }
    }
}

fn markers(text: &str) -> impl Iterator<Item = (usize, usize)> {
    text.as_bytes().windows(MARKER_BYTES).enumerate().filter_map(|(at, window)| {
        let number = usize::from(window.strip_prefix(MARKER.as_bytes())?[0].checked_sub(b'a')?);
        (number < MOST_NAMES).then_some((at, number))
    })
}

fn substitute(text: &str, markers: impl Iterator<Item = (usize, usize)>, names: &[&str], capacity: usize) -> String {
    let (mut out, mut copied) = (String::with_capacity(capacity), 0);
    for (at, number) in markers {
        out.push_str(&text[copied..at]);
        out.push_str(names[number]);
        copied = at + MARKER_BYTES;
    }
    out.push_str(&text[copied..]);
    out
}
