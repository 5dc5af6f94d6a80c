//! The order on events as a Hasse diagram in DOT.

use std::io::{self, Write};

use super::Names;
use crate::measure::{Measure, Order};

/// The most events that one node lists.
const MOST_LISTED: usize = 4;

/// Draws `order`, that of `measure`, with a node for each value and the more plausible above.
pub fn write_hasse(
    out: &mut dyn Write,
    order: &Order,
    measure: &dyn Measure,
    names: &Names,
) -> io::Result<()> {
    writeln!(out, "digraph plausibility {{\n  rankdir=BT\n  node [shape=box]\n  edge [dir=none]")?;
    for (node, events) in order.classes().iter().enumerate() {
        let mut lines: Vec<String> =
            events.iter().take(MOST_LISTED).map(|&e| names.show(e)).collect();
        if events.len() > MOST_LISTED {
            lines.push(format!("and {} more", events.len() - MOST_LISTED));
        }
        lines.extend(measure.value(events[0]).map(|value| format!("Pl = {value}")));
        // Names hold neither quotes nor backslashes.
        writeln!(out, "  {node} [label=\"{}\"]", lines.join("\\n"))?;
    }
    for (below, above) in order.covers() {
        writeln!(out, "  {below} -> {above}")?;
    }
    writeln!(out, "}}")
}
