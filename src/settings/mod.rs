//! What the user asks for: the caller's options, and `covsite.toml`.

pub mod config;
pub mod globs;
pub mod options;
