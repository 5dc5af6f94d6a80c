//! From formulas to first-order clauses, by definitions for subformulas (Plaisted and Greenbaum, 1986)
//! and by Skolem functions.
//!
//! A quantified subformula becomes an atom that implies it, shared by all subformulas of one
//! [`Shape`]. Such an atom is negative only in its own definition, so the definition is instantiated
//! only where it is asked for.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use worlds_base::{Budget, Stop};
use worlds_language::syntax::{Shape, contains, is_connective, map_vars, span, substitute};
use worlds_language::{Const, Formula, Fresh, Func, Pred, Quantity, Term, Var};

use crate::statistic::Statistic;
use crate::tuning::prover::{MAX_GUARDS, MAX_PAIRED, MAX_PRODUCT, MAX_WITNESSES};

/// A formula whose clauses have been made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Premise(pub usize);

/// The predicate of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// One of the user's.
    Pred(Pred),
    /// One that stands for a subformula.
    Name(usize),
    /// Equality where it is asserted. It is only ever instantiated with two different terms.
    Merged,
    /// Equality where it is tested.
    Equal,
    /// True of every term.
    Domain,
}

#[derive(Clone, Debug)]
pub struct Literal {
    pub positive: bool,
    pub head: Head,
    pub arguments: Vec<Term>,
}

/// A disjunction over the variables `0..variables`, all of which occur in the first `guards`
/// literals. Those are negative.
pub struct Clause {
    pub literals: Vec<Literal>,
    pub guards: usize,
    pub variables: usize,
    /// `None` for definitions and the laws of equality.
    pub owner: Option<Premise>,
}

#[derive(Default)]
pub struct Clauses {
    pub all: Vec<Clause>,
    /// The clause and position of each guard.
    pub triggers: FxHashMap<Head, Vec<(usize, usize)>>,
    /// For each premise, its clauses, and whether they are part of every question.
    pub premises: Vec<(Range<usize>, bool)>,
    /// The depth of the deepest term.
    pub depth: usize,
    names: FxHashMap<(Formula, Option<bool>), Head>,
    congruent: FxHashSet<(Head, usize)>,
    functions: FxHashSet<(Func, usize)>,
    /// The source of new variables, names and Skolem functions.
    pub fresh: Fresh,
    skolem: FxHashSet<Func>,
}

type Cnf = Vec<Vec<Literal>>;

fn literal(positive: bool, head: Head, arguments: impl Into<Vec<Term>>) -> Literal {
    Literal { positive, head, arguments: arguments.into() }
}

fn variables(range: Range<usize>) -> Vec<Term> {
    range.map(|i| Term::Var(Var::new(i))).collect()
}

impl Clauses {
    pub fn add(&mut self, formula: &Formula, budget: &Budget) -> Result<Premise, Stop> {
        if self.all.is_empty() {
            self.define_equality();
        }
        let cnf = self.top(formula, true, budget)?;
        for literal in cnf.iter().flatten() {
            self.declare(literal);
        }
        let (premise, start) = (Premise(self.premises.len()), self.all.len());
        cnf.into_iter().for_each(|literals| self.push(literals, Some(premise)));
        self.premises.push((start..self.all.len(), false));
        Ok(premise)
    }

    /// Makes a premise part of every question. True if it has clauses that no guard will trigger.
    pub fn enable(&mut self, premise: Premise) -> bool {
        let (range, always) = &mut self.premises[premise.0];
        !std::mem::replace(always, true) && self.all[range.clone()].iter().any(|c| c.guards == 0)
    }

    /// As [`Clauses::cnf`], with the outermost universal quantifiers left implicit.
    fn top(&mut self, formula: &Formula, positive: bool, budget: &Budget) -> Result<Cnf, Stop> {
        match (formula, positive) {
            (Formula::Not(inner), _) => self.top(inner, !positive, budget),
            (Formula::Forall(_, body), true) | (Formula::Exists(_, body), false) => {
                self.top(body, positive, budget)
            }
            _ => self.cnf(formula, positive, budget),
        }
    }

    /// Clauses that imply the formula or its negation, and that follow from it once the new names
    /// are suitably interpreted.
    fn cnf(&mut self, formula: &Formula, positive: bool, budget: &Budget) -> Result<Cnf, Stop> {
        budget.spend(400)?;
        let unit = |head, terms: Vec<Term>| vec![vec![literal(positive, head, terms)]];
        Ok(match formula {
            Formula::Bool(value) => vec![Vec::new(); usize::from(*value != positive)],
            Formula::Atom(pred, terms) => unit(Head::Pred(*pred), terms.clone()),
            Formula::Equal(a, b) => {
                unit(if positive { Head::Merged } else { Head::Equal }, vec![a.clone(), b.clone()])
            }
            Formula::Distinct(names) => self.distinct(names, positive, budget)?,
            Formula::Not(inner) => self.cnf(inner, !positive, budget)?,
            Formula::And(parts) | Formula::Or(parts) => {
                let parts: Vec<Cnf> =
                    parts.iter().map(|part| self.cnf(part, positive, budget)).try_collect()?;
                let conjunction = matches!(formula, Formula::And(_)) == positive;
                if conjunction { parts.concat() } else { self.disjoin(parts) }
            }
            Formula::Iff(a, b) => {
                let mut cnf = Vec::new();
                for sign in [false, true] {
                    let sides = [(a, sign), (b, sign != positive)];
                    let sides = sides.map(|(side, sign)| self.side(side, sign, budget));
                    cnf.extend(self.disjoin(sides.into_iter().try_collect()?));
                }
                cnf
            }
            _ => vec![vec![self.name(formula, positive, budget)?]],
        })
    }

    /// One side of an equivalence. Each side is needed twice, so nested ones are named.
    fn side(&mut self, formula: &Formula, positive: bool, budget: &Budget) -> Result<Cnf, Stop> {
        match contains(formula, |inner| matches!(inner, Formula::Iff(..))) {
            true => Ok(vec![vec![self.name(formula, positive, budget)?]]),
            false => self.cnf(formula, positive, budget),
        }
    }

    fn disjoin(&mut self, parts: Vec<Cnf>) -> Cnf {
        let mut product: Cnf = vec![Vec::new()];
        for part in parts {
            if part.len() > 1 && product.len() * part.len() > MAX_PRODUCT {
                let free = free_variables(part.iter().flatten()).into_iter().map(Term::Var);
                let name = literal(true, Head::Name(self.fresh.index()), free.collect_vec());
                self.define(&name, part);
                product.iter_mut().for_each(|clause| clause.push(name.clone()));
            } else if let [only] = &part[..] {
                product.iter_mut().for_each(|clause| clause.extend_from_slice(only));
            } else {
                let pairs = product.iter().cartesian_product(&part);
                product = pairs.map(|(a, b)| [&a[..], &b[..]].concat()).collect();
            }
        }
        product
    }

    fn distinct(&mut self, names: &[Const], positive: bool, budget: &Budget) -> Result<Cnf, Stop> {
        let names = names.iter().copied().map(Term::Const).collect_vec();
        if names.len() <= MAX_PAIRED {
            let pairs = names.iter().array_combinations();
            let differ = pairs.map(|[a, b]| !Formula::Equal(a.clone(), b.clone()));
            return self.cnf(&Formula::all(differ), positive, budget);
        }
        if !positive {
            return Ok(Vec::new());
        }
        // This name is true of the terms as written, so equality does not carry it to others.
        let listed = Head::Name(self.fresh.index());
        let [x, y] = [0, 1].map(|i| variables(i..i + 1));
        let merged = literal(false, Head::Merged, variables(0..2));
        self.push(vec![merged, literal(false, listed, x), literal(false, listed, y)], None);
        Ok(names.into_iter().map(|name| vec![literal(true, listed, [name])]).collect())
    }

    /// An atom that implies the formula or its negation.
    fn name(
        &mut self,
        formula: &Formula,
        positive: bool,
        budget: &Budget,
    ) -> Result<Literal, Stop> {
        let Shape { pattern, arguments } = Shape::of(formula);
        budget.spend(1000 + 300 * arguments.len() as u64)?;
        let key = (pattern, Some(positive));
        if let Some(&head) = self.names.get(&key) {
            return Ok(literal(true, head, arguments));
        }
        let holes = (0..arguments.len()).map(|i| Term::Var(Shape::hole(i))).collect_vec();
        let name = literal(true, Head::Name(self.fresh.index()), holes.clone());
        let meaning = self.meaning(&key.0, &holes, positive, budget)?;
        self.define(&name, meaning);
        self.names.insert(key, name.head);
        Ok(literal(true, name.head, arguments))
    }

    fn meaning(
        &mut self,
        pattern: &Formula,
        holes: &[Term],
        positive: bool,
        budget: &Budget,
    ) -> Result<Cnf, Stop> {
        let known = match (pattern, positive) {
            _ if is_connective(pattern) => return self.cnf(pattern, positive, budget),
            (Formula::Forall(..), true) | (Formula::Exists(..), false) => {
                return self.top(pattern, positive, budget);
            }
            (Formula::Forall(vars, body) | Formula::Exists(vars, body), _) => {
                let skolem = vars.iter().map(|_| self.fresh.function()).collect_vec();
                self.skolem.extend(&skolem);
                let witnesses =
                    skolem.iter().map(|&func| Term::Apply(func, holes.to_vec())).collect_vec();
                return self.cnf(&substitute(body, vars, &witnesses), positive, budget);
            }
            (Formula::Counting(quantity, vars, body), _) => {
                self.counting(*quantity, vars, body, positive)
            }
            (Formula::Compare(comparison), _) => {
                Statistic::of(comparison).and_then(|statistic| statistic.universal())
            }
            _ => None,
        };
        let mut cnf = known.map_or(Ok(Vec::new()), |known| self.cnf(&known, positive, budget))?;
        let fresh = Head::Name(self.fresh.index());
        let opaque = *self.names.entry((pattern.clone(), None)).or_insert(fresh);
        self.congruence(opaque, holes.len());
        cnf.push(vec![literal(positive, opaque, holes)]);
        Ok(cnf)
    }

    /// A formula that a counting quantifier implies if `positive`, or else that implies it.
    fn counting(
        &mut self,
        quantity: Quantity,
        vars: &[Var],
        body: &Formula,
        positive: bool,
    ) -> Option<Formula> {
        let (least, most) = span(quantity)?;
        let mut at_least = |k: u64, weaken: bool| match k {
            0 => Formula::Bool(true),
            1..=MAX_WITNESSES => self.witnesses(k, vars, body),
            _ if weaken => self.witnesses(MAX_WITNESSES, vars, body),
            _ => Formula::Bool(false),
        };
        let enough = at_least(least, positive);
        let too_many = most.map(|most| at_least(most.saturating_add(1), !positive));
        Some(Formula::all([enough, !too_many.unwrap_or(Formula::Bool(false))]))
    }

    /// "There are `k` different tuples that satisfy `body`."
    fn witnesses(&mut self, k: u64, vars: &[Var], body: &Formula) -> Formula {
        let names =
            (0..k as usize * vars.len()).map(|_| Var::new(self.fresh.index())).collect_vec();
        let terms = names.iter().copied().map(Term::Var).collect_vec();
        let differ = terms.chunks(vars.len()).array_combinations().map(|[a, b]| {
            !Formula::all(a.iter().zip(b).map(|(a, b)| Formula::Equal(a.clone(), b.clone())))
        });
        let each = terms.chunks(vars.len()).map(|tuple| substitute(body, vars, tuple));
        Formula::Exists(names, Box::new(Formula::all(each.chain(differ))))
    }

    fn define(&mut self, name: &Literal, meaning: Cnf) {
        for mut literals in meaning {
            literals.iter().for_each(|literal| self.declare(literal));
            literals.insert(0, Literal { positive: false, ..name.clone() });
            self.push(literals, None);
        }
    }

    fn define_equality(&mut self) {
        let atom = |positive, head, vars: &[usize]| {
            literal(positive, head, vars.iter().map(|&i| Term::Var(Var::new(i))).collect_vec())
        };
        let merged = |positive, x, y| atom(positive, Head::Merged, &[x, y]);
        self.push(vec![atom(true, Head::Equal, &[0, 0])], None);
        self.push(vec![merged(false, 0, 1), atom(true, Head::Equal, &[0, 1])], None);
        self.push(vec![merged(false, 0, 1), merged(true, 1, 0)], None);
        self.push(vec![merged(false, 0, 1), merged(false, 1, 2), merged(true, 0, 2)], None);
    }

    /// Makes equality respect the user's symbols in a literal.
    fn declare(&mut self, declared: &Literal) {
        if let Head::Pred(_) = declared.head {
            self.congruence(declared.head, declared.arguments.len());
        }
        for argument in &declared.arguments {
            self.depth = self.depth.max(self.depth_of(argument));
            argument.visit(&mut |term| {
                let Term::Apply(func, inner) = term else { return };
                if !self.skolem.contains(func) && self.functions.insert((*func, inner.len())) {
                    for (merged, before, after) in replacements(inner.len()) {
                        let [before, after] = [before, after].map(|x| Term::Apply(*func, x));
                        let exists = literal(false, Head::Domain, [before.clone()]);
                        let equal = literal(true, Head::Merged, [before, after]);
                        self.push(vec![merged, exists, equal], None);
                    }
                }
            });
        }
    }

    /// How deeply the user's functions are nested in a term.
    fn depth_of(&self, term: &Term) -> usize {
        let Term::Apply(func, inner) = term else { return 0 };
        let deepest = inner.iter().map(|term| self.depth_of(term)).max().unwrap_or(0);
        deepest + usize::from(!self.skolem.contains(func))
    }

    fn congruence(&mut self, head: Head, arity: usize) {
        if arity <= MAX_GUARDS && self.congruent.insert((head, arity)) {
            for (merged, before, after) in replacements(arity) {
                let clause = vec![merged, literal(false, head, before), literal(true, head, after)];
                self.push(clause, None);
            }
        }
    }

    /// Stores a clause, or drops it if it has too many variables to instantiate.
    fn push(&mut self, mut literals: Vec<Literal>, owner: Option<Premise>) {
        let free = free_variables(&literals).into_iter().collect_vec();
        let mut guards = 0;
        if owner.is_none() || !free.is_empty() {
            literals.sort_by_key(|literal| literal.positive);
            guards = literals.iter().take(MAX_GUARDS).take_while(|l| !l.positive).count();
            let covered = free_variables(&literals[..guards]);
            let loose = free.iter().filter(|var| !covered.contains(var)).collect_vec();
            if loose.len() > MAX_GUARDS {
                return;
            }
            let domain = loose.iter().map(|&&var| literal(false, Head::Domain, [Term::Var(var)]));
            literals.splice(guards..guards, domain);
            guards += loose.len();
        }
        let renumber = |var| Term::Var(Var::new(free.partition_point(|&other| other < var)));
        for term in literals.iter_mut().flat_map(|literal| &mut literal.arguments) {
            *term = map_vars(term, &renumber);
        }
        for (position, guard) in literals[..guards].iter().enumerate() {
            self.triggers.entry(guard.head).or_default().push((self.all.len(), position));
        }
        self.all.push(Clause { literals, guards, variables: free.len(), owner });
    }
}

/// For each position of a tuple: "x is merged with y", the tuple with x there, and with y there.
fn replacements(arity: usize) -> impl Iterator<Item = (Literal, Vec<Term>, Vec<Term>)> {
    (0..arity).map(move |i| {
        let (before, mut after) = (variables(0..arity), variables(0..arity));
        after[i] = Term::Var(Var::new(arity));
        (literal(false, Head::Merged, [before[i].clone(), after[i].clone()]), before, after)
    })
}

fn free_variables<'a>(literals: impl IntoIterator<Item = &'a Literal>) -> BTreeSet<Var> {
    let mut free = BTreeSet::new();
    for term in literals.into_iter().flat_map(|literal| &literal.arguments) {
        term.visit(&mut |inner| {
            if let Term::Var(var) = inner {
                free.insert(*var);
            }
        });
    }
    free
}
