//! `covsite next`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use covsite::Coverage;

pub const EXAMPLES: &str = "\
Examples:
  covsite next build/
  covsite next reports --since main
  covsite next reports --format json

Each line that never ran counts in one row. A ~ marks an estimate.";

#[derive(Args)]
pub struct NextArgs {
    /// The form of the list
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print every row, and not only the largest; JSON always has all
    #[arg(long)]
    all: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl NextArgs {
    pub fn write(&self, coverage: &Coverage, out: impl Write) -> io::Result<()> {
        match self.format {
            Format::Text => coverage.write_next(self.all, super::terminal::screen(), out),
            Format::Json => coverage.write_next_json(out),
        }
    }
}
