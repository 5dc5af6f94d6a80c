//! The whole way from a theory to a program, under one strategy.

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::Budget;

use crate::cells::build::{Domain, Techniques, build};
use crate::cells::poly::Poly;
use crate::normal_form::cases::cases;
use crate::normal_form::logic::Logic;
use crate::normal_form::names::{Names, constants};
use crate::normal_form::relational::{Conjunct, Predicate, Relational};
use crate::normal_form::scott::scott_normal_form;
use crate::normal_form::shattering::shatterings;
use crate::strategy::Strategy;
use crate::sum::planner::Planner;
use crate::sum::program::{Node, NodeId, Program};
use crate::tuning::PLANNING_STEP;
use crate::{Fault, Reason};

#[derive(Clone, Debug)]
pub struct Compiled {
    pub program: Program,
    pub techniques: Techniques,
    /// The steps that compiling took.
    pub steps: u64,
}

impl Compiled {
    pub fn is_unlike(&self, others: &[&Compiled]) -> bool {
        !others.iter().any(|other| other.program.is_like(&self.program))
    }
}

pub fn compile(
    theory: &Relational,
    strategy: Strategy,
    budget: &Budget,
) -> Result<Compiled, Fault> {
    let planner = Planner::new(Logic::new(budget), strategy.ranking);
    let mut compiler = Compiler { theory, strategy, planner, techniques: Techniques::default() };
    for query in [&Vec::new()].into_iter().chain(&theory.queries) {
        compiler.planner.logic.bdd.effort.renew(theory.knowledge.len());
        let blame =
            |fault: Fault| Fault { origin: fault.origin.or(query.first().map(|q| q.1)), ..fault };
        let root =
            compiler.root(&[&theory.knowledge[..], query].concat(), budget).map_err(blame)?;
        compiler.planner.program.roots.push(root);
    }
    let Compiler { planner: Planner { program, logic, .. }, techniques, .. } = compiler;
    Ok(Compiled { program, techniques, steps: PLANNING_STEP * logic.bdd.effort.work })
}

struct Compiler<'a> {
    theory: &'a Relational,
    strategy: Strategy,
    planner: Planner,
    techniques: Techniques,
}

impl Compiler<'_> {
    /// The count of `conjuncts`, by the first shattering of their constants that can be compiled.
    fn root(&mut self, conjuncts: &[Conjunct], budget: &Budget) -> Result<NodeId, Fault> {
        let mut fault = None;
        for shattering in shatterings(conjuncts, self.theory, self.strategy.naming, budget) {
            let branch = |(names, times): &(Names, IBig)| self.branch(names, times);
            match shattering.and_then(|branches| branches.iter().map(branch).collect()) {
                Ok(terms) => return Ok(self.planner.program.node(Node::Cases(terms))),
                Err(failure) => _ = fault.get_or_insert(failure),
            }
            // Once the work is spent, no other shattering can be compiled either.
            if self.planner.logic.spend(0).is_err() {
                break;
            }
        }
        budget.check().map_err(Reason::Stopped)?;
        let fault = fault.expect("there is a shattering or a refusal");
        // Pinning the constant would have done, but nothing is pinned in an ordered domain.
        let is_named =
            |part: &Conjunct| Some(part.1) == fault.origin && !constants(&part.0).is_empty();
        match fault.reason {
            Reason::Overlap if !self.theory.order.is_empty() && conjuncts.iter().any(is_named) => {
                Err(Fault { reason: Reason::OrderedNames, ..fault })
            }
            _ => Err(fault),
        }
    }

    /// The sum over the equality patterns of `names`, multiplied by `times`.
    fn branch(&mut self, names: &Names, times: &IBig) -> Result<NodeId, Fault> {
        let Compiler { theory, strategy, ref mut planner, ref mut techniques } = *self;
        techniques.images |= names.images > 0;
        let images = std::iter::repeat_n(Predicate::plain(1), names.images);
        planner.logic.predicates = theory.predicates.iter().cloned().chain(images).collect();
        let functions = theory.free_functions.iter().copied().map(Poly::tuples).collect_vec();
        let mut patterns = Vec::new();
        for pattern in &names.patterns {
            let named = pattern.taken_from.len();
            let tabulated = names.loose.iter().filter(|_| strategy.tabulates_names && named == 0);
            let tabulated = &tabulated.map(|evidence| evidence.names).collect_vec();
            let whole = scott_normal_form(&mut planner.logic, names, pattern, tabulated.len())?;
            planner.program.comparisons = planner.logic.comparisons.iter().cloned().collect();
            let domain = Domain { order: &theory.order, named, blocks: &pattern.left, tabulated };
            let mut terms = Vec::new();
            for case in cases(&mut planner.logic, whole, strategy.branching)? {
                let (systems, tabulation) =
                    build(&mut planner.logic, &domain, case, strategy.cells, techniques)?;
                terms.push(planner.total(systems, tabulation)?);
            }
            let sum = planner.program.node(Node::Cases(terms));
            let choices = pattern.choices.iter().map(|&ways| IBig::from(ways));
            let choices = choices.chain(names.orders.iter().chain([times]).cloned()).collect_vec();
            // A name table places its constants itself.
            let placed =
                if tabulated.is_empty() { named + pattern.left.iter().sum::<usize>() } else { 0 };
            patterns.push(planner.placed(sum, placed, &choices, &functions));
        }
        planner.logic.spend(0)?;
        Ok(planner.program.node(Node::Cases(patterns)))
    }
}
