//! Files as nested rectangles: area for size, colour for coverage.

use std::collections::BTreeMap;

use super::squarify::{Area, squarify};
use crate::index::ROOT;
use crate::model::{Totals, common_folder};
use crate::site::context::Page;
use crate::site::url::{self, Anchor};
use crate::site::view::charts::{Tile, Treemap};
use crate::support::text::shorten;

/// The sizes that the layouts assume: of a laptop's window, and of a phone's.
const WIDE: Area = Area { x: 0.0, y: 0.0, width: 1100.0, height: 360.0 };
const NARROW: Area = Area { x: 0.0, y: 0.0, width: 340.0, height: 420.0 };
const HEADING: f64 = 20.0;
const PADDING: f64 = 2.0;
/// Smaller things are drawn as one, which also bounds the size of the picture.
const LEAST_AREA: f64 = 500.0;
const LEAST_AREA_TO_OPEN: f64 = 9000.0;
/// For files that have only functions.
const LINES_PER_FUNCTION: u64 = 8;

#[derive(Clone, Copy)]
enum Kind {
    File(usize),
    Folder(usize),
    /// So many small things of one folder.
    Rest(usize, usize),
}

#[derive(Clone, Copy)]
struct Item {
    kind: Kind,
    size: f64,
    files: usize,
    totals: Totals,
}

struct Layout<'l, 'a> {
    page: Page<'a>,
    canvas: Area,
    contents: &'l BTreeMap<usize, Vec<Item>>,
    /// The bytes of the path that all the files share.
    shared: usize,
    tiles: Vec<Tile>,
}

/// `None` if there are too few files for a picture to say anything.
pub fn treemap(page: Page<'_>, files: impl Iterator<Item = usize> + Clone) -> Option<Treemap> {
    let project = page.site.project;
    let shared = common_folder(files.clone().map(|file| project.files[file].name.as_str())).len();
    let mut contents: BTreeMap<usize, Vec<Item>> = BTreeMap::new();
    for (at, file) in files.map(|at| (at, &project.files[at])) {
        let size =
            file.totals.lines.measured().map_or(file.totals.functions.total * LINES_PER_FUNCTION, |lines| lines.total);
        contents.entry(file.folder).or_default().push(Item {
            kind: Kind::File(at),
            size: size.max(1) as f64,
            files: 1,
            totals: file.totals,
        });
    }
    // A folder comes after its parent, so going backwards completes each before it is summed.
    let mut next = contents.keys().next_back().copied();
    while let Some(folder) = next.filter(|&folder| folder != ROOT) {
        let item = joined(Kind::Folder(folder), &contents[&folder]);
        contents.entry(project.folders[folder].parent).or_default().push(item);
        next = contents.range(..folder).next_back().map(|(folder, _)| *folder);
    }
    contents.values_mut().for_each(|items| items.sort_by(|a, b| b.size.total_cmp(&a.size)));
    let mut top = ROOT;
    while let [Item { kind: Kind::Folder(only), .. }] = contents.get(&top)?[..] {
        top = only;
    }
    let [wide, narrow] = [WIDE, NARROW].map(|canvas| {
        let mut layout = Layout { page, canvas, contents: &contents, shared, tiles: Vec::new() };
        layout.fill(top, canvas);
        layout.tiles
    });
    let thresholds = page.site.thresholds;
    (wide.len() > 1).then(|| Treemap {
        layouts: [("wide", wide), ("narrow", narrow)],
        medium: thresholds.medium.to_string(),
        high: thresholds.high.to_string(),
    })
}

fn joined(kind: Kind, items: &[Item]) -> Item {
    let (size, files) = (items.iter().map(|item| item.size).sum(), items.iter().map(|item| item.files).sum());
    Item { kind, size, files, totals: items.iter().map(|item| &item.totals).sum() }
}

impl Layout<'_, '_> {
    fn fill(&mut self, folder: usize, area: Area) {
        let mut items = self.contents[&folder].clone();
        let whole = joined(Kind::Folder(folder), &items);
        let scale = area.width * area.height / whole.size;
        let large = items.partition_point(|item| item.size * scale >= LEAST_AREA);
        if items.len() > large + 1 {
            let small = items.split_off(large);
            items.push(Item { files: whole.files, ..joined(Kind::Rest(folder, small.len()), &small) });
        }
        for (item, area) in
            items.iter().zip(squarify(&items.iter().map(|item| item.size * scale).collect::<Vec<_>>(), area))
        {
            let has_room = area.width * area.height > LEAST_AREA_TO_OPEN && area.height.min(area.width) > 3.0 * HEADING;
            let inner = match item.kind {
                Kind::Folder(inner) if has_room => Some(inner),
                _ => None,
            };
            self.tiles.push(self.tile(item, area, inner.is_some()));
            if let Some(inner) = inner {
                let (width, height) = (area.width - 2.0 * PADDING, area.height - HEADING - PADDING);
                self.fill(inner, Area { x: area.x + PADDING, y: area.y + HEADING, width, height });
            }
        }
    }

    fn tile(&self, item: &Item, area: Area, is_frame: bool) -> Tile {
        let (site, project) = (self.page.site, self.page.site.project);
        let (label, path) = match item.kind {
            Kind::File(at) => (project.files[at].file_name().to_owned(), project.files[at].name.clone()),
            Kind::Folder(at) => (format!("{}/", project.folders[at].name), project.folders[at].path.clone()),
            Kind::Rest(at, count) => (format!("{count} more"), format!("{count} more in {}", site.folder_name(at))),
        };
        let href = match item.kind {
            Kind::File(at) => self.page.file_href(at, Anchor::Top).to_string(),
            Kind::Folder(at) | Kind::Rest(at, _) if item.files == project.folders[at].all_files.len() => {
                self.page.href(site.urls.folders[at].as_str(), Anchor::Top).to_string()
            }
            // The folder's own page has other files too, and so other figures.
            Kind::Folder(at) | Kind::Rest(at, _) => {
                url::filtered("files", project.folders[at].path.get(self.shared..).unwrap_or_default())
            }
        };
        let (metric, ratio) = item.totals.leading();
        let Area { width, height, .. } = self.canvas;
        // A narrow tile shows the start of its label, down to a few letters.
        let letters =
            if area.height >= HEADING && area.width >= 44.0 { ((area.width - 10.0) / 7.4) as usize } else { 0 };
        let figure = site.figure(ratio, false);
        Tile {
            place: [area.x / width, area.y / height, area.width / width, area.height / height]
                .map(|share| format!("{:.2}", 100.0 * share)),
            href,
            is_frame,
            label: if letters > 0 {
                shorten(&label, letters - usize::from(label.len() > letters)).into()
            } else {
                String::new()
            },
            shows_rate: letters > 0 && !is_frame && area.height >= 2.0 * HEADING,
            tooltip: format!(
                "{path}: {} of {} ({ratio})",
                figure.map_or("–".into(), |figure| figure.rate.to_string()),
                metric.key()
            ),
            figure,
        }
    }
}
