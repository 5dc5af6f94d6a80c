//! The whole way from a theory to a program, under one strategy.

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Fault;
use crate::Reason;
use crate::sentence::cases::{Case, cases};
use crate::sentence::logic::{Condition, Instance, Logic, Object};
use crate::sentence::names::{Names, Pattern};
use crate::sentence::relational::{Conjunct, OWN_VARIABLE, Relational};
use crate::sentence::split::{Branch, split};
use crate::sentence::translate::Translator;
use crate::sum::choice::Ranking;
use crate::sum::planner::Planner;
use crate::sum::{Node, NodeId, Program};
use crate::system::build::{Domain, Methods, build};
use crate::system::poly::{N, Poly};

/// The most patterns in all the branches of a split. Planning could not finish more.
const MAX_BRANCH_PATTERNS: usize = 12_000;

/// The choices that change the cost of a program, and never its value.
#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    /// Constants are all pinned if there are at most this many.
    pin: usize,
    /// Formulas that link names are split, if pinning takes more patterns than this.
    most_patterns: usize,
    /// Existential flags over this many slots are counted by their complement.
    complement: u8,
    /// More flags than this are left open.
    most_flags: usize,
    skolemise: bool,
    ranking: Ranking,
}

const USUAL: Strategy = Strategy {
    pin: 3,
    most_patterns: 250,
    complement: 2,
    most_flags: 4,
    skolemise: true,
    ranking: Ranking::Conditions,
};

/// In the order in which they are tried.
pub const STRATEGIES: [Strategy; 13] = [
    USUAL,
    Strategy {
        pin: 0,
        most_patterns: usize::MAX,
        complement: u8::MAX,
        most_flags: usize::MAX,
        skolemise: false,
        ..USUAL
    },
    Strategy { ranking: Ranking::Lookahead, ..USUAL },
    Strategy { pin: 5, complement: 1, most_flags: 8, ..USUAL },
    Strategy { ranking: Ranking::Shuffled(1), ..USUAL },
    Strategy { ranking: Ranking::Shuffled(2), ..USUAL },
    Strategy { most_flags: 0, ranking: Ranking::Shuffled(3), ..USUAL },
    Strategy { skolemise: false, ranking: Ranking::Shuffled(4), ..USUAL },
    Strategy { pin: 0, ranking: Ranking::Shuffled(5), ..USUAL },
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

pub fn compile(theory: &Relational, mut strategy: Strategy) -> Result<Compiled, Fault> {
    if !theory.order.is_empty() {
        strategy =
            Strategy { pin: 0, most_flags: usize::MAX, skolemise: !strategy.skolemise, ..strategy };
    }
    let (mut program, mut logic) = (Program::default(), Logic::default());
    let planner = Planner {
        program: &mut program,
        logic: &mut logic,
        ranking: strategy.ranking,
        weights: FxHashMap::default(),
    };
    let mut compiler = Compiler { theory, strategy, planner, methods: Methods::default() };
    let mut roots = Vec::new();
    for query in [&Vec::new()].into_iter().chain(&theory.queries) {
        compiler.planner.logic.bdd.renew();
        let root = compiler.root(theory.knowledge.iter().chain(query).cloned().collect());
        roots.push(root.map_err(|fault| Fault {
            origin: fault.origin.or(query.first().map(|q| q.1)),
            ..fault
        })?);
    }
    let methods = compiler.methods;
    program.roots = roots;
    Ok(Compiled { program, methods, work: logic.bdd.work })
}

struct Compiler<'a> {
    theory: &'a Relational,
    strategy: Strategy,
    planner: Planner<'a>,
    methods: Methods,
}

impl Compiler<'_> {
    fn root(&mut self, conjuncts: Vec<Conjunct>) -> Result<NodeId, Fault> {
        let Compiler { theory, strategy, .. } = *self;
        let names = Names::new(conjuncts.clone(), theory.constants, strategy.pin);
        let patterns = names.as_ref().map_or(usize::MAX, |names| names.patterns.len());
        if (names.is_err() || patterns > strategy.most_patterns)
            && theory.order.is_empty()
            && let Some(branches) = self.branches(&conjuncts, patterns)
        {
            let terms = branches.iter().map(|(names, times)| self.pinned(names, times));
            match terms.collect() {
                Ok(terms) => return Ok(self.planner.node(Node::Cases(terms))),
                // Some facts can only be counted about a pinned name.
                Err(fault) if names.is_ok() && fault.reason != Reason::TooLarge => {}
                Err(fault) => return Err(fault),
            }
        }
        self.pinned(&names?, &IBig::ONE)
    }

    /// The branches of `conjuncts` and their multiplicities, if they have fewer than `patterns` in all.
    fn branches(&self, conjuncts: &[Conjunct], patterns: usize) -> Option<Vec<(Names, IBig)>> {
        let mut left = patterns.min(MAX_BRANCH_PATTERNS);
        let sort = |Branch { conjuncts, times }| {
            let names = Names::new(conjuncts, self.theory.constants, self.strategy.pin).ok()?;
            left = left.checked_sub(names.patterns.len()).filter(|&left| left > 0)?;
            Some((names, times))
        };
        split(conjuncts)?.into_iter().map(sort).collect()
    }

    /// The sum over the patterns of `names`, multiplied by `times`.
    fn pinned(&mut self, names: &Names, times: &IBig) -> Result<NodeId, Fault> {
        let Compiler { theory, strategy, .. } = *self;
        if let Some(origin) = names.first_pinned.filter(|_| !theory.order.is_empty()) {
            return Err(Reason::OrderedNames.at(origin));
        }
        let tuples = |&arity| Poly::new(vec![(std::iter::repeat_n(N, arity).collect(), 1)], 1);
        let functions = theory.idle_functions.iter().map(tuples).collect_vec();
        let mut patterns = Vec::new();
        for pattern in &names.patterns {
            let whole = self.translate(names, pattern)?;
            let planner = &mut self.planner;
            planner.program.comparisons = planner.logic.comparisons.to_vec();
            let named = pattern.taken_from.len();
            let domain =
                Domain { theory, named, blocks: &pattern.left, skolemise: strategy.skolemise };
            let mut terms = Vec::new();
            for case in cases(planner.logic, whole, strategy.complement, strategy.most_flags)? {
                let (systems, machine) = build(planner.logic, &domain, case, &mut self.methods)?;
                terms.push(planner.total(systems, machine)?);
            }
            let sum = planner.node(Node::Cases(terms));
            let choices = pattern
                .choices
                .iter()
                .map(|&ways| IBig::from(ways))
                .chain((!times.is_one()).then(|| times.clone()));
            patterns.push(planner.placed(
                sum,
                named + pattern.left.iter().sum::<usize>(),
                &choices.collect_vec(),
                &functions,
            ));
        }
        self.planner.logic.spend(0)?;
        Ok(self.planner.node(Node::Cases(patterns)))
    }

    fn translate(&mut self, names: &Names, pattern: &Pattern) -> Result<Case, Fault> {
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
            for element in pattern.taken_from.iter().positions(|&block| block == Some(index)) {
                case.hard
                    .push(Instance { slots: 0, formula: about(Object::Named(element as u16))? });
            }
        }
        for (group, alike) in names.loose.iter().enumerate() {
            let (facts, origin) = &alike.facts;
            translator.origin = *origin;
            let flag = translator.picked(
                facts,
                OWN_VARIABLE,
                Condition::Picked { names: alike.names, group },
            );
            case.hard
                .push(Instance { slots: 0, formula: flag.map_err(|reason| reason.at(*origin))? });
        }
        Ok(case)
    }
}
