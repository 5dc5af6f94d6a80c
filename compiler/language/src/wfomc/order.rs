//! The reserved predicates of a linear order, and the axioms that give them their meaning.

use worlds_base::Diagnostic;

use crate::symbols::SymbolTable;
use crate::{Formula, OrderRelation, Pred, Quantity, Statement, Term, Theory, Var};

fn reserved(name: &str) -> Option<OrderRelation> {
    Some(match name {
        "LEQ" => OrderRelation::AtOrBefore,
        "PRED" => OrderRelation::Predecessor(1),
        "CIRCULAR_PRED" => OrderRelation::CircularPredecessor,
        _ => {
            let places: u32 = name.strip_prefix("PRED")?.parse().ok().filter(|&k| k > 0)?;
            OrderRelation::Predecessor(places as usize)
        }
    })
}

/// Adds a linear order to `theory` if any reserved name is among `predicates`.
pub fn define(predicates: &mut SymbolTable, theory: &mut Theory) -> Result<(), Diagnostic> {
    let mut used = Vec::new();
    for entry in &predicates.entries {
        let signature = &predicates.vocabulary[entry.symbol];
        let Some(relation) = reserved(&signature.name) else { continue };
        if signature.arity != 2 {
            let message =
                format!("`{}` is reserved for the order, and takes 2 arguments", signature.name);
            return Err(entry.first_use.error(message).help("choose another name"));
        }
        used.push((Pred(entry.symbol.index()), relation, entry.first_use.clone()));
    }
    let Some((.., place)) = used.first().cloned() else { return Ok(()) };
    let leq = predicates.predicate("LEQ", 2, place.clone())?;
    used.retain(|&(pred, ..)| pred != leq);
    for (pred, relation, span) in [(leq, OrderRelation::AtOrBefore, place)].into_iter().chain(used)
    {
        theory.order.push((pred, relation));
        let formula = axiom(leq, pred, relation);
        theory.statements.push(Statement { formula, span, defines_order: true });
    }
    Ok(())
}

fn axiom(leq: Pred, pred: Pred, relation: OrderRelation) -> Formula {
    let [x, y, z] = [0, 1, 2].map(Var::new);
    let atom = |pred, a, b| Formula::Atom(pred, vec![Term::Var(a), Term::Var(b)]);
    let both = |a, b, c, d| Formula::all([atom(leq, a, b), atom(leq, c, d)]);
    let for_all_z = |body| Formula::Forall(vec![z], Box::new(body));
    // y is k places after x when the interval from x to y has k + 1 elements.
    let after = |k: usize| {
        Formula::Counting(Quantity::Exactly(k as u64 + 1), vec![z], Box::new(both(x, z, z, y)))
    };
    let body = match relation {
        OrderRelation::AtOrBefore => Formula::all([
            Formula::any([atom(leq, x, y), atom(leq, y, x)]),
            both(x, y, y, x).implies(Formula::Equal(Term::Var(x), Term::Var(y))),
            for_all_z(both(x, y, y, z).implies(atom(leq, x, z))),
        ]),
        OrderRelation::Predecessor(k) => atom(pred, x, y).iff(after(k)),
        OrderRelation::CircularPredecessor => {
            atom(pred, x, y).iff(Formula::any([after(1), for_all_z(both(z, x, y, z))]))
        }
    };
    Formula::Forall(vec![x, y], Box::new(body))
}
