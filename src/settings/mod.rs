//! What the user asks for: the caller's options, and `covsite.toml`.

pub mod config;
mod declare;
pub mod globs;
pub mod keys;
pub mod options;
