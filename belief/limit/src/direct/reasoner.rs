//! The search for a proof of direct inference: which statistics to apply to a query, and in what order.

use std::collections::BTreeSet;

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_language::syntax::{both, either, is_connective, is_unary, leaves, signed};
use worlds_language::{Formula, Symbol, independent_groups};
use worlds_method::explanation::{Direct, Inference, Lines, Quote, Theorem};

use super::bounds::{Bounds, mix};
use super::knowledge::{Knowledge, Support, Symmetry};
use super::rule::{Application, Assignment, Rule};
use super::{inheritance, reference_class};
use crate::statistic::Interval;
use crate::tuning::direct::MAX_SPLITS;

pub struct Reasoner<'a> {
    knowledge: Knowledge<'a>,
    rules: &'a [Rule],
    /// A number for each symbol. Symbols that logic ties together have the same, and a statistic is
    /// tried on a query only if they have a number in common.
    topics: FxHashMap<Symbol, usize>,
    bounds: FxHashMap<Formula, Bounds>,
    /// The theorems that apply, by statement, premise, target and class.
    symmetries: FxHashMap<(usize, [Formula; 3]), (Membership, Vec<Symmetry>)>,
    /// Whether a statistic is applied even where membership of its class is open.
    by_cases: bool,
}

/// Whether the individuals are known to be in a statistic's class.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Membership {
    Known,
    Open,
}

/// Given `inside`, and any event that mentions none of `varied`, `target` has a probability in `share`.
struct Draw {
    inside: Formula,
    target: Formula,
    share: Interval,
    varied: BTreeSet<Symbol>,
    support: Support,
}

impl<'a> Reasoner<'a> {
    pub fn new(knowledge: Knowledge<'a>, rules: &'a [Rule]) -> Self {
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

    /// Narrows `best` as far as it can within the budget.
    pub fn answer(
        &mut self,
        query: &Formula,
        best: &mut Bounds,
        budget: Budget,
    ) -> Result<(), Stop> {
        self.knowledge.budget = budget;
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
        // Last, the query is split on the atoms that no statement bears on, which have belief 1/2.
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
        support.steps.push(Direct::Applied(Box::new(Inference {
            statistic: Lines::of(theory, [rule.statement]),
            target: Quote::of(target, theory),
            bounds: [rule.bounds.lower.clone(), rule.bounds.upper.clone()],
            given: quote(&inside),
            class: quote(&proportion.condition),
            theorem: if rule.is_count { Theorem::BoundedNumber } else { symmetry.theorem },
        })));
        let (target, share) = (target.clone(), rule.bounds.clone());
        Draw { inside, target, share, varied: symmetry.varied, support }
    }

    /// Bounds from three cases: in the class with the target, in it without, and outside it.
    fn split(&mut self, query: &Formula, draw: Draw, splits: usize) -> Result<Bounds, Stop> {
        let Draw { inside, target, share, varied, mut support } = draw;
        if query.symbols().is_disjoint(&varied)
            || inside != Formula::Bool(true)
                && self.knowledge.prove(&[query], &!inside.clone())?.is_some()
        {
            return Ok(Bounds::trivial());
        }
        let mut residues = Vec::new();
        for truth in [true, false] {
            let assumed = both(vec![inside.clone(), signed(target.clone(), truth)]);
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
        let within = mix(&share, &between(&residues[0])?, &between(&residues[1])?);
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
}

fn is_constant(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Const(_))
}
