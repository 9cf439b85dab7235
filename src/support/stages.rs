//! Progress and timing of the stages of a run.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::threads::locked;

/// How far a stage of the work has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, for display.
    pub stage: &'static str,
    /// Items done.
    pub done: u64,
    /// Items in all.
    pub total: u64,
}

/// Told of [`Progress`], from any thread.
pub type Observer = Arc<dyn Fn(Progress) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Stages {
    observer: Option<Observer>,
    timings: Mutex<Vec<(&'static str, Duration)>>,
}

impl Stages {
    pub fn new(observer: Option<Observer>) -> Self {
        Self { observer, ..Self::default() }
    }

    /// Times `work`, which calls its argument each time that one of `total` items is done.
    pub fn run<T>(&self, stage: &'static str, total: usize, work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
        let (started, done) = (Instant::now(), AtomicU64::new(0));
        if let Some(observer) = self.observer.as_ref().filter(|_| total > 0) {
            observer(Progress { stage, done: 0, total: total as u64 });
        }
        let result = work(&|| {
            if let Some(observer) = &self.observer {
                observer(Progress { stage, done: done.fetch_add(1, Ordering::Relaxed) + 1, total: total as u64 });
            }
        });
        locked(&self.timings).push((stage, started.elapsed()));
        result
    }

    /// A stage that does `work` on each of the items, in parallel. Items differ much in cost, so each is its own task.
    pub fn map<T: Send, R: Send>(
        &self,
        stage: &'static str,
        items: impl IntoParallelIterator<Item = T, Iter: IndexedParallelIterator>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let items = items.into_par_iter().with_max_len(1);
        self.run(stage, items.len(), |step| items.map(&work).inspect(|_| step()).collect())
    }

    pub fn time<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        self.run(stage, 0, |_| work())
    }

    pub fn timings(&self) -> Vec<(&'static str, Duration)> {
        locked(&self.timings).clone()
    }
}
