//! Demangles each shape of symbol once.
//!
//! Many symbols differ only in their leading scope and name: every plain destructor is `_ZN<names>D2Ev`,
//! and every getter `_ZNK<names>Ev`. So those names are swapped for markers, the rest goes to the
//! demangler, and the result is kept for the next symbol of that shape.

use std::hash::BuildHasher;
use std::sync::{LazyLock, PoisonError, RwLock};

use bumpalo::Bump;
use foldhash::HashMap;

use super::itanium;
use super::name::Name;
use super::view::NameView;
use crate::support::masks;
use crate::support::text::is_in_word;

/// A marker is this and a letter for its place. No compiler writes `$` before a lower-case letter.
const MARKER: &str = "x$";
const MARKER_BYTES: usize = MARKER.len() + 1;
const MOST_NAMES: usize = 12;
/// Threads seldom wait for the same one of so many locks.
const SHELVES: usize = 64;
/// Bounds on memory. Long shapes are seldom seen twice.
const SHAPES_PER_SHELF: usize = 256;
const LONGEST_SHAPE: usize = 512;

/// A parsed shape, with the place in its `full` and the number of each marker.
struct Shape {
    name: Name,
    markers: Vec<(usize, usize)>,
}

type Shelf = RwLock<HashMap<Box<str>, Option<Shape>>>;

static KNOWN: LazyLock<[Shelf; SHELVES]> = LazyLock::new(|| std::array::from_fn(|_| Shelf::default()));

/// Room that is used again for each symbol.
#[derive(Default)]
pub struct Scratch {
    shape: String,
    text: String,
    /// Where each marker ends in the shape's text, and where its name ends in the symbol's.
    ends: Vec<(usize, usize)>,
}

pub fn parse<'a>(mangled: &'a str, arena: &'a Bump, scratch: &mut Scratch) -> Option<NameView<'a>> {
    let Some(names) = split(mangled, &mut scratch.shape) else {
        return itanium::parse(mangled).map(|name| NameView::copy(&name, arena));
    };
    let shelf = &KNOWN[foldhash::fast::FixedState::default().hash_one(&scratch.shape) as usize % SHELVES];
    if let Some(known) = shelf.read().unwrap_or_else(PoisonError::into_inner).get(&*scratch.shape) {
        return known.as_ref().map(|known| known.fill(&names, arena, scratch));
    }
    let parsed = itanium::parse(&scratch.shape).map(|name| Shape { markers: markers(&name.full).collect(), name });
    let view = parsed.as_ref().map(|parsed| parsed.fill(&names, arena, scratch));
    let mut shelf = shelf.write().unwrap_or_else(PoisonError::into_inner);
    if shelf.len() == SHAPES_PER_SHELF {
        shelf.clear();
    }
    shelf.insert(scratch.shape.as_str().into(), parsed);
    view
}

/// Writes the shape of `mangled`, and returns the names that its markers stand for.
fn split<'m>(mangled: &'m str, shape: &mut String) -> Option<[&'m str; MOST_NAMES]> {
    let (bytes, mut names, mut count) = (mangled.as_bytes(), [""; MOST_NAMES], 0);
    if memchr::memchr_iter(b'$', bytes).any(|at| mangled[..at].ends_with('x')) {
        return None;
    }
    let mut at =
        bytes.iter().position(|byte| !matches!(byte, b'_' | b'Z' | b'N' | b'K' | b'V' | b'R' | b'O' | b'L'))?;
    let (is_nested, mut copied) = (bytes[..at].contains(&b'N'), 0);
    at += if bytes[at..].starts_with(b"St") { 2 } else { 0 };
    shape.clear();
    while count < MOST_NAMES {
        let length_at = at + usize::from(bytes.get(at) == Some(&b'L'));
        let (name_at, length) = match *bytes.get(length_at..)? {
            [_, b'0'..=b'9', b'0'..=b'9', ..] => break,
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => (length_at + 2, (tens - b'0') * 10 + (ones - b'0')),
            [ones @ b'0'..=b'9', ..] => (length_at + 1, ones - b'0'),
            _ => break,
        };
        at = name_at + usize::from(length);
        let name = mangled.get(name_at..at)?;
        if is_ordinary(name) {
            if copied < length_at {
                shape.push_str(&mangled[copied..length_at]);
            }
            shape.push('3');
            shape.push_str(MARKER);
            shape.push(char::from(b'a' + count as u8));
            (names[count], count, copied) = (name, count + 1, at);
        }
        if !is_nested {
            break;
        }
    }
    shape.push_str(&mangled[copied..]);
    (count > 0 && shape.len() <= LONGEST_SHAPE).then_some(names)
}

/// Whether parsing would treat `name` as it treats a marker.
fn is_ordinary(name: &str) -> bool {
    let is_plain = masks::position(name.as_bytes(), |byte| !is_in_word(byte)).is_none();
    let is_meaningful =
        matches!(name, "main" | "std" | "operator" | "decltype" | "friend" | "new" | "delete" | "co_await");
    is_plain && !name.is_empty() && !name.starts_with('_') && !is_meaningful
}

impl Shape {
    fn fill<'a>(&self, names: &[&'a str], arena: &'a Bump, Scratch { text, ends, .. }: &mut Scratch) -> NameView<'a> {
        ends.clear();
        ends.push((0, 0));
        substitute(&self.name.full, self.markers.iter().copied(), names, text, |old, new| ends.push((old, new)));
        let full = arena.alloc_str(text);
        let moved = |at: usize| {
            let (old, new) = ends[ends.partition_point(|(old, _)| *old <= at) - 1];
            at - old + new
        };
        let word = |word: &str| match marker(word.as_bytes()) {
            Some(number) => names[number],
            None if word.contains('$') => {
                substitute(word, markers(word), names, text, |_, _| {});
                &*arena.alloc_str(text)
            }
            None => arena.alloc_str(word),
        };
        NameView::rewritten(&self.name, arena, full, moved, word)
    }
}

fn marker(text: &[u8]) -> Option<usize> {
    let [letter] = text.strip_prefix(MARKER.as_bytes())? else { return None };
    Some(usize::from(letter.checked_sub(b'a')?)).filter(|&number| number < MOST_NAMES)
}

fn markers(text: &str) -> impl Iterator<Item = (usize, usize)> {
    memchr::memchr_iter(b'$', text.as_bytes()).filter_map(|sign| {
        let at = sign.checked_sub(1)?;
        Some((at, marker(text.as_bytes().get(at..at + MARKER_BYTES)?)?))
    })
}

/// Makes `out` the `text` with names for its markers, and tells `ended` where each ends in both.
fn substitute(
    text: &str,
    markers: impl Iterator<Item = (usize, usize)>,
    names: &[&str],
    out: &mut String,
    mut ended: impl FnMut(usize, usize),
) {
    let mut copied = 0;
    out.clear();
    for (at, number) in markers {
        match &text[copied..at] {
            "::" => out.push_str("::"),
            between => out.push_str(between),
        }
        out.push_str(names[number]);
        copied = at + MARKER_BYTES;
        ended(copied, out.len());
    }
    out.push_str(&text[copied..]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const STARTS: &[&str] = &["_Z", "_ZL", "_ZN", "_ZN", "_ZNK", "_ZNKR", "_ZNSt", "_ZZN", "_ZZNK", "_ZThn8_N"];
    /// Ordinary names, and ones that look like a keyword, a marker or a piece of the mangling.
    const NAMES: &str = "a a n Box Box a_name_of_some_length std main _GLOBAL__N_1 __cxx11 operator operators friend \
        decltype const new x x$a $_0 a.b é Dp CI1 D0E MUl L1a Xab Ul Frame";
    const ENDS: &str = "v i Ev Ev Ei.cold Ev.isra.0 C2Ev C1ERKS0_ D0Ev D2Ev L1fEv L1aEv B5cxx11Ev plERKS_ aSEOS_ cviEv \
        cvPS_Ev li2_kEe EPNS_3BoxEPNS0_3LidE IiEEvT_ IiE1aEv IiE3BoxEv IJicEEEvDpRKT_ C1IdEET_c CI2NS_1BEEi Ut_1uEv \
        EvENKUliE_clEi EvEN1L1qEv EiEd_NKUlvE_clEv EvENK3$_0clEv MUlvE_clEv EMS_FvvE ILj4EJEE1gEv W3mod1fEv \
        IiE3getEvQrqXfp_EE E EP";

    fn symbols() -> impl Strategy<Value = String> {
        let words = |list: &'static str| select(list.split_whitespace().collect::<Vec<_>>());
        let name = (words(NAMES), prop::bool::weighted(0.05))
            .prop_map(|(name, is_static)| format!("{}{}{name}", if is_static { "L" } else { "" }, name.len()));
        let names =
            prop_oneof![9 => prop::collection::vec(name.clone(), 1..4), 1 => prop::collection::vec(name, 11..15)];
        (select(STARTS), names, words(ENDS)).prop_map(|(start, names, end)| [start, &names.concat(), end].concat())
    }

    proptest! {
        #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_cache_changes_nothing(mangled in symbols()) {
            let (arena, mut scratch) = (Bump::new(), Scratch::default());
            let uncached = itanium::parse(&mangled).map(|name| NameView::copy(&name, &arena));
            // The first call may fill the cache, and the second reads it.
            for _ in 0..2 {
                prop_assert_eq!(parse(&mangled, &arena, &mut scratch), uncached);
            }
        }
    }

    #[test]
    fn symbols_that_differ_in_leading_names_share_a_shape() {
        let (mut first, mut second) = (String::new(), String::new());
        assert_eq!(split("_ZNK3geo6Circle4areaEv", &mut first).unwrap()[..3], ["geo", "Circle", "area"]);
        assert_eq!(split("_ZNK1n3Box11is_too_wideEv", &mut second).unwrap()[..3], ["n", "Box", "is_too_wide"]);
        assert_eq!(first, second);
    }
}
