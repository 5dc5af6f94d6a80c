//! The whole way from a theory to a program, under one strategy.

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::Budget;

use crate::Fault;
use crate::Reason;
use crate::sentence::cases::{Case, cases};
use crate::sentence::logic::{Condition, Instance, Logic, Object};
use crate::sentence::names::{Alike, Names, constants};
use crate::sentence::patterns::{MAX_PATTERNS, Pattern};
use crate::sentence::readings::{Naming, readings};
use crate::sentence::relational::{Conjunct, OWN_VARIABLE, Predicate, Relational};
use crate::sentence::translate::Translator;
use crate::sum::choice::Ranking;
use crate::sum::planner::Planner;
use crate::sum::{Node, NodeId, Program};
use crate::system::build::{Domain, Methods, build};
use crate::system::poly::Poly;

/// The choices that change the cost of a program, and never its value.
#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    naming: Naming,
    /// Whether names that may coincide are put on a [roll](crate::system::roll).
    roll: bool,
    /// Existential flags over this many slots are counted by their complement.
    complement: u8,
    /// More flags than this are left open.
    most_flags: usize,
    skolemise: bool,
    /// See [`Domain`] for these two.
    sweep: bool,
    count_states: bool,
    ranking: Ranking,
}

const IN_BULK: Naming = Naming { pin: 0, patterns: 1 };

const USUAL: Strategy = Strategy {
    naming: Naming { pin: 3, patterns: 250 },
    roll: false,
    complement: 2,
    most_flags: 4,
    skolemise: true,
    sweep: false,
    count_states: false,
    ranking: Ranking::Conditions,
};

/// How many strategies after the first are tried if that is too large to plan.
pub const FALLBACKS: usize = 2;

/// In the order in which they are tried.
pub const STRATEGIES: [Strategy; 16] = [
    USUAL,
    Strategy {
        naming: Naming { pin: 0, patterns: MAX_PATTERNS },
        complement: u8::MAX,
        most_flags: usize::MAX,
        skolemise: false,
        ..USUAL
    },
    Strategy { naming: IN_BULK, sweep: true, count_states: true, ..USUAL },
    Strategy { sweep: true, count_states: true, ..USUAL },
    Strategy { naming: IN_BULK, roll: true, sweep: true, ..USUAL },
    Strategy { ranking: Ranking::Lookahead, ..USUAL },
    Strategy { naming: Naming { pin: 5, ..USUAL.naming }, complement: 1, most_flags: 8, ..USUAL },
    Strategy { ranking: Ranking::Shuffled(1), ..USUAL },
    Strategy { ranking: Ranking::Shuffled(2), ..USUAL },
    Strategy { most_flags: 0, ranking: Ranking::Shuffled(3), ..USUAL },
    Strategy { skolemise: false, ranking: Ranking::Shuffled(4), ..USUAL },
    Strategy { naming: IN_BULK, count_states: true, ranking: Ranking::Shuffled(5), ..USUAL },
    Strategy { complement: 1, ranking: Ranking::Shuffled(6), ..USUAL },
    Strategy { ranking: Ranking::Shuffled(7), ..USUAL },
    Strategy { ranking: Ranking::Shuffled(8), ..USUAL },
    Strategy { ranking: Ranking::Shuffled(9), ..USUAL },
];

#[derive(Clone, Debug)]
pub struct Compiled {
    pub program: Program,
    pub methods: Methods,
    /// The steps that planning took.
    pub work: u64,
}

impl Compiled {
    pub fn is_unlike(&self, others: &[&Compiled]) -> bool {
        !others.iter().any(|other| other.program.is_like(&self.program))
    }
}

pub fn compile(
    theory: &Relational,
    mut strategy: Strategy,
    budget: &Budget,
) -> Result<Compiled, Fault> {
    if !theory.order.is_empty() {
        strategy = Strategy {
            naming: Naming { pin: 0, ..strategy.naming },
            most_flags: usize::MAX,
            skolemise: !strategy.skolemise,
            ..strategy
        };
    }
    let (mut program, mut logic) = (Program::default(), Logic::new(budget));
    let planner = Planner::new(&mut program, &mut logic, strategy.ranking);
    let mut compiler = Compiler { theory, strategy, planner, methods: Methods::default() };
    let mut roots = Vec::new();
    for query in [&Vec::new()].into_iter().chain(&theory.queries) {
        compiler.planner.logic.bdd.effort.renew(theory.knowledge.len());
        let root = compiler.root(&[&theory.knowledge[..], query].concat());
        roots.push(root.map_err(|fault| Fault {
            origin: fault.origin.or(query.first().map(|q| q.1)),
            ..fault
        })?);
    }
    let methods = compiler.methods;
    program.roots = roots;
    Ok(Compiled { program, methods, work: logic.bdd.effort.work })
}

struct Compiler<'a> {
    theory: &'a Relational,
    strategy: Strategy,
    planner: Planner<'a>,
    methods: Methods,
}

impl Compiler<'_> {
    /// The count of `conjuncts`, by the first reading of their names that can be planned.
    fn root(&mut self, conjuncts: &[Conjunct]) -> Result<NodeId, Fault> {
        let budget = self.planner.logic.bdd.effort.budget.clone();
        let mut fault = None;
        for reading in readings(conjuncts, self.theory, self.strategy.naming, &budget) {
            let branch = |(names, times): &(Names, IBig)| self.pinned(names, times);
            match reading.and_then(|branches| branches.iter().map(branch).collect()) {
                Ok(terms) => return Ok(self.planner.node(Node::Cases(terms))),
                Err(failure) => _ = fault.get_or_insert(failure),
            }
        }
        budget.check().map_err(Reason::Stopped)?;
        let fault = fault.expect("there is a reading or a refusal");
        // Pinning the name would have done, but nothing is pinned in an ordered domain.
        let is_named =
            |part: &Conjunct| Some(part.1) == fault.origin && !constants(&part.0).is_empty();
        match fault.reason {
            Reason::Overlap if !self.theory.order.is_empty() && conjuncts.iter().any(is_named) => {
                Err(Fault { reason: Reason::OrderedNames, ..fault })
            }
            _ => Err(fault),
        }
    }

    /// The sum over the patterns of `names`, multiplied by `times`.
    fn pinned(&mut self, names: &Names, times: &IBig) -> Result<NodeId, Fault> {
        let Compiler { theory, strategy, .. } = *self;
        self.methods.images |= names.images > 0;
        let images = std::iter::repeat_n(Predicate::plain(1), names.images);
        let predicates = &theory.predicates.iter().cloned().chain(images).collect_vec();
        let functions = theory.idle_functions.iter().copied().map(Poly::tuples).collect_vec();
        let mut patterns = Vec::new();
        for pattern in &names.patterns {
            let has_roll =
                strategy.roll && pattern.taken_from.is_empty() && !names.loose.is_empty();
            let on_roll = if has_roll { &names.loose[..] } else { &[] };
            let roll = &on_roll.iter().map(|alike| alike.names).collect_vec();
            let whole = self.translate(names, pattern, on_roll.len())?;
            let planner = &mut self.planner;
            planner.program.comparisons = planner.logic.comparisons.to_vec();
            let named = pattern.taken_from.len();
            let domain = Domain {
                predicates,
                order: &theory.order,
                named,
                blocks: &pattern.left,
                roll,
                skolemise: strategy.skolemise,
                sweep: strategy.sweep,
                count_states: strategy.count_states,
            };
            let mut terms = Vec::new();
            for case in cases(planner.logic, whole, strategy.complement, strategy.most_flags)? {
                let (systems, feeder) = build(planner.logic, &domain, case, &mut self.methods)?;
                terms.push(planner.total(systems, feeder)?);
            }
            let sum = planner.node(Node::Cases(terms));
            let choices = pattern
                .choices
                .iter()
                .map(|&ways| IBig::from(ways))
                .chain(names.orders.iter().cloned())
                .chain((!times.is_one()).then(|| times.clone()));
            patterns.push(planner.placed(
                sum,
                if has_roll { 0 } else { named + pattern.left.iter().sum::<usize>() },
                &choices.collect_vec(),
                &functions,
            ));
        }
        self.planner.logic.spend(0)?;
        Ok(self.planner.node(Node::Cases(patterns)))
    }

    /// The first `on_roll` groups of loose names become facts, and the others factors.
    fn translate(
        &mut self,
        names: &Names,
        pattern: &Pattern,
        on_roll: usize,
    ) -> Result<Case, Fault> {
        let (mut translator, mut case) =
            (Translator::new(self.planner.logic, pattern), Case::default());
        for (formula, origin) in &names.conjuncts {
            translator.origin = *origin;
            translator.assert(formula, &mut case.hard).map_err(|reason| reason.at(*origin))?;
        }
        for (index, block) in names.blocks.iter().enumerate() {
            let (facts, origin) = &block.facts;
            translator.origin = *origin;
            let mut about = |object| {
                translator.about(facts, OWN_VARIABLE, object).map_err(|reason| reason.at(*origin))
            };
            case.facts.push(about(Object::Slot(0))?);
            let index = (index < pattern.left.len()).then_some(index);
            for element in pattern.taken_from.iter().positions(|&block| block == index) {
                case.hard
                    .push(Instance { slots: 0, formula: about(Object::Named(element as u16))? });
            }
        }
        for Alike { facts: (facts, origin), .. } in &names.loose[..on_roll] {
            translator.origin = *origin;
            let facts = translator.about(facts, OWN_VARIABLE, Object::Slot(0));
            case.facts.push(facts.map_err(|reason| reason.at(*origin))?);
        }
        for (group, alike) in names.loose.iter().chain(&names.covering).enumerate().skip(on_roll) {
            let (facts, origin) = &alike.facts;
            translator.origin = *origin;
            let flag = translator.picked(
                facts,
                OWN_VARIABLE,
                Condition::Picked { names: alike.names, cover: group >= names.loose.len(), group },
            );
            case.hard
                .push(Instance { slots: 0, formula: flag.map_err(|reason| reason.at(*origin))? });
        }
        Ok(case)
    }
}
