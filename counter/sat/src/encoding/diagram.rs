//! A linear inequality as a reduced ordered BDD. Each node serves a whole interval of bounds (Abío,
//! Nieuwenhuis, Oliveras, Rodríguez-Carbonell and Mayer-Eichberger, 2012).

use std::collections::BTreeMap;

use worlds_base::{Budget, Stop};

use crate::Lit;
use crate::tuning::DIAGRAM_NODES;

/// A term of the sum. When its literal is false, so are those of the levels before `skip`.
pub(crate) struct Level {
    pub coefficient: i64,
    pub lit: Lit,
    pub skip: usize,
}

impl Level {
    /// A level for each term, with nothing known about how they are related.
    pub fn each(terms: &[(i64, Lit)]) -> Vec<Level> {
        let level = |(&(coefficient, lit), skip)| Level { coefficient, lit, skip };
        terms.iter().zip(1..).map(level).collect()
    }
}

/// Nodes 0 and 1 are false and true. Each later one is a literal, its high and its low child.
pub(crate) struct Diagram {
    nodes: Vec<(Lit, usize, usize)>,
    root: usize,
}

/// A node, and the bounds from `from` to `to` for which it is the answer.
#[derive(Clone, Copy)]
struct Answer {
    from: i64,
    to: i64,
    node: usize,
}

/// Beyond any bound, and far from overflow.
const INFINITY: i64 = i64::MAX / 2;

impl Diagram {
    /// The diagram of `Σ levels ≥ bound`, unless it is too large.
    pub fn new(levels: &[Level], bound: i64, budget: &Budget) -> Result<Option<Self>, Stop> {
        let mut totals = vec![0; levels.len() + 1];
        for (index, level) in levels.iter().enumerate().rev() {
            totals[index] = totals[index + 1] + level.coefficient;
        }
        let mut nodes: Vec<(Lit, usize, usize)> = Vec::new();
        let mut known: Vec<BTreeMap<i64, Answer>> = vec![BTreeMap::new(); levels.len()];
        let look_up = |known: &[BTreeMap<i64, Answer>], index: usize, bound: i64| match bound {
            ..=0 => Some(Answer { from: -INFINITY, to: 0, node: 1 }),
            _ if bound > totals[index] => {
                Some(Answer { from: totals[index] + 1, to: INFINITY, node: 0 })
            }
            _ => known[index]
                .range(bound..)
                .next()
                .map(|entry| *entry.1)
                .filter(|answer| answer.from <= bound),
        };
        let (mut pending, mut answers) = (vec![(0, bound)], 0);
        let root = loop {
            let Some(&(index, bound)) = pending.last() else {
                unreachable!("the root ends the loop")
            };
            if let Some(answer) = look_up(&known, index, bound) {
                pending.pop();
                if pending.is_empty() {
                    break answer.node;
                }
                continue;
            }
            let Level { coefficient, lit, skip } = levels[index];
            let answer = if skip == levels.len() {
                // What is left is a number in unary, and one of its digits is the answer.
                let digit = (bound - 1) / coefficient;
                nodes.push((levels[index + digit as usize].lit, 1, 0));
                Answer {
                    from: digit * coefficient + 1,
                    to: (digit + 1) * coefficient,
                    node: nodes.len() + 1,
                }
            } else {
                let goals = [(index + 1, bound - coefficient), (skip, bound)];
                let [Some(high), Some(low)] =
                    goals.map(|(index, bound)| look_up(&known, index, bound))
                else {
                    pending.extend(goals);
                    continue;
                };
                if high.node != low.node {
                    nodes.push((lit, high.node, low.node));
                }
                let node = if high.node == low.node { low.node } else { nodes.len() + 1 };
                Answer {
                    from: low.from.max(high.from + coefficient),
                    to: low.to.min(high.to + coefficient),
                    node,
                }
            };
            known[index].insert(answer.to, answer);
            answers += 1;
            if answers > DIAGRAM_NODES {
                return Ok(None);
            }
            if answers % 4096 == 0 {
                budget.check()?;
            }
        };
        Ok(Some(Diagram { nodes, root }))
    }

    /// The number of decision nodes.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The value of the root, from those of false and true and from `decide(lit, high, low)`.
    pub fn fold<T: Copy>(self, leaves: [T; 2], mut decide: impl FnMut(Lit, T, T) -> T) -> T {
        let mut values = leaves.to_vec();
        for (lit, high, low) in self.nodes {
            values.push(decide(lit, values[high], values[low]));
        }
        values[self.root]
    }
}
