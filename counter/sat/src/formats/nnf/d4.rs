//! The reader of d4's layout: lines for nodes, and for arcs that carry literals, in any order.

use rustc_hash::FxHashMap;
use worlds_base::{Diagnostic, Error};

use super::Reader;
use super::carrier::ALPHABET;
use crate::circuit::CircuitBuilder;
use crate::lists::Lists;
use crate::tuning::MAX_VARIABLES;
use crate::{Lit, Node};

/// A node of a d4 file. Its arcs are a linked list.
struct Declared {
    kind: u8,
    offset: usize,
    last_arc: Option<u32>,
    has_parent: bool,
}

struct Arc {
    target: u32,
    previous: Option<u32>,
    offset: u32,
}

/// The graph of a d4 file, with its nodes in the order of their first mention.
#[derive(Default)]
struct Graph {
    nodes: Vec<Declared>,
    arcs: Vec<Arc>,
    /// Indexed by arc.
    labels: Lists<Lit>,
    /// Most files number their nodes 1, 2, 3 and so on, which needs no table. This holds the places
    /// of any other nodes.
    places: FxHashMap<usize, u32>,
    in_order: usize,
}

impl Graph {
    fn find(&self, id: usize) -> Option<usize> {
        id.checked_sub(1)
            .filter(|&place| place < self.in_order)
            .or_else(|| self.places.get(&id).map(|&p| p as usize))
    }

    fn mention(&mut self, id: usize, offset: usize) -> usize {
        self.find(id).unwrap_or_else(|| {
            let place = self.nodes.len();
            if place == self.in_order && id == place + 1 {
                self.in_order = id;
            } else {
                self.places.insert(id, place as u32);
            }
            self.nodes.push(Declared { kind: 0, offset, last_arc: None, has_parent: false });
            place
        })
    }

    fn arcs_from(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].last_arc, |&arc| self.arcs[arc as usize].previous)
            .map(|arc| arc as usize)
    }
}

impl Reader<'_> {
    pub(super) fn d4(&mut self, variables: Option<usize>) -> Result<(CircuitBuilder, Node), Error> {
        let mut graph = self.graph(variables.unwrap_or(MAX_VARIABLES))?;
        let at =
            |node: &Declared, message| self.source.error(node.offset..node.offset + 1, message);
        for node in &graph.nodes {
            match node.kind {
                0 => return Err(at(node, "this arc names a node that is never declared").into()),
                b't' | b'f' if node.last_arc.is_some() => {
                    return Err(at(node, "an arc leaves this constant").into());
                }
                _ => {}
            }
        }
        let Some(root) = graph.find(1).filter(|&root| !graph.nodes[root].has_parent) else {
            return Err(Diagnostic::new(format!(
                "node 1 is not the root of {}",
                self.source.name()
            ))
            .help("it must exist, and no arc may lead to it; for Ganak, run its ddnnf-cleanup")
            .into());
        };
        // Our carrier comes last, after the true nodes of its alphabet.
        let last = graph.nodes.len() - 1;
        if let Some(first) = last.checked_sub(ALPHABET.len())
            && graph.nodes[first..last].iter().all(|node| node.kind == b't')
            && (graph.nodes[last].kind, graph.nodes[last].has_parent) == (b'a', false)
        {
            let places = graph.arcs_from(last).map(|arc| graph.arcs[arc].target as usize);
            let places: Vec<_> = places.map(|place| place.wrapping_sub(first)).collect();
            if self.carrier(places.into_iter().rev())? {
                graph.nodes[last].last_arc = None;
            }
        }
        let highest = graph.labels.items().iter().max().map_or(0, |lit| lit.var().index() + 1);
        let stated = self.annotations.stated_variables.filter(|&stated| stated >= highest);
        let variables = variables.or(stated).unwrap_or_else(|| {
            let variables = highest.max(self.annotations.variables());
            self.annotations.notes.push(format!(
                "d4's format does not state the number of variables, so {variables}, the highest \
                 mentioned, is taken"
            ));
            variables
        });
        self.build(&graph, root, CircuitBuilder::new(variables))
    }

    fn graph(&mut self, variables: usize) -> Result<Graph, Error> {
        let (mut graph, mut lits) = (Graph::default(), Vec::new());
        while self.next_line()? {
            let (offset, line) = (self.line.offset(), &mut self.line);
            if let Some(kind @ (b'o' | b'a' | b't' | b'f')) = line.peek() {
                line.take(|c| c == char::from(kind));
                let place = graph.mention(line.natural("the number of a node")?, offset);
                let node = &mut graph.nodes[place];
                if node.kind != 0 {
                    return Err(line.error("this node is declared twice").into());
                }
                (node.kind, node.offset) = (kind, offset);
                if line.peek().is_some() && line.integer("0")? != 0 {
                    return Err(line
                        .expected("0")
                        .help("d4's -drat layout is not supported")
                        .into());
                }
            } else {
                let from =
                    graph.mention(line.natural("a node, an arc or the header `nnf`")?, offset);
                let to = graph.mention(line.natural("the node that the arc leads to")?, offset);
                while let Some(lit) = line.literal(variables)? {
                    lits.push(lit);
                }
                graph.labels.push(lits.drain(..));
                graph.nodes[to].has_parent = true;
                let previous = graph.nodes[from].last_arc.replace(graph.arcs.len() as u32);
                graph.arcs.push(Arc { target: to as u32, previous, offset: offset as u32 });
            }
            line.end_of_line()?;
        }
        Ok(graph)
    }

    /// Builds what `root` reaches, depth first.
    fn build(
        &mut self,
        graph: &Graph,
        root: usize,
        mut builder: CircuitBuilder,
    ) -> Result<(CircuitBuilder, Node), Error> {
        let mut built: Vec<Option<Node>> = vec![None; graph.nodes.len()];
        let mut entered = vec![false; built.len()];
        let mut path = vec![(root, graph.nodes[root].last_arc)];
        let (mut lits, mut children) = (Vec::new(), Vec::new());
        while let Some((place, next)) = path.last_mut() {
            if let Some(arc) = next.map(|arc| &graph.arcs[arc as usize]) {
                *next = arc.previous;
                let (target, offset) = (arc.target as usize, arc.offset as usize);
                if !std::mem::replace(&mut entered[target], true) {
                    path.push((target, graph.nodes[target].last_arc));
                } else if built[target].is_none() {
                    return Err(self
                        .source
                        .span(offset..offset)
                        .error("this arc closes a cycle")
                        .into());
                }
                continue;
            }
            let (place, declared) = (*place, &graph.nodes[*place]);
            path.pop();
            if place.is_multiple_of(1 << 14) {
                self.budget.check()?;
            }
            lits.clear();
            children.clear();
            for arc in graph.arcs_from(place) {
                let Arc { target, offset, .. } = graph.arcs[arc];
                let child = built[target as usize].expect("children are built first");
                if declared.kind == b'o' {
                    children.push(self.record(
                        builder.and(&graph.labels[arc], &[child]),
                        offset as usize,
                        None,
                    ));
                } else {
                    lits.extend(&graph.labels[arc]);
                    children.push(child);
                }
            }
            let node = match declared.kind {
                b'o' | b'f' => builder.or(&children),
                _ => builder.and(&lits, &children),
            };
            built[place] = Some(self.record(node, declared.offset, None));
        }
        if let unreached @ 1.. = graph
            .nodes
            .iter()
            .zip(&built)
            .filter(|(node, built)| built.is_none() && node.last_arc.is_some())
            .count()
        {
            self.annotations
                .notes
                .push(format!("gates that node 1, the root, does not reach: {unreached}"));
        }
        Ok((builder, built[root].expect("the root is built last")))
    }
}
