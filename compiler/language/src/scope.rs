//! Variables while a statement is read. A parser numbers them by name, since a subscript comes
//! after what it binds, and [`Scope::close`] renumbers them by depth.

use rustc_hash::{FxHashMap, FxHashSet};
use worlds_base::Span;

use crate::{Expr, Formula, Term, Var};

/// The variables of one statement.
#[derive(Default)]
pub struct Scope {
    by_name: FxHashMap<String, Var>,
    /// The occurrences that no binder has claimed yet, in order.
    free: Vec<(Var, Span)>,
}

impl Scope {
    pub fn variable(&mut self, name: String) -> Var {
        let fresh = Var::new(self.by_name.len());
        *self.by_name.entry(name).or_insert(fresh)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn occurrence(&mut self, name: String, at: Span) -> Term {
        let var = self.variable(name);
        self.free.push((var, at));
        Term::Var(var)
    }

    /// Where a binder's body starts.
    pub fn mark(&self) -> usize {
        self.free.len()
    }

    /// Binds `var` in what was read since `mark`, and says whether it occurred there.
    pub fn bind(&mut self, var: Var, mark: usize) -> bool {
        self.free.extract_if(mark.., |(free, _)| *free == var).count() > 0
    }

    /// The first occurrence of each variable that is still free.
    pub fn free(&self) -> Vec<(Var, Span)> {
        let mut seen = FxHashSet::default();
        self.free.iter().filter(|(var, _)| seen.insert(*var)).cloned().collect()
    }

    /// Ends the statement, whose formula must be closed, and numbers its variables by depth.
    pub fn close(&mut self, mut formula: Formula) -> Formula {
        *self = Scope::default();
        renumber(&mut formula, &mut Vec::new());
        formula
    }
}

/// `bound` holds the old number of each variable in force, outermost first.
fn renumber(formula: &mut Formula, bound: &mut Vec<Var>) {
    match formula {
        Formula::Atom(..) | Formula::Equal(..) => formula.rewrite_terms(&mut |term| {
            if let Term::Var(var) = term {
                *var =
                    Var::new(bound.iter().rposition(|b| b == var).expect("the formula is closed"));
            }
        }),
        Formula::Forall(vars, body)
        | Formula::Exists(vars, body)
        | Formula::Counting(_, vars, body) => renumber_under(vars, [&mut **body], bound),
        Formula::Compare(comparison) => {
            renumber_expr(&mut comparison.left, bound);
            renumber_expr(&mut comparison.right, bound);
        }
        _ => formula.children_mut(|child| renumber(child, bound)),
    }
}

fn renumber_expr(expr: &mut Expr, bound: &mut Vec<Var>) {
    match expr {
        Expr::Number(_) => {}
        Expr::Proportion(p) => renumber_under(&mut p.vars, [&mut p.body, &mut p.condition], bound),
        Expr::Size(vars, body) => renumber_under(vars, [&mut **body], bound),
        Expr::Sum(parts) | Expr::Product(parts) => {
            parts.iter_mut().for_each(|part| renumber_expr(part, bound));
        }
    }
}

fn renumber_under<const N: usize>(
    vars: &mut [Var],
    bodies: [&mut Formula; N],
    bound: &mut Vec<Var>,
) {
    let depth = bound.len();
    for (i, var) in vars.iter_mut().enumerate() {
        bound.push(std::mem::replace(var, Var::new(depth + i)));
    }
    bodies.into_iter().for_each(|body| renumber(body, bound));
    bound.truncate(depth);
}
