//! Direct inference: bounds on a belief that hold at every size, for predicates of any arity. It
//! extends the results on reference classes in section 5 of Bacchus, Grove, Halpern and Koller (1996).
//!
//! Two theorems, in [`reference_class`] and [`inheritance`], turn a statistic into the probability of
//! its target for named individuals. Each holds given any event that leaves some symbols unmentioned,
//! so a query is split on the target, and what remains of it is bounded in turn. A target of belief 1
//! is added to the knowledge base, and the theorems are tried again. Last, a query is split on whether
//! its individuals are in a class, and on the atoms that nothing bears on.

mod bounds;
mod inheritance;
mod knowledge;
mod reference_class;
mod rule;
mod split;

use std::collections::BTreeSet;

use bounds::Bounds;
use dashu::rational::RBig;
use itertools::Itertools;
use knowledge::{Knowledge, Support, Symmetry};
use rule::{Application, Assignment, Rule};
use rustc_hash::FxHashMap;
use split::Draw;
use worlds_base::{Budget, Stop};
use worlds_language::syntax::{is_unary, leaves, signed};
use worlds_language::{Formula, Symbol, Theory, independent_groups};
use worlds_method::explanation::{Direct, Lines, Quote, Theorem};
use worlds_method::{Belief, Finding, Options, Outcome, Range, Reason};

use super::statistic::Interval;

/// How many targets one query may be split on.
const MAX_SPLITS: usize = 64;

/// Proving anything about a statement costs about this many steps, whatever the effort.
const STEPS_PER_STATEMENT: u64 = 50_000;

/// What direct inference finds for each query of a theory whose statements are split into claims. A
/// query that runs out of steps keeps the bounds that were proved by then.
pub fn find(theory: &Theory, options: &Options, budget: &Budget) -> Result<Vec<Finding>, Stop> {
    let rules = rule::rules(theory, options);
    let mut reasoner = Reasoner::new(Knowledge::new(theory, budget)?, &rules);
    let steps =
        options.steps().saturating_add(STEPS_PER_STATEMENT * theory.statements.len() as u64);
    let answer = |query: &Formula| {
        reasoner.knowledge.budget = budget.with_steps(steps);
        let mut best = Bounds::trivial();
        let stop = reasoner.answer(query, &mut best).err();
        finding(theory, query, best, stop)
    };
    Ok(theory.queries.iter().map(|query| &query.formula).map(answer).collect())
}

fn finding(theory: &Theory, query: &Formula, bounds: Bounds, stop: Option<Stop>) -> Finding {
    let Bounds { interval, support: Support { statements, mut steps, .. } } = bounds;
    let [lower, upper] = [&interval.lower, &interval.upper].map(|end| end.to_f64().value());
    let declined = |reason| Outcome::Declined(reason, Range::new(lower, upper));
    let outcome = match stop {
        _ if interval.lower > interval.upper => Outcome::Proved(Belief::Inconsistent),
        _ if interval.is_settled() => Outcome::Proved(Belief::exactly(lower)),
        Some(stop) => declined(Reason::Stopped(stop)),
        None if interval == Interval::UNIT => {
            declined(Reason::DoesNotApply(Direct::NoClass.into()))
        }
        None => declined(Reason::Undecided(Direct::OnlyBounds.into())),
    };
    if steps.is_empty() && interval.is_settled() {
        let place = Lines::of(theory, statements.iter().copied());
        steps.push(Direct::Entailed(Quote::of(query, theory), lower == 1.0, place));
    }
    let explanation = steps.into_iter().map(Into::into).collect();
    Finding { explanation, support: Some(Vec::from_iter(statements)), ..outcome.into() }
}

struct Reasoner<'a> {
    knowledge: Knowledge<'a>,
    rules: &'a [Rule],
    /// Symbols that logic ties together have one topic.
    topics: FxHashMap<Symbol, usize>,
    bounds: FxHashMap<Formula, Bounds>,
    /// The theorems that apply, by statement, premise, target and class.
    symmetries: FxHashMap<(usize, [Formula; 3]), (Membership, Vec<Symmetry>)>,
    /// Whether a statistic is applied even where membership of its class is open.
    by_cases: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Membership {
    Known,
    Open,
}

impl<'a> Reasoner<'a> {
    fn new(knowledge: Knowledge<'a>, rules: &'a [Rule]) -> Self {
        let statements = knowledge.theory.statements.iter().zip(&knowledge.symbols);
        let tied = statements
            .filter(|(statement, _)| match &statement.formula {
                Formula::Compare(comparison) => comparison.tolerance.is_none(),
                _ => true,
            })
            .map(|(_, symbols)| symbols.iter().copied().filter(|s| !is_constant(s)).collect_vec())
            .collect_vec();
        let mut topics = FxHashMap::default();
        for (topic, group) in independent_groups(&tied).into_iter().enumerate() {
            topics.extend(group.iter().flat_map(|&i| &tied[i]).map(|&symbol| (symbol, topic)));
        }
        let (bounds, symmetries) = Default::default();
        Reasoner { knowledge, rules, topics, bounds, symmetries, by_cases: false }
    }

    fn answer(&mut self, query: &Formula, best: &mut Bounds) -> Result<(), Stop> {
        self.knowledge.focus(query);
        self.by_cases = false;
        loop {
            self.bounds.clear();
            self.symmetries.clear();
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
                let Some(symmetry) = self.symmetries(&application)?.1.into_iter().next() else {
                    continue;
                };
                let mut support = self.draw(&application, Membership::Known, symmetry).support;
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
                let (membership, symmetries) = self.symmetries(&application)?;
                for symmetry in symmetries {
                    let draw = self.draw(&application, membership, symmetry);
                    best.tighten(self.split(query, draw, splits)?);
                    if best.interval.is_settled() {
                        return Ok(());
                    }
                }
            }
        }
        // Last of all, an atom that nothing bears on is a toss of a coin.
        for atom in leaves(query).into_iter().filter(|_| possible.is_none()).unique() {
            if let Formula::Atom(pred, terms) = atom
                && !best.interval.is_settled()
                && let Some(Symmetry { varied, mut support, .. }) =
                    inheritance::indifference(&mut self.knowledge, *pred, terms)?
            {
                support.steps.push(Direct::Indifferent(Quote::of(atom, self.knowledge.theory)));
                let half = RBig::ONE / RBig::from(2u8);
                let (inside, share) = (Formula::Bool(true), Interval::new(half.clone(), half));
                let draw = Draw { inside, target: atom.clone(), share, varied, support };
                best.tighten(self.split(query, draw, splits)?);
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
    fn bearing_on(&self, query: &Formula) -> Result<Vec<&'a Rule>, Stop> {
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

    /// The theorems that apply here, and whether the individuals are known to be in the class.
    fn symmetries(
        &mut self,
        application: &Application,
    ) -> Result<(Membership, Vec<Symmetry>), Stop> {
        let Application { rule, premise, target, class, .. } = application;
        let key = (rule.statement, [premise, target, class].map(Formula::clone));
        if let Some(known) = self.symmetries.get(&key) {
            return Ok(known.clone());
        }
        let needed = Formula::all([premise.clone(), class.clone()]);
        let (membership, proof) = match self.knowledge.prove(&[], &needed)? {
            None if self.by_cases && rule.bounds.lower <= rule.bounds.upper => {
                (Membership::Open, self.knowledge.prove(&[], premise)?)
            }
            proof => (Membership::Known, proof),
        };
        let mut symmetries = Vec::new();
        if let Some(proof) = proof {
            symmetries.extend(reference_class::applies(&mut self.knowledge, application)?);
            symmetries.extend(inheritance::applies(&mut self.knowledge, application)?);
            symmetries.iter_mut().for_each(|symmetry| symmetry.support.add(&proof));
        }
        self.symmetries.insert(key, (membership, symmetries.clone()));
        Ok((membership, symmetries))
    }

    /// The probability of the target that a theorem gives, with that step in its support.
    fn draw(&self, application: &Application, membership: Membership, symmetry: Symmetry) -> Draw {
        let Application { rule, target, class, proportion, .. } = application;
        let theory = self.knowledge.theory;
        let inside = match membership {
            Membership::Known => Formula::Bool(true),
            Membership::Open => class.clone(),
        };
        let quote = |formula: &Formula| {
            (*formula != Formula::Bool(true)).then(|| Quote::of(formula, theory))
        };
        let mut support = symmetry.support;
        support.statements.insert(rule.statement);
        support.steps.push(Direct::Applied {
            statistic: Lines::of(theory, [rule.statement]),
            target: Quote::of(target, theory),
            bounds: [rule.bounds.lower.clone(), rule.bounds.upper.clone()],
            given: quote(&inside),
            class: quote(&proportion.condition),
            theorem: if rule.is_count { Theorem::BoundedNumber } else { symmetry.theorem },
        });
        let (target, share) = (target.clone(), rule.bounds.clone());
        Draw { inside, target, share, varied: symmetry.varied, support }
    }
}

fn is_constant(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Const(_))
}
