//! The order on events as a Hasse diagram in DOT.

use std::io::{self, Write};

use worlds_base::{Diagnostic, Error};

use super::{Names, Space};
use crate::measure::{Measure, Order};

/// The most events that one node lists.
const MOST_LISTED: usize = 4;

impl Space {
    /// The order on events in DOT, with a node for each value and the more plausible above.
    pub fn hasse_diagram(&self) -> Result<String, Error> {
        let Ok(measure) = self.measure.as_deref() else {
            let error = Diagnostic::new("there is no order to draw");
            return Err(Error::DoesNotApply(error.help(self.why_undecided().unwrap_or_default())));
        };
        let mut text = Vec::new();
        write_hasse(&mut text, &Order::of(measure)?, measure, &self.names)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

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
