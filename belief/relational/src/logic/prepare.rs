//! Rewritings that keep every belief: definitions are unfolded, and functions become relations.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_language::syntax::{
    claims, constants, contains, flatten_functions, graph_axiom, is_connective, is_ground,
    substitute, universal_prefix,
};
use worlds_language::{
    Const, Formula, Fresh, Func, Pred, Quantity, Signature, Symbol, Term, Theory, Var,
};
use worlds_lifted::restate_at_most_one;
use worlds_method::statistic::Statistic;

use super::guards::{absorb_guards, comparisons};
use super::normal::NormalForm;
use super::slots::slots_of;
use crate::halt::{Attempt, Obstacle, ensure};
use crate::tuning::{MAX_PINNED, MAX_UNFOLDED_ATOMS};

/// One conjunct of the knowledge base.
#[derive(Clone, Debug)]
pub struct Claim {
    pub formula: Formula,
    /// The statement that it came from. The axiom of a function comes from none.
    pub statement: Option<usize>,
    pub names: BTreeSet<Const>,
    /// Whether it has a variable.
    pub is_general: bool,
    /// Whether a quantifier or a proportion in it ties three elements together. No block model can
    /// impose that, so the claim is only checked, as a fact is.
    pub is_nested: bool,
}

/// A conjunct, and the statement that it came from.
type Stated = (Formula, Option<usize>);

/// A theory in which functions are applied only to terms without variables.
pub struct Prepared {
    /// The theory that was given, with one more predicate for the graph of each function.
    pub theory: Theory,
    pub claims: Vec<Claim>,
    pub queries: Vec<Formula>,
}

impl Prepared {
    pub fn new(theory: &Theory) -> Attempt<Self> {
        let all = theory.statements.iter().chain(&theory.queries);
        let mut fresh = Fresh::beyond(all.clone().map(|statement| &statement.formula));
        let mut formulas =
            all.map(|statement| restated(&statement.formula, theory, &mut fresh)).collect_vec();
        let mut queries = formulas.split_off(theory.statements.len());
        let split = formulas.into_iter().enumerate().flat_map(|(i, formula)| {
            claims(formula).into_iter().map(move |claim| (claim, Some(i)))
        });
        let mut stated = split.collect_vec();
        unfold_definitions(&mut stated, &mut queries, &mut fresh)?;

        let mut prepared = Prepared { theory: theory.clone(), claims: Vec::new(), queries };
        let mut stated = stated.into_iter().flat_map(|it| prepared.name_members(it)).collect_vec();
        for function in &theory.vocabulary.functions {
            ensure(function.arity == 1, Obstacle::WideFunction)?;
            let graph = Signature::new(format!("{}-is", function.name), 2);
            prepared.theory.vocabulary.predicates.push(graph);
        }
        for (index, function) in theory.vocabulary.functions.iter().enumerate() {
            stated.push((graph_axiom(prepared.graph(Func(index)), function), None));
        }
        let named =
            stated.iter().map(|it| &it.0).filter(|it| constants(&it.symbols()).next().is_some());
        let asked = comparisons(named.chain(&prepared.queries));
        for (mut formula, statement) in stated {
            absorb_guards(&mut formula, &asked);
            prepared.flatten(&mut formula, &mut fresh);
            let formula = with_universals_first(&formula, &mut fresh);
            let names: BTreeSet<_> = constants(&formula.symbols()).collect();
            let is_general = contains(&formula, is_binder);
            let is_nested = names.is_empty() && NormalForm::is_nested(&formula);
            prepared.claims.push(Claim { formula, statement, names, is_general, is_nested });
        }
        count_preimages(&mut prepared.claims);
        let mut queries = std::mem::take(&mut prepared.queries);
        queries.iter_mut().for_each(|query| prepared.flatten(query, &mut fresh));
        Ok(Prepared { queries, ..prepared })
    }

    /// Gives a new name to each member of a class that a claim says has exactly a few. Every world has
    /// equally many ways to do that.
    fn name_members(&mut self, (claim, statement): Stated) -> Vec<Stated> {
        let claims = match &claim {
            &Formula::Counting(Quantity::Exactly(count), ref vars, ref body)
                if vars.len() == 1 && (1..=MAX_PINNED as u64).contains(&count) =>
            {
                let constants = &mut self.theory.vocabulary.constants;
                let names = (constants.len()..).take(count as usize).map(Const).collect_vec();
                constants.extend(
                    names.iter().map(|name| Signature::new(format!("Member{}", name.0), 0)),
                );
                let is = |&name| Formula::Equal(Term::Var(vars[0]), Term::Const(name));
                let listed = (**body).clone().iff(Formula::any(names.iter().map(is)));
                vec![Formula::Forall(vars.clone(), Box::new(listed)), Formula::Distinct(names)]
            }
            _ => vec![claim],
        };
        claims.into_iter().map(|claim| (claim, statement)).collect()
    }

    /// The relation that holds of `x` and `y` when `function(x) = y`.
    pub fn graph(&self, function: Func) -> Pred {
        let vocabulary = &self.theory.vocabulary;
        Pred(vocabulary.predicates.len() - vocabulary.functions.len() + function.0)
    }

    /// Replaces by its graph each function that is applied to a variable.
    fn flatten(&self, formula: &mut Formula, fresh: &mut Fresh) {
        let vocabulary = &self.theory.vocabulary;
        flatten_functions(formula, vocabulary, is_ground, &mut |it| self.graph(it), fresh);
    }
}

/// A formula with a quantifier for each statistic about exactly all or none of a class, and a counting
/// quantifier for each spelling of "at most one".
fn restated(formula: &Formula, theory: &Theory, fresh: &mut Fresh) -> Formula {
    let mut formula = formula.clone();
    formula.rewrite(&mut |inner| match &*inner {
        Formula::Compare(comparison)
            if let Some(universal) = Statistic::of(comparison).and_then(|s| s.universal()) =>
        {
            *inner = universal
        }
        _ => restate_at_most_one(inner, &theory.vocabulary, fresh),
    });
    formula
}

/// Of a claim `forall x Q y R(x, y)` or `forall x Q y R(y, x)`: the relation, whether `x` comes first, and
/// the formula under `forall`.
fn row_claim(claim: &mut Formula) -> Option<(Pred, bool, &mut Formula)> {
    let Formula::Forall(outer, row) = claim else { return None };
    let (Formula::Exists(inner, atom) | Formula::Counting(_, inner, atom)) = &**row else {
        return None;
    };
    let (&[x], &[y], Formula::Atom(pred, terms)) = (&outer[..], &inner[..], &**atom) else {
        return None;
    };
    let order =
        [[y, x], [x, y]].iter().position(|vars| x != y && vars.map(Term::Var) == terms[..])?;
    Some((*pred, order == 1, row))
}

/// In a finite world, a function that is onto is one to one. Saying so bounds the edges that arrive.
fn count_preimages(claims: &mut [Claim]) {
    let mut rows =
        claims.iter_mut().filter_map(|claim| row_claim(&mut claim.formula)).collect_vec();
    let functional = rows.iter().filter(|(.., row)| {
        matches!(row, Formula::Counting(Quantity::Exactly(1) | Quantity::AtMost(1), ..))
    });
    let converses = functional.map(|&(pred, is_first, _)| (pred, !is_first)).collect_vec();
    for (pred, is_first, row) in &mut rows {
        if let Formula::Exists(vars, atom) = row
            && converses.contains(&(*pred, *is_first))
        {
            **row = Formula::Counting(Quantity::Exactly(1), vars.clone(), atom.clone());
        }
    }
}

fn is_binder(formula: &Formula) -> bool {
    matches!(
        formula,
        Formula::Forall(..) | Formula::Exists(..) | Formula::Counting(..) | Formula::Compare(_)
    )
}

/// Replaces each predicate that a statement `forall x̄ (P(x̄) <-> φ)` defines by its definition, and
/// drops that statement. Every world of the rest has exactly one value for `P`.
fn unfold_definitions(
    stated: &mut Vec<Stated>,
    queries: &mut [Formula],
    fresh: &mut Fresh,
) -> Attempt<()> {
    while let Some((i, (defined, vars, body))) =
        stated.iter().enumerate().find_map(|(i, (claim, _))| Some((i, definition(claim)?)))
    {
        stated.remove(i);
        let (mut size, mut added) = (0, 0);
        body.visit(&mut |_| size += 1);
        for formula in stated.iter_mut().map(|(claim, _)| claim).chain(&mut *queries) {
            formula.rewrite(&mut |inner| {
                if let Formula::Atom(pred, terms) = inner
                    && *pred == defined
                    && added <= MAX_UNFOLDED_ATOMS
                {
                    let (vars, body) = renamed(&vars, &body, fresh);
                    *inner = substitute(&body, &vars, terms);
                    added += size;
                }
            });
        }
        ensure(added <= MAX_UNFOLDED_ATOMS, Obstacle::TooLarge)?;
    }
    Ok(())
}

/// The predicate that a claim defines, with its arguments and its meaning. A class that is defined
/// without a quantifier costs nothing, and keeps its name for the explanations.
fn definition(claim: &Formula) -> Option<(Pred, Vec<Var>, Formula)> {
    let (bound, matrix) = universal_prefix(claim);
    let Formula::Iff(left, right) = matrix else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(head, body)| {
        let Formula::Atom(pred, terms) = &**head else { return None };
        let vars = slots_of(terms).into_iter().unique().map(Var::new).collect_vec();
        let is_definition = vars.len() == terms.len()
            && vars.len() == bound.len()
            && !body.symbols().contains(&Symbol::Pred(*pred));
        (is_definition && (bound.len() > 1 || contains(body, is_binder)))
            .then(|| (*pred, vars, (**body).clone()))
    })
}

/// Some free variables and a formula, with every variable replaced by a fresh one.
fn renamed(free: &[Var], formula: &Formula, fresh: &mut Fresh) -> (Vec<Var>, Formula) {
    let mut new = FxHashMap::default();
    let mut rename = |var: &mut Var| *var = *new.entry(*var).or_insert_with(|| fresh.var(var.sort));
    let (mut free, mut formula) = (free.to_vec(), formula.clone());
    free.iter_mut().for_each(&mut rename);
    formula.rewrite_vars(&mut rename);
    (free, formula)
}

/// A universal claim with its inner universal quantifiers moved to the front. One that only states a
/// property of a single element stays, if moving it would need a third variable.
fn with_universals_first(claim: &Formula, fresh: &mut Fresh) -> Formula {
    fn pull(formula: &Formula, positive: bool, front: &mut Vec<Var>, fresh: &mut Fresh) -> Formula {
        let mut pulled = formula.clone();
        match (formula, positive) {
            (Formula::Forall(vars, body), true) | (Formula::Exists(vars, body), false)
                if front.len() + vars.len() <= 2
                    || vars.len() > 1
                    || formula.free_vars().len() > 1 =>
            {
                let new = vars.iter().map(|var| fresh.var(var.sort)).collect_vec();
                front.extend(&new);
                let body = substitute(body, vars, &new.into_iter().map(Term::Var).collect_vec());
                pulled = pull(&body, positive, front, fresh);
            }
            (Formula::Iff(..), _) => {}
            _ if is_connective(formula) => {
                let positive = positive != matches!(formula, Formula::Not(_));
                pulled.children_mut(|child| *child = pull(child, positive, front, fresh));
            }
            _ => {}
        }
        pulled
    }
    let is_universal = match claim {
        Formula::Not(inner) => matches!(**inner, Formula::Exists(..)),
        _ => matches!(claim, Formula::Forall(..)),
    };
    if !is_universal {
        return claim.clone();
    }
    let mut front = Vec::new();
    let matrix = pull(claim, true, &mut front, fresh);
    Formula::Forall(front, Box::new(matrix))
}
