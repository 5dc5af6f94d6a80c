//! The reader of c2d's layout: a header, then a line for each node, children first.

use worlds_base::Error;

use super::Reader;
use super::carrier::ALPHABET;
use crate::circuit::{CircuitBuilder, Gate};
use crate::{Lit, Node};

impl Reader<'_> {
    pub(super) fn c2d(&mut self) -> Result<(CircuitBuilder, Node), Error> {
        let announced = self.line.natural("the number of nodes")?;
        let header = self.line.clone();
        self.line.natural("the number of edges")?;
        let variables = self.line.variable_count()?;
        self.line.end_of_line()?;
        let mut builder = CircuitBuilder::new(variables);
        let mut nodes = Vec::new();
        let (mut lits, mut children) = (Vec::new(), Vec::new());
        while self.next_line()? {
            let (offset, line) = (self.line.offset(), &mut self.line);
            let mut decided = None;
            lits.clear();
            children.clear();
            let kind = line.word();
            // Our carrier comes first, after the true nodes of its alphabet.
            let is_carrier = kind == Some("A") && nodes == [Node::TRUE; ALPHABET.len()];
            let mut spelled = Vec::new();
            match kind {
                Some("L") => {
                    lits.push(line.literal(variables)?.ok_or_else(|| line.expected("a literal"))?);
                }
                Some("O") => decided = line.literal(variables)?.map(Lit::var),
                Some("A") => {}
                _ => return Err(line.expected("`L`, `A` or `O`").into()),
            }
            for _ in 0..if kind == Some("L") { 0 } else { line.natural("the number of children")? }
            {
                let number = line.natural("a child")?;
                spelled.extend(is_carrier.then_some(number));
                let Some(&child) = nodes.get(number) else {
                    return Err(line.error("a child must come before its parent").into());
                };
                match builder.gate(child) {
                    Gate::And(&[lit], []) if kind == Some("A") => lits.push(lit),
                    _ => children.push(child),
                }
            }
            line.end_of_line()?;
            if is_carrier {
                self.carrier(spelled.into_iter())?;
            }
            let node = if kind == Some("O") {
                builder.or(&children)
            } else {
                builder.and(&lits, &children)
            };
            nodes.push(self.record(node, offset, decided));
        }
        match nodes.last() {
            Some(&root) if nodes.len() == announced => Ok((builder, root)),
            _ => {
                let message =
                    format!("the header announces {announced} nodes, and {} follow", nodes.len());
                Err(header
                    .error(message)
                    .help("the last node is the root: is the file complete?")
                    .into())
            }
        }
    }
}
