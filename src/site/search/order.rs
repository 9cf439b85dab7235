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
    /// Sorts only the distinct names, since they are far fewer than the entries, and slow to compare.
    pub fn new(count: usize, entries: impl Iterator<Item = (&'a str, usize)> + Clone) -> Self {
        let (mut numbers, mut named) = (HashMap::<&str, u32>::default(), Vec::with_capacity(count));
        entries.clone().for_each(|(name, _)| {
            let new = numbers.len() as u32;
            named.push(*numbers.entry(name).or_insert(new));
        });
        let mut sorted: Vec<(&str, u32)> = numbers.into_iter().collect();
        sorted.sort_unstable();
        let mut ranks = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|(&(_, number), rank)| ranks[number as usize] = rank);
        named.iter_mut().for_each(|name| *name = ranks[*name as usize]);
        // A counting sort by name leaves only short runs to sort by qualifier.
        let mut counts = vec![0; sorted.len()];
        named.iter().for_each(|name| counts[*name as usize] += 1);
        let mut next: Vec<usize> =
            counts.iter().scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect();
        let mut keys = vec![(0, 0, 0); count];
        entries.enumerate().for_each(|(entry, (_, qualifier))| {
            let name = named[entry];
            keys[next[name as usize]] = (name, qualifier as u32, entry as u32);
            next[name as usize] += 1;
        });
        keys.chunk_by_mut(|a, b| a.0 == b.0).for_each(<[_]>::sort_unstable);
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
        let order = Order::new(4, [("put", 2), ("get", 2), ("put", 1), ("put", 2)].into_iter());
        assert_eq!((&order.names[..], &order.counts[..]), (&["get", "put"][..], &[1, 3][..]));
        assert_eq!([0, 1, 2, 3].map(|place| order.entry_at(place)), [1, 2, 0, 3]);
        assert_eq!(order.places(), [2, 0, 1, 3]);
        assert_eq!([0, 1, 2, 3].map(|place| order.has_namesake(place)), [false, false, true, true]);
    }
}
