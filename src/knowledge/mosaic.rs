//! Plots of a typical world: a square for each relation, with a tile for each pair of classes.

use itertools::Itertools;
use worlds_base::plot::{Axis, Chart, Scale, Tile};
use worlds_limit::TypicalWorld;

/// A panel for each relation. The sides of a tile are the shares of its classes, and its shade is the
/// density between them, relative to the highest.
pub fn mosaics(world: &TypicalWorld) -> impl Iterator<Item = Chart> {
    let ends = world.classes.iter().scan(0.0, |end, (_, share)| {
        let start = std::mem::replace(end, *end + share);
        Some(start..*end)
    });
    let ends = ends.collect_vec();
    world.relations.iter().map(move |(name, is_sparse, rows)| {
        let highest = rows.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
        let tile = |(from, to): (usize, usize)| Tile {
            x: ends[from].clone(),
            y: ends[to].clone(),
            shade: rows[from][to] / highest,
            label: format!("{}→{}: {:.3}", from + 1, to + 1, rows[from][to]),
        };
        let key = world.classes.iter().zip(1..).map(|((class, _), number)| {
            let members =
                class.as_ref().map_or("unnamed".into(), |it| it.to_string().replace('`', ""));
            format!("{number}: {members}")
        });
        let measure = if *is_sparse { "links from each element" } else { "density" };
        let axis = |title| Axis { covers: vec![0.0, 1.0], ..Axis::new(title, Scale::Linear) };
        Chart {
            title: format!("{name} in a typical world: {measure}"),
            x: axis("first argument, by share of the elements"),
            y: axis("second argument"),
            tiles: (0..ends.len()).cartesian_product(0..ends.len()).map(tile).collect(),
            key: key.collect(),
            ..Chart::default()
        }
    })
}
