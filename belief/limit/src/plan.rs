//! A query as a combination of questions to independent parts.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_language::{Formula, Statement, independent_groups};

use super::parts::{Group, Parts};
use super::{Basis, Limit, Verdict};
use worlds_language::syntax::leaves;

/// The significant digits that survive the arithmetic on beliefs.
const DIGITS: usize = 13;

/// The most lines of explanation that are kept from the parts.
const MAX_LINES: usize = 12;

/// A closed formula, and the components that its belief depends on.
pub struct Question {
    pub formula: Formula,
    pub components: Vec<usize>,
}

/// How a query's belief follows from those of its questions.
pub struct Plan {
    pub questions: Vec<Question>,
    root: Node,
}

/// The children of a node are independent events.
enum Node {
    Ask(usize),
    Not(Box<Node>),
    All(Vec<Node>),
    Same(Box<[Node; 2]>),
}

impl Plan {
    pub fn new(query: &Formula, parts: &Parts) -> Self {
        let leaves = leaves(query);
        let groups = parts.groups(&leaves);
        let labelled = groups.iter().enumerate().flat_map(|(label, group)| {
            group.formulas.iter().map(|&leaf| leaves[leaf]).zip(std::iter::repeat(label))
        });
        let mut planner = Planner { group_of: labelled.collect(), groups, questions: Vec::new() };
        Plan { root: planner.plan(query), questions: planner.questions }
    }

    /// The whole query as one question, which also takes in the `extra` components.
    pub fn merged(&self, query: &Formula, extra: &[usize]) -> Self {
        let own = self.questions.iter().flat_map(|question| &question.components);
        let components = own.chain(extra).copied().sorted().dedup().collect();
        Plan {
            questions: vec![Question { formula: query.clone(), components }],
            root: Node::Ask(0),
        }
    }

    /// The limit of the query, given that of each question. At most one of those may oscillate or
    /// depend on the tolerances for the result to say so.
    pub fn combine(&self, query: &Statement, answers: &[&Limit]) -> Limit {
        if let [only] = answers {
            return Limit { query: query.text(), ..(*only).clone() };
        }
        let unsettled = answers.iter().filter(|a| a.verdict != Verdict::Value).collect_vec();
        let is_exact = |a: &&Limit| a.verdict != Verdict::Value || a.lower == a.upper;
        let verdict = match unsettled[..] {
            [] => Verdict::Value,
            [only] if answers.iter().all(is_exact) => only.verdict,
            _ => Verdict::Unknown,
        };
        let range = |i: usize| match answers[i] {
            // What was seen of a limit that does not exist is no bound on it.
            answer if verdict == Verdict::Unknown && answer.varies() => [0.0, 1.0],
            answer => [answer.lower.unwrap_or(0.0), answer.upper.unwrap_or(1.0)],
        };
        let [lower, upper] = self.root.range(&range).map(rounded);
        let verdict = if lower == upper { Verdict::Value } else { verdict };
        let basis = answers.iter().filter_map(|answer| answer.basis).max();
        let estimate = self.root.range(&|i| [answers[i].estimate.unwrap_or(range(i)[0]); 2])[0];
        let mut limit =
            Limit::range(query, verdict, basis.unwrap_or(Basis::DirectInference), lower, upper);
        limit.estimate = (verdict == Verdict::Value).then(|| rounded(estimate));
        limit.basis = limit.basis.filter(|_| verdict != Verdict::Unknown);
        if verdict == Verdict::Unknown && basis == Some(Basis::Extrapolation) {
            // Only proved bounds may be reported without a verdict.
            let proved = |i: usize| if answers[i].basis == basis { [0.0, 1.0] } else { range(i) };
            [limit.lower, limit.upper] = self.root.range(&proved).map(|end| Some(rounded(end)));
        }
        let kept =
            answers.iter().filter(|a| verdict != Verdict::Value || a.verdict == Verdict::Value);
        limit.notes = kept.flat_map(|answer| answer.notes.clone()).unique().collect();
        limit.explanation =
            answers.iter().flat_map(|a| a.explanation.clone()).unique().take(MAX_LINES).collect();
        limit.explanation.push(format!(
            "The query spans {} independent parts of the knowledge base, whose beliefs multiply.",
            answers.len()
        ));
        limit
    }
}

fn rounded(belief: f64) -> f64 {
    format!("{belief:.DIGITS$e}").parse().unwrap_or(belief)
}

impl Node {
    fn range(&self, of_question: &impl Fn(usize) -> [f64; 2]) -> [f64; 2] {
        match self {
            Node::Ask(i) => of_question(*i),
            Node::Not(inner) => {
                let [lower, upper] = inner.range(of_question);
                [1.0 - upper, 1.0 - lower]
            }
            Node::All(parts) => {
                let ranges = parts.iter().map(|part| part.range(of_question));
                ranges.fold([1.0; 2], |[a, b], [c, d]| [a * c, b * d])
            }
            Node::Same(sides) => {
                let [left, right] = sides.each_ref().map(|side| side.range(of_question));
                let corners = left.into_iter().cartesian_product(right);
                let values = corners.map(|(p, q)| p * q + (1.0 - p) * (1.0 - q));
                values.fold([1.0, 0.0], |[least, most], value| [value.min(least), value.max(most)])
            }
        }
    }
}

struct Planner<'a> {
    group_of: FxHashMap<&'a Formula, usize>,
    groups: Vec<Group>,
    questions: Vec<Question>,
}

impl Planner<'_> {
    fn groups(&self, formula: &Formula) -> BTreeSet<usize> {
        leaves(formula).into_iter().map(|leaf| self.group_of[leaf]).collect()
    }

    fn plan(&mut self, formula: &Formula) -> Node {
        self.divide(formula).unwrap_or_else(|| {
            let components =
                self.groups(formula).into_iter().flat_map(|g| self.groups[g].components.clone());
            let components = components.sorted().collect();
            self.questions.push(Question { formula: formula.clone(), components });
            Node::Ask(self.questions.len() - 1)
        })
    }

    /// A plan of several questions, if the formula has independent pieces.
    fn divide(&mut self, formula: &Formula) -> Option<Node> {
        let not = |node| Node::Not(Box::new(node));
        match formula {
            Formula::Not(inner) => self.divide(inner).map(not),
            Formula::And(parts) => {
                let pieces = self.pieces(parts)?.into_iter();
                Some(Node::All(pieces.map(|piece| self.plan(&Formula::all(piece))).collect()))
            }
            Formula::Or(parts) => {
                let pieces = self.pieces(parts)?.into_iter();
                Some(not(Node::All(
                    pieces.map(|piece| not(self.plan(&Formula::any(piece)))).collect(),
                )))
            }
            Formula::Iff(a, b) if self.groups(a).is_disjoint(&self.groups(b)) => {
                Some(Node::Same(Box::new([self.plan(a), self.plan(b)])))
            }
            _ => None,
        }
    }

    /// The formulas in two or more sets that share no group, if they can be so divided.
    fn pieces(&self, formulas: &[Formula]) -> Option<Vec<Vec<Formula>>> {
        let pieces = independent_groups(formulas.iter().map(|f| self.groups(f)));
        let formulas = |piece: &Vec<usize>| piece.iter().map(|&i| formulas[i].clone()).collect();
        (pieces.len() > 1).then(|| pieces.iter().map(formulas).collect())
    }
}
