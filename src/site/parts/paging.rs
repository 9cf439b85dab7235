//! Where a page of a long table is among the others.

use crate::site::view::table::PageLink;

/// Links to the first and last page, the neighbours, and pages 10, 100 and so on away. Linking every page from every
/// other would take quadratic space.
pub fn page_links(urls: &[String], current: usize) -> Vec<PageLink> {
    let is_linked = |page: &usize| {
        let distance = page.abs_diff(current);
        distance < 5 || distance == 10usize.pow(distance.ilog10()) || [0, urls.len() - 1].contains(page)
    };
    let link = |page: usize| PageLink {
        page,
        name: urls[page].rsplit('/').next().unwrap_or_default().into(),
        follows_gap: page > 0 && !is_linked(&(page - 1)),
    };
    (0..urls.len()).filter(is_linked).map(link).collect()
}
