//! Lets a run stop its tests and clear up before a signal ends the process.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Does `work`, whose flag a signal sets. Afterwards that signal has its usual effect, so that a calling script stops too.
#[cfg(unix)]
pub fn held_back<T>(work: impl FnOnce(Arc<AtomicBool>) -> T) -> T {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::flag;

    let (stop, is_over, received) = (Arc::default(), Arc::<AtomicBool>::default(), Arc::<AtomicUsize>::default());
    for signal in [SIGINT, SIGTERM].into_iter().chain((!ignores_hangups()).then_some(SIGHUP)) {
        // Only a signal that cannot be caught is refused.
        let _ = flag::register_conditional_default(signal, Arc::clone(&is_over))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&received), signal as usize))
            .and_then(|_| flag::register(signal, Arc::clone(&stop)));
    }
    let result = work(stop);
    is_over.store(true, Ordering::SeqCst);
    if let signal @ 1.. = received.load(Ordering::SeqCst) {
        super::Terminal::new(true).error("stopped by a signal; the tests that had ended keep their reports");
        let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
    result
}

/// As under `nohup`, which a handler would undo. Safe code cannot ask, but a child inherits the setting.
#[cfg(unix)]
fn ignores_hangups() -> bool {
    std::process::Command::new("sh").args(["-c", "kill -HUP $$"]).status().is_ok_and(|status| status.success())
}

/// A console sends Ctrl+C to the tests itself.
#[cfg(not(unix))]
pub fn held_back<T>(work: impl FnOnce(Arc<AtomicBool>) -> T) -> T {
    work(Arc::default())
}
