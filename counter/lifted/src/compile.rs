//! The whole way from a theory to a program, under one strategy.

use std::collections::BTreeSet;
use std::rc::Rc;

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::{Budget, Stoppable};
use worlds_language::syntax::contains;
use worlds_language::{Formula, Sort};

use crate::cells::build::{Built, Domain, Techniques, build};
use crate::cells::layout::Layout;
use crate::cells::poly::Poly;
use crate::cells::system::System;
use crate::clausal::functions::Functions;
use crate::normal_form::cases::{Case, cases};
use crate::normal_form::logic::Logic;
use crate::normal_form::names::{Names, constants};
use crate::normal_form::relational::{Conjunct, Predicate, Relational};
use crate::normal_form::scott::scott_normal_form;
use crate::normal_form::shattering::shatterings;
use crate::normal_form::skolemisation::skolemise;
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

/// One equality pattern of one branch of a shattering, as it is kept for sampling.
pub struct CompiledPattern {
    pub names: Rc<Names>,
    pub pattern: usize,
    /// Whether it is subtracted from the others.
    pub is_negative: bool,
    pub node: NodeId,
    pub leaves: Vec<Leaf>,
}

/// One case of a [`CompiledPattern`].
pub struct Leaf {
    pub case: Case,
    pub systems: Vec<System>,
    pub layout: Layout,
    pub node: NodeId,
}

pub fn compile(
    theory: &Relational,
    strategy: Strategy,
    budget: &Budget,
) -> Result<Compiled, Fault> {
    let Compiler { planner: Planner { program, logic, .. }, techniques, .. } =
        run(theory, strategy, budget)?;
    Ok(Compiled { program, techniques, steps: PLANNING_STEP * logic.bdd.effort.work })
}

/// Compiles the knowledge base and each query.
pub fn run(theory: &Relational, strategy: Strategy, budget: &Budget) -> Result<Compiler, Fault> {
    let mut planner = Planner::new(Logic::new(budget), strategy.ranking);
    planner.program.domain = theory.domain.clone();
    planner.splits = strategy.cells.for_sampling.then(Default::default);
    let counts = |part: &Formula| matches!(part, Formula::Counting(..));
    let counting =
        theory.knowledge.iter().filter(|it| strategy.compiles_counting && contains(&it.0, counts));
    let culprits = counting.map(|conjunct| conjunct.1).collect();
    let (techniques, branches, functions) = Default::default();
    let mut compiler = Compiler { strategy, planner, techniques, branches, functions, culprits };
    for query in [&Vec::new()].into_iter().chain(&theory.queries) {
        compiler.planner.logic.bdd.effort.renew(theory.knowledge.len());
        let blame =
            |fault: Fault| Fault { origin: fault.origin.or(query.first().map(|q| q.1)), ..fault };
        let root = compiler
            .root(theory, &[&theory.knowledge[..], query].concat(), budget)
            .map_err(blame)?;
        compiler.planner.program.roots.push(root);
    }
    Ok(compiler)
}

pub struct Compiler {
    strategy: Strategy,
    pub planner: Planner,
    techniques: Techniques,
    /// Those of the latest root, if the strategy is for sampling.
    pub branches: Vec<CompiledPattern>,
    functions: Functions,
    /// The statements that cells and pair tables have failed to count.
    culprits: BTreeSet<usize>,
}

impl Compiler {
    /// The count of `conjuncts`. A statement that cells and pair tables fail on is Skolemised for
    /// knowledge compilation, along with those that share its relations.
    fn root(
        &mut self,
        theory: &Relational,
        conjuncts: &[Conjunct],
        budget: &Budget,
    ) -> Result<NodeId, Fault> {
        let mut first = None;
        loop {
            let attempt = if self.culprits.is_empty() {
                self.shattered(theory, conjuncts, budget)
            } else {
                let (theory, universal) = skolemise(theory, conjuncts, &self.culprits);
                self.shattered(&theory, &universal, budget)
            };
            let Err(fault) = attempt else { return attempt };
            if fault.stop().is_some() {
                return attempt;
            }
            let first = *first.get_or_insert(fault);
            let is_new_culprit = matches!(fault.reason, Reason::Overlap | Reason::CoupledCounts)
                && theory.order.is_empty()
                && !self.strategy.cells.for_sampling
                && fault.origin.is_some_and(|origin| self.culprits.insert(origin));
            if !is_new_culprit {
                return Err(first);
            }
        }
    }

    /// The count of `conjuncts`, by the first shattering of their constants that can be compiled.
    fn shattered(
        &mut self,
        theory: &Relational,
        conjuncts: &[Conjunct],
        budget: &Budget,
    ) -> Result<NodeId, Fault> {
        let mut fault = None;
        for shattering in shatterings(conjuncts, theory, self.strategy.naming, budget) {
            self.branches.clear();
            let branch =
                |(names, times): (Names, IBig)| self.branch(theory, &Rc::new(names), &times);
            match shattering.and_then(|branches| branches.into_iter().map(branch).collect()) {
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
            Reason::Overlap if !theory.order.is_empty() && conjuncts.iter().any(is_named) => {
                Err(Fault { reason: Reason::OrderedNames, ..fault })
            }
            _ => Err(fault),
        }
    }

    /// The sum over the equality patterns of `names`, multiplied by `times`.
    fn branch(
        &mut self,
        theory: &Relational,
        names: &Rc<Names>,
        times: &IBig,
    ) -> Result<NodeId, Fault> {
        let Compiler { strategy, planner, techniques, branches, functions, .. } = self;
        techniques.images |= !names.images.is_empty();
        let images = names.images.iter().map(|&sort| Predicate::plain(vec![sort]));
        planner.logic.predicates = theory.predicates.iter().cloned().chain(images).collect();
        let sizes = &theory.sizes.iter().copied().map(Poly::size).collect_vec();
        let tuples = |sorts: &[Sort]| Poly::product(sorts.iter().map(|sort| &sizes[sort.0]));
        let free_functions = theory
            .free_functions
            .iter()
            .map(|f| (sizes[f.result.0].clone(), tuples(&f.arguments)))
            .collect_vec();
        let less = |counts: &[usize]| {
            sizes
                .iter()
                .zip(counts)
                .map(|(size, &count)| size - &Poly::from(count as i128))
                .collect_vec()
        };
        let mut patterns = Vec::new();
        for (index, pattern) in names.patterns.iter().enumerate() {
            // For each sort, the elements that pinned constants name, and those in blocks as well.
            let mut named = vec![0; sizes.len()];
            pattern.elements.iter().for_each(|element| named[element.sort.0] += 1);
            let mut placed = named.clone();
            pattern.left.iter().for_each(|&(sort, members)| placed[sort.0] += members);
            if theory
                .sizes
                .iter()
                .zip(&placed)
                .any(|(size, &placed)| size.is_some_and(|size| size < placed))
            {
                continue;
            }
            let whole = scott_normal_form(&mut planner.logic, theory, names, pattern)?;
            planner.program.comparisons = planner.logic.comparisons.iter().cloned().collect();

            let count = |count: usize| Poly::from(count as i128);
            let blocks =
                &pattern.left.iter().map(|block| count(block.1)).chain(less(&placed)).collect_vec();
            let (order, tabulates_names) = (&theory.order, names.is_tabulated);
            let domain = Domain { order, sizes, unnamed: &less(&named), blocks, tabulates_names };
            let (mut terms, mut leaves) = (Vec::new(), Vec::new());
            for mut case in cases(&mut planner.logic, whole, strategy.branching)? {
                functions.compile(planner, &mut case, *strategy)?;
                let Built { systems, tabulation, layout } =
                    build(&mut planner.logic, &domain, &case, strategy.cells, techniques)?;
                let kept = layout.map(|layout| (layout, systems.clone()));
                let node = planner.total(systems, tabulation)?;
                leaves.extend(kept.map(|(layout, systems)| Leaf { case, systems, layout, node }));
                terms.push(node);
            }
            let sum = planner.program.node(Node::Cases(terms));
            let choices = pattern.choices.iter().map(|&ways| IBig::from(ways));
            let choices = choices.chain(names.orders.iter().chain([times]).cloned()).collect_vec();
            // The place of a listed member is no choice.
            let placed = (0..sizes.len()).map(|sort| {
                let members = count(theory.members[sort]);
                (&sizes[sort] - &members, &count(placed[sort]) - &members)
            });
            let node = planner.placed(sum, placed, &choices, &free_functions);
            if !leaves.is_empty() {
                let (names, is_negative) = (names.clone(), *times < IBig::ZERO);
                branches.push(CompiledPattern { names, pattern: index, is_negative, node, leaves });
            }
            patterns.push(node);
        }
        planner.logic.spend(0)?;
        Ok(planner.program.node(Node::Cases(patterns)))
    }
}
