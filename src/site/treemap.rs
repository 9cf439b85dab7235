//! Files as nested rectangles: area for size, colour for coverage.
//!
//! The layout is the squarified one of Bruls, Huizing and van Wijk.

use std::collections::BTreeMap;

use askama::Template;

use super::html::Bar;
use super::page::Page;
use super::url::{Anchor, Href};
use crate::index::ROOT;
use crate::model::Totals;

/// The size that the layout assumes. It is drawn in percentages, so that labels keep their size.
const CANVAS: Area = Area { x: 0.0, y: 0.0, width: 1200.0, height: 360.0 };
const HEADING: f64 = 20.0;
const PADDING: f64 = 2.0;
/// Smaller things are drawn as one, which also bounds the size of the picture.
const LEAST_AREA: f64 = 500.0;
const LEAST_AREA_TO_OPEN: f64 = 9000.0;
/// For files that have only functions.
const LINES_PER_FUNCTION: u64 = 8;

#[derive(Template)]
#[template(path = "treemap.html", whitespace = "suppress")]
pub struct Treemap<'a> {
    tiles: Vec<Tile<'a>>,
    medium: String,
    high: String,
}

struct Tile<'a> {
    /// `x`, `y`, `width` and `height`, in percent.
    place: [String; 4],
    href: Href<'a>,
    /// `None` for the frame around a folder's content.
    bar: Option<Bar>,
    label: String,
    /// Whether a phone has no room for the label.
    is_narrow: bool,
    rate: String,
    tooltip: String,
}

#[derive(Clone, Copy)]
struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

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
    totals: Totals,
}

struct Builder<'a> {
    page: Page<'a>,
    contents: BTreeMap<usize, Vec<Item>>,
    tiles: Vec<Tile<'a>>,
}

impl<'a> Treemap<'a> {
    /// `None` if there are too few files for a picture to say anything.
    pub fn new(page: Page<'a>, files: impl Iterator<Item = usize>) -> Option<Self> {
        let project = page.site.project;
        let mut contents: BTreeMap<usize, Vec<Item>> = BTreeMap::new();
        for (at, file) in files.map(|at| (at, &project.files[at])) {
            let size = file
                .totals
                .lines
                .measured()
                .map_or(file.totals.functions.total * LINES_PER_FUNCTION, |lines| lines.total);
            contents.entry(file.folder).or_default().push(Item {
                kind: Kind::File(at),
                size: size.max(1) as f64,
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
        let mut top = ROOT;
        while let [Item { kind: Kind::Folder(only), .. }] = contents.get(&top)?[..] {
            top = only;
        }
        let mut builder = Builder { page, contents, tiles: Vec::new() };
        builder.fill(top, CANVAS);
        let (medium, high) = page.site.thresholds;
        (builder.tiles.len() > 1).then(|| Self {
            tiles: builder.tiles,
            medium: medium.to_string(),
            high: high.to_string(),
        })
    }
}

fn joined(kind: Kind, items: &[Item]) -> Item {
    Item { kind, size: items.iter().map(|item| item.size).sum(), totals: items.iter().map(|item| &item.totals).sum() }
}

impl<'a> Builder<'a> {
    fn fill(&mut self, folder: usize, area: Area) {
        let mut items = self.contents.remove(&folder).unwrap_or_default();
        items.sort_by(|a, b| b.size.total_cmp(&a.size));
        let scale = area.width * area.height / items.iter().map(|item| item.size).sum::<f64>();
        let large = items.partition_point(|item| item.size * scale >= LEAST_AREA);
        if items.len() > large + 1 {
            let small = items.split_off(large);
            items.push(joined(Kind::Rest(folder, small.len()), &small));
        }
        for (item, area) in
            items.iter().zip(squarify(&items.iter().map(|item| item.size * scale).collect::<Vec<_>>(), area))
        {
            let opens = area.width * area.height > LEAST_AREA_TO_OPEN
                && area.height > 3.0 * HEADING
                && area.width > 3.0 * HEADING;
            let inner = match item.kind {
                Kind::Folder(inner) if opens => Some(inner),
                _ => None,
            };
            self.tiles.push(self.tile(item, area, inner.is_some()));
            if let Some(inner) = inner {
                let (width, height) = (area.width - 2.0 * PADDING, area.height - HEADING - PADDING);
                self.fill(inner, Area { x: area.x + PADDING, y: area.y + HEADING, width, height });
            }
        }
    }

    fn tile(&self, item: &Item, area: Area, is_frame: bool) -> Tile<'a> {
        let (site, project) = (self.page.site, self.page.site.project);
        let (url, label, path) = match item.kind {
            Kind::File(at) => {
                (&site.urls.files[at], project.files[at].file_name().to_owned(), project.files[at].name.clone())
            }
            Kind::Folder(at) => {
                (&site.urls.folders[at], format!("{}/", project.folders[at].name), project.folders[at].path.clone())
            }
            Kind::Rest(at, count) => {
                (&site.urls.folders[at], format!("{count} more"), format!("{count} more in {}", site.folder_name(at)))
            }
        };
        let (metric, ratio) = item.totals.leading();
        let percent = |length: f64, whole: f64| format!("{:.2}", 100.0 * length / whole);
        // A narrow tile shows the start of its label, down to a few letters.
        let letters =
            if area.height >= HEADING && area.width >= 44.0 { ((area.width - 10.0) / 7.4) as usize } else { 0 };
        Tile {
            place: [
                percent(area.x, CANVAS.width),
                percent(area.y, CANVAS.height),
                percent(area.width, CANVAS.width),
                percent(area.height, CANVAS.height),
            ],
            href: self.page.href(url.as_str(), Anchor::Top),
            is_narrow: letters > 0 && letters < 3 * label.len().min(12),
            bar: (!is_frame).then(|| site.bar(ratio)),
            label: if letters > 0 {
                crate::support::text::shorten(&label, if label.len() > letters { letters - 1 } else { letters }).into()
            } else {
                String::new()
            },
            rate: if letters > 0 && !is_frame && area.height >= 2.0 * HEADING { ratio.rate() } else { String::new() },
            tooltip: format!("{path}: {} of {} ({ratio})", ratio.rate(), metric.key()),
        }
    }
}

/// Cuts `area` into rectangles of the given `sizes`, which add up to it, as square as a greedy choice allows.
fn squarify(mut sizes: &[f64], mut area: Area) -> Vec<Area> {
    let mut areas = Vec::with_capacity(sizes.len());
    while !sizes.is_empty() {
        let side = area.width.min(area.height);
        let worst_shape = |row: &[f64]| {
            let thickness = row.iter().sum::<f64>() / side;
            row.iter().map(|size| size / thickness.powi(2)).map(|shape| shape.max(1.0 / shape)).fold(0.0, f64::max)
        };
        let length = (1..sizes.len())
            .find(|&length| worst_shape(&sizes[..=length]) > worst_shape(&sizes[..length]))
            .unwrap_or(sizes.len());
        let (row, rest) = sizes.split_at(length);
        let thickness = row.iter().sum::<f64>() / side;
        let is_column = area.width >= area.height;
        let mut along = 0.0;
        for extent in row.iter().map(|size| size / thickness) {
            areas.push(if is_column {
                Area { y: area.y + along, width: thickness, height: extent, ..area }
            } else {
                Area { x: area.x + along, width: extent, height: thickness, ..area }
            });
            along += extent;
        }
        area = if is_column {
            Area { x: area.x + thickness, width: area.width - thickness, ..area }
        } else {
            Area { y: area.y + thickness, height: area.height - thickness, ..area }
        };
        sizes = rest;
    }
    areas
}
