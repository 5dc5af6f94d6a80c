//! Sorted theories, rewritten over one domain so that the methods of the limit can take them.
//!
//! The open sorts all have N elements and are never compared, so one domain serves for them all. A
//! finite sort is either *expanded* into predicates, as `worlds_language` does it, or *guarded*: it
//! becomes a predicate with a fixed number of members, and its variables range over those. Guarding
//! multiplies the counts at each large size by one factor, so it changes no belief. Statements and queries
//! keep their indices, and the statements that are added come last.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_language::syntax::{claims, constants, is_inequality, rewrite_compared};
use worlds_language::{
    Const, Elements, Formula, Func, Pred, Quantity, Signature, Sort, Statement, Term, Theory,
    Tolerance, Tolerances, Var,
};
use worlds_method::Options;

use crate::orbits::with_labels_fixed;

/// The theory over one domain, with its listed sorts expanded if they can be, and the others guarded.
/// Expansion turns a many-valued attribute into unary predicates, which suits maximum entropy. A
/// numbered sort is often too large for that, and direct inference needs its statistics as written.
pub fn lightly_expanded(theory: &Theory) -> Theory {
    guarded(without_listed_sorts(theory)).erase_open_sorts()
}

/// The theory over one domain with all its finite sorts expanded, if they can be. The symmetry of the
/// numbered sorts is broken first, which drops the statements that only their labels decide.
pub fn fully_expanded(theory: &Theory, options: &Options) -> Option<Theory> {
    let tau = (0..theory.tolerances.len()).map(|i| options.least(Some(Tolerance(i))));
    let fixed = with_labels_fixed(&without_listed_sorts(theory), &Tolerances(tau.collect()));
    let expanded = fixed.iter().chain([theory]).find_map(|form| form.expand_finite_sorts().ok());
    Some(expanded?.erase_open_sorts())
}

/// The theory with its listed sorts expanded, if they can be.
fn without_listed_sorts(theory: &Theory) -> Theory {
    let is_listed = |sort| matches!(theory.vocabulary.elements(sort), Elements::Listed(_));
    theory.expand_sorts(is_listed).unwrap_or_else(|_| theory.clone())
}

/// The theory with a constant for each value of a function into a numbered sort, if only the values at some
/// names are spoken of, and nothing else is known of those names. They then differ with belief 1, so their
/// values are independent (Ackermann, 1954). The limits are kept, but not the beliefs at each size.
pub fn with_values_as_constants(theory: &Theory) -> Option<Theory> {
    let vocabulary = &theory.vocabulary;
    let is_open = |sort| matches!(vocabulary.elements(sort), Elements::Open);
    let mut is_sampled = (vocabulary.functions.iter())
        .map(|function| matches!(vocabulary.elements(function.result), Elements::Numbered(_)))
        .collect_vec();
    let mut applications = Vec::new();
    for formula in theory.formulas() {
        formula.visit_terms(&mut |term| {
            let Term::Apply(function, arguments) = term else { return };
            let name = |term: &Term| match *term {
                Term::Const(name) if is_open(vocabulary.sort_of(term)) => Some(name),
                _ => None,
            };
            match arguments.iter().map(name).collect::<Option<Vec<_>>>() {
                Some(names) => applications.push((term, *function, names)),
                None => is_sampled[function.0] = false,
            }
        });
    }
    let (mut rewritten, mut values, mut owners) =
        (theory.clone(), FxHashMap::default(), Vec::new());
    for (term, function, names) in applications.into_iter().filter(|it| is_sampled[it.1.0]).unique()
    {
        let Signature { name, arguments, result, .. } = &vocabulary.functions[function.0];
        let name = format!(
            "{name}({})",
            names.iter().map(|it| &vocabulary.constants[it.0].name).format(", ")
        );
        values.insert(term, Const(rewritten.vocabulary.constants.len()));
        rewritten.vocabulary.constants.push(Signature::sorted(name, Vec::new(), *result));
        // The function is now unused, and needs no guard on its values.
        rewritten.vocabulary.functions[function.0].result = arguments[0];
        owners.extend(names);
    }
    for formula in rewritten.formulas_mut() {
        formula.rewrite_terms(&mut |term| {
            if let Some(&value) = values.get(term) {
                *term = Term::Const(value);
            }
        });
    }
    let known = rewritten.statements.iter().flat_map(|it| claims(it.formula.clone()));
    let is_free = known
        .filter(|claim| !is_inequality(claim))
        .all(|claim| constants(&claim.symbols()).all(|name| !owners.contains(&name)));
    (is_free && !values.is_empty()).then_some(rewritten)
}

/// Whether the two forms can differ.
pub fn has_numbered_sort(theory: &Theory) -> bool {
    theory.vocabulary.sorts.iter().any(|sort| matches!(sort.elements, Elements::Numbered(_)))
}

/// The theory with each finite sort that it uses made open, and guarded by a predicate of its name.
fn guarded(mut theory: Theory) -> Theory {
    for sort in (0..theory.vocabulary.sorts.len()).map(Sort) {
        let Some(size) = theory.vocabulary.fixed_size(sort) else { continue };
        let guard = Pred(theory.vocabulary.predicates.len());
        let has = |term| Formula::Atom(guard, vec![term]);
        let mut is_used = false;
        let mut within = |vars: &[Var]| {
            let own = vars.iter().filter(|var| var.sort == sort).map(|&var| has(Term::Var(var)));
            Formula::all(own.inspect(|_| is_used = true))
        };
        let mut relativise = |formula: &mut Formula| match formula {
            Formula::Forall(vars, body) if vars.iter().any(|var| var.sort == sort) => {
                **body = within(vars).implies((**body).clone());
            }
            Formula::Exists(vars, body) | Formula::Counting(_, vars, body) => {
                **body = Formula::all([within(vars), (**body).clone()]);
            }
            _ => rewrite_compared(formula, |proportion| {
                let condition = proportion.condition.clone();
                proportion.condition = Formula::all([within(&proportion.vars), condition]);
            }),
        };
        theory.formulas_mut().for_each(|formula| formula.rewrite(&mut relativise));

        let vocabulary = &mut theory.vocabulary;
        let names = vocabulary.constants.iter().positions(|name| name.result == sort).map(Const);
        let mut added = names.clone().map(|name| has(Term::Const(name))).collect_vec();
        let members = names.filter(|&name| vocabulary.member(name).is_some()).collect_vec();
        members.iter().for_each(|name| vocabulary.constants[name.0].member = None);
        added.extend((members.len() > 1).then_some(Formula::Distinct(members)));
        for (func, signature) in
            vocabulary.functions.iter().enumerate().filter(|(_, f)| f.result == sort)
        {
            let vars = (0..signature.arity).map(Var::new).collect_vec();
            let value = Term::Apply(Func(func), vars.iter().copied().map(Term::Var).collect());
            added.push(Formula::Forall(vars, Box::new(has(value))));
        }
        let definition = &mut vocabulary.sorts[sort.0];
        definition.elements = Elements::Open;
        if is_used || !added.is_empty() {
            let (member, size) = (has(Term::Var(Var::new(0))), Quantity::Exactly(size as u64));
            added.push(Formula::Counting(size, vec![Var::new(0)], Box::new(member)));
            vocabulary.predicates.push(Signature::new(definition.name.clone(), 1));
            let span = &definition.span;
            theory
                .statements
                .extend(added.into_iter().map(|added| Statement::new(added, span.clone())));
        }
    }
    theory
}

#[cfg(test)]
mod tests {
    use dashu::rational::RBig;
    use worlds_base::Budget;
    use worlds_testing::{Profile, seeds};

    use super::*;

    #[test]
    fn each_form_has_the_beliefs_of_the_sorted_theory() {
        let (mut compared, mut coded) = (0, 0);
        for seed in seeds(100) {
            let theory = Profile::random_sorted(seed, 3, 12.0).theory(seed).1;
            let tau = [Tolerances::uniform(&theory, &(RBig::ONE / RBig::from(5u8)))];
            let beliefs = |theory: &Theory| {
                let budget = Budget::unlimited().with_steps(20_000_000);
                let counts = worlds_symmetric::count(theory, 3, &tau, &budget).ok()?.remove(0);
                let belief = |worlds: &RBig| (!counts.kb.is_zero()).then(|| worlds / &counts.kb);
                Some(counts.queries.iter().map(belief).collect_vec())
            };
            let Some(expected) = beliefs(&theory) else { continue };
            let all_guarded = guarded(theory.clone()).erase_open_sorts();
            let fixed = tau[0].0.iter().cloned().map(Some).collect();
            let expanded = fully_expanded(&theory, &Options { tau: fixed, ..Options::default() });
            let mut predicates = expanded.iter().flat_map(|form| &form.vocabulary.predicates);
            coded += usize::from(predicates.any(|it| it.name.starts_with("@code")));
            let forms = [lightly_expanded(&theory), all_guarded].into_iter().chain(expanded);
            for found in forms.filter_map(|form| beliefs(&form)) {
                assert_eq!(found, expected, "seed {seed}");
                compared += 1;
            }
        }
        assert!(compared > 150 && coded > 10, "{compared} forms, {coded} with several orbits");
    }
}
