//! Tests of behaviour, through the binary. They are one program so that they link once.

mod build_folders;
mod changes;
mod clang;
mod command_line;
mod damage;
mod exports;
mod folding;
mod formats;
mod identity;
mod laws;
mod limits;
mod listing;
mod names;
mod noise;
mod other_tools;
mod output;
mod pages;
mod product;
mod review;
mod settings;
mod site;
mod sources;
mod stored;
mod support;
mod terminal;
mod tracefiles;
