//! Direct inference: bounds on a belief that hold at every size, at any arity.
//!
//! Two theorems, in [`class`] and [`exchange`], turn a statistic into the probability of its target
//! for named individuals. Each holds given any event that leaves some symbols unmentioned, so a
//! query is split on the target and what remains of it is bounded in turn. A target of belief 1 is
//! added to the knowledge base, and the theorems are tried again. Last, a query is split on whether
//! its individuals are in a class.

mod bounds;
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
use super::statistic::Interval;
use super::syntax::{both, either, is_connective, is_unary, signed};
use super::wording::{lines, quote};
pub use bounds::Bounds;
use bounds::mix;
use knowledge::{Knowledge, Support};
use rule::{Application, Assignment, Rule};

/// How many targets one query may be split on.
const MAX_SPLITS: usize = 64;

/// What one of the theorems proves: for members of its class, a statistic is the probability of its
/// target.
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
    /// By statement, premise, target and class.
    licences: FxHashMap<(usize, [Formula; 3]), (Membership, Vec<Licence>)>,
    /// Whether a statistic is applied even where membership of its class is open.
    by_cases: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Membership {
    Known,
    Open,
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
        Reasoner { knowledge, rules, topics, bounds, licences, by_cases: false }
    }

    fn answer(&mut self, query: &Formula, best: &mut Bounds) -> Result<(), Stop> {
        self.knowledge.focus(query);
        self.by_cases = false;
        loop {
            self.bounds.clear();
            self.licences.clear();
            self.improve(query, 0, best)?;
            if best.interval.is_settled() || self.by_cases {
                return Ok(());
            }
            if !self.chain()? {
                // Maximum entropy weighs the cases of a unary theory exactly.
                if is_unary(self.knowledge.theory) {
                    return Ok(());
                }
                self.by_cases = true;
            }
        }
    }

    /// Draws the conclusion of every default that applies. False if none is new.
    fn chain(&mut self) -> Result<bool, Stop> {
        let (possible, mut progress) = (self.knowledge.possible()?, false);
        for rule in self.rules {
            let Some(truth) = rule.default else { continue };
            let Knowledge { terms, budget, .. } = &self.knowledge;
            for application in
                rule.applications(Assignment::new(), terms, Some(&possible), budget)?
            {
                let Some(licence) = self.licences(&application)?.1.into_iter().next() else {
                    continue;
                };
                let mut support = self.explain(&application, Membership::Known, licence);
                support.doubt += (&rule.bounds.upper - &rule.bounds.lower).max(RBig::ZERO);
                progress |= self.knowledge.conclude(&signed(application.target, truth), support)?;
            }
        }
        Ok(progress)
    }

    fn bound(&mut self, query: &Formula, splits: usize) -> Result<Bounds, Stop> {
        if !self.bounds.contains_key(query) {
            // Cases can lead back to this query, of which nothing is known yet.
            self.bounds.insert(query.clone(), Bounds::trivial());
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
        let possible = (!self.by_cases).then(|| self.knowledge.possible()).transpose()?;
        let rules = self.bearing_on(query)?;
        // First the applications that name an atom of the query, and then all.
        let matched = rules
            .iter()
            .flat_map(|&rule| rule.matches(query).into_iter().map(move |start| (rule, start)));
        let any =
            rules.iter().filter(|_| possible.is_some()).map(|&rule| (rule, Assignment::new()));
        for (rule, start) in matched.chain(any) {
            let Knowledge { terms, budget, .. } = &self.knowledge;
            for application in rule.applications(start, terms, possible.as_ref(), budget)? {
                let (membership, licences) = self.licences(&application)?;
                for licence in licences {
                    best.tighten(self.split(query, &application, membership, licence, splits)?);
                    if best.interval.is_settled() {
                        return Ok(());
                    }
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

    /// The rules whose target could bear on the query.
    fn bearing_on(&self, query: &Formula) -> Result<Vec<&'a Rule<'a>>, Stop> {
        self.knowledge.budget.spend(300 * self.rules.len() as u64)?;
        let topics = |formula: &Formula| -> BTreeSet<_> {
            let symbols = formula.symbols().into_iter().filter(|symbol| !is_constant(symbol));
            symbols.map(|symbol| self.topics.get(&symbol).ok_or(symbol)).collect()
        };
        let wanted = topics(query);
        let bears = |rule: &&Rule| {
            let offered = topics(&rule.proportion.body);
            offered.is_empty() || !offered.is_disjoint(&wanted)
        };
        Ok(self.rules.iter().filter(bears).collect())
    }

    /// What the two theorems allow for this application.
    fn licences(&mut self, application: &Application) -> Result<(Membership, Vec<Licence>), Stop> {
        let Application { rule, premise, target, class, .. } = application;
        let key = (rule.statement, [premise, target, class].map(Formula::clone));
        if let Some(known) = self.licences.get(&key) {
            return Ok(known.clone());
        }
        let needed = Formula::all([premise.clone(), class.clone()]);
        let (membership, proof) = match self.knowledge.prove(&[], &needed)? {
            None if self.by_cases && rule.bounds.lower <= rule.bounds.upper => {
                (Membership::Open, self.knowledge.prove(&[], premise)?)
            }
            proof => (Membership::Known, proof),
        };
        let mut licences = Vec::new();
        if let Some(proof) = proof {
            licences.extend(class::reference_class(&mut self.knowledge, application)?);
            licences.extend(exchange::inheritance(&mut self.knowledge, application)?);
            licences.iter_mut().for_each(|licence| licence.support.add(&proof));
        }
        self.licences.insert(key, (membership, licences.clone()));
        Ok((membership, licences))
    }

    /// Bounds from three cases: in the class with the target, in it without, and outside it.
    fn split(
        &mut self,
        query: &Formula,
        application: &Application,
        membership: Membership,
        licence: Licence,
        splits: usize,
    ) -> Result<Bounds, Stop> {
        let varied = licence.varied.clone();
        let inside = match membership {
            Membership::Known => Formula::Bool(true),
            Membership::Open => application.class.clone(),
        };
        if query.symbols().is_disjoint(&varied)
            || membership == Membership::Open
                && self.knowledge.prove(&[query], &!inside.clone())?.is_some()
        {
            return Ok(Bounds::trivial());
        }
        let mut support = self.explain(application, membership, licence);
        let mut residues = Vec::new();
        for truth in [true, false] {
            let assumed = both(vec![inside.clone(), signed(application.target.clone(), truth)]);
            let pair = self.residue(query, &assumed, &varied, &mut support)?;
            residues.push(pair.map(|residue| both(vec![inside.clone(), residue])));
        }
        let mut between = |[sure, possible]: &[Formula; 2]| {
            let (sure, possible) =
                (self.bound(sure, splits + 1)?, self.bound(possible, splits + 1)?);
            support.add(&sure.support);
            support.add(&possible.support);
            Ok(Interval::new(sure.interval.lower, possible.interval.upper))
        };
        let within =
            mix(&application.rule.bounds, &between(&residues[0])?, &between(&residues[1])?);
        let outside = between(&[(); 2].map(|()| both(vec![query.clone(), !inside.clone()])))?;
        let total = Interval::new(within.lower + outside.lower, within.upper + outside.upper);
        Ok(Bounds::new(&total, support))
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
    fn explain(
        &self,
        application: &Application,
        membership: Membership,
        licence: Licence,
    ) -> Support {
        let Application { rule, target, class, proportion, .. } = application;
        let theory = self.knowledge.theory;
        let name = match &proportion.condition {
            Formula::Bool(true) => "the whole domain".to_owned(),
            condition => quote(condition, theory),
        };
        let why = match licence.inherited {
            false => format!("the reference class is {name}, and nothing more specific is known"),
            true => format!("it is inherited from {name}, whose members are alike in this respect"),
        };
        let given = match membership {
            Membership::Known => String::new(),
            Membership::Open => format!(" given {}", quote(class, theory)),
        };
        let [lower, upper] = [&rule.bounds.lower, &rule.bounds.upper].map(short_form);
        let belief = if lower == upper { lower } else { format!("between {lower} and {upper}") };
        let (place, target) = (lines(theory, [rule.statement]), quote(target, theory));
        let mut support = licence.support;
        support.statements.insert(rule.statement);
        support.steps.push(format!("By {place}, {target} has belief {belief}{given}: {why}."));
        support
    }
}

fn is_constant(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Const(_))
}
