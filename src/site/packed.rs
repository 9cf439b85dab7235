//! The two packed forms of a site: a folder whose chunks load on demand, and one file that holds them all.

use std::io::{Read, Write};
use std::path::Path;

use askama::Template;

use super::assets;
use super::context::{Site, unrendered};
use super::parts::frame::{project_cards, top_frame};
use super::url;

use super::view::shell::{Embedded, Shell, Totals};
use crate::output::{Output, Pack, SiteFolder, Written};
use crate::support::error::{Error, Result};
use crate::support::files::replace_file;
use crate::support::limits::in_mib;

/// The size limit of a single-file site, since a browser reads the whole file again for each page.
const SINGLE_FILE_BYTES: u64 = 64 << 20;
/// Marks a file as covsite's own. `templates/pages/shell.html` has it near its start.
const SIGNATURE: &str = "<meta name=generator content=covsite>";

pub fn totals(site: &Site<'_>) -> Totals {
    let page = site.page(url::OVERVIEW);
    let alerts = top_frame(page, url::OVERVIEW, "").alerts.into_iter().map(|alert| alert.text).collect();
    Totals { title: site.title().into(), cards: project_cards(page), alerts }
}

pub fn pack_for_file(path: &Path) -> Result<Pack> {
    let mut head = Vec::new();
    let is_file = path.metadata().is_ok_and(|metadata| metadata.is_file());
    let has_content = is_file
        && std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)).is_ok_and(|read| read > 0);
    if path.is_dir() || has_content && !String::from_utf8_lossy(&head).contains(SIGNATURE) {
        return Err(Error::output(format!(
            "{} is no file that covsite wrote, so it is left alone; name another with -o",
            path.display()
        )));
    }
    let limit = in_mib(SINGLE_FILE_BYTES);
    Pack::new(Some((
        SINGLE_FILE_BYTES,
        format!("one file would be past {limit}, which is too much for a browser; use --packed instead"),
    )))
}

pub fn write_folder(pack: Pack, totals: &Totals, folder: &SiteFolder) -> Result<()> {
    let mut shell = Shell { totals, chunks: Vec::new(), embedded: Vec::new(), inline: None };
    let plain = pack.finish(|chunk| {
        let json = serde_json::to_vec(&chunk).map_err(|error| unrendered("a chunk", error))?;
        let path = url::stamped("pack/chunk", &json);
        folder.write_data(&path, &json).map(|()| shell.chunks.push(path))
    })?;
    plain.files.into_iter().try_for_each(|(path, content)| folder.write(&path, content))?;
    plain.history.into_iter().try_for_each(|(original, content)| folder.publish_history(&original, content))?;
    // The index comes last, so that a site with one is whole.
    folder.write(url::OVERVIEW, shell.render().map_err(|error| unrendered(url::OVERVIEW, error))?.into())
}

pub fn write_file(pack: Pack, totals: &Totals, path: &Path) -> Result<Written> {
    let inline = Some((Embedded::asset(assets::style()?), Embedded::asset(assets::script())));
    let mut shell = Shell { totals, chunks: Vec::new(), embedded: Vec::new(), inline };
    pack.finish(|chunk| {
        Embedded::data(&chunk).map(|chunk| shell.embedded.push(chunk)).map_err(|error| unrendered("a chunk", error))
    })?;

    let html = shell.render().map_err(|error| unrendered(url::OVERVIEW, error))?;
    replace_file(path, |file| file.write_all(html.as_bytes())).map_err(|error| Error::io("write", path, error))?;
    Ok(Written { files: 1, bytes: html.len() as u64 })
}
