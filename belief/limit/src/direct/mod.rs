//! Direct inference: bounds on a belief that hold at every size, at any arity.
//!
//! Two theorems, in [`class`] and [`exchange`], turn a statistic into the probability of its target
//! for named individuals. Each holds given any event that leaves some symbols unmentioned, so a
//! query is split on the target and what remains of it is bounded in turn. A target of belief 1 is
//! added to the knowledge base, and the theorems are tried again. Last, a query is split on whether
//! its individuals are in a class, and on the atoms that nothing bears on.

mod bounds;
mod class;
mod exchange;
mod knowledge;
mod rule;
mod split;

use std::collections::BTreeSet;

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::number::short_form;
use worlds_base::{Budget, Stop};
use worlds_language::{Formula, Symbol, Theory, independent_groups};

use super::Options;
use super::statistic::Interval;
pub use bounds::Bounds;
use knowledge::{Knowledge, Support};
use rule::{Application, Assignment, Rule};
use split::Draw;
use worlds_language::syntax::{is_unary, leaves, signed};
use worlds_method::wording::{lines, quote};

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
    rules: &'a [Rule],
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
                let mut support = self.draw(&application, Membership::Known, licence).support;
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
                    let draw = self.draw(&application, membership, licence);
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
                && let Some(Licence { varied, mut support, .. }) =
                    exchange::indifference(&mut self.knowledge, *pred, terms)?
            {
                let (name, half) =
                    (quote(atom, self.knowledge.theory), RBig::ONE / RBig::from(2u8));
                support.steps.push(format!("No statement bears on {name}, so it has belief 0.5."));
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

    /// What a licence allows, with that step in its support.
    fn draw(&self, application: &Application, membership: Membership, licence: Licence) -> Draw {
        let Application { rule, target, class, proportion, .. } = application;
        let theory = self.knowledge.theory;
        let name = match &proportion.condition {
            Formula::Bool(true) => "the whole domain".to_owned(),
            condition => quote(condition, theory),
        };
        let why = match licence.inherited {
            _ if rule.is_count => "a bounded number is a vanishing share of the domain".to_owned(),
            false => format!("the reference class is {name}, and nothing more specific is known"),
            true => format!("it is inherited from {name}, whose members are alike in this respect"),
        };
        let (inside, given) = match membership {
            Membership::Known => (Formula::Bool(true), String::new()),
            Membership::Open => (class.clone(), format!(" given {}", quote(class, theory))),
        };
        let [lower, upper] = [&rule.bounds.lower, &rule.bounds.upper].map(short_form);
        let belief = if lower == upper { lower } else { format!("between {lower} and {upper}") };
        let (place, said) = (lines(theory, [rule.statement]), quote(target, theory));
        let mut support = licence.support;
        support.statements.insert(rule.statement);
        support.steps.push(format!("By {place}, {said} has belief {belief}{given}: {why}."));
        let (target, share) = (target.clone(), rule.bounds.clone());
        Draw { inside, target, share, varied: licence.varied, support }
    }
}

fn is_constant(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Const(_))
}
