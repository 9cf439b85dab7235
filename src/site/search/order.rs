//! The order of the entries: by name, so that a search's results lie in few shards, and then by qualifier.

use foldhash::HashMap;

pub struct Order<'a> {
    /// The distinct names, and how many entries each has.
    pub names: Vec<&'a str>,
    pub counts: Vec<usize>,
    /// For each place, the entry's name as its place in `names`, its qualifier, and its number.
    keys: Vec<(u32, u32, u32)>,
}

impl<'a> Order<'a> {
    /// Far fewer names than entries need sorting, and names are slow to compare.
    pub fn new(entries: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let mut numbers = HashMap::<&str, u32>::default();
        let key = |(entry, (name, qualifier)): (usize, (&'a str, usize))| {
            let new = numbers.len() as u32;
            (*numbers.entry(name).or_insert(new), qualifier as u32, entry as u32)
        };
        let mut keys: Vec<_> = entries.enumerate().map(key).collect();
        let mut sorted: Vec<(&str, u32)> = numbers.into_iter().collect();
        sorted.sort_unstable();
        let mut ranks = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|(&(_, number), rank)| ranks[number as usize] = rank);
        keys.iter_mut().for_each(|(name, ..)| *name = ranks[*name as usize]);
        keys.sort_unstable_by_key(|&(name, qualifier, entry)| (u64::from(name) << 32 | u64::from(qualifier), entry));
        let counts = keys.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).collect();
        Self { names: sorted.into_iter().map(|(name, _)| name).collect(), counts, keys }
    }

    pub fn entry_at(&self, place: usize) -> usize {
        self.keys[place].2 as usize
    }

    pub fn qualifier_at(&self, place: usize) -> usize {
        self.keys[place].1 as usize
    }

    /// Each entry's place.
    pub fn places(&self) -> Vec<u32> {
        let mut places = vec![0; self.keys.len()];
        self.keys.iter().zip(0..).for_each(|(&(.., entry), place)| places[entry as usize] = place);
        places
    }

    /// Whether another entry has the name and the qualifier of the one at `place`.
    pub fn has_namesake(&self, place: usize) -> bool {
        let key = |place: usize| self.keys.get(place).map(|&(name, qualifier, _)| (name, qualifier));
        key(place + 1) == key(place) || place > 0 && key(place - 1) == key(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overloads_end_up_side_by_side() {
        let order = Order::new([("put", 2), ("get", 2), ("put", 1), ("put", 2)].into_iter());
        assert_eq!((&order.names[..], &order.counts[..]), (&["get", "put"][..], &[1, 3][..]));
        assert_eq!([0, 1, 2, 3].map(|place| order.entry_at(place)), [1, 2, 0, 3]);
        assert_eq!(order.places(), [2, 0, 1, 3]);
        assert_eq!([0, 1, 2, 3].map(|place| order.has_namesake(place)), [false, false, true, true]);
    }
}
