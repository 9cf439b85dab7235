//! Answers that many threads need, and that are worked out once.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::threads::locked;

pub struct Cache<K, V>(Mutex<HashMap<K, Arc<OnceLock<Arc<V>>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    /// Only threads that ask for the same key wait for `make`, which must not hand work to rayon.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let cell = Arc::clone(locked(&self.0).entry(key).or_default());
        Arc::clone(cell.get_or_init(|| Arc::new(make())))
    }

    pub fn keys(&self) -> Vec<K>
    where
        K: Clone,
    {
        locked(&self.0).keys().cloned().collect()
    }
}
