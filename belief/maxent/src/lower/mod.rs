//! Quantifier elimination. A unary sentence becomes a Boolean combination of facts about constants,
//! thresholds on the sizes of classes, and inequalities over those sizes. This extends the normal
//! form for monadic logic of Behmann (1922) to proportions.

mod count;

use std::collections::BTreeSet;

use dashu::rational::RBig;
use itertools::Itertools;
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use worlds_base::Budget;
use worlds_language::{Comparison, Formula, Quantity, Term, Theory, Var};

use crate::halt::{Attempt, Obstacle, unsure};
use crate::inequality::{Inequality, Polynomial, add_product};
use crate::prop::{Atom, Name, Prop, Props};
use crate::tuning::{MAX_CASES, STEPS_PER_NODE};
use worlds_language::syntax::{leaves, span};
use worlds_method::Options;

/// A theory without quantifiers, equivalent to it at all large sizes and small tolerances.
pub struct Lowered {
    pub props: Props,
    pub inequalities: Vec<Inequality>,
    /// The first statement that each inequality came from. Those of queries come last, and have none.
    pub sources: Vec<usize>,
    pub knowledge: Prop,
    /// The nullary predicates that decide which inequality a comparison is.
    pub selectors: BTreeSet<Atom>,
    /// Sorted lists of constants that name different elements.
    pub distinct: Vec<Vec<usize>>,
    /// Each query, or why it has no such form.
    pub queries: Vec<Attempt<Prop>>,
    /// `(a, b)` for each `tolerance a << b`, after every pair that starts with b.
    pub priorities: Vec<(usize, usize)>,
    /// The number of tolerances.
    pub tolerances: usize,
    /// The theory's numbers and predicates are not expected to make a difference below 2 to minus
    /// this. No proof rests on that: it only says where to look, and when to settle for an estimate.
    pub resolution: usize,
    /// The steps that one stage of the work may take.
    pub effort: u64,
}

struct Lowering<'a> {
    props: Props,
    options: &'a Options,
    budget: &'a Budget,
    inequalities: Vec<Inequality>,
    index: FxHashMap<Inequality, usize>,
    /// For each constant, the one that stands for all that it is stated to equal.
    aliases: Vec<usize>,
    /// For each of those, the last `distinct` statement that lists it.
    listed_in: Vec<Option<usize>>,
    /// The variables in scope, outermost first.
    scope: Vec<Var>,
    /// The number of the theory's own predicates. Predicate `predicates + c` holds of constant `c`
    /// alone, and `pinned` says so for those in use.
    predicates: usize,
    pinned: Vec<Prop>,
    /// What the statements say of nullary predicates alone. No count needs a case that this rules out.
    flags: Prop,
    selectors: BTreeSet<Atom>,
}

pub fn lower(theory: &Theory, options: &Options, budget: &Budget) -> Attempt<Lowered> {
    let mut aliases = UnionFind::new(theory.vocabulary.constants.len());
    for part in theory.statements.iter().flat_map(|statement| statement.formula.conjuncts()) {
        if let Formula::Equal(Term::Const(left), Term::Const(right)) = part {
            aliases.union(left.0, right.0);
        }
    }
    let aliases = aliases.into_labeling();
    let mut listed_in = vec![None; aliases.len()];
    for (i, statement) in theory.statements.iter().enumerate() {
        if let Formula::Distinct(names) = &statement.formula {
            names.iter().for_each(|name| listed_in[aliases[name.0]] = Some(i));
        }
    }
    let mut lowering = Lowering {
        aliases,
        listed_in,
        props: Props::new(),
        options,
        budget,
        inequalities: Vec::new(),
        index: FxHashMap::default(),
        scope: Vec::new(),
        predicates: theory.vocabulary.predicates.len(),
        pinned: Vec::new(),
        flags: Prop::TRUE,
        selectors: BTreeSet::new(),
    };
    let is_flag = |leaf: &Formula| matches!(leaf, Formula::Atom(_, terms) if terms.is_empty());
    let stated = theory.statements.iter().map(|statement| &statement.formula);
    let flags = stated.filter(|formula| leaves(formula).into_iter().all(is_flag));
    let flags: Vec<Prop> = flags.map(|formula| lowering.formula(formula)).try_collect()?;
    lowering.flags = lowering.props.all(flags);
    let (mut parts, mut distinct, mut sources) = (Vec::new(), Vec::new(), Vec::new());
    for (i, statement) in theory.statements.iter().enumerate() {
        if let Formula::Distinct(names) = &statement.formula {
            let names = names.iter().map(|name| lowering.aliases[name.0]).sorted().collect_vec();
            parts.push(names.iter().all_unique().into());
            distinct.push(names);
        } else {
            parts.push(lowering.formula(&statement.formula)?);
            sources.resize(lowering.inequalities.len(), i);
        }
    }
    let (mut queries, selectors) = (Vec::new(), std::mem::take(&mut lowering.selectors));
    for query in &theory.queries {
        lowering.scope.clear();
        queries.push(lowering.formula(&query.formula));
    }
    let Lowering { props, inequalities, pinned, .. } = lowering;
    let knowledge = props.all(parts.into_iter().chain(pinned));
    let edges = theory.priorities.iter().map(|&(strong, weak)| (weak.0, strong.0));
    let graph = DiGraphMap::<usize, ()>::from_edges(edges);
    let order = toposort(&graph, None).expect("priorities form no cycle");
    let over = |weak| graph.neighbors(weak).map(move |strong| (strong, weak));
    let digits = inequalities.iter().map(Inequality::digits);
    let digits = digits.clone().sum::<usize>() + 2 * digits.max().unwrap_or(0);
    let terms = inequalities.iter().flat_map(|inequality| &inequality.terms);
    let degree = terms.map(|term| term.of.len()).max().unwrap_or(1);
    Ok(Lowered {
        resolution: 64 + degree * (2 * theory.vocabulary.predicates.len() + digits),
        props,
        inequalities,
        sources,
        knowledge,
        selectors,
        distinct,
        queries,
        priorities: order.into_iter().flat_map(over).collect(),
        tolerances: theory.tolerances.len(),
        effort: options.steps(),
    })
}

impl Lowering<'_> {
    fn name(&self, term: &Term) -> Name {
        match term {
            Term::Const(name) => Name::Const(self.aliases[name.0]),
            Term::Var(var) => {
                Name::Var(1 + self.scope.iter().rposition(|v| v == var).expect("a closed formula"))
            }
            Term::Apply(..) => unreachable!("a unary theory has no function"),
        }
    }

    fn formula(&mut self, formula: &Formula) -> Attempt<Prop> {
        Ok(match formula {
            Formula::Bool(value) => (*value).into(),
            Formula::Atom(pred, terms) => self.props.atom(match terms.first() {
                None => Atom::Flag(pred.0),
                Some(term) => Atom::Is(pred.0, self.name(term)),
            }),
            Formula::Equal(left, right) => {
                self.props.atom(Atom::Same(self.name(left), self.name(right)))
            }
            Formula::Distinct(names) => {
                self.budget.spend(STEPS_PER_NODE * (names.len() as u64).pow(2))?;
                let pairs =
                    names.iter().map(|name| Name::Const(self.aliases[name.0])).array_combinations();
                !self.props.any(pairs.map(|[left, right]| self.props.atom(Atom::Same(left, right))))
            }
            Formula::Not(inner) => !self.formula(inner)?,
            Formula::And(parts) | Formula::Or(parts) => {
                let parts: Vec<Prop> = parts.iter().map(|part| self.formula(part)).try_collect()?;
                match formula {
                    Formula::And(_) => self.props.all(parts),
                    _ => self.props.any(parts),
                }
            }
            Formula::Iff(left, right) => {
                let (left, right) = (self.formula(left)?, self.formula(right)?);
                self.props.iff(left, right)
            }
            Formula::Forall(vars, body) | Formula::Exists(vars, body) => {
                let exists = matches!(formula, Formula::Exists(..));
                let body = self.under(vars, body)?.signed(exists);
                let mut depths = self.depths(vars.len());
                depths.try_fold(body, |body, depth| self.exists(depth, body))?.signed(exists)
            }
            Formula::Counting(quantity, vars, body) => self.counting(*quantity, vars, body)?,
            Formula::Compare(comparison) => self.comparison(comparison)?,
        })
    }

    /// `body`, with `vars` added to the variables in scope.
    fn under(&mut self, vars: &[Var], body: &Formula) -> Attempt<Prop> {
        self.scope.extend(vars);
        let body = self.formula(body)?;
        self.scope.truncate(self.scope.len() - vars.len());
        Ok(body)
    }

    /// The depths of the next `vars` binders, innermost first.
    fn depths(&self, vars: usize) -> impl Iterator<Item = usize> + use<> {
        (self.scope.len() + 1..=self.scope.len() + vars).rev()
    }

    fn counting(&mut self, quantity: Quantity, vars: &[Var], body: &Formula) -> Attempt<Prop> {
        let Some((least, most)) = span(quantity) else {
            return unsure(Obstacle::Remainders);
        };
        let thresholds = [Some(i128::from(least)), most.map(|most| i128::from(most) + 1)];
        let [enough, too_many] = if vars.len() == 1 {
            let body = self.under(vars, body)?;
            let cases = self.count(self.scope.len() + 1, body)?;
            thresholds.map(|least| least.map_or(Prop::FALSE, |least| self.at_least(&cases, least)))
        } else {
            let cases = self.tuples(vars, body)?;
            thresholds.map(|least| {
                let Some(least) = least else { return Prop::FALSE };
                let mut parts = Vec::new();
                for (when, count) in &cases {
                    let mut shortfall = number(least.into());
                    add_product(&mut shortfall, count, &number(RBig::NEG_ONE));
                    let holds = self.inequality(&shortfall, &Polynomial::new(), None);
                    parts.push(self.props.all([*when, holds]));
                }
                self.props.any(parts)
            })
        };
        Ok(self.props.all([enough, !too_many]))
    }

    fn comparison(&mut self, comparison: &Comparison) -> Attempt<Prop> {
        let inequalities = comparison.inequalities();
        let mut worlds: Vec<(Prop, Vec<Polynomial>)> = vec![(Prop::TRUE, Vec::new())];
        for count in &inequalities.counts {
            let cases = self.tuples(&count.vars, &count.body)?;
            check_cases(worlds.len() * cases.len())?;
            let longer = worlds.iter().cartesian_product(&cases).map(|((a, known), (b, next))| {
                (self.props.all([*a, *b]), known.iter().chain([next]).cloned().collect())
            });
            worlds = longer.filter(|world| world.0 != Prop::FALSE).collect();
        }
        let mut parts = Vec::new();
        for (when, counts) in worlds {
            let flags = self.props.atoms(when).into_iter().filter(|it| matches!(it, Atom::Flag(_)));
            self.selectors.extend(flags);
            let value = |monomial: &[usize]| {
                monomial.iter().try_fold(number(RBig::ONE), |value, &count| {
                    self.budget
                        .spend(STEPS_PER_NODE * (value.len() * counts[count].len()) as u64)?;
                    let mut product = Polynomial::new();
                    add_product(&mut product, &value, &counts[count]);
                    Attempt::Ok(product)
                })
            };
            let denominator = value(&inequalities.denominator)?;
            let mut sides = vec![Polynomial::new(); 1 + usize::from(inequalities.two_sided)];
            for (monomial, coefficient) in &inequalities.difference {
                let value = value(monomial)?;
                for (side, sign) in sides.iter_mut().zip([RBig::ONE, RBig::NEG_ONE]) {
                    add_product(side, &value, &number(coefficient * sign));
                }
            }
            let mut all = vec![when];
            for mut side in sides {
                all.push(match self.options.fixed(inequalities.tolerance) {
                    Some(tau) => {
                        add_product(&mut side, &denominator, &number(-tau));
                        self.inequality(&side, &Polynomial::new(), None)
                    }
                    None => {
                        self.inequality(&side, &denominator, inequalities.tolerance.map(|t| t.0))
                    }
                });
            }
            parts.push(self.props.all(all));
        }
        Ok(self.props.any(parts))
    }

    /// The formula for `difference <= τ * denominator`. It is an atom only if its terms have both signs.
    fn inequality(
        &mut self,
        difference: &Polynomial,
        denominator: &Polynomial,
        tolerance: Option<usize>,
    ) -> Prop {
        let props = &self.props;
        let (inequality, factors) = Inequality::new(props, difference, denominator, tolerance);
        let empty = |class| !props.atom(Atom::AtLeast(class, 1));
        let holds = if inequality.terms.iter().all(|term| term.exact <= RBig::ZERO) {
            Prop::TRUE
        } else if inequality.terms.iter().all(|term| term.exact > RBig::ZERO) {
            props.all(
                inequality.terms.iter().map(|term| props.any(term.of.iter().copied().map(empty))),
            )
        } else {
            let index = *self.index.entry(inequality).or_insert_with_key(|inequality| {
                self.inequalities.push(inequality.clone());
                self.inequalities.len() - 1
            });
            props.atom(Atom::Inequality(index))
        };
        props.any(factors.into_iter().map(empty).chain([holds]))
    }
}

fn number(value: RBig) -> Polynomial {
    (!value.is_zero()).then_some((Vec::new(), value)).into_iter().collect()
}

fn check_cases(cases: usize) -> Attempt<()> {
    if cases > MAX_CASES { unsure(Obstacle::TooManyCases) } else { Ok(()) }
}
