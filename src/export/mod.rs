//! Every output but the site.

pub mod cobertura;
pub mod csv;
pub mod json;
pub mod lcov;
pub mod markdown;
pub mod summary;

pub type Out<'a> = std::io::BufWriter<&'a mut dyn std::io::Write>;
