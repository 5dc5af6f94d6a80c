//! The order on events as a Hasse diagram in DOT.

use itertools::Itertools;
use worlds_base::{Diagnostic, Error};

use super::Space;
use crate::measure::Order;
use crate::tuning::MOST_LISTED;

impl Space {
    /// The order on events in DOT, with a node for each value and the more plausible above.
    pub fn hasse_diagram(&self) -> Result<String, Error> {
        let Ok(measure) = self.measure.as_deref() else {
            let error = Diagnostic::new("there is no order to draw");
            return Err(Error::DoesNotApply(error.help(self.why_undecided().unwrap_or_default())));
        };
        let order = Order::of(measure)?;
        let nodes = order.classes().into_iter().enumerate().map(|(node, events)| {
            let listed = events.iter().take(MOST_LISTED).map(|&event| self.names.show(event));
            let more = (events.len() > MOST_LISTED)
                .then(|| format!("and {} more", events.len() - MOST_LISTED));
            let value = measure.value(events[0]).map(|value| format!("Pl = {value}"));
            // Names hold neither quotes nor backslashes.
            format!("  {node} [label=\"{}\"]\n", listed.chain(more).chain(value).join("\\n"))
        });
        let edges =
            order.covers().into_iter().map(|(below, above)| format!("  {below} -> {above}\n"));
        let style = "  rankdir=BT\n  node [shape=box]\n  edge [dir=none]\n";
        Ok(format!("digraph plausibility {{\n{style}{}}}\n", nodes.chain(edges).join("")))
    }
}
