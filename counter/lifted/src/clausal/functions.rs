//! The search for functions that count sets of clauses, as in Crane (Dilkas and Belle 2023).
//!
//! The arguments of a function are the sizes of its domains, which are the variables from 1 on. Its
//! value is the sum of some [systems](System), whose factors call other functions. A set of clauses
//! that is met while it is still being compiled becomes a recursive call. That always ends: no rule
//! adds elements, and only those that remove one can lead back to the same clauses.

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cnf::{Clause, Cnf, Domains, Subdomain};
use super::rules::{Rule, choose};
use super::subsumption::reduce;
use super::translate::{to_case, to_clauses};
use crate::cells::build::{Domain, Techniques, build};
use crate::cells::generating::{Effect, GeneratingFunction};
use crate::cells::poly::Poly;
use crate::cells::symbol::{Symbol, SymbolKind};
use crate::cells::system::{Constraint, Factor, System};
use crate::collections::Interner;
use crate::normal_form::cases::{Call, Case, cases};
use crate::normal_form::logic::Logic;
use crate::strategy::Strategy;
use crate::sum::planner::Planner;
use crate::tuning::{MAX_DOMAINS, MAX_RECURSIONS, MAX_RULES, RECURSION_WORK};
use crate::{Fault, Reason};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ClauseRole {
    /// All the entangled formulas of a case.
    Whole,
    /// A connected set of clauses. Its callers check its bounds on sizes, so it need not.
    Component,
}

/// The functions of one compilation. Cases and queries share them.
#[derive(Default)]
pub struct Functions {
    /// The clauses that each function counts.
    table: Interner<(Cnf, ClauseRole)>,
    /// The functions that are finished and not yet handed over, each after those that it calls,
    /// unless it is called by them. One without systems is left to cells and pair tables.
    finished: Vec<(usize, Option<Vec<System>>)>,
    /// The most nested recursions with which each set of clauses has failed.
    failed: FxHashMap<Cnf, usize>,
}

impl Functions {
    /// Gives `case` the call that counts its entangled formulas, and `planner` the new functions.
    pub fn compile(
        &mut self,
        planner: &mut Planner,
        case: &mut Case,
        strategy: Strategy,
    ) -> Result<(), Fault> {
        if case.entangled.is_empty() {
            return Ok(());
        }
        let (cnf, domains) = to_clauses(&mut planner.logic, case)?;
        let (has_signs, function) = (has_signs(&cnf), self.search(&mut planner.logic, cnf)?);
        case.call = Some(Call { function, has_signs, domains });
        let predicates = std::mem::take(&mut planner.logic.predicates);
        for (function, systems) in self.finished.drain(..) {
            let by_cells = || by_cells(&mut planner.logic, &self.table[function].0, strategy);
            let systems = systems.map_or_else(by_cells, Ok);
            match systems.and_then(|systems| Ok(planner.total(systems, None)?)) {
                Ok(body) => planner.program.define(function, body),
                // The program may already call this function, so nothing more can be compiled.
                Err(fault) => planner.logic.bdd.effort.fail(fault.reason),
            }
        }
        planner.logic.predicates = predicates;
        Ok(planner.logic.spend(0)?)
    }

    /// The function that counts `cnf`, with as few recursions within one another as it can have.
    fn search(&mut self, logic: &mut Logic, cnf: Cnf) -> Result<usize, Reason> {
        let (function, is_new) = self.table.insert_full((cnf.clone(), ClauseRole::Whole));
        if !is_new {
            return Ok(function);
        }
        let mut search = RuleSearch { functions: self, logic, limit: u64::MAX, rules: 0 };
        for recursions in 0..=MAX_RECURSIONS {
            match search.product(cnf.clone(), parameters(&cnf), recursions) {
                Ok(system) => {
                    self.finished.push((function, Some(vec![system])));
                    return Ok(function);
                }
                Err(Reason::Overlap) => search.functions.roll_back(function + 1),
                Err(reason) => return Err(reason),
            }
            search.limit = search.limit.min(search.logic.bdd.effort.work + RECURSION_WORK);
        }
        self.roll_back(function);
        Err(Reason::Overlap)
    }

    /// Forgets all but the first `known` functions, since the others may call one that has failed.
    fn roll_back(&mut self, known: usize) {
        self.table.truncate(known);
        self.finished.retain(|entry| entry.0 < known);
    }
}

fn parameters(cnf: &Cnf) -> Vec<Poly> {
    (1..=cnf.domains).map(|index| Poly::symbol(Symbol::new(SymbolKind::Variable, index))).collect()
}

fn has_signs(cnf: &Cnf) -> bool {
    cnf.relations.iter().flat_map(|relation| &relation.weights).any(|weight| *weight < IBig::ZERO)
}

/// The systems of clauses that are all local.
fn by_cells(logic: &mut Logic, cnf: &Cnf, strategy: Strategy) -> Result<Vec<System>, Fault> {
    let (whole, sizes) = (to_case(logic, cnf), &parameters(cnf));
    let domain =
        Domain { order: &[], sizes, unnamed: sizes, blocks: sizes, tabulates_names: false };
    let mut systems = Vec::new();
    for case in cases(logic, whole, strategy.branching)? {
        systems.extend(
            build(logic, &domain, &case, strategy.cells, &mut Techniques::default())?.systems,
        );
    }
    Ok(systems)
}

/// Its methods fail with [`Reason::Overlap`] where no rule leads anywhere.
struct RuleSearch<'a> {
    functions: &'a mut Functions,
    logic: &'a mut Logic,
    /// The total work at which it gives up.
    limit: u64,
    /// The rules that are being applied within one another.
    rules: usize,
}

impl RuleSearch<'_> {
    /// The count of `cnf` on domains of these sizes: the weights of the atoms that are forced or
    /// free, times a call for each component of the rest.
    fn product(
        &mut self,
        mut cnf: Cnf,
        mut sizes: Vec<Poly>,
        recursions: usize,
    ) -> Result<System, Reason> {
        self.logic.spend(20 + 4 * cnf.length())?;
        if self.logic.bdd.effort.work > self.limit {
            return Err(Reason::Overlap);
        }
        reduce(&mut cnf.clauses, self.logic)?;
        let mut bounds = cnf.clauses.iter().filter(|clause| clause.domains.len() == 1);
        if let Some(domain) = bounds.find_map(Clause::bounded_domain) {
            let is_empty = Constraint::non_positive(sizes.remove(domain));
            let mut system = self.product(replaced(&cnf, domain, []), sizes, recursions)?;
            system.constraints.push(is_empty);
            return Ok(system);
        }

        let tuples = |domains: &Domains| Poly::arrangements(domains.iter().copied(), &sizes);
        let mut system = System::default();
        for bound in cnf.clauses.iter().filter(|clause| clause.literals.is_empty()) {
            // A linear constraint narrows the sum around it, where any other is checked term by term.
            let most = Poly::from(bound.domains.len() as i128 - 1);
            let linear = bound.bounded_domain().map(|domain| &sizes[domain] - &most);
            let excess = linear.unwrap_or_else(|| tuples(&bound.domains));
            system.constraints.push(Constraint::non_positive(excess));
        }
        let mut weights = cnf.relations.iter().map(|r| Some(r.weights.iter().sum())).collect_vec();
        cnf.clauses.retain(|clause| match &clause.literals[..] {
            [unit] if unit.variables.len() == clause.domains.len() => {
                let own = &cnf.relations[unit.relation].weights;
                weights[unit.relation] = Some(own[usize::from(unit.is_positive)].clone());
                false
            }
            _ => true,
        });
        cnf.literals().for_each(|literal| weights[literal.relation] = None);
        for (relation, weight) in cnf.relations.iter().zip(weights) {
            let outcomes = GeneratingFunction::constant(weight.unwrap_or(IBig::ONE));
            system.add(outcomes, &tuples(&relation.domains));
        }
        for (component, domains) in cnf.components() {
            let (has_signs, function) =
                (has_signs(&component), self.function(component, recursions)?);
            let arguments = domains.iter().map(|&domain| sizes[domain].clone()).collect();
            system.factors.push((Factor::Call { function, has_signs }, arguments));
        }
        Ok(system)
    }

    /// The function that counts a connected `cnf`.
    fn function(&mut self, cnf: Cnf, recursions: usize) -> Result<usize, Reason> {
        let (function, is_new) =
            self.functions.table.insert_full((cnf.clone(), ClauseRole::Component));
        if !is_new {
            return Ok(function);
        }
        let has_failed = self.functions.failed.get(&cnf).is_some_and(|&most| most >= recursions);
        if has_failed || cnf.domains > MAX_DOMAINS || self.rules == MAX_RULES {
            return Err(Reason::Overlap);
        }
        self.rules += 1;
        let systems = self.apply(&cnf, recursions);
        self.rules -= 1;
        match systems {
            Ok(systems) => self.functions.finished.push((function, systems)),
            Err(reason) => {
                self.functions.failed.insert(cnf, recursions);
                return Err(reason);
            }
        }
        Ok(function)
    }

    fn apply(&mut self, cnf: &Cnf, recursions: usize) -> Result<Option<Vec<System>>, Reason> {
        let mut sizes = parameters(cnf);
        Ok(Some(match choose(cnf) {
            Rule::Cells => return Ok(None),
            Rule::Grounding(domain) => self.remove_one(cnf, domain, [recursions; 2])?,
            Rule::Power { domain, clauses } => {
                let size = sizes[domain].clone();
                sizes[domain] = &size - &Poly::from(1);
                let mut each = self.product(clauses, sizes, recursions)?;
                each.constraints.push(at_least(1, &size));
                let (weight, mut system) = (Symbol::new(SymbolKind::Weight, 0), System::default());
                system.weights.insert(weight, vec![each]);
                let effect = Effect([(weight, 1)].into_iter().collect());
                system.add([(effect, IBig::ONE)].into_iter().collect(), &size);
                vec![system]
            }
            Rule::Size { domain, least } => {
                let (mut small, mut large) = (cnf.clone(), cnf.clone());
                small.clauses.push(Clause::fewer(domain, least));
                for clause in &mut large.clauses {
                    let own = clause.domains.iter().positions(|&own| own == domain).collect_vec();
                    let stays =
                        |v: &usize| own.len() > least || !own.contains(v) || clause.uses(*v);
                    *clause = clause.over(&(0..clause.domains.len()).filter(stays).collect_vec());
                }
                let mut large = self.product(large, sizes.clone(), recursions)?;
                large.constraints.push(at_least(least, &sizes[domain]));
                vec![large, self.product(small, sizes, recursions)?]
            }
            Rule::Shannon(relation) => {
                let branch = |value| {
                    let mut branch = cnf.clone();
                    branch.fix(relation, value);
                    self.product(branch, sizes.clone(), recursions)
                };
                [false, true].into_iter().map(branch).try_collect()?
            }
            Rule::Counting(relation) => {
                let (domain, count) =
                    (cnf.relations[relation].domains[0], Symbol::new(SymbolKind::Count, 0));
                let (size, true_atoms) = (sizes[domain].clone(), Poly::symbol(count));
                sizes.splice(domain..=domain, [&size - &true_atoms, true_atoms]);
                let side = |value| Subdomain {
                    facts: vec![(relation, value)],
                    ..Subdomain::plain(domain)
                };
                let sides = replaced(cnf, domain, [false, true].map(side));
                let mut system = self.product(sides, sizes, recursions)?;
                system.add(GeneratingFunction::trial(count, [IBig::ONE; 2]), &size);
                vec![system]
            }
            Rule::Recursion => {
                let known = self.functions.table.len();
                for domain in (0..cnf.domains).filter(|_| recursions > 0) {
                    match self.remove_one(cnf, domain, [recursions, recursions - 1]) {
                        Err(Reason::Overlap) => self.functions.roll_back(known),
                        systems => return systems.map(Some),
                    }
                }
                return Err(Reason::Overlap);
            }
        }))
    }

    /// Two cases, each with the recursions that it may use: `domain` is empty, or one of its elements
    /// is singled out.
    fn remove_one(
        &mut self,
        cnf: &Cnf,
        domain: usize,
        [if_empty, otherwise]: [usize; 2],
    ) -> Result<Vec<System>, Reason> {
        let (mut sizes, mut empty) = (parameters(cnf), cnf.clone());
        let size = sizes[domain].clone();
        sizes[domain] = &size - &Poly::from(1);
        let rest = replaced(cnf, domain, [Subdomain::single(domain), Subdomain::plain(domain)]);
        let mut step = self.product(rest, sizes, otherwise)?;
        step.constraints.push(at_least(1, &size));
        empty.clauses.push(Clause::fewer(domain, 1));
        Ok(vec![self.product(empty, parameters(cnf), if_empty)?, step])
    }
}

fn at_least(least: usize, size: &Poly) -> Constraint {
    Constraint::non_positive(&Poly::from(least as i128) - size)
}

/// `cnf` with `parts` in place of one domain.
fn replaced(cnf: &Cnf, domain: usize, parts: impl IntoIterator<Item = Subdomain>) -> Cnf {
    let mut all = (0..cnf.domains).map(Subdomain::plain).collect_vec();
    all.splice(domain..=domain, parts);
    cnf.split(&all)
}
