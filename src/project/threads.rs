//! Shares work among the cores once a project has shown that it is large. A small one is done before threads are up.
//!
//! All such work goes through here, since any other call to rayon would start them.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// More threads than this take longer to start than they save.
const MAX_THREADS: usize = 12;
/// Enough for the threads to even out their loads.
const MAX_JOBS: usize = 16 * MAX_THREADS;
/// About a millisecond's work, in entries of a folder.
const WORTH_THREADS: usize = 400;
/// Parsing this much text takes as long as listing one entry.
const BYTES_AN_ENTRY: usize = 100;

static WORK: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static STARTS_POOL: Cell<bool> = const { Cell::new(false) };
}

/// Has this thread work in a pool of its own when the time comes, and not wait for rayon's.
pub(crate) fn work_on_this_thread() {
    STARTS_POOL.set(true);
}

pub(super) fn note_entries(count: usize) {
    WORK.fetch_add(count, Ordering::Relaxed);
}

pub(super) fn note_text(bytes: usize) {
    note_entries(1 + bytes / BYTES_AN_ENTRY);
}

fn is_large() -> bool {
    WORK.load(Ordering::Relaxed) >= WORTH_THREADS
}

#[cold]
fn start_pool() {
    let start = |unstarted: ThreadBuilder| {
        // If the system has no thread to spare, the others do its share.
        let _ = thread::Builder::new().spawn(|| unstarted.run());
        Ok(())
    };
    if STARTS_POOL.take() {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        // Dropping the pool would end it. Without one, rayon's own takes over.
        std::mem::forget(
            ThreadPoolBuilder::new().num_threads(threads).use_current_thread().spawn_handler(start).build(),
        );
    }
}

/// What `work` gives for each item, in the items' order.
pub(crate) fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    flat_map(items, |item| [work(item)])
}

pub(crate) fn flat_map<T: Send, R: Send, I: IntoIterator<Item = R>>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> I + Sync,
) -> Vec<R> {
    flat_map_in_batches(1, items, work)
}

/// For quick work, where fewer than `batch` items are not worth waking a thread.
pub(crate) fn flat_map_in_batches<T: Send, R: Send, I: IntoIterator<Item = R>>(
    batch: usize,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> I + Sync,
) -> Vec<R> {
    share(batch, items.into_iter().collect(), &|item, results| results.extend(work(item)))
}

// The closures are `dyn`, as a copy of this and of rayon for each caller makes the program slower to load.
fn share<T: Send, R: Send>(batch: usize, items: Vec<T>, work: &(dyn Fn(T, &mut Vec<R>) + Sync)) -> Vec<R> {
    let (mut rest, mut done) = (items.into_iter(), Vec::new());
    while rest.len() < 2 * batch || !is_large() {
        let Some(item) = rest.next() else { return done };
        work(item, &mut done);
    }
    let size = rest.len().div_ceil(MAX_JOBS).max(batch);
    let mut parts = Vec::from_iter((0..rest.len().div_ceil(size)).map(|_| Vec::new()));
    let jobs = parts.iter_mut().map(|part| -> Job {
        let items = Vec::from_iter(rest.by_ref().take(size));
        Box::new(move || items.into_iter().for_each(|item| work(item, part)))
    });
    run(jobs.collect());
    done.reserve(parts.iter().map(Vec::len).sum());
    parts.iter_mut().for_each(|part| done.append(part));
    done
}

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

fn run(jobs: Vec<Job>) {
    start_pool();
    jobs.into_par_iter().for_each(|job| job());
}

pub(crate) fn sort<T: Ord + Send>(items: &mut [T]) {
    if is_large() {
        start_pool();
        items.par_sort_unstable();
    } else {
        items.sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_holds_when_the_threads_start_midway() {
        let twice = |number: usize| {
            note_entries(1);
            [number, number]
        };
        for (batch, count) in [(1, 5_000), (1, 0), (1, 1), (1, 2), (32, 63), (32, 65), (32, 10_007)] {
            assert_eq!(flat_map_in_batches(batch, 0..count, twice), Vec::from_iter((0..count).flat_map(twice)));
        }
    }
}
