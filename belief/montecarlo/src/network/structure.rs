//! What the statements fix about the form of a world: definitions, and symmetric or irreflexive
//! relations. A chain that builds these in never has to break them.

use std::collections::BTreeSet;
use std::convert::Infallible;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_language::syntax::{contains, map_leaves, substitute, universal};
use worlds_language::{Formula, Pred, Symbol, Term, Var};

/// The formula with each leaf that `value` knows replaced by its truth value, and simplified.
pub fn assume(formula: &Formula, value: &impl Fn(&Formula) -> Option<bool>) -> Formula {
    let Ok(simple) = map_leaves::<Infallible>(formula, &mut |leaf| match leaf {
        Formula::Equal(left, right) if left == right => Ok(Formula::Bool(true)),
        _ => Ok(value(leaf).map_or_else(|| leaf.clone(), Formula::Bool)),
    });
    simple
}

/// Whether a formula has a comparison or a counting quantifier.
pub fn has_count(formula: &Formula) -> bool {
    contains(formula, |it| matches!(it, Formula::Compare(_) | Formula::Counting(..)))
}

/// `forall vars (P(vars) <-> body)`.
#[derive(Clone)]
pub struct Definition {
    pub vars: Vec<Var>,
    pub body: Formula,
}

/// Definitions that form no cycle. Each leaves exactly one choice for its predicate, so dropping
/// both keeps the number of worlds.
#[derive(Default)]
pub struct Definitions(pub FxHashMap<Pred, Definition>);

impl Definitions {
    /// Adopts a claim as a definition if it can be one. Of two atoms, the one that `is_known` does
    /// not hold of is the one to be defined.
    ///
    /// A predicate that other claims use is not defined by a count. As a constraint, such a claim
    /// draws the count towards its threshold, which a chain might never reach by chance.
    pub fn adopt(
        &mut self,
        claim: &Formula,
        is_known: impl Fn(Symbol) -> bool,
        is_used: impl Fn(Symbol) -> bool,
    ) -> bool {
        let (vars, Formula::Iff(left, right)) = universal(claim) else { return false };
        let read = |(head, body): (&Formula, &Formula)| {
            let (head, body) = match head {
                Formula::Not(inner) => (&**inner, !body.clone()),
                _ => (head, body.clone()),
            };
            let Formula::Atom(pred, terms) = head else { return None };
            let own = |term: &Term| if let Term::Var(var) = term { Some(*var) } else { None };
            let own: Vec<Var> = terms.iter().map(own).collect::<Option<_>>()?;
            let is_new = !self.0.contains_key(pred) && !self.reaches(&body, *pred);
            let is_steep = is_used(Symbol::Pred(*pred)) && has_count(&body);
            (own.len() == vars.len() && own.iter().all_unique() && is_new && !is_steep)
                .then_some((*pred, Definition { vars: own, body }))
        };
        let readings = [(&*left, &*right), (&*right, &*left)].into_iter().filter_map(read);
        let best = readings.min_by_key(|(pred, _)| is_known(Symbol::Pred(*pred)));
        best.map(|(pred, definition)| self.0.insert(pred, definition)).is_some()
    }

    /// Whether `formula` mentions `target`, once its definitions are unfolded.
    fn reaches(&self, formula: &Formula, target: Pred) -> bool {
        let (mut pending, mut seen) = (vec![formula], BTreeSet::new());
        while let Some(next) = pending.pop() {
            for symbol in next.symbols().into_iter().filter(|&symbol| seen.insert(symbol)) {
                if let Symbol::Pred(pred) = symbol {
                    pending.extend(self.0.get(&pred).map(|definition| &definition.body));
                }
            }
        }
        seen.contains(&Symbol::Pred(target))
    }
}

/// Whether a claim by itself makes `pred` symmetric.
pub fn is_symmetry(claim: &Formula, pred: Pred) -> bool {
    let (vars, body) = universal(claim);
    let [x, y] = vars[..] else { return false };
    let refutes = |[a, b]: [Term; 2]| {
        let value = |leaf: &Formula| match leaf {
            Formula::Atom(p, terms) if *p == pred && terms[..] == [a.clone(), b.clone()] => {
                Some(true)
            }
            Formula::Atom(p, terms) if *p == pred && terms[..] == [b.clone(), a.clone()] => {
                Some(false)
            }
            Formula::Equal(Term::Var(_), Term::Var(_)) => Some(false),
            _ => None,
        };
        assume(&body, &value) == Formula::Bool(false)
    };
    x.sort == y.sort && [[x, y], [y, x]].into_iter().any(|pair| refutes(pair.map(Term::Var)))
}

/// Whether a claim by itself makes the binary `pred` irreflexive.
pub fn is_irreflexivity(claim: &Formula, pred: Pred) -> bool {
    let (vars, body) = universal(claim);
    if vars.is_empty() || !vars.iter().map(|var| var.sort).all_equal() {
        return false;
    }
    let x = Term::Var(vars[0]);
    let diagonal = substitute(&body, &vars, &vec![x.clone(); vars.len()]);
    let own = Formula::Atom(pred, vec![x; 2]);
    assume(&diagonal, &|leaf| (*leaf == own).then_some(true)) == Formula::Bool(false)
}
