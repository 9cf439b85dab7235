//! Files as nested rectangles: area for size, colour for coverage.

use std::collections::BTreeMap;

use super::squarify::{Area, squarify};
use crate::index::ROOT;
use crate::model::{Metric, Totals, common_folder};
use crate::site::context::Page;
use crate::site::url::{self, Anchor};
use crate::site::view::charts::{Tile, Treemap};
use crate::support::text::shorten;

/// The sizes that the layouts assume: of a laptop's window, and of a phone's.
const WIDE: Area = Area { x: 0.0, y: 0.0, width: 1100.0, height: 360.0 };
const NARROW: Area = Area { x: 0.0, y: 0.0, width: 340.0, height: 420.0 };
const HEADING: f64 = 20.0;
const PADDING: f64 = 2.0;
/// A tile needs room for this many letters of its name. Smaller tiles are merged into one, which limits their number.
const LEAST_LETTERS: usize = 22;
/// Tiles are about this many times as wide as they are high, which suits their names.
const STRETCH: f64 = 2.5;
const MOST_TILES_IN_FOLDER: usize = 30;
/// Sizes the tile of a file that has only function data.
const LINES_PER_FUNCTION: u64 = 8;

#[derive(Clone, Copy)]
enum Kind {
    File(usize),
    Folder(usize),
    /// A folder, and how many of its small items this tile merges.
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
        layout.draw(layout.arrange(top, canvas));
        layout.tiles
    });
    let thresholds = page.site.thresholds;
    (wide.len() > 1 && !narrow.is_empty()).then(|| Treemap {
        layouts: [("wide", wide), ("narrow", narrow)],
        medium: thresholds.medium.to_string(),
        high: thresholds.high.to_string(),
    })
}

fn letters_in(area: Area) -> usize {
    ((area.width - 10.0) / 7.4) as usize
}

fn joined(kind: Kind, items: &[Item]) -> Item {
    let (size, files) = (items.iter().map(|item| item.size).sum(), items.iter().map(|item| item.files).sum());
    Item { kind, size, files, totals: items.iter().map(|item| &item.totals).sum() }
}

impl Layout<'_, '_> {
    /// The largest things of a folder, as many as can be read, and then the rest as one.
    fn arrange(&self, folder: usize, area: Area) -> Vec<(Item, Area)> {
        let all = &self.contents[&folder];
        let whole = joined(Kind::Folder(folder), all);
        let with_first = |count: usize| {
            let (mut items, small) = (all[..count].to_vec(), &all[count..]);
            match small {
                [] | [_] => items.extend(small),
                _ => items.push(Item { files: whole.files, ..joined(Kind::Rest(folder, small.len()), small) }),
            }
            items.sort_by(|a, b| b.size.total_cmp(&a.size));
            let squeezed = Area { x: area.x / STRETCH, width: area.width / STRETCH, ..area };
            let scale = squeezed.width * squeezed.height / whole.size;
            let areas = squarify(&items.iter().map(|item| item.size * scale).collect::<Vec<_>>(), squeezed);
            let stretched =
                areas.into_iter().map(|tile| Area { x: tile.x * STRETCH, width: tile.width * STRETCH, ..tile });
            items.into_iter().zip(stretched).collect::<Vec<_>>()
        };
        let is_readable = |(item, area): &(Item, Area)| {
            area.height >= 2.0 * HEADING && letters_in(*area) >= self.label(item).len().min(LEAST_LETTERS)
        };
        let is_rest = |(item, _): &&(Item, Area)| matches!(item.kind, Kind::Rest(..));
        let mut tries = (1..=all.len().min(MOST_TILES_IN_FOLDER)).rev().map(|count| (count, with_first(count)));
        let best =
            tries.find(|(count, tiles)| tiles.iter().filter(|tile| !is_rest(tile)).take(*count).all(is_readable));
        best.map(|(_, tiles)| tiles).unwrap_or_default()
    }

    fn draw(&mut self, tiles: Vec<(Item, Area)>) {
        for (item, area) in tiles {
            let (width, height) = (area.width - 2.0 * PADDING, area.height - HEADING - PADDING);
            let inner = match item.kind {
                Kind::Folder(folder) if width.min(height) >= 2.0 * HEADING => {
                    self.arrange(folder, Area { x: area.x + PADDING, y: area.y + HEADING, width, height })
                }
                _ => Vec::new(),
            };
            self.tiles.push(self.tile(&item, area, !inner.is_empty()));
            self.draw(inner);
        }
    }

    fn label(&self, item: &Item) -> String {
        let project = self.page.site.project;
        match item.kind {
            Kind::File(at) => project.files[at].file_name().into(),
            Kind::Folder(at) => format!("{}/", project.folders[at].name),
            Kind::Rest(_, count) => format!("{count} smaller"),
        }
    }

    fn tile(&self, item: &Item, area: Area, is_frame: bool) -> Tile {
        let (site, project) = (self.page.site, self.page.site.project);
        let path = match item.kind {
            Kind::File(at) => project.files[at].name.clone(),
            Kind::Folder(at) => project.folders[at].path.clone(),
            Kind::Rest(at, count) => format!("The {count} smallest in {}", site.folder_name(at)),
        };
        let href = match item.kind {
            Kind::File(at) => self.page.file_href(at, Anchor::Top).to_string(),
            Kind::Folder(at) | Kind::Rest(at, _) if item.files == project.folders[at].all_files.len() => {
                self.page.href(site.urls.folders[at].as_str(), Anchor::Top).to_string()
            }
            // The folder's own page includes other files, and so has other figures. Link to a filtered table instead.
            Kind::Folder(at) | Kind::Rest(at, _) => {
                url::filtered("files", project.folders[at].path.get(self.shared..).unwrap_or_default())
            }
        };
        let (metric, ratio) = item.totals.leading();
        let Area { width, height, .. } = self.canvas;
        let (label, letters) = (self.label(item), letters_in(area));
        let has_label = area.height >= HEADING && letters >= label.len().min(LEAST_LETTERS);
        let figure = site.figure(ratio, false);
        Tile {
            place: [area.x / width, area.y / height, area.width / width, area.height / height]
                .map(|share| format!("{:.2}", 100.0 * share)),
            href,
            is_frame,
            label: if has_label {
                shorten(&label, letters - usize::from(label.len() > letters)).into()
            } else {
                String::new()
            },
            metric: (metric != Metric::Lines).then(|| metric.key()),
            shows_rate: has_label && !is_frame && area.height >= 2.0 * HEADING,
            tooltip: format!(
                "{path}: {} of {} ({ratio})",
                figure.map_or("–".into(), |figure| figure.rate.to_string()),
                metric.key()
            ),
            figure,
        }
    }
}
