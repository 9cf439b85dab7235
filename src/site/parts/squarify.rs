//! The squarified layout of Bruls, Huizing and van Wijk.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Cuts `area` into rectangles of the given `sizes`, which add up to it, as square as a greedy choice allows.
pub fn squarify(mut sizes: &[f64], mut area: Area) -> Vec<Area> {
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

#[cfg(test)]
mod tests {
    use super::{Area, squarify};

    #[test]
    fn tiles_have_their_sizes_and_stay_inside() {
        let sizes = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
        let areas = squarify(&sizes, Area { x: 0.0, y: 0.0, width: 6.0, height: 4.0 });
        assert_eq!((areas.len(), areas[1]), (7, Area { x: 0.0, y: 2.0, width: 3.0, height: 2.0 }));
        let fits = |(area, size): (&Area, f64)| {
            (area.width * area.height - size).abs() < 1e-9
                && area.x + area.width < 6.001
                && area.y + area.height < 4.001
        };
        assert!(areas.iter().zip(sizes).all(fits));
    }
}
