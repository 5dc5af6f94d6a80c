//! Functions whose values are all named, as in `forall x (blood(x) = A or blood(x) = B)`.
//!
//! Such a function is an attribute, and becomes one predicate for each name. The predicate says that the
//! value is that name and no earlier one, so exactly one holds, even where names coincide. Every belief is
//! kept, and statements and queries keep their indices.

use std::borrow::Cow;

use itertools::Itertools;
use worlds_language::syntax::{both, claims, contains, either, replace};
use worlds_language::{Const, Formula, Func, Pred, Signature, Term, Theory, Var};

use crate::tuning::MAX_NAMED_VALUES;

/// A function, and what replaces it.
struct Attribute {
    function: Func,
    /// Each name of a value, with its predicate.
    values: Vec<(Const, Pred)>,
    /// The pairs of those names that are stated to differ.
    apart: Vec<[Const; 2]>,
}

/// A theory without sorts, with predicates for each function whose values a statement lists. The
/// statements with the indices that come with it are built into the others.
pub fn without_named_values(theory: &Theory) -> (Cow<'_, Theory>, Vec<usize>) {
    let (mut theory, mut granted) = (Cow::Borrowed(theory), Vec::new());
    while let Some((rewritten, used)) = without_one_function(&theory) {
        theory = Cow::Owned(rewritten);
        granted.extend(used);
    }
    (theory, granted)
}

fn without_one_function(theory: &Theory) -> Option<(Theory, Vec<usize>)> {
    if theory.vocabulary.functions.is_empty() {
        return None;
    }
    let known = theory.statements.iter().map(|it| claims(it.formula.clone())).collect_vec();
    let rewrite = |(statement, place): (usize, usize)| {
        let (function, names) = listing(&known[statement][place])?;
        let mut rewritten = theory.clone();
        let Signature { name, arity, .. } = &theory.vocabulary.functions[function.0];
        let predicates = &mut rewritten.vocabulary.predicates;
        let values = names.iter().copied().zip((predicates.len()..).map(Pred)).collect();
        predicates.extend(names.iter().map(|value| {
            Signature::new(format!("{name}={}", theory.vocabulary.constants[value.0].name), *arity)
        }));
        let source = |pair| {
            Some((pair, known.iter().position(|own| own.iter().any(|it| separates(it, pair)))?))
        };
        let (apart, mut used): (_, Vec<_>) =
            names.into_iter().array_combinations().filter_map(source).unzip();
        used.push(statement);
        let attribute = Attribute { function, values, apart };

        let mut own = known[statement].clone();
        own[place] = attribute.axiom(*arity);
        rewritten.statements[statement].formula = both(own);
        if !rewritten.formulas().all(|formula| attribute.is_shallow(formula)) {
            return None;
        }
        rewritten.formulas_mut().for_each(|formula| attribute.remove_from(formula));
        Some((rewritten, used))
    };
    let places = known.iter().enumerate().flat_map(|(i, own)| (0..own.len()).map(move |j| (i, j)));
    places.into_iter().find_map(rewrite)
}

/// The function and the names of a claim `forall x̄ (f(x̄) = A or f(x̄) = B or …)`.
fn listing(claim: &Formula) -> Option<(Func, Vec<Const>)> {
    let Formula::Forall(vars, body) = claim else { return None };
    let Formula::Or(cases) = &**body else { return None };
    let case = |case: &Formula| match case {
        Formula::Equal(Term::Apply(function, terms), Term::Const(name))
        | Formula::Equal(Term::Const(name), Term::Apply(function, terms)) => {
            let is_general = terms.iter().all_unique()
                && terms.iter().all(|term| matches!(term, Term::Var(var) if vars.contains(var)));
            is_general.then(|| ((*function, terms.clone()), *name))
        }
        _ => None,
    };
    let (applied, names): (Vec<_>, Vec<_>) = cases.iter().map(case).collect::<Option<_>>()?;
    let (function, _) = applied.into_iter().all_equal_value().ok()?;
    (names.len() <= MAX_NAMED_VALUES).then(|| (function, names.into_iter().unique().collect()))
}

/// Whether a claim says that two names differ.
fn separates(claim: &Formula, [a, b]: [Const; 2]) -> bool {
    match claim {
        Formula::Distinct(names) => names.contains(&a) && names.contains(&b),
        _ => [(a, b), (b, a)].into_iter().any(|(a, b)| *claim == !same(a, b)),
    }
}

fn same(a: Const, b: Const) -> Formula {
    Formula::Equal(Term::Const(a), Term::Const(b))
}

impl Attribute {
    /// That two names coincide, or its truth if that is known.
    fn coincide(&self, a: Const, b: Const) -> Formula {
        let is_apart = self.apart.contains(&[a, b]) || self.apart.contains(&[b, a]);
        if a == b || is_apart { Formula::Bool(a == b) } else { same(a, b) }
    }

    /// That exactly one of the predicates holds, and none whose name repeats an earlier one.
    fn axiom(&self, arity: usize) -> Formula {
        let vars = (0..arity).map(Var::new).collect_vec();
        let has = |pred| Formula::Atom(pred, vars.iter().copied().map(Term::Var).collect());
        let every = |body| Formula::Forall(vars.clone(), Box::new(body));
        let mut parts = vec![every(Formula::any(self.values.iter().map(|&(_, pred)| has(pred))))];
        for [&(a, earlier), &(b, later)] in self.values.iter().array_combinations() {
            parts.push(every(has(earlier).implies(!has(later))));
            parts.push(either(vec![!self.coincide(a, b), every(!has(later))]));
        }
        both(parts)
    }

    /// The terms of an atom or an equation that apply the function, each once.
    fn applications<'a>(&self, leaf: &'a Formula) -> Vec<&'a Term> {
        let mut found = Vec::new();
        if matches!(leaf, Formula::Atom(..) | Formula::Equal(..)) {
            leaf.visit_terms(&mut |term| {
                found.extend(
                    matches!(term, Term::Apply(f, _) if *f == self.function).then_some(term),
                );
            });
        }
        found.into_iter().unique().collect()
    }

    /// Whether no atom has too many cases. Each application of the function multiplies them.
    fn is_shallow(&self, formula: &Formula) -> bool {
        let cases =
            |leaf: &Formula| self.values.len().saturating_pow(self.applications(leaf).len() as u32);
        !contains(formula, |leaf| cases(leaf) > MAX_NAMED_VALUES.pow(2))
    }

    /// Rewrites each atom that applies the function as a choice among the values.
    fn remove_from(&self, formula: &mut Formula) {
        let Some(&applied @ Term::Apply(_, arguments)) = self.applications(formula).first() else {
            return formula.children_mut(|child| self.remove_from(child));
        };
        let case = |&(name, pred): &(Const, Pred)| {
            let mut atom = replace(formula, applied, &Term::Const(name));
            if let Formula::Equal(Term::Const(a), Term::Const(b)) = atom {
                atom = self.coincide(a, b);
            }
            let mut parts = vec![Formula::Atom(pred, arguments.clone()), atom];
            parts.iter_mut().for_each(|part| self.remove_from(part));
            both(parts)
        };
        *formula = either(self.values.iter().map(case).collect());
    }
}

#[cfg(test)]
mod tests {
    use dashu::rational::RBig;
    use worlds_base::Budget;
    use worlds_language::{Symbol, Tolerances};

    use super::*;

    #[test]
    fn the_beliefs_at_each_size_are_kept() {
        let beliefs = |theory: &Theory, n| {
            let tau = [Tolerances::uniform(theory, &(RBig::ONE / RBig::from(5u8)))];
            let counts = worlds_symmetric::count(theory, n, &tau, &Budget::unlimited());
            let counts = counts.unwrap().remove(0);
            counts.queries.iter().map(|worlds| worlds / &counts.kb).collect_vec()
        };
        let lists = [
            "forall x (f(x) = A or B = f(x) or f(x) = C)",
            "forall x (f(x) = B or f(x) = A) and P(A)",
        ];
        let names = ["true", "distinct A, B, C", "B != A"];
        let facts =
            ["||P(f(x))||_x ~= 0.5", "f(f(D)) = A", "exists x (f(x) != f(D) or g(f(x)) = x)"];
        for ((list, names), fact) in lists.iter().cartesian_product(names).cartesian_product(facts)
        {
            let queries = "query f(D) = A\nquery A = B\nquery exists x f(x) = x\nquery P(f(C))";
            let theory = Theory::from_text(&format!("{list}\n{names}\n{fact}\n{queries}")).unwrap();
            let (rewritten, _) = without_named_values(&theory);
            assert!(rewritten.formulas().all(|it| !it.symbols().contains(&Symbol::Func(Func(0)))));
            assert_eq!(beliefs(&rewritten, 3), beliefs(&theory, 3), "{list}; {names}; {fact}");
        }
    }

    #[test]
    fn a_function_that_must_be_kept_does_not_hold_up_another() {
        let deep = (0..13).map(|k| format!("g(E{k})")).join(", ");
        let text =
            format!("forall x (g(x) = C or g(x) = D)\nT({deep})\nforall x (f(x) = A or f(x) = B)");
        assert_eq!(without_named_values(&Theory::from_text(&text).unwrap()).1, [2]);
    }
}
