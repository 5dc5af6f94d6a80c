//! Removes functions. Each unary one is replaced by its graph, a relation in which every element
//! has exactly one successor.

use std::collections::BTreeMap;

use dashu::base::BitTest;
use dashu::integer::{IBig, UBig};
use worlds_base::linalg::lcm;
use worlds_language::{Formula, Fresh, Func, OrderRelation, Pred, Quantity, Term, Theory, Var};

use crate::collections::connected;
use crate::{Fault, Reason};

/// The variable that evidence is about. No theory uses it, and every fresh variable is greater.
pub const OWN_VARIABLE: Var = Var::RESERVED;

/// A formula, and the index of its statement. Queries are numbered after the statements.
pub type Conjunct = (Formula, usize);

#[derive(Clone)]
pub struct Predicate {
    pub arity: usize,
    /// The weights of a false and a true atom, times `denominator`.
    pub weights: [IBig; 2],
    pub denominator: UBig,
}

impl Predicate {
    pub fn plain(arity: usize) -> Self {
        Predicate { arity, weights: [IBig::ONE; 2], denominator: UBig::ONE }
    }
}

pub struct Relational {
    pub predicates: Vec<Predicate>,
    /// The arities of the functions that no formula mentions.
    pub free_functions: Vec<usize>,
    pub constants: usize,
    pub order: Vec<(Pred, OrderRelation)>,
    pub knowledge: Vec<Conjunct>,
    pub queries: Vec<Vec<Conjunct>>,
}

impl Relational {
    /// About the length of a count's denominator.
    pub fn denominator_bits(&self, n: usize) -> f64 {
        let bits =
            |p: &Predicate| (p.denominator.bit_len() - 1) as f64 * (n as f64).powi(p.arity as i32);
        self.predicates.iter().filter(|p| !p.denominator.is_one()).map(bits).sum()
    }

    pub fn new(theory: &Theory) -> Result<Self, Fault> {
        let vocabulary = &theory.vocabulary;
        let mut predicates: Vec<_> =
            vocabulary.predicates.iter().map(|p| Predicate::plain(p.arity)).collect();
        for (pred, yes, no) in &theory.weights {
            let denominator = lcm([yes.denominator(), no.denominator()]);
            predicates[pred.0].weights =
                [no, yes].map(|weight| weight.numerator() * (&denominator / weight.denominator()));
            predicates[pred.0].denominator = denominator;
        }
        let mut graphs = Graphs {
            of: BTreeMap::new(),
            first: predicates.len(),
            fresh: Fresh::beyond(theory.formulas()),
        };
        let (mut knowledge, mut queries) = (Vec::new(), Vec::new());
        for (origin, statement) in theory.statements.iter().chain(&theory.queries).enumerate() {
            if statement.defines_order {
                continue;
            }
            let (mut formula, mut has_wide_function) = (statement.formula.clone(), false);
            formula.visit_terms(&mut |term| {
                has_wide_function |= matches!(term, Term::Apply(_, terms) if terms.len() > 1);
            });
            if has_wide_function {
                return Err(Reason::WideFunction.at(origin));
            }
            formula.rewrite(&mut restate_injection);
            formula.rewrite(&mut miniscope);
            formula.rewrite(&mut |part| graphs.flatten(part, origin));
            let conjuncts = formula.conjuncts().iter().map(|part| (universal(part), origin));
            match origin < theory.statements.len() {
                true => knowledge.extend(conjuncts),
                false => queries.push(conjuncts.collect()),
            }
        }
        let (x, y) = (Var::new(0), Var::new(1));
        for &(graph, origin) in graphs.of.values() {
            predicates.push(Predicate::plain(2));
            let edge = Formula::Atom(graph, vec![Term::Var(x), Term::Var(y)]);
            let one = Formula::Counting(Quantity::Exactly(1), vec![y], Box::new(edge));
            knowledge.push((Formula::Forall(vec![x], Box::new(one)), origin));
        }
        for &(pred, relation) in &theory.order {
            let holds = match relation {
                OrderRelation::AtOrBefore => Formula::Bool(true),
                OrderRelation::Predecessor(_) => Formula::Bool(false),
                OrderRelation::CircularPredecessor => {
                    Formula::Counting(Quantity::AtMost(1), vec![y], Box::new(Formula::Bool(true)))
                }
            };
            let diagonal = Formula::Atom(pred, vec![Term::Var(x); 2]).iff(holds);
            knowledge.push((Formula::Forall(vec![x], Box::new(diagonal)), 0));
        }
        let functions = vocabulary.functions.iter().enumerate();
        let free = functions.filter(|&(index, _)| !graphs.of.contains_key(&Func(index)));
        Ok(Relational {
            predicates,
            free_functions: free.map(|(_, function)| function.arity).collect(),
            constants: vocabulary.constants.len(),
            order: theory.order.clone(),
            knowledge,
            queries,
        })
    }
}

/// Rewrites `forall x, y (f(x) = f(y) -> x = y)`, which would need a third variable for the value,
/// as `forall x exists<=1 y f(y) = x`.
fn restate_injection(formula: &mut Formula) {
    let Formula::Forall(outer, body) = formula else { return };
    let (vars, body) = match &**body {
        Formula::Forall(inner, body) => ([&outer[..], inner].concat(), &**body),
        body => (outer.clone(), body),
    };
    let (&[x, y], Formula::Or(parts)) = (&vars[..], body) else { return };
    let ([Formula::Not(images), same] | [same, Formula::Not(images)]) = &parts[..] else { return };
    let Formula::Equal(Term::Apply(function, _), _) = **images else { return };
    let image = |var| Term::Apply(function, vec![Term::Var(var)]);
    let equates = |formula: &Formula, term: &dyn Fn(Var) -> Term| {
        [(x, y), (y, x)].iter().any(|&(a, b)| *formula == Formula::Equal(term(a), term(b)))
    };
    if equates(images, &image) && equates(same, &Term::Var) {
        let hits = Box::new(Formula::Equal(image(y), Term::Var(x)));
        let once = Formula::Counting(Quantity::AtMost(1), vec![y], hits);
        *formula = Formula::Forall(vec![x], Box::new(once));
    }
}

/// Miniscoping: gives each independent part of a long `exists` over a conjunction, or `forall` over
/// a disjunction, its own quantifier. Variables in one list cost a case for each way that they can
/// coincide.
fn miniscope(formula: &mut Formula) {
    let is_exists = matches!(formula, Formula::Exists(..));
    let (Formula::Exists(vars, body) | Formula::Forall(vars, body)) = formula else { return };
    let parts = match (is_exists, &**body) {
        (true, Formula::And(parts)) | (false, Formula::Or(parts)) if vars.len() > 3 => {
            parts.clone()
        }
        (false, Formula::Not(inner)) if vars.len() > 3 => {
            inner.conjuncts().iter().map(|part| !part.clone()).collect()
        }
        _ => return,
    };
    let join = |parts| if is_exists { Formula::all(parts) } else { Formula::any(parts) };
    let bound = |part: &Formula| {
        part.free_vars().into_iter().filter(|var| vars.contains(var)).collect::<Vec<_>>()
    };
    let quantify = if is_exists { Formula::Exists } else { Formula::Forall };
    let groups = connected(parts, bound).into_iter().map(join).map(|part| match bound(&part) {
        own if own.is_empty() => part,
        own => quantify(own, Box::new(part)),
    });
    *formula = join(groups.collect());
}

/// Rewrites `forall x exists z (F(t, z) and φ)`, where `z` stands for the value of a function, as
/// `forall x, z (F(t, z) -> φ)`. There is exactly one value, so it needs no search for a witness.
fn universal(formula: &Formula) -> Formula {
    if let Formula::Forall(outer, body) = formula
        && let Formula::Exists(inner, body) = &**body
        && let (&[x], &[value], Formula::And(parts)) = (&outer[..], &inner[..], &**body)
        && let [edge, rest] = &parts[..]
        && value > OWN_VARIABLE
    {
        let body = Formula::Or(vec![!edge.clone(), rest.clone()]);
        return Formula::Forall(vec![x, value], Box::new(body));
    }
    formula.clone()
}

struct Graphs {
    /// The graph of each function, and the first statement to use it.
    of: BTreeMap<Func, (Pred, usize)>,
    first: usize,
    fresh: Fresh,
}

impl Graphs {
    fn edge(&mut self, function: Func, from: Term, to: Term, origin: usize) -> Formula {
        let next = Pred(self.first + self.of.len());
        Formula::Atom(self.of.entry(function).or_insert((next, origin)).0, vec![from, to])
    }

    /// Rewrites `P(f(t))` as `exists z (F(t, z) and P(z))`, and `f(t) = u` as `F(t, u)`.
    fn flatten(&mut self, formula: &mut Formula, origin: usize) {
        if !matches!(formula, Formula::Atom(..) | Formula::Equal(..)) {
            return;
        }
        let is_simple = |term: &Term| !matches!(term, Term::Apply(..));
        if let Formula::Equal(Term::Apply(function, from), to)
        | Formula::Equal(to, Term::Apply(function, from)) = formula
            && is_simple(&from[0])
            && is_simple(to)
        {
            *formula = self.edge(*function, from[0].clone(), to.clone(), origin);
            return;
        }
        let mut innermost = None;
        formula.visit_terms(&mut |term| match term {
            Term::Apply(function, from) if is_simple(&from[0]) => {
                innermost = Some((term.clone(), *function, from[0].clone()));
            }
            _ => {}
        });
        let Some((application, function, from)) = innermost else { return };
        let value = self.fresh.var(OWN_VARIABLE.sort);
        formula.rewrite_terms(&mut |term| {
            if *term == application {
                *term = Term::Var(value);
            }
        });
        self.flatten(formula, origin);
        let rest = std::mem::replace(formula, Formula::Bool(true));
        let edge = self.edge(function, from, Term::Var(value), origin);
        *formula = Formula::Exists(vec![value], Box::new(Formula::And(vec![edge, rest])));
    }
}
