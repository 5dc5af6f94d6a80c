//! Direct inference: bounds on a belief that hold at every size, at any arity.
//!
//! Two theorems, in [`class`] and [`exchange`], turn a statistic into the probability of its target
//! for named individuals. Each holds given any event that leaves some symbols unmentioned, so a
//! query is split on the target and what remains of it is bounded in turn. A target of belief 1 is
//! added to the knowledge base, and the theorems are tried again.

mod class;
mod exchange;
mod knowledge;
mod rule;

use std::collections::BTreeSet;

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::number::short_form;
use worlds_base::{Budget, Stop};
use worlds_compiler::{Formula, Symbol, Theory, independent_groups};

use super::Options;
use super::statistic::{Interval, signed};
use super::syntax::{both, either, is_connective, leaves};
use super::wording::{lines, quote};
use knowledge::Knowledge;
pub use knowledge::Support;
use rule::{Application, Rule};

/// How many targets one query may be split on.
const MAX_SPLITS: usize = 64;

/// What holds of a belief at every size that has a world, once the tolerances are small.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// If it is empty, there is no world.
    pub interval: Interval,
    /// The reasons. Their doubt is already in the interval.
    pub support: Support,
}

impl Bounds {
    fn trivial() -> Self {
        Bounds { interval: Interval::UNIT, support: Support::default() }
    }

    fn new(interval: &Interval, mut support: Support) -> Self {
        Bounds { interval: interval.widen(&std::mem::take(&mut support.doubt)), support }
    }

    fn tighten(&mut self, other: Bounds) {
        let meet = self.interval.meet(&other.interval);
        if meet == other.interval && meet != self.interval {
            *self = other;
        } else if meet != self.interval {
            self.interval = meet;
            self.support.add(&other.support);
        }
    }
}

/// Leave to take a statistic as the probability of its target.
#[derive(Clone)]
struct Licence {
    /// It holds given any event that mentions none of these.
    varied: BTreeSet<Symbol>,
    support: Support,
    inherited: bool,
}

/// Bounds for each query of a theory whose statements are split into claims. Each query may take
/// `steps`, and keeps what it has found when they or the budget run out.
pub fn solve(theory: &Theory, options: &Options, steps: u64, budget: &Budget) -> Vec<Bounds> {
    let Ok(knowledge) = Knowledge::new(theory, budget) else {
        return vec![Bounds::trivial(); theory.queries.len()];
    };
    let rules = rule::rules(theory, options);
    let mut reasoner = Reasoner::new(knowledge, &rules);
    let answer = |query: &Formula| {
        reasoner.knowledge.budget = budget.with_steps(steps);
        let mut best = Bounds::trivial();
        reasoner.answer(query, &mut best).ok();
        best
    };
    theory.queries.iter().map(|query| &query.formula).map(answer).collect()
}

struct Reasoner<'a> {
    knowledge: Knowledge<'a>,
    rules: &'a [Rule<'a>],
    /// Symbols that logic ties together have one topic.
    topics: FxHashMap<Symbol, usize>,
    bounds: FxHashMap<Formula, Bounds>,
    licences: FxHashMap<(usize, Formula, Formula, Formula), Vec<Licence>>,
}

impl<'a> Reasoner<'a> {
    fn new(knowledge: Knowledge<'a>, rules: &'a [Rule<'a>]) -> Self {
        let statements = knowledge.theory.statements.iter().zip(&knowledge.symbols);
        let tied = statements
            .filter(|(statement, _)| match &statement.formula {
                Formula::Compare(comparison) => comparison.tolerance.is_none(),
                _ => true,
            })
            .map(|(_, symbols)| symbols.iter().copied().filter(|s| !is_constant(s)).collect())
            .collect_vec();
        let mut topics = FxHashMap::default();
        for (topic, group) in independent_groups(&tied).into_iter().enumerate() {
            topics.extend(group.iter().flat_map(|&i| &tied[i]).map(|&symbol| (symbol, topic)));
        }
        let (bounds, licences) = Default::default();
        Reasoner { knowledge, rules, topics, bounds, licences }
    }

    fn answer(&mut self, query: &Formula, best: &mut Bounds) -> Result<(), Stop> {
        self.knowledge.focus(query);
        loop {
            self.bounds.clear();
            self.licences.clear();
            self.improve(query, 0, best)?;
            if best.interval.is_settled() || !self.chain()? {
                return Ok(());
            }
        }
    }

    /// Draws the conclusion of every default that applies. False if none is new.
    fn chain(&mut self) -> Result<bool, Stop> {
        let (possible, mut progress) = (self.knowledge.possible()?, false);
        for rule in self.rules {
            let Some(truth) = rule.default else { continue };
            let Knowledge { terms, budget, .. } = &self.knowledge;
            for application in rule.applications(terms, &possible, budget)? {
                let Some(licence) = self.licences(&application)?.into_iter().next() else {
                    continue;
                };
                let mut support = self.explain(&application, licence);
                support.doubt += (&rule.bounds.upper - &rule.bounds.lower).max(RBig::ZERO);
                progress |= self.knowledge.conclude(&signed(application.target, truth), support)?;
            }
        }
        Ok(progress)
    }

    fn bound(&mut self, query: &Formula, splits: usize) -> Result<Bounds, Stop> {
        if !self.bounds.contains_key(query) {
            let mut best = Bounds::trivial();
            self.improve(query, splits, &mut best)?;
            self.bounds.insert(query.clone(), best);
        }
        Ok(self.bounds[query].clone())
    }

    fn improve(&mut self, query: &Formula, splits: usize, best: &mut Bounds) -> Result<(), Stop> {
        if let Some((truth, support)) = self.decide(&[], query)? {
            best.tighten(Bounds::new(&Interval::certain(truth), support));
        }
        if best.interval.is_settled() || splits == MAX_SPLITS {
            return Ok(());
        }
        for application in self.candidates(query)? {
            for licence in self.licences(&application)? {
                best.tighten(self.split(query, &application, licence, splits)?);
                if best.interval.is_settled() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The truth of a formula, if it follows from what is known and `assumed`.
    fn decide(
        &mut self,
        assumed: &[&Formula],
        formula: &Formula,
    ) -> Result<Option<(bool, Support)>, Stop> {
        if let Formula::Bool(truth) = formula {
            return Ok(Some((*truth, Support::default())));
        }
        for truth in [true, false] {
            if let Some(support) = self.knowledge.prove(assumed, &signed(formula.clone(), truth))? {
                return Ok(Some((truth, support)));
            }
        }
        Ok(None)
    }

    /// The applications whose target could bear on the query, the likeliest first.
    fn candidates(&self, query: &Formula) -> Result<Vec<Application<'a>>, Stop> {
        let topics = |formula: &Formula| -> BTreeSet<_> {
            let symbols = formula.symbols().into_iter().filter(|symbol| !is_constant(symbol));
            symbols.map(|symbol| self.topics.get(&symbol).ok_or(symbol)).collect()
        };
        let (wanted, asked, named) = (topics(query), leaves(query), query.symbols());
        let Knowledge { terms, budget, .. } = &self.knowledge;
        let (possible, mut found) = (self.knowledge.possible()?, Vec::new());
        for rule in self.rules {
            budget.spend(300)?;
            let offered = topics(&rule.proportion.body);
            if offered.is_empty() || !offered.is_disjoint(&wanted) {
                found.extend(rule.applications(terms, &possible, budget)?);
            }
        }
        found.sort_by_cached_key(|Application { target, .. }| {
            let strays = target.symbols().difference(&named).count();
            (!leaves(target).iter().any(|leaf| asked.contains(leaf)), strays)
        });
        Ok(found)
    }

    /// What the two theorems allow for this application.
    fn licences(&mut self, application: &Application) -> Result<Vec<Licence>, Stop> {
        let Application { rule, premise, target, class, .. } = application;
        // Rules of one statement differ in their premises, and the terms show in the other two.
        let key = (rule.statement, premise.clone(), target.clone(), class.clone());
        if let Some(known) = self.licences.get(&key) {
            return Ok(known.clone());
        }
        let mut licences = Vec::new();
        let needed = Formula::all([premise.clone(), class.clone()]);
        if let Some(membership) = self.knowledge.prove(&[], &needed)? {
            licences.extend(class::reference_class(&mut self.knowledge, application)?);
            licences.extend(exchange::inheritance(&mut self.knowledge, application)?);
            licences.iter_mut().for_each(|licence| licence.support.add(&membership));
        }
        self.licences.insert(key, licences.clone());
        Ok(licences)
    }

    /// Bounds from Pr(query) = Pr(target and query) + Pr(not target and query).
    fn split(
        &mut self,
        query: &Formula,
        application: &Application,
        licence: Licence,
        splits: usize,
    ) -> Result<Bounds, Stop> {
        let varied = licence.varied.clone();
        if query.symbols().is_disjoint(&varied) {
            return Ok(Bounds::trivial());
        }
        let mut support = self.explain(application, licence);
        let mut branches = Vec::new();
        for truth in [true, false] {
            let assumed = signed(application.target.clone(), truth);
            let [sure, possible] = self.residue(query, &assumed, &varied, &mut support)?;
            let (sure, possible) =
                (self.bound(&sure, splits + 1)?, self.bound(&possible, splits + 1)?);
            support.add(&sure.support);
            support.add(&possible.support);
            branches.push(Interval::new(sure.interval.lower, possible.interval.upper));
        }
        Ok(Bounds::new(&mix(&application.rule.bounds, &branches[0], &branches[1]), support))
    }

    /// Two formulas without the `varied` symbols. Given `assumed`, the first implies `formula`, and
    /// `formula` implies the second.
    fn residue(
        &mut self,
        formula: &Formula,
        assumed: &Formula,
        varied: &BTreeSet<Symbol>,
        support: &mut Support,
    ) -> Result<[Formula; 2], Stop> {
        if formula.symbols().is_disjoint(varied) {
            return Ok([formula.clone(), formula.clone()]);
        }
        if let Some((truth, proof)) = self.decide(&[assumed], formula)? {
            support.add(&proof);
            return Ok([truth; 2].map(Formula::Bool));
        }
        let mut children = Vec::new();
        if is_connective(formula) {
            formula.children(|_, child| children.push(child));
        }
        let parts = children.into_iter().map(|child| self.residue(child, assumed, varied, support));
        let (sure, possible): (Vec<_>, Vec<_>) = parts.map_ok(<(_, _)>::from).try_collect()?;
        Ok(match formula {
            Formula::Not(_) => [!possible[0].clone(), !sure[0].clone()],
            Formula::And(_) => [both(sure), both(possible)],
            Formula::Or(_) => [either(sure), either(possible)],
            Formula::Iff(..) if sure == possible => {
                [(); 2].map(|()| sure[0].clone().iff(sure[1].clone()))
            }
            _ => [false, true].map(Formula::Bool),
        })
    }

    /// The support of a licence, with the step that it allows.
    fn explain(&self, application: &Application, licence: Licence) -> Support {
        let Application { rule, target, class, .. } = application;
        let theory = self.knowledge.theory;
        let why = match (class, licence.inherited) {
            (Formula::Bool(true), false) => "nothing else that is known bears on it".to_owned(),
            (Formula::Bool(true), true) => "nothing singles out this case".to_owned(),
            (_, false) => format!(
                "{} is the reference class: nothing more is known that matters",
                quote(class, theory)
            ),
            (_, true) => format!(
                "it is inherited from the class {}, whose members are interchangeable in this respect",
                quote(class, theory)
            ),
        };
        let [lower, upper] = [&rule.bounds.lower, &rule.bounds.upper].map(short_form);
        let belief = if lower == upper { lower } else { format!("between {lower} and {upper}") };
        let place = lines(theory, [rule.statement]);
        let mut support = licence.support;
        support.statements.insert(rule.statement);
        support
            .steps
            .push(format!("By {place}, {} has belief {belief}: {why}.", quote(target, theory)));
        support
    }
}

/// Bounds on E[p·A + (1 − p)·B], where p lies in `share` in every world and may be correlated with
/// the events A and B, whose probabilities lie in `with` and `without`.
fn mix(share: &Interval, with: &Interval, without: &Interval) -> Interval {
    let least = |a: &RBig, b: &RBig| &share.lower * a + (RBig::ONE - &share.upper) * b;
    let most = |a: &RBig, b: &RBig| &share.upper * a + (RBig::ONE - &share.lower) * b;
    let not = |probability: &RBig| RBig::ONE - probability;
    let plain =
        Interval::new(least(&with.lower, &without.lower), most(&with.upper, &without.upper));
    plain.meet(&Interval::new(
        not(&most(&not(&with.lower), &not(&without.lower))),
        not(&least(&not(&with.upper), &not(&without.upper))),
    ))
}

fn is_constant(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Const(_))
}
