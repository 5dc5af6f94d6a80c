//! The weight of the facts about names at one peak, and the beliefs that follow from them.

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use worlds_base::{Meter, Wide};
use worlds_language::syntax::{claims, is_ground};
use worlds_language::{Formula, Pred, Term};

use super::coincidences::{Edge, Partition, TermGraph};
use super::extension::Law;
use super::network::{BayesianNetwork, LOG_SIZE, Weighed};
use super::typical::{Presence, Typical};
use crate::halt::{Attempt, Obstacle, ensure};
use crate::logic::{Meaning, Scope, slot};
use crate::model::AtomSource;
use crate::optimum::Reading;
use crate::question::Question;
use crate::tuning::LARGEST_FACTOR;

/// What is needed to weigh facts at one peak.
#[derive(Clone, Copy)]
pub struct FactWeigher<'a> {
    pub question: &'a Question<'a>,
    pub typical: Typical<'a>,
    /// The element of each pinned name.
    pub pinned: &'a Scope,
    /// The slot formulas about pinned names alone.
    pub sentences: &'a [Formula],
}

impl FactWeigher<'_> {
    /// The weight of some facts, less its power of N, with the belief in each query given them. The
    /// result is `None` if the facts have no positive probability at this peak.
    pub fn weigh(
        self,
        facts: &[&Formula],
        queries: &[&Formula],
        meter: &mut Meter,
    ) -> Attempt<Option<Weighed>> {
        let mut terms = IndexSet::new();
        for formula in facts.iter().chain(queries) {
            if let Formula::Distinct(names) = formula {
                terms.extend(names.iter().copied().map(Term::Const));
            }
            formula.visit_terms(&mut |term| terms.extend(is_ground(term).then(|| term.clone())));
        }
        terms.retain(|term| !self.pinned.contains_key(term));
        let applications = terms.iter().filter_map(|term| match term {
            Term::Apply(function, argument) => Some(Formula::Atom(
                self.question.prepared.graph(*function),
                vec![argument[0].clone(), term.clone()],
            )),
            _ => None,
        });
        let applications = applications.collect_vec();
        let facts = facts.iter().copied().chain(&applications).collect_vec();

        let graph = self.graph(&terms, &facts);
        let (mut order, mut partitions) = graph.leading()?;
        loop {
            let found =
                self.weigh_partitions(&terms, &partitions, (&facts, queries), order, meter)?;
            if found.is_some() || !self.pinned.is_empty() || !self.typical.is_clear_cut() {
                return Ok(found);
            }
            // The facts may make names coincide. That costs a factor of N, and anything else far more.
            (order, partitions) = (order - 1, graph.merges(&partitions));
            if partitions.is_empty() {
                return Ok(None);
            }
        }
    }

    /// The same, over the ways for the terms to coincide that have one order of N.
    fn weigh_partitions(
        self,
        terms: &IndexSet<Term>,
        partitions: &[Partition],
        (facts, queries): (&[&Formula], &[&Formula]),
        order: i64,
        meter: &mut Meter,
    ) -> Attempt<Option<Weighed>> {
        let mut parts = Vec::new();
        for partition in partitions {
            parts.extend(self.weigh_partition(terms, partition, (facts, queries), order, meter)?);
        }
        let weight: [Wide; 3] = std::array::from_fn(|i| {
            parts.iter().fold(Wide::ZERO, |sum, part| sum + part.weight[i])
        });
        // Facts that need an edge which they do not state leave the leading order unknown.
        if weight[1] < Wide::new(1.0, -LOG_SIZE / 2) {
            return Ok(None);
        }
        let belief = |query: usize| {
            parts.iter().try_fold([0.0; 3], |sum, part| {
                let belief = part.beliefs[query]?;
                Some(std::array::from_fn(|i| {
                    sum[i] + belief[i] * (part.weight[i] / weight[i]).to_f64()
                }))
            })
        };
        let order = order + self.typical.model().form.pinned.len() as i64;
        let are_apart = partitions.iter().all(|partition| partition.iter().all_unique());
        Ok(Some(Weighed {
            weight,
            order,
            are_apart,
            beliefs: (0..queries.len()).map(belief).collect(),
        }))
    }

    fn graph(&self, terms: &IndexSet<Term>, facts: &[&Formula]) -> TermGraph<'_> {
        let (mut equal, mut distinct, mut edges) =
            (UnionFind::new(terms.len()), Vec::new(), Vec::new());
        let pair = |a: &Term, b: &Term| Some([terms.get_index_of(a)?, terms.get_index_of(b)?]);
        let sparse = self.sparse_relations();
        for fact in facts {
            match fact {
                Formula::Equal(a, b) if let Some([a, b]) = pair(a, b) => drop(equal.union(a, b)),
                Formula::Not(inner) if let Formula::Equal(a, b) = &**inner => {
                    distinct.extend(pair(a, b).map(Vec::from))
                }
                Formula::Distinct(names) => {
                    distinct.push(
                        names
                            .iter()
                            .filter_map(|&name| terms.get_index_of(&Term::Const(name)))
                            .collect(),
                    );
                }
                Formula::Atom(pred, arguments)
                    if let Some(&(_, pattern)) = sparse.iter().find(|entry| entry.0 == *pred) =>
                {
                    let may_loop = self.has_many_loops(*pred);
                    edges.extend(pair(&arguments[0], &arguments[1]).map(|ends| Edge {
                        pattern,
                        ends,
                        may_loop,
                    }));
                }
                _ => {}
            }
        }
        let classes = equal.into_labeling();
        let first = classes
            .iter()
            .enumerate()
            .map(|(term, &class)| (class, term))
            .into_grouping_map()
            .min();
        TermGraph {
            model: self.typical.model(),
            finest: classes.iter().map(|class| first[class]).collect(),
            distinct,
            edges,
        }
    }

    /// The relations that hold only of edges, each with its predicate in the normal form.
    fn sparse_relations(self) -> Vec<(Pred, Pred)> {
        let (typical, model) = (self.typical, self.typical.model());
        let binary =
            model.form.meanings.iter().enumerate().filter_map(|(pattern, meaning)| match meaning {
                Meaning::Atom(pred, terms)
                    if model.is_sparse() && terms[..] == [slot(0), slot(1)] =>
                {
                    Some((*pred, Pred(pattern)))
                }
                _ => None,
            });
        let is_sparse = |&(_, pattern): &(Pred, Pred)| {
            let AtomSource::Group { number, bit, .. } = model.source(pattern, &[0, 1]) else {
                return false;
            };
            let pairs = typical.cells().cartesian_product(typical.cells());
            let mut settings = pairs.flat_map(|(a, b)| typical.possibilities(number, &[a, b]));
            settings.all(|setting| setting.is_edge || setting.entry.bits >> bit & 1 == 0)
        };
        binary.filter(is_sparse).collect()
    }

    /// Whether a relation relates many elements to themselves, so that a loop costs no factor of N.
    fn has_many_loops(self, relation: Pred) -> bool {
        let (typical, model) = (self.typical, self.typical.model());
        let meaning = Meaning::Atom(relation, vec![slot(0), slot(0)]);
        let pred =
            Pred(model.form.meanings.get_index_of(&meaning).expect("each pattern has a predicate"));
        let mut numerous = typical.cells().filter(|&cell| typical.is_numerous(cell));
        numerous.any(|cell| match model.source(pred, &[0]) {
            AtomSource::Group { number, bit, .. } => {
                (typical.possibilities(number, &[cell])).any(|setting| {
                    setting.presence == Presence::Firm && setting.entry.bits >> bit & 1 == 1
                })
            }
            _ => model.cells[cell].truths[pred.0] == Some(true),
        })
    }

    fn weigh_partition(
        self,
        terms: &IndexSet<Term>,
        partition: &Partition,
        (facts, queries): (&[&Formula], &[&Formula]),
        order: i64,
        meter: &mut Meter,
    ) -> Attempt<Option<Weighed>> {
        let elements: IndexSet<usize> = partition.iter().copied().collect();
        let mut scope = self.pinned.clone();
        scope.extend(
            terms
                .iter()
                .cloned()
                .zip(partition.iter().flat_map(|first| elements.get_index_of(first)).map(slot)),
        );
        let mut form = self.typical.model().form.clone();
        let mut known = self.sentences.to_vec();
        for fact in facts {
            known.extend(claims(form.lower(fact, &scope)?));
        }
        // A query that cannot be lowered is left in doubt.
        let lowered = queries.iter().map(|query| form.lower(query, &scope).ok()).collect_vec();
        let asked = lowered.iter().flatten().cloned().collect_vec();

        let law = Law { typical: self.typical, form: &form, options: self.question.options };
        let mut network = BayesianNetwork::new(law, elements.len(), &known, &asked, meter)?;
        self.price_pinned_tuples(&mut network, meter)?;
        let Some(Weighed { weight, order: elements, are_apart, beliefs }) =
            network.count(&known, &asked, meter)?
        else {
            return Ok(None);
        };
        let mut beliefs = beliefs.into_iter();
        Ok(Some(Weighed {
            weight: weight.map(|weight| weight * Wide::new(1.0, LOG_SIZE * (elements - order))),
            order,
            are_apart,
            beliefs: lowered
                .iter()
                .map(|query| query.as_ref().and_then(|_| beliefs.next()?))
                .collect(),
        }))
    }

    /// A tuple of pinned names adds to a count like any other, and pays the same multiplier.
    fn price_pinned_tuples(self, network: &mut BayesianNetwork, meter: &mut Meter) -> Attempt<()> {
        let Typical { search, peak, .. } = self.typical;
        for (number, constraint) in search.program(Reading::Sharp).constraints.iter().enumerate() {
            let named = constraint.comparison.iter().flat_map(|comparison| &comparison.named);
            for (place, formula) in named.map(|named| &named.formula).enumerate() {
                let logarithms = Reading::ALL.map(|reading| {
                    let (program, multiplier) =
                        (search.program(reading), peak[reading].multipliers[number]);
                    let comparison = program.constraints[number].comparison.as_ref();
                    let shifts = comparison.expect("the readings have the same constraints").named
                        [place]
                        .shifts;
                    -multiplier.abs()
                        * shifts[usize::from(multiplier < 0.0)]
                        * program.weight
                        * program.size
                });
                if logarithms[1].abs() > LARGEST_FACTOR {
                    ensure(*formula == Formula::Bool(true), Obstacle::FiniteClass)?;
                } else if let Some(signal) = network.signal(formula, meter)? {
                    network.weigh(signal, logarithms.map(|logarithm| Wide::from(logarithm.exp())));
                }
            }
        }
        Ok(())
    }
}
